"""Tells which loops of a scop's two nests can be fused, and what passes between the nests."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache, reduce
from operator import attrgetter, or_

from affine_lsp.polyhedral.budget import PROOF, budget
from affine_lsp.polyhedral.model.events import (
    Events,
    conflicts_in_order,
    events_of,
    references_in,
)
from affine_lsp.polyhedral.model.sizes import Sizes, generalized
from affine_lsp.polyhedral.probes import meeting_iterations, points_of_domain
from affine_lsp.polyhedral.scop import Branch, Loop, Node, Role, Scop, Statement
from affine_lsp.polyhedral.sets.points import Points

EventsPair = tuple[Events, Events]  # The first is in the producer, and the second in the consumer.


def _has_results(loop: Loop) -> bool:
    return bool(loop.carried) or loop.reduces


def band_of(scop: Scop, root: Loop) -> tuple[Loop, ...]:
    """Returns the perfectly nested loops from the outside in. Pure ops may stand before each."""
    band: list[Loop] = []
    node: Node = root
    while isinstance(node, Loop) and node.is_affine:
        if band and not node.continues_parent and (_has_results(node) or _has_results(root)):
            break
        band.append(node)
        if not node.body:
            break
        *before, node = [scop.nodes[number] for number in node.body]
        if not all(isinstance(each, Statement) and each.role is Role.COMPUTE for each in before):
            break
    return tuple(band)


@dataclass(frozen=True, eq=False)
class Nests:
    """Answers questions about the producer and the consumer in one scop, each only once."""

    scop: Scop

    @property
    def producer(self) -> Loop:
        return self.scop.loop(self.scop.roots[0])

    @property
    def consumer(self) -> Loop:
        return self.scop.loop(self.scop.roots[1])

    @cached_property
    def produced(self) -> list[Events]:
        return references_in(self.scop, self.scop.statements_in(self.scop.roots[:1]))

    @cached_property
    def consumed(self) -> list[Events]:
        return references_in(self.scop, self.scop.statements_in(self.scop.roots[1:]))

    @cached_property
    def general(self) -> tuple[Nests, Sizes] | None:
        """Gives the same nests for any sizes, which keep their answers for all pairs of this shape.

        Ask it inside a `budget`, so that its work is not charged to whoever comes first.
        """
        found = generalized(self.scop)
        return (_nests_of(found[0]), found[1]) if found else None

    def _from_general(self, pairs_of: Callable[[Nests], list[EventsPair]]) -> list[EventsPair]:
        assert self.general
        with budget(PROOF):
            pairs = pairs_of(self.general[0])
        return [(events_of(self.scop, a.site), events_of(self.scop, b.site)) for a, b in pairs]

    @cached_property
    def conflicts(self) -> list[EventsPair]:
        if self.general:
            return self._from_general(attrgetter("conflicts"))
        return [
            (a, b)
            for a in self.produced
            for b in self.consumed
            if a.reference.writes or b.reference.writes
            if self.scop.may_alias(a.reference.buffer, b.reference.buffer)
            if conflicts_in_order(a, b) is not None
        ]

    @cached_property
    def flows(self) -> list[EventsPair]:
        return [
            (a, b)
            for a, b in self.conflicts
            if a.reference.writes and not b.reference.writes
            if a.reference.buffer == b.reference.buffer and a.reference.is_named
        ]

    @cached_property
    def shared(self) -> list[EventsPair]:
        """Lists the pairs of sites in which both nests read one cell, or both write it."""
        if self.general:
            return self._from_general(attrgetter("shared"))
        return [
            (a, b)
            for a in self.produced
            for b in self.consumed
            if a.reference.buffer == b.reference.buffer and a.reference.writes == b.reference.writes
            if a.reference.is_exact
            and b.reference.is_exact
            and conflicts_in_order(a, b) is not None
        ]

    @cached_property
    def is_updated(self) -> bool:
        """Tells whether the consumer updates cells in place, which a repeated producer resets."""
        writes = {
            (events.reference.buffer, events.cells)
            for events in self.consumed
            if events.reference.writes
        }
        return any((sink.reference.buffer, sink.cells) in writes for _, sink in self.flows)

    @property
    def is_opaque(self) -> bool:
        """Tells whether the nests conflict in a way that no order of their iterations can help."""
        references = ((a.reference, b.reference) for a, b in self.conflicts)
        return any(a.buffer != b.buffer or not a.is_named for a, b in references)

    @cached_property
    def producer_band(self) -> tuple[Loop, ...]:
        return band_of(self.scop, self.producer)

    @cached_property
    def consumer_band(self) -> tuple[Loop, ...]:
        return band_of(self.scop, self.consumer)

    @cached_property
    def producer_points(self) -> Points:
        return self.points_in(self.producer_band[-1])

    def points_in(self, loop: Loop) -> Points:
        """Returns the iterations for which the loop's body runs."""
        return points_of_domain(self.scop, loop.body_domain)

    @cached_property
    def fused_loops(self) -> tuple[Loop, ...]:
        """Lists the consumer's loops that may take the producer in.

        They are those around all the accesses that depend on the producer.
        """
        dependents = [b for _, b in self.flows or self.shared or self.conflicts]
        if not dependents:
            return self.consumer_band
        fused_loops: list[Loop] = []
        for around in zip(
            *(self.scop.ancestors(dependent.site.statement) for dependent in dependents)
        ):
            node = around[0]
            is_exact = node.conditions is not None if isinstance(node, Branch) else node.is_affine
            if any(other is not node for other in around) or not is_exact:
                break
            if isinstance(node, Loop):
                if (
                    len(
                        {
                            dependent.statement.domain.variables[len(fused_loops)]
                            for dependent in dependents
                        }
                    )
                    > 1
                ):
                    break
                fused_loops.append(node)
        return tuple(fused_loops)

    def _meeting_iterations(self, pairs: list[EventsPair]) -> Points | None:
        """Pairs the iterations of the fused loops and of the producer in which the sites meet."""
        depths, fused_loop = (
            (len(self.producer_band), len(self.fused_loops)),
            self.fused_loops[-1].variable,
        )
        inside = [(a, b) for a, b in pairs if fused_loop in b.variables]
        return (
            reduce(or_, (meeting_iterations(a, b, depths) for a, b in inside)) if inside else None
        )

    @cached_property
    def needed(self) -> Points | None:
        """Pairs each iteration of the fused loops with those of the producer that it needs."""
        return self._meeting_iterations(self.flows or self.shared)

    @cached_property
    def conflicting(self) -> Points | None:
        """Pairs each iteration of the fused loops with the producer's that it must follow."""
        direct = [(a, b) for a, b in self.conflicts if a.reference.buffer == b.reference.buffer]
        return self._meeting_iterations(direct or self.shared)


_nests_of = lru_cache(maxsize=256)(Nests)
