"""Tries `hoist` and `carry` on the ops of a file, and tells what stands in their way."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

from affine_lsp.editing.era import era_of
from affine_lsp.editing.nests.writer import write
from affine_lsp.ir.memory.access import Access
from affine_lsp.ir.memory.assumptions import Assumptions, assumptions_between
from affine_lsp.ir.memory.domains import is_affine_loop, is_transparent
from affine_lsp.ir.op_table import Effect, Trait, effect_of, has_trait
from affine_lsp.ir.ops import LoopData, Op
from affine_lsp.polyhedral.budget import PROOF, budget
from affine_lsp.polyhedral.check import Proven, check
from affine_lsp.polyhedral.generation.codegen import If
from affine_lsp.polyhedral.legality.verdicts import Fault, Unknown, Violation
from affine_lsp.polyhedral.model.events import Site
from affine_lsp.polyhedral.model.extraction import ScopRegion
from affine_lsp.polyhedral.schedule import Accumulator, Change, Schedule
from affine_lsp.syntax.spans import Splice
from affine_lsp.transforms.steps.attempts import region_of_loop, root_of
from affine_lsp.transforms.steps.carry import accumulators_of, carried
from affine_lsp.transforms.steps.hoist import hoisted
from affine_lsp.transforms.steps.nesting import NotApplicable


@dataclass(frozen=True, slots=True)
class Motion:
    """Describes some accesses that are proven able to leave their loop."""

    region: ScopRegion
    proven: Proven
    moved: tuple[Access, ...]  # This is one load, or the load and the store of each accumulator.

    @property
    def load(self) -> Access:
        return self.moved[0]

    @property
    def loop(self) -> Op:
        return self.region.roots[0]

    @property
    def is_guarded(self) -> bool:
        """Tells whether they run under a new check that the loop has an iteration."""
        return any(isinstance(item, If) for item in self.proven.code)

    @property
    def assumptions(self) -> Assumptions:
        """What keeps each cell that moves apart from the loop's other accesses."""
        first = self.moved[:2]  # Those of any further accumulator count as others for these.
        others = (access for access in self.region.accesses.values() if access not in first)
        return assumptions_between(self.moved, others)

    def splices(self) -> list[Splice]:
        return write(self.region, self.proven)


class Obstacle(Enum):
    """Says why a load or an accumulator cannot leave its loop."""

    NO_LOAD = auto()  # The op is not a load that has a result.
    NO_LOOP = auto()  # It does not stand directly in a loop that is understood.
    NO_ACCUMULATOR = auto()
    NO_ITER_ARGS = auto()  # Only an `affine.for` of 2020 or later is given them.
    VARIES = auto()  # The memref or a subscript changes in the loop.
    CONFLICT = auto()  # The op may touch the cell too.
    MAY_NOT_RUN = auto()  # The loop may be empty, and no `affine.if` can test whether it is.
    TRAP_ABOVE_EXIT = auto()  # An op that may trap would move above the op, which may not return.
    STORE_PAST_EXIT = auto()  # The store would move below the op, which may not return.
    UNPROVEN = auto()  # `check` could not decide.


@dataclass(frozen=True, slots=True)
class Refusal:
    """Describes an obstacle, with the op that it is about."""

    obstacle: Obstacle
    op: Op
    reason: str = ""  # It is what `check` says, where it could not decide.


def _refusal(region: ScopRegion, violation: Violation, own: tuple[int, ...]) -> Refusal:
    source, sink = violation.source, violation.sink
    if violation.fault is Fault.UNDEFINED:  # The loop would not be inside the load's guard.
        return Refusal(Obstacle.MAY_NOT_RUN, region.roots[0])
    if violation.fault is Fault.EARLY_TRAP and source.statement.may_not_return:
        return Refusal(Obstacle.TRAP_ABOVE_EXIT, region.ops[source.site.statement])
    if violation.fault is Fault.EARLY_TRAP:
        return Refusal(Obstacle.STORE_PAST_EXIT, region.ops[sink.site.statement])
    other = sink if source.site.statement in own else source
    return Refusal(Obstacle.CONFLICT, region.ops[other.site.statement])


def _judged(region: ScopRegion, schedule: Schedule, own: tuple[int, ...]) -> Motion | Refusal:
    """Has the schedule checked. `own` are the numbers of the accesses that move."""
    with budget(PROOF):
        verdict = check(region.scop, Change(schedule))
    if isinstance(verdict, Proven):
        return Motion(region, verdict, tuple(region.accesses[Site(number, 0)] for number in own))
    if verdict.violation:
        return _refusal(region, verdict.violation, own)
    if not region.scop.statement(own[0]).domain.is_exact:
        return Refusal(Obstacle.MAY_NOT_RUN, region.roots[0])
    assert isinstance(verdict, Unknown)
    return Refusal(Obstacle.UNPROVEN, region.roots[0], verdict.reason)


def _is_counted_loop(op: Op | None) -> bool:
    if op is None or not isinstance(op.data, LoopData) or not is_transparent(op):
        return False
    return bool(op.body.arguments) and len(op.results) == len(op.result_types)


def try_hoisting(op: Op) -> Motion | Refusal:
    """Tries to move a load out of its loop. Raises `OutOfBudget`."""
    if effect_of(op) is not Effect.LOAD or not op.results:
        return Refusal(Obstacle.NO_LOAD, op)
    if op.parent is None or not _is_counted_loop(op.parent):
        return Refusal(Obstacle.NO_LOOP, op)
    region = region_of_loop(op.parent)
    load = region.numbers[op]
    try:
        schedule = hoisted(region.scop, root_of(region), load)
    except NotApplicable:
        return Refusal(Obstacle.VARIES, op.parent)
    return _judged(region, schedule, (load,))


def _try_accumulators(region: ScopRegion, accumulators: Sequence[Accumulator]) -> Motion | Refusal:
    try:
        schedule = carried(region.scop, root_of(region), accumulators)
    except NotApplicable:
        return Refusal(Obstacle.VARIES, region.roots[0])
    return _judged(region, schedule, tuple(number for pair in accumulators for number in pair))


def _candidates(op: Op) -> tuple[ScopRegion, list[Accumulator]] | Refusal:
    """Finds the accumulators of a loop, or those that a load or a store belongs to."""
    loop = op if op.regions else op.parent
    if loop is None or not _is_counted_loop(loop):
        return Refusal(Obstacle.NO_LOOP, op)
    if not is_affine_loop(loop) or has_trait(loop, Trait.CONCURRENT) or era_of(loop).is_before_2020:
        return Refusal(Obstacle.NO_ITER_ARGS, loop)
    if not {Effect.LOAD, Effect.STORE} <= set(map(effect_of, loop.body.ops)):
        return Refusal(Obstacle.NO_ACCUMULATOR, loop)
    region, found = region_of_loop(loop), []
    for accumulator in accumulators_of(region.scop, root_of(region)):
        load, store = (region.accesses[Site(number, 0)] for number in accumulator)
        has_one_type = load.op.results and load.moved_type == store.moved_type
        if has_one_type and op in (loop, load.op, store.op):
            found.append(accumulator)
    return (region, found) if found else Refusal(Obstacle.NO_ACCUMULATOR, loop)


def try_carrying(op: Op) -> list[Motion | Refusal]:
    """Tries, one by one, each accumulator of a loop or each that a load or a store belongs to.

    The list is never empty. Raises `OutOfBudget`.
    """
    if isinstance(candidates := _candidates(op), Refusal):
        return [candidates]
    region, accumulators = candidates
    return [_try_accumulators(region, [accumulator]) for accumulator in accumulators]


def _are_disjoint(accumulators: Sequence[Accumulator]) -> bool:
    return len({number for pair in accumulators for number in pair}) == 2 * len(accumulators)


def try_carrying_all(loop: Op) -> Motion | Refusal:
    """Carries all the accumulators of a loop that can be, in one edit. Raises `OutOfBudget`."""
    if isinstance(candidates := _candidates(loop), Refusal):
        return candidates
    region, accumulators = candidates
    if _are_disjoint(accumulators):  # Usually all can go, and one proof is enough.
        outcome = _try_accumulators(region, accumulators)
        if isinstance(outcome, Motion) or len(accumulators) == 1:
            return outcome
    outcomes = {each: _try_accumulators(region, [each]) for each in accumulators}
    legal = [each for each in accumulators if isinstance(outcomes[each], Motion)]
    if len(legal) > 1 and _are_disjoint(legal):
        outcome = _try_accumulators(region, legal)
        if isinstance(outcome, Motion):
            return outcome
    return outcomes[(legal or accumulators)[0]]
