"""Describes the values of a function as terms over what it reads.

A term stands for one value in each iteration of the loops around it. In the expressions inside
terms, the atom k is the counter of the k-th of those loops, and a string is a parameter: an integer
that is fixed while the function runs. Integers are signed, so a true `i1` is -1.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from hashlib import blake2b

import islpy as isl

from affine_lsp.equivalence.model.piecewise import ALWAYS, has_counters, spelled
from affine_lsp.ir.affine import Atom, Expr, Interval, constant, variable
from affine_lsp.ir.memory.conditions import Cases
from affine_lsp.ir.ops import Op
from affine_lsp.ir.types import Scalar, Type

SELECT = "arith.select"


class NotModelled(Exception):
    """The op has a meaning that terms cannot express. The message follows the op's name."""

    def __init__(self, op: Op, reason: str) -> None:
        super().__init__(reason)
        self.op = op


class Builtin(StrEnum):
    """Names the operations that no single op stands for. The comments list their operands."""

    ARGUMENT = "argument"
    INITIAL = "initial contents"  # It takes the subscripts of a cell.
    UNDEFINED = "undefined"
    TUPLE = "tuple"
    VECTOR = "vector"  # It takes all the lanes.
    LANE = "lane"  # It takes a vector, and the lane's subscripts.
    LOOKUP = "lookup"  # It takes all the cells, and subscripts that depend on data.
    # It takes the old value, the new one, where that goes, and this cell's subscripts.
    UPDATE = "update"
    OPAQUE = "opaque op"  # It takes all that the op can see.
    OUTCOME = "outcome"  # It takes an opaque op, and the subscripts of what that gave or wrote.
    # It takes the old value, what was written to memory that may be the same, and the cell.
    CLOBBER = "clobber"
    # It stands for the start or the result of a reduction whose order is not fixed.
    UNORDERED = "unordered"
    CONDITION = "condition"  # It takes the expressions of its constraints.
    PRECONDITION = "precondition"  # It takes all that decides whether the precondition holds.
    # Unlike those of `arith`, affine divisions are undefined for a divisor below 0.
    MOD = "mod"
    FLOORDIV = "floordiv"
    CEILDIV = "ceildiv"


@dataclass(frozen=True, slots=True)
class Operation:
    """Describes what a term applies to its operands.

    Equal operations give equal results for equal ones.
    """

    name: str
    type: Type | None = None
    attributes: tuple[str, ...] = ()  # For a comparison, this is its predicate.
    operand_type: Type | None = None  # This is given for a comparison or a cast.
    flags: tuple[tuple[str, str], ...] = ()  # These are the op's `flags`, such as `overflow`.


@dataclass(frozen=True, slots=True, eq=False)
class Counter:
    """Describes one dimension of a domain that counts the iterations of a loop."""

    loop: Op
    value: Expr  # This is the value of the induction variable.
    is_parallel: bool


@dataclass(slots=True, eq=False)
class Domain:
    """Describes a set of iterations. Dimensions past those of its loops count cells or lanes."""

    depth: int = 0
    parent: Domain | None = None
    cases: Cases = ALWAYS  # These hold on top of the parent's.
    time: tuple[Expr, ...] = ()  # It has positions in the text and counters, by turns.
    counters: tuple[Counter, ...] = ()
    ranges: dict[Atom, Interval] = field(default_factory=dict)  # Each dimension has one.
    points: isl.Set | None = None  # `points_of` fills this in.

    def where(self, cases: Cases) -> Domain:
        if cases == ALWAYS:
            return self
        return Domain(self.depth, self, cases, self.time, self.counters, self.ranges)

    def with_cells(self, rank: int) -> Domain:
        """Adds dimensions without bounds, all of whose points run at the same time."""
        return Domain(self.depth + rank, self, ALWAYS, self.time, self.counters, self.ranges)

    def lineage(self) -> Iterator[Domain]:
        """Yields this domain and those around it, from the inside out."""
        domain: Domain | None = self
        while domain:
            yield domain
            domain = domain.parent

    def last(self, count: int) -> tuple[Expr, ...]:
        """Returns the variables of its last dimensions."""
        return tuple(map(variable, range(self.depth - count, self.depth)))


@dataclass(frozen=True, slots=True, eq=False)
class Branch:
    """Holds a condition on data around an op, and the outcome under which the op runs."""

    condition: Term
    is_taken: bool
    domain: Domain  # The condition is tested once in each of these iterations.


Guard = tuple[Branch, ...]  # The outermost branch comes first.


@dataclass(eq=False)
class Buffer:
    """Stands for a memref's memory, or for a variable such as one of the `iter_args`.

    The lanes of an element that is a vector are further axes of the buffer.
    """

    name: str
    element: Type | None
    sizes: tuple[Expr | None, ...] = ()  # A size is None for addresses, which have no bounds.
    # Each iteration of this domain has a buffer of its own, so its counters lead a cell.
    home: Domain = field(default_factory=Domain)
    guard: Guard = ()  # The buffer exists only under this.
    born: int = 0  # This is the position at which it comes to exist.
    # For a memref's memory, this is all that decides where its cells lie among those of others.
    identity: Term | None = None
    key: str | None = None  # The other version knows it by this, once other code can see it.
    exposed_at: int = 0  # This is the position at which it gets its key.
    contents: Operation | None = None  # This gives what it holds at first, unless undefined.
    definition: Op | None = None
    base: Buffer | None = None  # This owns the memory, if the buffer is only another shape of it.
    is_foreign: bool = False  # It came from unknown code, so it may be any memory that has a key.
    is_constant: bool = False
    alignment: int = 1  # Its start is certain to be a multiple of this many bytes.
    is_dense: bool = False  # Its cells lie row by row from the start of its allocation.
    strided: tuple[tuple[Expr, ...], Expr] | None = (
        None  # An argument has these strides and offset.
    )
    has_own_cells: bool = True  # Different subscripts are certain to name different cells.
    is_pooled: bool = False  # It has all bytes of its base, as elements of its own type.
    is_value: bool = False  # It holds the lanes of one SSA value, and so has only one write.
    is_reduction: bool = False

    @property
    def depth(self) -> int:
        return self.home.depth

    @property
    def root(self) -> Buffer:
        return self.base or self


@dataclass(frozen=True, slots=True, eq=False)
class Constant:
    """Describes a float that is not a NaN."""

    value: float
    type: Scalar
    op: Op | None = None


@dataclass(frozen=True, slots=True)
class Index:
    """This integer, of any width, is a piecewise affine function of counters and parameters."""

    expr: Expr


@dataclass(frozen=True, slots=True, eq=False)
class Place:
    """Says where an op runs that may be undefined."""

    op: Op
    domain: Domain
    guard: Guard
    history: Read  # This sees the last event before the op, after which the run may have ended.


@dataclass(slots=True, eq=False)
class Apply:
    """Describes the result of an operation."""

    operation: Operation
    operands: tuple[Term, ...] = ()
    op: Op | None = None
    trap: Place | None = None  # This is set if the operation is undefined for some operands.
    expr: Expr | None = None  # This is an integer's value, in which other terms may be atoms.
    is_formula: bool = False  # It computes on indices alone, though `expr` is not affine.
    digest: str | None = field(init=False)
    is_fixed: bool = field(init=False)

    def __post_init__(self) -> None:
        parts = [digest_of(operand) for operand in self.operands]
        is_defined = self.operation.name != Builtin.UNDEFINED
        is_known = is_defined and None not in parts
        self.digest = digest(repr((self.operation, parts))) if is_known else None
        self.is_fixed = is_known or (is_defined and all(map(is_fixed, self.operands)))


@dataclass(frozen=True, slots=True, eq=False)
class Access:
    buffer: Buffer
    cells: tuple[Expr, ...]
    domain: Domain
    guard: Guard
    position: int  # This orders the accesses of one iteration.
    op: Op | None

    @property
    def time(self) -> tuple[Expr, ...]:
        return (*self.domain.time, constant(self.position))


@dataclass(frozen=True, slots=True, eq=False)
class Read(Access):
    pass


@dataclass(frozen=True, slots=True, eq=False)
class Write(Access):
    """It runs whatever its guard says, and leaves the old value where that does not hold."""

    value: Term  # This is what the cell holds afterwards.
    stored: Term  # This is what it holds where the guard holds.


@dataclass(frozen=True, slots=True, eq=False)
class Every:
    """Stands for `body` in all cells, which the last `rank` dimensions of `domain` count."""

    body: Term
    domain: Domain
    rank: int


Term = Constant | Index | Apply | Read | Every


def indices(exprs: Iterable[Expr]) -> tuple[Term, ...]:
    return tuple(map(Index, exprs))


def tuple_of(operands: Iterable[Term], *labels: str) -> Apply:
    return Apply(Operation(Builtin.TUPLE, None, labels), tuple(operands))


def digest(text: str) -> str:
    return blake2b(text.encode(errors="surrogatepass"), digest_size=16).hexdigest()


def digest_of(term: Term) -> str | None:
    """Names a value that the inputs alone decide. Equal names mean equal values, in any version."""
    if isinstance(term, Constant):
        return f"{term.value!r}:{term.type.name}"
    if isinstance(term, Index):
        return None if has_counters(term.expr) else spelled(term.expr)
    return term.digest if isinstance(term, Apply) else None


def is_formula(term: Term) -> bool:
    return isinstance(term, Index) or (isinstance(term, Apply) and term.is_formula)


def is_fixed(term: Term) -> bool:
    """Tells whether the term has only one value during a run."""
    if isinstance(term, Apply):
        return term.is_fixed
    if isinstance(term, Index):
        return not has_counters(term.expr)
    if isinstance(term, Every):
        return term.domain.depth == term.rank
    return isinstance(term, Constant) or term.domain.depth == 0


def type_of(term: Term) -> Type | None:
    if isinstance(term, Apply):
        return term.operation.type
    return term.buffer.element if isinstance(term, Read) else None


def subterms(roots: Iterable[Term]) -> Iterator[Term]:
    """Yields the roots and their operands at any depth, once each. It stops at reads."""
    pending, seen = list(roots), set[Term]()
    while pending:
        if (term := pending.pop()) not in seen:
            seen.add(term)
            yield term
            pending += term.operands if isinstance(term, Apply) else ()


def op_of(term: Term) -> Op | None:
    return term.op if isinstance(term, Constant | Apply | Read) else None
