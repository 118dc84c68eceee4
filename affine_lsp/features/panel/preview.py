"""What a change would do to a loop: its tiles, its new order, and the arrows that it flips."""

from collections.abc import Sequence
from dataclasses import dataclass

from affine_lsp.features.panel.nest import DRAWING, Drawing, axis_choices, deepest_in, nest_around
from affine_lsp.ir.memory.domains import Level, body_domain
from affine_lsp.ir.ops import Op
from affine_lsp.polyhedral.analysis.dependences import Dependence
from affine_lsp.polyhedral.budget import budget
from affine_lsp.polyhedral.model.extraction import ScopRegion
from affine_lsp.polyhedral.pictures.new_order import (
    NewOrder,
    flipped_pairs,
    new_order_of,
    ranks_and_tiles,
    starts_across_tiles,
)
from affine_lsp.polyhedral.pictures.windows import Arrow, arrows_of, direct_pairs, window_of
from affine_lsp.polyhedral.schedule import Change


@dataclass(frozen=True)
class Preview:
    drawing: Drawing
    flipped: frozenset[Arrow]
    ranks: Sequence[int]  # for each point, how many would start before it
    tiles: Sequence[int]  # for each point, the number of its tile


def _preview(
    order: NewOrder, levels: Sequence[Level], axes: Sequence[int], dependences: Sequence[Dependence]
) -> Preview | None:
    across = window_of(levels, axes, dependences, starts_across_tiles(order, levels, axes))
    if not (window := across or window_of(levels, axes, dependences)):
        return None
    arrows, flipped = list[Arrow](), list[Arrow]()
    for number, pairs in direct_pairs(window, dependences):
        dependence = dependences[number]
        if found := arrows_of(window, number, dependence, pairs):
            arrows += found
            late = flipped_pairs(order, window, dependence, pairs)
            flipped += arrows_of(window, number, dependence, late)
    placed = ranks_and_tiles(order, window)
    points, tiles = sorted(placed), sorted({tile for _, tile in placed.values()})
    drawn = sorted(arrow for arrow in arrows if arrow.source in placed and arrow.sink in placed)
    return Preview(
        Drawing(window, points, drawn),
        frozenset(flipped),
        [placed[point][0] for point in points],
        [tiles.index(placed[point][1]) for point in points],
    )


def _merit(preview: Preview, loop: Op) -> tuple[int, ...]:
    window, ranks = preview.drawing.window, dict(zip(preview.drawing.points, preview.ranks))
    # An arrow that flips because of a loop inside the points looks red for no reason.
    evident = [ranks.get(it.sink, 0) < ranks.get(it.source, 0) for it in preview.flipped]
    return (
        bool(evident),
        all(evident),
        len(window.axes),
        list(preview.ranks) != sorted(preview.ranks),
        len(set(preview.tiles)),
        window.levels[window.axes[0]].loop is loop,
        -window.axes[-1],
    )


def previews_of(loop: Op, region: ScopRegion, change: Change) -> list[Preview]:
    """Returns one for each choice of axes in `loop`, first that in which the change shows best."""
    nest, previews = nest_around(deepest_in(loop)), list[Preview]()
    order = new_order_of(region, change)
    levels = body_domain(deepest_in(loop)).levels
    for axes in axis_choices(levels, order.outer_depth, nest.dependences):
        with budget(DRAWING):
            preview = _preview(order, levels, axes, nest.dependences)
        previews += [preview] if preview and preview.drawing.points else []
    return sorted(previews, key=lambda preview: _merit(preview, loop), reverse=True)
