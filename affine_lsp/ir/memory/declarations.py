"""Reads what the file itself says about whether a function's arguments overlap.

Two arguments, or an argument and a global, are declared distinct in any of these cases:

- One of them is marked `{llvm.noalias}`. As in LLVM, that keeps it apart from all the others.
- A `memref.distinct_objects` takes both before the function has used either.
- The global is constant, so that no valid run writes what they share.
- The function is private, and every call passes buffers that are themselves distinct.

A call in the file that may pass the same memory for both overrules a mark. No mark says anything
about `?` strides, since a `noalias` pointer may well be read with a stride of 0.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import product
from typing import NamedTuple

from affine_lsp.ir.callers import Call, callers_of
from affine_lsp.ir.memo import Memo, memoized
from affine_lsp.ir.memory.buffers import (
    Buffer,
    Origin,
    are_disjoint,
    may_hold_memory,
    roots_of,
    view_of,
)
from affine_lsp.ir.memory.call_graph import fixed_point
from affine_lsp.ir.memory.deep_uses import may_reach_whole_buffer
from affine_lsp.ir.memory.injectivity import depends_on_caller, has_own_cells, is_injective
from affine_lsp.ir.memory.noalias import marked_positions
from affine_lsp.ir.op_table import Trait, has_trait
from affine_lsp.ir.ops import Declaration, Op, Scope, Value
from affine_lsp.ir.symbols import is_global
from affine_lsp.ir.types import MemRef
from affine_lsp.syntax.tree import Unit

FROM_OUTSIDE = (Origin.ARGUMENT, Origin.GLOBAL)
_C_INTERFACE = "llvm.emit_c_interface"
_plain_constant = re.compile(r'memref\.global (?:"\w+" )?constant @').match


def function_taking(argument: Value) -> Op:
    """Returns the function whose argument it is."""
    assert argument.block and argument.block.parent
    return argument.block.parent


def argument_buffers(function: Op) -> list[Buffer]:
    arguments = (value for value in function.body.arguments if may_hold_memory(value.type))
    return [Buffer(value, Origin.ARGUMENT) for value in arguments]


def _globals_among(module: Scope, is_wanted: Callable[[Unit], bool]) -> list[Buffer]:
    module.memo.read(module)
    units = (first for first, *_ in module.symbols.values() if not first.inner)
    ops = map(module.op, filter(is_wanted, units))
    return [Buffer(op, Origin.GLOBAL) for op in ops if op and is_global(op)]


@memoized
def _globals(module: Scope) -> list[Buffer]:
    return _globals_among(module, lambda _: True)


def _is_constant(source: Op | Value | None) -> bool:
    data = source.data if isinstance(source, Op) else None
    return isinstance(data, Declaration) and data.is_constant


@memoized
def writable_globals(module: Scope) -> list[Buffer]:
    """Leaves out the constant ones. A model has thousands, so the usual spelling is not read."""
    text = module.document.text
    found = _globals_among(module, lambda unit: not _plain_constant(text, unit.start))
    return [each for each in found if not _is_constant(each.source)]


def callers_buffers(function: Op) -> list[Buffer]:
    """Returns the function's arguments, and the globals of its module."""
    return argument_buffers(function) + _globals(function.scope)


class _Pair(NamedTuple):
    """Describes an argument, with a global or another argument of the same function.

    An argument that is paired with itself asks whether its `?` strides repeat a cell.
    """

    argument: Value
    other: Buffer

    @property
    def memo(self) -> Memo:
        return self.argument.memo

    @property
    def unit(self) -> Unit:
        return self.argument.unit


def _pair_of(first: Buffer, second: Buffer) -> _Pair | None:
    """Returns None unless both come from the caller, and one of them is an argument."""
    if first.origin not in FROM_OUTSIDE or second.origin not in FROM_OUTSIDE:
        return None
    if first.value:
        return _Pair(first.value, second)
    return _Pair(second.value, first) if second.value else None


@memoized
def _separating_ops(argument: Value) -> frozenset[Op]:
    """Finds the `memref.distinct_objects` ops that take the argument before anything uses it."""
    found = set()
    for use in sorted(argument.uses, key=lambda use: use.op.start):
        if has_trait(use.op, Trait.SEPARATES) and use.op.block is argument.block:
            found.add(use.op)
        elif not has_trait(use.op, Trait.INSPECTS):
            break
    return frozenset(found)


def _is_stated(pair: _Pair) -> bool:
    """Tells whether the function or the global says that they are distinct, callers aside."""
    argument, other = pair.argument, pair.other.source
    if other is argument:
        return False
    marked = marked_positions(function_taking(argument))
    if argument.number in marked:
        return True
    if isinstance(other, Value):
        return other.number in marked or bool(_separating_ops(argument) & _separating_ops(other))
    return _is_constant(other)


@memoized
def _has_only_known_callers(function: Op) -> bool:
    """Tells whether this file has all the calls of the function, and at least one.

    A private function that nothing calls does not count: its callers are yet to be written.
    """
    callers = callers_of(function)
    return callers.is_complete and bool(callers.calls) and not has_c_interface(function)


def has_c_interface(function: Op) -> bool:
    """Tells whether lowering gives the function a wrapper that C calls, even if it is private."""
    text = function.scope.document.text
    return any(text.find(_C_INTERFACE, *span) >= 0 for span in function.header_spans())


def may_repeat_cells(memref: Value) -> bool:
    """Tells whether a callee that sees only `?` strides could be handed overlapping rows."""
    kind = memref.type
    if not isinstance(kind, MemRef) or not _has_unknown_strides(kind):
        return False
    view = view_of(memref)
    if view.cells is not None and not is_injective(view.cells, kind.shape or ()):
        return True
    whole = view.buffer.type
    if _has_unknown_strides(whole):
        return not _has_callers_strides(view.buffer)
    return whole is not None and not has_own_cells(whole)


def _has_unknown_strides(kind: MemRef | None) -> bool:
    return kind is not None and depends_on_caller(kind)


def _has_callers_strides(buffer: Buffer) -> bool:
    return buffer.origin is Origin.ARGUMENT and _has_unknown_strides(buffer.type)


@dataclass(slots=True)
class _Passed:
    """Holds what the calls of a function pass for a pair of its arguments."""

    overlapping: list[Op] = field(default_factory=list)  # These may pass the same memory twice.
    has_unknown: bool = False  # A call passes a buffer that could be any other.
    inherited: list[_Pair] = field(default_factory=list)  # The callers pass these of their own.


def _passed_roots(pair: _Pair, call: Call) -> Iterator[tuple[Buffer, Buffer]]:
    """Yields each two roots that the call may pass.

    It yields none for disjoint parts of one buffer, if the callee stays within each part.
    """
    memref, other = call.arguments[pair.argument.number], pair.other
    if other.value:
        second = call.arguments[other.value.number]
        arguments, other = (pair.argument, other.value), view_of(second).buffer
        are_parts = view_of(memref).buffer == other and are_disjoint(memref, second)
        if are_parts and not any(map(may_reach_whole_buffer, arguments)):
            return
    yield from product(roots_of(view_of(memref).buffer), roots_of(other))


@memoized
def _passed(pair: _Pair) -> _Passed:
    passed = _Passed()
    last = max(value.number for value in (pair.argument, pair.other.value) if value)
    for call in callers_of(function_taking(pair.argument)).calls:
        if last >= len(call.arguments):
            continue  # It is a workgroup buffer of a kernel, which no launch passes.
        if pair.other.value is pair.argument:
            memref = call.arguments[pair.argument.number]
            buffer = view_of(memref).buffer
            if may_repeat_cells(memref):
                passed.overlapping.append(call.op)
            elif buffer.value and _has_callers_strides(buffer):
                passed.inherited.append(_Pair(buffer.value, buffer))
            continue
        for first, second in _passed_roots(pair, call):
            if first == second:
                passed.overlapping.append(call.op)
            elif Origin.UNKNOWN in (first.origin, second.origin):
                passed.has_unknown = True
            elif inherited := _pair_of(first, second):
                passed.inherited.append(inherited)
    return passed


class _Standing(NamedTuple):
    is_declared: bool
    overlapping_call: Op | None


def _standing_given(pair: _Pair, standing_of: Callable[[_Pair], _Standing]) -> _Standing:
    passed = _passed(pair)
    inherited = [standing_of(each) for each in passed.inherited]
    calls = passed.overlapping + [call for _, call in inherited if call]
    if calls:
        return _Standing(False, min(calls, key=lambda call: call.start))
    is_proven = (
        _has_only_known_callers(function_taking(pair.argument))
        and not passed.has_unknown
        and all(each.is_declared for each in inherited)
    )
    return _Standing(is_proven or _is_stated(pair), None)


_solved = fixed_point(lambda pair: _passed(pair).inherited, _Standing(True, None), _standing_given)


def _standing(pair: _Pair) -> _Standing:
    if callers_of(function_taking(pair.argument)).calls:
        return _solved(pair)
    return _Standing(_is_stated(pair), None)  # A model has too many pairs to remember them all.


def _trusts_declarations(pair: _Pair) -> bool:
    return pair.argument.scope.document.settings.assume_distinct_arguments is not False


def is_declared_distinct(first: Buffer, second: Buffer) -> bool:
    """Tells whether the file declares that an argument overlaps no other argument, or no global."""
    pair = _pair_of(first, second) if first != second else None
    return pair is not None and _trusts_declarations(pair) and _standing(pair).is_declared


def is_declared_injective(argument: Buffer) -> bool:
    """Tells whether the function's callers show that the argument's `?` strides repeat no cell."""
    pair = _pair_of(argument, argument)
    return pair is not None and _trusts_declarations(pair) and _standing(pair).is_declared


def overlapping_call(first: Buffer, second: Buffer) -> Op | None:
    """Returns a call in this file through which the two may be the same memory."""
    pair = _pair_of(first, second)
    return _standing(pair).overlapping_call if pair else None


def undeclared_rivals(root: Buffer, function: Op) -> list[Buffer]:
    """Returns the arguments and globals that, for all the file declares, may overlap the root.

    A constant global is no rival, since nothing may write the memory that it shares.
    """
    shared = argument_buffers(function) + writable_globals(function.scope)
    others = (other for other in shared if other != root)
    return [
        other for other in others if _pair_of(root, other) and not is_declared_distinct(root, other)
    ]
