"""`tile` cuts the iterations of a nest, perfect or not, into blocks."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from affine_lsp.ir.affine import constant, divide
from affine_lsp.ir.memory.control import range_cases, trip_count
from affine_lsp.ir.memory.domains import Cases
from affine_lsp.polyhedral.schedule import Band, Schedule, band, with_carried_values
from affine_lsp.polyhedral.scop import Loop, Scop
from affine_lsp.transforms.steps.nesting import (
    NotApplicable,
    body_nodes,
    can_reorder,
    deepest_path,
    depth_below,
    effects_in,
    has_one_trip,
    inner_loops,
    is_fixed_during,
    reorderable_depth,
    runs_of,
    with_operands,
)
from affine_lsp.transforms.steps.record import (
    ArgumentType,
    Example,
    Names,
    StepKind,
    Suggestion,
    parse_numbers,
    show_numbers,
)

_DEFAULT_SIZE = 32
_DEFAULT_DEPTH = 3


class _Strip(NamedTuple):
    """Describes a loop, and how many of its iterations make a tile."""

    loop: Loop
    size: int


def _parse_sizes(text: str | None) -> tuple[int, ...]:
    if min(sizes := parse_numbers(text)) < 1:
        raise ValueError
    return sizes


def _tile_starts(root: Loop, strip: _Strip) -> Cases:
    """The first tile starts at the lower bound, or at 0 if that bound moves within the nest."""
    loop, size = strip
    is_fixed = len(loop.lower) == 1 and is_fixed_during(loop.lower[0], root)
    offset = loop.variable.derived("tile").expr - (loop.lower[0] if is_fixed else constant(0))
    return (((divide("mod", offset, loop.step * size), True),),)


def _point_loops(scop: Scop, strips: Sequence[_Strip], nodes: Sequence[int]) -> Schedule:
    """Runs the nodes within one tile. Each op that they need stays in the loop where it stood."""
    root, schedule = strips[0].loop, Schedule()
    numbers = with_operands(scop, root, nodes)
    for depth, (loop, size) in reversed(list(enumerate(strips, 1))):
        own = [number for number in numbers if depth_below(scop, root, number) == depth]
        schedule = runs_of(scop, own) + schedule
        if size > 1:
            start = loop.variable.derived("tile").expr
            in_tile = range_cases(loop.variable.expr, [start], [start + loop.step * size], 1)
            schedule = band(loop, schedule, [in_tile])
    return schedule


def _tile_body(scop: Scop, strips: Sequence[_Strip], inner_sizes: Sequence[int]) -> Schedule:
    """Whatever stands beside an inner loop gets point loops of its own, in the tiles around it."""
    loop = strips[-1].loop
    nodes = body_nodes(scop, loop.body)
    if not inner_sizes or not any(map(can_reorder, nodes)):
        return _point_loops(scop, strips, loop.body)
    body = Schedule()
    for is_loop, numbers in groupby(effects_in(scop, nodes), lambda n: can_reorder(scop.nodes[n])):
        if not is_loop:
            body += _point_loops(scop, strips, list(numbers))
            continue
        for number in numbers:
            body += _tiled(scop, scop.loop(number), inner_sizes, strips)
    return body


def _tiled(scop: Scop, loop: Loop, sizes: Sequence[int], outer: Sequence[_Strip]) -> Schedule:
    strips = [*outer, _Strip(loop, sizes[0])]
    body = _tile_body(scop, strips, sizes[1:])
    if sizes[0] == 1:
        return (Band(loop.variable, body, (), loop.is_parallel, keeps_header=not outer),)
    starts = _tile_starts(strips[0].loop, strips[-1])
    return (Band(loop.variable.derived("tile"), body, (starts,), loop.is_parallel),)


def _too_shallow(scop: Scop, loop: Loop, wanted: int) -> NotApplicable:
    while inner := list(filter(can_reorder, inner_loops(scop, loop))):
        loop = max(inner, key=lambda each: reorderable_depth(scop, each))
    blocker = next(iter(inner_loops(scop, loop)), None)
    if blocker and blocker.carried:
        return NotApplicable("{} has iter_args, which cannot be held for a whole tile", blocker)
    return NotApplicable(f"there are {wanted} sizes, but {{}} has no affine loop inside it", loop)


def _tile(scop: Scop, loop: Loop, sizes: tuple[int, ...]) -> Schedule:
    if reorderable_depth(scop, loop) < len(sizes):
        raise _too_shallow(scop, loop, len(sizes))
    return with_carried_values(loop, _tiled(scop, loop, sizes, ()))


def _title(scop: Scop, loop: Loop, sizes: tuple[int, ...], names: Names) -> str:
    return f"Tile {names(deepest_path(scop, loop)[: len(sizes)])} by {' × '.join(map(str, sizes))}"


def _effect(scop: Scop, loop: Loop, sizes: tuple[int, ...], names: Names) -> str:
    return f"tiles {names(deepest_path(scop, loop)[: len(sizes)])}"


def _prompt(scop: Scop, loop: Loop, sizes: tuple[int, ...], names: Names) -> str:
    return f"Tile sizes for {names(deepest_path(scop, loop)[: len(sizes)])}"


def _default_size(loop: Loop) -> int:
    """A short loop gets the greatest power of two that still gives two tiles."""
    trips = trip_count(loop)
    if trips is None or trips > _DEFAULT_SIZE:
        return _DEFAULT_SIZE
    return 1 << max((trips // 2).bit_length() - 1, 0)


def _suggest(scop: Scop, loop: Loop) -> Iterator[Suggestion]:
    depth = min(reorderable_depth(scop, loop), _DEFAULT_DEPTH)
    sizes = tuple(map(_default_size, deepest_path(scop, loop)[:depth]))
    if max(sizes) > 1 and not has_one_trip(loop):
        yield Suggestion(20, sizes)


TILE = StepKind(
    name="tile",
    summary="Tiles the loop and those inside it; a size counts iterations. With size 1, a loop "
    "stays among the loops over tiles. A loop that fits in one tile gets no loop over tiles.",
    takes=ArgumentType("sizes of 1 or more, such as `tile=32,32`", _parse_sizes, show_numbers),
    example=Example(
        "tile=4",
        """
        affine.for %i = 0 to 8 {
          affine.store %x, %A[0, %i] : memref<8x8xf32>
        }""",
        """
        affine.for %i_tile = 0 to 8 step 4 {
          affine.for %i = affine_map<(d0) -> (d0)>(%i_tile) to affine_map<(d0) -> (d0 + 4)>(%i_tile) {
            affine.store %x, %A[0, %i] : memref<8x8xf32>
          }
        }""",  # noqa: E501
    ),
    rewrite=_tile,
    title=_title,
    effect=_effect,
    prompt=_prompt,
    suggest=_suggest,
)
