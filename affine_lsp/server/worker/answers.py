"""Answers each kind of question that the worker gets."""

import logging
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace

from affine_lsp.editing.checking import EditRefused
from affine_lsp.editing.diffing import splices_between
from affine_lsp.features.actions import actions_in, fix_all_action
from affine_lsp.features.batches.optimize_actions import NOTHING_PAYS
from affine_lsp.features.batches.running import run_batch
from affine_lsp.features.hints import hints_in
from affine_lsp.features.hovers.subject import hover_at
from affine_lsp.features.panel.picture import panel_at
from affine_lsp.features.panel.step_list import steps_at
from affine_lsp.features.panel.steps import try_step
from affine_lsp.features.places import op_on_line, unit_from
from affine_lsp.features.progress import over_passes
from affine_lsp.features.results import FIX_ALL, QUICK_FIX, REFACTORING, Action, Batch, Hint, Hover
from affine_lsp.features.verification.pairs import added_functions, verdicts_between
from affine_lsp.features.verification.verdicts import CannotVerify, Verdict
from affine_lsp.ir.document import Document
from affine_lsp.server.messages import (
    ActionsIn,
    Answer,
    Ask,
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

# Up to this size of file, a whole function is fixed just to offer that.
_MAX_EAGER_CHARACTERS = 20_000
_logger = logging.getLogger("affine_lsp")

Checkpoint = Callable[[int], None]  # It is told the fingerprint of the nest that comes next.
Advance = Callable[[float], None]  # It is told the fraction of the work that is done.


def _run(batch: Batch, document: Document, advance: Advance) -> Fixed:
    result = run_batch(document, batch, over_passes(advance))
    steps = [(entry.loop, entry.step, entry.reason) for entry in result.steps]
    remark = next(iter(result.notes), NOTHING_PAYS) if batch.optimizes and not steps else None
    splices = splices_between(document.text, result.text)
    return Fixed(splices, result.notes, steps, remark, result.marks)


def _edit_of(action: Action, document: Document, advance: Advance) -> Fixed:
    if action.disabled:
        raise EditRefused(action.disabled)
    return _run(action.batch, document, advance) if action.batch else Fixed(action.splices())


def _is_cheap(action: Action, document: Document) -> bool:
    """Tells whether its edit may be built just to offer it."""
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


def _with_edit(offer: Offer, action: Action, document: Document, advance: Advance) -> Offer:
    try:
        return replace(offer, splices=_edit_of(action, document, advance).splices)
    except EditRefused as refusal:
        return replace(offer, disabled=str(refusal), preferred=False)


def _offers(
    document: Document, question: ActionsIn, is_skipped: bool, advance: Advance
) -> Iterator[Offer]:
    if not is_skipped and any(_is_wanted(kind, question.only) for kind in (QUICK_FIX, REFACTORING)):
        for action, number in _numbered(actions_in(document, *question.span)):
            if _is_wanted(action.kind, question.only):
                offer = _offer(action, number)
                is_eager = question.with_edits and _is_cheap(action, document)
                yield _with_edit(offer, action, document, advance) if is_eager else offer
    if _asks_for_fix_all(question):
        action = fix_all_action(document)
        offer = _offer(action, 0)
        offer = _with_edit(offer, action, document, advance) if question.with_edits else offer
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
    """Goes unit by unit, since some editors ask for the whole file."""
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


def _verdicts(document: Document, text: str, advance: Advance) -> list[Verdict]:
    advance(0)
    before = Document(text, document.settings)
    try:
        verdicts = [*verdicts_between(before, document, (), lambda at, end: advance(at / end))]
    except CannotVerify as error:
        line = error.span and before.lines.line_of(error.span.start) + 1
        place = f"line {line} of the earlier version: " if line else ""
        raise EditRefused(f"{place}{error}") from None
    message = "the earlier version has no function of this name"
    added = added_functions(before, document)
    return verdicts + [Verdict(name, "unknown", message, after=op.name_span) for name, op in added]


def _unit_at(adviser: Adviser, offset: int) -> tuple[int, str | None]:
    """Returns the fingerprint of the unit there, and why it is skipped, if it is."""
    unit = adviser.document.tree.part_at(offset)
    return (adviser.fingerprint(unit), adviser.why_skipped(unit)) if unit else (0, None)


def is_quick(document: Document, question: Question) -> bool:
    """Tells whether the worker answers it itself, as it costs no more than a nest's findings do.

    Editors ask for actions wherever the cursor rests, and only those on a loop or a function are
    worth a fork.
    """
    if not isinstance(question, ActionsIn):
        return isinstance(question, HoverAt | HintsIn)
    start, end = question.span
    if start < end or question.with_edits or _asks_for_fix_all(question):
        return False
    op = op_on_line(document, start)
    return not (op and any(op.blocks()))


def quick_answer(adviser: Adviser, question: Question, checkpoint: Checkpoint) -> object:
    document = adviser.document
    if isinstance(question, HintsIn):
        return _hints(adviser, question.span, checkpoint) if document.settings.inlay_hints else []
    assert isinstance(question, HoverAt | ActionsIn)
    offset = question.span.start
    fingerprint, skipped = _unit_at(adviser, offset)
    checkpoint(fingerprint)
    if isinstance(question, ActionsIn):
        return list(_offers(document, question, bool(skipped), lambda _: None))
    adviser.look_at(offset)
    return Hover(question.span, skipped) if skipped else hover_at(document, offset)


def long_answer(adviser: Adviser, question: Question, advance: Advance) -> object:
    """Answers any other question, in a helper."""
    document = adviser.document
    if isinstance(question, RunBatch):
        return _run(question.batch, document, advance)
    if isinstance(question, VerifyAgainst):
        return _verdicts(document, question.before, advance)
    offset = question.span.start
    _, skipped = _unit_at(adviser, offset)
    match question:
        case PanelAt() | StepsAt() | TryStep() if skipped:
            raise EditRefused(skipped)
        case StepsAt():
            return steps_at(document, offset)
        case TryStep():
            tried = try_step(
                document, offset, question.step, question.encoding, question.with_remedy
            )
            # The class of `tried` would bring isl into the server.
            return tried.picture, tried.splices
        case PanelAt():
            return panel_at(document, offset, question.encoding, question.centre)
        case ActionsIn():
            return list(_offers(document, question, bool(skipped), advance))
    assert isinstance(question, EditOf)
    if skipped and question.kind != FIX_ALL:
        raise EditRefused(skipped)
    return _edit_of(_find(document, question), document, advance)


def reply_to(ask: Ask, answer: Callable[[], object]) -> Answer:
    try:
        return Answer(ask.request, answer())
    except EditRefused as refusal:
        return Answer(ask.request, refusal=str(refusal))
    except Exception:
        _logger.exception("%s failed", ask.question)
        return Answer(ask.request, refusal="internal error; the server's log says more")
