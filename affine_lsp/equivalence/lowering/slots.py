"""Follows memrefs through *slots*: scalars on the stack that hold one, as C's pointer variables do.

The model has no memory for memrefs. So a slot is followed only where the text tells what it holds.
"""

from collections.abc import Iterator

from affine_lsp.equivalence.lowering.accesses import is_plain_access
from affine_lsp.ir.memory.domains import is_transparent
from affine_lsp.ir.op_table import OPS, Effect, Trait, has_trait
from affine_lsp.ir.ops import Block, Op, Value
from affine_lsp.ir.types import MemRef


def makes_slot(op: Op) -> bool:
    if not has_trait(op, Trait.ON_STACK) or not op.is_modelled or not op.results:
        return False
    kind = op.result_types[0]
    return isinstance(kind, MemRef) and kind.shape == () and isinstance(kind.element, MemRef)


def _in_order(block: Block) -> Iterator[Op]:
    """Yields its ops, and those in its loops and branches. Other regions may run at any time."""
    for op in block.ops:
        yield op
        for inner in op.blocks() if op.regions and is_transparent(op) else ():
            yield from _in_order(inner)


def ops_on_slots(block: Block) -> dict[Op, Value | None]:
    """Returns all the ops on the block's slots, or none. A load of a memref comes with its value.

    Each store has to stand in the block itself, so that a load sees the last one above it.
    """
    found: dict[Op, Value | None] = {}
    slots: dict[Value, Value] = {}  # It maps each name of a slot to the first.
    contents: dict[Value, Value] = {}
    for op in _in_order(block):
        effect = OPS[op.name].effect if is_plain_access(op) and not op.opacity else None
        values = [use.value for use in op.uses]
        if op.block is block and makes_slot(op):
            found[op], slots[op.results[0]] = None, op.results[0]
        elif effect is Effect.STORE and op.block is block and values[1] in slots:
            found[op], contents[slots[values[1]]] = None, values[0]
        elif effect is Effect.LOAD and op.results and slots.get(values[0]) in contents:
            held = contents[slots[values[0]]]
            found[op] = None if held in slots else held
            if held in slots:
                slots[op.results[0]] = slots[held]
    is_closed = all(use.op in found for name in slots for use in name.uses)
    return found if is_closed else {}
