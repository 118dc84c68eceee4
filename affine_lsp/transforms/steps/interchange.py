"""`interchange` permutes the loops of a perfect band."""

from collections.abc import Iterator

from affine_lsp.polyhedral.schedule import Schedule, band, run
from affine_lsp.polyhedral.scop import Loop, Scop
from affine_lsp.transforms.steps.nesting import (
    NotApplicable,
    deepest_path,
    has_one_trip,
    perfect_band,
    require_band,
    runs_of,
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

Order = tuple[int, ...]  # The loops from the new outermost inwards, each by its depth now.
SWAP = (1, 0)


def _parse_order(text: str | None) -> Order:
    order = SWAP if text is None else parse_numbers(text)
    if len(order) < 2 or sorted(order) != list(range(len(order))):
        raise ValueError
    return order


def _interchange(scop: Scop, loop: Loop, order: Order) -> Schedule:
    levels = require_band(scop, loop, len(order))
    if list(order) == sorted(order):
        raise NotApplicable("the loops are in that order already")
    schedule = run(levels[-1].loop.body)
    for depth in reversed(range(len(order))):
        # The ops between two loops stand where all the variables around them are first in scope.
        in_scope = set(order[: depth + 1])
        ready = [k for k in range(order[depth], len(order)) if in_scope.issuperset(range(k + 1))]
        preludes = [number for k in ready for number in levels[k].prelude]
        schedule = band(levels[order[depth]].loop, runs_of(scop, preludes) + schedule)
    return schedule


def _title(scop: Scop, loop: Loop, order: Order, names: Names) -> str:
    loops = deepest_path(scop, loop)
    if 2 < len(order) <= len(loops):
        in_order = filter(None, (names([loops[k]]) for k in order))
        return f"Interchange the loops to ({', '.join(in_order)})"
    if len(loops) == 1:
        return f"Interchange {names(loops)} and the inner loop"
    return f"Interchange {names(loops[:2])}"


def _effect(scop: Scop, loop: Loop, order: Order, names: Names) -> str:
    levels = perfect_band(scop, loop)
    return f"puts the loops in the order ({', '.join(names([levels[k].loop]) for k in order)})"


def _prompt(scop: Scop, loop: Loop, order: Order, names: Names) -> str | None:
    if order == SWAP:
        return None
    depths = (f"{k} is {names([each])}" for k, each in enumerate(deepest_path(scop, loop)))
    return f"The new order, outermost first ({', '.join(depths)})"


def _suggest(scop: Scop, loop: Loop) -> Iterator[Suggestion]:
    if has_one_trip(loop):
        return
    if len(deepest_path(scop, loop)) > 1:
        yield Suggestion(10, SWAP)
    if (length := len(perfect_band(scop, loop))) > 2:
        yield Suggestion(70, (length - 1, *range(length - 1)))


INTERCHANGE = StepKind(
    name="interchange",
    summary="Swaps the loop with the one inside it. A permutation lists the loops of a band by "
    "their depth now, the new outermost first: `2,0,1` turns `%i, %j, %k` into `%k, %i, %j`.",
    takes=ArgumentType(
        "no value, or a permutation of 0, 1, … such as `interchange=2,0,1`",
        _parse_order,
        lambda order: "" if order == SWAP else show_numbers(order),
    ),
    example=Example(
        "interchange",
        """
        affine.for %i = 0 to 8 {
          affine.for %j = 0 to 8 {
            affine.store %x, %A[%j, %i] : memref<8x8xf32>
          }
        }""",
        """
        affine.for %j = 0 to 8 {
          affine.for %i = 0 to 8 {
            affine.store %x, %A[%j, %i] : memref<8x8xf32>
          }
        }""",
    ),
    rewrite=_interchange,
    title=_title,
    effect=_effect,
    prompt=_prompt,
    suggest=_suggest,
)
