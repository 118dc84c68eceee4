"""Proposes plans for a nest, and ranks them by what the cost model expects of their outlines."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache, partial
from itertools import permutations
from typing import NamedTuple

from affine_lsp.polyhedral.scop import Scop, Variable
from affine_lsp.settings import MachineSettings
from affine_lsp.transforms.cost.bodies import Limit
from affine_lsp.transforms.cost.model import Cost, cost_of, estimate
from affine_lsp.transforms.cost.outline import Repeat, Transfer, loops_around, size_of, walk_outline
from affine_lsp.transforms.cost.outlining import outline_of
from affine_lsp.transforms.search.focus import Focus, costly_focuses
from affine_lsp.transforms.search.time_tiles import tiled_in_time, time_tilings_of
from affine_lsp.transforms.search.triangles import (
    blockings_of,
    can_gain_by_sinking,
    with_rectangular_blocks,
    with_reduction_outside,
)
from affine_lsp.transforms.steps.interchange import INTERCHANGE, SWAP
from affine_lsp.transforms.steps.peel import PEEL
from affine_lsp.transforms.steps.plans import PLANNING_ERRORS, Plan
from affine_lsp.transforms.steps.skew import SKEW
from affine_lsp.transforms.steps.tile import TILE
from affine_lsp.transforms.steps.unroll_jam import UNROLL_JAM

MARGIN = 1.2  # The least speed-up that is trusted to hold on another machine.
MAX_BODY = 132  # The ops in an innermost loop that a person can still be asked to read.
_STEP_PENALTY = 1.04  # Each further step has to earn this much.
_OP_PENALTY = 1.0008  # Each further op in the text has to earn this much.
_MAX_BAND = 10
_ORDERS_REFINED = 3
# Of each group, the first factor that divides the trips is tried, or else the first.
_JAM_FACTORS = ((4, 5, 3), (8, 6, 7))
_FEW_SUMS = 3  # LLVM packs four or more neighbouring sums into a vector, and gathers their terms.
_MEMORY_BOUND = 0.25  # A nest that waits for memory less of its time is not tiled in time.
_TILES = ((16, 16), (32, 32), (32, 128, 256))
_WAVEFRONT_ROWS = 8  # Enough to hide a latency, and few enough to prefetch.
_SHORT = 32  # A loop of fewer trips is jammed only by a factor that leaves no remainder.


class Jam(NamedTuple):
    level: int
    factor: int
    handle: Variable


@dataclass(frozen=True, order=True, slots=True)
class Candidate:
    """Describes a plan with its expected cost.

    It puts the loops in some order, and then jams some.
    """

    score: float
    cost: Cost = field(compare=False)
    ordered: Focus = field(compare=False)  # The plan up to its jams.
    choices: int = field(compare=False)  # Its steps, less those that only make a band perfect.
    jams: tuple[Jam, ...] = field(default=(), compare=False)

    def plan(self) -> Plan:
        """Jams from the inside out, so that neighbouring cells stay neighbours in the text."""
        return _with_jams(self.ordered, sorted(self.jams)).plan


def _with_jams(focus: Focus, jams: list[Jam]) -> Focus:
    for jam in jams:
        focus = focus.then(focus.level_of(jam.handle), UNROLL_JAM(jam.factor))
    return focus


def _orders(focus: Focus) -> Iterator[tuple[int, ...]]:
    """Makes each loop the innermost; among the inner three, also each the one around that."""
    levels = [k for k, loop in enumerate(focus.outlines[:_MAX_BAND]) if loop.trips > 1]
    for sunk in [(level,) for level in levels] + list(permutations(levels[:3], 2)):
        top = max(sunk)
        new_levels = [*(level for level in range(top, -1, -1) if level not in sunk), *sunk]
        order = [top - level for level in new_levels]
        while order and order[0] == 0:  # The outermost loop stays, so the step starts further in.
            order = [position - 1 for position in order[1:]]
        if order and not focus.reorders_reduction(order) and not focus.buries_parallel_loop(order):
            yield tuple(order)


def _jam_factors(loop: Repeat, is_first_jam: bool) -> list[int]:
    inner = (item for item in walk_outline(loop.body) if isinstance(item, Repeat))
    size, factors = max((size_of(each.body) for each in inner), default=0), list[int]()
    for choices in _JAM_FACTORS:
        dividing = [each for each in choices if loop.is_constant and not loop.trips % each]
        factors += dividing[:1] if dividing or loop.trips < _SHORT else choices[:1]
    sums = (each for each in walk_outline(loop.body) if isinstance(each, Transfer) and each.writes)
    if loop.trips >= _SHORT and any(each.cell.stride(loop.counter) == 1 for each in sums):
        factors = list(dict.fromkeys([*factors, _FEW_SUMS]))
    factors = [factor for factor in factors if size * factor <= MAX_BODY]
    if not factors and is_first_jam and size * 2 <= MAX_BODY and loop.trips >= _SHORT:
        return [2]
    return factors


def _is_contraction(focus: Focus) -> bool:
    """Tells whether each cell is reused along a loop that moves another, as in a matrix product."""
    long = {loop.counter for loop in focus.outlines if loop.trips > 2}
    followed = [{a for own in each.cell.slopes for a, _ in own} & long for each in focus.transfers]
    moving = set().union(*followed)
    return all(own < moving for own in followed)


def _is_jammed(focus: Focus) -> bool:
    """Tells whether an outer loop takes steps, and is no loop over tiles. Such a nest is tuned."""
    starts = {atom for loop in focus.loops for bound in loop.lower for atom in bound.terms}
    return any(loop.step.const > 1 and loop.variable not in starts for loop in focus.loops[1:])


def _interchanged(focus: Focus, order: tuple[int, ...]) -> Focus:
    return focus.made_perfect(len(order)).then(len(order) - 1, INTERCHANGE(order))


def _tiled(focus: Focus, sizes: tuple[int, ...]) -> Focus:
    return focus.made_perfect(len(sizes)).then(len(sizes) - 1, TILE(sizes))


def _in_wavefronts(focus: Focus, skew: int) -> Focus:
    return focus.made_perfect(2).then(1, SKEW(skew)).then(1, TILE((_WAVEFRONT_ROWS, 1)))


@dataclass(frozen=True)
class _Search:
    machine: MachineSettings

    def _candidate(
        self, result: Focus, ordered: Focus, choices: int, jams: tuple[Jam, ...] = ()
    ) -> Candidate:
        """Costs the last step's schedule, so that only plans that get more steps are laid out."""
        move = result.plan.last
        if move and move.step.kind is not PEEL:  # A sketch would not show what `peel` splits.
            outline = outline_of(move.before.scop, move.schedule)
            statement = Focus(move.before, result.anchor).statement
        else:
            outline, statement = outline_of(result.plan.scop), result.statement
        cost, loops = estimate(outline, self.machine), loops_around(outline, statement)
        size = size_of(loops[0].body) if loops else 0
        penalty = _STEP_PENALTY**choices * _OP_PENALTY**size
        return Candidate(cost.cycles * penalty, cost, ordered, choices, jams)

    def _if_possible(self, build: Callable[[], Focus], choices: int) -> list[Candidate]:
        with suppress(*PLANNING_ERRORS):
            result = build()
            return [self._candidate(result, result, choices)]
        return []

    def _splits(self, focus: Focus) -> Iterator[Candidate]:
        """Where the body stores to two buffers, each store may get an innermost loop of its own."""
        stores = [each for each in focus.stores if not each.cell.array.is_register]
        if len(stores) == 2 == len({each.cell.array for each in focus.stores}):
            for store in (each for each in stores if each in focus.outlines[0].body):
                yield from self._if_possible(
                    partial(Focus(focus.plan, store.statement).distributed, 0), 1
                )

    def _is_sweep(self, focus: Focus) -> bool:
        """Tells whether both inner loops carry a recurrence, so that no order avoids one."""
        if len(focus.outlines) < 2 or focus.outlines[0].bounded_by:
            return False
        if focus.reorders_reduction(SWAP) or focus.buries_parallel_loop(SWAP):
            return False
        inner, outer = focus.outlines[:2]
        if not all(store.cell.stride(inner.counter) for store in focus.stores):
            return False
        alone = ((loop._replace(body=inner.body),) for loop in (inner, outer))
        return all(estimate(each, self.machine).cycles_under(Limit.RECURRENCE) for each in alone)

    def _interchanges(self, start: Candidate) -> Iterator[Candidate]:
        for order in dict.fromkeys(_orders(start.ordered)):
            yield from self._if_possible(
                partial(_interchanged, start.ordered, order), start.choices + 1
            )

    def _wavefronts(self, start: Candidate) -> Iterator[Candidate]:
        for skew in (1, 2) if self._is_sweep(start.ordered) else ():
            yield from self._if_possible(
                partial(_in_wavefronts, start.ordered, skew), start.choices + 2
            )

    def _tilings(self, start: Candidate) -> Iterator[Candidate]:
        focus = start.ordered
        for sizes in _TILES if start.cost.memory >= start.cost.compute else ():
            band = focus.outlines[: len(sizes)][::-1]
            is_long = all(loop.trips >= 4 * size for loop, size in zip(band, sizes))
            has_step = any(loop.step.const != 1 for loop in focus.loops[: len(sizes)])
            is_plain = not has_step and not any(loop.bounded_by for loop in band)
            if len(band) == len(sizes) and is_long and is_plain:
                yield from self._if_possible(partial(_tiled, focus, sizes), start.choices + 1)

    def _time_tilings(self, start: Candidate) -> Iterator[Candidate]:
        """Threads would have to wait for each other's tiles, so they get plain sweeps."""
        if self.machine.threads == 1 and start.cost.memory >= _MEMORY_BOUND * start.cost.cycles:
            for level, steps in time_tilings_of(start.ordered):
                yield from self._if_possible(partial(tiled_in_time, start.ordered, level, steps), 2)

    def _waits_on_results(self, focus: Focus) -> bool:
        return bool(estimate((focus.outlines[0],), self.machine).cycles_under(Limit.RECURRENCE))

    def _jams_in_blocks(self, focus: Focus) -> Iterator[Candidate]:
        for level, size in blockings_of(focus) if self._waits_on_results(focus) else ():
            with suppress(*PLANNING_ERRORS):
                blocks = with_rectangular_blocks(focus, level, size)
                jam = Jam(level, size, blocks.handle(level))
                yield self._candidate(_with_jams(blocks, [jam]), blocks, 3, (jam,))

    def _with_one_more_jam(self, start: Candidate) -> Iterator[Candidate]:
        """A loop that takes steps was tiled or jammed before, and is left as it is."""
        ordered = start.ordered
        focus = _with_jams(ordered, list(start.jams))
        for level, loop in list(enumerate(focus.outlines[:_MAX_BAND]))[1:]:
            factors = (
                _jam_factors(loop, not start.jams) if focus.loops[level].step.const == 1 else []
            )
            for factor in factors if factors and focus.is_worth_jamming(level) else ():
                with suppress(*PLANNING_ERRORS):
                    handle = focus.handle(level)
                    jams = (*start.jams, Jam(ordered.level_of(handle), factor, handle))
                    result = focus.then(level, UNROLL_JAM(factor))
                    yield self._candidate(result, ordered, start.choices + 1, jams)

    def _jams(self, start: Candidate) -> Iterator[Candidate]:
        """Tries each single jam, and a second one after the best of those by a small factor."""
        with suppress(*PLANNING_ERRORS):
            once = sorted(self._with_one_more_jam(start))
            yield from once
            best = next((each for each in once if each.jams[0].factor in _JAM_FACTORS[0]), None)
            if best and best < start:
                yield from self._with_one_more_jam(best)

    def candidates(self, focus: Focus, is_final: bool) -> list[Candidate]:
        unchanged = self._candidate(focus, focus, 0)
        orders, wavefronts = list[Candidate](), list[Candidate]()
        for start in (unchanged, *self._splits(focus)):
            orders.append(start)
            with suppress(*PLANNING_ERRORS):
                stores = start.ordered.stores
                if stores and not any(each.cell.array.is_register for each in stores):
                    orders += self._interchanges(start)
                    wavefronts += self._wavefronts(start)
        found = [*orders, *wavefronts]
        if can_gain_by_sinking(focus) and min(orders) is unchanged:
            found += self._if_possible(partial(with_reduction_outside, focus), 2)
        if is_final:
            found += (*self._jams_in_blocks(focus), *self._time_tilings(unchanged))
        if is_final or _is_contraction(focus):
            best, tilings = sorted(orders)[:_ORDERS_REFINED], list[Candidate]()
            with suppress(*PLANNING_ERRORS):
                tilings = sorted(self._tilings(best[0]))
            starts = {id(each): each for each in (*best, unchanged, *tilings[:1])}.values()
            found += [*tilings, *(each for start in starts for each in self._jams(start))]
        return [each for each in found if each < unchanged]


@lru_cache(maxsize=64)
def candidates_for(scop: Scop, machine: MachineSettings, is_final: bool) -> tuple[Candidate, ...]:
    """Returns the plans that promise the margin, the best first. They are not proven.

    Tiles and jams hinder fusion, so until the search `is_final` only contractions get them.
    """
    found: list[Candidate] = []
    for focus in costly_focuses(scop):
        if not _is_jammed(focus):
            found += _Search(machine).candidates(focus, is_final)
    limit = cost_of(scop, machine).cycles / MARGIN
    return tuple(each for each in sorted(found) if each.cost.cycles < limit)
