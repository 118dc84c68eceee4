"""Decides whether two versions of a function compute the same: proofs and runs, by turns."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, reduce

import islpy as isl

from affine_lsp.ir.affine import Atom
from affine_lsp.ir.memory.domains import Cases
from affine_lsp.ir.ops import Op
from affine_lsp.polyhedral.budget import OutOfBudget, Question, budget, next_step
from affine_lsp.polyhedral.equivalence.evaluation import Instance
from affine_lsp.polyhedral.equivalence.flow import Flow
from affine_lsp.polyhedral.equivalence.induction import Mismatch, Prover, Side, Strategy
from affine_lsp.polyhedral.equivalence.instances import instances
from affine_lsp.polyhedral.equivalence.interface import Interface, Version
from affine_lsp.polyhedral.equivalence.lowering import program_of
from affine_lsp.polyhedral.equivalence.outcomes import (
    Different,
    Equivalent,
    Outcome,
    Unknown,
    Unmatched,
)
from affine_lsp.polyhedral.equivalence.program import Misuse
from affine_lsp.polyhedral.equivalence.safety import (
    Race,
    Violation,
    defined_parameters,
    possible_parameters,
    race_in,
    violations,
)
from affine_lsp.polyhedral.equivalence.sets import parameters_of
from affine_lsp.polyhedral.equivalence.terms import Constant, NotModelled, Term, op_of
from affine_lsp.polyhedral.equivalence.witness import Trial, fault_of
from affine_lsp.polyhedral.expressions import PARAM
from affine_lsp.polyhedral.points import Points

_STEP_SCALE = 40
_FIRST = Strategy(widens_at_once=True)
_LATER = (
    Strategy(widens_at_once=False),
    Strategy(widens_at_once=True, samples=True, folds=True),
    Strategy(widens_at_once=False, samples=True),
    Strategy(widens_at_once=False, samples=True, folds=True),
)
_MISUSES = {
    Misuse.OUT_OF_BOUNDS: "leave the bounds of",
    Misuse.AFTER_FREE: "come after the end of",
    Misuse.NEGATIVE_SIZE: "give a negative size to",
}


class _Comparison:
    def __init__(self, before: Version, after: Version, interface: Interface) -> None:
        self.interface, self.parameters = interface, interface.parameters
        old, new = program_of(before, interface), program_of(after, interface)
        self.flows = Flow(old), Flow(new)
        self.outputs = {k: (v, new.outputs[k]) for k, v in old.outputs.items() if k in new.outputs}
        self.accesses = len(old.reads) + len(new.reads)
        self.limit: str | None = None

    def _question(self, base: int, per_access: int = 0) -> Question:
        return Question(base + per_access * self.accesses, _STEP_SCALE)

    def decide(self) -> Outcome:
        with budget(self._question(1_000_000, 20_000)):
            possible = possible_parameters(self.parameters)
            self.context, cut = defined_parameters(self.flows[0], possible)
            if cut and self.context.is_empty():
                return _unsafe(cut, "is certain to", ", so it has no result to compare")
            if race := race_in(self.flows[0], self.context):
                return _racing(race)
            found = list(violations(self.flows[1], self.context))
            race = race_in(self.flows[1], self.context)
            bounds = self._bounds(possible) if cut else None
        if found:
            certain = (each for each in found if each.requirement.is_certain)
            fault = next(filter(None, map(self._fault, certain)), None)
            return fault or self._run(None, 1_000_000) or _unsafe(found[0], "may")
        if race:
            return self._run(None, 500_000) or self._run_backwards(race) or _racing(race)
        failure = self._prove()
        shared = sum(bool(old.buffer and old.buffer.type) for old, _ in self.outputs.values())
        is_assuming = self.interface.are_distinct and (shared > 1 or self.interface.assumes_strides)
        return failure or Equivalent(False, is_assuming, bounds)

    def _bounds(self, possible: isl.Set) -> Cases:
        """The context over the user's names; one empty case if some parameter has none."""
        names: dict[str, Atom] = dict(self.parameters.names)
        context = self.context.gist(possible).drop_unused_params()
        if not names.keys() >= set(parameters_of(context)):
            return ((),)
        points, known = (
            isl.Set.from_params(each) for each in (context, isl.Set.universe(context.get_space()))
        )
        return Points((), points, names).conditions(Points((), known, names))

    def _attempt(self, strategy: Strategy, question: Question) -> Mismatch | Unknown | None:
        with budget(question):
            context = self.context
            for k, name in reversed(list(enumerate(parameters_of(context)))):
                if strategy.widens_at_once and name not in self._steering:
                    context = context.project_out(PARAM, k, 1)
            prover = Prover(self.flows, self.parameters, context.coalesce(), strategy)
            return prover.prove(self.outputs) or self._new_trap(prover)

    @cached_property
    def _steering(self) -> set[object]:
        """The parameters that loops, conditions and subscripts name. Others only slow a proof."""
        programs = [flow.program for flow in self.flows]
        accesses = [access for program in programs for access in program.accesses]
        exprs, domains = {cell for a in accesses for cell in a.cells}, {a.domain for a in accesses}
        while domains:
            exprs |= {expr for domain in domains for case in domain.cases for expr, _ in case}
            domains = {domain.parent for domain in domains if domain.parent}
        return {atom for expr in exprs for atom in expr.variables()}

    def _new_trap(self, prover: Prover) -> Unknown | None:
        """An op that may trap, in an iteration of the second version that the first lacks."""
        old, new = self.flows
        for term in new.program.traps:
            assert term.trap
            rest = new.points(term.trap.domain).intersect_params(self.context)
            rest = reduce(isl.Set.subtract, prover.matched_traps.get(term, ()), rest)
            is_undisturbed = not any(p.calls or p.opaque_ops for p in (old.program, new.program))
            for twin in old.program.traps if term.digest and is_undisturbed else ():
                if (
                    twin.trap
                    and twin.digest == term.digest
                    and isinstance(twin.trap.circumstances[1], Constant)
                ):
                    rest = rest.subtract(
                        rest.intersect_params(old.points(twin.trap.domain).params())
                    )
            next_step()
            if not rest.is_empty():
                return Unknown(
                    "may trap, and was not shown to run before on equal operands", term.op
                )
        return None

    def _prove(self) -> Outcome | None:
        """None if a proof is found."""
        first = self._attempt(_FIRST, self._question(3_000_000, 40_000))
        old, new = (flow.program.outputs for flow in self.flows)
        if old.keys() != new.keys():
            reason = "the two versions let different local buffers escape"
            return self._run(None, 1_000_000) or Unknown(reason)
        if not isinstance(first, Mismatch):
            return first
        if different := self._run(first, 300_000):
            return different
        for strategy in _LATER:
            try:
                if not isinstance(
                    found := self._attempt(strategy, self._question(400_000, 4_000)), Mismatch
                ):
                    return found
            except OutOfBudget:
                break
        if self.limit and (different := self._run(first, 1_500_000)):
            return different
        claim = first.claim
        return Unmatched(
            _place(first.left, claim.left), _place(first.right, claim.right), self.limit
        )

    def _search(
        self, suspect: isl.Set, operations: int, run: Callable[[Instance], Different | None]
    ) -> Different | None:
        self.limit = None
        try:
            with budget(self._question(operations, 4_000)):
                for instance in instances(suspect, self.flows[0], self.parameters, self.context):
                    if found := run(instance):
                        names, given = self.parameters.names, sorted(instance.arguments.items())
                        shown = self._steering | set(parameters_of(suspect.drop_unused_params()))
                        hidden = set(self.parameters.in_use) - shown - self._valued
                        return replace(
                            found, arguments={names[k]: v for k, v in given if k not in hidden}
                        )
        except OutOfBudget as error:
            self.limit = str(error)
        return None

    @cached_property
    def _valued(self) -> set[object]:
        return {name for name in self.parameters.in_use if name not in self.parameters.extents}

    def _fault(self, violation: Violation) -> Different | None:
        def run(instance: Instance) -> Different | None:
            fault = fault_of(violation, self.flows[1], instance)
            return Different(fault) if fault and fault.misuse is not Misuse.NEGATIVE_SIZE else None

        return self._search(violation.points, 200_000, run)

    def _run(
        self, mismatch: Mismatch | None, operations: int, after: Flow | None = None
    ) -> Different | None:
        def run(instance: Instance) -> Different | None:
            trial = Trial((self.flows[0], after or self.flows[1]), instance)
            witness = trial.other_call() or trial.other_output(self.outputs, mismatch)
            return Different(witness) if witness else None

        return self._search(mismatch.pairs.wrap() if mismatch else self.context, operations, run)

    def _run_backwards(self, race: Race) -> Different | None:
        found = self._run(None, 1_000_000, Flow(self.flows[1].program, is_backwards=True))
        return replace(found, racing_loop=race.loop) if found else None


def _place(term: Term, side: Side) -> Op | None:
    return op_of(term) or (side.write and side.write.op) or op_of(side.term)


def _unsafe(violation: Violation, modality: str, ending: str = "") -> Unknown:
    requirement = violation.requirement
    misuse = f"{_MISUSES[requirement.misuse]} `{requirement.buffer.name}`"
    return Unknown(f"{modality} {misuse}{ending}", requirement.op)


def _racing(race: Race) -> Unknown:
    subject = f"`{race.buffer.name}`" if race.buffer.type else race.buffer.name
    return Unknown(f"may have a race on {subject}", race.loop)


def compare(before: Version, after: Version, are_distinct: bool) -> Outcome:
    """For valid functions with bodies. Raises `OtherSignature`."""
    try:
        old, new = (each.definitions.fingerprint(each.function) for each in (before, after))
        if old == new:
            return Equivalent(is_same_text=True)
        return _Comparison(before, after, Interface.between(before, after, are_distinct)).decide()
    except NotModelled as error:
        return Unknown(str(error), error.op)
    except OutOfBudget as error:
        return Unknown(f"the proof was given up: {error}")
