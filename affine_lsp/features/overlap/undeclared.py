"""Finds the arguments that an assumption is about, where nobody has declared it."""

from collections.abc import Iterable

from affine_lsp.features.results import Undeclared
from affine_lsp.ir.document import Document
from affine_lsp.ir.memory.accesses import accesses_in
from affine_lsp.ir.memory.aliasing import has_distinct_arguments
from affine_lsp.ir.memory.assumptions import Assumptions, assumptions_between
from affine_lsp.ir.memory.buffers import Buffer, Origin
from affine_lsp.ir.memory.declarations import argument_buffers, function_taking, undeclared_rivals
from affine_lsp.ir.op_table import is_function_like
from affine_lsp.ir.ops import Op, Value
from affine_lsp.ir.types import may_be_memref
from affine_lsp.syntax.spans import Span


def functions_in(document: Document) -> list[Op]:
    """Returns the functions that have a body, in the order of the text. No edit changes that."""
    outlines = (body for body in document.tree.bodies() if not body.is_function)
    units = (unit for body in outlines for unit in body.units if unit.name != "memref.global")
    tops = filter(None, map(document.op, units))
    ops = (op for top in tops for op in ([top] if top.unit.inner else top.walk()))
    functions = [op for op in ops if is_function_like(op) and any(op.blocks())]
    return sorted(functions, key=lambda function: function.start)


def _is_left_open(place: Op | Value) -> bool:
    """Tells whether the settings leave it to the file to say which arguments overlap."""
    return place.scope.document.settings.assume_distinct_arguments is None


def _paired(assumptions: Assumptions) -> list[Buffer]:
    return list(dict.fromkeys(buffer for pair in assumptions.distinct for buffer in pair))


def _arguments_among(buffers: Iterable[Buffer]) -> list[Value]:
    values = (buffer.value for buffer in buffers if buffer.origin is Origin.ARGUMENT)
    return sorted(filter(None, values), key=lambda value: value.number)


def arguments_to_mark(assumptions: Assumptions) -> list[Value]:
    """Returns the arguments whose marks would declare that these pairs do not overlap."""
    arguments = _arguments_among(_paired(assumptions))
    return [each for each in arguments if _is_left_open(each) and may_be_memref(each.type)]


def unmarked_arguments(function: Op) -> list[Value]:
    """Returns the memref arguments that are only assumed not to overlap. It reads no nest."""
    if not _is_left_open(function) or not has_distinct_arguments(function):
        return []
    buffers = (each for each in argument_buffers(function) if undeclared_rivals(each, function))
    return [each for each in _arguments_among(buffers) if may_be_memref(each.type)]


def assumed_within(function: Op, span: Span) -> Assumptions:
    """Returns all that an edit of the function's statements in the span could assume."""
    statements = (op for block in function.blocks() for op in block.ops)
    reached = (op for op in statements if op.start < span.end and span.start < op.end)
    accesses = [access for op in reached for access in accesses_in(op)]
    return assumptions_between(accesses, accesses)


def undeclared_in(assumptions: Assumptions) -> Undeclared | None:
    """Returns None if there is no assumption, or if the settings declare it."""
    paired = _paired(assumptions)
    arguments, strided = _arguments_among(paired), _arguments_among(assumptions.injective)
    first = next(iter(arguments + strided), None)
    if first is None or not _is_left_open(first):
        return None
    return Undeclared(
        function_taking(first).symbol,
        tuple(value.spelling for value in arguments),
        tuple(buffer.name for buffer in paired if buffer.origin is Origin.GLOBAL),
        tuple(value.spelling for value in strided),
    )
