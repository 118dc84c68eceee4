"""Puts the real sizes into code that was generated for a general scop."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeVar

from affine_lsp.ir.affine import Atom, Expr
from affine_lsp.ir.memory.domains import Constraint
from affine_lsp.polyhedral.generation.ast_builder import Range
from affine_lsp.polyhedral.generation.codegen import Code, Emit, EmitBranch, For, If, walk_code
from affine_lsp.polyhedral.legality.places import Place
from affine_lsp.polyhedral.legality.scoping import Scoping, Sources
from affine_lsp.polyhedral.model.sizes import Sizes

_Place = TypeVar("_Place", bound=Place)


def is_resizable(code: Sequence[Code]) -> bool:
    """Tells whether no bound is a choice among several, which the real sizes might settle."""
    ranges = (item.range for item in walk_code(code) if isinstance(item, For))
    sides = (side for each in ranges for side in (each.lower, each.upper))
    return all(len(side) == 1 and isinstance(side[0], Expr) for side in sides)


def _in_order(places: Sequence[Place]) -> Iterator[Place]:
    for place in places:
        yield place
        for block in place.blocks:
            yield from _in_order(block)


def _guard(sizes: Sizes, constraints: Sequence[Constraint]) -> tuple[Constraint, ...]:
    return tuple([(sizes.concrete(expr), is_equality) for expr, is_equality in constraints])


@lru_cache(maxsize=256)
def _range(sizes: Sizes, general: Range) -> Range:
    lower, upper = (
        tuple([sizes.concrete(bound) for bound in side if isinstance(bound, Expr)])
        for side in (general.lower, general.upper)
    )
    return general._replace(lower=lower, upper=upper, guard=_guard(sizes, general.guard))


@dataclass(frozen=True)
class _Resizer:
    sizes: Sizes
    places: list[Place]  # They are indexed by their serial numbers.

    def place(self, general: _Place) -> _Place:
        own = self.places[general.serial]
        assert isinstance(own, type(general))
        return own

    def sources(self, general: Sources) -> Sources:
        return {number: self.place(place) for number, place in general.items()}

    def _fixed(self, fixed: dict[Atom, Expr]) -> dict[Atom, Expr]:
        return {counter: self.sizes.concrete(value) for counter, value in fixed.items()}

    def code(self, general: Sequence[Code]) -> tuple[Code, ...]:
        return tuple(map(self._item, general))

    def _item(self, item: Code) -> Code:
        if isinstance(item, If):
            return If(_guard(self.sizes, item.constraints), self.code(item.body))
        fixed = self._fixed(item.fixed)
        if isinstance(item, Emit):
            return Emit(self.place(item.place), fixed)
        if isinstance(item, EmitBranch):
            return EmitBranch(self.place(item.place), fixed, tuple(map(self.code, item.arms)))
        own = item.own and _range(self.sizes, item.own)
        return For(
            self.place(item.place), _range(self.sizes, item.range), own, fixed, self.code(item.body)
        )


def resized(
    code: Sequence[Code], scoping: Scoping, sizes: Sizes, places: Sequence[Place]
) -> tuple[tuple[Code, ...], Scoping]:
    """Returns the code with its real sizes. `places` are the schedule's in the real scop."""
    resizer = _Resizer(sizes, list(_in_order(places)))
    sources = {resizer.place(p): resizer.sources(used) for p, used in scoping.sources.items()}
    return resizer.code(code), Scoping(sources, resizer.sources(scoping.exported))
