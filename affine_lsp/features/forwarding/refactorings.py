"""Hoisting a load and carrying an accumulator, as actions."""

from collections.abc import Sequence

from affine_lsp.editing.checking import checked
from affine_lsp.features.overlap.marking import resting_on
from affine_lsp.features.results import REFACTORING, Action
from affine_lsp.features.wording import phrases
from affine_lsp.features.wording.prose import code, line_link, plain
from affine_lsp.ir.ops import Op
from affine_lsp.transforms.forwarding.hoisting import carrying, hoisting
from affine_lsp.transforms.forwarding.invariants import (
    Invariant,
    Obstacle,
    Refusal,
    accumulators_at,
    invariant_load,
)

_REASONS = {
    Obstacle.NO_LOAD: "{op} is not a load with a result",
    Obstacle.NO_LOOP: "{op} does not stand directly in the body of a counted loop",
    Obstacle.NO_ACCUMULATOR: "the body of {op} does not load a fixed cell and then store to it",
    Obstacle.NO_ITER_ARGS: "{op} is not an `affine.for` in a spelling that has `iter_args`",
    Obstacle.VARIES: "the cell changes from one iteration of {op} to the next",
    Obstacle.CONFLICT: "{op} may touch the same cell",
    Obstacle.MAY_NOT_RUN: "{op} may have no iterations, and then the cell may not exist",
    Obstacle.TRAP_ABOVE_EXIT: "it may trap, and would move above {op}, which may not return",
    Obstacle.STORE_PAST_EXIT: "the store would move below {op}, which may not return",
}


def _offered(invariant: Invariant) -> Action:
    loop, cell = invariant.loop, phrases.reference(invariant.load)
    where = f"the {code(loop.body.arguments[0].name)} loop"
    if invariant.store:
        title, write = f"Carry {cell} through {where} in iter_args", carrying
    else:
        title, write = f"Hoist the load of {cell} out of {where}", hoisting
    title += ", under a check that it runs" * bool(invariant.guard)
    action = Action(
        plain(title), REFACTORING, lambda: checked(loop.scope.document, write(invariant))
    )
    return resting_on(action, invariant.assumptions)


def _action(title: str, verdicts: Sequence[Invariant | Refusal]) -> Action:
    verdict = next((each for each in verdicts if isinstance(each, Invariant)), verdicts[0])
    if isinstance(verdict, Invariant):
        return _offered(verdict)
    place = f"the {code(phrases.op_name(verdict.op))} at {line_link(verdict.op)}"
    return Action(title, REFACTORING, disabled=plain(_REASONS[verdict.obstacle].format(op=place)))


def hoist_action(op: Op) -> Action:
    """For any op; where it is impossible, the action is disabled and has the reason."""
    return _action("Hoist the load", [invariant_load(op)])


def carry_action(op: Op) -> Action:
    """For a loop's first accumulator, or the one of a load or a store; or else disabled."""
    return _action("Carry the cell in iter_args", accumulators_at(op))


def refactorings_at(op: Op) -> list[Action]:
    """Only those that are possible: most loads are neither, and the menu should stay short."""
    verdicts = [*accumulators_at(op), invariant_load(op)]
    return [_offered(verdict) for verdict in verdicts if isinstance(verdict, Invariant)]
