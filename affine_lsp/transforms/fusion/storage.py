"""Shrinks the buffers that pass values between fused nests to what one iteration needs."""

from collections.abc import Iterable, Sequence

from affine_lsp.polyhedral.check import Proven, Verdict, check
from affine_lsp.polyhedral.legality.verdicts import Fault, Unknown
from affine_lsp.polyhedral.probes import smallest_storage
from affine_lsp.polyhedral.schedule import Change, Schedule, Storage
from affine_lsp.polyhedral.scop import Scop, Variable


def contractible(scop: Scop, buffer: int) -> bool:
    """Tells whether all the accesses to the buffer could go to a new one."""
    statements = scop.statements_in(scop.roots)
    references = [r for each in statements for r in each.references if r.buffer == buffer]
    facts = scop.buffers[buffer]
    if facts.element_bytes is None:
        return False  # Elements of an unknown size cannot be allocated anew.
    reads_old_contents = facts.has_contents and not references[0].writes
    return not reads_old_contents and all(each.can_be_redirected for each in references)


def contracted(
    scop: Scop, schedule: Schedule, buffers: Iterable[int], counter: Variable
) -> list[Storage]:
    """Returns a private buffer for each of those that would be smaller than it is."""
    found = (smallest_storage(scop, schedule, buffer, counter) for buffer in buffers)
    return [storage for storage in found if any(storage.axes)]


def check_with_storage(
    scop: Scop, schedule: Schedule, storage: Sequence[Storage], needs_some: bool = False
) -> Verdict:
    """Checks the schedule with as many of the private buffers as are legal."""
    while storage or not needs_some:
        verdict = check(scop, Change(schedule, tuple(storage)))
        violation = None if isinstance(verdict, Proven) else verdict.violation
        if violation is None or violation.fault is Fault.REVERSED:
            return verdict
        rest = [each for each in storage if each.buffer != violation.source.reference.buffer]
        if len(rest) == len(storage):
            return verdict
        storage = rest
    return Unknown("a copy of the first loop would have no buffer of its own")
