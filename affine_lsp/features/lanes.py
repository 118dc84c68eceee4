"""Lets `fix` fuse in many places of a file with one edit.

An edit drops what its whole function shares, such as the index of a buffer that every nest reads.
So a long file is cut into *lanes*. Each goes through its nests in order, and gives one fusion to a
round. The number of rounds then depends on the length of a lane, and not on that of the file.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from affine_lsp.syntax.lexemes import find_values
from affine_lsp.syntax.spans import Span, Splice
from affine_lsp.syntax.tree import Unit
from affine_lsp.transforms.fusion.chains import Chain
from affine_lsp.transforms.fusion.verdicts import Option

LANE_NESTS = 96  # a lane ends after half as many if a function does


@dataclass
class Lane:
    """The loops that start from `cursor` up to `end` are still to be tried."""

    cursor: int
    end: int


@dataclass(frozen=True)
class Planned:
    lane: Lane
    option: Option | Chain
    splices: list[Splice]

    @property
    def spans(self) -> list[Span]:
        """All that its proof is about, and all that it changes."""
        whole = Span(self.option.loops[0].start, self.option.loops[-1].end)
        return [whole, *(Span(splice.start, splice.end) for splice in self.splices)]

    @property
    def new_names(self) -> set[tuple[Unit | None, str]]:
        scope = self.option.place.scope
        names = {name for splice in self.splices for name in find_values(splice.text)}
        return {(scope.unit, name) for name in names if not scope.body.mentioning(name)}


def lanes_over(nests: Iterable[Unit], whole: Span) -> list[Lane]:
    """For units in the order of the text."""
    lanes, count, body = [Lane(*whole)], 0, None
    for unit in nests:
        is_in_new_function = unit.body is not body and not unit.whole
        if count >= LANE_NESTS or (is_in_new_function and 2 * count >= LANE_NESTS):
            lanes[-1].end = unit.start
            lanes.append(Lane(unit.start, whole.end))
            count = 0
        count, body = count + 1, unit.body
    return lanes


def compatible(plans: Sequence[Planned]) -> Iterator[Planned]:
    """The first, and those that can go with it. Each was proven with the others left undone.

    That is enough where their code is apart, since none changes which write any read sees.
    """
    spans, names = list[Span](), set[tuple[Unit | None, str]]()
    for plan in plans:
        own, new = plan.spans, plan.new_names if plans[1:] else set()
        if names.isdisjoint(new) and not any(a.touches(*b) for a in own for b in spans):
            spans += own
            names |= new
            yield plan
