"""Tells how the loops of a scop nest, and which ops come along when statements are parted."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from affine_lsp.ir.affine import Expr, divide
from affine_lsp.ir.memory.control import trip_count
from affine_lsp.ir.memory.domains import Cases
from affine_lsp.polyhedral.legality.scoping import definitions_used
from affine_lsp.polyhedral.schedule import Schedule, run
from affine_lsp.polyhedral.scop import Branch, Loop, Node, Parameter, Role, Scop, Statement


class NotApplicable(Exception):
    """The step means nothing for this loop. Each `{}` in `reason` stands for one of `loops`."""

    def __init__(self, reason: str, *loops: Loop, is_imperfect: bool = False) -> None:
        super().__init__(reason)
        self.reason, self.loops = reason, loops
        self.is_imperfect = is_imperfect  # Distributing the first of `loops` may help.


def can_open(node: Node) -> bool:
    """Tells whether the node is a loop that a schedule may take apart."""
    return isinstance(node, Loop) and node.is_affine and not node.reduces


def require_open(loop: Loop) -> None:
    """Raises `NotApplicable` unless a schedule may take the loop apart."""
    if not loop.is_affine:
        raise NotApplicable("{} is not an affine loop with affine bounds", loop)
    if loop.reduces:
        raise NotApplicable("{} is a parallel reduction, whose header cannot change", loop)


def has_one_trip(loop: Loop) -> bool:
    return trip_count(loop) == 1


def is_fixed_during(expr: Expr, loop: Loop) -> bool:
    """Tells whether the expression keeps one value for a whole run of the loop."""
    outer = loop.domain.variables
    return all(isinstance(atom, Parameter) or atom in outer for atom in expr.variables())


def depth_below(scop: Scop, loop: Loop, number: int) -> int:
    """Counts the loops around a node from `loop` inwards, so that its own body has depth 1."""
    return len(scop.nodes[number].domain.variables) - len(loop.domain.variables)


def is_repeatable(node: Node) -> bool:
    """Tells whether the node may run again wherever its result is needed, if `check` agrees."""
    return isinstance(node, Statement) and node.role in (Role.COMPUTE, Role.LOAD)


def is_plain_guard(node: Node) -> bool:
    """Tells whether the node is an `if` with no results and no else, which can be stated anew."""
    if not isinstance(node, Branch) or node.conditions is None or node.has_results:
        return False
    return len(node.conditions) == 2 and not any(node.arms[1:])


def body_nodes(scop: Scop, numbers: Sequence[int]) -> list[Node]:
    """Returns the nodes, with each plain guard around a loop replaced by its contents."""
    nodes: list[Node] = []
    for number in numbers:
        node, contents = scop.nodes[number], list[Node]()
        if isinstance(node, Branch) and is_plain_guard(node):
            contents = body_nodes(scop, node.arms[0])
        holds_loop = any(isinstance(each, Loop) for each in contents)
        nodes += contents if holds_loop else [node]
    return nodes


def inner_loops(scop: Scop, loop: Loop) -> list[Loop]:
    return [node for node in body_nodes(scop, loop.body) if isinstance(node, Loop)]


def can_reorder(node: Node) -> bool:
    """Tells whether the node is a loop that may change places with the loops around it."""
    return isinstance(node, Loop) and can_open(node) and not node.carried


def reorderable_depth(scop: Scop, loop: Loop) -> int:
    """Counts the loop and the longest chain of reorderable loops inside it."""
    inner = filter(can_reorder, inner_loops(scop, loop))
    return 1 + max((reorderable_depth(scop, each) for each in inner), default=0)


def deepest_path(scop: Scop, loop: Loop) -> list[Loop]:
    """Returns the loop and those inside it, along its deepest nest."""
    path = [loop]
    while inner := inner_loops(scop, path[-1]):
        path.append(max(inner, key=lambda each: reorderable_depth(scop, each)))
    return path


@dataclass(frozen=True, slots=True)
class BandLevel:
    """Describes one loop of a perfect band."""

    loop: Loop
    prelude: tuple[int, ...] = ()  # The repeatable ops between it and the next loop.


def perfect_band(scop: Scop, loop: Loop) -> list[BandLevel]:
    """Returns the loops from `loop` inwards, while each holds only the next and its operands."""
    levels: list[BandLevel] = []
    while nodes := body_nodes(scop, loop.body):
        *before, last = nodes
        if not (isinstance(last, Loop) and can_reorder(last) and all(map(is_repeatable, before))):
            break
        levels.append(BandLevel(loop, tuple(node.number for node in before)))
        loop = last
    return [*levels, BandLevel(loop)]


def require_band(scop: Scop, loop: Loop, length: int) -> list[BandLevel]:
    """Returns the first loops of the perfect band, or says why it is shorter than `length`."""
    levels = perfect_band(scop, loop)
    if len(levels) >= length:
        return [*levels[: length - 1], BandLevel(levels[length - 1].loop)]
    last = levels[-1].loop
    inner = inner_loops(scop, last)
    if not inner:
        raise NotApplicable("{} has no loop inside it", last)
    if last.carried:
        reason = "{} updates its iter_args in the order of its iterations, which has to stay"
        raise NotApplicable(reason, last)
    if len(inner) == 1 and inner[0].carried:
        reason = "{} has iter_args, which cannot hold a value for each iteration of {} at once"
        raise NotApplicable(reason, inner[0], last)
    if len(inner) == 1:
        require_open(inner[0])
    reason = "the nest is not perfect: {} has more than one loop or statement in it"
    raise NotApplicable(reason, last, is_imperfect=True)


def with_operands(scop: Scop, loop: Loop, numbers: Collection[int]) -> list[int]:
    """Adds the repeatable ops in `loop` that the nodes need, directly or through each other."""
    pending = list(scop.nodes_in(sorted(numbers)))
    seen, needed = {node.number for node in pending}, set(numbers)
    while pending:
        for number, _ in definitions_used([pending.pop()]):
            if number > loop.number and number not in seen and is_repeatable(scop.nodes[number]):
                seen.add(number)
                needed.add(number)
                pending.append(scop.nodes[number])
    return sorted(needed)


def runs_of(scop: Scop, numbers: Sequence[int]) -> Schedule:
    """Returns runs of nodes that may come from different blocks, in the order given."""
    blocks = groupby(numbers, scop.block_of)
    return tuple(item for _, group in blocks for item in run(list(group)))


def effects_in(scop: Scop, nodes: Sequence[Node], after: Sequence[int] = ()) -> list[int]:
    """Returns the nodes that do more than compute operands of the others, or of `after`."""
    users = scop.nodes_in([*(node.number for node in nodes), *after])
    used = {number for number, _ in definitions_used(users)}
    return [node.number for node in nodes if not is_repeatable(node) or node.number not in used]


def deciding_bounds(bounds: Sequence[Expr], sign: int) -> Iterator[tuple[Expr, Cases]]:
    """Yields each bound, with the condition that it is the greatest; with `sign` -1, the least.

    Of several that are equal the first counts, so exactly one of the conditions holds.
    """
    for position, bound in enumerate(bounds):
        beats_earlier = [((bound - other) * sign - 1, False) for other in bounds[:position]]
        matches_later = [((bound - other) * sign, False) for other in bounds[position + 1 :]]
        yield bound, ((*beats_earlier, *matches_later),)


def first_iteration(loop: Loop) -> Cases:
    """Returns the condition that the variable has the value at which the loop starts."""
    starts = deciding_bounds(loop.lower, 1)
    return tuple((*is_start, (loop.variable.expr - lower, True)) for lower, (is_start,) in starts)


def last_iteration(loop: Loop) -> Cases:
    """Returns the condition that the variable has the last value of the loop's steps."""
    cases = []
    for upper, (is_end,) in deciding_bounds(loop.upper, -1):
        if loop.step.const == 1:
            cases.append((*is_end, (loop.variable.expr - upper + 1, True)))
            continue
        for lower, (is_start,) in deciding_bounds(loop.lower, 1):
            last = lower + divide("floordiv", upper - lower - 1, loop.step) * loop.step
            cases.append((*is_end, *is_start, (loop.variable.expr - last, True)))
    return tuple(cases)
