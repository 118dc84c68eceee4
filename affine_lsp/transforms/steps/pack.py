"""`pack` gives a loop a local copy of some cells, laid out in the order in which it uses them.

The copy reads exactly the cells that the loop did, only earlier. That is legal unless the loop
writes one of them first. Cells that it stores to are copied back after it, which is legal if
nothing else in the loop touches them.
"""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product
from typing import NamedTuple

from affine_lsp.editing.era import era_of
from affine_lsp.editing.packed_buffers import write_packings
from affine_lsp.ir.memory.access import Access
from affine_lsp.ir.memory.accesses import accesses_during
from affine_lsp.ir.memory.assumptions import assumptions_between
from affine_lsp.ir.memory.strides import stride_along
from affine_lsp.ir.op_table import Effect, Trait, effect_of, has_trait, is_gpu_op
from affine_lsp.ir.ops import Op, Value
from affine_lsp.ir.types import MemRef, may_hold_memory
from affine_lsp.polyhedral.budget import PROOF, budget
from affine_lsp.polyhedral.model.events import conflicts_in_order, references_in
from affine_lsp.polyhedral.model.extraction import ScopRegion
from affine_lsp.syntax.lexemes import VALUE
from affine_lsp.transforms.steps.attempts import region_of_loop
from affine_lsp.transforms.steps.outcomes import Objection, ProvenEdit
from affine_lsp.transforms.steps.pack_layout import levels_inside, moving_levels, packing_for
from affine_lsp.transforms.steps.record import ArgumentType, Example, StepKind

MAX_BUFFERS = 8
_ARGUMENT = re.compile(rf"({VALUE}(?:#\d+)?)(?:\s*,\s*({VALUE}))?")


class Packed(NamedTuple):
    """Names the buffer, and perhaps the loop whose axis comes last in place of the innermost."""

    buffer: str
    along: str | None = None

    def __str__(self) -> str:
        return f"{self.buffer},{self.along}" if self.along else self.buffer


def _parse(text: str | None) -> Packed:
    if not (found := _ARGUMENT.fullmatch(text or "")):
        raise ValueError
    return Packed(found[1], found[2])


def _is_walked_badly(access: Access, loop: Op, along: str | None) -> bool:
    named = [each for each in levels_inside(access, loop) if along in (None, each.variable.name)]
    if not named or named[-1] not in moving_levels(access, loop):
        return False
    stride = stride_along(access, named[-1])
    return stride is None or stride.elements not in (0, 1)


def _transfers_in(loop: Op) -> Iterator[Access]:
    """Yields the loads and stores of the memrefs that are defined before the loop."""
    for access in accesses_during(loop):
        is_transfer = access.is_transfer and effect_of(access.op) in (Effect.LOAD, Effect.STORE)
        if is_transfer and access.memref and not loop.defines(access.memref):
            yield access


def buffers_worth_packing(loop: Op) -> list[str]:
    """Names those that all iterations of the loop use alike, and with a stride. It is cheap."""
    strided = (each for each in _transfers_in(loop) if _is_walked_badly(each, loop, None))
    reused = (each for each in strided if moving_levels(each, loop)[0].loop is not loop)
    return list(dict.fromkeys(access.name for access in reused))


def _has_affine_subscripts(access: Access, loop: Op) -> bool:
    atoms = (atom for subscript in access.subscripts or () for atom in subscript.variables())
    inner = (atom for atom in atoms if isinstance(atom, Value) and loop.defines(atom))
    return all(value in access.domain.variables for value in inner)


def _chosen(accesses: Sequence[Access], loop: Op, packed: Packed) -> list[Access]:
    """Returns the accesses that have a stride, or if none has, the loads that move."""
    if not accesses:
        raise Objection(f"{{op}} does not access a {packed.buffer} that is defined above it", loop)
    for access in (each for each in accesses if not _has_affine_subscripts(each, loop)):
        raise Objection("the subscripts of {op} are not affine in the loops", access.op)
    moving = [
        access
        for access in accesses
        if any(packed.along in (None, each.variable.name) for each in moving_levels(access, loop))
    ]
    if not moving:
        mover = packed.along or "any loop; hoist or carry it instead"
        raise Objection(f"no access to {packed.buffer} in {{op}} moves with {mover}", loop)
    strided = [access for access in moving if _is_walked_badly(access, loop, packed.along)]
    return strided or [access for access in moving if not access.writes] or moving


def _groups(loop: Op, packed: Packed) -> list[list[Access]]:
    """Returns the accesses that share each packed buffer.

    They have the same subscripts. If all are loads, they also stand in the same block.
    """
    accesses = [access for access in _transfers_in(loop) if access.name == packed.buffer]
    stored = {access.subscripts for access in accesses if access.writes}

    def key(access: Access) -> object:
        return access.subscripts, None if access.subscripts in stored else access.op.block

    keys = dict.fromkeys(map(key, _chosen(accesses, loop, packed)))
    if len(keys) > MAX_BUFFERS:
        reason = f"{{op}} accesses {packed.buffer} in more than {MAX_BUFFERS} ways"
        raise Objection(f"{reason}; pack it before unrolling", loop)
    return [[access for access in accesses if key(access) == each] for each in keys]


def _require_plain(access: Access, region: ScopRegion) -> None:
    op, kind = access.op, access.memref.type if access.memref else None
    if has_trait(op, Trait.MOVES_VECTOR):
        raise Objection("{op} moves a vector; pack the buffer before vectorizing", op)
    is_plain = isinstance(kind, MemRef) and not may_hold_memory(kind.element) and not kind.space
    if not is_plain or any(map(is_gpu_op, op.ancestors())):
        raise Objection("{op} does not move numbers in the host's default memory space", op)
    if not region.scop.statement(region.numbers[op]).domain.is_exact:
        raise Objection("it is not known when {op} runs, and so which cells are safe to copy", op)


def _require_undisturbed(group: Sequence[Access], region: ScopRegion) -> None:
    """Proves that other accesses neither outdate the copy nor miss what is stored to it."""
    scop, numbers = region.scop, {region.numbers[access.op] for access in group}
    statements = scop.statements_in(scop.roots)
    for statement in (each for each in statements if each.may_not_return):
        reason = "the copy would read cells before {op}, which may not return"
        raise Objection(reason, region.ops[statement.number])
    own = references_in(scop, [each for each in statements if each.number in numbers])
    others = references_in(scop, [each for each in statements if each.number not in numbers])
    is_copied_back = any(access.writes for access in group)
    for mine, other in product(own, others):
        if other.reference.writes and conflicts_in_order(other, mine) is not None:
            reason = f"{{op}} may write a cell of {group[0].name} that is used afterwards"
        elif is_copied_back and conflicts_in_order(mine, other) is not None:
            reason = f"{{op}} may touch a cell of {group[0].name} whose value is in the copy"
        else:
            continue
        if other.reference.buffer != mine.reference.buffer:
            reason += ", since their buffers may alias"
        raise Objection(reason, region.ops[other.site.statement])


def try_packing(loop: Op, packed: Packed) -> ProvenEdit:
    """Proves that an affine loop can use packed copies. Raises `Objection` or `OutOfBudget`."""
    if era_of(loop).is_before_2020:
        raise Objection("this file is spelled for an MLIR that cannot compute the sizes", loop)
    groups, region = _groups(loop, packed), region_of_loop(loop)
    moved, packings = [access for group in groups for access in group], []
    for access in moved:
        _require_plain(access, region)
    with budget(PROOF):
        for group in groups:
            _require_undisturbed(group, region)
            packings.append(packing_for(group, region, packed.along))
    types = " and ".join(dict.fromkeys(packing.type for packing in packings))
    return ProvenEdit(
        f"Pack {packed.buffer} into {types} for the {loop.body.arguments[0].name} loop",
        assumptions_between(moved, region.accesses.values()),
        partial(write_packings, loop, packings),
    )


PACK = StepKind(
    name="pack",
    summary="[Copies what the loop uses](transformations.md#packing) of a buffer to a local one, "
    "laid out in the order of its use.",
    takes=ArgumentType(
        "a buffer, and perhaps the loop whose axis comes last, such as `pack=%B` or `pack=%B,%j`",
        _parse,
    ),
    example=Example(
        "pack=%A",
        """
        affine.for %i = 1 to 8 {
          affine.for %j = 1 to 8 {
            %v = affine.load %A[%j, 0] : memref<8x8xf32>
            affine.store %v, %A[%i, %j] : memref<8x8xf32>
          }
        }""",
        """
        %A_packed = memref.alloc() {alignment = 64 : i64} : memref<7xf32>
        affine.for %j_pack = 1 to 8 {
          %A_element = affine.load %A[%j_pack, 0] : memref<8x8xf32>
          affine.store %A_element, %A_packed[%j_pack - 1] : memref<7xf32>
        }
        affine.for %i = 1 to 8 {
          affine.for %j = 1 to 8 {
            %v = affine.load %A_packed[%j - 1] : memref<7xf32>
            affine.store %v, %A[%i, %j] : memref<8x8xf32>
          }
        }
        memref.dealloc %A_packed : memref<7xf32>
        """,
    ),
)
