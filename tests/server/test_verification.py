"""`verify` in the editor: against an earlier text, and along an IR dump."""

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from tests.server import kernels
from tests.server.editor import RICH, codes, started
from tests.server.patches import with_patched_worker

pytestmark = pytest.mark.asyncio(loop_scope="module")
WRONG = kernels.FORWARDED.replace("%a[%i]", "%a[7 - %i]")
DUMP = "".join(
    f"// -----// IR Dump After {name} ({name.lower()}) //----- //\n{text}\n"
    for name, text in [("First", kernels.REDUNDANT), ("Good", kernels.FORWARDED), ("Bad", WRONG)]
)


async def verdicts(buffer, before):
    params = {"textDocument": {"uri": buffer.uri}, "before": before}
    return await buffer.editor.ask("affineLsp/verify", params)


async def test_a_hand_edit_is_verified_against_an_earlier_text(rich):
    buffer = rich.open(kernels.FORWARDED)
    before = "// größe 🙂\r\n" * 20 + kernels.REDUNDANT.replace("\n", "\r\n")
    (found,) = await verdicts(buffer, before)
    assert (found["function"], found["verdict"]) == ("square", "equivalent")
    buffer.replace("%a[%i]", "%a[7 - %i]")
    (found,) = await verdicts(buffer, before)
    assert found["verdict"] == "different"
    assert found["after"]["start"]["line"] < 9
    assert found["before"]["start"]["line"] > 20
    with pytest.raises(JsonRpcException, match=r"line 5 of the earlier version: .*%nope"):
        await verdicts(buffer, kernels.BROKEN)


async def test_a_function_that_the_earlier_version_lacks_is_unknown(rich):
    buffer = rich.open(kernels.REDUNDANT + kernels.DEAD_STORE)
    _, added = await verdicts(buffer, kernels.REDUNDANT)
    assert (added["function"], added["verdict"], added["before"]) == ("overwrite", "unknown", None)
    assert added["after"]["start"] == {"line": 9, "character": 0}


async def test_the_pass_that_changed_a_result_is_marked_until_it_is_mended(rich):
    buffer = rich.open(DUMP)
    found = await buffer.final_diagnostics()
    assert codes(found) == ["redundant-load", "pass-changed-result"]
    assert found[1].severity == types.DiagnosticSeverity.Warning
    assert found[1].range.start.line == buffer.range_of("After Bad").start.line
    buffer.replace("%a[7 - %i]", "%a[%i]")
    assert codes(await buffer.final_diagnostics()) == ["redundant-load"]


async def test_hovers_get_through_while_a_dump_is_verified_and_a_crash_is_reported(tmp_path):
    code = f"""
        from affine_lsp.features.verification import dumps
        def dump_steps(document):
            while not os.path.exists({str(tmp_path / "stall")!r}):
                time.sleep(0.01)
                yield []
            os._exit(1)
        dumps.dump_steps = dump_steps
    """
    env = with_patched_worker(tmp_path, code)
    async with started(RICH, env=env) as editor:
        buffer = editor.open(DUMP)
        await buffer.shows(lambda found: codes(found) == ["redundant-load"])
        assert "%a" in (await buffer.hover("affine.load")).contents.value
        assert editor.states[buffer.uri] == "analysing"
        (tmp_path / "stall").touch()
        skip, _ = await buffer.final_diagnostics()
        assert "verification of this dump crashed" in skip.message
