"""Turns the schedule of one loop into that of its nest, and a derived scop back into a schedule."""

from collections.abc import Sequence

from affine_lsp.ir.affine import Atom, Expr
from affine_lsp.ir.memory.domains import Cases
from affine_lsp.polyhedral.composition.derivation import CopiedNode, Derivation, RebuiltLoop
from affine_lsp.polyhedral.legality.places import substituted
from affine_lsp.polyhedral.schedule import (
    Band,
    Header,
    Run,
    Schedule,
    band,
    run,
    with_carried_values,
)
from affine_lsp.polyhedral.scop import Branch, Loop, Scop


def in_place_of(scop: Scop, loop: Loop, schedule: Schedule) -> Schedule:
    """Returns the schedule of the whole scop in which only the loop has changed.

    All the nodes around it have to be affine loops.
    """

    def among_siblings(block: Sequence[int], number: int, items: Schedule) -> Schedule:
        at = block.index(number)
        return run(block[:at]) + items + run(block[at + 1 :])

    number = loop.number
    for outer in reversed(scop.ancestors(number)):
        assert isinstance(outer, Loop)
        body = among_siblings(outer.body, number, schedule)
        number, schedule = outer.number, with_carried_values(outer, band(outer, body))
    return among_siblings(scop.roots, number, schedule)


class _Reader:
    """Reads a derived scop as a schedule of the original one."""

    def __init__(self, original: Scop, derived: Derivation) -> None:
        self._original, self._derived = original, derived
        loops = (node for node in derived.scop.nodes if isinstance(node, Loop))
        self._counters: dict[Atom, Expr] = {
            loop.variable: derived.counter_of(loop.variable).expr for loop in loops
        }

    def _run(self, origin: CopiedNode, guards: tuple[Cases, ...]) -> Run:
        values = ((each, value.substitute(self._counters.get)) for each, value in origin.binding)
        binding = tuple((each, value) for each, value in values if value != each.expr)
        return Run((origin.node,), binding, guards)

    def _band(self, loop: Loop, origin: RebuiltLoop, guards: tuple[Cases, ...]) -> Band:
        band = Band(origin.counter, self.block(loop.body, guards), (), loop.is_parallel)
        if origin.has_own_header:
            return band
        lower = tuple(bound.substitute(self._counters.get) for bound in loop.lower)
        upper = tuple(bound.substitute(self._counters.get) for bound in loop.upper)
        where = (substituted(loop.cases, self._counters),)
        return band._replace(where=where, header=Header(lower, upper, loop.step.const))

    def _can_join(self, first: Run, second: Run) -> bool:
        """Tells whether two runs can be one, since they follow each other in one block."""
        last, following = first.nodes[-1], second.nodes[0]
        is_alike = (first.binding, first.where) == (second.binding, second.where)
        block_of = self._original.block_of
        return is_alike and last < following and block_of(last) == block_of(following)

    def block(self, numbers: Sequence[int], guards: tuple[Cases, ...]) -> Schedule:
        """Returns the schedule of some derived nodes, which stand under the new `guards`."""
        items = list(Schedule())
        for number in numbers:
            node, origin = self._derived.scop.nodes[number], self._derived.origins[number]
            if isinstance(origin, RebuiltLoop):
                assert isinstance(node, Loop)
                items.append(self._band(node, origin, guards))
            elif origin is None:
                assert isinstance(node, Branch) and node.conditions
                guard = substituted(node.conditions[0], self._counters)
                items += self.block(node.arms[0], (*guards, guard))
            else:
                item = self._run(origin, guards)
                last = items[-1] if items else None
                if isinstance(last, Run) and self._can_join(last, item):
                    items[-1] = last._replace(nodes=last.nodes + item.nodes)
                else:
                    items.append(item)
        return tuple(items)


def schedule_of(original: Scop, derived: Derivation) -> Schedule:
    """Returns the one schedule of `original` that does what all the steps to `derived` do."""
    return _Reader(original, derived).block(derived.scop.roots, ())
