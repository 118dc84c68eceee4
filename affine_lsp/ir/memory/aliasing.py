"""Whether two buffers may share memory."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations

from affine_lsp.ir.memo import memoized
from affine_lsp.ir.memory.buffers import (
    Buffer,
    Origin,
    may_hold_memory,
    roots_of,
    view_of,
)
from affine_lsp.ir.memory.call_graph import fixed_point
from affine_lsp.ir.memory.escapes import capturer_of, summary_of
from affine_lsp.ir.memory.injectivity import has_opaque_symbols, is_injective
from affine_lsp.ir.op_table import Trait, has_trait
from affine_lsp.ir.ops import Op, Value
from affine_lsp.ir.symbols import function_of, symbol_users
from affine_lsp.ir.types import MemRef

_UNTRACKED = (Origin.UNKNOWN, Origin.WORLD)
_FROM_OUTSIDE = (Origin.ARGUMENT, Origin.GLOBAL)
NAMED = (Origin.LOCAL, *_FROM_OUTSIDE)


def is_exposed(root: Buffer) -> bool:
    """Whether unknown code can reach it."""
    return root.origin is not Origin.LOCAL or bool(root.value and capturer_of(root.value))


def _always_may_alias(first: Buffer, second: Buffer) -> bool:
    if first == second:
        return True
    if first.origin in _UNTRACKED:
        return is_exposed(second)
    return second.origin in _UNTRACKED and is_exposed(first)


def _function_that_assumes(first: Buffer, second: Buffer) -> Op | None:
    """The function whose callers alone could make two different roots overlap."""
    if first.origin in _FROM_OUTSIDE and second.origin in _FROM_OUTSIDE and first != second:
        argument = first.value or second.value
        return argument.block.parent if argument and argument.block else None
    return None


def may_alias(first: Buffer, second: Buffer) -> bool:
    if first == second:
        return True
    if first.origin in NAMED and second.origin in NAMED:  # the usual case, made quick
        function = _function_that_assumes(first, second)
        return function is not None and not has_distinct_arguments(function)
    return any(
        _always_may_alias(a, b)
        or bool((function := _function_that_assumes(a, b)) and not has_distinct_arguments(function))
        for a in roots_of(first)
        for b in roots_of(second)
    )


def is_assumed_distinct(first: Buffer, second: Buffer) -> bool:
    """Whether only `assume-distinct-arguments` keeps the two apart."""
    if first.origin in NAMED and second.origin in NAMED:
        function = _function_that_assumes(first, second)
        return function is not None and has_distinct_arguments(function)
    pairs = ((a, b) for a in roots_of(first) for b in roots_of(second))
    return any(_function_that_assumes(a, b) for a, b in pairs) and not may_alias(first, second)


@memoized
def has_distinct_arguments(function: Op) -> bool:
    settings = function.scope.document.settings
    return settings.assume_distinct_arguments and aliasing_call(function) is None


@dataclass(frozen=True, slots=True)
class _Calls:
    overlapping: Op | None  # the first that itself passes buffers that may overlap
    passing_on: list[Op]  # the callers that pass their own arguments


@memoized
def _calls_of(callee: Op) -> _Calls:
    callers = []
    for call in symbol_users(callee):
        memrefs = [use.value for use in call.uses if may_hold_memory(use.value.type)]
        passed = [roots_of(view_of(memref).buffer) for memref in memrefs]
        repeats = any(map(_may_repeat_cells, memrefs))
        if has_trait(call, Trait.NAMES_FUNCTION) or repeats or _overlap(passed, callee):
            return _Calls(call, [])
        inherits = any(root.origin is Origin.ARGUMENT for roots in passed for root in roots)
        if inherits and (caller := function_of(call)):
            callers.append(caller)
    return _Calls(None, list(dict.fromkeys(callers)))


_Evidence = tuple[int, Op] | None  # a call, after how many functions away it is


def _nearest_overlap(function: Op, evidence_for: Callable[[Op], _Evidence]) -> _Evidence:
    calls = _calls_of(function)
    if calls.overlapping:
        return 0, calls.overlapping
    inherited = ((far + 1, call) for far, call in filter(None, map(evidence_for, calls.passing_on)))
    return min(inherited, key=lambda found: (found[0], found[1].start), default=None)


_overlaps: Callable[[Op], _Evidence] = fixed_point(
    lambda function: _calls_of(function).passing_on, None, _nearest_overlap
)


def aliasing_call(function: Op) -> Op | None:
    """A call in this file through which the function's arguments may come to overlap."""
    evidence = _overlaps(function)
    return evidence[1] if evidence else None


def _may_repeat_cells(memref: Value) -> bool:
    """Whether a callee that sees only `?` strides could be handed overlapping rows."""
    kind = memref.type
    if not isinstance(kind, MemRef) or not kind.layout_map:
        return False
    if not has_opaque_symbols(kind.layout_map):
        return False
    view = view_of(memref)
    layout = view.buffer.type.layout_map if view.buffer.type else None
    is_assumed = view.buffer.origin is Origin.ARGUMENT and layout and has_opaque_symbols(layout)
    repeats = view.cells is not None and not is_injective(view.cells, kind.shape or ())
    return repeats or (layout is not None and not is_assumed)


def _overlap(passed: list[frozenset[Buffer]], callee: Op) -> bool:
    roots = [root for group in passed for root in group]
    if len(set(roots)) < len(roots):
        return True
    if any(root.origin in _UNTRACKED for root in roots) and any(
        _always_may_alias(a, b)
        for pair in combinations(passed, 2)
        for a in pair[0]
        for b in pair[1]
    ):
        return True
    suspects = [root for root in roots if root.origin in (Origin.GLOBAL, Origin.UNKNOWN)]
    if not suspects or not callee.regions:
        return False
    summary = summary_of(callee)
    used = [target for target in summary.reads | summary.writes if isinstance(target, Buffer)]
    return any(_always_may_alias(root, target) for root in suspects for target in used)
