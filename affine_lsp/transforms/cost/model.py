"""Holds the one cost function, which fusion, the optimizer and `strided-access` all ask."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from affine_lsp.polyhedral.check import Proven
from affine_lsp.polyhedral.scop import Scop
from affine_lsp.settings import MachineSettings
from affine_lsp.transforms.cost.bodies import Limit, pace_of, straight_cycles
from affine_lsp.transforms.cost.outline import (
    Compute,
    Guard,
    Item,
    Outline,
    Repeat,
    Transfer,
    copied,
    is_innermost,
    size_of,
    walk_outline,
)
from affine_lsp.transforms.cost.outlining import outline_after, outline_of
from affine_lsp.transforms.cost.traffic import NO_TRAFFIC, Traffic, traffic_of

_OUTER_ITERATION = 1  # An iteration of an outer loop costs this many cycles.
_RARE = 0.25  # A guard that passes less often is no part of the usual iteration.
# A compiler writes out a loop of this many trips and ops before it vectorizes the one around it.
_MAX_UNROLLED_TRIPS, _MAX_UNROLLED_OPS = 8, 128
# It does so with longer loops too, but only in a sum does that change what can be vectorized.
_MAX_UNROLLED_TERMS, _MAX_UNROLLED_SUM = 32, 200
_LONG_CHAIN = 1.6  # A core overlaps only some of the long chains of additions that this gives.


@dataclass(frozen=True, slots=True)
class InnerLoop:
    """Describes an innermost loop, with the cycles of all its runs."""

    loop: Repeat
    cycles: float
    limit: Limit | None


@dataclass(frozen=True, slots=True)
class Cost:
    """Holds an estimate in cycles.

    They are good for comparing two versions of a nest, not for foretelling time.
    """

    compute: float
    memory: float
    inner_loops: tuple[InnerLoop, ...]
    traffic: Traffic = field(default=NO_TRAFFIC, compare=False, repr=False)

    @property
    def cycles(self) -> float:
        return self.compute + self.memory

    def cycles_under(self, limit: Limit | None) -> float:
        return sum(each.cycles for each in self.inner_loops if each.limit is limit)


def total_cost(parts: Sequence[Cost]) -> Cost:
    """Returns the cost of some nests that run one after the other, and share nothing in a cache."""
    inner_loops = tuple(each for part in parts for each in part.inner_loops)
    return Cost(
        sum(each.compute for each in parts), sum(each.memory for each in parts), inner_loops
    )


def _is_short_sum(loop: Repeat) -> bool:
    stores = [op for op in loop.body if isinstance(op, Transfer) and op.writes]
    is_short = (
        loop.trips <= _MAX_UNROLLED_TERMS and loop.trips * len(loop.body) <= _MAX_UNROLLED_SUM
    )
    is_sum = len(stores) == 1 and not stores[0].cell.follows(loop.counter)
    return is_short and is_sum and size_of(loop.body) == len(loop.body)


def _unrolled(outline: Outline) -> Outline | None:
    """Returns it without its loops, if they are all short."""
    items: list[Item] = []
    for item in outline:
        if isinstance(item, Compute | Transfer):
            items.append(item)
            continue
        is_sum = isinstance(item, Repeat) and _is_short_sum(item)
        is_long = isinstance(item, Repeat) and item.trips > _MAX_UNROLLED_TRIPS and not is_sum
        if is_long or (isinstance(item, Repeat) and not item.is_constant):
            return None
        if (body := _unrolled(item.body)) is None:
            return None
        if isinstance(item, Guard):
            items.append(item._replace(body=body))
        elif item.trips * size_of(body) > _MAX_UNROLLED_OPS and not is_sum:
            return None
        else:
            items += (
                op for k in range(int(item.trips)) for op in copied(body, item.counter, k, {})
            )
    return tuple(items)


def _usual_ops(outline: Outline) -> Iterator[Compute | Transfer]:
    for item in outline:
        if isinstance(item, Compute | Transfer):
            yield item
        elif isinstance(item, Guard) and item.share >= _RARE:
            yield from _usual_ops(item.body)


def _innermost(loop: Repeat, runs: float, vector_bytes: int) -> tuple[float, list[InnerLoop]]:
    guards = [item for item in walk_outline(loop.body) if isinstance(item, Guard)]
    changing = sum(loop.counter in guard.counters for guard in guards)
    pace = pace_of(loop, list(_usual_ops(loop.body)), changing, vector_bytes)
    rare = (
        g.share * straight_cycles(_usual_ops(g.body), vector_bytes)
        for g in guards
        if g.share < _RARE
    )
    cycles = runs * (pace.cycles + loop.trips * sum(rare))
    return cycles, [InnerLoop(loop, cycles, pace.limit)]


def _loop(loop: Repeat, runs: float, vector_bytes: int) -> tuple[float, list[InnerLoop]]:
    if is_innermost(loop):
        return _innermost(loop, runs, vector_bytes)
    cycles, inner = _block(loop.body, runs * loop.trips, vector_bytes)
    nested = cycles + runs * loop.trips * _OUTER_ITERATION, inner
    if (body := _unrolled(loop.body)) is None:
        return nested
    written_out = (item for item in walk_outline(loop.body) if isinstance(item, Repeat))
    is_long = any(item.trips > _MAX_UNROLLED_TRIPS for item in written_out)
    flat = _innermost(
        loop._replace(body=body), runs * (_LONG_CHAIN if is_long else 1), vector_bytes
    )
    return min(nested, flat, key=lambda each: each[0])


def _block(outline: Outline, runs: float, vector_bytes: int) -> tuple[float, list[InnerLoop]]:
    total = runs * straight_cycles(
        (op for op in outline if isinstance(op, Compute | Transfer)), vector_bytes
    )
    found: list[InnerLoop] = []
    for item in outline:
        if isinstance(item, Repeat):
            cycles, inner = _loop(item, runs, vector_bytes)
        elif isinstance(item, Guard):
            cycles, inner = _block(item.body, runs * item.share, vector_bytes)
        else:
            continue
        total += cycles
        found += inner
    return total, found


def estimate(outline: Outline, machine: MachineSettings) -> Cost:
    compute, inner_loops = _block(outline, 1, machine.vector_bytes)
    traffic = traffic_of(outline)
    return Cost(compute, traffic.cycles(machine), tuple(inner_loops), traffic)


@lru_cache(maxsize=64)
def cost_of(scop: Scop, machine: MachineSettings) -> Cost:
    """Estimates one run of the scop as it is written."""
    return estimate(outline_of(scop), machine)


def cost_after(proven: Proven, machine: MachineSettings) -> Cost:
    return estimate(outline_after(proven), machine)
