"""Lets `fix` fuse in many places of a file with one edit.

An edit drops what its whole function shares, such as the index of a buffer that every nest reads.
So a long file is cut into *segments*. Each goes through its nests in order, and gives one fusion to
a round. The number of rounds then depends on the length of a segment, and not on that of the file.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from affine_lsp.syntax.lexemes import find_values
from affine_lsp.syntax.spans import Span, Splice
from affine_lsp.syntax.tree import Unit
from affine_lsp.transforms.fusion.chains import Chain
from affine_lsp.transforms.fusion.verdicts import Option

SEGMENT_NESTS = 96  # The end of a function ends a segment that has half as many.


@dataclass
class Segment:
    """The loops that start from `cursor` up to `end` are still to be tried."""

    cursor: int
    end: int


@dataclass(frozen=True)
class PlannedFusion:
    """It is proven and written, but not yet applied."""

    segment: Segment
    fusion: Option | Chain
    splices: list[Splice]

    @property
    def spans(self) -> list[Span]:
        """These hold all that its proof is about, and all that it changes."""
        loops = Span(self.fusion.loops[0].start, self.fusion.loops[-1].end)
        return [loops, *(Span(splice.start, splice.end) for splice in self.splices)]

    @property
    def new_names(self) -> set[tuple[Unit | None, str]]:
        """These are the values that it adds, each with its function."""
        scope = self.fusion.place.scope
        names = {name for splice in self.splices for name in find_values(splice.text)}
        return {(scope.unit, name) for name in names if not scope.body.mentioning(name)}


def segments_over(nests: Iterable[Unit], whole: Span) -> list[Segment]:
    """Cuts the span, whose nests come in the order of the text."""
    segments, count, body = [Segment(*whole)], 0, None
    for unit in nests:
        is_in_new_function = unit.body is not body and not unit.whole
        if count >= SEGMENT_NESTS or (is_in_new_function and 2 * count >= SEGMENT_NESTS):
            segments[-1].end = unit.start
            segments.append(Segment(unit.start, whole.end))
            count = 0
        count, body = count + 1, unit.body
    return segments


def compatible(plans: Sequence[PlannedFusion]) -> Iterator[PlannedFusion]:
    """Yields the first plan, and the others that can go into the same edit.

    Each was proven with the others left undone. That is enough where their code is apart, since no
    fusion changes which write a read sees.
    """
    spans, names = list[Span](), set[tuple[Unit | None, str]]()
    for plan in plans:
        own_spans = plan.spans
        new_names = plan.new_names if len(plans) > 1 else set()
        overlaps = any(own.touches(*other) for own in own_spans for other in spans)
        if names.isdisjoint(new_names) and not overlaps:
            spans += own_spans
            names |= new_names
            yield plan
