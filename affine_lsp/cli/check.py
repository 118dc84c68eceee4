"""`affine-lsp check` prints the findings of files, and sums them up."""

import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from affine_lsp.cli import formats, terminal
from affine_lsp.cli.batch import FileBatch, Progress
from affine_lsp.cli.files import name_of, place_of, real_name_of
from affine_lsp.cli.highlights import Headline, headline_of, highlights
from affine_lsp.cli.options import Flags
from affine_lsp.cli.processes import forked_map
from affine_lsp.cli.protection import Protection
from affine_lsp.cli.snippets import finding_text
from affine_lsp.features.diagnostics import findings_in
from affine_lsp.features.overlap.hint import FIXES, withheld_line
from affine_lsp.features.ranking.shares import for_report
from affine_lsp.features.results import Undeclared
from affine_lsp.ir.document import Document
from affine_lsp.ir.reading.reader import counted

_SEVERITIES = ("error", "warning", "information", "hint")


@dataclass(frozen=True)
class _Report:
    severities: Counter[str]
    fixable: int
    text: str  # This is for the formats that are printed file by file.
    entries: list[formats.Entry]  # These are for the formats that are one JSON value.
    withheld: list[Undeclared]  # Each says what a fix that `fix` would not make waits for.
    headlines: list[Headline]


def _check(
    style: str,
    colour: bool,
    processes: int,
    protection: Protection,
    path: str,
    document: Document,
    progress: Progress | None,
) -> _Report:
    findings = findings_in(document, progress, partial(forked_map, processes))
    if protection.reason_to_leave(path, document.text):
        findings = [replace(finding, fixable=False, withheld=None) for finding in findings]
    withheld = [finding.withheld for finding in findings if finding.withheld]
    findings = for_report(document, findings, partial(forked_map, processes, min_run=1))
    name = real_name_of(path) if style in ("sarif", "github") else name_of(path)
    lines = document.lines
    text, entries = "", []
    if style == "text":
        text = "".join(finding_text(name, lines, finding, colour) for finding in findings)
    elif style == "github":
        text = "".join(formats.github_line(formats.entry(name, lines, f)) for f in findings)
    else:
        entries = [formats.entry(name, lines, finding) for finding in findings]
    severities = Counter[str](finding.severity for finding in findings)
    fixable = sum(finding.fixable for finding in findings)
    headlines = [headline_of(name, place_of(lines, each.span.start), each) for each in findings]
    return _Report(severities, fixable, text, entries, withheld, headlines)


def _summary(severities: Counter[str], fixable: int, files: int) -> str:
    if not severities:
        return f"No findings in {counted(files, 'file')}.\n"
    parts = [
        f"{severities[name]} informational"
        if name == "information"
        else counted(severities[name], name)
        for name in _SEVERITIES
        if severities[name]
    ]
    found = f"{counted(severities.total(), 'finding')} in {counted(files, 'file')}"
    offer = f" `affine-lsp fix` can fix {fixable}." if fixable else ""
    return f"{found}: {', '.join(parts)}.{offer}\n"


def run_check(
    paths: Sequence[str], flags: Flags, style: str, fail_on: str, jobs: int | None
) -> int:
    batch = FileBatch(paths, flags, jobs)
    severities, fixable, files, entries = Counter[str](), 0, 0, []
    colour, protection = terminal.has_colour(sys.stdout), Protection.unless_named(paths)
    job = partial(_check, style, colour, batch.processes_per_file, protection)
    withheld: list[Undeclared] = []
    headlines: list[Headline] = []
    for path, report in batch.run(job, "Checking", abridges=True):
        terminal.output(report.text)
        severities += report.severities
        fixable += report.fixable
        files += 1
        entries += report.entries
        headlines += report.headlines
        name = name_of(path) if batch.paths[1:] else ""
        withheld += (replace(each, path=name) for each in report.withheld)
    if style == "json":
        terminal.output(formats.json_text(entries))
    elif style == "sarif":
        terminal.output(formats.sarif_text(entries, is_complete=not batch.has_failed))
    elif style == "text" and files:
        terminal.output(highlights(headlines))
        terminal.output(_summary(severities, fixable, files))
        if withheld:
            terminal.output(terminal.printable(withheld_line(withheld, FIXES)) + "\n")
    if batch.has_failed:
        return 2
    failing = () if fail_on == "never" else _SEVERITIES[: _SEVERITIES.index(fail_on) + 1]
    return int(any(severities[name] for name in failing))
