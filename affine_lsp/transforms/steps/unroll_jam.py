"""`unroll-jam` unrolls a loop, and merges the copies of the loops inside it."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from affine_lsp.ir.affine import Expr
from affine_lsp.ir.memory.control import trip_count
from affine_lsp.polyhedral.legality.scoping import definitions_used
from affine_lsp.polyhedral.schedule import Schedule, band, run
from affine_lsp.polyhedral.scop import Loop, Node, Role, Scop, Statement, Variable
from affine_lsp.transforms.steps.nesting import NotApplicable, can_open, inner_loops
from affine_lsp.transforms.steps.record import Example, Names, StepKind, Suggestion, one_number
from affine_lsp.transforms.steps.unroll import (
    DEFAULT_FACTOR,
    factor_prompt,
    in_groups,
    require_room,
)

MAX_JAMMED = 32


def _with_late_arguments(scop: Scop, numbers: Sequence[int]) -> list[Node]:
    """Moves the read of each carried value to its first use, after any copy that updates it."""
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
    """Runs the statements among the nodes once for each copy, and each loop once for them all."""

    def each_copy(nodes: Sequence[int]) -> Schedule:
        return tuple(item for binding in copies for item in run(sorted(nodes), binding))

    schedule = Schedule()
    for is_loop, nodes in groupby(_with_late_arguments(scop, numbers), can_open):
        if not is_loop:
            schedule += each_copy([node.number for node in nodes])
            continue
        for loop in (scop.loop(node.number) for node in nodes):
            schedule += each_copy([carried.init for carried in loop.carried])
            schedule += band(loop, _jammed(scop, loop.body, copies))
            schedule += each_copy([carried.result for carried in loop.carried])
    return schedule


def _unroll_and_jam(scop: Scop, loop: Loop, factor: int) -> Schedule:
    if not any(can_open(scop.nodes[number]) for number in loop.body):
        raise NotApplicable("{} has no affine loop directly inside it to jam", loop)
    if (trips := trip_count(loop)) is not None and trips < factor:
        raise NotApplicable(f"{{}} has fewer than {factor} iterations", loop)
    if factor > MAX_JAMMED:
        raise NotApplicable(f"{factor} copies are past the limit of {MAX_JAMMED}")
    require_room(scop, loop, factor)

    def group(counter: Variable) -> Schedule:
        copies = [{loop.variable: counter.expr + loop.step * k} for k in range(factor)]
        return _jammed(scop, loop.body, copies)

    return in_groups(loop, factor, group)


def _title(scop: Scop, loop: Loop, factor: int, names: Names) -> str:
    return f"Unroll and jam {names([loop])} by {factor}"


def _effect(scop: Scop, loop: Loop, factor: int, names: Names) -> str:
    return f"runs {factor} iterations of {names([loop])} side by side"


def _suggest(scop: Scop, loop: Loop) -> Iterator[Suggestion]:
    trips = trip_count(loop)
    if inner_loops(scop, loop) and (trips is None or trips >= 2):
        yield Suggestion(50, min(DEFAULT_FACTOR, trips or DEFAULT_FACTOR))


UNROLL_JAM = StepKind(
    name="unroll-jam",
    summary="Unrolls the loop, and merges the copies of the loops inside it.",
    takes=one_number("a factor of 2 or more, such as `unroll-jam=4`", lambda factor: factor >= 2),
    example=Example(
        "unroll-jam=2",
        """
        affine.for %i = 0 to 8 {
          affine.for %j = 0 to 8 {
            affine.store %x, %A[%i, %j] : memref<8x8xf32>
          }
        }""",
        """
        affine.for %i = 0 to 8 step 2 {
          affine.for %j = 0 to 8 {
            affine.store %x, %A[%i, %j] : memref<8x8xf32>
            affine.store %x, %A[%i + 1, %j] : memref<8x8xf32>
          }
        }""",
    ),
    rewrite=_unroll_and_jam,
    title=_title,
    effect=_effect,
    prompt=factor_prompt,
    suggest=_suggest,
)
