"""The one test of legality, for every change of order or storage.

A change is legal when every value is defined where it is used, every read that is left sees the
same write, live cells end with the same last write, no parallel loop carries a conflict, and no op
that may trap rises above one that may not return. Where each write runs once and no conflict is
reversed, the reads cannot change, and dataflow is not computed.

A change is tried for all sizes first, so that nests of one shape share the work: see `sizes`.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

import islpy as isl

from affine_lsp.polyhedral.budget import (
    GENERATION,
    OutOfBudget,
    budget,
    cached,
    next_step,
)
from affine_lsp.polyhedral.generation.ast_builder import Unwritable
from affine_lsp.polyhedral.generation.codegen import Code, generate_code
from affine_lsp.polyhedral.generation.operands import require_operands
from affine_lsp.polyhedral.generation.resizing import is_resizable, resized
from affine_lsp.polyhedral.legality.events import (
    Site,
    events_of,
    same_cell,
)
from affine_lsp.polyhedral.legality.places import (
    Place,
    place_schedule,
)
from affine_lsp.polyhedral.legality.proof import Proof
from affine_lsp.polyhedral.legality.scoping import Scoping, Undefined, resolve_values
from affine_lsp.polyhedral.legality.verdicts import (
    Fault,
    Refuted,
    Unknown,
    Violation,
)
from affine_lsp.polyhedral.schedule import Change
from affine_lsp.polyhedral.scop import Scop
from affine_lsp.polyhedral.sets.points import with_values
from affine_lsp.polyhedral.sizes import Sizes, generalized_change

_SEAL = object()
_WITH_EXACT_PAIRS = (Fault.REVERSED, Fault.LOST_VALUE, Fault.LOST_WRITE, Fault.OTHER_VALUE)


@dataclass(frozen=True, eq=False)
class Proven:
    """Only `check` can make one, and only one of these can be written."""

    scop: Scop
    change: Change
    code: tuple[Code, ...]
    scoping: Scoping
    assumptions: frozenset[tuple[int, int]]  # the buffers that it takes to be distinct
    seal: object = field(repr=False)

    def __post_init__(self) -> None:
        assert self.seal is _SEAL, "a change is proven by `check`"


Verdict = Proven | Refuted | Unknown


def check(scop: Scop, change: Change) -> Verdict:
    """Call it inside a `budget`."""
    try:
        return _verdict(scop, change)
    except isl.Error:  # isl has faults of its own, on some relations with divisions.
        next_step()
        return Unknown("isl failed on the relations of these loops")


def _verdict(scop: Scop, change: Change) -> Verdict:
    found = generalized_change(scop, change)
    general, sizes = (_general_verdict(*found[:2]), found[2]) if found else (None, None)
    if sizes and isinstance(general, _Counterexamples) and (refuted := general.at(scop, sizes)):
        return refuted
    places = place_schedule(scop, change.schedule)
    if isinstance(general, _Legal):
        assumptions = general.assumptions
    elif objection := (proof := Proof(scop, change, places)).objection():
        return objection
    else:
        assumptions = proof.assumptions()
    try:
        if sizes and isinstance(general, _Legal) and general.layout:
            code, scoping = resized(*general.layout, sizes, places)
        elif (scoping := resolve_values(scop, places)).undefined:
            return _undefined(scop, scoping.undefined)
        else:
            with budget(GENERATION):
                code = generate_code(scop, places, scoping)
        require_operands(scop, change, places, code)
    except Unwritable as error:
        return Unknown(str(error))
    return Proven(scop, change, code, scoping, assumptions, _SEAL)


@dataclass(frozen=True, slots=True)
class _Legal:
    """For all sizes."""

    assumptions: frozenset[tuple[int, int]]
    layout: tuple[tuple[Code, ...], Scoping] | None  # None where it depends on them


@dataclass(frozen=True, slots=True)
class _Counterexamples:
    """Of a general scop. They refute a change at those sizes for which there are any."""

    violation: Violation
    shown: isl.Map
    decisive: isl.Map  # the reads that change, where a reversal is only the plainest thing to show

    def at(self, scop: Scop, sizes: Sizes) -> Refuted | None:
        shown, decisive = (with_values(p, sizes.values) for p in (self.shown, self.decisive))
        if shown.is_empty() or decisive.is_empty():
            return None
        found = self.violation
        source, sink = (events_of(scop, end.site) for end in (found.source, found.sink))
        return Refuted(Violation(found.fault, source, sink, shown.copy))


def _layout(scop: Scop, places: Sequence[Place]) -> tuple[tuple[Code, ...], Scoping] | None:
    with suppress(Unwritable), budget(GENERATION):
        scoping = resolve_values(scop, places)
        if not scoping.undefined and is_resizable(code := generate_code(scop, places, scoping)):
            return code, scoping
    return None


@cached(1024)
def _general_verdict(scop: Scop, change: Change) -> _Legal | _Counterexamples | None:
    """None where only the real sizes can tell."""
    places = place_schedule(scop, change.schedule)
    proof = Proof(scop, change, places)
    with suppress(OutOfBudget, isl.Error), budget():
        objection = proof.objection()
        if objection is None:
            return _Legal(proof.assumptions(), _layout(scop, places))
        if isinstance(objection, Refuted):
            ends = objection.violation, proof.changed_dataflow or objection.violation
            if all(each.fault in _WITH_EXACT_PAIRS for each in ends):
                return _Counterexamples(ends[0], *(each.find_pairs() for each in ends))
    return None


def _undefined(scop: Scop, undefined: Undefined) -> Refuted:
    user = undefined.definition if undefined.user is None else undefined.user
    source, sink = (events_of(scop, Site(number)) for number in (undefined.definition, user))
    return Refuted(Violation(Fault.UNDEFINED, source, sink, partial(same_cell, source, sink)))
