"""Runs a kernel's loops in Python and compares every access with every other."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

from tests.enumeration.expressions import evaluate
from tests.enumeration.model import Access, Alloc, Apply, Guard, Kernel, Loop, Node

_KINDS = {(True, False): "flow", (False, True): "anti", (True, True): "output"}


@dataclass(frozen=True)
class Turn:
    """One iteration of one loop."""

    line: int
    variable: str
    value: int


@dataclass(frozen=True)
class Instance:
    """One execution of a load or a store."""

    time: int
    access: Access
    turns: tuple[Turn, ...]
    indices: tuple[int, ...]
    # A cell is a buffer's name, which allocation of it this is, and the address of two bytes.
    cells: frozenset[tuple[str, int, int]]

    @property
    def iteration(self) -> dict[str, int]:
        return {turn.variable: turn.value for turn in self.turns}


@dataclass(frozen=True, order=True)
class Edge:
    source_line: int
    sink_line: int
    depth: int
    kind: str
    distance: tuple[tuple[int, int], ...]


def instances(kernel: Kernel) -> list[Instance]:
    """In the order of execution, with an affine.parallel taken as a nest of loops."""
    found: list[Instance] = []
    allocations: dict[str, int] = defaultdict(int)

    def touch(access: Access, values: Mapping[str, int], turns: tuple[Turn, ...]) -> None:
        memref, cells = access.memref, set()
        indices = tuple(evaluate(subscript, values) for subscript in access.subscripts)
        for lane in range(access.lanes):
            at = [*indices[:-1], *(last + lane for last in indices[-1:])]
            assert all(0 <= k < extent for k, extent in zip(at, memref.shape)), kernel
            element = memref.offset + sum(k * stride for k, stride in zip(at, memref.strides))
            start = evaluate(memref.base, values) + element * memref.bits // 8
            for byte in range(start, start + memref.bits // 8, 2):
                cells.add((memref.buffer, allocations[memref.buffer], byte))
        found.append(Instance(len(found), access, turns, indices, frozenset(cells)))

    def run(block: Sequence[Node], values: dict[str, int], turns: tuple[Turn, ...]) -> None:
        for node in block:
            match node:
                case Access():
                    touch(node, values, turns)
                case Apply(name, expression):
                    values = values | {name: evaluate(expression, values)}
                case Alloc(name):
                    allocations[name] += 1
                case Guard(constraints, then, otherwise):
                    results = [(evaluate(left, values), relation) for left, relation in constraints]
                    holds = all(n == 0 if relation == "==" else n >= 0 for n, relation in results)
                    run(then if holds else otherwise, values, turns)
                case Loop(line, variable, lower, upper, step, body):
                    start = max(evaluate(bound, values) for bound in lower)
                    stop = min(evaluate(bound, values) for bound in upper)
                    for value in range(start, stop, step):
                        run(body, values | {variable: value}, (*turns, Turn(line, variable, value)))

    run(kernel.body, {}, ())
    return found


def distance(source: Instance, sink: Instance) -> list[int]:
    """One number for each loop that is around both."""
    return [
        later.value - earlier.value
        for earlier, later in zip(source.turns, sink.turns)
        if (earlier.line, earlier.variable) == (later.line, later.variable)
    ]


def depth(differences: Sequence[int]) -> int:
    return next((k for k, difference in enumerate(differences) if difference), len(differences)) + 1


def _conflicts(kernel: Kernel) -> Iterator[tuple[Instance, Instance]]:
    by_cell = defaultdict(list)
    for instance in instances(kernel):
        for cell in instance.cells:
            by_cell[cell].append(instance)
    for visitors in by_cell.values():
        for source, sink in combinations(visitors, 2):
            if source.access.writes or sink.access.writes:
                yield source, sink


def edges(kernel: Kernel) -> list[Edge]:
    distances = defaultdict(set)
    for source, sink in _conflicts(kernel):
        differences = distance(source, sink)
        kind = _KINDS[source.access.writes, sink.access.writes]
        key = source.access.line, sink.access.line, depth(differences), kind
        distances[key].add(tuple(differences))
    return sorted(
        Edge(*key, tuple((min(column), max(column)) for column in zip(*vectors)))
        for key, vectors in distances.items()
    )


def nodes_in(block: Sequence[Node]) -> Iterator[Node]:
    for node in block:
        yield node
        if isinstance(node, Loop):
            yield from nodes_in(node.body)
        elif isinstance(node, Guard):
            yield from nodes_in((*node.then, *node.otherwise))


def parallel_loops(kernel: Kernel) -> dict[int, bool]:
    """For the line of each loop op, whether it has no iter_args and carries no dependence."""
    carriers = set()
    for source, sink in _conflicts(kernel):
        differences = distance(source, sink)
        if any(differences):
            carriers.add(source.turns[depth(differences) - 1].line)
    return {
        node.line: not node.has_iter_args and node.line not in carriers
        for node in nodes_in(kernel.body)
        if isinstance(node, Loop)
    }
