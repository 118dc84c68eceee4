"""`affine-lsp optimize` applies the steps that pay, prints them, and may save them as a recipe."""

import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from affine_lsp.cli.batch import Progress
from affine_lsp.cli.files import name_of
from affine_lsp.cli.options import Flags
from affine_lsp.cli.protection import Protection
from affine_lsp.cli.rewriting import Rewritten, rewrite_files
from affine_lsp.cli.terminal import CannotRun
from affine_lsp.features.batches.withheld_optimizations import withheld_optimizations
from affine_lsp.features.optimizing.account import recipe_lines
from affine_lsp.features.optimizing.rounds import optimize_document
from affine_lsp.features.optimizing.untried import untried_code, why_nothing_changed
from affine_lsp.features.overlap.hint import OPTIMIZATIONS
from affine_lsp.ir.document import Document

_HEADING = "# Replay these steps with `affine-lsp transform PATH --recipe FILE`."


def _save(recipe: str, lines: Sequence[str]) -> str:
    """Returns what to tell the user. A second run has no steps, and must not erase the first's."""
    if not lines and os.path.exists(recipe):
        return f"There are no steps to save, so {recipe} is left as it is."
    try:
        Path(recipe).write_text("\n".join([_HEADING, *lines, ""]), encoding="utf-8")
    except OSError as error:
        raise CannotRun(f"{recipe}: cannot write ({error.strerror}); nothing has changed") from None
    return f"Saved the steps in {recipe}"


def _optimize(
    recipe: str | None, path: str, document: Document, progress: Progress | None
) -> Rewritten:
    old = document.text
    account = optimize_document(document, progress=progress)
    withheld, lines = withheld_optimizations(document), recipe_lines(account.entries)
    report = []
    if lines:
        report = [f"{name_of(path)}:", *(f"  {line}" for line in lines)]
    if lines or account.notes or withheld:
        remarks = untried_code(document, is_edited=bool(lines))
    else:
        remarks = [why_nothing_changed(document, None, "no legal step is expected to pay")]
    report += [f"{name_of(path)}: {remark}" for remark in remarks]
    if recipe is not None:
        report.append(_save(recipe, lines))
    return Rewritten(old, document.text, account.notes, report, withheld)


def run_optimize(
    paths: Sequence[str],
    flags: Flags,
    diff: bool,
    jobs: int | None,
    protection: Protection,
    recipe: str | None,
) -> int:
    if recipe is not None and (len(paths) > 1 or os.path.isdir(paths[0])):
        raise CannotRun("--save-recipe takes the steps of one file, not of several or of a folder")
    if recipe is not None and (
        recipe.endswith(".mlir") or Path(recipe).resolve() == Path(paths[0]).resolve()
    ):
        raise CannotRun(f"{recipe}: --save-recipe would write a recipe over an MLIR file")
    job, verbs = partial(_optimize, recipe), ("Optimizing", "Optimized")
    return rewrite_files(paths, flags, job, verbs, diff, jobs, protection, OPTIMIZATIONS)
