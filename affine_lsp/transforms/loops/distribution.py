"""Splits a loop into one for each cycle of dependences among its statements."""

from collections.abc import Sequence
from itertools import permutations

from affine_lsp.polyhedral.legality.events import (
    Events,
    Site,
    conflicts_in_order,
    events_of,
    references_in,
)
from affine_lsp.polyhedral.legality.scoping import definitions_used
from affine_lsp.polyhedral.schedule import Change, Schedule, band, with_carried_values
from affine_lsp.polyhedral.scop import Loop, Scop, Statement
from affine_lsp.transforms.loops.nesting import (
    NotApplicable,
    effects_in,
    is_plain_guard,
    operands_of,
    perfect_band,
    root_of,
    runs_of,
)


def _with_operands(scop: Scop, numbers: Sequence[int]) -> list[int]:
    return sorted({*numbers, *operands_of(scop, numbers)})


def _must_precede(scop: Scop, first: Sequence[Statement], second: Sequence[Statement]) -> bool:
    """Whether some run of the first statements has to stay before some run of the second."""
    pairs: list[tuple[Events, Events]] = [
        (a, b)
        for a in references_in(scop, first)
        for b in references_in(scop, second)
        if a.reference.writes or b.reference.writes
        if scop.may_alias(a.reference.buffer, b.reference.buffer)
    ]
    pairs += [
        (events_of(scop, Site(a.number)), events_of(scop, Site(b.number)))
        for a in first
        if a.may_not_return
        for b in second
        if b.may_trap or b.may_not_return
    ]
    return any(conflicts_in_order(a, b) is not None for a, b in pairs)


def _successors(scop: Scop, parts: Sequence[int]) -> dict[int, set[int]]:
    """Parts that hand each other a value have to stay together, and so follow each other."""
    closures = {part: _with_operands(scop, [part]) for part in parts}
    statements = {part: scop.statements_in(closures[part]) for part in parts}
    used = {p: {n for n, _ in definitions_used(scop.nodes_in(closures[p]))} for p in parts}
    successors = {part: {part} for part in parts}
    for a, b in permutations(parts, 2):
        is_tied = not (used[a].isdisjoint(scop.extent(b)) and used[b].isdisjoint(scop.extent(a)))
        if is_tied or _must_precede(scop, statements[a], statements[b]):
            successors[a].add(b)
    return successors


def _components(successors: dict[int, set[int]]) -> list[list[int]]:
    """The strongly connected ones, each after all that it depends on, and else in text order."""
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
    """What can go into a loop of its own. A guard around the whole body is copied to each."""
    parts = effects_in(scop, [scop.nodes[number] for number in numbers])
    only = scop.nodes[parts[0]] if len(parts) == 1 else None
    if only and not isinstance(only, Loop | Statement) and is_plain_guard(only):
        return _parts(scop, only.arms[0])
    return parts


def _nest(scop: Scop, loops: Sequence[Loop], numbers: Sequence[int]) -> Schedule:
    headers = (number for number, _ in definitions_used(loops))
    needed = _with_operands(scop, [*numbers, *headers])
    schedule = Schedule()
    for depth, loop in reversed(list(enumerate(loops, 1))):
        own = [n for n in needed if len(scop.nodes[n].domain.variables) == depth]
        schedule = band(loop, runs_of(scop, own) + schedule)
    return schedule


def distribute(scop: Scop) -> Change:
    """Loads and pure ops are repeated in each loop that needs them.

    In a perfect nest it is the innermost body that is split, and each part gets all the loops.
    """
    root = root_of(scop)
    levels = perfect_band(scop, root)
    loops, parts = [level.loop for level in levels], _parts(scop, levels[-1].loop.body)
    if len(parts) < 2:
        raise NotApplicable("the body of {} has only one statement with an effect", loops[-1])
    groups = _components(_successors(scop, parts))
    if len(groups) == 1:
        groups = [parts[:-1], parts[-1:]]  # `check` then has an example of why this is illegal.
    preludes = [scop.nodes[number] for level in levels for number in level.prelude]
    groups[0] = [*effects_in(scop, preludes, [root.number]), *groups[0]]
    schedule = tuple(item for group in groups for item in _nest(scop, loops, group))
    return Change(with_carried_values(root, schedule))
