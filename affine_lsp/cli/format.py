"""`affine-lsp format` lays out files in place, or says which ones it would change."""

from collections.abc import Sequence

from affine_lsp.cli import terminal
from affine_lsp.cli.batch import FileBatch, Progress
from affine_lsp.cli.files import name_of
from affine_lsp.cli.rewriting import Rewritten, note_totals, write_result
from affine_lsp.cli.terminal import CannotRun
from affine_lsp.features.formatting import formatted, why_left_alone
from affine_lsp.ir.document import Document


def _format(path: str, document: Document, progress: Progress | None) -> Rewritten:
    return Rewritten(document.text, formatted(document), why_left_alone(document))


def run_format(paths: Sequence[str], check: bool, diff: bool, jobs: int | None) -> int:
    batch = FileBatch(paths, None, jobs)
    changed = unchanged = 0
    for path, result in batch.run(_format, "Formatting", abridges=True):
        for reason in result.left_alone:
            terminal.note(f"{name_of(path)}: {reason}", "warning")
        try:
            if diff or not check:
                write_result(path, result, diff, "Formatted")
            elif result.new != result.old:
                terminal.note(f"Would format {name_of(path)}")
        except CannotRun as error:
            batch.fail(str(error))
            continue
        changed += result.new != result.old
        unchanged += result.new == result.old
    note_totals(batch.paths, changed, unchanged, is_trial=check or diff)
    if batch.has_failed:
        return 2
    return 1 if check and changed else 0
