"""Finds the few iterations of a long run that decide one cell, or that go out of bounds.

A slice is found by going through the function backwards, with the set of cells whose values are
still needed. An iteration that stores to none of them is left out.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from random import Random

import numpy as np
from numpy.typing import NDArray

from affine_lsp.equivalence.interpreter.memory import Buffer, Subscripts, View
from affine_lsp.equivalence.interpreter.outline import (
    Access,
    Body,
    Branch,
    Computation,
    Loop,
    Node,
    NotStatic,
    Ranges,
    Renewal,
    accesses_in,
    interval_of,
)
from affine_lsp.equivalence.interpreter.stops import OutOfWork
from affine_lsp.equivalence.interpreter.values import Iteration, counters_in
from affine_lsp.ir.ops import Op, Value

Slice = dict[tuple[Op, Iteration], Sequence[int]]

MAX_CELLS = 1 << 28  # One buffer may have this many cells.
# Work is counted so that a unit takes about as long as an op of a run.
_ACCESS_WORK, _TEST_WORK, _CELLS_PER_WORK = 2, 12, 8192


def _ranges_at(iteration: Iteration) -> Ranges:
    return {counter: (number, number) for counter, number in counters_in(iteration)}


def _is_inside_its_buffer(view: View) -> bool:
    if not all(view.sizes):
        return True
    first = view.base + view.offset
    last = first + sum((size - 1) * stride for size, stride in zip(view.sizes, view.strides))
    return first in view.buffer.addresses and last in view.buffer.addresses


class Unfinished(OutOfWork):
    """The slicer's work has run out while so many cells were still needed."""

    def __init__(self, needed_cells: int) -> None:
        super().__init__()
        self.needed_cells = needed_cells


@dataclass
class Slicer:
    work_left: int
    slice: Slice = field(default_factory=dict)
    _needed_cells: int = 0
    _wanted: set[Value] = field(default_factory=set)  # These SSA values are needed.
    _counters: dict[Value, int] = field(default_factory=dict)
    _buffers: dict[Buffer, NDArray[np.bool_]] = field(default_factory=dict)
    _views: dict[Access | Renewal, NDArray[np.bool_]] = field(default_factory=dict)

    def _charge(self, work: int) -> None:
        self.work_left -= work
        if self.work_left < 0:
            raise Unfinished(self._needed_cells)

    def needed(self, view: View) -> NDArray[np.bool_]:
        """Tells of each element of the view whether its value is needed."""
        addresses = view.buffer.addresses
        if addresses.stop - addresses.start > MAX_CELLS or not _is_inside_its_buffer(view):
            raise NotStatic
        if not all(view.sizes):
            return np.zeros(view.sizes, np.bool_)
        if view.buffer not in self._buffers:
            self._buffers[view.buffer] = np.zeros(len(addresses), np.bool_)
        first = view.base + view.offset - addresses.start
        return np.ndarray(view.sizes, np.bool_, self._buffers[view.buffer], first, view.strides)

    def _needed_by(self, node: Access | Renewal) -> NDArray[np.bool_]:
        if node not in self._views:
            self._views[node] = self.needed(node.view)
        return self._views[node]

    def _last_hit(self, store: Access, counter: Value, ranges: Ranges) -> int | None:
        """Returns an upper bound on the counter in iterations whose store hits a needed cell."""
        intervals = [interval_of(each, ranges) for each in store.subscripts]
        slices = tuple(slice(max(low, 0), max(high + 1, 0)) for low, high in intervals)
        box = np.asarray(self._needed_by(store)[slices])
        self._charge(_TEST_WORK + box.size // _CELLS_PER_WORK)
        if not box.any():
            return None
        for axis, subscript in enumerate(store.subscripts):
            if (factor := subscript.terms.get(counter, 0)) > 0:
                others = tuple(k for k in range(box.ndim) if k != axis)
                top = max(intervals[axis][0], 0) + int(np.flatnonzero(box.any(axis=others))[-1])
                rest = interval_of(subscript - counter.expr * factor, ranges)[0]
                return min((top - rest) // factor, ranges[counter][1])
        return ranges[counter][1]

    def _narrowed(self, loop: Loop, trips: range, outer: Ranges) -> range:
        """Drops the last iterations, as far as they are certain to store nothing that is needed."""
        self._charge(_TEST_WORK)
        inside = accesses_in(loop.body.nodes, {**outer, loop.counter: (trips[0], trips[-1])})
        stores = (
            pair for pair in inside if pair[0].is_store and pair[0].view.buffer in self._buffers
        )
        hits = [self._last_hit(store, loop.counter, ranges) for store, ranges in stores]
        last = max((hit for hit in hits if hit is not None), default=trips.start - 1)
        return range(trips.start, last + 1, trips.step)

    def _take(self, values: Sequence[Value]) -> list[bool]:
        """Tells which of the values are needed. Before their definition none is."""
        flags = [value in self._wanted for value in values]
        self._wanted.difference_update(values)
        return flags

    def want(self, values: Sequence[Value], flags: Sequence[bool]) -> None:
        self._wanted.update(value for value, flag in zip(values, flags) if flag)

    def _loop(self, loop: Loop, outer: Iteration) -> bool:
        trips, ranges, chosen = loop.trips(self._counters), _ranges_at(outer), []
        carried = self._take(loop.op.results)
        was_needed = False  # Needed iterations come in runs, so the next is tried without a test.
        while trips:
            if (
                not was_needed
                and not any(carried)
                and not (trips := self._narrowed(loop, trips, ranges))
            ):
                break
            number = self._counters[loop.counter] = trips[-1]
            self.want(loop.body.yielded, carried)
            was_needed = self.follow(loop.body, (outer, loop.counter, number)) or any(carried)
            carried = self._take(loop.body.arguments)[1:]
            chosen += [number] * was_needed
            trips = trips[:-1]
        self.want(loop.inits, carried)
        if chosen:
            self.slice[loop.op, outer] = chosen[::-1]
        return bool(chosen)

    def _access(self, access: Access) -> bool:
        if not access.is_store and access.value not in self._wanted:
            return False
        self._charge(_ACCESS_WORK)
        needed, subscripts = self._needed_by(access), access.formula(self._counters)
        if not access.is_store:
            self._wanted.remove(access.value)
            self._needed_cells += not needed[subscripts]
            needed[subscripts] = True
        elif needed[subscripts]:
            self._needed_cells -= 1
            needed[subscripts] = False
            self._wanted.add(access.value)
            return True
        return False

    def follow(self, body: Body, iteration: Iteration = None) -> bool:
        """Goes through one run of a body, whose accesses are in bounds. Tells if it is needed."""
        self._charge(len(body.nodes) + 1)
        is_needed = False
        for node in reversed(body.nodes):
            if isinstance(node, Access):
                is_needed |= self._access(node)
            elif isinstance(node, Computation):
                if not self._wanted.isdisjoint(node.results):
                    self._wanted.difference_update(node.results)
                    self._wanted.update(node.operands)
            elif isinstance(node, Loop):
                is_needed |= self._loop(node, iteration)
            elif isinstance(node, Branch):
                results = self._take(node.op.results)
                for arm in node.taken_arms(self._counters):
                    self.want(arm.yielded, results)
                    is_needed |= self.follow(arm, iteration)
            else:
                self._needed_by(node).fill(False)
        return is_needed

    def _may_stray(self, nodes: Sequence[Node], ranges: Ranges) -> bool:
        for access, inner in accesses_in(nodes, ranges):
            self._charge(_TEST_WORK)
            intervals = (interval_of(each, inner) for each in access.subscripts)
            if any(
                low < 0 or high >= size for (low, high), size in zip(intervals, access.view.sizes)
            ):
                return True
            if not _is_inside_its_buffer(access.view):
                raise NotStatic
        return False

    def _strays_in_loop(self, loop: Loop, trips: range, outer: Iteration) -> bool:
        ranges = {**_ranges_at(outer), loop.counter: (trips[0], trips[-1])}
        if not self._may_stray(loop.body.nodes, ranges):
            return False
        if halves := [
            half
            for half in (trips[: len(trips) // 2], trips[len(trips) // 2 :])
            if half != trips and half
        ]:
            return any(self._strays_in_loop(loop, half, outer) for half in halves)
        self._counters[loop.counter] = trips[0]
        if not self.strays(loop.body, (outer, loop.counter, trips[0])):
            return False
        self.slice[loop.op, outer] = trips
        return True

    def strays(self, body: Body, iteration: Iteration = None) -> bool:
        """Tells whether some access is out of bounds.

        The slice is then the first iteration with one.
        """
        ranges = _ranges_at(iteration)
        for node in body.nodes:
            if isinstance(node, Loop):
                trips = node.trips(self._counters)
                is_stray = bool(trips) and self._strays_in_loop(node, trips, iteration)
            elif isinstance(node, Branch):
                arms = node.taken_arms(self._counters)
                is_stray = any(self.strays(arm, iteration) for arm in arms)
            else:
                is_stray = self._may_stray([node], ranges)
            if is_stray:
                return True
        return False


def some_stores(
    body: Body, choices: Sequence[int], random: Random, counters: dict[Value, int]
) -> Iterator[tuple[View, Subscripts]]:
    """Yields the cells that one iteration of each loop stores to.

    Each loop takes one of `choices` as the position of its iteration.
    """
    for node in body.nodes:
        if isinstance(node, Access) and node.is_store:
            yield node.view, node.formula(counters)
        elif isinstance(node, Loop) and (trips := node.trips(counters)):
            number = trips[random.choice(choices) % len(trips)]
            yield from some_stores(node.body, choices, random, counters | {node.counter: number})
        elif isinstance(node, Branch):
            for arm in node.taken_arms(counters):
                yield from some_stores(arm, choices, random, counters)
