"""Tells whether the rest of a function can see what some ops do to a local buffer."""

from collections.abc import Collection, Iterable, Sequence

from affine_lsp.ir.memory.access import Access
from affine_lsp.ir.memory.access_index import is_confined
from affine_lsp.ir.memory.accesses import accesses_in
from affine_lsp.ir.memory.aliasing import is_exposed
from affine_lsp.ir.memory.boxes import is_plainly_last, is_plainly_read_within, plain_reader
from affine_lsp.ir.memory.buffers import Buffer, Origin
from affine_lsp.ir.memory.domains import domain_of
from affine_lsp.ir.memory.escapes import alias_set_of
from affine_lsp.ir.op_table import Effect, Trait, effect_of, has_trait
from affine_lsp.ir.ops import Op
from affine_lsp.polyhedral.function.flows import Liveness
from affine_lsp.polyhedral.relations.conflicts import same_iteration


def is_only_used_by(buffer: Buffer, accesses: Iterable[Access]) -> bool:
    """Tells whether a buffer is local, and has no use but these accesses, deallocs and views."""
    value = buffer.value
    ops = {access.op for access in accesses if access.buffer == buffer}
    if buffer.origin is not Origin.LOCAL or value is None or is_exposed(buffer):
        return False
    return all(
        use.op in ops
        or (effect_of(use.op) is Effect.FREE and use.value is value)
        or (has_trait(use.op, Trait.VIEW) and len(use.op.results) == 1)
        for use in alias_set_of(value).uses
    )


def _is_seen(write: Access, nests: Sequence[Op], outer: int) -> bool:
    """Tells whether anything but `nests`, in one iteration of `outer` loops, may see the write."""
    read = plain_reader(write)
    if read and not any(nest.contains(read.op) for nest in nests):
        return True
    is_private = is_confined(write.buffer, write.domain.frame)
    if not is_private and is_plainly_last(write):
        return True
    if is_private and is_plainly_read_within(write, nests, outer):
        return False
    liveness = Liveness(write)
    for flow in liveness.readers(outside=() if outer else nests):
        pairs = flow.pairs
        if any(nest.contains(flow.second.access.op) for nest in nests):
            pairs = pairs.subtract(same_iteration(pairs, outer))
        if not pairs.is_empty():
            return True
    return not liveness.is_overwritten and not is_private


def dead_and_fresh(
    nests: Sequence[Op], buffers: Collection[Buffer]
) -> tuple[set[Buffer], set[Buffer]]:
    """Returns the local ones among `buffers` that are dead, and those that are fresh.

    Nothing reads a dead buffer after the nests, and nothing has written a fresh one before them.
    """
    accesses = [access for nest in nests for access in accesses_in(nest)]
    outer = len(domain_of(nests[0]).levels)
    dead, fresh = set[Buffer](), set[Buffer]()
    for buffer in buffers:
        value = buffer.value
        if buffer.origin is not Origin.LOCAL or value is None:
            continue
        if value.home is nests[0].block and is_only_used_by(buffer, accesses):
            dead.add(buffer)
            fresh.add(buffer)
        elif not any(nest.defines(value) for nest in nests) or is_exposed(buffer):
            writes = [access for access in accesses if access.writes and access.buffer == buffer]
            if not any(_is_seen(write, nests, outer) for write in reversed(writes)):
                dead.add(buffer)
        elif is_only_used_by(buffer, accesses):
            dead.add(buffer)
    return dead, fresh
