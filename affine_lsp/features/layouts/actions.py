"""Normalizes one buffer, a whole module, or all that `fix` wants."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from glob import escape
from itertools import islice

from affine_lsp.editing.checking import EditRefused, checked, try_edit
from affine_lsp.features.layouts.blocking import (
    NON_NORMALIZABLE,
    listing_would_help,
    reported_blockers,
)
from affine_lsp.features.layouts.buffers import (
    assumptions,
    interface_change,
    is_left_to_the_editor,
    name_of,
    new_type,
    span_of,
)
from affine_lsp.features.layouts.findings import NORMALIZABLE
from affine_lsp.features.layouts.reasons import obstacle
from affine_lsp.features.results import QUICK_FIX, REFACTORING, Action
from affine_lsp.features.setting_entries import ListEntry
from affine_lsp.features.silencing import ignore_comment, is_reported
from affine_lsp.features.wording.prose import plain
from affine_lsp.ir.document import Document
from affine_lsp.ir.ops import Op
from affine_lsp.settings import FILE_NAME
from affine_lsp.syntax.spans import Splice
from affine_lsp.transforms.normalization.rewrite import normalizing
from affine_lsp.transforms.normalization.selection import ops_on_lines, slots_in_range
from affine_lsp.transforms.normalization.slots import Slot
from affine_lsp.transforms.normalization.verdicts import LayoutVerdict, verdict_of, verdicts_in

_MAX_BUFFERS = 8  # One selection gets actions for this many buffers.


def _splices(document: Document, verdicts: Sequence[LayoutVerdict]) -> list[Splice]:
    return normalizing(document, (verdict.group for verdict in verdicts))


def _title(title: str, verdicts: Sequence[LayoutVerdict]) -> str:
    change = interface_change(list(dict.fromkeys(op for v in verdicts for op in v.interfaces)))
    notes = [*assumptions(verdicts), *filter(None, [change])]
    return plain(f"{title} ({'; '.join(notes)})" if notes else title)


def _is_offered(document: Document, verdict: LayoutVerdict) -> bool:
    spans = map(span_of, verdict.group.heads)
    return verdict.group.is_normalizable and all(
        is_reported(document, NORMALIZABLE, span) for span in spans
    )


def _distinct(slots: Iterator[Slot]) -> Iterator[tuple[Slot, LayoutVerdict]]:
    seen = set()
    for slot in slots:
        if (verdict := verdict_of(slot)) and verdict not in seen:
            seen.add(verdict)
            yield slot, verdict


def layout_actions(document: Document, start: int, end: int) -> list[Action]:
    found = list(islice(_distinct(slots_in_range(document, start, end)), _MAX_BUFFERS))
    actions = [_for_buffer(document, slot, verdict) for slot, verdict in found]
    if found:
        ops = islice(filter(reported_blockers, ops_on_lines(document, start, end)), _MAX_BUFFERS)
        actions = [*(action for op in ops for action in _for_blocking_op(op)), *actions]
        section = found[0][0].op.scope.section.body
        every = [v for v in verdicts_in(document, section) if _is_offered(document, v)]
        if len(every) > 1:
            title = _title(f"Normalize all {len(every)} layouts in the module", every)
            actions.append(
                Action(title, REFACTORING, lambda: checked(document, _splices(document, every)))
            )
    return actions


def _for_blocking_op(op: Op) -> list[Action]:
    document, span = op.scope.document, op.name_span
    if not is_reported(document, NON_NORMALIZABLE, span):
        return []
    quick_fix = partial(Action, kind=QUICK_FIX, code=NON_NORMALIZABLE, span=span)
    actions = []
    if any(listing_would_help(blocker) for blocker, _ in reported_blockers(op)):
        title = f"List {op.name} under normalizable-ops in {FILE_NAME}"
        actions.append(quick_fix(title, setting=ListEntry("normalizable-ops", escape(op.name))))
    comment = [ignore_comment(document, NON_NORMALIZABLE, span)]
    return [*actions, quick_fix(f"Ignore {NON_NORMALIZABLE} here", splices=lambda: comment)]


def _for_buffer(document: Document, slot: Slot, verdict: LayoutVerdict) -> Action:
    title = f"Normalize {name_of(slot)}"
    if not verdict.group.is_normalizable:
        return Action(plain(title), REFACTORING, disabled=plain(obstacle(verdict, slot)))
    return Action(
        _title(f"{title} to {new_type(verdict.group, slot)}", [verdict]),
        QUICK_FIX,
        lambda: checked(document, _splices(document, [verdict])),
        preferred=True,
        code=NORMALIZABLE,
        span=span_of(verdict.head_near(slot)),
    )


def normalize_all(document: Document, is_wanted: Callable[[int], bool]) -> int:
    """Returns how many groups of buffers it normalized.

    `is_wanted` is asked about offsets in the text as it is at that moment.
    """
    count = 0
    # A `memref.dim` that became a constant can make another buffer's layout static.
    while applied := _apply(document, _wanted(document, is_wanted)):
        count += applied
    return count


def _wanted(document: Document, is_wanted: Callable[[int], bool]) -> list[LayoutVerdict]:
    return [
        verdict
        for section in document.tree.sections
        for verdict in verdicts_in(document, section)
        if _is_offered(document, verdict)
        and not is_left_to_the_editor(verdict)
        and any(is_wanted(span_of(head).start) for head in verdict.group.heads)
    ]


def kept_signatures(document: Document) -> str | None:
    """Says what `keep-public-signatures` keeps `fix` from doing, as "changes the ... of @f"."""
    verdicts = (v for section in document.tree.sections for v in verdicts_in(document, section))
    kept = (v for v in verdicts if _is_offered(document, v) and is_left_to_the_editor(v))
    change = interface_change(list(dict.fromkeys(op for v in kept for op in v.interfaces)))
    return change and plain(change)


def _apply(document: Document, verdicts: list[LayoutVerdict]) -> int:
    if _attempt(document, verdicts, keep=True):
        return len(verdicts)
    accepted = _accepted(document, verdicts)
    return len(accepted) if _attempt(document, accepted, keep=True) else 0


def _attempt(document: Document, verdicts: list[LayoutVerdict], keep: bool) -> bool:
    try:
        if splices := _splices(document, verdicts):
            try_edit(document, splices, keep)
    except EditRefused:
        return False
    return bool(splices)


def _accepted(document: Document, refused: list[LayoutVerdict]) -> list[LayoutVerdict]:
    """Halves a batch until the groups that spoil it are left out."""
    if len(refused) < 2:
        return []
    halves = refused[: len(refused) // 2], refused[len(refused) // 2 :]
    return [
        verdict
        for half in halves
        for verdict in (half if _attempt(document, half, keep=False) else _accepted(document, half))
    ]
