"""Turns the editor's changes into splices."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence

from lsprotocol import types

from affine_lsp.server.conversion import Converter
from affine_lsp.syntax.spans import Splice, apply_splices

_MANY = 16


def _difference(old: str, new: str) -> Splice:
    """Finds the edit when an editor sends the whole text, so that results for the rest are kept."""
    most = min(len(old), len(new))
    head = bisect_left(range(most), True, key=lambda n: not new.startswith(old[: n + 1]))
    tail = bisect_left(range(most - head), True, key=lambda n: not new.endswith(old[-n - 1 :]))
    return Splice(head, len(old) - tail, new[head : len(new) - tail])


def _apply_run(converter: Converter, run: list[Splice]) -> Iterator[Splice]:
    lines = converter.lines
    if len(run) > _MANY:
        start, end = run[-1].start, run[0].end
        run = [Splice(start, end, apply_splices(lines.text[start:end], run[::-1], start))]
    for splice in run:
        lines.update(apply_splices(lines.text, [splice]), splice.start, splice.end)
        yield splice


def apply_changes(
    converter: Converter, changes: Sequence[types.TextDocumentContentChangeEvent]
) -> list[Splice]:
    """Updates the converter's lines. Each splice applies to the result of the one before."""
    splices: list[Splice] = []
    run: list[Splice] = []  # They lie on lines further and further up, so none has moved the next.
    above = 0
    for change in changes:
        place = getattr(change, "range", None)
        if place is None or max(place.start.line, place.end.line) >= above:
            splices += _apply_run(converter, run)
            run = []
        if place is None:
            run, above = [_difference(converter.lines.text, change.text)], 0
        else:
            run.append(Splice(*converter.span(place), change.text))
            above = min(place.start.line, place.end.line, len(converter.lines.starts) - 1) - 1
    return [*splices, *_apply_run(converter, run)]
