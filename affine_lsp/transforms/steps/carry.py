"""`carry` keeps the cells that a loop updates in its `iter_args`."""

from collections.abc import Iterator, Sequence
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


def carried(scop: Scop, loop: Loop, accumulators: Sequence[Accumulator]) -> Schedule:
    """Returns the schedule that loads the cells before the loop, and stores them after."""
    loads, stores = map(sorted, zip(*accumulators))
    runs = [
        invariant_run(scop, loop, load, scop.nodes[store].operands[1:])
        for load, store in accumulators
    ]
    hoisted = sorted({number for each in runs for number in each.nodes})
    before = runs[0]._replace(nodes=tuple(hoisted), accumulators=tuple(accumulators))
    rest = tuple(number for number in loop.body if number in loads or number not in hoisted)
    body = Run(rest, accumulators=before.accumulators)
    after = before._replace(nodes=tuple(stores))
    return with_carried_values(loop, (before, *band(loop, (body,)), after))


CARRY = StepKind(
    name="carry",
    summary="[Carries an accumulator](forwarding.md) in `iter_args`. Name its load, or the loop "
    "for all its accumulators.",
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
