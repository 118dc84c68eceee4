"""`optimize` as code actions, as a command and as a preview."""

import pytest
from lsprotocol import types

import affine_lsp
from tests.server.editor import MINIMAL, started

pytestmark = pytest.mark.asyncio(loop_scope="module")
FIRST = """\
func.func @first(%a: memref<2048x2048xf32>, %x: f32) {
  affine.for %j = 0 to 2048 {
    affine.for %i = 0 to 2048 {
      affine.store %x, %a[%i, %j] : memref<2048x2048xf32>
    }
  }
  return
}
"""
SECOND = FIRST.replace("first", "second")


def optimized(text):
    result = affine_lsp.optimize(text)
    assert result != text
    return result


async def action_at(buffer, title):
    (action,) = [it for it in await buffer.actions("affine.for") if it.title.startswith(title)]
    return action


async def test_a_nest_is_optimized_alone_and_the_file_as_a_whole(rich):
    buffer = rich.open(FIRST + SECOND)
    await buffer.run(await action_at(buffer, "Optimize this nest"))
    assert buffer.text == optimized(FIRST) + SECOND
    await buffer.run(await action_at(buffer, "Optimize all nests"))
    assert buffer.text == optimized(FIRST + SECOND)


async def test_that_nothing_pays_is_information_and_no_error(rich):
    buffer = rich.open(optimized(FIRST))
    resolved = await rich.code_action_resolve_async(await action_at(buffer, "Optimize this nest"))
    assert not resolved.edit.document_changes[0].edits
    assert rich.messages[-1].type == types.MessageType.Info
    assert "no legal step" in rich.messages[-1].message


async def test_without_resolve_the_search_waits_for_a_command():
    async with started(MINIMAL | {"workspace": {"applyEdit": True}}) as editor:
        buffer = editor.open(FIRST + SECOND)
        action = await action_at(buffer, "Optimize this nest")
        params = types.ExecuteCommandParams(action.command, action.arguments)
        await editor.workspace_execute_command_async(params)
        assert buffer.text == optimized(FIRST) + SECOND
        params = types.ExecuteCommandParams("affine-lsp.optimizeAll", [buffer.uri])
        await editor.workspace_execute_command_async(params)
        assert buffer.text == optimized(FIRST + SECOND)


async def test_a_preview_keeps_to_its_range_and_gives_the_reasons(rich):
    buffer = rich.open(FIRST + SECOND)
    place = {"start": {"line": 9, "character": 0}, "end": {"line": 14, "character": 0}}
    params = {"textDocument": {"uri": buffer.uri}, "only": ["optimize"], "range": place}
    preview = await rich.ask("affineLsp/previewFix", params)
    assert (preview.steps[0].loop, preview.steps[0].step[:11]) == ("@second/%j", "interchange")
    assert "(%i, %j)" in preview.steps[0].reason
    buffer.apply_edits([types.TextEdit(edit.range, edit.newText) for edit in preview.edits])
    assert buffer.text == FIRST + optimized(SECOND)
