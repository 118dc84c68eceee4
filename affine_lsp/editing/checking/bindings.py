"""Confirms that, after an edit, every name means the value that it was meant for.

A use that the edit leaves alone must resolve to the same definition as before. A use that the edit
writes must have only one possible meaning, and a definition that it writes must take no use away
from another value.
"""

from collections.abc import Iterable, Iterator, Sequence

from affine_lsp.editing.namesakes import (
    is_ambiguous,
    may_see_values_below,
    namesakes_below,
    redefinitions,
    values_of,
)
from affine_lsp.ir.document import Document
from affine_lsp.ir.ops import Op, Use, Value
from affine_lsp.syntax.spans import OffsetMap, Splice
from affine_lsp.syntax.tree import Body, Unit


def _touched_in(body: Body, start: int, end: int) -> Iterator[Unit]:
    """Yields the units of a body whose own text lies between two offsets."""
    for index in range(max(body.index_at(start), 0), body.index_at(end) + 1):
        unit = body.units[index]
        if unit.end < start:
            continue
        inside = unit.inner or unit.parts
        if inside is None or start < inside.start or end > inside.end:
            yield unit
        if inside:
            yield from _touched_in(inside, start, end)


def _touched_heads(document: Document, splices: Iterable[Splice]) -> dict[Op, None]:
    """Returns the op of each unit whose own text a splice changes or borders on."""
    units: dict[Unit, None] = {}
    for start, end, _ in splices:
        section = document.tree.body_at(start).section
        units |= dict.fromkeys(_touched_in(section, start, end))
    return dict.fromkeys(filter(None, map(document.op, units)))


def _start(item: Use | Value) -> int:
    unit = item.op.unit if isinstance(item, Use) else item.unit
    return unit.start + item.offset


class Bindings:
    """Records what the names around some splices mean. It must be made before they are applied."""

    def __init__(self, document: Document, splices: Sequence[Splice]) -> None:
        self._forward = OffsetMap(splices)
        self._undoing = self._forward.inverse(document.text)
        self._backward = OffsetMap(self._undoing)
        # All offsets that are recorded here are those of the old text.
        self._definition_of: dict[int, int] = {}  # This has the uses that stay.
        self._meanings: dict[tuple[int, str], set[int]] = {}  # This has the others, by scope.
        self._used_ahead: set[tuple[int, str]] = set()
        self._far_users: set[int] = set()
        heads = _touched_heads(document, splices)
        for head in heads:
            for op in head.walk_unit():
                for use in op.uses:
                    self._record(use)
            shared = (value for value in values_of(head) if value.local_uses is None)
            for use in (use for value in shared for use in value.uses):
                if use.op.head not in heads:
                    self._record(use)
                    self._far_users.add(_start(use))

    def _record(self, use: Use) -> None:
        start, definition = _start(use), _start(use.value)
        if self._forward.character(start) is not None:
            self._definition_of[start] = definition
            return
        op_stays = self._forward.character(use.op.name_span.start) is not None
        if op_stays and self._forward.character(definition) is None:
            return  # Its value is gone, and it gets another. No op has taken the name elsewhere.
        key = (self._forward.moved(use.op.scope.body.start), use.value.name)
        self._meanings.setdefault(key, set()).add(definition)
        if start < definition and self._forward.character(definition) is not None:
            self._used_ahead.add(key)

    def _old_start(self, item: Use | Value) -> int | None:
        """Returns None for a use or a definition that the edit has written."""
        return self._backward.character(_start(item))

    def _keeps_meaning(self, use: Use) -> bool:
        """Tells whether a use in the edited text resolves to the definition that it should."""
        start, definition = self._old_start(use), self._old_start(use.value)
        if start is None:
            if definition is None or self._backward.character(use.op.name_span.start) is not None:
                return True
            # A name in an op that was moved must not pick up a value that it never stood for.
            meanings = self._meanings.get((use.op.scope.body.start, use.value.name))
            return meanings is None or definition in meanings
        old_definition = self._definition_of.get(start)
        if old_definition is None or old_definition == definition:
            return True
        return definition is None and self._forward.character(old_definition) is None

    def _hides_value_below(self, value: Value, op: Op) -> bool:
        """Tells whether a new definition would capture a use of a value further down."""
        others = [other for other in namesakes_below(value.name, op) if other.span != value.span]
        if others and (op.scope.body.start, value.name) in self._used_ahead:
            return True
        return any(_start(use) < _start(value) for other in others for use in other.uses)

    def _contested_names(self, op: Op) -> Iterator[str]:
        """Yields the op's new or newly bound names that could mean two values."""
        for use in op.uses:
            is_new = self._old_start(use) is None or self._old_start(use.value) is None
            if is_new and is_ambiguous(use.value, op):
                yield use.value.name
        for value in values_of(op):
            if self._old_start(value) is None and self._hides_value_below(value, op):
                yield value.name

    def _affected_heads(self, edited: Document) -> dict[Op, None]:
        """Returns the touched units, and those that mention a name that the edit defines."""
        heads = _touched_heads(edited, self._undoing)
        units = [edited.tree.part_at(self._forward.moved(start)) for start in self._far_users]
        for value in (value for head in heads for value in head.results):
            if self._old_start(value) is None:
                mentioning = value.scope.units_mentioning(value.name)
                units += (unit for unit in mentioning if unit.start > value.unit.start)
        return heads | dict.fromkeys(filter(None, (edited.op(unit) for unit in units if unit)))

    def faults(self, edited: Document) -> Iterator[str]:
        """Yields a message for each name that may have another meaning in the edited text."""
        for head in self._affected_heads(edited):
            ops = head.walk_unit()
            names = [
                use.value.name for op in ops for use in op.uses if not self._keeps_meaning(use)
            ]
            if may_see_values_below(head):
                names += (name for op in ops for name in self._contested_names(op))
            for inner, outer in redefinitions(head):
                if self._old_start(inner) is None or self._old_start(outer) is None:
                    names.append(inner.name)
            for name in names:
                yield f"`{name}` would stand for two values; rename one of them first"
