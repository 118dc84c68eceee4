"""`distribute` splits a loop into one loop for each cycle of dependences among its statements."""

from collections.abc import Sequence
from itertools import permutations

from affine_lsp.polyhedral.legality.scoping import definitions_used
from affine_lsp.polyhedral.probes import must_precede
from affine_lsp.polyhedral.schedule import Schedule, band, with_carried_values
from affine_lsp.polyhedral.scop import Branch, Loop, Scop
from affine_lsp.transforms.steps.nesting import (
    NotApplicable,
    depth_below,
    effects_in,
    is_plain_guard,
    perfect_band,
    runs_of,
    with_operands,
)
from affine_lsp.transforms.steps.record import NO_VALUE, Example, StepKind, Suggestion


def _successors(scop: Scop, loop: Loop, parts: Sequence[int]) -> dict[int, set[int]]:
    """Returns, for each part, those that may not run before it.

    Parts that hand each other a value have to stay together, and so follow each other.
    """
    closures = {part: with_operands(scop, loop, [part]) for part in parts}
    statements = {part: scop.statements_in(closures[part]) for part in parts}
    used = {p: {n for n, _ in definitions_used(scop.nodes_in(closures[p]))} for p in parts}
    successors = {part: {part} for part in parts}
    for a, b in permutations(parts, 2):
        is_tied = not (used[a].isdisjoint(scop.extent(b)) and used[b].isdisjoint(scop.extent(a)))
        if is_tied or must_precede(scop, loop, statements[a], statements[b]):
            successors[a].add(b)
    return successors


def _components(successors: dict[int, set[int]]) -> list[list[int]]:
    """Returns the strongly connected components in an order that is as near the text's as legal."""
    reached = {part: set(following) for part, following in successors.items()}
    for middle in reached:
        for following in reached.values():
            if middle in following:
                following |= reached[middle]
    left, ordered = list(reached), []
    while left:
        first = next(a for a in left if all(b in reached[a] for b in left if a in reached[b]))
        ordered.append([part for part in left if first in reached[part]])
        left = [part for part in left if part not in ordered[-1]]
    return ordered


def _parts(scop: Scop, numbers: Sequence[int]) -> list[int]:
    """Returns the nodes that can get a loop each. A guard around them all is copied to each."""
    parts = effects_in(scop, [scop.nodes[number] for number in numbers])
    only = scop.nodes[parts[0]] if len(parts) == 1 else None
    if isinstance(only, Branch) and is_plain_guard(only):
        return _parts(scop, only.arms[0])
    return parts


def _nest_around(scop: Scop, loops: Sequence[Loop], numbers: Sequence[int]) -> Schedule:
    """Returns a copy of the loops that holds these nodes and the ops that they need."""
    bounds = [number for number, _ in definitions_used(loops) if number > loops[0].number]
    needed, schedule = with_operands(scop, loops[0], [*numbers, *bounds]), Schedule()
    for depth, loop in reversed(list(enumerate(loops, 1))):
        own = [number for number in needed if depth_below(scop, loops[0], number) == depth]
        schedule = band(loop, runs_of(scop, own) + schedule)
    return schedule


def _distribute(scop: Scop, loop: Loop, _: None) -> Schedule:
    levels = perfect_band(scop, loop)
    loops, parts = [level.loop for level in levels], _parts(scop, levels[-1].loop.body)
    if len(parts) < 2:
        raise NotApplicable("the body of {} has only one statement with an effect", loops[-1])
    groups = _components(_successors(scop, loop, parts))
    if len(groups) == 1:
        groups = [parts[:-1], parts[-1:]]  # `check` then has an example of why this is illegal.
    preludes = [scop.nodes[number] for level in levels for number in level.prelude]
    groups[0] = [*effects_in(scop, preludes, [loop.number]), *groups[0]]
    schedule = tuple(item for group in groups for item in _nest_around(scop, loops, group))
    return with_carried_values(loop, schedule)


DISTRIBUTE = StepKind(
    name="distribute",
    summary="Splits the body into one loop for each cycle of dependences. In a perfect nest it "
    "splits the innermost body, and each part gets all the loops.",
    takes=NO_VALUE,
    example=Example(
        "distribute",
        """
        affine.for %i = 0 to 8 {
          affine.store %x, %A[0, %i] : memref<8x8xf32>
          affine.store %x, %A[1, %i] : memref<8x8xf32>
        }""",
        """
        affine.for %i = 0 to 8 {
          affine.store %x, %A[0, %i] : memref<8x8xf32>
        }
        affine.for %i = 0 to 8 {
          affine.store %x, %A[1, %i] : memref<8x8xf32>
        }""",
    ),
    rewrite=_distribute,
    effect=lambda scop, loop, _, names: f"splits the body of {names([loop])}",
    suggest=lambda scop, loop: [Suggestion(30)],
)
