"""Memory dependences, and what they say about loops."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Literal

import islpy as isl

from affine_lsp.ir.document import Document
from affine_lsp.ir.memo import memoized
from affine_lsp.ir.memory.access_index import access_index_of
from affine_lsp.ir.memory.accesses import (
    Access,
    Doubt,
    accesses_in,
    all_accesses,
    are_apart,
    during,
)
from affine_lsp.ir.memory.aliasing import may_alias
from affine_lsp.ir.memory.buffers import Buffer
from affine_lsp.ir.memory.domains import body_domain, domain_of
from affine_lsp.ir.ops import Op, Value
from affine_lsp.polyhedral.budget import OutOfBudget, budget, next_step, spend
from affine_lsp.polyhedral.conflicts import by_depth, doubt_between, shared_depth
from affine_lsp.polyhedral.expressions import IN, OUT, PARAM, to_int
from affine_lsp.polyhedral.relations import AccessRelation, relation_of
from affine_lsp.polyhedral.witnesses import Witness, witness_of

Kind = Literal["flow", "anti", "output"]
Range = tuple[int | None, int | None]


def kind_of(source: Access, sink: Access) -> Kind:
    return "anti" if not source.writes else "output" if sink.writes else "flow"


@dataclass(frozen=True)
class Dependence:
    source: Access
    sink: Access
    depth: int  # of the loop that carries it, from 1; one more than `shared` for none
    pairs: isl.Map
    ends: tuple[AccessRelation, AccessRelation]  # of the two, as they are at that depth

    @property
    def kind(self) -> Kind:
        return kind_of(self.source, self.sink)

    @property
    def shared(self) -> int:
        return shared_depth(*self.ends)

    @property
    def carrier(self) -> Op | None:
        return self.source.domain.levels[self.depth - 1].loop if self.depth <= self.shared else None

    @property
    def doubt(self) -> Doubt | None:
        return doubt_between(*self.ends)

    @property
    def is_unavoidable(self) -> bool:
        """Whether it is certain, and for large sizes does not hang on the value of a symbol."""
        source, sink = (end.access for end in self.ends)
        return not self.doubt and not any(
            isinstance(atom, Value) and atom not in access.domain.variables
            for access, other in ((source, sink), (sink, source))
            for mine, theirs in zip(access.cells or (), other.cells or ())
            if mine and theirs
            for atom in (mine - theirs).variables()
            if atom not in other.domain.variables
        )

    def iterations(self) -> isl.Map:
        """The pairs, over the shared loops alone."""
        pairs, shared = self.pairs, self.shared
        for side in (IN, OUT):
            pairs = pairs.project_out(side, shared, pairs.dim(side) - shared)
        return pairs

    @cached_property
    def distance(self) -> tuple[Range, ...]:
        deltas = self.iterations().deltas()
        deltas = deltas.project_out(PARAM, 0, deltas.dim(PARAM))
        ends = ((deltas.dim_min_val(k), deltas.dim_max_val(k)) for k in range(self.shared))
        return tuple((_finite(low), _finite(high)) for low, high in ends)

    def witness(self) -> Witness:
        return witness_of(*self.ends, self.pairs)


def _finite(value: isl.Val) -> int | None:
    return to_int(value) if value.is_int() else None


def dependences_between(source: Access, sink: Access, outer: int = 0) -> Iterator[Dependence]:
    """For two accesses whose buffers may alias."""
    if not (source.writes or sink.writes):
        return
    # A dependence at one depth lies within an iteration of the loops above, whose values are fixed.
    shared = sum(a is b for a, b in zip(source.domain.variables, sink.domain.variables))
    levels = range(min(outer, shared), shared + 1)
    for forms, run in groupby(levels, lambda k: (during(source, k), during(sink, k))):
        above, ends = list(run), (relation_of(forms[0]), relation_of(forms[1]))
        for depth, pairs in by_depth(*ends, above[0]):
            if depth <= above[-1] + 1:
                yield Dependence(source, sink, depth, pairs, ends)


def possible_sinks(source: Access) -> Iterator[Access]:
    levels = source.domain.levels
    start = levels[0].loop.start if levels else source.op.end
    return (s for s in access_index_of(source).after(source, start) if source.writes or s.writes)


def possible_sources(sink: Access) -> Iterator[Access]:
    """Nearest first."""
    levels = sink.domain.levels
    end = levels[0].loop.end if levels else sink.op.start
    return (s for s in access_index_of(sink).before(sink, end) if sink.writes or s.writes)


def dependences_in(document: Document) -> Iterator[Dependence]:
    for top in document.nests():
        for source in all_accesses(top):
            for sink in possible_sinks(source):
                with budget():
                    found = list(dependences_between(source, sink))
                yield from found


def conflicting_pairs(
    sources: Sequence[Access], sinks: Sequence[Access]
) -> Iterator[tuple[Access, Access]]:
    """The pairs, one of them a write, that nothing quick keeps apart."""
    groups: dict[Buffer, list[Access]] = {}
    for sink in sinks:
        groups.setdefault(sink.buffer, []).append(sink)
    written = {buffer: [s for s in group if s.writes] for buffer, group in groups.items()}
    candidates: dict[tuple[Buffer, bool], list[Access]] = {}
    for source in sources:
        key = source.buffer, source.writes
        if key not in candidates:
            pool = groups if source.writes else written
            candidates[key] = [
                sink
                for buffer, group in pool.items()
                if group and may_alias(source.buffer, buffer)
                for sink in group
            ]
        spend(len(candidates[key]))
        for sink in candidates[key]:
            if source.buffer != sink.buffer or not are_apart(source, sink):
                yield source, sink


def dependences_inside(op: Op) -> Iterator[Dependence]:
    """Among the accesses in `op`, during one run of it."""
    accesses, outer = accesses_in(op), len(domain_of(op).levels)
    for source, sink in conflicting_pairs(accesses, accesses):
        yield from dependences_between(source, sink, outer)


@dataclass(frozen=True)
class Carried:
    """What a loop carries through memory. With a `limit`, the list may lack some."""

    dependences: tuple[Dependence, ...]  # proven ones first, and among them flow first
    limit: str | None = None

    @property
    def proven(self) -> Dependence | None:
        return next((found for found in self.dependences[:1] if not found.doubt), None)

    @property
    def is_empty(self) -> bool:
        return not self.dependences and not self.limit


_ENOUGH = 24


def carried_dependences(loop: Op) -> Iterator[Dependence]:
    """In the order of the text."""
    accesses = accesses_in(loop)
    outer, inner = len(domain_of(loop).levels), len(body_domain(loop).levels)
    for source, sink in conflicting_pairs(accesses, accesses):
        yield from (d for d in dependences_between(source, sink, outer) if d.depth <= inner)


@memoized
def carried_by(loop: Op) -> Carried:
    """For a loop that `is_transparent`."""
    found, limit = list[Dependence](), None
    try:
        with budget():
            for dependence in carried_dependences(loop):
                next_step()
                found.append(dependence)
                if len(found) > _ENOUGH and not dependence.doubt:
                    limit = "enough dependences were found"
                    break
    except OutOfBudget as error:
        limit = str(error)
    found.sort(key=lambda d: (d.doubt is not None, ("flow", "anti", "output").index(d.kind)))
    return Carried(tuple(found), limit)
