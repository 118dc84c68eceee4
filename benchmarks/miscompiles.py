"""Pairs of a kernel and what mlir-opt makes of it, each judged by execution."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path

from tests.execution.generator.programs import program_from_seed
from tests.execution.mlir_tools import ToolFailed, mlir_opt
from tests.execution.runner import difference, run_programs

PIPELINES = {
    "fusion": ["-affine-loop-fusion"],
    "maximal fusion": ["-affine-loop-fusion=maximal"],
    "scalrep": ["-affine-scalrep"],
    "fusion, scalrep": ["-affine-loop-fusion", "-affine-scalrep"],
    "tile": ["-affine-loop-tile=tile-size=4"],
    "unroll": ["-affine-loop-unroll=unroll-factor=4"],
    "unroll-jam": ["-affine-loop-unroll-jam=unroll-jam-factor=2"],
    "code motion": ["-affine-loop-invariant-code-motion"],
}
_JUDGEMENTS = {0: True, 1: False}


@dataclass(frozen=True)
class Pair:
    kernel: str
    pipeline: str
    before: str
    after: str
    is_right: bool | None = None  # None if it was not run


def outputs_of(kernels: Mapping[str, str]) -> Iterator[Pair]:
    """Each different text that the pipelines make of a kernel, other than the kernel itself."""
    for name, text in kernels.items():
        seen = {mlir_opt(text, []).decode()}
        for pipeline, flags in PIPELINES.items():
            try:
                after = mlir_opt(text, flags, seconds=20).decode()
            except ToolFailed:
                continue
            if after not in seen:
                seen.add(after)
                yield Pair(name, pipeline, text, after)


def generated_pairs(seeds: Iterable[int]) -> list[Pair]:
    pairs = list(outputs_of({f"seed {seed}": program_from_seed(seed) for seed in seeds}))
    return judged_by_harness(pairs)


def judged_by_harness(pairs: list[Pair]) -> list[Pair]:
    """For pairs of generated programs."""
    ran = run_programs(text for pair in pairs for text in (pair.before, pair.after))
    faults = (difference(ran[pair.before], ran[pair.after], aliased=False) for pair in pairs)
    return [Pair(**asdict(pair) | {"is_right": not fault}) for pair, fault in zip(pairs, faults)]


def judged_by_script(pair: Pair, script: Path) -> Pair:
    """The script takes two files, and exits 0 for the same results and 1 for others."""
    with tempfile.TemporaryDirectory() as folder:
        paths = Path(folder, "before.mlir"), Path(folder, "after.mlir")
        for path, text in zip(paths, (pair.before, pair.after)):
            path.write_text(text, encoding="utf-8")
        status = subprocess.run([sys.executable, script, *paths], capture_output=True).returncode
    return Pair(**asdict(pair) | {"is_right": _JUDGEMENTS.get(status)})


def save(pairs: Iterable[Pair], path: Path) -> None:
    path.write_text(json.dumps([asdict(pair) for pair in pairs]), encoding="utf-8")


def load(path: Path) -> list[Pair]:
    return [Pair(**fields) for fields in json.loads(path.read_text(encoding="utf-8"))]
