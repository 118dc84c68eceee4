"""Tells whether a layout gives each subscript a cell of its own."""

from collections.abc import Mapping
from functools import lru_cache
from itertools import chain

from affine_lsp.ir.affine import AffineMap, Atom, Division, Expr, Interval, constant, variable
from affine_lsp.ir.memory.compose import is_affine
from affine_lsp.ir.types import MemRef, Shape


def has_opaque_symbols(layout: AffineMap) -> bool:
    """Tells whether a layout's symbols decide which subscripts share a cell."""
    nested = (a for e in layout.results for a in e.terms if not isinstance(a, int))
    return any(
        not is_affine(variable(atom))
        or any(v not in range(layout.dims) for v in variable(atom).variables())
        for atom in nested
    )


def _are_digits(terms: Mapping[Atom, int], ranges: Mapping[Atom, Interval]) -> bool:
    """Tells whether each term outweighs all smaller ones together, as a number's digits do."""
    reach: int | None = 0
    for atom, factor in sorted(terms.items(), key=lambda term: abs(term[1])):
        if reach is None or abs(factor) <= reach:
            return False
        ends = variable(atom).interval(ranges)
        reach = reach + abs(factor) * (ends[1] - ends[0]) if ends else None
    return True


def _dividends(known: set[Atom], ranges: Mapping[Atom, Interval]) -> list[Expr]:
    """Returns what a known remainder gives away, with its quotient or with no need of it."""
    found = []
    for atom in known:
        if isinstance(atom, Division) and atom.kind == "mod" and (divisor := atom.divisor):
            ends = atom.left.interval(ranges)
            is_short = ends is not None and ends[1] - ends[0] < divisor
            if is_short or Division("floordiv", atom.left, atom.right) in known:
                found.append(atom.left)
    return found


def _are_injective(results: tuple[Expr, ...], shape: Shape) -> bool:
    ranges: dict[Atom, Interval] = {k: (0, n - 1) for k, n in enumerate(shape) if n is not None}
    known: set[Atom] = {axis for axis, size in enumerate(shape) if size in (0, 1)}
    before = -1
    while before != (before := len(known)):
        for expr in chain(results, _dividends(known, ranges)):
            unknown = {
                atom: factor
                for atom, factor in expr.terms.items()
                if atom not in known and not known.issuperset(variable(atom).variables())
            }
            if _are_digits(unknown, ranges):
                known.update(unknown)
    return known.issuperset(range(len(shape)))


def _unshifted(exprs: tuple[Expr, ...], rank: int) -> tuple[Expr, ...]:
    dims = range(rank)
    return tuple(e.substitute(lambda atom: None if atom in dims else constant(0)) for e in exprs)


@lru_cache(maxsize=256)
def _addresses(layout: AffineMap, shape: Shape) -> tuple[Expr, ...] | None:
    if has_opaque_symbols(layout):
        return None  # It is assumed injective, or else accesses through it have no cells.
    unshifted = _unshifted(layout.results, layout.dims)
    return None if _are_injective(unshifted, shape) else unshifted


def is_injective(cells: tuple[Expr, ...], shape: Shape) -> bool:
    """Tells whether the expressions are proven to differ for any two subscripts."""
    return _are_injective(_unshifted(cells, len(shape)), shape)


def shared_addresses(kind: MemRef) -> tuple[Expr, ...] | None:
    """Returns the layout's results over the subscripts' positions, unless it is injective."""
    layout = kind.layout_map
    return _addresses(layout, kind.shape or ()) if layout else None


def has_own_cells(kind: MemRef) -> bool:
    """Tells whether different subscripts are certain to name different cells."""
    return shared_addresses(kind) is None


def depends_on_caller(kind: MemRef) -> bool:
    """Tells whether `?` strides or sizes decide if two subscripts share a cell.

    A tile of `?` by `?` with a row stride of 64 repeats cells only if its rows are longer than 64.
    """
    layout = kind.layout_map
    if layout is None or has_opaque_symbols(layout):
        return layout is not None
    smallest = tuple(2 if size is None else size for size in kind.shape or ())
    return not has_own_cells(kind) and _addresses(layout, smallest) is None
