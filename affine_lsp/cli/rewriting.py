"""Writes what `fix`, `optimize` and `format` make of each file."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from affine_lsp.cli import terminal
from affine_lsp.cli.batch import FileBatch, Job, Progress
from affine_lsp.cli.diffs import deliver
from affine_lsp.cli.files import STDIN, name_of
from affine_lsp.cli.protection import Protection
from affine_lsp.cli.terminal import CannotRun
from affine_lsp.features.overlap.hint import FIXES, withheld_line
from affine_lsp.features.results import Undeclared
from affine_lsp.ir.document import Document
from affine_lsp.ir.reading.reader import counted


@dataclass(frozen=True)
class Rewritten:
    old: str
    new: str
    left_alone: Sequence[str]  # These are the reasons for leaving some code as it is.
    report: Sequence[str] = ()  # These lines say what was done.
    withheld: Sequence[Undeclared] = ()  # Each says what an edit that was not made waits for.


def _unless_protected(
    job: Job[Rewritten],
    protection: Protection,
    path: str,
    document: Document,
    progress: Progress | None,
) -> Rewritten:
    if reason := protection.reason_to_leave(path, document.text):
        return Rewritten(document.text, document.text, [reason])
    return job(path, document, progress)


def write_result(path: str, result: Rewritten, diff: bool, verb: str) -> None:
    """Delivers the result, and says with `verb` if the file was replaced."""
    if deliver(path, result.old, result.new, diff):
        terminal.note(f"{verb} {path}")


def note_totals(paths: Sequence[str], changed: int, unchanged: int, is_trial: bool) -> None:
    """Counts the files, unless there is only one and its result has been shown."""
    if paths != [STDIN] and (unchanged or changed > 1):
        verb = "would change" if is_trial else "changed"
        terminal.note(f"{counted(changed, 'file')} {verb}, {unchanged} left unchanged.")


def rewrite_files(
    batch: FileBatch,
    job: Job[Rewritten],
    verbs: tuple[str, str],
    diff: bool,
    protection: Protection,
    nouns: tuple[str, str] = FIXES,
) -> int:
    """`verbs` are for a file that is under way, and for one that has been written.

    `nouns` are for one edit that is withheld, and for several.
    """
    changed = unchanged = 0
    withheld: list[Undeclared] = []
    guarded = partial(_unless_protected, job, protection)
    for path, result in batch.run(guarded, verbs[0], abridges=True, in_passes=True):
        for reason in result.left_alone:
            terminal.note(f"{name_of(path)}: {reason}", "warning")
        for line in result.report:
            terminal.note(line)
        name = name_of(path) if batch.paths[1:] else ""
        withheld += (replace(each, path=name) for each in result.withheld)
        try:
            write_result(path, result, diff, verbs[1])
        except CannotRun as error:
            batch.fail(str(error))
            continue
        changed += result.new != result.old
        unchanged += result.new == result.old
    note_totals(batch.paths, changed, unchanged, is_trial=diff)
    if withheld:
        terminal.note(withheld_line(withheld, nouns))
    return 2 if batch.has_failed else 0
