"""Memory dependences, and what they say about loops."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Literal

import islpy as isl

from affine_lsp.ir.document import Document
from affine_lsp.ir.memo import memoized
from affine_lsp.ir.memory.access import Access, Doubt, are_apart
from affine_lsp.ir.memory.access_index import access_index_of
from affine_lsp.ir.memory.accesses import accesses_in, all_accesses
from affine_lsp.ir.memory.aliasing import may_alias
from affine_lsp.ir.memory.buffers import Buffer
from affine_lsp.ir.memory.domains import body_domain, domain_of
from affine_lsp.ir.memory.locating import during
from affine_lsp.ir.ops import Op
from affine_lsp.polyhedral.analysis.conflicts import by_depth, doubt_between, shared_depth
from affine_lsp.polyhedral.analysis.reachability import real_runs
from affine_lsp.polyhedral.analysis.relations import AccessRelation, relation_of
from affine_lsp.polyhedral.analysis.witnesses import Witness, witness_of
from affine_lsp.polyhedral.budget import OutOfBudget, Shared, budget, next_step, spend
from affine_lsp.polyhedral.sets.expressions import IN, OUT
from affine_lsp.polyhedral.sets.extremes import greatest, least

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
    during: Op | None = None  # the loop, if the question was about one run of a loop
    _real_pairs: Shared[isl.Map] = field(default_factory=Shared, init=False, compare=False)
    _distance: Shared[tuple[Range, ...]] = field(default_factory=Shared, init=False, compare=False)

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
    def rank(self) -> int:
        """Flow is the most telling kind, and output the least."""
        return ("flow", "anti", "output").index(self.kind)

    @property
    def doubt(self) -> Doubt | None:
        doubt = doubt_between(*self.ends)
        if doubt is not Doubt.CONTROL or self.during is None:
            return doubt
        # Whether the loop runs at all does not bear on what happens when it does.
        controls = (end.access.domain.opaque_control for end in self.ends)
        if any(control and self.during.contains(control) for control in controls):
            return doubt
        source, sink = self.ends
        differ = Doubt.ALIAS if self.source.buffer != self.sink.buffer else None
        return source.cell_doubt or sink.cell_doubt or differ

    @property
    def real_pairs(self) -> isl.Map:
        """Those of a possible run in which the two nests stay in bounds."""
        return self._real_pairs.get(self._find_real_pairs)

    def _find_real_pairs(self) -> isl.Map:
        params = self.ends[0].params | self.ends[1].params
        if not params:
            return self.pairs
        try:
            with budget():
                nests = dict.fromkeys((self.source.op.top, self.sink.op.top))
                return self.pairs.intersect_params(real_runs(params, nests).values)
        except OutOfBudget:
            return self.pairs  # an example says for which values it holds

    @property
    def is_certain(self) -> bool:
        return not self.doubt and not self.real_pairs.is_empty()

    def iterations(self) -> isl.Map:
        """The pairs, over the shared loops alone."""
        pairs, shared = self.pairs, self.shared
        for side in (IN, OUT):
            pairs = pairs.project_out(side, shared, pairs.dim(side) - shared)
        return pairs

    @property
    def distance(self) -> tuple[Range, ...]:
        return self._distance.get(self._find_distance)

    def _find_distance(self) -> tuple[Range, ...]:
        deltas = self.iterations().deltas()
        return tuple((least(deltas, k), greatest(deltas, k)) for k in range(self.shared))

    def witness(self) -> Witness:
        """Of a real run, if there is one."""
        real = self.real_pairs
        return witness_of(*self.ends, self.pairs if real.is_empty() else real)


def _forms(source: Access, sink: Access, outer: int) -> Iterator[tuple[Access, Access, range]]:
    """The two as they are within an iteration of some outer loops, and for how many those are."""
    shared = sum(a is b for a, b in zip(source.domain.variables, sink.domain.variables))
    fixed = range(min(outer, shared), shared + 1)
    if source.is_exact and sink.is_exact:
        yield source, sink, fixed
        return
    for forms, run in groupby(fixed, lambda k: (during(source, k), during(sink, k))):
        alike = list(run)
        yield *forms, range(alike[0], alike[-1] + 1)


def dependences_between(
    source: Access, sink: Access, outer: int = 0, loop: Op | None = None
) -> Iterator[Dependence]:
    """For two accesses whose buffers may alias. `loop` is taken to run, whatever guards it."""
    if not (source.writes or sink.writes):
        return
    # A dependence at one depth lies within an iteration of the loops above, whose values are fixed.
    for first, second, fixed in _forms(source, sink, outer):
        ends = relation_of(first), relation_of(second)
        for depth, pairs in by_depth(*ends, fixed.start):
            if depth - 1 in fixed:
                yield Dependence(source, sink, depth, pairs, ends, loop)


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
    """What a loop carries through memory."""

    dependences: tuple[Dependence, ...]  # those without doubt first, and among them flow first
    proven: Dependence | None = None  # the first that a real run has
    is_complete: bool = True
    limit: str | None = None  # the one that stopped the search, if any did

    @property
    def is_empty(self) -> bool:
        return not self.dependences and self.is_complete


_ENOUGH = 64


def carried_dependences(loop: Op, ignored: Collection[Buffer] = ()) -> Iterator[Dependence]:
    """In the order of the text."""
    accesses = [access for access in accesses_in(loop) if access.buffer not in ignored]
    outer, inner = len(domain_of(loop).levels), len(body_domain(loop).levels)
    for source, sink in conflicting_pairs(accesses, accesses):
        found = dependences_between(source, sink, outer, loop)
        yield from (each for each in found if each.depth <= inner)


def carried_without(loop: Op, ignored: Collection[Buffer]) -> Carried:
    """What the loop would carry if each iteration had its own copy of those buffers."""
    found, is_complete, limit = list[Dependence](), True, None
    try:
        with budget():
            for dependence in carried_dependences(loop, ignored):
                next_step()
                found.append(dependence)
                if len(found) > _ENOUGH and not dependence.doubt:
                    is_complete = False
                    break
    except OutOfBudget as error:
        is_complete, limit = False, str(error)
    found.sort(key=lambda dependence: (dependence.doubt is not None, dependence.rank))
    proven = next((dependence for dependence in found if dependence.is_certain), None)
    return Carried(tuple(found), proven, is_complete, limit)


@memoized
def carried_by(loop: Op) -> Carried:
    """For a loop that `is_transparent`."""
    return carried_without(loop, ())
