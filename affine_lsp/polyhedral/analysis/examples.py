"""Puts the example of a violation in the names of the user's own loops and memrefs."""

from dataclasses import replace

from affine_lsp.ir.affine import Atom, variable
from affine_lsp.ir.memory.access import Lane
from affine_lsp.ir.memory.domains import domain_of
from affine_lsp.ir.memory.parameters import parameter_facts
from affine_lsp.polyhedral.analysis.witnesses import Instance, Witness, instance_at
from affine_lsp.polyhedral.budget import budget
from affine_lsp.polyhedral.legality.verdicts import Violation
from affine_lsp.polyhedral.model.events import Events
from affine_lsp.polyhedral.model.extraction import ScopRegion
from affine_lsp.polyhedral.sets.extremes import small_point
from affine_lsp.polyhedral.sets.points import all_points, points_of


def _outer_iteration(
    region: ScopRegion, known: dict[Atom, int]
) -> tuple[dict[Atom, int], dict[Atom, int]]:
    """Returns an iteration of the loops around the scop, and symbols, that agree with `known`."""
    points = points_of(domain_of(region.roots[0]))
    atoms = {*points.variables, *points.params.values()}
    same = tuple((variable(atom) - value, True) for atom, value in known.items() if atom in atoms)
    agreeing = points.where((same,))
    if agreeing.is_empty:
        return {atom: known[atom] for atom in points.variables if atom in known}, {}
    symbols, values = small_point(agreeing.set)
    return dict(zip(points.variables, values)), {agreeing.params[n]: v for n, v in symbols.items()}


def _instance(
    region: ScopRegion,
    events: Events,
    event: dict[Atom, int],
    outer: dict[Atom, int],
    symbols: dict[Atom, int],
) -> Instance:
    own = {region.atoms[atom]: n for atom, n in event.items() if not isinstance(atom, Lane)}
    lanes = {atom: value for atom, value in event.items() if isinstance(atom, Lane)}
    counters = outer | own
    return instance_at(region.accesses.get(events.site), counters, counters | lanes, symbols)


def _is_hypothetical(region: ScopRegion, violation: Violation, symbols: dict[Atom, int]) -> bool:
    """Tells whether the two sites meet through an offset that may never have its value."""
    cells = zip(violation.source.cells, violation.sink.cells)
    offsets = (
        region.atoms.get(atom) for mine, theirs in cells for atom in (mine - theirs).variables()
    )
    if symbols.keys().isdisjoint(offsets):
        return False
    known = parameter_facts(symbols)
    values = tuple((variable(atom) - value, True) for atom, value in symbols.items())
    return bool(known.constrained) or all_points(()).where_all([*known.facts, (values,)]).is_empty


def witness_in(region: ScopRegion, violation: Violation) -> Witness:
    """Returns the first two events that show the violation."""
    with budget():
        example = violation.example
        known = {region.atoms[parameter]: n for parameter, n in example.parameters.items()}
        outer, symbols = _outer_iteration(region, known)
        symbols = {atom: value for atom, value in (known | symbols).items() if atom not in outer}
        is_hypothetical = _is_hypothetical(region, violation, symbols)
    source = _instance(region, violation.source, example.source, outer, symbols)
    sink = _instance(region, violation.sink, example.sink, outer, symbols)
    return Witness(source, replace(sink, is_hypothetical=is_hypothetical))
