"""Gives threads the tiles of a nest in which every loop carries a dependence.

A tile needs only those above it and to its left, so all tiles on one diagonal can run at once.
"""

from contextlib import suppress

from affine_lsp.polyhedral.scop import Loop, Scop
from affine_lsp.transforms.search.focus import Focus, costly_focuses
from affine_lsp.transforms.steps.interchange import INTERCHANGE, SWAP
from affine_lsp.transforms.steps.nesting import perfect_band
from affine_lsp.transforms.steps.parallelize import PARALLELIZE
from affine_lsp.transforms.steps.plans import PLANNING_ERRORS, Plan
from affine_lsp.transforms.steps.skew import SKEW
from affine_lsp.transforms.steps.tile import TILE

_TILE_SIDE = 128  # In values of the loop's variable, whatever its step.
_MIN_TILES = 6  # Along each side. The first and the last diagonals leave threads idle.
_SKEWS = (0, 1, 2)


def _is_worth_tiling(focus: Focus, level: int) -> bool:
    pair = list(zip(focus.loops, focus.outlines))[level - 1 : level + 1]
    return len(perfect_band(focus.plan.scop, focus.loops[level])) > 1 and all(
        outline.trips * loop.step.const >= _MIN_TILES * _TILE_SIDE and _tile_size(loop) > 1
        for loop, outline in pair
    )


def _tile_size(loop: Loop) -> int:
    return _TILE_SIDE // loop.step.const


def _by_diagonals(focus: Focus, level: int, skew: int) -> Focus:
    outer, inner = focus.loops[level], focus.loops[level - 1]
    side = _tile_size(outer) * outer.step.const  # Skewing the tiles needs square ones.
    skewed = focus.then(level, SKEW(skew)) if skew else focus
    tiled = skewed.then(level, TILE((_tile_size(outer), max(side // inner.step.const, 1))))
    tiles = level + 2
    diagonals = tiled.then(tiles, SKEW(1)).then(tiles, INTERCHANGE(SWAP))
    return diagonals.then(tiles - 1, PARALLELIZE(None))


def wavefront_plan(scop: Scop) -> Plan | None:
    """Returns a proven plan for the costliest loops of the nest, if there is one."""
    for focus in costly_focuses(scop)[:1]:
        levels = [k for k in range(len(focus.loops) - 1, 0, -1) if _is_worth_tiling(focus, k)]
        for level, skew in ((level, skew) for level in levels for skew in _SKEWS):
            with suppress(*PLANNING_ERRORS):
                if (plan := _by_diagonals(focus, level, skew).plan).is_proven:
                    return plan
    return None
