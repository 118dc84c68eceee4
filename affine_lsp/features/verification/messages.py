"""Words the outcome of a comparison."""

from dataclasses import replace

from affine_lsp.equivalence.doubts import Doubt
from affine_lsp.equivalence.interpreter.values import Cell
from affine_lsp.equivalence.outcomes import DifferentIfNegative, Equivalent, Outcome, Undecided
from affine_lsp.equivalence.witnesses.results import NoDifference
from affine_lsp.features.verification.differences import (
    Wording,
    cell_text,
    fault_text,
    op_text,
    wording_of,
)
from affine_lsp.features.verification.verdicts import Verdict
from affine_lsp.features.wording.phrases import condition_text
from affine_lsp.features.wording.prose import code, plain
from affine_lsp.ir.ops import Op

_MAX_CONDITION = 80


def _definedness(outcome: Equivalent) -> str:
    condition = condition_text(outcome.bounds or (), ())
    is_readable = condition.startswith("when") and len(condition) <= _MAX_CONDITION
    is_readable &= "floordiv" not in condition
    if outcome.is_only_about_bounds:
        return "the first version stays in bounds" + (
            f" (it does {condition})" if is_readable else ""
        )
    return "the first version is defined" + (f" (it is {condition})" if is_readable else "")


def _equivalent(outcome: Equivalent) -> str:
    if outcome.is_same_text:
        return "the same ops, apart from names and spacing"
    assumed = []
    if outcome.assumes_distinct_arguments:
        assumed.append("memref arguments overlap neither each other nor globals")
    if outcome.assumes_no_overflow:
        assumed.append("arithmetic on indices does not overflow")
    if outcome.assumes_elided_unchanged:
        assumed.append("elided constants are unchanged")
    if outcome.fills_undefined:
        assumed.append("any value is right where the first version loads what nothing has written")
    if outcome.bounds is not None:
        assumed.append(_definedness(outcome))
    message = "proven for all inputs"
    if outcome.conditions:
        message += f" with {' and '.join(map(code, outcome.conditions))}"
    if assumed:
        message += f", assuming that {', and that '.join(assumed)}"
    changes = (f"its signature has changed: {each}" for each in outcome.signature_changes)
    return "\n".join((message, *changes))


def _if_negative(outcome: DifferentIfNegative) -> Wording:
    wording, proof = wording_of(outcome.difference), outcome.otherwise
    if proof:
        detail = f"they differ only at negative sizes: the rest is {_equivalent(proof)}"
    else:
        detail = "only negative sizes have shown a difference, but there is no proof for the others"
    return replace(wording, details=(*wording.details, detail))


def _about(op: Op, reason: str, after: Op) -> Wording:
    """Says in which version the op is, if that is the first."""
    if op.scope.section is after.scope.section:
        return Wording(f"{op_text(op)} {reason}", after=op)
    return Wording(f"before, {op_text(op)} {reason}", before=op)


def _doubt(doubt: Doubt, after: Op) -> Wording:
    if doubt.op:
        return _about(doubt.op, doubt.reason, after)
    if doubt.output is None:
        return Wording(doubt.reason)
    headline = f"there is no proof for {cell_text(Cell(doubt.output))}"
    if doubt.before and doubt.after:
        headline += (
            f": {op_text(doubt.after)} may not give what {op_text(doubt.before)} gave before"
        )
    elif doubt.after:
        headline += f": {op_text(doubt.after)} may give a value where an input was left before"
    elif doubt.before:
        headline += f": an input may be left where {op_text(doubt.before)} gave a value before"
    return Wording(headline, (), doubt.before, doubt.after)


def _runs(runs: NoDifference, after: Op) -> str:
    """Says what came of running the two versions."""
    if runs.undefined:
        return f"the first version was undefined in every run: {fault_text(runs.undefined)}"
    if obstacle := runs.obstacle:
        version = (
            "" if obstacle.op.scope.section is after.scope.section else " of the first version"
        )
        return f"runs cannot settle it: {op_text(obstacle.op)}{version} {obstacle.reason}"
    if runs.is_too_long:
        return "a run that could confirm a difference is too long; smaller sizes may decide it"
    if runs.has_run:
        return "no run shows a difference"
    return "no input was found on which both versions could be run"


def _unknown(outcome: Undecided, after: Op) -> Wording:
    wording, barrier = _doubt(outcome.doubt, after), outcome.doubt.barrier
    details = [f"{op_text(barrier)} may read and write any argument or global"] if barrier else []
    details.append(_runs(outcome.runs, after))
    return Wording(wording.headline, tuple(details), wording.before, wording.after)


def _message(wording: Wording) -> str:
    return plain("\n".join((wording.headline, *wording.details)))


def verdict_of(name: str, outcome: Outcome, before: Op, after: Op) -> Verdict:
    """Where a difference has no place in one version, that is the function's name."""
    if isinstance(outcome, Equivalent):
        return Verdict(name, "equivalent", plain(_equivalent(outcome)))
    if isinstance(outcome, Undecided):
        wording = _unknown(outcome, after)
        first, second = wording.spans
        return Verdict(name, "unknown", _message(wording), first, second)
    wording = (
        _if_negative(outcome) if isinstance(outcome, DifferentIfNegative) else wording_of(outcome)
    )
    first, second = wording.spans
    places = first or before.name_span, second or after.name_span
    return Verdict(name, "different", _message(wording), *places)
