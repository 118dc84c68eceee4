"""The requests that the worker answers: hovers, hints, the panel, actions and whole-file fixes."""

import asyncio
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcContentModified, JsonRpcInvalidParams

from affine_lsp.features.results import Hint, Hover
from affine_lsp.features.wording import prose
from affine_lsp.server.client import ProgressBar
from affine_lsp.server.messages import (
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

APPLY = "affine-lsp.applyAction"  # for an edit too costly to build for a client with no resolve
_FIX_KINDS = {f"affine-lsp.{kind}All": kind for kind in ("forward", "fuse", "normalize")}
COMMANDS = (*_FIX_KINDS, APPLY)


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
    hints: list[Hint] = await file.ask(HintsIn(file.wire.span(params.range))) or []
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


def _action(file: OpenFile, params: types.CodeActionParams, offer: Offer, is_lazy: bool) -> Json:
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
        return action | {"disabled": {"reason": offer.disabled}}
    if offer.splices is not None:
        return action | {"edit": file.workspace_edit(offer.splices)}
    ticket = {
        "uri": file.wire.uri,
        "stamp": file.stamp,
        "span": file.wire.span(params.range),
        "action": [offer.title, offer.kind, offer.namesakes_before],
    }
    if is_lazy:
        return action | {"data": ticket}
    return {"title": offer.title, "command": APPLY, "arguments": [ticket]}


async def code_actions(session: Session, params: types.CodeActionParams) -> list[Json]:
    file, only = session.file(params.text_document.uri), params.context.only
    able = session.client.supports("text_document.code_action")
    is_lazy = able and able.resolve_support and "edit" in able.resolve_support.properties
    kinds = tuple(getattr(kind, "value", kind) for kind in only) if only else None
    question = ActionsIn(file.wire.span(params.range), kinds, with_edits=not is_lazy)
    offers: list[Offer] = await _ask_patiently(session, file, question, "Preparing fixes") or []
    actions = [_action(file, params, offer, is_lazy) for offer in offers]
    if not (able and able.disabled_support):
        actions = [action for action in actions if "disabled" not in action]
    if not session.client.supports("workspace.apply_edit"):
        actions = [action for action in actions if "command" not in action]
    return actions


async def _redeem(session: Session, ticket: object) -> Json:
    """The edit of an action that was offered without it."""
    file = session.files.get(_member(ticket, str, "uri"))
    if file is None:
        raise JsonRpcContentModified
    file.require(_member(ticket, int, "stamp"))
    span = Span(*(_member(ticket, int, "span", side) for side in (0, 1)))
    parts = (_member(ticket, kind, "action", at) for at, kind in enumerate((str, str, int)))
    question = EditOf(span, *parts)
    return file.workspace_edit(await _ask_patiently(session, file, question, question.title))


async def resolve_action(session: Session, action: types.CodeAction) -> object:
    if action.data is None:  # it is disabled, or has its edit
        return action
    return session.client.to_json(action) | {"edit": await _redeem(session, action.data)}


async def preview_fix(session: Session, params: Any) -> Json:
    file = session.file(_member(params, str, "textDocument", "uri"))
    kinds = list(_FIX_KINDS.values())
    only = kinds if params.get("only") is None else _member(params, list, "only")
    if any(kind not in kinds for kind in only):
        raise JsonRpcInvalidParams(f"`only` takes {', '.join(kinds)}")
    splices = await _ask_patiently(session, file, FixAll(tuple(only)), "Preparing fixes")
    return {"version": file.version, "edits": file.wire.edits(splices)}


async def _fix_all(session: Session, kind: str, uri: str) -> Json | None:
    file, label = session.file(uri), f"{kind.capitalize()} all"
    if splices := await _ask_patiently(session, file, FixAll((kind,)), label):
        return {"label": label, "edit": file.workspace_edit(splices)}
    errors = "; a section with errors is left as it is" if file.backlog.flagged else ""
    session.client.show(f"nothing to {kind}{errors}", types.MessageType.Info)
    return None


async def execute_command(session: Session, params: types.ExecuteCommandParams) -> None:
    if params.command not in COMMANDS:
        raise JsonRpcInvalidParams(f"unknown command `{params.command}`")
    if not session.client.supports("workspace.apply_edit"):
        raise RequestFailed("this editor cannot apply the server's edits; run `affine-lsp fix`")
    given = {"arguments": params.arguments}
    request: Json | None
    if params.command == APPLY:
        request = {"edit": await _redeem(session, _member(given, dict, "arguments", 0))}
    else:
        uri = _member(given, str, "arguments", 0)
        request = await _fix_all(session, _FIX_KINDS[params.command], uri)
    if request:
        outcome = await session.client.request(types.WORKSPACE_APPLY_EDIT, request) or {}
        if not outcome.get("applied"):
            raise RequestFailed(outcome.get("failureReason") or "the editor did not apply the edit")
