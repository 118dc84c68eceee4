"""`hoist` moves the load of a fixed cell out of a loop."""

from affine_lsp.transforms.steps.record import NO_VALUE, Example, StepKind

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
