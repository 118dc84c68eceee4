"""`forward` is `fix --only forward` as a step, so that a recipe can hold it."""

from affine_lsp.transforms.steps.record import ArgumentType, Example, StepKind


def _parse_kind(text: str | None) -> str | None:
    if text not in (None, "copies"):
        raise ValueError
    return text


FORWARD = StepKind(
    name="forward",
    summary="[Removes](forwarding.md) redundant loads, dead stores and unused buffers from a loop, "
    "from a function such as `@gemm`, or from the whole file, whose path is `.`.",
    takes=ArgumentType(
        "no value, or `copies` for only those", _parse_kind, lambda kind: kind or ""
    ),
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
