"""Measures how far an access moves through memory from one iteration of a loop to the next."""

from dataclasses import dataclass

from affine_lsp.ir.affine import Atom, Expr, constant, variable
from affine_lsp.ir.memory.access import Access
from affine_lsp.ir.memory.compose import Extent, extent_of
from affine_lsp.ir.memory.domains import Level
from affine_lsp.ir.memory.locating import during
from affine_lsp.ir.ops import Value
from affine_lsp.ir.types import MemRef, Strided


@dataclass(frozen=True, slots=True)
class Stride:
    # It counts elements of the op's memref, and is None if known only at run time.
    elements: int | None
    bytes: int | None


def _address(access: Access, kind: MemRef) -> Expr | None:
    """Returns the address in cells, over the positions of the subscripts. A `?` is an `Extent`."""
    value, shape = access.buffer.value, kind.shape or ()
    if kind.layout is None:
        address = constant(0)
        for axis, size in enumerate(shape):
            extent = extent_of(value, axis) if value else constant(size or 0)
            address = address * extent + variable(axis)
        return address
    if isinstance(kind.layout, Strided) and value:
        factors = (
            variable(Extent(value, axis)) if stride is None else constant(stride)
            for axis, stride in enumerate(kind.layout.strides)
        )
        return sum((variable(axis) * factor for axis, factor in enumerate(factors)), constant(0))
    layout = kind.layout_map
    return layout.results[0] if layout and len(layout.results) == 1 and not layout.symbols else None


def _plain_stride(access: Access, kind: MemRef, level: Level) -> int | None:
    """Returns the stride in elements, for constant sizes and subscripts that are plain sums."""
    if kind.layout or access.cells is None or access.part_size or level.dim.step.terms:
        return None
    stride = 0
    for cell, size in zip(access.cells, kind.shape or ()):
        if cell is None or size is None or not all(isinstance(atom, Value) for atom in cell.terms):
            return None
        stride = stride * size + cell.terms.get(level.variable, 0)
    return stride * level.dim.step.const


def stride_along(access: Access, level: Level) -> Stride | None:
    """Returns the stride along one loop, or None if it differs between iterations."""
    access = during(access, access.domain.variables.index(level.variable))
    kind, named = access.buffer.type, access.memref.type if access.memref else None
    if kind and kind is named and (elements := _plain_stride(access, kind, level)) is not None:
        size = kind.element.bytes
        return Stride(elements, None if size is None else elements * size)
    return _general_stride(access, level)


def _general_stride(access: Access, level: Level) -> Stride | None:
    kind, named = access.buffer.type, access.memref.type if access.memref else None
    address = _address(access, kind) if kind else None
    if address is None or access.cells is None or not isinstance(named, MemRef):
        return None
    cells: dict[Atom, Expr] = {axis: cell for axis, cell in enumerate(access.cells) if cell}
    if len(cells) < len(access.cells):
        return None
    following: dict[Atom, Expr] = {level.variable: level.variable.expr + level.dim.step}
    here = address.substitute(cells.get)
    distance = here.substitute(following.get) - here
    if distance.terms:
        moves = (cell.substitute(following.get) - cell for cell in cells.values())
        is_steady = not any(level.variable in move.variables() for move in moves)
        return Stride(None, None) if is_steady else None
    size = named.element.bytes
    elements = distance.const
    if access.part_size and size:  # The cells of a pool are bytes.
        return Stride(None if elements % size else elements // size, elements)
    return Stride(elements, None if size is None else elements * size)


def innermost_stride(access: Access) -> Stride | None:
    """Returns the stride along the innermost loop, or None if there is no such stride."""
    levels = access.domain.levels
    return stride_along(access, levels[-1]) if levels else None
