"""Tells which conflicts may be reversed, because they only regroup an integer reduction."""

from collections.abc import Sequence

from affine_lsp.polyhedral.legality.motion import move_one_cell
from affine_lsp.polyhedral.legality.places import RunPlace
from affine_lsp.polyhedral.scop import Role, Scop, Statement


def _load_of(scop: Scop, store: Statement) -> tuple[Statement, str] | None:
    """Returns the load with which the store updates one cell, and the operator of that update."""
    for distance, operator in store.accumulates:
        load = scop.nodes[max(store.number - distance, 0)]
        if not isinstance(load, Statement) or load.role is not Role.LOAD:
            continue
        if len(load.references) != 1 or len(store.references) != 1:
            continue
        cell = store.references[0]
        between = (n for n in scop.nodes[load.number : store.number] if isinstance(n, Statement))
        writes = (each.buffer for node in between for each in node.references if each.writes)
        is_scalar = cell.is_exact and not cell.lanes
        if is_scalar and move_one_cell(load, store) and cell.buffer not in writes:
            return load, operator
    return None


def updates_in(scop: Scop, runs: Sequence[RunPlace] = ()) -> dict[int, str]:
    """Gives the load and the store of each update its operator.

    An update counts only if none of the runs parts its load from its store.
    """
    operators: dict[int, str] = {}
    for store in scop.statements_in(scop.roots):
        if store.accumulates and (found := _load_of(scop, store)):
            ends = {found[0].number, store.number}
            holders = (run for run in runs if not ends.isdisjoint(run.numbers))
            if all(_runs_both(run, ends) for run in holders):
                operators |= dict.fromkeys(ends, found[1])
    return operators


def _runs_both(place: RunPlace, ends: set[int]) -> bool:
    """Tells whether the run does the load and the store of an update in one go, in memory."""
    run = place.run
    return ends <= place.numbers - run.without and not (run.free or run.accumulators)


def commute(updates: dict[int, str], first: int, second: int) -> bool:
    """Tells whether two statements that touch one buffer belong to updates with one operator."""
    return first in updates and updates[first] == updates.get(second)
