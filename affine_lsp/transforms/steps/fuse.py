"""`fuse` joins loops of one block. `transforms/fusion/` searches for the way to do that."""

import re

from affine_lsp.transforms.steps.paths import LOOP_NAME, LoopName, parse_loop_name
from affine_lsp.transforms.steps.record import ArgumentType, Example, StepKind


def _parse_others(text: str | None) -> tuple[LoopName, ...]:
    if text is None or not re.fullmatch(rf"(?:{LOOP_NAME})(?:\s*,\s*(?:{LOOP_NAME}))*", text):
        raise ValueError
    others = tuple(parse_loop_name(found[0]) for found in re.finditer(LOOP_NAME, text))
    if 0 in others:
        raise ValueError
    return others


FUSE = StepKind(
    name="fuse",
    summary="[Fuses](actions.md#fusion) the loop with another of its block. With several others, "
    "it merges the whole chain into one body.",
    takes=ArgumentType(
        "the other loop's line, path or name, such as `fuse=12` or `fuse=%i:2`",
        _parse_others,
        lambda others: ",".join(map(str, others)),
    ),
    example=Example(
        "fuse=%j",
        """
        affine.for %i = 0 to 8 {
          affine.store %x, %A[0, %i] : memref<8x8xf32>
        }
        affine.for %j = 0 to 8 {
          %v = affine.load %A[0, %j] : memref<8x8xf32>
          affine.store %v, %A[1, %j] : memref<8x8xf32>
        }""",
        """
        affine.for %j = 0 to 8 {
          affine.store %x, %A[0, %j] : memref<8x8xf32>
          %v = affine.load %A[0, %j] : memref<8x8xf32>
          affine.store %v, %A[1, %j] : memref<8x8xf32>
        }""",
    ),
)
