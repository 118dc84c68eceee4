"""A function as the writes that it makes, and what it needs in order to be defined."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property

from affine_lsp.equivalence.model.terms import (
    Access,
    Apply,
    Buffer,
    Domain,
    Every,
    Index,
    Read,
    Term,
    Write,
    subterms,
)
from affine_lsp.ir.affine import Atom, Expr, variable
from affine_lsp.ir.memory.access import Lane
from affine_lsp.ir.ops import Op
from affine_lsp.ir.types import MemRef


@dataclass(frozen=True, slots=True)
class View:
    """A memref value."""

    buffer: Buffer
    cells: tuple[Expr, ...]  # the buffer's subscripts, in which `Lane(k)` is the view's k-th
    sizes: tuple[Expr, ...]
    type: MemRef

    @staticmethod
    def of(buffer: Buffer, kind: MemRef) -> View:
        return View(buffer, axes(len(buffer.sizes)), buffer.sizes, kind)

    @property
    def is_whole(self) -> bool:
        return self.sizes == self.buffer.sizes and self.cells == axes(len(self.sizes))

    def locate(self, subscripts: tuple[Expr, ...]) -> tuple[Expr, ...]:
        return at_subscripts(self.cells, subscripts)


def axes(rank: int) -> tuple[Expr, ...]:
    return tuple(variable(Lane(k)) for k in range(rank))


def at_subscripts(exprs: tuple[Expr, ...], subscripts: tuple[Expr, ...]) -> tuple[Expr, ...]:
    by_axis: dict[Atom, Expr] = {Lane(k): each for k, each in enumerate(subscripts)}
    return tuple(expr.substitute(by_axis.get) for expr in exprs)


class Misuse(Enum):
    OUT_OF_BOUNDS = auto()
    AFTER_FREE = auto()
    NEGATIVE_SIZE = auto()
    ZERO_DIVISOR = auto()


@dataclass(frozen=True, slots=True, eq=False)
class Requirement:
    """The program is undefined unless all `margins` are at least 0 throughout the domain."""

    misuse: Misuse
    margins: tuple[Expr, ...]
    domain: Domain
    op: Op
    is_certain: bool  # no condition on data stands around the op
    buffer: Buffer
    subscripts: tuple[Expr, ...] = ()
    sizes: tuple[Expr, ...] = ()


@dataclass(frozen=True, slots=True, eq=False)
class Passed:
    """The contents of a memref that a call is given."""

    contents: Every
    sizes: tuple[Expr, ...]


@dataclass(frozen=True, slots=True, eq=False)
class Call:
    """Of a function whose body is elsewhere; or an assertion, whose argument is its condition."""

    op: Op
    domain: Domain
    position: int
    guard: Term | None
    arguments: tuple[Term | Passed, ...]


@dataclass(frozen=True, slots=True, eq=False)
class Output:
    """A result, or the final contents of a buffer, whose cells are then the domain."""

    name: str
    term: Term
    domain: Domain
    buffer: Buffer | None = None


@dataclass(eq=False)
class Program:
    function: Op
    writes: dict[Buffer, list[Write]] = field(default_factory=dict)
    reads: list[Read] = field(default_factory=list)
    requirements: list[Requirement] = field(default_factory=list)
    traps: list[Apply] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)
    overlaps: list[tuple[Read, Write]] = field(default_factory=list)  # copies within one buffer
    opaque_ops: list[Op] = field(default_factory=list)
    outputs: dict[str, Output] = field(default_factory=dict)  # by a key that both versions share

    @property
    def accesses(self) -> list[Access]:
        return [*(write for own in self.writes.values() for write in own), *self.reads]

    @property
    def terms(self) -> Iterator[Term]:
        stored = (write.value for own in self.writes.values() for write in own)
        return subterms([*stored, *self.traps, *(each.term for each in self.outputs.values())])

    def _exprs(self) -> Iterator[Expr]:
        accesses = self.accesses
        for domain in {outer for each in accesses for outer in each.domain.lineage()}:
            yield from (expr for case in domain.cases for expr, _ in case)
        yield from (expr for each in accesses for expr in each.cells)
        yield from (term.expr for term in self.terms if isinstance(term, Index))

    @cached_property
    def parameters(self) -> set[Atom]:
        """Those that its loops, conditions, subscripts and values name, once it is complete."""
        return {
            atom for expr in self._exprs() for atom in expr.variables() if isinstance(atom, str)
        }
