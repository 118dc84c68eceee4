"""`parallelize` converts a loop to `affine.parallel`."""

from affine_lsp.polyhedral.schedule import Band, Schedule, run, with_carried_values
from affine_lsp.polyhedral.scop import Loop, Scop
from affine_lsp.transforms.steps.nesting import NotApplicable
from affine_lsp.transforms.steps.record import NO_VALUE, Example, StepKind


def _parallelize(scop: Scop, loop: Loop, _: None) -> Schedule:
    if loop.is_parallel:
        raise NotApplicable("{} is parallel already", loop)
    return with_carried_values(loop, (Band(loop.variable, run(loop.body), is_parallel=True),))


PARALLELIZE = StepKind(
    name="parallelize",
    summary="Converts the loop to `affine.parallel`. A local scratch buffer, which each iteration "
    "writes before it reads and nothing reads afterwards, becomes private.",
    takes=NO_VALUE,
    example=Example(
        "parallelize",
        """
        affine.for %i = 0 to 8 {
          affine.store %x, %A[0, %i] : memref<8x8xf32>
        }""",
        """
        affine.parallel (%i) = (0) to (8) {
          affine.store %x, %A[0, %i] : memref<8x8xf32>
        }""",
    ),
    rewrite=_parallelize,
    effect=lambda scop, loop, _, names: f"shares {names([loop])} among the threads",
)
