"""Runs the nodes of a planned nest. Every array has an axis for each depth of loops."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from math import prod

import numpy as np

from affine_lsp.equivalence.interpreter.bulk.arrays import (
    ELEMENTS_PER_WORK,
    Array,
    ArrayCells,
    array_cells,
)
from affine_lsp.equivalence.interpreter.bulk.nodes import (
    Compute,
    Counter,
    Fold,
    Gather,
    Index,
    Load,
    Loop,
    Move,
    Node,
    Store,
    Variable,
    statements_in,
)
from affine_lsp.equivalence.interpreter.expressions import formula_of
from affine_lsp.equivalence.interpreter.machine import Machine
from affine_lsp.equivalence.interpreter.memory import Buffer
from affine_lsp.equivalence.interpreter.stops import Stuck
from affine_lsp.equivalence.interpreter.values import Cell, Step
from affine_lsp.ir.affine import Expr

_Action = Callable[[], None]
_GATHER_COST, _FOLD_COST = 16, 8
_UNWRITTEN = "reads a cell that nothing has written, which a long run does not follow"


def work_of(nodes: Sequence[Node], runs: int = 1, elements: int = 1) -> int:
    """`runs` is how often the nodes are reached, and `elements` for how many iterations in all."""
    work = 0
    for node in nodes:
        if isinstance(node, Loop):
            trips = len(node.counter.values)
            work += work_of(node.nodes, runs * -(-trips // node.width), elements * trips)
        elif isinstance(node, Compute):
            work += runs // 2 + elements * node.function.cost // ELEMENTS_PER_WORK
        elif not isinstance(node, Move):
            cost = {Gather: _GATHER_COST, Fold: _FOLD_COST, Load: 0}.get(type(node), 1)
            work += runs // 2 + elements * cost // ELEMENTS_PER_WORK
    return work


def _depth_of(nodes: Sequence[Node]) -> int:
    return max((1 + _depth_of(node.nodes) for node in nodes if isinstance(node, Loop)), default=0)


@dataclass
class Runner:
    machine: Machine
    nodes: Sequence[Node]
    variables: dict[Variable, Array]
    cells: dict[Buffer, ArrayCells] = field(default_factory=dict)
    stored: set[Buffer] = field(default_factory=set)
    # At each depth, this is the first iteration that is running.
    _starts: list[int] = field(default_factory=list)
    # At each depth, this many iterations are running.
    _widths: list[int] = field(default_factory=list)

    def __post_init__(self) -> None:
        for node in statements_in(self.nodes):
            if isinstance(node, Load | Store | Gather):
                self.cells[node.view.buffer] = array_cells(node.view.buffer, self.machine.charge)
                self.stored |= {node.view.buffer} if isinstance(node, Store) else set()
        depth = max(_depth_of(self.nodes), 1)
        self._starts, self._widths = [0] * depth, [1] * depth

    def _window(self, address: Expr) -> Callable[[Array], Array]:
        """Gives the cells at the address in the iterations that are running, without a copy."""
        starts, widths, factors = self._starts, self._widths, [0] * len(self._starts)
        for counter, factor in address.terms.items():
            assert isinstance(counter, Counter)
            factors[counter.depth] = factor

        def window(array: Array) -> Array:
            size = array.itemsize
            first = address.const + sum([a * b for a, b in zip(starts, factors)])
            shape = [width if factor else 1 for width, factor in zip(widths, factors)]
            return np.ndarray(shape, array.dtype, array, first * size, [f * size for f in factors])

        return window

    def _read_unknown(self, node: Load | Gather) -> None:
        buffer, machine = node.view.buffer, self.machine
        if not self.cells[buffer].has_stand_ins:
            raise Stuck(_UNWRITTEN, node.op)
        machine.unwritten_read = machine.unwritten_read or Step(node.op, cell=Cell(buffer.name))

    def _load(self, node: Load) -> _Action:
        cells, window = self.cells[node.view.buffer], self._window(node.address)
        may_change = node.view.buffer in self.stored

        def load() -> None:
            if cells.is_known is not None and not window(cells.is_known).all():
                self._read_unknown(node)
            array = window(cells.array)
            self.variables[node.target] = array.copy() if may_change else array

        return load

    def _store(self, node: Store) -> _Action:
        cells, window = self.cells[node.view.buffer], self._window(node.address)

        def store() -> None:
            target, array = window(cells.array), self.variables[node.source]
            if array.ndim and array.shape != target.shape:  # Of stores to one cell the last counts.
                array = array[tuple(slice(-size, None) for size in target.shape)]
            target[...] = array
            if cells.is_known is not None:
                window(cells.is_known)[...] = True

        return store

    def _stray(self, node: Gather, subscripts: Sequence[Array], is_stray: Array) -> Exception:
        """Returns the fault of the first iteration that is out of bounds, with its counters."""
        lane = np.unravel_index(np.argmax(is_stray), is_stray.shape)
        stop = node.view.out_of_bounds(tuple(int(each[lane]) for each in subscripts))
        stop.op, stop.iteration, nodes = node.op, self.machine.iteration, self.nodes
        while loops := [n for n in nodes if isinstance(n, Loop) and node in statements_in([n])]:
            counter, nodes = loops[0].counter, loops[0].nodes
            if counter.variable:
                number = counter.values[self._starts[counter.depth] + int(lane[counter.depth])]
                stop.iteration = (stop.iteration, counter.variable, number)
        return stop

    def _gather(self, node: Gather) -> _Action:
        view, cells = node.view, self.cells[node.view.buffer]
        origin = np.full([1] * len(self._widths), view.base + view.offset)

        def gather() -> None:
            given = (self.variables[each] for each in node.subscripts)
            addresses, *subscripts = np.broadcast_arrays(origin, *given)
            for each, size, stride in zip(subscripts, view.sizes, view.strides):
                if (is_stray := (each < 0) | (each >= size)).any():
                    raise self._stray(node, subscripts, is_stray)
                addresses = addresses + each * stride
            if addresses.min() < 0 or addresses.max() >= len(cells.array):
                raise Stuck("reads past the buffer behind its memref")
            if cells.is_known is not None and not cells.is_known[addresses].all():
                self._read_unknown(node)
            self.variables[node.target] = cells.array[addresses]

        return gather

    def _index(self, node: Index) -> _Action:
        formula = formula_of([node.expr])
        counters = {atom for atom in node.expr.variables() if isinstance(atom, Counter)}

        def numbers(depth: int) -> Array:
            shape = [width if axis == depth else 1 for axis, width in enumerate(self._widths)]
            return (self._starts[depth] + np.arange(prod(shape), dtype=np.int64)).reshape(shape)

        def index() -> None:
            (array,) = formula({counter: numbers(counter.depth) for counter in counters})
            self.variables[node.target] = np.asarray(array, np.int64)

        return index

    def _fold(self, node: Fold, depth: int) -> _Action:
        combine, variables = node.function.folds, self.variables
        assert combine

        def fold() -> None:
            total, terms = variables[node.target], variables[node.source]
            shape = [
                self._widths[depth] if axis == depth else 1 for axis in range(len(self._widths))
            ]
            terms = np.broadcast_to(
                terms, np.broadcast_shapes(total.shape, terms.shape, shape)
            ).copy()
            first, last = ((slice(None),) * depth + (end,) for end in (slice(1), slice(-1, None)))
            terms[first] = combine(total, terms[first])
            variables[node.target] = combine.accumulate(terms, depth, terms.dtype, terms)[last]

        return fold

    def _loop(self, node: Loop) -> _Action:
        depth, trips, variables = node.counter.depth, len(node.counter.values), self.variables
        actions = [self._action(each, depth) for each in node.nodes]
        assigned = {each.target for each in statements_in(node.nodes) if isinstance(each, Move)}
        last = (slice(None),) * depth + (slice(-1, None),)

        def loop() -> None:
            for start in range(0, trips, node.width):
                self._starts[depth], self._widths[depth] = start, min(node.width, trips - start)
                for action in actions:
                    action()
            self._starts[depth], self._widths[depth] = 0, 1
            for variable in assigned if node.width > 1 else ():
                if variables[variable].ndim:  # It keeps what the last iteration gave it.
                    variables[variable] = variables[variable][last]

        return loop

    def _action(self, node: Node, depth: int) -> _Action:
        variables = self.variables
        match node:
            case Compute(target, function, operands):
                apply = function.apply
                return lambda: variables.__setitem__(
                    target, apply(*[variables[v] for v in operands])
                )
            case Move(target, source):
                return lambda: variables.__setitem__(target, variables[source])
            case Load():
                return self._load(node)
            case Store():
                return self._store(node)
            case Gather():
                return self._gather(node)
            case Index():
                return self._index(node)
            case Fold():
                return self._fold(node, depth)
            case Loop():
                return self._loop(node)

    def run(self) -> None:
        with np.errstate(all="ignore"):
            for node in self.nodes:
                self._action(node, 0)()
        for buffer in self.stored:
            cells = self.cells[buffer]
            if cells.is_known is not None:
                self.machine.charge(len(cells.is_known) // (16 * ELEMENTS_PER_WORK))
                cells.is_known = None if cells.is_known.all() else cells.is_known
