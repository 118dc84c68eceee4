"""Decides how finely the views into a pool of bytes have to be compared.

A cell of a pool is a byte's address. Where all views that overlap have one element size and are
aligned alike, an element's first byte stands for it. Otherwise it is cut into equal parts, each
known by its first byte, so that two parts are the same or do not meet.
"""

from dataclasses import dataclass
from math import gcd, inf

from affine_lsp.ir.affine import Expr, variable
from affine_lsp.ir.memo import memoized
from affine_lsp.ir.memory.buffers import View, view_of
from affine_lsp.ir.memory.compose import shape_of
from affine_lsp.ir.memory.escapes import alias_set_of
from affine_lsp.ir.memory.views import ranges_in
from affine_lsp.ir.op_table import Effect, Trait, effect_of, has_trait, is_function_like
from affine_lsp.ir.ops import Op, Value
from affine_lsp.ir.symbols import symbol_users


@dataclass(frozen=True, slots=True)
class _Slice:
    """Describes a view that is loaded from, stored to or copied."""

    memref: Value
    address: Expr
    width: int
    first: float
    last: float


def _slice(memref: Value, view: View) -> _Slice:
    address = view.cells[0] if view.cells else variable(0)
    ends = address.interval(ranges_in(shape_of(memref)))
    # A vector may run past the end of its view, into the next.
    may_overrun = any(has_trait(use.op, Trait.MOVES_VECTOR) for use in memref.uses)
    first, last = ends or (-inf, inf)
    return _Slice(memref, address, view.width, first, inf if may_overrun else last + view.width - 1)


def _is_set_once(atom: object) -> bool:
    block = atom.home if isinstance(atom, Value) else None
    owner = block.parent if block and block is block.region.blocks[0] else None
    return owner is not None and is_function_like(owner)


def _part_size(group: list[_Slice]) -> int:
    """Returns the greatest that divides every element's size, and the distance between any two."""
    first = group[0].address
    shift = Expr({a: f for a, f in first.terms.items() if _is_set_once(a)}, first.const)
    distances = [each.address - shift for each in group]
    numbers = (n for distance in distances for n in (distance.const, *distance.terms.values()))
    return gcd(*numbers, *(each.width for each in group))


def _overlapping(slices: list[_Slice]) -> list[list[_Slice]]:
    groups: list[list[_Slice]] = []
    reach = -inf
    for each in sorted(slices, key=lambda each: each.first):
        if not groups or each.first > reach:
            groups.append([])
        groups[-1].append(each)
        reach = max(reach, each.last)
    return groups


def _names_of(pool: Value | Op) -> list[Value]:
    if isinstance(pool, Value):
        return [pool]
    return [result for user in symbol_users(pool) for result in user.results]


@memoized
def _part_sizes(pool: Value | Op) -> dict[Value, int]:
    uses = (use for name in _names_of(pool) for use in alias_set_of(name).uses)
    exact = (Effect.LOAD, Effect.STORE, Effect.COPY)
    views = {use.value: view_of(use.value) for use in uses if effect_of(use.op) in exact}
    slices = [_slice(memref, view) for memref, view in views.items() if view.buffer.source is pool]
    sizes: dict[Value, int] = {}
    for group in _overlapping(slices):
        sizes |= dict.fromkeys((each.memref for each in group), _part_size(group))
    return sizes


def part_size(memref: Value) -> int:
    """Returns the bytes of one cell, for a view into a pool."""
    pool = view_of(memref).buffer.source
    return _part_sizes(pool).get(memref, 1) if pool else 1
