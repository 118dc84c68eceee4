import asyncio
import os
import random
import subprocess
import sys

import psutil
import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcRequestCancelled

from affine_lsp.server.renewal import MIN_EDITS, MIN_GROWTH, MemoryGrowth
from affine_lsp.server.supervisor import TICK_SECONDS
from tests.server import kernels
from tests.server.editor import MINIMAL, RICH, SECONDS, SERVE, codes, is_outdated, started
from tests.server.patches import REPLACED, with_patched_worker, with_trap
from tests.server.raw import send


def summary(diagnostics):
    return [(found.code, found.range, found.message) for found in diagnostics]


async def test_a_burst_of_edits_with_requests_between_them():
    chance = random.Random(8)
    swaps = [("%x, %y", "%x, %nope"), ("%y = affine.load", "%y = affine.lo"), ("  }\n", "\n")]
    swaps += [("[%i] :", "[%i + 1] :"), ("    %z", "\n\n    %z")]
    async with started(RICH) as editor:
        buffer = editor.open(kernels.many_nests(12) + kernels.FUSABLE)
        asked = []
        for _ in range(30):
            old, new = chance.choice(swaps)
            nest = f"%a{chance.randrange(10)}["
            before = buffer.text
            buffer.replace(old, new, after=nest)
            place = buffer.at("affine.load %t")
            hover = editor.text_document_hover(types.HoverParams(**place))
            outline = editor.text_document_document_symbol(types.DocumentSymbolParams(buffer.id))
            asked.append((place["position"], *map(asyncio.wrap_future, (hover, outline))))
            if "}" in old or chance.random() < 0.6:
                buffer.text = before
                buffer.send([types.TextDocumentContentChangeWholeDocument(before)])
        assert "%t" in (await buffer.hover("affine.load %t")).contents.value
        for position, *requests in asked:
            hover, outline = await asyncio.gather(*requests, return_exceptions=True)
            assert is_outdated(hover) or hover.range.start == position
            assert is_outdated(outline) or outline[0].name == "@many"
        fresh = await editor.open(buffer.text).final_diagnostics()
        assert summary(await buffer.final_diagnostics()) == summary(fresh)
        versions = [p.version for p in editor.published if p.uri == buffer.uri]
        assert versions == sorted(versions)


async def test_requests_are_cancelled_outdated_or_answered_while_the_worker_is_busy():
    async with started(RICH) as editor:
        buffer = editor.open(kernels.REDUNDANT)
        await buffer.diagnostics()
        editor.worker.suspend()
        hover = types.HoverParams(**buffer.at("affine.load"))
        cancelled = editor.protocol.send_request("textDocument/hover", hover, msg_id="unwanted")
        outdated = editor.text_document_hover(hover)
        editor.cancel_request(types.CancelParams("unwanted"))
        with pytest.raises(JsonRpcRequestCancelled):
            await asyncio.wrap_future(cancelled)
        buffer.replace("%x, %y", "%x, %nope")
        with pytest.raises(JsonRpcException, check=is_outdated):
            await asyncio.wrap_future(outdated)
        assert "invalid-ir" in codes(await buffer.diagnostics())
        place = types.DefinitionParams(**buffer.at("%x", after="mulf"))
        assert (await editor.text_document_definition_async(place)).range == buffer.range_of("%x")

        await editor.until(lambda: any(editor.progress_reports.values()))
        editor.worker.resume()
        assert codes(await buffer.final_diagnostics()) == ["invalid-ir"]
        for reports in editor.progress_reports.values():
            assert (reports[0].kind, reports[-1].kind) == ("begin", "end")


async def test_a_killed_worker_is_replaced_and_its_requests_are_answered():
    async with started(MINIMAL, allowed_log=REPLACED) as editor:
        buffer = editor.open(kernels.FORWARDED)
        assert await buffer.diagnostics() == []
        first = editor.worker
        first.suspend()
        buffer.replace("%b[%i]", "%b[%i + 1]")
        hover = editor.text_document_hover(types.HoverParams(**buffer.at("affine.load")))
        await editor.text_document_folding_range_async(types.FoldingRangeParams(buffer.id))
        first.kill()
        assert "%a" in (await asyncio.wrap_future(hover)).contents.value
        assert codes(await buffer.final_diagnostics()) == ["out-of-bounds"]
        assert editor.worker.pid != first.pid


async def test_a_worker_that_has_grown_is_renewed_in_a_pause_and_nothing_shows(tmp_path):
    leak = f"globals()['leak'] = b'x' * {2 * MIN_GROWTH}"
    async with started(
        RICH, env=with_trap(tmp_path, leak) | {"AFFINE_LSP_PATIENCE": "3"}
    ) as editor:
        buffer = editor.open(kernels.REDUNDANT)
        await buffer.final_diagnostics()
        first = editor.worker
        await asyncio.sleep(3 + 12 * TICK_SECONDS)  # a first pause, in which it is measured
        buffer.replace("%x, %y", "%x, %y // trap\n")
        await buffer.final_diagnostics()
        buffer.replace("// trap", "")
        for _ in range(MIN_EDITS // 2):
            buffer.replace("%x, %y", "%y, %x")
            buffer.replace("%y, %x", "%x, %y")
        await buffer.final_diagnostics()
        published = len(editor.published)
        await asyncio.to_thread(first.wait, SECONDS)
        assert "%a" in (await buffer.hover("affine.load")).contents.value
        assert len(editor.published) == published
        buffer.replace("%b[%i]", "%b[%i + 1]")
        assert codes(await buffer.final_diagnostics()) == ["redundant-load", "out-of-bounds"]


@pytest.mark.parametrize(
    ("edits", "growth", "is_due"),
    [(MIN_EDITS, MIN_GROWTH, True), (0, 9 * MIN_GROWTH, False), (9 * MIN_EDITS, 0, False)],
)
def test_renewal_takes_both_edits_and_growth(edits, growth, is_due):
    memory = MemoryGrowth(edits)
    for size in (MIN_GROWTH, MIN_GROWTH + growth):
        memory.note_pause(size)
    assert memory.calls_for_renewal(size) == is_due


@pytest.mark.parametrize(
    ("trap", "how"),
    [("os.kill(os.getpid(), 9)", "crashed with signal 9"), ("time.sleep(999)", "took more than")],
)
async def test_a_nest_that_stops_the_worker_is_skipped_until_it_is_edited(tmp_path, trap, how):
    env = with_trap(tmp_path, trap) | {"AFFINE_LSP_PATIENCE": "2"}
    async with started(RICH, env=env, allowed_log=REPLACED) as editor:
        buffer = editor.open(kernels.many_nests(3).replace("%b1[%i]", "%b1[%i] // trap\n"))
        found = await buffer.final_diagnostics()
        assert codes(found) == ["redundant-load", "analysis-skipped", "redundant-load"]
        assert buffer.covered(found[1].range) == "affine.for"
        assert how in found[1].message
        assert (await buffer.hover("%a1[")).contents.value == found[1].message
        assert not await buffer.actions("affine.load", after="%a1[")
        buffer.replace("// trap", "")
        assert codes(await buffer.final_diagnostics()) == ["redundant-load"] * 3


async def test_a_file_that_keeps_stopping_workers_gets_errors_only(tmp_path):
    code = """
        from affine_lsp.ir.document import Document
        real = Document.__init__
        Document.__init__ = lambda *given: os._exit(1) if "// trap" in given[1] else real(*given)
    """
    env = with_patched_worker(tmp_path, code)
    async with started(MINIMAL, env=env, allowed_log=REPLACED) as editor:
        buffer = editor.open("// trap\n" + kernels.BROKEN)
        assert codes(await buffer.final_diagnostics()) == ["analysis-skipped", "invalid-ir"]
        assert await buffer.hover("affine.load") is None
        with pytest.raises(JsonRpcException, match=r"crashed with .*, again and again"):
            await editor.ask("affineLsp/previewFix", {"textDocument": {"uri": buffer.uri}})
        assert codes(await editor.open(kernels.REDUNDANT).final_diagnostics()) == ["redundant-load"]
        buffer.replace("// trap", "")
        assert codes(await buffer.final_diagnostics()) == ["invalid-ir"]


async def test_without_a_worker_errors_are_still_published(tmp_path):
    env = with_patched_worker(tmp_path, "os._exit(1)")
    async with started(MINIMAL, env=env, allowed_log=REPLACED) as editor:
        buffer = editor.open(kernels.BROKEN)
        assert codes(await buffer.final_diagnostics()) == ["analysis-skipped", "invalid-ir"]
        buffer.replace("%nope", "%y")
        assert codes(await buffer.final_diagnostics()) == ["analysis-skipped"]
        (shown,) = editor.messages
        assert "the analysis process does not start" in shown.message


async def test_a_failing_analysis_is_logged_and_costs_only_its_nest(tmp_path):
    async with started(MINIMAL, env=with_trap(tmp_path, "1 / 0"), allowed_log="") as editor:
        buffer = editor.open(kernels.many_nests(3).replace("%b1[%i]", "%b1[%i] // trap\n"))
        assert codes(await buffer.final_diagnostics()) == [
            *("redundant-load", "analysis-skipped", "redundant-load")
        ]
        await editor.until(lambda: "ZeroDivisionError" in "".join(editor.log))


async def test_a_nest_that_exhausts_the_budget_is_skipped_and_the_rest_goes_on():
    async with started(RICH, env={"AFFINE_LSP_PATIENCE": str(SECONDS)}) as editor:
        buffer = editor.open(kernels.too_hard_for_isl() + kernels.REDUNDANT)
        *skipped, last = await buffer.final_diagnostics()
        assert (set(codes(skipped)), last.code) == ({"analysis-skipped"}, "redundant-load")
        assert "budget" in skipped[0].message
        assert "%m" in (await buffer.hover("%m[")).contents.value


@pytest.mark.parametrize("ending", ["server killed", "editor killed", "input closed"])
def test_no_process_outlives_the_server(tmp_path, ending):
    env = os.environ | with_trap(tmp_path, "print('stuck', flush=True); time.sleep(999)")
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with (
        subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as editor,
        subprocess.Popen(SERVE, env=env, **pipes) as server,
    ):
        try:
            params = {"processId": editor.pid, "capabilities": {}}
            send(server, id=1, method="initialize", params=params)
            text = kernels.REDUNDANT.replace(": f32", ": f32 // trap")
            item = {"uri": "untitled:k", "languageId": "mlir", "version": 1, "text": text}
            send(server, method="textDocument/didOpen", params={"textDocument": item})
            assert server.stderr.readline() == b"stuck\n"
            assert len(psutil.Process(server.pid).children()) == 1
            if ending == "server killed":
                server.kill()
            elif ending == "editor killed":
                editor.kill()
                editor.wait()
            else:
                server.stdin.close()
            assert server.wait(SECONDS) != 0
            assert server.stderr.read() == b""  # which ends only when the worker has ended too
        finally:
            server.kill()
            editor.kill()
