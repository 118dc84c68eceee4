"""A document is one file: its text, its IR and all that has been worked out about them."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from operator import attrgetter

from affine_lsp.ir.attributes.aliases import alias_users
from affine_lsp.ir.memo import Key, Memo, UndoLog
from affine_lsp.ir.memory.unknown_effects import has_unknown_effects
from affine_lsp.ir.ops import Op, Source, Value
from affine_lsp.ir.reading.builder import braces_of
from affine_lsp.ir.scope import LazyScope, keys_of
from affine_lsp.settings import Settings
from affine_lsp.syntax.forms import Form, parse_statement, rule_of
from affine_lsp.syntax.lines import LineIndex
from affine_lsp.syntax.reparse import Patch, plan
from affine_lsp.syntax.spans import Splice, apply_splices
from affine_lsp.syntax.statements import Statement, scan_statements
from affine_lsp.syntax.tree import Body, Tree, Unit
from affine_lsp.syntax.weights import MAX_FILE_SIZE

MAX_CHARACTERS = MAX_FILE_SIZE
# The third byte may have been decoded in any of these ways.
_BYTECODE_MAGIC = ("ML\xefR", "ML\ufffdR", "ML\udcefR")
_MAX_PATCHES = 200  # With more patches, reading the outline again is quicker.


def _is_readable(text: str) -> bool:
    return len(text) <= MAX_CHARACTERS and not text.startswith(_BYTECODE_MAGIC)


@dataclass
class DocumentChange:
    """Says what an edit did. After `everything`, no unit from before it is alive."""

    everything: bool = False
    removed: set[Unit] = field(default_factory=set)
    stale: set[Unit] = field(default_factory=set)  # These are new, or have lost results.


@dataclass(frozen=True, slots=True)
class _Reading:
    """Holds a text with its outline, its scopes and what is remembered about them."""

    text: str
    tree: Tree
    memo: Memo
    scopes: dict[Body, LazyScope]


class Document:
    def __init__(self, text: str, settings: Settings | None = None) -> None:
        self.settings = settings or Settings()
        self._lines: LineIndex | None = None
        self._read(text)

    def _read(self, text: str, tree: Tree | None = None) -> None:
        self._adopt(_Reading(text, tree or Tree(text if _is_readable(text) else ""), Memo(), {}))

    def _adopt(self, reading: _Reading) -> None:
        self.text = reading.text
        self.tree = reading.tree
        self.memo = reading.memo
        self._scopes = reading.scopes

    @property
    def is_too_large(self) -> bool:
        return len(self.text) > MAX_CHARACTERS

    @property
    def is_bytecode(self) -> bool:
        return self.text.startswith(_BYTECODE_MAGIC)

    @property
    def lines(self) -> LineIndex:
        if self._lines is None or self._lines.text is not self.text:
            self._lines = LineIndex(self.text)
        return self._lines

    def scope(self, body: Body) -> LazyScope:
        """The parts of a loop belong to the scope of its function."""
        if body.loop_depth and body.owner:
            return self.scope(body.owner.body)
        if body not in self._scopes:
            parent = self.scope(body.owner.body) if body.owner else None
            self._scopes[body] = LazyScope(self, body, parent)
        return self._scopes[body]

    def units(self) -> Iterator[Unit]:
        """Yields every unit. A function or a module comes before what it holds."""
        return (unit for body in self.tree.bodies() for unit in body.units)

    def units_and_parts(self) -> Iterator[Unit]:
        """Findings are sought, remembered and given up for each of these by itself."""
        return (part for unit in self.units() for part in unit.with_parts())

    def op(self, unit: Unit) -> Op | None:
        return self.scope(unit.body).op(unit)

    def nests(self) -> Iterator[Op]:
        """Yields the op of every unit that is not split into units, in the order of the text."""
        units = sorted((unit for unit in self.units() if not unit.inner), key=lambda u: u.start)
        return filter(None, map(self.op, units))

    def op_at(self, offset: int) -> Op | None:
        """Returns the innermost op whose text holds `offset`."""
        unit = self.tree.part_at(offset)
        op = self.op(unit) if unit else None
        while op and not op.unit.inner and not op.unit.parts:
            nearest = (
                block.ops[index - 1]
                for block in op.blocks()
                if (index := bisect_right(block.ops, offset, key=attrgetter("start")))
            )
            if not (inner := next((near for near in nearest if offset <= near.end), None)):
                break
            op = inner
        return op

    def value_at(self, offset: int) -> Value | None:
        """Returns the value that is used or defined at `offset`."""
        unit = self.tree.unit_at(offset)
        if unit is None:
            return None
        scope, op = self.scope(unit.body), self.op_at(offset)
        values = list(op.results) if op else list(scope.block_of(unit).arguments)
        if op:
            after = bisect_right(op.uses, offset - op.unit.start, key=attrgetter("offset"))
            for use in op.uses[max(after - 1, 0) : after]:
                if use.span.touches(offset, offset):
                    return use.value
            values += [value for block in op.blocks() for value in block.arguments]
        return next((value for value in values if value.span.touches(offset, offset)), None)

    def statement_of(self, op: Op) -> Statement:
        return next(scan_statements(self.text, *op.span, braces_of(op.unit, op.span)))

    def form_of(self, op: Op) -> Form | None:
        """Returns the op's parts with their places, or None if it has no rule in the grammar."""
        braces = braces_of(op.unit, op.span)
        statement = next(scan_statements(self.text, *op.span, braces))
        rule = None if op.is_broken else rule_of(statement)
        return parse_statement(self.text, statement, rule, braces) if rule else None

    def configure(self, settings: Settings) -> DocumentChange:
        self.settings = settings
        return self.replace_text(self.text)

    def replace_text(self, text: str) -> DocumentChange:
        self._read(text)
        return DocumentChange(everything=True)

    def edit(self, splice: Splice) -> DocumentChange:
        lines = self._lines if self._lines and self._lines.text is self.text else None
        change = DocumentChange()
        text = apply_splices(self.text, [splice])
        if isinstance(outcome := self._plan(splice, text), Patch):
            self._forget(self._apply(outcome, change))
            change.stale -= change.removed
        else:
            self._read(text, outcome)
            change.everything = True
        if lines:
            lines.update(self.text, splice.start, splice.end)
        return change

    def _plan(self, splice: Splice, text: str) -> Patch | Tree | None:
        if not _is_readable(self.text) or not _is_readable(text):
            return None
        outcome = plan(self.tree, splice, text)
        if isinstance(outcome, Patch) and alias_users(outcome) is None:
            return None
        return outcome

    def _apply(self, patch: Patch, change: DocumentChange) -> Patch:
        scope = self.scope(patch.body)
        had_unknown_effects = any(has_unknown_effects(self.text, unit) for unit in patch.removed)
        keys: list[Key] = keys_of(alias_users(patch) or ())
        patch.apply()
        self.text = patch.text
        if not patch.body.holds_code and (patch.removed or patch.added):
            scope.attributes.forget()
        if patch.removed or patch.added or patch.body.holds_code:
            keys += scope.affected_by(patch)
        if had_unknown_effects or any(has_unknown_effects(self.text, unit) for unit in patch.added):
            keys.append((scope, "unknown effects"))
        for subject in self.memo.invalidate(keys):
            unit = subject if isinstance(subject, Unit) else getattr(subject, "unit", None)
            if unit is not None and not unit.is_header:
                change.stale.add(unit)
        change.removed.update(part for unit in patch.removed for part in unit.with_parts())
        change.stale.update(part for unit in patch.added for part in unit.with_parts())
        return patch

    def _forget(self, patch: Patch) -> None:
        for unit in (part for each in patch.removed for part in each.with_parts()):
            self.scope(patch.body).results.pop(unit, None)

    def _patch(
        self, splices: Sequence[Splice], patches: list[Patch]
    ) -> DocumentChange | Tree | None:
        """Applies the splices unit by unit, and notes each step in `patches`.

        If the whole text has to be read again, it returns the new outline, or None if it has none.
        """
        groups, change = self._grouped(splices), DocumentChange()
        if len(groups) > _MAX_PATCHES:
            return None
        for splice in reversed(groups):
            patch = self._plan(splice, apply_splices(self.text, [splice]))
            if not isinstance(patch, Patch):
                return patch if splice is groups[0] else None
            patches.append(self._apply(patch, change))
        change.stale -= change.removed
        return change

    def _take_back(self, patches: list[Patch], journal: UndoLog) -> None:
        while patches:
            inverse = patches.pop().inverse()
            inverse.apply()
            self._forget(inverse)
            if not inverse.body.holds_code:
                self.scope(inverse.body).attributes.forget()
        self.memo.roll_back(journal)

    @contextmanager
    def trial(self, splices: Sequence[Splice]) -> Iterator["TrialEdit"]:
        """Applies `splices` for the length of the block; for good, if the trial is kept."""
        before = _Reading(self.text, self.tree, self.memo, self._scopes)
        journal = before.memo.journal = UndoLog()
        patches: list[Patch] = []
        outcome = self._patch(splices, patches)
        if not isinstance(outcome, DocumentChange):
            self._take_back(patches, journal)
            self._read(apply_splices(before.text, splices), outcome)
            outcome = DocumentChange(everything=True)
        trial = TrialEdit(outcome)
        try:
            yield trial
        finally:
            before.memo.journal = None
            if trial.keep:
                for patch in patches:
                    self._forget(patch)
            else:
                self._adopt(before)
                self._take_back(patches, journal)

    def apply(self, splices: Sequence[Splice]) -> DocumentChange:
        """Applies splices for good. An edit of ours must have passed `editing.checking` first."""
        with self.trial(splices) as trial:
            trial.keep = True
        return trial.change

    def _grouped(self, splices: Sequence[Splice]) -> list[Splice]:
        """Makes one splice for each unit, so that none is read twice."""
        groups: list[list[Splice]] = []
        for splice in sorted(splices, key=lambda splice: splice[:2]):
            last = groups[-1][-1].end if groups else None
            unit = None if last is None else self.tree.part_at(last)
            inside = (
                unit is not None and not (unit.inner or unit.parts) and splice.start <= unit.end
            )
            if inside or last == splice.start:
                groups[-1].append(splice)
            else:
                groups.append([splice])
        merged = []
        for group in groups:
            start, end = group[0].start, group[-1].end
            merged.append(Splice(start, end, apply_splices(self.text[start:end], group, start)))
        return merged


@dataclass
class TrialEdit:
    change: DocumentChange
    keep: bool = False


def editable(source: Source) -> Document:
    """Returns the whole document behind an op's view of its file."""
    assert isinstance(source, Document)
    return source
