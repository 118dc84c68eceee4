"""Offers to convert a loop to `affine.parallel`, with private scratch buffers if need be."""

from dataclasses import replace
from functools import partial

from affine_lsp.features.loops.actions import refusal_text, why_unwritable, written
from affine_lsp.features.overlap.marking import resting_on
from affine_lsp.features.results import REFACTORING, Action
from affine_lsp.features.wording import phrases
from affine_lsp.features.wording.parallelism import assumption_of, cause_of, scratch_names
from affine_lsp.features.wording.prose import plain
from affine_lsp.ir.ops import Op
from affine_lsp.polyhedral.analysis.parallelism import Nature, Parallelism, parallelism_of
from affine_lsp.polyhedral.budget import PROOF, budget
from affine_lsp.polyhedral.check import Proven, check
from affine_lsp.polyhedral.function.liveness import dead_and_fresh
from affine_lsp.polyhedral.model.extraction import Surroundings, region_of
from affine_lsp.polyhedral.probes import smallest_storage
from affine_lsp.polyhedral.schedule import Change
from affine_lsp.transforms.steps.attempts import Attempt, attempt, root_of
from affine_lsp.transforms.steps.parallelize import PARALLELIZE
from affine_lsp.transforms.steps.plans import empty_plan

_STEP = PARALLELIZE(None)
_TITLE = "Convert to affine.parallel"


def _with_private_scratch(loop: Op, parallelism: Parallelism) -> Attempt:
    """Tries the conversion with a copy of each scratch buffer for each iteration."""
    buffers = [scratch.buffer for scratch in parallelism.scratch]
    with budget(PROOF):
        region = region_of([loop], Surroundings(*dead_and_fresh([loop], buffers)))
        scop, root = region.scop, root_of(region)
        schedule = empty_plan(scop).then(root, _STEP).change.schedule
        numbers = map(region.buffers.index, buffers)
        storage = tuple(smallest_storage(scop, schedule, each, root.variable) for each in numbers)
        return Attempt(region, _STEP, check(scop, Change(schedule, storage)))


def _is_parallel_once_private(parallelism: Parallelism) -> bool:
    """Tells whether nothing but scratch buffers ties the iterations together."""
    return parallelism.if_private is not None and parallelism.if_private.nature is Nature.PARALLEL


def _dependence_text(parallelism: Parallelism) -> str:
    """Says what ties the iterations together, in the words of the loop's hover."""
    cause = cause_of(parallelism)
    if parallelism.if_private:
        return f"the iterations share {scratch_names(parallelism)}: {cause}"
    if parallelism.nature is Nature.UNKNOWN:
        return f"it could not be proven parallel: {cause}"
    if parallelism.nature is Nature.REDUCTION:
        example = f": {phrases.example(parallelism.dependence)}" if parallelism.dependence else ""
        return f"it is a reduction, whose order would change; {cause}{example}"
    return cause


def _reason(tried: Attempt, parallelism: Parallelism) -> str:
    """Says why the conversion was refused. Where no dependence is to blame, only `check` knows."""
    is_scratch_read_later = any(scratch.is_live_out for scratch in parallelism.scratch)
    could_be_private = _is_parallel_once_private(parallelism) and not is_scratch_read_later
    if parallelism.nature is Nature.PARALLEL or could_be_private:
        return refusal_text(tried)
    return _dependence_text(parallelism)


def parallel_action(loop: Op) -> Action:
    """Returns the action that converts an `affine.for`. It is disabled if that is illegal."""
    action = Action(_TITLE, REFACTORING, step=str(_STEP))
    tried = attempt(loop, _STEP)
    title = _TITLE
    if not isinstance(tried.verdict, Proven):
        parallelism = parallelism_of(loop)
        if _is_parallel_once_private(parallelism):
            tried = _with_private_scratch(loop, parallelism)
            title = f"Privatize {scratch_names(parallelism)} and convert to affine.parallel"
        if not isinstance(tried.verdict, Proven):
            return replace(action, disabled=plain(_reason(tried, parallelism)))
    if obstacle := why_unwritable(tried.region, tried.verdict):
        return replace(action, disabled=obstacle)
    action = replace(action, title=plain(title), splices=partial(written, tried))
    return resting_on(action, assumption_of(loop))
