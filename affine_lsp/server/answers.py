"""How the worker answers each question."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace

from affine_lsp.editing.checking import EditRefused
from affine_lsp.features.actions import actions_in, fix_all_action
from affine_lsp.features.fixing import fix_splices
from affine_lsp.features.hints import hints_in
from affine_lsp.features.hover import hover_at
from affine_lsp.features.panel import panel_at
from affine_lsp.features.results import FIX_ALL, QUICK_FIX, REFACTORING, Action, Hint, Hover
from affine_lsp.server.adviser import Adviser
from affine_lsp.server.backlog import extent
from affine_lsp.server.messages import (
    ON_SAVE,
    ActionsIn,
    EditOf,
    FixAll,
    HintsIn,
    HoverAt,
    Offer,
    PanelAt,
    Question,
)
from affine_lsp.syntax.spans import Span

# Long work calls this often, with how far it is and the fingerprint of the nest that comes next.
Checkpoint = Callable[..., None]


def is_long(question: Question) -> bool:
    """Other questions are answered at its checkpoints."""
    if isinstance(question, ActionsIn):
        return question.with_edits and _asks_for_fix_all(question)
    return isinstance(question, HintsIn | FixAll)


def _is_wanted(kind: str, only: tuple[str, ...] | None) -> bool:
    return not only or any(not asked or f"{kind}.".startswith(f"{asked}.") for asked in only)


def _asks_for_fix_all(question: ActionsIn) -> bool:
    return bool(question.only) and _is_wanted(FIX_ALL, question.only)


def _numbered(actions: list[Action]) -> Iterator[tuple[Action, int]]:
    seen = Counter[str]()
    for action in actions:
        yield action, seen[action.title]
        seen[action.title] += 1


def _offer(action: Action, namesakes_before: int, with_edit: bool) -> Offer:
    offer = Offer(
        action.title,
        action.kind,
        namesakes_before,
        action.preferred,
        action.disabled,
        action.code,
        action.span,
    )
    try:
        return (
            replace(offer, splices=action.splices()) if with_edit and not offer.disabled else offer
        )
    except EditRefused as refusal:
        return replace(offer, disabled=str(refusal), preferred=False)


def _offers(adviser: Adviser, question: ActionsIn, is_skipped: bool, at: Checkpoint) -> list[Offer]:
    document, offers = adviser.document, []
    kinds = (QUICK_FIX, REFACTORING)
    if not is_skipped and any(_is_wanted(kind, question.only) for kind in kinds):
        offers = [
            _offer(action, number, question.with_edits)
            for action, number in _numbered(actions_in(document, *question.span))
            if _is_wanted(action.kind, question.only)
        ]
    if _asks_for_fix_all(question):
        splices = fix_splices(document, ON_SAVE, progress=at) if question.with_edits else None
        if splices != []:
            offers.append(Offer(fix_all_action(document).title, FIX_ALL, splices=splices))
    return offers


def _hints(adviser: Adviser, span: Span, checkpoint: Checkpoint) -> list[Hint]:
    """Unit by unit: some editors ask for the whole file."""
    document = adviser.document
    units = [unit for unit in document.units() if extent(unit).touches(*span)]
    hints: dict[Hint, None] = {}
    for done, unit in enumerate(units):
        if not adviser.why_skipped(unit):
            checkpoint(done, len(units), adviser.fingerprint(unit))
            start, end = extent(unit)
            hints |= dict.fromkeys(hints_in(document, max(start, span.start), min(end, span.end)))
    return sorted(hints, key=lambda hint: hint.offset)


def answer(adviser: Adviser, question: Question, checkpoint: Checkpoint) -> object:
    document = adviser.document
    if isinstance(question, FixAll):
        return fix_splices(document, question.only, progress=checkpoint)
    if isinstance(question, HintsIn):
        return _hints(adviser, question.span, checkpoint) if document.settings.inlay_hints else []
    offset, skipped = question.span.start, None
    if unit := document.tree.unit_at(offset):
        skipped = adviser.why_skipped(unit)
        checkpoint(0, 1, adviser.fingerprint(unit))
    match question:
        case HoverAt():
            adviser.look_at(offset)
            return Hover(question.span, skipped) if skipped else hover_at(document, offset)
        case PanelAt():
            return None if skipped else panel_at(document, offset, question.encoding)
        case ActionsIn():
            if not question.only:  # editors ask this way wherever the cursor comes to rest
                adviser.look_at(offset)
            return _offers(adviser, question, bool(skipped), checkpoint)
        case EditOf():
            for action, number in _numbered(
                [] if skipped else actions_in(document, *question.span)
            ):
                if (action.title, number) == (question.title, question.namesakes_before):
                    if action.disabled:
                        raise EditRefused(action.disabled)
                    return action.splices()
            raise EditRefused(skipped or "this action is no longer on offer")
