"""Looks for a proof that two versions are equivalent, in one reading of them after another."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from weakref import WeakKeyDictionary

from affine_lsp.equivalence.assumptions import Assumptions
from affine_lsp.equivalence.doubts import Doubt
from affine_lsp.equivalence.lowering.state import Approach
from affine_lsp.equivalence.model.interface import Interface, OtherSignature, Version
from affine_lsp.equivalence.model.piecewise import ALWAYS
from affine_lsp.equivalence.model.spelling import Definitions, spelling_of
from affine_lsp.equivalence.model.terms import NotModelled
from affine_lsp.equivalence.outcomes import Equivalent
from affine_lsp.equivalence.proof.attempt import Attempt
from affine_lsp.ir.op_table import Effect, Trait, effect_of, has_trait
from affine_lsp.ir.ops import Op
from affine_lsp.polyhedral.budget import OutOfBudget

_MAX_NESTED_PROOFS = 16
_Key = tuple[Op, Op, bool]
# Each function is proven once, though it may be asked for by itself and by each of its callers.
_proofs = WeakKeyDictionary[Definitions, dict[_Key, Equivalent | Doubt]]()


def _shared_callees(before: Version, after: Version) -> dict[str, tuple[Op, Op]]:
    """Returns the functions with bodies that both versions call, by name."""
    calls = [
        {op.symbol: op for op in version.function.walk() if effect_of(op) is Effect.CALL}
        for version in (before, after)
    ]
    shared = {}
    for name in (each for each in calls[0] if each in calls[1]):
        old = before.definitions.resolve(name, calls[0][name])
        new = after.definitions.resolve(name, calls[1][name])
        if old and new and any(old.blocks()) and any(new.blocks()):
            shared[name] = old, new
    return shared


class _Pair:
    def __init__(
        self,
        versions: tuple[Version, Version],
        are_distinct: bool,
        assumptions: Assumptions,
        callers: tuple[Op, ...],
    ) -> None:
        self.versions, self.are_distinct, self.assumptions = versions, are_distinct, assumptions
        self.callers = callers  # The proofs of these functions are waiting for this one.
        self._racing: set[str] = set()  # These are the headers of ops that may have a race.
        self._needs_digits = False

    def _header(self, op: Op) -> str:
        return spelling_of(op, with_regions=False).text

    @cached_property
    def _ops(self) -> list[list[Op]]:
        return [version.ops() for version in self.versions]

    @cached_property
    def _fingerprints(self) -> list[dict[Op, str]]:
        return [
            {
                op: version.definitions.fingerprint(op)
                for op in ops
                if op.regions and not has_trait(op, Trait.FUNCTION)
            }
            for version, ops in zip(self.versions, self._ops)
        ]

    @cached_property
    def _unchanged(self) -> set[Op]:
        """Returns the ops with regions that both versions have equally often."""
        old, new = (Counter(each.values()) for each in self._fingerprints)
        return {
            op for own in self._fingerprints for op, text in own.items() if old[text] == new[text]
        }

    def _may_rest_on(self, callee: Equivalent) -> bool:
        """A caller that computes a hash may pass indices on which arithmetic does overflow."""
        if callee.assumes_no_overflow and any(each.has_hash() for each in self.versions):
            return False
        return not callee.signature_changes

    def _proven_callees(self) -> dict[str, Equivalent]:
        """Finds the functions that both versions call, and that are equivalent."""
        proven = {}
        for name, (old, new) in _shared_callees(*self.versions).items():
            if (old, new) == tuple(each.function for each in self.versions):
                # By induction on the depth of the calls, a function may rely on its own proof.
                if self.assumptions.cases == ALWAYS:
                    proven[name] = Equivalent()
            elif old not in self.callers and len(self.callers) < _MAX_NESTED_PROOFS:
                before, after = (
                    replace(v, function=op) for v, op in zip(self.versions, (old, new))
                )
                callers = (*self.callers, self.versions[0].function)
                try:
                    proof = prove(before, after, True, Assumptions(), callers)
                except OtherSignature:
                    continue
                if isinstance(proof, Equivalent) and self._may_rest_on(proof):
                    proven[name] = proof
        return proven

    def _attempt(
        self,
        callees: dict[str, Equivalent],
        *,
        is_brief: bool,
        avoids_races: bool = False,
        is_cautious: bool = False,
        follows_digits: bool = False,
    ) -> Equivalent | Doubt:
        def is_proven(callee: Op) -> bool:
            return callee.symbol in callees

        def may_race(op: Op) -> bool:
            return avoids_races and has_trait(op, Trait.CONCURRENT) and self._header(op) in racing

        racing = frozenset(self._racing)
        approach = Approach(
            is_proven, lambda op: op in self._unchanged, may_race, is_cautious, follows_digits
        )
        try:
            interface = Interface.between(*self.versions, self.are_distinct)
            attempt = Attempt(interface, approach, self.assumptions.cases)
            self._needs_digits |= attempt.needs_digits
            proof = attempt.run(is_brief)
            self._racing.update(map(self._header, attempt.racing_loops))
        except NotModelled as error:
            return Doubt(str(error), error.op)
        except OutOfBudget as error:
            return Doubt(f"the proof was given up: {error}")
        if isinstance(proof, Doubt):
            return proof
        for each in callees.values():
            proof = _resting_on(proof, each)
        return replace(proof, conditions=self.assumptions.texts)

    def _is_worth_caution(self) -> bool:
        """Tells whether the cautious reading differs from the usual one."""
        has_dma = any(effect_of(op) is Effect.DMA for op in self._ops[1])
        return bool(self._unchanged) or has_dma

    def attempts(self) -> Iterator[Equivalent | Doubt | None]:
        """Yields a doubt only for the usual reading, and None where another fails."""
        if callees := self._proven_callees():
            proof = self._attempt(callees, is_brief=True)
            yield proof if isinstance(proof, Equivalent) else None
        yield self._attempt({}, is_brief=False)
        if self._needs_digits:
            proof = self._attempt({}, is_brief=False, follows_digits=True)
            yield proof if isinstance(proof, Equivalent) else None
        if self._racing:
            proof = self._attempt(callees, is_brief=True, avoids_races=True)
            yield proof if isinstance(proof, Equivalent) else None
        if self._is_worth_caution():
            proof = self._attempt(callees, is_brief=True, avoids_races=True, is_cautious=True)
            yield proof if isinstance(proof, Equivalent) else None


def _resting_on(proof: Equivalent, callee: Equivalent) -> Equivalent:
    """Adds what the proof of a callee assumes. That its arguments are distinct has been checked."""
    return replace(
        proof,
        assumes_no_overflow=proof.assumes_no_overflow or callee.assumes_no_overflow,
        assumes_elided_unchanged=proof.assumes_elided_unchanged or callee.assumes_elided_unchanged,
        fills_undefined=proof.fills_undefined or callee.fills_undefined,
        bounds=proof.bounds if callee.bounds is None else ALWAYS,
        is_only_about_bounds=proof.is_only_about_bounds and callee.is_only_about_bounds,
    )


def _first_proof(pair: _Pair) -> Equivalent | Doubt:
    try:
        old, new = (each.definitions.fingerprint(each.function) for each in pair.versions)
        if old == new:
            return Equivalent(is_same_text=True)
        doubts = []
        for outcome in pair.attempts():
            if isinstance(outcome, Equivalent):
                return outcome
            doubts += [outcome] if outcome else []
        return doubts[0]
    except NotModelled as error:
        return Doubt(str(error), error.op)


def _prove_callees(before: Version, after: Version) -> None:
    """Takes the deepest first, so that a long chain of calls nests no proofs."""
    known, seen = _proofs.setdefault(before.definitions, {}), {before.function}
    path = [(before, after, iter(_shared_callees(before, after).values()))]
    while path:
        callees = next(path[-1][2], None)
        if callees is None:
            old, new, _ = path.pop()
            if path:
                with suppress(OtherSignature):
                    prove(old, new, True, Assumptions(), (path[-1][0].function,))
        elif callees[0] not in seen and (*callees, True) not in known:
            seen.add(callees[0])
            old, new = replace(before, function=callees[0]), replace(after, function=callees[1])
            path.append((old, new, iter(_shared_callees(old, new).values())))


def prove(
    before: Version,
    after: Version,
    are_distinct: bool,
    assumptions: Assumptions,
    callers: tuple[Op, ...] = (),
) -> Equivalent | Doubt:
    """Looks for a proof about two valid functions with bodies. Raises `OtherSignature`."""
    if not callers:
        _prove_callees(before, after)
    pair = _Pair((before, after), are_distinct, assumptions, callers)
    if assumptions.texts:
        return _first_proof(pair)
    known, key = (
        _proofs.setdefault(before.definitions, {}),
        (before.function, after.function, are_distinct),
    )
    if key not in known:
        known[key] = _first_proof(pair)
    return known[key]
