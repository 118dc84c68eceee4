"""Ends a long report of `check` with its findings by kind, and the few that matter most."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from affine_lsp.cli.terminal import printable
from affine_lsp.features.ranking.shares import percent_text
from affine_lsp.features.results import Finding, Share

_LONG_REPORT = 10  # findings
_SHOWN = 5
_MAX_MESSAGE = 110  # characters
_URGENT = {"error": 2, "warning": 1}


@dataclass(frozen=True)
class Headline:
    """What the end of a report needs of a finding."""

    path: str
    place: str  # Its line and column.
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


def _importance(headline: Headline) -> tuple[int, float]:
    return _URGENT.get(headline.severity, 0), headline.saved_cycles


def _row(headline: Headline) -> str:
    message, share = headline.message, headline.share
    if len(message) > _MAX_MESSAGE:
        message = message[:_MAX_MESSAGE].rpartition(" ")[0] + " …"
    saving = f" ({percent_text(share.saved)} of {share.function})" if share and share.saved else ""
    return printable(f"  {headline.path}:{headline.place}: {headline.code}{saving}: {message}")


def _kinds(headlines: Sequence[Headline]) -> str:
    """Shares add up only within one function."""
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
    ranked = sorted(headlines, key=_importance, reverse=True)[:_SHOWN]
    rows = [_row(each) for each in ranked if any(_importance(each))]
    heading = ["These matter most:"] if rows else []
    return "\n".join([*heading, *rows, _kinds(headlines), ""])
