"""MLIR's rules for what may be a dim or a symbol of an affine op."""

from affine_lsp.ir.ops import Loop, Op, Value
from affine_lsp.ir.table import AFFINE_LOOPS, STRUCTURED, Effect, effect_of, is_pure

_KEEP_DIMS = ("affine.apply", "affine.linearize_index", "affine.delinearize_index")
_MAX_DEPTH = 50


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


def cannot_be_symbol(value: Value, user: Op, depth: int = 0) -> bool:
    if depth > _MAX_DEPTH or not _stands_in_loop(value, user):
        return False
    op = value.op
    if op is None or effect_of(op) is Effect.LOAD or op.name in STRUCTURED:
        return True
    if op.name == "memref.dim" or not is_pure(op):
        return False
    return any(cannot_be_symbol(v, user, depth + 1) for v in {use.value for use in op.uses})


def cannot_be_dim(value: Value, user: Op, depth: int = 0) -> bool:
    if depth > _MAX_DEPTH or not cannot_be_symbol(value, user):
        return False
    if value.block and (loop := value.block.parent):
        return loop.name not in AFFINE_LOOPS or not is_induction_variable(value)
    op = value.op
    if op is None or op.name not in _KEEP_DIMS:
        return True
    return any(cannot_be_dim(v, user, depth + 1) for v in {use.value for use in op.uses})
