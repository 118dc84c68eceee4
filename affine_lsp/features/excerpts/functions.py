"""Makes an excerpt of a whole function, in which it is analysed exactly as it is in its file."""

from itertools import product

from affine_lsp.editing.checking import EditRefused
from affine_lsp.editing.noalias import noalias_splices
from affine_lsp.editing.whitespace import indent_at
from affine_lsp.features.excerpts.excerpt import (
    Excerpt,
    declarations_for,
    text_of,
    with_definitions,
)
from affine_lsp.ir.callers import callers_of
from affine_lsp.ir.memory.aliasing import aliasing_call
from affine_lsp.ir.memory.buffers import Buffer, Origin, may_hold_memory
from affine_lsp.ir.memory.declarations import is_declared_distinct, overlapping_call
from affine_lsp.ir.memory.injectivity import depends_on_caller
from affine_lsp.ir.ops import Op, Value
from affine_lsp.ir.symbols import is_global
from affine_lsp.syntax.spans import Span, apply_splices
from affine_lsp.syntax.statements import Kind


def _memrefs(arguments: list[Value]) -> list[Buffer]:
    return [Buffer(each, Origin.ARGUMENT) for each in arguments if may_hold_memory(each.type)]


def _globals(declarations: list[Op]) -> list[Buffer]:
    return [Buffer(op, Origin.GLOBAL) for op in declarations if is_global(op)]


def may_get_overlapping_buffers(function: Op, declarations: list[Op]) -> bool:
    """Tells whether a call overrules what the function or the settings say of its arguments."""
    callers = callers_of(function)
    if not callers.calls and not callers.unknown:
        return False
    arguments = _memrefs(function.body.arguments)
    pairs = product(arguments, [*arguments, *_globals(declarations)])
    return bool(aliasing_call(function)) or any(overlapping_call(*pair) for pair in pairs)


def can_have_stretches(function: Op) -> bool:
    """Tells whether the header of a stretch would be read as it is meant."""
    document = function.scope.document
    if document.settings.assume_distinct_arguments is False:
        return False  # Its marks would count for nothing.
    return function.unit.inner is not None and document.text.startswith("func.func", function.start)


def distinct_arguments(arguments: list[Value], declarations: list[Op]) -> list[Value]:
    """Returns the memrefs that are declared to overlap none of the others, and no global."""
    buffers = _memrefs(arguments)
    rivals = [*buffers, *_globals(declarations)]
    return [
        buffer.value
        for buffer in buffers
        if buffer.value and all(is_declared_distinct(buffer, b) for b in rivals if b != buffer)
    ]


def _with_callers_facts(function: Op, declarations: list[Op]) -> str | None:
    """Returns the function's text, with marks that say what its callers prove of its arguments.

    Returns None if they may prove something that no mark can say.
    """
    callers, arguments = callers_of(function), function.body.arguments
    if not callers.calls or not callers.is_complete:
        return text_of(function)
    distinct, buffers = distinct_arguments(arguments, declarations), _memrefs(arguments)
    if len(distinct) < len(buffers) or any(b.type and depends_on_caller(b.type) for b in buffers):
        return None
    try:
        return apply_splices(text_of(function), noalias_splices(distinct), function.start)
    except EditRefused:
        return None


def _reads_blobs(code: str, function: Op) -> bool:
    """Tells whether the code has a constant whose values stand at the end of the file."""
    units = function.scope.section.body.units
    return "dense_resource" in code and any(unit.kind is Kind.METADATA for unit in units)


def function_excerpt(function: Op) -> Excerpt | None:
    """Returns None for a function that cannot be understood without its callers or callees."""
    text, body = function.scope.document.text, function.unit.inner
    assert body
    declarations = declarations_for(text[body.start : body.end], function)
    if declarations is None or may_get_overlapping_buffers(function, declarations):
        return None
    if (code := _with_callers_facts(function, declarations)) is None:
        return None
    code = with_definitions(indent_at(text, function.start) + code, function, declarations)
    if _reads_blobs(code, function):
        return None
    return Excerpt(code, function, Span(body.start, body.end))
