"""`python -m benchmarks [FILES]` measures affine-lsp's own time and memory."""

import compileall
import os
import platform
import shutil
from collections.abc import Collection, Iterator
from itertools import chain
from pathlib import Path

import click

import affine_lsp
from benchmarks.commands import COMMANDS, Stopwatch
from benchmarks.model import model_text
from benchmarks.rows import Row, table
from benchmarks.serving import Match, hover_after_keystroke, sites_in
from benchmarks.shapes import GROWING, time_steps

_GROUPS = ("edits", "open", "requests", "check", "fix", "optimize", "scaling", "memory")
_SHAPES = {
    "one": "in one function",
    "many": "with a function for each layer",
    "early": "in one function that frees each buffer after its last use",
}
# These are ratios to mlir-opt, whose time differs far more between the shapes than ours.
_TARGETS = {
    "one": {"check": 0.25, "fix": 1.0},
    "many": {"check": 0.7, "fix": 2.0},
    "early": {"check": 1.2, "fix": 6.0},
    "real": {"check": 0.2, "fix": 0.6, "optimize": 1.0},
}
_OTHER_SHAPES = (*GROWING, "weights", "tiled")
_HOVER_NESTS = 300


def _find_tool(name: str) -> str | None:
    path = shutil.which(f"{name}-22") or shutil.which(name)
    if not path:
        click.echo(f"{name} is not on PATH, so its column stays empty", err=True)
    return path


def _server_rows(text: str, groups: Collection[str], repeats: int) -> Iterator[Row]:
    if {"edits", "open", "requests", "memory"}.isdisjoint(groups):
        return
    if not sites_in(text):
        click.echo("no `affine.load` to edit at, so the server is not measured", err=True)
        return
    match = Match.of(text, _find_tool("mlir-lsp-server"), repeats)
    if "edits" in groups:
        yield from match.edits()
    if "open" in groups:
        yield from match.opening()
    if "requests" in groups or "memory" in groups:
        yield from match.steady_state("requests" in groups, "memory" in groups)


def _command_rows(
    text: str, groups: Collection[str], stopwatch: Stopwatch, shape: str = ""
) -> Iterator[Row]:
    targets = _TARGETS.get(shape, {})
    for name in targets or COMMANDS:
        if name in groups:
            yield stopwatch.against_passes(name, text, targets.get(name))


def _shape_rows(
    shapes: Collection[str], groups: Collection[str], stopwatch: Stopwatch
) -> Iterator[Row]:
    if "scaling" in groups:
        for name in (name for name in GROWING if name in shapes):
            yield from stopwatch.growth(GROWING[name])
        if "weights" in shapes:
            yield from stopwatch.large_constant()
        if "tiled" in shapes:
            yield from stopwatch.tiling()
    if "requests" in groups and "time-loop" in shapes:
        ours, flat = (
            hover_after_keystroke(time_steps(_HOVER_NESTS, each)) for each in (True, False)
        )
        measure = f"Hover after a keystroke, {_HOVER_NESTS} nests in a time loop"
        yield Row(measure, "s", ours, flat, 3, note="against the same without the loop")


def _model_rows(
    lines: int, shape: str, groups: Collection[str], stopwatch: Stopwatch
) -> Iterator[Row]:
    small, medium, large = (
        model_text(lines // part, shape == "many", shape == "early") for part in (100, 10, 1)
    )
    yield from _server_rows(large, groups, stopwatch.repeats)
    yield from _command_rows(medium, groups, stopwatch, shape)
    if "scaling" in groups:
        yield from stopwatch.scaling("check", [small, medium, large])
        for name in ("fix", "optimize"):
            yield from stopwatch.scaling(name, [small, medium])


def _print(title: str, rows: Iterator[Row], has_targets: bool) -> None:
    measured = []
    for row in rows:
        click.echo(f"  measured: {row.measure}", err=True)
        measured.append(row)
    click.echo(f"\n## {title}\n\n{table(measured, has_targets)}")


_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command()
@click.argument("files", nargs=-1, type=_FILE)
@click.option(
    "--model", type=_FILE, help="A real model in bufferized linalg, to lower and measure."
)
@click.option("--only", type=click.Choice(_GROUPS), multiple=True, help="Only these rows.")
@click.option(
    "--shape",
    type=click.Choice([*_SHAPES, *_OTHER_SHAPES, "none"]),
    multiple=True,
    help="The generated files to measure.  [default: all]",
)
@click.option(
    "--lines",
    type=click.IntRange(min=100),
    default=100_000,
    show_default=True,
    help="Of the server's model; check and fix get a tenth. The targets are for the default.",
)
@click.option("--repeats", type=click.IntRange(min=1), default=3, show_default=True)
def main(
    files: tuple[Path, ...],
    model: Path | None,
    only: tuple[str, ...],
    shape: tuple[str, ...],
    lines: int,
    repeats: int,
) -> None:
    """Measure affine-lsp against mlir-lsp-server and mlir-opt, on generated models and FILES."""
    compileall.compile_dir(Path(affine_lsp.__file__).parent, quiet=1)  # An installer does that too.
    groups = only or _GROUPS
    stopwatch = Stopwatch(_find_tool("mlir-opt"), repeats)
    if model and not stopwatch.mlir_opt:
        raise click.UsageError("--model needs mlir-opt, which lowers it")
    click.echo(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    for name, description in _SHAPES.items():
        if name in shape or not shape:
            rows = _model_rows(lines, name, groups, stopwatch)
            _print(f"A model of {lines:,} lines, {description}", rows, has_targets=True)
    if others := [name for name in _OTHER_SHAPES if name in shape or not shape]:
        _print("Other shapes", _shape_rows(others, groups, stopwatch), has_targets=True)
    if model:
        text = stopwatch.in_affine_loops(model.read_text(encoding="utf-8-sig"))
        rows = _command_rows(text, groups, stopwatch, "real")
        _print(f"{model.name} in affine loops", rows, has_targets=True)
    for path in files:
        text = path.read_text(encoding="utf-8-sig")
        rows = chain(_server_rows(text, groups, repeats), _command_rows(text, groups, stopwatch))
        _print(f"{path.name}, {len(text.splitlines()):,} lines", rows, has_targets=False)


if __name__ == "__main__":
    main()
