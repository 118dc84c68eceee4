"""How the loops of a scop nest, and which ops have to come along when statements are parted."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from affine_lsp.ir.affine import Expr
from affine_lsp.ir.memory.domains import Cases
from affine_lsp.polyhedral.legality.scoping import definitions_used
from affine_lsp.polyhedral.schedule import Schedule, run
from affine_lsp.polyhedral.scop import Branch, Loop, Node, Role, Scop, Statement


class NotApplicable(Exception):
    """The step means nothing for this loop. Each `{}` in `reason` stands for one of `loops`."""

    def __init__(self, reason: str, *loops: Loop, is_imperfect: bool = False) -> None:
        super().__init__(reason)
        self.reason, self.loops = reason, loops
        self.is_imperfect = is_imperfect  # distributing the first of `loops` may help


def root_of(scop: Scop) -> Loop:
    return opened(scop.loop(scop.roots[0]))


def opened(loop: Loop) -> Loop:
    """The loop, if a schedule may take it apart."""
    if not loop.is_affine:
        raise NotApplicable("{} is not an affine loop with affine bounds", loop)
    if loop.reduces:
        raise NotApplicable("{} is a parallel reduction, whose header cannot change", loop)
    return loop


def is_repeatable(node: Node) -> bool:
    """Whether it may be run again wherever its result is needed, if `check` agrees."""
    return isinstance(node, Statement) and node.role in (Role.COMPUTE, Role.LOAD)


def is_plain_guard(node: Node) -> bool:
    """An `affine.if` with no results and no else, which a schedule can state anew."""
    if not isinstance(node, Branch) or node.conditions is None or node.has_results:
        return False
    return len(node.conditions) == 2 and not any(node.arms[1:])


def body_nodes(scop: Scop, numbers: Sequence[int]) -> list[Node]:
    """With the contents of plain guards that hold a loop in place of those guards."""
    nodes: list[Node] = []
    for node in (scop.nodes[number] for number in numbers):
        inner = (
            body_nodes(scop, node.arms[0])
            if isinstance(node, Branch) and is_plain_guard(node)
            else []
        )
        nodes += inner if any(isinstance(each, Loop) for each in inner) else [node]
    return nodes


def inner_loops(scop: Scop, loop: Loop) -> list[Loop]:
    return [node for node in body_nodes(scop, loop.body) if isinstance(node, Loop)]


@dataclass(frozen=True, slots=True)
class Level:
    loop: Loop
    prelude: tuple[int, ...] = ()  # the repeatable ops between it and the next loop


def perfect_band(scop: Scop, root: Loop) -> list[Level]:
    """The loops from `root` inwards, for as long as each holds only the next and its operands."""
    band, loop = list[Level](), root
    while True:
        *before, last = body_nodes(scop, loop.body) or [loop]
        is_open = isinstance(last, Loop) and last.is_affine and not (last.carried or last.reduces)
        if last is loop or not is_open or not all(map(is_repeatable, before)):
            return [*band, Level(loop)]
        assert isinstance(last, Loop)
        band.append(Level(loop, tuple(node.number for node in before)))
        loop = last


def require_band(scop: Scop, length: int) -> list[Level]:
    """The first loops of the root's perfect band."""
    band = perfect_band(scop, root_of(scop))
    if len(band) >= length:
        return [*band[: length - 1], Level(band[length - 1].loop)]
    last = band[-1].loop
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
        opened(inner[0])
    raise NotApplicable(
        "the nest is not perfect: {} has more than one loop or statement in it",
        last,
        is_imperfect=True,
    )


def operands_of(scop: Scop, numbers: Collection[int]) -> list[int]:
    """The repeatable ops outside the nodes that they need, directly or through each other."""
    inside = {node.number for node in scop.nodes_in(sorted(numbers))}
    needed, pending = set[int](), list(scop.nodes_in(sorted(numbers)))
    while pending:
        for number, _ in definitions_used([pending.pop()]):
            if number not in inside and number not in needed and is_repeatable(scop.nodes[number]):
                needed.add(number)
                pending.append(scop.nodes[number])
    return sorted(needed)


def runs_of(scop: Scop, numbers: Sequence[int]) -> Schedule:
    """Runs of nodes that may come from different blocks, in the order given."""
    blocks = groupby(
        numbers, lambda number: (scop.nodes[number].domain, scop.ancestors(number)[-1:])
    )
    return tuple(item for _, group in blocks for item in run(list(group)))


def effects_in(scop: Scop, nodes: Sequence[Node], after: Sequence[int] = ()) -> list[int]:
    """The nodes that are not there just for others: those among them, or `after`."""
    users = scop.nodes_in([*(node.number for node in nodes), *after])
    used = {number for number, _ in definitions_used(users)}
    return [node.number for node in nodes if not is_repeatable(node) or node.number not in used]


def deciding_bounds(bounds: Sequence[Expr], sign: int) -> Iterator[tuple[Expr, Cases]]:
    """Each bound, with when it is the first of the greatest; with `sign` -1, of the least."""
    for position, bound in enumerate(bounds):
        leads = (((bound - other) * sign - (k < position), False) for k, other in enumerate(bounds))
        yield bound, (tuple(lead for k, lead in enumerate(leads) if k != position),)
