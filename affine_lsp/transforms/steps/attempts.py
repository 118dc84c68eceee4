"""Tries steps on the loops of a file."""

from dataclasses import dataclass

from affine_lsp.editing.nests.writer import write
from affine_lsp.ir.affine import Atom, Expr
from affine_lsp.ir.dominance import value_named
from affine_lsp.ir.memo import memoized
from affine_lsp.ir.memory.assumptions import Assumptions
from affine_lsp.ir.memory.compose import compose, is_affine
from affine_lsp.ir.memory.domains import is_affine_loop
from affine_lsp.ir.ops import Op, Value
from affine_lsp.ir.types import INDEX
from affine_lsp.ir.verifier.affine_rules import is_valid_dim
from affine_lsp.polyhedral.budget import OutOfBudget
from affine_lsp.polyhedral.check import Proven, Verdict, holds_despite_overlap
from affine_lsp.polyhedral.legality.verdicts import Unknown
from affine_lsp.polyhedral.model.extraction import (
    ScopRegion,
    Surroundings,
    assumptions_of,
    region_of,
)
from affine_lsp.polyhedral.scop import Loop
from affine_lsp.syntax.spans import Splice
from affine_lsp.transforms.steps.nesting import NotApplicable, can_open
from affine_lsp.transforms.steps.plans import empty_plan
from affine_lsp.transforms.steps.record import Step

MAX_NODES = 2000
MAX_PARTS = 8  # With more loops in its body, a loop is a time loop, and each of those is a nest.


@dataclass(frozen=True, slots=True)
class Attempt:
    """Holds the verdict on a step, or on the plan that ends with it."""

    region: ScopRegion
    step: Step
    verdict: Verdict | NotApplicable

    @property
    def assumptions(self) -> Assumptions:
        assert isinstance(self.verdict, Proven)
        return assumptions_of(self.region, self.verdict.assumptions)

    def needed_assumptions(self) -> Assumptions:
        """Returns `assumptions`, without those on overlap if a second proof can do without."""
        assert isinstance(self.verdict, Proven)
        if self.verdict.assumptions and holds_despite_overlap(self.verdict):
            return assumptions_of(self.region, ())
        return self.assumptions

    def splices(self) -> list[Splice]:
        assert isinstance(self.verdict, Proven)
        return write(self.region, self.verdict)


def is_time_loop(loop: Op) -> bool:
    return sum(map(is_affine_loop, loop.body.ops)) > MAX_PARTS


@memoized
def region_of_loop(loop: Op) -> ScopRegion:
    if len(loop.walk()) > MAX_NODES:
        raise OutOfBudget(f"the loop holds more than {MAX_NODES:,} ops")
    return region_of([loop])


def root_of(region: ScopRegion) -> Loop:
    return region.scop.loop(region.scop.roots[0])


def nest_around(loop: Op) -> Op:
    """Returns the outermost loop whose plans can hold a step on this one. Raises `OutOfBudget`."""
    parent = loop.parent
    if parent is None or not is_affine_loop(parent) or is_time_loop(parent):
        return loop
    nest = nest_around(parent)
    region = region_of_loop(nest)
    number = region.numbers[loop]
    path = (*region.scop.ancestors(number), region.scop.nodes[number])
    return nest if all(map(can_open, path)) else loop


def _index_named(name: str, loop: Op) -> Value:
    value = value_named(name, loop)
    if value is None:
        raise NotApplicable(f"`{name}` is not defined above the loop")
    if value.type != INDEX or not is_valid_dim(value) or not is_affine(compose(value.expr)):
        raise NotApplicable(f"`{name}` is neither an outer loop's variable nor an affine symbol")
    return value


def _bound(loop: Op, step: Step) -> tuple[ScopRegion, Step]:
    """Extracts the loop with a parameter for each value that the step's argument names."""
    assert step.kind.bind
    values: dict[Atom, Value] = {}

    def collect(expr: Expr) -> Expr:
        values.update((name, _index_named(str(name), loop)) for name in expr.variables())
        return expr

    step.kind.bind(step.argument, collect)
    region = region_of([loop], Surroundings(mentioned=tuple(values.values())))
    meanings = dict(zip(values, region.mentioned))
    return region, step.kind(step.kind.bind(step.argument, lambda e: e.substitute(meanings.get)))


def attempt(loop: Op, step: Step) -> Attempt:
    """Tries one step, in the scop of that loop alone."""
    region = region_of_loop(loop)
    try:
        if step.kind.bind:
            region, step = _bound(loop, step)
        return Attempt(region, step, empty_plan(region.scop).then(root_of(region), step).verdict)
    except NotApplicable as refusal:
        return Attempt(region, step, refusal.with_traceback(None))
    except OutOfBudget as error:
        return Attempt(region, step, Unknown(str(error)))
