"""`affine-lsp optimize` applies the steps that pay, prints them, and may save them as a recipe."""

from collections.abc import Sequence
from functools import partial

from affine_lsp.cli import terminal
from affine_lsp.cli.batch import FileBatch, Progress
from affine_lsp.cli.build_options import BuildFlags
from affine_lsp.cli.files import name_of
from affine_lsp.cli.options import Flags
from affine_lsp.cli.protection import Protection
from affine_lsp.cli.rewriting import Rewritten, rewrite_files
from affine_lsp.cli.saved_recipes import RecipeFile, recipe_file, save, take_replayed_text
from affine_lsp.cli.signals import cleaning_up_on_signals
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
    recipe: RecipeFile | None,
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
    lines, notes = recipe_lines(account.entries), account.notes
    if recipe and lines:
        notes = notes + take_replayed_text(recipe, lines, old, document)
    withheld, report = withheld_optimizations(document), []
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
    if recipe:
        report.append(save(recipe, lines))
    return Rewritten(old, document.text, notes, report, withheld)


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
    saved = None if recipe is None else recipe_file(recipe, paths, flags)
    if build:
        build.toolchain()  # Missing tools stop the command before any work.
        jobs = 1  # Files that are timed at once would disturb each other.
    batch = FileBatch(paths, flags, jobs)
    job, verbs = partial(_optimize, build, saved, batch.spread), ("Optimizing", "Optimized")
    return rewrite_files(batch, job, verbs, diff, protection, OPTIMIZATIONS)
