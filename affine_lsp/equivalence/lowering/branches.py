"""Lowers a choice between two arms, whichever op spells it."""

from collections.abc import Callable, Sequence

from affine_lsp.equivalence.lowering.meanings import Meaning, Memref, selected
from affine_lsp.equivalence.lowering.state import Lowering
from affine_lsp.equivalence.model.piecewise import ALWAYS, conjunction, decided, negation
from affine_lsp.equivalence.model.terms import NotModelled, Term
from affine_lsp.ir.memory.conditions import Cases
from affine_lsp.ir.ops import Op
from affine_lsp.ir.types import Type

Arm = Callable[[], Sequence[Meaning]]
_MAX_ALTERNATIVES = 8


def merged(
    state: Lowering,
    condition: Term | Cases,
    arms: tuple[Meaning, Meaning],
    kind: Type | None,
    op: Op,
) -> Meaning | None:
    """Returns the first arm where the condition holds, unless data chooses between memrefs."""
    first, second = arms
    if not isinstance(first, Memref) and not isinstance(second, Memref):
        return selected(state.builder, condition, (first, second), kind, op)
    if first == second:
        return first
    if not (
        isinstance(first, Memref) and isinstance(second, Memref) and isinstance(condition, tuple)
    ):
        return None
    alternatives = tuple(
        (conjunction(outer, inner), view)
        for outer, memref in ((condition, first), (negation(condition), second))
        for inner, view in memref.alternatives
    )
    return Memref(alternatives) if len(alternatives) <= _MAX_ALTERNATIVES else None


def branched(
    state: Lowering, op: Op, condition: Term, arms: tuple[Arm, Arm], kinds: Sequence[Type | None]
) -> Sequence[Meaning]:
    """If the condition depends on data, both arms run, and only the writes of one count."""
    builder, outcomes = state.builder, []
    cases = builder.cases_of(condition)
    if cases is not None and decided(cases) in (ALWAYS, ()):
        return arms[0]() if cases else arms[1]()
    for arm, is_taken in zip(arms, (True, False)):
        if cases is None:
            scope = builder.guarded(condition, is_taken)
        else:
            scope = builder.where(cases if is_taken else negation(cases))
        with scope:
            outcomes.append(arm())
    results = []
    for kind, first, second in zip(kinds, *outcomes):
        result = merged(state, condition if cases is None else cases, (first, second), kind, op)
        if result is None:
            raise NotModelled(op, "chooses between memrefs by a condition that is not affine")
        results.append(result)
    return results
