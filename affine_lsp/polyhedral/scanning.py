"""Finds loops that visit a set of iterations exactly, and a box that has a cell for each."""

from collections.abc import Sequence
from dataclasses import dataclass

from affine_lsp.ir.affine import Expr, constant, divide, variable
from affine_lsp.ir.memory.access import Lane
from affine_lsp.ir.memory.control import range_cases
from affine_lsp.ir.memory.domains import Constraint
from affine_lsp.polyhedral.probes import points_of_domain
from affine_lsp.polyhedral.schedule import Header
from affine_lsp.polyhedral.scop import IterationDomain, Loop, Scop, Statement, Variable
from affine_lsp.polyhedral.sets.points import Points

_MAX_GAP = 4096


@dataclass(frozen=True, slots=True)
class ScannedAxis:
    """Describes one loop of a scan, with the axis of the box that it walks along."""

    loop: int
    header: Header
    subscript: Expr
    size: Expr  # It has only parameters, and may be negative where the set is empty.


@dataclass(frozen=True, slots=True)
class Scan:
    """Holds the loops, outermost first, and what else must hold for a point to be in the set."""

    axes: tuple[ScannedAxis, ...]
    guard: tuple[Constraint, ...]


def _bounds(points: Points, own: Sequence[Expr], is_upper: bool) -> tuple[Expr, ...]:
    """Returns bounds of the last variable: the loop's own, unless they use one that is gone."""
    last = points.variables[-1]
    assert isinstance(last, Variable)

    def is_known(bound: Expr) -> bool:
        used = (atom for atom in bound.variables() if isinstance(atom, Variable))
        return all(atom in points.variables for atom in used)

    def holds(bound: Expr) -> bool:
        return points.satisfies((bound - last.expr - 1 if is_upper else last.expr - bound, False))

    kept = list(filter(is_known, own))
    if len(kept) < len(own):
        extremes = (each + 1 if is_upper else each for each in points.extremes(is_upper))
        kept += filter(holds, extremes)
    return tuple(dict.fromkeys(kept))


def _comes_close(points: Points, gap: Expr) -> bool:
    """Tells whether, in any run that has points, the gap to a bound is small for one of them.

    A box may only be sized by such a bound. Another, such as the `%limit` of `min(%limit, %n)`, may
    be so far off that no memory could hold the box.
    """
    close = points.where((((constant(_MAX_GAP) - gap, False),),))
    return points.over(()) <= close.over(())


def _axis(points: Points, loop: Loop) -> ScannedAxis | None:
    """Finds the loop and the axis for the last variable of the points, which is `loop`'s."""
    counter, alone = loop.variable.expr, points.over([loop.variable])
    lower, upper = _bounds(points, loop.lower, False), _bounds(points, loop.upper, True)
    if not lower or not upper:
        return None
    header = Header(lower, upper, loop.step.const if lower == loop.lower else 1)
    step = constant(header.step)
    least = _bounds(alone, loop.lower, False)
    spans = {origin: points.range_of(counter - origin) for origin in (*least, *lower)}
    sizes = {origin: span[1] // header.step + 1 for origin, span in spans.items() if span}
    if sizes:
        origin = min(sizes, key=sizes.__getitem__)
        size = constant(sizes[origin])
    else:
        starts = [bound for bound in least if _comes_close(alone, counter - bound)]
        greatest = _bounds(alone, loop.upper, True)
        ends = [bound for bound in greatest if _comes_close(alone, bound - counter)]
        if not starts or not ends:
            return None
        origin = starts[0]
        size = divide("ceildiv", ends[0] - origin, step)
    return ScannedAxis(loop.number, header, divide("floordiv", counter - origin, step), size)


def scan(scop: Scop, domain: IterationDomain, kept: Sequence[Loop]) -> Scan | None:
    """Visits each value that some affine loops' variables take together in an exact domain.

    It returns None if that needs more than affine bounds and one conjunction. Call it in a budget.
    """
    variables = [loop.variable for loop in kept]
    points = points_of_domain(scop, domain).over(variables)
    visited, axes = points_of_domain(scop, IterationDomain(tuple(variables))), []
    for depth, loop in enumerate(kept, 1):
        if (axis := _axis(points.over(variables[:depth]), loop)) is None:
            return None
        axes.append(axis)
        visited = visited.where(range_cases(loop.variable.expr, *axis.header))
    cases = ((),) if visited <= points else points.conditions(visited)
    if len(cases) != 1:
        return None
    visited = visited.where(cases)
    return Scan(tuple(axes), cases[0]) if visited <= points <= visited else None


def names_each_cell_once(scop: Scop, access: Statement, variables: Sequence[Variable]) -> bool:
    """Tells whether a load or a store touches another cell for each value of the variables."""
    (reference,) = access.references
    cells = {Lane(axis): cell for axis, cell in enumerate(reference.cells) if cell}
    equations = tuple((variable(lane) - cell, True) for lane, cell in cells.items())
    points = points_of_domain(scop, access.domain).over([*access.domain.variables, *cells])
    points = points.where((equations,)).over([*variables, *cells])
    return reference.is_exact and points.is_determined_by(list(cells))
