from lsprotocol import types

from tests.server import kernels
from tests.server.editor import MINIMAL, RICH, codes, started

TWO_FINDINGS = kernels.REDUNDANT + kernels.DEAD_STORE


async def shows(buffer, expected):
    await buffer.editor.until(
        lambda: (seen := buffer.publications()) and codes(seen[-1].diagnostics) == expected
    )


async def test_the_editors_settings_override_the_file_and_apply_at_once(tmp_path):
    (tmp_path / "affine-lsp.toml").write_text('ignore = ["dead-store"]\n')
    async with started(RICH) as editor:
        buffer = editor.open(TWO_FINDINGS, tmp_path / "sub folder" / "k.mlir")
        assert codes(await buffer.diagnostics()) == ["redundant-load"]
        own_keys = {"path": "/bin/affine-lsp", "trace": {"server": "off"}}
        editor.set_configuration({"ignore": ["redundant-load"], **own_keys}, section="affineLsp")
        editor.push_settings(None)
        await shows(buffer, ["dead-store"])
        assert codes(await editor.open(TWO_FINDINGS).diagnostics()) == ["dead-store"]

        editor.set_configuration({"ignore": None, "inlayHints": False}, section="affineLsp")
        editor.push_settings(None)
        params = types.InlayHintParams(buffer.id, buffer.range_of(buffer.text))
        assert not await editor.text_document_inlay_hint_async(params)
        await shows(buffer, ["redundant-load"])

        (registration,) = editor.registered
        assert registration.register_options == {
            "watchers": [{"globPattern": "**/affine-lsp.toml"}]
        }
        (tmp_path / "affine-lsp.toml").unlink()
        event = types.FileEvent(
            (tmp_path / "affine-lsp.toml").as_uri(), types.FileChangeType.Deleted
        )
        editor.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams([event]))
        await shows(buffer, ["redundant-load", "dead-store"])
        assert editor.messages == []


async def test_a_client_that_only_pushes_and_watches_nothing(tmp_path):
    async with started(MINIMAL, options={"assumeDistinctArguments": False}) as editor:
        buffer = editor.open(kernels.NEEDS_DISTINCT, tmp_path / "k.mlir")
        assert await buffer.diagnostics() == []
        editor.push_settings({"affineLsp": {"assumeDistinctArguments": True}, "other": {"x": 1}})
        await shows(buffer, ["forwardable-load"])
        (tmp_path / "affine-lsp.toml").write_text('select = ["dead-store"]\n')
        await shows(buffer, [])
        editor.push_settings({"select": ["forwardable-load"], "assume-distinct-arguments": True})
        await shows(buffer, ["forwardable-load"])
        assert editor.messages == []


async def test_a_bad_setting_is_named_once_and_spoils_no_other(tmp_path):
    (tmp_path / "affine-lsp.toml").write_text("[fusion]\nmod = 1\n")
    options = {"maxDiagnostics": 1, "fusion": {"mode": "fast"}}
    async with started(MINIMAL, options=options) as editor:
        buffer = editor.open(TWO_FINDINGS, tmp_path / "k.mlir")
        buffer.replace("@square", "@cube")
        assert codes(await buffer.diagnostics()) == ["analysis-skipped", "redundant-load"]
        in_file, in_editor = (shown.message for shown in editor.messages)
        assert "affine-lsp.toml: unknown setting `fusion.mod`; did you mean" in in_file
        assert "`fusion.mode`: expected greedy, producer or sibling, found 'fast'" in in_editor


async def test_a_bad_key_leaves_the_good_ones_in_force(tmp_path):
    (tmp_path / "affine-lsp.toml").write_text("ignroe = []\nassume-distinct-arguments = false\n")
    async with started(MINIMAL) as editor:
        buffer = editor.open(kernels.NEEDS_DISTINCT, tmp_path / "k.mlir")
        assert await buffer.diagnostics() == []
        assert not await buffer.actions("affine.load", only=["quickfix"])


async def test_every_bad_key_is_named_while_a_good_change_applies(tmp_path):
    async with started(MINIMAL) as editor:
        buffer = editor.open(TWO_FINDINGS, tmp_path / "k.mlir")
        await shows(buffer, ["redundant-load", "dead-store"])
        (tmp_path / "affine-lsp.toml").write_text(
            'pure-ops = 3\nignore = ["dead-store"]\nselcet = []\n[fusion]\nmode = "fast"\n'
        )
        await shows(buffer, ["redundant-load"])
        named = [shown.message.split("`")[1] for shown in editor.messages]
        assert sorted(named) == ["fusion.mode", "pure-ops", "selcet"]


async def test_a_file_that_is_not_toml_assumes_nothing_until_it_has_been_read(tmp_path):
    path = tmp_path / "affine-lsp.toml"
    path.write_text("assume-distinct-arguments = false\n[fusion\n")
    async with started(MINIMAL) as editor:
        buffer = editor.open(kernels.NEEDS_DISTINCT, tmp_path / "k.mlir")
        assert await buffer.diagnostics() == []
        path.write_text("")
        await shows(buffer, ["forwardable-load"])
        path.write_text("[")
        await editor.until(lambda: "earlier settings stay" in editor.messages[-1].message)
        buffer.replace("@apart", "@other")
        assert codes(await buffer.diagnostics()) == ["forwardable-load"]
