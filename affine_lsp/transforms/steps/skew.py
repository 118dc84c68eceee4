"""`skew` adds a multiple of a loop's variable to that of the loop inside it."""

from collections.abc import Iterator

from affine_lsp.polyhedral.schedule import Band, Schedule, band, run, with_carried_values
from affine_lsp.polyhedral.scop import Loop, Scop
from affine_lsp.transforms.steps.nesting import (
    NotApplicable,
    body_nodes,
    has_one_trip,
    inner_loops,
    require_open,
    runs_of,
)
from affine_lsp.transforms.steps.record import Example, Names, StepKind, Suggestion, one_number


def _skew(scop: Scop, loop: Loop, factor: int) -> Schedule:
    inner = next(iter(inner_loops(scop, loop)), None)
    if inner is None:
        raise NotApplicable("{} has no loop inside it", loop)
    require_open(inner)
    counter = inner.variable.derived("skewed")
    body = run(inner.body, {inner.variable: counter.expr - loop.variable.expr * factor})
    skewed = with_carried_values(inner, (Band(counter, body, (), inner.is_parallel),))
    numbers = [node.number for node in body_nodes(scop, loop.body)]
    at = numbers.index(inner.number)
    above, below = runs_of(scop, numbers[:at]), runs_of(scop, numbers[at + 1 :])
    return with_carried_values(loop, band(loop, above + skewed + below))


def _inner_name(scop: Scop, loop: Loop, names: Names) -> str:
    return names(inner_loops(scop, loop)[:1]) or "the inner loop"


def _title(scop: Scop, loop: Loop, factor: int, names: Names) -> str:
    return f"Skew {_inner_name(scop, loop, names)} by {factor} × {names([loop])}"


def _effect(scop: Scop, loop: Loop, _: int, names: Names) -> str:
    return f"skews {_inner_name(scop, loop, names)} by {names([loop])}"


def _prompt(scop: Scop, loop: Loop, _: int, names: Names) -> str:
    return f"How many times {names([loop])} to add to {_inner_name(scop, loop, names)}"


def _suggest(scop: Scop, loop: Loop) -> Iterator[Suggestion]:
    if inner_loops(scop, loop) and not has_one_trip(loop):
        yield Suggestion(80, 1)


SKEW = StepKind(
    name="skew",
    summary="Adds that many times the loop's variable to the variable of the first loop inside it.",
    takes=one_number("a factor other than 0, such as `skew=1`", lambda factor: factor != 0),
    example=Example(
        "skew=1",
        """
        affine.for %i = 0 to 8 {
          affine.for %j = 0 to 8 {
            affine.store %x, %A[%i, %j] : memref<8x8xf32>
          }
        }""",
        """
        affine.for %i = 0 to 8 {
          affine.for %j_skewed = affine_map<(d0) -> (d0)>(%i) to affine_map<(d0) -> (d0 + 8)>(%i) {
            affine.store %x, %A[%i, %j_skewed - %i] : memref<8x8xf32>
          }
        }""",
    ),
    rewrite=_skew,
    title=_title,
    effect=_effect,
    prompt=_prompt,
    suggest=_suggest,
)
