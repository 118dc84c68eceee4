"""`pack` copies what a loop reads of a buffer, laid out in the order in which the loop reads it.

The packed buffer has an axis for each loop that moves the load. The copy reads exactly the cells
that the load did, only earlier, so it is legal unless the loop writes one of them first.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from math import prod
from typing import NamedTuple

from affine_lsp.editing.era import era_of
from affine_lsp.editing.expressions import can_be_subscripts
from affine_lsp.editing.packed_buffers import Packing, write_packings
from affine_lsp.ir.affine import Atom, Expr, constant
from affine_lsp.ir.memory.access import Access
from affine_lsp.ir.memory.accesses import accesses_during
from affine_lsp.ir.memory.assumptions import assumptions_between
from affine_lsp.ir.memory.domains import Level
from affine_lsp.ir.memory.strides import stride_along
from affine_lsp.ir.op_table import Effect, Trait, effect_of, has_trait, is_gpu_op
from affine_lsp.ir.ops import LoopDim, Op, Value
from affine_lsp.ir.types import MemRef, may_hold_memory
from affine_lsp.ir.verifier.affine_rules import is_valid_dim
from affine_lsp.polyhedral.budget import PROOF, budget
from affine_lsp.polyhedral.extraction import Region
from affine_lsp.polyhedral.legality.events import (
    Site,
    conflicts_in_order,
    events_of,
    references_in,
)
from affine_lsp.polyhedral.probes import points_of_domain
from affine_lsp.polyhedral.scanning import scan
from affine_lsp.polyhedral.scop import Variable
from affine_lsp.syntax.lexemes import VALUE
from affine_lsp.transforms.steps.attempts import region_of_loop
from affine_lsp.transforms.steps.outcomes import Objection, ProvenEdit
from affine_lsp.transforms.steps.record import ArgumentType, Example, StepKind

MAX_BUFFERS = 8
MAX_MEGABYTES = 256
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


def _levels_inside(load: Access, loop: Op) -> list[Level]:
    return [level for level in load.domain.levels if loop.contains(level.loop)]


def _moving_levels(load: Access, loop: Op) -> list[Level]:
    """Returns the loops, from `loop` inwards, whose variables are in the load's subscripts."""
    atoms = {atom for subscript in load.subscripts or () for atom in subscript.variables()}
    return [level for level in _levels_inside(load, loop) if level.variable in atoms]


def _is_walked_badly(load: Access, loop: Op, along: str | None) -> bool:
    levels = _levels_inside(load, loop)
    named = [level for level in levels if along in (None, level.variable.name)]
    if not named or named[-1] not in _moving_levels(load, loop):
        return False
    stride = stride_along(load, named[-1])
    return stride is None or stride.elements not in (0, 1)


def _loads_in(loop: Op) -> Iterator[Access]:
    """Yields the loads of the memrefs that are defined before the loop."""
    for access in accesses_during(loop):
        is_load = access.is_transfer and effect_of(access.op) is Effect.LOAD
        if is_load and access.memref and not loop.defines(access.memref):
            yield access


def buffers_worth_packing(loop: Op) -> list[str]:
    """Names those that all iterations of the loop read alike, and with a stride. It is cheap."""
    loads = (load for load in _loads_in(loop) if _is_walked_badly(load, loop, None))
    reused = (load for load in loads if _moving_levels(load, loop)[0].loop is not loop)
    return list(dict.fromkeys(load.name for load in reused))


def _chosen_loads(loop: Op, packed: Packed) -> list[Access]:
    """Returns the loads of the buffer that have a stride, or if none has, all that move."""
    loads = [load for load in _loads_in(loop) if load.name == packed.buffer]
    if not loads:
        raise Objection(f"{{op}} does not load from a {packed.buffer} that is defined above", loop)
    for load in loads:
        values = (atom for each in load.subscripts or () for atom in each.variables())
        counters = load.domain.variables
        inner = (each for each in values if isinstance(each, Value) and loop.defines(each))
        if any(value not in counters for value in inner):
            raise Objection("the subscripts of {op} are not affine in the loops", load.op)
    moving = [
        load
        for load in loads
        if any(packed.along in (None, each.variable.name) for each in _moving_levels(load, loop))
    ]
    if not moving:
        mover = packed.along or "any loop; hoist it instead"
        raise Objection(f"no load of {packed.buffer} in {{op}} moves with {mover}", loop)
    return [load for load in moving if _is_walked_badly(load, loop, packed.along)] or moving


def _require_plain(load: Access, region: Region) -> None:
    op, kind = load.op, load.op.uses[0].type
    assert isinstance(kind, MemRef)
    if has_trait(op, Trait.MOVES_VECTOR):
        raise Objection("{op} moves a vector; pack the buffer before vectorizing", op)
    if may_hold_memory(kind.element) or kind.space or any(map(is_gpu_op, op.ancestors())):
        raise Objection("{op} does not read numbers from the host's default memory space", op)
    if not region.scop.statement(region.numbers[op]).domain.is_exact:
        raise Objection("it is not known in which iterations {op} runs, so what is safe to read", op)


def _require_unchanged(loads: Sequence[Access], region: Region) -> None:
    """Proves that each load would find the same value before the loop, and could run there."""
    scop = region.scop
    statements = scop.statements_in(scop.roots)
    for statement in (each for each in statements if each.may_not_return):
        reason = "the copy would read cells before {op}, which may not return"
        raise Objection(reason, region.ops[statement.number])
    writes = [each for each in references_in(scop, statements) if each.reference.writes]
    for load in loads:
        read = events_of(scop, Site(region.numbers[load.op], 0))
        for write in (each for each in writes if conflicts_in_order(each, read) is not None):
            reason = f"{{op}} may write a cell of {load.name} that the loop reads afterwards"
            if write.reference.buffer != read.reference.buffer:
                reason += ", since their buffers may alias"
            raise Objection(reason, region.ops[write.site.statement])


def _written(exprs: Iterable[Expr], region: Region, load: Op) -> tuple[Expr, ...]:
    """Returns expressions of the scop, or composed ones, over values that the copy can name."""
    (loop,), positions = region.roots, {atom: own for own, atom in region.atoms.items()}

    def value_of(atom: Atom) -> Expr:
        own = positions.get(atom, atom)
        value = region.atoms[own] if isinstance(own, Variable) else region.names.get(own, atom)
        is_in_sight = isinstance(value, Value) and (own in region.atoms or not loop.defines(value))
        if not (isinstance(value, Value) and is_in_sight and is_valid_dim(value)):
            raise Objection("{op} depends on a value that an affine loop cannot take", load)
        return value.expr

    return tuple(expr.substitute(value_of) for expr in exprs)


def _require_modest_size(packing: Packing, variables: Sequence[Value]) -> None:
    """An axis whose size is only known at run time must not be able to outgrow the source."""
    kind, subscripts = packing.source_type, packing.source_subscripts
    fixed = prod(size.const for size in packing.sizes if not size.terms)
    dynamic = [variable for variable, size in zip(variables, packing.sizes) if size.terms]
    if fixed * (kind.element.bytes or 1) > MAX_MEGABYTES * 2**20:
        reason = f"the packed buffer for {{op}} is past the limit of {MAX_MEGABYTES} MB"
        raise Objection(f"{reason}; pack it in a loop further in", packing.loads[0])
    own_axes = {k for k, each in enumerate(subscripts) if not each.terms.keys().isdisjoint(dynamic)}
    is_direct = all(any(variable in each.terms for each in subscripts) for variable in dynamic)
    if len(own_axes) < len(dynamic) or not is_direct:
        reason = "the packed buffer for {op} could be far larger than the one that it copies"
        raise Objection(f"{reason}; pack it in a loop further in", packing.loads[0])


def _packing(loads: Sequence[Access], region: Region, along: str | None) -> Packing:
    """Lays out one buffer for loads that read the same cell in the same iterations."""
    (loop,), scop, first = region.roots, region.scop, loads[0]
    domain = scop.statement(region.numbers[first.op]).domain
    if points_of_domain(scop, domain).is_empty:
        raise Objection("{op} never runs", first.op)
    moving = [level.variable for level in _moving_levels(first, loop)]
    kept = [scop.loop(each.loop) for each in domain.variables if region.atoms[each] in moving]
    found = scan(scop, domain, kept) if all(each.is_affine for each in kept) else None
    if found is None:
        raise Objection("no affine loops visit exactly the cells that {op} reads", first.op)
    written = partial(_written, region=region, load=first.op)
    dims = [
        LoopDim(value, written(lower), written(upper), constant(step))
        for value, (lower, upper, step) in zip(moving, (axis.header for axis in found.axes))
    ]
    layout = sorted(zip(moving, found.axes), key=lambda pair: pair[0].name == along)
    assert first.memref and first.subscripts
    packing = Packing(
        [load.op for load in loads],
        first.memref,
        written(first.subscripts),
        dims,
        [(written([expr])[0], is_equality) for expr, is_equality in found.guard],
        written(axis.subscript for _, axis in layout),
        written(axis.size for _, axis in layout),
    )
    if not (can_be_subscripts(packing.subscripts) and can_be_subscripts(packing.source_subscripts)):
        raise Objection("MLIR cannot parse subscripts for {op} that name `#` results", first.op)
    _require_modest_size(packing, [value for value, _ in layout])
    return packing


def try_packing(loop: Op, packed: Packed) -> ProvenEdit:
    """Takes an affine loop. Raises `Objection` or `OutOfBudget`."""
    if era_of(loop).is_before_2020:
        raise Objection("this file is spelled for an MLIR that cannot compute the sizes", loop)
    loads, region = _chosen_loads(loop, packed), region_of_loop(loop)
    groups: dict[object, list[Access]] = {}
    for load in loads:
        _require_plain(load, region)
        groups.setdefault((load.domain, load.subscripts), []).append(load)
    if len(groups) > MAX_BUFFERS:
        reason = f"{{op}} reads {packed.buffer} in more than {MAX_BUFFERS} ways"
        raise Objection(f"{reason}; pack it before unrolling", loop)
    with budget(PROOF):
        _require_unchanged(loads, region)
        packings = [_packing(group, region, packed.along) for group in groups.values()]
    writes = (access for access in region.accesses.values() if access.writes)
    types = " and ".join(dict.fromkeys(packing.type for packing in packings))
    return ProvenEdit(
        f"Pack {packed.buffer} into {types} before the {loop.body.arguments[0].name} loop",
        assumptions_between(loads, writes),
        partial(write_packings, loop, packings),
    )


PACK = StepKind(
    name="pack",
    summary="[Copies what the loop reads](transformations.md#packing) of a buffer to a local one, "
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
