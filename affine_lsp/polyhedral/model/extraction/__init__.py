"""Reads ops into a `Scop`, and remembers which op, access and value each position stands for."""

from affine_lsp.polyhedral.model.extraction.nodes import region_of
from affine_lsp.polyhedral.model.extraction.references import is_direct
from affine_lsp.polyhedral.model.extraction.region import ScopRegion, Surroundings, assumptions_of

__all__ = ["ScopRegion", "Surroundings", "assumptions_of", "is_direct", "region_of"]
