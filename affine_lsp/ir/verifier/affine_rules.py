"""MLIR's rules for what may be a dim or a symbol of an affine op."""

from collections.abc import Callable, Iterable

from affine_lsp.ir.op_table import AFFINE_LOOPS, STRUCTURED, Effect, effect_of, is_pure
from affine_lsp.ir.ops import Loop, Op, Value

_KEEP_DIMS = ("affine.apply", "affine.linearize_index", "affine.delinearize_index")
_MAX_TRACED = 200  # values; past them a use gets the benefit of the doubt


def _stands_in_loop(value: Value, user: Op) -> bool:
    """Whether `value` is certainly not from the top of the affine scope around `user`."""
    owner = home.parent if (home := value.home) else None
    if owner is None or owner.name not in STRUCTURED or owner.is_broken:
        return False
    for parent in user.ancestors():
        if parent is owner:
            return True
        if parent.name not in STRUCTURED:  # it may be a scope of its own
            return False
    return False


def is_induction_variable(value: Value) -> bool:
    owner = value.block.parent if value.block else None
    data = owner.data if owner else None
    return isinstance(data, Loop) and value.number < len(data.dims)


def _traced(value: Value, sources: Callable[[Value], Iterable[Value] | None]) -> bool:
    """Whether following `sources` from `value` reaches one for which it gives None."""
    pending, seen = [value], {value}
    while pending and len(seen) <= _MAX_TRACED:
        if (found := sources(pending.pop())) is None:
            return True
        for source in found:
            if source not in seen:
                seen.add(source)
                pending.append(source)
    return False


def cannot_be_symbol(value: Value, user: Op) -> bool:
    def sources(value: Value) -> Iterable[Value] | None:
        if not _stands_in_loop(value, user):
            return ()
        op = value.op
        if op is None or effect_of(op) is Effect.LOAD or op.name in STRUCTURED:
            return None
        return (use.value for use in op.uses if op.name != "memref.dim" and is_pure(op))

    return _traced(value, sources)


def cannot_be_dim(value: Value, user: Op) -> bool:
    def sources(value: Value) -> Iterable[Value] | None:
        op, loop = value.op, value.block.parent if value.block else None
        if op and op.name in _KEEP_DIMS:
            return (use.value for use in op.uses if _stands_in_loop(value, user))
        if loop and loop.name in AFFINE_LOOPS and is_induction_variable(value):
            return ()
        return None if cannot_be_symbol(value, user) else ()

    return _traced(value, sources)
