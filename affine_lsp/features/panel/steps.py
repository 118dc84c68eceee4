"""Tries a step that the user is choosing, and gives its verdict, its picture and its edit."""

from contextlib import suppress
from dataclasses import dataclass

from affine_lsp.editing.checking import EditRefused
from affine_lsp.features.panel.excerpts import excerpt_of
from affine_lsp.features.panel.listing import listing_around
from affine_lsp.features.panel.nest_picture import (
    arrow_json,
    dependence_json,
    loop_names,
    window_json,
)
from affine_lsp.features.panel.places import Json, Places
from affine_lsp.features.panel.preview import best_preview
from affine_lsp.features.panel.subjects import loop_at, subject_for, titles_of
from affine_lsp.features.raising.actions import raise_action
from affine_lsp.features.results import Action
from affine_lsp.ir.document import Document
from affine_lsp.ir.ops import Op
from affine_lsp.polyhedral.check import Proven
from affine_lsp.polyhedral.pictures.new_order import new_order_of
from affine_lsp.syntax.spans import Splice
from affine_lsp.transforms.steps.attempts import attempt, region_of_loop, root_of
from affine_lsp.transforms.steps.catalogue import MalformedStep, parse_step
from affine_lsp.transforms.steps.plans import PLANNING_ERRORS, Plan, empty_plan
from affine_lsp.transforms.steps.raising import RAISE
from affine_lsp.transforms.steps.record import Step

_NO_DRAWING: Json = {"dependences": [], "window": None}


@dataclass(frozen=True)
class TriedStep:
    picture: Json
    splices: list[Splice]  # A refused step has none.


def _drawing(loop: Op, step: Step, remedy: Plan | None, places: Places, is_legal: bool) -> Json:
    """Draws a step that orders the loop's iterations. Raises one of `PLANNING_ERRORS`.

    A refused step is drawn only with an arrow that it flips, since any other picture looks legal.
    """
    if remedy:
        region, plan = region_of_loop(loop), remedy
    else:
        tried = attempt(loop, step)
        region, plan = tried.region, empty_plan(tried.region.scop)
        plan = plan.then(root_of(region), tried.step)
    violation = None if is_legal or isinstance(plan.verdict, Proven) else plan.verdict.violation
    listing = listing_around(loop)
    preview = best_preview(loop, new_order_of(region, plan.change), listing.dependences, violation)
    if preview is None or not (is_legal or preview.flipped):
        return _NO_DRAWING
    # A legal step has done away with those that it flips, by giving each iteration a buffer.
    kept = (it for it in preview.drawing.arrows if not (is_legal and it in preview.flipped))
    names = loop_names(listing.root, places)
    return {
        "dependences": [dependence_json(each, names, places) for each in listing.dependences],
        "window": {
            **window_json(preview.drawing, loop, names, places),
            "arrows": [arrow_json(arrow) | {"flipped": arrow in preview.flipped} for arrow in kept],
            "ranks": list(preview.ranks),
            "tiles": list(preview.tiles),
        },
    }


def _tried(document: Document, action: Action) -> TriedStep:
    refusal, splices = action.disabled, list[Splice]()
    try:
        splices = [] if refusal else action.splices()
    except EditRefused as error:
        refusal = str(error)
    picture = {
        **titles_of(action),
        "refusal": refusal,
        "diff": excerpt_of(document.text, splices),
    }
    return TriedStep(picture | _NO_DRAWING, splices)


def try_step(
    document: Document, offset: int, text: str, encoding: str, with_remedy: bool = False
) -> TriedStep:
    """Raises `EditRefused` if there is no loop, or the text is no step.

    With `with_remedy`, a step that is refused alone comes after those that make it legal.
    """
    try:
        step = parse_step(text)
    except MalformedStep as error:
        raise EditRefused(str(error)) from None
    loop = loop_at(document, offset)
    if step.kind is RAISE:
        return _tried(document, raise_action(loop))
    subject = subject_for(document, loop)
    plan, action = None, subject.action(step)
    if with_remedy and action.disabled:
        plan, action = subject.remedy(step) or (plan, action)
    tried = _tried(document, action)
    places = Places(document, encoding, subject.copy.backward if subject.copy else None)
    with suppress(*PLANNING_ERRORS):
        drawing = _drawing(subject.loop, step, plan, places, not tried.picture["refusal"])
        return TriedStep(tried.picture | drawing, tried.splices)
    return tried
