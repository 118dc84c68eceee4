"""An editor for the tests: pytest-lsp's client, with buffers that it counts in by itself."""

import asyncio
import os
import re
import sys
from contextlib import asynccontextmanager
from itertools import count

import psutil
from lsprotocol import types
from lsprotocol.converters import get_converter
from pygls.lsp.client import LanguageClient as BareClient
from pygls.protocol import default_converter
from pytest_lsp.client import DEFAULT_CLIENT_FEATURES, LanguageClient, register_lsp_features

SECONDS = 60
SERVE = [sys.executable, "-m", "affine_lsp", "serve", "--stdio"]
LITERALS = {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["quickfix"]}}}
MINIMAL = {"textDocument": {"codeAction": LITERALS}}
RICH = {
    "window": {"workDoneProgress": True},
    "workspace": {
        "applyEdit": True,
        "configuration": True,
        "workspaceEdit": {"documentChanges": True},
        "didChangeWatchedFiles": {"dynamicRegistration": True},
    },
    "textDocument": {
        "hover": {"contentFormat": ["markdown", "plaintext"]},
        "publishDiagnostics": {"relatedInformation": True, "tagSupport": {"valueSet": [1, 2]}},
        "rename": {"prepareSupport": True},
        "documentSymbol": {"hierarchicalDocumentSymbolSupport": True},
        "codeAction": {
            **LITERALS,
            "disabledSupport": True,
            "dataSupport": True,
            "resolveSupport": {"properties": ["edit"]},
        },
    },
}
_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]*\Z")
_converter = get_converter()
_numbers = count()


class Buffer:
    def __init__(self, editor, uri, text):
        self.editor, self.uri, self.text, self.version = editor, uri, text, 1
        self.id = types.TextDocumentIdentifier(uri)
        self._codec, self._unit = _CODECS[editor.encoding]

    def position(self, offset):
        lines = re.split(r"\r\n|\r|\n", self.text[:offset])
        return types.Position(len(lines) - 1, len(lines[-1].encode(self._codec)) // self._unit)

    def offset(self, position):
        lines = _LINE.findall(self.text)
        before = lines[position.line].encode(self._codec)[: position.character * self._unit]
        return sum(map(len, lines[: position.line])) + len(before.decode(self._codec))

    def range_of(self, word, after=""):
        start = self.text.index(word, self.text.index(after))
        return types.Range(self.position(start), self.position(start + len(word)))

    def at(self, word, after=""):
        return {"text_document": self.id, "position": self.range_of(word, after).start}

    def covered(self, place):
        return self.text[self.offset(place.start) : self.offset(place.end)]

    def tokens(self, data):
        """The text and the type of each semantic token."""
        line, column, found = 0, 0, []
        for down, across, length, kind, _ in zip(*[iter(data)] * 5):
            line, column = line + down, across + (0 if down else column)
            ends = (types.Position(line, at) for at in (column, column + length))
            found.append((self.covered(types.Range(*ends)), kind))
        return found

    def send(self, changes):
        self.version += 1
        document = types.VersionedTextDocumentIdentifier(self.version, self.uri)
        self.editor.text_document_did_change(types.DidChangeTextDocumentParams(document, changes))

    def replace(self, old, new, after=""):
        self.apply_edits([types.TextEdit(self.range_of(old, after), new)])

    def apply_edits(self, edits):
        """From the bottom up in one notification, as VS Code does."""
        spans = [(self.offset(e.range.start), self.offset(e.range.end), e) for e in edits]
        changes = []
        for start, end, edit in sorted(spans, key=lambda span: span[:2])[::-1]:
            self.text = self.text[:start] + edit.new_text + self.text[end:]
            changes.append(types.TextDocumentContentChangePartial(edit.range, edit.new_text))
        self.send(changes)

    def apply(self, edit):
        if self.editor.is_rich:
            (change,) = edit.document_changes
            assert (change.text_document.uri, change.text_document.version) == (
                self.uri,
                self.version,
            )
            self.apply_edits(change.edits)
        else:
            assert edit.document_changes is None
            self.apply_edits(edit.changes[self.uri])

    def publications(self):
        return [p for p in self.editor.published if (p.uri, p.version) == (self.uri, self.version)]

    async def diagnostics(self, is_awaited=lambda _: True):
        """The first that are published for the current version, of those that are awaited."""

        def awaited():
            return [p.diagnostics for p in self.publications() if is_awaited(p.diagnostics)]

        return (await self.editor.until(awaited))[0]

    async def final_diagnostics(self):
        await self.diagnostics()
        await self.editor.until(lambda: self.editor.states[self.uri] == "idle")
        return self.publications()[-1].diagnostics

    async def hover(self, word, after=""):
        params = types.HoverParams(**self.at(word, after))
        return await self.editor.text_document_hover_async(params)

    async def actions(self, word, after="", only=None, diagnostics=()):
        start = self.range_of(word, after).start
        context = types.CodeActionContext(list(diagnostics), only)
        params = types.CodeActionParams(self.id, types.Range(start, start), context)
        return await self.editor.text_document_code_action_async(params)

    async def run(self, action):
        if self.editor.is_rich:
            assert action.edit is None
            action = await self.editor.code_action_resolve_async(action)
        self.apply(action.edit)

    def scroll_to(self, word):
        line = self.range_of(word).start.line
        start, end = ({"line": at, "character": 0} for at in (max(line - 20, 0), line + 20))
        params = {"textDocument": {"uri": self.uri}, "range": {"start": start, "end": end}}
        self.editor.protocol.notify("affineLsp/visibleRange", params)

    async def shows(self, is_awaited):
        """Waits until the latest publication is as awaited, and returns it."""
        await self.editor.until(
            lambda: (p := self.publications()) and is_awaited(p[-1].diagnostics)
        )
        return self.publications()[-1].diagnostics

    def close(self):
        self.editor.text_document_did_close(types.DidCloseTextDocumentParams(self.id))


class Editor(LanguageClient):
    def __init__(self):
        super().__init__(converter_factory=default_converter)
        self.published, self.states, self.buffers, self.registered = [], {}, {}, []
        self.log, self.counts = [], {}
        self._news = asyncio.Event()
        features = DEFAULT_CLIENT_FEATURES | {
            types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS: lambda p: self._keep(p),
            "affineLsp/status": lambda p: self._keep_status(p),
            types.CLIENT_REGISTER_CAPABILITY: lambda p: self.registered.extend(p.registrations),
            types.WORKSPACE_APPLY_EDIT: lambda p: self._apply_edit(p),
        }
        register_lsp_features(self, features)
        handle = self.protocol.handle_message
        self.protocol.handle_message = lambda message: (handle(message), self._news.set())

    def _keep(self, publication):
        publication.diagnostics = list(publication.diagnostics)
        self.published.append(publication)

    def _keep_status(self, status):
        self.states[status.uri] = status.state
        self.counts[status.uri] = (status.shown, status.total) if hasattr(status, "total") else None

    def _apply_edit(self, params):
        (uri,) = params.edit.changes or [c.text_document.uri for c in params.edit.document_changes]
        self.buffers[uri].apply(params.edit)
        return types.ApplyWorkspaceEditResult(applied=True)

    async def until(self, condition):
        async with asyncio.timeout(SECONDS):
            while not (result := condition()):
                self._news.clear()
                await self._news.wait()
        return result

    def open(self, text, path=None):
        uri = path.as_uri() if path else f"untitled:kernel-{next(_numbers)}"
        item = types.TextDocumentItem(uri, "mlir", 1, text)
        self.text_document_did_open(types.DidOpenTextDocumentParams(item))
        self.buffers[uri] = Buffer(self, uri, text)
        return self.buffers[uri]

    def push_settings(self, settings):
        self.workspace_did_change_configuration(types.DidChangeConfigurationParams(settings))

    async def ask(self, method, params):
        return await self.protocol.send_request_async(method, params)

    @property
    def worker(self):
        (child,) = psutil.Process(self._server.pid).children()
        return child

    async def _keep_log(self):
        async for line in self._server.stderr:
            self.log.append(line.decode())
            self._news.set()


@asynccontextmanager
async def started(
    capabilities, encoding=None, options=None, env=None, allowed_log=r"\b\B", root=None
):
    """Fails on any line of the server's or the worker's log that is not expected."""
    editor = Editor()
    await BareClient.start_io(editor, *SERVE, env=os.environ | (env or {}))
    logging = asyncio.create_task(editor._keep_log())
    try:
        offered = capabilities | (
            {"general": {"positionEncodings": [encoding]}} if encoding else {}
        )
        params = types.InitializeParams(
            _converter.structure(offered, types.ClientCapabilities),
            initialization_options=options,
            root_uri=root and root.as_uri(),
        )
        editor.abilities = (await editor.initialize_session(params)).capabilities
        editor.encoding, editor.is_rich = encoding or "utf-16", capabilities is RICH
        assert editor.abilities.position_encoding == editor.encoding
        yield editor
        await asyncio.wait_for(editor.shutdown_session(), SECONDS)
        assert editor._server.returncode == 0
    finally:
        if editor._server.returncode is None:
            editor._server.kill()
        await asyncio.wait_for(asyncio.gather(editor.stop(), logging), SECONDS)
        assert not "".join(line for line in editor.log if not re.search(allowed_log, line))


def is_outdated(outcome):
    return getattr(outcome, "code", None) == types.LSPErrorCodes.ContentModified


def codes(diagnostics):
    return [diagnostic.code for diagnostic in diagnostics]
