"""`sink` moves the ops beside an inner loop into it, under guards, so that the nest is perfect."""

from collections.abc import Iterator, Sequence

from affine_lsp.ir.memory.domains import Cases
from affine_lsp.polyhedral.probes import points_of_domain
from affine_lsp.polyhedral.schedule import Run, Schedule, band
from affine_lsp.polyhedral.scop import Loop, Scop
from affine_lsp.transforms.steps.nesting import (
    NotApplicable,
    can_reorder,
    effects_in,
    first_iteration,
    is_repeatable,
    last_iteration,
    reorderable_depth,
    require_open,
    runs_of,
    with_operands,
)
from affine_lsp.transforms.steps.record import ArgumentType, Example, Names, StepKind, Suggestion


def _receiving_loop(scop: Scop, loop: Loop) -> Loop:
    """Returns the deepest of the loops in the body, and the last of those that are as deep."""
    loops = [node for number in loop.body if isinstance(node := scop.nodes[number], Loop)]
    if not loops:
        raise NotApplicable("{} has no loop directly inside it", loop)
    inner = max(reversed(loops), key=lambda each: reorderable_depth(scop, each))
    require_open(inner)
    for each in (loop, inner):
        if each.carried:
            raise NotApplicable("{} has iter_args; `spill` puts them in memory first", each)
    return inner


def _may_have_span(scop: Scop, loop: Loop, most: int) -> bool:
    """Tells whether the loop's end may lie no more than `most` past its start."""
    cases = tuple(((low - high + most, False),) for low in loop.lower for high in loop.upper)
    return not points_of_domain(scop, loop.domain).where(cases).is_empty


def _moments(scop: Scop, loop: Loop, has_both: bool) -> tuple[Cases, Cases]:
    """Returns when the ops from above the loop run, and when those from below it do.

    A loop that may be empty gets one more iteration for them, before its first or after its last.
    """
    if not _may_have_span(scop, loop, 0):
        return first_iteration(loop), last_iteration(loop)
    if has_both and _may_have_span(scop, loop, -1):
        raise NotApplicable("{} may end before it starts, and has ops on both sides", loop)
    earlier = loop._replace(lower=tuple(bound - loop.step for bound in loop.lower))
    later = loop._replace(upper=tuple(bound + loop.step for bound in loop.upper))
    return first_iteration(earlier), last_iteration(later)


def _guarded(scop: Scop, loop: Loop, numbers: Sequence[int], moment: Cases) -> Schedule:
    runs = runs_of(scop, with_operands(scop, loop, numbers))
    return tuple(each._replace(where=(moment,)) for each in runs if isinstance(each, Run))


def _parse_end(text: str | None) -> str | None:
    if text not in (None, "last"):
        raise ValueError
    return text


def _sink(scop: Scop, loop: Loop, end: str | None) -> Schedule:
    inner = _receiving_loop(scop, loop)
    beside = effects_in(scop, [scop.nodes[number] for number in loop.body])
    above = [number for number in beside if number < inner.number and end != "last"]
    below = [number for number in beside if number != inner.number and number not in above]
    if not above and not below:
        raise NotApplicable("no op with an effect stands beside {}", inner)
    first, last = _moments(scop, inner, bool(above and below))
    # The loads and pure ops that the inner loop needs stay above it, where a band may have them.
    needed = [n for n in with_operands(scop, loop, [inner.number]) if n != inner.number]
    body = _guarded(scop, loop, above, first) + runs_of(scop, inner.body)
    body += _guarded(scop, loop, below, last)
    return band(loop, runs_of(scop, needed) + band(inner, body))


def _title(scop: Scop, loop: Loop, end: str | None, names: Names) -> str:
    place = "the last iteration of its inner loop" if end else "its inner loop"
    return f"Sink the body of {names([loop])} into {place}"


def _suggest(scop: Scop, loop: Loop) -> Iterator[Suggestion]:
    nodes = [scop.nodes[number] for number in loop.body]
    others = [node for node in nodes if not isinstance(node, Loop)]
    has_one_loop = len(nodes) - len(others) == 1 and any(map(can_reorder, nodes))
    if has_one_loop and not all(map(is_repeatable, others)):
        yield Suggestion(85)


SINK = StepKind[str | None](
    name="sink",
    summary="Moves the ops beside the inner loop into its first or last iteration, so that the "
    "nest is perfect. If that loop may be empty, it gets an iteration more for them. "
    "`sink=last` moves them all into the last iteration.",
    takes=ArgumentType("no value, or `last`", _parse_end, lambda end: end or ""),
    example=Example(
        "sink",
        """
        affine.for %i = 0 to 8 {
          affine.store %x, %A[0, %i] : memref<8x8xf32>
          affine.for %j = 1 to 8 {
            affine.store %x, %A[%j, %i] : memref<8x8xf32>
          }
        }""",
        """
        affine.for %i = 0 to 8 {
          affine.for %j = 1 to 8 {
            affine.if affine_set<(d0) : (d0 - 1 == 0)>(%j) {
              affine.store %x, %A[0, %i] : memref<8x8xf32>
            }
            affine.store %x, %A[%j, %i] : memref<8x8xf32>
          }
        }""",
    ),
    rewrite=_sink,
    title=_title,
    effect=lambda scop, loop, _, names: f"makes the nest of {names([loop])} perfect",
    suggest=_suggest,
)
