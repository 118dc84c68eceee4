"""`hoist` moves the load of a fixed cell out of a loop."""

from collections.abc import Iterable

from affine_lsp.polyhedral.legality.motion import can_be_hoisted
from affine_lsp.polyhedral.schedule import Run, Schedule, band, run, with_carried_values
from affine_lsp.polyhedral.scop import Loop, Operand, Result, Role, Scop
from affine_lsp.transforms.steps.nesting import NotApplicable
from affine_lsp.transforms.steps.record import NO_VALUE, Example, StepKind


def invariant_run(scop: Scop, loop: Loop, load: int, other_operands: Iterable[Operand] = ()) -> Run:
    """Returns a run, outside the loop, of the load and the ops in the loop that compute operands.

    Those ops may trap, since they move only to where the loop is sure to run.
    """
    domain = scop.nodes[load].domain
    free = domain.variables[len(loop.domain.variables) :]
    numbers, pending = {load}, [*scop.nodes[load].operands, *other_operands]
    while pending:
        operand = pending.pop()
        varies = operand in free
        if isinstance(operand, Result) and operand.node in scop.extent(loop.number):
            node = scop.nodes[operand.node]
            varies = not can_be_hoisted(node) or scop.statement(node.number).role is Role.LOAD
            if node.number not in numbers:
                numbers.add(node.number)
                pending += node.operands
        if varies:
            raise NotApplicable("the cell changes from one iteration of {} to the next", loop)
    return Run(tuple(sorted(numbers)), free=free)


def hoisted(scop: Scop, loop: Loop, load: int) -> Schedule:
    """Returns the schedule in which a load of the loop's own body runs once, before the loop."""
    before = invariant_run(scop, loop, load)
    if loop.trip_test or (loop.is_affine and not loop.is_parallel):
        rest = run([number for number in loop.body if number not in before.nodes])
        return with_carried_values(loop, (before, *band(loop, rest)))
    # Another kind of loop keeps its text, and so cannot go under a guard.
    return before, Run((loop.number,), without=frozenset(before.nodes))


HOIST = StepKind(
    name="hoist",
    summary="[Moves a load](forwarding.md) of a fixed cell above its loop. Name the load, or the "
    "loop for the first load that can go.",
    takes=NO_VALUE,
    example=Example(
        "hoist",
        """
        affine.for %i = 0 to 8 {
          %v = affine.load %A[0, 0] : memref<8x8xf32>
          affine.store %v, %A[1, %i] : memref<8x8xf32>
        }""",
        """
        %v = affine.load %A[0, 0] : memref<8x8xf32>
        affine.for %i = 0 to 8 {
          affine.store %v, %A[1, %i] : memref<8x8xf32>
        }""",
    ),
)
