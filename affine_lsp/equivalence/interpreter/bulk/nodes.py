"""Describes a nest with constant bounds, as loops over statements on variables and memory."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass

from affine_lsp.equivalence.interpreter.bulk.arrays import ArrayFunction
from affine_lsp.equivalence.interpreter.memory import View
from affine_lsp.ir.affine import Expr
from affine_lsp.ir.ops import Op, Value

Variable = Hashable  # Most are SSA values.


@dataclass(frozen=True, slots=True, eq=False)
class Counter:
    """As an atom of an expression it counts a loop's iterations from 0."""

    depth: int
    values: range
    variable: Value | None = None


@dataclass(frozen=True, slots=True)
class Load:
    target: Variable
    view: View
    address: Expr  # It is linear in the counters, and always in bounds.
    op: Op


@dataclass(frozen=True, slots=True)
class Store:
    source: Variable
    view: View
    address: Expr


@dataclass(frozen=True, slots=True)
class Gather:
    """Describes a load at subscripts that are data, or are not linear."""

    target: Variable
    view: View
    subscripts: tuple[Variable, ...]
    op: Op


@dataclass(frozen=True, slots=True)
class Compute:
    target: Variable
    function: ArrayFunction
    operands: tuple[Variable, ...]


@dataclass(frozen=True, slots=True)
class Index:
    target: Variable
    expr: Expr  # Its variables are the counters.


@dataclass(frozen=True, slots=True)
class Move:
    target: Variable
    source: Variable


@dataclass(frozen=True, slots=True)
class Fold:
    """Takes a term of every iteration of the loop around it into a total, one after another."""

    target: Variable
    function: ArrayFunction
    source: Variable


@dataclass(frozen=True, slots=True)
class Loop:
    counter: Counter
    nodes: Sequence[Node]
    width: int = 1  # So many iterations run at once.


Node = Load | Store | Gather | Compute | Index | Move | Fold | Loop


def statements_in(nodes: Sequence[Node]) -> Iterator[Node]:
    """Yields all but the loops, in the order of the text."""
    for node in nodes:
        if isinstance(node, Loop):
            yield from statements_in(node.nodes)
        else:
            yield node


def read_by(node: Node) -> tuple[Variable, ...]:
    if isinstance(node, Store | Move):
        return (node.source,)
    if isinstance(node, Fold):
        return (node.target, node.source)
    if isinstance(node, Gather):
        return node.subscripts
    return node.operands if isinstance(node, Compute) else ()


def written_by(node: Node) -> tuple[Variable, ...]:
    return () if isinstance(node, Store | Loop) else (node.target,)
