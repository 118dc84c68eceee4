"""`carry` keeps a cell that a loop updates in one of its `iter_args`."""

from affine_lsp.transforms.steps.record import NO_VALUE, Example, StepKind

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
