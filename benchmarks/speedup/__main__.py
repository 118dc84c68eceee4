"""`python -m benchmarks.speedup [FOLDER]...`."""

import platform
import resource
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

import click

from benchmarks.speedup.models import models
from benchmarks.speedup.timing import MLIR_OPT, ToolFailed, Version, build, run_tool, time_in_turns

_OURS = ("fix", "optimize")
_PIPELINES = {
    "mlir-opt fusion and scalrep": ("--affine-loop-fusion", "--affine-scalrep"),
    "mlir-opt tiling": ("--affine-loop-tile=tile-size=32",),
}
_POLLY = ("-mllvm", "-polly")


@dataclass(frozen=True)
class Result:
    kernel: str
    seconds: float  # of the original
    speedups: Mapping[str, float | None]  # None where it fails, or leaves other bits
    optimizing: float  # the processor seconds of the command


def _seconds_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _ours(command: str, text: str) -> Version:
    arguments = (command, "--assume-distinct-arguments", "-")
    return Version(run_tool(sys.executable, "-m", "affine_lsp", *arguments, text=text))


def _peers(text: str) -> Iterator[tuple[str, Version | None]]:
    for name, flags in _PIPELINES.items():
        try:
            yield name, Version(run_tool(MLIR_OPT, *flags, text=text))
        except ToolFailed:
            yield name, None
    yield "Polly", Version(text, _POLLY)


def _measure(kernel: str, text: str, rounds: int, with_peers: bool) -> Result:
    original, fixed, start = Version(text), _ours("fix", text), _seconds_of_children()
    versions: dict[str, Version | None] = {"fix": fixed, "optimize": _ours("optimize", text)}
    optimizing = _seconds_of_children() - start
    versions |= dict(_peers(text)) if with_peers else {}
    with tempfile.TemporaryDirectory() as folder:
        programs = {original: build(original, Path(folder, "original"))}
        for number, version in enumerate(versions.values()):
            if version and version not in programs:
                with suppress(ToolFailed):
                    programs[version] = build(version, Path(folder, str(number)))
        timings = time_in_turns(programs, rounds)
    base = timings[original]
    right = {version: own for version, own in timings.items() if own.digest == base.digest}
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


def _report(title: str, kernels: Mapping[str, str], rounds: int, with_peers: bool) -> bool:
    """Prints a table, and says whether all of our own results were right."""
    names = [*_OURS, *([*_PIPELINES, "Polly"] if with_peers else [])]
    click.echo(f"\n## {title}\n\n{_row('Kernel', 'Original', *names, 'Time to optimize')}")
    click.echo("|---" * (len(names) + 3) + "|")
    results = []
    for kernel, text in kernels.items():
        results.append(result := _measure(kernel, text, rounds, with_peers))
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
@click.option("--only", multiple=True, metavar="KERNEL", help="Only these kernels.")
def main(folders: tuple[Path, ...], rounds: int, peers: bool, only: tuple[str, ...]) -> None:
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
            is_right &= _report(title, chosen, rounds, peers)
    sys.exit(not is_right)


if __name__ == "__main__":
    main()
