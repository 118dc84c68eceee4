"""Offers the steps of a loop as actions, with their refusals and the ways out of those."""

from dataclasses import replace
from functools import partial

from affine_lsp.editing import loops
from affine_lsp.editing.checking import checked
from affine_lsp.editing.diffing import narrowed
from affine_lsp.editing.era import era_of
from affine_lsp.editing.nests.headers import can_compute_bounds
from affine_lsp.features.loops.locating import planned_paths
from affine_lsp.features.loops.titles import (
    inapplicable_text,
    move_title,
    planned_names,
    prompt_of,
    title_of,
)
from affine_lsp.features.overlap.marking import resting_on
from affine_lsp.features.results import REFACTORING, Action
from affine_lsp.features.wording.prose import code, line_link, plain
from affine_lsp.features.wording.violations import violation_text
from affine_lsp.ir.ops import Op
from affine_lsp.polyhedral.check import Proven
from affine_lsp.polyhedral.generation.codegen import needs_extremes
from affine_lsp.polyhedral.legality.verdicts import Refuted
from affine_lsp.polyhedral.model.extraction import ScopRegion
from affine_lsp.polyhedral.schedule import Band, walk
from affine_lsp.syntax.spans import Splice
from affine_lsp.transforms.search.remedies import remedy_for
from affine_lsp.transforms.steps.attempts import Attempt, attempt, region_of_loop, root_of
from affine_lsp.transforms.steps.catalogue import suggested_steps
from affine_lsp.transforms.steps.distribute import DISTRIBUTE
from affine_lsp.transforms.steps.interchange import INTERCHANGE
from affine_lsp.transforms.steps.nesting import NotApplicable, can_open, inner_loops
from affine_lsp.transforms.steps.plans import Move, Plan
from affine_lsp.transforms.steps.record import Step
from affine_lsp.transforms.steps.skew import SKEW
from affine_lsp.transforms.steps.tile import TILE
from affine_lsp.transforms.steps.unroll_jam import UNROLL_JAM

_SHOWN_WHEN_ILLEGAL = (INTERCHANGE, TILE, DISTRIBUTE, UNROLL_JAM)


def written(tried: Attempt) -> list[Splice]:
    """Returns the edit for a proven attempt, checked and narrowed to the lines that change."""
    document = tried.region.roots[0].scope.document
    return narrowed(document.text, checked(document, tried.splices()))


def why_unwritable(region: ScopRegion, proven: Proven) -> str | None:
    """Says why the MLIR that the file is spelled for could not read a legal change, if so."""
    if not can_compute_bounds(region) and needs_extremes(proven.code):
        return "this file is spelled for an MLIR that cannot compute the bounds"
    bands = (item for item in walk(proven.change.schedule) if isinstance(item, Band))
    for number in (band.counter.loop for band in bands if band.is_parallel):
        if region.scop.loop(number).is_parallel:
            continue
        if era_of(region.ops[number]).is_before_2020:
            return "this file is spelled for an MLIR that has no affine.parallel"
        if not loops.can_be_parallel_bounds(loops.dims_of(region.ops[number])):
            return "MLIR cannot parse a bound that names one op's results twice with #; name each"
    return None


def _preparation(region: ScopRegion, move: Move) -> str:
    """Returns what a remedy's step works on, such as "%j by 1"."""
    names = planned_names(region, move)
    if move.step.kind is SKEW:
        return f"{names(inner_loops(move.before.scop, move.loop)[:1])} by {move.step.argument}"
    return names([move.loop])


def _command(region: ScopRegion, move: Move) -> str:
    """Says how to ask for one step of a remedy, as in "(`skew=1` at line 4)".

    Only the first step's loop has a line that the user can see, so later ones get paths.
    """
    if move.before.last is None:
        return f"({code(move.step)} at {line_link(region.ops[move.loop.number])})"
    return f"({code(move.step)} at {code(planned_paths(region, move.before)[move.loop.number])})"


def _remedy_text(region: ScopRegion, remedy: Plan) -> str:
    """Returns a clause that says which steps would make a refused one legal."""
    *preparations, last = remedy.moves
    steps = [f"{_preparation(region, move)} {_command(region, move)}" for move in preparations]
    if preparations[0].step.kind is SKEW:
        return f"legal after skewing {', and then '.join(steps)}"
    paths = planned_paths(region, last.before)
    has_moved = last.loop.number != min(paths)
    moved = f"; the nest is then {code(paths[last.loop.number])}" if has_moved else ""
    first = preparations[0]
    return f"distribute {_preparation(region, first)} first {_command(region, first)}{moved}"


def refusal_text(tried: Attempt) -> str:
    """Says why an attempt was refused, and how to get past the refusal if a way is known."""
    verdict, region = tried.verdict, tried.region
    assert not isinstance(verdict, Proven)
    if isinstance(verdict, NotApplicable):
        reason = inapplicable_text(region, verdict)
    elif isinstance(verdict, Refuted):
        reason = violation_text(region, verdict)
    else:
        reason = f"could not be proven legal: {violation_text(region, verdict)}"
    if remedy := remedy_for(region.scop, tried.step):
        return f"{reason}; {_remedy_text(region, remedy)}"
    if isinstance(verdict, NotApplicable) and verdict.is_imperfect:
        crowded = verdict.loops[0]
        inner = region.ops[crowded.number]
        if crowded.domain.variables and isinstance(
            attempt(inner, DISTRIBUTE(None)).verdict, Proven
        ):
            name = code(region.induction_variable(crowded.number).name)
            return f"{reason}; distribute {name} first ({code('distribute')} at {line_link(inner)})"
    return reason


def _as_edit(action: Action, tried: Attempt) -> Action:
    """Gives the action the attempt's edit, or disables it if that cannot be written."""
    assert isinstance(tried.verdict, Proven)
    if obstacle := why_unwritable(tried.region, tried.verdict):
        return replace(action, disabled=obstacle)
    action = replace(action, splices=partial(written, tried))
    return resting_on(action, tried.needed_assumptions())


def step_action(loop: Op, step: Step) -> Action:
    """Returns the action for a step that has a rewrite. A refused one is disabled."""
    tried = attempt(loop, step)
    title, prompt = title_of(tried), prompt_of(tried.region, step)
    action = Action(plain(title), REFACTORING, step=str(step), prompt=prompt and plain(prompt))
    if not isinstance(tried.verdict, Proven):
        return replace(action, disabled=plain(refusal_text(tried)))
    return _as_edit(action, tried)


def remedy_action(region: ScopRegion, remedy: Plan) -> Action:
    """Returns one action that takes a remedy's steps, and then the step that was refused."""
    *preparations, last = remedy.moves
    first = " and ".join(f"{m.step.kind.name} {_preparation(region, m)}" for m in preparations)
    then = move_title(region, last)
    title = f"{first[0].upper()}{first[1:]}, then {then[0].lower()}{then[1:]}"
    return _as_edit(Action(plain(title), REFACTORING), Attempt(region, last.step, remedy.verdict))


def loop_actions(loop: Op) -> list[Action]:
    """Returns the legal steps, then the ways out, then the refusals that teach something."""
    region = region_of_loop(loop)
    if not can_open(root := root_of(region)):
        return []
    legal, remedies, refused = [], [], []
    for step in suggested_steps(region.scop, root):
        verdict = attempt(loop, step).verdict
        is_meaningful = step.kind is INTERCHANGE or not isinstance(verdict, NotApplicable)
        if isinstance(verdict, Proven):
            legal.append(step_action(loop, step))
        elif step.kind in _SHOWN_WHEN_ILLEGAL and is_meaningful:
            refused.append(step_action(loop, step))
            if remedy := remedy_for(region.scop, step):
                remedies.append(remedy_action(region, remedy))
    return [*legal, *remedies, *refused]
