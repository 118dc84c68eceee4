"""Finds a buffer's dynamic sizes and layout symbols, at the places that need them."""

from collections.abc import Sequence
from dataclasses import dataclass

from affine_lsp.ir.affine import AffineMap, Expr, constant, variable
from affine_lsp.ir.callers import callers_of
from affine_lsp.ir.constants import folded
from affine_lsp.ir.dominance import is_available
from affine_lsp.ir.ops import Allocation, Op, Value
from affine_lsp.ir.symbols import is_function
from affine_lsp.ir.types import MemRef
from affine_lsp.transforms.normalization.group import Group
from affine_lsp.transforms.normalization.slots import (
    CASTS,
    Side,
    Slot,
    is_external,
    is_interface,
    slot_of,
)

Known = Sequence[Expr | None]


@dataclass(frozen=True)
class NewExtent:
    """This variable stands for what `memref.dim` gives along an axis of the normalized buffer."""

    axis: int


def layout_of(kind: MemRef) -> AffineMap:
    layout = kind.layout_map
    assert layout
    return layout


def given_at(slot: Slot, kind: MemRef) -> list[Expr | None]:
    """Returns the sizes and then the symbols, as far as the slot's own type and op tell them."""
    data = slot.op.data if slot.side is Side.RESULT else None
    allocation = data if isinstance(data, Allocation) else Allocation((), ())
    sizes = (use.value.expr for use in allocation.sizes)
    symbols = (use.value.expr for use in allocation.symbols)
    return [
        *(next(sizes, None) if size is None else constant(size) for size in kind.shape or ()),
        *(next(symbols, None) for _ in range(layout_of(kind).symbols)),
    ]


def _agreed(exprs: set[Expr | None]) -> Expr | None:
    values = {expr and folded(expr) for expr in exprs}
    return values.pop() if len(values) == 1 else None


def _is_open(slot: Slot) -> bool:
    """Tells whether anything but the calls in this file may supply it."""
    if slot.side is not Side.INPUT or is_external(slot.op):
        return False
    return is_interface(slot.op) or not callers_of(slot.op).is_complete


class SymbolBindings:
    """Positions count the sizes first, then the symbols."""

    def __init__(self, group: Group) -> None:
        self._group = group
        self.stays_in_function = not any(slot.is_declared for slot in group.kinds)
        origins = [*group.heads, *filter(_is_open, group.kinds)]
        given = [given_at(slot, group.kinds[slot]) for slot in origins]
        self.common: Known = [_agreed(set(column)) for column in zip(*given)]

    def at(self, slot: Slot, position: int, user: Op) -> Expr | None:
        source: Slot | None = slot
        seen = set()
        while source in self._group.kinds and source and source not in seen:
            if own := given_at(source, self._group.kinds[source])[position]:
                return own
            seen.add(source)
            source = slot_of(source.op.uses[0].value) if source.op.name in CASTS else None
        common = self.common[position]
        value = common.as_variable if common else None
        if not isinstance(value, Value):
            return common
        # A value from inside a loop may have moved on since the buffer was allocated.
        owner = home.parent if (home := value.home) else None
        is_set_once = owner is not None and is_function(owner) and home is owner.body
        return (
            common if self.stays_in_function and is_set_once and is_available(value, user) else None
        )

    def size(self, slot: Slot, axis: int, user: Op) -> Expr | None:
        holder = self._group.reshapings[self._group.kinds[slot]].holder_of(axis)
        if holder == (axis, 0) or (holder and not self.at(slot, axis, user)):
            return variable(NewExtent(holder[0])) - holder[1]
        return self.at(slot, axis, user)
