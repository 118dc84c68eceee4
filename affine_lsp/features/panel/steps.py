"""The steps that the editor lets a user try on a loop, and the picture of each."""

from contextlib import suppress
from dataclasses import dataclass

from affine_lsp.editing.checking import EditRefused
from affine_lsp.features.loops.locating import NoSubject
from affine_lsp.features.panel.nest import deepest_in, nest_around
from affine_lsp.features.panel.picture import Json, Places, dependence_json, drawing_json
from affine_lsp.features.panel.preview import Preview, previews_of
from affine_lsp.features.places import op_on_line
from affine_lsp.features.results import Action
from affine_lsp.features.transforming.single_step import action_for
from affine_lsp.ir.document import Document
from affine_lsp.ir.op_table import Trait, has_trait
from affine_lsp.ir.ops import Op
from affine_lsp.ir.verifier.problems import has_problems
from affine_lsp.polyhedral.analysis.parallelism import has_iterations
from affine_lsp.polyhedral.budget import OutOfBudget
from affine_lsp.syntax.spans import Splice
from affine_lsp.transforms.raising.planning import SCF_LOOPS
from affine_lsp.transforms.steps.attempts import region_of_loop, root_of
from affine_lsp.transforms.steps.catalogue import MalformedStep, parse_step, suggested_steps
from affine_lsp.transforms.steps.parallelize import PARALLELIZE
from affine_lsp.transforms.steps.plans import PLANNING_ERRORS, empty_plan
from affine_lsp.transforms.steps.record import Step


@dataclass(frozen=True)
class TriedStep:
    picture: Json
    splices: list[Splice]  # none if it is refused


def _loop_at(document: Document, offset: int) -> Op:
    """Returns the loop on the line or else, as for a cursor in a body, the one around that."""
    op = op_on_line(document, offset) or document.op_at(offset)
    around = (op, *op.ancestors()) if op else ()
    loops = (at for at in around if has_trait(at, Trait.AFFINE_LOOP) and has_iterations(at))
    if (loop := next((at for at in loops if at.body.arguments), None)) is None:
        if any(at.name in SCF_LOOPS for at in around):
            raise EditRefused('this is an scf loop; take the action "Raise to affine ops" first')
        raise EditRefused("put the cursor in an affine loop first")
    if has_problems(loop):
        raise EditRefused("this nest has errors; fix them first")
    return loop


def _action(document: Document, loop: Op, step: Step) -> Action:
    try:
        return action_for(document, document.lines.line_of(loop.start) + 1, step)
    except NoSubject as error:
        raise EditRefused(str(error)) from None


def steps_at(document: Document, offset: int) -> list[Json]:
    """Returns the steps with their default numbers, the legal ones first."""
    loop = _loop_at(document, offset)
    try:
        region = region_of_loop(loop)
    except OutOfBudget as error:
        raise EditRefused(str(error)) from None
    steps = [*suggested_steps(region.scop, root_of(region)), PARALLELIZE(None)]
    actions = [(step, _action(document, loop, step)) for step in steps]
    return [
        {
            "step": str(step),
            "title": it.title or str(step),
            "prompt": it.prompt,
            "refusal": it.disabled,
        }
        for step, it in sorted(actions, key=lambda pair: pair[1].disabled is not None)
    ]


def _window_json(preview: Preview, places: Places, is_legal: bool) -> Json:
    window = drawing_json(preview.drawing, places)
    for arrow, drawn in zip(preview.drawing.arrows, window["arrows"]):
        drawn["flipped"] = arrow in preview.flipped
    if is_legal:  # It has done away with these dependences, by giving each iteration a buffer.
        window["arrows"] = [arrow for arrow in window["arrows"] if not arrow["flipped"]]
    return window | {"ranks": list(preview.ranks), "tiles": list(preview.tiles)}


def _drawing_of(loop: Op, step: Step, places: Places, is_legal: bool) -> Json:
    """A step that proposes no order of the loop's iterations has its verdict, and no drawing."""
    with suppress(*PLANNING_ERRORS):
        region = region_of_loop(loop)
        change = empty_plan(region.scop).then(root_of(region), step).change
        for preview in previews_of(loop, region, change):
            dependences = nest_around(deepest_in(loop)).dependences
            return {
                "dependences": [dependence_json(each, places) for each in dependences],
                "window": _window_json(preview, places, is_legal),
            }
    return {"dependences": [], "window": None}


def try_step(document: Document, offset: int, text: str, encoding: str) -> TriedStep:
    """Raises `EditRefused` if there is no loop, or the text is no step."""
    try:
        step = parse_step(text)
    except MalformedStep as error:
        raise EditRefused(str(error)) from None
    loop = _loop_at(document, offset)
    action = _action(document, loop, step)
    drawing = _drawing_of(loop, step, Places(document, encoding), not action.disabled)
    refusal, splices = action.disabled, list[Splice]()
    try:
        splices = [] if refusal else action.splices()
    except EditRefused as error:
        refusal = str(error)
    return TriedStep({"title": action.title or str(step), "refusal": refusal, **drawing}, splices)
