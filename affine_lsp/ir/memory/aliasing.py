"""Tells whether two buffers may share memory.

Two arguments are kept apart by what the file declares (see `declarations`), or else by an
assumption. Findings make that assumption and name it. Edits make it only if the settings say so.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations

from affine_lsp.ir.callers import callers_of
from affine_lsp.ir.memo import memoized
from affine_lsp.ir.memory.buffers import Buffer, Origin, may_hold_memory, roots_of, view_of
from affine_lsp.ir.memory.call_graph import fixed_point
from affine_lsp.ir.memory.declarations import (
    FROM_OUTSIDE,
    is_declared_distinct,
    may_repeat_cells,
)
from affine_lsp.ir.memory.escapes import capturer_of, summary_of
from affine_lsp.ir.ops import Op
from affine_lsp.ir.symbols import function_of

_UNTRACKED = (Origin.UNKNOWN, Origin.WORLD)
NAMED = (Origin.LOCAL, *FROM_OUTSIDE)


def is_exposed(root: Buffer) -> bool:
    """Tells whether unknown code can reach it."""
    return root.origin is not Origin.LOCAL or bool(root.value and capturer_of(root.value))


def _always_may_alias(first: Buffer, second: Buffer) -> bool:
    """Tells whether two roots may share memory, whatever is declared or assumed about arguments."""
    if first == second:
        return True
    if first.origin in _UNTRACKED:
        return is_exposed(second)
    return second.origin in _UNTRACKED and is_exposed(first)


def _function_that_assumes(first: Buffer, second: Buffer) -> Op | None:
    """Returns the function whose callers alone could make two different roots overlap."""
    if first.origin in FROM_OUTSIDE and second.origin in FROM_OUTSIDE and first != second:
        argument = first.value or second.value
        return argument.block.parent if argument and argument.block else None
    return None


def _may_arguments_overlap(first: Buffer, second: Buffer) -> bool:
    function = _function_that_assumes(first, second)
    if function is None or has_distinct_arguments(function):
        return False
    return not is_declared_distinct(first, second)


def may_alias(first: Buffer, second: Buffer) -> bool:
    """Tells whether two buffers may share memory, given what is declared and assumed."""
    if first == second:
        return True
    if first.origin in NAMED and second.origin in NAMED:  # This is the usual case, made quick.
        return _may_arguments_overlap(first, second)
    return any(
        _always_may_alias(a, b) or _may_arguments_overlap(a, b)
        for a in roots_of(first)
        for b in roots_of(second)
    )


def is_assumed_distinct(first: Buffer, second: Buffer) -> bool:
    """Tells whether the two are kept apart by an assumption that the file does not declare."""
    if first.origin in NAMED and second.origin in NAMED:
        function = _function_that_assumes(first, second)
        is_assumed = function is not None and has_distinct_arguments(function)
        return is_assumed and not is_declared_distinct(first, second)
    pairs = ((a, b) for a in roots_of(first) for b in roots_of(second))
    return any(
        is_assumed_distinct(a, b) for a, b in pairs if a.origin in NAMED and b.origin in NAMED
    ) and not may_alias(first, second)


@memoized
def has_distinct_arguments(function: Op) -> bool:
    """Tells whether all its arguments are taken to be distinct, whatever the file declares."""
    settings = function.scope.document.settings
    return settings.assumes_undeclared and aliasing_call(function) is None


@dataclass(frozen=True, slots=True)
class _Calls:
    overlapping: Op | None  # This is the first call that itself passes buffers that may overlap.
    passing_on: list[Op]  # These callers pass their own arguments.


@memoized
def _calls_of(callee: Op) -> _Calls:
    callers, users = [], callers_of(callee)
    for call in (*(each.op for each in users.calls), *users.unknown):
        memrefs = [use.value for use in call.uses if may_hold_memory(use.value.type)]
        passed = [roots_of(view_of(memref).buffer) for memref in memrefs]
        repeats = any(map(may_repeat_cells, memrefs))
        # What an unknown user gives may be the function itself, for anyone to call.
        is_handed_on = call in users.unknown and any(map(may_hold_memory, call.result_types))
        if is_handed_on or repeats or _overlap(passed, callee):
            return _Calls(call, [])
        inherits = any(root.origin is Origin.ARGUMENT for roots in passed for root in roots)
        if inherits and (caller := function_of(call)):
            callers.append(caller)
    return _Calls(None, list(dict.fromkeys(callers)))


_Evidence = tuple[int, Op] | None  # It says how many functions away a call is, and names the call.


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
    """Finds a call in this file through which the function's arguments may come to overlap."""
    evidence = _overlaps(function)
    return evidence[1] if evidence else None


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
