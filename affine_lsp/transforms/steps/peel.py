"""`peel` splits a loop's range, so that its main part needs no guard and has no partial tile."""

from collections.abc import Callable, Iterator, Sequence

from affine_lsp.ir.affine import Expr
from affine_lsp.ir.memory.control import trip_count
from affine_lsp.ir.memory.domains import Cases, Constraint
from affine_lsp.polyhedral.schedule import Band, Schedule, band, run, with_carried_values
from affine_lsp.polyhedral.scop import Branch, Loop, Node, Scop
from affine_lsp.transforms.steps.nesting import (
    can_open,
    first_iteration,
    has_one_trip,
    is_fixed_during,
    last_iteration,
    runs_of,
)
from affine_lsp.transforms.steps.record import ArgumentType, Example, Names, StepKind, Suggestion


def _is_decided_by(expr: Expr, loop: Loop) -> bool:
    """Tells whether the loop's variable is all that moves in it, and is not inside a division."""
    factor = expr.terms.get(loop.variable, 0)
    return bool(factor) and is_fixed_during(expr - loop.variable.expr * factor, loop)


def _is_guard_on(node: Node, loop: Loop) -> bool:
    if not isinstance(node, Branch) or node.has_results or not node.conditions:
        return False
    return any(_is_decided_by(expr, loop) for case in node.conditions[0] for expr, _ in case)


def _whole_tile_conditions(node: Node, loop: Loop) -> Iterator[Constraint]:
    """Yields the conditions under which an inner loop's bounds that move with `loop` decide."""
    if isinstance(node, Loop):
        for bounds, sign in ((node.lower, 1), (node.upper, -1)):
            moving = [bound for bound in bounds if loop.variable in bound.terms]
            leads = ((mine - other) * sign for mine in moving[:1] for other in bounds)
            yield from ((lead, False) for lead in leads if _is_decided_by(lead, loop))


def _opened_node(scop: Scop, node: Node, is_target: Callable[[Node], bool]) -> Schedule:
    """Returns the node taken apart, or nothing if it holds no target or has to stay whole."""
    if not any(map(is_target, scop.nodes_in([node.number]))):
        return ()
    if isinstance(node, Loop) and can_open(node):
        body = _opened(scop, node.body, is_target)
        opened = Band(node.variable, body, (), node.is_parallel, keeps_header=not is_target(node))
        return with_carried_values(node, (opened,))
    if isinstance(node, Branch) and len(node.conditions or ()) == 2 and not node.has_results:
        return tuple(item for arm in node.arms for item in _opened(scop, arm, is_target))
    return ()


def _opened(scop: Scop, numbers: Sequence[int], is_target: Callable[[Node], bool]) -> Schedule:
    """Takes the nodes apart down to the targets, whose guards or bounds are to be found anew."""
    schedule, whole = Schedule(), list[int]()
    for number in numbers:
        if parts := _opened_node(scop, scop.nodes[number], is_target):
            schedule += runs_of(scop, whole) + parts
            whole = []
        else:
            whole.append(number)
    return schedule + runs_of(scop, whole)


def _some_fails(constraints: Sequence[Constraint]) -> Cases:
    return tuple(((-expr - 1, False),) for expr, _ in constraints)


def _in_three_parts(main: Band, conditions: Sequence[Constraint]) -> Schedule:
    """Splits the loop into the iterations before the conditions hold, while they do, and after."""
    starts = tuple(each for each in conditions if each[0].terms[main.counter] > 0)
    stops = tuple(each for each in conditions if each not in starts)
    parts: list[tuple[Cases, ...]] = [
        (_some_fails(starts),),
        ((starts + stops,),),
        ((starts,), _some_fails(stops)),
    ]
    return tuple(main._replace(where=where) for where in parts)


def _first_and_rest(loop: Loop) -> Schedule:
    counter, schedule = loop.variable.expr, Schedule()
    for is_first in first_iteration(loop):
        schedule += band(loop, run(loop.body), [(is_first,)])
    later = tuple((counter - lower - loop.step, False) for lower in loop.lower)
    return schedule + band(loop, run(loop.body), [(later,)])


def _rest_and_last(loop: Loop) -> Schedule:
    earlier = tuple((upper - loop.variable.expr - loop.step - 1, False) for upper in loop.upper)
    schedule = band(loop, run(loop.body), [(earlier,)])
    for is_last in last_iteration(loop):
        schedule += band(loop, run(loop.body), [(is_last,)])
    return schedule


def _parse_end(text: str | None) -> str | None:
    if text not in (None, "first", "last"):
        raise ValueError
    return text


def _title(scop: Scop, loop: Loop, end: str | None, names: Names) -> str:
    return f"Peel the {end} iteration of {names([loop])}" if end else f"Peel {names([loop])}"


def _peel(scop: Scop, loop: Loop, end: str | None) -> Schedule:
    if end:
        split_off = _first_and_rest if end == "first" else _rest_and_last
        return with_carried_values(loop, split_off(loop))
    inside, main = list(scop.nodes_in(loop.body)), Band(loop.variable, (), (), loop.is_parallel)
    if any(_is_guard_on(node, loop) for node in inside):
        body = _opened(scop, loop.body, lambda node: _is_guard_on(node, loop))
        loops: Schedule = (main._replace(body=body, is_separated=True),)
    elif conditions := [each for node in inside for each in _whole_tile_conditions(node, loop)]:
        body = _opened(scop, loop.body, lambda node: any(_whole_tile_conditions(node, loop)))
        loops = _in_three_parts(main._replace(body=body), conditions)
    else:
        loops = _first_and_rest(loop)
    return with_carried_values(loop, loops)


def _suggest(scop: Scop, loop: Loop) -> Iterator[Suggestion]:
    inside = scop.nodes_in(loop.body)
    if has_one_trip(loop):
        return
    if any(_is_guard_on(node, loop) or any(_whole_tile_conditions(node, loop)) for node in inside):
        yield Suggestion(40)
    elif trip_count(loop) != 0:
        yield Suggestion(90)
        yield Suggestion(91, "last")


PEEL = StepKind[str | None](
    name="peel",
    summary="Splits the range wherever a guard in the loop changes. With no such guard it splits "
    "off partial tiles, and with none of those the first iteration. `peel=first` and `peel=last` "
    "split off that iteration.",
    takes=ArgumentType("no value, `first` or `last`", _parse_end, lambda end: end or ""),
    example=Example(
        "peel",
        """
        affine.for %i = 0 to 8 {
          affine.if affine_set<(d0) : (d0 - 2 >= 0)>(%i) {
            affine.store %x, %A[0, %i] : memref<8x8xf32>
          }
          affine.store %x, %A[1, %i] : memref<8x8xf32>
        }""",
        """
        affine.for %i = 0 to 2 {
          affine.store %x, %A[1, %i] : memref<8x8xf32>
        }
        affine.for %i = 2 to 8 {
          affine.store %x, %A[0, %i] : memref<8x8xf32>
          affine.store %x, %A[1, %i] : memref<8x8xf32>
        }""",
    ),
    rewrite=_peel,
    title=_title,
    effect=lambda scop, loop, _, names: f"splits off the iterations of {names([loop])} that differ",
    suggest=_suggest,
)
