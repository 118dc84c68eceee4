"""`shift` renumbers a loop's iterations, so that they line up with those of a neighbour."""

from affine_lsp.polyhedral.schedule import Band, Schedule, run, with_carried_values
from affine_lsp.polyhedral.scop import Loop, Scop
from affine_lsp.transforms.steps.record import Example, Names, StepKind, one_number


def _shift(scop: Scop, loop: Loop, delay: int) -> Schedule:
    counter = loop.variable.derived("shifted")
    body = run(loop.body, {loop.variable: counter.expr - loop.step * delay})
    return with_carried_values(loop, (Band(counter, body, (), loop.is_parallel),))


def _title(scop: Scop, loop: Loop, delay: int, names: Names) -> str:
    return f"Shift {names([loop])} by {delay}"


SHIFT = StepKind(
    name="shift",
    summary="Delays the iterations by that many steps of the variable. They keep their order, and "
    "line up with later iterations of the loop before.",
    takes=one_number("a number other than 0, such as `shift=1`", lambda delay: delay != 0),
    example=Example(
        "shift=1",
        """
        affine.for %i = 0 to 8 {
          affine.store %x, %A[0, %i] : memref<8x8xf32>
        }""",
        """
        affine.for %i_shifted = 1 to 9 {
          affine.store %x, %A[0, %i_shifted - 1] : memref<8x8xf32>
        }""",
    ),
    rewrite=_shift,
    title=_title,
    prompt=lambda scop, loop, _, names: f"By how many iterations to delay {names([loop])}",
)
