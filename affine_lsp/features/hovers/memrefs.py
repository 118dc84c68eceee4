"""Words the hover on a memref value, below its type and size."""

from collections.abc import Iterator

from affine_lsp.features.layouts import layout_lines
from affine_lsp.features.wording import phrases
from affine_lsp.features.wording.prose import code, line_link, listed, strong
from affine_lsp.ir.memory.aliasing import aliasing_call, has_distinct_arguments
from affine_lsp.ir.memory.buffers import Buffer, Origin, are_disjoint, roots_of, view_of
from affine_lsp.ir.memory.declarations import (
    callers_buffers,
    is_declared_distinct,
    overlapping_call,
    undeclared_rivals,
)
from affine_lsp.ir.memory.escapes import alias_set_of, capturer_of, sharer_of
from affine_lsp.ir.ops import Op, Value
from affine_lsp.ir.types import MemRef


def _overlap(argument: Buffer, function: Op) -> str:
    """Says whether the argument may alias others, and on whose word."""
    rivals = undeclared_rivals(argument, function)
    if not rivals and any(is_declared_distinct(argument, b) for b in callers_buffers(function)):
        return "declared to alias no other argument or global"
    if has_distinct_arguments(function):
        return f"assumed to alias no other argument or global ({phrases.ASSUMPTION})"
    calls = (overlapping_call(argument, rival) for rival in rivals)
    call = next(filter(None, calls), None) or aliasing_call(function)
    evidence = f", as the call at {line_link(call)} shows" if call else ""
    return f"and may alias other arguments{evidence}"


def _escape(root: Buffer) -> str:
    value, escapes = root.value, strong("Escapes")
    if root.origin is Origin.GLOBAL or value is None:
        return f"{escapes}: it is the global {code(root.name)}."
    name = code(value.spelling)
    if root.origin is Origin.UNKNOWN:
        return f"{escapes}: {name} is of unknown origin, and may alias any buffer that escapes."
    if root.origin is Origin.ARGUMENT and value.block and (function := value.block.parent):
        return f"{escapes}: {name} is the caller's buffer, {_overlap(root, function)}."
    alias_set = alias_set_of(value)
    if op := sharer_of(value):
        threads = "its workgroup" if op is value.op else f"the loop at {line_link(op)}"
        return f"{strong('Shared')}: the threads of {threads} may exchange values through {name}."
    if op := capturer_of(value):
        return f"{escapes} at {line_link(op)}, where {code(phrases.op_name(op))} may keep {name}."
    if op := alias_set.returned_by:
        return f"{escapes} at {line_link(op)}, where {name} is returned."
    lent = listed([f"{code(use.op.symbol)} ({line_link(use.op)})" for use in alias_set.passed_to])
    loans = f"; it is only lent to {lent}" if lent else ""
    return f"{strong('Local')}: {name} never escapes{loans}."


def memref_blocks(value: Value) -> Iterator[str]:
    """Yields the sections on a memref's layout, its aliases, and whether it escapes."""
    kind = value.type
    if isinstance(kind, MemRef) and kind.layout is None and kind.shape is not None:
        yield f"{strong('Layout')}: identity (row-major)."
    yield from layout_lines(value)
    roots = sorted(roots_of(view_of(value).buffer), key=lambda root: root.name)
    members = (member for root in roots for member in alias_set_of(root.value or value).values)
    others = [other for other in dict.fromkeys(members) if other is not value]
    others = [other for other in others if not are_disjoint(value, other)]
    if others:
        names = listed([f"{code(other.spelling)} ({line_link(other)})" for other in others])
        yield f"{strong('Aliases')}: {names}."
    yield from map(_escape, roots[:3])
