"""Whether a loop is parallel, a reduction or serial."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import Enum, auto

from affine_lsp.ir.memo import memoized
from affine_lsp.ir.memory.access import Access
from affine_lsp.ir.memory.buffers import Buffer
from affine_lsp.ir.memory.domains import is_transparent
from affine_lsp.ir.op_table import facts_of
from affine_lsp.ir.ops import Loop, Op, Use, Value
from affine_lsp.polyhedral.analysis.dependences import (
    CarriedDependences,
    Dependence,
    carried_by,
)
from affine_lsp.polyhedral.analysis.privatization import Scratch, privatizable_buffers
from affine_lsp.polyhedral.budget import OutOfBudget


class Nature(Enum):
    PARALLEL = auto()
    REDUCTION = auto()
    SERIAL = auto()
    UNKNOWN = auto()


@dataclass(frozen=True, slots=True)
class Parallelism:
    nature: Nature  # of the loop as it is written
    dependence: Dependence | None = None  # the one to blame
    carried_value: Value | None = None  # or else one of the `iter_args`
    limit: str | None = None
    accumulators: tuple[Access | Value, ...] = ()  # of a reduction: stores and `iter_args`
    scratch: tuple[Scratch, ...] = ()
    if_private: "Parallelism | None" = None  # where making `scratch` private would free the loop


def has_iterations(op: Op) -> bool:
    return isinstance(op.data, Loop) and is_transparent(op)


def _combiner(start: Value, end: Use) -> str | None:
    """The one associative op through which a value goes, and nowhere else, to become `end`."""
    value, combiners = start, set[str]()
    while len(uses := value.uses) == 1 and uses[0] is not end:
        op = uses[0].op
        step = facts_of(op).accumulation
        if step is None or (step.operand is not None and op.uses[step.operand] is not uses[0]):
            return None
        if len(op.results) != 1 or op.results[0].span.start <= value.span.start:
            return None
        combiners.add(step.combiner)
        value = op.results[0]
    return combiners.pop() if len(uses) == 1 and len(combiners) == 1 else None


def _accumulating_stores(dependences: Iterable[Dependence]) -> list[Access] | None:
    """None unless their ends pair up, as the loads and stores of one kind of accumulation."""
    forms = {end.access.op: end.access for found in dependences for end in found.ends}
    if not all(access.is_transfer and not access.doubt for access in forms.values()):
        return None
    loads = [access for access in forms.values() if not access.writes and access.op.results]
    stores = [access for access in forms.values() if access.writes]
    combiners = {
        (load.op, store.op): combiner
        for load in loads
        for store in stores
        if load.buffer == store.buffer and load.cells == store.cells
        if (combiner := _combiner(load.op.results[0], store.op.uses[0]))
    }
    is_paired = {op for pair in combiners for op in pair} == forms.keys()
    return stores if is_paired and len(set(combiners.values())) == 1 else None


def _through_memory(carried: CarriedDependences, values: tuple[Value, ...]) -> Parallelism:
    """`values` are the `iter_args`, which all accumulate."""
    if carried.is_empty:
        nature = Nature.REDUCTION if values else Nature.PARALLEL
        return Parallelism(nature, carried_value=next(iter(values), None), accumulators=values)
    if not carried.proven:
        return Parallelism(
            Nature.UNKNOWN, next(iter(carried.dependences), None), limit=carried.limit
        )
    by_buffer: dict[Buffer, list[Dependence]] = {}
    for dependence in carried.dependences:
        by_buffer.setdefault(dependence.source.buffer, []).append(dependence)
    stores: list[Access] = []
    for dependences in by_buffer.values():
        if (own := _accumulating_stores(dependences)) is None:
            blamed = next((found for found in dependences if found.is_certain), carried.proven)
            return Parallelism(Nature.SERIAL, blamed)
        stores += own
    if not carried.is_complete:
        return Parallelism(Nature.SERIAL, carried.proven)
    stores.sort(key=lambda store: store.op.start)
    return Parallelism(Nature.REDUCTION, carried.proven, accumulators=(*values, *stores))


def _without_scratch(loop: Op, written: Parallelism, values: tuple[Value, ...]) -> Parallelism:
    """A scratch buffer is not to blame, since no value passes through it."""
    scratch = privatizable_buffers(loop)
    if not scratch:
        return written
    rest = _through_memory(carried_by(loop, [each.buffer for each in scratch]), values)
    if rest.nature is Nature.SERIAL:
        return replace(rest, scratch=scratch)
    return replace(written, scratch=scratch, if_private=rest)


@memoized
def parallelism_of(loop: Op) -> Parallelism:
    """For a loop that `has_iterations`."""
    assert isinstance(loop.data, Loop)
    values, last = tuple(loop.body.arguments[len(loop.data.dims) :]), loop.body.terminator
    yielded = last.uses if last else []
    for position, value in enumerate(values):
        if position >= len(yielded) or not _combiner(value, yielded[position]):
            return Parallelism(Nature.SERIAL, carried_value=value)
    written = _through_memory(carried_by(loop), values)
    if written.dependence and written.nature is not Nature.REDUCTION:
        with suppress(OutOfBudget):  # the loop is then still what it is as written
            return _without_scratch(loop, written, values)
    return written
