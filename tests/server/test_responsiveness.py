"""Work that never ends holds up no other file, and stops when it is cancelled.

No test here reads a clock: an answer that comes at all has overtaken the endless work.
"""

import asyncio
import itertools

import psutil
import pytest
import pytest_asyncio
from lsprotocol import types
from lsprotocol.converters import get_converter
from pygls.exceptions import JsonRpcException, JsonRpcRequestCancelled

from affine_lsp.polyhedral.budget import between_steps, budget, next_step
from affine_lsp.server.worker.helper import Helper, HelperLost
from tests.server import kernels
from tests.server.editor import RICH, SECONDS, codes, is_outdated, started
from tests.server.patches import with_patched_worker

in_shared_loop = pytest.mark.asyncio(loop_scope="module")
# In a file with `// endless NAME`, that function says which process runs it, and never returns.
TRAPS = """
    from affine_lsp.polyhedral.budget import budget, next_step
    from affine_lsp.server.worker import adviser, answers

    def trap(module, name, takes_steps=False):
        real = getattr(module, name)
        def trapped(*given):
            text = "".join(getattr(each, "text", "") for each in given)
            if f"// crash {name}" in text:
                os._exit(1)
            if f"// endless {name}" not in text:
                return real(*given)
            print(f"endless {os.getpid()}", file=sys.stderr, flush=True)
            if name == "run_batch":
                for done in (1, 2, 1, 2):
                    given[-1](done, 2)
            while True:
                time.sleep(0.01)
                if takes_steps:
                    with budget():
                        next_step()
        setattr(module, name, trapped)

    for name in "actions_in panel_at steps_at try_step run_batch verdicts_between".split():
        trap(answers, name)
    trap(answers, "hover_at", takes_steps=True)
    trap(answers, "hints_in", takes_steps=True)
    trap(adviser, "advice_in", takes_steps=True)
"""
PLACE = {"line": 2, "character": 4}
RANGE = {"start": PLACE, "end": PLACE}
REQUESTS = {
    "actions_in": ("textDocument/codeAction", {"range": RANGE, "context": {"diagnostics": []}}),
    "panel_at": ("affineLsp/dependences", {"position": PLACE}),
    "steps_at": ("affineLsp/steps", {"position": PLACE}),
    "try_step": ("affineLsp/previewStep", {"position": PLACE, "step": "unroll=2"}),
    "run_batch": ("affineLsp/previewFix", {"only": ["optimize"]}),
    "verdicts_between": ("affineLsp/verify", {"before": kernels.REDUNDANT}),
    "hover_at": ("textDocument/hover", {"position": PLACE}),
    "hints_in": ("textDocument/inlayHint", {"range": RANGE}),
}
IN_WORKER = ("hover_at", "hints_in")
_numbers = itertools.count()


def trapped_editor(folder):
    env = with_patched_worker(folder, TRAPS) | {"AFFINE_LSP_PATIENCE": str(10 * SECONDS)}
    return started(RICH, env=env, allowed_log="^endless|crashed")


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def editor(tmp_path_factory):
    async with trapped_editor(tmp_path_factory.mktemp("traps")) as started_editor:
        yield started_editor


def request(buffer, name):
    method, params = REQUESTS[name]
    number = f"endless-{next(_numbers)}"
    params = params | {"textDocument": {"uri": buffer.uri}}
    if standard := types.METHOD_TO_TYPES.get(method):
        params = get_converter().structure(params, standard[2])
    future = buffer.editor.protocol.send_request(method, params, msg_id=number)
    return number, asyncio.wrap_future(future)


async def start_endless(editor, name):
    """Returns the file, the request's id and its future, and the process that is stuck on it."""
    buffer = editor.open(f"// endless {name}\n{kernels.REDUNDANT}")
    await buffer.final_diagnostics()
    logged = len(editor.log)
    number, future = request(buffer, name)
    (line,) = await editor.until(lambda: editor.log[logged:])
    return buffer, number, future, psutil.Process(int(line.split()[1]))


async def answers_hover(buffer):
    hover = await asyncio.wait_for(buffer.hover("affine.load"), SECONDS)
    return "%a" in hover.contents.value


async def has_ended(process):
    async with asyncio.timeout(SECONDS):
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            await asyncio.sleep(0.01)
    return True


@in_shared_loop
@pytest.mark.parametrize("name", REQUESTS)
async def test_another_file_is_served_meanwhile_and_cancelling_ends_the_work(editor, name):
    other = editor.open(kernels.REDUNDANT)
    buffer, number, future, process = await start_endless(editor, name)
    assert await answers_hover(other)
    assert await asyncio.wait_for(other.actions("affine.load", "%y"), SECONDS)
    assert name in IN_WORKER or await answers_hover(buffer)
    assert not future.done()
    editor.cancel_request(types.CancelParams(number))
    with pytest.raises(JsonRpcRequestCancelled):
        await future
    assert name in IN_WORKER or await has_ended(process)
    _, later = request(buffer, "steps_at" if name == "panel_at" else "panel_at")
    assert await asyncio.wait_for(later, SECONDS)


@in_shared_loop
@pytest.mark.parametrize("name", ["run_batch", "hover_at"])
async def test_an_edit_ends_the_work_too(editor, name):
    buffer, _, future, process = await start_endless(editor, name)
    buffer.replace("%b[%i]", "%b[%i + 1]")
    with pytest.raises(JsonRpcException, check=is_outdated):
        await future
    assert codes(await buffer.final_diagnostics()) == ["redundant-load", "out-of-bounds"]
    assert name in IN_WORKER or await has_ended(process)


@in_shared_loop
async def test_a_long_request_shows_a_bar_that_moves_forward_and_can_cancel_it(editor):
    reports = editor.progress_reports
    earlier = set(reports)
    _, _, future, process = await start_endless(editor, "run_batch")

    def bars():
        begun = (token for token in reports.keys() - earlier if reports[token])
        return [token for token in begun if reports[token][0].title == "Preparing the changes"]

    (token,) = await editor.until(bars)
    await editor.until(lambda: reports[token][-1].percentage == 13)  # after a pass and a half
    editor.window_work_done_progress_cancel(types.WorkDoneProgressCancelParams(token))
    with pytest.raises(JsonRpcRequestCancelled):
        await future
    assert reports[token][-1].kind == "end"
    assert await has_ended(process)


@in_shared_loop
async def test_a_request_that_crashes_costs_only_itself(editor):
    buffer = editor.open(f"// crash run_batch\n{kernels.REDUNDANT}")
    worker = editor.worker
    with pytest.raises(JsonRpcException, match="the analysis crashed with status 1"):
        await request(buffer, "run_batch")[1]
    assert await answers_hover(buffer)
    assert editor.worker == worker
    await editor.until(lambda: "crashed" in editor.log[-1])


async def test_only_the_actions_on_a_loop_cost_a_helper(tmp_path):
    async with trapped_editor(tmp_path) as editor:
        buffer = editor.open(kernels.REDUNDANT)
        assert await buffer.actions("affine.load", "%y")
        assert not editor.worker.children()
        assert await buffer.actions("affine.for")
        assert editor.worker.children()


async def test_an_endless_background_analysis_holds_up_no_hover_in_another_file(tmp_path):
    async with trapped_editor(tmp_path) as editor:
        other = editor.open(kernels.REDUNDANT)
        await other.final_diagnostics()
        editor.open(f"// endless advice_in\n{kernels.REDUNDANT}")
        await editor.until(lambda: editor.log)
        other.replace("%x, %y", "%y, %x")
        assert await answers_hover(other)


async def test_hovers_in_another_file_do_not_keep_a_report_from_finishing(tmp_path):
    slow_wording = """
        from affine_lsp.server.worker import adviser
        real = adviser.advice_in
        adviser.advice_in = lambda *given: time.sleep(0.01) or real(*given)
    """
    async with started(RICH, env=with_patched_worker(tmp_path, slow_wording)) as editor:
        other = editor.open(kernels.REDUNDANT)
        analysis = asyncio.ensure_future(editor.open(kernels.many_nests(50)).final_diagnostics())
        while not analysis.done():
            assert await answers_hover(other)
        assert codes(await analysis).count("redundant-load") == 50


def test_a_helper_that_stalls_is_ended(monkeypatch):
    def spin(helper):
        helper.renew_patience()
        while True:
            pass

    monkeypatch.setenv("AFFINE_LSP_PATIENCE", "0.01")
    with pytest.raises(HelperLost, match="took more than"):
        Helper(spin, 0).receive()


def test_what_runs_between_steps_is_not_charged_to_the_question():
    def spent_with(interjection):
        between_steps(interjection)
        try:
            with budget() as account:
                next_step()
                next_step()
        finally:
            between_steps(None)
        return account.spent

    def other_work():
        between_steps(None)
        next_step()

    calls = []
    assert spent_with(lambda: calls.append(1)) == spent_with(other_work) == spent_with(None)
    assert calls
