"""Chooses the dependences and the windows of iterations that the panel shows for a nest."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, islice

from affine_lsp.ir.memo import memoized
from affine_lsp.ir.memory.domains import Level, body_domain, domain_of
from affine_lsp.ir.ops import Op
from affine_lsp.ir.verifier.problems import has_problems
from affine_lsp.polyhedral.budget import OutOfBudget, budget
from affine_lsp.polyhedral.dependences import Dependence, dependences_inside
from affine_lsp.polyhedral.parallelism import has_iterations
from affine_lsp.polyhedral.windows import Window, window_of

MAX_DEPENDENCES = 100
MAX_AXES = 5


@dataclass(frozen=True)
class Nest:
    root: Op
    dependences: Sequence[Dependence] = ()
    windows: Sequence[Window] = ()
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
            with budget():
                found = list(islice(dependences_inside(root), MAX_DEPENDENCES + 1))
                for dependence in found:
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


def _axis_choices(levels: Sequence[Level], nest: Nest) -> Iterator[tuple[int, ...]]:
    depths = range(len(domain_of(nest.root).levels), len(levels))
    carrying = {dependence.depth - 1 for dependence in nest.dependences if dependence.carrier}
    axes = sorted(sorted(depths, key=lambda k: (k in carrying, k))[-MAX_AXES:])
    yield from combinations(axes, 2)
    # Between two loops inside one, a dependence shows only along that one.
    between = {d.depth - 1 for d in nest.dependences if d.depth == d.shared < len(levels)}
    yield from ((k,) for k in axes if k in between or len(axes) == 1)


def _interest(window: Window) -> tuple[int, ...]:
    kinds = len({arrow.dependence for arrow in window.arrows})
    is_legible = len({(a.source, a.sink) for a in window.arrows}) <= 3 * len(window.points)
    return kinds > 0, len(window.axes), is_legible, kinds, len(window.points), len(window.fixed)


@memoized
def nest_around(loop: Op) -> Nest:
    """The windows are on `loop` and the loops around it, the most telling one first."""
    levels = body_domain(loop).levels
    if has_problems(levels[0].loop):
        return Nest(levels[0].loop, note="This nest has errors. Fix them to see its dependences.")
    nest = _listed_nest(levels)
    notes, windows = [nest.note], list[Window]()
    opaque_control = next(
        (k for k, at in enumerate(levels) if body_domain(at.loop).opaque_control is at.loop), None
    )
    if opaque_control is not None:
        name = levels[opaque_control].variable.name
        notes.append(f"The iterations of {name} are not drawn: its bounds or step are not affine.")
    try:
        for axes in (
            _axis_choices(levels[:opaque_control], nest)
            if nest.dependences or not nest.note
            else ()
        ):
            with budget():
                window = window_of(levels, axes, nest.dependences)
            windows += [window] if window else []
        if not windows and not any(notes):
            notes.append("The innermost loop never runs.")
    except OutOfBudget as error:
        notes.append(f"Some iterations are not drawn: {error}.")
    windows.sort(key=_interest, reverse=True)
    return Nest(nest.root, nest.dependences, windows, " ".join(filter(None, notes)) or None)
