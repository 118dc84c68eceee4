"""Finds the parameters for which a run is *real*: it is possible, and stays in bounds."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import islpy as isl

from affine_lsp.ir.affine import Atom, Expr
from affine_lsp.ir.memo import memoized
from affine_lsp.ir.memory.access import Access
from affine_lsp.ir.memory.accesses import all_accesses
from affine_lsp.ir.memory.compose import Extent, extent_of
from affine_lsp.ir.memory.domains import is_invariant
from affine_lsp.ir.memory.inequalities import is_nonnegative
from affine_lsp.ir.memory.parameters import parameter_facts
from affine_lsp.ir.memory.termination import may_stop_early
from affine_lsp.ir.ops import Op, Value
from affine_lsp.polyhedral.budget import budget, next_step
from affine_lsp.polyhedral.model.op_relations import event_points
from affine_lsp.polyhedral.sets.expressions import PARAM
from affine_lsp.polyhedral.sets.points import Params, Points, universe


@dataclass(frozen=True, slots=True)
class Excess:
    """Holds the events of an access whose subscript on one axis is too small, or too large."""

    axis: int
    extent: Expr
    events: Points


def excesses_of(access: Access) -> Iterator[Excess]:
    """Yields one for each end of an axis that no quick proof keeps the access within."""
    memref, domain = access.memref, access.domain
    if not access.is_transfer or memref is None:
        return
    last_lanes = zip(access.element_subscripts, access.subscripts or (), access.last_subscripts)
    for axis, (index, first, last) in enumerate(last_lanes):
        extent = extent_of(memref, axis)
        for room, excess in ((first, -index - 1), (extent - last - 1, index - extent)):
            if not is_nonnegative(room, domain) and domain.is_modelled(excess):
                yield Excess(axis, extent, event_points(access).where((((excess, False),),)))


def happens_in_every_run(some: isl.Set, events: isl.Set) -> bool:
    """Tells whether one of `some` happens for all parameters that give any of `events`."""
    return not some.is_empty() and events.params().is_subset(some.params())


def is_sure_to_run(access: Access) -> bool:
    """Tells whether all the events that its domain gives it do happen."""
    domain = access.domain
    may_be_cut = bool(domain.levels) and may_stop_early(domain.levels[0].loop)
    return not domain.opaque_control and not may_be_cut


@memoized
def _stray_runs(top: Op) -> list[Points]:
    """Returns the parameters for which the nest leaves a memref, unless it always does."""
    found: dict[str, Points] = {}
    with budget():
        for access in all_accesses(top):
            if access.domain.frame is not top.block or not is_sure_to_run(access):
                continue
            for bad in (excess.events for excess in excesses_of(access)):
                next_step()
                if not bad.is_empty and not happens_in_every_run(bad.set, event_points(access).set):
                    runs = bad.set.params().drop_unused_params()
                    found[runs.to_str()] = Points((), runs, bad.params)
    return list(found.values())


def _names(points: isl.Set) -> list[str]:
    return [points.get_dim_name(PARAM, k) or "" for k in range(points.dim(PARAM))]


def _hidden(points: isl.Set, names: Iterable[str]) -> isl.Set:
    for name in names:
        if (position := points.find_dim_by_name(PARAM, name)) >= 0:
            points = points.project_out(PARAM, position, 1)
    return points


@dataclass(frozen=True, slots=True)
class Runs:
    """Holds the values that some parameters have in real runs."""

    values: isl.Set  # Its variables are the parameters that were asked about.
    # These parameters may not take all those values, or not with all values of the others.
    constrained: list[Atom]

    def vary_in(self, nest: Op) -> bool:
        """Tells whether a constrained parameter may follow the counters of the nest's loops."""
        values = (atom.memref if isinstance(atom, Extent) else atom for atom in self.constrained)
        return any(isinstance(value, Value) and not is_invariant(value, nest) for value in values)


def real_runs(params: Params, nests: Iterable[Op] = ()) -> Runs:
    """Returns the values that the parameters can have, and for which `nests` stay in bounds."""
    strays = [s for top in nests for s in _stray_runs(top) if params.keys() & set(_names(s.set))]
    known = parameter_facts(params.values())
    possible = Points((), universe(0), dict(params))
    for cases in known.facts:
        possible = possible.where(cases)
    values = possible.set.params()
    for stray in strays:
        next_step()
        values = values.subtract(stray.set).coalesce()
    # A parameter is in doubt too if it is computed from one that is.
    constrained = [
        atom
        for atom in params.values()
        if known.constrained and parameter_facts([atom]).constrained
    ]
    return Runs(_hidden(values, [n for n in _names(values) if n not in params]), constrained)
