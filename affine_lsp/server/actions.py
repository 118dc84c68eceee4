"""Offers code actions in the form that each client can take, and runs the commands that edit."""

from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcContentModified, JsonRpcInvalidParams

from affine_lsp.features.results import OPTIMIZE, REFACTORING, Batch
from affine_lsp.server import settings_edits, steps
from affine_lsp.server.conversion import Json
from affine_lsp.server.messages import ActionsIn, EditOf, Fixed, Offer, RunBatch
from affine_lsp.server.open_file import OpenFile
from affine_lsp.server.parameters import member, offset_member, progress_token
from affine_lsp.server.progress import Token
from affine_lsp.server.session import Session
from affine_lsp.server.supervisor import RequestFailed
from affine_lsp.syntax.spans import Span

APPLY = "affine-lsp.applyAction"
_FIX_KINDS = ["forward", "fuse", "normalize"]
_BATCHES = {f"affine-lsp.{kind}All": kind for kind in (*_FIX_KINDS, OPTIMIZE)}
_MAX_NOTES = 3
COMMANDS = (*_BATCHES, APPLY, settings_edits.COMMAND)


def _reference(file: OpenFile, span: Span, offer: Offer) -> Json:
    """Returns what finds the action again, for as long as the text stays the same."""
    action = [offer.title, offer.kind, offer.occurrence]
    return {"uri": file.uri, "stamp": file.stamp, "span": span, "action": action}


def _command(session: Session, file: OpenFile, span: Span, offer: Offer) -> Json | None:
    """Returns the action as a command, if the client could apply what it does."""
    if offer.setting:
        has_place = session.configuration.file_for(file.uri) is not None
        return settings_edits.command(offer.title, file.uri, offer.setting) if has_place else None
    if offer.disabled or not session.client.supports("workspace.apply_edit"):
        return None
    return {"title": offer.title, "command": APPLY, "arguments": [_reference(file, span, offer)]}


def _previewing_command(file: OpenFile, title: str, within: Span | None) -> Json:
    """Returns the extension's own command, which shows what `optimize` would do as a diff."""
    target = {"uri": file.uri, "range": within and file.converter.range(within)}
    return {"title": title, "command": "affineLsp.previewOptimization", "arguments": [target]}


def _effect(session: Session, file: OpenFile, span: Span, offer: Offer) -> Json | None:
    """Returns the members of a code action that say what it does, or why it cannot."""
    client = session.client
    if offer.disabled:
        can_disable = client.supports("text_document.code_action.disabled_support")
        return {"disabled": {"reason": offer.disabled}} if can_disable else None
    if offer.prompt and offer.kind == REFACTORING and client.is_our_extension:
        return {"command": steps.prompting_command(file, span.start, offer)}
    if offer.batch and offer.batch.optimizes and client.is_our_extension:
        return {"command": _previewing_command(file, offer.title, offer.batch.within)}
    if offer.setting:
        if edit := settings_edits.workspace_edit(session, file.uri, offer.setting):
            return {"edit": edit}
    elif offer.splices is not None:
        return {"edit": file.workspace_edit(offer.splices)}
    elif client.resolves_edits:
        return {"data": _reference(file, span, offer)}
    command = _command(session, file, span, offer)
    return command and {"command": command}


def _literal(
    session: Session, file: OpenFile, params: types.CodeActionParams, offer: Offer
) -> Json | None:
    effect = _effect(session, file, file.converter.span(params.range), offer)
    if effect is None:
        return None
    if "command" in effect and not session.client.is_our_extension:
        command: Json = effect["command"]
        return command  # Some clients take whatever has this member for a command.
    action: Json = {"title": offer.title, "kind": offer.kind, **effect}
    answered = [
        diagnostic
        for diagnostic in params.context.diagnostics
        if diagnostic.code == offer.code and file.converter.span(diagnostic.range) == offer.span
    ]
    if answered:
        action["diagnostics"] = answered
    if offer.preferred:
        action["isPreferred"] = True
    return action


async def code_actions(session: Session, params: types.CodeActionParams) -> list[Json]:
    file, client = session.file(params.text_document.uri), session.client
    span, only = file.converter.span(params.range), params.context.only
    kinds = tuple(getattr(kind, "value", kind) for kind in only) if only else None
    with_edits = client.takes_action_literals and not client.resolves_edits
    question = ActionsIn(span, kinds, with_edits)
    offers: list[Offer] = await file.ask_with_progress(question, "Preparing fixes") or []
    if client.takes_action_literals:
        actions = [_literal(session, file, params, offer) for offer in offers]
    else:
        actions = [_command(session, file, span, offer) for offer in offers]
    return [action for action in actions if action]


async def _edit_of(session: Session, reference: object) -> Json:
    """Builds the edit of an action that was offered without it."""
    file = session.files.get(member(reference, str, "uri"))
    if file is None:
        raise JsonRpcContentModified
    file.require(member(reference, int, "stamp"))
    span = Span(*(member(reference, int, "span", side) for side in (0, 1)))
    parts = (member(reference, kind, "action", at) for at, kind in enumerate((str, str, int)))
    question = EditOf(span, *parts)
    fixed: Fixed = await file.ask_with_progress(question, question.title)
    if fixed.remark:
        session.client.show(fixed.remark, types.MessageType.Info)
    return file.workspace_edit(fixed.splices)


async def resolve_action(session: Session, action: types.CodeAction) -> object:
    if action.data is None:  # It is disabled, or has its edit or command.
        return action
    return session.client.to_json(action) | {"edit": await _edit_of(session, action.data)}


async def _fix(
    session: Session, file: OpenFile, batch: Batch, title: str, token: Token | None = None
) -> Fixed:
    """Tells the user of what was left as it is."""
    fixed: Fixed = await file.ask_with_progress(RunBatch(batch), title, token)
    if fixed.notes:
        more = len(fixed.notes) - _MAX_NOTES
        command = OPTIMIZE if batch.optimizes else "fix"
        rest = [f"and {more} more, which `affine-lsp {command} --diff` lists"] if more > 0 else []
        session.client.show("; ".join([*fixed.notes[:_MAX_NOTES], *rest]))
    return fixed


async def preview_fix(session: Session, params: Any) -> Json:
    file = session.file(member(params, str, "textDocument", "uri"))
    only = _FIX_KINDS if params.get("only") is None else member(params, list, "only")
    if only != [OPTIMIZE] and any(kind not in _FIX_KINDS for kind in only):
        raise JsonRpcInvalidParams(f"`only` takes {', '.join(_FIX_KINDS)}, or {OPTIMIZE} alone")
    ends = (offset_member(params, file.converter, "range", end) for end in ("start", "end"))
    within = None if params.get("range") is None else Span(*sorted(ends))
    batch, token = Batch(tuple(only), within), progress_token(params)
    fixed = await _fix(session, file, batch, "Preparing the changes", token)
    steps = [{"loop": loop, "step": step, "reason": reason} for loop, step, reason in fixed.steps]
    edits = file.converter.edits(fixed.splices)
    return {"version": file.version, "edits": edits, "steps": steps, "marks": fixed.marks}


async def _fix_all(session: Session, kind: str, uri: str) -> Json | None:
    file, label = session.file(uri), f"{kind.capitalize()} all"
    fixed = await _fix(session, file, Batch((kind,)), label)
    if fixed.marks:
        label += f" ({fixed.marks})"
        promise = f"the edit {fixed.marks}: it is right only if they never overlap"
        session.client.show(promise, types.MessageType.Info)
    if fixed.splices:
        return {"label": label, "edit": file.workspace_edit(fixed.splices)}
    session.client.show(f"nothing to {kind}", types.MessageType.Info)
    return None


async def execute_command(session: Session, params: types.ExecuteCommandParams) -> None:
    if params.command not in COMMANDS:
        raise JsonRpcInvalidParams(f"unknown command `{params.command}`")
    given = {"arguments": params.arguments}
    if params.command == settings_edits.COMMAND:
        settings_edits.execute(session, params.arguments or [])
        return
    if not session.client.supports("workspace.apply_edit"):
        raise RequestFailed("this editor cannot apply the server's edits; run `affine-lsp fix`")
    request: Json | None
    if params.command == APPLY:
        request = {"edit": await _edit_of(session, member(given, dict, "arguments", 0))}
    else:
        uri = member(given, str, "arguments", 0)
        request = await _fix_all(session, _BATCHES[params.command], uri)
    if request:
        outcome = await session.client.request(types.WORKSPACE_APPLY_EDIT, request) or {}
        if not outcome.get("applied"):
            raise RequestFailed(outcome.get("failureReason") or "the editor did not apply the edit")
