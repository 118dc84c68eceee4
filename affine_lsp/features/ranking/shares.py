"""Gives each finding about speed its expected share of its function's time."""

from collections.abc import Sequence
from dataclasses import replace

from affine_lsp.features.fusion.findings import BLOCKED, FUSABLE
from affine_lsp.features.ranking.chains import with_chains_joined
from affine_lsp.features.ranking.times import Timer, function_name
from affine_lsp.features.results import Finding, Share
from affine_lsp.features.spreading import Spread
from affine_lsp.ir.document import Document

_ABOUT_SPEED = frozenset(
    """fusable-loops fusion-blocked strided-access raisable-loop forwardable-load redundant-load
    redundant-copy dead-store""".split()
)


def _places(finding: Finding) -> list[int]:
    """Returns an offset in each nest that the finding is about."""
    links = finding.parts or (finding,)
    partners = links[0].related[:1] if finding.code in (FUSABLE, BLOCKED) else ()
    return [note.span.start for note in partners] + [link.span.start for link in links]


def _with_share(finding: Finding, timer: Timer) -> Finding:
    tree = timer.document.tree
    function = tree.body_at(finding.span.start)
    if finding.code not in _ABOUT_SPEED or not function.is_function:
        return finding
    units = dict.fromkeys(filter(None, map(tree.part_at, _places(finding))))
    spent = sum(map(timer.cycles_of, units))
    if not spent:
        return finding
    whole = timer.cycles_in(function)
    if spent >= whole and not finding.saved_cycles:
        return finding  # In a function of one nest, the share would tell nothing.
    name = function_name(timer.document, function)
    spent = min(spent, whole)
    return replace(
        finding, share=Share(name, spent / whole, min(finding.saved_cycles, spent) / whole)
    )


def for_report(
    document: Document, findings: Sequence[Finding], spread: Spread = map
) -> list[Finding]:
    """Joins chains of fusions and adds shares, which an editor does without: an edit moves all."""
    timer, places = Timer(document), (f.span.start for f in findings if f.code in _ABOUT_SPEED)
    bodies = dict.fromkeys(map(document.tree.body_at, places))
    timer.prepare((body for body in bodies if body.is_function), spread)
    return [_with_share(each, timer) for each in with_chains_joined(findings, document.lines)]


def percent_text(share: float) -> str:
    if share < 0.001:
        return "less than 0.1%"
    return f"{share:.1%}" if share < 0.0995 or 0.995 < share < 0.9995 else f"{share:.0%}"


def share_text(share: Share) -> str:
    time = f"the time in the loops of {share.function}"
    if share.saved:
        return f"expected to save {percent_text(share.saved)} of {time}"
    return f"this code takes {percent_text(share.spent)} of {time}"
