"""Words the verdicts on fusions as findings and actions."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from affine_lsp.editing.checking import checked
from affine_lsp.editing.diffing import narrowed
from affine_lsp.features.fusion.descriptions import (
    chain_text,
    compute_text,
    gain_text,
    manner_text,
    serial_text,
)
from affine_lsp.features.fusion.reasons import blocked_text, drawback_text, places_of
from affine_lsp.features.isolation import Survey, skipped, survey
from affine_lsp.features.overlap.marking import caveat, resting_on
from affine_lsp.features.overlap.undeclared import undeclared_in
from affine_lsp.features.results import QUICK_FIX, REFACTORING, Action, Finding, Related
from affine_lsp.features.silencing import is_reported
from affine_lsp.features.wording import phrases
from affine_lsp.features.wording.prose import line_link, plain
from affine_lsp.features.wording.violations import violation_text
from affine_lsp.ir.memo import memoized
from affine_lsp.ir.memory.domains import is_affine_loop
from affine_lsp.ir.ops import Op, Value
from affine_lsp.polyhedral.check import Proven
from affine_lsp.polyhedral.function.gathering import Pinned
from affine_lsp.syntax.spans import Splice
from affine_lsp.transforms.fusion.chains import Chain, chain_of, obstacle_in
from affine_lsp.transforms.fusion.judging import Drawback
from affine_lsp.transforms.fusion.partners import likely_verdicts, paying_verdict, verdicts_for
from affine_lsp.transforms.fusion.verdicts import FusionVerdict, Option, options_for
from affine_lsp.transforms.work import runs_of

FUSABLE, BLOCKED = "fusable-loops", "fusion-blocked"
_MAX_LISTED, _MAX_REFUSALS = 5, 3
_MAX_TITLE = 160  # A menu cuts off a title of more characters.


def verdict_text(verdict: FusionVerdict, other: Op) -> str:
    """Describes the pair to someone who looks at the loop that is not `other`."""
    partner = f"the loop at {line_link(other)}"
    if option := verdict.preferred:
        assumes = phrases.assuming(option.assumptions)
        gains = f"{gain_text(option)}, {compute_text(option)}{serial_text(option)}"
        return f"fuse {manner_text(option, partner)}: {gains}{assumes}"
    if option := verdict.best:
        assumes = phrases.assuming(option.assumptions)
        drawback = drawback_text(option, as_clause=True)
        return f"could fuse {manner_text(option, partner)}, but {drawback}{assumes}"
    if verdict.limit:
        return f"fusion with {partner} could not be proven: {verdict.limit}"
    if verdict.is_certain:
        return f"cannot fuse with {partner}: {blocked_text(verdict)}"
    return f"fusion with {partner} could not be proven legal: {blocked_text(verdict)}"


def _uses_result(verdict: FusionVerdict) -> bool:
    """Tells whether the second loop uses a result of the first. Nobody expects those to fuse."""
    edges = verdict.blocker.edges if isinstance(verdict.blocker, Pinned) else ()
    return len(edges) == 1 and isinstance(edges[0].cause, Value)


def _telling_verdicts(loop: Op) -> list[FusionVerdict] | None:
    """Returns the first fusion that pays, and the first blocked producer unless another fuses."""
    blocked: list[FusionVerdict] = []
    for verdict in verdicts_for(loop):
        if verdict.preferred:
            return [verdict] if verdict.is_producer else [verdict, *blocked[:1]]
        if verdict.limit or (
            verdict.is_producer and not verdict.best and not _uses_result(verdict)
        ):
            blocked.append(verdict)
    return blocked[:1] or None


@memoized
def _verdicts(top: Op) -> Survey[list[FusionVerdict]]:
    return survey("fusion", filter(is_affine_loop, top.walk_unit()), _telling_verdicts)


def preferred_fusion(loop: Op) -> FusionVerdict | None:
    """Returns the fusion that the loop's finding and its quick fix stand for."""
    verdict = paying_verdict(loop, explains=True)
    is_wanted = verdict and is_reported(loop.scope.document, FUSABLE, loop.name_span)
    return verdict if is_wanted else None


def _is_recommended(verdict: FusionVerdict) -> bool:
    preferred = preferred_fusion(verdict.pair.consumer)
    return preferred is not None and preferred.pair == verdict.pair


def _finding(verdict: FusionVerdict) -> Finding:
    producer, consumer = verdict.pair.producer, verdict.pair.consumer
    if verdict.limit:
        return skipped(
            consumer, plain(f"fusion with the loop at {line_link(producer)}"), verdict.limit
        )
    role = "the producer" if verdict.is_producer else "this loop touches the same data"
    places = [(producer, role), *places_of(verdict)]
    related = tuple(Related(op.name_span, plain(text)) for op, text in places)
    message = plain(verdict_text(verdict, producer))
    if not verdict.preferred:
        return Finding(BLOCKED, consumer.name_span, message, related)
    withheld = undeclared_in(verdict.preferred.assumptions)
    return Finding(
        FUSABLE,
        consumer.name_span,
        message,
        related,
        fixable=not withheld,
        withheld=withheld,
        saved_cycles=verdict.preferred.fusion.speed.saved_cycles * runs_of(consumer),
    )


def fusion_findings(top: Op) -> list[Finding]:
    if not top.regions or not top.scope.document.settings.reports(FUSABLE, BLOCKED):
        return []
    found = _verdicts(top)
    return [
        _finding(verdict) for _, verdicts in found.facts for verdict in verdicts
    ] + found.skips()


def _splices(option: Option | Chain) -> list[Splice]:
    document = option.place.scope.document
    return narrowed(document.text, checked(document, option.splices()))


def _title(subject: str, option: Option) -> str:
    """Words an action. A drawback comes first, and the gains follow only if they fit in a menu."""
    drawback = f" ({drawback_text(option)})" if option.fusion.drawback else ""
    manner = manner_text(option) + serial_text(option, briefly=True)
    title, gain = f"{subject}{drawback}, {manner}", f": {gain_text(option)}"
    if option.fusion.extra_compute and option.fusion.drawback is not Drawback.EXTRA_COMPUTE:
        title += f", {compute_text(option)}"
    fits = len(plain(title + gain) + caveat(option.assumptions)) <= _MAX_TITLE
    return plain(title + gain if fits else title)


def fusion_actions(verdict: FusionVerdict, at: Op | None) -> list[Action]:
    """Returns the actions, best first. `at` is the loop under the cursor, or None for both."""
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
        title, build = _title(subject, option), partial(_splices, option)
        is_best = option is verdict.preferred
        if is_best and at is not pair.producer and _is_recommended(verdict):
            action = Action(title, QUICK_FIX, build, True, None, FUSABLE, pair.consumer.name_span)
        else:
            action = Action(title, REFACTORING, build, preferred=is_best and at is None)
        actions.append(resting_on(action, option.assumptions))
    return actions


def chain_action(nests: Sequence[Op]) -> Action:
    """Merges three or more nests of one block, which are given in the order of the text."""
    subject = f"Fuse the {len(nests)} loops from {line_link(nests[0])} to {line_link(nests[-1])}"
    action = Action(plain(subject), REFACTORING)
    if obstacle := obstacle_in(nests):
        reason = (
            "a chain is merged at once only if its nests follow each other, and start with the "
            f"same affine.for loops; the op at {line_link(obstacle)} does not fit, so fuse by pairs"
        )
        return replace(action, disabled=plain(reason))
    chain = chain_of(nests)
    if not isinstance(chain.verdict, Proven):
        reason = f"once fused, {violation_text(chain.region, chain.verdict)}"
        return replace(action, disabled=plain(reason))
    title = plain(f"{subject}, {chain_text(chain)}")
    return resting_on(
        replace(action, title=title, splices=partial(_splices, chain)), chain.assumptions
    )


def fusion_menu(loop: Op) -> list[Action]:
    """Returns the best fusion with each likely partner, and others while the menu stays short."""
    verdicts = sorted(likely_verdicts(loop), key=lambda verdict: not verdict.preferred)
    menus = [fusion_actions(verdict, loop) for verdict in verdicts]
    legal = sorted((m for m in menus if not m[0].disabled), key=lambda m: m[0].kind != QUICK_FIX)
    best = [menu[0] for menu in legal[:_MAX_LISTED]]
    others = [action for menu in legal[:_MAX_LISTED] for action in menu[1:]]
    refused = [menu[0] for menu in menus if menu[0].disabled]
    return (best + others)[:_MAX_LISTED] + refused[:_MAX_REFUSALS]
