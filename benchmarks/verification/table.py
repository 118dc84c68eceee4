"""Turns results into the table of targets, and lists those that fall short."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from statistics import median

from benchmarks.verification.rows import Result

MODEL_SECONDS = 30
_TARGETS = {
    "stock": ("Right outputs of stock passes, proven", "90%"),
    "edits": ("`fix` and `optimize` on the corpus's valid, in-bounds files, proven", "95%"),
    "models": (f"Models against loops and `optimize`, proven in under {MODEL_SECONDS} s", "100%"),
    "mistakes": ("One-line mistakes whose line is named", "90%"),
}
ROWS = tuple(_TARGETS)
_TRUTHS = {False: "same results", True: "other results", None: "not run"}
_VERDICTS = ("equivalent", "unknown", "different")


def _counts_in(row: str, result: Result) -> bool:
    """An output counts if execution shows it right, and a mutant unless it is shown harmless."""
    if row == "mistakes":
        is_harmless = result.verdict == "unknown" and result.differs is False
        return result.verdict != "equivalent" and not is_harmless
    return row != "stock" or result.differs is False


def _is_success(row: str, result: Result) -> bool:
    if row == "mistakes":
        return result.verdict == "different" and result.names_line
    return result.verdict == "equivalent" and (row != "models" or result.seconds < MODEL_SECONDS)


def falls_short(row: str, result: Result) -> bool:
    is_open = _counts_in(row, result) or result.verdict == "unknown"
    is_missed = is_open and not _is_success(row, result)
    return is_missed or result.is_false or bool(result.faults)


def targets(results: Mapping[str, Sequence[Result]]) -> Iterator[str]:
    run = [each for own in results.values() for each in own if each.differs is not None]
    yield "| Measure | Target | Result |\n|---|---|---|"
    false = sum(each.is_false for each in run)
    yield f"| False verdicts | 0 | {false} of {len(run)} that were run |"
    for row, own in results.items():
        counted = [_is_success(row, each) for each in own if _counts_in(row, each)]
        share = f"{sum(counted) / len(counted):.1%}, " if counted else ""
        yield f"| {' | '.join(_TARGETS[row])} | {share}{sum(counted)} of {len(counted)} |"


def details(results: Mapping[str, Sequence[Result]]) -> Iterator[str]:
    yield "| Pairs | Count | Equivalent | Unknown | Different | Median | Longest |"
    yield "|---" * 7 + "|"
    for row, everything in results.items():
        for truth, label in _TRUTHS.items():
            if own := [each for each in everything if each.differs is truth]:
                counts, seconds = Counter(each.verdict for each in own), [e.seconds for e in own]
                verdicts = " | ".join(str(counts[word]) for word in _VERDICTS)
                times = f"{median(seconds):.2f} s | {max(seconds):.1f} s"
                yield f"| {row}, {label} | {len(own)} | {verdicts} | {times} |"


def note_on(result: Result) -> str:
    verdict = f"falsely {result.verdict}" if result.is_false else result.verdict
    head = f"- {result.name} ({_TRUTHS[result.differs]}, {result.seconds:.1f} s): {verdict}"
    return "\n  ".join([head, *result.message.split("\n"), *result.faults])
