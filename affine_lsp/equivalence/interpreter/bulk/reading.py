"""Reads a loop, a linalg op or a copy into nodes, with the sizes that a run has reached it with."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from affine_lsp.equivalence.interpreter.arithmetic import Operation
from affine_lsp.equivalence.interpreter.bulk.arrays import (
    SELECT,
    Array,
    NotInBulk,
    array_function_of,
    dtype_of,
)
from affine_lsp.equivalence.interpreter.bulk.nodes import (
    Compute,
    Counter,
    Gather,
    Index,
    Load,
    Loop,
    Move,
    Node,
    Store,
    Variable,
)
from affine_lsp.equivalence.interpreter.control import counted_loop_of
from affine_lsp.equivalence.interpreter.linalg import loop_sizes, operands_of
from affine_lsp.equivalence.interpreter.machine import Machine
from affine_lsp.equivalence.interpreter.memory import Home, View
from affine_lsp.equivalence.interpreter.operations import number_in, operation_of
from affine_lsp.equivalence.interpreter.values import Datum
from affine_lsp.ir.affine import Atom, Expr, Interval, constant, total, variable
from affine_lsp.ir.constants import scalar_of
from affine_lsp.ir.memory.compose import is_affine
from affine_lsp.ir.op_table import INDEX_ARITHMETIC
from affine_lsp.ir.ops import Block, Computed, Indexing, Op, Value
from affine_lsp.ir.structure.linalg import ImplicitBody, Structured, loop_number_of
from affine_lsp.ir.types import INDEX, Type

_MAX_INDEX = 1 << 60
_MAX_DEPTH = 16


@dataclass
class Reader:
    machine: Machine
    constants: dict[Variable, Array] = field(default_factory=dict)
    counters: list[Counter] = field(default_factory=list)  # of the loops around the next op
    _exprs: dict[Atom, Expr] = field(default_factory=dict)
    _inside: set[Value] = field(default_factory=set)
    _ranges: dict[Atom, Interval] = field(default_factory=dict)
    _linalg_counters: Sequence[Counter] = ()

    def _constant(self, key: Variable, number: Datum, kind: Type | None) -> None:
        if type(number) not in (int, float):
            raise NotInBulk
        self.constants[key] = np.asarray(number, dtype_of(kind))
        if kind == INDEX:
            self._exprs[key] = constant(number)

    def _operand(self, value: Value, kind: Type | None = None) -> Value:
        if value not in self._inside and value not in self.constants:
            self._constant(value, self.machine.values[value], value.type or kind)
        return value

    def _expr(self, expr: Expr) -> Expr | None:
        """Over the counters. None if it depends on data."""
        atoms = [self._operand(atom, INDEX) for atom in expr.variables() if isinstance(atom, Value)]
        if not all(atom in self._exprs for atom in atoms):
            return None
        known = expr.substitute(self._exprs.get)
        ends = known.interval(self._ranges) if is_affine(known) else None
        return known if ends and max(map(abs, ends)) < _MAX_INDEX else None

    def _index(self, value: Value, expr: Expr) -> Index:
        self._inside.add(value)
        self._exprs[value] = expr
        return Index(value, expr)

    def _view(self, view: Datum, is_stored: bool) -> View:
        if type(view) is not View or view.layout or view.scale != 1 or view.buffer.ending:
            raise NotInBulk
        if view.element != view.buffer.element or (is_stored and view.buffer.home is Home.CONSTANT):
            raise NotInBulk
        return view

    def _address(self, view: View, subscripts: Sequence[Expr]) -> Expr | None:
        """None unless the subscripts are linear. They must be in bounds in every iteration."""
        if not all(isinstance(atom, Counter) for each in subscripts for atom in each.terms):
            return None
        address = total(a * b for a, b in zip(subscripts, view.strides)) + view.base + view.offset
        limits = [*map(range, view.sizes), view.buffer.addresses]
        for expr, allowed in zip((*subscripts, address), limits):
            if not all(end in allowed for end in expr.interval(self._ranges) or [None]):
                raise NotInBulk
        return address

    def _load(self, target: Variable, view: View, subscripts: Sequence[Expr], op: Op) -> list[Node]:
        if (address := self._address(view, subscripts)) is not None:
            return [Load(target, view, address, op)]
        keys = tuple((target, axis) for axis in range(len(subscripts)))
        return [*map(Index, keys, subscripts), Gather(target, view, keys, op)]

    def _store(self, source: Variable, view: View, subscripts: Sequence[Expr]) -> Store:
        if (address := self._address(view, subscripts)) is None:
            raise NotInBulk
        return Store(source, view, address)

    def _access(self, op: Op, data: Indexing) -> list[Node]:
        reference, is_store = data.references[0], op.name.endswith("store")
        if reference.memref.value in self._inside or not (is_store or op.results):
            raise NotInBulk
        view = self._view(self.machine.values[reference.memref.value], is_store)
        subscripts = list(filter(None, map(self._expr, reference.exprs)))
        is_static = len(subscripts) == len(reference.exprs)
        if is_store and is_static:
            return [self._store(self._operand(op.uses[0].value, view.element), view, subscripts)]
        if is_static:
            return self._load(op.results[0], view, subscripts, op)
        if is_store or op.name != "memref.load":
            raise NotInBulk
        return [Gather(op.results[0], view, tuple(use.value for use in op.uses[1:]), op)]

    def _scalar_op(self, op: Op) -> list[Node]:
        (result,), kind = op.results, op.result_types[0]
        if op.name == "arith.constant":
            self._constant(result, number_in(scalar_of(op)), kind)
            return []
        if (number := loop_number_of(op)) is not None:
            return [self._index(result, variable(self._linalg_counters[number]))]
        operands = tuple(self._operand(use.value, use.type) for use in op.uses)
        expr = None
        if op.name == "affine.apply" and isinstance(op.data, Computed):
            expr = self._expr(op.data.exprs[0])
        elif (
            op.name in INDEX_ARITHMETIC
            and kind == INDEX
            and "nuw" not in op.flags.get("overflow", "")
        ):
            expr = self._expr(INDEX_ARITHMETIC[op.name](operands[0].expr, operands[1].expr))
        if expr is not None:
            return [self._index(result, expr)]
        if op.name == "arith.select":
            dtype_of(kind)
            return [Compute(result, SELECT, operands)]
        if (found := operation_of(op)) is None or found[1] is not None:
            raise NotInBulk
        return [self._compute(result, found[0], operands)]

    def _compute(
        self, target: Variable, operation: Operation, operands: tuple[Variable, ...]
    ) -> Node:
        self.machine.has_loose_ops |= operation.is_loose
        return Compute(target, array_function_of(operation, len(operands)), operands)

    def _block(self, block: Block) -> tuple[list[Node], list[Value]]:
        """Gives its nodes, and the values that it hands on."""
        nodes: list[Node] = []
        self._inside.update(block.arguments)
        for op in block.ops:
            self.machine.charge(8)
            if op.name in ("affine.yield", "scf.yield", "linalg.yield"):
                return nodes, [self._operand(use.value, use.type) for use in op.uses]
            self._inside.update(op.results)
            if op.name in ("affine.for", "scf.for"):
                nodes += self.loop(op)
            elif op.name in ("affine.load", "affine.store", "memref.load", "memref.store"):
                if not isinstance(op.data, Indexing):
                    raise NotInBulk
                nodes += self._access(op, op.data)
            elif op.is_modelled and len(op.results) == 1 and not op.regions:
                nodes += self._scalar_op(op)
            else:
                raise NotInBulk
        return nodes, []

    def _enter(self, values: range, value: Value | None = None) -> Counter:
        if not values or len(self.counters) >= _MAX_DEPTH:
            raise NotInBulk
        counter = Counter(len(self.counters), values, value)
        self.counters.append(counter)
        self._ranges[counter] = (0, len(values) - 1)
        return counter

    def loop(self, op: Op) -> list[Node]:
        loop = counted_loop_of(op)
        if loop is None or loop.is_unsigned or loop.dim.variable.type != INDEX:
            raise NotInBulk
        dim = loop.dim
        bounds = [self._expr(each) for each in (*dim.lower, *dim.upper, dim.step)]
        *ends, step = numbers = [each.const for each in bounds if each and not each.terms] or [0]
        if len(numbers) < len(bounds) or step <= 0:
            raise NotInBulk
        values = range(max(ends[: len(dim.lower)]), min(ends[len(dim.lower) :]), step)
        counter, names = self._enter(values, dim.variable), op.body.arguments[1:]
        moving = variable(counter) * step if len(values) > 1 else constant(0)
        first = self._index(dim.variable, moving + values.start)
        body, yielded = self._block(op.body)
        self.counters.pop()
        carried = [(op, number) for number in range(len(names))]
        inits = [self._operand(use.value, use.type) for use in loop.inits]
        nodes = [first, *map(Move, names, carried), *body, *map(Move, carried, yielded)]
        return [*map(Move, carried, inits), Loop(counter, nodes), *map(Move, op.results, carried)]

    def _nest(self, depth: int, nodes: list[Node]) -> list[Node]:
        while len(self.counters) > depth:
            nodes = [Loop(self.counters.pop(), nodes)]
        return nodes

    def _implicit(self, op: Op, body: ImplicitBody, keys: list[Variable]) -> Iterator[Node]:
        for each in body.ops:
            operands = tuple(keys[number] for number in each.operands)
            keys.append((op, len(keys)))
            yield self._compute(
                keys[-1], Operation(each.name, each.type, each.operand_type), operands
            )

    def structured(self, op: Op, meaning: Structured) -> list[Node]:
        operands = operands_of(self.machine, meaning)
        sizes = loop_sizes(self.machine, meaning, operands)
        self._linalg_counters = [self._enter(range(size)) for size in sizes]
        point = [variable(c) if len(c.values) > 1 else constant(0) for c in self._linalg_counters]
        keys: list[Variable] = [(op, number) for number in range(len(operands))]
        if isinstance(meaning.body, Block):
            keys[: len(meaning.body.arguments)] = meaning.body.arguments
        nodes: list[Node] = []
        for key, operand, kind, affine in zip(keys, operands, meaning.types, meaning.maps):
            if type(operand) is View:
                nodes += self._load(key, self._view(operand, False), affine.apply(point), op)
            else:
                self._constant(key, operand, kind)
        if isinstance(meaning.body, Block):
            body, results = self._block(meaning.body)
            nodes += body
            yielded: Sequence[Variable] = results
        else:
            nodes += self._implicit(op, meaning.body, keys)
            yielded = [keys[meaning.body.result]]
        outputs = zip(yielded, operands[meaning.inputs :], meaning.maps[meaning.inputs :])
        nodes += [self._store(key, self._view(v, True), m.apply(point)) for key, v, m in outputs]
        return self._nest(0, nodes)

    def copy(self, op: Op) -> list[Node]:
        source, target = (self.machine.values[use.value] for use in op.uses)
        source, target = self._view(source, False), self._view(target, True)
        if source.sizes != target.sizes or source.buffer is target.buffer:
            raise NotInBulk
        point = [variable(self._enter(range(size))) for size in source.sizes]
        return self._nest(0, [*self._load(op, source, point, op), self._store(op, target, point)])
