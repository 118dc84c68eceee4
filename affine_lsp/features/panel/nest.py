"""Chooses the dependences and the drawings that show why a loop is or is not parallel.

One dependence that the loop carries is the *lead*. It comes first in the table, and every drawing
has the loop as an axis and shows an arrow of the lead.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from affine_lsp.features.panel.listing import MAX_DEPENDENCES, listing_around, with_distances
from affine_lsp.ir.memo import memoized
from affine_lsp.ir.memory.control import trip_count
from affine_lsp.ir.memory.domains import Level, body_domain, domain_of
from affine_lsp.ir.ops import Op
from affine_lsp.ir.verifier.problems import has_problems
from affine_lsp.polyhedral.analysis.dependences import Dependence, carried_by
from affine_lsp.polyhedral.analysis.parallelism import (
    Nature,
    Parallelism,
    has_iterations,
    parallelism_of,
)
from affine_lsp.polyhedral.budget import HOVER, OutOfBudget, Question, budget
from affine_lsp.polyhedral.pictures.arrows import (
    Arrow,
    Example,
    arrows_of,
    direct_pairs,
    example_of,
)
from affine_lsp.polyhedral.pictures.windows import SIDE, Point, Window, window_of

MAX_PARTNERS = 4  # A drawing may pair the loop with this many loops of one path.
DRAWING = Question(HOVER.operations, step_scale=4)

# The loops from the outermost to the last axis, and the places of the axes among them.
View = tuple[tuple[Level, ...], tuple[int, ...]]


@dataclass(frozen=True)
class Drawing:
    window: Window
    points: Sequence[Point]
    arrows: Sequence[Arrow]
    example: Example | None = None  # This is an example of the dependence that leads the table.


@dataclass(frozen=True)
class Nest:
    root: Op
    parallelism: Parallelism | None = None  # It is None if the nest has errors.
    lead: Dependence | None = None
    dependences: Sequence[Dependence] = ()  # The lead is the first.
    drawings: Sequence[Drawing] = ()  # The most telling is the first.
    note: str | None = None


def deepest_in(loop: Op) -> Op:
    frame = domain_of(loop).frame
    inside = (op for op in loop.walk() if has_iterations(op) and domain_of(op).frame is frame)
    return max(inside, key=lambda op: len(body_domain(op).levels))


def is_drawable(level: Level) -> bool:
    """Tells whether it is known which iterations a loop runs, as it has to be for an axis."""
    return body_domain(level.loop).opaque_control is not level.loop


def verdict_of(loop: Op) -> Parallelism:
    try:
        return parallelism_of(loop)
    except OutOfBudget as error:
        return Parallelism(Nature.UNKNOWN, limit=str(error))


def _ordered(loop: Op, blamed: Dependence | None, listed: Sequence[Dependence]) -> list[Dependence]:
    """Puts what the loop carries first, and groups the rest by the loops that carry them."""
    own: Sequence[Dependence] = ()
    if blamed:
        # A listing may be cut short, and doubts a dependence if the whole loop may not run.
        with suppress(OutOfBudget), budget(HOVER):
            own = with_distances([blamed, *carried_by(loop).dependences])
    unique: dict[object, Dependence] = {}
    for each in (*own, *listed):
        unique.setdefault((each.source, each.sink, each.depth), each)

    def place(each: Dependence) -> tuple[int, ...]:
        start = each.carrier.start if each.carrier else 0
        group = (each.carrier is not loop, each.carrier is None, start, each.depth * bool(start))
        return (*group, each.doubt is not None, each.rank)

    return sorted(unique.values(), key=place)[:MAX_DEPENDENCES]


def _direct(blamed: Dependence, dependences: Sequence[Dependence]) -> Iterator[Dependence]:
    """Yields those of the blamed one's depth that have a pair with no write between its ends."""
    levels = blamed.source.domain.levels[: blamed.depth]
    if not is_drawable(levels[-1]):
        return
    window = window_of(levels, [blamed.depth - 1], [blamed], wanted=blamed)
    for number, pairs in direct_pairs(window, dependences) if window else ():
        found = dependences[number]
        if found.carrier is not blamed.carrier:
            return
        if found.depth == blamed.depth and not pairs.is_empty():
            yield found


def _lead(parallelism: Parallelism, dependences: Sequence[Dependence]) -> Dependence:
    """Returns the dependence that the verdict blames, or a more direct one.

    A read may conflict with an earlier iteration's write and yet never get its value. Then another
    flow leads, as in a stencil with two buffers, or else the write that comes before that read.
    """
    blamed, direct = parallelism.dependence, list[Dependence]()
    assert blamed
    with suppress(OutOfBudget), budget(DRAWING):
        direct = [it for it in _direct(blamed, dependences) if it.is_certain == blamed.is_certain]
    alike = [each for each in direct if each.source.buffer == blamed.source.buffer]
    flows = [each for each in (*alike, *direct) if each.kind == blamed.kind == "flow"]
    return next(iter(alike if parallelism.if_private else flows + alike), blamed)


def _views(loop: Op, depth: int, nest: Nest) -> Iterator[View]:
    """Yields the loop at `depth` with each loop around it or inside it, and at last alone."""
    own = body_domain(loop).levels[: depth + 1]
    paths = [body_domain(deepest_in(loop)).levels]
    if nest.lead:
        paths[:0] = (nest.lead.sink.domain.levels, nest.lead.source.domain.levels)
    elif nest.parallelism and nest.parallelism.carried_value:
        paths = [own]  # The value passes between whole iterations.
    carrying = {each.carrier for each in nest.dependences}
    first = len(domain_of(nest.root).levels)
    for path in paths:
        others = (k for k in range(first, len(path)) if k != depth and is_drawable(path[k]))
        moving = (k for k in others if trip_count(path[k].dim) != 1)
        partners = sorted(moving, key=lambda k: (path[k].loop in carrying, k))[-MAX_PARTNERS:]
        for axes in (tuple(sorted((depth, partner))) for partner in partners):
            yield path[: axes[-1] + 1], axes
    yield own, (depth,)


def _drawing(
    view: View, dependences: Sequence[Dependence], lead: Dependence | None
) -> Drawing | None:
    """Returns None if the view has no iterations, or cannot show the lead."""
    with budget(DRAWING):
        if not (window := window_of(*view, dependences, wanted=lead)):
            return None
        arrows, example = list[Arrow](), None
        for number, pairs in direct_pairs(window, dependences):
            found = arrows_of(window, number, dependences[number], pairs)
            if lead and number == 0 and found:
                example = example_of(window, number, lead, pairs)
            elif lead and not example:
                return None
            arrows += found
        if lead and not example:
            return None
        return Drawing(window, window.points(), sorted(arrows), example)


def _merit(drawing: Drawing, dependences: Sequence[Dependence], depth: int) -> tuple[int, ...]:
    """The best drawing has two axes, and shows values on their way in a pattern that repeats.

    Above all, a loop that carries nothing must not seem to, by the arrows of an outer loop.
    """
    window = drawing.window
    own = window.axes.index(depth)
    is_crossed = any(arrow.source[own] != arrow.sink[own] for arrow in drawing.arrows)
    flows = [arrow for arrow in drawing.arrows if dependences[arrow.dependence].kind == "flow"]
    leading = [arrow for arrow in drawing.arrows if drawing.example and arrow.dependence == 0]
    steps = {tuple(b - a for a, b in zip(arrow.source, arrow.sink)) for arrow in leading or flows}
    return (
        is_crossed == bool(drawing.example),
        len(window.axes),
        bool(drawing.arrows),
        len(drawing.points) > SIDE,
        len(leading) >= SIDE - 1,
        -max(len(steps), SIDE),
        bool(flows),
        len(window.fixed),
        len(drawing.points),
        window.axes[0],
    )


def _with_drawings(loop: Op, nest: Nest) -> Nest:
    depth = nest.lead.depth - 1 if nest.lead else len(domain_of(loop).levels)
    if not is_drawable(level := body_domain(loop).levels[depth]):
        name = level.variable.name
        return _noting(nest, f"Nothing is drawn: the bounds or the step of {name} are not affine.")
    drawings: dict[object, Drawing] = {}
    limit = None
    views = list(dict.fromkeys(_views(loop, depth, nest)))
    # Where the other dependences cost too much, or hide the lead, it is drawn without them.
    for tried, dependences in ((views, nest.dependences), (views[-1:], nest.dependences[:1])):
        for view in tried:
            try:
                if drawing := _drawing(view, dependences, nest.lead):
                    drawings.setdefault((view[1], *drawing.window.siblings), drawing)
            except OutOfBudget as error:
                limit = str(error)
        if drawings:
            best = sorted(
                drawings.values(), key=lambda it: _merit(it, dependences, depth), reverse=True
            )
            is_whole = len(dependences) == len(nest.dependences)
            note = None if is_whole else "Only the first dependence is drawn."
            return _noting(replace(nest, drawings=best), note)
    return _noting(nest, f"Nothing is drawn: {limit}." if limit else "This loop never runs.")


def _noting(nest: Nest, note: str | None) -> Nest:
    return replace(nest, note=" ".join(filter(None, (nest.note, note))) or None)


@memoized
def nest_at(loop: Op) -> Nest:
    """Takes a loop that `has_iterations`, and that has a variable."""
    outermost = body_domain(loop).levels[0].loop
    if has_problems(outermost):
        return Nest(outermost, note="This nest has errors. Fix them to see its dependences.")
    listing, parallelism = listing_around(loop), verdict_of(loop)
    dependences, lead = _ordered(loop, parallelism.dependence, listing.dependences), None
    if any(each is parallelism.dependence for each in dependences):
        lead = _lead(parallelism, dependences)
        dependences.sort(key=lambda each: each is not lead)
    return _with_drawings(
        loop, Nest(listing.root, parallelism, lead, dependences, (), listing.note)
    )
