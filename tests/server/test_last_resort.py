"""The worker's clock stops only what nothing else does, and never in silence."""

from types import SimpleNamespace

import psutil
import pytest
from pygls.exceptions import JsonRpcException

from affine_lsp.server.process import WorkerProcess
from tests.server import kernels
from tests.server.editor import RICH, codes, started
from tests.server.patches import REPLACED, with_trap


async def test_a_stopped_nest_is_reported_past_the_limit_and_in_the_panel(tmp_path):
    env = with_trap(tmp_path, "while True: pass") | {"AFFINE_LSP_PATIENCE": "1"}
    options = {"maxDiagnostics": 2}
    async with started(RICH, options=options, env=env, allowed_log=REPLACED) as editor:
        buffer = editor.open(kernels.many_nests(9).replace("%b8[%i]", "%b8[%i] // trap\n"))
        found = await buffer.final_diagnostics()
        assert codes(found) == ["analysis-skipped", "redundant-load", "analysis-skipped"]
        assert "took more than 1 s" in found[-1].message
        position = {"line": found[-1].range.start.line, "character": 4}
        params = {"textDocument": {"uri": buffer.uri}, "position": position}
        with pytest.raises(JsonRpcException, match="took more than 1 s"):
            await editor.ask("affineLsp/dependences", params)


@pytest.mark.parametrize(
    ("status", "share"), [(psutil.STATUS_RUNNING, 0.125), (psutil.STATUS_SLEEPING, 1)]
)
def test_only_waiting_for_a_processor_is_not_held_against_the_worker(monkeypatch, status, share):
    times = SimpleNamespace(user=5.0, system=1.0)
    monkeypatch.setattr(psutil.Process, "status", lambda _: status)
    monkeypatch.setattr(psutil.Process, "cpu_times", lambda _: times)
    worker = WorkerProcess()
    try:
        assert worker.own_share_of(1) == 1
        times.user += 0.125
        assert worker.own_share_of(1) == share
    finally:
        worker.stop()
