"""Fusion verdicts in words: findings and actions."""

from functools import partial

from affine_lsp.editing.checking import checked
from affine_lsp.editing.diffing import narrowed
from affine_lsp.editing.nests.buffers import Private, privates_of
from affine_lsp.features.fusion.reasons import blocked_text, drawback_text, places_of
from affine_lsp.features.isolation import Survey, skipped, survey
from affine_lsp.features.results import QUICK_FIX, REFACTORING, Action, Finding, Related
from affine_lsp.features.silencing import is_reported
from affine_lsp.features.wording import phrases
from affine_lsp.features.wording.prose import code, line_link, listed, plain, size_text
from affine_lsp.ir.memo import memoized
from affine_lsp.ir.ops import Op, Value
from affine_lsp.polyhedral.analysis.gathering import Pinned
from affine_lsp.syntax.spans import Splice
from affine_lsp.transforms.fusion.pairs import is_fusable_kind
from affine_lsp.transforms.fusion.partners import paying_verdict, verdicts_for
from affine_lsp.transforms.fusion.verdicts import Option, Verdict, options_for

FUSABLE, BLOCKED = "fusable-loops", "fusion-blocked"


def _shrinking(private: Private, keeps_producer: bool) -> str:
    name, kind = code(private.buffer.name), private.buffer.type
    old = size_text(kind.bytes) if kind and kind.bytes is not None else "its dynamic size"
    shape = "x".join("?" if extent is None else str(extent) for extent in private.shape)
    new = shape if private.bytes is None else size_text(private.bytes)
    if keeps_producer or not private.replaces:
        return f"a private buffer of {new} stands in for {name}"
    return f"{name} shrinks from {old} to {new}"


def gain_text(option: Option) -> str:
    fusion, context, nests = option.fusion, option.context, option.fusion.proposal.nests
    privates = privates_of(context.region, fusion.proven)
    gains = [_shrinking(private, fusion.keeps_producer) for private in privates]
    takers = filter(None, (context.access(taker) for _, taker in nests.flows or nests.shared))
    shared = list(dict.fromkeys(code(access.name) for access in takers))
    names = listed(shared)
    if not gains and nests.flows:
        gains = [f"{names} {'are' if shared[1:] else 'is'} read right after being written"]
    elif not gains:
        gains = [f"one pass over {names} instead of two" if names else "one loop instead of two"]
    extra = fusion.extra_compute
    compute = f"{max(extra, 0.01):,.0%} extra compute" if extra else "no extra compute"
    if not extra and (fusion.keeps_producer or fusion.proposal.repeats):
        compute = "only loads and stores are repeated"
    return f"{listed(gains)}, {compute}"


def manner_text(option: Option, partner: str = "") -> str:
    """`at depth 2`, and whatever else the edit does to get there."""
    fusion, proposal = option.fusion, option.fusion.proposal
    parts = [f"at depth {proposal.depth}" + f" with {partner}" * bool(partner)]
    if proposal.interchanged:
        variables = (
            option.context.region.induction_variable(v.number) for v in proposal.interchanged
        )
        order = ", ".join(variable.name for variable in variables)
        parts.append(f"after interchanging the consumer to {code(f'({order})')}")
    if proposal.shift:
        lead = ", ".join(map(str, proposal.shift))
        parts.append(f"shifted by {lead if len(proposal.shift) == 1 else f'({lead})'}")
    elif fusion.is_guarded:
        parts.append("under a guard")
    if fusion.keeps_producer:
        parts.append("keeping the producer")
    elif proposal.repeats:
        parts.append("recomputing")
    return ", ".join(parts)


def verdict_text(verdict: Verdict, other: Op) -> str:
    """About the pair, for someone who looks at the loop that is not `other`."""
    partner = f"the loop at {line_link(other)}"
    if option := verdict.preferred:
        assumes = phrases.assuming(option.assumptions)
        return f"fuse {manner_text(option, partner)}: {gain_text(option)}{assumes}"
    if option := verdict.best:
        assumes = phrases.assuming(option.assumptions)
        return f"could fuse {manner_text(option, partner)}, but {drawback_text(option)}{assumes}"
    if verdict.limit:
        return f"fusion with {partner} could not be proven: {verdict.limit}"
    if verdict.is_certain:
        return f"cannot fuse with {partner}: {blocked_text(verdict)}"
    return f"fusion with {partner} could not be proven legal: {blocked_text(verdict)}"


def _uses_result(verdict: Verdict) -> bool:
    """Nobody expects a reduction to fuse with its user. The hover and the action still say why."""
    edges = verdict.blocker.edges if isinstance(verdict.blocker, Pinned) else ()
    return len(edges) == 1 and isinstance(edges[0].cause, Value)


def _telling_verdicts(loop: Op) -> list[Verdict] | None:
    """The first that pays, and the first blocked producer unless another producer fuses."""
    blocked: list[Verdict] = []
    for verdict in verdicts_for(loop):
        if verdict.preferred:
            return [verdict] if verdict.is_producer else [verdict, *blocked[:1]]
        if verdict.limit or (
            verdict.is_producer and not verdict.best and not _uses_result(verdict)
        ):
            blocked.append(verdict)
    return blocked[:1] or None


@memoized
def _verdicts(top: Op) -> Survey[list[Verdict]]:
    return survey("fusion", filter(is_fusable_kind, top.walk_unit()), _telling_verdicts)


def preferred_fusion(loop: Op) -> Verdict | None:
    """The one that the loop's diagnostic and its quick fix stand for."""
    verdict = paying_verdict(loop, explains=True)
    is_wanted = verdict and is_reported(loop.scope.document, FUSABLE, loop.name_span)
    return verdict if is_wanted else None


def _is_recommended(verdict: Verdict) -> bool:
    preferred = preferred_fusion(verdict.pair.consumer)
    return preferred is not None and preferred.pair == verdict.pair


def _finding(verdict: Verdict) -> Finding:
    producer, consumer = verdict.pair.producer, verdict.pair.consumer
    if verdict.limit:
        return skipped(
            consumer, plain(f"fusion with the loop at {line_link(producer)}"), verdict.limit
        )
    role = "the producer" if verdict.is_producer else "this loop touches the same data"
    places = [(producer, role), *places_of(verdict)]
    related = tuple(Related(op.name_span, plain(text)) for op, text in places)
    message, is_fusable = plain(verdict_text(verdict, producer)), bool(verdict.preferred)
    return Finding(
        FUSABLE if is_fusable else BLOCKED, consumer.name_span, message, related, is_fusable
    )


def fusion_findings(top: Op) -> list[Finding]:
    if not top.regions or not top.scope.document.settings.reports(FUSABLE, BLOCKED):
        return []
    found = _verdicts(top)
    return [
        _finding(verdict) for _, verdicts in found.facts for verdict in verdicts
    ] + found.skips()


def _splices(option: Option) -> list[Splice]:
    document = option.place.scope.document
    return narrowed(document.text, checked(document, option.splices()))


def fusion_actions(verdict: Verdict, at: Op | None) -> list[Action]:
    """`at` is the loop under the cursor; None if the selection has both."""
    pair = verdict.pair
    other = pair.producer if at is pair.consumer else pair.consumer
    subject = f"Fuse with the loop at {line_link(other)}"
    if at is None:
        subject = f"Fuse the loops at {line_link(pair.producer)} and {line_link(pair.consumer)}"
    if not verdict.best:
        reason = verdict.limit or blocked_text(verdict)
        reason = reason if verdict.is_certain else f"could not be proven legal: {reason}"
        return [Action(plain(subject), REFACTORING, disabled=plain(reason))]
    actions = []
    for option in options_for(verdict.best):
        caveat = drawback_text(option, briefly=True)
        title = f"{subject}, {manner_text(option)}: {gain_text(option)}"
        title = plain(
            title + (f"; {caveat}" if caveat else "") + phrases.assuming(option.assumptions)
        )
        is_best = option is verdict.preferred
        is_fix = is_best and at is not pair.producer and _is_recommended(verdict)
        build = partial(_splices, option)
        if is_fix:
            actions.append(
                Action(title, QUICK_FIX, build, True, None, FUSABLE, pair.consumer.name_span)
            )
        else:
            actions.append(Action(title, REFACTORING, build, preferred=is_best and at is None))
    return actions
