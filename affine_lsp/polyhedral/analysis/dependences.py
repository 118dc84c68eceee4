"""Finds the memory dependences between the accesses of a file, and those that a loop carries."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import groupby
from typing import Literal

import islpy as isl

from affine_lsp.ir.affine import Atom
from affine_lsp.ir.memory.access import Access, Doubt, Lane, are_apart
from affine_lsp.ir.memory.access_index import access_index_of
from affine_lsp.ir.memory.accesses import accesses_in
from affine_lsp.ir.memory.aliasing import may_alias
from affine_lsp.ir.memory.buffers import Buffer
from affine_lsp.ir.memory.domains import body_domain, domain_of
from affine_lsp.ir.memory.locating import during
from affine_lsp.ir.ops import Op
from affine_lsp.polyhedral.analysis.reachability import Runs, real_runs
from affine_lsp.polyhedral.analysis.witnesses import Witness, witness_of
from affine_lsp.polyhedral.budget import OutOfBudget, Shared, budget, next_step, spend
from affine_lsp.polyhedral.model.op_relations import (
    OpRelation,
    doubt_between,
    params_in,
    relation_of,
)
from affine_lsp.polyhedral.relations.access_relation import shared_depth, shared_length
from affine_lsp.polyhedral.relations.conflicts import (
    at_any_depth,
    conflicts_at,
    depths_in_order,
    outer_pairs,
    races,
    split_by_depth,
)
from affine_lsp.polyhedral.sets.extremes import greatest, least

Kind = Literal["flow", "anti", "output"]
DistanceRange = tuple[int | None, int | None]  # The least and the greatest; None is no bound.

# A loop's search ends at this many dependences, if one of them is free of doubt.
_MAX_COLLECTED = 64


def kind_of(source: Access, sink: Access) -> Kind:
    if not source.writes:
        return "anti"
    return "output" if sink.writes else "flow"


@dataclass(frozen=True)
class Dependence:
    """Holds the conflicts of one depth in which `source` runs before `sink`."""

    source: Access
    sink: Access
    # The carrying loop has this depth, counted from 1. It is `shared + 1` if no loop carries it.
    depth: int
    pairs: isl.Map
    # These are the relations of the two accesses, as they are at that depth.
    ends: tuple[OpRelation, OpRelation]
    during: Op | None = None  # If the question was about one run of a loop, this is that loop.
    _real_pairs: Shared[isl.Map] = field(default_factory=Shared, init=False, compare=False)
    _rests_on_computed_values: Shared[bool] = field(
        default_factory=Shared, init=False, compare=False
    )
    _distance: Shared[tuple[DistanceRange, ...]] = field(
        default_factory=Shared, init=False, compare=False
    )

    @property
    def kind(self) -> Kind:
        return kind_of(self.source, self.sink)

    @property
    def shared(self) -> int:
        """Counts the loops around both accesses."""
        return shared_depth(*self.ends)

    @property
    def carrier(self) -> Op | None:
        return self.source.domain.levels[self.depth - 1].loop if self.depth <= self.shared else None

    @property
    def rank(self) -> int:
        """Orders the kinds by how much they tell: flow comes first, and output last."""
        return ("flow", "anti", "output").index(self.kind)

    @property
    def doubt(self) -> Doubt | None:
        doubt = doubt_between(*self.ends)
        if doubt is not Doubt.CONTROL or self.during is None:
            return doubt
        # Whether the loop runs at all does not bear on what happens when it does.
        source, sink = (end.access for end in self.ends)
        controls = (source.domain.opaque_control, sink.domain.opaque_control)
        if any(control and self.during.contains(control) for control in controls):
            return doubt
        return source.doubt or sink.doubt or (Doubt.ALIAS if source.buffer != sink.buffer else None)

    @property
    def _nests(self) -> Collection[Op]:
        return dict.fromkeys((self.source.op.top, self.sink.op.top))

    @property
    def real_pairs(self) -> isl.Map:
        """Keeps the pairs of a run that is possible, and in which the two nests stay in bounds."""
        return self._real_pairs.get(self._find_real_pairs)

    def _find_real_pairs(self) -> isl.Map:
        params = params_in(self.ends)
        if not params:
            return self.pairs
        try:
            with budget():
                return self.pairs.intersect_params(real_runs(params, self._nests).values)
        except OutOfBudget:
            return self.pairs  # An example says for which values it holds.

    @property
    def offsets(self) -> set[Atom]:
        """Gives the symbols and the outer counters by which the subscripts of the two differ."""
        source, sink = (end.access for end in self.ends)
        outer = self.depth - 1
        inner = {*source.domain.variables[outer:], *sink.domain.variables[outer:]}
        return {
            atom
            for mine, theirs in zip(source.cells or (), sink.cells or ())
            if mine and theirs
            for atom in (mine - theirs).variables()
            if atom not in inner and not isinstance(atom, Lane)
        }

    @property
    def symbolic_offsets(self) -> set[Atom]:
        return self.offsets.difference(self.source.domain.variables)

    def is_inevitable(self, runs: Runs) -> bool:
        """Tells whether it exists in each of the runs that has the two accesses in this order.

        It then does not matter which values the constrained parameters really take.
        """
        outer = self.depth - 1
        every = isl.Map.from_domain_and_range(*(end.events for end in self.ends))
        ordered = at_any_depth(split_by_depth(every, self.shared, range(outer, self.depth)))
        kept = outer if runs.vary_in(self.source.op.top) else 0
        occasions = outer_pairs(ordered, kept).intersect_params(runs.values)
        return occasions.is_subset(outer_pairs(self.pairs, kept))

    @property
    def rests_on_computed_values(self) -> bool:
        """Tells whether the two meet only for some values, which no run is known to have together.

        The offsets `%i * %n` and `(%i - 1) * %n` are two symbols to isl, but are never 1 apart
        in a loop of `%n` iterations.
        """
        return self._rests_on_computed_values.get(self._find_rests_on_computed_values)

    def _find_rests_on_computed_values(self) -> bool:
        params = params_in(self.ends)
        levels = (*self.source.domain.levels, *self.sink.domain.levels)
        starts = {atom for level in levels for low in level.dim.lower for atom in low.variables()}
        if not params or (not self.offsets and starts.isdisjoint(params.values())):
            return False
        with suppress(OutOfBudget), budget():
            runs = real_runs(params, self._nests)
            # A computed size alone is taken to be large enough in some run.
            is_shifted = (
                self.symbolic_offsets
                or starts.intersection(runs.constrained)
                or (self.offsets and runs.vary_in(self.source.op.top))
            )
            return bool(runs.constrained and is_shifted) and not self.is_inevitable(runs)
        return True

    @property
    def is_certain(self) -> bool:
        return not (self.doubt or self.real_pairs.is_empty() or self.rests_on_computed_values)

    @property
    def distance(self) -> tuple[DistanceRange, ...]:
        """Bounds the sink's counter minus the source's, for each loop around both."""
        return self._distance.get(self._find_distance)

    def _find_distance(self) -> tuple[DistanceRange, ...]:
        deltas = outer_pairs(self.pairs, self.shared).deltas()
        return tuple((least(deltas, k), greatest(deltas, k)) for k in range(self.shared))

    def witness(self) -> Witness:
        """Returns one pair of events, of a real run if there is one."""
        real = self.real_pairs
        return witness_of(*self.ends, self.pairs if real.is_empty() else real)


def dependences_between(source: Access, sink: Access, outer: int = 0) -> Iterator[Dependence]:
    """Yields the dependences within one iteration of `outer` loops. The buffers must alias.

    A conflict of some depth lies within one iteration of the loops above it. What those loops load
    or compute is fixed there, so an access may be exact at that depth though it is not as a whole.
    """
    if not (source.writes or sink.writes):
        return
    shared = shared_length(source.domain.variables, sink.domain.variables)
    depths = range(min(outer, shared), shared + 1)
    for forms, group in groupby(depths, lambda k: (during(source, k), during(sink, k))):
        ends = (relation_of(forms[0]), relation_of(forms[1]))
        alike = list(group)
        end = min(alike[-1] + 1, depths_in_order(*ends).stop)
        if conflicts := conflicts_at(*ends, range(alike[0], end)):
            for depth, pairs in conflicts.by_depth:
                yield Dependence(source, sink, depth + 1, pairs, ends)


def carried_between(source: Access, sink: Access, loop: Op) -> Iterator[Dependence]:
    """Yields the dependences that the loop carries when it runs, whatever guards it."""
    for depth in range(len(domain_of(loop).levels), len(body_domain(loop).levels)):
        ends = relation_of(during(source, depth)), relation_of(during(sink, depth))
        if (pairs := races(*ends, depth)) is not None:
            yield Dependence(source, sink, depth + 1, pairs, ends, loop)


def possible_sinks(source: Access) -> Iterator[Access]:
    """Yields the accesses that may depend on `source`, in the order of the text."""
    levels = source.domain.levels
    start = levels[0].loop.start if levels else source.op.end
    return (s for s in access_index_of(source).after(source, start) if source.writes or s.writes)


def possible_sources(sink: Access) -> Iterator[Access]:
    """Yields the accesses on which `sink` may depend, the nearest first."""
    levels = sink.domain.levels
    end = levels[0].loop.end if levels else sink.op.start
    return (s for s in access_index_of(sink).before(sink, end) if sink.writes or s.writes)


def _conflicting_pairs(accesses: Sequence[Access]) -> Iterator[tuple[Access, Access]]:
    """Yields the pairs that hold a write, and that no quick test keeps apart."""
    by_buffer: dict[Buffer, list[Access]] = {}
    for access in accesses:
        by_buffer.setdefault(access.buffer, []).append(access)
    writes = {buffer: [each for each in own if each.writes] for buffer, own in by_buffer.items()}
    candidates: dict[tuple[Buffer, bool], list[Access]] = {}
    for source in accesses:
        key = source.buffer, source.writes
        if key not in candidates:
            sinks = by_buffer if source.writes else writes
            aliases = (b for b, own in sinks.items() if own and may_alias(source.buffer, b))
            candidates[key] = [sink for buffer in aliases for sink in sinks[buffer]]
        spend(len(candidates[key]))
        for sink in candidates[key]:
            if source.buffer != sink.buffer or not are_apart(source, sink):
                yield source, sink


def dependences_inside(op: Op) -> Iterator[Dependence]:
    """Yields the dependences among the accesses in `op`, during one run of it."""
    outer = len(domain_of(op).levels)
    for source, sink in _conflicting_pairs(accesses_in(op)):
        yield from dependences_between(source, sink, outer)


def carried_dependences(loop: Op, ignored: Collection[Buffer] = ()) -> Iterator[Dependence]:
    """Yields the dependences that the loop carries, in the order of the text."""
    accesses = [access for access in accesses_in(loop) if access.buffer not in ignored]
    for source, sink in _conflicting_pairs(accesses):
        yield from carried_between(source, sink, loop)


@dataclass(frozen=True)
class CarriedDependences:
    """Lists what a loop carries through memory, as far as the search went."""

    # Those without doubt come first, and among them the flow dependences.
    dependences: tuple[Dependence, ...]
    proven: Dependence | None = None  # This is the first one that a real run has.
    is_complete: bool = True
    limit: str | None = None  # This limit stopped the search, if any did.

    @property
    def is_empty(self) -> bool:
        return not self.dependences and self.is_complete


def carried_by(loop: Op, private: Collection[Buffer] = ()) -> CarriedDependences:
    """Returns what the loop would carry if each iteration had its own `private` buffers."""
    found: list[Dependence] = []
    is_complete, limit = True, None
    try:
        with budget():
            for dependence in carried_dependences(loop, private):
                next_step()
                found.append(dependence)
                if len(found) > _MAX_COLLECTED and not dependence.doubt:
                    is_complete = False
                    break
    except OutOfBudget as error:
        is_complete, limit = False, str(error)
    found.sort(key=lambda dependence: (dependence.doubt is not None, dependence.rank))
    proven = next((dependence for dependence in found if dependence.is_certain), None)
    return CarriedDependences(tuple(found), proven, is_complete, limit)
