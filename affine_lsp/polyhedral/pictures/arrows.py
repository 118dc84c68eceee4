"""Finds the arrows that dependences draw between the points of a window."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import islpy as isl

from affine_lsp.ir.affine import spelling_of
from affine_lsp.ir.memory.access import Access
from affine_lsp.polyhedral.analysis.dependences import Dependence
from affine_lsp.polyhedral.analysis.witnesses import Witness, witness_of
from affine_lsp.polyhedral.budget import next_step
from affine_lsp.polyhedral.pictures.windows import Point, Window, enumerated, with_values
from affine_lsp.polyhedral.relations.conflicts import outer_pairs
from affine_lsp.polyhedral.sets.expressions import IN, OUT, to_val


@dataclass(frozen=True, order=True)
class Arrow:
    """Joins two points of a window that a dependence orders."""

    source: Point
    sink: Point
    dependence: int  # This is its position among the dependences that the window was given.


@dataclass(frozen=True)
class Example:
    """Holds one arrow, and two events at its ends that a sentence can name."""

    arrow: Arrow
    witness: Witness


def direct_pairs(
    window: Window, dependences: Sequence[Dependence]
) -> Iterator[tuple[int, isl.Map]]:
    """Yields, by the number of each dependence, its pairs of events within the window.

    A pair with a write to its cell in between is left out: it follows from the others, and would
    hide them. A write that only may happen hides no pair that is sure.
    """
    between: dict[Access, dict[Access, list[tuple[isl.Map, bool]]]] = {}
    pieces = []
    for dependence in dependences:
        next_step()
        pieces.append(pairs := window.at_symbols(dependence.pairs))
        links = between.setdefault(dependence.source, {}).setdefault(dependence.sink, [])
        links.append((pairs, dependence.doubt is None))
    for number, (dependence, pairs) in enumerate(zip(dependences, pieces)):
        source, sink = dependence.source, dependence.sink
        first, second = window.sibling_of(source), window.sibling_of(sink)
        is_one_point = first is second and dependence.depth > len(window.levels)
        if not first or not second or is_one_point:
            continue
        next_step()
        starts, ends = (
            window.events_of(first, pairs.dim(IN)),
            window.events_of(second, pairs.dim(OUT)),
        )
        pairs = pairs.intersect_domain(starts).intersect_range(ends)
        detours = (
            (there, onward)
            for middle, theres in between[source].items()
            if middle.writes
            for there, is_there_sure in theres
            for onward, is_onward_sure in between.get(middle, {}).get(sink, ())
            if (is_there_sure and is_onward_sure) or dependence.doubt
        )
        for there, onward in detours:
            next_step()
            if pairs.is_empty():
                break
            detour = there.intersect_domain(starts).apply_range(onward.intersect_range(ends))
            pairs = pairs.subtract(detour).coalesce()
        yield number, pairs


def _arrow(window: Window, number: int, dependence: Dependence, ends: Sequence[int]) -> Arrow:
    first, second = window.sibling_of(dependence.source), window.sibling_of(dependence.sink)
    assert first
    assert second
    size = len(window.levels)
    return Arrow(window.point(first, ends[:size]), window.point(second, ends[size:]), number)


def _joined_iterations(window: Window, pairs: isl.Map) -> list[Point]:
    """Returns the coordinates of each source's iteration, followed by those of its sink's."""
    return enumerated(outer_pairs(pairs, len(window.levels)).wrap().flatten())


def arrows_of(window: Window, number: int, dependence: Dependence, pairs: isl.Map) -> list[Arrow]:
    """Returns the arrows between the points on which these pairs of events fall."""
    return [_arrow(window, number, dependence, ends) for ends in _joined_iterations(window, pairs)]


def example_of(window: Window, number: int, dependence: Dependence, pairs: isl.Map) -> Example:
    """Returns the first of the arrows that `arrows_of` gives. There has to be one."""
    ends, size = _joined_iterations(window, pairs)[0], len(window.levels)
    for k in range(size):
        pairs = pairs.fix_val(IN, k, to_val(ends[k])).fix_val(OUT, k, to_val(ends[size + k]))
    # The witness names its cells by the symbols, so they have to be put back.
    general = dependence.pairs.wrap().drop_unused_params()
    pairs = with_values(general, window.symbols).unwrap().intersect(pairs)
    return Example(_arrow(window, number, dependence, ends), witness_of(*dependence.ends, pairs))


def narrowed_to(dependence: Dependence, witness: Witness) -> isl.Map:
    """Returns the pairs of the dependence that lie in the two iterations of the witness."""
    pairs = dependence.pairs
    ends = ((IN, dependence.source, witness.first), (OUT, dependence.sink, witness.second))
    for side, access, iteration in ends:
        for k, variable in enumerate(access.domain.variables):
            if (value := iteration.get(spelling_of(variable))) is not None:
                pairs = pairs.fix_val(side, k, to_val(value))
    return pairs
