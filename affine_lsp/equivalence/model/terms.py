"""The values of a function as terms over what it reads.

In their affine expressions, the atom k is the counter of the k-th loop around the term, and a
string is a parameter. A term stands for one value in each iteration.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from hashlib import blake2b

from affine_lsp.ir.affine import Atom, Division, Expr, Interval, constant, variable
from affine_lsp.ir.memory.domains import Cases
from affine_lsp.ir.ops import Op
from affine_lsp.ir.types import MemRef, Scalar, Type


class NotModelled(Exception):
    """The op has a meaning that terms cannot express. The message completes "it ..."."""

    def __init__(self, op: Op, reason: str) -> None:
        super().__init__(reason)
        self.op = op


class Builtin(StrEnum):
    """The operations that no single op stands for."""

    ARGUMENT = "argument"
    INITIAL = "initial contents"  # of the cell that its operands name
    UNDEFINED = "undefined"
    TUPLE = "tuple"
    VECTOR = "vector"  # of its operands
    LANE = "lane"
    LOOKUP = "lookup"  # (all cells, subscripts..., sizes...)
    UPDATE = "update"  # (old value, new value, (subscripts..., sizes...), the cell...)
    CALL = "call"  # of a function whose body is elsewhere
    OPAQUE = "opaque op"
    OUTCOME = "outcome"  # (a call or an opaque op, the cell...): a result, or what it wrote
    CLOBBER = "clobber"  # (old value, cause...): the old value, unless memory is shared
    # Unlike those of `arith`, affine divisions are undefined for a divisor below 0.
    MOD = "mod"
    FLOORDIV = "floordiv"
    CEILDIV = "ceildiv"


@dataclass(frozen=True, slots=True)
class Operation:
    """Equal operations give equal results for equal operands."""

    name: str
    type: Type | None = None
    attributes: tuple[str, ...] = ()
    operand_type: Type | None = None  # of the first, where the result's does not tell


@dataclass(frozen=True, slots=True, eq=False)
class Counter:
    loop: Op
    name: str
    value: Expr  # of the induction variable
    is_parallel: bool


@dataclass(frozen=True, slots=True, eq=False)
class Domain:
    """A set of iterations. Dimensions past those of its loops count the cells of a memref."""

    depth: int = 0
    parent: Domain | None = None
    cases: Cases = ((),)  # on top of the parent's
    time: tuple[Expr, ...] = ()  # positions in the text and counters, by turns
    counters: tuple[Counter, ...] = ()
    ranges: dict[Atom, Interval] = field(default_factory=dict)

    def where(self, cases: Cases) -> Domain:
        return Domain(self.depth, self, cases, self.time, self.counters, self.ranges)

    def with_cells(self, rank: int) -> Domain:
        return Domain(self.depth + rank, self, ((),), self.time, self.counters, self.ranges)

    def lineage(self) -> Iterator[Domain]:
        """Itself and those around it, from the inside out."""
        domain: Domain | None = self
        while domain:
            yield domain
            domain = domain.parent

    def last(self, count: int) -> tuple[Expr, ...]:
        """Its last dimensions."""
        return tuple(map(variable, range(self.depth - count, self.depth)))


@dataclass(eq=False)
class Buffer:
    """A memref's memory, or a scalar that stands for one of the `iter_args` or an op's result."""

    name: str
    element: Type | None
    sizes: tuple[Expr, ...] = ()
    type: MemRef | None = None
    depth: int = 0  # each iteration of this many loops has its own, so their counters lead a cell
    layout: tuple[Expr, ...] | None = None  # where cells are compared by address
    key: str | None = None  # by which the other version knows it, if others can see it
    contents: Operation | None = None  # gives what it holds at first; None if that is undefined
    definition: Op | None = None
    initializer: tuple[int | float, ...] | None = None  # of a global; see `initializer_of`
    guard: Term | None = None  # under which it is allocated
    is_reduction: bool = False

    @property
    def rank(self) -> int:
        return len(self.sizes if self.layout is None else self.layout)


@dataclass(frozen=True, slots=True, eq=False)
class Constant:
    value: int | float  # an integer is signed
    type: Scalar
    op: Op | None = None


@dataclass(frozen=True, slots=True, eq=False)
class Index:
    expr: Expr


@dataclass(frozen=True, slots=True, eq=False)
class Trap:
    """Where an op that may trap runs. The other version has to run it at the same point."""

    domain: Domain
    history: Read  # the calls before it
    guard: Term  # the conditions on data around it


@dataclass(slots=True, eq=False)
class Apply:
    operation: Operation
    operands: tuple[Term, ...] = ()
    op: Op | None = None
    trap: Trap | None = None
    digest: str | None = field(init=False)

    def __post_init__(self) -> None:
        parts = [digest_of(operand) for operand in self.operands]
        is_fixed = None not in parts and self.operation.name != Builtin.UNDEFINED
        self.digest = digest(repr((self.operation, parts))) if is_fixed else None


@dataclass(frozen=True, slots=True, eq=False)
class Access:
    buffer: Buffer
    cells: tuple[Expr, ...]
    domain: Domain
    position: int  # in the order in which one iteration runs
    op: Op | None

    @property
    def time(self) -> tuple[Expr, ...]:
        return (*self.domain.time, constant(self.position))


@dataclass(frozen=True, slots=True, eq=False)
class Read(Access):
    pass


@dataclass(frozen=True, slots=True, eq=False)
class Write(Access):
    value: Term


@dataclass(frozen=True, slots=True, eq=False)
class Every:
    """The values of `body` in all cells, which the last `rank` dimensions of `domain` count."""

    body: Term
    domain: Domain
    rank: int


Term = Constant | Index | Apply | Read | Every


def digest(text: str) -> str:
    return blake2b(text.encode(errors="surrogatepass"), digest_size=16).hexdigest()


def spelled(expr: Expr) -> str:
    """The same text for equal expressions."""
    terms = (
        f"{factor}*({spelled(atom.left)} {atom.kind} {spelled(atom.right)})"
        if isinstance(atom, Division)
        else f"{factor}*{atom!r}"
        for atom, factor in expr.terms.items()
    )
    return "+".join([*sorted(terms), str(expr.const)])


def digest_of(term: Term) -> str | None:
    """Equal only for equal values, in either version. None unless the inputs alone decide it."""
    if isinstance(term, Constant):
        return f"{term.value!r}:{term.type.name}"
    if isinstance(term, Index):
        is_fixed = all(isinstance(atom, str) for atom in term.expr.variables())
        return spelled(term.expr) if is_fixed else None
    return term.digest if isinstance(term, Apply) else None


def subterms(roots: Iterable[Term]) -> Iterator[Term]:
    """The roots and their operands at any depth, once each. It stops at reads."""
    pending, seen = list(roots), set[Term]()
    while pending:
        if (term := pending.pop()) not in seen:
            seen.add(term)
            yield term
            pending += term.operands if isinstance(term, Apply) else ()


def op_of(term: Term) -> Op | None:
    return term.op if isinstance(term, Constant | Apply | Read) else None
