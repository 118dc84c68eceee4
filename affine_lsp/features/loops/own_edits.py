"""Offers the steps that write their own edits as actions: `vectorize`, `pack` and `spill`."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from affine_lsp.editing.checking import checked
from affine_lsp.features.overlap.marking import resting_on
from affine_lsp.features.results import REFACTORING, Action
from affine_lsp.features.wording import phrases
from affine_lsp.features.wording.prose import line_link, plain
from affine_lsp.features.wording.violations import violation_text
from affine_lsp.ir.memory.domains import is_affine_loop
from affine_lsp.ir.ops import Op
from affine_lsp.polyhedral.legality.verdicts import Refuted
from affine_lsp.transforms.steps.outcomes import REFUSALS, Objection, ProvenEdit, Unproven
from affine_lsp.transforms.steps.pack import PACK, Packed, buffers_worth_packing, try_packing
from affine_lsp.transforms.steps.record import Step, StepKind
from affine_lsp.transforms.steps.spill import SPILL, try_spilling
from affine_lsp.transforms.steps.vectorize import VECTORIZE, try_vectorizing, vector_ops_of
from affine_lsp.transforms.steps.widening import widest_element

# Each takes an affine loop and the step's argument.
OWN_EDITS: dict[StepKind[Any], Callable[[Op, Any], ProvenEdit]] = {
    VECTORIZE: try_vectorizing,
    PACK: try_packing,
    SPILL: try_spilling,
}


def _reason(refusal: Objection | Unproven) -> str:
    if isinstance(refusal, Objection):
        op = refusal.op
        return refusal.reason.replace("{op}", f"the {phrases.op_name(op)} at {line_link(op)}")
    text = violation_text(refusal.region, refusal.verdict)
    return text if isinstance(refusal.verdict, Refuted) else f"could not be proven legal: {text}"


def own_edit_action(loop: Op, step: Step) -> Action:
    """Returns the action for one of `OWN_EDITS` on an affine loop. A refused one is disabled."""
    try:
        edit = OWN_EDITS[step.kind](loop, step.argument)
    except REFUSALS as refusal:
        return Action(str(step), REFACTORING, disabled=plain(_reason(refusal)))
    document = loop.scope.document
    prompt = f"Lanes for {loop.body.arguments[0].name}" if step.kind is VECTORIZE else None
    action = Action(
        edit.title,
        REFACTORING,
        lambda: checked(document, edit.splices()),
        step=str(step),
        prompt=prompt,
    )
    return resting_on(action, edit.assumptions)


def suggested_own_edits(loop: Op) -> Iterator[Step]:
    with suppress(Objection):
        register = loop.scope.document.settings.machine.vector_bytes
        yield VECTORIZE(max(register // widest_element(vector_ops_of(loop)), 2))
    yield from (PACK(Packed(buffer)) for buffer in buffers_worth_packing(loop))
    yield SPILL(None)


def own_edit_actions(loop: Op) -> list[Action]:
    """Returns the legal ones of these steps. Most loops allow none, so no refusal is shown."""
    steps = suggested_own_edits(loop) if is_affine_loop(loop) else ()
    actions = (own_edit_action(loop, step) for step in steps)
    return [action for action in actions if not action.disabled]
