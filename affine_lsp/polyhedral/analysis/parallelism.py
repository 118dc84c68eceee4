"""Decides whether a loop is parallel, a reduction or serial."""

from collections import Counter
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import Enum, auto

from affine_lsp.ir.memo import memoized
from affine_lsp.ir.memory.access import Access
from affine_lsp.ir.memory.buffers import Buffer
from affine_lsp.ir.memory.domains import is_transparent
from affine_lsp.ir.op_table import Trait, facts_of, has_trait
from affine_lsp.ir.ops import LoopData, Op, Use, Value
from affine_lsp.polyhedral.analysis.dependences import (
    Dependence,
    carried_by,
)
from affine_lsp.polyhedral.analysis.exits import ordering_exit
from affine_lsp.polyhedral.analysis.privatization import Scratch, privatizable_buffers
from affine_lsp.polyhedral.budget import OutOfBudget


class Nature(Enum):
    PARALLEL = auto()
    REDUCTION = auto()
    SERIAL = auto()
    UNKNOWN = auto()


@dataclass(frozen=True, slots=True)
class Parallelism:
    """Says whether a loop's iterations are independent, and what ties them if they are not."""

    nature: Nature  # It describes the loop as it is written.
    dependence: Dependence | None = None  # This dependence is to blame.
    carried_value: Value | None = None  # Or else this one of the `iter_args` is to blame.
    early_exit: Op | None = None  # Or else this op, which may not return, is to blame.
    limit: str | None = None
    # A reduction accumulates in these stores and `iter_args`.
    accumulators: tuple[Access | Value, ...] = ()
    scratch: tuple[Scratch, ...] = ()
    # It is set where making `scratch` private would free the loop.
    if_private: "Parallelism | None" = None


def has_iterations(op: Op) -> bool:
    return isinstance(op.data, LoopData) and is_transparent(op)


def _combiner(start: Value, end: Use) -> str | None:
    """Returns the associative op that turns a value into `end`, if it has no other use."""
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
    """Returns the stores, if the dependences are all those of one kind of accumulation."""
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
    # A store that takes in its cell twice, as in `x = x * x`, does not accumulate.
    is_paired = Counter(op for pair in combiners for op in pair) == Counter(forms.keys())
    return stores if is_paired and len(set(combiners.values())) == 1 else None


def _without_dependences(loop: Op, values: tuple[Value, ...]) -> Parallelism:
    """Judges a loop that carries nothing through memory. `values` are its `iter_args`."""
    if values:
        return Parallelism(Nature.REDUCTION, carried_value=values[0], accumulators=values)
    try:
        early_exit = None if has_trait(loop, Trait.CONCURRENT) else ordering_exit(loop)
    except OutOfBudget as error:
        return Parallelism(Nature.UNKNOWN, limit=str(error))
    return Parallelism(Nature.UNKNOWN if early_exit else Nature.PARALLEL, early_exit=early_exit)


def _judged(loop: Op, values: tuple[Value, ...], private: Collection[Buffer] = ()) -> Parallelism:
    """Judges a loop whose `iter_args`, the `values`, all accumulate."""
    carried = carried_by(loop, private)
    if carried.is_empty:
        return _without_dependences(loop, values)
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
    """Judges a loop again without its scratch buffers, through which no value passes."""
    scratch = privatizable_buffers(loop)
    if not scratch:
        return written
    rest = _judged(loop, values, [each.buffer for each in scratch])
    if rest.nature is Nature.SERIAL:
        return replace(rest, scratch=scratch)
    return replace(written, scratch=scratch, if_private=rest)


@memoized
def parallelism_of(loop: Op) -> Parallelism:
    """Returns the verdict on a loop that `has_iterations`."""
    assert isinstance(loop.data, LoopData)
    values, last = tuple(loop.body.arguments[len(loop.data.dims) :]), loop.body.terminator
    yielded = last.uses if last else []
    for position, value in enumerate(values):
        if position >= len(yielded) or not _combiner(value, yielded[position]):
            return Parallelism(Nature.SERIAL, carried_value=value)
    written = _judged(loop, values)
    if written.dependence and written.nature is not Nature.REDUCTION:
        with suppress(OutOfBudget):  # The loop is then still what it is as written.
            return _without_scratch(loop, written, values)
    return written
