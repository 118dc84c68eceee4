"""Collects the kernels to time: those in the user's folders, and our own."""

from collections.abc import Sequence
from pathlib import Path

import click

from benchmarks.speedup.models import models
from benchmarks.speedup.network import residual_network

Suites = dict[str, dict[str, str]]  # The text of each kernel, by its suite and by its name.

paths_argument = click.argument("paths", nargs=-1, type=click.Path(exists=True, path_type=Path))
only_option = click.option("--only", multiple=True, help="Only this kernel or suite.")


def _kernels_in(path: Path) -> dict[str, str]:
    files = sorted(path.glob("*.mlir")) if path.is_dir() else [path]
    return {file.stem: file.read_text("utf-8-sig") for file in files}


def suites_of(paths: Sequence[Path], only: Sequence[str]) -> Suites:
    """Each path is a suite. Without any, our own are taken."""
    suites = {path.stem: _kernels_in(path) for path in paths} or {
        "kernels": _kernels_in(Path(__file__).parent / "kernels"),
        "models": models(),
        "network": {"residual_network": residual_network()},
    }
    chosen = {
        title: {name: text for name, text in texts.items() if {title, name} & set(only or [name])}
        for title, texts in suites.items()
    }
    return {title: texts for title, texts in chosen.items() if texts}


def table_row(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


def table_heading(*cells: str) -> str:
    return f"{table_row(*cells)}\n{'|---' * len(cells)}|"
