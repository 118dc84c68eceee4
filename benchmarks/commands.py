"""`check` and `fix` against mlir-opt's three passes and against themselves, start-up included."""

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
COMMANDS = {
    "check": (*_OURS, "check", "--fail-on", "never", "-"),
    "fix": (*_OURS, "fix", "--assume-distinct-arguments", "-"),
}
_LAUNCHER = Path(__file__).with_name("launcher.py")
_PASSES = ("-affine-loop-fusion", "-affine-scalrep", "-normalize-memrefs")
_MAX_SECONDS = 600
_LONG_SECONDS = 10  # a longer run averages out the noise by itself
_MAX_GROWTH = 12  # for ten times the input
_WEIGHTS_MEGABYTES = 40


class Usage(NamedTuple):
    seconds: float
    processor_seconds: float  # of all its processes
    megabytes: float
    skips: float  # how often it says that a limit stopped it


def _usage(command: Sequence[str], text: str) -> Usage:
    with TemporaryDirectory() as folder:
        source, report = Path(folder, "input.mlir"), Path(folder, "usage")
        source.write_text(text, encoding="utf-8")
        launch = (sys.executable, _LAUNCHER, report, str(_MAX_SECONDS), *command)
        with source.open("rb") as stdin:
            done = subprocess.run(launch, stdin=stdin, capture_output=True, check=True)
        seconds, processor_seconds, megabytes = map(float, report.read_text("ascii").split())
    skips = (done.stdout + done.stderr).count(b" was skipped here")
    return Usage(seconds, processor_seconds, megabytes, skips)


@dataclass
class Stopwatch:
    mlir_opt: str | None
    repeats: int
    _medians: dict[tuple[Sequence[str], str], Usage] = field(default_factory=dict)

    def _median(self, command: Sequence[str], text: str) -> Usage:
        if (command, text) not in self._medians:
            runs = [_usage(command, text)]
            if runs[0].processor_seconds < _LONG_SECONDS:
                runs += [_usage(command, text) for _ in range(self.repeats - 1)]
            self._medians[command, text] = Usage(*map(median, zip(*runs)))
        return self._medians[command, text]

    def _alone(self, name: str, text: str) -> Usage:
        return self._median((*COMMANDS[name], "--jobs", "1"), text)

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
        """In processor time, with one job. Each text is ten times the one before."""
        for (small, fewer), (large, more) in pairwise(zip(texts, labels or map(_size, texts))):
            before, after = self._alone(name, small), self._alone(name, large)
            note = f"against {fewer}" + f"; {after.skips:.0f} skipped" * bool(after.skips)
            seconds = after.processor_seconds, before.processor_seconds
            yield Row(f"{name}, {more}", "s", *seconds, _MAX_GROWTH, note=note)

    def growth(self, shape: Growing) -> Iterator[Row]:
        texts = [shape.generate(shape.small), shape.generate(10 * shape.small)]
        for name in COMMANDS:
            labels = [str(shape.small), f"{10 * shape.small:,} {shape.description}"]
            yield from self.scaling(name, texts, labels)

    def large_constant(self) -> Iterator[Row]:
        texts = weights(0), weights(_WEIGHTS_MEGABYTES)
        for name in COMMANDS:
            bare, heavy = (self._alone(name, text) for text in texts)
            measure = f"{name}, below {_WEIGHTS_MEGABYTES} MB of weights"
            seconds = heavy.processor_seconds, bare.processor_seconds
            yield Row(measure, "s", *seconds, 3, note="against none")
            more = heavy.megabytes - bare.megabytes
            yield Row(f"{measure}: more memory", "MB", more, max_amount=250)

    def tiling(self) -> Iterator[Row]:
        for name in COMMANDS:
            used = self._alone(name, tiled_layer(2))
            note = f"in {used.processor_seconds:.1f} s"
            yield Row(f"{name}, twice-tiled code", "skipped", used.skips, max_amount=1, note=note)


def _size(text: str) -> str:
    return f"{len(text.splitlines()):,} lines"
