"""Guesses at schedules: the slice that each iteration needs, or the two nests side by side."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce
from operator import or_

from affine_lsp.editing.era import era_of
from affine_lsp.editing.expressions import is_symbolic
from affine_lsp.ir.affine import Atom, Expr, constant, divide
from affine_lsp.ir.memory.accesses import Lane
from affine_lsp.ir.memory.domains import Level, loop_cases, trip_count
from affine_lsp.ir.ops import LoopDim
from affine_lsp.polyhedral.points import Points
from affine_lsp.polyhedral.reordering import meetings
from affine_lsp.transforms.fusion.pairs import Link, Pair
from affine_lsp.transforms.fusion.schedules import (
    Draft,
    consumer_points,
    preamble_place,
    producer_points,
    rebounded,
)

MAX_SHIFT = 4
_MAX_INTERCHANGED = 6


def meeting_points(pair: Pair, links: Sequence[Link]) -> Points | None:
    """Which iterations of the producer's band meet which of the consumer's hosts."""
    outer = len(pair.outer)
    depths = outer + len(pair.producer_band), outer + len(pair.hosts)
    hosted = [(a, b) for a, b in links if pair.hosts[-1] in b.domain.levels]
    found = [meetings(a, b, outer, depths) for a, b in hosted]
    return reduce(or_, found) if found else None


def _valid(points: Points, exprs: Sequence[Expr], sign: int) -> list[Expr]:
    """Those that bound the last variable everywhere: from below, or with `sign` -1 from above."""
    last = Expr({points.variables[-1]: 1})
    return [expr for expr in exprs if points.satisfies(((last - expr) * sign, False))]


def _solved(pair: Pair, variable: Atom, known: Sequence[Atom]) -> Expr | None:
    """The variable as the consumer's own subscript gives it, which reads better than isl's way."""
    source, sink = (pair.flows or pair.shared)[0]
    for mine, theirs in zip(source.cells or (), sink.cells or ()):
        if mine and theirs and mine.terms.get(variable) in (1, -1):
            value = Expr({variable: 1}) - (mine - theirs) * mine.terms[variable]
            inner = (*source.domain.variables, *sink.domain.variables)
            if all(
                a in known or not (a in inner or isinstance(a, Lane)) for a in value.variables()
            ):
                return value
    return None


def _extent(points: Points, guess: Expr | None) -> tuple[list[Expr], list[Expr]]:
    """Lower and upper bounds of the last variable; the same, if it has only one value."""
    last = Expr({points.variables[-1]: 1})
    if guess and points.satisfies((last - guess, True)):
        return [guess], [guess]
    lows, highs = points.extremes(highest=False), points.extremes(highest=True)
    if len(lows) == 1 and lows != highs and points.satisfies((last - lows[0], True)):
        return lows, lows
    if len(lows) > 1 or len(highs) > 1:
        ends = points.range_of(last) or ()
        lows = _valid(points, lows, 1) or list(map(constant, ends[:1]))
        highs = _valid(points, highs, -1) or list(map(constant, ends[1:]))
    return lows, highs


def slices(pair: Pair, base: Draft, needed: Points) -> Iterator[Draft]:
    """The iterations that each fused iteration needs; before that, the same at full width."""
    variables: list[Atom] = [*pair.outer, *(level.variable for level in base.levels)]
    fused = set(variables[len(pair.outer) :])
    values: dict[Atom, Expr] = {}
    bounds: dict[Atom, LoopDim] = {}
    tied: set[Atom] = set()
    for level in pair.producer_band:
        variable, dim = level.variable, level.dim
        variables.append(variable)
        points = needed.over(variables)
        lows, highs = _extent(points, _solved(pair, variable, variables[:-1]))
        if only := next((low for low in lows if low in highs), None):
            values[variable] = only.substitute(values.get)
        elif not points.over(variables[:-1]).over(variables).where(loop_cases(dim)) <= points:
            uppers = [high + 1 for high in highs]
            bounds[variable] = rebounded(dim, lows or dim.lower, uppers or dim.upper)
        else:
            continue
        if any(atom in fused or atom in tied for e in (*lows, *highs) for atom in e.variables()):
            tied.add(variable)
    draft = replace(base, values=values, bounds=bounds)
    narrowed = {
        v.variable for v in pair.producer_band if v.variable not in tied and not _is_one_trip(v)
    }
    is_used = any(atom in narrowed for value in values.values() for atom in value.variables())
    if tied and narrowed & {*values, *bounds} and not is_used:
        yield replace(
            base,
            values={v: value for v, value in values.items() if v not in narrowed},
            bounds={v: dim for v, dim in bounds.items() if v not in narrowed},
        )
    if tied or len(values) == len(pair.producer_band) or all(map(_is_one_trip, base.levels)):
        yield draft
    elif values or bounds:  # the whole producer in every iteration is no fusion
        yield replace(draft, is_tied=False)


def blocks(pair: Pair, base: Draft, needed: Points) -> Iterator[Draft]:
    """Where the consumer strides over the producer: all the iterations from stride to stride."""
    host, level = base.levels[0], pair.producer_band[0]
    if len(base.levels) > 1 or level.dim.step.const != 1:
        return
    lows, highs = _extent(needed.over([*pair.outer, host.variable, level.variable]), None)
    if len(lows) == len(highs) == 1:
        width = lows[0].terms.get(host.variable, 0) * host.dim.step.const
        for start in (lows[0], highs[0] - width + 1) if width > 1 else ():
            yield replace(
                base, bounds={level.variable: rebounded(level.dim, [start], [start + width])}
            )


def _is_one_trip(level: Level) -> bool:
    return trip_count(level.dim) == 1


def _matched(pair: Pair, base: Draft, met: Points) -> dict[Atom, Expr] | None:
    """For each fused loop, a loop of the producer run just far enough for all that it meets."""
    variables = [*pair.outer, *(level.variable for level in base.levels)]
    free, values = {level.variable for level in base.levels}, dict[Atom, Expr]()
    for level in pair.producer_band:
        points = met.over([*variables, level.variable])
        for high in _valid(points, points.extremes(highest=True), -1):
            hosts = [atom for atom in high.variables() if atom in variables[len(pair.outer) :]]
            if len(hosts) == 1 and hosts[0] in free and high.terms.get(hosts[0]) == 1:
                free.remove(hosts[0])
                values[level.variable] = high
                break
    return None if free else values


def _in_step(inner: Level, outer: Level) -> Expr | None:
    """Trip for trip."""
    if len(inner.dim.lower) != 1 or len(outer.dim.lower) != 1:
        return None
    distance = outer.variable.expr - outer.dim.lower[0]
    if inner.dim.step != outer.dim.step:
        distance = divide("floordiv", distance, outer.dim.step) * inner.dim.step
    return inner.dim.lower[0] + distance


def _positional(pair: Pair, base: Draft) -> Iterator[dict[Atom, Expr]]:
    """Loop for loop: by equal index, and by equal trip."""
    if len(pair.producer_band) < len(base.levels):
        return
    zipped = list(zip(pair.producer_band, base.levels))
    if all(inner.dim.step == outer.dim.step for inner, outer in zipped):
        yield {inner.variable: outer.variable.expr for inner, outer in zipped}
    values: dict[Atom, Expr] = {}
    for inner, outer in zipped:
        if (value := _in_step(inner, outer)) is None:
            return
        values[inner.variable] = value.substitute(values.get)
    yield values


def _can_be_compared(exprs: Sequence[Expr], pair: Pair) -> bool:
    """Whether an `affine.min` or `max` of them would be a symbol, in the file's MLIR."""
    era = era_of(pair.consumer)
    if era.is_before_2020 or (era.bare_dialects and preamble_place(pair, exprs).offset):
        return False
    return all(is_symbolic(atom) for expr in exprs for atom in expr.variables())


def _widened(pair: Pair, draft: Draft) -> Draft:
    """Makes the fused loops cover the producer's iterations too, where that can be written."""
    own = consumer_points(pair, draft)
    everything = (*own.variables, *(level.variable for level in pair.producer_band))
    equations = tuple((Expr({v: 1}) - value, True) for v, value in draft.values.items())
    wanted = producer_points(pair).over(everything).where((equations,)).over(own.variables)
    band = draft.interchanged or pair.consumer_band
    if wanted <= own or band[: len(draft.levels)] != draft.levels:
        return draft
    if any(
        level.loop.name == "affine.parallel" and level.loop.result_types for level in draft.levels
    ):
        return draft
    both, bounds = own | wanted, dict[Atom, LoopDim]()
    loose: tuple[dict[Atom, tuple[Expr, ...]], ...] = ({}, {})
    for position, level in enumerate(draft.levels, len(pair.outer) + 1):
        variables = own.variables[:position]
        points, sides = both.over(variables), []
        for highest, written in ((False, level.dim.lower), (True, level.dim.upper)):
            sign, last = -1 if highest else 1, [expr - int(highest) for expr in written]
            theirs = wanted.over(variables).extremes(highest)
            valid = _valid(points, last, sign)
            if len(valid) < len(last):
                valid = list(dict.fromkeys(valid + _valid(points, theirs, sign)))
            if not valid:
                options = (*last, *theirs)
                is_strided = not highest and level.dim.step.const > 1
                if len(options) != 2 or is_strided or not _can_be_compared(options, pair):
                    return draft
                loose[highest][level.variable] = tuple(expr + int(highest) for expr in options)
            sides.append([expr + int(highest) for expr in valid])
        if (tuple(sides[0]), tuple(sides[1])) != (level.dim.lower, level.dim.upper):
            bounds[level.variable] = rebounded(level.dim, *sides)
    return replace(draft, bounds=bounds, loose_lower=loose[0], loose_upper=loose[1])


def _shift(
    pair: Pair, base: Draft, values: dict[Atom, Expr], met: Points
) -> tuple[int, ...] | None:
    """How many iterations apart the meeting ones are, halved: a stencil's radius. None if many."""
    shift = []
    for level in pair.producer_band:
        if level.variable in values:
            lead = values[level.variable] - level.variable.expr
            ends = met.range_of(lead)
            if ends is None or ends[1] > 2 * MAX_SHIFT * level.dim.step.const:
                return None
            shift.append(values[level.variable].const if ends[1] else 0)
    return tuple(shift) if any(shift) else ()


def alignments(pair: Pair, base: Draft, met: Points | None) -> Iterator[Draft]:
    """Each iteration of either nest once, the two side by side."""
    seen = []
    if met and (values := _matched(pair, base, met)):
        shift = _shift(pair, base, values, met)
        if shift is not None:
            seen.append(values)
            yield _widened(pair, replace(base, values=values, shift=shift))
    for values in _positional(pair, base):
        if values not in seen:
            seen.append(values)
            yield _widened(pair, replace(base, values=values))


def interchanges(pair: Pair) -> Iterator[tuple[Level, ...]]:
    """The consumer's band with one inner loop made the outermost, or the outermost moved in."""
    band: list[Level] = []
    for level, host in zip(pair.consumer_band[:_MAX_INTERCHANGED], pair.hosts):
        loop, uses = level.loop, level.loop.uses
        is_bare = not band or band[-1].loop.body.ops[0] is loop
        is_rectangular = not any(pair.consumer.defines(use.value) for use in uses)
        if level is not host or loop.name != "affine.for" or loop.results or loop.result_types:
            break
        if not is_bare or not is_rectangular:
            break
        band.append(level)
    orders = [(*band[1 : k + 1], band[0], *band[k + 1 :]) for k in range(len(band) - 1, 0, -1)]
    orders += [(band[k], *band[:k], *band[k + 1 :]) for k in range(2, len(band))]
    return iter(orders)
