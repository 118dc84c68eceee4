"""Finds what goes wrong in a real run: an access out of bounds, a read of nothing, or a race."""

from dataclasses import dataclass
from itertools import chain, islice

from affine_lsp.ir.affine import Expr
from affine_lsp.ir.memory.access import Access, Doubt, is_plainly_in_bounds
from affine_lsp.ir.memory.access_index import access_index_of
from affine_lsp.ir.memory.accesses import accesses_in
from affine_lsp.ir.memory.boxes import plainly_covers
from affine_lsp.ir.memory.buffers import WORLD, Origin
from affine_lsp.ir.memory.domains import domain_of
from affine_lsp.ir.memory.escapes import sharer_of
from affine_lsp.ir.op_table import Trait, has_trait
from affine_lsp.ir.ops import Op, Value
from affine_lsp.polyhedral.analysis.dependences import (
    Dependence,
    carried_between,
    carried_dependences,
)
from affine_lsp.polyhedral.analysis.reachability import (
    excesses_of,
    happens_in_every_run,
    is_sure_to_run,
    real_runs,
)
from affine_lsp.polyhedral.analysis.witnesses import Instance, Witness, instance_of, witness_of
from affine_lsp.polyhedral.budget import budget, next_step
from affine_lsp.polyhedral.function.flows import never_written
from affine_lsp.polyhedral.model.op_relations import event_points, relation_of
from affine_lsp.polyhedral.sets.points import Points

_LONG_BODY = 24
_FEW_EARLIER = 4


@dataclass(frozen=True, slots=True)
class Overrun:
    """Shows a run of an access whose subscript on one axis is out of bounds."""

    axis: int
    extent: Expr
    instance: Instance


@dataclass(frozen=True, slots=True)
class Race:
    """Shows two iterations of a parallel loop that conflict."""

    dependence: Dependence
    witness: Witness


def _unavoidable_instance(access: Access, bad: Points) -> Instance | None:
    """Returns one of the bad events, if every run of the op has one, and some run is possible."""
    if not happens_in_every_run(bad.set, event_points(access).set):
        return None
    possible = bad.set.intersect_params(real_runs(bad.params).values)
    return None if possible.is_empty() else instance_of(relation_of(access), possible, bad.params)


def possible_overrun(access: Access) -> Overrun | None:
    """Finds an overrun that every run has, unless control that is not modelled prevents it."""
    if is_plainly_in_bounds(access):
        return None
    with budget():
        for excess in excesses_of(access):
            if instance := _unavoidable_instance(access, excess.events):
                return Overrun(excess.axis, excess.extent, instance)
    return None


def overrun_of(access: Access) -> Overrun | None:
    """Finds an overrun that every run is sure to have."""
    overrun = None if access.domain.opaque_control else possible_overrun(access)
    return overrun if overrun and is_sure_to_run(access) else None


def unwritten_read(access: Access) -> Instance | None:
    """Finds a run of a load from a local buffer before which nothing wrote its cell."""
    value = access.buffer.value
    if access.writes or not access.is_transfer or access.buffer.origin is not Origin.LOCAL:
        return None
    # A vector that may leave its row counts as reading every cell, so any write clears it.
    if access.doubt not in (None, Doubt.WRAP) or access.domain.opaque_control:
        return None
    if value is None or value.op is None:
        return None
    if domain_of(value.op).frame is not access.domain.frame or sharer_of(value):
        return None
    earlier = islice(access_index_of(access).before(access, access.op.start), _FEW_EARLIER)
    if any(other.writes and plainly_covers(other, access) for other in earlier):
        return None
    with budget():
        instance = _unavoidable_instance(access, never_written(access))
    return instance if instance and is_sure_to_run(access) else None


def _may_be_ordered(loop: Op, dependence: Dependence) -> bool:
    """Tells whether a barrier, or an op between the two that may be one, could order them."""
    first, last = sorted((dependence.source.op.start, dependence.sink.op.start))
    return any(
        first < access.op.start < last or has_trait(access.op, Trait.SYNCHRONIZES)
        for access in accesses_in(loop)
        if access.buffer.origin is Origin.WORLD
    )


def _race(loop: Op, dependence: Dependence) -> Race | None:
    """Returns the dependence as a race, if nothing that is unknown could prevent it."""
    source, sink = dependence.ends
    if dependence.doubt or any(isinstance(atom, Value) for atom in dependence.symbolic_offsets):
        return None
    if not is_sure_to_run(source.access) or not is_sure_to_run(sink.access):
        return None
    if _may_be_ordered(loop, dependence):
        return None
    pairs = dependence.pairs
    if params := source.params | sink.params:
        runs = real_runs(params, loop.top.block.ops)
        if runs.constrained and not dependence.is_inevitable(runs):
            return None
        pairs = pairs.intersect_params(runs.values)
    return None if pairs.is_empty() else Race(dependence, witness_of(source, sink, pairs))


def race_in(loop: Op) -> Race | None:
    """Finds two iterations that conflict in a run which is possible, and stays in bounds."""
    writes = [access for access in accesses_in(loop) if access.writes and access.memref]
    # In a long body, a store that races with itself is found before the many pairs are.
    early = writes if len(writes) > _LONG_BODY else ()
    repeats = (found for write in early for found in carried_between(write, write, loop))
    best: Race | None = None
    with budget():
        for count, dependence in enumerate(chain(repeats, carried_dependences(loop, [WORLD]))):
            next_step()
            if best is None or dependence.rank < best.dependence.rank:
                best = _race(loop, dependence) or best
            if best and (early or count > _LONG_BODY or best.dependence.kind == "flow"):
                break
    return best
