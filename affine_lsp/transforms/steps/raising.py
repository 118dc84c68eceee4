"""`raise` turns an `scf` nest into affine ops. `transforms.raising` does the work."""

from affine_lsp.transforms.steps.record import NO_VALUE, Example, StepKind

RAISE = StepKind(
    name="raise",
    summary="[Turns the `scf` nest](raising.md) around the loop into affine ops, as far as its "
    "bounds, conditions and subscripts allow.",
    takes=NO_VALUE,
    example=Example(
        "raise",
        """
        %c1 = arith.constant 1 : index
        %c8 = arith.constant 8 : index
        scf.for %i = %c1 to %c8 step %c1 {
          %above = arith.subi %i, %c1 : index
          memref.store %x, %A[%above, %i] : memref<8x8xf32>
        }""",
        """
        affine.for %i = 1 to 8 {
          affine.store %x, %A[%i - 1, %i] : memref<8x8xf32>
        }""",
    ),
)
