"""The action that converts a loop to `affine.parallel`, with private scratch buffers if need be."""

from dataclasses import replace
from functools import partial

from affine_lsp.editing import loops
from affine_lsp.editing.era import era_of
from affine_lsp.features.loops.actions import refusal_text, written
from affine_lsp.features.overlap.marking import resting_on
from affine_lsp.features.results import REFACTORING, Action
from affine_lsp.features.wording import phrases
from affine_lsp.features.wording.parallelism import assumption_of, cause_of, scratch_names
from affine_lsp.features.wording.prose import plain
from affine_lsp.ir.ops import Op
from affine_lsp.polyhedral.analysis.liveness import dead_and_fresh
from affine_lsp.polyhedral.analysis.parallelism import Nature, Parallelism, parallelism_of
from affine_lsp.polyhedral.budget import PROOF, budget
from affine_lsp.polyhedral.check import Proven, check
from affine_lsp.polyhedral.extraction import Surroundings, region_of
from affine_lsp.transforms.loops.attempts import Attempt, attempt
from affine_lsp.transforms.loops.parallelizing import parallelize
from affine_lsp.transforms.loops.steps import Step

_STEP = Step("parallelize")
_TITLE = "Convert to affine.parallel"


def _why_unwritable(loop: Op) -> str | None:
    if era_of(loop).is_before_2020:
        return "this file is spelled for an MLIR that has no affine.parallel"
    if not loops.can_be_parallel_bounds(loops.dims_of(loop)):
        return "MLIR cannot parse a bound that names one op's results twice with #; name each"
    return None


def _with_private_scratch(loop: Op, parallelism: Parallelism) -> Attempt:
    buffers = [scratch.buffer for scratch in parallelism.scratch]
    with budget(PROOF):
        region = region_of([loop], Surroundings(*dead_and_fresh([loop], buffers)))
        change = parallelize(region.scop, [region.buffers.index(buffer) for buffer in buffers])
        return Attempt(region, _STEP, check(region.scop, change))


def _reason(tried: Attempt, parallelism: Parallelism) -> str:
    """The loop's own verdict says it best, where that is not "parallel"."""
    freed = parallelism.if_private
    is_only_scratch = freed and freed.nature is Nature.PARALLEL
    is_kept = any(scratch.is_live_out for scratch in parallelism.scratch)
    if parallelism.nature is Nature.PARALLEL or (is_only_scratch and not is_kept):
        return refusal_text(tried)
    reason = cause_of(parallelism)
    if freed:
        return f"the iterations share {scratch_names(parallelism)}: {reason}"
    if parallelism.nature is Nature.UNKNOWN:
        return f"it could not be proven parallel: {reason}"
    if parallelism.nature is not Nature.REDUCTION:
        return reason
    example = f": {phrases.example(parallelism.dependence)}" if parallelism.dependence else ""
    return f"it is a reduction, whose order would change; {reason}{example}"


def parallel_action(loop: Op) -> Action:
    """For an `affine.for`."""
    action, tried = Action(_TITLE, REFACTORING, step=str(_STEP)), attempt(loop, _STEP)
    title = _TITLE
    if not isinstance(tried.verdict, Proven):
        parallelism = parallelism_of(loop)
        if parallelism.if_private and parallelism.if_private.nature is Nature.PARALLEL:
            tried = _with_private_scratch(loop, parallelism)
            title = f"Privatize {scratch_names(parallelism)} and convert to affine.parallel"
        if not isinstance(tried.verdict, Proven):
            return replace(action, disabled=plain(_reason(tried, parallelism)))
    if obstacle := _why_unwritable(loop):
        return replace(action, disabled=obstacle)
    action = replace(action, title=plain(title), splices=partial(written, tried))
    return resting_on(action, assumption_of(loop))
