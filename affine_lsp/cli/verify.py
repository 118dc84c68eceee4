"""`affine-lsp verify`."""

import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import click

from affine_lsp.cli import terminal
from affine_lsp.cli.files import STDIN, name_of, place_of, read_text
from affine_lsp.cli.formats import Entry, json_text
from affine_lsp.cli.options import Flags, more_careful, settings_of
from affine_lsp.cli.terminal import CannotRun, failure_log, printable
from affine_lsp.features.verification.dumps import dump_verdicts, unchecked_pass
from affine_lsp.features.verification.pairs import verdicts_between
from affine_lsp.features.verification.verdicts import CannotVerify, Verdict
from affine_lsp.ir.document import Document
from affine_lsp.syntax.spans import Span

_COLOURS = {"equivalent": "green", "different": "red", "unknown": "yellow"}


@dataclass(frozen=True)
class _File:
    name: str
    document: Document

    def place(self, span: Span | None) -> Entry | None:
        if span is None:
            return None
        return dict(zip(("line", "column"), place_of(self.document.lines, span.start)))

    def location(self, span: Span | None) -> str:
        return ":".join([self.name, *map(str, (self.place(span) or {}).values())])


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
    rows = [f"{printable(subject)}: {word}: {printable(verdict.message)}"]
    rows += [f"  {label} {printable(file.location(span))}" for label, file, span in places if span]
    return "\n".join(rows) + "\n"


def _summary(verdicts: Sequence[Verdict]) -> str:
    counts = Counter[str](each.verdict for each in verdicts)
    summary = ", ".join(f"{counts[word]} {word}" for word in _COLOURS if counts[word])
    first = next((each for each in verdicts if each.verdict == "different"), None)
    if first and first.pass_name:
        summary += f"; the first pass to change a result is {first.pass_name}, in @{first.function}"
    return printable(summary) + "\n"


def _verdicts(files: Sequence[_File]) -> Iterator[Verdict]:
    try:
        if files[1:]:
            yield from verdicts_between(files[0].document, files[1].document)
        else:
            yield from dump_verdicts(files[0].document)
    except CannotVerify as error:
        raise CannotRun(f"{files[0].location(error.span)}: {error}") from None


def run_verify(paths: Sequence[str], flags: Flags, style: str) -> int:
    if list(paths) == [STDIN, STDIN]:
        raise CannotRun("only one of the two files can be standard input")
    settings = more_careful(settings_of(paths[0], flags), settings_of(paths[-1], flags))
    files = [_File(name_of(path), Document(read_text(path), settings)) for path in paths]
    verdicts = []
    with failure_log() as failures:
        for verdict in _verdicts(files):
            verdicts.append(verdict)
            if style == "text":
                terminal.output(_text(verdict, files[0], files[-1]))
    if style == "json":
        terminal.output(json_text([_entry(each, files[0], files[-1]) for each in verdicts]))
    elif verdicts[1:]:
        terminal.output(_summary(verdicts))
    for failure in failures:
        terminal.note(failure, "warning")
    if not files[1:] and (name := unchecked_pass(files[0].document)):
        hint = "add -mlir-print-ir-before-all"
        terminal.note(f"{name} is not checked, since the dump lacks its input: {hint}", "warning")
    answers = {each.verdict for each in verdicts}
    return 1 if "different" in answers else 3 if "unknown" in answers else 0
