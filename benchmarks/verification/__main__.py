"""`python -m benchmarks.verification [--row NAME] [--sample N] [FOLDERS]`."""

import re
import sys
import traceback
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from random import Random

import click

from affine_lsp.runtime import tune_interpreter
from benchmarks.verification import rows, table
from benchmarks.verification.stock import ON_AFFINE, TO_AFFINE, linalg_kernels
from tests.execution.generator.programs import program_from_seed

Task = partial[list[rows.Result]]  # Its first argument is its name.

_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
_MODEL_STEPS = ("optimize", TO_AFFINE, "convert-linalg-to-loops")


def _files_in(folder: Path | None) -> dict[str, Path]:
    paths = sorted(folder.rglob("*.mlir")) if folder else []
    return {str(path.relative_to(folder or "")): path for path in paths}


def _stock_tasks(kernels: dict[str, str]) -> Iterator[Task]:
    for name, text in linalg_kernels().items():
        yield partial(rows.stock_outputs, name, text, ON_AFFINE)
    for number, (name, text) in enumerate(kernels.items()):  # Each gets one pipeline, in turn.
        yield partial(rows.stock_outputs, name, text, [ON_AFFINE[number % len(ON_AFFINE)]])


def _tasks(
    corpus: Path | None, models: Path | None, folders: Sequence[Path], programs: int
) -> dict[str, list[Task]]:
    """The rows with the longest tasks come first, so that all workers end together."""
    kernels = {
        name: path.read_text("utf-8-sig")
        for folder in folders
        for name, path in _files_in(folder).items()
    }
    kernels |= {f"seed {seed}": program_from_seed(seed, plain=True) for seed in range(programs)}
    return {
        "models": [
            partial(rows.model, f"{name}, {step}", path, step)
            for step in _MODEL_STEPS
            for name, path in _files_in(models).items()
        ],
        "stock": list(_stock_tasks(kernels)),
        "edits": [partial(rows.own_edits, *each) for each in _files_in(corpus).items()],
        "mistakes": [
            partial(rows.mistakes, *each) for each in (linalg_kernels() | kernels).items()
        ],
    }


def _results_of(task: Task) -> list[rows.Result]:
    """A task that fails counts against its row, and does not end the run."""
    try:
        return task()
    except Exception as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        message = f"{error!r} at {Path(place.filename).name}:{place.lineno}"
        return [rows.Result(task.args[0], "unknown", message, 0.0, faults=("the task failed",))]


def _keep(folder: Path, result: rows.Result) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    stem = re.sub(r"\W+", "-", result.name)
    for version, text in zip(("before", "after"), result.texts):
        (folder / f"{stem}.{version}.mlir").write_text(text, "utf-8")


@click.command()
@click.option("--row", "names", type=click.Choice(table.ROWS), multiple=True, help="Only this row.")
@click.option("--sample", type=click.IntRange(min=1), help="Only so many inputs of each row.")
@click.option("--corpus", type=_FOLDER, envvar="AFFINE_LSP_CORPUS", help="Files to edit.")
@click.option("--models", type=_FOLDER, help="Whole models in bufferized linalg.")
@click.option("--kernels", type=_FOLDER, multiple=True, help="More inputs for passes and mistakes.")
@click.option("--programs", type=click.IntRange(min=0), default=12, help="Generated inputs too.")
@click.option("--jobs", type=click.IntRange(min=1), default=1, show_default=True)
@click.option("--keep", type=click.Path(path_type=Path), help="A folder for pairs that fall short.")
def main(
    names: Sequence[str],
    sample: int | None,
    corpus: Path | None,
    models: Path | None,
    kernels: Sequence[Path],
    programs: int,
    jobs: int,
    keep: Path | None,
) -> None:
    """Measure `verify` against its targets, with execution on real MLIR as the judge.

    Needs Debian's mlir-22-tools. Exits 1 if a verdict is false, or the interpreter is wrong.
    """
    results: dict[str, list[rows.Result]] = {row: [] for row in names or table.ROWS}
    tuning = partial(tune_interpreter, young_objects=200_000)
    with ProcessPoolExecutor(jobs, initializer=tuning) as workers:
        started = [
            (row, workers.submit(_results_of, task))
            for row, tasks in _tasks(corpus, models, kernels, programs).items()
            if row in results
            for task in (Random(0).sample(tasks, min(sample, len(tasks))) if sample else tasks)
        ]
        for row, future in started:
            results[row] += future.result()
            for result in (each for each in future.result() if table.falls_short(row, each)):
                click.echo(table.note_on(result))
                if keep:
                    _keep(keep, result)
    click.echo("\n".join(["", *table.targets(results), "", *table.details(results)]))
    sys.exit(any(each.is_false or each.faults for own in results.values() for each in own))


if __name__ == "__main__":
    main()
