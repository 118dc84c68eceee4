import os
import subprocess
import sys
from dataclasses import dataclass

import pytest

from tests.cli.forked import run_forked

COMMAND = [sys.executable, "-m", "affine_lsp"]


@dataclass(frozen=True)
class Run:
    status: int
    out: str
    err: str


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The current folder, and a way to write files into it byte for byte."""
    monkeypatch.chdir(tmp_path)

    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def run(folder):
    """Runs a command. Only a limit, or a variable for Python itself, needs a new interpreter."""

    def command(*arguments, stdin="", env=None, cwd=".", preexec_fn=None):
        inherited = {name: value for name, value in os.environ.items() if "COLOR" not in name}
        options = {"env": inherited | (env or {}), "cwd": cwd, "timeout": 120}
        if preexec_fn or any(name.startswith("PYTHON") for name in env or {}):
            line = [*COMMAND, *arguments]
            done = subprocess.run(
                line, input=stdin.encode(), capture_output=True, preexec_fn=preexec_fn, **options
            )
        else:
            done = run_forked(arguments, stdin.encode(), **options)
        result = Run(done.returncode, done.stdout.decode(), done.stderr.decode())
        assert "Traceback" not in result.err
        assert "internal error" not in result.err
        return result

    return command
