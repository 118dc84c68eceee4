"""Reads nests that hold vectors. Each lane becomes a variable of its own."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from affine_lsp.equivalence.interpreter.arithmetic import Operation
from affine_lsp.equivalence.interpreter.bulk.arrays import SELECT, NotInBulk, dtype_of
from affine_lsp.equivalence.interpreter.bulk.nodes import Compute, Move, Node, Variable
from affine_lsp.equivalence.interpreter.bulk.reading import Reader
from affine_lsp.equivalence.interpreter.memory import Subscripts, lane_count, lane_type
from affine_lsp.equivalence.interpreter.operations import number_in, operation_of
from affine_lsp.equivalence.interpreter.values import lanes_of
from affine_lsp.ir.constants import elements_of
from affine_lsp.ir.ops import Indexing, Op, Subscripted, Value
from affine_lsp.ir.structure.vectors import (
    Rearrangement,
    Reduction,
    SourceLane,
    Transfer,
    positions_in,
    vector_op_of,
)
from affine_lsp.ir.types import Scalar, Type, Vector

_MAX_LANES = 512
_ACCESSES = ("vector.load", "vector.store", "affine.vector_load", "affine.vector_store")


@dataclass
class VectorReader(Reader):
    _lanes: dict[Value, Sequence[Variable]] = field(default_factory=dict)

    def defined(self, value: Value, kind: Type | None = None) -> Sequence[Variable]:
        kind = kind or value.type
        if not isinstance(kind, Vector):
            return (value,)
        if lane_count(kind) > _MAX_LANES:
            raise NotInBulk
        self.machine.charge(lane_count(kind))
        self._lanes[value] = [(value, lane) for lane in range(lane_count(kind))]
        return self._lanes[value]

    def used(self, value: Value, kind: Type | None = None) -> Sequence[Variable]:
        kind = value.type or kind
        if value in self._lanes:
            return self._lanes[value]
        if not isinstance(kind, Vector):
            return super().used(value, kind)
        if value in self._inside:
            raise NotInBulk
        keys = self.defined(value, kind)
        for key, number in zip(keys, lanes_of(self.machine.values[value], len(keys))):
            self._constant(key, number, kind.element)
        return keys

    def _lane(self, lane: SourceLane | None, kind: Type) -> Variable:
        if lane is None:
            raise NotInBulk
        use, number = lane
        return self.used(use.value, use.type or lane_type(kind))[number]

    def _moved(
        self, op: Op, reference: Subscripted, kind: Vector, offsets: Sequence[Subscripts]
    ) -> list[Node]:
        """Reads a load or a store, all of whose lanes have to be in bounds."""
        is_store = op.name.endswith(("store", "write"))
        start = list(filter(None, map(self._expr, reference.exprs)))
        if reference.memref.value in self._inside or len(start) < len(reference.exprs):
            raise NotInBulk
        view = self._view(self.machine.values[reference.memref.value], is_store)
        is_consecutive = "transfer" in op.name or view.strides[-1:] == (1,)
        if view.element != kind.element or not is_consecutive or not (is_store or op.results):
            raise NotInBulk
        places = [[index + shift for index, shift in zip(start, each)] for each in offsets]
        for place in places:  # A lane past the end may be padding, or lie in the next row.
            self._require_inside(place, map(range, view.sizes))
        if is_store:
            stored = self.used(op.uses[0].value, kind)
            return [self._store(key, view, place) for key, place in zip(stored, places)]
        pairs = zip(self.defined(op.results[0], kind), places)
        return [node for key, place in pairs for node in self._load(key, view, place, op)]

    def _consecutive(self, op: Op) -> list[Node]:
        kind = op.result_types[0] if op.result_types else op.uses[0].type
        if not isinstance(op.data, Indexing) or not isinstance(kind, Vector):
            raise NotInBulk
        reference = op.data.references[0]
        if (leading := len(reference.exprs) - len(kind.shape)) < 0:
            raise NotInBulk
        offsets = [(0,) * leading + position for position in positions_in(kind.shape)]
        return self._moved(op, reference, kind, offsets)

    def _reduced(self, op: Op, meaning: Reduction) -> Iterator[Node]:
        kind = lane_type(meaning.type)
        if meaning.mask or not isinstance(kind, Scalar) or not op.results:
            raise NotInBulk
        flags = frozenset([] if meaning.is_exact else ["reassoc"])
        combining = Operation(meaning.combiner, kind, kind, flags=flags)
        product = Operation("arith.mulf" if kind.is_float else "arith.muli", kind, kind)
        totals: list[Variable] = []
        for lane, terms in enumerate(meaning.terms):
            total: Variable | None = None
            if meaning.accumulator:
                total = self._lane((meaning.accumulator, lane), meaning.type)
            elif meaning.starts_at_zero:
                self._constant(total := (op, "zero"), 0.0, kind)
            for number, factors in enumerate(terms):
                term, *others = (self._lane(each, meaning.type) for each in factors)
                if others:
                    yield self._compute((op, lane, number, "term"), product, (term, *others))
                    term = op, lane, number, "term"
                if total is not None:
                    yield self._compute((op, lane, number), combining, (total, term))
                total = term if total is None else (op, lane, number)
            totals.append(total)
        yield from self._giving(op.results[0], meaning.type, totals)

    def _giving(self, result: Value, kind: Type, lanes: Sequence[Variable]) -> list[Node]:
        if not isinstance(kind, Vector):
            return [Move(result, lanes[0])]
        self._lanes[result] = lanes
        return []

    def _lanewise(self, op: Op, kind: Vector) -> list[Node]:
        keys = self.defined(op.results[0], kind)
        if op.name == "arith.constant":
            elements = elements_of(op)
            if (listed := elements.all() if elements else None) is None:
                raise NotInBulk
            for key, element in zip(keys, listed):
                self._constant(key, number_in(element), kind.element)
            return []
        columns = [self.used(use.value, use.type) for use in op.uses]
        rows = zip(keys, zip(*([*own] * (len(keys) // len(own)) for own in columns)))
        if op.name == "arith.select":
            dtype_of(kind.element)
            return [Compute(key, SELECT, operands) for key, operands in rows]
        if (found := operation_of(op)) is None:
            raise NotInBulk
        return [self._compute(key, found[0], operands) for key, operands in rows]

    def nodes_of(self, op: Op) -> list[Node]:
        if op.name in _ACCESSES:
            return self._consecutive(op)
        match meaning := vector_op_of(op):
            case Transfer() if not meaning.mask and not meaning.gathered:
                return self._moved(op, meaning.reference, meaning.type, meaning.offsets)
            case Rearrangement() if len(op.results) == 1:
                lanes = [self._lane(each, meaning.types[0]) for each in meaning.results[0]]
                return self._giving(op.results[0], meaning.types[0], lanes)
            case Reduction():
                return list(self._reduced(op, meaning))
        if op.name.startswith(("arith.", "math.")) and op.is_modelled and len(op.results) == 1:
            found = operation_of(op)
            if found and found[1] is not None and isinstance(shaped := op.uses[0].type, Vector):
                return self._lanewise(op, Vector("", shaped.shape, found[0].type))
            if isinstance(kind := op.result_types[0], Vector):
                return self._lanewise(op, kind)
        return super().nodes_of(op)
