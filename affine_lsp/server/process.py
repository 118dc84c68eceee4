"""Handles the worker as the operating system sees it: a child, a socket and a few shared bytes."""

import mmap
import os
import signal
import socket
import struct
import subprocess
import sys
import tempfile
from typing import NamedTuple

_LAYOUT = struct.Struct("4q")
_STALL_SECONDS = 30
_EXIT_SECONDS = 1
_CHARACTERS_A_SECOND = 500_000
WHOLE_FILE_FACTOR = 6  # A step that may go through all of a file gets this many times as long.


def patience_for(characters: int) -> float:
    """Returns the seconds that one step may take in a file of this size.

    Budgets count work, and end an analysis long before this. It is the last resort.
    """
    seconds = float(os.environ.get("AFFINE_LSP_PATIENCE", _STALL_SECONDS))
    return seconds + characters / _CHARACTERS_A_SECOND


def crash_of(status: int) -> str:
    """Says how a process ended. A negative status is the number of a signal."""
    if status < 0:
        return f"crashed with signal {-status} ({signal.strsignal(-status)})"
    return f"crashed with status {status}"


class Activity(NamedTuple):
    """0 stands for none."""

    beats: int
    file: int
    nest: int  # This is the nest's fingerprint.
    request: int


class Heartbeat:
    """Says what the worker is doing. In shared memory, it costs no message and outlasts a crash."""

    def __init__(self, descriptor: int) -> None:
        self._memory = mmap.mmap(descriptor, _LAYOUT.size)
        self._beats = 0

    def beat(self, file: int = 0, nest: int = 0, request: int = 0) -> None:
        self._beats += 1
        _LAYOUT.pack_into(self._memory, 0, self._beats, file, nest, request)

    def read(self) -> Activity:
        return Activity(*_LAYOUT.unpack_from(self._memory))


class WorkerProcess:
    def __init__(self) -> None:
        self._processor_seconds = 0.0  # The worker had used this much when it was last asked.
        self.channel, far_end = socket.socketpair()
        with far_end, tempfile.TemporaryFile() as shared:
            shared.truncate(_LAYOUT.size)
            self.heartbeat = Heartbeat(shared.fileno())
            descriptors = (far_end.fileno(), shared.fileno())
            # The worker imports from where the server does, and never from the workspace.
            command = [sys.executable, "-P", "-m", "affine_lsp.server.worker"]
            self._child = subprocess.Popen(
                [*command, *map(str, (os.getpid(), *descriptors))],
                stdin=subprocess.DEVNULL,
                pass_fds=descriptors,
                env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            )

    def resident_bytes(self) -> int:
        import psutil  # The worker imports this module too, and has no use for it.

        try:
            return int(psutil.Process(self._child.pid).memory_info().rss)
        except psutil.NoSuchProcess:
            return 0  # The worker has gone, which the end of its socket reports.

    def own_share_of(self, seconds: float) -> float:
        """Returns how much of the last `seconds` it did not spend waiting for a processor.

        A busy machine must not change which nests are skipped.
        """
        import psutil

        try:
            process = psutil.Process(self._child.pid)
            is_runnable = process.status() == psutil.STATUS_RUNNING
            times = process.cpu_times()
        except psutil.NoSuchProcess:
            return 0
        used: float = times.user + times.system - self._processor_seconds
        self._processor_seconds += used
        return min(used, seconds) if is_runnable else seconds

    def ending(self) -> str:
        """Says how it ended, once its socket has closed."""
        try:
            return crash_of(self._child.wait(_EXIT_SECONDS))
        except subprocess.TimeoutExpired:
            return "crashed"

    def stop(self) -> None:
        self._child.kill()
        self._child.wait()
