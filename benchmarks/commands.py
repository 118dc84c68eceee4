"""`check` and `fix` against mlir-opt's three passes, start-up included."""

import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import median

from benchmarks.rows import Row

_OURS = [sys.executable, "-m", "affine_lsp"]
_CHECK, _FIX = (*_OURS, "check", "--fail-on", "never", "-"), (*_OURS, "fix", "-")
_PASSES = ("-affine-loop-fusion", "-affine-scalrep", "-normalize-memrefs")
_PEER_SECONDS = 120
_LONG_SECONDS = 20  # a longer run averages out the noise by itself


def _seconds(command: Sequence[str], text: str, timeout: float | None = None) -> float:
    began = time.perf_counter()
    subprocess.run(command, input=text.encode(), capture_output=True, check=True, timeout=timeout)
    return time.perf_counter() - began


@dataclass
class Stopwatch:
    mlir_opt: str | None
    repeats: int
    _medians: dict[tuple[Sequence[str], str], float] = field(default_factory=dict)

    def _median(self, command: Sequence[str], text: str, timeout: float | None = None) -> float:
        if (command, text) not in self._medians:
            runs = [_seconds(command, text, timeout)]
            if runs[0] < _LONG_SECONDS:
                runs += [_seconds(command, text, timeout) for _ in range(self.repeats - 1)]
            self._medians[command, text] = median(runs)
        return self._medians[command, text]

    def _against_passes(self, name: str, command: Sequence[str], text: str, target: float) -> Row:
        peer, note = None, ""
        try:
            if self.mlir_opt:
                peer = self._median((self.mlir_opt, *_PASSES), text, _PEER_SECONDS)
        except subprocess.TimeoutExpired:
            note = f"mlir-opt takes more than {_PEER_SECONDS} s"
        except subprocess.CalledProcessError:
            note = "mlir-opt fails on this file"
        measure = f"{name}, {_size(text)}"
        return Row(measure, "s", self._median(command, text), peer, target, note=note)

    def check(self, text: str) -> Row:
        return self._against_passes("check", _CHECK, text, 1)

    def fix(self, text: str) -> Row:
        return self._against_passes("fix", _FIX, text, 3)

    def scaling(self, texts: Sequence[str]) -> Iterator[Row]:
        """Each text is ten times the one before."""
        for small, large in pairwise(texts):
            before, after = self._median(_CHECK, small), self._median(_CHECK, large)
            note = f"against {_size(small)}"
            yield Row(f"check, {_size(large)}", "s", after, before, 12, note=note)


def _size(text: str) -> str:
    return f"{len(text.splitlines()):,} lines"
