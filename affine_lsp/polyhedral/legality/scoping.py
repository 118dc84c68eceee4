"""Checks that each use of an SSA value has its definition in scope, from the same iteration."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from affine_lsp.ir.affine import Atom, Expr
from affine_lsp.polyhedral.legality.places import ArmsPlace, BandPlace, Place, RunPlace
from affine_lsp.polyhedral.scop import Loop, Node, Result, Role, Scop, Statement

# For each defining node, it gives the place whose copy of that node is meant.
Sources = dict[int, Place]


@dataclass(frozen=True, slots=True)
class Undefined:
    """Says that `user` would not see `definition`. None stands for the text after the scop."""

    definition: int
    user: int | None


@dataclass
class Scoping:
    """Says which copy of each definition every place uses, and which the text after the scop.

    A band is missing from `sources` if its loop's own header cannot be written there.
    """

    sources: dict[Place, Sources] = field(default_factory=dict)
    exported: Sources = field(default_factory=dict)
    undefined: Undefined | None = None


def definitions_used(nodes: Iterable[Node]) -> Iterator[tuple[int, int]]:
    """Yields, for each operand that the scop defines, the defining node and the using one."""
    operands = ((operand, node.number) for node in nodes for operand in node.operands)
    return ((operand.node, user) for operand, user in operands if isinstance(operand, Result))


def _results(scop: Scop, number: int) -> list[int]:
    """Returns the nodes that define what a node gives to its block."""
    node = scop.nodes[number]
    if isinstance(node, Loop) and node.carried:
        return [each.result for each in node.carried]
    return [number]


def _defined_by(place: Place) -> list[int]:
    if isinstance(place, RunPlace):
        return [result for node in place.run.nodes for result in _results(place.scop, node)]
    if isinstance(place, ArmsPlace):
        return [place.branch.number]
    assert isinstance(place, BandPlace)
    counter = place.band.counter
    return [counter.loop] if not counter.roles and place.scop.loop(counter.loop).reduces else []


def _binding_of(place: Place) -> dict[Atom, Expr]:
    if isinstance(place, BandPlace):
        return place.outer_binding
    return place.binding if isinstance(place, RunPlace) else {}


def _is_available(number: int, source: Place, user: Place) -> bool:
    """Tells whether `source` has run the node, for the same iteration, whenever `user` runs."""
    mine, theirs = _binding_of(user), _binding_of(source)
    variables = user.scop.nodes[number].domain.variables
    free = source.run.free if isinstance(source, RunPlace) else ()
    bound = [each for each in variables if each not in free]
    if any(mine.get(each, each.expr) != theirs.get(each, each.expr) for each in bound):
        return False
    if not isinstance(source, RunPlace):
        return True
    for run in user.runs():
        is_plainly_inside = (
            set(source.restrictions) <= set(run.restrictions)
            and variables == run.domain.variables[: len(variables)]
            and all(run.binding.get(each) == theirs[each] for each in bound)
        )
        if not (is_plainly_inside or run.points <= source.points):
            return False
    return True


def _uses_of_run(place: RunPlace) -> Iterator[tuple[int, int]]:
    """Yields each definition that a run needs from another place, with the node that uses it."""
    run = place.run
    own = place.numbers - run.without
    sunk_stores = [each.store for each in run.accumulators if run.free]
    for node in place.scop.nodes_in(run.nodes):
        if node.number in sunk_stores:  # It stores the register in place of its first operand.
            node = node._replace(operands=node.operands[1:])
        if node.number in own:
            yield from (pair for pair in definitions_used([node]) if pair[0] not in own)
    for load, store in run.accumulators:
        if not run.free or store in own:  # The register starts where the load is hoisted to.
            yield load, store


def _uses(place: Place) -> Iterator[tuple[int, int]]:
    scop = place.scop
    if isinstance(place, RunPlace):
        return _uses_of_run(place)
    if isinstance(place, ArmsPlace):
        return definitions_used([place.branch])
    assert isinstance(place, BandPlace)
    return definitions_used([scop.loop(place.band.counter.loop)])


def _resolve(block: Sequence[Place], visible: dict[int, list[Place]], scoping: Scoping) -> None:
    """Finds the nearest available definition for each use in a block, and in those inside it."""
    for place in block:
        sources: Sources = {}
        for number, user in _uses(place):
            if number in sources:
                continue
            nearest_first = reversed(visible.get(number, ()))
            source = next((s for s in nearest_first if _is_available(number, s, place)), None)
            if source is None:
                if not isinstance(place, BandPlace):
                    scoping.undefined = scoping.undefined or Undefined(number, user)
                break
            sources[number] = source
        else:
            scoping.sources[place] = sources
        for inner in place.blocks:
            _resolve(inner, dict(visible), scoping)
        for number in _defined_by(place):
            visible[number] = [*visible.get(number, ()), place]


def _has_results(node: Node) -> bool:
    if isinstance(node, Statement):
        return node.role is Role.RESULT
    return node.reduces if isinstance(node, Loop) else node.has_results


def resolve_values(scop: Scop, places: Sequence[Place]) -> Scoping:
    """Finds the definition of each value that the places use, or the first that has none."""
    scoping, visible = Scoping(), dict[int, list[Place]]()
    _resolve(places, visible, scoping)
    for number in (result for root in scop.roots for result in _results(scop, root)):
        if number in visible:
            scoping.exported[number] = visible[number][0]
        elif _has_results(scop.nodes[number]):
            scoping.undefined = scoping.undefined or Undefined(number, None)
    return scoping
