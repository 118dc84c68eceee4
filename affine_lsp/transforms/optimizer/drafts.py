"""What steps would make of an outline. It takes no proof and no text, so many can be tried."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from affine_lsp.transforms.cost.outline import (
    Cell,
    Compute,
    Guard,
    Item,
    Outline,
    Repeat,
    Transfer,
    copied,
    is_innermost,
    walk_outline,
)


def _holds_loop(item: Item) -> bool:
    return any(isinstance(each, Repeat) for each in walk_outline([item]))


def _blocks(outline: Outline) -> list[tuple[int, Repeat | Guard]]:
    """The loops, and the guards around loops, each with its position."""
    found = enumerate(outline)
    return [
        (k, item) for k, item in found if isinstance(item, Repeat | Guard) and _holds_loop(item)
    ]


def _replaced(outline: Outline, path: Sequence[int], items: Outline) -> Outline:
    position, block = _blocks(outline)[path[0]]
    if path[1:]:
        items = (block._replace(body=_replaced(block.body, path[1:], items)),)
    return (*outline[:position], *items, *outline[position + 1 :])


def _with_operands(items: Sequence[Item], earlier: Sequence[Item]) -> Outline:
    """The items, after those of the earlier ops that they need."""
    needed: set[Hashable] = set()

    def note(item: Item) -> None:
        for each in walk_outline([item]):
            if isinstance(each, Compute):
                needed.update(each.operands)
            elif isinstance(each, Transfer) and each.writes:
                needed.add(each.value)

    for item in items:
        note(item)
    kept: list[Item] = []
    for item in reversed(earlier):
        is_load = isinstance(item, Transfer) and not item.writes and item.value in needed
        if is_load or (isinstance(item, Compute) and item.result in needed):
            kept.append(item)
            note(item)
    return (*reversed(kept), *items)


def _has_effect(items: Sequence[Item]) -> bool:
    return any(isinstance(each, Transfer) and each.writes for each in walk_outline(items))


def _nested(loops: Sequence[Repeat], body: Outline) -> Outline:
    for loop in reversed(loops):
        body = (loop._replace(body=body),)
    return body


def _interleaved(copies: Sequence[Outline]) -> Outline:
    items: list[Item] = []
    for is_loop, group in groupby(zip(*copies), lambda same: isinstance(same[0], Repeat)):
        if not is_loop:
            items += (item for copy in zip(*group) for item in copy)
            continue
        for same in group:
            loops = [each for each in same if isinstance(each, Repeat)]
            items.append(loops[0]._replace(body=_interleaved([each.body for each in loops])))
    return tuple(items)


@dataclass(frozen=True, eq=False)
class Draft:
    """An outline, with one innermost loop in focus. Heights count outwards from that, from 0."""

    outline: Outline
    path: tuple[int, ...]  # among the blocks at each depth

    @cached_property
    def loops(self) -> list[Repeat]:
        """By height, up to the first guard."""
        loops, body = list[Repeat](), self.outline
        for position in self.path:
            block = _blocks(body)[position][1]
            loops, body = [block, *loops] if isinstance(block, Repeat) else [], block.body
        return loops

    @cached_property
    def transfers(self) -> list[Transfer]:
        return [item for item in walk_outline(self.loops[0].body) if isinstance(item, Transfer)]

    @property
    def in_memory(self) -> list[Transfer]:
        return [each for each in self.transfers if not each.cell.array.is_register]

    @property
    def stores(self) -> list[Transfer]:
        return [each for each in self.transfers if each.writes]

    def _with(self, height: int, items: Outline, focus: int, depth: int) -> Draft:
        """With `items` for the loop at `height`; block `focus` of them is a nest `depth` deep."""
        *above, position = self.path[: len(self.path) - height]
        outline = _replaced(self.outline, (*above, position), items)
        return Draft(outline, (*above, position + focus, *[0] * (depth - 1)))

    def split(self, store: Transfer) -> Draft:
        """With the store, and what it needs, in an innermost loop of its own."""
        loop = self.loops[0]
        position = loop.body.index(store)
        others = [k for k, item in enumerate(loop.body) if k != position and _has_effect([item])]
        rest = [item for item in loop.body if item is not store]
        kept = {id(i) for k in others for i in _with_operands([loop.body[k]], loop.body[:k])}
        own = _with_operands([store], loop.body[:position])
        bodies = own, tuple(item for item in rest if id(item) in kept)
        return self._with(0, tuple(loop._replace(body=body) for body in bodies), 0, 1)

    def distributed(self, depth: int) -> Draft | None:
        """With that many of the loops around the focus as a perfect nest, if that may be legal."""
        before, after = Outline(), Outline()
        body = self.loops[0].body
        for height in range(1, depth):
            loop = self.loops[height]
            position = loop.body.index(self.loops[height - 1])
            body = _with_operands(body, loop.body[:position])
            before, after = loop.body[:position] + before, after + loop.body[position + 1 :]
            if _shares_a_temporary(loop, body, before + after):
                return None
            before, after = (
                _nested([loop], part) if _has_effect(part) else () for part in (before, after)
            )
        nest = _nested(self.loops[:depth][::-1], body)
        return self._with(depth - 1, before + nest + after, len(before), depth)

    def permuted(self, order: Sequence[int]) -> Draft:
        """Of a perfect nest; `order` is that of `interchange`."""
        band = self.loops[: len(order)][::-1]
        loops = [band[k] for k in order]
        # A bound that named a loop which is now further in turns into a bound of that loop.
        for k, loop in enumerate(loops):
            outer = {each.counter for each in loops[:k] if loop.counter in each.bounded_by}
            if outer:
                loops[k] = loop._replace(bounded_by=loop.bounded_by | outer, is_constant=False)
        return self._with(len(order) - 1, _nested(loops, band[-1].body), 0, len(order))

    def skewed(self, factor: int, rows: int) -> Draft:
        """Of a perfect nest: its two inner loops walk along wavefronts, in strips of `rows`."""
        inner, outer = self.loops[:2]
        strips = Repeat((outer.counter, "tile"), outer.trips / rows, ())
        body = copied(inner.body, inner.counter, 0, {inner.counter: 1, outer.counter: -factor})
        body = copied(body, outer.counter, 0, {outer.counter: 1, strips.counter: rows})
        fronts = inner._replace(trips=inner.trips + factor * rows)
        points = Repeat(outer.counter, rows, (), False, frozenset([inner.counter]))
        return self._with(1, _nested([strips, fronts, points], body), 0, 3)

    def tiled(self, sizes: Sequence[int]) -> Draft:
        """Of a perfect nest."""
        tiles, points, body = list[Repeat](), list[Repeat](), self.loops[0].body
        for loop, size in zip(self.loops[: len(sizes)][::-1], sizes):
            counter = (loop.counter, "tile")
            body = copied(body, loop.counter, 0, {loop.counter: 1, counter: size})
            tiles.append(Repeat(counter, loop.trips / size, ()))
            is_constant = loop.is_constant and not loop.trips % size
            points.append(loop._replace(trips=size, is_constant=is_constant))
        return self._with(len(sizes) - 1, _nested(tiles + points, body), 0, 2 * len(sizes))

    def can_jam(self, height: int) -> bool:
        """Whether the copies would share their inner bounds, and may be independent enough."""
        loop = self.loops[height]
        inside = list(walk_outline(loop.body))
        if any(isinstance(item, Guard) and _holds_loop(item) for item in inside):
            return False
        if any(isinstance(item, Repeat) and loop.counter in item.bounded_by for item in inside):
            return False
        # Copies that update one cell may not take turns inside a loop that updates it too.
        return not any(
            _stands_still(store.cell, loop) and _stands_still(store.cell, inner)
            for inner in inside
            if isinstance(inner, Repeat) and inner.trips > 1
            for store in walk_outline(inner.body)
            if isinstance(store, Transfer) and store.writes
        )

    def jammed(self, height: int, factor: int) -> Draft:
        loop = self.loops[height]
        copies = [copied(loop.body, loop.counter, k, {loop.counter: factor}) for k in range(factor)]
        jammed = loop._replace(trips=loop.trips / factor, body=_interleaved(copies))
        place = self.path[: len(self.path) - height]
        return Draft(_replaced(self.outline, place, (jammed,)), self.path)

    def keeps_reductions(self, order: Sequence[int]) -> bool:
        """Whether the loops over which a cell is updated stay in their order."""
        band = self.loops[: len(order)][::-1]
        for store in self.stores:
            reducing = [
                k for k in order if band[k].trips > 1 and _stands_still(store.cell, band[k])
            ]
            if reducing != sorted(reducing):
                return False
        return True


def _stands_still(cell: Cell, loop: Repeat) -> bool:
    return all(atom != loop.counter for slopes in cell.slopes for atom, _ in slopes)


def _shares_a_temporary(loop: Repeat, mine: Outline, others: Outline) -> bool:
    """Whether both write an array whose cells each iteration of the loop uses anew."""
    own, theirs = (
        {
            item.cell.array
            for item in walk_outline(part)
            if isinstance(item, Transfer) and item.writes
            if item.cell.array.is_register or _stands_still(item.cell, loop)
        }
        for part in (mine, others)
    )
    return loop.trips > 1 and not own.isdisjoint(theirs)


def drafts_of(outline: Outline) -> Iterator[Draft]:
    """One for each innermost loop."""

    def paths(body: Outline) -> Iterator[tuple[int, ...]]:
        for position, (_, block) in enumerate(_blocks(body)):
            if isinstance(block, Repeat) and is_innermost(block):
                yield (position,)
            else:
                yield from ((position, *path) for path in paths(block.body))

    return (Draft(outline, path) for path in paths(outline))
