"""Lists the actions for a loop or a branch whose nest is not yet affine."""

from collections.abc import Iterator
from contextlib import suppress

from affine_lsp.editing.checking import EditRefused
from affine_lsp.features.loops.actions import loop_actions
from affine_lsp.features.raising.actions import raised_copy
from affine_lsp.features.raising.findings import raising_fix
from affine_lsp.features.results import Action
from affine_lsp.ir.memory.domains import is_affine_loop
from affine_lsp.ir.ops import Op
from affine_lsp.transforms.raising.planning import SCF_LOOPS, nest_to_raise, plan_raising


def _steps_once_raised(loop: Op) -> Iterator[Action]:
    with suppress(EditRefused):
        copy = raised_copy([loop])
        twin = copy.twin_of(loop)
        if twin and is_affine_loop(twin):
            yield from (
                copy.raising_first(each) for each in loop_actions(twin) if not each.disabled
            )


def raising_actions(op: Op) -> Iterator[Action]:
    """Yields `raise`, and for an `scf` loop the legal steps that raise it first."""
    is_scf = op.name in (*SCF_LOOPS, "scf.if")
    if is_scf or (is_affine_loop(op) and plan_raising([nest_to_raise(op)]).raised):
        yield raising_fix(op)
    if op.name in SCF_LOOPS:
        yield from _steps_once_raised(op)
