"""`affine-lsp fix` applies the preferred actions to files, and says what it did."""

from collections import Counter
from collections.abc import Sequence
from functools import partial

from affine_lsp.cli.batch import FileBatch, Progress
from affine_lsp.cli.files import name_of
from affine_lsp.cli.options import Flags
from affine_lsp.cli.protection import Protection
from affine_lsp.cli.rewriting import Rewritten, rewrite_files
from affine_lsp.cli.terminal import CannotRun
from affine_lsp.features.batches.withheld_fixes import withheld_fixes
from affine_lsp.features.fixing import FIX_KINDS, fix_document
from affine_lsp.features.layouts.actions import kept_signatures
from affine_lsp.features.ranking.gains import gain_text, summary_text
from affine_lsp.features.ranking.times import Estimates
from affine_lsp.features.spreading import Spread
from affine_lsp.ir.document import Document


def _fix(
    only: Sequence[str], spread: Spread, path: str, document: Document, progress: Progress | None
) -> Rewritten:
    old, tally, estimates = document.text, Counter[str](), Estimates()
    notes = fix_document(
        document, only, progress=progress, tally=tally, spread=spread, estimates=estimates
    )
    report = []
    if tally:
        summary = summary_text(tally, "edit", gain_text(old, document, spread, estimates))
        report.append(f"{name_of(path)}: {summary}")
    if "normalize" in only and (change := kept_signatures(document)):
        remedy = "If nothing else relies on that, pass --no-keep-public-signatures."
        report.append(f"{name_of(path)}: not normalized, since it {change}. {remedy}")
    return Rewritten(old, document.text, notes, report, withheld_fixes(document, only))


def run_fix(
    paths: Sequence[str],
    flags: Flags,
    only: Sequence[str],
    diff: bool,
    jobs: int | None,
    protection: Protection,
) -> int:
    for kind in only:
        if kind not in FIX_KINDS:
            raise CannotRun(f"--only takes {', '.join(FIX_KINDS)}; not `{kind}`")
    batch = FileBatch(paths, flags, jobs)
    job = partial(_fix, tuple(only) or FIX_KINDS, batch.spread)
    return rewrite_files(batch, job, ("Fixing", "Fixed"), diff, protection)
