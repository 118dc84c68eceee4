"""Makes an excerpt of a stretch of a function.

Above the stretch stand copies of the ops that define its operands. Calls take the place of the
code that is left out. Each uses one value. It may read and write all of a buffer, or only write it
if later code overwrites the buffer before it reads any of it.

    func.func @model(%input: memref<8xf32> {llvm.noalias}) {
      %x = memref.alloc() : memref<8xf32>
      func.call @__use0(%x, %x) : ...                  // Earlier code has written %x.
      func.call @__border() : () -> ()
      ...                                              // The stretch defines %y and %t.
      func.call @__border() : () -> ()
      func.call @__use0(%y, %y) : ...                  // Later code reads %y.
      memref.dealloc %t : memref<8xf32>                // Later code only frees %t.
      return
    }
"""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from affine_lsp.editing.noalias import MARK
from affine_lsp.editing.whitespace import indent_at, newline_at, with_comments
from affine_lsp.features.excerpts.cutting import is_view, outer_uses, stretches_at
from affine_lsp.features.excerpts.excerpt import (
    ContextOp,
    Excerpt,
    declarations_for,
    text_of,
    with_definitions,
)
from affine_lsp.features.excerpts.functions import distinct_arguments, may_get_overlapping_buffers
from affine_lsp.features.silencing import ignored_codes
from affine_lsp.ir.memory.accesses import accesses_in
from affine_lsp.ir.memory.buffers import may_hold_memory
from affine_lsp.ir.memory.escapes import alias_set_of
from affine_lsp.ir.op_table import Effect, Trait, effect_of, has_trait, is_pure
from affine_lsp.ir.ops import Declaration, Op, Value
from affine_lsp.ir.types import INDEX, MemRef
from affine_lsp.syntax.lexemes import spelled_symbol
from affine_lsp.syntax.lines import line_end, line_start
from affine_lsp.syntax.spans import Span
from affine_lsp.transforms.forwarding.fills import writes_every_cell

BORDER = "func.call @__border() : () -> ()"
_MAX_DEPTH = 12  # A scalar that is further from the stretch becomes an argument of the excerpt.
_has_many_values = re.compile(r'dense_resource|dense\s*<\s*["\[]').search


def _is_allocated(value: Value) -> bool:
    return value.op is not None and effect_of(value.op) is Effect.ALLOCATE


def _is_worth_copying(op: Op) -> bool:
    """Tells whether the op gives a constant, or a step in the computing of a size or a bound."""
    if not is_pure(op) or len(op.results) != 1:
        return False
    if any(may_hold_memory(use.value.type) for use in op.uses):
        return has_trait(op, Trait.INSPECTS)
    return not op.uses or op.result_types[0] == INDEX or has_trait(op, Trait.CASTS_INDEX)


@dataclass(frozen=True)
class _Stretch:
    nests: range
    ops: Sequence[Op]
    movable: Collection[Op]  # These statements of the function belong to no stretch.
    borrowed: Collection[Value]  # Later excerpts have these values, and may add uses of them.

    def holds(self, op: Op) -> bool:
        return self.ops[0].start <= op.start < self.ops[-1].end

    def precedes(self, op: Op) -> bool:
        return self.ops[-1].end <= op.start

    def operands(self) -> tuple[list[Op], list[Value]]:
        """Returns the earlier ops that the excerpt copies, and the values that it takes."""
        used = (use.value for op in self.ops for use in outer_uses(op))
        pending = [(value, 0) for value in used if not (value.op and self.holds(value.op))]
        copied, given, seen = list[Op](), list[Value](), set[Value]()
        for value, depth in pending:
            if value in seen:
                continue
            seen.add(value)
            op, is_memref = value.op, may_hold_memory(value.type)
            if op and (is_memref or (depth < _MAX_DEPTH and _is_worth_copying(op))):
                copied.append(op)
                pending += [(use.value, depth + 1) for use in op.uses]
            else:
                given.append(value)
        return sorted(copied, key=lambda op: op.start), given

    def final_frees(self, buffer: Value) -> list[Op] | None:
        """Returns the buffer's deallocs below the stretch, or None if it has other uses there."""
        later = [use for use in alias_set_of(buffer).uses if self.precedes(use.op)]
        is_only_freed = buffer not in self.borrowed and all(
            use.value is buffer and use.op in self.movable and effect_of(use.op) is Effect.FREE
            for use in later
        )
        return [use.op for use in later] if is_only_freed else None

    def is_needed_below(self, value: Value) -> bool:
        if _is_allocated(value):
            return self.final_frees(value) is None
        return value in self.borrowed or any(self.precedes(use.op) for use in value.uses)

    def is_overwritten_below(self, buffer: Value) -> bool:
        """Tells whether the next nest that touches the buffer writes all of it, and reads none."""
        later = [use.op for use in alias_set_of(buffer).uses if self.precedes(use.op)]
        touching = [op for op in later if effect_of(op) is not Effect.NONE or not op.results]
        if not touching or not (nest := min(touching, key=lambda op: op.start).top).regions:
            return False
        inside = [op for op in touching if nest.contains(op)]
        if any(effect_of(op) is not Effect.STORE for op in inside):
            return False
        writes = (access for access in accesses_in(nest) if access.memref is buffer)
        return any(writes_every_cell(write, nest) for write in writes)

    def is_first_user(self, buffer: Value) -> bool:
        """Tells whether nothing but its allocation mentions the buffer above the stretch."""
        start = self.ops[0].start
        return buffer.op in self.movable and all(use.op.start >= start for use in buffer.uses)


def _can_be_copied(op: Op) -> bool:
    """Tells whether the op means the same above the stretch, without the code around it."""
    if op.regions or len(op.results) != 1 or any(use.value.member is not None for use in op.uses):
        return False
    return is_pure(op) or is_view(op) or effect_of(op) is Effect.ALLOCATE


def _with_ignore_comment(op: Op) -> str:
    """Returns the op's text. Other comments are left out, so that more excerpts are alike."""
    text = op.scope.document.text
    span = with_comments(text, op.span)
    return text[span.start : span.end] if any(ignored_codes(text, span)) else text_of(op)


class _Context:
    """Collects the lines above and below a stretch, and the functions that they call."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.ops: list[ContextOp] = []
        self._callees: dict[tuple[str, str], str] = {}  # The key is an argument's type and a body.

    def copy(self, op: Op, is_exclusive: bool) -> None:
        self.lines.append(_with_ignore_comment(op) if is_exclusive else text_of(op))
        self.ops.append(ContextOp(op, is_exclusive))

    def use(self, value: Value, reads: bool = True) -> None:
        assert value.type
        kind, body = value.type.text, ""  # No edit applies to any of these bodies.
        if isinstance(value.type, MemRef) and reads:
            body = f"memref.copy %__from, %__to : {kind} to {kind}"
        elif isinstance(value.type, MemRef):
            body = f"memref.dealloc %__to : {kind}"  # A caller sees that as a write.
        callee = self._callees.setdefault((kind, body), f"@__use{len(self._callees)}")
        self.lines.append(
            f"func.call {callee}({value.name}, {value.name}) : ({kind}, {kind}) -> ()"
        )
        self.ops.append(ContextOp())

    def callees(self) -> Iterator[str]:
        yield "func.func @__border() { return }"
        for (kind, body), name in self._callees.items():
            yield f"func.func {name}(%__from: {kind}, %__to: {kind}) {{"
            yield from (f"  {body}", "  return", "}")


def _context_of(stretch: _Stretch, copied: Sequence[Op]) -> tuple[_Context, int]:
    """Returns the context, and how many of its lines stand above the stretch."""
    context = _Context()
    earlier = [value for op in copied for value in op.results if _is_allocated(value)]
    defined = [value for op in stretch.ops for value in op.results]
    frees = {v: stretch.final_frees(v) for v in (*earlier, *defined) if _is_allocated(v)}
    untouched = {buffer for buffer in earlier if stretch.is_first_user(buffer)}
    exclusive = {buffer for buffer in untouched if frees[buffer] is not None}
    for op in copied:
        context.copy(op, op.results[0] in exclusive)
    for buffer in earlier:
        if buffer not in untouched:
            context.use(buffer)
    above = len(context.lines)
    for value in (*earlier, *defined):
        if stretch.is_needed_below(value):
            is_dead = _is_allocated(value) and stretch.is_overwritten_below(value)
            context.use(value, reads=not is_dead)
    for buffer, deallocs in frees.items():
        if buffer in exclusive or buffer not in earlier:
            for dealloc in deallocs or ():
                context.copy(dealloc, is_exclusive=True)
    return context, above


def _without_weights(declaration: Op) -> str:
    """Spells a global without its values if it has many, since no two layers have the same."""
    data, text = declaration.data, text_of(declaration)
    assert isinstance(data, Declaration)
    if not _has_many_values(text):
        return text
    constant = "constant " if data.is_constant else ""
    return f"memref.global {constant}{spelled_symbol(declaration.symbol)} : {data.type.text}"


def _header(function: Op, given: list[Value], declarations: list[Op]) -> str:
    distinct = set(distinct_arguments(given, declarations))
    arguments = (
        f"{value.name}: {value.type.text}" + (f" {MARK}" if value in distinct else "")
        for value in given
        if value.type
    )
    return f"func.func {spelled_symbol(function.symbol)}({', '.join(arguments)}) {{"


def _lines_of(ops: Sequence[Op]) -> Span:
    text = ops[0].scope.document.text
    start = line_start(text, with_comments(text, ops[0].span).start)
    return Span(start, line_end(text, ops[-1].end).end)


def _excerpt(
    function: Op, stretch: _Stretch, copied: list[Op], given: list[Value]
) -> Excerpt | None:
    if not all(map(_can_be_copied, copied)):
        return None
    text, span = function.scope.document.text, _lines_of(stretch.ops)
    code = text[span.start : span.end]
    declarations = declarations_for("\n".join([*map(text_of, copied), code]), function)
    if declarations is None or may_get_overlapping_buffers(function, declarations):
        return None
    context, above = _context_of(stretch, copied)
    newline, outer = newline_at(text, span.start), indent_at(text, function.start)
    indent = indent_at(text, stretch.ops[0].start)
    lines = [
        *context.callees(),
        outer + _header(function, given, declarations),
        *(indent + line for line in (*context.lines[:above], BORDER)),
        code + indent + BORDER,
        *(indent + line for line in (*context.lines[above:], "return")),
        outer + "}",
    ]
    whole = with_definitions(newline.join(lines), function, declarations, _without_weights)
    return Excerpt(whole, function, span, stretch.nests, tuple(context.ops))


def stretch_excerpts(function: Op, cuts: Sequence[range]) -> list[Excerpt]:
    """Returns an excerpt for each of the cuts that can have one. The cuts are in their order."""
    stretches = stretches_at(function, cuts)
    movable = set(function.body.ops).difference(*stretches.values())
    excerpts, borrowed = dict[range, Excerpt](), set[Value]()
    for nests, ops in reversed(stretches.items()):
        stretch = _Stretch(nests, ops, movable, borrowed)
        copied, given = stretch.operands()
        if excerpt := _excerpt(function, stretch, copied, given):
            excerpts[nests] = excerpt
            borrowed.update(given, (value for op in copied for value in op.results))
    if len(excerpts) < len(stretches):  # The others then have more statements outside them.
        return stretch_excerpts(function, [cut for cut in cuts if cut in excerpts])
    return list(reversed(excerpts.values()))
