"""Tiles a nest, perfect or not."""

from collections.abc import Sequence
from itertools import groupby

from affine_lsp.ir.affine import Expr, constant, divide
from affine_lsp.ir.memory.domains import Cases
from affine_lsp.polyhedral.schedule import Band, Change, Schedule, band, with_carried_values
from affine_lsp.polyhedral.scop import Loop, Node, Scop, Variable, range_cases
from affine_lsp.transforms.loops.nesting import (
    NotApplicable,
    body_nodes,
    effects_in,
    operands_of,
    root_of,
    runs_of,
)

Strip = tuple[Loop, int]  # a loop, and how many of its iterations make a tile


def _counter(loop: Loop) -> Variable:
    return loop.variable.derived("tile")


def _origin(loop: Loop) -> Expr:
    """Where the first tile starts: at the lower bound, unless that moves with an outer loop."""
    is_fixed = not any(isinstance(atom, Variable) for atom in loop.lower[0].variables())
    return loop.lower[0] if is_fixed and len(loop.lower) == 1 else constant(0)


def _tile_starts(loop: Loop, size: int) -> Cases:
    offset = _counter(loop).expr - _origin(loop)
    return (((divide("mod", offset, loop.step * size), True),),)


def _in_tile(loop: Loop, size: int) -> Cases:
    start = _counter(loop).expr
    return range_cases(loop.variable.expr, [start], [start + loop.step * size], 1)


def _point_loops(scop: Scop, strips: Sequence[Strip], nodes: Sequence[int]) -> Schedule:
    """The nodes inside one tile, each op that they need in the loop where it stood."""
    numbers, schedule = sorted({*nodes, *operands_of(scop, nodes)}), Schedule()
    for depth, (loop, size) in reversed(list(enumerate(strips, 1))):
        own = [n for n in numbers if len(scop.nodes[n].domain.variables) == depth]
        schedule = runs_of(scop, own) + schedule
        if size > 1:
            schedule = band(loop, schedule, [_in_tile(loop, size)])
    return schedule


def _can_be_tiled(node: Node) -> bool:
    return isinstance(node, Loop) and node.is_affine and not (node.carried or node.reduces)


def _tiled(scop: Scop, loop: Loop, sizes: Sequence[int], outer: Sequence[Strip]) -> Schedule:
    """What stands beside an inner loop gets point loops of its own, in the tiles around it."""
    strips, nodes = [*outer, (loop, sizes[0])], body_nodes(scop, loop.body)
    if not sizes[1:] or not any(map(_can_be_tiled, nodes)):
        body = _point_loops(scop, strips, loop.body)
    else:
        body = ()
        for is_loop, group in groupby(
            effects_in(scop, nodes), lambda n: _can_be_tiled(scop.nodes[n])
        ):
            if is_loop:
                body += tuple(
                    i for n in group for i in _tiled(scop, scop.loop(n), sizes[1:], strips)
                )
            else:
                body += _point_loops(scop, strips, list(group))
    if sizes[0] == 1:
        return tuple(
            item._replace(keeps_header=not outer)
            for item in band(loop, body)
            if isinstance(item, Band)
        )
    return (Band(_counter(loop), body, (_tile_starts(loop, sizes[0]),), loop.is_parallel),)


def tileable_depth(scop: Scop, loop: Loop) -> int:
    inner = [node for node in body_nodes(scop, loop.body) if _can_be_tiled(node)]
    return 1 + max((tileable_depth(scop, n) for n in inner if isinstance(n, Loop)), default=0)


def _deepest(scop: Scop, loop: Loop) -> Loop:
    inner = [n for n in body_nodes(scop, loop.body) if isinstance(n, Loop) and _can_be_tiled(n)]
    return _deepest(scop, max(inner, key=lambda n: tileable_depth(scop, n))) if inner else loop


def tile(scop: Scop, sizes: Sequence[int]) -> Change:
    """A size of 1 leaves its loop among the loops over tiles."""
    root = root_of(scop)
    if tileable_depth(scop, root) < len(sizes):
        last = _deepest(scop, root)
        inner = next((n for n in body_nodes(scop, last.body) if isinstance(n, Loop)), None)
        if inner and inner.carried:
            raise NotApplicable("{} has iter_args, which cannot be held for a whole tile", inner)
        raise NotApplicable(
            f"there are {len(sizes)} sizes, but {{}} has no affine loop inside it", last
        )
    return Change(with_carried_values(root, _tiled(scop, root, sizes, ())))
