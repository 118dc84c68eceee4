"""Picks the plans that are worth timing: the cost model's best, and others near a winner."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, zip_longest
from math import prod

from affine_lsp.transforms.search.candidates import Candidate
from affine_lsp.transforms.search.focus import Focus
from affine_lsp.transforms.steps.plans import PLANNING_ERRORS, Plan
from affine_lsp.transforms.steps.tile import TILE

_MAX_COPIES = 32  # With more copies of a loop's body, the result could no longer be read.
_MAX_TRIES = 3  # This many proofs are tried for each plan that is wanted.


def _of_each_kind(candidates: Sequence[Candidate]) -> Iterator[Candidate]:
    """Yields the best for each order of the loops, with and without jams.

    The model's best few tend to share one idea, and are then all wrong together.
    """
    best: dict[tuple[Plan, bool], Candidate] = {}
    for each in candidates:
        best.setdefault((each.ordered.plan, bool(each.jams)), each)
    return iter(best.values())


def first_choices(candidates: Sequence[Candidate]) -> Iterator[Candidate]:
    """Takes turns between the model's ranking and the best of each kind."""
    in_turns = chain.from_iterable(zip_longest(candidates, _of_each_kind(candidates)))
    return (each for each in in_turns if each is not None)


def _with_other_jams(winner: Candidate) -> Iterator[Candidate]:
    for index, jam in enumerate(winner.jams):
        for factor in (jam.factor * 2, jam.factor // 2):
            changed = [jam._replace(factor=factor)] if factor > 1 else []
            jams = (*winner.jams[:index], *changed, *winner.jams[index + 1 :])
            if prod(each.factor for each in jams) <= _MAX_COPIES:
                yield replace(winner, jams=jams)


def _with_other_tiles(winner: Candidate) -> Iterator[Candidate]:
    move = winner.ordered.plan.last
    if move is None or move.step.kind is not TILE:
        return
    for scale in (2, 0.5, 4):
        sizes = tuple(
            size if size == 1 else max(int(size * scale), 2) for size in move.step.argument
        )
        with suppress(*PLANNING_ERRORS):
            plan = move.before.then(move.loop, TILE(sizes))
            yield replace(winner, ordered=Focus(plan, winner.ordered.anchor))


def neighbours_of(winner: Candidate) -> Iterator[Candidate]:
    """Yields the plan with other tile sizes, and with other factors for its jams."""
    in_turns = chain.from_iterable(zip_longest(_with_other_tiles(winner), _with_other_jams(winner)))
    return (each for each in in_turns if each is not None)


def proven_among(
    candidates: Iterable[Candidate], count: int, tried: set[object]
) -> dict[Plan, Candidate]:
    """Returns the first few that are legal. `tried` gains the steps of each that is looked at."""
    found: dict[Plan, Candidate] = {}
    tries = 0
    for candidate in candidates:
        if len(found) == count or tries == _MAX_TRIES * count:
            break
        with suppress(*PLANNING_ERRORS):
            plan = candidate.plan()
            steps = tuple((move.loop.number, move.step) for move in plan.moves)
            if steps and steps not in tried:
                tried.add(steps)
                tries += 1
                if plan.is_proven:
                    found[plan] = candidate
    return found
