"""Applies MLIR 22's rule for what may be a symbol or a dim of an affine op.

The rule has three answers. An edit needs `is_valid_*`, which holds only where MLIR certainly
accepts the value; an error needs `cannot_be_*`, which holds only where it certainly does not.
Neither holds where an unknown op hides the answer, or where MLIR's versions disagree.
"""

from collections.abc import Callable, Iterable

from affine_lsp.ir.constants import index_constant
from affine_lsp.ir.op_table import (
    AFFINE_LOOPS,
    EFFECTS,
    STRUCTURED,
    Effect,
    is_function_like,
    is_known,
)
from affine_lsp.ir.ops import Allocation, Computed, LoopData, Op, Use, Value
from affine_lsp.ir.types import INDEX, MemRef

Answer = bool | None

# Some versions of MLIR let these take any index, so their operands prove nothing.
TAKE_ANY_INDEX = ("affine.apply", "affine.min", "affine.max")
_KEEP_DIMS = ("affine.apply", "affine.linearize_index", "affine.delinearize_index")
_MEASURES = ("memref.dim", "tensor.dim")
_VIEWS_WITH_SIZES = ("memref.view", "memref.subview", "std.subview")
_DIVISIONS = ("arith.divsi", "arith.divui", "arith.ceildivsi", "arith.ceildivui")
_REMAINDERS = ("arith.remsi", "arith.remui", "arith.floordivsi")  # These are pure in some versions.
_GIVE_INDICES = ("index.add", "index.sub", "index.mul", "index.constant")
_MAX_TRACED = 150  # Past this many values, the answer is unknown.


def is_valid_symbol(value: Value) -> bool:
    """Tells whether any affine op that can see the index `value` may take it as a symbol.

    Such a value is also the same in every iteration of the loops around it.
    """
    return _Rule(None).symbol(value) is True


def is_valid_dim(value: Value) -> bool:
    """Tells whether any affine op that can see the index `value` may take it as a dim."""
    return _Rule(None).dim(value) is True


def cannot_be_symbol(value: Value, user: Op) -> bool:
    return _Rule(user).symbol(value) is False


def cannot_be_dim(value: Value, user: Op) -> bool:
    return _Rule(user).dim(value) is False


def is_induction_variable(value: Value) -> bool:
    owner = value.block.parent if value.block else None
    data = owner.written_data if owner else None
    return isinstance(data, LoopData) and value.number < len(data.dims)


def _all(answers: Iterable[Answer]) -> Answer:
    result: Answer = True
    for answer in answers:
        if answer is False:
            return False
        if answer is None:
            result = None
    return result


def _any(answers: Iterable[Answer]) -> Answer:
    result = _all(None if answer is None else not answer for answer in answers)
    return None if result is None else not result


def _is_at_top(value: Value) -> Answer:
    """Tells whether it is defined directly in an affine scope. An unknown op may be one."""
    home = value.home
    if home is None:
        return None
    owner = home.parent
    if owner is None or is_function_like(owner) or owner.name == "builtin.module":
        return True
    return False if owner.name in STRUCTURED and not owner.is_broken else None


def _shares_scope(value: Value, user: Op) -> bool:
    """Tells whether certainly no affine scope starts between the definition and `user`."""
    owner = home.parent if (home := value.home) else None
    for parent in user.ancestors():
        if parent is owner:
            return True
        if parent.name not in STRUCTURED:
            return False
    return False


def _is_index(use: Use) -> Answer:
    if kind := use.type or use.value.type:
        return kind == INDEX
    source = use.value.op
    return use.op.name in _GIVE_INDICES or (source and source.name in _GIVE_INDICES) or None


def _is_pure(op: Op) -> Answer:
    """Tests for MLIR's `Pure`: no effect on memory, and no undefined behaviour for any operand."""
    if op.name in _DIVISIONS or op.name in _REMAINDERS:
        if (index_constant(op.uses[-1].value) or 0) > 0:
            return True
        is_unknown = op.name in _REMAINDERS or _is_constant_or_unknown(op.uses[-1].value)
        return None if is_unknown else False
    if op.regions:
        # MLIR accepts a pure loop or branch whose body reads a loop variable; no edit relies on it.
        return _all([None, *(_has_no_effect(inner) for inner in op.walk())])
    return _has_no_effect(op)


def _is_constant_or_unknown(value: Value) -> bool:
    op = value.op
    return op is not None and (op.name == "arith.constant" or not is_known(op.name))


def _has_no_effect(op: Op) -> Answer:
    effect = EFFECTS.get(op.name)
    if effect in (Effect.LOAD, Effect.STORE, Effect.COPY, Effect.CALL):
        return False
    return (effect is Effect.NONE and is_known(op.name)) or op.name in _GIVE_INDICES or None


def _is_shown_to_be_symbol(value: Value) -> bool:
    """Where the rule cannot tell, a file that MLIR accepts does so by using the value."""
    source = value.op
    roles = ("symbol",) if source and source.name in _KEEP_DIMS else ("symbol", "dim")
    return (
        not (source and (source.regions or source.name in _MEASURES))
        and not is_induction_variable(value)
        and any(
            use.role in roles and use.op.name not in TAKE_ANY_INDEX and _shares_scope(value, use.op)
            for use in value.uses
        )
    )


class _Rule:
    """Remembers the answers for one user.

    Without a user, only a yes counts, and it holds for all.
    """

    def __init__(self, user: Op | None) -> None:
        self._user = user
        self._answers: dict[tuple[Value, str], Answer] = {}

    def symbol(self, value: Value) -> Answer:
        return _is_at_top(value) or self._traced(value, self._symbol)

    def dim(self, value: Value) -> Answer:
        loop = value.block.parent if value.block else None
        if loop and loop.name in AFFINE_LOOPS and is_induction_variable(value):
            return True
        return _is_at_top(value) or self._traced(value, self._dim)

    def _traced(self, value: Value, answer_for: Callable[[Value], Answer]) -> Answer:
        key = (value, answer_for.__name__)
        if key not in self._answers and len(self._answers) < _MAX_TRACED:
            self._answers[key] = None  # In a file with errors, a value may depend on itself.
            self._answers[key] = answer_for(value)
        return self._answers.get(key)

    def _symbol(self, value: Value) -> Answer:
        op = value.op
        answer = self._gives_symbol(op) if op else False
        is_inside_scope = _is_at_top(value) is False and (
            self._user is None or _shares_scope(value, self._user)
        )
        if answer is False and not is_inside_scope:
            answer = None
        if answer is None and self._user is None:
            return _is_shown_to_be_symbol(value) or None
        return answer

    def _dim(self, value: Value) -> Answer:
        op = value.op
        if op and op.name in _KEEP_DIMS and not op.is_broken:
            return _any([self.symbol(value), _all(self.dim(use.value) for use in op.uses)])
        return self.symbol(value)

    def _gives_symbol(self, op: Op) -> Answer:
        if op.is_broken or op.name not in EFFECTS:
            return None
        if op.name == "arith.constant":
            return True
        if op.name in _MEASURES:
            return self._measures_symbol(op)
        operands = (_all([_is_index(use), self.symbol(use.value)]) for use in op.uses)
        answer = _all([_is_pure(op), _all(operands)])
        # The rule for pure ops came years after the last of the bare names, such as `addi`.
        is_old = op.spelling.strip('"') != op.name
        return None if answer and is_old else answer

    def _measures_symbol(self, op: Op) -> Answer:
        shaped, axis = op.uses[0].value, op.uses[-1].value
        if isinstance(op.written_data, Computed):
            position = op.written_data.exprs[0].as_constant
        else:
            position = index_constant(axis)
        at_top = _is_at_top(shaped)
        if at_top:
            # MLIR accepts an axis that varies too, though the size then varies with it.
            return position is not None or self.symbol(axis) or None
        if position is None:
            return None if _is_constant_or_unknown(axis) else at_top
        return _any([at_top, self._is_size_symbol(shaped, position)])

    def _is_size_symbol(self, shaped: Value, axis: int) -> Answer:
        op, kind = shaped.op, shaped.type
        for _ in range(_MAX_TRACED):
            if op is None or op.name != "memref.cast" or op.is_broken:
                break
            source = op.uses[0]
            op, kind = source.value.op, source.type
            if isinstance(kind, MemRef) and kind.shape is None:
                return False
        if op is None or op.name not in ("memref.alloc", *_VIEWS_WITH_SIZES):
            return None if op and op.is_broken else False
        if not isinstance(kind, MemRef) or not 0 <= axis < len(kind.shape or ()):
            return None
        assert kind.shape
        if kind.shape[axis] is not None:
            return True
        sizes = op.written_data.sizes if isinstance(op.written_data, Allocation) else ()
        position = kind.shape[:axis].count(None)
        return self.symbol(sizes[position].value) if position < len(sizes) else None
