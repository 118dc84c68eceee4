"""What a change would do to a loop: its tiles, its new order, and the arrows that it flips."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

from affine_lsp.features.panel.nest import DRAWING, Drawing, deepest_in, is_drawable
from affine_lsp.ir.memory.control import trip_count
from affine_lsp.ir.memory.domains import Level, body_domain
from affine_lsp.ir.ops import Op
from affine_lsp.polyhedral.analysis.dependences import Dependence
from affine_lsp.polyhedral.analysis.examples import witness_in
from affine_lsp.polyhedral.budget import budget
from affine_lsp.polyhedral.legality.verdicts import Violation
from affine_lsp.polyhedral.pictures.arrows import Arrow, arrows_of, direct_pairs, narrowed_to
from affine_lsp.polyhedral.pictures.new_order import (
    NewOrder,
    flipped_pairs,
    ranks_and_tiles,
    starts_across_tiles,
)
from affine_lsp.polyhedral.pictures.windows import Window, window_of

MAX_AXES = 5


@dataclass(frozen=True)
class Preview:
    drawing: Drawing
    flipped: frozenset[Arrow]
    ranks: Sequence[int]  # For each point, this many others would start before it.
    tiles: Sequence[int]  # For each point, this is the number of its tile.


def _axis_choices(
    levels: Sequence[Level], first: int, dependences: Sequence[Dependence]
) -> Iterator[tuple[int, ...]]:
    """Yields the depths of the one or two loops of each drawing, from `first` inwards."""
    known = [k for k in range(first, len(levels)) if is_drawable(levels[k])]
    carrying = {dependence.depth - 1 for dependence in dependences if dependence.carrier}
    moving = [k for k in known if trip_count(levels[k].dim) != 1]
    axes = sorted(sorted(moving or known, key=lambda k: (k in carrying, k))[-MAX_AXES:])
    yield from combinations(axes, 2)
    # Between two loops inside one, a dependence shows only along that one.
    between = {d.depth - 1 for d in dependences if d.depth == d.shared < len(levels)}
    yield from ((k,) for k in axes if k in between or len(axes) == 1)


def _preview(order: NewOrder, window: Window, dependences: Sequence[Dependence]) -> Preview:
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
        frozenset(flipped).intersection(drawn),
        [placed[point][0] for point in points],
        [tiles.index(placed[point][1]) for point in points],
    )


def _merit(preview: Preview, loop: Op) -> tuple[int, ...]:
    window, ranks = preview.drawing.window, dict(zip(preview.drawing.points, preview.ranks))
    # An arrow that flips because of a loop inside the points looks red for no reason.
    evident = [ranks[it.sink] < ranks[it.source] for it in preview.flipped]
    return (
        bool(evident),
        all(evident),
        len(window.axes),
        list(preview.ranks) != sorted(preview.ranks),
        len(set(preview.tiles)),
        window.levels[window.axes[0]].loop is loop,
        -window.axes[-1],
    )


def _usual_previews(
    loop: Op, order: NewOrder, dependences: Sequence[Dependence]
) -> Iterator[Preview]:
    """Yields the first iterations, or the corner where tiles meet, along the deepest path."""
    levels = body_domain(deepest_in(loop)).levels
    for axes in _axis_choices(levels, order.outer_depth, dependences):
        with budget(DRAWING):
            across = window_of(levels, axes, dependences, starts_across_tiles(order, levels, axes))
            window = across or window_of(levels, axes, dependences)
            preview = window and _preview(order, window, dependences)
        if preview:
            yield preview


def _previews_at(
    violation: Violation, order: NewOrder, dependences: Sequence[Dependence]
) -> Iterator[Preview]:
    """Yields the iterations around the example that the refusal gives, in whichever loops."""
    accesses = [order.region.accesses.get(end.site) for end in (violation.source, violation.sink)]
    ops = [access and access.op for access in accesses]
    witness = witness_in(order.region, violation)
    for dependence in dependences:
        if [dependence.source.op, dependence.sink.op] != ops:
            continue
        with budget():
            if (pairs := narrowed_to(dependence, witness)).is_empty():
                continue
        levels, wanted = dependence.sink.domain.levels, replace(dependence, pairs=pairs)
        depths = [k for k in range(order.outer_depth, len(levels)) if is_drawable(levels[k])][
            :MAX_AXES
        ]
        for axes in (*combinations(depths, 2), *combinations(depths, 1)):
            with budget(DRAWING):
                window = window_of(levels, axes, dependences, wanted=wanted)
                preview = window and _preview(order, window, dependences)
            if preview:
                yield preview


def best_preview(
    loop: Op, order: NewOrder, dependences: Sequence[Dependence], violation: Violation | None
) -> Preview | None:
    """Returns the drawing in which the change shows best. `violation` is what refutes it."""
    previews = list(_usual_previews(loop, order, dependences))
    if violation and not any(preview.flipped for preview in previews):
        previews += _previews_at(violation, order, dependences)
    drawn = (preview for preview in previews if preview.drawing.points)
    return max(drawn, key=lambda preview: _merit(preview, loop), default=None)
