"""Unrolls a loop, and jams the copies of the loops inside it."""

from collections.abc import Callable, Sequence
from itertools import groupby

from affine_lsp.ir.affine import Expr, divide
from affine_lsp.ir.memory.control import range_cases, trip_count
from affine_lsp.ir.memory.domains import Cases
from affine_lsp.polyhedral.legality.scoping import definitions_used
from affine_lsp.polyhedral.schedule import Band, Change, Schedule, band, run, with_carried_values
from affine_lsp.polyhedral.scop import Loop, Node, Role, Scop, Statement, Variable
from affine_lsp.transforms.loops.nesting import NotApplicable, deciding_bounds, root_of

MAX_JAMMED = 32


def _in_groups(loop: Loop, factor: int, group: Callable[[Variable], Schedule]) -> Schedule:
    """A loop over whole groups of `factor` iterations, and then one over those that are left."""
    counter, step, schedule = loop.variable.derived("unrolled"), loop.step, Schedule()
    width = step * factor
    for lower, is_start in deciding_bounds(loop.lower, 1):
        uppers = [upper - width + step for upper in loop.upper]
        starts = range_cases(counter.expr, [lower], uppers, width.const)
        schedule += (Band(counter, group(counter), (is_start, starts), loop.is_parallel),)
        for upper, is_end in deciding_bounds(loop.upper, -1):
            groups = divide("floordiv", upper - lower + step - 1, width)
            rest: Cases = (((loop.variable.expr - lower - groups * width, False),),)
            schedule += band(loop, run(loop.body), [is_start, is_end, rest])
    return with_carried_values(loop, schedule)


def unroll_fully(scop: Scop) -> Change:
    root = root_of(scop)
    if trip_count(root) is None:
        raise NotApplicable("the number of iterations of {} is not a constant", root)
    return Change(
        with_carried_values(root, (Band(root.variable, run(root.body), is_unrolled=True),))
    )


def unroll(scop: Scop, factor: int) -> Change:
    root = root_of(scop)
    if (trips := trip_count(root)) is not None and trips <= factor:
        return unroll_fully(scop)

    def group(counter: Variable) -> Schedule:
        last = counter.expr + root.step * (factor - 1)
        members = range_cases(root.variable.expr, [counter.expr], [last + 1], 1)
        return (Band(root.variable, run(root.body), (members,), is_unrolled=True),)

    return Change(_in_groups(root, factor, group))


def _can_be_jammed(node: Node) -> bool:
    return isinstance(node, Loop) and node.is_affine and not node.reduces


def _with_late_arguments(scop: Scop, numbers: Sequence[int]) -> list[Node]:
    """A carried value is read where it is first needed, so that a copy can update it before."""
    nodes = [scop.nodes[number] for number in numbers]
    waiting = {n.number: n for n in nodes if isinstance(n, Statement) and n.role is Role.ARGUMENT}
    ordered: list[Node] = []
    for node in [node for node in nodes if node.number not in waiting]:
        used = {number for number, _ in definitions_used(scop.nodes_in([node.number]))}
        is_update = isinstance(node, Statement) and node.role is Role.UPDATE
        ordered += [waiting.pop(number) for number in list(waiting) if number in used or is_update]
        ordered.append(node)
    return ordered


def _jammed(scop: Scop, numbers: Sequence[int], copies: Sequence[dict[Variable, Expr]]) -> Schedule:
    def each_copy(nodes: Sequence[int]) -> Schedule:
        return tuple(item for binding in copies for item in run(sorted(nodes), binding))

    schedule = Schedule()
    for is_loop, nodes in groupby(_with_late_arguments(scop, numbers), _can_be_jammed):
        if not is_loop:
            schedule += each_copy([node.number for node in nodes])
            continue
        for loop in (scop.loop(node.number) for node in nodes):
            schedule += each_copy([carried.init for carried in loop.carried])
            schedule += band(loop, _jammed(scop, loop.body, copies))
            schedule += each_copy([carried.result for carried in loop.carried])
    return schedule


def unroll_and_jam(scop: Scop, factor: int) -> Change:
    root = root_of(scop)
    if not any(_can_be_jammed(scop.nodes[number]) for number in root.body):
        raise NotApplicable("{} has no affine loop directly inside it to jam", root)
    if (trips := trip_count(root)) is not None and trips < factor:
        raise NotApplicable(f"{{}} has fewer than {factor} iterations", root)
    if factor > MAX_JAMMED:
        raise NotApplicable(f"{factor} copies are past the limit of {MAX_JAMMED}")

    def group(counter: Variable) -> Schedule:
        copies = [{root.variable: counter.expr + root.step * k} for k in range(factor)]
        return _jammed(scop, root.body, copies)

    return Change(_in_groups(root, factor, group))
