"""`affine-lsp optimize` applies the steps that pay, prints them, and may save them as a recipe."""

import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from affine_lsp.cli import terminal
from affine_lsp.cli.batch import FileBatch, Progress
from affine_lsp.cli.build_options import BuildFlags, cleaning_up_on_signals
from affine_lsp.cli.files import name_of
from affine_lsp.cli.options import Flags
from affine_lsp.cli.protection import Protection
from affine_lsp.cli.rewriting import Rewritten, rewrite_files
from affine_lsp.cli.terminal import CannotRun
from affine_lsp.features.batches.withheld_optimizations import withheld_optimizations
from affine_lsp.features.optimizing.account import Account, recipe_lines
from affine_lsp.features.optimizing.excerpts import step_counts
from affine_lsp.features.optimizing.rounds import optimize_document
from affine_lsp.features.optimizing.untried import untried_code, why_nothing_changed
from affine_lsp.features.overlap.hint import OPTIMIZATIONS
from affine_lsp.features.ranking.gains import gain_text, summary_text
from affine_lsp.features.spreading import Spread
from affine_lsp.ir.document import Document
from affine_lsp.measure.errors import BenchError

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


def _measured(
    build: BuildFlags, path: str, document: Document, progress: Progress | None
) -> tuple[Account, list[str]]:
    """Returns the steps, and the lines that say what they gain."""
    from affine_lsp.measure.comparing import Request
    from affine_lsp.measure.tuning.functions import optimize_measured

    request = Request(None, build.sizes or (), build.scalars or ())
    try:
        with cleaning_up_on_signals():
            tools = build.toolchain(), build.options(document.settings.machine.threads)
            result = optimize_measured(document, request, *tools, terminal.note, progress)
    except BenchError as error:
        raise CannotRun(f"{name_of(path)}: {error}") from None
    return result.account, list(result.findings)


def _optimize(
    build: BuildFlags | None,
    recipe: str | None,
    spread: Spread,
    path: str,
    document: Document,
    progress: Progress | None,
) -> Rewritten:
    old = document.text
    if build:
        account, gains = _measured(build, path, document, progress)
    else:
        account, gains = optimize_document(document, progress=progress, spread=spread), []
    withheld, lines = withheld_optimizations(document), recipe_lines(account.entries)
    report = []
    if lines:
        report = [f"{name_of(path)}:", *(f"  {line}" for line in lines)]
    if lines or account.notes or withheld or gains:
        remarks = untried_code(document, is_edited=bool(lines))
    else:
        default = f"no legal step is {'measured' if build else 'expected'} to pay"
        remarks = [why_nothing_changed(document, None, default)]
    report += [f"{name_of(path)}: {remark}" for remark in (*gains, *remarks)]
    if lines:
        # Timing has already said what the steps gain.
        gain = None if build else gain_text(old, document, spread)
        report.append(
            f"{name_of(path)}: {summary_text(step_counts(account.entries), 'step', gain)}"
        )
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
    build: BuildFlags | None,
) -> int:
    """With `build`, the plans are chosen by timing them."""
    if recipe is not None and (len(paths) > 1 or os.path.isdir(paths[0])):
        raise CannotRun("--save-recipe takes the steps of one file, not of several or of a folder")
    if recipe is not None and (
        recipe.endswith(".mlir") or Path(recipe).resolve() == Path(paths[0]).resolve()
    ):
        raise CannotRun(f"{recipe}: --save-recipe would write a recipe over an MLIR file")
    if build:
        build.toolchain()  # Missing tools stop the command before any work.
        jobs = 1  # Files that are timed at once would disturb each other.
    batch = FileBatch(paths, flags, jobs)
    job, verbs = partial(_optimize, build, recipe, batch.spread), ("Optimizing", "Optimized")
    return rewrite_files(batch, job, verbs, diff, protection, OPTIMIZATIONS)
