"""Two loops of one block: which of their loops can take part, and what passes between them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from affine_lsp.ir.memo import Memo
from affine_lsp.ir.memory.accesses import Access, accesses_in
from affine_lsp.ir.memory.aliasing import may_alias
from affine_lsp.ir.memory.buffers import Buffer
from affine_lsp.ir.memory.domains import Level, body_domain, domain_of, is_transparent
from affine_lsp.ir.op_table import AFFINE_LOOPS, YIELDS, is_speculatable
from affine_lsp.ir.ops import Op, Value
from affine_lsp.polyhedral.conflicts import may_precede
from affine_lsp.polyhedral.dataflow import Dataflow
from affine_lsp.polyhedral.dependences import conflicting_pairs
from affine_lsp.polyhedral.relations import relation_of
from affine_lsp.syntax.tree import Unit

Link = tuple[Access, Access]  # in the producer, and in the consumer


def is_fusable_kind(op: Op) -> bool:
    return op.name in AFFINE_LOOPS and is_transparent(op) and bool(op.body.arguments)


def own_levels(loop: Op) -> tuple[Level, ...]:
    return tuple(level for level in body_domain(loop).levels if level.loop is loop)


def _is_exact(loop: Op) -> bool:
    return is_fusable_kind(loop) and body_domain(loop).opaque_control is not loop


def band_of(nest: Op) -> tuple[Level, ...]:
    """The perfectly nested loops from the outside in. Harmless ops may stand before each."""
    levels: list[Level] = []
    loop = nest
    while _is_exact(loop) and not (levels and loop.result_types):
        levels += own_levels(loop)
        ops = [op for op in loop.body.ops if op.name not in YIELDS]
        if loop.result_types or not ops or not all(map(is_speculatable, ops[:-1])):
            break
        loop = ops[-1]
    return tuple(levels)


@dataclass(frozen=True)
class PairKey:
    producer: Op
    consumer: Op
    explains: bool = True  # or else only a fusion that pays is of interest

    @property
    def memo(self) -> Memo:
        return self.consumer.memo

    @property
    def unit(self) -> Unit:
        return self.consumer.unit


@dataclass(eq=False)
class Pair:
    """The earlier loop is called the producer even where it produces nothing for the later."""

    producer: Op
    consumer: Op
    is_live: dict[Buffer, bool] = field(default_factory=dict)

    @cached_property
    def outer(self) -> tuple[Value, ...]:
        return tuple(domain_of(self.consumer).variables)

    @cached_property
    def produced(self) -> Sequence[Access]:
        return accesses_in(self.producer)

    @cached_property
    def consumed(self) -> Sequence[Access]:
        return accesses_in(self.consumer)

    @cached_property
    def flow(self) -> Dataflow:
        """Of the program as it is, shared by all the schedules that are tried."""
        return Dataflow(len(self.outer))

    @cached_property
    def conflicts(self) -> list[Link]:
        pairs = conflicting_pairs(self.produced, self.consumed)
        return [
            (a, b)
            for a, b in pairs
            if self.flow.ordered(relation_of(a), relation_of(b)) is not None
        ]

    @cached_property
    def aliased(self) -> set[Buffer]:
        """Those that the two nests may also reach under another name."""
        accesses = (*self.produced, *self.consumed)
        buffers = {access.buffer for access in accesses}
        return {
            buffer
            for written in {access.buffer for access in accesses if access.writes}
            for other in buffers
            if written != other and may_alias(written, other)
            for buffer in (written, other)
        }

    @cached_property
    def flows(self) -> list[Link]:
        return [
            (a, b)
            for a, b in self.conflicts
            if a.writes and not b.writes and a.buffer == b.buffer and a.memref
        ]

    @cached_property
    def shared(self) -> list[Link]:
        """Where both read one cell, or both write it."""
        exact = [access for access in self.consumed if not access.doubt]
        return [
            (a, b)
            for a in self.produced
            if not a.doubt
            for b in exact
            if (a.buffer, a.writes) == (b.buffer, b.writes) and may_precede(a, b, len(self.outer))
        ]

    @cached_property
    def producer_band(self) -> tuple[Level, ...]:
        return band_of(self.producer)

    @cached_property
    def consumer_band(self) -> tuple[Level, ...]:
        return band_of(self.consumer)

    @cached_property
    def hosts(self) -> tuple[Level, ...]:
        """The consumer's loops that the producer can be put into: those around all its takers."""
        takers = [b for _, b in self.flows or self.shared or self.conflicts]
        if not takers:
            return self.consumer_band
        levels = []
        for around in zip(*(access.domain.levels[len(self.outer) :] for access in takers)):
            loop = around[0].loop
            is_sure = body_domain(loop).opaque_control is domain_of(self.consumer).opaque_control
            if len(set(around)) > 1 or not is_fusable_kind(loop) or not is_sure:
                break
            levels.append(around[0])
        return tuple(levels)
