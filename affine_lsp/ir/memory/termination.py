"""Tells whether an op may trap, and whether it may fail to return.

Both questions are about the op itself, with the function that it calls, and not about the ops in
its regions. An op that may trap must not move above one that may not return, which may be its
guard.
"""

from collections.abc import Callable, Collection
from itertools import takewhile

from affine_lsp.ir.affine import Division, constant
from affine_lsp.ir.dominance import successors
from affine_lsp.ir.memo import memoized
from affine_lsp.ir.memory.access import Access, at_last_lanes, is_in_bounds
from affine_lsp.ir.memory.accesses import accesses_in
from affine_lsp.ir.memory.buffers import Origin
from affine_lsp.ir.memory.call_graph import fixed_point
from affine_lsp.ir.memory.compose import compose, extent_of, integer_of
from affine_lsp.ir.memory.escapes import callee_of, callees_of
from affine_lsp.ir.memory.inequalities import is_nonnegative
from affine_lsp.ir.op_table import (
    Effect,
    Trait,
    effect_of,
    has_trait,
    is_speculatable,
    may_divide_by_zero,
)
from affine_lsp.ir.ops import LoopData, Op, Region, affine_exprs


def _has_safe_divisor(op: Op) -> bool:
    divisor = integer_of(op.uses[1].value)
    return bool(divisor) and not (divisor == -1 and has_trait(op, Trait.SIGNED))


def _stays_in_buffer(access: Access) -> bool:
    """Tells whether the access is within its memref and, if that is a view, within what it views.

    Making a view checks nothing, so a view may reach past the end of its buffer.
    """
    buffer, kind = access.buffer, access.buffer.type
    if buffer.origin is Origin.DERIVED or not is_in_bounds(access):
        return False
    if access.memref is buffer.value:
        return True
    if kind is None or access.cells is None:
        return False
    for axis, (cell, size) in enumerate(zip(access.cells, kind.shape or ())):
        if cell is None or (access.lanes and any(isinstance(t, Division) for t in cell.terms)):
            return False  # With a division, the outermost cells need not be the first and the last.
        extent = extent_of(buffer.value, axis) if buffer.value else constant(size or 0)
        limit = extent - (access.part_size or 1)
        first = at_last_lanes(cell, (constant(1),) * len(access.lanes))
        for end in (first, at_last_lanes(cell, access.lanes)):
            if not all(is_nonnegative(margin, access.domain) for margin in (end, limit - end)):
                return False
    return True


def _may_trap_itself(op: Op) -> bool:
    effect = effect_of(op)
    if has_trait(op, Trait.MAY_TRAP) or effect in (Effect.UNKNOWN, Effect.CALL):
        return True
    if has_trait(op, Trait.DIVIDES):
        return not _has_safe_divisor(op)
    if op.data and any(may_divide_by_zero(compose(expr)) for expr in affine_exprs(op)):
        return True
    if effect in (Effect.LOAD, Effect.STORE, Effect.COPY):
        return not all(map(_stays_in_buffer, accesses_in(op)))
    is_partial = has_trait(op, Trait.SIZE_OF_AXIS) or has_trait(op, Trait.HAS_BASIS)
    return is_partial and not is_speculatable(op)


def _has_cycle(region: Region) -> bool:
    """Blocks that lead nowhere are peeled off; what is left lies on a cycle or leads to one."""
    left = set(region.blocks[1:])
    while ends := {block for block in left if left.isdisjoint(successors(block))}:
        left -= ends
    return bool(left)


def _may_hang_itself(op: Op) -> bool:
    effect = effect_of(op)
    if effect in (Effect.UNKNOWN, Effect.CALL) and not has_trait(op, Trait.TERMINATOR):
        return True
    if has_trait(op, Trait.MAY_NOT_RETURN) or any(map(_has_cycle, op.regions)):
        return True
    # A step that is not positive never reaches the bound.
    steps = (compose(dim.step) for dim in op.data.dims) if isinstance(op.data, LoopData) else ()
    return any(not step.terms and step.const <= 0 for step in steps)


def _in_any_callee(test: Callable[[Op, Op], bool], if_recursive: bool) -> Callable[[Op], bool]:
    """Tells whether `test(op, owner)` holds for an op of a function, or of one that it calls."""

    @memoized
    def holds_in_body(function: Op) -> bool:
        return any(test(op, function) for op in function.walk())

    def update(function: Op, holds_for: Callable[[Op], bool]) -> bool:
        return holds_in_body(function) or any(map(holds_for, callees_of(function)))

    return fixed_point(callees_of, if_recursive, update)


_call_may_trap = _in_any_callee(lambda op, _: not callee_of(op) and _may_trap_itself(op), False)
_call_may_hang = _in_any_callee(lambda op, _: not callee_of(op) and _may_hang_itself(op), True)


def _ops_where(
    itself: Callable[[Op], bool], in_callee: Callable[[Op], bool]
) -> Callable[[Op], Collection[Op]]:
    """Makes a search in the op of a unit.

    Each nest is asked about for several pairs, and is searched only once.
    """

    @memoized
    def find(head: Op) -> Collection[Op]:
        callees = ((op, callee_of(op)) for op in head.walk_unit())
        return {op for op, callee in callees if (in_callee(callee) if callee else itself(op))} or ()

    return find


_trapping_ops = _ops_where(_may_trap_itself, _call_may_trap)
_hanging_ops = _ops_where(_may_hang_itself, _call_may_hang)


def may_trap(op: Op) -> bool:
    """Tells whether some operands make the op fault, as a division by 0 or a stray access does."""
    return op in _trapping_ops(op.head)


def may_not_return(op: Op) -> bool:
    """Tells whether a valid program may end, or run for ever, inside the op."""
    return op in _hanging_ops(op.head)


def _is_check(op: Op, within: Op) -> bool:
    """Tells whether it ends the program for some values, as an assertion or a guarded exit does."""
    if has_trait(op, Trait.ASSERTS):
        return True
    around = takewhile(lambda parent: parent is not within.parent, op.ancestors())
    return may_not_return(op) and (
        op.block is not op.block.region.blocks[0]
        or any(has_trait(parent, Trait.CONDITIONAL) for parent in around)
    )


_has_check = _in_any_callee(lambda op, owner: op is not owner and _is_check(op, owner), False)


@memoized
def _is_or_has_check(part: Op) -> bool:
    """Answers for a part of a loop."""
    return has_trait(part, Trait.ASSERTS) or may_stop_early(part)


@memoized
def may_stop_early(loop: Op) -> bool:
    """Tells whether the loop holds a check that may keep its later iterations from ever running."""
    if loop.unit.parts:
        return any(map(_is_or_has_check, loop.body.ops))
    return _has_check(loop)
