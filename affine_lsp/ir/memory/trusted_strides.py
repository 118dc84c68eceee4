"""Finds the arguments of which only the caller can say that no two subscripts share a cell."""

from affine_lsp.ir.memory.aliasing import has_distinct_arguments
from affine_lsp.ir.memory.buffers import Buffer, Origin
from affine_lsp.ir.memory.declarations import function_taking, is_declared_injective
from affine_lsp.ir.memory.injectivity import depends_on_caller
from affine_lsp.ir.types import Strided


def has_trusted_strides(buffer: Buffer) -> bool:
    """Tells whether it is an argument whose strides are declared, or assumed, to repeat no cell."""
    kind, value = buffer.type, buffer.value
    if kind is None or kind.layout is None or buffer.origin is not Origin.ARGUMENT:
        return False
    if value is None or (isinstance(kind.layout, Strided) and 0 in kind.layout.strides):
        return False
    if kind.layout_map and not depends_on_caller(kind):
        return False
    if has_distinct_arguments(function_taking(value)):
        return True
    return kind.layout_map is not None and is_declared_injective(buffer)
