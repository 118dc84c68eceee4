"""The quick fix that lists an op in `affine-lsp.toml`."""

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams

from tests.editors.programs import EXTENSION
from tests.features.overlap.programs import reload
from tests.server.editor import MINIMAL, codes, started

DOWNSTREAM = (EXTENSION / "test/kernels/downstream.mlir").read_text()
ENTRY = 'normalizable-ops = ["npu.prefetch"]\n'
EDITS = {"workspaceEdit": {"documentChanges": True, "resourceOperations": ["create"]}}


async def listing_action(buffer):
    (action,) = [a for a in await buffer.actions("npu.prefetch") if "normalizable-ops" in a.title]
    return action


async def test_an_edit_makes_the_file_at_the_root_or_adds_to_the_nearest(tmp_path):
    async with started(MINIMAL | {"workspace": EDITS}, root=tmp_path) as editor:
        buffer = editor.open(DOWNSTREAM, tmp_path / "kernels" / "k.mlir")
        creation, change = (await listing_action(buffer)).edit.document_changes
        assert creation.uri == change.text_document.uri == (tmp_path / "affine-lsp.toml").as_uri()
        assert [edit.new_text for edit in change.edits] == [ENTRY]

        nearest = tmp_path / "kernels" / "affine-lsp.toml"
        nearest.parent.mkdir()
        nearest.write_bytes('\ufeffnormalizable-ops = ["größe.*"]\r\n'.encode())
        (change,) = (await listing_action(buffer)).edit.document_changes
        (edit,) = change.edits
        assert change.text_document.uri == nearest.as_uri()
        assert (edit.range.start, edit.new_text) == (types.Position(0, 20), '"npu.prefetch", ')


async def test_a_client_that_cannot_make_files_gets_a_command(tmp_path):
    async with started(MINIMAL) as editor:
        buffer = editor.open(DOWNSTREAM, tmp_path / "k.mlir")
        assert "non-normalizable-op" in codes(await buffer.diagnostics())
        action = await listing_action(buffer)

        async def execute(*arguments):
            params = types.ExecuteCommandParams(action.command, arguments)
            await editor.workspace_execute_command_async(params)

        await execute(*action.arguments)
        assert (tmp_path / "affine-lsp.toml").read_text() == ENTRY
        await buffer.shows(lambda found: codes(found) == ["normalizable-memref"])

        with pytest.raises(JsonRpcInvalidParams, match="max-diagnostics"):
            await execute(buffer.uri, "max-diagnostics", "x")
        with pytest.raises(JsonRpcException, match="save this file first"):
            await execute(editor.open(DOWNSTREAM).uri, *action.arguments[1:])


async def test_a_quick_fix_declares_all_arguments_distinct(tmp_path):
    async with started(MINIMAL) as editor:
        buffer = editor.open(reload(), tmp_path / "k.mlir")
        (action,) = [a for a in await buffer.actions("%v") if "affine-lsp.toml" in a.title]
        params = types.ExecuteCommandParams(action.command, action.arguments)
        await editor.workspace_execute_command_async(params)
        assert (tmp_path / "affine-lsp.toml").read_text() == "assume-distinct-arguments = true\n"
        assert not any("llvm.noalias" in action.title for action in await buffer.actions("%v"))
