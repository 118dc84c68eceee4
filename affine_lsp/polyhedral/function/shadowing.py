"""Thins out the accesses around one, where many writes have the same events and the same cells.

The steps of a time loop write the same fields again and again. Of two such *twins* on one side of
an access, and in as many loops with it, the nearer comes between it and every event of the farther.
"""

from collections.abc import Hashable, Iterable, Sequence

from affine_lsp.polyhedral.model.op_relations import OpRelation
from affine_lsp.polyhedral.relations.access_relation import shared_depth


def _twin_key(write: OpRelation) -> Hashable:
    """Returns a key that is equal for twins. A write that is not exact has no twin."""
    return write if write.doubt else (write.access.buffer, write.text)


def _first_twins(
    writes: Iterable[OpRelation], subject: OpRelation, is_above: bool
) -> list[OpRelation]:
    """Keeps the first twin on each side of `subject`. `is_above` places those in its own op."""
    first: dict[Hashable, OpRelation] = {}
    boundary = subject.access.op.start + is_above
    for write in writes:
        side = write.access.op.start < boundary
        first.setdefault((_twin_key(write), shared_depth(write, subject), side), write)
    return list(first.values())


def unshadowed_writes(read: OpRelation, others: Sequence[OpRelation]) -> list[OpRelation]:
    """Keeps, of accesses in the order of the text, all that decide what the read sees."""
    writes = (other for other in reversed(others) if other.access.writes)
    return _first_twins(writes, read, is_above=False)[::-1]


def unshadowed_sinks(write: OpRelation, others: Sequence[OpRelation]) -> list[OpRelation]:
    """Keeps, of accesses in the order of the text, all that may read or kill its values."""
    writes = _first_twins((other for other in others if other.access.writes), write, is_above=True)
    start, key = write.access.op.start, _twin_key(write)
    twins = [each for each in writes if each.access.op.start > start and _twin_key(each) == key]

    def is_shadowed(read: OpRelation) -> bool:
        return any(
            not start < read.access.op.start <= twin.access.op.start
            and shared_depth(twin, read) == shared_depth(write, read)
            for twin in twins
        )

    kept = set(writes)
    return [o for o in others if (o in kept if o.access.writes else not is_shadowed(o))]
