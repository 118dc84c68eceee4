"""Runs compilers and kernels under limits of time and memory, and leaves none of them running."""

import os
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from affine_lsp.measure.errors import BenchError

_POLL_SECONDS = 0.1
_SIGNAL_NAMES = {each.value: each.name for each in signal.Signals}
_MAX_LOG = 2**16  # This many bytes of a program's complaints are read.


def _half_of_memory() -> int:
    return psutil.virtual_memory().total // 2


@dataclass(frozen=True)
class Limits:
    """Each holds for one process, with its children."""

    run_seconds: float = 60  # One call of a kernel may take this long.
    build_seconds: float = 600
    memory: int = field(default_factory=_half_of_memory)  # It is in bytes.


class ProcessFailed(BenchError):
    """The message is a phrase that follows the program's name, such as "crashed with SIGSEGV"."""

    def __init__(self, message: str, log: str = "", signal_name: str = "") -> None:
        super().__init__(message)
        self.log, self.signal_name = log, signal_name


def _resident_bytes(pid: int) -> int:
    with suppress(psutil.Error):
        parent = psutil.Process(pid)
        return sum(each.memory_info().rss for each in (parent, *parent.children(recursive=True)))
    return 0


@dataclass(frozen=True)
class Runner:
    """It may be used from several threads at once."""

    folder: Path  # The programs run here, and keep their temporary files here.
    memory: int
    stopped: threading.Event = field(default_factory=threading.Event)  # Set it to end them all.

    def run(
        self, command: Sequence[str | Path], seconds: float, variables: Mapping[str, str] = {}
    ) -> None:
        """Raises `ProcessFailed` unless the program ends well. No shell reads the command."""
        if self.stopped.is_set():
            raise ProcessFailed("was stopped")
        with tempfile.TemporaryFile(dir=self.folder) as log:
            try:
                process = subprocess.Popen(
                    command,
                    cwd=self.folder,
                    env={**os.environ, "TMPDIR": str(self.folder), **variables},
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.DEVNULL,
                    stderr=log,
                    process_group=0,
                )
            except OSError as error:
                raise ProcessFailed(f"cannot be started ({error.strerror})") from None
            try:
                status = self._wait(process, seconds)
            finally:
                with suppress(ProcessLookupError, PermissionError):  # All of the group has ended.
                    os.killpg(process.pid, signal.SIGKILL)
                process.wait()
            log.seek(0)
            complaints = log.read(_MAX_LOG).decode(errors="replace")
        if status < 0:
            name = _SIGNAL_NAMES.get(-status, f"signal {-status}")
            raise ProcessFailed(f"crashed with {name}", complaints, name)
        if status:
            raise ProcessFailed(f"exited with status {status}", complaints)

    def _wait(self, process: "subprocess.Popen[bytes]", seconds: float) -> int:
        deadline = time.monotonic() + seconds
        while not self.stopped.is_set():
            with suppress(subprocess.TimeoutExpired):
                return process.wait(_POLL_SECONDS)
            if time.monotonic() > deadline:
                raise ProcessFailed(f"did not finish within the limit of {seconds:g} s")
            if _resident_bytes(process.pid) > self.memory:
                raise ProcessFailed(f"went past the memory limit of {self.memory // 2**20} MiB")
        raise ProcessFailed("was stopped")


def limits_of(run_seconds: float | None, memory_mib: int | None) -> Limits:
    """Returns the default limits, with those replaced that are given."""
    usual = Limits()
    memory = memory_mib * 2**20 if memory_mib else usual.memory
    return Limits(run_seconds or usual.run_seconds, usual.build_seconds, memory)
