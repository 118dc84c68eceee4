"""Offers the action that raises a nest, and those that raise one in order to change it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

from affine_lsp.editing.checking import EditRefused, checked
from affine_lsp.editing.diffing import splices_between
from affine_lsp.features.results import REFACTORING, Action
from affine_lsp.features.wording.prose import code, line_link, plain
from affine_lsp.features.wording.raising import obstacle_text
from affine_lsp.ir.document import Document
from affine_lsp.ir.ops import Op, Source
from affine_lsp.ir.reading.reader import counted
from affine_lsp.syntax.spans import OffsetMap, Splice, apply_splices
from affine_lsp.transforms.raising.planning import (
    Raising,
    nest_to_raise,
    outermost_scf_loops,
    plan_raising,
)
from affine_lsp.transforms.raising.writing import raising_splices
from affine_lsp.transforms.steps.raising import RAISE

_LINE_NUMBER = re.compile(r"\bline (\d+)")


def _blocking_obstacle(op: Op, raising: Raising) -> str | None:
    """Says why the op that was asked for stays as it is, or why the whole nest does."""
    if op in raising.obstacles:
        return raising.obstacles[op]
    if raising.raised or not raising.obstacles:
        return None
    return obstacle_text(*next(iter(raising.obstacles.items())))


def _title(nest: Op, raising: Raising) -> str:
    is_loop = nest.name != "scf.if" and nest.regions and nest.body.arguments
    subject = f"the nest of {code(nest.body.arguments[0].name)}" if is_loop else "this nest"
    title = f"Raise {subject} to affine ops"
    if not raising.obstacles:
        return title
    (op, reason), *others = raising.obstacles.items()
    more = f" and {counted(len(others), 'more op')}" if others else ""
    return f"{title}, except the {code(op.name)} at {line_link(op)} ({reason}){more}"


def raise_action(op: Op) -> Action:
    """Raises the whole nest around the op. It is refused if the op itself cannot be raised."""
    nest = nest_to_raise(op)
    raising = plan_raising([nest])
    if obstacle := _blocking_obstacle(op, raising):
        title = "Raise to affine ops"
        return Action(title, REFACTORING, disabled=plain(obstacle), step=RAISE.name)
    if not raising.raised:
        return Action("Raise to affine ops", REFACTORING, step=RAISE.name)
    return Action(
        plain(_title(nest, raising)),
        REFACTORING,
        lambda: checked(op.scope.document, raising_splices(raising)),
        step=RAISE.name,
    )


def has_scf_loop(op: Op) -> bool:
    """Tells whether the op, or another in its nest, is a loop of the `scf` dialect."""
    return bool(outermost_scf_loops(nest_to_raise(op)))


def twin_in(raised: Document, offsets: OffsetMap, op: Op) -> Op | None:
    """Returns what the op has become in the raised text, or None if it was moved or removed."""
    twin = raised.op_at(offsets.moved(op.name_span.start + 1))
    is_alike = twin is not None and twin.name.partition(".")[2] == op.name.partition(".")[2]
    return twin if is_alike else None


@dataclass(frozen=True)
class RaisedCopy:
    """Describes a copy of a document in which some nests are raised."""

    original: Source
    splices: Sequence[Splice]

    @cached_property
    def document(self) -> Document:
        return Document(apply_splices(self.original.text, self.splices), self.original.settings)

    @cached_property
    def _forward(self) -> OffsetMap:
        return OffsetMap(self.splices)

    @cached_property
    def backward(self) -> OffsetMap:
        return OffsetMap(self._forward.inverse(self.original.text))

    def twin_of(self, op: Op) -> Op | None:
        return twin_in(self.document, self._forward, op)

    def with_original_lines(self, message: str) -> str:
        """Turns the copy's line numbers in a message into those that the user can see."""

        def original_line(found: re.Match[str]) -> str:
            lines, line = self.document.lines, int(found[1]) - 1
            text = lines.line_text(line)
            offset = self.backward.moved(lines.starts[line] + len(text) - len(text.lstrip()))
            return f"line {self.original.lines.line_of(offset) + 1}"

        return _LINE_NUMBER.sub(original_line, message)

    def _both_edits(self, action: Action) -> list[Splice]:
        splices = action.splices()
        text = apply_splices(self.document.text, splices)
        return splices_between(self.original.text, text) if splices else []

    def raising_first(self, action: Action) -> Action:
        """Turns an action on the copy into one on the original."""
        title = self.with_original_lines(action.title[:1].lower() + action.title[1:])
        return replace(
            action,
            title=f"Raise to affine ops, then {title}",
            splices=partial(self._both_edits, action),
            disabled=action.disabled and self.with_original_lines(action.disabled),
            preferred=False,
            step=None,
            prompt=None,
        )


def raised_copy(ops: Sequence[Op]) -> RaisedCopy:
    """Raises the nests around some ops of one function. Raises `EditRefused` if a loop stays."""
    nests = sorted(set(map(nest_to_raise, ops)), key=lambda nest: nest.start)
    raising, document = plan_raising(nests), ops[0].scope.document
    for op in ops:
        if op.regions and op in raising.obstacles:
            raise EditRefused(plain(obstacle_text(op, raising.obstacles[op])))
    return RaisedCopy(document, checked(document, raising_splices(raising)))
