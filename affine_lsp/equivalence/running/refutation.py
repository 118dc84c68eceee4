"""Runs two versions on one small instance after another, until one shows a difference."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import islpy as isl

from affine_lsp.equivalence.dataflow.flow import Flow
from affine_lsp.equivalence.dataflow.inputs import Instance
from affine_lsp.equivalence.dataflow.sets import parameters_of
from affine_lsp.equivalence.model.indices import Parameters
from affine_lsp.equivalence.model.program import Output
from affine_lsp.equivalence.outcomes import Different, Witness
from affine_lsp.equivalence.proof.induction import Mismatch
from affine_lsp.equivalence.proof.safety import Violation
from affine_lsp.equivalence.running.instances import instances
from affine_lsp.equivalence.running.witness import Trial, fault_of
from affine_lsp.polyhedral.budget import OutOfBudget, Question, budget

# Two orders of a short sum often round alike, so a short run is repeated on other data. A parameter
# that is derived from the data would no longer fit.
_MAX_DRAWS, _SEED_STRIDE, _LITTLE_WORK = 8, 1000, 4000


@dataclass
class Refuter:
    flows: tuple[Flow, Flow]
    outputs: dict[str, tuple[Output, Output]]
    parameters: Parameters
    context: isl.Set
    limit: str | None = None  # that ended the last search

    def _search(
        self, suspect: isl.Set, question: Question, run: Callable[[Instance], Witness | None]
    ) -> Different | None:
        self.limit = None
        try:
            with budget(question):
                for instance in instances(suspect, self.flows, self.parameters, self.context):
                    if witness := run(instance):
                        return Different(witness, self._shown(instance, suspect))
        except OutOfBudget as error:
            self.limit = str(error)
        return None

    def _shown(self, instance: Instance, suspect: isl.Set) -> dict[str, int]:
        """The integers that make a difference, by the user's names."""
        parameters, used = (
            self.parameters,
            set[object](parameters_of(suspect.gist_params(self.context).drop_unused_params())),
        )
        for flow in self.flows:
            used |= flow.program.parameters
        idle = set(parameters.in_use) - used
        given = sorted(
            instance.arguments.items(), key=lambda item: list(parameters.names).index(item[0])
        )
        return {parameters.names[key]: value for key, value in given if key not in idle}

    def fault(self, violation: Violation, question: Question) -> Different | None:
        return self._search(
            violation.points, question, lambda each: fault_of(violation, self.flows[1], each)
        )

    def difference(self, mismatch: Mismatch | None, question: Question) -> Different | None:
        def run(instance: Instance) -> Witness | None:
            work, seed = 0.0, instance.seed or 0
            for draw in range(1 if self.parameters.derived else _MAX_DRAWS):
                trial = Trial(self.flows, replace(instance, seed=seed + _SEED_STRIDE * draw))
                found = trial.other_event() or trial.other_output(self.outputs, mismatch)
                if found or (work := work + trial.work) > _LITTLE_WORK:
                    return found
            return None

        return self._search(mismatch.pairs.wrap() if mismatch else self.context, question, run)
