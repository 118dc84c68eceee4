"""`affine-lsp optimize`."""

from collections.abc import Iterator, Sequence

from affine_lsp.cli.batch import Progress
from affine_lsp.cli.files import name_of
from affine_lsp.cli.options import Flags
from affine_lsp.cli.protection import Protection
from affine_lsp.cli.rewriting import Rewritten, rewrite_files
from affine_lsp.features.batches.withheld_optimizations import withheld_optimizations
from affine_lsp.features.optimizing.account import Entry
from affine_lsp.features.optimizing.rounds import optimize_document
from affine_lsp.features.overlap.hint import OPTIMIZATIONS
from affine_lsp.ir.document import Document


def _report(path: str, entries: Sequence[Entry]) -> Iterator[str]:
    steps = [f"{entry.line} {entry.step}" if entry.line else entry.step for entry in entries]
    width = max(map(len, steps), default=0)
    yield f"{name_of(path)}:" + " no legal step is expected to pay" * (not entries)
    yield from (f"  {step:{width}}  # {entry.reason}" for step, entry in zip(steps, entries))


def _optimize(path: str, document: Document, progress: Progress | None) -> Rewritten:
    old = document.text
    account = optimize_document(document, progress=progress)
    withheld = withheld_optimizations(document)
    is_silent = (account.notes or withheld) and not account.entries
    report = [] if is_silent else list(_report(path, account.entries))
    return Rewritten(old, document.text, account.notes, report, withheld)


def run_optimize(
    paths: Sequence[str], flags: Flags, diff: bool, jobs: int | None, protection: Protection
) -> int:
    return rewrite_files(
        paths, flags, _optimize, ("Optimizing", "Optimized"), diff, jobs, protection, OPTIMIZATIONS
    )
