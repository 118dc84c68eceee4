"""Describes what a run computes with.

An integer is a Python `int`, always as a signed number, so the `true` of an `i1` is -1. A float is
a Python `float` that has been rounded to its type. A vector is a tuple of its lanes, row by row.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any

from affine_lsp.ir.ops import Op, Value

Number = int | float
# A number, an `Indefinite`, a `Traced`, a tuple of those, or the `View` of a memref.
Datum = Any
# The loops that are running: the iteration of those further out, a counter, and its value.
Iteration = tuple["Iteration", Value, int] | None


class Cause(Enum):
    """Says why a value is no number. When two meet in an op, the later one in this list is kept."""

    UNINITIALIZED = auto()
    POISON = auto()
    NOT_MODELLED = auto()


@dataclass(frozen=True, slots=True)
class Indefinite:
    """A run knows nothing of this value, and therefore never compares it."""

    cause: Cause
    op: Op | None = None  # It gave the value.


UNINITIALIZED = Indefinite(Cause.UNINITIALIZED)
UNKNOWN = Indefinite(Cause.NOT_MODELLED)


@dataclass(frozen=True, slots=True)
class Cell:
    name: str
    subscripts: tuple[int, ...] | None = None  # It is None for a value that is not in a memref.


@dataclass(frozen=True)
class Step:
    """Describes one run of an op."""

    op: Op
    iteration: dict[str, int] = field(default_factory=dict)
    cell: Cell | None = None


class Role(Enum):
    COMPUTED = auto()
    LOADED = auto()  # It came from a cell, or from an argument of a loop's body.
    STORED = auto()  # It was stored, or handed on to the next iteration.
    INPUT = auto()  # It was in a cell on entry.
    ARGUMENT = auto()
    UNDEFINED = auto()  # It stands in for poison, or for a cell that nothing has written.


@dataclass(slots=True, eq=False, repr=False)
class Traced:
    """Describes a number with its history.

    A load or a store has the value that it moves as its operand.
    """

    number: Number
    role: Role
    op: Op | None = None
    iteration: Iteration = None
    operands: tuple[Datum, ...] = ()
    name: str = ""  # This names the memref or the argument.
    subscripts: tuple[int, ...] | None = None
    slack: float = 0.0  # Another library or order of a sum could give a number this far away.

    @property
    def step(self) -> Step | None:
        cell = Cell(self.name, self.subscripts) if self.name else None
        return step_at(self.op, self.iteration, cell) if self.op else None


def counters_in(iteration: Iteration) -> Iterator[tuple[Value, int]]:
    """Yields them from the outermost loop inwards."""
    if iteration:
        outer, counter, number = iteration
        yield from counters_in(outer)
        yield counter, number


def step_at(op: Op, iteration: Iteration, cell: Cell | None = None) -> Step:
    return Step(op, {counter.spelling: n for counter, n in counters_in(iteration)}, cell)


def history_of(datum: Datum) -> Iterator[Traced]:
    """Yields every value that has gone into this one."""
    pending, seen = [datum], set[Traced]()
    while pending:
        value = pending.pop()
        if type(value) is Traced and value not in seen:
            seen.add(value)
            pending += value.operands
            yield value


def untraced(datum: Datum) -> Datum:
    return datum.number if type(datum) is Traced else datum


def slack_of(datum: Datum) -> float:
    return datum.slack if type(datum) is Traced else 0.0


def lanes_of(datum: Datum, count: int) -> tuple[Datum, ...]:
    """A scalar, or a vector that is unknown as a whole, is repeated."""
    return datum if type(datum) is tuple else (datum,) * count
