"""Proves things quickly about accesses that sweep a box of cells, as most in a model do.

They spare isl the usual questions, and never answer otherwise than it. False means "not proven".
"""

from collections.abc import Iterator, Sequence
from itertools import islice

from affine_lsp.ir.affine import Atom, Expr, Interval
from affine_lsp.ir.memory.access import Access, allocation_depth
from affine_lsp.ir.memory.access_index import access_index_near, access_index_of
from affine_lsp.ir.memory.domains import MAX_LOOP_DEPTH, Level
from affine_lsp.ir.ops import Op

_MAX_TRIED = 8  # An access that covers a read is sought among this many.


def _always_runs(access: Access) -> bool:
    """Past the limit on depth, the user is told of that limit whatever the question."""
    domain = access.domain
    return domain.is_box and not access.lanes and len(domain.levels) <= MAX_LOOP_DEPTH


def _shared_levels(first: Access, second: Access) -> list[Level]:
    return [a for a, b in zip(first.domain.levels, second.domain.levels) if a is b]


def _unit_counters(access: Access, shared: int) -> set[Atom]:
    return {level.variable for level in access.domain.levels[shared:] if level.dim.step.const == 1}


def _sweeps(cell: Expr, unused: set[Atom]) -> bool:
    """Tells whether it takes every value of its interval, whatever the other axes take."""
    for counter, factor in cell.terms.items():
        if counter not in unused or abs(factor) != 1:
            return False
        unused.remove(counter)
    return True


def _swept_axes(first: Access, second: Access) -> list[tuple[Interval, Interval]] | None:
    """Returns what each sweeps in one iteration of their shared loops, on the axes that differ."""
    if first.buffer != second.buffer or first.doubt or second.doubt:
        return None
    if first.cells is None or second.cells is None or len(first.box) != len(first.cells):
        return None
    shared = [level.variable for level in _shared_levels(first, second)]
    mine, theirs = _unit_counters(first, len(shared)), _unit_counters(second, len(shared))
    axes = []
    for a, b, ends, other_ends in zip(first.cells, second.cells, first.box, second.box):
        if not (a and b and ends and other_ends):
            return None
        if a != b or not all(atom in shared for atom in a.terms):
            if not (_sweeps(a, mine) and _sweeps(b, theirs)):
                return None
            axes.append((ends, other_ends))
    return axes


def _meet_in_each_iteration(first: Access, second: Access) -> bool:
    axes = _swept_axes(first, second)
    return axes is not None and all(a[0] <= b[1] and b[0] <= a[1] for a, b in axes)


def _comes_back(first: Access, second: Access, outer: int) -> bool:
    """Tells whether a loop around both, inside the `outer` ones, repeats the cells of `first`."""
    ranges, moving = first.domain.ranges, {a for c in first.cells or () if c for a in c.terms}
    for level in _shared_levels(first, second)[max(outer, allocation_depth(first)) :]:
        low, high = ranges[level.variable]
        if level.variable not in moving and low + level.dim.step.const <= high:
            return True
    return False


def plainly_precedes(first: Access, second: Access, outer: int) -> bool:
    """Tells whether `first` touches a cell before `second` may. Their buffers must alias."""
    if not (_always_runs(first) and _always_runs(second)):
        return False
    if first.op.start >= second.op.start:
        return _meet_in_each_iteration(first, second) and _comes_back(first, second, outer)
    is_anywhere = first.buffer != second.buffer or first.cells is None or second.cells is None
    return is_anywhere or _meet_in_each_iteration(first, second)


def plainly_covers(write: Access, read: Access) -> bool:
    """Tells whether `write` has been to all cells of `read`, in each iteration around both."""
    if not (_always_runs(write) and _always_runs(read)) or write.op.start >= read.op.start:
        return False
    axes = _swept_axes(write, read)
    return axes is not None and all(a[0] <= b[0] and b[1] <= a[1] for a, b in axes)


def _following(access: Access) -> Iterator[Access]:
    """It reads other nests only once it has left its own."""
    nest = access.op.ancestor_in(access.domain.frame) or access.op
    yield from access_index_near(access, *nest.span).between(access, access.op.end, nest.end)
    yield from access_index_of(access).after(access, nest.end)


def plain_reader(write: Access) -> Access | None:
    """Finds the next access to a write's cells, if its first run surely reads what was written."""
    read = next(_following(write), None) if _always_runs(write) else None
    if read is None or read.writes or not plainly_covers(write, read):
        return None
    own = write.op
    while not read.op.ancestor_in(own.block) and own.parent:
        own = own.parent
    rivals = access_index_near(write, *own.span).between(write, own.start, write.op.start)
    return None if any(rival.writes for rival in rivals) else read


def is_plainly_last(write: Access) -> bool:
    """Tells whether nothing in its frame touches its cell after its last run."""
    return _always_runs(write) and next(_following(write), None) is None


def is_plainly_read_within(write: Access, nests: Sequence[Op], outer: int) -> bool:
    """Tells whether only `nests` read what is written, in one iteration of the `outer` loops."""
    index, start = access_index_of(write), nests[0].start
    for read in (each for each in index.after(write, 0 if outer else start) if not each.writes):
        if not any(nest.contains(read.op) for nest in nests):
            return False
        earlier = islice(index.between(read, start, read.op.start), _MAX_TRIED)
        if outer and not any(each.writes and plainly_covers(each, read) for each in earlier):
            return False
    return True
