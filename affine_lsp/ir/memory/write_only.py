"""Finds the memory that a function must not read, because of an `{llvm.writeonly}` argument."""

from collections.abc import Callable

from affine_lsp.ir.callers import callers_of
from affine_lsp.ir.memory.buffers import Origin, roots_of, view_of
from affine_lsp.ir.memory.call_graph import fixed_point
from affine_lsp.ir.memory.declarations import argument_buffers, function_taking
from affine_lsp.ir.memory.noalias import positions_with
from affine_lsp.ir.ops import Value

_WRITE_ONLY = "llvm.writeonly"


def _arguments_behind(memref: Value) -> list[Value]:
    """Returns the arguments of its function that the memref may be a part of."""
    roots, function = list(roots_of(view_of(memref).buffer)), memref.scope.owner
    if function and any(root.origin is Origin.UNKNOWN for root in roots):
        roots += argument_buffers(function)
    return [root.value for root in roots if root.origin is Origin.ARGUMENT and root.value]


def _passed_for(argument: Value) -> list[Value]:
    calls = callers_of(function_taking(argument)).calls
    memrefs = (memref for call in calls for memref in call.arguments[argument.number :][:1])
    return [each for memref in memrefs for each in _arguments_behind(memref)]


def _with_callers(argument: Value, is_marked: Callable[[Value], bool]) -> bool:
    marked = positions_with(function_taking(argument), _WRITE_ONLY)
    return argument.number in marked or any(map(is_marked, _passed_for(argument)))


_is_marked = fixed_point(_passed_for, False, _with_callers)


def may_be_write_only(memref: Value) -> bool:
    """Tells whether its own function, or one that passes it down, promises never to read it."""
    return any(map(_is_marked, _arguments_behind(memref)))
