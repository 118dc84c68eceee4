"""Skews an inner loop by the one around it, and finds the skews that let a band be tiled."""

from collections.abc import Sequence
from itertools import product

from affine_lsp.ir.affine import Expr
from affine_lsp.polyhedral.probes import distances_in
from affine_lsp.polyhedral.schedule import Band, Change, Schedule, band, run, with_carried_values
from affine_lsp.polyhedral.scop import Loop, Scop
from affine_lsp.transforms.loops.nesting import (
    NotApplicable,
    body_nodes,
    inner_loops,
    opened,
    root_of,
    runs_of,
)

MAX_FACTOR = 4


def _skewed(loop: Loop, shift: Expr) -> Schedule:
    counter = loop.variable.derived("skewed")
    body = run(loop.body, {loop.variable: counter.expr - shift})
    return with_carried_values(loop, (Band(counter, body, (), loop.is_parallel),))


def skew(scop: Scop, factor: int) -> Change:
    """The first loop inside the root gains `factor` times the root's variable."""
    root = root_of(scop)
    inner = next(iter(inner_loops(scop, root)), None)
    if inner is None:
        raise NotApplicable("{} has no loop inside it", root)
    numbers = [node.number for node in body_nodes(scop, root.body)]
    at = numbers.index(opened(inner).number)
    skewed = _skewed(inner, root.variable.expr * factor)
    body = runs_of(scop, numbers[:at]) + skewed + runs_of(scop, numbers[at + 1 :])
    return Change(with_carried_values(root, band(root, body)))


def skews_for_tiling(scop: Scop, loops: Sequence[Loop]) -> tuple[int, ...] | None:
    """The least factors, one for each inner loop in turn, after which no distance is negative."""
    distances = distances_in(scop, loops)

    def is_permutable(factors: Sequence[int]) -> bool:
        counter = loops[0].variable.expr
        for loop, factor in zip(loops[1:], factors):
            counter = loop.variable.expr + counter * factor
            if not distances.satisfies((counter, False)):
                return False
        return True

    choices = sorted(product(range(MAX_FACTOR + 1), repeat=len(loops) - 1), key=sum)
    return next(filter(is_permutable, choices), None)


def permutable_length(scop: Scop, loops: Sequence[Loop]) -> int:
    """How many of the loops, from the first, have no dependence with a negative distance."""
    distances = distances_in(scop, loops)
    backward = (k for k, v in enumerate(loops) if not distances.satisfies((v.variable.expr, False)))
    return next(backward, len(loops))
