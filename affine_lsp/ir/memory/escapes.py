"""Follows a buffer to its aliases, to the ops that keep hold of it, and into callees."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

from affine_lsp.ir.memo import memoized
from affine_lsp.ir.memory.buffers import Buffer, Origin, may_hold_memory, roots_of, view_of
from affine_lsp.ir.memory.call_graph import fixed_point
from affine_lsp.ir.memory.value_flow import targets_of
from affine_lsp.ir.op_table import (
    CONCURRENT,
    EFFECTS,
    VIEWS,
    Effect,
    Trait,
    effect_of,
    has_trait,
    is_gpu_op,
    reaches_any_memory,
)
from affine_lsp.ir.ops import Indexing, Op, Outputs, Use, Value
from affine_lsp.ir.symbols import function_of, is_interposable, resolve_symbol
from affine_lsp.ir.types import MemRef

_WORKGROUP_SPACES = ("#gpu.address_space<workgroup>", "#spirv.storage_class<Workgroup>")
# NVVM and ROCDL use this number. Elsewhere a number may mean anything.
_NUMBERED_WORKGROUP_SPACE = "3"
_KEEP_NOTHING = (Effect.LOAD, Effect.COPY, Effect.FREE, Effect.HINT, Effect.OPERANDS)


@dataclass(frozen=True, slots=True)
class AliasSet:
    """Holds a memref value with all that is derived from it."""

    values: tuple[Value, ...]
    uses: tuple[Use, ...]
    captured_by: Op | None  # A call of a function in this file does not count as a capture.
    returned_by: Op | None
    passed_to: tuple[Use, ...]  # These uses are operands of such calls.


@dataclass(slots=True)
class Summary:
    """Says what a call does: to each argument, by position, and to globals."""

    reads: set[int | Buffer] = field(default_factory=set)
    writes: set[int | Buffer] = field(default_factory=set)
    captures: set[int] = field(default_factory=set)
    has_unknown_effects: bool = False  # It may touch whatever an unknown op can.


def callee_of(call: Op) -> Op | None:
    """Returns the function that is called, if its body is in this file."""
    is_call = call.symbol and effect_of(call) is Effect.CALL
    callee = resolve_symbol(call.symbol, call) if is_call else None
    if callee is None or not has_trait(callee, Trait.FUNCTION) or not callee.regions:
        return None
    if is_interposable(callee):
        return None
    entry = callee.body
    if entry.label_offset == 0 and entry.unit:
        callee.scope.document.op(entry.unit)  # A label declares its arguments once it is read.
    return callee if len(entry.arguments) == len(call.uses) and entry.terminator else None


@memoized
def callees_of(function: Op) -> list[Op]:
    """Returns the functions of this file that the function calls, each once."""
    return list(dict.fromkeys(filter(None, map(callee_of, function.walk()))))


def _foreign_region_around(use: Use) -> Op | None:
    """An unknown op may run its region at any time, and so keeps what the region uses."""
    for parent in use.op.ancestors():
        if parent.defines(use.value) and use.value.op is not parent:
            return None
        if effect_of(parent) is Effect.UNKNOWN:
            return parent
    return None


@memoized
def alias_set_of(root: Value) -> AliasSet:
    values, uses, passed = [root], list[Use](), list[Use]()
    captured_by = returned_by = None
    seen = {root}
    for value in values:
        for use in value.uses:
            uses.append(use)
            op, effect = use.op, effect_of(use.op)
            captured_by = captured_by or _foreign_region_around(use)
            targets = targets_of(use)
            if op.name in VIEWS and op.is_modelled:
                targets = [result for result in op.results if may_hold_memory(result.type)]
            if targets is not None:
                values += [target for target in targets if target not in seen]
                seen.update(targets)
            elif has_trait(op, Trait.RETURN):
                returned_by = op
            elif callee_of(op):
                passed.append(use)
            elif not _keeps_nothing(use, effect):
                captured_by = captured_by or op
    return AliasSet(tuple(values), tuple(uses), captured_by, returned_by, tuple(passed))


def _keeps_nothing(use: Use, effect: Effect) -> bool:
    op = use.op
    if effect is Effect.STORE:
        return isinstance(op.data, Indexing) and use is op.data.references[0].memref
    if effect is Effect.NONE and op.name not in EFFECTS:  # The user has declared it pure.
        return not any(may_hold_memory(result.type) for result in op.results)
    return effect in _KEEP_NOTHING or has_trait(op, Trait.INSPECTS)


@memoized
def _is_gpu_code(function: Op) -> bool:
    return any(is_gpu_op(op) for op in (*function.ancestors(), *function.walk()))


def is_in_workgroup_memory(root: Value) -> bool:
    """Tells whether a GPU's workgroup shares a buffer that each thread seems to allocate."""
    kind, op = root.type, root.op
    if not isinstance(kind, MemRef) or not kind.space or op is None:
        return False
    if kind.space.partition(":")[0].strip() == _NUMBERED_WORKGROUP_SPACE:
        return _is_gpu_code(function_of(op) or op.top)
    return "".join(kind.space.split()) in _WORKGROUP_SPACES


def _may_synchronize(op: Op) -> bool:
    callee = callee_of(op)
    return summary_of(callee).has_unknown_effects if callee else reaches_any_memory(op)


@memoized
def _has_communicating_threads(loop: Op) -> bool:
    return any(map(_may_synchronize, loop.walk()))


def _may_write(use: Use) -> bool:
    written = (memref for memref, writes in touched_operands(use.op) if writes)
    return effect_of(use.op) is Effect.CALL or use.value in written


@memoized
def sharer_of(root: Value) -> Op | None:
    """Finds an op through which threads share a local buffer, and so access it in no order.

    That is its allocation in workgroup memory, or a parallel loop whose iterations write it and
    may wait for each other.
    """
    if is_in_workgroup_memory(root):
        return root.op
    for use in alias_set_of(root).uses:
        for parent in use.op.ancestors():
            if parent.defines(root):
                break
            if parent.name in CONCURRENT and _may_write(use) and _has_communicating_threads(parent):
                return parent
    return None


@memoized
def capturer_of(root: Value) -> Op | None:
    """Finds an op after which unknown code, or another thread, may reach the buffer."""
    alias_set = alias_set_of(root)
    if alias_set.captured_by:
        return alias_set.captured_by
    for use in alias_set.passed_to:
        callee = callee_of(use.op)
        if callee and use.op.uses.index(use) in summary_of(callee).captures:
            return use.op
    return sharer_of(root)


def touched_operands(op: Op) -> list[tuple[Value, bool]]:
    """Lists the memrefs that a known op other than a call touches, and whether it writes each."""
    effect = effect_of(op)
    if effect in (Effect.LOAD, Effect.STORE, Effect.DMA) and isinstance(op.data, Indexing):
        memrefs = [reference.memref.value for reference in op.data.references]
        if effect is Effect.DMA:
            return [(memrefs[0], False), *((memref, True) for memref in memrefs[1:])]
        return [(memrefs[0], effect is Effect.STORE)]
    if effect is Effect.COPY:
        return [(op.uses[0].value, False), (op.uses[1].value, True)]
    if effect is Effect.FREE:
        return [(use.value, True) for use in op.uses]
    if effect is not Effect.OPERANDS:
        return []
    if has_trait(op, Trait.RESHAPES):
        return [(use.value, False) for use in op.uses[1:]]
    first_output = op.data.first if isinstance(op.data, Outputs) else 0
    outputs = [] if has_trait(op, Trait.ONLY_READS) else op.uses[first_output:]
    touched = [*((use.value, False) for use in op.uses), *((use.value, True) for use in outputs)]
    return [(value, writes) for value, writes in touched if may_hold_memory(value.type)]


def _note(summary: Summary, memref: Value, writes: bool) -> None:
    touched = summary.writes if writes else summary.reads
    for root in roots_of(view_of(memref).buffer):
        if root.origin is Origin.ARGUMENT and root.value:
            touched.add(root.value.number)
        elif root.origin is Origin.GLOBAL:
            touched.add(root)
        elif root.origin is Origin.UNKNOWN:
            summary.has_unknown_effects = True


@dataclass(frozen=True, slots=True)
class _OwnEffects:
    summary: Summary
    calls: list[tuple[Op, Op]]  # Each call comes with its callee.
    # Each operand of a call comes after the number of the argument that it is from.
    passed: list[tuple[int, Use]]


@memoized
def _own_effects(function: Op) -> _OwnEffects:
    own = _OwnEffects(Summary(), [], [])
    for op in function.walk()[1:]:
        if callee := callee_of(op):
            own.calls.append((op, callee))
        elif reaches_any_memory(op) or effect_of(op) is Effect.DMA:
            own.summary.has_unknown_effects = True
        for memref, writes in touched_operands(op):
            _note(own.summary, memref, writes)
    for argument in function.body.arguments:
        if may_hold_memory(argument.type):
            alias_set = alias_set_of(argument)
            own.passed.extend((argument.number, use) for use in alias_set.passed_to)
            if alias_set.captured_by or alias_set.returned_by:
                own.summary.captures.add(argument.number)
    return own


def _callees(function: Op) -> list[Op]:
    return [callee for _, callee in _own_effects(function).calls]


def _with_callees(function: Op, summary_for: Callable[[Op], Summary]) -> Summary:
    summary, own = Summary(), _own_effects(function)
    summary.reads |= own.summary.reads
    summary.writes |= own.summary.writes
    summary.captures |= own.summary.captures
    summary.has_unknown_effects |= own.summary.has_unknown_effects
    callees = {call: summary_for(callee) for call, callee in own.calls}
    for call, inner in callees.items():
        summary.has_unknown_effects |= inner.has_unknown_effects
        for writes, targets in ((False, inner.reads), (True, inner.writes)):
            for target in list(targets):
                if isinstance(target, int):
                    _note(summary, call.uses[target].value, writes)
                else:
                    (summary.writes if writes else summary.reads).add(target)
    for position, use in own.passed:
        if use.op.uses.index(use) in callees[use.op].captures:
            summary.captures.add(position)
    return summary


_summaries = fixed_point(_callees, Summary(), _with_callees)


def summary_of(function: Op) -> Summary:
    """Returns what the function does, with all that it calls."""
    return _summaries(function)
