"""Whether the subscripts into a private buffer stay inside it."""

from __future__ import annotations

from collections.abc import Sequence

from affine_lsp.polyhedral.budget import next_step
from affine_lsp.polyhedral.legality.events import (
    Copy,
    cells_by_iteration,
    line_along,
    points_in,
)
from affine_lsp.polyhedral.legality.verdicts import (
    Fault,
    Violation,
    at_one_site,
)
from affine_lsp.polyhedral.schedule import Storage


def outside_storage(storage: Storage, copies: Sequence[Copy]) -> Violation | None:
    """An event whose new subscripts would leave the private buffer."""
    counters = copies[0].place.counters
    counters = counters[: counters.index(storage.counter) + 1]
    for axis, window in enumerate(storage.axes):
        if window is None:
            continue
        next_step()
        if window.start is None:
            if (
                window.size != 1
                or not line_along(
                    cells_by_iteration(copies, len(counters)), axis
                ).is_single_valued()
            ):
                return at_one_site(Fault.OUTSIDE_STORAGE, copies[0].old, copies[0].origin.range())
            continue
        assert not set(window.start.variables()) & set(copies[0].variables[len(counters) :])
        for copy in copies:
            subscript = copy.old.cells[axis].substitute(copy.place.binding.get) - window.start
            events = points_in(copy.old.scop, copy.variables, copy.origin.domain())
            outside = events.where(
                (((-subscript - 1, False),), ((subscript - window.size, False),))
            )
            if not outside.is_empty:
                return at_one_site(Fault.OUTSIDE_STORAGE, copy.old, outside.set.apply(copy.origin))
    return None
