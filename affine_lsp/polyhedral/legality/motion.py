"""Checks the statements that leave their loop: hoisted ones, and the two of an accumulator.

The proof treats a run with `free` variables as if it still ran once for each iteration, in a loop
of its own. The rules here make sure that all those runs do the same, so that one of them is enough.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from affine_lsp.ir.op_table import EFFECTS, STRUCTURED, Effect
from affine_lsp.polyhedral.legality.copies import Copy
from affine_lsp.polyhedral.legality.places import RunPlace
from affine_lsp.polyhedral.model.events import Site, events_of
from affine_lsp.polyhedral.schedule import Accumulator
from affine_lsp.polyhedral.scop import Node, Role, Statement


def can_be_hoisted(node: Node) -> bool:
    """Tells whether the node is a load or a computation, and so has no effect but to trap."""
    if not isinstance(node, Statement) or node.may_not_return:
        return False
    if node.role in (Role.COMPUTE, Role.LOAD):
        return True
    is_pure = EFFECTS.get(node.operation) is Effect.NONE and node.operation not in STRUCTURED
    return is_pure and node.role is Role.OTHER and not node.references


def _is_invariant(node: Node, run: RunPlace) -> bool:
    """Tells whether the node may be in the run. `scoping` sees to the results that it uses."""
    if any(node.number == each.store for each in run.run.accumulators):
        operands = node.operands[1:]  # It stores the register in place of its first operand.
    elif can_be_hoisted(node):
        operands = node.operands
    else:
        return False
    return not any(operand in run.run.free for operand in operands)


def move_one_cell(load: Statement, store: Statement) -> bool:
    """Tells whether the two are a load and a later store of the same cell in every iteration."""
    if (load.role, store.role) != (Role.LOAD, Role.STORE) or load.domain != store.domain:
        return False
    (read,) = load.references
    (written,) = store.references
    if load.number > store.number or read.buffer != written.buffer:
        return False
    if read.is_exact and written.is_exact:
        return (read.cells, read.lanes) == (written.cells, written.lanes)
    return read.address is not None and read.address == written.address


def _is_well_formed(accumulator: Accumulator, runs: Sequence[RunPlace]) -> bool:
    """Tells whether the load is hoisted, and the store sunk, around nothing but their loop."""
    scop = runs[0].scop
    holding = [run for run in runs if not run.numbers.isdisjoint(accumulator)]
    if len(holding) < 2:
        return False
    first, *middle, last = holding
    if not first.run.free or any(run.run.free for run in middle):
        return False
    ends = [(run.run.free, run.bands, run.binding, run.restrictions) for run in (first, last)]
    if ends[0] != ends[1] or accumulator.store in first.numbers or accumulator.load in last.numbers:
        return False
    for run in holding:
        is_direct = run.numbers.intersection(accumulator) <= set(run.run.nodes)
        if accumulator not in run.run.accumulators or not is_direct:
            return False
    loop = scop.extent(first.run.free[0].loop)
    for run in runs[runs.index(first) + 1 : runs.index(last)]:
        is_nested = run.bands[: len(first.bands)] == first.bands
        is_parallel = any(each.band.is_parallel for each in run.bands[len(first.bands) :])
        if is_parallel or not is_nested or not all(number in loop for number in run.numbers):
            return False
    return move_one_cell(scop.statement(accumulator.load), scop.statement(accumulator.store))


def obstacle_to_motion(runs: Sequence[RunPlace]) -> str | None:
    """Returns why one run of the moved statements cannot stand for all, if it cannot."""
    for run in (run for run in runs if run.run.free):
        if run.domain.variables[len(run.binding) :] != run.run.free:
            return "an op can only leave the innermost loops around it"
        if not all(_is_invariant(run.scop.nodes[number], run) for number in run.run.nodes):
            return "an op that leaves its loop does not do the same in every iteration"
        loop = run.scop.loop(run.run.free[-1].loop)
        if not run.domain.is_exact and not (loop.trip_test and run.run.nodes[0] in loop.body):
            return "it is not known whether the loop has any iteration"
        if run.points.is_empty:
            return "the loop has no iteration"
    accumulators = {each for run in runs for each in run.run.accumulators}
    if not all(_is_well_formed(each, runs) for each in accumulators):
        return "a load and a store that are to share a register do not enclose one cell's updates"
    return None


def share_register(first: Copy, second: Copy) -> bool:
    """Tells whether a register orders the two: one is an end of the other's accumulator."""
    numbers = {first.old.site.statement, second.old.site.statement}
    ends = (copy.place.run for copy in (first, second) if copy.place.run.free)
    return any(numbers <= set(each) for run in ends for each in run.accumulators)


def traps_first_anyway(exit_: Statement, trap: Statement, run: RunPlace) -> bool:
    """Tells whether a hoisted op stands above the exit, and so traps in the first iteration."""
    return bool(run.run.free) and not run.binding and trap.number < exit_.number


def stores_and_exits(first: RunPlace, second: RunPlace) -> Iterator[tuple[Copy, Copy]]:
    """Pairs each sunk store of `first` with each op of `second` that may not return."""
    stores = (each for each in first.statements if first.run.free and each.role is Role.STORE)
    for store in stores:
        source = Copy(first, events_of(first.scop, Site(store.number)))
        for exit_ in (each for each in second.statements if each.may_not_return):
            yield source, Copy(second, events_of(second.scop, Site(exit_.number)))
