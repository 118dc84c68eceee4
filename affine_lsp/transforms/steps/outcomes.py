"""Describes what comes of a step that does more than reorder a nest, and so writes its own edit."""

from collections.abc import Callable
from dataclasses import dataclass

from affine_lsp.ir.memory.assumptions import Assumptions
from affine_lsp.ir.ops import Op
from affine_lsp.polyhedral.legality.verdicts import Refuted, Unknown
from affine_lsp.polyhedral.model.extraction import ScopRegion
from affine_lsp.syntax.spans import Splice


@dataclass(frozen=True, slots=True)
class ProvenEdit:
    """Describes a step that is proven legal. Its text is written only when `splices` is called."""

    title: str
    assumptions: Assumptions
    splices: Callable[[], list[Splice]]


class Objection(Exception):
    """An op stands in the way of the step. In `reason`, `{op}` stands for its name and line."""

    def __init__(self, reason: str, op: Op) -> None:
        super().__init__(reason)
        self.reason, self.op = reason, op


class Unproven(Exception):
    """The order of the accesses that the step needs is refuted, or could not be proven."""

    def __init__(self, region: ScopRegion, verdict: Refuted | Unknown) -> None:
        super().__init__()
        self.region, self.verdict = region, verdict


REFUSALS = (Objection, Unproven)
