"""Lowers the ops that make memrefs, and those that load and store."""

import math
from functools import partial
from itertools import product

from affine_lsp.equivalence.model.arithmetic import BITCAST, bits_of, is_number
from affine_lsp.equivalence.model.bindings import Bindings, Memref
from affine_lsp.equivalence.model.interface import Interface, check_memref
from affine_lsp.equivalence.model.operations import MAX_LANES, lanes_of, vector_of
from affine_lsp.equivalence.model.program import Misuse, View, axes
from affine_lsp.equivalence.model.terms import (
    Apply,
    Buffer,
    Index,
    NotModelled,
    Operation,
    Term,
)
from affine_lsp.ir.affine import Expr, constant, divide
from affine_lsp.ir.memory.compose import extent_of
from affine_lsp.ir.memory.views import exact_step
from affine_lsp.ir.op_table import Effect, Trait, effect_of, has_trait
from affine_lsp.ir.ops import Allocation, Computed, Indexing, Op
from affine_lsp.ir.types import MemRef, Type, Vector


def _recast(term: Term, source: Type | None, target: Type | None, op: Op) -> Term:
    return term if source == target else Apply(Operation(BITCAST, target, (), source), (term,), op)


class Memrefs:
    def __init__(self, bindings: Bindings, interface: Interface) -> None:
        self._bindings, self._builder, self._interface = bindings, bindings.builder, interface
        # A local pool of bytes is replaced by a buffer of the elements that its first view has.
        self.pools: dict[Buffer, tuple[Buffer, Op]] = {}

    def allocate(self, op: Op, data: Allocation) -> Memref:
        kind, builder = op.results[0].type, self._builder
        if not isinstance(kind, MemRef):
            raise NotModelled(op, "has a type that was not read")
        check_memref(kind, op)
        given = iter(self._bindings.affine([use.value.expr for use in data.sizes], op))
        sizes = tuple(next(given) if size is None else constant(size) for size in kind.shape or ())
        buffer = Buffer(op.results[0].spelling, kind.element, sizes, kind, builder.domain.depth)
        buffer.layout = self._interface.layout_of(kind, op)
        buffer.definition, buffer.guard = op, builder.guard
        builder.require(Misuse.NEGATIVE_SIZE, sizes, op, buffer)
        return Memref.of(View.of(buffer, kind))

    def dimension(self, op: Op) -> Term:
        bindings = self._bindings
        axis = bindings.index(op.data.exprs[0], op) if isinstance(op.data, Computed) else None
        axis = axis or bindings.term(op.uses[-1].value, op)
        number = axis.expr.as_constant if isinstance(axis, Index) else None
        sizes = bindings.view(op.uses[0].value, op).sizes
        if number is None or not 0 <= number < len(sizes):
            raise NotModelled(op, "asks for an axis that is not a constant")
        return Index(sizes[number])

    def _pooled(self, op: Op, parent: View, address: Expr, view: View) -> View:
        pool, element = parent.buffer, view.type.element
        if pool.contents or pool.layout or not parent.is_whole or not is_number(element):
            raise NotModelled(op, "is a view of bytes that are not a local buffer of their own")
        width = constant(element.bytes or 1)
        if pool not in self.pools:
            sizes = (divide("floordiv", pool.sizes[0], width),)
            typed = Buffer(pool.name, element, sizes, view.type, pool.depth)
            typed.definition, typed.guard = pool.definition, pool.guard
            self.pools[pool] = typed, op
        typed = self.pools[pool][0]
        self._builder.require_alive(pool, op)
        if bits_of(typed.element) != bits_of(element) or divide("mod", address, width) != constant(
            0
        ):
            raise NotModelled(op, "differs from another view of its bytes in width or alignment")
        return View(typed, (divide("floordiv", address, width),), view.sizes, view.type)

    def check_pools(self) -> None:
        """At the end: the bytes themselves must not have been used."""
        touched = {access.buffer for access in self._builder.program.accesses}
        for pool, (_, op) in self.pools.items():
            if pool in touched or pool.key:
                raise NotModelled(op, "is a view of bytes that are also used as bytes")

    def view(self, op: Op) -> Memref:
        bindings, value = self._bindings, op.results[0]
        kind, step = value.type, exact_step(value)
        if isinstance(kind, MemRef) and kind.shape is None and has_trait(op, Trait.RENAMING_VIEW):
            return bindings.memref(op.uses[0].value, op)
        if step is None or not isinstance(kind, MemRef):
            raise NotModelled(op, "is a view whose cells cannot be followed")
        extents = [extent_of(value, axis) for axis in range(len(kind.shape or ()))]
        sizes = bindings.affine(extents, op)
        cells = axes(len(sizes)) if step.cells is None else bindings.affine(step.cells, op)
        views = []
        for cases, parent in bindings.memref(step.parent, op).alternatives:
            if has_trait(op, Trait.FROM_BASE) and not parent.is_whole:
                raise NotModelled(op, "reinterprets a part of a buffer")
            view = View(parent.buffer, parent.locate(cells), sizes, kind)
            is_pooled = has_trait(op, Trait.RETYPES)
            views.append((cases, self._pooled(op, parent, cells[0], view) if is_pooled else view))
        return Memref(tuple(views))

    def _places(self, op: Op, exprs: tuple[Expr, ...], shape: tuple[int, ...]) -> list[list[Term]]:
        """The subscripts of each lane."""
        if len(shape) > len(exprs) or math.prod(shape) > MAX_LANES:
            raise NotModelled(
                op, f"moves a vector past the limit of {MAX_LANES} lanes, or the rank"
            )
        padding = (0,) * (len(exprs) - len(shape))
        return [
            [self._bindings.index(expr + shift, op) for expr, shift in zip(exprs, padding + lane)]
            for lane in product(*map(range, shape))
        ]

    def _carried(self, place: list[Term], kind: MemRef) -> list[Term]:
        """A lane that is past the end of a row is in the next row, as in memory."""
        exprs = [each.expr for each in place if isinstance(each, Index)]
        if kind.layout is not None or len(exprs) < len(place):
            return place
        for axis in reversed(range(1, len(exprs))):
            size, ends = (kind.shape or ())[axis], exprs[axis].interval(self._builder.domain.ranges)
            if not size or not ends or ends[1] < size:
                break
            exprs[axis - 1] += divide("floordiv", exprs[axis], constant(size))
            exprs[axis] = divide("mod", exprs[axis], constant(size))
        return list(map(Index, exprs))

    def _load(self, view: View, place: list[Term], op: Op) -> Term:
        loaded = self._builder.load(view, place, op)
        return _recast(loaded, view.buffer.element, view.type.element, op)

    def transfer(self, op: Op, data: Indexing) -> list[Term]:
        reference, bindings = data.references[0], self._bindings
        alternatives = bindings.memref(reference.memref.value, op).alternatives
        is_load, element = effect_of(op) is Effect.LOAD, alternatives[0][1].type.element
        kind = op.result_types[0] if is_load else op.uses[0].type
        vector = kind if isinstance(kind, Vector) and kind != element else None
        if (vector.element if vector else kind) != element:
            raise NotModelled(op, "moves another type than the memref's elements have")
        places = self._places(op, reference.exprs, vector.shape if vector else ())
        if vector and len(vector.shape) == 1:
            places = [self._carried(place, alternatives[0][1].type) for place in places]
        if is_load:
            arms = ([(c, partial(self._load, v, p, op)) for c, v in alternatives] for p in places)
            lanes = [bindings.by_cases(op, element, each) for each in arms]
            return [vector_of(lanes, vector)] if vector else lanes
        stored = bindings.term(op.uses[0].value, op)
        for cases, view in alternatives:
            with self._builder.where(cases):
                for place, lane in zip(places, lanes_of(stored, vector) if vector else [stored]):
                    self._builder.store(
                        view, place, _recast(lane, element, view.buffer.element, op), op
                    )
        return []

    def copy(self, op: Op) -> None:
        source, target = (self._bindings.view(use.value, op) for use in op.uses)
        if source.buffer.element != target.buffer.element:
            raise NotModelled(op, "copies through views that change the type of elements")
        self._builder.copy(source, target, op)
