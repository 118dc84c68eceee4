"""`python -m benchmarks.speedup [FOLDER]...`."""

import platform
import resource
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

import click

from affine_lsp.measure.building import Options, Program
from affine_lsp.measure.comparing import Request, requested_workload
from affine_lsp.measure.errors import BenchError
from affine_lsp.measure.kernels import read_kernel
from affine_lsp.measure.timing import Effort, Timing, workbench
from affine_lsp.measure.toolchain import find_toolchain
from benchmarks.speedup.models import models

_OURS = ("fix", "optimize")
_PIPELINES = {
    "mlir-opt fusion and scalrep": ("--affine-loop-fusion", "--affine-scalrep"),
    "mlir-opt tiling": ("--affine-loop-tile=tile-size=32",),
}
_POLLY = ("-mllvm", "-polly")


@dataclass(frozen=True)
class Plan:
    rounds: int
    with_peers: bool
    noalias: bool


@dataclass(frozen=True)
class Version:
    text: str
    clang_flags: tuple[str, ...] = ()


@dataclass(frozen=True)
class Result:
    kernel: str
    seconds: float  # of the original
    speedups: Mapping[str, float | None]  # None where it fails, or leaves other bits
    optimizing: float  # the processor seconds of the command


def _seconds_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _output_of(*command: str, text: str) -> str:
    return subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout


def _ours(command: str, text: str) -> Version:
    arguments = (command, "--assume-distinct-arguments", "-")
    return Version(_output_of(sys.executable, "-m", "affine_lsp", *arguments, text=text))


def _peers(text: str) -> Iterator[tuple[str, Version | None]]:
    for name, flags in _PIPELINES.items():
        try:
            yield name, Version(_output_of(str(find_toolchain().mlir_opt), *flags, text=text))
        except subprocess.CalledProcessError:
            yield name, None
    yield "Polly", Version(text, _POLLY)


def _timings(versions: Sequence[Version], plan: Plan) -> dict[Version, Timing]:
    """Times the versions in turns, and leaves out those that fail. The first one may not."""
    with workbench(find_toolchain(), Options(noalias=plan.noalias)) as bench:
        written = read_kernel(versions[0].text)
        workload = requested_workload(written, bench.prepare(written), Request())
        programs: list[Program | BenchError] = []
        for version in versions:
            kernel = bench.prepare(read_kernel(version.text, written.name))
            programs += bench.build([kernel], workload, version.clang_flags)
        outcomes = bench.time(programs, Effort(plan.rounds))
    if isinstance(outcomes[0], BenchError):
        raise outcomes[0]
    return {key: each for key, each in zip(versions, outcomes) if isinstance(each, Timing)}


def _measure(kernel: str, text: str, plan: Plan) -> Result:
    original, fixed, start = Version(text), _ours("fix", text), _seconds_of_children()
    versions: dict[str, Version | None] = {"fix": fixed, "optimize": _ours("optimize", text)}
    optimizing = _seconds_of_children() - start
    versions |= dict(_peers(text)) if plan.with_peers else {}
    timings = _timings(list(dict.fromkeys([original, *filter(None, versions.values())])), plan)
    base = timings[original]
    right = {version: own for version, own in timings.items() if own.has_results_of(base)}
    speedups = {
        name: base.seconds / right[version].seconds if version in right else None
        for name, version in versions.items()
    }
    return Result(kernel, base.seconds, speedups, optimizing)


def _row(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


def _summary(results: Sequence[Result]) -> Iterator[str]:
    """Every column is taken over the same kernels: those that no peer gets wrong."""
    fair = [result for result in results if all(result.speedups.values())]
    columns = [[result.speedups[name] or 0 for result in fair] for name in results[0].speedups]
    if fair:
        means = (f"{geometric_mean(column):.2f}" for column in columns)
        yield _row(f"geometric mean of {len(fair)}", "", *means, "")
    own = ([result.speedups[name] or 0 for result in results] for name in results[0].speedups)
    least = (f"{min(column):.2f}" if all(column) else "wrong" for column in own)
    yield _row("worst", "", *least, f"{max(result.optimizing for result in results):.1f} s")


def _report(title: str, kernels: Mapping[str, str], plan: Plan) -> bool:
    """Prints a table, and says whether all of our own results were right."""
    names = [*_OURS, *([*_PIPELINES, "Polly"] if plan.with_peers else [])]
    click.echo(f"\n## {title}\n\n{_row('Kernel', 'Original', *names, 'Time to optimize')}")
    click.echo("|---" * (len(names) + 3) + "|")
    results = []
    for kernel, text in kernels.items():
        results.append(result := _measure(kernel, text, plan))
        cells = (f"{each:.2f}" if each else "wrong" for each in result.speedups.values())
        click.echo(
            _row(kernel, f"{result.seconds * 1e3:.1f} ms", *cells, f"{result.optimizing:.1f} s")
        )
    click.echo("\n".join(_summary(results)))
    return all(result.speedups[name] for result in results for name in _OURS)


@click.command()
@click.argument("folders", nargs=-1, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--rounds", type=click.IntRange(min=1), default=3, show_default=True)
@click.option("--peers/--no-peers", default=True, help="Also time mlir-opt's passes and Polly.")
@click.option("--noalias", is_flag=True, help="Tell clang that the arguments are distinct.")
@click.option("--only", multiple=True, metavar="KERNEL", help="Only these kernels.")
def main(
    folders: tuple[Path, ...], rounds: int, peers: bool, noalias: bool, only: tuple[str, ...]
) -> None:
    """Time the kernels in each of FOLDERS, and ten generated models, after each optimizer.

    Needs Debian's mlir-22-tools, clang-22 and libpolly-22-dev. Exits 1 if we get one wrong.
    """
    groups = {
        folder.name: {
            path.stem: path.read_text("utf-8-sig") for path in sorted(folder.glob("*.mlir"))
        }
        for folder in folders
    }
    click.echo(f"{platform.machine()}, speed-ups over the original compiled with clang -O3")
    is_right = True
    for title, kernels in (groups | {"Generated models": models()}).items():
        if chosen := {name: text for name, text in kernels.items() if name in only or not only}:
            is_right &= _report(title, chosen, Plan(rounds, peers, noalias))
    sys.exit(not is_right)


if __name__ == "__main__":
    main()
