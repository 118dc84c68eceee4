"""Turns forwarded loads, dead stores and dead buffers into one edit."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence

from affine_lsp.editing.cleanup import Cleanup
from affine_lsp.editing.whitespace import deletion
from affine_lsp.ir.ops import Op, Value
from affine_lsp.syntax.spans import Splice
from affine_lsp.transforms.forwarding.loads import Reuse
from affine_lsp.transforms.forwarding.stores import DeadMemref, DeadStore

Redundancy = Reuse | DeadStore | DeadMemref
Writer = Callable[[Sequence[Redundancy]], list[Splice]]


def _ops(redundancy: Redundancy) -> tuple[Op, ...]:
    if isinstance(redundancy, DeadMemref):
        return redundancy.allocation, *redundancy.users
    return (redundancy.load.op,) if isinstance(redundancy, Reuse) else (redundancy.store.op,)


def _replacements(reuses: Iterable[Reuse]) -> dict[Value, Value]:
    """For each loaded value, one that stays."""
    replacements: dict[Value, Value] = {}
    for reuse in sorted(reuses, key=lambda reuse: reuse.load.op.start):
        for result in reuse.load.op.results:
            replacements[result] = replacements.get(reuse.value, reuse.value)
    for result, value in replacements.items():  # a block may use what a later one loads
        replacements[result] = replacements.get(value, value)
    return replacements


def _renamings(replacements: Mapping[Value, Value], removed: Collection[Op]) -> list[Splice]:
    return [
        Splice(*use.span, new.spelling)
        for old, new in replacements.items()
        for use in old.uses
        if use.op not in removed
    ]


def removal(redundancies: Sequence[Redundancy]) -> list[Splice]:
    """Any number can be applied together: a dead store is no load's source."""
    replacements = _replacements(each for each in redundancies if isinstance(each, Reuse))
    cleanup = Cleanup(needed=set(replacements.values()))
    cleanup.remove(op for each in redundancies for op in _ops(each))
    return _renamings(replacements, cleanup.removed) + cleanup.deletions()


def substitution(redundancies: Sequence[Redundancy]) -> list[Splice]:
    """Replaces loads by values at hand and deletes nothing else, so unfinished code is safe.

    A load that has no use yet stays too: its author is about to use its name.
    """
    reuses = [
        each
        for each in redundancies
        if isinstance(each, Reuse) and any(result.uses for result in each.load.op.results)
    ]
    loads = dict.fromkeys(reuse.load.op for reuse in reuses)
    deletions = [deletion(load.scope.document.text, load.span) for load in loads]
    return _renamings(_replacements(reuses), loads) + deletions
