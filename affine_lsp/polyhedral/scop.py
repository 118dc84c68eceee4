"""Defines the scop, or static control part: a nest's loops, statements and buffers as a value.

Everything is named by its position, so two nests of one shape are equal and share their proofs.
The tree of nodes is the original schedule; `schedule.py` describes new ones.
The parts of both are named tuples, which unlike dataclasses are hashed and compared in C.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from enum import Enum, auto
from functools import cached_property, lru_cache
from typing import NamedTuple

from affine_lsp.ir.affine import Atom, Expr, Interval, variable
from affine_lsp.ir.memory.control import shared_range_cases
from affine_lsp.ir.memory.domains import Cases
from affine_lsp.ir.types import Shape


class Variable(NamedTuple):
    """Names the induction variable of the loop with this number, or one derived from it."""

    loop: int
    roles: tuple[str, ...] = ()  # How it was derived, such as ("skewed", "tile").
    generation: int = 0  # Tells apart variables that different steps derived in the same way.

    def derived(self, role: str) -> Variable:
        """Returns a new variable for the same loop: "tile", "skewed", "shifted" or "unrolled"."""
        return self._replace(roles=(*self.roles, role))

    @property
    def counts_tiles(self) -> bool:
        return "tile" in self.roles

    @property
    def expr(self) -> Expr:
        return _expr_of(self)


# Each variable gets one object, which is hashed once and is quick to compare.
_expr_of = lru_cache(maxsize=4096)(variable)
_variable_of = lru_cache(maxsize=4096)(Variable)


class Parameter(NamedTuple):
    """Names a value that is fixed while the scop runs, such as a size or an outer counter."""

    number: int


class Result(NamedTuple):
    """Names a value that a node of the scop defines."""

    node: int
    position: int


@dataclass(frozen=True, slots=True)
class Outside:
    """Names a value that is defined before the scop."""

    number: int


Operand = Result | Outside | Variable


class IterationDomain(NamedTuple):
    """Holds the iterations in which a node runs. If it is not exact, the node may skip some."""

    variables: tuple[Variable, ...] = ()
    conditions: tuple[Cases, ...] = ()  # They all hold.
    is_exact: bool = True


class Reference(NamedTuple):
    """Says which cells of one buffer a statement reads or writes."""

    buffer: int
    writes: bool
    cells: tuple[Expr | None, ...] = ()  # None stands for any cell.
    lanes: tuple[Expr, ...] = ()  # Each `Lane` in `cells` takes this many values.
    is_exact: bool = True  # If this is false, it touches only some of those cells.
    is_named: bool = True  # The op has the memref for an operand.
    can_be_redirected: bool = False  # Other subscripts could send it to another buffer.
    address: int | None = None  # Inexact loads and stores that name the same cells share a number.
    is_own_scalar: bool = False  # The cell exists, and no other thread can see it.


class Role(Enum):
    """Says what kind of op a statement is, as far as a schedule has to know."""

    __hash__ = object.__hash__  # The hash of `Enum` is written in Python, and is slow.

    COMPUTE = auto()  # It has no effect and cannot trap, so it may be repeated anywhere.
    LOAD = auto()
    STORE = auto()
    OTHER = auto()
    TERMINATOR = auto()  # It has to stay the last op of its block.
    # One of a loop's `iter_args` is a scalar buffer, with a statement for each access to it.
    INIT = auto()
    ARGUMENT = auto()
    UPDATE = auto()
    RESULT = auto()


class Statement(NamedTuple):
    """A statement is one op. Its value is `operation` of its operands and of what it reads."""

    number: int
    domain: IterationDomain
    operands: tuple[Operand, ...]
    role: Role
    operation: str = ""
    references: tuple[Reference, ...] = ()
    may_trap: bool = False
    may_not_return: bool = False
    is_free: bool = False  # It costs nothing at run time.
    # The cost model needs the rest: what the op gives or stores, and whether `fastmath` frees it.
    element_bytes: int | None = None
    lanes: int = 1
    may_reassociate: bool = False
    # For a store, the loads that one associative integer operator alone folds into its value. Each
    # is given by how many nodes it stands above the store, and by that operator.
    accumulates: tuple[tuple[int, str], ...] = ()


class CarriedValue(NamedTuple):
    """Holds the numbers of the four statements that stand for one of the `iter_args`."""

    init: int
    argument: int
    update: int
    result: int


class Loop(NamedTuple):
    """A loop has one variable. An `affine.parallel` with several is a perfect nest of loops."""

    number: int
    domain: IterationDomain
    operands: tuple[Operand, ...]  # Its bounds use these.
    lower: tuple[Expr, ...]
    upper: tuple[Expr, ...]  # The upper bounds are excluded.
    step: Expr
    body: tuple[int, ...]
    end: int  # This is one past the number of the last node inside.
    carried: tuple[CarriedValue, ...] = ()
    interval: Interval | None = None  # It holds all values of the variable.
    is_parallel: bool = False
    # It is an affine loop with exact bounds, which a schedule may take apart.
    is_affine: bool = True
    reduces: bool = False  # It combines what its terminator yields.
    continues_parent: bool = False  # It is a further variable of the op around it.
    # A root `affine.for` with semi-affine bounds has an iteration if none of these is negative.
    trip_test: tuple[Expr, ...] = ()

    @property
    def variable(self) -> Variable:
        return _variable_of(self.number)

    @property
    def cases(self) -> Cases:
        """Gives the constraints on the variable of an affine loop."""
        return shared_range_cases(self.variable.expr, self.lower, self.upper, self.step.const)

    @property
    def body_domain(self) -> IterationDomain:
        """Gives the iterations in which the body of an affine loop runs."""
        outer = self.domain
        variables, conditions = (*outer.variables, self.variable), (*outer.conditions, self.cases)
        return IterationDomain(variables, conditions, outer.is_exact)


class Branch(NamedTuple):
    """A branch is a conditional, or an op that runs its region once."""

    number: int
    domain: IterationDomain
    operands: tuple[Operand, ...]
    arms: tuple[tuple[int, ...], ...]
    end: int
    # Each arm has one. With None, a schedule has to keep the branch whole.
    conditions: tuple[Cases, ...] | None
    has_results: bool = False


Node = Statement | Loop | Branch


class BufferFacts(NamedTuple):
    """Holds what a scop knows of one of its buffers."""

    shape: Shape | None = None
    element_bytes: int | None = None
    # If each run of a statement gives a new buffer, this is that statement.
    allocation: int | None = None
    is_live: bool = True  # Something after the scop may read it.
    has_contents: bool = True  # Something before the scop may have written it.
    has_named_sizes: bool = False  # Each `?` of its shape is a value that an alloc can take.


class ParameterFacts(NamedTuple):
    """Says where new text may name a parameter, and which values it can have."""

    is_dim: bool = False
    is_symbol: bool = False
    is_subscript: bool = False  # MLIR cannot parse every `%r#1` between brackets.
    interval: Interval | None = None
    is_moderate: bool = False  # It lies far from the largest and the least index.


@dataclass(frozen=True, slots=True)
class Gap:
    """Says what the ops between the two roots of a scop allow."""

    is_passable: bool = True  # The roots can be brought together.
    # The ops in the gap write these buffers after the first root.
    overwritten: frozenset[int] = frozenset()


@dataclass(frozen=True)
class Scop:
    """Holds the nodes of one or two nests, which refer to each other by their numbers."""

    nodes: tuple[Node, ...]  # They are in the order in which one iteration runs them.
    roots: tuple[int, ...]
    buffers: tuple[BufferFacts, ...]
    parameters: tuple[ParameterFacts, ...] = ()
    context: tuple[Cases, ...] = ()  # All of this holds of the parameters.
    # These buffers may overlap. Each pair is listed both ways round.
    aliases: frozenset[tuple[int, int]] = frozenset()
    assumed_distinct: frozenset[tuple[int, int]] = frozenset()
    gap: Gap = Gap()
    is_general: bool = False  # Its last parameters stand for sizes, as `sizes` explains.

    @cached_property
    def _hash(self) -> int:
        return hash(tuple(getattr(self, field.name) for field in fields(self)))

    def __hash__(self) -> int:
        return self._hash

    def loop(self, number: int) -> Loop:
        node = self.nodes[number]
        assert isinstance(node, Loop)
        return node

    def statement(self, number: int) -> Statement:
        node = self.nodes[number]
        assert isinstance(node, Statement)
        return node

    def extent(self, number: int) -> range:
        """Returns the numbers of a node and of all that belongs to it."""
        node = self.nodes[number]
        if isinstance(node, Statement):
            return range(number, number + 1)
        carried = len(node.carried) if isinstance(node, Loop) else 0
        return range(number - carried, node.end + carried)

    def nodes_in(self, numbers: Sequence[int]) -> Iterator[Node]:
        return (self.nodes[inner] for number in numbers for inner in self.extent(number))

    def statements_in(self, numbers: Sequence[int]) -> list[Statement]:
        return [node for node in self.nodes_in(numbers) if isinstance(node, Statement)]

    def ancestors(self, number: int) -> list[Loop | Branch]:
        """Returns the loops and branches around a node, outermost first."""
        earlier = (node for node in self.nodes[:number] if not isinstance(node, Statement))
        return [node for node in earlier if number < node.end]

    def block_of(self, number: int) -> tuple[int, ...]:
        """Returns the numbers of the nodes that stand in one block with this one."""
        for parent in self.ancestors(number)[-1:]:
            blocks = [parent.body] if isinstance(parent, Loop) else parent.arms
            return next(block for block in blocks if block and number <= self.extent(block[-1])[-1])
        return self.roots

    def may_alias(self, first: int, second: int) -> bool:
        return first == second or (first, second) in self.aliases

    @cached_property
    def intervals(self) -> dict[Atom, Interval]:
        """Bounds the variables and the parameters, where constants do."""
        loops = (node for node in self.nodes if isinstance(node, Loop))
        known: dict[Atom, Interval] = {v.variable: v.interval for v in loops if v.interval}
        facts = enumerate(self.parameters)
        return known | {Parameter(k): each.interval for k, each in facts if each.interval}
