"""`forward` is `fix --only forward` as a step, so that a recipe can hold it."""

from affine_lsp.transforms.steps.record import NO_VALUE, Example, StepKind

FORWARD = StepKind(
    name="forward",
    summary="[Removes](forwarding.md) redundant loads, dead stores and unused buffers from a loop, "
    "from a function such as `@gemm`, or from the whole file, whose path is `.`.",
    takes=NO_VALUE,
    example=Example(
        "forward",
        """
        affine.for %i = 0 to 8 {
          affine.store %x, %A[0, %i] : memref<8x8xf32>
          %v = affine.load %A[0, %i] : memref<8x8xf32>
          affine.store %v, %A[1, %i] : memref<8x8xf32>
        }""",
        """
        affine.for %i = 0 to 8 {
          affine.store %x, %A[0, %i] : memref<8x8xf32>
          affine.store %x, %A[1, %i] : memref<8x8xf32>
        }""",
    ),
)
