"""Makes the buffer and the view for a memref of a given type."""

from collections.abc import Sequence

from affine_lsp.equivalence.model.builder import Builder
from affine_lsp.equivalence.model.program import View, axes, lanes_of, scalar_in
from affine_lsp.ir.affine import Expr, constant
from affine_lsp.ir.memory.compose import is_affine
from affine_lsp.ir.memory.injectivity import has_opaque_symbols, has_own_cells
from affine_lsp.ir.types import MemRef, Strided, Type

Strides = tuple[Expr | None, ...]


def followed_type(kind: Type | None) -> MemRef | None:
    """Returns the type if it is that of a memref whose cells the model follows."""
    if isinstance(kind, MemRef) and kind.shape is not None and not isinstance(kind.element, MemRef):
        return kind
    return None


def dense_strides(sizes: Sequence[Expr]) -> tuple[Expr, ...]:
    strides = [constant(1)]
    for size in reversed(sizes):
        strides.insert(0, strides[0] * size)
    return tuple(strides[1:])


def strides_of(kind: MemRef, sizes: Sequence[Expr]) -> tuple[Strides, Expr | None]:
    """Returns the strides and the offset, as far as the type tells them."""
    if kind.layout is None:
        return dense_strides(sizes), constant(0)
    if isinstance(kind.layout, Strided):
        numbers = (*kind.layout.strides, kind.layout.offset)
        *strides, offset = (None if each is None else constant(each) for each in numbers)
        return tuple(strides), offset
    layout = kind.layout_map
    address = layout.results[0] if layout and len(layout.results) == 1 else None
    if address is None or not all(isinstance(atom, int) for atom in address.terms):
        return (None,) * len(sizes), None
    has_symbol = any(atom not in range(len(sizes)) for atom in address.terms)
    factors = tuple(constant(address.terms.get(axis, 0)) for axis in range(len(sizes)))
    return factors, None if has_symbol else constant(address.const)


def gaps_in(builder: Builder, view: View) -> list[Expr]:
    """Returns by how much each stride exceeds the one that a type without a layout implies."""
    if view.type.layout is not None:
        return []
    axes_of_view = zip(view.sizes, view.strides, dense_strides(view.sizes))
    gaps = (
        own - dense if own and size != constant(1) else constant(0)
        for size, own, dense in axes_of_view
    )
    return [builder.affine(gap) or gap for gap in gaps]


def belies_its_type(builder: Builder, view: View) -> bool:
    """Tells whether it has no layout, though a view of dynamic sizes may have left gaps."""
    return any(gap != constant(0) for gap in gaps_in(builder, view))


def addresses_of(kind: MemRef) -> tuple[Expr, ...] | None:
    """Returns the layout's results over the subscripts, if they are affine and have no symbol."""
    layout = kind.layout_map
    if layout is None or layout.symbols or not all(map(is_affine, layout.results)):
        return None
    return layout.apply(axes(layout.dims))


def has_unknown_strides(kind: MemRef) -> bool:
    layout = kind.layout
    return isinstance(layout, Strided) and None in layout.strides and 0 not in layout.strides


def new_view(
    builder: Builder, name: str, kind: MemRef, sizes: Sequence[Expr], by_address: bool = False
) -> View:
    """Returns the whole of a new buffer, which still lacks its identity.

    The buffer's cells are addresses if `by_address` says so, or if the layout may repeat them.
    """
    lanes = tuple(map(constant, lanes_of(kind.element)))
    buffer = builder.buffer(name, scalar_in(kind.element), (*sizes, *lanes))
    strides, offset = strides_of(kind, sizes)
    is_plain = (strides, offset) == (dense_strides(sizes), constant(0)) and not by_address
    buffer.is_dense = kind.layout is None or (is_plain and isinstance(kind.layout, Strided))
    cells, layout = axes(len(buffer.sizes)), kind.layout_map
    is_injective = layout is not None and not has_opaque_symbols(layout) and has_own_cells(kind)
    if kind.layout is not None and (by_address or not is_injective):
        if (addresses := addresses_of(kind)) is None:
            buffer.has_own_cells = False
        else:
            buffer.is_dense = False
            buffer.sizes = (*[None] * len(addresses), *lanes)
            cells = (*addresses, *cells[len(sizes) :])
    return View(buffer, cells, tuple(sizes), kind, strides, offset)
