"""Ties a scop to the ops, accesses and values that its positions stand for."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from operator import itemgetter

from affine_lsp.ir.affine import Atom, Expr
from affine_lsp.ir.memory import buffers as memory
from affine_lsp.ir.memory.access import Access
from affine_lsp.ir.memory.assumptions import NO_ASSUMPTIONS, Assumptions, assumptions_between
from affine_lsp.ir.ops import Op, Value
from affine_lsp.polyhedral.model.events import Site
from affine_lsp.polyhedral.scop import (
    Role,
    Scop,
    Statement,
    Variable,
)


@dataclass(frozen=True, eq=False)
class ScopRegion:
    """A region is a scop together with the ops that it was read from."""

    scop: Scop
    ops: tuple[Op, ...]  # Each node has one. The statements of `iter_args` have their loop.
    accesses: dict[Site, Access]
    buffers: tuple[memory.Buffer | Value, ...]  # A value is one of a loop's `iter_args`.
    atoms: dict[Atom, Atom]  # It gives what each variable and parameter stands for.
    names: dict[Atom, Value]  # New text can name the parameters by these values.
    outside: tuple[Value, ...]
    mentioned: tuple[Expr | None, ...] = ()  # The values of `Surroundings.mentioned`, in the scop.

    @property
    def roots(self) -> list[Op]:
        return [self.ops[root] for root in self.scop.roots]

    @cached_property
    def numbers(self) -> dict[Op, int]:
        """Gives each op its node, which for a loop is that of its first variable."""
        pseudo = (Role.INIT, Role.ARGUMENT, Role.UPDATE, Role.RESULT)
        nodes = (n for n in self.scop.nodes if not (isinstance(n, Statement) and n.role in pseudo))
        return {self.ops[node.number]: node.number for node in reversed(list(nodes))}

    def induction_variable(self, loop: int) -> Value:
        value = self.atoms[Variable(loop)]
        assert isinstance(value, Value)
        return value

    def memory_buffer(self, number: int) -> memory.Buffer:
        buffer = self.buffers[number]
        assert isinstance(buffer, memory.Buffer)
        return buffer


@dataclass(frozen=True, slots=True)
class Surroundings:
    """Holds what is known of the rest of the function. The defaults assume the worst of it."""

    dead: Collection[memory.Buffer] = ()  # Nothing reads what the ops leave in these.
    fresh: Collection[memory.Buffer] = ()  # Nothing has written these before.
    is_passable: bool = True  # `Gap` explains this.
    overwritten: Collection[memory.Buffer] = ()
    mentioned: tuple[Value, ...] = ()  # A step names these indices, whether or not the ops do.


def assumptions_of(region: ScopRegion, distinct: Iterable[tuple[int, int]]) -> Assumptions:
    """Returns what a proof assumes, given the pairs of buffers that it takes to be distinct."""
    # One access speaks for each buffer, and it is a write if there is any.
    accesses: dict[memory.Buffer, Access] = {}
    for access in region.accesses.values():
        if access.writes or access.buffer not in accesses:
            accesses[access.buffer] = access
    parts = []
    for first, pairs in groupby(sorted(distinct), itemgetter(0)):
        others = [accesses[region.memory_buffer(second)] for _, second in pairs]
        parts.append(assumptions_between([accesses[region.memory_buffer(first)]], others))
    parts += [assumptions_between([own], [own]) for own in accesses.values()]
    # Joining the parts one by one would remove duplicates again for each, in quadratic time.
    buffer_pairs = tuple(pair for part in parts for pair in part.distinct)
    injective = tuple(buffer for part in parts for buffer in part.injective)
    return NO_ASSUMPTIONS | Assumptions(buffer_pairs, injective)
