"""`python -m benchmarks.speedup.prediction` sets the cost model's gains against measured ones.

Each pair is a kernel as it is, and with one plan that the model expects to pay. The best plan of
each kind is taken, and not only the one that `optimize` would choose.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from math import exp, log
from pathlib import Path
from statistics import correlation, median

import click

from affine_lsp.features.loops.nests import nests_in
from affine_lsp.features.optimizing.rounds import optimize_document
from affine_lsp.ir.document import Document
from affine_lsp.ir.ops import Op
from affine_lsp.measure.building import Options
from affine_lsp.measure.tuning.variants import first_choices, proven_among
from affine_lsp.polyhedral.check import Proven
from affine_lsp.settings import Settings
from affine_lsp.syntax.spans import Span
from affine_lsp.transforms.cost.comparison import Comparison
from affine_lsp.transforms.cost.model import cost_after, cost_of
from affine_lsp.transforms.search.candidates import MARGIN, candidates_for
from affine_lsp.transforms.search.tuning import Chooser, Tuning
from affine_lsp.transforms.steps.attempts import Attempt, region_of_loop
from affine_lsp.transforms.work import runs_of
from benchmarks.speedup.suites import (
    only_option,
    paths_argument,
    suites_of,
    table_heading,
    table_row,
)
from benchmarks.speedup.timing import Version, timings_of

_PLANS_FOR_A_KERNEL = 3
_WORST_SHOWN = 15
_SLOWER = 0.9


@dataclass(frozen=True)
class Pair:
    kernel: str
    steps: str
    predicted: float
    measured: float

    @property
    def error(self) -> float:
        """The logarithm of the factor by which the model has promised too much."""
        return log(self.predicted / self.measured)


def _cycles(nest: Op) -> float:
    machine = nest.scope.document.settings.machine
    return cost_of(region_of_loop(nest).scop, machine).cycles * runs_of(nest)


def _written(nest: Op, tuning: Tuning) -> Version:
    """Lets `optimize` write the one plan, with the forwarding and carrying that follow any."""
    original, unused = nest.scope.document, [tuning]

    def tunings(current: Op, is_final: bool, least_gain: float) -> Iterator[Tuning]:
        if unused and region_of_loop(current).scop == tuning.plan.original:
            yield unused.pop()

    copy = Document(original.text, original.settings)
    optimize_document(copy, nest.span, chooser=Chooser(tunings, lambda _: iter(())))
    return Version(copy.text)


def _planned(text: str) -> Iterator[tuple[str, float, Version]]:
    """Yields some plans for the dearest nest, with the gain that the whole kernel should have."""
    document = Document(text, Settings(assume_distinct_arguments=True))
    machine = document.settings.machine
    nests = list(nests_in(document, Span(0, len(text)), {}))
    if not nests:
        return
    dearest, total = max(nests, key=_cycles), sum(map(_cycles, nests))
    region = region_of_loop(dearest)
    candidates = first_choices(candidates_for(region.scop, machine, True))
    for plan in proven_among(candidates, _PLANS_FOR_A_KERNEL, set()):
        assert isinstance(plan.verdict, Proven)
        speed = Comparison(cost_of(region.scop, machine), cost_after(plan.verdict, machine))
        if speed.speedup >= MARGIN:
            tuning = Tuning(
                plan, plan.verdict, Attempt(region, plan.moves[-1].step, plan.verdict), speed
            )
            gain = total / (total - speed.saved_cycles * runs_of(dearest))
            yield " ".join(str(move.step) for move in plan.moves), gain, _written(dearest, tuning)


def _pairs(kernel: str, text: str, noalias: bool) -> Iterator[Pair]:
    if planned := list(_planned(text)):
        original = Version(text)
        versions = [original, *(version for _, _, version in planned)]
        timings = timings_of(versions, Options(noalias=noalias), rounds=2)
        for steps, gain, version in planned:
            yield Pair(kernel, steps, gain, timings[original].seconds / timings[version].seconds)


@click.command()
@paths_argument
@only_option
@click.option("--noalias", is_flag=True, help="Tell clang that the arguments are distinct.")
def main(paths: tuple[Path, ...], only: tuple[str, ...], noalias: bool) -> None:
    """Compare predicted and measured gains, on the kernels in each path, or else on our own."""
    suites = suites_of(paths, only).values()
    kernels = (kernel for suite in suites for kernel in suite.items())
    pairs = [pair for name, text in kernels for pair in _pairs(name, text, noalias)]
    predicted, measured = zip(*((log(each.predicted), log(each.measured)) for each in pairs))
    click.echo(f"Pairs: {len(pairs)}")
    click.echo(f"Correlation of the logarithms: {correlation(predicted, measured):.2f}")
    click.echo(f"Median error, as a factor: {exp(median(abs(p.error) for p in pairs)):.2f}")
    click.echo(f"Measured under {_SLOWER}: {sum(each.measured < _SLOWER for each in pairs)}\n")
    click.echo(table_heading("Kernel", "Plan", "Predicted", "Measured"))
    for each in sorted(pairs, key=lambda pair: pair.measured)[:_WORST_SHOWN]:
        gains = f"{each.predicted:.2f}", f"{each.measured:.2f}"
        click.echo(table_row(each.kernel, each.steps, *gains))


if __name__ == "__main__":
    main()
