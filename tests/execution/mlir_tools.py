"""Finds and runs mlir-opt and mlir-runner."""

import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

OPT, RUNNER = "mlir-opt-22", "mlir-runner-22"


class ToolFailed(Exception):
    """A tool rejected its input, crashed or hung. The message is what it said."""


def runner_library() -> Path:
    runner = shutil.which(RUNNER)
    if runner is None:
        raise FileNotFoundError(f"{RUNNER} is not on PATH; it is in Debian's mlir-22-tools")
    folder = Path(runner).resolve().parent.parent / "lib"
    for library in sorted(folder.glob("libmlir_c_runner_utils.*")):
        return library
    raise FileNotFoundError(f"libmlir_c_runner_utils is not in {folder}")


def run_tool(command: Sequence[str], stdin: bytes, seconds: float) -> bytes:
    try:
        done = subprocess.run(command, input=stdin, capture_output=True, timeout=seconds)
    except subprocess.TimeoutExpired:
        raise ToolFailed(f"{command[0]} did not finish in {seconds:.0f} s") from None
    if done.returncode < 0:
        raise ToolFailed(f"{command[0]} died on signal {-done.returncode}")
    if done.returncode:
        raise ToolFailed(done.stderr.decode(errors="replace").partition("\n")[0])
    return done.stdout


def mlir_opt(text: str, flags: Sequence[str], seconds: float = 300) -> bytes:
    return run_tool([OPT, "--mlir-disable-threading", *flags], text.encode(), seconds)


def mlir_opt_each(texts: Sequence[str], flags: Sequence[str]) -> list[str]:
    """In one process, since starting it takes longer than a small file does."""
    marker = "// ----- the next text"
    splitting = [f"--split-input-file={marker}", f"--output-split-marker={marker}"]
    results = mlir_opt(f"\n{marker}\n".join(texts), [*flags, *splitting]).decode().split(marker)
    assert len(results) == len(texts)
    return results
