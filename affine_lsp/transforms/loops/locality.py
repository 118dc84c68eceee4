"""Finds an innermost loop that walks across rows, where a legal interchange would not."""

from collections.abc import Sequence
from dataclasses import dataclass

from affine_lsp.ir.memory.accesses import Access, accesses_during
from affine_lsp.ir.memory.domains import Level, body_domain, is_transparent
from affine_lsp.ir.memory.strides import stride_along
from affine_lsp.ir.op_table import Trait, has_trait
from affine_lsp.ir.ops import Op
from affine_lsp.polyhedral.check import Proven
from affine_lsp.polyhedral.reuse import CACHE_LINE
from affine_lsp.transforms.loops.attempts import Attempt, attempt
from affine_lsp.transforms.loops.steps import Step
from affine_lsp.transforms.work import trips_between

_MIN_TRIPS = 8  # a shorter loop is over before its order matters, and is a poor innermost one
_MAX_BAND = 6
_MIN_GAIN = 2  # how many times fewer cache lines the nest has to move


@dataclass(frozen=True, slots=True)
class Strided:
    access: Access  # one that gets a new cache line in each iteration
    better: Level  # the loop that should be innermost
    interchange: Attempt


def _lines_per_iteration(access: Access, level: Level) -> float:
    stride = stride_along(access, level)
    return 1 if stride is None or stride.bytes is None else min(abs(stride.bytes) / CACHE_LINE, 1)


def _lines(accesses: Sequence[Access], level: Level) -> float:
    return sum(_lines_per_iteration(access, level) for access in accesses)


def _is_long(level: Level) -> bool:
    dim, ranges = level.dim, body_domain(level.loop).ranges
    return trips_between(dim.lower, dim.upper, dim.step, ranges) >= _MIN_TRIPS


def strided_in(loop: Op) -> Strided | None:
    """For any op. The outer loop along which the fewest lines move is tried first."""
    if (
        not has_trait(loop, Trait.AFFINE_LOOP)
        or not is_transparent(loop)
        or not loop.body.arguments
    ):
        return None
    levels, found = body_domain(loop).levels, accesses_during(loop)
    if any(len(access.domain.levels) != len(levels) for access in found) or not _is_long(
        levels[-1]
    ):
        return None
    # A load and a store of one cell move its line once.
    accesses = list({(a.buffer, a.cells): a for a in found if a.is_transfer}.values())
    jumping = [a for a in accesses if _lines_per_iteration(a, levels[-1]) == 1 and not a.doubt]
    if not jumping:
        return None
    depths = sorted(
        range(len(levels) - 1)[-_MAX_BAND:], key=lambda k: (_lines(accesses, levels[k]), -k)
    )
    for depth in depths:
        better = levels[depth]
        helped = next((a for a in jumping if _lines_per_iteration(a, better) < 1), None)
        if not helped or _lines(accesses, better) * _MIN_GAIN > _lines(accesses, levels[-1]):
            return None
        if not _is_long(better) or not has_trait(better.loop, Trait.AFFINE_LOOP):
            continue
        first = next(k for k, level in enumerate(levels) if level.loop is better.loop)
        order = [k - first for k in (*range(first, depth), *range(depth + 1, len(levels)), depth)]
        tried = attempt(better.loop, Step("interchange", () if order == [1, 0] else tuple(order)))
        if isinstance(tried.verdict, Proven):
            return Strided(helped, better, tried)
    return None
