"""The places that have a memref's type, and how a memref gets from one to another."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from affine_lsp.ir.memo import Memo
from affine_lsp.ir.memory.value_flow import targets_of
from affine_lsp.ir.op_table import CONDITIONALS, RUNS_ONCE, YIELDS
from affine_lsp.ir.ops import Block, Declaration, Loop, Op, Use, Value
from affine_lsp.ir.scope import LazyBlock
from affine_lsp.ir.symbols import resolve_symbol, signature_of
from affine_lsp.ir.types import Type
from affine_lsp.syntax.tree import Unit
from affine_lsp.transforms.normalization.mentions import mentions_of

CASTS = ("memref.cast", "memref.memory_space_cast")
_YIELD_RESULTS = CONDITIONALS | RUNS_ONCE | {"affine.parallel"}
_PASS_ON = _YIELD_RESULTS | {*CASTS, "arith.select", "affine.for", "scf.for", "scf.while"}


class Side(Enum):
    RESULT = auto()  # of an op, named or not
    ARGUMENT = auto()  # of a block that is not a function's first
    INPUT = auto()  # of a function
    OUTPUT = auto()
    GLOBAL = auto()


@dataclass(frozen=True, slots=True)
class Slot:
    op: Op
    side: Side
    index: int = 0
    block: Block | None = None

    @property
    def memo(self) -> Memo:
        return self.op.memo

    @property
    def unit(self) -> Unit:
        return self.op.unit

    @property
    def is_declared(self) -> bool:
        """Whether it is part of what a symbol shows to its users."""
        return self.side not in (Side.RESULT, Side.ARGUMENT)

    @property
    def value(self) -> Value | None:
        if self.side is Side.RESULT:
            values = self.op.results
        elif self.side is Side.INPUT and self.op.regions:
            values = arguments_of(self.op.body)
        else:
            values = arguments_of(self.block) if self.block else []
        return values[self.index] if self.index < len(values) else None

    @property
    def type(self) -> Type | None:
        """None where the op's syntax hides it."""
        if self.block:
            return value.type if (value := self.value) else None
        kinds = self.op.result_types
        if signature := signature_of(self.op):
            kinds = signature.inputs if self.side is Side.INPUT else signature.outputs
        elif isinstance(self.op.data, Declaration):
            kinds = [self.op.data.type]
        return kinds[self.index] if self.index < len(kinds) else None


def arguments_of(block: Block) -> list[Value]:
    if isinstance(block, LazyBlock) and block.unit:
        block.scope.lowered(block.unit)
    return block.arguments


def slot_of(value: Value) -> Slot | None:
    block = value.block
    op = block.parent if block else value.op
    if op is None or block is None:
        return Slot(op, Side.RESULT, value.number) if op else None
    if op.name == "func.func" and block is op.body:
        return Slot(op, Side.INPUT, value.number)
    return Slot(op, Side.ARGUMENT, value.number, block)


def slots_in_header(op: Op) -> list[Slot]:
    """Its results, or what it declares."""
    if signature := signature_of(op):
        sides = ((Side.INPUT, signature.inputs), (Side.OUTPUT, signature.outputs))
        return [Slot(op, side, k) for side, kinds in sides for k in range(len(kinds))]
    if op.name == "memref.global":
        return [Slot(op, Side.GLOBAL)]
    return [Slot(op, Side.RESULT, k) for k in range(len(op.result_types))]


def is_external(function: Op) -> bool:
    """Whether it is only declared here."""
    if inner := function.unit.inner:
        return not inner.units
    return not any(block.ops for block in function.blocks())


def is_public(symbol: Op) -> bool:
    return not (isinstance(symbol.data, Declaration) and symbol.data.is_private)


def is_interface(symbol: Op) -> bool:
    """Whether code outside the file relies on the type of this function or global."""
    return is_public(symbol) or (signature_of(symbol) is not None and is_external(symbol))


def _argument(op: Op, region: int, index: int) -> list[Slot]:
    blocks = op.regions[region].blocks if region < len(op.regions) else []
    return [Slot(op, Side.ARGUMENT, index, block) for block in blocks[:1]]


def _carried(loop: Op, index: int) -> list[Slot]:
    assert isinstance(loop.data, Loop)
    return [*_argument(loop, 0, len(loop.data.dims) + index), Slot(loop, Side.RESULT, index)]


def _declared_by(user: Op, name: str) -> Op | None:
    target = resolve_symbol(user.symbol, user)
    return target if target and target.name == name and not target.is_broken else None


def handed_to(use: Use) -> list[Slot] | None:
    """Where an operand goes unchanged; None if its op does not just pass it on."""
    op, parent = use.op, use.op.parent
    if op.is_broken:
        return None
    if op.name in CASTS or op.name == "arith.select":
        return [Slot(op, Side.RESULT)]
    if op.successors:
        targets = targets_of(use)
        return [slot for value in targets if (slot := slot_of(value))] if targets else None
    if isinstance(op.data, Loop):
        return _carried(op, op.data.inits.index(use)) if use in op.data.inits else None
    index = op.uses.index(use)
    if op.name == "func.call":
        callee = _declared_by(op, "func.func")
        return [Slot(callee, Side.INPUT, index)] if callee else None
    if op.name == "scf.while":
        return _argument(op, 0, index)
    if parent is None or parent.is_broken:
        return None
    if op.name == "func.return" and parent.name == "func.func":
        return [Slot(parent, Side.OUTPUT, index)]
    if op.name == "scf.condition" and parent.name == "scf.while":
        return [*_argument(parent, 1, index - 1), Slot(parent, Side.RESULT, index - 1)]
    if op.name not in YIELDS:
        return None
    if parent.name in _YIELD_RESULTS:
        return [Slot(parent, Side.RESULT, index)]
    if parent.name == "scf.while":
        return _argument(parent, 0, index)
    return _carried(parent, index) if isinstance(parent.data, Loop) else None


def _terminators(blocks: Iterator[Block] | list[Block]) -> list[Op]:
    return [last for block in blocks if (last := block.terminator)]


def _is_branch_target(slot: Slot) -> bool:
    return slot.block is not None and slot.block is not slot.block.region.blocks[0]


def feeding(slot: Slot) -> list[Use]:
    """The operands that become `slot`."""
    op, index = slot.op, slot.index
    if slot.side is Side.INPUT:
        return [use for call in mentions_of(op).users for use in call.uses[index : index + 1]]
    if slot.side is Side.OUTPUT:
        returns = [last for last in _terminators(op.blocks()) if last.name == "func.return"]
        return [use for last in returns for use in last.uses[index : index + 1]]
    if _is_branch_target(slot):
        givers = _branches_to(slot)
    else:
        givers = [op, *_terminators(op.blocks())] if op.name in _PASS_ON else []
    operands = (use for giver in givers for use in giver.uses[giver.name == "arith.select" :])
    return [use for use in operands if slot in (handed_to(use) or ())]


def _branches_to(slot: Slot) -> list[Op]:
    assert slot.block
    lasts = _terminators(slot.block.region.blocks)
    return [last for last in lasts if any(s.label == slot.block.label for s in last.successors)]


def declaration_of(slot: Slot) -> Slot | None:
    """For the result of a call or a `get_global`, what it is a copy of."""
    op = slot.op
    if slot.side is not Side.RESULT or op.is_broken:
        return None
    if op.name == "func.call" and (callee := _declared_by(op, "func.func")):
        return Slot(callee, Side.OUTPUT, slot.index)
    if op.name == "memref.get_global" and (target := _declared_by(op, "memref.global")):
        return Slot(target, Side.GLOBAL)
    return None


def copies_of(slot: Slot) -> list[Slot]:
    if slot.side not in (Side.OUTPUT, Side.GLOBAL):
        return []
    users = mentions_of(slot.op).users
    return [Slot(user, Side.RESULT, slot.index) for user in users if not user.is_broken]


def hidden_givers(slot: Slot) -> list[Op]:
    """The ops that may set `slot` in a way that is not understood."""
    op = slot.op
    if slot.side is Side.OUTPUT:
        return [last for last in _terminators(op.blocks()) if last.is_broken]
    if _is_branch_target(slot):
        branches = _branches_to(slot)
        return [b for b in branches if any(edge.uses is None for edge in b.successors)]
    return []


def passes_on(slot: Slot) -> bool:
    """Whether it only ever holds what other slots, or a function's callers, give it."""
    return (
        slot.is_declared
        or _is_branch_target(slot)
        or slot.op.name in _PASS_ON
        or declaration_of(slot) is not None
    )
