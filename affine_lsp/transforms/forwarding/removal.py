"""Turns redundant loads, stores, copies and buffers into one edit."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import TypeVar

from affine_lsp.editing.cleanup import Cleanup
from affine_lsp.editing.names import Namer
from affine_lsp.editing.substitution import substituted
from affine_lsp.editing.whitespace import deletion
from affine_lsp.ir.ops import Op, Value
from affine_lsp.syntax.spans import Splice
from affine_lsp.transforms.forwarding.branches import BranchValue, result_name, yielding
from affine_lsp.transforms.forwarding.constants import ConstantLoad, folding
from affine_lsp.transforms.forwarding.copied_loads import CopiedLoad
from affine_lsp.transforms.forwarding.copies import Coalescing
from affine_lsp.transforms.forwarding.fills import CopiedFill
from affine_lsp.transforms.forwarding.loads import Reuse
from affine_lsp.transforms.forwarding.redirecting import coalescing, redirection
from affine_lsp.transforms.forwarding.refilling import refilling
from affine_lsp.transforms.forwarding.saving import is_safe_on_save
from affine_lsp.transforms.forwarding.stores import DeadMemref, DeadStore

Redundancy = (
    Reuse
    | ConstantLoad
    | CopiedLoad
    | BranchValue
    | Coalescing
    | CopiedFill
    | DeadStore
    | DeadMemref
)
Writer = Callable[[Sequence[Redundancy]], list[Splice]]
_Stretch = TypeVar("_Stretch", BranchValue, Coalescing)


def _removed_ops(redundancy: Redundancy) -> tuple[Op, ...]:
    match redundancy:
        case DeadMemref():
            return redundancy.allocation, *redundancy.users
        case DeadStore():
            return (redundancy.store.op,)
        case Reuse():
            return (redundancy.load.op,)
    return ()


def _replacements(reuses: Iterable[Reuse]) -> dict[Value, Value]:
    """Maps each loaded value to one that stays."""
    replacements: dict[Value, Value] = {}
    for reuse in sorted(reuses, key=lambda reuse: reuse.load.op.start):
        for result in reuse.load.op.results:
            replacements[result] = replacements.get(reuse.value, reuse.value)
    for result, value in replacements.items():  # A block may use what a later one loads.
        replacements[result] = replacements.get(value, value)
    return replacements


def _forwarded(replacements: Mapping[Value, Value], removed: Collection[Op]) -> list[Splice]:
    targets = {use: new for old, new in replacements.items() for use in old.uses}
    return substituted(targets, removed)


def _deleting(redundancies: Sequence[Redundancy]) -> list[Splice]:
    """Removes any number of them at once, which is safe since a dead store is no load's source."""
    replacements = _replacements(each for each in redundancies if isinstance(each, Reuse))
    constants = [each for each in redundancies if isinstance(each, ConstantLoad)]
    cleanup = Cleanup(needed=set(replacements.values()))
    cleanup.remove(op for each in redundancies for op in _removed_ops(each))
    cleanup.release(use for each in constants for use in each.load.op.uses)
    folded = [s for each in constants if each.load.op not in cleanup.removed for s in folding(each)]
    rewritten = cleanup.removed | {each.load.op for each in constants}
    return _forwarded(replacements, rewritten) + folded + cleanup.deletions()


def _disjoint(redundancies: Iterable[_Stretch]) -> list[_Stretch]:
    """Picks some whose code is apart, since each was proven with the others left in."""
    chosen: list[_Stretch] = []
    for each in sorted(redundancies, key=lambda each: each.span.end):
        if not chosen or chosen[-1].span.end <= each.span.start:
            chosen.append(each)
    return chosen


def _yielding(found: Sequence[BranchValue]) -> list[Splice]:
    namers = {each.load.op.scope: Namer(each.load.op.scope) for each in found}
    names = {
        each.load.op.results[0]: result_name(each, namers[each.load.op.scope]) for each in found
    }
    cleanup = Cleanup(needed={s.op.uses[0].value for each in found for s in each.arms.stores()})
    cleanup.remove(each.load.op for each in found)
    uses = (use for loaded in names for use in loaded.uses if use.op not in cleanup.removed)
    splices = [Splice(*use.span, names[use.value]) for use in uses] + cleanup.deletions()
    for each in found:
        op, kind = each.load.op, each.load.moved_type
        assert kind
        splices += yielding(each.arms, names[op.results[0]], kind.text, namers[op.scope], names)
    return splices


def next_round(redundancies: Sequence[Redundancy]) -> Sequence[Redundancy]:
    """Picks as many as can safely go in one edit, and at least one."""
    if simple := [r for r in redundancies if _removed_ops(r) or isinstance(r, ConstantLoad)]:
        return simple
    if copies := [each for each in redundancies if isinstance(each, Coalescing)]:
        return _disjoint(copies)
    if fills := [each for each in redundancies if isinstance(each, CopiedFill)]:
        return fills
    if branches := [each for each in redundancies if isinstance(each, BranchValue)]:
        return _disjoint(branches)
    return redundancies


def removal(redundancies: Sequence[Redundancy]) -> list[Splice]:
    """Returns the edit for those that `next_round` picks."""
    chosen = next_round(redundancies)
    if copies := [each for each in chosen if isinstance(each, Coalescing)]:
        return coalescing(copies)
    if fills := [each for each in chosen if isinstance(each, CopiedFill)]:
        return refilling(fills)
    if branches := [each for each in chosen if isinstance(each, BranchValue)]:
        return _yielding(branches)
    if loads := [each for each in chosen if isinstance(each, CopiedLoad)]:
        return redirection(loads)
    return _deleting(chosen)


def substitution(redundancies: Sequence[Redundancy]) -> list[Splice]:
    """Replaces loads by values at hand and deletes nothing else, so unfinished code is safe."""
    reuses = [each for each in redundancies if isinstance(each, Reuse) and is_safe_on_save(each)]
    loads = dict.fromkeys(reuse.load.op for reuse in reuses)
    deletions = [deletion(load.scope.document.text, load.span) for load in loads]
    return _forwarded(_replacements(reuses), loads) + deletions
