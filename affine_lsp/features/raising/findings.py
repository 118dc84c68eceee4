"""Reports `raisable-loop` on an `scf` nest that would gain from a step once it is raised."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain

from affine_lsp.features.fusion.descriptions import gain_text as fusion_gain_text
from affine_lsp.features.loops.nests import function_name, least_gains, nests_in
from affine_lsp.features.raising.actions import raise_action, twin_in
from affine_lsp.features.results import QUICK_FIX, Action, Finding
from affine_lsp.features.silencing import is_reported
from affine_lsp.features.wording import phrases
from affine_lsp.features.wording.prose import code, listed, plain
from affine_lsp.features.wording.speed import gain_text
from affine_lsp.ir.document import Document, editable
from affine_lsp.ir.memo import memoized
from affine_lsp.ir.ops import Op, Scope
from affine_lsp.ir.verifier.problems import has_problems
from affine_lsp.syntax.spans import OffsetMap, Span, Splice, apply_splices
from affine_lsp.transforms.fusion.partners import can_fuse, paying_verdict, takers_of
from affine_lsp.transforms.raising.planning import nest_to_raise, outermost_scf_loops, plan_raising
from affine_lsp.transforms.raising.writing import raising_splices
from affine_lsp.transforms.search.tuning import tunings_of
from affine_lsp.transforms.work import runs_of

RAISABLE = "raisable-loop"


@dataclass(frozen=True)
class _Gain:
    change: str
    why: str
    saved_cycles: float


@dataclass(frozen=True)
class _RaisedSection:
    """Describes a copy of a section in which all nests are raised."""

    document: Document
    twins: dict[Op, Op]  # This has what each outermost `scf` loop that could be raised has become.
    least_gains: dict[str, float]


@memoized
def _raised_section(section: Scope) -> _RaisedSection:
    """Raises all nests at once, since a fusion takes two. Any edit of the section outdates this."""
    document, whole = editable(section.document), section.body
    splices, loops = [Splice(0, whole.start, "")], list[Op]()
    for body in whole.walk():
        section.memo.read(document.scope(body))
        tops = filter(None, (document.op(unit) for unit in body.units if not unit.inner))
        own = [loop for top in tops for loop in outermost_scf_loops(top) if not has_problems(top)]
        raising = plan_raising(list(dict.fromkeys(map(nest_to_raise, own))))
        loops += [loop for loop in own if loop in raising.raised]
        splices += raising_splices(raising)
    raised = Document(apply_splices(document.text[: whole.end], splices), document.settings)
    offsets = OffsetMap(splices)
    twins = {loop: twin for loop in loops if (twin := twin_in(raised, offsets, loop))}
    nests = nests_in(raised, Span(0, len(raised.text)), {})
    return _RaisedSection(raised, twins, least_gains(nests))


def _gains_from_steps(raised: _RaisedSection, loop: Op) -> Iterator[_Gain]:
    for nest in nests_in(raised.document, loop.span, {}):
        least_gain = raised.least_gains[function_name(nest)]
        for is_final in (False, True):
            for tuning in tunings_of(nest, is_final, least_gain):
                names = dict.fromkeys(code(move.step.kind.name) for move in tuning.plan.moves)
                why = gain_text(tuning.speed) + phrases.assuming(tuning.attempt.assumptions)
                yield _Gain(listed(list(names)), why, tuning.speed.saved_cycles * runs_of(nest))


def _gains_from_fusion(loop: Op) -> Iterator[_Gain]:
    for consumer in (*filter(can_fuse, loop.walk()), *takers_of(loop)):
        verdict = paying_verdict(consumer, explains=False)
        if verdict is None or verdict.preferred is None:
            continue
        why = fusion_gain_text(verdict.preferred) + phrases.assuming(verdict.preferred.assumptions)
        saved = verdict.preferred.fusion.speed.saved_cycles * runs_of(consumer)
        if consumer is loop:
            yield _Gain("fusion with an earlier loop", why, saved)
        elif verdict.pair.producer is loop:
            yield _Gain("fusion with a later loop", why, saved)
        elif loop.contains(consumer):
            yield _Gain("fusion of its inner loops", why, saved)


@memoized
def _gain(loop: Op) -> _Gain | None:
    """Says what the loop would gain from once it is raised, and why."""
    raised = _raised_section(loop.scope.section)
    twin = raised.twins.get(loop)
    if twin is None or has_problems(twin):
        return None
    return next(chain(_gains_from_steps(raised, twin), _gains_from_fusion(twin)), None)


def raisable_findings(top: Op) -> list[Finding]:
    """Returns a finding for each `scf` nest in the op that would gain from being raised."""
    findings = []
    for loop in () if top.unit.whole else outermost_scf_loops(top):
        if gain := _gain(loop):
            message = (
                f"once raised to affine ops, this nest would gain from {gain.change}: {gain.why}"
            )
            saved = gain.saved_cycles
            findings.append(Finding(RAISABLE, loop.name_span, plain(message), saved_cycles=saved))
    return findings


def _is_marked(loop: Op) -> bool:
    is_wanted = is_reported(loop.scope.document, RAISABLE, loop.name_span)
    return is_wanted and loop in outermost_scf_loops(loop.top) and _gain(loop) is not None


def raising_fix(op: Op) -> Action:
    """Returns the action, as the answer to the op's finding if it has one. `fix` never takes it."""
    action = raise_action(op)
    if action.disabled or not _is_marked(op):
        return action
    return replace(action, kind=QUICK_FIX, code=RAISABLE, span=op.name_span)
