"""Decides whether a change of order or storage keeps what a scop computes.

A change is legal when every value is defined where it is used, every read that is left sees the
same write, live cells end with the same last write, no parallel loop carries a conflict, and no op
that may trap rises above one that may not return. The terms of an integer reduction may change
places, as that keeps every bit.

A change is tried for all sizes first, so that nests of one shape share the work: see `sizes`.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

import islpy as isl

from affine_lsp.polyhedral.budget import (
    GENERATION,
    ISL_FAILED,
    OutOfBudget,
    budget,
    cached,
    next_step,
)
from affine_lsp.polyhedral.generation.ast_builder import Unwritable
from affine_lsp.polyhedral.generation.codegen import Code, generate_code
from affine_lsp.polyhedral.generation.operands import require_operands
from affine_lsp.polyhedral.generation.resizing import is_resizable, resized
from affine_lsp.polyhedral.legality.places import Place, place_schedule
from affine_lsp.polyhedral.legality.proof import Proof
from affine_lsp.polyhedral.legality.scoping import Scoping, Undefined, resolve_values
from affine_lsp.polyhedral.legality.verdicts import Fault, Refuted, Unknown, Violation
from affine_lsp.polyhedral.model.events import Site, events_of
from affine_lsp.polyhedral.model.sizes import Sizes, generalized_change
from affine_lsp.polyhedral.relations.conflicts import same_cell
from affine_lsp.polyhedral.schedule import Change
from affine_lsp.polyhedral.scop import Scop
from affine_lsp.polyhedral.sets.points import with_values

_SEAL = object()
_WITH_EXACT_PAIRS = (Fault.REVERSED, Fault.LOST_VALUE, Fault.LOST_WRITE, Fault.OTHER_VALUE)


@dataclass(frozen=True, eq=False)
class Proven:
    """Holds a legal change and its code. Only `check` can make one, and only one can be written."""

    scop: Scop
    change: Change
    code: tuple[Code, ...]
    scoping: Scoping
    # The proof takes these pairs of buffers to be distinct.
    assumptions: frozenset[tuple[int, int]]
    seal: object = field(repr=False)

    def __post_init__(self) -> None:
        assert self.seal is _SEAL, "a change is proven by `check`"


Verdict = Proven | Refuted | Unknown


def check(scop: Scop, change: Change) -> Verdict:
    """Proves the change and generates its code, or says why not. Call it inside a `budget`."""
    try:
        return _verdict(scop, change)
    except Unwritable as error:
        return Unknown(str(error))
    except isl.Error:  # isl has faults of its own, on some relations with divisions.
        next_step()
        return Unknown(ISL_FAILED)


def holds_despite_overlap(proven: Proven) -> bool:
    """Tells whether a change of one nest is legal even if no buffers are assumed to be distinct.

    `Proven.assumptions` is found quickly, and may name more than the change needs. Peeling a loop,
    for example, makes new runs but keeps the order of all accesses.
    """
    scop, change = proven.scop, proven.change
    assert len(scop.roots) == 1, "what stands between two nests was judged under the assumptions"
    aliases = scop.aliases | scop.assumed_distinct | {(b, a) for a, b in scop.assumed_distinct}
    scop = replace(scop, aliases=aliases, assumed_distinct=frozenset())
    with suppress(OutOfBudget, isl.Error), budget():
        return Proof(scop, change, place_schedule(scop, change.schedule)).objection() is None
    return False


def _verdict(scop: Scop, change: Change) -> Verdict:
    """Proves the change for all sizes at once if it can, and otherwise for the real ones."""
    general, sizes = None, None
    if found := generalized_change(scop, change):
        general_scop, general_change, sizes = found
        general = _general_verdict(general_scop, general_change)
        if isinstance(general, _Counterexamples) and (refuted := general.at(scop, sizes)):
            return refuted
    places = place_schedule(scop, change.schedule)
    if isinstance(general, _LegalForAllSizes):
        assumptions = general.assumptions
    else:
        proof = Proof(scop, change, places)
        if objection := proof.objection():
            return objection
        assumptions = proof.assumptions()
    if sizes and isinstance(general, _LegalForAllSizes) and general.generated:
        code, scoping = resized(*general.generated, sizes, places)
    else:
        scoping = resolve_values(scop, places)
        if scoping.undefined:
            return _undefined(scop, scoping.undefined)
        with budget(GENERATION):
            code = generate_code(scop, places, scoping)
    require_operands(scop, change, places, code)
    return Proven(scop, change, code, scoping, assumptions, _SEAL)


@dataclass(frozen=True, slots=True)
class _LegalForAllSizes:
    """Says that a change of a general scop is legal, and so is legal at any sizes."""

    assumptions: frozenset[tuple[int, int]]
    # It is None where the form of the code depends on the sizes.
    generated: tuple[tuple[Code, ...], Scoping] | None


@dataclass(frozen=True, slots=True)
class _Counterexamples:
    """Holds the violations of a general scop, which refute a change at the sizes that have any."""

    violation: Violation
    shown: isl.Map
    # These reads change. A reversal in `shown` is only the plainest thing to show.
    decisive: isl.Map

    def at(self, scop: Scop, sizes: Sizes) -> Refuted | None:
        shown = with_values(self.shown, sizes.values)
        if shown.is_empty() or with_values(self.decisive, sizes.values).is_empty():
            return None
        found = self.violation
        source, sink = events_of(scop, found.source.site), events_of(scop, found.sink.site)
        return Refuted(Violation(found.fault, source, sink, shown.copy))


def _general_code(scop: Scop, places: Sequence[Place]) -> tuple[tuple[Code, ...], Scoping] | None:
    """Generates code into which any sizes can be put, or returns None if there is none."""
    with suppress(Unwritable), budget(GENERATION):
        scoping = resolve_values(scop, places)
        if not scoping.undefined and is_resizable(code := generate_code(scop, places, scoping)):
            return code, scoping
    return None


@cached(1024)
def _general_verdict(scop: Scop, change: Change) -> _LegalForAllSizes | _Counterexamples | None:
    """Checks a change of a general scop. It returns None where only the real sizes can tell."""
    places = place_schedule(scop, change.schedule)
    proof = Proof(scop, change, places)
    with suppress(OutOfBudget, isl.Error), budget():
        objection = proof.objection()
        if objection is None:
            return _LegalForAllSizes(proof.assumptions(), _general_code(scop, places))
        if isinstance(objection, Refuted):
            shown = objection.violation
            decisive = proof.changed_dataflow or shown
            if shown.fault in _WITH_EXACT_PAIRS and decisive.fault in _WITH_EXACT_PAIRS:
                return _Counterexamples(shown, shown.find_pairs(), decisive.find_pairs())
    return None


def _undefined(scop: Scop, undefined: Undefined) -> Refuted:
    """Returns the refutation for a value that would be used where it is not defined."""
    user = undefined.definition if undefined.user is None else undefined.user
    source, sink = events_of(scop, Site(undefined.definition)), events_of(scop, Site(user))

    def find_pairs() -> isl.Map:  # Either end may be a loop, which has no relation to ask for now.
        return same_cell(source.relation, sink.relation)

    return Refuted(Violation(Fault.UNDEFINED, source, sink, find_pairs))
