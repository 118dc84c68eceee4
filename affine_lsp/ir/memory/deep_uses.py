"""Tells what is done to a memref, by its own function or by any that it is passed to."""

from collections.abc import Callable

from affine_lsp.ir.memory.call_graph import fixed_point
from affine_lsp.ir.memory.escapes import alias_set_of, callee_of
from affine_lsp.ir.op_table import Effect, Trait, effect_of, has_trait
from affine_lsp.ir.ops import Op, Use, Value


def argument_for(operand: Use) -> Value | None:
    """Returns the argument that a call's operand becomes, if the callee's body is in this file."""
    callee = callee_of(operand.op)
    return callee.body.arguments[operand.op.uses.index(operand)] if callee else None


def _receivers(memref: Value) -> list[Value]:
    return list(filter(None, map(argument_for, alias_set_of(memref).passed_to)))


def _has_user(test: Callable[[Op], bool]) -> Callable[[Value], bool]:
    """Makes a test for an op that takes a memref or one of its aliases, at any depth of calls."""

    def update(memref: Value, holds_for: Callable[[Value], bool]) -> bool:
        users = (use.op for use in alias_set_of(memref).uses)
        return any(map(test, users)) or any(map(holds_for, _receivers(memref)))

    return fixed_point(_receivers, False, update)


def _takes_whole_buffer(op: Op) -> bool:
    gives_base = has_trait(op, Trait.VIEW) and len(op.result_types) > 1
    return gives_base or has_trait(op, Trait.FROM_BASE) or effect_of(op) is Effect.FREE


# If the memref is a view, this tells whether its buffer's other cells may be reached through it.
may_reach_whole_buffer = _has_user(_takes_whole_buffer)
# This tells whether a `memref.distinct_objects` says that the memref overlaps no other operand.
is_declared_separate = _has_user(lambda op: has_trait(op, Trait.SEPARATES))
