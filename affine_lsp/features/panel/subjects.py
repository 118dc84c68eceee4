"""Finds the loop that "Transform Loop…" is about, and tries steps on it."""

from dataclasses import dataclass, replace

from affine_lsp.editing.checking import EditRefused
from affine_lsp.features.loops.actions import remedy_action
from affine_lsp.features.loops.locating import NoSubject, path_of
from affine_lsp.features.places import op_on_line
from affine_lsp.features.raising.actions import RaisedCopy, raise_action, raised_copy
from affine_lsp.features.results import Action
from affine_lsp.features.transforming.single_step import action_for
from affine_lsp.ir.document import Document
from affine_lsp.ir.memory.domains import is_affine_loop
from affine_lsp.ir.ops import Op
from affine_lsp.ir.verifier.problems import has_problems
from affine_lsp.polyhedral.budget import OutOfBudget
from affine_lsp.transforms.raising.planning import SCF_LOOPS
from affine_lsp.transforms.search.remedies import remedy_for
from affine_lsp.transforms.steps.attempts import region_of_loop
from affine_lsp.transforms.steps.plans import Plan
from affine_lsp.transforms.steps.record import Step


@dataclass(frozen=True)
class Subject:
    """Holds an affine loop of the user's file, or of a copy in which an `scf` loop is raised."""

    document: Document
    loop: Op
    copy: RaisedCopy | None = None

    def action(self, step: Step) -> Action:
        """Returns the step as an action on the user's file. It is disabled if it is refused."""
        try:
            action = action_for(self.document, path_of(self.loop), step)
        except NoSubject as error:
            raise EditRefused(str(error)) from None
        if action.title in ("", str(step)):
            title = f"{step.kind.name.capitalize()} {self.loop.body.arguments[0].name}"
            action = replace(action, title=title)
        return self._on_the_file(action)

    def remedy(self, step: Step) -> tuple[Plan, Action] | None:
        """Returns the plan that makes a refused step legal by others before it, if there is one."""
        try:
            region = region_of_loop(self.loop)
        except OutOfBudget:
            return None
        plan = remedy_for(region.scop, step)
        return (plan, self._on_the_file(remedy_action(region, plan))) if plan else None

    def _on_the_file(self, action: Action) -> Action:
        if self.copy is None:
            return action
        prompt = action.prompt and self.copy.with_original_lines(action.prompt)
        return replace(self.copy.raising_first(action), prompt=prompt)


def titles_of(action: Action) -> dict[str, str]:
    """Parts what the action does from what it assumes, which would crowd it out of a list."""
    title, opening, rest = action.title.partition(" (assumes ")
    return {"title": title, "caveat": opening.lstrip() + rest}


def loop_at(document: Document, offset: int) -> Op:
    """Returns the loop on the line or else, as for a cursor in a body, the one around that."""
    op = op_on_line(document, offset) or document.op_at(offset)
    around = (op, *op.ancestors()) if op else ()
    loop = next((at for at in around if is_affine_loop(at) or at.name in SCF_LOOPS), None)
    if loop is None:
        raise EditRefused("put the cursor in an affine or scf loop first")
    if has_problems(loop):
        raise EditRefused("this nest has errors; fix them first")
    return loop


def subject_for(document: Document, loop: Op) -> Subject:
    """Raises `EditRefused` if it is an `scf` loop that cannot be raised."""
    if is_affine_loop(loop):
        return Subject(document, loop)
    copy = raised_copy([loop])
    twin = copy.twin_of(loop)
    if twin is None or not is_affine_loop(twin):
        raise EditRefused(raise_action(loop).disabled or "take the step `raise` first")
    return Subject(copy.document, twin, copy)
