"""Knows what the editor can do, and sends it what the server says unasked."""

from functools import reduce
from typing import Any

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from affine_lsp.server.conversion import Json


class Client:
    def __init__(self, server: LanguageServer) -> None:
        self.protocol = server.protocol
        self.notify = server.protocol.notify
        self.request = server.protocol.send_request_async
        self._server = server

    def supports(self, path: str) -> Any:
        """Looks a capability up by its dotted attributes, and returns None if it is absent."""
        root: Any = self._server.client_capabilities
        return reduce(lambda part, name: getattr(part, name, None), path.split("."), root)

    @property
    def is_our_extension(self) -> bool:
        experimental = self.supports("experimental")
        return isinstance(experimental, dict) and bool(experimental.get("affineLsp"))

    @property
    def takes_action_literals(self) -> bool:
        """Tells whether code actions may be more than commands."""
        declared = self.supports("text_document.code_action")
        if not declared or declared.code_action_literal_support:
            return bool(declared)
        # These concern literals alone, and a client that applies no edits has no use for commands.
        implied = declared.resolve_support or declared.disabled_support or declared.data_support
        return bool(implied) and not self.supports("workspace.apply_edit")

    @property
    def resolves_edits(self) -> bool:
        """Tells whether an action's edit can wait until the user chooses it."""
        properties = self.supports("text_document.code_action.resolve_support.properties") or ()
        keeps_data = self.supports("text_document.code_action.data_support")
        return bool(keeps_data) and "edit" in properties

    @property
    def prefers_markdown(self) -> bool:
        formats = self.supports("text_document.hover.content_format") or ()
        known = (kind for kind in formats if isinstance(kind, types.MarkupKind))
        return next(known, None) is types.MarkupKind.Markdown

    @property
    def encoding(self) -> str:
        encoding = self._server.workspace.position_encoding
        return types.PositionEncodingKind(encoding).value

    def to_json(self, value: object) -> Json:
        converted: Json = self.protocol.fm.converter.unstructure(value)
        return converted

    def show(self, message: str, kind: types.MessageType = types.MessageType.Warning) -> None:
        # Editors turn `[text](target)` in a message into a link, and messages quote user's text.
        text = f"affine-lsp: {message}".replace("](", "] (")
        self.notify(types.WINDOW_SHOW_MESSAGE, {"type": kind.value, "message": text})

    def workspace_edit(self, uri: str, version: int | None, edits: list[Json]) -> Json:
        if not self.supports("workspace.workspace_edit.document_changes"):
            return {"changes": {uri: edits}}
        document = {"uri": uri, "version": version}
        return {"documentChanges": [{"textDocument": document, "edits": edits}]}
