"""Runs the command line in a process of its own, without the half second that its imports take.

The process is a fork of a server that has only imported the commands. So it starts with no
cached result, as a real one does.
"""

import multiprocessing
import os
import pkgutil
import subprocess
import sys
import tempfile
from pathlib import Path

import affine_lsp.cli
from affine_lsp.cli.main import main

_CONTEXT = multiprocessing.get_context("forkserver")
_COMMANDS = pkgutil.iter_modules(affine_lsp.cli.__path__, "affine_lsp.cli.")
_CONTEXT.set_forkserver_preload([module.name for module in _COMMANDS])


def _become_the_command(arguments, streams, env, cwd):
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    tempfile.tempdir = None  # It is looked up in the new environment.
    for number, stream in enumerate(streams):
        os.dup2(os.open(stream, os.O_RDWR), number)
    sys.stdin = os.fdopen(0)
    sys.argv = ["affine-lsp", *arguments]
    main()


def run_forked(arguments, stdin, env, cwd, timeout):
    with tempfile.TemporaryDirectory() as folder:
        streams = [Path(folder, name) for name in ("stdin", "stdout", "stderr")]
        for stream, content in zip(streams, (stdin, b"", b"")):
            stream.write_bytes(content)
        job = (list(map(str, arguments)), streams, env, os.path.abspath(cwd))
        process = _CONTEXT.Process(target=_become_the_command, args=job)
        process.start()
        process.join(timeout)
        if process.exitcode is None:
            process.kill()
            process.join()
            raise subprocess.TimeoutExpired(arguments, timeout)
        _, out, err = (stream.read_bytes() for stream in streams)
    return subprocess.CompletedProcess(arguments, process.exitcode, out, err)
