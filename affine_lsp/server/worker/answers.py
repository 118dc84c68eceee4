"""How the worker answers each question."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Protocol

from affine_lsp.editing.checking import EditRefused
from affine_lsp.editing.diffing import splices_between
from affine_lsp.features.actions import actions_in, fix_all_action
from affine_lsp.features.batches.optimize_actions import NOTHING_PAYS
from affine_lsp.features.batches.running import run_batch
from affine_lsp.features.hints import hints_in
from affine_lsp.features.hovers.subject import hover_at
from affine_lsp.features.panel.picture import panel_at
from affine_lsp.features.panel.steps import steps_at, try_step
from affine_lsp.features.places import unit_from
from affine_lsp.features.results import FIX_ALL, QUICK_FIX, REFACTORING, Action, Batch, Hint, Hover
from affine_lsp.features.verification.pairs import verdicts_between
from affine_lsp.features.verification.verdicts import CannotVerify, Verdict
from affine_lsp.ir.document import Document
from affine_lsp.server.messages import (
    ActionsIn,
    EditOf,
    Fixed,
    HintsIn,
    HoverAt,
    Offer,
    PanelAt,
    Question,
    RunBatch,
    StepsAt,
    TryStep,
    VerifyAgainst,
)
from affine_lsp.server.worker.adviser import Adviser
from affine_lsp.syntax.spans import Span

_MAX_EAGER_CHARACTERS = 20_000  # of a file in which a whole function is fixed just to offer it


class Checkpoint(Protocol):
    """Work calls it often, with the fingerprint of the nest that comes next."""

    def __call__(self, nest: int = 0) -> None: ...


def length_of(question: Question) -> int:
    """A rank from 0: at its checkpoints, a question gives way to shorter ones."""
    if isinstance(question, ActionsIn):
        return 2 if question.with_edits and _asks_for_fix_all(question) else 0
    return {EditOf: 1, RunBatch: 2, VerifyAgainst: 2, HintsIn: 3}.get(type(question), 0)


def _run(batch: Batch, document: Document, checkpoint: Checkpoint) -> Fixed:
    """Works on a copy, with checkpoints all the way."""
    result = run_batch(document, batch, lambda *_: checkpoint())
    steps = [(entry.loop, entry.step, entry.reason) for entry in result.steps]
    remark = next(iter(result.notes), NOTHING_PAYS) if batch.optimizes and not steps else None
    splices = splices_between(document.text, result.text)
    return Fixed(splices, result.notes, steps, remark, result.marks)


def _edit_of(action: Action, document: Document, checkpoint: Checkpoint) -> Fixed:
    if action.disabled:
        raise EditRefused(action.disabled)
    return _run(action.batch, document, checkpoint) if action.batch else Fixed(action.splices())


def _is_quick(action: Action, document: Document) -> bool:
    """Whether its edit may be built just to offer it."""
    is_small = len(document.text) <= _MAX_EAGER_CHARACTERS
    return not action.batch or (is_small and not action.batch.optimizes)


def _is_wanted(kind: str, only: tuple[str, ...] | None) -> bool:
    return not only or any(not asked or f"{kind}.".startswith(f"{asked}.") for asked in only)


def _asks_for_fix_all(question: ActionsIn) -> bool:
    return bool(question.only) and _is_wanted(FIX_ALL, question.only)


def _numbered(actions: list[Action]) -> Iterator[tuple[Action, int]]:
    seen = Counter[str]()
    for action in actions:
        yield action, seen[action.title]
        seen[action.title] += 1


def _offer(action: Action, occurrence: int) -> Offer:
    facts = action.preferred, action.disabled, action.code, action.span, action.setting
    step = action.step, action.prompt
    return Offer(action.title, action.kind, occurrence, *facts, *step, action.batch)


def _with_edit(offer: Offer, action: Action, document: Document, checkpoint: Checkpoint) -> Offer:
    try:
        return replace(offer, splices=_edit_of(action, document, checkpoint).splices)
    except EditRefused as refusal:
        return replace(offer, disabled=str(refusal), preferred=False)


def _offers(
    document: Document, question: ActionsIn, is_skipped: bool, checkpoint: Checkpoint
) -> Iterator[Offer]:
    if not is_skipped and any(_is_wanted(kind, question.only) for kind in (QUICK_FIX, REFACTORING)):
        for action, number in _numbered(actions_in(document, *question.span)):
            if _is_wanted(action.kind, question.only):
                offer = _offer(action, number)
                is_eager = question.with_edits and _is_quick(action, document)
                yield _with_edit(offer, action, document, checkpoint) if is_eager else offer
    if _asks_for_fix_all(question):
        action = fix_all_action(document)
        offer = _offer(action, 0)
        offer = _with_edit(offer, action, document, checkpoint) if question.with_edits else offer
        if offer.splices != []:
            yield offer


def _find(document: Document, question: EditOf) -> Action:
    actions = [fix_all_action(document)]
    if question.kind != FIX_ALL:
        actions = actions_in(document, *question.span)
    for action, number in _numbered(actions):
        if (action.title, number) == (question.title, question.occurrence):
            return action
    raise EditRefused("this action is no longer on offer")


def _hints(adviser: Adviser, span: Span, checkpoint: Checkpoint) -> list[Hint]:
    """Unit by unit: some editors ask for the whole file."""
    document = adviser.document
    hints: dict[Hint, None] = {}
    offset = span.start
    while (unit := unit_from(document, offset)) and unit.start <= span.end:
        offset = unit.end
        if not adviser.why_skipped(unit):
            checkpoint(adviser.fingerprint(unit))
            start, end = max(unit.start, span.start), min(unit.end, span.end)
            hints |= dict.fromkeys(hints_in(document, start, end))
    return sorted(hints, key=lambda hint: hint.offset)


def _verdicts(document: Document, text: str, checkpoint: Checkpoint) -> list[Verdict]:
    before, verdicts = Document(text, document.settings), []
    try:
        for verdict in verdicts_between(before, document):
            verdicts.append(verdict)
            checkpoint()
    except CannotVerify as error:
        line = error.span and before.lines.line_of(error.span.start) + 1
        place = f"line {line} of the earlier version: " if line else ""
        raise EditRefused(f"{place}{error}") from None
    return verdicts


def answer(adviser: Adviser, question: Question, checkpoint: Checkpoint) -> object:
    document = adviser.document
    if isinstance(question, RunBatch):
        return _run(question.batch, document, checkpoint)
    if isinstance(question, VerifyAgainst):
        return _verdicts(document, question.before, checkpoint)
    if isinstance(question, HintsIn):
        return _hints(adviser, question.span, checkpoint) if document.settings.inlay_hints else []
    offset, skipped = question.span.start, None
    if unit := document.tree.part_at(offset):
        skipped = adviser.why_skipped(unit)
        checkpoint(adviser.fingerprint(unit))
    match question:
        case HoverAt():
            adviser.look_at(offset)
            return Hover(question.span, skipped) if skipped else hover_at(document, offset)
        case PanelAt() | StepsAt() | TryStep() if skipped:
            raise EditRefused(skipped)
        case StepsAt():
            return steps_at(document, offset)
        case TryStep():
            tried = try_step(document, offset, question.step, question.encoding)
            return tried.picture, tried.splices  # its class would bring isl into the server
        case PanelAt():
            return panel_at(document, offset, question.encoding, question.centre)
        case ActionsIn():
            if not question.only:  # editors ask this way wherever the cursor comes to rest
                adviser.look_at(offset)
            return list(_offers(document, question, bool(skipped), checkpoint))
        case EditOf():
            if skipped and question.kind != FIX_ALL:
                raise EditRefused(skipped)
            return _edit_of(_find(document, question), document, checkpoint)
