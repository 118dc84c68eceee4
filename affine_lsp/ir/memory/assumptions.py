"""Records what a proof takes on trust under `assume-distinct-arguments`."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from affine_lsp.ir.memory.access import Access
from affine_lsp.ir.memory.aliasing import is_assumed_distinct
from affine_lsp.ir.memory.buffers import Buffer, Origin, roots_of
from affine_lsp.ir.memory.locating import has_assumed_layout


@dataclass(frozen=True, slots=True)
class Assumptions:
    """Holds a proof's assumptions. It is false if there are none, and `|` joins two."""

    distinct: tuple[tuple[Buffer, Buffer], ...] = ()  # These arguments or globals do not overlap.
    # The `?` strides of these arguments give no two subscripts the same cell.
    injective: tuple[Buffer, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.distinct or self.injective)

    def __or__(self, other: Assumptions) -> Assumptions:
        if not other:
            return self
        injective = tuple(dict.fromkeys(self.injective + other.injective))
        return Assumptions(_unordered(self.distinct + other.distinct), injective)


NO_ASSUMPTIONS = Assumptions()


def _unordered(pairs: Iterable[tuple[Buffer, Buffer]]) -> tuple[tuple[Buffer, Buffer], ...]:
    first_seen: dict[frozenset[Buffer], tuple[Buffer, Buffer]] = {}
    for pair in pairs:
        first_seen.setdefault(frozenset(pair), pair)
    return tuple(first_seen.values())


def _outside_roots(accesses: Iterable[Access]) -> dict[Buffer, bool]:
    """Maps each argument or global that the accesses may touch to whether it is written."""
    roots: dict[Buffer, bool] = {}
    for buffer, writes in dict.fromkeys((access.buffer, access.writes) for access in accesses):
        if buffer.origin is Origin.LOCAL:
            continue
        for root in sorted(roots_of(buffer), key=lambda root: root.name):
            if root.origin in (Origin.ARGUMENT, Origin.GLOBAL):
                roots[root] = writes or roots.get(root, False)
    return roots


def assumptions_between(accesses: Iterable[Access], others: Iterable[Access]) -> Assumptions:
    """Returns all that was assumed in finding the dependences between the two groups."""
    if not (mine := _outside_roots(accesses)):
        return NO_ASSUMPTIONS
    theirs = _outside_roots(others)
    pairs = [
        (own, other)
        for other, is_written in theirs.items()
        for own, writes in mine.items()
        if writes or is_written
    ]
    distinct = _unordered(pair for pair in pairs if is_assumed_distinct(*pair))
    injective = tuple(own for own, other in pairs if own == other and has_assumed_layout(own))
    return Assumptions(distinct, injective)
