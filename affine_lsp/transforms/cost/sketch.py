"""Lays a schedule out roughly and without isl, so that many plans can be costed.

The bounds of a loop come from Fourier-Motzkin elimination, and guards are left out. A sketch is
never written, so it may be a little off.
"""

from collections.abc import Iterable, Sequence
from itertools import product

from affine_lsp.ir.affine import Atom, Division, Expr, Interval, constant, divide
from affine_lsp.ir.memory.domains import Constraint
from affine_lsp.polyhedral.generation.ast_builder import Range
from affine_lsp.polyhedral.generation.codegen import Code, Emit, For
from affine_lsp.polyhedral.legality.places import BandPlace, Place, RunPlace, place_schedule
from affine_lsp.polyhedral.schedule import Schedule
from affine_lsp.polyhedral.scop import Parameter, Scop, Variable
from affine_lsp.transforms.work import UNKNOWN_TRIPS

_Intervals = dict[Atom, Interval]


def _constraints_of(run: RunPlace) -> list[Constraint] | None:
    """Returns what holds where the run runs, or None if it plainly never does."""
    conditions = (*run.restrictions, *run.domain.conditions)
    if not all(conditions):
        return None
    given = [each for cases in run.restrictions for each in cases[0]]
    own = (each for cases in run.domain.conditions for each in cases[0])
    return given + [(expr.substitute(run.binding.get), is_equality) for expr, is_equality in own]


def _tightest(inequalities: Iterable[Expr]) -> list[Expr]:
    """Keeps one of the inequalities that differ only in their constant."""
    by_terms: dict[Expr, Expr] = {}
    for expr in sorted(inequalities, key=lambda expr: expr.const):
        by_terms.setdefault(Expr(expr.terms), expr)
    return list(by_terms.values())


def _eliminated(inequalities: Sequence[Expr], counter: Variable) -> list[Expr]:
    lower = [each for each in inequalities if each.terms.get(counter, 0) > 0]
    upper = [each for each in inequalities if each.terms.get(counter, 0) < 0]
    sums = (a * -b.terms[counter] + b * a.terms[counter] for a, b in product(lower, upper))
    return _tightest(each for each in (*inequalities, *sums) if counter not in each.variables())


def _deciding(bounds: Sequence[Expr], sign: int, intervals: _Intervals) -> tuple[Expr, ...]:
    """Drops the bounds that another always beats: lower ones, or with `sign` -1 upper ones."""
    kept = list(dict.fromkeys(bounds))
    for bound in kept[::-1]:
        leads = (((other - bound) * sign).interval(intervals) for other in kept if other != bound)
        if any(lead and lead[0] >= 0 for lead in leads):
            kept.remove(bound)
    return tuple(kept)


def _stride(equalities: Iterable[Expr], counter: Variable) -> tuple[int, Expr]:
    """Returns a step and an offset such that `(counter + offset) mod step` is 0."""
    found = [(1, constant(0))]
    for atom in (atom for expr in equalities for atom in expr.terms):
        if isinstance(atom, Division) and atom.divisor and atom.left.terms.get(counter) == 1:
            found.append((atom.divisor, atom.left - counter.expr))
    return max(found, key=lambda pair: pair[0])


def _eliminated_range(place: BandPlace, intervals: _Intervals) -> Range | None:
    """Returns the range that the deepest statement in the loop needs, or None if that is empty."""
    counter, run = place.band.counter, max(place.runs(), key=lambda run: len(run.bands))
    if (constraints := _constraints_of(run)) is None:
        return None
    inequalities = [expr for expr, is_equality in constraints if not is_equality]
    for inner in reversed(run.counters[len(place.counters) + 1 :]):
        inequalities = _eliminated(inequalities, inner)
    lower, upper = list[Expr](), list[Expr]()
    for expr in inequalities:
        factor = expr.terms.get(counter, 0)
        rest = expr - counter.expr * factor
        if not expr.terms and expr.const < 0:
            return None
        if factor > 0:
            lower.append(divide("ceildiv", -rest, constant(factor)))
        elif factor < 0:
            upper.append(divide("floordiv", rest, constant(-factor)) + 1)
    step, offset = _stride((expr for expr, is_equality in constraints if is_equality), counter)
    if not offset.terms:
        lower = [each if each.terms else each + -(each + offset).const % step for each in lower]
    return Range(_deciding(lower, 1, intervals), _deciding(upper, -1, intervals), step)


def _own_range(place: BandPlace) -> Range | None:
    """Returns the loop's own range, where nothing has touched what its header names."""
    band, loop = place.band, place.scop.loop(place.band.counter.loop)
    if band.where or band.counter.roles or place.counters != loop.domain.variables:
        return None
    return Range(loop.lower, loop.upper, loop.step.const)


def _interval(found: Range, intervals: _Intervals) -> Interval | None:
    def ends(bounds: Sequence[object]) -> list[Interval]:
        exprs = (bound for bound in bounds if isinstance(bound, Expr))
        return [known for expr in exprs if (known := expr.interval(intervals))]

    starts, stops = ends(found.lower), ends(found.upper)
    if not starts or not stops:
        return None
    low, high = max(each[0] for each in starts), min(each[1] for each in stops) - 1
    return low, high - (high - low) % found.step


def _block(places: Sequence[Place], intervals: _Intervals) -> tuple[Code, ...]:
    code: list[Code] = []
    for place in places:
        if isinstance(place, RunPlace):
            code.append(Emit(place, {}))
        elif isinstance(place, BandPlace) and any(place.runs()):
            found = _own_range(place) or _eliminated_range(place, intervals)
            values = found and _interval(found, intervals)
            if found and not (values and values[1] < values[0]):
                inside = intervals | {place.band.counter: values} if values else intervals
                code.append(For(place, found, None, {}, _block(place.body, inside)))
    return tuple(code)


def sketch(scop: Scop, schedule: Schedule) -> tuple[Code, ...]:
    """Takes each size that is not known to be long."""
    sizes = enumerate(scop.parameters)
    intervals: _Intervals = {
        Parameter(k): each.interval or (UNKNOWN_TRIPS,) * 2 for k, each in sizes
    }
    return _block(place_schedule(scop, schedule), intervals)
