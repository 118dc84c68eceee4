"""Says why a proof has failed, and where a run might show a difference."""

from collections import Counter
from dataclasses import dataclass, replace
from itertools import zip_longest

import islpy as isl

from affine_lsp.equivalence.dataflow.flow import Flow
from affine_lsp.equivalence.dataflow.sets import nearest, nearest_parameters, with_parameters
from affine_lsp.equivalence.dataflow.stepping import Stepper
from affine_lsp.equivalence.doubts import Doubt, Sample
from affine_lsp.equivalence.model.interface import Interface
from affine_lsp.equivalence.model.program import Requirement
from affine_lsp.equivalence.model.terms import Apply, Builtin, Term, op_of
from affine_lsp.equivalence.proof.claims import Claim, Mismatch, Side
from affine_lsp.equivalence.proof.premises import Premises
from affine_lsp.ir.op_table import Effect, effect_of, reaches_any_memory
from affine_lsp.ir.ops import Op
from affine_lsp.polyhedral.sets.expressions import SET
from affine_lsp.polyhedral.sets.points import universe

_SAMPLED_SIZES = (0, 5)


def _place(term: Term, side: Side) -> Op | None:
    """Where two loads see other sources, the loads are to blame, and not the sources."""
    load = side.read.op if side.read else None
    if load and effect_of(load) is Effect.LOAD and (term is side.term or not op_of(side.term)):
        return load
    return op_of(term) or (side.write.op if side.write else None) or op_of(side.term)


def _why_opaque(op: Op) -> str:
    if op.opacity:
        return op.opacity.reason
    if op.name.startswith("linalg.") and op.name != "linalg.generic" and not op.results:
        return "is not modelled: run `-linalg-generalize-named-ops` first"
    return "is not modelled, and the other version has no such op in its place"


@dataclass
class Failures:
    interface: Interface
    flows: tuple[Flow, Flow]
    premises: Premises

    def _values(self, suspect: isl.Set) -> list[dict[str, int]]:
        """Returns small values of the parameters, for which the first version may be defined."""
        values, defined = self.premises.possible(suspect.params()), self.premises.defined_values()
        values = self.premises.remainder(values) if defined is None else values & defined
        return (
            [] if values.is_empty() else [nearest_parameters(values, {}, n) for n in _SAMPLED_SIZES]
        )

    def at(self, op: Op, reason: str, suspect: isl.Set | None = None) -> Doubt:
        values = self._values(universe(0) if suspect is None else suspect)
        return Doubt(reason, op, samples=tuple(map(Sample, values)))

    def always_undefined(self, requirement: Requirement) -> Doubt:
        misuse = requirement.misuse.value.format(requirement.subject)
        reason = f"is certain to {misuse}, so there is no result to compare with"
        return Doubt(reason, requirement.place.op)

    def violated(self, requirement: Requirement, points: isl.Set) -> Doubt:
        reason = f"may {requirement.misuse.value.format(requirement.subject)}"
        return self._or_opaque(self.at(requirement.place.op, reason, points))

    def trapping(self, term: Apply, points: isl.Set) -> Doubt:
        assert term.trap
        reason = "may trap, and the first version was not shown to run it on equal operands"
        if term.operation.name == Builtin.PRECONDITION:
            reason = (
                f"needs {term.operation.attributes[0]}, which the first version does not ensure"
            )
        return self._or_opaque(self.at(term.trap.op, reason, points))

    def _changed_opaque_op(self) -> Op | None:
        """Returns an op that is known only by its text, which the other version does not have."""
        texts = [
            {op: version.definitions.header_fingerprint(op) for op in flow.program.opaque_ops}
            for version, flow in zip(self.interface.versions, self.flows)
        ]
        counts = [Counter(each.values()) for each in texts]
        for own, other in ((1, 0), (0, 1)):
            for op, text in texts[own].items():
                if not counts[other][text]:
                    return op
        return None

    def _or_opaque(self, doubt: Doubt) -> Doubt:
        """Where such an op has changed, that is the likeliest cause."""
        op = self._changed_opaque_op()
        return replace(doubt, reason=_why_opaque(op), op=op) if op else doubt

    def other_events(self) -> Doubt | None:
        """Events have to match one by one, which is plain to see outside loops and branches.

        A lowering to LLVM changes thousands of ops, and a proof would take a minute to fail.
        """
        events = [flow.program.events for flow in self.flows]
        if any(place.guard or place.domain.parent for own in events for _, _, place in own):
            return None
        for old, new in zip_longest(*events):
            if old is None or new is None or old[1] != new[1]:
                reason = "has an effect that the other version was not shown to have in its place"
                return self._or_opaque(self.at((new or old)[0], reason))
        return None

    def other_outputs(self) -> Doubt | None:
        old, new = (flow.program for flow in self.flows)
        ranks = [
            {
                key: output.domain.depth
                for key, output in program.outputs.items()
                if key not in program.unchanged or key in other.outputs
            }
            for program, other in ((old, new), (new, old))
        ]
        if ranks[0] == ranks[1]:
            return None
        doubt = Doubt("other buffers can be seen from outside than before")
        return self._or_opaque(
            replace(doubt, samples=tuple(map(Sample, self._values(universe(0)))))
        )

    def _cell(self, mismatch: Mismatch, values: dict[str, int]) -> tuple[int, ...] | None:
        """Returns a cell of the output that one of the claims on the way to the mismatch writes."""
        chain: list[tuple[Claim, isl.Map]] = [(mismatch.claim, mismatch.pairs)]
        while parent := chain[-1][0].parent:
            chain.append((parent, parent.pairs))
        for k in (1, 0):
            writes = [((c.left, c.right)[k].write, pairs) for c, pairs in chain]
            last = next((write for write, _ in reversed(writes) if write), None)
            for write, pairs in writes:
                if not write or not last or write.buffer is not last.buffer:
                    continue
                points = with_parameters(pairs.range() if k else pairs.domain(), values)
                points = points.project_out_all_params()
                if not points.is_empty() and points.dim(SET) >= write.domain.depth:
                    stepper, point = Stepper(self.flows[k], values), nearest(points, ())
                    return tuple(stepper.value(cell, point) or 0 for cell in write.cells)
        return None

    def unequal(self, mismatch: Mismatch) -> Doubt:
        old, new = (flow.program for flow in self.flows)
        claim, values = mismatch.claim, self._values(mismatch.pairs.wrap())
        barriers = (op for op, _, _ in new.events if reaches_any_memory(op))
        doubt = Doubt(
            "two values were not shown to be equal",
            before=_place(mismatch.left, claim.left),
            after=_place(mismatch.right, claim.right),
            output=(old.outputs | old.observed)[claim.output].name,
            samples=tuple(Sample(each, self._cell(mismatch, each)) for each in values),
            barrier=next(barriers, None),
        )
        return self._or_opaque(doubt)
