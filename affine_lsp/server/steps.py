"""Serves the requests with which our extension lets a user choose a step and its numbers."""

from affine_lsp.server.conversion import Json
from affine_lsp.server.messages import Offer, StepsAt, TryStep
from affine_lsp.server.open_file import OpenFile
from affine_lsp.server.parameters import member, offset_member
from affine_lsp.server.session import Session
from affine_lsp.syntax.spans import Span


def _target(file: OpenFile, offset: int) -> Json:
    return {"textDocument": {"uri": file.uri}, "position": file.converter.position(offset)}


def prompting_command(file: OpenFile, offset: int, offer: Offer) -> Json:
    """Returns the extension's own command, which asks for the step's numbers."""
    step = {"step": offer.step, "title": offer.title, "prompt": offer.prompt, "refusal": None}
    arguments = [_target(file, offset) | step]
    return {"title": offer.title, "command": "affineLsp.askForNumbers", "arguments": arguments}


async def list_steps(session: Session, params: object) -> list[Json]:
    file = session.file(member(params, str, "textDocument", "uri"))
    offset = offset_member(params, file.converter, "position")
    steps = await file.ask_with_progress(StepsAt(Span(offset, offset)), "Trying the steps")
    return [_target(file, offset) | step for step in steps]


async def preview_step(session: Session, params: object) -> Json:
    file = session.file(member(params, str, "textDocument", "uri"))
    offset, step = offset_member(params, file.converter, "position"), member(params, str, "step")
    with_remedy = isinstance(params, dict) and params.get("withRemedy") is True
    question = TryStep(Span(offset, offset), step, file.converter.encoding, with_remedy)
    picture, splices = await file.ask_with_progress(question, "Trying the step")
    return {"preview": picture, "version": file.version, "edits": file.converter.edits(splices)}
