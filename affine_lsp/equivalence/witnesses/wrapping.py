"""Chooses inputs on which arithmetic on indices wraps around.

A proof may assume that indices do not overflow, which is fair for sizes and subscripts. But an
index can also be plain data, as in a hash or in a check for overflow, and then it may be anything.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from affine_lsp.equivalence.interpreter.inputs import Inputs, Style
from affine_lsp.equivalence.interpreter.program import entry_of, has_body
from affine_lsp.equivalence.model.interface import Version, key_of
from affine_lsp.equivalence.witnesses.instances import RunParameters
from affine_lsp.ir.op_table import Effect, Trait, effect_of, has_trait
from affine_lsp.ir.ops import Use, Value
from affine_lsp.ir.structure.elementwise import elementwise_of
from affine_lsp.ir.types import INDEX, INDEX_BITS, Scalar

_ENDS = (2 ** (INDEX_BITS - 1) - 1, -(2 ** (INDEX_BITS - 1)), 2 ** (INDEX_BITS - 2) + 1)
_WRAPPING = ("arith.addi", "arith.subi", "arith.muli", "arith.shli")
_OTHER_SIZES = (3, 0)
_MAX_ARGUMENTS = 4
_DRAWS = 4


@dataclass(frozen=True)
class _Uses:
    """Says what becomes of some values, through all that is computed from them."""

    addresses: bool  # One may become a subscript, a size or a bound.
    wraps: bool  # One is an operand of arithmetic on indices.


def _receiver(version: Version, use: Use) -> Value | None:
    """Returns the argument of a function with a body that a call passes this operand for."""
    op = use.op
    callee = version.definitions.resolve(op.symbol, op) if op.name == "func.call" else None
    if callee is None or not has_body(callee):
        return None
    return dict(zip(op.uses, entry_of(callee).arguments)).get(use)


def _uses_of(version: Version, values: list[Value]) -> _Uses:
    wide = [v for v in values if isinstance(v.type, Scalar) and v.type.name in ("index", "i64")]
    pending, seen, addresses, wraps = wide, set(wide), False, False
    while pending:
        for use in pending.pop().uses:
            op = use.op
            if elementwise_of(op) or has_trait(op, Trait.SELECTS):
                wraps |= op.name in _WRAPPING and use.type == INDEX
                pending += set(op.results) - seen
                seen.update(op.results)
            elif receiver := _receiver(version, use):
                pending += {receiver, *op.results} - seen
                seen.update((receiver, *op.results))
            elif effect_of(op) is Effect.STORE:
                addresses |= use is not op.uses[0]
            else:
                addresses |= op.name not in ("func.return", "cf.assert", "scf.if")
    return _Uses(addresses, wraps)


def _is_wrapping_data(versions: Sequence[Version], values: Sequence[list[Value]]) -> bool:
    """Takes some values of each version."""
    uses = list(map(_uses_of, versions, values))
    return any(each.wraps for each in uses) and not any(each.addresses for each in uses)


def _argument_keys(before: Version, after: Version) -> list[str]:
    pairs = zip(before.arguments, after.arguments)
    return [key_of(old) for old, new in pairs if _is_wrapping_data((before, after), ([old], [new]))]


def _loaded(version: Version) -> list[Value]:
    return [result for op in version.ops() if effect_of(op) is Effect.LOAD for result in op.results]


def _passes_wrapping_data(version: Version) -> bool:
    operands = (use for op in version.ops() if op.name == "func.call" for use in op.uses)
    receivers = filter(None, {_receiver(version, use) for use in operands})
    return any(_is_wrapping_data([version], [[each]]) for each in receivers)


def _makes_wrapping_data(before: Version, after: Version) -> bool:
    """Tells whether they load such data, or pass it to a callee."""
    versions = before, after
    is_loaded = _is_wrapping_data(versions, list(map(_loaded, versions)))
    return is_loaded or any(map(_passes_wrapping_data, versions))


def has_wrapping_data(before: Version, after: Version) -> bool:
    """The usual kernel has none, since all of its indices address memory or bound loops."""
    return bool(_argument_keys(before, after)) or _makes_wrapping_data(before, after)


def wrapping_inputs(before: Version, after: Version, parameters: RunParameters) -> Iterator[Inputs]:
    keys = _argument_keys(before, after)[:_MAX_ARGUMENTS]
    for end in _ENDS if keys else ():
        for size in _OTHER_SIZES:
            for chosen in dict.fromkeys([tuple(keys), *((key,) for key in keys)]):
                yield Inputs(
                    parameters.completed(dict.fromkeys(chosen, end), size), may_overflow=True
                )
    for seed in range(_DRAWS) if _makes_wrapping_data(before, after) else ():
        yield Inputs(parameters.completed({}, _OTHER_SIZES[0]), seed, Style.HUGE, may_overflow=True)
