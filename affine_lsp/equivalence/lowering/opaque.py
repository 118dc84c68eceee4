"""Lowers the ops that are known only by their text, and the regions inside such ops."""

from collections.abc import Sequence

from affine_lsp.equivalence.lowering.effects import type_in_uses
from affine_lsp.equivalence.lowering.graphs import is_bare, lower_region, run_block
from affine_lsp.equivalence.lowering.meanings import Meaning, Memref, packed, unpacked
from affine_lsp.equivalence.lowering.memory import Usage
from affine_lsp.equivalence.lowering.state import Lowering
from affine_lsp.equivalence.model.program import View
from affine_lsp.equivalence.model.terms import (
    Apply,
    Buffer,
    Builtin,
    NotModelled,
    Operation,
    Term,
    tuple_of,
)
from affine_lsp.ir.memory.termination import may_trap
from affine_lsp.ir.op_table import (
    Effect,
    Trait,
    effect_of,
    has_trait,
    is_gpu_op,
    is_pure,
    reaches_any_memory,
)
from affine_lsp.ir.ops import Block, Op, Value
from affine_lsp.ir.symbols import function_of
from affine_lsp.ir.types import BOOLEAN, MemRef, may_hold_memory

_ON_OPERANDS = (Effect.NONE, Effect.LOAD, Effect.STORE, Effect.COPY, Effect.OPERANDS)
_READING = (Effect.NONE, Effect.LOAD)


def _labels(state: Lowering, op: Op) -> tuple[str, ...]:
    """Ops whose values were elided may differ though their text is one, so they are numbered."""
    definitions = state.version.definitions
    spelling, function = definitions.spelling(op), function_of(op)
    if not spelling.has_elided_values or function is None:
        return (definitions.fingerprint(op),)
    state.interface.assumes_elided = True
    namesakes = (each for each in function.walk() if each.name == op.name)
    alike = [each for each in namesakes if definitions.spelling(each).text == spelling.text]
    return definitions.fingerprint(op), f"{alike.index(op)} of {len(alike)} in {function.symbol}"


def _views(state: Lowering, values: Sequence[Value], op: Op) -> list[View]:
    return [state.view(value, op) for value in values if state.is_memref(value)]


def _results(state: Lowering, op: Op, cause: Term) -> list[Meaning]:
    return [state.effects.outcome(cause, each, str(each.number), op) for each in op.results]


def _event(
    state: Lowering, op: Op, labels: Sequence[str], values: Sequence[Value], is_call: bool = False
) -> Apply:
    operands = []
    for value in values:
        if state.is_memref(value):
            kind = value.type
            is_plain = isinstance(kind, MemRef) and kind.shape is not None and kind.layout is None
            operands.append(
                state.effects.hand_over(state.view(value, op), op, is_call and is_plain)
            )
        else:
            operands.append(state.term(value, op))
    return state.effects.intervention(op, labels, operands)


def as_event(
    state: Lowering, op: Op, labels: Sequence[str], values: Sequence[Value], is_call: bool = False
) -> list[Meaning]:
    """Lowers an op that may read, write and keep whatever it can reach."""
    return _results(state, op, _event(state, op, labels, values, is_call))


def _on_operands(state: Lowering, op: Op, values: Sequence[Value]) -> list[Meaning]:
    builder, memory, views = state.builder, state.memory, _views(state, values, op)
    buffers = list(dict.fromkeys(view.buffer for view in views))
    roots = list(dict.fromkeys(buffer.root for buffer in buffers))
    operands = [state.term(value, op) for value in values if not state.is_memref(value)]
    for view in views:
        numbers = str(buffers.index(view.buffer)), str(roots.index(view.buffer.root))
        operands.append(tuple_of([memory.reference(view)], *numbers))
    for buffer in buffers:
        memory.require_alive(buffer, op)
        memory.heed(buffer, Usage.HAND_ON, op)
        operands.append(builder.contents(buffer, op))
    term = Apply(Operation(Builtin.OPAQUE, None, _labels(state, op)), tuple(operands), op)
    builder.trapping(term, op)
    if not all(effect_of(e) in _READING or has_trait(e, Trait.ONLY_READS) for e in op.walk()):
        for number, buffer in enumerate(buffers):
            if not buffer.root.is_constant:
                state.effects.overwrite(buffer, None, f"operand {number}", term, op)
    return _results(state, op, term)


def _may_be_pointer(state: Lowering, value: Value) -> bool:
    """Tells whether it may be a memref whose buffer is not known."""
    if state.is_memref(value):
        return False
    kind, op = type_in_uses(value), value.op
    is_computed = op is not None and (is_pure(op) or has_trait(op, Trait.ONLY_READS))
    return isinstance(kind, MemRef) or (kind is None and not is_computed)


def _touches_only_operands(state: Lowering, op: Op, values: Sequence[Value]) -> bool:
    """Tells whether it also keeps none of them, and is certain to end."""
    kinds = filter(None, map(type_in_uses, op.results))
    if any(map(may_hold_memory, kinds)) or has_trait(op, Trait.VIEW):
        return False
    return not any(_may_be_pointer(state, value) for value in values) and all(
        effect_of(inner) in _ON_OPERANDS
        and not (reaches_any_memory(inner) or inner.symbol or inner.successors)
        and not has_trait(inner, Trait.MAY_NOT_RETURN)
        for inner in op.walk()
    )


def _as_function(state: Lowering, op: Op, values: Sequence[Value]) -> list[Meaning]:
    builder, results = state.builder, list[Meaning]()
    operands, labels = [state.term(value, op) for value in values], _labels(state, op)
    if is_gpu_op(op) or op.name == "linalg.index":  # Its value is that of the op around it.
        labels += (f"inside {len(state.memory.footprints)} regions",)
    for result in op.results:
        kind = type_in_uses(result)
        term = builder.apply(
            Operation(Builtin.OPAQUE, kind, (*labels, str(result.number))), operands, op
        )
        results.append(unpacked(builder.trapping(term, op) if may_trap(op) else term, kind))
    if not op.results and may_trap(op):
        builder.trapping(Apply(Operation(Builtin.OPAQUE, None, labels), tuple(operands), op), op)
    return results


def by_text(state: Lowering, op: Op) -> list[Meaning]:
    values = state.version.definitions.spelling(op).operands
    has_memrefs = any(map(state.is_memref, values)) or has_trait(op, Trait.VIEW)
    gives_memref = any(isinstance(type_in_uses(result), MemRef) for result in op.results)
    if is_pure(op) and not (op.symbol or has_memrefs or gives_memref):
        return _as_function(state, op, values)
    if _touches_only_operands(state, op, values):
        return _on_operands(state, op, values)
    return as_event(state, op, _labels(state, op), values)


def _is_only_loaded(memref: Value, op: Op) -> bool:
    """Tells whether the op is a parallel loop that only loads from the memref.

    Such a loop is over when the next op starts, so it sees the cells as they are before it.
    """
    if not op.is_modelled or not has_trait(op, Trait.CONCURRENT):
        return False
    users = (use.op for use in memref.uses if op.contains(use.op))
    return all(user.is_modelled and effect_of(user) is Effect.LOAD for user in users)


def _captured(state: Lowering, op: Op) -> list[View]:
    """Returns the memrefs from outside that escape into the regions, in their buffers' order."""
    memrefs = filter(state.is_memref, state.version.definitions.spelling(op).operands)
    values = [memref for memref in memrefs if not _is_only_loaded(memref, op)]
    from_slots = filter(None, map(state.on_slots.get, op.walk()))
    values += [each for each in from_slots if state.is_memref(each) and not op.defines(each)]
    views = (view for value in values for _, view in state.memref(value, op).alternatives)
    return sorted(views, key=lambda view: view.buffer.root.born)


def _run_region(state: Lowering, op: Op, entry: Block, start: Term) -> list[Term]:
    """Returns what the region hands to its op, if that is more than an event can tell."""
    effects = state.effects
    arguments = [
        effects.outcome(start, each, f"argument {each.number}", op) for each in entry.arguments
    ]
    if entry.region.blocks[1:]:
        meanings = lower_region(state, entry, arguments)
        if any(isinstance(each, Memref) for each in meanings):
            raise NotModelled(op, "has a region of several blocks that gives a memref")
        return [packed(state.builder, each) for each in meanings if not isinstance(each, Memref)]
    ending = run_block(state, entry, arguments)
    if ending and not is_bare(ending):
        values = state.version.definitions.spelling(ending).operands
        _event(state, ending, _labels(state, ending), values)
    return []


def by_regions(state: Lowering, op: Op) -> list[Meaning]:
    """Lowers an op whose regions are code, though it is not known when or how often they run.

    Each region runs once, from whatever state an event leaves, up to another event. If that is
    shown equal in both versions, the regions are one function of their arguments and of memory.
    Other threads may run them at the same time, so they also have to write the same cells.
    """
    builder, effects, memory = state.builder, state.effects, state.memory
    for view in _captured(state, op):
        memory.require_alive(view.buffer, op)
        if not view.buffer.root.is_constant:
            effects.expose(view.buffer.root)
    header = state.version.definitions.header_fingerprint(op)
    _event(state, op, (header, "starts"), [use.value for use in op.uses])
    for number, region in enumerate(op.regions):
        if not region.blocks:
            continue
        kinds = [repr(each.type) for each in region.blocks[0].arguments]
        start = effects.intervention(op, (f"region {number}", *kinds), ())
        runs = Apply(Operation(Builtin.OUTCOME, BOOLEAN, ("runs",)), (start,), op)
        with builder.guarded(runs), state.frame(op):
            marks, position = _footprints(state), builder.next_position()
            outer, state.loop_numbers = state.loop_numbers, ()
            handed = _run_region(state, op, region.blocks[0], start)
            state.loop_numbers = outer
            if any(end.buffer.born < position < end.position for end in builder.program.frees):
                raise NotModelled(op, "frees in a region what was allocated outside it")
            memory.footprints.pop()
            effects.observation(op, ("ends",), [*handed, *(builder.contents(m, op) for m in marks)])
    return _results(state, op, effects.intervention(op, ("results",), ()))


def _footprints(state: Lowering) -> list[Buffer]:
    """Returns a buffer for each that is exposed, in which its written cells are marked."""
    builder, marks = state.builder, {}
    for buffer in state.effects.exposed:
        marks[buffer] = builder.buffer("the cells that are written", None, buffer.sizes)
        marks[buffer].is_reduction = True  # The order of the marks makes no difference.
    state.memory.footprints.append(marks)
    return list(marks.values())
