"""Tells which loads may be replaced when a file is saved, while its author may still write it."""

from affine_lsp.ir.handover import receivers_of
from affine_lsp.ir.op_table import CONDITIONALS, RUNS_ONCE, TERMINATORS, Effect, effect_of
from affine_lsp.ir.ops import Op, Value
from affine_lsp.transforms.forwarding.loads import Reuse

_WITHOUT_EFFECT = (Effect.NONE, Effect.LOAD, Effect.ALLOCATE, Effect.HINT)


def _may_repeat(op: Op) -> bool:
    return bool(op.regions) and op.name not in CONDITIONALS and op.name not in RUNS_ONCE


def _crosses_loop(source: Op, load: Op) -> bool:
    """Tells whether the way from the source to the load enters a loop, or leads past one.

    Such a load is often redundant only because the loop's store has not been written yet.
    """
    outermost = load.ancestor_in(source.block)
    if outermost is None:
        return True  # They are in different blocks, between which branches may form a loop.
    for op in source.block.neighbours(source, 1):
        if any(_may_repeat(inner) and inner.start < load.start for inner in op.walk()):
            return True
        if op is outermost:
            break
    return False


def _has_effect(op: Op) -> bool:
    return any(effect_of(inner) not in _WITHOUT_EFFECT for inner in op.walk())


def _reaches_effect(value: Value) -> bool:
    """Tells whether anything that is stored, returned or passed to a call depends on the value."""
    pending, seen = [value], {value}
    while pending:
        for use in pending.pop().uses:
            receivers = receivers_of(use)
            if receivers is not None:
                following = [each.value for each in receivers if each.value]
            elif use.op.name in TERMINATORS or _has_effect(use.op):
                return True
            else:
                following = list(use.op.results)
            pending += [each for each in following if each not in seen]
            seen.update(following)
    return False


def is_safe_on_save(reuse: Reuse) -> bool:
    """Tells whether the load would still be redundant once the code is finished."""
    load = reuse.load.op
    return any(map(_reaches_effect, load.results)) and not _crosses_loop(reuse.source.op, load)
