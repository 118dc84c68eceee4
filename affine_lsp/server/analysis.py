"""Serves the requests for hovers, hints, the panel and verification, which the worker answers."""

from typing import Any

from lsprotocol import types

from affine_lsp.features.results import Hint, Hover
from affine_lsp.features.verification.verdicts import Verdict
from affine_lsp.features.wording import prose
from affine_lsp.server.conversion import Converter, Json
from affine_lsp.server.messages import HintsIn, HoverAt, PanelAt, VerifyAgainst
from affine_lsp.server.parameters import member, offset_member, progress_token
from affine_lsp.server.session import Session
from affine_lsp.syntax.lines import LineIndex
from affine_lsp.syntax.spans import Span

_MAX_VISIBLE_LINES = 500


async def hover(session: Session, params: types.HoverParams) -> Json | None:
    file = session.file(params.text_document.uri)
    offset = file.converter.offset(params.position)
    found: Hover | None = await file.ask(HoverAt(Span(offset, offset)))
    if not found:
        return None
    if session.client.prefers_markdown:
        contents = {"kind": "markdown", "value": prose.markdown(found.text, file.converter.link)}
    else:
        contents = {"kind": "plaintext", "value": prose.plain(found.text)}
    return {"contents": contents, "range": file.converter.range(found.span)}


async def inlay_hints(session: Session, params: types.InlayHintParams) -> list[Json]:
    file = session.file(params.text_document.uri)
    span = file.converter.span(params.range)
    lines = params.range.end.line - params.range.start.line
    if lines <= _MAX_VISIBLE_LINES and not session.client.is_our_extension:
        file.scroll_to([span])  # Many editors ask for the hints of what they show.
    hints: list[Hint] = await file.ask(HintsIn(span)) or []
    return [
        {
            "position": file.converter.position(hint.offset),
            "label": prose.plain(hint.label),
            "tooltip": prose.plain(hint.tooltip),
            "paddingLeft": True,
        }
        for hint in hints
    ]


async def dependences(session: Session, params: Any) -> Any:
    file = session.file(member(params, str, "textDocument", "uri"))
    offset = offset_member(params, file.converter, "position")
    centre = offset_member(params, file.converter, "centre") if params.get("centre") else None
    return await file.ask(PanelAt(Span(offset, offset), file.converter.encoding, centre))


async def verify(session: Session, params: object) -> list[Json]:
    file = session.file(member(params, str, "textDocument", "uri"))
    text = member(params, str, "before")
    earlier = Converter("", LineIndex(text), file.converter.encoding)
    question, token = VerifyAgainst(text), progress_token(params)
    verdicts: list[Verdict] = await file.ask_with_progress(question, "Verifying", token)
    return [
        {
            "function": found.function,
            "verdict": found.verdict,
            "message": found.message,
            "before": found.before and earlier.range(found.before),
            "after": found.after and file.converter.range(found.after),
        }
        for found in verdicts
    ]


def visible_range(session: Session, params: Any) -> None:
    if file := session.files.get(member(params, str, "textDocument", "uri")):
        others = member(params, list, "otherPanes") if params.get("otherPanes") else []
        panes = [member(params, dict, "range"), *others]
        file.scroll_to([_span_of(pane, file.converter) for pane in panes])


def _span_of(pane: object, converter: Converter) -> Span:
    return Span(*sorted(offset_member(pane, converter, end) for end in ("start", "end")))


def ping(session: Session, params: object) -> None:
    """Lets the extension tell a server that is idle from one that is frozen."""
