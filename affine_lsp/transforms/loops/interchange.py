"""Permutes the loops of a perfect band."""

from collections.abc import Sequence

from affine_lsp.polyhedral.schedule import Change, band, run
from affine_lsp.polyhedral.scop import Scop
from affine_lsp.transforms.loops.nesting import NotApplicable, require_band, runs_of


def interchange(scop: Scop, order: Sequence[int]) -> Change:
    """`order` lists the loops from the new outermost in, each by its depth in the band now."""
    levels = require_band(scop, len(order))
    if list(order) == sorted(order):
        raise NotApplicable("the loops are in that order already")
    schedule = run(levels[-1].loop.body)
    for depth in reversed(range(len(order))):
        # The ops between two loops stand where all the variables around them are first in scope.
        known = [k for k in range(len(order)) if set(range(k + 1)) <= set(order[: depth + 1])]
        preludes = [n for k in known if k >= order[depth] for n in levels[k].prelude]
        schedule = band(levels[order[depth]].loop, runs_of(scop, preludes) + schedule)
    return Change(schedule)
