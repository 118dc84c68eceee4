"""Finds a formula for a table that has an entry for each lane of a vector."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from itertools import product
from math import prod

from affine_lsp.equivalence.lowering.meanings import Lanes, Position
from affine_lsp.equivalence.model.builder import Builder
from affine_lsp.equivalence.model.piecewise import at_least_zero, decided
from affine_lsp.equivalence.model.program import at_subscripts
from affine_lsp.equivalence.model.terms import Index, Term
from affine_lsp.ir.affine import Atom, Expr, Interval, constant, divide
from affine_lsp.ir.attributes.elements import Element
from affine_lsp.ir.memory.access import Lane
from affine_lsp.ir.memory.conditions import Cases
from affine_lsp.ir.types import Vector

Entry = tuple[Hashable, int]  # It is a kind of entry, and a number that may vary with the lane.
_MAX_PIECES = 64


@dataclass(frozen=True)
class Piece:
    """The lanes in this box have entries of one kind, whose numbers are an affine function."""

    box: tuple[range, ...]
    kind: Hashable
    number: Expr  # It is over `Lane` atoms.

    @property
    def ranges(self) -> dict[Atom, Interval]:
        return {Lane(axis): (each[0], each[-1]) for axis, each in enumerate(self.box)}

    def cases(self, shape: Sequence[int], position: Position) -> Cases:
        margins = []
        for index, size, each in zip(position, shape, self.box):
            margins += [index - each[0]] if each[0] else []
            margins += [-index + each[-1]] if each.stop < size else []
        return decided(at_least_zero(*margins))


def pieces_of(shape: Sequence[int], entries: Sequence[Entry]) -> list[Piece] | None:
    """Splits the lanes, which are listed row by row. Returns None if it takes too many pieces."""
    weights = [prod(shape[axis + 1 :]) for axis in range(len(shape))]

    def entry_at(position: Sequence[int]) -> Entry:
        return entries[sum(index * weight for index, weight in zip(position, weights))]

    pieces, pending = list[Piece](), [tuple(map(range, shape))]
    while pending and len(pieces) < _MAX_PIECES:
        box = pending.pop()
        corner = [each[0] for each in box]
        kind, first = entry_at(corner)
        slopes = [
            entry_at([*corner[:axis], each[:2][-1], *corner[axis + 1 :]])[1] - first
            for axis, each in enumerate(box)
        ]
        base = first - sum(slope * index for slope, index in zip(slopes, corner))
        for position in product(*box):
            number = base + sum(slope * index for slope, index in zip(slopes, position))
            if entry_at(position) != (kind, number):
                pending += reversed(_halves(box, position))
                break
        else:
            terms: dict[Atom, int] = {
                Lane(axis): slope for axis, slope in enumerate(slopes) if slope
            }
            pieces.append(Piece(box, kind, Expr(terms, base)))
    return None if pending else pieces


def _halves(box: tuple[range, ...], misfit: Sequence[int]) -> list[tuple[range, ...]]:
    axis = next(k for k, each in enumerate(box) if misfit[k] != each[0])
    parts = range(box[axis].start, misfit[axis]), range(misfit[axis], box[axis].stop)
    return [(*box[:axis], part, *box[axis + 1 :]) for part in parts]


def formula_of(shape: Sequence[int], numbers: Sequence[int]) -> Expr | None:
    """Returns the numbers as one affine function of the lanes, if they are one."""
    pieces = pieces_of(shape, [(None, number) for number in numbers])
    return pieces[0].number if pieces and not pieces[1:] else None


def position_of(number: Expr, shape: Sequence[int], ranges: dict[Atom, Interval]) -> Position:
    """Splits the number of a lane into its subscripts."""
    digits = []
    for size in reversed(shape[1:]):
        digits.append(divide("mod", number, constant(size)).simplified(ranges))
        number = divide("floordiv", number, constant(size)).simplified(ranges)
    return (number, *reversed(digits)) if shape else ()


def by_pieces(
    builder: Builder, kind: Vector, pieces: Sequence[Piece], arm: Callable[[Piece, Position], Term]
) -> Lanes:
    """Returns the vector whose lanes `arm` gives, piece by piece."""

    def compute(position: Position) -> Term:
        term = None
        for piece in reversed(pieces):
            if cases := decided(piece.cases(kind.shape, position), builder.integers.range_of):
                own = arm(piece, position)
                term = own if term is None else builder.select(cases, own, term, kind.element)
        return term or arm(pieces[0], position)

    return Lanes(kind, compute)


def tabulated(
    builder: Builder, kind: Vector, elements: Sequence[Element], terms: Sequence[Term]
) -> Lanes | None:
    """Returns the lanes of a constant, unless they are too irregular."""
    by_element = dict[Hashable, Term](zip(elements, terms))
    entries = [(each, 0) if each.kind.is_float else (None, each.signed) for each in elements]
    if (pieces := pieces_of(kind.shape, entries)) is None:
        return None

    def arm(piece: Piece, position: Position) -> Term:
        return by_element.get(piece.kind) or Index(at_subscripts([piece.number], position)[0])

    return by_pieces(builder, kind, pieces, arm)
