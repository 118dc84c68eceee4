"""The requests that the worker answers: hovers, hints, the panel, actions and whole-file fixes."""

import asyncio
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcContentModified, JsonRpcInvalidParams

from affine_lsp.features import prose
from affine_lsp.features.results import FIX_ALL, Hint, Hover
from affine_lsp.server.client import ProgressBar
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
from affine_lsp.server.open_file import OpenFile
from affine_lsp.server.session import Session
from affine_lsp.server.supervisor import RequestFailed
from affine_lsp.server.wire import Json
from affine_lsp.syntax.spans import Span

COMMANDS = {f"affine-lsp.{kind}All": kind for kind in ("forward", "fuse", "normalize")}


def _member(params: Any, kind: type, *path: str | int) -> Any:
    """Of the parameters that pygls does not check."""
    try:
        for key in path:
            params = params[key]
    except (LookupError, TypeError):
        params = None
    if not isinstance(params, kind):
        raise JsonRpcInvalidParams(f"`{'.'.join(map(str, path))}` is missing or has the wrong type")
    return params


async def hover(session: Session, params: types.HoverParams) -> Json | None:
    file = session.file(params.text_document.uri)
    offset = file.wire.offset(params.position)
    found: Hover | None = await file.ask(HoverAt(Span(offset, offset)))
    if not found:
        return None
    formats = session.client.supports("text_document.hover.content_format") or ()
    if types.MarkupKind.Markdown in formats:
        contents = {"kind": "markdown", "value": prose.markdown(found.text, file.wire.link)}
    else:
        contents = {"kind": "plaintext", "value": prose.plain(found.text)}
    return {"contents": contents, "range": file.wire.range(found.span)}


async def inlay_hints(session: Session, params: types.InlayHintParams) -> list[Json]:
    file = session.file(params.text_document.uri)
    hints: list[Hint] = await file.ask(HintsIn(file.wire.span(params.range)))
    return [
        {
            "position": file.wire.position(hint.offset),
            "label": prose.plain(hint.label),
            "tooltip": prose.plain(hint.tooltip),
            "paddingLeft": True,
        }
        for hint in hints
    ]


async def dependences(session: Session, params: object) -> Any:
    file = session.file(_member(params, str, "textDocument", "uri"))
    line, character = (_member(params, int, "position", key) for key in ("line", "character"))
    offset = file.wire.lines.offset(max(line, 0), max(character, 0), file.wire.encoding)
    return await file.ask(PanelAt(Span(offset, offset), file.wire.encoding))


async def _ask_patiently(session: Session, file: OpenFile, question: Question, title: str) -> Any:
    """With a progress bar that can cancel the request."""
    request = asyncio.current_task()
    bar = ProgressBar(session.client, title, request.cancel if request else None)
    try:
        return await file.ask(question, bar.report)
    finally:
        bar.end()


def _action(file: OpenFile, params: types.CodeActionParams, offer: Offer) -> Json:
    action: Json = {"title": offer.title, "kind": offer.kind}
    answered = [
        diagnostic
        for diagnostic in params.context.diagnostics
        if diagnostic.code == offer.code and file.wire.span(diagnostic.range) == offer.span
    ]
    if answered:
        action["diagnostics"] = answered
    if offer.preferred:
        action["isPreferred"] = True
    if offer.disabled:
        action["disabled"] = {"reason": offer.disabled}
    elif offer.splices is not None:
        action["edit"] = file.workspace_edit(offer.splices)
    else:
        action["data"] = {
            "uri": file.wire.uri,
            "stamp": file.stamp,
            "span": file.wire.span(params.range),
            "namesakes": offer.namesakes_before,
        }
    return action


async def code_actions(session: Session, params: types.CodeActionParams) -> list[Json]:
    file, only = session.file(params.text_document.uri), params.context.only
    able = session.client.supports("text_document.code_action")
    is_lazy = able and able.resolve_support and "edit" in able.resolve_support.properties
    kinds = tuple(getattr(kind, "value", kind) for kind in only) if only else None
    question = ActionsIn(file.wire.span(params.range), kinds, with_edits=not is_lazy)
    offers: list[Offer] = await _ask_patiently(session, file, question, "Preparing fixes")
    shows_disabled = able and able.disabled_support
    return [_action(file, params, o) for o in offers if shows_disabled or not o.disabled]


async def resolve_action(session: Session, action: types.CodeAction) -> object:
    if action.data is None:  # it is disabled, or has its edit
        return action
    file = session.files.get(_member(action.data, str, "uri"))
    if file is None:
        raise JsonRpcContentModified
    file.require(_member(action.data, int, "stamp"))
    span = Span(*(_member(action.data, int, "span", side) for side in (0, 1)))
    question: Question = EditOf(span, action.title, _member(action.data, int, "namesakes"))
    if action.kind == FIX_ALL:
        question = FixAll(ON_SAVE)
    splices = await _ask_patiently(session, file, question, action.title)
    return session.client.to_json(action) | {"edit": file.workspace_edit(splices)}


async def preview_fix(session: Session, params: Any) -> Json:
    file = session.file(_member(params, str, "textDocument", "uri"))
    kinds = list(COMMANDS.values())
    only = kinds if params.get("only") is None else _member(params, list, "only")
    if any(kind not in kinds for kind in only):
        raise JsonRpcInvalidParams(f"`only` takes {', '.join(kinds)}")
    splices = await _ask_patiently(session, file, FixAll(tuple(only)), "Preparing fixes")
    return {"version": file.version, "edits": file.wire.edits(splices)}


async def execute_command(session: Session, params: types.ExecuteCommandParams) -> None:
    if params.command not in COMMANDS:
        raise JsonRpcInvalidParams(f"unknown command `{params.command}`")
    if not session.client.supports("workspace.apply_edit"):
        raise RequestFailed("this editor cannot apply the server's edits; run `affine-lsp fix`")
    file = session.file(_member({"arguments": params.arguments}, str, "arguments", 0))
    kind = COMMANDS[params.command]
    label = f"{kind.capitalize()} all"
    if not (splices := await _ask_patiently(session, file, FixAll((kind,)), label)):
        errors = "; a section with errors is left as it is" if file.backlog.flagged else ""
        session.client.show(f"nothing to {kind}{errors}", types.MessageType.Info)
        return
    request = {"label": label, "edit": file.workspace_edit(splices)}
    outcome = await session.client.request(types.WORKSPACE_APPLY_EDIT, request) or {}
    if not outcome.get("applied"):
        raise RequestFailed(outcome.get("failureReason") or "the editor did not apply the edit")
