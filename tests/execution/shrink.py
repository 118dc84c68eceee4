"""Simplifies the recipe of a seed for as long as its program still gets a wrong edit.

Hypothesis can shrink only what it drew itself, and judges one candidate at a time.
"""

from collections.abc import Iterator
from itertools import islice

from tests.execution.edits import Rewriter
from tests.execution.generator.programs import build_program
from tests.execution.generator.recipes import Recipe, recipe_from_seed
from tests.execution.judge import FALSE_VERDICT, Fault, judge

_CANDIDATES_PER_RUN = 12


def _simpler_recipes(recipe: Recipe) -> Iterator[Recipe]:
    for step in range(1, len(recipe)):
        yield recipe[:step] + recipe[step + 1 :]
    for width in (256, 32, 8, 2, 1):
        for number, row in enumerate(recipe):
            for start in range(0, len(row), width):
                head, tail = row[:start], row[start + width :]
                for simpler in (head + bytes(len(row) - len(head + tail)) + tail, head + tail):
                    yield (*recipe[:number], simpler, *recipe[number + 1 :])


def _size(text: str) -> tuple[int, int]:
    return text.count("\n"), len(text)


def _shorter_programs(
    recipe: Recipe, tried: set[str], focus: str | None
) -> Iterator[tuple[Recipe, str]]:
    limit = _size(build_program(recipe, focus))
    for simpler in _simpler_recipes(recipe):
        text = build_program(simpler, focus)
        if _size(text) < limit and text not in tried:
            tried.add(text)
            yield simpler, text


def shrink(seed: int, rewriter: Rewriter, focus: str | None = None) -> Fault | None:
    """A fault like the seed's first, on a small program. None if the seed has no fault."""
    recipe = recipe_from_seed(seed)
    faults = judge({seed: build_program(recipe, focus)}, rewriter).faults
    if not faults:
        return None
    best, tried = faults[0], set()
    candidates = _shorter_programs(recipe, tried, focus)
    while batch := list(islice(candidates, _CANDIDATES_PER_RUN)):
        programs = {number: text for number, (_, text) in enumerate(batch)}
        report = judge(programs, rewriter, verifies=best.reason.startswith(FALSE_VERDICT))
        # A wrong result must not shrink into a mere crash of the rewriter.
        alike = [fault for fault in report.faults if fault.kind == best.kind]
        if alike:
            best = min(alike, key=lambda fault: _size(fault.before))
            candidates = _shorter_programs(batch[best.seed][0], tried, focus)
    return Fault(seed, best.title, best.reason, best.before, best.after)
