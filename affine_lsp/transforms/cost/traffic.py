"""Counts the cache lines that a nest moves, from the footprints of its loops.

A cache serves all the reuse between the iterations of a loop if one iteration fits into it, and
none of it otherwise.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import lru_cache
from math import gcd, prod
from typing import NamedTuple

from affine_lsp.ir.affine import Atom
from affine_lsp.settings import MachineSettings
from affine_lsp.transforms.cost.outline import (
    Array,
    Compute,
    Guard,
    Item,
    Repeat,
    Slopes,
    Transfer,
)

LINE_BYTES = 64
_PAGE_BYTES = 4096  # Two addresses that are this far apart also compete for one set of a cache.
# A line that misses each level costs this much, while the prefetcher helps.
_MISS_CYCLES = (1.5, 2.0, 5.0)
# A line that is reached down a column gets no such help, and costs this much more.
_JUMP_FACTOR = 2.5
_WRITE_FACTOR = 1.5
# Each line of a temporary buffer that is too large to be recycled costs this.
_NEW_PAGE_CYCLES = 16
_SHORT = 8  # A prefetcher follows this many rows at once, so a loop of so few trips is no jump.


class _Range(NamedTuple):
    low: float
    high: float
    size: float  # This many of the subscripts in between are touched.

    def joined(self, other: _Range) -> _Range:
        if self == other:
            return self
        low, high = min(self.low, other.low), max(self.high, other.high)
        return _Range(low, high, min(self.size + other.size, high - low + 1))


@lru_cache(maxsize=1024)
def _swept(span: _Range, slope: float, trips: float) -> _Range:
    shift = slope * max(trips - 1, 0)
    low, high = span.low + min(shift, 0), span.high + max(shift, 0)
    return _Range(low, high, min(span.size * max(trips, 1), high - low + 1))


@lru_cache(maxsize=256)
def _ranges_of(offsets: tuple[float, ...], widths: tuple[int, ...]) -> tuple[_Range, ...]:
    return tuple(_Range(low, low + width - 1, width) for low, width in zip(offsets, widths))


class _Runs(NamedTuple):
    """Counts runs of contiguous cells."""

    length: float  # Each run has this many bytes.
    lines: float
    # They take this many bytes of cache, with the sets that their pitch leaves unusable.
    occupied: float


@lru_cache(maxsize=1024)
def _runs(extents: tuple[int, ...], element_bytes: int, ranges: tuple[_Range, ...]) -> _Runs:
    length, count, pitch, stride = float(element_bytes), 1.0, 0, element_bytes
    for span, extent in zip(ranges[::-1], extents[::-1]):
        step, stride = stride, stride * extent
        if span.size <= 1 or extent <= 1:
            continue
        size, width = min(span.size, extent), min(span.high - span.low + 1, extent)
        if not pitch and step * (width - 1) / (size - 1) <= length + LINE_BYTES:
            length += step * (width - 1)
        else:
            count, pitch = count * size, pitch or step * round((width - 1) / (size - 1))
    moved = max(length, LINE_BYTES)
    # Runs at a power of two from each other all compete for the same few sets.
    taken = max(moved, gcd(pitch, _PAGE_BYTES) if count > _SHORT else 0)
    return _Runs(length, count * moved / LINE_BYTES, count * taken)


class _Box(NamedTuple):
    """Holds the cells of an array that some loops touch, at fixed values of the outer counters."""

    array: Array
    slopes: tuple[Slopes, ...]  # These belong to those outer counters.
    ranges: tuple[_Range, ...]
    writes: bool
    jumps: bool | None = None  # It is None until a long loop has moved the box.

    def swept(self, counter: Atom, trips: float) -> _Box:
        array, slopes, ranges, writes, jumps = self
        stride = 0.0
        for axis, own in enumerate(slopes):
            for position, (atom, slope) in enumerate(own):
                if atom == counter:
                    rest = own[:position] + own[position + 1 :]
                    span = _swept(ranges[axis], slope, trips)
                    slopes = (*slopes[:axis], rest, *slopes[axis + 1 :])
                    ranges = (*ranges[:axis], span, *ranges[axis + 1 :])
                    stride += slope * array.strides[axis]
        if ranges is self.ranges:
            return self
        if jumps is None and stride and trips > _SHORT:
            length = _runs(array.extents, array.element_bytes, self.ranges).length
            jumps = abs(stride) * array.element_bytes > length + LINE_BYTES
        return _Box(array, slopes, ranges, writes, jumps)


class _Footprint(NamedTuple):
    boxes: Sequence[_Box]
    lines: float  # Each line is weighed by how dear it is to move.
    # It takes this many bytes of cache, with the sets that its strides leave unusable.
    occupied: float

    def fit(self, capacity: float) -> float:
        """Goes from 1 at half the capacity down to 0 a little above it.

        No real cache has an edge.
        """
        if 2 * self.occupied <= capacity:
            return 1
        return max((1.25 - self.occupied / capacity) / 0.75, 0)


_NOTHING = _Footprint((), 0, 0)


def _footprint(boxes: Iterable[_Box]) -> _Footprint:
    merged: dict[tuple[Array, tuple[Slopes, ...]], _Box] = {}
    for box in boxes:
        if (other := merged.setdefault(box[:2], box)) is not box:
            ranges = tuple(map(_Range.joined, box.ranges, other.ranges))
            jumps = box.jumps if other.jumps is None else other.jumps or bool(box.jumps)
            merged[box[:2]] = _Box(box.array, box.slopes, ranges, box.writes or other.writes, jumps)
    lines = occupied = 0.0
    for array, _, ranges, writes, jumps in merged.values():
        _, moved, taken = _runs(array.extents, array.element_bytes, ranges)
        lines += moved * ((_JUMP_FACTOR if jumps else 1) * (_WRITE_FACTOR if writes else 1))
        occupied += taken
    return _Footprint(list(merged.values()), lines, occupied)


def _blend(fit: float, if_fitting: float, otherwise: float) -> float:
    return fit * min(if_fitting, otherwise) + (1 - fit) * otherwise


class Traffic(NamedTuple):
    """Holds the footprints of one run of some items. They hold for any machine."""

    whole: _Footprint
    direct_lines: float  # The accesses that are in no loop or guard of their own touch these.
    # Each loop or guard comes with its footprint, and the traffic of its body.
    parts: tuple[tuple[Repeat | Guard, _Footprint, Traffic], ...]

    def _misses(self, cache: float) -> float:
        misses = 0.0
        for item, footprint, body in self.parts:
            if isinstance(item, Repeat):
                fit = body.whole.fit(cache)
                misses += _blend(fit, footprint.lines, item.trips * body._misses(cache))
            else:
                misses += body._misses(cache) * item.share
        return _blend(self.whole.fit(cache), self.whole.lines, misses + self.direct_lines)

    def cycles(self, machine: MachineSettings) -> float:
        """Data that fit into a cache start out in it."""
        caches = [1024 * size for size in (machine.cache_l1, machine.cache_l2, machine.cache_l3)]
        cycles = sum(
            price * self._misses(cache) * (1 - fit)
            for price, cache in zip(_MISS_CYCLES, caches)
            if (fit := self.whole.fit(cache)) < 1
        )
        temporaries = dict.fromkeys(box.array for box in self.whole.boxes if box.array.is_temporary)
        sizes = (prod(array.extents) * array.element_bytes for array in temporaries)
        new_lines = (size / LINE_BYTES for size in sizes if size > caches[1])
        return cycles + sum(new_lines) * _NEW_PAGE_CYCLES


NO_TRAFFIC = Traffic(_NOTHING, 0, ())


def traffic_of(items: Sequence[Item]) -> Traffic:
    boxes, loose, parts, whole = list[_Box](), list[_Box](), [], _NOTHING
    for item in items:
        if isinstance(item, Transfer):
            cell = item.cell
            if not cell.array.is_register:
                ranges = _ranges_of(cell.offsets, cell.widths)
                loose.append(_Box(cell.array, cell.slopes, ranges, item.writes))
        elif not isinstance(item, Compute):
            body = traffic_of(item.body)
            whole = body.whole
            if isinstance(item, Repeat):
                whole = _footprint([box.swept(item.counter, item.trips) for box in whole.boxes])
            boxes += whole.boxes
            parts.append((item, whole, body))
    direct = _footprint(loose) if loose else _NOTHING
    # Otherwise the footprint of its one loop is the whole.
    if loose or len(boxes) > len(whole.boxes):
        whole = _footprint([*boxes, *direct.boxes]) if boxes else direct
    return Traffic(whole, direct.lines, tuple(parts))
