"""Where the fused nest can stand: after all that it needs, and before all that needs it."""

from collections.abc import Iterator
from dataclasses import dataclass

from affine_lsp.ir.memory.access_index import access_index_near
from affine_lsp.ir.memory.accesses import Access, accesses_in
from affine_lsp.ir.ops import Op, Value
from affine_lsp.ir.verifier.problems import has_problems
from affine_lsp.polyhedral.budget import OutOfBudget
from affine_lsp.polyhedral.conflicts import may_precede
from affine_lsp.transforms.fusion.pairs import Pair

MAX_DISPLACED = 64


@dataclass(frozen=True, slots=True)
class Edge:
    """Why `second` has to stay after `first`: a value, or two accesses."""

    first: Op
    second: Op
    cause: Value | tuple[Access, Access]


@dataclass(frozen=True, slots=True)
class Placement:
    displaced: tuple[Op, ...] = ()  # these need the producer, and move below the fused nest
    is_at_producer: bool = False


@dataclass(frozen=True, slots=True)
class Pinned:
    """A chain from the producer to the consumer: through other ops, or a result."""

    edges: tuple[Edge, ...]


def _memory_edges(first: Op, start: int, end: int, outer: int) -> Iterator[Edge]:
    seen: set[Op | None] = {None}
    for access in accesses_in(first):
        for other in access_index_near(access, first.start, end).between(access, start, end):
            if access.writes or other.writes:
                second = other.op.ancestor_in(first.block)
                if second and second not in seen and may_precede(access, other, outer):
                    seen.add(second)
                    yield Edge(first, second, (access, other))


def _value_edges(first: Op, end: int) -> Iterator[Edge]:
    for use in (use for result in first.results for use in result.uses):
        second = use.op.ancestor_in(first.block)
        if second and first.start < second.start < end:
            yield Edge(first, second, use.value)


def _needs_something_between(pair: Pair) -> bool:
    start, end, outer = pair.producer.end, pair.consumer.start, len(pair.outer)
    uses = (use for op in pair.consumer.walk() for use in op.uses)
    return any(start <= use.value.span.start < end for use in uses) or any(
        (access.writes or other.writes) and may_precede(other, access, outer)
        for access in pair.consumed
        for other in access_index_near(access, start, end).between(access, start, end)
    )


def placement_of(pair: Pair) -> Placement | Pinned:
    """For a fusion that removes the producer."""
    producer, consumer, outer = pair.producer, pair.consumer, len(pair.outer)
    chains: dict[Op, tuple[Edge, ...]] = {producer: ()}
    reached = [producer]
    for op in reached:
        end = consumer.start if op is producer else consumer.end
        for edge in (*_value_edges(op, consumer.end), *_memory_edges(op, op.end, end, outer)):
            if edge.second is consumer or has_problems(edge.second):
                return Pinned((*chains[op], edge))
            if edge.second not in chains:
                chains[edge.second] = (*chains[op], edge)
                reached.append(edge.second)
        if len(reached) > MAX_DISPLACED:
            raise OutOfBudget(f"more than {MAX_DISPLACED} ops in between need the first loop")
    if len(reached) > 1 and not consumer.results and not _needs_something_between(pair):
        return Placement(is_at_producer=True)
    return Placement(tuple(sorted(reached[1:], key=lambda op: op.start)))


def can_be_repeated(pair: Pair) -> bool:
    """Whether nothing between the loops writes what the producer reads or writes."""
    start, end, outer = pair.producer.end, pair.consumer.start, len(pair.outer)
    return not any(
        other.writes and may_precede(access, other, outer)
        for access in pair.produced
        for other in access_index_near(access, start, end).between(access, start, end)
    )
