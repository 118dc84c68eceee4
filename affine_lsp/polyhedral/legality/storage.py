"""Checks that the subscripts into a private buffer stay inside it."""

from __future__ import annotations

from collections.abc import Sequence

from affine_lsp.polyhedral.budget import next_step
from affine_lsp.polyhedral.legality.copies import Copy
from affine_lsp.polyhedral.legality.verdicts import Fault, Violation, at_one_site
from affine_lsp.polyhedral.model.events import points_in
from affine_lsp.polyhedral.relations.footprints import (
    cells_by_iteration,
    is_one_subscript,
    subscripts_along,
)
from affine_lsp.polyhedral.schedule import Storage


def outside_storage(storage: Storage, copies: Sequence[Copy]) -> Violation | None:
    """Finds an event of the copies whose new subscripts would leave the private buffer."""
    first = copies[0]
    counters = first.place.counters_through(storage.counter)
    for position, axis in enumerate(storage.axes):
        if axis is None:
            continue
        next_step()
        if axis.start is None:
            cells = cells_by_iteration((copy.relation for copy in copies), len(counters))
            subscripts = subscripts_along(cells, position, counters, {})
            if axis.size != 1 or not is_one_subscript(subscripts):
                return at_one_site(Fault.OUTSIDE_STORAGE, first.old, first.origin.range())
            continue
        assert set(axis.start.variables()).isdisjoint(first.variables[len(counters) :])
        for copy in copies:
            subscript = copy.old.cells[position].substitute(copy.place.binding.get) - axis.start
            too_low, too_high = ((-subscript - 1, False),), ((subscript - axis.size, False),)
            events = points_in(copy.old.scop, copy.variables, copy.origin.domain())
            outside = events.where((too_low, too_high))
            if not outside.is_empty:
                return at_one_site(Fault.OUTSIDE_STORAGE, copy.old, outside.set.apply(copy.origin))
    return None
