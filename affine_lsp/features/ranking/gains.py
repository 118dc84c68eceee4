"""Words what `fix` or `optimize` has done to a file: its edits by kind, and the expected gain."""

from collections import Counter
from collections.abc import Iterator

from affine_lsp.features.ranking.times import Estimates, Timer, function_name, functions_of
from affine_lsp.features.spreading import Spread
from affine_lsp.ir.document import Document
from affine_lsp.ir.reading.reader import counted

_NOTICEABLE = 1.02  # The cost model cannot tell a smaller ratio from none.


def _speedups(
    old_text: str, edited: Document, spread: Spread, known: Estimates
) -> Iterator[tuple[float, str]]:
    """Yields one for each function that has changed and has loops or copies, with its name."""
    before = Document(old_text, edited.settings)
    changed = [
        (old, new)
        for old, new in zip(functions_of(before), functions_of(edited))
        if old_text[old.start : old.end] != edited.text[new.start : new.end]
    ]
    old_timer, new_timer = Timer(before, known), Timer(edited, known)
    old_timer.prepare((old for old, _ in changed), spread)
    new_timer.prepare((new for _, new in changed), spread)
    for old, new in changed:
        old_cycles, new_cycles = old_timer.cycles_in(old), new_timer.cycles_in(new)
        if old_cycles and new_cycles:
            yield old_cycles / new_cycles, function_name(edited, new)


def _ratio_text(ratio: float) -> str:
    digits = 2 if ratio < 2 else 1 if ratio < 10 else 0
    return f"{ratio:.{digits}f}"


def gain_text(
    old_text: str, edited: Document, spread: Spread = map, known: Estimates | None = None
) -> str | None:
    """Says what the cost model expects of the edits, unless it has no estimate."""
    speedups = sorted(_speedups(old_text, edited, spread, dict(known or {})))
    gains = [(ratio, name) for ratio, name in speedups if ratio >= _NOTICEABLE]
    if not gains:
        return "No gain in speed is expected." if speedups else None
    least, most = _ratio_text(gains[0][0]), _ratio_text(gains[-1][0])
    functions = gains[0][1] if len(gains) == 1 else f"{len(gains)} functions"
    ratio = most if least == most else f"{least} to {most}"
    return f"The loops of {functions} are expected to run {ratio} times as fast."


def summary_text(kinds: Counter[str], noun: str, gain: str | None) -> str:
    """Returns a line such as "4 steps: 3 fuse, 1 tile. The loops of @f are expected to ..."."""
    counts = ", ".join(f"{count} {kind}" for kind, count in kinds.most_common())
    summary = f"{counted(kinds.total(), noun)}: {counts}."
    return f"{summary} {gain}" if gain else summary
