"""`python -m benchmarks.speedup [PATH]...` shows how much faster each optimizer makes kernels."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

import click

from affine_lsp.measure.building import Options
from benchmarks.speedup.suites import (
    only_option,
    paths_argument,
    suites_of,
    table_heading,
    table_row,
)
from benchmarks.speedup.timing import Version, our_version, peer_versions, timings_of

_BUILDS = {"ordinary": (False,), "noalias": (True,), "both": (False, True)}


@dataclass(frozen=True)
class Plan:
    rounds: int
    builds: tuple[bool, ...]  # For each build, whether clang is told that arguments are distinct.
    with_peers: bool
    with_measuring: bool
    threads: int


@dataclass(frozen=True)
class Result:
    seconds: float  # Those of the original, in the first build.
    ours: Mapping[str, float | None]  # A speed-up is None if the version fails, or has other bits.
    peers: Mapping[str, float | None]
    optimizing: float  # The processor seconds of the slowest of our commands.


def _gain_from_threads(text: str, serial: Version, plan: Plan) -> float | None:
    """Both versions are built for OpenMP, and timed by the clock."""
    threaded, _ = our_version(text, "optimize", f"--threads={plan.threads}")
    timings = timings_of([serial, threaded], Options(threads=plan.threads), plan.rounds)
    return timings[serial].seconds / timings[threaded].seconds if threaded in timings else None


def _measure(text: str, plan: Plan) -> Result:
    commands = {name: our_version(text, name) for name in ("fix", "optimize")}
    original, seconds, slowest = Version(text), list[float](), 0.0
    ours, peers = dict[str, float | None](), dict[str, float | None]()
    for noalias in plan.builds:
        if plan.with_measuring:
            flags = ["--measure", *["--noalias"] * noalias]
            commands["optimize --measure"] = our_version(text, "optimize", *flags)
        slowest = max(slowest, *(took for _, took in commands.values()))
        own: dict[str, Version | None] = {name: each for name, (each, _) in commands.items()}
        others = dict(peer_versions(text)) if plan.with_peers and not seconds else {}
        versions = [original, *filter(None, (own | others).values())]
        timings = timings_of(versions, Options(noalias=noalias), plan.rounds)
        seconds.append(timings[original].seconds)
        for speedups, named in ((ours, own), (peers, others)):
            for name, version in named.items():
                timing = version and timings.get(version)
                speedups[name + ", noalias" * noalias] = timing and seconds[-1] / timing.seconds
    if plan.threads > 1:
        gain = _gain_from_threads(text, commands["optimize"][0], plan)
        ours[f"{plan.threads} threads against 1"] = gain
    return Result(seconds[0], ours, peers, slowest)


def _summary(results: Sequence[Result]) -> Iterator[str]:
    """A mean leaves out the kernels that its optimizer gets wrong, and the last row counts them."""
    rows = [[*each.ours.values(), *each.peers.values()] for each in results]
    columns = [list(filter(None, column)) or [0.0] for column in zip(*rows)]
    means = (f"{geometric_mean(column):.2f}" if all(column) else "" for column in columns)
    slowest = f"{max(each.optimizing for each in results):.1f} s"
    yield table_row("geometric mean", "", *means, "")
    yield table_row("worst", "", *(f"{min(column):.2f}" for column in columns), slowest)
    yield table_row("wrong", "", *(str(column.count(None)) for column in zip(*rows)), "")


def _report(title: str, kernels: Mapping[str, str], plan: Plan) -> bool:
    """Prints a table, and tells whether all of our own results were right."""
    results: list[Result] = []
    for kernel, text in kernels.items():
        result = _measure(text, plan)
        speedups = {**result.ours, **result.peers}
        if not results:
            click.echo(f"\n## {title}\n")
            click.echo(table_heading("Kernel", "Original", *speedups, "Time to optimize"))
        results.append(result)
        cells = (f"{each:.2f}" if each else "wrong" for each in speedups.values())
        took = f"{result.seconds * 1e3:.1f} ms"
        click.echo(table_row(kernel, took, *cells, f"{result.optimizing:.1f} s"))
    click.echo("\n".join(_summary(results)))
    return all(all(result.ours.values()) for result in results)


@click.command()
@paths_argument
@only_option
@click.option("--rounds", type=click.IntRange(min=1), default=3, show_default=True)
@click.option("--build", type=click.Choice(list(_BUILDS)), default="ordinary", show_default=True)
@click.option("--peers/--no-peers", default=True, help="Also time mlir-opt's passes and Polly.")
@click.option("--measure", is_flag=True, help="Also time what `optimize --measure` gives.")
@click.option("--threads", type=click.IntRange(min=1), default=1, help="Also try so many threads.")
def main(
    paths: tuple[Path, ...],
    only: tuple[str, ...],
    rounds: int,
    build: str,
    peers: bool,
    measure: bool,
    threads: int,
) -> None:
    """Time the kernels in each file or folder, or else our own, after each optimizer.

    Needs Debian's mlir-22-tools, clang-22 and libpolly-22-dev. Exits 1 if we get one wrong.
    """
    click.echo("Speed-ups over the original, with all versions compiled by clang -O3")
    plan = Plan(rounds, _BUILDS[build], peers, measure, threads)
    are_right = [_report(title, texts, plan) for title, texts in suites_of(paths, only).items()]
    sys.exit(not all(are_right))


if __name__ == "__main__":
    main()
