"""Recognizes the ops with which front ends make a memref from a bare pointer."""

import re

from affine_lsp.ir.ops import PointerCast
from affine_lsp.ir.types import MemRef, Opaque, Type

POINTER_CASTS = ("builtin.unrealized_conversion_cast", "fir.convert", "polygeist.pointer2memref")
# A descriptor, such as a `!fir.box` or an `!llvm.struct`, leads on to memory that is elsewhere.
_is_pointer = re.compile(
    r"!llvm\.ptr(?:<\d+>)?"
    r"|!(?:fir\.(?:ref|ptr|heap)|llvm\.ptr)<(?:!fir\.array<(?:[\d?]+x)*)?(?:[a-z]+\d+|index)>+"
).fullmatch


def pointer_cast(types: list[Type]) -> PointerCast | None:
    """Describes an op of `POINTER_CASTS` with one operand and one result, of these types."""
    match types:
        case [Opaque(key=pointer), MemRef(shape=tuple())] if _is_pointer(pointer):
            return PointerCast()
    return None
