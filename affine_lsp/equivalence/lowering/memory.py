"""Loads and stores through views, and the lifetimes of buffers."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Flag, auto
from functools import partial

from affine_lsp.equivalence.lowering.constants import term_of_element
from affine_lsp.equivalence.lowering.digits import FlatIndices
from affine_lsp.equivalence.lowering.meanings import Lanes
from affine_lsp.equivalence.model.builder import Builder, fixed_sizes
from affine_lsp.equivalence.model.overlaps import Overlaps
from affine_lsp.equivalence.model.piecewise import ALWAYS, conjunction, is_affine, variables_in
from affine_lsp.equivalence.model.program import Misuse, View, inside
from affine_lsp.equivalence.model.terms import (
    Access,
    Apply,
    Buffer,
    Builtin,
    Domain,
    Every,
    Guard,
    NotModelled,
    Operation,
    Term,
    Write,
    indices,
    tuple_of,
)
from affine_lsp.ir.affine import Expr, constant
from affine_lsp.ir.memory.access import Lane
from affine_lsp.ir.op_table import Effect, Trait, effect_of, has_trait
from affine_lsp.ir.ops import Op
from affine_lsp.ir.types import BOOLEAN


class Usage(Flag):
    READ = auto()
    WRITE = auto()
    FREE = auto()
    HAND_ON = auto()  # Unknown code or a caller gets the buffer.


@dataclass(frozen=True)
class Limit:
    """An attribute of a function that is running bars it from using the buffer in these ways."""

    root: Buffer
    barred: Usage
    attribute: str


@dataclass(frozen=True)
class _Mask:
    """The only store to a buffer has put these lanes there, in this domain and under this guard."""

    lanes: Lanes
    domain: Domain
    guard: Guard


def _is_only_store(store: Op, allocation: Op) -> bool:
    """Tells whether all other users of the buffer only load from it."""
    users = [use.op for result in allocation.results for use in result.uses]
    for user in users:
        if user.is_modelled and has_trait(user, Trait.RETYPES):
            users += [use.op for result in user.results for use in result.uses]
        elif user is not store and not (user.is_modelled and effect_of(user) is Effect.LOAD):
            return False
    return store in users


@dataclass
class Memory:
    builder: Builder
    overlaps: Overlaps
    digits: FlatIndices
    unwritten: frozenset[str]  # An earlier reading found that nothing changes these buffers.
    written: set[Buffer] = field(default_factory=set)
    # While a region of an unknown op is read, the cells that it writes are marked in these.
    footprints: list[dict[Buffer, Buffer]] = field(default_factory=list)
    limits: list[Limit] = field(default_factory=list)
    _masks: dict[Buffer, _Mask] = field(default_factory=dict)
    _frees: dict[Buffer, list[Access]] = field(default_factory=lambda: defaultdict(list))

    def add(self, buffer: Buffer) -> Buffer:
        self.overlaps.buffers.append(buffer)
        return buffer

    def is_changed(self, buffer: Buffer) -> bool:
        """Tells whether it may have been written so far."""
        return buffer in self.written or any(
            self.overlaps.may_overlap(buffer, other) for other in self.written
        )

    def limits_on(self, buffer: Buffer) -> list[Limit]:
        """A buffer from unknown code may be any of those that have a limit."""
        return [each for each in self.limits if each.root is buffer.root or buffer.root.is_foreign]

    def heed(self, buffer: Buffer, usage: Usage, op: Op) -> None:
        """Notes it if an attribute bars this usage."""
        for limit in self.limits_on(buffer):
            if usage in limit.barred:
                verb = str(usage.name).lower().replace("_", " ")
                claim = f"the right to {verb} what `{limit.attribute}` covers"
                self.builder.precondition(claim, list(filter(None, [buffer.root.identity])), op)

    # Lifetimes.

    def require_alive(self, buffer: Buffer, op: Op) -> None:
        builder, root = self.builder, buffer.root
        for end in self._frees.get(root, ()):
            cases = ALWAYS
            for domain in end.domain.lineage():
                if domain is root.home:
                    break
                cases = conjunction(cases, domain.cases)
            outer = builder.guard
            builder.guard += tuple(branch for branch in end.guard if branch not in outer)
            builder.forbid(Misuse.AFTER_FREE, cases, op, root.name)
            builder.guard = outer

    def end(self, buffer: Buffer, op: Op) -> None:
        """Notes that the buffer is freed, or that its stack frame ends."""
        builder, root = self.builder, buffer.root
        if builder.domain.depth != root.depth:
            raise NotModelled(op, "frees in a loop what was allocated outside it")
        self.heed(root, Usage.FREE, op)
        end = Access(root, (), builder.domain, builder.guard, builder.next_position(), op)
        self._frees[root].append(end)
        builder.program.frees.append(end)

    # Accesses.

    def check(self, view: View, subscripts: Sequence[Expr], op: Op) -> tuple[Expr, ...]:
        """Returns the cell, and requires it to be in bounds as far as it is affine."""
        builder, buffer = self.builder, view.buffer
        self.require_alive(buffer, op)
        subscripts = [builder.affine(each) or each for each in subscripts]
        located = (self.digits.simplified(each, op) for each in view.locate(subscripts))
        cells = tuple(builder.affine(each) or each for each in located)
        margins = (*inside(subscripts, view.extents), *inside(cells, buffer.sizes))
        builder.require(Misuse.OUT_OF_BOUNDS, list(filter(is_affine, margins)), op, buffer.name)
        if not all(map(is_affine, subscripts)):
            builder.require(Misuse.OUT_OF_BOUNDS, _lost_margins(view, subscripts), op, buffer.name)
        return cells

    def _computed_axes(self, buffer: Buffer, cells: Sequence[Expr]) -> list[int]:
        """Returns the axes along which the cell is not known, or its bounds are not."""
        return [
            axis
            for axis, (cell, size) in enumerate(zip(cells, buffer.sizes))
            if not buffer.has_own_cells or not all(map(is_affine, filter(None, (cell, size))))
        ]

    def _place(self, buffer: Buffer, cells: Sequence[Expr], computed: list[int], op: Op) -> Term:
        """Returns the subscripts along the computed axes, which have to be in bounds."""
        sizes = filter(None, (buffer.sizes[axis] for axis in computed))
        exprs = [*(cells[axis] for axis in computed), *sizes]
        terms = list(map(self.builder.term_of, exprs))
        if buffer.identity and not buffer.has_own_cells:
            terms.append(buffer.identity)
        if all(map(is_affine, exprs)):
            return tuple_of(terms)
        return self.builder.precondition("its subscripts to be in bounds", terms, op)

    def note_mask(self, view: View, lanes: Lanes, op: Op) -> None:
        """Keeps the formula of a mask that `-convert-vector-to-scf` parks in memory of rank 0."""
        builder, allocation = self.builder, view.buffer.definition
        is_mask = lanes.type.element == BOOLEAN and not view.sizes and view.is_whole
        if is_mask and allocation and _is_only_store(op, allocation):
            self._masks[view.buffer] = _Mask(lanes, builder.domain, builder.guard)

    def forget_masks(self) -> None:
        self._masks.clear()

    def mask_in(self, view: View, start: Sequence[Expr]) -> Lanes | None:
        """Returns all lanes of the buffer, if the store of a mask is certain to have run."""
        builder, mask = self.builder, self._masks.get(view.buffer)
        if mask is None or mask.domain not in builder.domain.lineage():
            return None
        is_guarded_alike = builder.guard[: len(mask.guard)] == mask.guard
        return mask.lanes if is_guarded_alike and all(map(is_affine, start)) else None

    def load(self, view: View, subscripts: Sequence[Expr], op: Op) -> Term:
        builder, buffer = self.builder, view.buffer
        cells = self.check(view, subscripts, op)
        self.heed(buffer, Usage.READ, op)
        if known := builder.recent.held(buffer, cells):
            return known
        if computed := self._computed_axes(buffer, cells):
            place = self._place(buffer, cells, computed, op)
            sizes = fixed_sizes(buffer)
            with builder.every_cell([sizes[axis] for axis in computed]) as free:
                value = self._read(buffer, _replaced(cells, computed, free), op)
                candidates = Every(value, builder.domain, len(free))
            term: Term = Apply(Operation(Builtin.LOOKUP, buffer.element), (candidates, place), op)
        else:
            term = self._read(buffer, cells, op)
        builder.recent.hold(buffer, cells, term)
        return term

    def _read(self, buffer: Buffer, cells: tuple[Expr, ...], op: Op) -> Term:
        """Names what the buffer held at first, where it still does, so that can be a parameter."""
        builder = self.builder
        is_untouched = not builder.domain.counters and not self.is_changed(buffer)
        is_unwritten = buffer.is_constant or buffer.key in self.unwritten
        if buffer.contents is None or not (is_untouched or is_unwritten):
            return builder.read(buffer, cells, op)
        if table := builder.program.tables.get(buffer.contents):
            elements, shape = table
            position = constant(0)
            for cell, size in zip(cells, shape):
                position = position * size + cell
            element = elements.splat or (not position.terms and elements.at(position.const))
            if element:
                return term_of_element(element, op)
        return builder.apply(buffer.contents, indices(cells), op)

    def store(self, view: View, subscripts: Sequence[Expr], value: Term, op: Op) -> None:
        builder, buffer = self.builder, view.buffer
        cells = self.check(view, subscripts, op)
        self.heed(buffer, Usage.WRITE, op)
        if buffer.root.is_constant:
            builder.forbid(Misuse.WRITES_CONSTANT, ALWAYS, op, buffer.name)
        if not (computed := self._computed_axes(buffer, cells)):
            self.write(buffer, cells, value, op)
        elif builder.domain.depth > len(builder.domain.counters):
            raise NotModelled(op, "writes several cells whose subscripts depend on data")
        else:
            place = self._place(buffer, cells, computed, op)
            sizes = fixed_sizes(buffer)
            with builder.every_cell([sizes[axis] for axis in computed]) as free:
                each = _replaced(cells, computed, free)
                operands = (builder.read(buffer, each, op), value, place, *indices(free))
                update = Apply(Operation(Builtin.UPDATE, buffer.element), operands, op)
                self.write(buffer, each, update, op)
        builder.recent.hold(buffer, cells, value)

    def is_exact(self, view: View, subscripts: Sequence[Expr]) -> bool:
        """Tells whether it is known which cell the subscripts name."""
        cells = [self.builder.affine(each) or each for each in view.locate(subscripts)]
        return not self._computed_axes(view.buffer, cells)

    def write(self, buffer: Buffer, cells: Sequence[Expr], value: Term, op: Op) -> Write:
        builder = self.builder
        self.written.add(buffer)
        # Where several cells are written at once, they have no subscripts to be told apart by.
        is_single = builder.domain.depth == len(builder.domain.counters)
        cell = tuple(cells) if is_single else ()
        builder.recent.forget(buffer, cell, partial(self.overlaps.may_overlap, buffer))
        for marks in self.footprints:
            if buffer in marks:
                builder.write(marks[buffer], cells, tuple_of([], "written"), op)
        return builder.write(buffer, cells, value, op)

    # Views as wholes.

    def shape(self, view: View) -> Term:
        """Returns which cells of its buffer the view shows."""
        builder = self.builder
        sizes = list(map(builder.term_of, view.sizes))
        if view.is_whole:
            return tuple_of(sizes)
        with builder.every_cell([None] * len(view.extents)) as subscripts:
            cell = tuple_of(map(builder.term_of, view.locate(subscripts)))
            cells = Every(cell, builder.domain, len(subscripts))
        return tuple_of((cells, *sizes))

    def reference(self, view: View) -> Term:
        """Returns all that decides the addresses of the view's elements."""
        assert view.buffer.identity
        return tuple_of((view.buffer.identity, self.shape(view)), repr(view.buffer.element))

    def seen_through(self, view: View, op: Op) -> Term:
        """Returns the sizes and the elements of a view whose cells are exact."""
        builder = self.builder
        with builder.every_cell(view.extents) as subscripts:
            read = builder.read(view.buffer, view.locate(subscripts), op)
            elements = Every(read, builder.domain, len(subscripts))
        return tuple_of((elements, *indices(view.sizes)))

    def require_distinct(self, views: Sequence[View], op: Op) -> None:
        """Notes the promise that the views share no memory."""
        buffers = [view.buffer for view in views]
        if len(set(buffers)) < len(buffers) or any(
            self.overlaps.may_overlap(first, second) for first in buffers for second in buffers
        ):
            references = list(map(self.reference, views))
            self.builder.precondition("its memrefs not to overlap", references, op)


def _lost_margins(view: View, subscripts: Sequence[Expr]) -> tuple[Expr, ...]:
    """Bounds the subscripts that the cell does not show, such as that of an axis of size 1."""
    shown = {atom for cell in view.cells for atom in variables_in(cell)}
    sizes = [None if Lane(axis) in shown else size for axis, size in enumerate(view.extents)]
    return inside(subscripts, sizes)


def _replaced(
    cells: Sequence[Expr], axes: Sequence[int], others: Sequence[Expr]
) -> tuple[Expr, ...]:
    by_axis = dict(zip(axes, others))
    return tuple(by_axis.get(axis, cell) for axis, cell in enumerate(cells))
