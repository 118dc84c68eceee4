"""The bar on a terminal."""

import os
import pty
import re
import subprocess
import sys
from contextlib import suppress

import pytest

import affine_lsp
from affine_lsp.features.progress import over_passes
from benchmarks.model import model_text
from tests.server import kernels

# Each report is drawn before the work goes on, so that no clock decides what a test sees.
SCRIPT = """
import sys
from affine_lsp.cli import main, progress
advance = progress.ProgressBar.advance
def advance_and_draw(bar, fraction):
    advance(bar, fraction)
    print(bar._line(0), file=sys.stderr)
progress.ProgressBar.advance = advance_and_draw
main.main()
"""
SILENT_WORK = """
import sys
from affine_lsp.cli.progress import ProgressBar
assert "tqdm" not in sys.modules
with ProgressBar("Waiting"):
    input()
"""
XTERM = os.environ | {"TERM": "xterm"}


def rest_of(terminal):
    shown = b""
    with suppress(OSError), open(terminal, "rb", buffering=0) as stream:
        while chunk := stream.read(4096):
            shown += chunk
    return shown.decode()


@pytest.mark.parametrize(
    "arguments",
    ["check a.mlir", "fix a.mlir", "optimize a.mlir", "fix --jobs 1 .", "verify a.mlir b.mlir"],
)
def test_the_bar_only_moves_forward(folder, arguments):
    for name in ("a.mlir", "b.mlir"):
        folder(name, kernels.FUSABLE + kernels.REDUNDANT + kernels.DEAD_STORE)
    ours, theirs = pty.openpty()
    command = [sys.executable, "-c", SCRIPT, *arguments.split()]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=theirs, env=XTERM):
        os.close(theirs)
        percents = [int(number) for number in re.findall(r"(\d+)% \|", rest_of(ours))]
    assert percents == sorted(percents)
    assert len(set(percents)) >= 3


def test_work_that_reports_nothing_gets_a_bar_which_is_then_erased():
    ours, theirs = pty.openpty()
    command = [sys.executable, "-c", SILENT_WORK]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=theirs, env=XTERM) as process:
        os.close(theirs)
        assert os.read(ours, 4096).startswith(b"\rWaiting   0% |")
        process.communicate(b"\n")
    assert rest_of(ours).endswith("\r\x1b[K")


def test_a_pipe_gets_no_bar_and_loads_no_library():
    script = SILENT_WORK.replace("input()", "import time; time.sleep(1)")
    script += 'assert "tqdm" not in sys.modules'
    finished = subprocess.run([sys.executable, "-c", script], capture_output=True, env=XTERM)
    assert (finished.returncode, finished.stderr) == (0, b"")


def test_a_program_can_ask_for_the_percentages(folder, run):
    folder("a.mlir", kernels.FUSABLE + kernels.REDUNDANT + kernels.DEAD_STORE)
    done = run("verify", "a.mlir", "a.mlir", env={"AFFINE_LSP_PROGRESS": "1"})
    assert re.fullmatch(r"(progress: \d+%\n){2}", done.err)


def test_the_proof_about_one_function_moves_the_bar(folder, run):
    before = model_text(600)
    folder("before.mlir", before)
    folder("after.mlir", affine_lsp.fix(before, {"assume-distinct-arguments": True}))
    done = run("verify", "before.mlir", "after.mlir", env={"AFFINE_LSP_PROGRESS": "1"})
    assert done.status == 0
    assert done.err.count("progress: ") > 4


def test_every_pass_moves_the_fraction_and_none_completes_it():
    fractions = []
    progress = over_passes(fractions.append)
    for done in [1, 2, 3, 4] * 100:
        progress(done, 4)
    assert fractions == sorted(fractions)
    assert len(set(fractions[3::4])) == 100
    assert fractions[-1] < 1
