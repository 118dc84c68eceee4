"""A slot is a place that has a memref's type. This tells how a memref gets from one to another."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from affine_lsp.ir.handover import only_hands_on, receivers_of
from affine_lsp.ir.memo import Memo
from affine_lsp.ir.memory.declarations import has_c_interface
from affine_lsp.ir.op_table import (
    NORMALIZABLE,
    RENAMING_VIEWS,
    Trait,
    has_trait,
)
from affine_lsp.ir.ops import Block, Declaration, Op, Use, Value
from affine_lsp.ir.reading.generic_forms import attribute_spans
from affine_lsp.ir.scope import LazyBlock
from affine_lsp.ir.symbols import (
    direct_target,
    is_direct_use,
    is_function,
    is_global,
    is_private,
    signature_of,
    symbol_users,
)
from affine_lsp.ir.types import Type
from affine_lsp.syntax.tree import Unit

CASTS = RENAMING_VIEWS & NORMALIZABLE


class Side(Enum):
    RESULT = auto()  # It is an op's result, named or not.
    ARGUMENT = auto()  # It belongs to a block that is not a function's first.
    INPUT = auto()  # It is a function's input.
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
        """Tells whether it is part of what a symbol shows to its users."""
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
        """It is None where the op's syntax hides it."""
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
    if is_function(op) and block is op.body:
        return Slot(op, Side.INPUT, value.number)
    return Slot(op, Side.ARGUMENT, value.number, block)


def slots_in_header(op: Op) -> list[Slot]:
    """Returns its results, or what it declares."""
    if signature := signature_of(op):
        sides = ((Side.INPUT, signature.inputs), (Side.OUTPUT, signature.outputs))
        return [Slot(op, side, k) for side, kinds in sides for k in range(len(kinds))]
    if is_global(op):
        return [Slot(op, Side.GLOBAL)]
    return [Slot(op, Side.RESULT, k) for k in range(len(op.result_types))]


def is_external(symbol: Op) -> bool:
    """Tells whether a function or a global is only declared here, and defined elsewhere."""
    if is_global(symbol):
        form = None if symbol.is_broken else symbol.scope.document.form_of(symbol)
        if form and symbol.is_generic:
            return "initial_value" not in attribute_spans(form)
        return form is not None and form.root.optional("initializer") is None
    if inner := symbol.unit.inner:
        return not inner.units
    return not any(block.ops for block in symbol.blocks())


def is_public(symbol: Op) -> bool:
    return not is_private(symbol)


def is_interface(symbol: Op) -> bool:
    """Tells whether code outside the file relies on the type of this function or global."""
    if is_public(symbol):
        return True
    is_symbol = is_global(symbol) or signature_of(symbol) is not None
    return is_symbol and (is_external(symbol) or has_c_interface(symbol))


def handed_to(use: Use) -> list[Slot] | None:
    """Returns where an operand goes unchanged, or None if its op does not just pass it on."""
    op, parent = use.op, use.op.parent
    if op.is_broken:
        return None
    if op.name in CASTS:
        return [Slot(op, Side.RESULT)]
    if callee := direct_target(op):
        return [Slot(callee, Side.INPUT, op.uses.index(use))]
    if has_trait(op, Trait.RETURN) and parent and is_function(parent) and not parent.is_broken:
        return [Slot(parent, Side.OUTPUT, op.uses.index(use))]
    if (receivers := receivers_of(use)) is None:
        return None
    return [
        Slot(r.op, Side.ARGUMENT if r.block else Side.RESULT, r.index, r.block) for r in receivers
    ]


def _direct_users(symbol: Op) -> list[Op]:
    return [user for user in symbol_users(symbol) if is_direct_use(user, symbol)]


def _only_hands_on(op: Op) -> bool:
    return op.name in CASTS or only_hands_on(op)


def _terminators(blocks: Iterator[Block] | list[Block]) -> list[Op]:
    return [last for block in blocks if (last := block.terminator)]


def _is_branch_target(slot: Slot) -> bool:
    return slot.block is not None and slot.block is not slot.block.region.blocks[0]


def feeding(slot: Slot) -> list[Use]:
    """Returns the operands that become `slot`."""
    op, index = slot.op, slot.index
    if slot.side is Side.INPUT:
        return [use for call in _direct_users(op) for use in call.uses[index : index + 1]]
    if slot.side is Side.OUTPUT:
        returns = [last for last in _terminators(op.blocks()) if has_trait(last, Trait.RETURN)]
        return [use for last in returns for use in last.uses[index : index + 1]]
    if _is_branch_target(slot):
        givers = _branches_to(slot)
    else:
        givers = [op, *_terminators(op.blocks())] if _only_hands_on(op) else []
    operands = (use for giver in givers for use in giver.uses)
    return [use for use in operands if slot in (handed_to(use) or ())]


def _branches_to(slot: Slot) -> list[Op]:
    assert slot.block
    lasts = _terminators(slot.block.region.blocks)
    return [last for last in lasts if any(s.label == slot.block.label for s in last.successors)]


def declaration_of(slot: Slot) -> Slot | None:
    """Returns the slot that the result of a call or a `get_global` takes its type from."""
    op = slot.op
    if slot.side is not Side.RESULT or op.is_broken:
        return None
    if (target := direct_target(op)) is None:
        return None
    return Slot(target, Side.GLOBAL) if is_global(target) else Slot(target, Side.OUTPUT, slot.index)


def copies_of(slot: Slot) -> list[Slot]:
    if slot.side not in (Side.OUTPUT, Side.GLOBAL):
        return []
    users = _direct_users(slot.op)
    return [Slot(user, Side.RESULT, slot.index) for user in users if not user.is_broken]


def hidden_givers(slot: Slot) -> list[Op]:
    """Returns the ops that may set `slot` in a way that is not understood."""
    op = slot.op
    if slot.side is Side.OUTPUT:
        return [last for last in _terminators(op.blocks()) if last.is_broken]
    if _is_branch_target(slot):
        branches = _branches_to(slot)
        return [b for b in branches if any(edge.uses is None for edge in b.successors)]
    return []


def passes_on(slot: Slot) -> bool:
    """Tells whether it only ever holds what other slots, or a function's callers, give it."""
    return (
        slot.is_declared
        or _is_branch_target(slot)
        or _only_hands_on(slot.op)
        or declaration_of(slot) is not None
    )
