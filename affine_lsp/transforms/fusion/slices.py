"""Guesses which iterations of the producer should run in one iteration of the fused loops."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import wraps

from affine_lsp.ir.affine import Atom, Expr, Interval, constant, divide
from affine_lsp.ir.memory.access import Lane
from affine_lsp.polyhedral.budget import cached
from affine_lsp.polyhedral.scop import Loop, Scop, Variable
from affine_lsp.polyhedral.sets.points import Points
from affine_lsp.transforms.fusion.nests import Nests
from affine_lsp.transforms.work import trips

MAX_SHIFT = 4


@dataclass(frozen=True, slots=True)
class SliceExtent:
    """A variable goes from the greatest of `lower` to below the least of `upper`."""

    lower: tuple[Expr, ...]
    upper: tuple[Expr, ...]


@dataclass(frozen=True)
class Slice:
    """A variable of the producer's band has one value, a narrower extent, or all of its own."""

    values: dict[Variable, Expr]
    extents: dict[Variable, SliceExtent]
    runs_beside: bool = False  # It also runs where the consumer has no iteration.

    def __hash__(self) -> int:
        return hash((frozenset(self.values.items()), frozenset(self.extents.items())))

    def mapped(self, convert: Callable[[Expr], Expr]) -> "Slice":
        extents = {
            variable: SliceExtent(tuple(map(convert, each.lower)), tuple(map(convert, each.upper)))
            for variable, each in self.extents.items()
        }
        values = {variable: convert(value) for variable, value in self.values.items()}
        return Slice(values, extents, self.runs_beside)


Guess = tuple[Slice, tuple[int, ...]]  # A slice comes with how far the producer runs ahead.
_Guesser = Callable[[Nests, Sequence[Loop]], Iterable[Guess]]


class _SizesMatter(Exception):
    """A constant is needed where a general scop has a parameter."""


@cached(1024)
def _general_guesses(
    find: _Guesser, nests: Nests, fused_loops: tuple[int, ...]
) -> list[Guess] | None:
    with suppress(_SizesMatter):
        return list(find(nests, list(map(nests.scop.loop, fused_loops))))
    return None


def _shared_by_shape(find: _Guesser) -> _Guesser:
    @wraps(find)
    def guesses(nests: Nests, fused_loops: Sequence[Loop]) -> Iterable[Guess]:
        if nests.general:
            general, sizes = nests.general
            found = _general_guesses(
                find, general, tuple(fused_loop.number for fused_loop in fused_loops)
            )
            if found is not None:
                return [(each.mapped(sizes.concrete), shift) for each, shift in found]
        return find(nests, fused_loops)

    return guesses


def _range(nests: Nests, points: Points, expr: Expr) -> Interval | None:
    ends = points.range_of(expr)
    if ends is None and nests.scop.is_general:
        raise _SizesMatter
    return ends


def _in_terms_of(expr: Expr, values: dict[Variable, Expr]) -> Expr:
    return expr.substitute(lambda atom: values.get(atom) if isinstance(atom, Variable) else None)


def _valid(points: Points, exprs: Sequence[Expr], sign: int) -> list[Expr]:
    """Keeps the expressions that bound the last variable from below, or with `sign` -1 above."""
    last = Expr({points.variables[-1]: 1})
    return [expr for expr in exprs if points.satisfies(((last - expr) * sign, False))]


def _solved(nests: Nests, variable: Variable, known: Sequence[Atom]) -> Expr | None:
    """Solves the consumer's own subscript for the variable, which reads better than isl's way."""
    source, sink = (nests.flows or nests.shared)[0]
    for mine, theirs in zip(source.cells, sink.cells):
        if mine.terms.get(variable) in (1, -1):
            value = variable.expr - (mine - theirs) * mine.terms[variable]
            if all(a in known or not isinstance(a, Variable | Lane) for a in value.variables()):
                return value
    return None


def _ends(nests: Nests, points: Points, guess: Expr | None) -> tuple[list[Expr], list[Expr]]:
    """Returns the least and the greatest values of the last variable, which may be the same."""
    last = Expr({points.variables[-1]: 1})
    if guess and points.satisfies((last - guess, True)):
        return [guess], [guess]
    lows, highs = points.extremes(highest=False), points.extremes(highest=True)
    if len(lows) == 1 and lows != highs and points.satisfies((last - lows[0], True)):
        return lows, lows
    if len(lows) > 1 or len(highs) > 1:
        ends = _range(nests, points, last) or ()
        lows = _valid(points, lows, 1) or list(map(constant, ends[:1]))
        highs = _valid(points, highs, -1) or list(map(constant, ends[1:]))
    return lows, highs


def _same_tile(loop: Loop, fused_loops: Sequence[Loop], points: Points) -> Expr | None:
    """Finds a fused variable that a loop with a step always equals. isl would be slow to."""
    alike = (
        fused_loop.variable.expr
        for fused_loop in fused_loops
        if fused_loop.step == loop.step != constant(1)
    )
    return next((e for e in alike if points.satisfies((loop.variable.expr - e, True))), None)


def _needs_all(loop: Loop, points: Points) -> bool:
    """Tells whether the last variable, which is the loop's, takes all of its values."""
    return points.over(points.variables[:-1]).over(points.variables).where(loop.cases) <= points


def _needed_slice(
    nests: Nests, fused_loops: Sequence[Loop], needed: Points
) -> tuple[Slice, set[Atom]]:
    """Returns the box around what one fused iteration needs, and the variables that move it."""
    variables: list[Atom] = [fused_loop.variable for fused_loop in fused_loops]
    found, moving = Slice({}, {}), set(variables)
    for loop in nests.producer_band:
        points = needed.over([*variables, loop.variable])
        guess = _solved(nests, loop.variable, variables)
        variables.append(loop.variable)
        if tile := _same_tile(loop, fused_loops, points):
            lows = highs = [tile]
        elif not guess and trips(nests.scop, loop) > 1 and _needs_all(loop, points):
            continue  # isl is slow to find the ends that the loop has anyway.
        else:
            lows, highs = _ends(nests, points, guess)
        if only := next((low for low in lows if low in highs), None):
            found.values[loop.variable] = _in_terms_of(only, found.values)
        elif not _needs_all(loop, points):
            uppers = tuple(high + 1 for high in highs)
            found.extents[loop.variable] = SliceExtent(
                tuple(lows) or loop.lower, uppers or loop.upper
            )
        else:
            continue
        if any(atom in moving for expr in (*lows, *highs) for atom in expr.variables()):
            moving.add(loop.variable)
    return found, moving


def _box_slices(nests: Nests, fused_loops: Sequence[Loop], needed: Points) -> Iterator[Slice]:
    """Yields what each fused iteration needs, and then that at full width, if it is more."""
    found, moving = _needed_slice(nests, fused_loops, needed)
    if (
        found.values
        or found.extents
        or all(trips(nests.scop, fused_loop) == 1 for fused_loop in fused_loops)
    ):
        yield found
    band = nests.producer_band
    still = {v.variable for v in band if v.variable not in moving and trips(nests.scop, v) != 1}
    is_used = any(atom in still for value in found.values.values() for atom in value.variables())
    is_tied = any(loop.variable in moving for loop in band)
    if is_tied and still & {*found.values, *found.extents} and not is_used:
        yield replace(
            found,
            values={v: value for v, value in found.values.items() if v not in still},
            extents={v: extent for v, extent in found.extents.items() if v not in still},
        )


def _block_slices(nests: Nests, fused_loops: Sequence[Loop], needed: Points) -> Iterator[Slice]:
    """Yields whole blocks of the producer, for a consumer that strides over it."""
    fused_loop, loop = fused_loops[0], nests.producer_band[0]
    if len(fused_loops) > 1 or loop.step.const != 1:
        return
    lows, highs = _ends(nests, needed.over([fused_loop.variable, loop.variable]), None)
    if len(lows) == len(highs) == 1:
        width = lows[0].terms.get(fused_loop.variable, 0) * fused_loop.step.const
        for start in (lows[0], highs[0] - width + 1) if width > 1 else ():
            yield Slice({}, {loop.variable: SliceExtent((start,), (start + width,))})


@_shared_by_shape
def needed_slices(nests: Nests, fused_loops: Sequence[Loop]) -> Iterator[Guess]:
    """Yields what the consumer needs of the producer, which may then run in part, or again."""
    if nests.needed and not nests.producer.carried:
        for find in (_box_slices, _block_slices):
            yield from ((found, ()) for found in find(nests, fused_loops, nests.needed))


def _matched(
    nests: Nests, fused_loops: Sequence[Loop], conflicting: Points
) -> dict[Variable, Expr] | None:
    """Matches each fused loop with one of the producer, which runs just far enough ahead."""
    variables = [fused_loop.variable for fused_loop in fused_loops]
    free, values = set(variables), dict[Variable, Expr]()
    for position, loop in enumerate(nests.producer_band):
        if not 0 < len(free) <= len(nests.producer_band) - position:
            break
        points = conflicting.over([*variables, loop.variable])
        tile = _same_tile(loop, fused_loops, points)
        for high in [tile] if tile else _valid(points, points.extremes(highest=True), -1):
            used = [atom for atom in high.variables() if isinstance(atom, Variable)]
            if len(used) == 1 and used[0] in free and high.terms.get(used[0]) == 1:
                free.remove(used[0])
                values[loop.variable] = high
                break
    return None if free else values


def _same_trip(scop: Scop, inner: Loop, outer: Loop) -> Expr | None:
    """Returns the value of `inner`'s variable in the trip that `outer` is in."""
    if len(inner.lower) != 1 or len(outer.lower) != 1:
        return None
    distance = outer.variable.expr - outer.lower[0]
    if inner.step != outer.step:
        starts = (atom for loop in (inner, outer) for atom in loop.lower[0].variables())
        if any(isinstance(atom, Variable) or atom in scop.intervals for atom in starts):
            return None  # It lies in a tile, and belongs with another level of the other nest.
        distance = divide("floordiv", distance, outer.step) * inner.step
    return inner.lower[0] + distance


def _positional(nests: Nests, fused_loops: Sequence[Loop]) -> Iterator[dict[Variable, Expr]]:
    """Pairs the loops up by their depth: at equal indices, and then in equal trips."""
    if len(nests.producer_band) < len(fused_loops):
        return
    zipped = list(zip(nests.producer_band, fused_loops))
    if all(inner.step == outer.step for inner, outer in zipped):
        yield {inner.variable: outer.variable.expr for inner, outer in zipped}
    values: dict[Variable, Expr] = {}
    for inner, outer in zipped:
        if (value := _same_trip(nests.scop, inner, outer)) is None:
            return
        values[inner.variable] = _in_terms_of(value, values)
    yield values


def _shift(
    nests: Nests, values: dict[Variable, Expr], conflicting: Points
) -> tuple[int, ...] | None:
    """Returns how far the producer runs ahead of the consumer, or None if that is too far."""
    shift = []
    for loop in nests.producer_band:
        if (value := values.get(loop.variable)) is not None:
            ends = _range(nests, conflicting, value - loop.variable.expr)
            if ends is None or ends[1] > 2 * MAX_SHIFT * loop.step.const:
                return None
            shift.append(value.const if ends[1] else 0)
    return tuple(shift) if any(shift) else ()


@_shared_by_shape
def aligned_slices(nests: Nests, fused_loops: Sequence[Loop]) -> Iterator[Guess]:
    """Yields slices that run each iteration of either nest once, each with its shift."""
    conflicting = nests.conflicting
    matched = _matched(nests, fused_loops, conflicting) if conflicting else None
    if conflicting and matched and (shift := _shift(nests, matched, conflicting)) is not None:
        yield Slice(matched, {}, runs_beside=True), shift
    yield from (
        (Slice(values, {}, runs_beside=True), ()) for values in _positional(nests, fused_loops)
    )
