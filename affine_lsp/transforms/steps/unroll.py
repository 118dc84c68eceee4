"""`unroll` writes a loop's body out several times."""

from collections.abc import Callable, Iterator

from affine_lsp.ir.affine import divide
from affine_lsp.ir.memory.control import most_trips, range_cases, trip_count
from affine_lsp.ir.memory.domains import Cases
from affine_lsp.polyhedral.generation.ranges import MAX_UNROLLED
from affine_lsp.polyhedral.probes import points_of_domain
from affine_lsp.polyhedral.schedule import Band, Schedule, band, run, with_carried_values
from affine_lsp.polyhedral.scop import Loop, Scop, Variable
from affine_lsp.transforms.steps.nesting import NotApplicable, deciding_bounds
from affine_lsp.transforms.steps.record import (
    ArgumentType,
    Example,
    Names,
    StepKind,
    Suggestion,
    one_number,
)

DEFAULT_FACTOR = 4
MAX_UNROLLED_OPS = 10_000
FULL = None  # The argument that stands for all iterations.
_MAX_FULL_BY_DEFAULT = 8  # A loop of so few iterations is offered a full unrolling.
_FACTOR = one_number("a factor of 2 or more", lambda factor: factor >= 2)


def in_groups(loop: Loop, factor: int, group: Callable[[Variable], Schedule]) -> Schedule:
    """Returns a loop over whole groups of `factor` iterations, and one over those that are left.

    `group` gives the body for a counter that holds the first iteration of a group.
    """
    counter, step, schedule = loop.variable.derived("unrolled"), loop.step, Schedule()
    width = step * factor
    for lower, is_start in deciding_bounds(loop.lower, 1):
        uppers = [upper - width + step for upper in loop.upper]
        starts = range_cases(counter.expr, [lower], uppers, width.const)
        schedule += (Band(counter, group(counter), (is_start, starts), loop.is_parallel),)
        for upper, is_end in deciding_bounds(loop.upper, -1):
            groups = divide("floordiv", upper - lower + step - 1, width)
            is_left_over: Cases = (((loop.variable.expr - lower - groups * width, False),),)
            schedule += band(loop, run(loop.body), [is_start, is_end, is_left_over])
    return with_carried_values(loop, schedule)


def require_room(scop: Scop, loop: Loop, copies: int) -> None:
    """Raises `NotApplicable` if that many copies of the body would be too much text."""
    size = copies * len(scop.statements_in(loop.body))
    if size > MAX_UNROLLED_OPS:
        excess = f"{size:,} ops, past the limit of {MAX_UNROLLED_OPS:,}"
        raise NotApplicable(f"{copies:,} copies of the body of {{}} are {excess}", loop)
    if copies > MAX_UNROLLED:
        excess = f"past the limit of {MAX_UNROLLED}"
        raise NotApplicable(f"{copies:,} copies of the body of {{}} are {excess}", loop)


def _proven_trips(scop: Scop, loop: Loop) -> int | None:
    """Also counts the iterations where only the loops and guards around it make them constant."""
    most = most_trips(loop.lower, loop.upper, loop.step.const, scop.intervals)
    if not most or trip_count(loop) is not None:
        return trip_count(loop)
    reach = loop.step * (most - 1)
    is_shorter = tuple(((low + reach - high, False),) for low in loop.lower for high in loop.upper)
    return most if points_of_domain(scop, loop.domain).where(is_shorter).is_empty else None


def _unroll(scop: Scop, loop: Loop, factor: int | None) -> Schedule:
    trips = _proven_trips(scop, loop) if factor is FULL else trip_count(loop)
    if trips is not None and (factor is FULL or trips <= factor):
        require_room(scop, loop, trips)
        is_plain = trip_count(loop) is not None
        whole = Band(loop.variable, run(loop.body), keeps_header=is_plain, is_unrolled=True)
        return with_carried_values(loop, (whole,))
    if factor is None:
        raise NotApplicable("the number of iterations of {} is not a constant", loop)
    require_room(scop, loop, factor)

    def group(counter: Variable) -> Schedule:
        last = counter.expr + loop.step * (factor - 1)
        members = range_cases(loop.variable.expr, [counter.expr], [last + 1], 1)
        return (Band(loop.variable, run(loop.body), (members,), is_unrolled=True),)

    return in_groups(loop, factor, group)


def _title(scop: Scop, loop: Loop, factor: int | None, names: Names) -> str:
    return f"Unroll {names([loop])} {'fully' if factor is FULL else f'by {factor}'}"


def factor_prompt(scop: Scop, loop: Loop, factor: int | None, names: Names) -> str | None:
    return None if factor is FULL else f"Unroll factor for {names([loop])}"


def _suggest(scop: Scop, loop: Loop) -> Iterator[Suggestion]:
    trips = trip_count(loop)
    is_short = trips is not None and trips <= _MAX_FULL_BY_DEFAULT
    yield Suggestion(60, FULL if is_short else DEFAULT_FACTOR)


UNROLL = StepKind[int | None](
    name="unroll",
    summary="Repeats the body that many times, with a loop for the iterations that are left.",
    takes=ArgumentType(
        "a factor of 2 or more, such as `unroll=4`, or `unroll=full`",
        lambda text: FULL if text == "full" else _FACTOR.parse(text),
        lambda factor: "full" if factor is FULL else str(factor),
    ),
    example=Example(
        "unroll=2",
        """
        affine.for %i = 0 to 8 {
          affine.store %x, %A[0, %i] : memref<8x8xf32>
        }""",
        """
        affine.for %i = 0 to 8 step 2 {
          affine.store %x, %A[0, %i] : memref<8x8xf32>
          affine.store %x, %A[0, %i + 1] : memref<8x8xf32>
        }""",
    ),
    rewrite=_unroll,
    title=_title,
    prompt=factor_prompt,
    suggest=_suggest,
)
