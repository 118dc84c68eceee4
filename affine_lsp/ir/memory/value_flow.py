"""Follows a value through a function's selects, yields, loops and branches."""

from affine_lsp.ir.handover import receivers_of
from affine_lsp.ir.memory.noalias import marked_positions
from affine_lsp.ir.op_table import (
    CONDITIONALS,
    RUNS_ONCE,
    YIELDS,
    Trait,
    has_trait,
    is_function_like,
)
from affine_lsp.ir.ops import Block, LoopData, Op, PointerCast, Use, Value


def _passes_yields_on(op: Op) -> bool:
    if isinstance(op.data, LoopData):
        return not has_trait(op, Trait.CONCURRENT)  # The results of a parallel loop are reductions.
    return op.is_modelled and (op.name in CONDITIONALS or op.name in RUNS_ONCE)


def _is_followed(op: Op) -> bool:
    """Tells whether `sources_of` leads back from what the op hands on."""
    return has_trait(op, Trait.SELECTS) or _passes_yields_on(op)


def _shares_first_operand(op: Op) -> bool:
    """Tells whether an op that is no plain view gives memory of its first operand.

    Nothing says what an unmarked pointer may point to, so a cast of one leads nowhere.
    """
    if not isinstance(op.data, PointerCast):
        return has_trait(op, Trait.RESHAPES) and bool(op.uses)
    pointer = op.uses[0].value
    block = pointer.block
    function = block.parent if block and block is block.region.blocks[0] else None
    if function is None or not is_function_like(function):
        return False
    return pointer.number in marked_positions(function)


def targets_of(use: Use) -> list[Value] | None:
    """Returns the values that an operand may become, or None if the op does more with it."""
    if has_trait(use.op, Trait.SEPARATES):
        return [result for result, own in zip(use.op.results, use.op.uses) if own is use]
    if use is use.op.uses[0] and _shares_first_operand(use.op):
        return list(use.op.results)
    receivers = receivers_of(use)
    if receivers is None or not (use.op.successors or all(_is_followed(r.op) for r in receivers)):
        return None
    return [receiver.value for receiver in receivers if receiver.value]


def _yielded(op: Op, position: int) -> list[Use]:
    lasts = (block.terminator for block in op.blocks())
    yields = (last for last in lasts if last and last.name in YIELDS)
    return [use for last in yields for use in last.uses[position : position + 1]]


def _passed_by_branches(block: Block, position: int) -> list[Use] | None:
    lasts = filter(None, (other.terminator for other in block.region.blocks))
    edges = [s for last in lasts for s in last.successors if s.label == block.label]
    if any(edge.uses is None for edge in edges):
        return None
    return [use for edge in edges for use in (edge.uses or ())[position : position + 1]]


def sources_of(value: Value) -> list[Use] | None:
    """Returns the operands that become `value`, or None if it may come from elsewhere."""
    block, position = value.block, value.number
    op = block.parent if block else value.op
    if op is None or not op.is_modelled:
        return None
    if block and block is not block.region.blocks[0]:
        return _passed_by_branches(block, position)
    if isinstance(op.data, LoopData) and _passes_yields_on(op):
        position -= len(op.data.dims) if block else 0
        inits = op.data.inits[position : position + 1] if position >= 0 else ()
        return [*inits, *_yielded(op, position)] if inits else None
    if block:
        return None
    if has_trait(op, Trait.SEPARATES):
        return op.uses[position : position + 1] or None
    if _shares_first_operand(op):
        return op.uses[:1]
    if has_trait(op, Trait.SELECTS):
        return op.uses[1:]
    return _yielded(op, position) if _passes_yields_on(op) else None
