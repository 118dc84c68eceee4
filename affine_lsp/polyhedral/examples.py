"""A violation's example, in the names of the user's own loops and memrefs."""

from affine_lsp.ir.affine import Atom, Expr, constant, spelling_of, variable
from affine_lsp.ir.memory.access import Lane
from affine_lsp.ir.memory.domains import domain_of
from affine_lsp.polyhedral.analysis.witnesses import Instance, Witness, small_point
from affine_lsp.polyhedral.budget import budget
from affine_lsp.polyhedral.extraction import Region
from affine_lsp.polyhedral.legality.events import Events
from affine_lsp.polyhedral.legality.verdicts import Violation
from affine_lsp.polyhedral.sets.points import points_of


def _outer_iteration(
    region: Region, known: dict[Atom, int]
) -> tuple[dict[Atom, int], dict[Atom, int]]:
    """An iteration of the loops around the scop, and its symbols, that agree with `known`."""
    points = points_of(domain_of(region.roots[0]))
    atoms = {*points.variables, *points.params.values()}
    same = tuple((variable(atom) - value, True) for atom, value in known.items() if atom in atoms)
    agreeing = points.where((same,))
    if agreeing.is_empty:
        return {atom: known[atom] for atom in points.variables if atom in known}, {}
    symbols, values = small_point(agreeing.set)
    return dict(zip(points.variables, values)), {agreeing.params[n]: v for n, v in symbols.items()}


def _instance(
    region: Region,
    events: Events,
    event: dict[Atom, int],
    outer: dict[Atom, int],
    symbols: dict[Atom, int],
) -> Instance:
    own = {region.atoms[atom]: n for atom, n in event.items() if not isinstance(atom, Lane)}
    known = symbols | outer | own | {a: n for a, n in event.items() if isinstance(a, Lane)}

    def evaluate(expr: Expr) -> int | None:
        return expr.substitute(lambda a: constant(known[a]) if a in known else None).as_constant

    access, cell = region.accesses.get(events.site), None
    if access and access.subscripts is not None:
        cell = tuple(map(evaluate, access.element_subscripts))
    iteration = {spelling_of(atom): value for atom, value in (outer | own).items()}
    return Instance(iteration, cell, {spelling_of(a): value for a, value in symbols.items()})


def witness_in(region: Region, violation: Violation) -> Witness:
    with budget():
        example = violation.example
        known = {region.atoms[parameter]: n for parameter, n in example.parameters.items()}
        outer, symbols = _outer_iteration(region, known)
    symbols = {atom: value for atom, value in (known | symbols).items() if atom not in outer}
    return Witness(
        _instance(region, violation.source, example.source, outer, symbols),
        _instance(region, violation.sink, example.sink, outer, symbols),
    )
