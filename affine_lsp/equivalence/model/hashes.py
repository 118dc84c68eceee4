"""Tells whether a function multiplies integers as a hash does, so that they wrap at small sizes."""

from dataclasses import dataclass
from math import prod

from affine_lsp.equivalence.model.arithmetic import bits_of, is_integer
from affine_lsp.ir.constants import scalar_of
from affine_lsp.ir.op_table import CONCURRENT, TERMINATORS, Effect, effect_of, is_function_like
from affine_lsp.ir.ops import Op, Value
from affine_lsp.ir.types import INDEX_BITS

MAX_FACTOR = 2**32  # With a larger one, sizes that do occur make an index wrap around.


@dataclass(frozen=True)
class _Growth:
    """Says how an integer is computed."""

    factor: int = 1  # The constants in it multiply to this.
    has_data: bool = False  # Part of it is loaded, returned by a call, or carried by a loop.
    multiplies_data: bool = False


def _is_wide(value: Value) -> bool:
    return is_integer(value.type) and bits_of(value.type) == INDEX_BITS


def _is_size(argument: Value) -> bool:
    """Tells whether a block's argument is a loop's counter, or an argument of a function."""
    owner = argument.block.parent if argument.block else None
    if owner is None or argument.block is not owner.body:
        return False
    if owner.name in ("affine.for", "scf.for"):
        return argument.number == 0
    return owner.name in CONCURRENT or is_function_like(owner)


def _start(value: Value) -> _Growth:
    """Describes a value that no arithmetic on wide integers gives."""
    op = value.op
    if op is None:
        return _Growth(has_data=not _is_size(value))
    if (element := scalar_of(op)) and not element.kind.is_float:
        return _Growth(abs(element.signed))
    return _Growth(has_data=bool(op.regions) or effect_of(op) is not Effect.NONE)


def has_hash(function: Op) -> bool:
    """Looks for a huge factor, or for a product of data that is handed on and may so grow again."""
    known: dict[Value, _Growth] = {}
    for op in function.walk():
        if effect_of(op) in (Effect.STORE, Effect.CALL) or op.name in TERMINATORS:
            handed = op.uses[:1] if effect_of(op) is Effect.STORE else op.uses
            if any(known[use.value].multiplies_data for use in handed if use.value in known):
                return True
        elif op.name.startswith("arith.") and op.uses and op.results and _is_wide(op.results[0]):
            operands = [known.get(use.value) or _start(use.value) for use in op.uses]
            factors = [each.factor for each in operands]
            if op.name == "arith.shli":
                factors[1] = 2 ** min(factors[1], INDEX_BITS)
            is_product = op.name in ("arith.muli", "arith.shli")
            factor = prod(factors) if is_product else max(factors)
            if is_product and factor >= MAX_FACTOR:
                return True
            has_data = any(each.has_data for each in operands)
            multiplies_data = any(each.multiplies_data for each in operands)
            known[op.results[0]] = _Growth(
                factor, has_data, multiplies_data or (is_product and has_data)
            )
    return False
