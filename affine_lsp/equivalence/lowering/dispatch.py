"""Sends each op to the lowering of its kind. Where that declines it, its text stands for it."""

from collections.abc import Sequence

from affine_lsp.equivalence.lowering.accesses import (
    is_plain_access,
    lower_access,
    lower_copy,
    lower_transfer,
)
from affine_lsp.equivalence.lowering.branches import merged
from affine_lsp.equivalence.lowering.calls import lower_assertion, lower_call
from affine_lsp.equivalence.lowering.dma import lower_dma_start, lower_dma_wait
from affine_lsp.equivalence.lowering.effects import is_on_stack, type_in_uses
from affine_lsp.equivalence.lowering.linalg import lower_linalg
from affine_lsp.equivalence.lowering.meanings import Meaning, Memref
from affine_lsp.equivalence.lowering.opaque import by_regions, by_text
from affine_lsp.equivalence.lowering.scalars import lower_scalar, undefined
from affine_lsp.equivalence.lowering.slots import makes_slot, ops_on_slots
from affine_lsp.equivalence.lowering.state import Lowering
from affine_lsp.equivalence.lowering.structured import lower_structured
from affine_lsp.equivalence.lowering.vectors import lower_vector
from affine_lsp.equivalence.lowering.views import (
    lower_allocation,
    lower_device_allocation,
    lower_inspection,
    lower_metadata,
    lower_view,
)
from affine_lsp.equivalence.model.terms import NotModelled
from affine_lsp.ir.op_table import Effect, Trait, effect_of, has_trait, is_pure
from affine_lsp.ir.ops import Allocation, Indexing, Op
from affine_lsp.ir.structure.control import Dma, control_of
from affine_lsp.ir.structure.linalg import STRUCTURED_OPS, loop_number_of, structured_op_of
from affine_lsp.ir.structure.vectors import Transfer, vector_op_of
from affine_lsp.polyhedral.budget import next_step

MAX_OPS = 200_000
MAX_READS = 50_000  # An unknown op reads each buffer that has escaped.
_Results = Sequence[Meaning] | None


def _free(state: Lowering, op: Op) -> _Results:
    buffer = state.view(op.uses[0].value, op).buffer.root
    if is_on_stack(buffer) or buffer.is_constant:
        raise NotModelled(op, f"frees `{buffer.name}`, which is not on the heap")
    if buffer.definition and buffer.definition.name.startswith("gpu.") != op.name.startswith(
        "gpu."
    ):
        raise NotModelled(op, f"frees `{buffer.name}`, which another allocator gave")
    state.memory.require_alive(buffer, op)
    state.effects.end(buffer, op)
    return []


def _on_memref(state: Lowering, op: Op) -> _Results:
    """Lowers an op whose first operand is a memref with known cells."""
    if op.name == "memref.extract_strided_metadata":
        return lower_metadata(state, op) if op.result_types else None
    if has_trait(op, Trait.SEPARATES):
        if not all(state.is_memref(use.value) for use in op.uses):
            return None
        state.memory.require_distinct([state.view(use.value, op) for use in op.uses], op)
        return [state.memref(use.value, op) for use in op.uses]
    if has_trait(op, Trait.VIEW) or op.name == "memref.reshape":
        return lower_view(state, op)
    if has_trait(op, Trait.INSPECTS):
        return lower_inspection(state, op)
    return _free(state, op) if effect_of(op) is Effect.FREE else None


def _selected_memref(state: Lowering, op: Op) -> _Results:
    condition, first, second = (use.value for use in op.uses)
    cases = state.builder.cases_of(state.term(condition, op))
    arms = state.meaning(first, op), state.meaning(second, op)
    chosen = None if cases is None else merged(state, cases, arms, None, op)
    return None if chosen is None else [chosen]


def _dma(state: Lowering, op: Op) -> _Results:
    if op.name.endswith("wait"):
        return lower_dma_wait(state, op, op.data) if isinstance(op.data, Indexing) else None
    return lower_dma_start(state, op, data) if isinstance(data := control_of(op), Dma) else None


def _without_regions(state: Lowering, op: Op) -> _Results:
    effect = effect_of(op)
    if is_plain_access(op):
        return lower_access(state, op)
    if not op.is_modelled:
        return lower_scalar(state, op) if is_pure(op) else None
    if effect is Effect.ALLOCATE and isinstance(op.data, Allocation):
        return lower_allocation(state, op, op.data)
    if op.name == "gpu.alloc" and len(op.result_types) == 1:
        return lower_device_allocation(state, op)
    if effect is Effect.CALL:
        return lower_call(state, op)
    if effect is Effect.COPY:
        return lower_copy(state, op)
    if effect is Effect.HINT:
        return []
    if has_trait(op, Trait.ASSERTS):
        return lower_assertion(state, op)
    if has_trait(op, Trait.UNDEFINED):
        return [undefined(type_in_uses(result), op) for result in op.results]
    if has_trait(op, Trait.NAMES_GLOBAL):
        return [Memref.of(state.globals[op.symbol])] if op.symbol in state.globals else None
    if op.name.endswith((".dma_start", ".dma_wait")):
        return None if state.approach.is_cautious else _dma(state, op)
    if op.uses and state.is_memref(op.uses[0].value):
        return _on_memref(state, op)
    if any(state.is_memref(use.value) for use in op.uses):
        return _selected_memref(state, op) if has_trait(op, Trait.SELECTS) else None
    if (number := loop_number_of(op)) is not None and number < len(state.loop_numbers):
        return [state.builder.term_of(state.loop_numbers[number])]
    return lower_scalar(state, op) if is_pure(op) else None


def _modelled(state: Lowering, op: Op) -> _Results:
    approach, is_nest = state.approach, op.regions and not state.builder.domain.depth
    if (approach.is_cautious and is_nest and approach.is_unchanged(op)) or approach.may_race(op):
        return None
    if op not in state.on_slots and makes_slot(op):
        state.on_slots |= ops_on_slots(op.block)
    if op in state.on_slots:
        held = state.on_slots[op]
        return [state.meaning(held, op)] if held else []
    if op.name in STRUCTURED_OPS:
        structured = structured_op_of(op)
        return lower_linalg(state, op, structured) if structured else None
    if vector := vector_op_of(op):
        if isinstance(vector, Transfer):
            return lower_transfer(state, op, vector)
        return lower_vector(state, op, vector)
    return lower_structured(state, op) if op.regions else _without_regions(state, op)


def _is_idle_view(op: Op) -> bool:
    is_plain = op.is_modelled and is_pure(op) and not has_trait(op, Trait.ASSUMES_ALIGNMENT)
    return is_plain and has_trait(op, Trait.VIEW) and not any(each.uses for each in op.results)


def lower_op(state: Lowering, op: Op) -> None:
    state.ops_read += 1
    if state.ops_read > MAX_OPS:
        raise NotModelled(op, f"is past the limit of {MAX_OPS:,} ops, with calls inlined")
    if len(state.builder.program.reads) > MAX_READS:
        raise NotModelled(op, f"is past the limit of {MAX_READS:,} reads, by unknown ops too")
    if op.regions:
        next_step()
    results = _modelled(state, op)
    if results is None and _is_idle_view(op):
        return
    if results is None:
        state.builder.program.opaque_ops.append(op)
        has_changed_code = any(op.blocks()) and not state.approach.is_unchanged(op)
        results = by_regions(state, op) if has_changed_code else by_text(state, op)
    state.bind(op.results, results)
