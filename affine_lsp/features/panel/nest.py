"""Chooses the dependences and the windows of iterations that the panel shows for a nest."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, islice

from affine_lsp.ir.memo import memoized
from affine_lsp.ir.memory.control import trip_count
from affine_lsp.ir.memory.domains import Level, body_domain, domain_of
from affine_lsp.ir.ops import Op
from affine_lsp.ir.verifier.problems import has_problems
from affine_lsp.polyhedral.analysis.dependences import Dependence, dependences_inside
from affine_lsp.polyhedral.analysis.parallelism import has_iterations
from affine_lsp.polyhedral.budget import HOVER, OutOfBudget, Question, budget, next_step
from affine_lsp.polyhedral.pictures.windows import (
    SIDE,
    Arrow,
    Point,
    Window,
    arrows_of,
    direct_pairs,
    window_of,
)

MAX_DEPENDENCES = 400
MAX_AXES = 5
DRAWING = Question(HOVER.operations, step_scale=4)


@dataclass(frozen=True)
class Drawing:
    window: Window
    points: Sequence[Point]
    arrows: Sequence[Arrow]


@dataclass(frozen=True)
class Nest:
    root: Op
    dependences: Sequence[Dependence] = ()
    drawings: Sequence[Drawing] = ()
    note: str | None = None


def deepest_in(loop: Op) -> Op:
    frame = domain_of(loop).frame
    inside = (op for op in loop.walk() if has_iterations(op) and domain_of(op).frame is frame)
    return max(inside, key=lambda op: len(body_domain(op).levels))


def _listed_nest(levels: Sequence[Level]) -> Nest:
    """The outermost of the loops whose dependences are few enough to list."""
    nest = Nest(levels[0].loop)
    for root in dict.fromkeys(level.loop for level in levels):
        try:
            with budget(HOVER):
                found = list(islice(dependences_inside(root), MAX_DEPENDENCES + 1))
                for dependence in found:
                    next_step()
                    _ = dependence.distance  # cached, so that it is paid from this budget
        except OutOfBudget as error:
            nest = Nest(root, note=f"The dependences are not known: {error}.")
            continue
        found.sort(key=lambda dependence: (dependence.carrier is None, dependence.kind != "flow"))
        if len(found) <= MAX_DEPENDENCES:
            note = "The loops around this one have too many dependences to list."
            return Nest(root, found, note=None if root is levels[0].loop else note)
        note = f"Only the first {MAX_DEPENDENCES} dependences are shown."
        nest = Nest(root, found[:MAX_DEPENDENCES], note=note)
    return nest


def _first_opaque(levels: Sequence[Level]) -> int:
    """Returns the depth of the first loop whose iterations are not known, or that of the body."""
    opaque = (k for k, at in enumerate(levels) if body_domain(at.loop).opaque_control is at.loop)
    return next(opaque, len(levels))


def axis_choices(
    levels: Sequence[Level], first: int, dependences: Sequence[Dependence]
) -> Iterator[tuple[int, ...]]:
    """Yields the depths of the one or two loops of each drawing, from `first` inwards."""
    end = _first_opaque(levels)
    carrying = {dependence.depth - 1 for dependence in dependences if dependence.carrier}
    moving = [k for k in range(first, end) if trip_count(levels[k].dim) != 1]
    axes = sorted(sorted(moving or range(first, end), key=lambda k: (k in carrying, k))[-MAX_AXES:])
    yield from combinations(axes, 2)
    # Between two loops inside one, a dependence shows only along that one.
    between = {d.depth - 1 for d in dependences if d.depth == d.shared < end}
    yield from ((k,) for k in axes if k in between or len(axes) == 1)


def _drawing(
    levels: Sequence[Level], axes: Sequence[int], dependences: Sequence[Dependence]
) -> Drawing | None:
    with budget(DRAWING):
        if not (window := window_of(levels, axes, dependences)):
            return None
        arrows = [
            arrow
            for number, pairs in direct_pairs(window, dependences)
            for arrow in arrows_of(window, number, dependences[number], pairs)
        ]
        return Drawing(window, window.points(), sorted(arrows))


def _merit(drawing: Drawing, dependences: Sequence[Dependence], loop: Op) -> tuple[int, ...]:
    """The best drawing shows values on their way through `loop`, in a pattern that repeats."""
    window = drawing.window
    flows = [arrow for arrow in drawing.arrows if dependences[arrow.dependence].kind == "flow"]
    steps = {tuple(b - a for a, b in zip(arrow.source, arrow.sink)) for arrow in flows}
    return (
        bool(drawing.arrows),
        any(window.levels[axis].loop is loop for axis in window.axes),
        any(dependences[arrow.dependence].carrier is loop for arrow in flows),
        bool(flows),
        len(drawing.points) > SIDE,
        len(steps) <= 2 * SIDE,
        len(window.fixed),
        len(drawing.points),
        window.axes[0],
    )


@memoized
def nest_around(loop: Op) -> Nest:
    """The drawings are of `loop` and of the loops around it."""
    levels = body_domain(loop).levels
    if has_problems(levels[0].loop):
        return Nest(levels[0].loop, note="This nest has errors. Fix them to see its dependences.")
    nest = _listed_nest(levels)
    if nest.note and not nest.dependences:
        return nest
    notes, drawings = [nest.note], list[Drawing]()
    if (opaque := _first_opaque(levels)) < len(levels):
        name = levels[opaque].variable.name
        notes.append(f"The iterations of {name} are not drawn: its bounds or step are not affine.")
    for axes in axis_choices(levels, len(domain_of(nest.root).levels), nest.dependences):
        try:
            drawings += filter(None, [_drawing(levels, axes, nest.dependences)])
        except OutOfBudget as error:
            names = " and ".join(levels[axis].variable.name for axis in axes)
            notes.append(f"The iterations of {names} are not drawn: {error}.")
    if not drawings and not any(notes):
        notes.append("The innermost loop never runs.")
    return Nest(nest.root, nest.dependences, drawings, " ".join(filter(None, notes)) or None)


def nest_at(loop: Op) -> Nest:
    """Returns the deepest nest through `loop`, with the drawing that best explains `loop` first."""
    nest = nest_around(deepest_in(loop))
    drawings = sorted(
        nest.drawings, key=lambda it: _merit(it, nest.dependences, loop), reverse=True
    )
    return replace(nest, drawings=drawings)
