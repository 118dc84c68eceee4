"""Applies one named step to a loop, for the command, the Python function and the editor."""

from collections.abc import Sequence

from affine_lsp.editing.checking import EditRefused
from affine_lsp.editing.trust import trust_only_declarations
from affine_lsp.features.errors import errors_in, file_errors
from affine_lsp.features.fixing import COPIES, fix_document
from affine_lsp.features.forwarding.refactorings import carry_action, hoist_action
from affine_lsp.features.fusion.findings import chain_action, fusion_actions
from affine_lsp.features.loops.actions import step_action
from affine_lsp.features.loops.locating import NoSubject, op_at_path, sibling_named
from affine_lsp.features.loops.own_edits import OWN_EDITS, own_edit_action
from affine_lsp.features.loops.parallelizing import parallel_action
from affine_lsp.features.overlap.hint import FLAG, condition_and_remedy
from affine_lsp.features.places import loop_on_line, ops_starting_on
from affine_lsp.features.raising.actions import has_scf_loop, raise_action, raised_copy
from affine_lsp.features.results import REFACTORING, Action
from affine_lsp.features.wording.linalg import LOWER_LINALG, is_linalg_op
from affine_lsp.ir.document import Document
from affine_lsp.ir.memory.domains import is_affine_loop
from affine_lsp.ir.op_table import Effect, Trait, effect_of, has_trait, is_function_like
from affine_lsp.ir.ops import Op
from affine_lsp.polyhedral.budget import OutOfBudget
from affine_lsp.transforms.fusion.partners import can_fuse
from affine_lsp.transforms.fusion.verdicts import verdict_on
from affine_lsp.transforms.raising.planning import SCF_LOOPS
from affine_lsp.transforms.steps.carry import CARRY
from affine_lsp.transforms.steps.forward import FORWARD
from affine_lsp.transforms.steps.fuse import FUSE
from affine_lsp.transforms.steps.hoist import HOIST
from affine_lsp.transforms.steps.parallelize import PARALLELIZE
from affine_lsp.transforms.steps.paths import LoopName, LoopPath
from affine_lsp.transforms.steps.raising import RAISE
from affine_lsp.transforms.steps.record import Step

_NOTHING_TO_DO = "nothing to do: the step leaves this loop as it is"


def _require_no_error(document: Document, offset: int) -> None:
    unit = document.tree.unit_at(offset)
    if unit and not unit.inner and (error := next(iter(errors_in(document, unit)), None)):
        at = document.lines.line_of(error.span.start) + 1
        raise NoSubject(f"the loop nest has an error at line {at}: {error.message}")


def _op_on_line(document: Document, line: int, takes_loads: bool) -> Op:
    if not 1 <= line <= len(document.lines.starts):
        raise NoSubject(f"there is no line {line}")
    text = document.lines.line_text(line - 1)
    _require_no_error(document, document.lines.starts[line - 1] + len(text) - len(text.lstrip()))
    for op in ops_starting_on(document, line) if takes_loads else ():
        if effect_of(op) in (Effect.LOAD, Effect.STORE):
            return op
    if loop := loop_on_line(document, line):
        return loop
    for op in ops_starting_on(document, line):
        if op.name in (*SCF_LOOPS, "scf.if"):  # An opaque one gets a refusal that says why.
            return op
        if is_linalg_op(op):
            raise NoSubject(f"the {op.name} on line {line} is not a loop yet; {LOWER_LINALG}")
        if takes_loads and op.opacity:
            raise EditRefused(f"the {op.name} on line {line} {op.opacity.reason}")
    raise NoSubject(f"no {'load or ' * takes_loads}loop starts on line {line}")


def subject_of(document: Document, name: LoopName, step: Step) -> Op:
    """Returns the loop or the load that a line or a path names.

    Raises `NoSubject`, or `EditRefused` for a load that is not modelled.
    """
    if refusals := file_errors(document):
        raise NoSubject(refusals[0].message)
    takes_loads = step.kind in (HOIST, CARRY)
    if isinstance(name, int):
        return _op_on_line(document, name, takes_loads)
    op = op_at_path(document, name)
    if op is None or is_function_like(op) or not (op.regions or takes_loads):
        raise NoSubject(f"{name} is not a loop")
    _require_no_error(document, op.start)
    return op


def _refused(reason: str) -> Action:
    return Action("", REFACTORING, disabled=reason)


def _subjects(document: Document, name: LoopName, step: Step) -> list[Op]:
    """Returns the op that the step is for, and after it the others that a fusion names."""
    op = subject_of(document, name, step)

    def other_loop(name: LoopName) -> Op:
        if isinstance(name, LoopPath) and len(name.parts) == 1 and name.parts[0].name[0] == "%":
            return sibling_named(op, name.parts[0])
        return subject_of(document, name, step)

    return [op, *map(other_loop, step.argument if step.kind is FUSE else ())]


def _are_siblings(loops: Sequence[Op]) -> bool:
    return len(set(loops)) == len(loops) and all(op.block is loops[0].block for op in loops)


def _fusion(loops: Sequence[Op]) -> Action:
    chain = sorted(loops, key=lambda op: op.start)
    if not all(map(can_fuse, chain)):
        return _refused("only affine loops can be fused")
    if len(chain) > 2:
        return chain_action(chain)
    return fusion_actions(verdict_on(chain[0], chain[1]), None)[0]


def _hoisting(op: Op) -> Action:
    """Returns the action that hoists a load, or the first load of a loop that can go."""
    inside = op.body.ops if op.regions else []
    loads = [inner for inner in inside if effect_of(inner) is Effect.LOAD]
    actions = [hoist_action(load) for load in loads or [op]]
    return next((action for action in actions if not action.disabled), actions[0])


def action_as_written(subjects: Sequence[Op], step: Step) -> Action:
    """Returns the step's action for the ops as they stand, without raising any."""
    op = subjects[0]
    try:
        if step.kind is HOIST:
            return _hoisting(op)
        if step.kind is CARRY:
            return carry_action(op)
        if step.kind is FUSE:
            return _fusion(subjects)
        if not is_affine_loop(op):
            return _refused(f"{op.name} is not an affine loop with an induction variable")
        if step.kind in OWN_EDITS:
            return own_edit_action(op, step)
        if step.kind is PARALLELIZE and not has_trait(op, Trait.CONCURRENT):
            return parallel_action(op)
        return step_action(op, step)
    except OutOfBudget as error:
        return _refused(f"could not be proven legal: {error}")


def _action_once_raised(subjects: Sequence[Op], step: Step) -> Action:
    """Returns the action that raises the ops' nests, and then takes the step."""
    try:
        copy = raised_copy(subjects)
    except EditRefused as refusal:
        return _refused(str(refusal))
    twins = list(filter(None, map(copy.twin_of, subjects)))
    if len(twins) < len(subjects):
        return _refused("raising would move this loop; take the step `raise` first")
    return copy.raising_first(action_as_written(twins, step))


def action_for(document: Document, name: LoopName, step: Step) -> Action:
    """Returns the action for a step, which is disabled if it is refused. Raises `NoSubject`.

    A step that is refused where there are `scf` loops is tried again with those raised.
    """
    subjects = _subjects(document, name, step)
    if step.kind is RAISE:
        return raise_action(subjects[0])
    if not _are_siblings(subjects):
        return _refused("only different loops of one block can be fused")
    action = action_as_written(subjects, step)
    if action.disabled is None or not any(map(has_scf_loop, subjects)):
        return action
    return _action_once_raised(subjects, step)


def _refusal_if_distinct(document: Document, name: LoopName, step: Step) -> str | None:
    """Says which declaration would make a refused step legal, or why none would."""
    if document.settings.assume_distinct_arguments is not None:
        return None
    action = action_for(Document(document.text, document.settings.for_findings()), name, step)
    if action.undeclared:
        return f"it is safe only if {condition_and_remedy([action.undeclared], FLAG)}"
    return action.disabled


def _forward(document: Document, name: LoopName, step: Step) -> str:
    if isinstance(name, LoopPath):
        op = op_at_path(document, name)
    else:
        op = subject_of(document, name, step)
    text = document.text
    fix_document(document, [step.argument or "forward"], op.span if op else None)
    if step.argument == COPIES:
        is_changed = document.text != text
        return "Remove redundant copies" if is_changed else "nothing to do: no copy is redundant"
    if document.text == text:
        return "nothing to do: there is no redundant load, dead store or unused buffer"
    return "Remove redundant loads, dead stores and unused buffers"


def transform_document(document: Document, name: LoopName, step: Step) -> str:
    """Edits `document`, and returns what was done. Raises `NoSubject` or `EditRefused`."""
    trust_only_declarations(document)
    if step.kind is FORWARD:
        return _forward(document, name, step)
    action = action_for(document, name, step)
    if action.disabled is not None:
        raise EditRefused(_refusal_if_distinct(document, name, step) or action.disabled)
    if not (splices := action.splices()):
        return _NOTHING_TO_DO
    document.apply(splices)
    return action.title
