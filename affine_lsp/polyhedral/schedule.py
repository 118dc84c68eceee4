"""Defines a change of order or storage as a value. Building one proves and prints nothing.

A schedule is a tree of new loops with the user's own statements at its leaves. It says which
iteration of a statement runs when; bounds and guards follow from that.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from affine_lsp.ir.affine import Expr
from affine_lsp.ir.memory.domains import Cases
from affine_lsp.polyhedral.scop import Loop, Variable

Binding = tuple[tuple[Variable, Expr], ...]


class Accumulator(NamedTuple):
    """Holds a load and a later store of one cell, which a register replaces during their loop.

    Each is run twice. The copy outside the loop touches memory, and the one inside the register.
    """

    load: int
    store: int


class Run(NamedTuple):
    """Runs nodes of one block as they are, with all that is inside them.

    It runs for those values of the counters around it that `binding` takes into the nodes' domain
    and that satisfy `where`. A variable that is not bound has the value of the counter of its name.
    """

    nodes: tuple[int, ...]
    binding: Binding = ()
    where: tuple[Cases, ...] = ()
    without: frozenset[int] = frozenset()  # This copy leaves out these statements.
    # The run stands outside these innermost loops, and runs once for all their iterations, if any.
    free: tuple[Variable, ...] = ()
    accumulators: tuple[Accumulator, ...] = ()  # Those whose load or store is among the nodes.


class Header(NamedTuple):
    """A loop goes from the greatest of `lower`, by `step`, to below the least of `upper`."""

    lower: tuple[Expr, ...]
    upper: tuple[Expr, ...]
    step: int


class Band(NamedTuple):
    """A band is a loop that counts upwards through all values for which its body has work."""

    counter: Variable  # A loop's own variable brings that loop's name, attributes and comments.
    body: Schedule
    where: tuple[Cases, ...] = ()
    is_parallel: bool = False
    absorbs: tuple[int, ...] = ()  # These loops merge into this one, and leave it their attributes.
    keeps_header: bool = True  # The loop's own bounds stay, if they cover what has to run.
    is_separated: bool = False  # It is split wherever a guard in it would change.
    is_unrolled: bool = False  # Its body is written out once for each value.
    # An earlier step gave it this header, which stays if it covers what runs.
    header: Header | None = None


class Arms(NamedTuple):
    """Describes a branch that stays as it is written, with a new schedule for each of its arms."""

    branch: int
    arms: tuple[Schedule, ...]


Schedule = tuple[Run | Band | Arms, ...]


class Axis(NamedTuple):
    """An axis of a private buffer has `size` cells from `start`. One cell needs no start."""

    size: int
    start: Expr | None = None


class Storage(NamedTuple):
    """Gives each iteration of the band that has `counter` a private buffer in place of `buffer`."""

    buffer: int
    counter: Variable
    axes: tuple[Axis | None, ...]  # None keeps an axis whole.


class Change(NamedTuple):
    """A change is a new schedule, with any private buffers that it needs."""

    schedule: Schedule
    storage: tuple[Storage, ...] = ()


def run(
    nodes: Sequence[int],
    binding: Mapping[Variable, Expr] | None = None,
    where: Sequence[Cases] = (),
) -> Schedule:
    """Returns a schedule that runs the nodes, which is empty if there are none."""
    return (Run(tuple(nodes), tuple((binding or {}).items()), tuple(where)),) if nodes else ()


def band(loop: Loop, body: Schedule, where: Sequence[Cases] = ()) -> Schedule:
    """Returns a schedule of the loop with a new body."""
    return (Band(loop.variable, body, tuple(where), loop.is_parallel),)


def with_carried_values(
    loop: Loop, loops: Schedule, binding: Mapping[Variable, Expr] | None = None
) -> Schedule:
    """Puts the statements that start and end a loop's `iter_args` around its new loops."""
    inits = run([each.init for each in loop.carried], binding)
    return inits + loops + run([each.result for each in loop.carried], binding)


def walk(schedule: Schedule) -> Iterator[Run | Band | Arms]:
    """Yields each item of a schedule, and then all that is inside it."""
    for item in schedule:
        yield item
        if isinstance(item, Band):
            yield from walk(item.body)
        elif isinstance(item, Arms):
            yield from (inner for arm in item.arms for inner in walk(arm))
