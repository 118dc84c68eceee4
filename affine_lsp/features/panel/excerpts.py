"""Cuts an edit down to the few lines of a diff that a preview has room for."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from affine_lsp.syntax.spans import Splice, apply_splices

MAX_LINES = 200
_MAX_REMOVED = 3  # A longer run is only counted, or it would push the new code out of sight.
_MAX_LINE_LENGTH = 300
_OMISSION = "⋯"


def _marked_lines(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Yields each line with its mark. One that is only indented anew counts as unchanged."""
    matcher = SequenceMatcher(None, [line.strip() for line in old], [line.strip() for line in new])
    for number, hunk in enumerate(matcher.get_grouped_opcodes(1)):
        if number:
            yield " ", _OMISSION
        for tag, old_start, old_end, new_start, new_end in hunk:
            removed = old[old_start:old_end] if tag != "equal" else ()
            if len(removed) > _MAX_REMOVED:
                removed = [f"{_OMISSION} {len(removed)} lines"]
            yield from (("-", line) for line in removed)
            yield from ((" " if tag == "equal" else "+", line) for line in new[new_start:new_end])


def excerpt_of(text: str, splices: Sequence[Splice]) -> list[str]:
    """Returns the lines that change, each led by `+` or `-`, with one beside them for context."""
    if not splices:
        return []
    start = text.rfind("\n", 0, min(splice.start for splice in splices)) + 1
    rest = len(text[max(splice.end for splice in splices) :].partition("\n")[2])
    old, new = (each[start : len(each) - rest] for each in (text, apply_splices(text, splices)))
    marked = list(_marked_lines(old.splitlines(), new.splitlines()))
    if len(marked) > MAX_LINES:
        marked[MAX_LINES:] = [(" ", _OMISSION)]
    code = (line for _, line in marked if line.strip() and not line.startswith(_OMISSION))
    indent = min((len(line) - len(line.lstrip()) for line in code), default=0)
    return [
        f"{mark} {line if line.startswith(_OMISSION) else line[indent:_MAX_LINE_LENGTH]}"
        for mark, line in marked
    ]
