"""Tells whether one access of a function comes to a cell before another does.

Each question tries the quick proofs of `boxes` before it asks isl.
"""

from affine_lsp.ir.memory.access import Access, are_apart
from affine_lsp.ir.memory.boxes import plainly_covers, plainly_precedes
from affine_lsp.ir.memory.locating import during
from affine_lsp.polyhedral.model.op_relations import relation_of
from affine_lsp.polyhedral.relations.access_relation import shared_length
from affine_lsp.polyhedral.relations.conflicts import ordered_conflicts


def covers(write: Access, read: Access, outer: int) -> bool:
    """Tells whether the write has been to every cell before the read comes.

    Only writes within the same iteration of the `outer` outermost loops count.
    """
    if write.doubt:
        return False
    if plainly_covers(write, read):
        return True
    conflicts = ordered_conflicts(relation_of(write), relation_of(read), outer)
    return conflicts is not None and conflicts.reaches_all


def may_precede(first: Access, second: Access, outer: int = 0) -> bool:
    """Tells whether `first` may touch a cell before `second` does. Their buffers must alias.

    Only events within one iteration of the `outer` outermost loops count.
    """
    if first.buffer == second.buffer and are_apart(first, second):
        return False
    if plainly_precedes(first, second, outer):
        return True
    fixed = min(outer, shared_length(first.domain.variables, second.domain.variables))
    earlier, later = relation_of(during(first, fixed)), relation_of(during(second, fixed))
    return ordered_conflicts(earlier, later, outer) is not None
