"""Splits a loop's range, so that its main part needs no guard and has no partial tile."""

from collections.abc import Callable, Iterator, Sequence

from affine_lsp.ir.affine import Expr
from affine_lsp.ir.memory.domains import Cases, Constraint
from affine_lsp.polyhedral.schedule import (
    Arms,
    Band,
    Change,
    Run,
    Schedule,
    band,
    run,
    with_carried_values,
)
from affine_lsp.polyhedral.scop import Branch, Loop, Node, Parameter, Scop
from affine_lsp.transforms.loops.nesting import deciding_bounds, root_of, runs_of


def _is_decided_by(expr: Expr, loop: Loop) -> bool:
    """Whether the loop's variable is the only one in it, and not inside a division."""
    factor = expr.terms.get(loop.variable, 0)
    rest = (expr - loop.variable.expr * factor).variables()
    return bool(factor) and all(isinstance(atom, Parameter) for atom in rest)


def _is_guard_on(node: Node, loop: Loop) -> bool:
    if not isinstance(node, Branch) or node.has_results or not node.conditions:
        return False
    return any(_is_decided_by(expr, loop) for expr, _ in node.conditions[0][0])


def _whole_tile_conditions(node: Node, loop: Loop) -> Iterator[Constraint]:
    """That each of an inner loop's bounds which moves with `loop` is the one that counts."""
    if isinstance(node, Loop):
        for bounds, sign in ((node.lower, 1), (node.upper, -1)):
            moving = [bound for bound in bounds if loop.variable in bound.terms]
            leads = ((mine - other) * sign for mine in moving[:1] for other in bounds)
            yield from ((lead, False) for lead in leads if _is_decided_by(lead, loop))


def _opened(scop: Scop, numbers: Sequence[int], is_target: Callable[[Node], bool]) -> Schedule:
    """The nodes, taken apart down to those whose guards or bounds are to be found anew."""
    schedule, whole = Schedule(), list[int]()
    for node in (scop.nodes[number] for number in numbers):
        inner = Schedule()
        if any(map(is_target, scop.nodes_in([node.number]))):
            if isinstance(node, Loop) and node.is_affine and not node.reduces:
                body = _opened(scop, node.body, is_target)
                loop = Band(node.variable, body, (), node.is_parallel, (), not is_target(node))
                inner = with_carried_values(node, (loop,))
            elif (
                isinstance(node, Branch)
                and len(node.conditions or ()) == 2
                and not node.has_results
            ):
                inner = tuple(item for arm in node.arms for item in _opened(scop, arm, is_target))
        if inner:
            schedule, whole = schedule + runs_of(scop, whole) + inner, []
        else:
            whole.append(node.number)
    return schedule + runs_of(scop, whole)


def _some_fails(constraints: Sequence[Constraint]) -> Cases:
    return tuple(((-expr - 1, False),) for expr, _ in constraints)


def _around(main: Band, conditions: Sequence[Constraint]) -> Schedule:
    """The loop in three parts: before the conditions hold, while they do, and after."""
    starts = tuple(each for each in conditions if each[0].terms[main.counter] > 0)
    stops = tuple(each for each in conditions if each not in starts)
    parts: list[tuple[Cases, ...]] = [
        (_some_fails(starts),),
        ((starts + stops,),),
        ((starts,), _some_fails(stops)),
    ]
    return tuple(main._replace(where=where) for where in parts)


def _first_and_rest(loop: Loop) -> Iterator[Band | Run | Arms]:
    counter = loop.variable.expr
    for lower, is_start in deciding_bounds(loop.lower, 1):
        yield from band(loop, run(loop.body), [is_start, (((counter - lower, True),),)])
    later = tuple((counter - lower - loop.step, False) for lower in loop.lower)
    yield from band(loop, run(loop.body), [(later,)])


def has_edges(scop: Scop) -> bool:
    """Whether there is more to peel than the first iteration."""
    root = root_of(scop)
    inside = scop.nodes_in(root.body)
    return any(
        _is_guard_on(node, root) or any(_whole_tile_conditions(node, root)) for node in inside
    )


def peel(scop: Scop) -> Change:
    """Peels off the iterations in which a guard or an inner bound differs, or else the first."""
    root = root_of(scop)
    inside, main = list(scop.nodes_in(root.body)), Band(root.variable, (), (), root.is_parallel)
    if any(_is_guard_on(node, root) for node in inside):
        body = _opened(scop, root.body, lambda node: _is_guard_on(node, root))
        loops: Schedule = (main._replace(body=body, is_separated=True),)
    elif conditions := [each for node in inside for each in _whole_tile_conditions(node, root)]:
        body = _opened(scop, root.body, lambda node: any(_whole_tile_conditions(node, root)))
        loops = _around(main._replace(body=body), conditions)
    else:
        loops = tuple(_first_and_rest(root))
    return Change(with_carried_values(root, loops))
