"""`affine-lsp verify` compares two files, or the steps of an IR dump, and prints the verdicts."""

import os
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePath

import click

from affine_lsp.cli import terminal
from affine_lsp.cli.files import STDIN, name_of, place_of, read_abridged
from affine_lsp.cli.formats import Entry, json_text
from affine_lsp.cli.options import Flags, more_careful, settings_of
from affine_lsp.cli.progress import ProgressBar
from affine_lsp.cli.terminal import CannotRun, failure_log, printable
from affine_lsp.equivalence.assumptions import BadCondition, Condition, read_condition
from affine_lsp.features.verification.dumps import snapshots_of_dump, unchecked_pass, verdicts_along
from affine_lsp.features.verification.pairs import added_functions, verdicts_between
from affine_lsp.features.verification.passes.snapshots import is_file_of_tree, snapshots_of_tree
from affine_lsp.features.verification.verdicts import CannotVerify, Verdict
from affine_lsp.ir.document import Document
from affine_lsp.settings import FILE_NAME, Settings
from affine_lsp.syntax.spans import Span
from affine_lsp.syntax.weights import Abridged

_COLOURS = {"equivalent": "green", "different": "red", "unknown": "yellow"}


@dataclass(frozen=True)
class _File:
    name: str
    document: Document
    source: Abridged  # The values of large constants can be read for as long as this is kept.
    is_one_of_many: bool = False  # If so, a place in JSON names the file too.

    def place(self, span: Span | None) -> Entry | None:
        if span is None:
            return None
        line, column = place_of(self.document.lines, span.start)
        return {
            **({"path": self.name} if self.is_one_of_many else {}),
            "line": line,
            "column": column,
        }

    def location(self, span: Span | None) -> str:
        place = place_of(self.document.lines, span.start) if span else ()
        return ":".join([self.name, *map(str, place)])


_Placed = tuple[Verdict, _File, _File]  # A verdict comes with the files of its two places.


def _entry(verdict: Verdict, before: _File, after: _File) -> Entry:
    return {
        "function": verdict.function,
        **({} if verdict.pass_name is None else {"pass": verdict.pass_name}),
        "verdict": verdict.verdict,
        "message": verdict.message,
        "before": before.place(verdict.before),
        "after": after.place(verdict.after),
    }


def _text(verdict: Verdict, before: _File, after: _File) -> str:
    word: str = verdict.verdict
    if terminal.has_colour(sys.stdout):
        word = click.style(word, fg=_COLOURS[word], bold=True)
    subject = f"@{verdict.function}" + (f" after {verdict.pass_name}" if verdict.pass_name else "")
    places = (("before:", before, verdict.before), ("after: ", after, verdict.after))
    headline, *details = map(printable, verdict.message.split("\n"))
    rows = [f"{printable(subject)}: {word}: {headline}", *(f"    {line}" for line in details)]
    rows += [f"  {label} {printable(file.location(span))}" for label, file, span in places if span]
    return "\n".join(rows) + "\n"


def _summary(verdicts: Sequence[Verdict]) -> str:
    counts = Counter[str](each.verdict for each in verdicts)
    summary = ", ".join(f"{counts[word]} {word}" for word in _COLOURS if counts[word])
    first = next((each for each in verdicts if each.verdict == "different"), None)
    if first and first.pass_name:
        summary += f"; the first pass to change a result is {first.pass_name}, in @{first.function}"
    return printable(summary) + "\n"


def _read(path: str, settings: Settings) -> _File:
    source = read_abridged(path)
    return _File(name_of(path), Document(source.text, settings), source)


def _read_tree(folder: str, flags: Flags) -> dict[PurePath, _File]:
    """Reads what `-mlir-print-ir-tree-dir` wrote. Git may well ignore it, so all of it counts."""
    paths = sorted(filter(is_file_of_tree, Path(folder).rglob("*.mlir")))
    settings = settings_of(os.path.join(folder, FILE_NAME), flags)
    files = {path.relative_to(folder): _read(str(path), settings) for path in paths}
    if not files:
        raise CannotVerify("this folder holds no files of -mlir-print-ir-tree-dir")
    return {path: replace(file, is_one_of_many=True) for path, file in files.items()}


def _of_dump(
    path: str, flags: Flags, conditions: Sequence[Condition], warnings: list[str], bar: ProgressBar
) -> Iterator[_Placed]:
    try:
        if path != STDIN and os.path.isdir(path):
            tree = _read_tree(path, flags)
            files = list(tree.values())
            snapshots = snapshots_of_tree({name: file.document for name, file in tree.items()})
        else:
            files = [_read(path, settings_of(path, flags))]
            snapshots = snapshots_of_dump(files[0].document)
        file_of = {file.document: file for file in files}
        numbers = {snapshot: number for number, snapshot in enumerate(snapshots)}
        for step in verdicts_along(snapshots, conditions):
            bar.count(numbers.get(step.after, 0), len(snapshots))
            yield step.verdict, file_of[step.before.document], file_of[step.after.document]
    except CannotVerify as error:
        raise CannotRun(f"{name_of(path)}: {error}") from None
    if name := unchecked_pass(snapshots):
        hint = "add -mlir-print-ir-before-all"
        warnings.append(f"{name} is not checked, since the dump lacks its input: {hint}")


def _of_pair(
    first: str,
    second: str,
    flags: Flags,
    conditions: Sequence[Condition],
    warnings: list[str],
    bar: ProgressBar,
) -> Iterator[_Placed]:
    if first == second == STDIN:
        raise CannotRun("only one of the two files can be standard input")
    settings = more_careful(settings_of(first, flags), settings_of(second, flags))
    before, after = _read(first, settings), _read(second, settings)
    try:
        for verdict in verdicts_between(before.document, after.document, conditions, bar.count):
            yield verdict, before, after
    except CannotVerify as error:
        raise CannotRun(f"{before.location(error.span)}: {error}") from None
    for name, _ in added_functions(before.document, after.document):
        warnings.append(f"@{name} is not checked, since only {after.name} has it")


def run_verify(paths: Sequence[str], flags: Flags, style: str, assumed: Sequence[str] = ()) -> int:
    try:
        conditions = [read_condition(text) for text in assumed]
    except BadCondition as error:
        raise CannotRun(f"--assume: {error}") from None
    verdicts, entries, warnings = [], [], list[str]()
    bar = ProgressBar("Verifying")
    found = (
        _of_pair(paths[0], paths[1], flags, conditions, warnings, bar)
        if paths[1:]
        else _of_dump(paths[0], flags, conditions, warnings, bar)
    )
    with failure_log() as failures, bar:
        for verdict, before, after in found:
            verdicts.append(verdict)
            if style == "text":
                terminal.output(_text(verdict, before, after))
            else:
                entries.append(_entry(verdict, before, after))
    if style == "json":
        terminal.output(json_text(entries))
    elif verdicts[1:]:
        terminal.output(_summary(verdicts))
    for warning in (*failures, *warnings):
        terminal.note(warning, "warning")
    answers = {each.verdict for each in verdicts}
    return 1 if "different" in answers else 3 if "unknown" in answers else 0
