"""Finds where an op hands an operand on unchanged: selects, loops, yields and branches."""

from dataclasses import dataclass

from affine_lsp.ir.dominance import block_labelled
from affine_lsp.ir.op_table import CONCURRENT, STRUCTURED, YIELDS, Trait, has_trait
from affine_lsp.ir.ops import Block, LoopData, Op, Use, Value

WHILE, _CONDITION = "scf.while", "scf.condition"


@dataclass(frozen=True, slots=True)
class Receiver:
    """It is a result of `op`, which may be unnamed, or an argument of one of its blocks."""

    op: Op
    index: int
    block: Block | None = None

    @property
    def value(self) -> Value | None:
        values = self.block.arguments if self.block else self.op.results
        return values[self.index] if self.index < len(values) else None


def only_hands_on(op: Op) -> bool:
    """Tells whether its results are operands of its own, or of the terminators of its regions."""
    if op.opacity:
        return False
    if op.name in CONCURRENT:
        return has_trait(op, Trait.AFFINE_LOOP)  # Its reduction of a memref can only assign it.
    return op.name in STRUCTURED or has_trait(op, Trait.SELECTS)


def receivers_of(use: Use) -> list[Receiver] | None:
    """Returns None if the op does more with the operand than to hand it on."""
    op = use.op
    if not op.is_modelled:
        return None
    if op.successors:
        return _in_successor(use)
    if has_trait(op, Trait.SELECTS):
        return None if use is op.uses[0] else [Receiver(op, 0)]
    if isinstance(op.data, LoopData):
        return _carried(op, op.data.inits.index(use)) if use in op.data.inits else None
    if op.name == WHILE:
        return _argument(op, 0, op.uses.index(use))
    parent = op.parent
    if parent is None or not parent.is_modelled or not only_hands_on(parent):
        return None
    return _from_terminator(op, parent, op.uses.index(use))


def _from_terminator(op: Op, parent: Op, index: int) -> list[Receiver] | None:
    if op.name == _CONDITION and parent.name == WHILE and index:
        return [*_argument(parent, 1, index - 1), Receiver(parent, index - 1)]
    if op.name not in YIELDS:
        return None
    if parent.name == WHILE:
        return _argument(parent, 0, index)
    if isinstance(parent.data, LoopData) and parent.name not in CONCURRENT:
        return _carried(parent, index)
    return [Receiver(parent, index)]


def _in_successor(use: Use) -> list[Receiver] | None:
    for successor in use.op.successors:
        if successor.uses and use in successor.uses:
            block = block_labelled(use.op.block.region, successor.label)
            if block and block.parent:
                return [Receiver(block.parent, successor.uses.index(use), block)]
    return None


def _argument(op: Op, region: int, index: int) -> list[Receiver]:
    blocks = op.regions[region].blocks if region < len(op.regions) else []
    return [Receiver(op, index, block) for block in blocks[:1]]


def _carried(loop: Op, index: int) -> list[Receiver]:
    assert isinstance(loop.data, LoopData)
    return [*_argument(loop, 0, len(loop.data.dims) + index), Receiver(loop, index)]
