"""Reads the regions of an `scf.reduce` as the named reductions of an `affine.parallel`."""

from dataclasses import dataclass
from math import inf

from affine_lsp.editing.annotations import annotations_of
from affine_lsp.ir.constants import scalar_of
from affine_lsp.ir.ops import Block, Op, Use, Value
from affine_lsp.ir.types import Scalar
from affine_lsp.transforms.raising.arithmetic import NotAffine

# MLIR 22 accepts only these on signless types. Each starts from the number that is given here.
_IDENTITIES = {
    "arith.addi": 0,
    "arith.muli": 1,
    "arith.andi": -1,
    "arith.ori": 0,
    "arith.addf": 0.0,
    "arith.mulf": 1.0,
    "arith.maximumf": -inf,
    "arith.minimumf": inf,
}


@dataclass(frozen=True, slots=True)
class ParallelReduction:
    combiner: str  # The name of an arith op.
    type: Scalar
    init: Use
    starts_at_identity: bool  # Otherwise the init has to be combined with the loop's result.


def _only_combiner(block: Block) -> Op | None:
    """Returns the op of a block that does nothing but combine its two arguments."""
    if len(block.ops) != 2:
        return None
    combiner, terminator = block.ops
    takes_both = {use.value for use in combiner.uses} == set(block.arguments)
    is_returned = [use.value for use in terminator.uses] == list(combiner.results)
    return combiner if combiner.is_modelled and takes_both and is_returned else None


def _is_identity(init: Value, combiner: str) -> bool:
    element = scalar_of(init.op) if init.op else None
    if element is None:
        return False
    identity = _IDENTITIES[combiner]
    if identity == 0:
        return element.bits == 0  # A sum that starts from -0.0 may end otherwise.
    return identity in (element.number, None if element.kind.is_float else element.signed)


def reduction_of(block: Block, init: Use, result: Value) -> ParallelReduction:
    """Reads a region of an `scf.reduce`. Raises `NotAffine` unless the bits stay the same."""
    op = _only_combiner(block)
    if op is None:
        raise NotAffine(result, "is reduced by more than one op, or by an unknown one")
    kind = op.result_types[0]
    if op.name not in _IDENTITIES or not isinstance(kind, Scalar) or kind.bits is None:
        spelled = f"`{op.name}`" + (f" on `{kind.text}`" if kind else "")
        raise NotAffine(result, f"is reduced by {spelled}, which `affine.parallel` does not offer")
    if op.flags or annotations_of(op).attributes.keys() - {"fastmath", "overflowFlags"}:
        raise NotAffine(result, f"is reduced by an `{op.name}` whose attributes would be lost")
    starts_at_identity = _is_identity(init.value, op.name)
    if kind.is_float and not starts_at_identity:
        start = f"starts from `{init.value}` and not from {_IDENTITIES[op.name]}"
        raise NotAffine(result, f"{start}, so `affine.parallel` could give other bits")
    return ParallelReduction(op.name, kind, init, starts_at_identity)
