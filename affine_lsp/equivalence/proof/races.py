"""Finds ops whose steps have no order, while one of them writes a cell that another touches.

The model runs such steps in the order of the text. For the first version, that is one of its
allowed orders. The second has to give the same in any order, so it must have no race.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import islpy as isl

from affine_lsp.equivalence.dataflow.flow import Flow, in_order
from affine_lsp.equivalence.dataflow.sets import in_same_iterations
from affine_lsp.equivalence.model.program import Transfer
from affine_lsp.equivalence.model.relations import points_of
from affine_lsp.equivalence.model.terms import Access, Buffer, Counter, Read, Write
from affine_lsp.equivalence.proof.values import unequal
from affine_lsp.ir.affine import variable
from affine_lsp.ir.ops import Op
from affine_lsp.polyhedral.budget import next_step
from affine_lsp.polyhedral.sets.expressions import IN, OUT


@dataclass(frozen=True)
class Race:
    op: Op
    reason: str  # It follows the op's name.
    points: isl.Set  # It happens for the parameters of these.


def _subject(buffer: Buffer) -> str:
    return f"`{buffer.name}`" if buffer.identity else buffer.name


def _outermost_parallel(access: Access) -> Counter | None:
    return next((each for each in access.domain.counters if each.is_parallel), None)


def _between_iterations(flow: Flow, write: Write, other: Access) -> Iterator[Race]:
    for depth, (counter, own) in enumerate(zip(write.domain.counters, other.domain.counters)):
        if counter is not own:
            break
        own_cell = (variable(depth), variable(depth))
        if not counter.is_parallel or own_cell in zip(write.cells, other.cells):
            continue
        pairs = in_same_iterations(flow.meetings(write, other), depth)
        apart = pairs.order_lt(IN, depth, OUT, depth) | pairs.order_gt(IN, depth, OUT, depth)
        yield Race(counter.loop, f"may have a race on {_subject(write.buffer)}", apart.wrap())


def _in_parallel_loops(flow: Flow) -> Iterator[Race]:
    groups = defaultdict[tuple[Buffer, Counter], list[Access]](list)
    for access in flow.program.accesses:
        if (counter := _outermost_parallel(access)) and not access.buffer.is_reduction:
            groups[access.buffer, counter].append(access)
    for accesses in groups.values():
        for write in (each for each in accesses if isinstance(each, Write)):
            for other in (each for each in accesses if flow.may_meet(write, each)):
                yield from _between_iterations(flow, write, other)


def _in_copies(flow: Flow) -> Iterator[Race]:
    """A copy within one buffer must not write a cell that it also copies to another."""
    for read, write in flow.program.copies:
        pairs = in_same_iterations(flow.meetings(write, read), len(write.domain.counters))
        moved = pairs.subtract(in_same_iterations(pairs, write.domain.depth))
        reason = f"may copy between overlapping parts of {_subject(write.buffer)}"
        yield Race(write.op or flow.program.function, reason, moved.wrap())


def _while_in_flight(flow: Flow, transfer: Transfer, wait: Read, ends: isl.Map) -> Iterator[Race]:
    """`ends` maps each start to its wait. Nothing may touch the copied cells in between."""
    depth, op = transfer.tag.domain.depth, transfer.tag.op or flow.program.function
    for own in transfer.accesses:
        rivals = [*flow.program.writes.get(own.buffer, ())]
        rivals += [each for each in flow.program.frees if each.buffer is own.buffer]
        if isinstance(own, Write):
            rivals += [each for each in flow.program.reads if each.buffer is own.buffer]
        for rival in rivals:
            during = in_order(transfer.tag, rival) & ends.apply_range(
                in_order(rival, wait).reverse()
            )
            if isinstance(rival, Read | Write):
                touching = flow.meetings(own, rival)
                during &= touching.project_out(IN, depth, own.domain.depth - depth)
            else:
                during = in_same_iterations(during, own.buffer.depth)
            yield Race(
                op, f"may still be copying when {_subject(own.buffer)} is used", during.wrap()
            )


def _in_transfers(flow: Flow) -> Iterator[Race]:
    """Each start of a DMA needs one wait on its tag, for as many elements."""
    program = flow.program
    transfers = {transfer.tag: transfer for transfer in program.transfers}
    unfinished = {tag: points_of(tag.domain) for tag in transfers}
    for wait, count in program.waits.items():
        op = wait.op or program.function
        for source in flow.sources(wait):
            if source.write is None or source.write not in transfers:
                yield Race(op, "may wait for a copy that was not started", source.function.wrap())
                continue
            transfer, ends = transfers[source.write], source.function.reverse()
            differing = unequal(ends, transfer.count, count)
            yield Race(
                op, "may wait for another number of elements than are copied", differing.wrap()
            )
            yield from _while_in_flight(flow, transfer, wait, ends)
            unfinished[transfer.tag] = unfinished[transfer.tag].subtract(ends.domain())
    for tag, points in unfinished.items():
        yield Race(tag.op or program.function, "may start a copy that nothing waits for", points)


def races_in(flow: Flow, matters: Callable[[isl.Set], bool]) -> list[Race]:
    """Returns one for each op that has any, for values of the parameters that matter."""
    races: dict[Op, Race] = {}
    for find in (_in_copies, _in_parallel_loops, _in_transfers):
        for race in find(flow):
            if (
                race.op not in races
                and not race.points.is_empty()
                and matters(race.points.params())
            ):
                races[race.op] = race
            next_step()
    return list(races.values())
