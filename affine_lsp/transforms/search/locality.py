"""Finds an innermost loop that walks across rows, where a legal interchange would not."""

from collections.abc import Sequence
from dataclasses import dataclass

from affine_lsp.ir.memory.access import Access
from affine_lsp.ir.memory.accesses import accesses_during
from affine_lsp.ir.memory.domains import Level, body_domain, is_transparent
from affine_lsp.ir.memory.strides import stride_along
from affine_lsp.ir.op_table import Trait, has_trait
from affine_lsp.ir.ops import Op
from affine_lsp.polyhedral.analysis.reuse import CACHE_LINE
from affine_lsp.polyhedral.check import Proven
from affine_lsp.transforms.cost.model import cost_after, cost_of
from affine_lsp.transforms.steps.attempts import Attempt, attempt
from affine_lsp.transforms.steps.interchange import INTERCHANGE
from affine_lsp.transforms.work import runs_of, trips_between

_MIN_TRIPS = 8  # A shorter loop is over before its order matters, and is a poor innermost one.
_MAX_BAND = 10
_MIN_GAIN = 2  # The nest has to move this many times fewer cache lines.


@dataclass(frozen=True, slots=True)
class StridedAccess:
    access: Access  # This access gets a new cache line in each iteration.
    better: Level  # This loop should be innermost.
    interchange: Attempt
    saved_cycles: float  # It counts all the runs of the nest.


def _lines_per_iteration(access: Access, level: Level) -> float:
    stride = stride_along(access, level)
    return 1 if stride is None or stride.bytes is None else min(abs(stride.bytes) / CACHE_LINE, 1)


def _is_long(level: Level) -> bool:
    dim, ranges = level.dim, body_domain(level.loop).ranges
    return trips_between(dim.lower, dim.upper, dim.step, ranges) >= _MIN_TRIPS


def _innermost_accesses(loop: Op) -> list[Access]:
    """Returns one for each cell, as a load and a store of it move its line once.

    An outer loop has none.
    """
    if not has_trait(loop, Trait.AFFINE_LOOP) or not is_transparent(loop):
        return []
    levels, found = body_domain(loop).levels, accesses_during(loop)
    if not loop.body.arguments or any(len(each.domain.levels) != len(levels) for each in found):
        return []
    return list({(each.buffer, each.cells): each for each in found if each.is_transfer}.values())


def _sinking(levels: Sequence[Level], depth: int) -> tuple[Attempt, float] | None:
    """Returns the interchange that makes a loop the innermost, and the cycles that it saves."""
    loop = levels[depth].loop
    if not _is_long(levels[depth]) or not has_trait(loop, Trait.AFFINE_LOOP):
        return None
    first = next(k for k, level in enumerate(levels) if level.loop is loop)
    order = [k - first for k in (*range(first, depth), *range(depth + 1, len(levels)), depth)]
    tried = attempt(loop, INTERCHANGE(tuple(order)))
    if not isinstance(tried.verdict, Proven):
        return None
    machine = loop.scope.document.settings.machine
    before, after = cost_of(tried.region.scop, machine), cost_after(tried.verdict, machine)
    saved = before.cycles - after.cycles
    return (tried, saved * runs_of(loop)) if saved > 0 else None


def strided_in(loop: Op) -> StridedAccess | None:
    """Takes any op. The outer loop along which the fewest lines move is tried first."""
    accesses = _innermost_accesses(loop)
    levels = body_domain(loop).levels if accesses else ()
    innermost = {access: _lines_per_iteration(access, levels[-1]) for access in accesses}
    jumping = [access for access, lines in innermost.items() if lines == 1 and not access.doubt]
    if not jumping or not _is_long(levels[-1]):
        return None
    along = [{a: _lines_per_iteration(a, level) for a in accesses} for level in levels[:-1]]
    lines = [sum(each.values()) for each in (*along, innermost)]
    for depth in sorted(range(len(levels) - 1)[-_MAX_BAND:], key=lambda k: (lines[k], -k)):
        helped = next((a for a in jumping if along[depth][a] < 1), None)
        if not helped or lines[depth] * _MIN_GAIN > lines[-1]:
            return None
        if sinking := _sinking(levels, depth):
            return StridedAccess(helped, levels[depth], *sinking)
    return None
