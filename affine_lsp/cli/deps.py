"""`affine-lsp deps` lists the dependences of a file."""

import json
from dataclasses import dataclass
from functools import partial
from typing import Any

from affine_lsp.cli import terminal
from affine_lsp.cli.batch import FileBatch, Progress
from affine_lsp.cli.files import name_of, place_of
from affine_lsp.cli.options import Flags
from affine_lsp.cli.terminal import CannotRun
from affine_lsp.features.dependence_report import dependence_report, dependence_text
from affine_lsp.features.errors import errors_in, file_errors
from affine_lsp.features.panel.graph import dependence_dot
from affine_lsp.ir.document import Document


@dataclass(frozen=True)
class _Report:
    text: str
    lists: dict[str, Any]
    warning: str | None


def _first_error(name: str, document: Document) -> str | None:
    for unit in document.units():
        for error in errors_in(document, unit):
            line, column = place_of(document.lines, error.span.start)
            return f"{name}:{line}:{column}: {error.message}; the report may be incomplete"
    return None


def _report(style: str, path: str, document: Document, _: Progress | None) -> _Report:
    if refusals := file_errors(document):
        raise CannotRun(f"{name_of(path)}: {refusals[0].message}")
    warning = _first_error(name_of(path), document)
    if style == "json":
        return _Report("", dependence_report(document), warning)
    text = dependence_dot(document) if style == "dot" else dependence_text(document)
    return _Report(text.rstrip("\n") + "\n", {}, warning)


def run_deps(path: str, flags: Flags, style: str) -> int:
    batch = FileBatch([path], flags)
    is_folder = batch.paths != [path]
    merged: dict[str, list[Any]] = {"dependences": [], "loops": []}
    for file, report in batch.run(partial(_report, style), "Analysing", abridges=True):
        if report.warning:
            terminal.note(report.warning, "warning")
        if is_folder and style != "json":
            terminal.output(f"// {terminal.printable(file)}\n")
        terminal.output(report.text)
        for key, rows in report.lists.items():
            merged.setdefault(key, []).extend({"path": file} | r if is_folder else r for r in rows)
    if style == "json" and (is_folder or not batch.has_failed):
        terminal.output(json.dumps(merged) + "\n")
    return 2 if batch.has_failed else 0
