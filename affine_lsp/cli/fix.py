"""`affine-lsp fix`."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from affine_lsp.cli import terminal
from affine_lsp.cli.batch import Batch, Progress
from affine_lsp.cli.diffs import print_diff
from affine_lsp.cli.files import STDIN, name_of, replace_text
from affine_lsp.cli.options import Flags
from affine_lsp.cli.terminal import CannotRun
from affine_lsp.features.fixing import FIX_KINDS, fix_document
from affine_lsp.ir.document import Document
from affine_lsp.ir.reading.reader import counted


@dataclass(frozen=True)
class _Fixed:
    old: str
    new: str
    left_alone: list[str]  # the reasons


def _fix(only: Sequence[str], path: str, document: Document, progress: Progress | None) -> _Fixed:
    old = document.text
    notes = fix_document(document, only, progress=progress)
    return _Fixed(old, document.text, notes)


def run_fix(
    paths: Sequence[str], flags: Flags, only: Sequence[str], diff: bool, jobs: int | None
) -> int:
    for kind in only:
        if kind not in FIX_KINDS:
            raise CannotRun(f"--only takes {', '.join(FIX_KINDS)}; not `{kind}`")
    batch = Batch(paths, flags, jobs)
    changed = unchanged = 0
    for path, fixed in batch.run(partial(_fix, tuple(only) or FIX_KINDS), "Fixing"):
        for reason in fixed.left_alone:
            terminal.note(f"{name_of(path)}: {reason}", "warning")
        if diff:
            print_diff(path, fixed.old, fixed.new)
        elif path == STDIN:
            terminal.output(fixed.new)
        elif fixed.new != fixed.old:
            try:
                replace_text(path, fixed.old, fixed.new)
            except CannotRun as error:
                batch.fail(str(error))
                continue
            terminal.note(f"Fixed {path}")
        changed += fixed.new != fixed.old
        unchanged += fixed.new == fixed.old
    if batch.paths != [STDIN] and (unchanged or changed > 1):
        verb = "would change" if diff else "changed"
        terminal.note(f"{counted(changed, 'file')} {verb}, {unchanged} left unchanged.")
    return 2 if batch.has_failed else 0
