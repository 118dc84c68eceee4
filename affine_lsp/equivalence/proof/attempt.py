"""Looks for a proof in one reading of the two versions, with one strategy after another."""

from collections.abc import Hashable, Iterator
from dataclasses import replace

import islpy as isl

from affine_lsp.equivalence.dataflow.flow import Flow
from affine_lsp.equivalence.doubts import Doubt
from affine_lsp.equivalence.lowering.function import program_of
from affine_lsp.equivalence.lowering.state import Approach
from affine_lsp.equivalence.model.arithmetic import is_associative, is_commutative, is_integer
from affine_lsp.equivalence.model.interface import Interface
from affine_lsp.equivalence.model.piecewise import ALWAYS
from affine_lsp.equivalence.model.program import Misuse, Output, Requirement
from affine_lsp.equivalence.model.relations import parameters_of, points_of
from affine_lsp.equivalence.model.terms import Apply, Operation
from affine_lsp.equivalence.outcomes import Equivalent
from affine_lsp.equivalence.proof.claims import Claim, Mismatch, Side
from affine_lsp.equivalence.proof.failures import Failures
from affine_lsp.equivalence.proof.hazards import Hazards
from affine_lsp.equivalence.proof.induction import Prover, Strategy, with_cells
from affine_lsp.equivalence.proof.numbering import Numbering
from affine_lsp.equivalence.proof.premises import Premises, is_undefined
from affine_lsp.equivalence.proof.races import races_in
from affine_lsp.ir.affine import Atom
from affine_lsp.ir.memory.conditions import Cases
from affine_lsp.ir.ops import Op
from affine_lsp.polyhedral.budget import OutOfBudget, Question, budget
from affine_lsp.polyhedral.sets.points import Points, universe

# Budgets, in isl's operations: a base, and what each read of the two programs adds.
_SAFETY, _PROOF, _RETRY = (1_000_000, 20_000), (3_000_000, 40_000), (400_000, 4_000)
_STEP_SCALE = 40
_READING = Question(50_000_000, _STEP_SCALE)
_MAX_EXHAUSTED = 2  # After so many strategies have run out of budget, no other is tried.


def _claim(prover: Prover, key: str, old: Output, new: Output) -> Claim:
    nothing = isl.Map.from_domain_and_range(*[isl.Set.from_params(prover.context)] * 2)
    pairs = with_cells(nothing, old.domain.depth).intersect_domain(points_of(old.domain))
    return Claim(Side(old.term, old.domain), Side(new.term, new.domain), pairs, None, key)


class Attempt:
    """Its constructor raises `NotModelled` or `OutOfBudget` if a version cannot be read."""

    def __init__(self, interface: Interface, approach: Approach, assumptions: Cases) -> None:
        self._interface, self._parameters = interface, interface.parameters
        with budget(_READING):
            self._programs = [program_of(each, interface, approach) for each in interface.versions]
        old, new = (Flow(program, self._parameters) for program in self._programs)
        self._flows, self._met = (old, new), set[Operation]()
        self._has_met_unwritten = False
        self._numbering = Numbering(self._programs)
        self.needs_digits = any(each.needs_digits for each in self._programs)
        self.racing_loops: list[Op] = []  # `run` finds these in the second version.
        with budget(self._question(_SAFETY)):
            self._premises = Premises(old, self._parameters, assumptions)
            self._violations = [
                violation
                for violation in self._premises.violations_of(self._new_requirements())
                if not self._premises.remainder(violation.points.params()).is_empty()
            ]
        self._failures = Failures(interface, self._flows, self._premises)

    def _new_requirements(self) -> list[Requirement]:
        """Returns those of the second version that the first does not plainly have too."""

        def key(each: Requirement) -> Hashable:
            return each.misuse, each.broken, self._numbering.of_place(each.place)

        old, new = self._programs
        known = set(map(key, old.requirements))
        undefined = (r for r in new.requirements if r.misuse is not Misuse.FAILED_ASSERTION)
        return [each for each in undefined if key(each) not in known]

    def _new_traps(self) -> list[Apply]:
        def key(term: Apply) -> Hashable:
            return self._numbering.of(term), term.trap and self._numbering.of_place(term.trap)

        known = set(map(key, self._programs[0].traps))
        return [each for each in self._programs[1].traps if key(each) not in known]

    def _question(self, allowance: tuple[int, int]) -> Question:
        reads = sum(len(program.reads) for program in self._programs)
        return Question(allowance[0] + allowance[1] * reads, _STEP_SCALE)

    def _evident_doubt(self) -> Doubt | None:
        """Returns what is wrong before any two values are compared."""
        premises, failures = self._premises, self._failures
        if premises.possible(universe(0)).is_empty():
            return Doubt("no input meets the conditions that were given")
        defined = premises.defined_values()
        for exclusion in filter(is_undefined, (*premises.early, *premises.late)):
            if not exclusion.names or (defined is not None and defined.is_empty()):
                return failures.always_undefined(exclusion.requirement)
        if self._violations and not premises.has_excuses():
            return failures.violated(self._violations[0].requirement, self._violations[0].points)
        races = races_in(self._flows[1], lambda values: not premises.remainder(values).is_empty())
        if races:
            self.racing_loops = [race.op for race in races]
            return failures.at(races[0].op, races[0].reason, races[0].points)
        return failures.other_events() or failures.other_outputs()

    def _claims(
        self, prover: Prover, olds: dict[str, Output], news: dict[str, Output]
    ) -> list[Claim]:
        idle = self._programs[0].unchanged & self._programs[1].unchanged
        keys = (key for key in olds if key in news and key not in idle)
        return [_claim(prover, key, olds[key], news[key]) for key in keys]

    def _prove(self, strategy: Strategy) -> Doubt | None:
        (old, new), failures = self._programs, self._failures
        prover = Prover(self._flows, self._premises, self._numbering, strategy)
        try:
            prover.settle(self._claims(prover, old.observed, new.observed))
            unconditional = prover.established.copy()
            prover.settle(self._claims(prover, old.outputs, new.outputs), has_returned=True)
        except Mismatch as mismatch:
            return failures.unequal(mismatch)
        finally:
            self._met |= prover.met
            self._has_met_unwritten |= prover.has_met_unwritten
        if prover.established.assumes_return:
            prover.established = unconditional
        hazards = Hazards(prover)
        for violation in self._violations:
            if not (points := hazards.unexcused(violation)).is_empty():
                return failures.violated(violation.requirement, points)
        for term in self._new_traps():
            if not (points := hazards.unmatched(term)).is_empty():
                return failures.trapping(term, points)
        return None

    def _later_strategies(self) -> Iterator[Strategy]:
        """Yields those that may help with what the earlier ones have met."""
        met = self._met
        yield Strategy(widens_at_once=False, prunes=True)
        if any(map(is_commutative, met)):
            yield Strategy(samples=True)
        if any(is_associative(replace(each, flags=())) for each in met):
            yield Strategy(regroups=True, reorders=True)
        regroups = any(is_integer(each.type) for each in met)
        thorough = Strategy(prunes=True, samples=True, folds=True, regroups=regroups)
        yield thorough
        yield replace(thorough, widens_at_once=False)
        if self._has_met_unwritten:
            yield replace(thorough, fills=True)

    def _proves(self, strategy: Strategy, allowance: tuple[int, int]) -> Doubt | None:
        with budget(self._question(allowance)):
            return self._prove(strategy)

    def run(self, is_brief: bool = False) -> Equivalent | Doubt:
        """A brief attempt tries only the first strategy, and on a small budget."""
        with budget(self._question(_SAFETY)):
            if doubt := self._evident_doubt():
                return doubt
        exhausted = 0
        try:
            doubt = self._proves(Strategy(), _RETRY if is_brief else _PROOF)
        except OutOfBudget as error:
            doubt, exhausted = Doubt(f"the proof was given up: {error}"), 1
        for strategy in self._later_strategies() if doubt and not is_brief else ():
            try:
                if exhausted < _MAX_EXHAUSTED and self._proves(strategy, _RETRY) is None:
                    return replace(self._equivalent(), fills_undefined=strategy.fills)
            except OutOfBudget:
                exhausted += 1
        return doubt or self._equivalent()

    def _bounds(self) -> Cases:
        """Returns when the first version is defined, or one empty case if that cannot be said."""
        premises, names = self._premises, dict[str, Atom](self._parameters.names)
        values = None if any(map(is_undefined, premises.late)) else premises.defined_values()
        if values is None:
            return ALWAYS
        values = values.gist(premises.possible(isl.Set.universe(values.get_space())))
        points = isl.Set.from_params(values.drop_unused_params())
        if not names.keys() >= set(parameters_of(points)):
            return ALWAYS
        everything = isl.Set.universe(points.get_space())
        return Points((), points, names).conditions(Points((), everything, names))

    def _equivalent(self) -> Equivalent:
        interface, premises = self._interface, self._premises
        excluded = filter(is_undefined, (*premises.early, *premises.late))
        misuses = {each.requirement.misuse for each in excluded}
        with budget(self._question(_SAFETY)):
            bounds = self._bounds() if misuses else None
        idle = self._programs[0].unchanged & self._programs[1].unchanged
        is_apart = any(not pair <= idle for pair in interface.assumed_distinct)
        return Equivalent(
            assumes_distinct_arguments=is_apart or interface.assumes_strides,
            assumes_no_overflow=self._parameters.may_overflow,
            assumes_elided_unchanged=interface.assumes_elided,
            bounds=bounds,
            is_only_about_bounds=misuses <= {Misuse.OUT_OF_BOUNDS, Misuse.NEGATIVE_SIZE},
            signature_changes=tuple(map(str, interface.normalizations)),
        )
