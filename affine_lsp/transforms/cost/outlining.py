"""Makes the outline of a scop as it stands, or as a proven change would leave it."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterator, Sequence
from dataclasses import replace
from math import ceil, prod
from typing import NamedTuple

from affine_lsp.ir.affine import Atom, Division, Expr, Product
from affine_lsp.ir.memory.access import Lane
from affine_lsp.ir.memory.control import has_constant_bounds, most_trips
from affine_lsp.ir.memory.domains import Constraint
from affine_lsp.polyhedral.check import Proven
from affine_lsp.polyhedral.generation.codegen import Code, Emit, EmitBranch, For, If
from affine_lsp.polyhedral.schedule import Schedule, Storage
from affine_lsp.polyhedral.scop import (
    Branch,
    BufferFacts,
    Operand,
    Reference,
    Result,
    Role,
    Scop,
    Statement,
    Variable,
)
from affine_lsp.transforms.cost.operations import FREE, price_of
from affine_lsp.transforms.cost.outline import (
    Array,
    Cell,
    Compute,
    Guard,
    Item,
    Outline,
    Repeat,
    Slopes,
    Transfer,
)
from affine_lsp.transforms.cost.sketch import sketch
from affine_lsp.transforms.work import UNKNOWN_TRIPS

_WRITES = frozenset((Role.STORE, Role.INIT, Role.UPDATE))
_TRANSFERS = _WRITES | {Role.LOAD, Role.ARGUMENT, Role.RESULT}
_USUAL_ELEMENT_BYTES = 4
_LEFT_OVER, _LEFT_OVER_IN_TILE = 2, 0.1  # These are trips. Only the last tile has any left over.
_JUMP = 16  # A jump of this many cells usually reaches another cache line.
_REGULAR: frozenset[Atom] = frozenset()


class _Linear(NamedTuple):
    slopes: Slopes = ()
    offset: float = 0
    irregular: frozenset[Atom] = _REGULAR

    @property
    def counters(self) -> list[Atom]:
        return [atom for atom, _ in self.slopes]

    def plus(self, other: _Linear, factor: float) -> _Linear:
        slopes = dict(self.slopes)
        for atom, slope in other.slopes:
            if total := slopes.get(atom, 0) + slope * factor:
                slopes[atom] = total
            else:
                slopes.pop(atom, None)
        offset = self.offset + other.offset * factor
        return _Linear(tuple(slopes.items()), offset, self.irregular | other.irregular)


class _Frame(NamedTuple):
    """Holds what is known inside some loops."""

    values: dict[Atom, _Linear]  # It gives each variable as an expression in the counters.
    trips: dict[Atom, float]
    private: dict[int, tuple[Storage, Array]]

    def linear(self, expr: Expr) -> _Linear:
        if known := self.values.get(expr.as_variable):
            return known
        total = _Linear((), expr.const)
        for atom, factor in expr.terms.items():
            if isinstance(atom, Division | Product):
                left = self.linear(atom.left)
                if isinstance(atom, Product):
                    left, scale = left.plus(self.linear(atom.right), 1), float(UNKNOWN_TRIPS)
                else:
                    scale = 1 if atom.kind == "mod" else 1 / (atom.divisor or 1)
                irregular = left.irregular.union(left.counters)
                total = total.plus(left._replace(irregular=irregular), factor * scale)
            else:
                total = total.plus(self.values.get(atom) or _Linear(((atom, 1),)), factor)
        return total

    def bound(self, binding: dict[Atom, Expr]) -> _Frame:
        if not binding:
            return self
        values = {atom: self.linear(expr) for atom, expr in binding.items()}
        return _Frame(self.values | values, self.trips, self.private)

    def inside(self, counter: Atom, value: _Linear, trips: float) -> _Frame:
        return _Frame(self.values | {counter: value}, self.trips | {counter: trips}, self.private)


def _without_remainders(bound: Expr) -> Expr:
    """Each `mod` in it counts as its mean, since it does not grow with its operand."""
    for atom, factor in list(bound.terms.items()):
        if isinstance(atom, Division) and atom.kind == "mod":
            bound += Expr({atom: -factor}, factor * ((atom.divisor or 1) // 2))
    return bound


def _array(buffer: BufferFacts, shape: Sequence[int | None], is_private: bool = False) -> Array:
    extents = tuple([extent or UNKNOWN_TRIPS for extent in shape])
    strides = tuple([prod(extents[axis + 1 :]) for axis in range(len(extents))])
    is_temporary = is_private or not buffer.has_contents
    return Array(extents, strides, buffer.element_bytes or _USUAL_ELEMENT_BYTES, is_temporary)


def _make_private(values: list[_Linear | None], storage: Storage, frame: _Frame) -> None:
    """A private buffer's subscripts follow only the loops inside its own."""
    inner = list(frame.trips)[list(frame.trips).index(storage.counter) + 1 :]
    for position, (axis, value) in enumerate(zip(storage.axes, values)):
        if axis and axis.size == 1:
            values[position] = _Linear()
        elif axis and value:
            slopes = tuple(each for each in value.slopes if each[0] in inner)
            values[position] = value._replace(slopes=slopes)


class _Outliner:
    def __init__(self, scop: Scop, storage: Sequence[Storage] = ()) -> None:
        self.scop, self.storage = scop, storage
        self.arrays = [_array(buffer, buffer.shape or ()) for buffer in scop.buffers]
        for node in scop.nodes:
            if isinstance(node, Statement) and node.role is Role.INIT:
                (reference,) = node.references
                outer = [UNKNOWN_TRIPS] * len(reference.cells)
                array = _array(scop.buffers[reference.buffer], outer)
                self.arrays[reference.buffer] = replace(array, is_register=True)

    def _ends(self, value: _Linear, frame: _Frame) -> tuple[float, float] | None:
        low = high = value.offset
        for atom, slope in value.slopes:
            trips = frame.trips.get(atom)
            ends = self.scop.intervals.get(atom) if trips is None else (0, max(trips - 1, 0))
            if ends is None:
                return None
            low += min(end * slope for end in ends)
            high += max(end * slope for end in ends)
        return low, high

    def _mean(self, value: _Linear, frame: _Frame) -> float | None:
        ends = self._ends(value, frame)
        return sum(ends) / 2 if ends else None

    def _enter(
        self, counter: Atom, lower: Sequence[Expr], upper: Sequence[Expr], step: int, frame: _Frame
    ) -> tuple[Repeat, _Frame]:
        """Returns a loop without its body, and the frame for that."""
        if has_constant_bounds(lower, upper):
            count = most_trips(lower, upper, step, {}) or 0
            value = _Linear(((counter, step),), lower[0].const)
            return Repeat(counter, count, ()), frame.inside(counter, value, count)
        lower, upper = (list(map(_without_remainders, side)) for side in (lower, upper))
        spans = [(frame.linear(high - low), low) for high in upper for low in lower]
        means = [(self._mean(span, frame), span, low) for span, low in spans]
        known = [(mean, span, low) for mean, span, low in means if mean is not None]
        tiles = [each for each in known if not each[1].slopes]
        trips, is_constant, start = UNKNOWN_TRIPS / step, False, _Linear()
        if known:
            mean, span, low = min(tiles or known, key=lambda each: each[0])
            is_constant = len(spans) == 1 and not span.slopes
            trips = max(ceil(mean / step), 0) if tiles else max(mean / step, 0.5)
            if span.irregular and not trips:  # It runs what a division has left over.
                trips, is_constant = _LEFT_OVER_IN_TILE if upper[1:] else _LEFT_OVER, False
            start = frame.linear(low)
            if not tiles:  # A triangle counts as a rectangle of the same area.
                start = _Linear(offset=self._mean(start, frame) or 0)
        bounds = frozenset(a for bound in (*lower, *upper) for a in frame.linear(bound).counters)
        inner = frame.inside(counter, start.plus(_Linear(((counter, 1),)), step), trips)
        return Repeat(counter, trips, (), is_constant, bounds), inner

    def _share(self, constraint: Constraint, frame: _Frame) -> float:
        value = frame.linear(constraint[0])
        ends = None if value.irregular else self._ends(value, frame)
        if ends is None:
            return 0.5
        low, high = ends
        return min(max((1 if constraint[1] else high + 1) / (high - low + 1), 0), 1)

    def _guard(self, constraints: Sequence[Constraint], body: Outline, frame: _Frame) -> Guard:
        counters = frozenset(
            atom for expr, _ in constraints for atom in frame.linear(expr).counters
        )
        return Guard(prod(self._share(each, frame) for each in constraints), counters, body)

    def _arms(self, branch: Branch, arms: Sequence[Outline], frame: _Frame) -> Iterator[Item]:
        if branch.conditions is None:
            yield from (Guard(1 / max(len(arms), 2), frozenset(frame.trips), arm) for arm in arms)
        elif arms:
            first = self._guard(branch.conditions[0][0], arms[0], frame)
            yield first
            yield from (Guard(1 - first.share, first.counters, arm) for arm in arms[1:])

    def _cell(self, reference: Reference, frame: _Frame) -> Cell:
        array = self.arrays[reference.buffer]
        rank = len(array.extents)
        # A buffer that a loop allocates has that loop's variables in front of its subscripts.
        exprs = ([None] * rank + list(reference.cells))[len(reference.cells) :]
        values = [frame.linear(expr) if expr else None for expr in exprs]
        if reference.buffer in frame.private:
            storage, array = frame.private[reference.buffer]
            _make_private(values, storage, frame)
        if values and not reference.lanes and None not in values:
            slopes, offsets, irregular = zip(*values)
            return Cell(array, slopes, offsets, (1,) * rank, _REGULAR.union(*irregular))
        return self._wide_cell(reference, array, values, frame)

    def _wide_cell(
        self, reference: Reference, array: Array, values: list[_Linear | None], frame: _Frame
    ) -> Cell:
        """Returns the cells of a vector, or of an access with a subscript that is not known.

        Such a subscript is taken to jump with each loop that the others do not follow.
        """
        slopes, widths, irregular = [], [], frozenset[Atom]()
        followed = {counter for value in values if value for counter in value.counters}
        jumps = tuple((counter, _JUMP) for counter in frame.trips if counter not in followed)
        for value, extent in zip(values, array.extents):
            own = value.slopes if value else jumps
            lanes = [reference.lanes[atom.axis] for atom, _ in own if isinstance(atom, Lane)]
            width = prod(lane.as_constant or extent for lane in lanes)
            widths.append(min(width, extent))
            slopes.append(tuple(each for each in own if not isinstance(each[0], Lane)))
            irregular |= value.irregular if value else frozenset(frame.trips)
        offsets = tuple(value.offset if value else 0 for value in values)
        return Cell(array, tuple(slopes), offsets, tuple(widths), irregular)

    def _statement(self, statement: Statement, frame: _Frame) -> list[Item]:
        number, role = statement.number, statement.role
        if role in _TRANSFERS:
            stored = self._operands(statement.operands[:1], frame) if role in _WRITES else ()
            value, lanes = stored[0] if stored else number, statement.lanes
            return [
                Transfer(value, self._cell(r, frame), r.writes, number, lanes)
                for r in statement.references
            ]
        if role is Role.TERMINATOR:
            return []
        price = FREE if statement.is_free else price_of(statement.operation, role is Role.COMPUTE)
        operands = self._operands(statement.operands, frame)
        price = price._replace(is_associative=price.is_associative or statement.may_reassociate)
        size = statement.lanes * (statement.element_bytes or _USUAL_ELEMENT_BYTES)
        return [Compute(number, operands, statement.operation, price, size)]

    def _operands(self, own: Sequence[Operand], frame: _Frame) -> tuple[Hashable, ...]:
        operands: list[Hashable] = []
        for operand in own:
            if isinstance(operand, Variable):
                operands += frame.linear(operand.expr).counters
            else:
                operands.append(operand.node if isinstance(operand, Result) else operand)
        return tuple(operands)

    def nodes(self, numbers: Sequence[int], frame: _Frame, without: Collection[int]) -> Outline:
        items: list[Item] = []
        for node in [self.scop.nodes[number] for number in numbers if number not in without]:
            if isinstance(node, Statement):
                items += self._statement(node, frame)
            elif isinstance(node, Branch):
                arms = [self.nodes(arm, frame, without) for arm in node.arms]
                items += self._arms(node, arms, frame)
            else:
                step = max(node.step.const, 1)
                loop, inner = self._enter(node.variable, node.lower, node.upper, step, frame)
                if node.carried:
                    items += self.nodes([each.init for each in node.carried], frame, without)
                items.append(loop._replace(body=self.nodes(node.body, inner, without)))
                if node.carried:
                    items += self.nodes([each.result for each in node.carried], frame, without)
        return tuple(items)

    def _with_private_buffers(self, frame: _Frame, counters: Sequence[Variable]) -> _Frame:
        for storage in self.storage:
            if storage.counter in counters and storage.buffer not in frame.private:
                buffer = self.scop.buffers[storage.buffer]
                shape = [a.size if a else old for a, old in zip(storage.axes, buffer.shape or ())]
                private = {storage.buffer: (storage, _array(buffer, shape, is_private=True))}
                trips = frame.trips | {storage.counter: frame.trips.get(storage.counter, 1)}
                frame = _Frame(frame.values, trips, frame.private | private)
        return frame

    def _for(self, item: For, frame: _Frame) -> Repeat:
        counter, found = item.place.band.counter, item.range
        lower, upper = (
            [bound if isinstance(bound, Expr) else bound.options[0] for bound in side]
            for side in (found.lower, found.upper)
        )
        loop, inner = self._enter(counter, lower, upper, found.step, frame)
        return loop._replace(
            body=self.code(item.body, self._with_private_buffers(inner, [counter]))
        )

    def code(self, code: Sequence[Code], frame: _Frame) -> Outline:
        items: list[Item] = []
        for item in code:
            if isinstance(item, Emit):
                place = item.place
                inner = self._with_private_buffers(frame, place.counters)
                inner = inner.bound(item.fixed).bound(place.binding)
                items += self.nodes(place.run.nodes, inner, place.run.without)
            elif isinstance(item, If):
                items.append(self._guard(item.constraints, self.code(item.body, frame), frame))
            elif isinstance(item, EmitBranch):
                arms = [self.code(arm, frame) for arm in item.arms]
                items += self._arms(item.place.branch, arms, frame.bound(item.fixed))
            else:
                items.append(self._for(item, frame))
        return tuple(items)


def outline_of(scop: Scop, schedule: Schedule | None = None) -> Outline:
    """Returns the outline of the scop as it stands, or as a schedule would roughly leave it.

    It needs no isl. The loops of the scop keep their `Variable` for a counter.
    """
    outliner, frame = _Outliner(scop), _Frame({}, {}, {})
    if schedule is None:
        return outliner.nodes(scop.roots, frame, ())
    return outliner.code(sketch(scop, schedule), frame)


def outline_after(proven: Proven) -> Outline:
    return _Outliner(proven.scop, proven.change.storage).code(proven.code, _Frame({}, {}, {}))
