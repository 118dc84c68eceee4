"""Gives each method its handler, and leads the server from start to exit."""

import asyncio
import gc
from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from typing import Any, BinaryIO

from lsprotocol import types
from pygls.io_ import StdoutWriter
from pygls.lsp.server import LanguageServer

from affine_lsp.features.formatting import TRIGGERS
from affine_lsp.features.navigation.highlighting import TOKEN_MODIFIERS, TOKEN_TYPES
from affine_lsp.features.results import FIX_ALL, QUICK_FIX, REFACTORING
from affine_lsp.server import actions, analysis, formatting, navigation, steps
from affine_lsp.server.client import Client
from affine_lsp.server.process import WorkerProcess
from affine_lsp.server.session import Session
from affine_lsp.server.transport import Protocol, hide_refusals, plain_converter, read_messages

Handler = Callable[[Session, Any], Any]
_LEGEND = types.SemanticTokensLegend(list(TOKEN_TYPES), list(TOKEN_MODIFIERS))
_OPTIONS = {
    types.TEXT_DOCUMENT_CODE_ACTION: types.CodeActionOptions(
        [QUICK_FIX, REFACTORING, FIX_ALL], resolve_provider=True
    ),
    types.TEXT_DOCUMENT_COMPLETION: types.CompletionOptions(trigger_characters=list("%@#!^.:")),
    types.TEXT_DOCUMENT_ON_TYPE_FORMATTING: types.DocumentOnTypeFormattingOptions(
        TRIGGERS[0], TRIGGERS[1:]
    ),
    types.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL: _LEGEND,
    types.TEXT_DOCUMENT_SEMANTIC_TOKENS_RANGE: _LEGEND,
}
_HANDLERS: dict[str, Handler] = {
    types.INITIALIZE: Session.initialize,
    types.INITIALIZED: Session.initialized,
    types.SHUTDOWN: Session.shut_down,
    types.WORKSPACE_DID_CHANGE_CONFIGURATION: Session.change_configuration,
    types.WORKSPACE_DID_CHANGE_WATCHED_FILES: Session.read_settings,
    types.TEXT_DOCUMENT_HOVER: analysis.hover,
    types.TEXT_DOCUMENT_INLAY_HINT: analysis.inlay_hints,
    types.TEXT_DOCUMENT_CODE_ACTION: actions.code_actions,
    types.CODE_ACTION_RESOLVE: actions.resolve_action,
    "affineLsp/dependences": analysis.dependences,
    "affineLsp/previewFix": actions.preview_fix,
    "affineLsp/steps": steps.list_steps,
    "affineLsp/previewStep": steps.preview_step,
    "affineLsp/ping": analysis.ping,
    "affineLsp/verify": analysis.verify,
    "affineLsp/visibleRange": analysis.visible_range,
    types.TEXT_DOCUMENT_DEFINITION: navigation.definition,
    types.TEXT_DOCUMENT_REFERENCES: navigation.find_references,
    types.TEXT_DOCUMENT_DOCUMENT_HIGHLIGHT: navigation.highlights,
    types.TEXT_DOCUMENT_PREPARE_RENAME: navigation.prepare_rename,
    types.TEXT_DOCUMENT_RENAME: navigation.rename,
    types.TEXT_DOCUMENT_DOCUMENT_SYMBOL: navigation.symbols,
    types.TEXT_DOCUMENT_FOLDING_RANGE: navigation.folding_ranges,
    types.TEXT_DOCUMENT_SELECTION_RANGE: navigation.selection_ranges,
    types.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL: navigation.semantic_tokens,
    types.TEXT_DOCUMENT_SEMANTIC_TOKENS_RANGE: navigation.semantic_tokens,
    types.TEXT_DOCUMENT_COMPLETION: navigation.completion,
    types.TEXT_DOCUMENT_FORMATTING: formatting.whole_file,
    types.TEXT_DOCUMENT_RANGE_FORMATTING: formatting.in_range,
    types.TEXT_DOCUMENT_ON_TYPE_FORMATTING: formatting.on_type,
}
# In place of pygls's own: its buffers split lines at form feeds, and its commands cannot be
# cancelled.
_REPLACEMENTS: dict[str, Handler] = {
    types.TEXT_DOCUMENT_DID_OPEN: Session.open,
    types.TEXT_DOCUMENT_DID_CHANGE: Session.change,
    types.TEXT_DOCUMENT_DID_CLOSE: Session.close,
    types.WORKSPACE_EXECUTE_COMMAND: actions.execute_command,
}


def _register(server: LanguageServer, session: Session) -> None:
    for method, handler in _HANDLERS.items():
        server.feature(method, _OPTIONS.get(method))(partial(handler, session))
    for method, handler in _REPLACEMENTS.items():
        server.protocol.fm.add_builtin_feature(method, partial(handler, session))
    for command in actions.COMMANDS:  # Registering a command advertises it.
        server.command(command)(partial(actions.execute_command, session))


async def _run(worker: WorkerProcess, output: BinaryIO, editor: int | None) -> None:
    server = LanguageServer(
        "affine-lsp",
        version("affine-lsp"),
        protocol_cls=Protocol,
        converter_factory=plain_converter,
    )
    session = Session(Client(server), worker, editor)
    _register(server, session)
    server.protocol.set_writer(StdoutWriter(output))
    gc.freeze()
    assert isinstance(server.protocol, Protocol)
    reading = read_messages(server.protocol)
    tasks = [asyncio.create_task(reading), asyncio.create_task(session.watch())]
    try:
        ended, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        ended.pop().result()
    finally:
        session.shut_down()


def serve(worker: WorkerProcess, output: BinaryIO, editor: int | None) -> int:
    """As the protocol asks, the status is 0 only after `shutdown` and `exit`."""
    hide_refusals()
    try:
        asyncio.run(_run(worker, output, editor))
    except SystemExit as request:
        return int(request.code or 0)
    return 1
