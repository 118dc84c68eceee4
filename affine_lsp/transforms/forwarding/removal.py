"""Turns forwarded loads, dead stores and dead buffers into one edit."""

from collections.abc import Sequence

from affine_lsp.editing.cleanup import Cleanup
from affine_lsp.ir.ops import Op, Value
from affine_lsp.syntax.spans import Splice
from affine_lsp.transforms.forwarding.loads import Reuse
from affine_lsp.transforms.forwarding.stores import DeadMemref, DeadStore

Redundancy = Reuse | DeadStore | DeadMemref


def _ops(waste: Redundancy) -> tuple[Op, ...]:
    if isinstance(waste, DeadMemref):
        return waste.allocation, *waste.users
    return (waste.load.op,) if isinstance(waste, Reuse) else (waste.store.op,)


def removal(waste: Sequence[Redundancy]) -> list[Splice]:
    """Any number can be applied together: a dead store is no load's source."""
    reuses = sorted((w for w in waste if isinstance(w, Reuse)), key=lambda w: w.load.op.start)
    replacements: dict[Value, Value] = {}
    for reuse in reuses:
        for result in reuse.load.op.results:
            replacements[result] = replacements.get(reuse.value, reuse.value)
    for result, value in replacements.items():  # a block may use what a later one loads
        replacements[result] = replacements.get(value, value)
    cleanup = Cleanup(needed=set(replacements.values()))
    cleanup.remove(op for each in waste for op in _ops(each))
    splices = [
        Splice(*use.span, new.spelling)
        for old, new in replacements.items()
        for use in old.uses
        if use.op not in cleanup.removed
    ]
    return splices + cleanup.deletions()
