"""Builds the quick fixes that add an entry to `affine-lsp.toml`, and make the file if need be."""

from collections.abc import Sequence
from pathlib import Path

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams

from affine_lsp.features.setting_entries import FlagEntry, ListEntry, SettingEntry
from affine_lsp.server.conversion import Converter, Json
from affine_lsp.server.parameters import member
from affine_lsp.server.session import Session
from affine_lsp.server.supervisor import RequestFailed
from affine_lsp.settings import Settings, SettingsError
from affine_lsp.syntax.lines import LineIndex
from affine_lsp.syntax.spans import Splice, apply_splices

COMMAND = "affine-lsp.addToSettings"


def command(title: str, uri: str, entry: SettingEntry) -> Json:
    value = entry.name if isinstance(entry, ListEntry) else True
    return {"title": title, "command": COMMAND, "arguments": [uri, entry.key, value]}


def _text_of(path: Path) -> str:
    return path.read_bytes().decode() if path.exists() else ""


def _insertion(text: str, entry: SettingEntry) -> Splice:
    offset, addition = entry.insertion(text)
    return Splice(offset, offset, addition)


def workspace_edit(session: Session, uri: str, entry: SettingEntry) -> Json | None:
    """Returns None where the command has to do it, or serves better.

    An edit takes effect only once the user saves it, so our extension prefers the command.
    """
    client, path = session.client, session.configuration.file_for(uri)
    operations = client.supports("workspace.workspace_edit.resource_operations") or ()
    can_create = types.ResourceOperationKind.Create in operations
    if path is None or client.is_our_extension or not (can_create or path.exists()):
        return None
    try:
        text = _text_of(path).removeprefix("\ufeff")  # Editors keep a BOM out of their buffers.
    except (OSError, ValueError):
        return None  # The command will say why.
    converter = Converter(path.as_uri(), LineIndex(text), client.encoding)
    edits = converter.edits([_insertion(text, entry)])
    if path.exists():
        return client.workspace_edit(converter.uri, None, edits)
    creation = {"kind": "create", "uri": converter.uri, "options": {"ignoreIfExists": True}}
    change = {"textDocument": {"uri": converter.uri, "version": None}, "edits": edits}
    return {"documentChanges": [creation, change]}


def execute(session: Session, arguments: Sequence[object]) -> None:
    """Writes the entry to the settings file of an open document, and applies it at once.

    The arguments are the document's URI, a key, and either a name for that list or `true`.
    """
    given = {"arguments": arguments}
    uri, key = (member(given, str, "arguments", at) for at in range(2))
    name = None if arguments[2:] and arguments[2] is True else member(given, str, "arguments", 2)
    entry = FlagEntry(key) if name is None else ListEntry(key, name)
    try:
        Settings().updated({key: True if name is None else [name]})
    except SettingsError as error:
        raise JsonRpcInvalidParams(str(error)) from None
    path = session.configuration.file_for(session.file(uri).uri)
    if path is None:
        raise RequestFailed("save this file first: its settings are looked for in its folder")
    try:
        text = _text_of(path)
        path.write_bytes(apply_splices(text, [_insertion(text, entry)]).encode())
    except (OSError, ValueError) as error:
        raise RequestFailed(f"{path} could not be changed: {error}") from None
    session.read_settings()
    deed = f"set `{key} = true`" if name is None else f"added {name} to `{key}`"
    session.client.show(f"{deed} in {path}", types.MessageType.Info)
