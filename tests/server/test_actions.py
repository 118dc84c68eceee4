import subprocess
import sys

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams

from tests.server import kernels
from tests.server.editor import MINIMAL, is_outdated, started

pytestmark = pytest.mark.asyncio(loop_scope="module")
FIX_ALL = "source.fixAll.affine-lsp"
ALL_THREE = kernels.REDUNDANT + kernels.FUSABLE + kernels.TILED


def fixed_by_the_command(text, only):
    command = [sys.executable, "-m", "affine_lsp", "fix", "--only", only, "-"]
    return subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout


async def test_hover_is_markdown_with_links_or_plain(rich, minimal):
    buffer = rich.open(kernels.FUSABLE)
    marked = await buffer.hover("affine.load %t")
    assert marked.contents.kind == "markdown"
    assert f"[line 6](<{buffer.uri}#L6,5>)" in marked.contents.value
    plain = await minimal.open(kernels.FUSABLE).hover("affine.load %t")
    assert plain.contents.kind == "plaintext"
    assert "line 6" in plain.contents.value
    assert "`" not in plain.contents.value


@pytest.mark.parametrize(
    ("text", "word", "code", "gone"),
    [
        (kernels.REDUNDANT, "%y =", "redundant-load", "%y"),
        (kernels.FUSABLE, "affine.for %j", "fusable-loops", "}\n  affine.for"),
        (kernels.TILED, "%t =", "normalizable-memref", "16xf32, #tiles"),
    ],
    ids=["forward", "fuse", "normalize"],
)
async def test_a_quick_fix_removes_its_diagnostic(editor, text, word, code, gone):
    buffer = editor.open(text)
    (found,) = [found for found in await buffer.diagnostics() if found.code == code]
    assert found.range.start.line == buffer.range_of(word).start.line
    actions = await buffer.actions(buffer.covered(found.range), word, ["quickfix"], [found])
    (fix,) = [action for action in actions if action.is_preferred]
    assert (fix.kind, list(fix.diagnostics)) == ("quickfix", [found])
    await buffer.run(fix)
    assert gone in text
    assert gone not in buffer.text
    assert not {code, "syntax-error", "invalid-ir"} & {d.code for d in await buffer.diagnostics()}


async def test_only_a_rich_client_hears_of_impossible_actions(rich, minimal):
    text = kernels.FUSABLE.replace(
        "    %v =", '    "other.op"(%t) : (memref<8xf32>) -> ()\n    %v ='
    )
    assert any(action.disabled for action in await rich.open(text).actions("affine.for %j"))
    assert all(action.edit for action in await minimal.open(text).actions("affine.for %j"))


async def test_fix_all_is_offered_on_request_and_leaves_loops_alone(editor):
    buffer = editor.open(kernels.REDUNDANT + kernels.FUSABLE)
    assert FIX_ALL not in [action.kind for action in await buffer.actions("affine.load", "%y")]
    (action,) = await buffer.actions("func.func", only=["source.fixAll"])
    assert action.kind == FIX_ALL
    await buffer.run(action)
    assert buffer.text == kernels.FORWARDED + kernels.FUSABLE


async def test_an_action_for_older_text_is_not_resolved(rich):
    buffer = rich.open(kernels.REDUNDANT)
    action, *_ = await buffer.actions("affine.load", "%y")
    buffer.replace("@square", "@cube")
    with pytest.raises(JsonRpcException, check=is_outdated):
        await rich.code_action_resolve_async(action)
    buffer.close()
    rich.text_document_did_open(
        types.DidOpenTextDocumentParams(types.TextDocumentItem(buffer.uri, "mlir", 1, buffer.text))
    )
    with pytest.raises(JsonRpcException, check=is_outdated):
        await rich.code_action_resolve_async(action)


@pytest.mark.parametrize("kind", ["forward", "fuse", "normalize"])
async def test_commands_and_previews_edit_as_the_command_line_does(rich, kind):
    expected = fixed_by_the_command(ALL_THREE, kind)
    assert expected != ALL_THREE
    buffer = rich.open(ALL_THREE)
    command = types.ExecuteCommandParams(f"affine-lsp.{kind}All", [buffer.uri])
    assert command.command in rich.abilities.execute_command_provider.commands
    await rich.workspace_execute_command_async(command)
    assert buffer.text == expected
    await rich.workspace_execute_command_async(command)
    assert rich.messages[-1].message == f"affine-lsp: nothing to {kind}"

    buffer = rich.open(ALL_THREE)
    params = {"textDocument": {"uri": buffer.uri}, "only": [kind]}
    preview = await rich.ask("affineLsp/previewFix", params)
    assert preview.version == buffer.version
    buffer.apply_edits([types.TextEdit(edit.range, edit.newText) for edit in preview.edits])
    assert buffer.text == expected


async def test_without_resolve_a_costly_edit_waits_for_its_command():
    async with started(MINIMAL | {"workspace": {"applyEdit": True}}) as editor:
        padding = "// padding\n" * 2000
        buffer = editor.open(kernels.REDUNDANT + padding)
        quick, *_, whole = await buffer.actions("affine.load", "%y")
        assert quick.edit
        params = types.ExecuteCommandParams(whole.command, whole.arguments)
        await editor.workspace_execute_command_async(params)
        assert buffer.text == kernels.FORWARDED + padding


async def test_inlay_hints_and_the_panel(rich):
    buffer = rich.open(kernels.FUSABLE)
    everything = types.Range(types.Position(0, 0), types.Position(99, 0))
    hints = await rich.text_document_inlay_hint_async(types.InlayHintParams(buffer.id, everything))
    assert [hint.position.line for hint in hints if "parallel" in hint.label] == [2, 7]
    params = {"textDocument": {"uri": buffer.uri}, "position": {"line": 8, "character": 10}}
    assert "twice" in repr(await rich.ask("affineLsp/dependences", params))


async def test_malformed_requests_are_refused(rich):
    document = {"textDocument": {"uri": rich.open(kernels.REDUNDANT).uri}}
    for method, params in [
        ("affineLsp/previewFix", document | {"only": ["unroll"]}),
        ("affineLsp/previewFix", document | {"only": ["optimize", "fuse"]}),
        ("affineLsp/previewFix", document | {"range": 3}),
        ("affineLsp/previewFix", {"textDocument": {"uri": "untitled:never-opened"}}),
        ("affineLsp/dependences", document),
        ("workspace/executeCommand", types.ExecuteCommandParams("affine-lsp.fuseAll")),
        ("workspace/executeCommand", types.ExecuteCommandParams("affine-lsp.unrollAll", [])),
    ]:
        with pytest.raises(JsonRpcInvalidParams):
            await rich.ask(method, params)


async def test_a_command_says_what_an_error_kept_it_from(rich):
    broken = kernels.BROKEN.replace("@square", "@broken")
    buffer = rich.open(kernels.REDUNDANT + broken)
    command = types.ExecuteCommandParams("affine-lsp.forwardAll", [buffer.uri])
    await rich.workspace_execute_command_async(command)
    assert buffer.text == kernels.FORWARDED + broken
    assert "@broken" in rich.messages[-1].message


async def test_an_edit_that_assumes_distinct_arguments_marks_them(rich):
    unmarked = kernels.FUSABLE.replace(" {llvm.noalias}", "")
    buffer = rich.open(unmarked)
    actions = await buffer.actions("affine.for %j")
    (fix,) = [action for action in actions if action.is_preferred]
    assert fix.title.endswith("marks both {llvm.noalias})")
    await buffer.run(fix)
    assert buffer.text.splitlines()[0] == kernels.FUSABLE.splitlines()[0]
    assert buffer.text.count("affine.for") == 1

    params = {"textDocument": {"uri": rich.open(unmarked).uri}, "only": ["fuse"]}
    preview = await rich.protocol.send_request_async("affineLsp/previewFix", params)
    assert preview.marks == "marks %a and %b of @twice {llvm.noalias}"
    assert any("llvm.noalias" in edit.newText for edit in preview.edits)
