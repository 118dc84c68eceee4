"""The command as a citizen of the shell: signals, pipes, terminals and imports."""

import logging
import os
import pty
import signal
import subprocess
from functools import partial
from importlib.metadata import version
from signal import SIGINT, SIGKILL

import psutil
import pytest

from affine_lsp.cli.batch import FileBatch
from tests.cli.conftest import COMMAND
from tests.server import kernels

PIPES = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}


def test_version(run):
    assert run("--version").out == f"affine-lsp {version('affine-lsp')}\n"


def test_only_the_server_imports_pygls(run):
    imports = run("check", "-", stdin=kernels.FUSABLE, env={"PYTHONPROFILEIMPORTTIME": "1"}).err
    assert "islpy" in imports
    assert "pygls" not in imports
    assert "lsprotocol" not in imports


def test_a_closed_pipe_is_quiet(folder):
    folder("k.mlir", kernels.REDUNDANT)
    with subprocess.Popen([*COMMAND, "check", "k.mlir"], **PIPES) as command:
        command.stdout.close()
        assert command.stderr.read() == b""


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="no /dev/full")
def test_output_that_cannot_be_written_is_one_line(folder):
    folder("k.mlir", kernels.REDUNDANT)
    with open("/dev/full", "w") as full:
        done = subprocess.run([*COMMAND, "check", "k.mlir"], stdout=full, stderr=subprocess.PIPE)
    message = b"error: cannot write the output: No space left on device\n"
    assert (done.returncode, done.stderr) == (2, message)


@pytest.mark.parametrize(
    ("script", "status", "out", "err"),
    [
        ('"$@" fix - < k.mlir 2>&-', 0, kernels.FORWARDED, ""),
        ('"$@" check k.mlir >&-', 0, "", ""),
        ('"$@" check - <&-', 2, "", "error: <stdin>: Bad file descriptor\n"),
        ('"$@" check missing.mlir 2< k.mlir', 2, "", ""),
        (
            'mkdir gone; cd gone; rmdir ../gone; "$@" check - < /dev/null',
            2,
            "",
            "error: the current folder no longer exists\n",
        ),
    ],
    ids=["no stderr", "no stdout", "no stdin", "unwritable stderr", "no folder"],
)
def test_a_missing_stream_or_folder_is_no_crash(folder, script, status, out, err):
    folder("k.mlir", kernels.REDUNDANT)
    done = subprocess.run(["sh", "-c", script, "sh", *COMMAND], text=True, **PIPES)
    assert (done.returncode, done.stdout, done.stderr) == (status, out, err)


@pytest.mark.parametrize(("how", "jobs"), [(SIGINT, 1), (SIGINT, 2), (SIGKILL, 2)])
def test_a_signal_ends_every_process_and_leaves_files_whole(folder, how, jobs):
    first = folder("a.mlir", kernels.REDUNDANT)
    os.mkfifo("stuck.mlir")  # whoever reads it waits for ever
    fix = [*COMMAND, "fix", "--jobs", str(jobs), "a.mlir", "stuck.mlir"]
    listen = partial(signal.signal, SIGINT, signal.SIG_DFL)  # a background job ignores Ctrl-C
    with subprocess.Popen(fix, preexec_fn=listen, **PIPES) as command:
        assert b"Fixed a.mlir\n" in iter(command.stderr.readline, b"")
        assert len(psutil.Process(command.pid).children()) >= 2 * (jobs - 1)
        command.send_signal(how)
        _, rest = command.communicate(timeout=60)  # the pipes close with the last process
    assert rest.strip() == b""
    assert command.returncode in (128 + how, -how)  # a shell shows both alike
    assert first.read_text() == kernels.FORWARDED


def troubled_job(path, document, progress):
    if path == "dies.mlir":
        os.kill(os.getpid(), SIGKILL)
    if path == "raises.mlir":
        raise ValueError("odd\nvery odd")
    for _ in range(2 * (path == "logs.mlir")):
        logging.getLogger("affine_lsp").error("fusion failed", exc_info=KeyError("k"))
    return document.text


def test_trouble_with_one_file_is_one_line_and_spares_the_others(folder, capfd):
    names = ["a.mlir", "dies.mlir", "logs.mlir", "raises.mlir", "z.mlir"]
    for name in names:
        folder(name, name)
    batch = FileBatch(names, {}, jobs=2)
    assert [text for _, text in batch.run(troubled_job, "Testing")] == names[::2]
    dies, logs, raises = capfd.readouterr().err.splitlines()
    assert dies.startswith("error: dies.mlir: the process that analysed it died")
    assert logs.startswith("warning: logs.mlir: fusion failed (KeyError: 'k')")
    assert raises.startswith("error: raises.mlir: internal error (ValueError: odd)")
    assert batch.has_failed


def test_a_terminal_gets_colour(folder):
    folder("k.mlir", kernels.BROKEN)
    ours, theirs = pty.openpty()
    env = {name: value for name, value in os.environ.items() if "COLOR" not in name}
    subprocess.run([*COMMAND, "check", "k.mlir"], stdout=theirs, env=env | {"TERM": "xterm"})
    assert os.read(ours, 4096).startswith(b"\x1b[31m\x1b[1merror[invalid-ir]")
    os.close(ours)
    os.close(theirs)
