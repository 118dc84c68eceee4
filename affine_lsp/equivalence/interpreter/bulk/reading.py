"""Reads a loop, a linalg op or a copy into nodes, with the sizes that a run has reached it with."""

from collections.abc import Iterable, Iterator, Sequence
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
from affine_lsp.equivalence.interpreter.bulk.planning import may_race
from affine_lsp.equivalence.interpreter.control import counted_loop_of
from affine_lsp.equivalence.interpreter.linalg import loop_sizes, operands_of
from affine_lsp.equivalence.interpreter.machine import Machine
from affine_lsp.equivalence.interpreter.memory import Home, View
from affine_lsp.equivalence.interpreter.operations import number_in, operation_of
from affine_lsp.equivalence.interpreter.values import Datum
from affine_lsp.ir.affine import Atom, Expr, Interval, constant, total, variable
from affine_lsp.ir.constants import scalar_of
from affine_lsp.ir.memory.compose import is_affine
from affine_lsp.ir.op_table import INDEX_ARITHMETIC, MAXIMA, MINIMA, Trait, has_trait
from affine_lsp.ir.ops import Block, Computed, Indexing, LoopDim, Op, Value
from affine_lsp.ir.structure.control import ParallelLoop, control_of
from affine_lsp.ir.structure.linalg import (
    ImplicitBody,
    Structured,
    loop_number_of,
    structured_op_of,
)
from affine_lsp.ir.types import INDEX, Type, Vector

_MAX_INDEX = 1 << 60
_MAX_DEPTH = 16
_ENDINGS = ("affine.yield", "scf.yield", "linalg.yield", "scf.reduce", "scf.forall.in_parallel")


@dataclass
class Reader:
    machine: Machine
    constants: dict[Variable, Array] = field(default_factory=dict)
    # These belong to the loops around the next op.
    counters: list[Counter] = field(default_factory=list)
    _exprs: dict[Atom, Expr] = field(default_factory=dict)
    _inside: set[Value] = field(default_factory=set)
    _poisoned: set[Value] = field(default_factory=set)
    _ranges: dict[Atom, Interval] = field(default_factory=dict)
    _linalg_counters: Sequence[Counter] = ()

    def _constant(self, key: Variable, number: Datum, kind: Type | None) -> None:
        if type(number) not in (int, float):
            raise NotInBulk
        self.constants[key] = np.asarray(number, dtype_of(kind))
        if kind == INDEX:
            self._exprs[key] = constant(number)

    def _operand(self, value: Value, kind: Type | None = None) -> Value:
        if value in self._poisoned or isinstance(value.type or kind, Vector):
            raise NotInBulk
        if value not in self._inside and value not in self.constants:
            self._constant(value, self.machine.values[value], value.type or kind)
        return value

    def defined(self, value: Value, kind: Type | None = None) -> Sequence[Variable]:
        """Returns the variables that are to hold a value."""
        return (value,)

    def used(self, value: Value, kind: Type | None = None) -> Sequence[Variable]:
        """Returns the variables that hold an operand."""
        return (self._operand(value, kind),)

    def _expr(self, expr: Expr) -> Expr | None:
        """Rewrites it over the counters, or returns None if it depends on data."""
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
        """Returns None unless the subscripts are linear.

        They must be in bounds in every iteration.
        """
        if not all(isinstance(atom, Counter) for each in subscripts for atom in each.terms):
            return None
        address = total(a * b for a, b in zip(subscripts, view.strides)) + view.base + view.offset
        limits = [*map(range, view.sizes), view.buffer.addresses]
        self._require_inside((*subscripts, address), limits)
        return address

    def _require_inside(self, exprs: Sequence[Expr], limits: Iterable[range]) -> None:
        for expr, allowed in zip(exprs, limits):
            ends = expr.interval(self._ranges)
            if ends is None or not all(end in allowed for end in ends):
                raise NotInBulk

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
        elif kind == INDEX and (op.name in MINIMA or op.name in MAXIMA):
            exprs = op.data.exprs if isinstance(op.data, Computed) else [v.expr for v in operands]
            expr = self._extreme(exprs, 1 if op.name in MINIMA else -1)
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

    def _extreme(self, exprs: Sequence[Expr], sign: int) -> Expr | None:
        """Returns the one that is always the least for a sign of 1, or the greatest for -1."""
        known = list(filter(None, map(self._expr, exprs)))
        for expr in known if len(known) == len(exprs) else ():
            margins = (((other - expr) * sign).interval(self._ranges) for other in known)
            if all(margin and margin[0] >= 0 for margin in margins):
                return expr
        return None

    def nodes_of(self, op: Op) -> list[Node]:
        if op.name in ("affine.for", "scf.for"):
            return self._loop(op)
        if has_trait(op, Trait.CONCURRENT):
            return self._parallel(op)
        if op.name in ("affine.load", "affine.store", "memref.load", "memref.store"):
            if not isinstance(op.data, Indexing):
                raise NotInBulk
            return self._access(op, op.data)
        if has_trait(op, Trait.UNDEFINED):  # Only a transfer's padding may use it.
            self._poisoned.update(op.results)
            return []
        if meaning := structured_op_of(op):
            return self._structured(op, meaning)
        if op.name == "memref.copy" and op.is_modelled:
            return self._copy(op)
        if not op.is_modelled or len(op.results) != 1 or op.regions:
            raise NotInBulk
        return self._scalar_op(op)

    def _block(self, block: Block) -> tuple[list[Node], list[Variable]]:
        """Gives its nodes, and the variables that it hands on."""
        nodes: list[Node] = []
        self._inside.update(block.arguments)
        for op in block.ops:
            self.machine.charge(8)
            if op.name in _ENDINGS:
                return nodes, [key for use in op.uses for key in self.used(use.value, use.type)]
            self._inside.update(op.results)
            nodes += self.nodes_of(op)
        return nodes, []

    def _enter(self, values: range, value: Value | None = None) -> Counter:
        if not values or len(self.counters) >= _MAX_DEPTH:
            raise NotInBulk
        counter = Counter(len(self.counters), values, value)
        self.counters.append(counter)
        self._ranges[counter] = (0, len(values) - 1)
        return counter

    def _enter_dim(self, dim: LoopDim) -> Index:
        """Enters a loop with a fixed number of trips, whose start may move as a tile's does."""
        lower, upper = self._extreme(dim.lower, -1), self._extreme(dim.upper, 1)
        step = (self._expr(dim.step) or constant(0)).as_constant or 0
        if not lower or not upper or (upper - lower).terms or step <= 0:
            raise NotInBulk
        if dim.variable.type != INDEX:
            raise NotInBulk
        values = range(lower.const, upper.const, step)
        counter = self._enter(values, None if lower.terms else dim.variable)
        return self._index(dim.variable, lower + variable(counter) * step * (len(values) > 1))

    def _loop(self, op: Op) -> list[Node]:
        loop = counted_loop_of(op)
        if loop is None or loop.is_unsigned:
            raise NotInBulk
        inits = [key for use in loop.inits for key in self.used(use.value, use.type)]
        first = self._enter_dim(loop.dim)
        names = [key for each in op.body.arguments[1:] for key in self.defined(each)]
        body, yielded = self._block(op.body)
        results = [key for each in op.results for key in self.defined(each)]
        carried = [(op, number) for number in range(len(names))]
        if len(inits) != len(names) or len(results) not in (0, len(names)):
            raise NotInBulk
        nodes = [first, *map(Move, names, carried), *body, *map(Move, carried, yielded)]
        repeated = Loop(self.counters.pop(), nodes)
        return [*map(Move, carried, inits), repeated, *map(Move, results, carried)]

    def _parallel(self, op: Op) -> list[Node]:
        """A loop that may have a race is left to the plain interpreter, which watches for that."""
        loop = control_of(op)
        if not isinstance(loop, ParallelLoop) or loop.combiners:
            raise NotInBulk
        firsts = [self._enter_dim(dim) for dim in loop.dims]
        nodes, _ = self._block(op.body)
        for first in reversed(firsts):
            repeated = Loop(self.counters.pop(), [first, *nodes])
            if may_race(repeated):
                raise NotInBulk
            nodes = [repeated]
        return nodes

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

    def _structured(self, op: Op, meaning: Structured) -> list[Node]:
        if any(use.value in self._inside for use in meaning.operands):
            raise NotInBulk
        depth = len(self.counters)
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
            body, yielded = self._block(meaning.body)
            nodes += body
        else:
            nodes += self._implicit(op, meaning.body, keys)
            yielded = [keys[meaning.body.result]]
        outputs = zip(yielded, operands[meaning.inputs :], meaning.maps[meaning.inputs :])
        nodes += [self._store(key, self._view(v, True), m.apply(point)) for key, v, m in outputs]
        return self._nest(depth, nodes)

    def _copy(self, op: Op) -> list[Node]:
        if any(use.value in self._inside for use in op.uses):
            raise NotInBulk
        source, target = (self.machine.values[use.value] for use in op.uses)
        source, target = self._view(source, False), self._view(target, True)
        if source.sizes != target.sizes or source.buffer is target.buffer:
            raise NotInBulk
        point = [variable(self._enter(range(size))) for size in source.sizes]
        nodes = [*self._load(op, source, point, op), self._store(op, target, point)]
        return self._nest(len(self.counters) - len(point), nodes)
