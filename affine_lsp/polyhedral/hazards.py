"""Accesses that are wrong whatever the symbols are: out of bounds, or of cells never written."""

from dataclasses import dataclass

import islpy as isl

from affine_lsp.ir.affine import Expr, variable
from affine_lsp.ir.memory.accesses import Access, Lane
from affine_lsp.ir.memory.buffers import Origin
from affine_lsp.ir.memory.compose import extent_of
from affine_lsp.ir.memory.domains import domain_of
from affine_lsp.ir.memory.escapes import sharer_of
from affine_lsp.ir.types import MemRef
from affine_lsp.polyhedral.budget import budget
from affine_lsp.polyhedral.dataflow import never_written
from affine_lsp.polyhedral.relations import events_of, relation_of
from affine_lsp.polyhedral.witnesses import Instance, instance_of


@dataclass(frozen=True, slots=True)
class Overrun:
    axis: int
    extent: Expr
    instance: Instance


def _is_unavoidable(bad: isl.Set, events: isl.Set) -> bool:
    """Whether there is a bad event for all values of the symbols that let the op run at all."""
    return not bad.is_empty() and events.params().is_subset(bad.params())


def overrun_of(access: Access) -> Overrun | None:
    memref, subscripts, domain = access.memref, access.subscripts, access.domain
    if not access.is_transfer or memref is None or subscripts is None or domain.opaque_control:
        return None
    kind, first_lane = memref.type, len(subscripts) - len(access.axis_lanes)
    if not isinstance(kind, MemRef) or len(kind.shape or ()) != len(subscripts):
        return None
    for axis, (index, size) in enumerate(zip(subscripts, kind.shape or ())):
        width = access.axis_lanes[axis - first_lane].const if axis >= first_lane else 1
        ends = index.interval(domain.ranges)
        if ends and ends[0] >= 0 and size is not None and ends[1] + width <= size:
            continue
        if not domain.is_modelled(index):
            continue
        if axis >= first_lane:
            index += variable(Lane(axis - first_lane))
        extent, events = extent_of(memref, axis), events_of(access)
        beyond = (((index - extent, False),),) if domain.is_modelled(extent) else ()
        for cases in (((-index - 1, False),),), beyond:
            with budget():
                bad = events.where(cases)
                if _is_unavoidable(bad.set, events.set):
                    instance = instance_of(relation_of(access), bad.set, bad.params)
                    return Overrun(axis, extent, instance)
    return None


def unwritten_read(access: Access) -> Instance | None:
    """A run of a load from a local buffer before which nothing wrote its cell."""
    value = access.buffer.value
    if access.writes or not access.is_transfer or access.buffer.origin is not Origin.LOCAL:
        return None
    if access.doubt or access.domain.opaque_control or value is None or value.op is None:
        return None
    if domain_of(value.op).frame is not access.domain.frame or sharer_of(value):
        return None
    with budget():
        touch, events = relation_of(access), never_written(access)
        if touch.doubt or not _is_unavoidable(events, touch.events):
            return None
        return instance_of(touch, events)
