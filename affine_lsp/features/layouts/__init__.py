"""Diagnostics, actions and hovers for memrefs that have a layout."""

from affine_lsp.features.layouts.actions import layout_actions, normalize_all
from affine_lsp.features.layouts.findings import layout_findings
from affine_lsp.features.layouts.hover import layout_lines

__all__ = ["layout_actions", "layout_findings", "layout_lines", "normalize_all"]
