"""Reads and replays recipes, which are texts with one `LOOP STEP` on each line."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import partial
from itertools import pairwise

from affine_lsp.editing.checking import EditRefused, try_edit
from affine_lsp.editing.diffing import splices_between
from affine_lsp.editing.trust import trust_only_declarations
from affine_lsp.features.loops.actions import why_unwritable
from affine_lsp.features.loops.locating import NoSubject, op_at_path, planned_name, planned_paths
from affine_lsp.features.loops.titles import move_title
from affine_lsp.features.quarantine import is_held, quarantines_in
from affine_lsp.features.transforming.single_step import subject_of, transform_document
from affine_lsp.features.transforming.stretch_lines import (
    Cut,
    Join,
    edit_stretches,
    parse_stretch_line,
)
from affine_lsp.features.wording.prose import plain
from affine_lsp.ir.affine import Atom, Expr
from affine_lsp.ir.document import Document
from affine_lsp.ir.memory.domains import is_affine_loop
from affine_lsp.ir.op_table import is_function_like
from affine_lsp.ir.ops import Op
from affine_lsp.polyhedral.check import Proven
from affine_lsp.polyhedral.model.extraction import ScopRegion
from affine_lsp.polyhedral.scop import Loop
from affine_lsp.syntax.lexemes import STRING
from affine_lsp.syntax.lines import LineIndex
from affine_lsp.transforms.steps.attempts import Attempt, nest_around, region_of_loop
from affine_lsp.transforms.steps.catalogue import parse_step
from affine_lsp.transforms.steps.paths import LoopName, LoopPath, parse_loop_name
from affine_lsp.transforms.steps.plans import PLANNING_ERRORS, Plan, empty_plan
from affine_lsp.transforms.steps.record import Step

# A quoted name of a function may hold a space or a `#`.
_LINE = re.compile(rf"\s*((?:{STRING}|[^\s#])*)\s*((?:{STRING}|[^#])*)")
_LINE_NUMBER = re.compile(r"\bline (\d+)")


@dataclass(frozen=True, slots=True)
class RecipeLine:
    number: int  # It counts from 1.
    loop: LoopName
    step: Step | Cut | Join


@dataclass(frozen=True, slots=True)
class _Replay:
    original: str  # Messages name the lines of this text.
    joins_steps: bool


class RecipeError(Exception):
    """A line of a recipe is malformed, names no loop, or is refused."""

    def __init__(self, line: int, message: str, is_refusal: bool = False) -> None:
        super().__init__(message)
        self.line, self.is_refusal = line, is_refusal


def parse_recipe(text: str) -> list[RecipeLine]:
    """Returns the lines of a recipe that hold a step. Raises `RecipeError`."""
    lines = []
    for number, line in enumerate(re.split("\r\n|\r|\n", text.removeprefix("\ufeff")), 1):
        found = _LINE.match(line)
        assert found
        if not found[1]:
            continue
        try:
            if not found[2].strip():
                raise ValueError("expected a loop and a step, such as `@gemm/%i tile=32,32`")
            loop, step = parse_loop_name(found[1]), found[2].strip()
            lines.append(RecipeLine(number, loop, parse_stretch_line(step) or parse_step(step)))
        except ValueError as error:
            raise RecipeError(number, str(error)) from None
    return lines


def _bound(region: ScopRegion, plan: Plan, loop: Loop, step: Step) -> Step:
    """Puts the plan's variables in place of the names in a step's argument.

    Any other name stays, and so ends the plan: the step is then taken on the text.
    """
    outer = (plan.scop.loop(each.loop) for each in loop.domain.variables)
    atoms: dict[Atom, Expr] = {planned_name(region, plan, op): op.variable.expr for op in outer}
    if step.kind.bind is None:
        return step
    return step.kind(step.kind.bind(step.argument, lambda expr: expr.substitute(atoms.get)))


def _plans(region: ScopRegion, first: Plan, lines: Sequence[RecipeLine]) -> Iterator[Plan]:
    """Yields ever longer plans, for as long as the lines name loops of the one nest."""
    plan = first
    yield plan
    with suppress(*PLANNING_ERRORS):
        for line in lines:
            numbers = {path: number for number, path in planned_paths(region, plan).items()}
            if line.loop not in numbers or not isinstance(line.step, Step):
                return
            loop = plan.scop.loop(numbers[line.loop])
            plan = plan.then(loop, _bound(region, plan, loop, line.step))
            yield plan


def _apply_plan(document: Document, lines: Sequence[RecipeLine]) -> list[str]:
    """Takes as many of the leading lines as make a legal plan, and returns their titles."""
    step = lines[0].step
    if not isinstance(step, Step) or step.kind.rewrite is None:
        return []
    loop = subject_of(document, lines[0].loop, step)
    with suppress(*PLANNING_ERRORS, EditRefused):
        if not is_affine_loop(loop):
            return []
        region = region_of_loop(nest_around(loop))
        first = empty_plan(region.scop).then(region.scop.loop(region.numbers[loop]), step)
        for plan in reversed(list(_plans(region, first, lines[1:]))):
            if isinstance(plan.verdict, Proven) and not why_unwritable(region, plan.verdict):
                titles = [plain(move_title(region, move)) for move in plan.moves]
                tried = Attempt(region, plan.moves[-1].step, plan.verdict)
                try_edit(document, tried.splices(), keep=True)
                return titles
    return []


def _with_original_lines(message: str, original: str, current: str) -> str:
    """Turns a message's line numbers, of the text between two steps, into those of the file."""
    if current == original or not _LINE_NUMBER.search(message):
        return message
    old, new = (
        [index.line_text(k).strip() for k in range(len(index.starts))]
        for index in map(LineIndex, (original, current))
    )
    blocks = SequenceMatcher(None, old, new).get_matching_blocks()

    def replaced(found: re.Match[str]) -> str:
        line = int(found[1]) - 1
        for old_start, new_start, size in blocks:
            if new_start <= line < new_start + size:
                return f"line {old_start + line - new_start + 1}"
        return "a line that an earlier step wrote"

    return _LINE_NUMBER.sub(replaced, message)


def _function_to_cut(document: Document, name: LoopName) -> Op:
    function = op_at_path(document, name) if isinstance(name, LoopPath) else None
    if function is None or not is_function_like(function):
        raise NoSubject(f"`cut` is for a function, and {name} is none")
    if is_held(document, quarantines_in(document), function.start):
        raise NoSubject(f"{name} has errors, or depends on code that has")
    return function


def _apply_stretches(document: Document, lines: Sequence[RecipeLine], replay: _Replay) -> list[str]:
    """Takes the lines from a `cut` to its `join`, and returns their titles."""
    end = next((k for k, line in enumerate(lines) if isinstance(line.step, Join)), None)
    if end is None:
        raise NoSubject("this `cut` has no `join` below it")
    cuts = {k: line.step for k, line in enumerate(lines[:end]) if isinstance(line.step, Cut)}
    if other := next((lines[k] for k in (*cuts, end) if lines[k].loop != lines[0].loop), None):
        raise RecipeError(other.number, f"the stretches of {lines[0].loop} are not yet joined")
    titles: list[str] = []

    def take(steps: Sequence[RecipeLine], stretch: Document, _: object) -> bool:
        titles.extend(["Cut out a stretch of nests", *_apply_lines(stretch, steps, replay)])
        return True

    blocks = pairwise([*cuts, end])
    jobs = [(cuts[start], partial(take, lines[start + 1 : stop])) for start, stop in blocks]
    edit_stretches(_function_to_cut(document, lines[0].loop), jobs)
    return [*titles, "Join the stretches"]


def _apply_lines(document: Document, lines: Sequence[RecipeLine], replay: _Replay) -> list[str]:
    titles: list[str] = []
    while rest := lines[len(titles) :]:
        line, current = rest[0], document.text
        as_seen = partial(_with_original_lines, original=replay.original, current=current)
        try:
            if isinstance(line.step, Cut):
                titles += _apply_stretches(document, rest, replay)
            elif isinstance(line.step, Join):
                raise NoSubject("this `join` has no `cut` above it")
            else:
                planned = _apply_plan(document, rest) if replay.joins_steps else []
                titles += planned or [as_seen(transform_document(document, line.loop, line.step))]
        except NoSubject as error:
            message = str(error) if isinstance(line.loop, int) else as_seen(str(error))
            raise RecipeError(line.number, message) from None
        except EditRefused as refusal:
            message = f"{line.step} is refused: {as_seen(str(refusal))}"
            raise RecipeError(line.number, message, is_refusal=True) from None
    return titles


def apply_recipe(document: Document, lines: Sequence[RecipeLine]) -> list[str]:
    """Edits `document`, and returns what each line did. A `RecipeError` leaves it as it was.

    Lines that follow each other in one nest are checked and written together. A line that cannot
    be is applied alone, as `transform` would, which also gives the reason for a refusal.

    Where names clash, a loop may get another name that way than it would step by step. So if the
    recipe fails, all its lines are tried alone, as the user may have done when writing it.
    """
    trust_only_declarations(document)
    original, errors = document.text, list[RecipeError]()
    for joins_steps in (True, False):
        try:
            return _apply_lines(document, lines, _Replay(original, joins_steps))
        except RecipeError as error:
            errors.append(error)
            document.apply(splices_between(document.text, original))
    raise max(reversed(errors), key=lambda error: error.line)
