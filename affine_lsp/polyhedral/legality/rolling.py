"""Rolls the copies of a jammed body back into a loop, for the proof alone.

A proof compares each run with each other one, so 32 copies would take a thousand comparisons. A
band that counts the copies runs the same events in the same order, and takes one.
"""

from collections.abc import Sequence
from itertools import groupby, pairwise

from affine_lsp.ir.affine import constant
from affine_lsp.ir.memory.control import range_cases
from affine_lsp.polyhedral.schedule import Arms, Band, Run, Schedule
from affine_lsp.polyhedral.scop import Variable

_MIN_COPIES = 4
Offsets = tuple[int, ...]  # For each variable that a run binds, the constant term of its value.


def _without_offsets(item: Run | Band | Arms) -> object:
    """Returns a key that is equal for runs that differ only in the constants of their bindings."""
    if not isinstance(item, Run) or not item.binding or item.free or item.accumulators:
        return object()
    return item._replace(binding=tuple((each, value - value.const) for each, value in item.binding))


def _grid(offsets: Sequence[Offsets]) -> list[tuple[int, Offsets]] | None:
    """Returns the length and the stride of each loop that visits the offsets, innermost first."""
    strides = [tuple(b - a for a, b in zip(*pair)) for pair in pairwise(offsets)]
    if not strides:
        return []
    ends = [*(k for k, stride in enumerate(strides, 1) if stride != strides[0]), len(offsets)]
    length = ends[0]
    if any(end % length for end in ends):
        return None
    outer = _grid(offsets[::length])
    return None if outer is None else [(length, strides[0]), *outer]


def _as_bands(copies: Sequence[Run]) -> Schedule:
    """Returns loops that run the copies in their order, if their offsets make a grid."""
    grid = _grid([tuple(value.const for _, value in each.binding) for each in copies])
    if grid is None:
        return tuple(copies)
    binding = copies[0].binding
    counters = [Variable(binding[0][0].loop, ("copy",), depth) for depth in range(len(grid))]
    for counter, (_, stride) in zip(counters, grid):
        binding = tuple((v, value + counter.expr * k) for (v, value), k in zip(binding, stride))
    schedule: Schedule = (copies[0]._replace(binding=binding),)
    for counter, (length, _) in zip(counters, grid):
        counts = range_cases(counter.expr, [constant(0)], [constant(length)], 1)
        schedule = (Band(counter, schedule, (counts,)),)
    return schedule


def rolled(schedule: Schedule) -> Schedule:
    """Returns a schedule with the same order of events. It is not meant to be written."""
    result = Schedule()
    for _, group in groupby(schedule, _without_offsets):
        items = tuple(group)
        if len(items) >= _MIN_COPIES:
            result += _as_bands([item for item in items if isinstance(item, Run)])
        elif isinstance(items[0], Band):
            result += (items[0]._replace(body=rolled(items[0].body)),)
        else:
            result += items
    return result
