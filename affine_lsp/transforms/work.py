"""Estimates how many iterations loops have, and how many ops they execute."""

from collections.abc import Collection, Mapping, Sequence
from math import prod

from affine_lsp.ir.affine import Atom, Expr, Interval
from affine_lsp.ir.memory.control import most_trips
from affine_lsp.ir.memory.domains import domain_of
from affine_lsp.ir.ops import Op
from affine_lsp.polyhedral.scop import Loop, Scop, Statement

UNKNOWN_TRIPS = 1000  # A loop whose length is a symbol is taken to have this many.


def trips_between(
    lower: Sequence[Expr], upper: Sequence[Expr], step: Expr, ranges: Mapping[Atom, Interval]
) -> int:
    """Estimates the iterations in the longest run of a loop with these bounds."""
    count = most_trips(lower, upper, max(step.const, 1), ranges)
    return UNKNOWN_TRIPS if count is None else count


def trips(scop: Scop, loop: Loop) -> int:
    return trips_between(loop.lower, loop.upper, loop.step, scop.intervals)


def runs_of(op: Op) -> int:
    """Estimates how often the loops around the op run it."""
    domain = domain_of(op)
    dims = (level.dim for level in domain.levels)
    return prod(trips_between(dim.lower, dim.upper, dim.step, domain.ranges) for dim in dims)


def run_count(op: Op) -> int:
    """Returns `runs_of`, rounded down to a power of ten, so that like nests share their proofs."""
    return int(10 ** (len(str(runs_of(op))) - 1))


def work(scop: Scop, nodes: Sequence[int], skipped: Collection[int] = ()) -> int:
    """Estimates how many ops one run of the nodes executes."""
    total = 0
    for node in (scop.nodes[number] for number in nodes):
        if isinstance(node, Statement):
            total += not node.is_free and node.number not in skipped
        elif isinstance(node, Loop):
            total += trips(scop, node) * work(scop, node.body, skipped)
        else:
            total += sum(work(scop, arm, skipped) for arm in node.arms)
    return total
