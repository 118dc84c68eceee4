"""Defines the access relation, which says what cells an access touches, and when.

An *event* is one run of an access. Where a run touches several cells, as a vector does, each of
them is an event of its own, told apart by a *lane*. An event's coordinates are therefore the
counters of the loops around the access, followed by its lanes.
"""

from __future__ import annotations

import sys
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field

import islpy as isl

from affine_lsp.ir.affine import Expr, variable
from affine_lsp.ir.memory.access import Lane
from affine_lsp.ir.memory.domains import Cases
from affine_lsp.polyhedral.budget import Shared


@dataclass(frozen=True, slots=True, eq=False)
class AccessRelation:
    """Maps the events of one access to cells, and places them in the order of a program.

    Every event is taken to happen and to touch its cell. A subclass may know less.
    """

    map: isl.Map
    buffer: Hashable
    loops: tuple[Hashable, ...]  # Two accesses are in the same loop if these are equal up to it.
    position: tuple[int, ...]  # It orders the accesses within one iteration.
    _text: Shared[str] = field(default_factory=Shared, init=False)

    @property
    def text(self) -> str:
        """Prints the map. Equal maps share their conflicts by it, even across edits."""
        return self._text.get(lambda: sys.intern(self.map.to_str()))

    @property
    def depth(self) -> int:
        return len(self.loops)

    @property
    def events(self) -> isl.Set:
        return self.map.domain()

    @property
    def has_known_cells(self) -> bool:
        """Tells whether each event touches its cell, rather than any one of several."""
        return True

    def runs_before(self, other: AccessRelation) -> bool:
        """Tells whether one iteration of the loops around both may run this, and then the other."""
        return self.position < other.position

    def comparable_depth(self, other: AccessRelation) -> int | None:
        """Returns how many outer counters two events must share for their cells to be compared.

        Any other two events may touch the same memory. None means that this holds of all pairs.
        """
        return 0 if self.buffer == other.buffer else None

    def certain_depth(self, other: AccessRelation) -> int | None:
        """Returns how many outer counters an event must share with one of `other` to be certain.

        That is 0 for an access whose events all happen, and None if `other` says nothing of it.
        """
        return 0


def lane_bounds(counts: Sequence[Expr]) -> Cases:
    """Returns the constraints that keep each lane from 0 to below its count."""
    bounds = []
    for axis, count in enumerate(counts):
        lane = variable(Lane(axis))
        bounds += [(lane, False), (count - lane - 1, False)]
    return (tuple(bounds),)


def shared_length(first: Sequence[Hashable], second: Sequence[Hashable]) -> int:
    """Returns the length of the prefix that two sequences have in common."""
    for length, (mine, theirs) in enumerate(zip(first, second)):
        if mine != theirs:
            return length
    return min(len(first), len(second))


def shared_depth(first: AccessRelation, second: AccessRelation) -> int:
    """Returns how many loops are around both accesses."""
    return shared_length(first.loops, second.loops)
