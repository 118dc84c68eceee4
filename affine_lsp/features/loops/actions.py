"""The steps of a loop as actions, with their refusals and the ways out of those."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from affine_lsp.editing.checking import checked
from affine_lsp.editing.diffing import narrowed, splices_between
from affine_lsp.editing.nests.headers import can_compute_bounds
from affine_lsp.features.loops.remedies import Move, Remedy, apply_move, line_of, remedy_for
from affine_lsp.features.loops.titles import (
    inapplicable_text,
    name_of,
    prompt_of,
    spine_of,
    title_of,
)
from affine_lsp.features.overlap.marking import resting_on
from affine_lsp.features.results import REFACTORING, Action
from affine_lsp.features.wording.parallelism import assumption_of
from affine_lsp.features.wording.prose import code, plain
from affine_lsp.features.wording.violations import violation_text
from affine_lsp.ir.document import Document
from affine_lsp.ir.memory.control import trip_count
from affine_lsp.ir.ops import Op
from affine_lsp.polyhedral.check import Proven
from affine_lsp.polyhedral.extraction import Region
from affine_lsp.polyhedral.generation.codegen import needs_extremes
from affine_lsp.polyhedral.legality.verdicts import Refuted
from affine_lsp.polyhedral.scop import Loop
from affine_lsp.syntax.spans import Splice
from affine_lsp.transforms.loops.attempts import Attempt, attempt, region_of_loop
from affine_lsp.transforms.loops.nesting import NotApplicable, inner_loops, perfect_band
from affine_lsp.transforms.loops.peeling import has_edges
from affine_lsp.transforms.loops.steps import Step
from affine_lsp.transforms.loops.tiling import tileable_depth

_TILE, _UNROLL = 32, 4
_MAX_TILED = 3  # loops, by default
_MAX_FULLY_UNROLLED = 8  # iterations, for that to be the default
_SHOWN_WHEN_REFUSED = ("interchange", "tile", "distribute", "unroll-jam")


def written(tried: Attempt) -> list[Splice]:
    document = tried.region.roots[0].scope.document
    return narrowed(document.text, checked(document, tried.splices()))


def _preparation_text(move: Move, line: int) -> str:
    factor = f" by {move.step.numbers[0]}" if move.step.numbers else ""
    return f"{move.subject}{factor} ({code(move.step)} at line {line + move.below})"


def _remedy_text(remedy: Remedy, line: int) -> str:
    preparations = ", and then ".join(_preparation_text(m, line) for m in remedy.preparations)
    if remedy.preparations[0].step.name == "skew":
        return f"legal after skewing {preparations}"
    moved = f"; the nest will then be at line {line + remedy.last.below}" * bool(remedy.last.below)
    first = remedy.preparations[0]
    return f"distribute {first.subject} first ({code(first.step)} at line {line}){moved}"


def refusal_text(tried: Attempt) -> str:
    verdict, region = tried.verdict, tried.region
    assert not isinstance(verdict, Proven)
    loop = region.roots[0]
    if isinstance(verdict, NotApplicable):
        reason = inapplicable_text(region, verdict)
    elif isinstance(verdict, Refuted):
        reason = violation_text(region, verdict)
    else:
        reason = f"could not be proven legal: {violation_text(region, verdict)}"
    if remedy := remedy_for(loop, tried.step):
        return f"{reason}; {_remedy_text(remedy, line_of(loop))}"
    if (
        isinstance(verdict, NotApplicable)
        and verdict.is_imperfect
        and verdict.loops[0].domain.variables
    ):
        inner = region.ops[verdict.loops[0].number]
        if isinstance(attempt(inner, Step("distribute")).verdict, Proven):
            name = name_of(region, verdict.loops[0])
            return (
                f"{reason}; distribute {name} first ({code('distribute')} at line {line_of(inner)})"
            )
    return reason


def _needs_newer_mlir(tried: Attempt) -> bool:
    assert isinstance(tried.verdict, Proven)
    return not can_compute_bounds(tried.region) and needs_extremes(tried.verdict.code)


def step_action(loop: Op, step: Step) -> Action:
    """For any step that `propose` takes; a refused one is disabled, and has the reason."""
    tried = attempt(loop, step)
    title, prompt = title_of(tried.region, step), prompt_of(tried.region, step)
    action = Action(plain(title), REFACTORING, step=str(step), prompt=prompt and plain(prompt))
    if not isinstance(tried.verdict, Proven):
        return replace(action, disabled=plain(refusal_text(tried)))
    if _needs_newer_mlir(tried):
        return replace(
            action, disabled="this file is spelled for an MLIR that cannot compute the bounds"
        )
    return resting_on(replace(action, splices=partial(written, tried)), tried.assumptions)


def _remedied(loop: Op, remedy: Remedy) -> list[Splice]:
    source = loop.scope.document
    copy = Document(source.text, source.settings)
    for move in (*remedy.preparations, remedy.last):
        apply_move(copy, line_of(loop), move)
    return splices_between(source.text, copy.text)


def _remedy_action(loop: Op, step: Step, remedy: Remedy) -> Action:
    steps = (
        f"{move.step.name} {move.subject}" + "".join(f" by {n}" for n in move.step.numbers)
        for move in remedy.preparations
    )
    first, refused = " and ".join(steps), title_of(region_of_loop(loop), step)
    title = f"{first[0].upper()}{first[1:]}, then {refused[0].lower()}{refused[1:]}"
    action = Action(plain(title), REFACTORING, partial(_remedied, loop, remedy))
    return resting_on(action, assumption_of(loop))


def _tile_size(loop: Loop) -> int:
    """The default, or for a short loop the greatest power of two that still gives two tiles."""
    trips = trip_count(loop)
    return _TILE if trips is None or trips > _TILE else 1 << max((trips // 2).bit_length() - 1, 0)


def likely_steps(region: Region) -> Iterator[Step]:
    """Those that mean something for the loop, the most useful first, with default numbers."""
    scop, spine = region.scop, spine_of(region)
    root, has_inner = spine[0], bool(spine[1:])
    trips, band = trip_count(root), perfect_band(scop, root)
    if trips == 1:  # There is no order to change.
        yield from (Step("distribute"), Step("unroll"))
        return
    if has_inner:
        yield Step("interchange")
    sizes = tuple(map(_tile_size, spine[: min(tileable_depth(scop, root), _MAX_TILED)]))
    if max(sizes) > 1:
        yield Step("tile", sizes)
    yield Step("distribute")
    if has_edges(scop):
        yield Step("peel")
    if has_inner and (trips is None or trips >= 2):
        yield Step("unroll-jam", (min(_UNROLL, trips or _UNROLL),))
    is_short = trips is not None and trips <= _MAX_FULLY_UNROLLED
    yield Step("unroll", () if is_short else (_UNROLL,))
    if len(band) > 2:
        yield Step("interchange", (len(band) - 1, *range(len(band) - 1)))
    if inner_loops(scop, root):
        yield Step("skew", (1,))
    if not has_edges(scop) and trips != 0:
        yield Step("peel")


def loop_actions(loop: Op) -> list[Action]:
    """Legal steps, then ways out, then the refusals that teach something."""
    region = region_of_loop(loop)
    root = region.scop.loop(region.scop.roots[0])
    if not root.is_affine or root.reduces:
        return []
    legal, remedies, refused = [], [], []
    for step in likely_steps(region):
        verdict = attempt(loop, step).verdict
        if isinstance(verdict, Proven):
            legal.append(step_action(loop, step))
        elif step.name in _SHOWN_WHEN_REFUSED and (
            step.name == "interchange" or not isinstance(verdict, NotApplicable)
        ):
            refused.append(step_action(loop, step))
            if remedy := remedy_for(loop, step):
                remedies.append(_remedy_action(loop, step, remedy))
    return [*legal, *remedies, *refused]
