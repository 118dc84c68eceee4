"""Collects an edit: its splices, how it spells values, and the values that it adds."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from affine_lsp.editing.names import Namer
from affine_lsp.editing.whitespace import (
    comments_in,
    dedented,
    deletion,
    indent_at,
    insertion_before,
    newline_at,
)
from affine_lsp.ir.affine import Atom, Expr, spelling_of
from affine_lsp.ir.constants import index_constant
from affine_lsp.ir.ops import Block, Op, Scope, Value
from affine_lsp.syntax.lexemes import find_values
from affine_lsp.syntax.spans import Span, Splice, apply_splices
from affine_lsp.syntax.tree import Unit


@dataclass
class EditBuilder:
    """Collects the splices of an edit that is under construction."""

    names: dict[Atom, str] = field(default_factory=dict)  # These values are renamed.
    values: dict[Atom, Expr] = field(default_factory=dict)  # These become other expressions.
    splices: list[Splice] = field(default_factory=list)
    _edited: dict[Op, None] = field(default_factory=dict)
    _mentioned: set[tuple[Scope, str]] = field(default_factory=set)  # New text has these names.
    _lines_above: dict[Op, list[str]] = field(default_factory=dict)
    _defined: dict[tuple[Block, str], str] = field(default_factory=dict)
    _namers: dict[tuple[Scope, Unit | None], Namer] = field(default_factory=dict)

    def spell(self, atom: Atom) -> str:
        """Returns how the edited text spells a value."""
        if atom in self.values and (same := self.values[atom].as_variable) is not None:
            atom = same
        if atom not in self.names:
            return spelling_of(atom)
        member = atom.member if isinstance(atom, Value) else None
        return self.names[atom] + ("" if member is None else f"#{member}")

    def replace(self, op: Op, span: Span, new: str) -> None:
        """Replaces a part of `op`. The comments in that part follow the new text."""
        text = op.scope.document.text
        if text[span.start : span.end] == new:
            return
        self._note(op, new)
        for comment in comments_in(text, span):
            new += f" {comment}{newline_at(text, op.start)}{indent_at(text, op.start)}"
        self.splices.append(Splice(*span, new))

    def remove(self, op: Op, substitute: Value | None = None) -> None:
        """Removes an op. The users of its results get `substitute` instead."""
        self.splices.append(deletion(op.scope.document.text, op.span))
        self._edited[op] = None
        if substitute:
            self.values |= dict.fromkeys(op.results, self.values.get(substitute, substitute.expr))

    def _note(self, op: Op, new: str) -> None:
        self._edited[op] = None
        self._mentioned.update((op.scope, name) for name in find_values(new))

    def define(self, before: Op, wish: str, computation: str) -> str:
        """Adds an op above `before`, unless the edit has added the same, and returns its name.

        Ops must come in the order of the text, so that a later one can reuse a new value.
        """
        key = (before.block, computation)
        if key not in self._defined:
            name = self._defined[key] = self._fresh(before, wish)
            self._lines_above.setdefault(before, []).append(f"{name} = {computation}")
            self._note(before, computation)
        return self._defined[key]

    def _fresh(self, before: Op, wish: str) -> str:
        """Picks a name. Each nest starts again from the plain names, which end with it."""
        scope = before.scope
        nest = before.top.unit if before.is_nested else None
        if (scope, nest) not in self._namers:
            outer = self._namers.get((scope, None))
            self._namers[scope, nest] = Namer(scope, outer.taken.copy() if outer else None)
        return self._namers[scope, nest].fresh(wish)

    def override(self, splice: Splice, span: Span | None = None) -> None:
        """Puts `splice` in place of the earlier edits of `span`, which by default is its own."""
        start, end = span or splice[:2]
        self.splices = [each for each in self.splices if not start <= each.start < end]
        self.splices.append(splice)

    def text_of(self, text: str, span: Span) -> str:
        """Returns a span of the text with the edits inside it applied."""
        inside = [s for s in self.splices if span.start <= s.start and s.end <= span.end]
        return apply_splices(text[span.start : span.end], inside, span.start)

    def lines_of(self, text: str, span: Span, indent: str) -> list[str]:
        """Returns the edited lines of a span, without `indent` or blank lines at either end."""
        lines = dedented(self.text_of(text, span).rstrip(), indent)
        lines[0] = lines[0].strip()
        while lines and not lines[0]:
            del lines[0]
        return lines

    def build(self) -> list[Splice]:
        """Returns the splices, which also remove the constants that have lost their last use."""
        is_gone = _coverage(self.splices)
        for old in [value for value in self.values if isinstance(value, Value)]:
            for use in old.uses:
                if not is_gone(use.span):
                    self.replace(use.op, use.span, self.spell(old))
        for value in dict.fromkeys(use.value for op in self._edited for use in op.uses):
            if index_constant(value) is None or (value.scope, value.name) in self._mentioned:
                continue
            if value.op and all(is_gone(use.span) for use in value.uses):
                self.remove(value.op)
        # Two places may share one spelling of their type.
        return [*dict.fromkeys(self.splices)] + [
            insertion_before(op.scope.document.text, op.span, lines)
            for op, lines in self._lines_above.items()
        ]


def _coverage(splices: Sequence[Splice]) -> Callable[[Span], bool]:
    """Returns a test of whether a span is inside one of the splices."""
    spans = sorted(splices)

    def is_gone(span: Span) -> bool:
        index = bisect_right(spans, span.start, key=lambda replaced: replaced.start) - 1
        return index >= 0 and span.end <= spans[index].end

    return is_gone
