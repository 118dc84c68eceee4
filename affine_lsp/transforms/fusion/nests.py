"""The two nests of a scop: which of their loops can take part, and what passes between them."""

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

EventsPair = tuple[Events, Events]  # in the producer, and in the consumer


def _has_results(loop: Loop) -> bool:
    return bool(loop.carried) or loop.reduces


def band_of(scop: Scop, root: Loop) -> tuple[Loop, ...]:
    """The perfectly nested loops from the outside in. Pure ops may stand before each."""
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
        """The same for any sizes, which keeps its answers for all pairs of this shape.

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
        """Where both read one cell, or both write it."""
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
        """Whether the consumer updates cells in place, which a repeated producer would reset."""
        writes = {
            (events.reference.buffer, events.cells)
            for events in self.consumed
            if events.reference.writes
        }
        return any((sink.reference.buffer, sink.cells) in writes for _, sink in self.flows)

    @property
    def is_opaque(self) -> bool:
        """Whether the nests conflict in a way that no order of their iterations can help."""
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
        """The iterations for which the loop's body runs."""
        return points_of_domain(self.scop, loop.body_domain)

    @cached_property
    def hosts(self) -> tuple[Loop, ...]:
        """The consumer's loops that the producer can be put into: those around all its takers."""
        takers = [b for _, b in self.flows or self.shared or self.conflicts]
        if not takers:
            return self.consumer_band
        hosts: list[Loop] = []
        for around in zip(*(self.scop.ancestors(taker.site.statement) for taker in takers)):
            node = around[0]
            is_exact = node.conditions is not None if isinstance(node, Branch) else node.is_affine
            if any(other is not node for other in around) or not is_exact:
                break
            if isinstance(node, Loop):
                if len({taker.statement.domain.variables[len(hosts)] for taker in takers}) > 1:
                    break
                hosts.append(node)
        return tuple(hosts)

    def _meetings(self, pairs: list[EventsPair]) -> Points | None:
        """Which iterations of the consumer's hosts meet which of the producer's band."""
        depths, host = (len(self.producer_band), len(self.hosts)), self.hosts[-1].variable
        hosted = [(a, b) for a, b in pairs if host in b.variables]
        return (
            reduce(or_, (meeting_iterations(a, b, depths) for a, b in hosted)) if hosted else None
        )

    @cached_property
    def needed(self) -> Points | None:
        return self._meetings(self.flows or self.shared)

    @cached_property
    def met(self) -> Points | None:
        direct = [(a, b) for a, b in self.conflicts if a.reference.buffer == b.reference.buffer]
        return self._meetings(direct or self.shared)


_nests_of = lru_cache(maxsize=256)(Nests)
