"""Ends a long report of `check` with its findings by kind, and the few that matter most."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from textwrap import shorten

from affine_lsp.cli.terminal import printable
from affine_lsp.features.ranking.shares import percent_text
from affine_lsp.features.results import Finding, Share
from affine_lsp.syntax.lexemes import VALUE

_LONG_REPORT = 10  # A report of more findings than this gets highlights.
_SHOWN = 5
_MAX_MESSAGE = 200  # A longer message is cut short.
_LEFT_TO_OPTIMIZE = ("strided-access", "raisable-loop")
_NAME_OR_LINE = re.compile(rf"{VALUE}|line \d+")
_URGENT = {"error": 2, "warning": 1}


@dataclass(frozen=True)
class Headline:
    """It holds what the end of a report needs of a finding."""

    path: str
    place: str  # This is its line and its column.
    code: str
    severity: str
    message: str
    saved_cycles: float
    share: Share | None


def headline_of(path: str, place: tuple[int, int], finding: Finding) -> Headline:
    return Headline(
        path,
        f"{place[0]}:{place[1]}",
        finding.code,
        finding.severity,
        finding.message,
        finding.saved_cycles,
        finding.share,
    )


def _groups(headlines: Sequence[Headline]) -> list[list[Headline]]:
    """Puts together the findings of one function that differ only in names and lines."""
    groups = defaultdict[tuple[object, ...], list[Headline]](list)
    for each in sorted(headlines, key=lambda each: -each.saved_cycles):
        function = each.share and each.share.function
        groups[each.path, function, each.code, _NAME_OR_LINE.sub("", each.message)].append(each)
    return list(groups.values())


def _importance(group: Sequence[Headline]) -> tuple[int, float]:
    return _URGENT.get(group[0].severity, 0), sum(each.saved_cycles for each in group)


def _rows(group: Sequence[Headline]) -> list[str]:
    first = group[0]
    heading = f"{first.path}:{first.place}: {first.code}"
    if len(group) > 1:
        heading += f", and {len(group) - 1} more like it"
    if first.share and (saved := sum(each.share.saved for each in group if each.share)):
        heading += f" (to save {percent_text(min(saved, 1))} of {first.share.function})"
    message = shorten(first.message, _MAX_MESSAGE, placeholder=" …")
    return [printable(f"  {heading}"), printable(f"    {message}")]


def _kinds(headlines: Sequence[Headline]) -> str:
    """Counts the findings by code. Their shares add up only within one function."""
    shares = [(each, each.share) for each in headlines if each.share]
    is_one_function = len({(each.path, share.function) for each, share in shares}) == 1
    saved = defaultdict[str, float](float)
    for each, share in shares if is_one_function else ():
        saved[each.code] += share.saved
    counts = Counter(each.code for each in headlines)
    parts = []
    for code in sorted(counts, key=lambda code: (-saved[code], -counts[code])):
        total = f" (to save {percent_text(min(saved[code], 1))})" if saved[code] else ""
        parts.append(f"{counts[code]} {code}{total}")
    return f"By kind: {', '.join(parts)}."


def highlights(headlines: Sequence[Headline]) -> str:
    """Errors come first, then warnings, then what is expected to save the most time."""
    if len(headlines) <= _LONG_REPORT:
        return ""
    ranked = sorted(_groups(headlines), key=_importance, reverse=True)[:_SHOWN]
    shown = [group for group in ranked if any(_importance(group))]
    lines = ["These matter most:"] if shown else []
    lines += (row for group in shown for row in _rows(group))
    lines.append(_kinds(headlines))
    if any(group[0].code in _LEFT_TO_OPTIMIZE for group in shown):
        lines.append("`affine-lsp optimize` reorders loops, which `fix` does not.")
    return "\n".join([*lines, ""])
