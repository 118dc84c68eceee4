"""Offers the hoisting of a load and the carrying of an accumulator as actions."""

from collections.abc import Sequence

from affine_lsp.editing.checking import checked
from affine_lsp.features.overlap.marking import resting_on
from affine_lsp.features.results import REFACTORING, Action
from affine_lsp.features.wording import phrases
from affine_lsp.features.wording.prose import code, line_link, plain
from affine_lsp.ir.ops import Op
from affine_lsp.transforms.steps.motion import (
    Motion,
    Obstacle,
    Refusal,
    try_carrying,
    try_carrying_all,
    try_hoisting,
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
    Obstacle.UNPROVEN: "could not be proven legal: {reason}",
}


def _offered(motion: Motion) -> Action:
    loop, cell = motion.loop, phrases.reference(motion.load)
    where = f"the {code(loop.body.arguments[0].name)} loop"
    if len(motion.moved) > 2:
        title = f"Carry {len(motion.moved) // 2} cells through {where} in iter_args"
    elif len(motion.moved) == 2:
        title = f"Carry {cell} through {where} in iter_args"
    else:
        title = f"Hoist the load of {cell} out of {where}"
    if motion.is_guarded:
        title += ", under a check that it runs"
    document = loop.scope.document
    action = Action(plain(title), REFACTORING, lambda: checked(document, motion.splices()))
    return resting_on(action, motion.assumptions)


def _action(title: str, verdicts: Sequence[Motion | Refusal]) -> Action:
    verdict = next((each for each in verdicts if isinstance(each, Motion)), verdicts[0])
    if isinstance(verdict, Motion):
        return _offered(verdict)
    place = f"the {code(phrases.op_name(verdict.op))} at {line_link(verdict.op)}"
    reason = _REASONS[verdict.obstacle].format(op=place, reason=verdict.reason)
    return Action(title, REFACTORING, disabled=plain(reason))


def hoist_action(op: Op) -> Action:
    """Returns the action for any op. Where it is impossible, it is disabled with the reason."""
    return _action("Hoist the load", [try_hoisting(op)])


def _carrying(op: Op) -> list[Motion | Refusal]:
    return [try_carrying_all(op)] if op.regions else try_carrying(op)


def carry_action(op: Op) -> Action:
    """Returns the action for all accumulators of a loop, or for that of a load or a store."""
    return _action("Carry the cell in iter_args", _carrying(op))


def refactorings_at(op: Op) -> list[Action]:
    """Returns only those that are possible, since for most loads neither is."""
    verdicts = [*_carrying(op), try_hoisting(op)]
    return [_offered(verdict) for verdict in verdicts if isinstance(verdict, Motion)]
