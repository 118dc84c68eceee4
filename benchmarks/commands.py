"""Times the commands against mlir-opt's three passes and against themselves, with start-up."""

import subprocess
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks.rows import Row
from benchmarks.shapes import Growing, tiled_layer, weights

_OURS = (sys.executable, "-m", "affine_lsp")
_DISTINCT = "--assume-distinct-arguments"
COMMANDS = {
    "check": (*_OURS, "check", "--fail-on", "never", "-"),
    "fix": (*_OURS, "fix", _DISTINCT, "-"),
    "optimize": (*_OURS, "optimize", _DISTINCT, "-"),
}
_OTHER_COMMANDS = {
    "deps": (*_OURS, "deps", "-"),
    "format": (*_OURS, "format", "-"),
    "optimize, arguments undeclared": (*_OURS, "optimize", "--jobs", "1", "-"),
}
_OPTIMIZED = "optimized.mlir"
_VERIFY = (*_OURS, "verify", _DISTINCT, "-", _OPTIMIZED)
_UNDECIDED = 3  # The status of `verify`.
_LAUNCHER = Path(__file__).with_name("launcher.py")
_PASSES = ("-affine-loop-fusion", "-affine-scalrep", "-normalize-memrefs")
_MAX_SECONDS = 600
_LONG_SECONDS = 10  # A longer run averages out the noise by itself.
_MAX_GROWTH = 12  # For ten times the input.
_WEIGHTS_MEGABYTES = 40


class Usage(NamedTuple):
    seconds: float
    processor_seconds: float  # Of all its processes.
    megabytes: float
    skips: int  # How often it says that a limit stopped it.
    is_undecided: bool
    output: str


def _usage(command: Sequence[str], text: str, optimized: str) -> Usage:
    with TemporaryDirectory() as folder:
        source, report = Path(folder, "input.mlir"), Path(folder, "usage")
        source.write_text(text, encoding="utf-8")
        other = Path(folder, _OPTIMIZED)
        other.write_text(optimized, encoding="utf-8")
        words = [str(other) if word == _OPTIMIZED else word for word in command]
        launch = (sys.executable, str(_LAUNCHER), str(report), str(_MAX_SECONDS), *words)
        with source.open("rb") as stdin:
            done = subprocess.run(
                launch, stdin=stdin, capture_output=True, encoding="utf-8", check=False
            )
        if done.returncode != _UNDECIDED:
            done.check_returncode()
        seconds, processor_seconds, megabytes = map(float, report.read_text("ascii").split())
    skips = (done.stdout + done.stderr).count(" was skipped here")
    is_undecided = done.returncode == _UNDECIDED
    return Usage(seconds, processor_seconds, megabytes, skips, is_undecided, done.stdout)


@dataclass
class Stopwatch:
    mlir_opt: str | None
    repeats: int
    _medians: dict[tuple[Sequence[str], str], Usage] = field(default_factory=dict)

    def _median(self, command: Sequence[str], text: str, optimized: str = "") -> Usage:
        if (command, text) not in self._medians:
            runs = [_usage(command, text, optimized)]
            if runs[0].processor_seconds < _LONG_SECONDS:
                runs += [_usage(command, text, optimized) for _ in range(self.repeats - 1)]
            self._medians[command, text] = runs[0]._replace(
                seconds=median(run.seconds for run in runs),
                processor_seconds=median(run.processor_seconds for run in runs),
                megabytes=median(run.megabytes for run in runs),
            )
        return self._medians[command, text]

    def _alone(self, name: str, text: str) -> Usage:
        """Runs a command with one job. `verify` compares the text with what `optimize` makes."""
        if name == "verify":
            return self._median(_VERIFY, text, self._alone("optimize", text).output)
        return self._median(_OTHER_COMMANDS.get(name) or (*COMMANDS[name], "--jobs", "1"), text)

    def in_affine_loops(self, text: str) -> str:
        """Lowers the linalg ops of a bufferized model."""
        assert self.mlir_opt is not None
        return _usage((self.mlir_opt, "-convert-linalg-to-affine-loops"), text, "").output

    def against_passes(self, name: str, text: str, target: float | None = None) -> Row:
        measure, ours = f"{name}, {_size(text)}", self._median(COMMANDS[name], text)
        if self.mlir_opt is None:
            return Row(measure, "s", ours.seconds)
        try:
            peer = self._median((self.mlir_opt, *_PASSES), text)
        except subprocess.CalledProcessError:
            return Row(measure, "s", ours.seconds, note="mlir-opt fails on this file")
        note = (
            f"processor time: {ours.processor_seconds:.1f} s against {peer.processor_seconds:.1f}"
        )
        return Row(measure, "s", ours.seconds, peer.seconds, target, note=note)

    def scaling(self, name: str, texts: Sequence[str], labels: Sequence[str] = ()) -> Iterator[Row]:
        """Compares processor times with one job. Each text is ten times the one before."""
        for (small, fewer), (large, more) in pairwise(zip(texts, labels or map(_size, texts))):
            before, after = self._alone(name, small), self._alone(name, large)
            notes = [f"against {fewer}"]
            if after.skips:
                notes.append(f"{after.skips} skipped")
            if after.is_undecided:
                notes.append("undecided")
            if (printed := len(after.output) / max(len(before.output), 1)) > _MAX_GROWTH:
                notes.append(f"prints {printed:.0f} times as much")
            seconds = after.processor_seconds, before.processor_seconds
            yield Row(f"{name}, {more}", "s", *seconds, _MAX_GROWTH, note="; ".join(notes))

    def growth(self, shape: Growing) -> Iterator[Row]:
        texts = [shape.generate(shape.small), shape.generate(10 * shape.small)]
        for name in (*COMMANDS, *_OTHER_COMMANDS, "verify"):
            labels = [str(shape.small), f"{10 * shape.small:,} {shape.description}"]
            yield from self.scaling(name, texts, labels)

    def large_constant(self) -> Iterator[Row]:
        texts = weights(0), weights(_WEIGHTS_MEGABYTES)
        for name in COMMANDS:
            bare, heavy = (self._alone(name, text) for text in texts)
            measure = f"{name}, below {_WEIGHTS_MEGABYTES} MB of weights"
            seconds = heavy.processor_seconds, bare.processor_seconds
            yield Row(measure, "s", *seconds, 3, note="against none")
            more, most = heavy.megabytes - bare.megabytes, 3 * _WEIGHTS_MEGABYTES
            yield Row(f"{measure}: more memory", "MB", more, max_amount=most)

    def tiling(self) -> Iterator[Row]:
        for name in COMMANDS:
            used = self._alone(name, tiled_layer(2))
            note = f"in {used.processor_seconds:.1f} s"
            yield Row(f"{name}, twice-tiled code", "skipped", used.skips, max_amount=1, note=note)


def _size(text: str) -> str:
    return f"{len(text.splitlines()):,} lines"
