"""Reports a chain of fusions, in which each loop fuses with the last, as one finding."""

from collections.abc import Sequence
from dataclasses import replace

from affine_lsp.features.fusion.findings import FUSABLE
from affine_lsp.features.results import Finding, Related
from affine_lsp.syntax.lines import LineIndex
from affine_lsp.syntax.spans import Span

_MAX_NAMED = 6  # So many links of a chain are shown with their own messages.


def _partner(link: Finding) -> Span:
    return link.related[0].span


def _joined(links: Sequence[Finding], lines: LineIndex) -> Finding:
    first = links[0]
    start, end = (lines.line_of(span.start) + 1 for span in (_partner(first), links[-1].span))
    message = f"{len(links) + 1} loops fuse in a chain, from line {start} to line {end}"
    notes = [Related(link.span, link.message) for link in links[1:_MAX_NAMED]]
    if len(links) > _MAX_NAMED:
        notes.append(Related(links[-1].span, f"the last of {len(links) - _MAX_NAMED} more"))
    return replace(
        first,
        message=f"{message}; first, {first.message}",
        related=(first.related[0], *notes),
        saved_cycles=sum(link.saved_cycles for link in links),
        parts=tuple(links),
    )


def with_chains_joined(findings: Sequence[Finding], lines: LineIndex) -> list[Finding]:
    """Takes findings in the order of the text, and puts each chain where its first link stood."""
    groups: list[list[Finding]] = []
    by_last_loop: dict[Span, list[Finding]] = {}
    for finding in findings:
        is_link = finding.code == FUSABLE and bool(finding.related)
        chain = by_last_loop.get(_partner(finding)) if is_link else None
        if chain and chain[-1].fixable == finding.fixable:
            del by_last_loop[_partner(finding)]
        else:
            groups.append(chain := [])
        chain.append(finding)
        if is_link:
            by_last_loop[finding.span] = chain
    return [_joined(group, lines) if group[1:] else group[0] for group in groups]
