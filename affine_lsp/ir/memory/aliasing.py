"""Whether two buffers may share memory."""

from itertools import combinations

from affine_lsp.ir.memo import memoized
from affine_lsp.ir.memory.buffers import (
    Buffer,
    Origin,
    may_hold_memory,
    roots_of,
    view_of,
)
from affine_lsp.ir.memory.escapes import capturer_of, summary_of
from affine_lsp.ir.memory.injectivity import has_opaque_symbols, is_injective
from affine_lsp.ir.op_table import Trait, has_trait
from affine_lsp.ir.ops import Op, Value
from affine_lsp.ir.symbols import function_of, symbol_users
from affine_lsp.ir.types import MemRef

_UNTRACKED = (Origin.UNKNOWN, Origin.WORLD)
_FROM_OUTSIDE = (Origin.ARGUMENT, Origin.GLOBAL)
_NAMED = (Origin.LOCAL, *_FROM_OUTSIDE)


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
    if first.origin in _NAMED and second.origin in _NAMED:  # the usual case, made quick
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
    pairs = ((a, b) for a in roots_of(first) for b in roots_of(second))
    return any(_function_that_assumes(a, b) for a, b in pairs) and not may_alias(first, second)


def has_distinct_arguments(function: Op) -> bool:
    settings = function.scope.document.settings
    return settings.assume_distinct_arguments and aliasing_call(function) is None


@memoized
def aliasing_call(function: Op) -> Op | None:
    """A call in this file through which the function's arguments may come to overlap."""
    reached = [function]
    for callee in reached:
        for call in symbol_users(callee):
            passed = [
                roots_of(view_of(use.value).buffer)
                for use in call.uses
                if may_hold_memory(use.value.type)
            ]
            repeats = any(_may_repeat_cells(use.value) for use in call.uses)
            if has_trait(call, Trait.NAMES_FUNCTION) or repeats or _overlap(passed, callee):
                return call
            caller = function_of(call)
            inherits = any(root.origin is Origin.ARGUMENT for roots in passed for root in roots)
            if caller and inherits and caller not in reached:
                reached.append(caller)
    return None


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
