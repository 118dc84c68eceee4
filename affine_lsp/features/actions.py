"""Gathers the code actions for a cursor or a selection."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice

from affine_lsp.features.batches.optimize_actions import optimize_actions
from affine_lsp.features.batches.running import batch_splices
from affine_lsp.features.corrections import correction_actions
from affine_lsp.features.fixing import ON_SAVE
from affine_lsp.features.forwarding.findings import (
    quick_fix,
    redundancy_at,
)
from affine_lsp.features.forwarding.messages import code_of
from affine_lsp.features.forwarding.refactorings import refactorings_at
from affine_lsp.features.fusion.findings import fusion_actions, fusion_menu, preferred_fusion
from affine_lsp.features.isolation import guard
from affine_lsp.features.layouts import layout_actions
from affine_lsp.features.loops.actions import loop_actions
from affine_lsp.features.loops.findings import STRIDED, strided_fixes
from affine_lsp.features.loops.own_edits import own_edit_actions
from affine_lsp.features.loops.parallelizing import parallel_action
from affine_lsp.features.overlap.marking import declaring_actions, resting_on
from affine_lsp.features.places import op_on_line, ops_in
from affine_lsp.features.raising.findings import RAISABLE
from affine_lsp.features.raising.menu import raising_actions
from affine_lsp.features.results import FIX_ALL, QUICK_FIX, REFACTORING, Action, Batch
from affine_lsp.features.silencing import is_reported
from affine_lsp.ir.document import Document, editable
from affine_lsp.ir.op_table import Trait, has_trait, is_function_like
from affine_lsp.ir.ops import Op
from affine_lsp.ir.symbols import function_of
from affine_lsp.ir.verifier.problems import has_problems
from affine_lsp.polyhedral.analysis.parallelism import has_iterations
from affine_lsp.polyhedral.budget import OutOfBudget
from affine_lsp.syntax.lexemes import next_code
from affine_lsp.transforms.forwarding.assumed import assumed_in_function
from affine_lsp.transforms.fusion.partners import can_fuse
from affine_lsp.transforms.fusion.verdicts import verdict_on
from affine_lsp.transforms.raising.planning import SCF_LOOPS

_MAX_SELECTED = 400  # Only this many ops of a selection are looked at.
_WHOLE_FUNCTION = {
    "forward": "Remove all redundant loads and dead stores in this function",
    "fuse": "Fuse all in this function",
}


def _selected_pair(document: Document, start: int, end: int) -> tuple[Op, Op] | None:
    """Returns the two loops of one block in which a selection starts and ends."""
    text = document.text
    first = document.op_at(min(next_code(text, start, end), end))
    # An end before a loop's first word, as in a selection of whole lines, is not in that loop.
    ends = (start + len(text[start:end].rstrip()), end)
    for last in filter(None, map(document.op_at, ends)) if first else ():
        for op in (first, *first.ancestors()) if first else ():
            if other := last.ancestor_in(op.block):
                if op.start < other.start and can_fuse(op) and can_fuse(other):
                    return op, other
                break
    return None


def _quick_fixes(op: Op) -> Iterator[Action]:
    if (redundancy := redundancy_at(op)) and is_reported(
        op.scope.document, code_of(redundancy), op.name_span
    ):
        yield quick_fix(op, redundancy)


def _is_serial_loop(op: Op) -> bool:
    is_loop = has_trait(op, Trait.AFFINE_LOOP) and has_iterations(op)
    return is_loop and not has_trait(op, Trait.CONCURRENT)


def _at_cursor(op: Op) -> Iterator[Action]:
    yield from _quick_fixes(op)
    yield from strided_fixes(op)
    if can_fuse(op):
        yield from fusion_menu(op)
    if can_fuse(op) or op.name in SCF_LOOPS:
        yield from optimize_actions(op)
    if _is_serial_loop(op):
        yield parallel_action(op)
    yield from refactorings_at(op)
    if can_fuse(op):
        yield from loop_actions(op)
        yield from own_edit_actions(op)
    yield from raising_actions(op)


def _in_selection(op: Op) -> Iterator[Action]:
    yield from _quick_fixes(op)
    yield from strided_fixes(op)
    if can_fuse(op) and (verdict := preferred_fusion(op)):
        yield fusion_actions(verdict, op)[0]


def _fixing(title: str, kind: str, document: Document, batch: Batch) -> Action:
    return Action(title, kind, partial(batch_splices, document, batch), batch=batch)


def _for_function(function: Op, actions: list[Action]) -> Iterator[Action]:
    document = editable(function.scope.document)
    codes = {action.code for action in actions if action.code}
    for kind, title in _WHOLE_FUNCTION.items():
        if (
            codes - {"fusable-loops", STRIDED, RAISABLE}
            if kind == "forward"
            else "fusable-loops" in codes
        ):
            # Which edits it comes to is known only once they are made.
            action = _fixing(title, REFACTORING, document, Batch((kind,), function.span))
            yield resting_on(action, assumed_in_function(function))


def _until_limit(actions: Iterator[Action]) -> Iterator[Action]:
    """A limit does not lose the earlier ones, and is named in place of the rest."""
    try:
        yield from actions
    except OutOfBudget as error:
        yield Action("Further actions", REFACTORING, disabled=f"they were not sought: {error}")


def _gathered(ops: Iterable[Op], offer: Callable[[Op], Iterator[Action]]) -> list[Action]:
    actions: list[Action] = []
    for op in ops:
        if not op.unit.inner and not has_problems(op):
            with guard("code actions", op):
                actions += _until_limit(offer(op))
    return actions


def _for_ops(op: Op | None, selected: list[Op]) -> list[Action]:
    """`op` is on the first line. It gets all of its actions unless the selection goes beyond it."""
    if op and all(map(op.contains, selected)):
        inner = [other for other in selected if other is not op] if len(selected) > 1 else []
        return _gathered([op], _at_cursor) + _gathered(inner, _in_selection)
    return _gathered(selected, _in_selection)


def _for_function_around(op: Op, actions: list[Action]) -> list[Action]:
    """On a function's own line, what is offered depends on the findings inside it."""
    if not is_function_like(op):
        function = function_of(op)
        return list(_for_function(function, actions)) if function else []
    inside = islice(ops_in(editable(op.scope.document), *op.span), _MAX_SELECTED)
    return list(_for_function(op, actions or _gathered(inside, _in_selection)))


def _declaring(op: Op, actions: list[Action]) -> list[Action]:
    """These are offered on a function's own line, and beside a quick fix that needs them."""
    answered = next((each for each in actions if each.undeclared and each.kind == QUICK_FIX), None)
    if is_function_like(op):
        return declaring_actions(op, answered) if any(op.blocks()) else []
    function = function_of(op)
    return declaring_actions(function, answered) if function and answered else []


def actions_in(document: Document, start: int, end: int) -> list[Action]:
    if start < end and (pair := _selected_pair(document, start, end)):
        with guard("code actions", pair[1]):
            return fusion_actions(verdict_on(*pair), None)
    selected = list(islice(ops_in(document, start, end), _MAX_SELECTED))
    op = op_on_line(document, start)
    actions = _for_ops(op, selected)
    if first := op or next(iter(selected), None):
        actions += _for_function_around(first, actions) + _declaring(first, actions)
    return actions + layout_actions(document, start, end) + correction_actions(document, start, end)


def fix_all_action(document: Document) -> Action:
    """Returns the action for saving, which must not delete a store, a buffer or a loop."""
    title = "Replace all redundant loads by values at hand"
    title += " (assumes distinct arguments)" * bool(document.settings.assume_distinct_arguments)
    return _fixing(title, FIX_ALL, document, Batch((ON_SAVE,)))
