"""Remembers the terms that are still valid at the place that the builder has reached.

A value that is computed or loaded again then becomes the same term, and a load gives what was just
stored. That matters where the value is a subscript or a size, which cannot be followed later on.
"""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from affine_lsp.equivalence.model.terms import Buffer, Term
from affine_lsp.ir.affine import Expr

Cell = tuple[Expr, ...]
_MAX_CELLS = 32  # One scope remembers this many cells of a buffer.


@dataclass
class _Scope:
    is_loop: bool
    terms: dict[Hashable, Term] = field(default_factory=dict)
    cells: dict[Buffer, dict[Cell, Term]] = field(default_factory=dict)


def _are_apart(first: Cell, second: Cell) -> bool:
    return any(a.terms == b.terms and a.const != b.const for a, b in zip(first, second))


class Recent:
    def __init__(self) -> None:
        self._scopes = [_Scope(is_loop=False)]

    @contextmanager
    def scope(self, is_loop: bool) -> Iterator[None]:
        self._scopes.append(_Scope(is_loop))
        try:
            yield
        finally:
            self._scopes.pop()

    def term(self, key: Hashable, make: Callable[[], Term]) -> Term:
        for scope in self._scopes:
            if key in scope.terms:
                return scope.terms[key]
        term = self._scopes[-1].terms[key] = make()
        return term

    def held(self, buffer: Buffer, cell: Cell) -> Term | None:
        """What a cell held before a loop does not count, since the loop may yet write it."""
        for scope in reversed(self._scopes):
            if term := scope.cells.get(buffer, {}).get(cell):
                return term
            if scope.is_loop:
                break
        return None

    def hold(self, buffer: Buffer, cell: Cell, term: Term) -> None:
        cells = self._scopes[-1].cells.setdefault(buffer, {})
        if len(cells) >= _MAX_CELLS:
            del cells[next(iter(cells))]
        cells[cell] = term

    def forget(self, buffer: Buffer, cell: Cell, may_overlap: Callable[[Buffer], bool]) -> None:
        """Drops all that a write to this cell may change."""
        for scope in self._scopes:
            for other, cells in list(scope.cells.items()):
                if other is buffer and buffer.has_own_cells:
                    scope.cells[other] = {c: t for c, t in cells.items() if _are_apart(c, cell)}
                elif other is buffer or may_overlap(other):
                    del scope.cells[other]
