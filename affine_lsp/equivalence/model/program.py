"""Describes a function as the writes that it makes, and what it needs in order to be defined."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property

from affine_lsp.equivalence.model.piecewise import substitute, variables_in
from affine_lsp.equivalence.model.terms import (
    Access,
    Apply,
    Buffer,
    Domain,
    Index,
    Operation,
    Place,
    Read,
    Term,
    Write,
    subterms,
)
from affine_lsp.ir.affine import Atom, Expr, constant, variable
from affine_lsp.ir.attributes.elements import Elements
from affine_lsp.ir.memory.access import Lane
from affine_lsp.ir.memory.conditions import Cases
from affine_lsp.ir.ops import Op
from affine_lsp.ir.types import MemRef, Type, Vector


@dataclass(frozen=True, slots=True)
class View:
    """Describes a memref value.

    A vector's lanes are subscripts that follow those of its element.
    """

    buffer: Buffer
    cells: tuple[Expr, ...]  # These are the buffer's subscripts; `Lane(k)` is the view's k-th.
    sizes: tuple[Expr, ...]
    type: MemRef
    strides: tuple[Expr | None, ...]  # Like the offset, they count elements, if they are known.
    offset: Expr | None
    origin: Expr | None = None  # A view of a pool counts its offset from this cell of the buffer.

    @property
    def lanes(self) -> tuple[int, ...]:
        return lanes_of(self.type.element)

    @property
    def extents(self) -> tuple[Expr, ...]:
        return (*self.sizes, *map(constant, self.lanes))

    @property
    def is_whole(self) -> bool:
        return self.extents == self.buffer.sizes and self.cells == axes(len(self.cells))

    def locate(self, subscripts: Sequence[Expr]) -> tuple[Expr, ...]:
        return at_subscripts(self.cells, subscripts)


def lanes_of(kind: Type | None) -> tuple[int, ...]:
    return kind.shape if isinstance(kind, Vector) else ()


def scalar_in(kind: Type | None) -> Type | None:
    return kind.element if isinstance(kind, Vector) else kind


def axes(rank: int) -> tuple[Expr, ...]:
    return tuple(variable(Lane(k)) for k in range(rank))


def at_subscripts(exprs: Sequence[Expr], subscripts: Sequence[Expr]) -> tuple[Expr, ...]:
    by_axis: dict[Atom, Expr] = {Lane(k): each for k, each in enumerate(subscripts)}
    return tuple(substitute(expr, by_axis.get) for expr in exprs)


def inside(subscripts: Sequence[Expr], sizes: Sequence[Expr | None]) -> tuple[Expr, ...]:
    """Returns the margins that are at least 0 where the subscripts are in bounds."""
    bounded = ((index, size) for index, size in zip(subscripts, sizes) if size is not None)
    return tuple(margin for index, size in bounded for margin in (index, size - index - 1))


class Misuse(Enum):
    """Names a way in which an op can be undefined.

    Its value follows "may", and names the subject.
    """

    OUT_OF_BOUNDS = "leave the bounds of `{}`"
    AFTER_FREE = "come after the end of `{}`"
    NEGATIVE_SIZE = "give a negative size to `{}`"
    OTHER_SHAPE = "claim a size, a stride or an offset that `{}` does not have"
    WRITES_CONSTANT = "write to the constant `{}`"
    # MLIR's lowerings run the next seven, so the first version is not taken to be free of them.
    BROKEN_PROMISE = "get an index that breaks its promise of `disjoint`"
    ZERO_DIVISOR = "divide by zero"
    NEGATIVE_DIVISOR = "have a negative divisor"
    PAST_BASIS = "get an index that is past the end of its basis"
    VIEW_OUT_OF_BOUNDS = "be a view past the bounds of `{}`"
    STEP_NOT_POSITIVE = "have a step that is not positive"
    ENDLESS = "never end"
    # This is not undefined, but the model holds only without it. The first version never has it.
    NOT_FOLLOWED = "compute an index whose digits cannot be told apart"
    # This is not undefined, but nothing runs after it.
    FAILED_ASSERTION = "fail"

    @property
    def is_assumed_absent(self) -> bool:
        return self not in (
            Misuse.BROKEN_PROMISE,
            Misuse.ZERO_DIVISOR,
            Misuse.NEGATIVE_DIVISOR,
            Misuse.PAST_BASIS,
            Misuse.VIEW_OUT_OF_BOUNDS,
            Misuse.STEP_NOT_POSITIVE,
            Misuse.ENDLESS,
        )


@dataclass(frozen=True, slots=True, eq=False)
class Requirement:
    """An op's precondition is broken in those of its iterations where these cases hold."""

    misuse: Misuse
    broken: Cases
    place: Place
    subject: str


@dataclass(frozen=True, slots=True, eq=False)
class Transfer:
    """A DMA's accesses may take place at any time up to the wait that reads its tag."""

    tag: Write
    accesses: tuple[Access, ...]
    count: Expr


@dataclass(frozen=True, slots=True, eq=False)
class Output:
    """Describes a value that both versions have to agree on.

    For memory, the domain is that of its cells.
    """

    name: str
    term: Term
    domain: Domain


@dataclass(eq=False)
class Program:
    function: Op
    history: Buffer  # Each event, such as an outside call, reads and writes this scalar.
    writes: dict[Buffer, list[Write]] = field(default_factory=dict)
    reads: list[Read] = field(default_factory=list)
    requirements: list[Requirement] = field(default_factory=list)
    traps: list[Apply] = field(default_factory=list)
    copies: list[tuple[Read, Write]] = field(default_factory=list)  # These stay in one buffer.
    transfers: list[Transfer] = field(default_factory=list)
    waits: dict[Read, Expr] = field(default_factory=dict)  # Each read of a tag has its count.
    frees: list[Access] = field(default_factory=list)
    events: list[tuple[Op, Operation, Place]] = field(default_factory=list)
    opaque_ops: list[Op] = field(default_factory=list)
    tables: dict[Operation, tuple[Elements, tuple[int, ...]]] = field(default_factory=dict)
    # Both are by keys that the versions share. The outputs count only if the function returns.
    outputs: dict[str, Output] = field(default_factory=dict)
    observed: dict[str, Output] = field(default_factory=dict)
    unchanged: set[str] = field(default_factory=set)  # Nothing writes these arguments and globals.
    needs_digits: bool = False  # It flattens indices by sizes that are not constants.

    @property
    def accesses(self) -> list[Access]:
        return [*(write for own in self.writes.values() for write in own), *self.reads]

    def _exprs(self) -> Iterator[Expr]:
        accesses = self.accesses
        for domain in {outer for each in accesses for outer in each.domain.lineage()}:
            yield from (expr for case in domain.cases for expr, _ in case)
        yield from (expr for each in accesses for expr in each.cells)
        stored = (write.value for own in self.writes.values() for write in own)
        terms = subterms([*stored, *self.traps, *(each.term for each in self.outputs.values())])
        yield from (term.expr for term in terms if isinstance(term, Index))

    @cached_property
    def parameters(self) -> set[str]:
        """Gives those that its loops, conditions, subscripts and values name, once it is read."""
        atoms = (atom for expr in set(self._exprs()) for atom in variables_in(expr))
        return {atom for atom in atoms if isinstance(atom, str)}
