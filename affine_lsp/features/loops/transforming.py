"""Applies one named step at a line: the command, the Python function and the editor's prompt."""

from affine_lsp.editing.checking import EditRefused
from affine_lsp.editing.trust import trust_only_declarations
from affine_lsp.features.errors import errors_in, file_errors
from affine_lsp.features.forwarding.refactorings import carry_action, hoist_action
from affine_lsp.features.fusion.findings import fusion_actions
from affine_lsp.features.loops.actions import step_action
from affine_lsp.features.loops.parallelizing import parallel_action
from affine_lsp.features.loops.titles import inapplicable_text
from affine_lsp.features.overlap.hint import FLAG, condition_and_remedy
from affine_lsp.features.places import loop_on_line, ops_starting_on
from affine_lsp.features.results import REFACTORING, Action
from affine_lsp.features.wording.prose import plain
from affine_lsp.ir.document import Document
from affine_lsp.ir.op_table import Effect, Trait, effect_of, has_trait
from affine_lsp.ir.ops import Op
from affine_lsp.polyhedral.analysis.parallelism import has_iterations
from affine_lsp.polyhedral.budget import PROOF, OutOfBudget, budget
from affine_lsp.polyhedral.extraction import Region
from affine_lsp.polyhedral.schedule import Change
from affine_lsp.transforms.fusion.partners import can_fuse
from affine_lsp.transforms.fusion.verdicts import verdict_on
from affine_lsp.transforms.loops.attempts import region_of_loop
from affine_lsp.transforms.loops.nesting import NotApplicable
from affine_lsp.transforms.loops.steps import Step, propose

_ON_ACCESSES = ("hoist", "carry")


class NoSubject(ValueError):
    """The line holds nothing that the step is for, or the file cannot be read there."""


def _require_readable(document: Document, line: int) -> None:
    if refusals := file_errors(document):
        raise NoSubject(refusals[0].message)
    if not 1 <= line <= len(document.lines.starts):
        raise NoSubject(f"there is no line {line}")
    start = document.lines.starts[line - 1]
    text = document.lines.line_text(line - 1)
    unit = document.tree.unit_at(start + len(text) - len(text.lstrip()))
    if unit and not unit.inner and (error := next(iter(errors_in(document, unit)), None)):
        at = document.lines.line_of(error.span.start) + 1
        raise NoSubject(f"the loop nest has an error at line {at}: {error.message}")


def subject_on(document: Document, line: int, step: Step) -> Op:
    _require_readable(document, line)
    if step.name in _ON_ACCESSES:
        moves = (Effect.LOAD, Effect.STORE)
        if op := next((o for o in ops_starting_on(document, line) if effect_of(o) in moves), None):
            return op
    if (loop := loop_on_line(document, line)) is None:
        raise NoSubject(f"no {'load or ' * (step.name in _ON_ACCESSES)}loop starts on line {line}")
    return loop


def _refused(reason: str) -> Action:
    return Action("", REFACTORING, disabled=reason)


def _fusion(loop: Op, other: Op) -> Action:
    first, second = sorted((loop, other), key=lambda op: op.start)
    if first is second or first.block is not second.block:
        return _refused("only two different loops of one block can be fused")
    if not (can_fuse(first) and can_fuse(second)):
        return _refused("only affine loops can be fused")
    return fusion_actions(verdict_on(first, second), None)[0]


def _hoisting(op: Op) -> Action:
    """On a loop, it is the first of its loads that can go."""
    loads = (
        [inner for inner in op.body.ops if effect_of(inner) is Effect.LOAD] if op.regions else []
    )
    actions = [hoist_action(load) for load in loads or [op]]
    return next((action for action in actions if not action.disabled), actions[0])


def action_for(document: Document, line: int, step: Step) -> Action:
    """Raises `NoSubject`. A refused step is a disabled action."""
    op = subject_on(document, line, step)
    try:
        if step.name in _ON_ACCESSES:
            return _hoisting(op) if step.name == "hoist" else carry_action(op)
        if step.name == "fuse":
            return _fusion(op, subject_on(document, step.numbers[0], step))
        if not has_trait(op, Trait.AFFINE_LOOP) or not has_iterations(op) or not op.body.arguments:
            return _refused(f"{op.name} is not an affine loop with an induction variable")
        if step.name == "parallelize" and not has_trait(op, Trait.CONCURRENT):
            return parallel_action(op)
        return step_action(op, step)
    except OutOfBudget as error:
        return _refused(f"could not be proven legal: {error}")


def _refusal_if_distinct(document: Document, line: int, step: Step) -> str | None:
    """Says which declaration would make a refused step legal, or why none would."""
    if document.settings.assume_distinct_arguments is not None:
        return None
    action = action_for(Document(document.text, document.settings.for_findings()), line, step)
    if action.undeclared:
        return f"it is safe only if {condition_and_remedy([action.undeclared], FLAG)}"
    return action.disabled


def transform_document(document: Document, line: int, step: Step) -> str:
    """Edits `document`, and returns what was done. Raises `NoSubject` or `EditRefused`."""
    trust_only_declarations(document)
    action = action_for(document, line, step)
    if action.disabled is not None:
        raise EditRefused(_refusal_if_distinct(document, line, step) or action.disabled)
    if not (splices := action.splices()):
        return "nothing to do: the step leaves this loop as it is"
    document.apply(splices)
    return action.title


def proposal(loop: Op, step: Step) -> tuple[Region, Change]:
    """The new order that a step asks for, legal or not. Raises `EditRefused` if there is none."""
    if step.name in (*_ON_ACCESSES, "fuse"):
        raise EditRefused(f"{step.name} does not reorder the iterations of one loop")
    region = region_of_loop(loop)
    try:
        with budget(PROOF):
            return region, propose(region.scop, step)
    except NotApplicable as refusal:
        raise EditRefused(plain(inapplicable_text(region, refusal))) from None
