"""The optimizer looks at one innermost loop at a time, and follows it through a plan's steps."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, takewhile
from math import prod

from affine_lsp.polyhedral.scop import Loop, Scop, Variable
from affine_lsp.transforms.cost.outline import (
    Guard,
    Outline,
    Repeat,
    Transfer,
    is_innermost,
    loops_around,
    size_of,
    walk_outline,
)
from affine_lsp.transforms.cost.outlining import outline_of
from affine_lsp.transforms.steps.distribute import DISTRIBUTE
from affine_lsp.transforms.steps.nesting import NotApplicable, can_open, perfect_band
from affine_lsp.transforms.steps.plans import Plan, empty_plan
from affine_lsp.transforms.steps.record import Step

_MAX_DISTRIBUTIONS = 8
_MAX_FOCUSES = 6
_LEAST_SHARE = 0.04  # The share of a nest's work that an innermost loop needs to get plans.


@dataclass(frozen=True, eq=False)
class Focus:
    """Describes a plan, and one innermost loop of the nest that it gives.

    The loops around that one are numbered by their *level*: the innermost has level 0.
    """

    plan: Plan
    anchor: int  # A statement of the original scop that stands in the loop; a store if it has one.

    @cached_property
    def statement(self) -> int:
        """Gives the anchor in the plan's scop.

        Of several copies, it is the first that runs the most.
        """
        copies = list(self.plan.copies_of(self.anchor))
        if not copies:
            raise NotApplicable("the loop never runs")
        return max(copies, key=self._runs_of) if copies[1:] else copies[0]

    def _runs_of(self, statement: int) -> float:
        return prod(loop.trips for loop in loops_around(self._outline, statement) or ())

    @cached_property
    def _outline(self) -> Outline:
        return outline_of(self.plan.scop)

    @cached_property
    def loops(self) -> list[Loop]:
        """Gives the loops around the anchor, by level."""
        around = self.plan.scop.ancestors(self.statement)
        return [node for node in reversed(around) if isinstance(node, Loop)]

    @cached_property
    def outlines(self) -> list[Repeat]:
        """Gives the same loops as the cost model sees them."""
        return loops_around(self._outline, self.statement) or []

    @cached_property
    def transfers(self) -> list[Transfer]:
        body = self.outlines[0].body if self.outlines else ()
        return [item for item in walk_outline(body) if isinstance(item, Transfer)]

    @property
    def stores(self) -> list[Transfer]:
        return [each for each in self.transfers if each.writes]

    @property
    def carrying_depth(self) -> int:
        """How many of the innermost loops have `iter_args`."""
        return len(list(takewhile(lambda loop: loop.carried, self.loops)))

    @property
    def is_vectorized(self) -> bool:
        return any(each.lanes > 1 for each in self.transfers)

    @property
    def work(self) -> float:
        """Tells how many ops the innermost loop executes in all."""
        count = float(size_of(self.outlines[0].body))
        for loop in self.outlines:
            count *= loop.trips
        return count

    def handle(self, level: int) -> Variable:
        """Returns a name for the loop at a level that later steps on other loops leave valid."""
        return self.plan.derivation.counter_of(self.loops[level].variable)

    def level_of(self, handle: Variable) -> int:
        for level in range(len(self.loops)):
            if self.handle(level) == handle:
                return level
        raise NotApplicable("an earlier step has written the loop out")

    def then(self, level: int, step: Step) -> Focus:
        """Raises one of `PLANNING_ERRORS`."""
        if level >= len(self.loops) or self.loops[level].continues_parent:
            raise NotApplicable("no op starts at that level")
        return Focus(self.plan.then(self.loops[level], step), self.anchor)

    def distributed(self, level: int) -> Focus:
        """Distributes a loop. That is checked at once, since all further steps build on it."""
        result = self.then(level, DISTRIBUTE(None))
        if not result.plan.is_proven:
            raise NotApplicable("the statements cannot be parted")
        return result

    def made_perfect(self, depth: int, start: int = 0) -> Focus:
        """Distributes until the loops from level `start` to below `depth` are a perfect band."""
        focus = self
        for _ in range(_MAX_DISTRIBUTIONS):
            ends = [
                perfect_band(focus.plan.scop, loop)[-1].loop for loop in focus.loops[start:depth]
            ]
            blocked = [end for end in ends if end is not ends[0]]
            if not blocked:
                return focus
            focus = focus.distributed(
                max(k for k, end in enumerate(ends, start) if end is blocked[0])
            )
        raise NotApplicable("the nest has too many parts")

    def buries_parallel_loop(self, order: Sequence[int]) -> bool:
        """Tells whether an interchange would put a serial loop around an `affine.parallel`."""
        band = self.loops[: len(order)][::-1]
        return any(
            band[inner].is_parallel and not band[outer].is_parallel and inner < outer
            for outer, inner in combinations(order, 2)
        )

    def reorders_reduction(self, order: Sequence[int]) -> bool:
        """Tells whether an interchange would swap two loops over which one cell is updated.

        `check` would refuse that, and so the search does not spend its few proofs on it.
        """
        band = self.outlines[: len(order)][::-1]
        for store in self.stores:
            reducing = [
                k for k in order if band[k].trips > 1 and not store.cell.follows(band[k].counter)
            ]
            if reducing != sorted(reducing):
                return True
        return False

    def is_worth_jamming(self, level: int) -> bool:
        """Tells whether the copies would share their inner bounds, and reorder no reduction."""
        loop = self.outlines[level]
        inside = list(walk_outline(loop.body))
        inner_loops = [item for item in inside if isinstance(item, Repeat)]
        if any(isinstance(item, Guard) and not is_innermost(item) for item in inside):
            return False
        if any(loop.counter in inner.bounded_by for inner in inner_loops):
            return False
        return not any(
            not store.cell.follows(loop.counter) and not store.cell.follows(inner.counter)
            for inner in inner_loops
            if inner.trips > 1
            for store in walk_outline(inner.body)
            if isinstance(store, Transfer) and store.writes
        )


def _anchors(outline: Outline) -> Iterator[int]:
    for item in outline:
        if isinstance(item, Repeat) and is_innermost(item):
            inside = (each for each in walk_outline(item.body) if isinstance(each, Transfer))
            in_memory = [each for each in inside if not each.cell.array.is_register]
            stores = [each for each in in_memory if each.writes]
            yield from (each.statement for each in (stores or in_memory)[-1:])
        elif isinstance(item, Repeat | Guard):
            yield from _anchors(item.body)


def costly_focuses(scop: Scop) -> list[Focus]:
    """Returns the scalar innermost loops that matter, in affine nests, the costliest first."""
    found = [Focus(empty_plan(scop), anchor) for anchor in _anchors(outline_of(scop))]
    found = [each for each in found if len(each.loops) > 1 and all(map(can_open, each.loops))]
    least_work = _LEAST_SHARE * sum(focus.work for focus in found)
    costliest = sorted(found, key=lambda focus: -focus.work)[:_MAX_FOCUSES]
    return [each for each in costliest if each.work > least_work and not each.is_vectorized]
