"""Decides whether two versions of a function compute the same: first by a proof, then by runs."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest

import islpy as isl

from affine_lsp.equivalence.dataflow.flow import Flow
from affine_lsp.equivalence.dataflow.sets import nearest_parameters, parameters_of
from affine_lsp.equivalence.doubts import Doubt, Sample
from affine_lsp.equivalence.model.interface import Interface, Version
from affine_lsp.equivalence.model.lowering import program_of
from affine_lsp.equivalence.model.program import Misuse, Program
from affine_lsp.equivalence.model.terms import NotModelled, Term, op_of
from affine_lsp.equivalence.outcomes import Equivalent, Outcome, Unknown
from affine_lsp.equivalence.proof.induction import Mismatch, Prover, Side, Strategy
from affine_lsp.equivalence.proof.safety import (
    Race,
    Violation,
    defined_parameters,
    possible_parameters,
    race_in,
    violations,
)
from affine_lsp.equivalence.proof.traps import unmatched_trap
from affine_lsp.equivalence.witnesses.results import Different
from affine_lsp.equivalence.witnesses.search import find_difference
from affine_lsp.ir.affine import Atom
from affine_lsp.ir.memory.domains import Cases
from affine_lsp.ir.op_table import Effect, effect_of
from affine_lsp.ir.ops import Op
from affine_lsp.polyhedral.budget import OutOfBudget, Question, budget
from affine_lsp.polyhedral.sets.expressions import PARAM
from affine_lsp.polyhedral.sets.points import Points

# Budgets, in isl's operations: a base, and what each read of the two programs adds.
_SAFETY, _PROOF, _RETRY = (1_000_000, 20_000), (3_000_000, 40_000), (400_000, 4_000)
_STEP_SCALE = 40
_SAMPLED_SIZES = (0, 5)
_FIRST = Strategy(widens_at_once=True)
_LATER = (
    Strategy(widens_at_once=False),
    Strategy(widens_at_once=True, samples=True),
    Strategy(widens_at_once=True, samples=True, folds=True),
    Strategy(widens_at_once=False, samples=True, folds=True),
)
_MISUSES = {
    Misuse.OUT_OF_BOUNDS: "leave the bounds of",
    Misuse.AFTER_FREE: "come after the end of",
    Misuse.NEGATIVE_SIZE: "give a negative size to",
}


def _place(term: Term, side: Side) -> Op | None:
    """Where two loads see other sources, the loads are to blame, and not the sources."""
    load = side.read.op if side.read else None
    if load and effect_of(load) is Effect.LOAD and (term is side.term or not op_of(side.term)):
        return load
    return op_of(term) or (side.write.op if side.write else None) or op_of(side.term)


def _unsafe(violation: Violation, modality: str, ending: str = "") -> Doubt:
    requirement = violation.requirement
    misuse = f"{_MISUSES[requirement.misuse]} `{requirement.buffer.name}`"
    return Doubt(f"{modality} {misuse}{ending}", requirement.op)


def _racing(race: Race) -> Doubt:
    subject = f"`{race.buffer.name}`" if race.buffer.type else race.buffer.name
    fault = "may have a race on" if race.op.regions else "may copy between overlapping parts of"
    return Doubt(f"{fault} {subject}", race.op)


def _changed_opaque_op(versions: Sequence[Version], programs: Sequence[Program]) -> Doubt | None:
    """Ops that may do anything have to match one by one, which is plain to see outside loops.

    A lowering to LLVM changes thousands, and a proof would take a minute to fail.
    """
    sides = []
    for version, program in zip(versions, programs):
        if any(op.parent is not version.function for op in program.opaque_ops):
            return None
        sides.append([(version.definitions.fingerprint(op), op) for op in program.opaque_ops])
    for (old, first), (new, second) in zip_longest(*sides, fillvalue=("", None)):
        if old != new:
            reason = "may do anything, and the other version has no such op in its place"
            return Doubt(reason, second or first)
    return None


class _Comparison:
    def __init__(self, before: Version, after: Version, interface: Interface) -> None:
        self.interface, self.parameters = interface, interface.parameters
        self.programs = old, new = program_of(before, interface), program_of(after, interface)
        self.flows = Flow(old), Flow(new)
        self.changed_op = _changed_opaque_op((before, after), self.programs)
        self.outputs = {k: (v, new.outputs[k]) for k, v in old.outputs.items() if k in new.outputs}

    def _question(self, allowance: tuple[int, int]) -> Question:
        reads = sum(len(program.reads) for program in self.programs)
        return Question(allowance[0] + allowance[1] * reads, _STEP_SCALE)

    def decide(self) -> Equivalent | Doubt:
        with budget(self._question(_SAFETY)):
            possible = possible_parameters(self.parameters)
            context, cut = defined_parameters(self.flows[0], possible)
            if cut and context.is_empty():
                return _unsafe(cut, "is certain to", ", so there is no result to compare with")
            if race := race_in(self.flows[0], context):
                return _racing(race)
            found, race = list(violations(self.flows[1], context)), race_in(self.flows[1], context)
            bounds = self._bounds(context.gist(possible)) if cut else None
        if found:
            return self._sampled(_unsafe(found[0], "may"), found[0].points, context)
        if race:
            return self._sampled(_racing(race), context, context)
        shared = sum(bool(old.buffer and old.buffer.type) for old, _ in self.outputs.values())
        is_assuming = self.interface.are_distinct and (shared > 1 or self.interface.assumes_strides)
        may_overflow = self.parameters.may_overflow
        return self._prove(context) or Equivalent(False, is_assuming, may_overflow, bounds)

    def _bounds(self, context: isl.Set) -> Cases:
        """The context over the user's names; one empty case if some parameter has none."""
        names: dict[str, Atom] = dict(self.parameters.names)
        points = isl.Set.from_params(context.drop_unused_params())
        if not names.keys() >= set(parameters_of(points)):
            return ((),)
        everything = isl.Set.universe(points.get_space())
        return Points((), points, names).conditions(Points((), everything, names))

    def _sampled(self, doubt: Doubt, suspect: isl.Set, context: isl.Set) -> Doubt:
        """Adds small sizes from the suspect set, for which the first version stays in bounds."""
        with budget(self._question(_SAFETY)):
            points = suspect.params() & context
            sizes = () if points.is_empty() else _SAMPLED_SIZES
            return replace(
                doubt, samples=tuple(Sample(nearest_parameters(points, {}, n)) for n in sizes)
            )

    def _attempt(
        self, strategy: Strategy, context: isl.Set, allowance: tuple[int, int]
    ) -> Mismatch | Doubt | None:
        with budget(self._question(allowance)):
            used = self.programs[0].parameters | self.programs[1].parameters
            for k, name in reversed(list(enumerate(parameters_of(context)))):
                if strategy is _FIRST and name not in used:  # it would only slow the proof
                    context = context.project_out(PARAM, k, 1)
            if strategy is _FIRST:  # The odd corners of the context are rarely needed.
                context = possible_parameters(self.parameters) & context.simple_hull()
            prover = Prover(self.flows, self.parameters, context.coalesce(), strategy)
            if mismatch := prover.prove(self.outputs):
                return mismatch
            reason = "may trap, and the first version was not shown to run it on equal operands"
            return Doubt(reason, trap.op) if (trap := unmatched_trap(prover)) else None

    def _retry(self, context: isl.Set) -> bool:
        """Whether a slower strategy finds a proof."""
        try:
            return any(not self._attempt(strategy, context, _RETRY) for strategy in _LATER)
        except OutOfBudget:
            return False

    def _prove(self, context: isl.Set) -> Doubt | None:
        """None if a proof is found."""
        old, new = self.programs
        if self.changed_op:
            return self._sampled(self.changed_op, context, context)
        failure: Mismatch | Doubt | None = Doubt("other local buffers escape than before")
        if old.outputs.keys() == new.outputs.keys():
            failure = self._attempt(_FIRST, context, _PROOF)
        if not isinstance(failure, Mismatch):
            return failure and self._sampled(failure, context, context)
        if self._retry(context):
            return None
        calls = (call.op for call in new.calls if effect_of(call.op) is Effect.CALL)
        claim, barriers = failure.claim, [*calls, *new.opaque_ops]
        doubt = Doubt(
            "two values were not shown to be equal",
            before=_place(failure.left, claim.left),
            after=_place(failure.right, claim.right),
            output=old.outputs[claim.output].name,
            barrier=next(iter(barriers), None),
        )
        return self._sampled(doubt, failure.pairs.wrap(), context)


def _proof(before: Version, after: Version, are_distinct: bool) -> Equivalent | Doubt:
    try:
        old, new = (each.definitions.fingerprint(each.function) for each in (before, after))
        if old == new:
            return Equivalent(is_same_text=True)
        return _Comparison(before, after, Interface.between(before, after, are_distinct)).decide()
    except NotModelled as error:
        return Doubt(str(error), error.op)
    except OutOfBudget as error:
        return Doubt(f"the proof was given up: {error}")


def compare(before: Version, after: Version, are_distinct: bool) -> Outcome:
    """For valid functions with bodies. Raises `OtherSignature`."""
    proof = _proof(before, after, are_distinct)
    if isinstance(proof, Equivalent):
        return proof
    found = find_difference(before, after, proof, are_distinct)
    return found if isinstance(found, Different) else Unknown(proof, found)
