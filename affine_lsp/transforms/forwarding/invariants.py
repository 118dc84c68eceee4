"""Finds the accesses to one fixed cell that can leave a loop: a load, or an accumulator's pair."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from affine_lsp.editing.era import era_of
from affine_lsp.editing.loops import (
    dims_of,
)
from affine_lsp.ir.memory.access import Access
from affine_lsp.ir.memory.access_index import is_confined
from affine_lsp.ir.memory.accesses import accesses_in
from affine_lsp.ir.memory.aliasing import may_alias
from affine_lsp.ir.memory.assumptions import Assumptions, assumptions_between
from affine_lsp.ir.memory.domains import Constraint, body_domain, domain_of, is_transparent
from affine_lsp.ir.memory.termination import may_not_return, may_trap
from affine_lsp.ir.op_table import Trait, has_trait, is_pure
from affine_lsp.ir.ops import Loop, Op
from affine_lsp.polyhedral.analysis.conflicts import may_precede
from affine_lsp.polyhedral.budget import budget
from affine_lsp.polyhedral.sets.points import points_of
from affine_lsp.transforms.forwarding.loads import access_of, moves_same_cells


@dataclass(frozen=True, slots=True)
class Invariant:
    loop: Op
    load: Access
    operands: tuple[Op, ...]  # ops inside the loop that compute its subscripts
    guard: tuple[Constraint, ...]  # that the loop runs at all, unless that is certain
    assumptions: Assumptions
    store: Access | None = None  # of an accumulator


class Obstacle(Enum):
    NO_LOAD = auto()  # the op is not a load that has a result
    NO_LOOP = auto()  # it does not stand directly in a loop that is understood
    NO_ACCUMULATOR = auto()
    NO_ITER_ARGS = auto()  # only an `affine.for` of 2020 or later is given them
    VARIES = auto()  # the memref or a subscript changes in the loop
    CONFLICT = auto()  # `op` may touch the cell too
    MAY_NOT_RUN = auto()  # and no `affine.if` can test whether it does
    TRAP_ABOVE_EXIT = auto()  # an op that may trap would move above `op`, which may not return
    STORE_PAST_EXIT = auto()  # the store would move below `op`, which may not return


@dataclass(frozen=True, slots=True)
class Refusal:
    obstacle: Obstacle
    op: Op


def _operands(accesses: Sequence[Access], loop: Op) -> tuple[Op, ...] | Refusal:
    """They need not be speculatable: they move only to where the loop is sure to run."""
    found: list[Op] = []
    pending = [use.value for access in accesses for use in access.op.uses[access.writes :]]
    while pending:
        value = pending.pop()
        if loop.defines(value) and value.op not in found:
            if value.op is None or value.op.parent is not loop or not is_pure(value.op):
                return Refusal(Obstacle.VARIES, loop)
            found.append(value.op)
            pending += [use.value for use in value.op.uses]
    return tuple(sorted(found, key=lambda op: op.start))


def _guard(loop: Op) -> tuple[Constraint, ...] | Refusal:
    outside, inside = domain_of(loop), body_domain(loop)
    points = points_of(outside)
    if inside.opaque_control is not loop and points <= points_of(inside).over(outside.variables):
        return ()
    if not _is_affine_for(loop):
        return Refusal(Obstacle.MAY_NOT_RUN, loop)
    (dim,) = dims_of(loop)
    return tuple((upper - lower - 1, False) for upper in dim.upper for lower in dim.lower)


def _is_private_scalar(access: Access) -> bool:
    """Whether the cell exists and is one thread's own, so that rewriting its value is harmless."""
    buffer = access.buffer
    allocation = buffer.value.op if buffer.value else None
    if not allocation or not has_trait(allocation, Trait.ON_STACK) or not buffer.type:
        return False
    between = (op for op in access.op.ancestors() if not op.contains(allocation))
    if buffer.type.shape != () or any(has_trait(op, Trait.CONCURRENT) for op in between):
        return False
    return access.memref is buffer.value and is_confined(buffer, access.domain.frame)


def _is_affine_for(op: Op) -> bool:
    return has_trait(op, Trait.AFFINE_LOOP) and not has_trait(op, Trait.CONCURRENT)


def _conflict(loop: Op, own: Sequence[Access]) -> Refusal | None:
    outer, cell = len(domain_of(loop).levels), own[-1]
    for other in accesses_in(loop):
        is_rival = other not in own and (other.writes or cell.writes)
        may_meet = is_rival and may_alias(other.buffer, cell.buffer)
        if may_meet and (may_precede(other, cell, outer) or may_precede(cell, other, outer)):
            return Refusal(Obstacle.CONFLICT, other.op)
    return None


def _crossed_exit(loop: Op, lifted: Sequence[Op], sinks_store: bool) -> Refusal | None:
    """An op that ends the program may be the check that keeps a later one from trapping."""
    first_exit = next(filter(may_not_return, loop.walk()), None)
    if first_exit and sinks_store:
        return Refusal(Obstacle.STORE_PAST_EXIT, first_exit)
    if first_exit and any(op.start > first_exit.start and may_trap(op) for op in lifted):
        return Refusal(Obstacle.TRAP_ABOVE_EXIT, first_exit)
    return None


def _invariant(load: Access, store: Access | None) -> Invariant | Refusal:
    loop, own = load.op.parent, [load, store] if store else [load]
    if not load.op.results:
        return Refusal(Obstacle.NO_LOAD, load.op)
    if loop is None or not isinstance(loop.data, Loop) or not is_transparent(loop):
        return Refusal(Obstacle.NO_LOOP, load.op)
    if loop.result_types and not loop.results:
        return Refusal(Obstacle.NO_LOOP, load.op)
    operands = _operands(own, loop)
    if isinstance(operands, Refusal):
        return operands
    if refusal := _conflict(loop, own) or _crossed_exit(loop, [*operands, load.op], bool(store)):
        return refusal
    guard = () if store and _is_private_scalar(store) else _guard(loop)
    if isinstance(guard, Refusal):
        return guard
    rivals = (other for other in accesses_in(loop) if other not in own)
    return Invariant(loop, load, operands, guard, assumptions_between(own, rivals), store)


def invariant_load(op: Op) -> Invariant | Refusal:
    load = access_of(op)
    if load is None or load.writes:
        return Refusal(Obstacle.NO_LOAD, op)
    with budget():
        return _invariant(load, None)


def _updates(loop: Op) -> Iterator[tuple[Access, Access]]:
    """Each load of a fixed cell in the loop's own body, with each later store to that cell."""
    direct = [a for a in accesses_in(loop) if a.op.parent is loop and a.is_transfer]
    counter = dims_of(loop)[0].variable
    for at, load in enumerate(direct):
        if not load.writes and all(counter not in e.variables() for e in load.subscripts or ()):
            stores = (store for store in direct[at:] if store.writes)
            yield from ((load, store) for store in stores if moves_same_cells(load, store))


def accumulators_at(op: Op) -> list[Invariant | Refusal]:
    """Those of a loop, or the one that a load or a store belongs to. The list is never empty."""
    loop = op if op.regions else op.parent
    if loop is None or not isinstance(loop.data, Loop) or not is_transparent(loop):
        return [Refusal(Obstacle.NO_LOOP, op)]
    if not _is_affine_for(loop) or era_of(loop).is_before_2020:
        return [Refusal(Obstacle.NO_ITER_ARGS, loop)]
    with budget():
        updates = (pair for pair in _updates(loop) if op in (loop, pair[0].op, pair[1].op))
        return [_invariant(*pair) for pair in updates] or [Refusal(Obstacle.NO_ACCUMULATOR, loop)]
