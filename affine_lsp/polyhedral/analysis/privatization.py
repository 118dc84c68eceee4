"""Finds scratch buffers, which hand no value from one iteration of a loop to another."""

from collections.abc import Sequence
from dataclasses import dataclass

from affine_lsp.ir.memo import memoized
from affine_lsp.ir.memory.access import Access, are_apart
from affine_lsp.ir.memory.access_index import is_confined
from affine_lsp.ir.memory.accesses import accesses_in
from affine_lsp.ir.memory.aliasing import may_alias
from affine_lsp.ir.memory.buffers import Buffer
from affine_lsp.ir.memory.domains import body_domain
from affine_lsp.ir.memory.locating import during
from affine_lsp.ir.ops import Op
from affine_lsp.polyhedral.analysis.dependences import carried_dependences
from affine_lsp.polyhedral.budget import budget
from affine_lsp.polyhedral.function.branches import writes_of_all_arms
from affine_lsp.polyhedral.function.flows import Liveness
from affine_lsp.polyhedral.model.op_relations import relation_of
from affine_lsp.polyhedral.relations.dataflow import Dataflow


@dataclass(frozen=True, slots=True)
class Scratch:
    """Iterations conflict on the buffer, but each reads only cells that it has itself written."""

    buffer: Buffer
    accesses: tuple[Access, ...]  # These are all of the loop's accesses to the buffer.
    # Whether what the loop leaves in it may be read. A private copy then has to be copied out.
    is_live_out: bool


def _reads_its_own_writes(accesses: Sequence[Access], depth: int) -> bool:
    """Tells whether each iteration of the `depth` outermost loops writes all that it reads."""
    relations = [relation_of(during(access, depth)) for access in accesses]
    writes = [relation for relation in relations if relation.access.writes]
    writes += writes_of_all_arms(writes)
    flow = Dataflow(depth)
    for read in (relation for relation in relations if not relation.access.writes):
        nearby = (write for write in writes if not are_apart(write.access, read.access))
        if not flow.uncovered(read, nearby).is_empty():
            return False
    return True


def _is_live_out(write: Access, loop: Op) -> bool:
    liveness = Liveness(write)
    if next(liveness.readers(outside=[loop]), None):
        return True
    return not liveness.is_overwritten and not is_confined(write.buffer, write.domain.frame)


def _is_candidate(accesses: Sequence[Access], others: Sequence[Buffer]) -> bool:
    """Tells whether a buffer is written first, read later, and reached only in known ways."""
    first = accesses[0]
    if not first.writes or all(access.writes for access in accesses):
        return False
    if any(access.subscripts is None for access in accesses):
        return False
    return not any(other != first.buffer and may_alias(first.buffer, other) for other in others)


@memoized
def privatizable_buffers(loop: Op) -> tuple[Scratch, ...]:
    """Returns the scratch buffers of a loop that `has_iterations`, or raises `OutOfBudget`."""
    by_buffer: dict[Buffer, list[Access]] = {}
    for access in accesses_in(loop):
        by_buffer.setdefault(access.buffer, []).append(access)
    buffers = list(by_buffer)
    depth = len(body_domain(loop).levels)
    found = []
    with budget():
        for buffer, accesses in by_buffer.items():
            is_born_inside = buffer.value and loop.defines(buffer.value)
            if is_born_inside or not _is_candidate(accesses, buffers):
                continue
            is_shared = next(carried_dependences(loop, set(buffers) - {buffer}), None)
            if is_shared and _reads_its_own_writes(accesses, depth):
                is_live = any(_is_live_out(access, loop) for access in accesses if access.writes)
                found.append(Scratch(buffer, tuple(accesses), is_live))
    return tuple(found)
