"""Reduces a nest to what decides its speed: trip counts, ops, and linear subscripts.

Every counter runs from 0 in steps of 1, so that loops can be reordered without finding new bounds.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from affine_lsp.ir.affine import Atom
from affine_lsp.transforms.cost.operations import Price

Slopes = tuple[tuple[Atom, float], ...]


@dataclass(frozen=True, slots=True, eq=False)
class Array:
    """A buffer, with its dimensions in the order of its layout: the last is the densest."""

    extents: tuple[int, ...]
    strides: tuple[int, ...]  # They are counted in elements.
    element_bytes: int
    is_temporary: bool = False  # Nothing has written it before, so its pages may be new.
    is_register: bool = False


class Cell(NamedTuple):
    """Subscript k is `offsets[k]` plus each counter in `slopes[k]` times its slope."""

    array: Array
    slopes: tuple[Slopes, ...]
    offsets: tuple[float, ...]
    widths: tuple[int, ...]  # A width is above 1 where the op touches many cells.
    # It follows these counters, but not at a fixed stride.
    irregular: frozenset[Atom] = frozenset()

    def stride(self, counter: Atom) -> float:
        """Returns it in elements."""
        total = 0.0
        for slopes, stride in zip(self.slopes, self.array.strides):
            for atom, slope in slopes:
                if atom == counter:
                    total += slope * stride
        return total

    def follows(self, counter: Atom) -> bool:
        """Tells whether the cell moves while that loop runs."""
        return any(atom == counter for slopes in self.slopes for atom, _ in slopes)

    @property
    def address(self) -> float:
        return sum(offset * stride for offset, stride in zip(self.offsets, self.array.strides))

    def moved(self, counter: Atom, by: int, terms: Mapping[Atom, int]) -> Cell:
        """Puts `by` plus the sum of `terms` in place of the counter."""
        slopes, offsets = list(self.slopes), list(self.offsets)
        for axis, own in enumerate(self.slopes):
            for position, (atom, slope) in enumerate(own):
                if atom == counter:
                    new = ((other, slope * factor) for other, factor in terms.items())
                    slopes[axis] = (*own[:position], *new, *own[position + 1 :])
                    offsets[axis] += slope * by
        return Cell(self.array, tuple(slopes), tuple(offsets), self.widths, self.irregular)


class Compute(NamedTuple):
    result: Hashable
    operands: tuple[Hashable, ...]  # They are results, counters, and values from outside.
    operation: str
    price: Price
    bytes: int  # Those of its result, with all the lanes of a vector.


class Transfer(NamedTuple):
    """Describes a load of `value`, or a store of it."""

    value: Hashable
    cell: Cell
    writes: bool
    statement: int
    lanes: int = 1


class Repeat(NamedTuple):
    counter: Atom
    trips: float  # This is the average number.
    body: Outline
    is_constant: bool = True  # The compiler knows the number of trips.
    bounded_by: frozenset[Atom] = frozenset()  # These counters are in its bounds.


class Guard(NamedTuple):
    share: float  # This share of the iterations passes it.
    counters: frozenset[Atom]
    body: Outline


Item = Compute | Transfer | Repeat | Guard
Outline = tuple[Item, ...]


def walk_outline(outline: Sequence[Item]) -> Iterator[Item]:
    for item in outline:
        yield item
        if isinstance(item, Repeat | Guard):
            yield from walk_outline(item.body)


def is_innermost(loop: Repeat | Guard) -> bool:
    for item in loop.body:
        if isinstance(item, Repeat) or (isinstance(item, Guard) and not is_innermost(item)):
            return False
    return True


def loops_around(outline: Outline, statement: int) -> list[Repeat] | None:
    """Returns the loops around the first copy of a load or a store, the innermost first."""
    for item in outline:
        if isinstance(item, Transfer) and item.statement == statement:
            return []
        if isinstance(item, Repeat | Guard):
            inner = loops_around(item.body, statement)
            if inner is not None:
                return [*inner, item] if isinstance(item, Repeat) else inner
    return None


def size_of(outline: Sequence[Item]) -> int:
    """Returns how many ops it has in the text."""
    return sum(isinstance(item, Compute | Transfer) for item in walk_outline(outline))


def copied(outline: Outline, counter: Atom, copy: int, terms: Mapping[Atom, int]) -> Outline:
    """Returns a copy with its own values, whose counter is `copy` plus the sum of `terms`."""
    defined: set[Hashable] = set()

    def renamed(value: Hashable) -> Hashable:
        return (value, copy) if value in defined else value

    def visit(item: Item) -> Item:
        if isinstance(item, Compute):
            defined.add(item.result)
            operands = tuple(map(renamed, item.operands))
            return item._replace(result=renamed(item.result), operands=operands)
        if isinstance(item, Transfer):
            if not item.writes:
                defined.add(item.value)
            cell = item.cell.moved(counter, copy, terms)
            return item._replace(value=renamed(item.value), cell=cell)
        return item._replace(body=tuple(map(visit, item.body)))

    return tuple(map(visit, outline))
