"""Brings two ops of one block together, so that a scop of the two can stand for all that moves.

Hundreds of nests may lie between them. Those are followed through the access index and never
become part of the scop, whose shape would then be unlike any other.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile

from affine_lsp.ir.memory.access import Access
from affine_lsp.ir.memory.access_index import access_index_near
from affine_lsp.ir.memory.accesses import accesses_in
from affine_lsp.ir.memory.buffers import Buffer
from affine_lsp.ir.memory.domains import domain_of
from affine_lsp.ir.memory.termination import may_not_return, may_trap
from affine_lsp.ir.ops import Op, Value
from affine_lsp.ir.verifier.problems import has_problems
from affine_lsp.polyhedral.budget import OutOfBudget
from affine_lsp.polyhedral.function.precedence import may_precede

MAX_DISPLACED = 64
TOO_FAR_APART = f"more than {MAX_DISPLACED} ops in between need the first loop"


@dataclass(frozen=True, slots=True)
class Edge:
    """Says why `second` has to stay after `first`.

    The cause is a value, two accesses, or an op in `first` that may not return.
    """

    first: Op
    second: Op
    cause: Value | tuple[Access, Access] | Op


@dataclass(frozen=True, slots=True)
class Gathering:
    """Says which ops have to move for the two to stand together."""

    displaced: tuple[Op, ...] = ()  # These need the first op, and move below the second.
    is_at_first: bool = False  # The second op moves up instead.


@dataclass(frozen=True, slots=True)
class Pinned:
    """Holds a chain of edges that keeps the two ops apart, through other ops or a result."""

    edges: tuple[Edge, ...]


def ops_between(first: Op, end: int) -> Iterator[Op]:
    return takewhile(lambda op: op.start < end, first.block.neighbours(first, 1))


def _conflicts_after(first: Op, end: int) -> Iterator[tuple[Access, Access]]:
    """Pairs each access of `first` with the later ones before `end` that may conflict with it."""
    for access in accesses_in(first):
        others = access_index_near(access, first.start, end).between(access, first.end, end)
        yield from ((access, other) for other in others if access.writes or other.writes)


def _memory_edges(first: Op, end: int) -> Iterator[Edge]:
    seen: set[Op | None] = {None}
    outer = len(domain_of(first).levels)
    for access, other in _conflicts_after(first, end):
        second = other.op.ancestor_in(first.block)
        if second and second not in seen and may_precede(access, other, outer):
            seen.add(second)
            yield Edge(first, second, (access, other))


def _value_edges(first: Op, end: int) -> Iterator[Edge]:
    for use in (use for result in first.results for use in result.uses):
        second = use.op.ancestor_in(first.block)
        if second and first.start < second.start < end:
            yield Edge(first, second, use.value)


def _may_end_badly(op: Op) -> bool:
    return any(may_trap(inner) or may_not_return(inner) for inner in op.walk())


def _exit_in(op: Op) -> Op | None:
    return next(filter(may_not_return, op.walk()), None)


def _exit_edges(first: Op, end: int) -> Iterator[Edge]:
    if cause := _exit_in(first):
        yield from (Edge(first, op, cause) for op in ops_between(first, end) if _may_end_badly(op))


def _can_rise(second: Op, first: Op) -> bool:
    """Tells whether `second` needs nothing that stands between the two."""
    start = first.end
    end = second.start
    outer = len(domain_of(first).levels)
    uses = (use for op in second.walk() for use in op.uses)
    if second.results or any(start <= use.value.span.start < end for use in uses):
        return False
    for access in accesses_in(second):
        for other in access_index_near(access, start, end).between(access, start, end):
            if (access.writes or other.writes) and may_precede(other, access, outer):
                return False
    return not (_may_end_badly(second) and any(map(_exit_in, ops_between(first, end))))


def gather(first: Op, second: Op) -> Gathering | Pinned:
    """Follows all that depends on `first`, to find how `second` can come to stand beside it."""
    chains: dict[Op, tuple[Edge, ...]] = {first: ()}
    reached = [first]
    for op in reached:
        end = second.start if op is first else second.end
        for edge in (*_value_edges(op, second.end), *_memory_edges(op, end), *_exit_edges(op, end)):
            if edge.second is second or has_problems(edge.second):
                return Pinned((*chains[op], edge))
            if edge.second not in chains:
                chains[edge.second] = (*chains[op], edge)
                reached.append(edge.second)
        if len(reached) > MAX_DISPLACED:
            raise OutOfBudget(TOO_FAR_APART)
    if len(reached) > 1 and _can_rise(second, first):
        return Gathering(is_at_first=True)
    return Gathering(tuple(sorted(reached[1:], key=lambda op: op.start)))


def overwritten_between(first: Op, second: Op) -> set[Buffer]:
    """Returns the buffers of which an op in between may write a cell that `first` touches."""
    outer, buffers = len(domain_of(first).levels), set[Buffer]()
    for access, other in _conflicts_after(first, second.start):
        if other.writes and access.buffer not in buffers and may_precede(access, other, outer):
            buffers.add(access.buffer)
    return buffers
