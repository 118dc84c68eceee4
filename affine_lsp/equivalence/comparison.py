"""Decides whether two versions of a function compute the same: first by a proof, then by runs."""

from collections.abc import Sequence
from dataclasses import replace

from affine_lsp.equivalence.assumptions import Assumptions, Condition, assumptions_for
from affine_lsp.equivalence.doubts import Doubt
from affine_lsp.equivalence.linkage import data_layout_doubt, linkage_doubt
from affine_lsp.equivalence.model.arithmetic import is_integer
from affine_lsp.equivalence.model.interface import Version, key_of
from affine_lsp.equivalence.model.piecewise import at_least_zero
from affine_lsp.equivalence.outcomes import DifferentIfNegative, Equivalent, Outcome, Undecided
from affine_lsp.equivalence.proof.approaches import prove
from affine_lsp.equivalence.witnesses.results import Different, NoDifference
from affine_lsp.equivalence.witnesses.search import find_difference, find_overflow
from affine_lsp.ir.affine import variable
from affine_lsp.ir.symbols import is_private
from affine_lsp.ir.types import BOOLEAN


def _without_negatives(
    before: Version, after: Version, found: Different, assumptions: Assumptions
) -> list[Assumptions]:
    """Rules out first the negative values that the run had, and then those of all integers."""
    integers = [each for each in before.arguments if is_integer(each.type) and each.type != BOOLEAN]
    negative = [
        each
        for each in integers
        if any(
            found.arguments.get(v.arguments[each.number].spelling, 0) < 0 for v in (before, after)
        )
    ]
    choices = []
    for arguments in (negative, integers) if 0 < len(negative) < len(integers) else (integers,):
        choices.append(assumptions)
        for each in arguments:
            cases = at_least_zero(variable(key_of(each)))
            choices[-1] = choices[-1].adding(cases, f"{each.spelling} >= 0")
    return choices


def _proof(
    before: Version, after: Version, are_distinct: bool, assumptions: Assumptions
) -> Equivalent | Doubt:
    """Returns the proof about the ops, unless something around them has changed too."""
    proof = prove(before, after, are_distinct, assumptions)
    if isinstance(proof, Doubt) or proof.is_same_text:
        return proof
    if is_private(after.function) and not is_private(before.function):
        proof = replace(proof, signature_changes=(*proof.signature_changes, "it is now private"))
    return linkage_doubt(before, after) or proof


def compare(
    before: Version, after: Version, are_distinct: bool, conditions: Sequence[Condition] = ()
) -> Outcome:
    """Compares two valid functions with bodies. Raises `OtherSignature`."""
    assumptions = assumptions_for(conditions, before, after)
    proof = _proof(before, after, are_distinct, assumptions)
    if isinstance(proof, Equivalent) and proof.is_same_text:
        return proof
    if doubt := data_layout_doubt(before, after):
        return Undecided(doubt, NoDifference(has_run=False))
    if isinstance(proof, Equivalent):
        overflow = proof.assumes_no_overflow and find_overflow(before, after, assumptions.cases)
        return overflow or proof
    found = find_difference(before, after, proof, are_distinct, assumptions.cases)
    if not isinstance(found, Different):
        return Undecided(proof, found)
    if not found.has_negative_size:
        return found
    choices = _without_negatives(before, after, found, assumptions)
    proofs = (_proof(before, after, are_distinct, each) for each in choices)
    return DifferentIfNegative(found, next((p for p in proofs if isinstance(p, Equivalent)), None))
