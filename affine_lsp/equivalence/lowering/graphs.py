"""Lowers the blocks of a region, and finds the loops and conditionals among its branches.

A loop may leave only from its first block, as those do that `-convert-scf-to-cf` writes.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from affine_lsp.equivalence.lowering.branches import branched
from affine_lsp.equivalence.lowering.iteration import Recurrences, While, lower_while
from affine_lsp.equivalence.lowering.meanings import Meaning
from affine_lsp.equivalence.lowering.state import Lowering
from affine_lsp.equivalence.model.terms import NotModelled
from affine_lsp.ir.dominance import block_dominates, block_labelled
from affine_lsp.ir.op_table import Trait, has_trait
from affine_lsp.ir.ops import Block, Op, Value

_OTHER_ENDINGS = ("linalg.yield", "scf.reduce", "scf.reduce.return", "scf.forall.in_parallel")


def is_ending(op: Op) -> bool:
    """Tells whether the op does nothing but leave its block."""
    return bool(op.successors) or has_trait(op, Trait.TERMINATOR) or op.name in _OTHER_ENDINGS


def is_bare(ending: Op) -> bool:
    """Tells whether it hands on nothing, neither as an operand nor through the ops in a region."""
    return not (ending.uses or ending.successors or any(block.ops for block in ending.blocks()))


def run_block(state: Lowering, block: Block, arguments: Sequence[Meaning]) -> Op | None:
    """Lowers its ops, and returns the one that ends it, unless that is left implicit."""
    state.bind(block.arguments, arguments)
    for number, op in enumerate(block.ops, 1):
        if is_ending(op):
            # Until 2024 an `scf.reduce` could stand anywhere in its block.
            if not all(is_ending(each) and is_bare(each) for each in block.ops[number:]):
                raise NotModelled(op, "is not the last op of its block")
            return op
        state.lower_op(state, op)
    return None


def handed_on(state: Lowering, ending: Op | None) -> list[Meaning]:
    if ending and ending.opacity:
        raise NotModelled(ending, ending.opacity.reason)
    return [state.meaning(use.value, ending) for use in ending.uses] if ending else []


def lower_region(state: Lowering, entry: Block, arguments: Sequence[Meaning]) -> Sequence[Meaning]:
    """Returns what the region yields or returns."""
    if entry.region.blocks[1:]:
        return _Graph(state, entry).run(entry, arguments, None)
    return handed_on(state, run_block(state, entry, arguments))


@dataclass(frozen=True)
class _Edge:
    target: Block
    values: tuple[Value, ...]


def _edges_of(block: Block) -> list[_Edge]:
    last = block.terminator
    if last is None or not last.successors:
        return []
    edges = []
    for successor in last.successors:
        target = block_labelled(block.region, successor.label)
        if last.name not in ("cf.br", "cf.cond_br") or not last.is_modelled or target is None:
            raise NotModelled(last, "branches in a way that is not modelled")
        edges.append(_Edge(target, tuple(use.value for use in successor.uses or ())))
    return edges


class _Graph:
    def __init__(self, state: Lowering, entry: Block) -> None:
        self.state = state
        self.edges: dict[Block, list[_Edge]] = {}
        self.order = {block: k for k, block in enumerate(self._postorder(entry))}
        self.predecessors = defaultdict[Block, list[Block]](list)
        for block, edges in self.edges.items():
            for edge in edges:
                self.predecessors[edge.target].append(block)
        self.loops = {block: own for block in self.order if (own := self._loop_at(block))}
        # Each block has the next that all its paths reach within one iteration, if there is one.
        self.joins: dict[Block, Block | None] = {}
        for block in self.order:
            self.joins[block] = self._join(block)
        endings = (block.terminator for block in self.order if not self.edges[block])
        self.ending = next(endings, None)

    def _postorder(self, entry: Block) -> list[Block]:
        self.edges[entry] = _edges_of(entry)
        order, path = [], [(entry, iter(self.edges[entry]))]
        while path:
            edge = next(path[-1][1], None)
            if edge is None:
                order.append(path.pop()[0])
            elif edge.target not in self.edges:
                self.edges[edge.target] = _edges_of(edge.target)
                path.append((edge.target, iter(self.edges[edge.target])))
        return order

    def _is_back_edge(self, source: Block, target: Block) -> bool:
        return self.order[target] >= self.order[source]

    def _loop_at(self, header: Block) -> set[Block]:
        """Returns the blocks of the loop that starts here, if one does."""
        pending = [each for each in self.predecessors[header] if self._is_back_edge(each, header)]
        if not pending:
            return set()
        last = header.ops[-1]
        if not all(block_dominates(header, latch) for latch in pending):
            raise NotModelled(last, "is in a cycle that has several entries")
        blocks = {header}
        while pending:
            if (block := pending.pop()) not in blocks:
                blocks.add(block)
                pending += self.predecessors[block]
        exits = [each for each in blocks for edge in self.edges[each] if edge.target not in blocks]
        if exits != [header]:
            raise NotModelled(last, "starts a loop that does not leave from there alone")
        return blocks

    def _join(self, block: Block) -> Block | None:
        inside = self.loops.get(block, ())
        targets = [edge.target for edge in self.edges[block] if edge.target not in inside]
        if not targets or any(self._is_back_edge(block, target) for target in targets):
            return None
        first: Block | None = targets[0]
        second: Block | None = targets[-1]
        while first and second and first is not second:
            if self.order[first] > self.order[second]:
                first = self.joins[first]
            else:
                second = self.joins[second]
        return first and second

    def _arguments(self, edge: _Edge, op: Op) -> list[Meaning]:
        return [self.state.meaning(value, op) for value in edge.values]

    def _follow(self, edge: _Edge, op: Op, stop: Block | None) -> Sequence[Meaning]:
        return self.run(edge.target, self._arguments(edge, op), stop)

    def run(
        self, block: Block, arguments: Sequence[Meaning], stop: Block | None
    ) -> Sequence[Meaning]:
        """Returns the arguments with which it comes to `stop`, or else what leaves the region."""
        state = self.state
        while block is not stop:
            if block in self.loops:
                leaving = self._loop(block, arguments)
                block, arguments = leaving.target, self._arguments(leaving, block.ops[-1])
                continue
            last, edges = run_block(state, block, arguments), self.edges[block]
            if last is None:
                raise NotModelled(block.ops[-1], "ends a block, and is not known to do only that")
            if not edges:
                return handed_on(state, last)
            if not edges[1:]:
                block, arguments = edges[0].target, self._arguments(edges[0], last)
                continue
            end = self.joins[block] or stop
            ends = end.arguments if end else [use.value for use in self._ending(last).uses]
            first, second = (partial(self._follow, edge, last, end) for edge in edges)
            condition, kinds = state.term(last.uses[0].value, last), [each.type for each in ends]
            arguments = branched(state, last, condition, (first, second), kinds)
            if end is None:
                break
            block = end
        return arguments

    def _ending(self, branch: Op) -> Op:
        if self.ending is None:
            raise NotModelled(branch, "is in a region that never ends")
        return self.ending

    def _loop(self, header: Block, arguments: Sequence[Meaning]) -> _Edge:
        """Lowers the loop, and returns the edge by which it leaves."""
        blocks, last, (first, second) = self.loops[header], header.ops[-1], self.edges[header]
        staying, leaving = (first, second) if first.target in blocks else (second, first)
        returns = [edge for each in blocks for edge in self.edges[each] if edge.target is header]
        nexts = {} if returns[1:] else dict(zip(header.arguments, returns[0].values))
        aliases = {}
        if self.predecessors[staying.target] == [header] and staying.target is not header:
            aliases = dict(zip(staying.target.arguments, staying.values))
        recurrences = Recurrences(self.state, last, nexts, lambda v: v.home in blocks, aliases)
        body = partial(self._follow, staying, last, header)
        test, condition = header.ops[:-1], last.uses[0].value
        loop = While(last, header.arguments, test, condition, staying is first, recurrences, body)
        lower_while(self.state, loop, arguments)
        return leaving
