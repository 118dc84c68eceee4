"""Shows two integer reductions equal that take their values in different orders or groups.

A sum is followed back through memory to all the values that it takes in. Those of one version are
then matched one to one with those of the other, by the cells that they read. The same goes for any
other operation that is associative and commutative to the bit.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce

import islpy as isl

from affine_lsp.equivalence.dataflow.flow import Flow
from affine_lsp.equivalence.dataflow.sets import hull_of, resized
from affine_lsp.equivalence.lowering.constants import identity_of
from affine_lsp.equivalence.model.arithmetic import is_associative, is_commutative
from affine_lsp.equivalence.model.piecewise import negation, where_true
from affine_lsp.equivalence.model.relations import function_of, points_of, where
from affine_lsp.equivalence.model.terms import (
    SELECT,
    Apply,
    Builtin,
    Domain,
    Index,
    Operation,
    Read,
    Term,
    Write,
    digest,
    digest_of,
)
from affine_lsp.equivalence.proof.claims import Side
from affine_lsp.equivalence.proof.extremes import as_extreme
from affine_lsp.polyhedral.budget import next_step
from affine_lsp.polyhedral.sets.expressions import IN, OUT

_MAX_NODES = 200
_MAX_ORIGIN_DEPTH = 8
_MAX_COPIES = 6
Node = tuple[Term, Domain]


@dataclass(frozen=True, eq=False)
class _Edge:
    """Each iteration of the parent takes in the child's value at the iteration that it maps to."""

    parent: Node
    child: Node
    function: isl.Map


def _identity(domain: Domain) -> isl.Map:
    return function_of(domain.last(domain.depth), domain.depth).intersect_domain(points_of(domain))


def _children(
    flow: Flow, operation: Operation, node: Node, is_first: bool
) -> Iterator[tuple[Node, isl.Map]]:
    term, domain = node
    if isinstance(term, Read):
        for source in flow.sources(term):
            function = resized(source.function, domain.depth, source.domain.depth)
            yield (source.term, source.domain), function.intersect_domain(points_of(domain))
    elif not isinstance(term := as_extreme(term), Apply):
        return
    elif term.operation.name == SELECT and isinstance(term.operands[0], Index):
        cases = where_true(term.operands[0].expr)
        for arm, own in zip(term.operands[1:], (cases, negation(cases))):
            yield (arm, domain), _identity(domain).intersect_domain(where(points_of(domain), own))
    elif (term.operation.name, term.operation.type) == (operation.name, operation.type):
        flags = dict(term.operation.flags).keys()
        if flags <= ({"overflow"} if is_first else set()):
            yield from (((operand, domain), _identity(domain)) for operand in term.operands)


class _Summands:
    """Has, for each leaf, the iterations that the root takes in, by the root's own iteration.

    With an `accumulator`, the write that stores the root, a read of any other cell is a leaf.
    """

    def __init__(
        self,
        flow: Flow,
        operation: Operation,
        root: Node,
        start: isl.Map,
        is_first: bool,
        accumulator: Write | None,
    ) -> None:
        self.root, self.start = root, start
        self.edges = defaultdict[Node, list[_Edge]](list)  # They are listed under their parents.
        self.reached = {root: start}
        pending, expanded = [root], set[Node]()
        while pending and len(self.reached) <= _MAX_NODES:
            node = pending.pop()
            if node not in expanded:
                expanded.add(node)
                is_leaf = accumulator and self._reads_other_cell(flow, node, accumulator)
                children = () if is_leaf else _children(flow, operation, node, is_first)
                self.edges[node] = [_Edge(node, child, function) for child, function in children]
            pending += [edge.child for edge in self.edges[node] if self._extend(edge)]
        self.is_complete = not pending

    def _reads_other_cell(self, flow: Flow, node: Node, accumulator: Write) -> bool:
        read, domain = node
        if not isinstance(read, Read):
            return False
        own = self.start.apply_range(function_of(accumulator.cells, self.root[1].depth))
        for source in flow.sources(read):
            if source.write and source.write.buffer is accumulator.buffer:
                cells = source.function.apply_range(flow.timed(source.write).relation)
                seen = self.reached[node].apply_range(resized(cells, domain.depth, own.dim(OUT)))
                if not seen.is_subset(own):
                    return True
        return False

    def _extend(self, edge: _Edge) -> bool:
        """Returns whether more of the child is reached now. A recurrence is widened."""
        new, known = (
            self.reached[edge.parent].apply_range(edge.function),
            self.reached.get(edge.child),
        )
        next_step()
        if new.is_empty() or (known is not None and new.is_subset(known)):
            return False
        if known is not None:
            new = (new | known).coalesce()
            if isinstance(edge.parent[0], Read) and self._is_recurrent(edge):
                new = hull_of(new).intersect_domain(self.start.domain())
                new = new.intersect_range(points_of(edge.child[1]))
        self.reached[edge.child] = new
        return True

    def _is_recurrent(self, edge: _Edge) -> bool:
        """Tells whether the child leads back to the parent."""
        pending, seen = [edge.child], {edge.child}
        while pending:
            for each in self.edges.get(pending.pop(), ()):
                if each.child == edge.parent:
                    return True
                if each.child not in seen:
                    seen.add(each.child)
                    pending.append(each.child)
        return False

    def is_exact(self) -> bool:
        """Tells whether each iteration that was found is taken in, and only once.

        Since every edge leads back in time, it is enough that each has exactly one parent.
        """
        same_root = self.start.domain().identity()
        arrivals = defaultdict[Node, list[isl.Map]](list, {self.root: [self.start]})
        for node, reached in self.reached.items():
            for edge in self.edges[node]:
                step = same_root.product(edge.function).intersect_domain(reached.wrap())
                if not step.is_injective():
                    return False
                arrivals[edge.child].append(reached.apply_range(edge.function))
                next_step()
        for node, reached in self.reached.items():
            covered = isl.Map.empty(reached.get_space())
            for arrival in arrivals[node]:
                if not arrival.is_disjoint(covered):
                    return False
                covered |= arrival
                next_step()
            if not covered.is_equal(reached):
                return False
        return self.is_complete

    def leaves(self, neutral: Term | None) -> dict[Node, isl.Map]:
        label = neutral and digest_of(neutral)
        ends = (node for node in self.reached if not self.edges[node])
        return {
            node: self.reached[node] for node in ends if not label or digest_of(node[0]) != label
        }


def _tagged(function: isl.Map, tag: object) -> isl.UnionMap:
    return isl.UnionMap.from_map(function.set_tuple_name(OUT, f"t{digest(repr(tag))}"))


def _origins(
    flow: Flow,
    node: Node,
    is_mirrored: bool,
    fuel: int = _MAX_ORIGIN_DEPTH,
    copies: int = _MAX_COPIES,
) -> isl.UnionMap:
    """Maps each iteration of a term to the cells and the indices that it is computed from.

    It looks through `fuel` operations, and then through so many copies, which may form a cycle.
    """
    term, domain = node
    if isinstance(term, Index):
        return _tagged(function_of((term.expr,), domain.depth), "index")
    if isinstance(term, Read):
        origins = isl.UnionMap.empty(points_of(domain).get_space().params())
        for source in flow.sources(term):
            if source.write and not (copies and isinstance(source.term, Read | Index)):
                cells = source.write.cells[source.write.buffer.depth :]
                inner = _tagged(function_of(cells, source.domain.depth), "cell")
            else:
                inner = _origins(flow, (source.term, source.domain), is_mirrored, 0, copies - 1)
            function = resized(source.function, domain.depth, source.domain.depth)
            origins = origins.union(isl.UnionMap.from_map(function).apply_range(inner))
        return origins
    origins = _tagged(
        function_of((), domain.depth),
        digest_of(term) if not isinstance(term, Apply) else term.operation.attributes,
    )
    if not isinstance(term, Apply) or not (fuel or term.operation.name == Builtin.INITIAL):
        return origins
    if term.operation.name == SELECT and isinstance(term.operands[0], Index):
        arms = _children(flow, term.operation, node, True)
        parts = (
            isl.UnionMap.from_map(f).apply_range(_origins(flow, arm, is_mirrored, fuel))
            for arm, f in arms
        )
        return reduce(isl.UnionMap.union, parts)
    operands = (
        term.operands[::-1] if is_mirrored and is_commutative(term.operation) else term.operands
    )
    for operand in operands:
        origins = origins.range_product(
            _origins(flow, (operand, domain), is_mirrored, max(fuel - 1, 0))
        )
    next_step()
    return origins


def _matched(
    flows: tuple[Flow, Flow], leaves: list[dict[Node, isl.Map]], is_mirrored: bool
) -> list[tuple[Side, Side, isl.Map]] | None:
    """The maps of the leaves start from a pair of iterations of the two roots."""
    origins = [
        {node: _origins(flow, node, is_mirrored and flow is flows[1]) for node in own}
        for flow, own in zip(flows, leaves)
    ]
    found, covered = (
        [],
        [{node: isl.Set.empty(m.wrap().get_space()) for node, m in own.items()} for own in leaves],
    )
    for left, lefts in leaves[0].items():
        for right, rights in leaves[1].items():
            alike = origins[0][left].apply_range(origins[1][right].reverse())
            alike_map = alike.extract_map(
                lefts.reverse().apply_range(rights).get_space().align_params(alike.get_space())
            )
            matches = lefts.domain().identity().product(alike_map)
            matches = matches.intersect_domain(lefts.wrap()).intersect_range(rights.wrap())
            next_step()
            if matches.is_empty():
                continue
            is_new = matches.domain().is_disjoint(covered[0][left]) and matches.range().is_disjoint(
                covered[1][right]
            )
            if not is_new or not matches.is_bijective():
                return None
            covered[0][left] |= matches.domain()
            covered[1][right] |= matches.range()
            found.append((Side(*left), Side(*right), matches.factor_range()))
    is_total = all(
        own[node].wrap().is_subset(done[node]) for own, done in zip(leaves, covered) for node in own
    )
    return found if is_total else None


def _leaves(
    flows: tuple[Flow, Flow], operation: Operation, roots: tuple[Side, Side], pairs: isl.Map
) -> list[dict[Node, isl.Map]] | None:
    """A table whose cells take in one another has no tree of terms, but each of its cells has."""
    starts = pairs.domain_map().flatten_domain(), pairs.range_map().flatten_domain()
    neutral = identity_of(operation.name, operation.type)
    for stays_in_cell in (False, True):
        leaves = []
        for flow, root, start in zip(flows, roots, starts):
            is_stored = stays_in_cell and root.write and root.write.domain is root.domain
            node, accumulator = (root.term, root.domain), root.write if is_stored else None
            summands = _Summands(flow, operation, node, start, flow is flows[0], accumulator)
            if not summands.is_exact():
                break
            leaves.append(summands.leaves(neutral))
        else:
            return leaves
    return None


def summands_to_match(
    flows: tuple[Flow, Flow], roots: tuple[Side, Side], pairs: isl.Map
) -> list[tuple[Side, Side, isl.Map]] | None:
    """Returns claims that imply the equality of two reductions, if it finds any."""
    terms = (as_extreme(root.term) for root in roots)
    tops = (term.operation for term in terms if isinstance(term, Apply))
    operation = next(
        (o for o in (Operation(t.name, t.type) for t in tops) if is_associative(o)), None
    )
    if operation is None or [pairs.dim(IN), pairs.dim(OUT)] != [r.domain.depth for r in roots]:
        return None
    leaves = _leaves(flows, operation, roots, pairs)
    if leaves is None or all((r.term, r.domain) in own for r, own in zip(roots, leaves)):
        return None
    found = _matched(flows, leaves, is_mirrored=False)
    return _matched(flows, leaves, is_mirrored=True) if found is None else found
