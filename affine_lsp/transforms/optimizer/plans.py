"""The plans for a nest, ranked by what the cost model expects of their drafts."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import permutations
from typing import NamedTuple

from affine_lsp.ir.affine import Atom
from affine_lsp.polyhedral.scop import Scop, Variable
from affine_lsp.settings import MachineSettings
from affine_lsp.transforms.cost.bodies import Limit
from affine_lsp.transforms.cost.model import Cost, cost_of, estimate
from affine_lsp.transforms.cost.outline import Repeat, size_of, walk_outline
from affine_lsp.transforms.cost.outlining import outline_of
from affine_lsp.transforms.optimizer.drafts import Draft, drafts_of

MARGIN = 1.2  # the least speed-up that is trusted to hold on another machine
MAX_BODY = 132  # ops in an innermost loop that a person can still be asked to read
_STEP_PENALTY = 1.04  # each further step has to earn this much
_OP_PENALTY = 1.0008  # and so has each further op in the text
_MAX_BAND = 6
_MAX_FOCUSES = 6
_LEAST_SHARE = 0.04  # of a nest's iterations, for an innermost loop to get plans
_ORDERS_REFINED = 3
_JAM_FACTORS = ((4, 5, 3), (8, 6, 7))  # the first of each that divides the trips, or else the first
_TILES = ((16, 16), (32, 32), (32, 128, 256))
_FRONT = 8  # rows that a wavefront crosses: enough to hide a latency, and few enough to prefetch
_SHORT = 32  # trips; such a loop is jammed only by a factor that leaves no remainder


class Jam(NamedTuple):
    height: int
    factor: int
    counter: Atom  # of the loop as it is now


@dataclass(frozen=True, slots=True)
class Plan:
    """Steps around one innermost loop, in the order of the fields. Heights count out from it."""

    anchor: int  # a statement of that loop; a store, if it has one
    splits: bool = False  # the anchor gets an innermost loop of its own
    skew: int = 0  # of the innermost loop, which `tile` then moves out
    order: tuple[int, ...] = ()  # of the loops around the anchor, distributed as far as needed
    tile: tuple[int, ...] = ()
    jams: tuple[Jam, ...] = ()  # from the inside out

    @property
    def depth(self) -> int:
        """Of the perfect nest that it needs."""
        return max(len(self.order), len(self.tile))

    @property
    def length(self) -> int:
        return self.splits + sum(map(bool, (self.skew, self.order, self.tile))) + len(self.jams)


@dataclass(frozen=True, order=True, slots=True)
class _Candidate:
    score: float
    plan: Plan = field(compare=False)
    draft: Draft = field(compare=False)
    cost: Cost = field(compare=False)


def _orders(draft: Draft) -> Iterator[tuple[int, ...]]:
    """Each loop as the innermost; among the inner three, also each as the one around that."""
    heights = [h for h, loop in enumerate(draft.loops[:_MAX_BAND]) if loop.trips > 1]
    for sunk in [(h,) for h in heights] + list(permutations(heights[:3], 2)):
        new = [*(h for h in range(max(sunk), -1, -1) if h not in sunk), *sunk]
        order = [max(sunk) - height for height in new]
        while order and order[0] == 0:
            order = [position - 1 for position in order[1:]]
        if order and draft.keeps_reductions(order):
            yield tuple(order)


def _factors(loop: Repeat) -> Iterator[int]:
    for factors in _JAM_FACTORS:
        dividing = [f for f in factors if loop.is_constant and not loop.trips % f]
        yield from dividing[:1] if dividing or loop.trips < _SHORT else factors[:1]


class _Planner:
    def __init__(self, scop: Scop, machine: MachineSettings) -> None:
        self.scop, self.machine = scop, machine

    def candidate(self, plan: Plan, draft: Draft) -> _Candidate:
        cost = estimate(draft.outline, self.machine)
        penalty = _STEP_PENALTY**plan.length * _OP_PENALTY ** size_of(draft.loops[0].body)
        return _Candidate(cost.cycles * penalty, plan, draft, cost)

    def _starts(self, draft: Draft) -> Iterator[tuple[Plan, Draft]]:
        stores = [each for each in draft.in_memory if each.writes]
        yield Plan((stores or draft.in_memory)[-1].statement), draft
        if len(stores) == 2 == len({each.cell.array for each in draft.stores}):
            direct = (store for store in stores if store in draft.loops[0].body)
            yield from ((Plan(s.statement, splits=True), draft.split(s)) for s in direct)

    def _reordered(self, plan: Plan, draft: Draft) -> Iterator[_Candidate]:
        own = self.candidate(plan, draft)
        yield own
        if any(each.cell.array.is_register for each in draft.stores):
            return
        for order in dict.fromkeys(_orders(draft)):
            if perfect := draft.distributed(len(order)):
                yield self.candidate(replace(plan, order=order), perfect.permuted(order))
        if self._is_sweep(draft) and (perfect := draft.distributed(2)):
            for skew in (1, 2):
                wavefronts = replace(plan, skew=skew, tile=(_FRONT, 1))
                yield self.candidate(wavefronts, perfect.skewed(skew, _FRONT))

    def _is_sweep(self, draft: Draft) -> bool:
        """Whether both inner loops carry a recurrence, so that no order of them avoids one."""
        if len(draft.loops) < 2 or draft.loops[0].bounded_by or not draft.keeps_reductions((1, 0)):
            return False
        inner, outer = draft.loops[:2]
        if not all(store.cell.stride(inner.counter) for store in draft.stores):
            return False
        alone = ((loop._replace(body=inner.body),) for loop in (inner, outer))
        return all(estimate(each, self.machine).cycles_under(Limit.RECURRENCE) for each in alone)

    def _tiled(self, start: _Candidate) -> Iterator[_Candidate]:
        if start.cost.memory < start.cost.compute or start.plan.skew:
            return
        for sizes in _TILES:
            band = start.draft.loops[: len(sizes)][::-1]
            is_long = all(loop.trips >= 4 * size for loop, size in zip(band, sizes))
            is_plain = not any(loop.bounded_by or self._has_step(loop) for loop in band)
            can_tile = len(band) == len(sizes) and is_long and is_plain
            if can_tile and (perfect := start.draft.distributed(len(sizes))):
                yield self.candidate(replace(start.plan, tile=sizes), perfect.tiled(sizes))

    def _has_step(self, loop: Repeat) -> bool:
        """Such a loop was tiled or jammed before, and is left as it is."""
        counter = loop.counter
        return not isinstance(counter, Variable) or self.scop.loop(counter.loop).step.const != 1

    def is_jammed(self, draft: Draft) -> bool:
        """Whether an outer loop takes steps, and is no loop over tiles. Such a nest is tuned."""
        counters = (loop.counter for loop in draft.loops)
        loops = [self.scop.loop(each.loop) for each in counters if isinstance(each, Variable)]
        starts = {atom for loop in loops for bound in loop.lower for atom in bound.terms}
        return any(loop.step.const > 1 and loop.variable not in starts for loop in loops[1:])

    def _jammed_once(self, start: _Candidate) -> Iterator[_Candidate]:
        plan, draft = start.plan, start.draft
        for height, loop in enumerate(draft.loops[:_MAX_BAND]):
            if not height or any(jam.height == height for jam in plan.jams) or self._has_step(loop):
                continue
            inner = (item for item in walk_outline(loop.body) if isinstance(item, Repeat))
            size = max(size_of(each.body) for each in inner if each.body)
            factors = [factor for factor in _factors(loop) if size * factor <= MAX_BODY]
            if not factors and size * 2 <= MAX_BODY and loop.trips >= _SHORT and not plan.jams:
                factors = [2]
            for factor in factors if factors and draft.can_jam(height) else ():
                jams = tuple(sorted((*plan.jams, Jam(height, factor, loop.counter))))
                yield self.candidate(replace(plan, jams=jams), draft.jammed(height, factor))

    def _jammed(self, start: _Candidate) -> Iterator[_Candidate]:
        once = sorted(self._jammed_once(start))
        yield from once
        smallest = (each for each in once if each.plan.jams[0].factor in _JAM_FACTORS[0])
        if (best := next(smallest, None)) and best < start:
            yield from self._jammed_once(best)

    def candidates(self, draft: Draft, is_final: bool) -> list[_Candidate]:
        found = [each for start in self._starts(draft) for each in self._reordered(*start)]
        unchanged, best = found[0], sorted(found)[:_ORDERS_REFINED]
        if is_final or _is_contraction(draft):
            tiled = sorted(self._tiled(best[0]))
            found += tiled
            plain = (each for each in (*best, unchanged, *tiled[:1]) if not each.plan.skew)
            starts = {id(each): each for each in plain}.values()
            found += [each for start in starts for each in self._jammed(start)]
        return [each for each in found if each.plan.length and each < unchanged]


def _is_contraction(draft: Draft) -> bool:
    """Whether each cell is used again along a loop that moves another, as in a matrix product."""
    long = {loop.counter for loop in draft.loops if loop.trips > 2}
    followed = [{a for own in each.cell.slopes for a, _ in own} & long for each in draft.transfers]
    moving = set().union(*followed)
    return all(own < moving for own in followed)


def _iterations(draft: Draft) -> float:
    count = float(size_of(draft.loops[0].body))
    for loop in draft.loops:
        count *= loop.trips
    return count


@lru_cache(maxsize=256)
def plans_for(scop: Scop, machine: MachineSettings, is_final: bool) -> tuple[Plan, ...]:
    """Those that promise the margin, best first.

    Tiles and jams hinder fusion, so until the plan `is_final` only contractions get them.
    """
    drafts = [draft for draft in drafts_of(outline_of(scop)) if draft.in_memory and draft.loops[1:]]
    total, planner = sum(map(_iterations, drafts)), _Planner(scop, machine)
    hot = sorted(drafts, key=_iterations, reverse=True)[:_MAX_FOCUSES]
    found = (
        each
        for draft in hot
        if _iterations(draft) > _LEAST_SHARE * total and not planner.is_jammed(draft)
        for each in planner.candidates(draft, is_final)
    )
    limit = cost_of(scop, machine).cycles / MARGIN
    return tuple(dict.fromkeys(each.plan for each in sorted(found) if each.cost.cycles < limit))
