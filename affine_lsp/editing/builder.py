"""Builds an edit of single ops: what it replaces, the values that it adds, and what it frees."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property

from affine_lsp.editing.era import era_of
from affine_lsp.editing.expressions import print_map
from affine_lsp.editing.names import Namer
from affine_lsp.editing.whitespace import (
    comments_in,
    deletion,
    indent_at,
    insertion_before,
    newline_at,
)
from affine_lsp.ir.affine import Atom, Expr, constant
from affine_lsp.ir.constants import folded
from affine_lsp.ir.document import Document
from affine_lsp.ir.dominance import is_available
from affine_lsp.ir.op_table import STRUCTURED
from affine_lsp.ir.ops import Block, Op, Scope, Value
from affine_lsp.ir.symbols import is_function
from affine_lsp.syntax.lexemes import find_values
from affine_lsp.syntax.spans import Span, Splice
from affine_lsp.syntax.tree import Unit


class EditBuilder:
    """Ops must come in the order of the text, so that a later one can reuse a new value."""

    def __init__(self, document: Document) -> None:
        self.text = document.text
        self._splices: dict[Span, str] = {}
        self._preludes: dict[Op, list[str]] = {}
        self._namers: dict[tuple[Scope, Unit | None], Namer] = {}
        self._wishes = Counter[tuple[Scope, Unit | None, str]]()
        self._defined: dict[tuple[Block, str], str] = {}
        self._renamed: dict[Value, Value] = {}
        self._written: set[tuple[Scope, str]] = set()
        self._changed: dict[Op, None] = {}

    def replace(self, op: Op, span: Span, text: str) -> None:
        if self.text[span.start : span.end] == text:
            return
        self._note(op, text)
        for comment in comments_in(self.text, span):
            text += f" {comment}{newline_at(self.text, op.start)}{indent_at(self.text, op.start)}"
        self._splices[span] = text

    def current(self, span: Span) -> str:
        """The text of `span`, or what has replaced exactly that."""
        return self._splices.get(span, self.text[span.start : span.end])

    def _note(self, op: Op, text: str) -> None:
        self._changed[op] = None
        self._written.update((op.scope, name) for name in find_values(text))

    def remove(self, op: Op, substitute: Value | None = None) -> None:
        """The users of its result get `substitute` instead."""
        start, end, text = deletion(self.text, op.span)
        self._splices[Span(start, end)] = text
        self._changed[op] = None
        if substitute:
            self._renamed.update(dict.fromkeys(op.results, substitute))

    def is_renamed(self, value: Value) -> bool:
        return value in self._renamed

    def spell(self, atom: Atom) -> str:
        while isinstance(atom, Value) and atom in self._renamed:
            atom = self._renamed[atom]
        return atom.spelling if isinstance(atom, Value) else str(atom)

    def define(self, before: Op, wish: str, computation: str) -> str:
        """The name of a value that is computed above `before`."""
        key = (before.block, computation)
        if key not in self._defined:
            name = self._defined[key] = self._fresh(before, wish)
            self._preludes.setdefault(before, []).append(f"{name} = {computation}")
            self._note(before, computation)
        return self._defined[key]

    def _fresh(self, before: Op, wish: str) -> str:
        """Each nest starts again from the plain names, which are gone where it ends."""
        scope, nest = before.scope, before.unit if before.offset else None
        if (scope, nest) not in self._namers:
            self._namers[scope, nest] = Namer(scope)
            if nest and (outer := self._namers.get((scope, None))):
                self._namers[scope, nest].given |= outer.given
        namer = self._namers[scope, nest]
        count = self._wishes[scope, nest, wish]
        self._wishes[scope, nest, wish] += 1
        return namer.fresh(f"{wish}_{count}" if count else wish)

    def value(self, before: Op, expr: Expr, wish: str, clamped: bool = False) -> str:
        """A value for `expr`, or for the greater of it and 0. A variable may be a new name."""
        if (only := expr.as_variable) is not None and not clamped:
            return self.spell(only)
        expr = folded(expr)
        if expr.terms:
            return self.define(before, wish, self.computation(before, expr, clamped))
        number = max(expr.const, 0) if clamped else expr.const
        name = f"%c{number}"
        for value in before.scope.lookup(name)[:1]:
            if folded(value.expr) == constant(number) and _can_see(before, value):
                return name
        return self.define(before, name, self.computation(before, constant(number)))

    def computation(self, like: Op, expr: Expr, clamped: bool = False) -> str:
        if not expr.terms and self._can_spell_constants(like):
            literal = f"{expr.const} : index"
            return written(like, "arith.constant", literal, attribute=f"value = {literal}")
        # All are dims: unlike a symbol, a dim of these ops may be any index.
        atoms = list(dict.fromkeys(expr.variables()))
        operands = [self.spell(atom) for atom in atoms]
        exprs = [expr, constant(0)] if clamped else [expr]
        affine = print_map(exprs, (atoms, ()), bare=era_of(like).bare_maps)
        name, custom = (
            "affine.max" if clamped else "affine.apply",
            f"{affine}({', '.join(operands)})",
        )
        return written(like, name, custom, operands, attribute=f"map = {affine}")

    @cached_property
    def _has_arith(self) -> bool:
        return "arith." in self.text

    def _can_spell_constants(self, like: Op) -> bool:
        """A file from 2021 without arithmetic does not show whether `arith` existed yet."""
        function = next((op for op in like.ancestors() if is_function(op)), None)
        is_old = function is not None and function.spelling.strip('"') in ("func", "builtin.func")
        return not is_old or self._has_arith or "arith" in era_of(like).bare_dialects

    def finish(self) -> list[Splice]:
        is_gone = self._coverage()
        for old in self._renamed:
            for use in old.uses:
                if not is_gone(use.span):
                    self.replace(use.op, use.span, self.spell(old))
        for value in dict.fromkeys(use.value for op in self._changed for use in op.uses):
            is_spare = (
                not folded(value.expr).terms and (value.scope, value.name) not in self._written
            )
            if is_spare and value.op and all(is_gone(use.span) for use in value.uses):
                self.remove(value.op)  # a constant that only the old text needed
        splices = [Splice(*span, text) for span, text in self._splices.items()]
        return splices + [
            insertion_before(self.text, op.span, lines) for op, lines in self._preludes.items()
        ]

    def _coverage(self) -> Callable[[Span], bool]:
        spans = sorted(self._splices)

        def is_gone(span: Span) -> bool:
            index = bisect_right(spans, span.start, key=lambda replaced: replaced.start) - 1
            return index >= 0 and span.end <= spans[index].end

        return is_gone


def _can_see(op: Op, value: Value) -> bool:
    """An unknown op around `op` may be isolated from above."""
    inside = (parent for parent in op.ancestors() if parent.unit is op.unit)
    return all(parent.name in STRUCTURED for parent in inside) and is_available(value, op)


def written(
    like: Op,
    name: str,
    custom: str,
    operands: Sequence[str] = (),
    attribute: str = "",
    signature: str = "",
) -> str:
    """A new op, in the form and era of `like`. Without `signature`, all its types are `index`."""
    spelling = era_of(like).spell(name)
    if not like.is_generic:
        return f"{spelling} {custom}"
    has_properties = "<{" in like.scope.document.text[like.start : like.end]
    dictionary = f" <{{{attribute}}}>" if has_properties else f" {{{attribute}}}"
    signature = signature or f"({', '.join(['index'] * len(operands))}) -> index"
    qualified = spelling if "." in spelling else f"std.{spelling}"
    return f'"{qualified}"({", ".join(operands)}){dictionary if attribute else ""} : {signature}'
