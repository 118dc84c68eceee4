"""`python -m benchmarks.verification [--kernels FOLDER] [--large FOLDER]`."""

import sys
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from random import Random
from statistics import median

import click

import affine_lsp
from affine_lsp.runtime import tune_interpreter
from benchmarks.verification.pairs import (
    Pair,
    edits_of,
    judged_by_bits,
    judged_by_harness,
    mutations_of,
    outputs_of,
)
from tests.execution.generator.programs import program_from_seed

_WORST_FIRST = ("different", "unknown", "equivalent")
_TRUTHS = {True: "same results", False: "other results", None: "not run"}
_MAX_SECONDS = 3
_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


@dataclass(frozen=True)
class Answer:
    pair: Pair
    verdict: str
    message: str
    seconds: float  # of the processor, without start-up

    @property
    def is_unsound(self) -> bool:
        return self.pair.is_right is False and self.verdict == "equivalent"

    @property
    def is_notable(self) -> bool:
        """A run on few inputs can miss a difference, so one that only `verify` sees is listed."""
        unexpected = {True: "different", False: "equivalent", None: None}[self.pair.is_right]
        return self.verdict in ("unknown", unexpected) or self.seconds > _MAX_SECONDS


def _answer(pair: Pair) -> Answer:
    began = time.process_time()
    verdicts = affine_lsp.verify(pair.before, pair.after)
    worst = min(verdicts, key=lambda each: _WORST_FIRST.index(each.verdict))
    return Answer(pair, worst.verdict, worst.message, time.process_time() - began)


def _rows(title: str, answers: Sequence[Answer]) -> Iterator[str]:
    for truth, label in _TRUTHS.items():
        if own := [each for each in answers if each.pair.is_right is truth]:
            counts, seconds = Counter(each.verdict for each in own), [a.seconds for a in own]
            verdicts = " | ".join(str(counts[word]) for word in reversed(_WORST_FIRST))
            times = f"{median(seconds):.2f} s | {max(seconds):.1f} s"
            yield f"| {title}: {label} | {len(own)} | {verdicts} | {times} |"


def _kernels_in(folder: Path) -> dict[str, str]:
    return {path.stem: path.read_text("utf-8-sig") for path in sorted(folder.glob("*.mlir"))}


def _with_mutations(
    title: str, pairs: Iterable[Pair], judge: Callable[[list[Pair]], Iterable[Pair]]
) -> Iterator[tuple[str, list[Pair]]]:
    judged = list(judge(list(pairs)))
    yield f"{title}, mlir-opt", judged
    yield f"{title}, mutated", list(judge(list(mutations_of(judged, Random(0)))))


def _groups(
    kernels: Path | None, large: Path | None, programs: int, workers: ProcessPoolExecutor
) -> Iterator[tuple[str, list[Pair]]]:
    if kernels:
        outputs = outputs_of(_kernels_in(kernels))
        yield from _with_mutations("Kernels", outputs, lambda own: workers.map(judged_by_bits, own))
    if large:
        yield "Large kernels, mlir-opt", list(outputs_of(_kernels_in(large)))
        yield "Large kernels, `fix` and `optimize`", list(edits_of(_kernels_in(large)))
    generated = {f"seed {seed}": program_from_seed(seed, plain=True) for seed in range(programs)}
    yield from _with_mutations("Generated", outputs_of(generated), judged_by_harness)


@click.command()
@click.option("--kernels", type=_FOLDER, help="Of PolyBench's kind, and small enough to run.")
@click.option("--large", type=_FOLDER, help="Kernels that are verified but not run.")
@click.option("--programs", type=click.IntRange(min=0), default=100, show_default=True)
@click.option("--jobs", type=click.IntRange(min=1), default=1, show_default=True)
def main(kernels: Path | None, large: Path | None, programs: int, jobs: int) -> None:
    """Verify what mlir-opt's passes make of kernels and of generated programs.

    Needs Debian's mlir-22-tools. Exits 1 if a wrong output is called equivalent.
    """
    tune_interpreter(young_objects=200_000)
    click.echo("| Pairs | Count | Equivalent | Unknown | Different | Median | Longest |")
    click.echo("|---" * 7 + "|")
    everything: list[Answer] = []
    with ProcessPoolExecutor(jobs) as workers:
        for title, pairs in _groups(kernels, large, programs, workers):
            everything += (answers := list(workers.map(_answer, pairs)))
            for row in _rows(title, answers):
                click.echo(row)
    click.echo()
    for each in (each for each in everything if each.is_notable):
        pair = each.pair
        click.echo(
            f"- {pair.kernel}, {pair.pipeline} ({_TRUTHS[pair.is_right]}, {each.seconds:.1f} s): "
            f"{each.verdict}: {each.message}"
        )
    sys.exit(any(each.is_unsound for each in everything))


if __name__ == "__main__":
    main()
