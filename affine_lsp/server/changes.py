"""The editor's changes, as splices."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence

from lsprotocol import types

from affine_lsp.server.wire import Wire
from affine_lsp.syntax.spans import Splice, apply_splices

_MANY = 16


def _difference(old: str, new: str) -> Splice:
    """For an editor that sends the whole text: all that was worked out for the rest is kept."""
    most = min(len(old), len(new))
    head = bisect_left(range(most), True, key=lambda n: not new.startswith(old[: n + 1]))
    tail = bisect_left(range(most - head), True, key=lambda n: not new.endswith(old[-n - 1 :]))
    return Splice(head, len(old) - tail, new[head : len(new) - tail])


def _apply_run(wire: Wire, run: list[Splice]) -> Iterator[Splice]:
    lines = wire.lines
    if len(run) > _MANY:
        start, end = run[-1].start, run[0].end
        run = [Splice(start, end, apply_splices(lines.text[start:end], run[::-1], start))]
    for splice in run:
        lines.update(apply_splices(lines.text, [splice]), splice.start, splice.end)
        yield splice


def apply_changes(
    wire: Wire, changes: Sequence[types.TextDocumentContentChangeEvent]
) -> list[Splice]:
    """Updates the wire's lines. Each splice applies to the result of the one before."""
    splices: list[Splice] = []
    run: list[Splice] = []  # on lines further and further up, so none has moved the next
    above = 0
    for change in changes:
        place = getattr(change, "range", None)
        if place is None or max(place.start.line, place.end.line) >= above:
            splices += _apply_run(wire, run)
            run = []
        if place is None:
            run, above = [_difference(wire.lines.text, change.text)], 0
        else:
            run.append(Splice(*wire.span(place), change.text))
            above = min(place.start.line, place.end.line, len(wire.lines.starts) - 1) - 1
    return [*splices, *_apply_run(wire, run)]
