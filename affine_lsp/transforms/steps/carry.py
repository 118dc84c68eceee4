"""`carry` keeps a cell that a loop updates in one of its `iter_args`."""

from collections.abc import Iterator
from itertools import combinations

from affine_lsp.polyhedral.legality.motion import move_one_cell
from affine_lsp.polyhedral.schedule import Accumulator, Run, Schedule, band, with_carried_values
from affine_lsp.polyhedral.scop import Loop, Role, Scop, Statement
from affine_lsp.transforms.steps.hoist import invariant_run
from affine_lsp.transforms.steps.record import NO_VALUE, Example, StepKind


def accumulators_of(scop: Scop, loop: Loop) -> Iterator[Accumulator]:
    """Yields each load of a fixed cell in the loop's own body, with each later store to it."""
    statements = (node for number in loop.body if isinstance(node := scop.nodes[number], Statement))
    accesses = [each for each in statements if each.role in (Role.LOAD, Role.STORE)]
    fixed = [each for each in accesses if loop.variable not in _cell_variables(each)]
    for load, store in combinations(fixed, 2):
        if move_one_cell(load, store):
            yield Accumulator(load.number, store.number)


def _cell_variables(access: Statement) -> set[object]:
    cells = (cell for reference in access.references for cell in reference.cells if cell)
    return {atom for cell in cells for atom in cell.variables()}


def carried(scop: Scop, loop: Loop, accumulator: Accumulator) -> Schedule:
    """Returns the schedule that loads the cell before the loop, and stores it after."""
    load, store = accumulator
    _, *address = scop.nodes[store].operands
    before = invariant_run(scop, loop, load, address)._replace(accumulators=(accumulator,))
    rest = tuple(number for number in loop.body if number == load or number not in before.nodes)
    body = Run(rest, accumulators=(accumulator,))
    after = before._replace(nodes=(store,))
    return with_carried_values(loop, (before, *band(loop, (body,)), after))


CARRY = StepKind(
    name="carry",
    summary="[Carries an accumulator](forwarding.md) in `iter_args`. Name its load, or the loop "
    "for its first accumulator.",
    takes=NO_VALUE,
    example=Example(
        "carry",
        """
        affine.for %i = 0 to 8 {
          %sum = affine.load %A[0, 0] : memref<8x8xf32>
          %next = arith.addf %sum, %x : f32
          affine.store %next, %A[0, 0] : memref<8x8xf32>
        }""",
        """
        %sum_init = affine.load %A[0, 0] : memref<8x8xf32>
        %sum_final = affine.for %i = 0 to 8 iter_args(%sum = %sum_init) -> (f32) {
          %next = arith.addf %sum, %x : f32
          affine.yield %next : f32
        }
        affine.store %sum_final, %A[0, 0] : memref<8x8xf32>
        """,
    ),
)
