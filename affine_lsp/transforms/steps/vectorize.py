"""`vectorize` runs several iterations of a loop in the lanes of vector ops.

A vector op does for all lanes what its scalar did for one, before the next op starts. So the new
order is that of unroll-and-jam with the copies interleaved op by op, and that order is proven.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby

from affine_lsp.editing import loops
from affine_lsp.editing.era import era_of
from affine_lsp.editing.vector_loops import VectorRanges, Widening, write_vector_loop
from affine_lsp.ir.affine import Expr, constant, divide
from affine_lsp.ir.memory.control import most_trips, range_cases
from affine_lsp.ir.memory.domains import Cases
from affine_lsp.ir.op_table import Effect, effect_of
from affine_lsp.ir.ops import LoopDim, Op
from affine_lsp.polyhedral.budget import PROOF, budget
from affine_lsp.polyhedral.model.extraction import ScopRegion, assumptions_of
from affine_lsp.polyhedral.order import check_order
from affine_lsp.polyhedral.probes import points_of_domain
from affine_lsp.polyhedral.schedule import Band, Header, Schedule, run
from affine_lsp.polyhedral.scop import Branch, Loop, Role, Scop, Statement, Variable
from affine_lsp.polyhedral.sets.points import Points
from affine_lsp.transforms.steps.attempts import region_of_loop, root_of
from affine_lsp.transforms.steps.outcomes import Objection, ProvenEdit, Unproven
from affine_lsp.transforms.steps.record import Example, StepKind, one_number
from affine_lsp.transforms.steps.widening import widening_of

MAX_LANES = 256

_Headers = tuple[list[Header], Header, list[Header]]  # The vector loop is the one in the middle.


def _is_multiple(runs: Points, expr: Expr, width: int) -> bool:
    return runs.satisfies((divide("mod", expr, constant(width)), True))


def _rounded(kind: str, bound: Expr, origin: Expr, width: int) -> Expr:
    """Rounds a bound to a whole number of vectors from `origin`."""
    return origin + divide(kind, bound - origin, constant(width)) * width


def _headers(scop: Scop, loop: Loop, width: int) -> _Headers:
    """Splits a loop's range into whole vectors, and the iterations before and after them.

    Vectors are counted from one lower bound. Each other bound that may cut a vector gets a scalar
    loop, which is empty unless that bound is the first of those that decide the range.
    """
    runs = points_of_domain(scop, loop.domain)

    def ragged(bounds: Sequence[Expr], origin: Expr) -> list[Expr]:
        return [bound for bound in bounds if not _is_multiple(runs, bound - origin, width)]

    origin = min(loop.lower, key=lambda lower: len(ragged((*loop.lower, *loop.upper), lower)))
    starts = {low: _rounded("ceildiv", low, origin, width) for low in ragged(loop.lower, origin)}
    ends = {up: _rounded("floordiv", up, origin, width) for up in ragged(loop.upper, origin)}
    lower = tuple(starts.get(bound, bound) for bound in loop.lower)
    heads, tails, upper = list[Header](), list[Header](), list[Expr]()
    for position, start in enumerate(starts.values()):
        earlier = list(starts.values())[:position]
        heads.append(Header((*loop.lower, *earlier), (*loop.upper, start), 1))
    for position, end in enumerate(ends.values()):
        later_starts = [start for start in lower if not runs.satisfies((end - start, False))]
        earlier = list(ends.values())[:position]
        tails.append(Header((*later_starts, end), (*loop.upper, *earlier), 1))
    for bound in loop.upper:
        end = ends.get(bound, bound)
        upper.append(bound - (width - 1) if bound in ends and (bound - origin).terms else end)
    return heads, Header(lower, tuple(upper), width), tails


def _within(header: Header, counter: Variable) -> tuple[Cases, ...]:
    return (range_cases(counter.expr, header.lower, header.upper, header.step),)


def _op_by_op(scop: Scop, numbers: Sequence[int], lanes: Band) -> Iterator[Band]:
    """Yields a band over the lanes for each store, and one for the statements between two.

    Those only read memory, or touch `iter_args`, of which each lane has its own. So it makes no
    difference to them whether they run op by op or lane by lane.
    """

    def is_quiet(number: int) -> bool:
        node = scop.nodes[number]
        return isinstance(node, Statement) and node.role is not Role.STORE

    def in_lanes(statements: Sequence[int]) -> Iterator[Band]:
        if any(scop.statement(number).references for number in statements):
            yield lanes._replace(body=run(statements))

    for are_quiet, group in groupby(numbers, is_quiet):
        if are_quiet:
            yield from in_lanes(list(group))
            continue
        for node in (scop.nodes[number] for number in group):
            if isinstance(node, Loop):
                yield from in_lanes([each.init for each in node.carried])
                body = tuple(_op_by_op(scop, node.body, lanes))
                yield Band(node.variable, body, is_parallel=node.is_parallel)
                yield from in_lanes([each.result for each in node.carried])
            elif isinstance(node, Branch):  # Its condition is part of its statements' domains.
                for arm in node.arms:
                    yield from _op_by_op(scop, arm, lanes)
            else:
                yield from in_lanes([node.number])


def _schedule(scop: Scop, loop: Loop, headers: _Headers) -> Schedule:
    heads, vector, tails = headers
    first_lane = loop.variable.derived("unrolled")
    members = Header((first_lane.expr,), (first_lane.expr + vector.step,), 1)
    lanes = Band(loop.variable, (), _within(members, loop.variable))

    def scalar(header: Header) -> Band:
        return Band(loop.variable, run(loop.body), _within(header, loop.variable))

    body = tuple(_op_by_op(scop, loop.body, lanes))
    groups = Band(first_lane, body, _within(vector, first_lane))
    return (*map(scalar, heads), groups, *map(scalar, tails))


def _ranges(region: ScopRegion, headers: _Headers) -> VectorRanges:
    """Returns the headers over the file's own values. A side that stays is the user's."""
    (op,), root = region.roots, root_of(region)
    (old,) = loops.dims_of(op)
    names = {atom: value.expr for atom, value in region.names.items()}

    def written(bounds: Sequence[Expr]) -> tuple[Expr, ...]:
        if not all(atom in names for bound in bounds for atom in bound.variables()):
            raise Objection("the bounds of {op} have a value that a new bound cannot name", op)
        return tuple(bound.substitute(names.get) for bound in bounds)

    def dim_of(header: Header) -> LoopDim:
        lower = old.lower if header.lower == root.lower else written(header.lower)
        upper = old.upper if header.upper == root.upper else written(header.upper)
        dim = LoopDim(old.variable, lower, upper, constant(header.step))
        if root.is_parallel and not loops.can_be_parallel_bounds([dim]):
            raise Objection("MLIR cannot parse a bound of {op} that names `#` results twice", op)
        return dim

    heads, vector, tails = headers
    return VectorRanges(list(map(dim_of, heads)), dim_of(vector), list(map(dim_of, tails)))


def _require_plain_header(loop: Op) -> None:
    dims = loops.dims_of(loop)
    if era_of(loop).bare_dialects or era_of(loop).is_before_2020:
        raise Objection("this file is spelled for an MLIR with other vector ops", loop)
    if len(dims) > 1:
        raise Objection("{op} has several variables, and a vector goes along one", loop)
    if loop.result_types:
        reason = "{op} carries values from one iteration to the next, in an order that has to stay"
        raise Objection(f"{reason}; vectorize a loop around it", loop)
    if dims[0].step != constant(1):
        raise Objection("{op} has a step other than 1, so its cells are not neighbours", loop)


def vector_ops_of(loop: Op) -> Widening:
    """Returns what vectorizing an affine loop widens, or raises `Objection`. It proves nothing."""
    _require_plain_header(loop)
    widening = widening_of(loop)
    name = loop.body.arguments[0].name
    for op in widening.strided:
        reason = f"{{op}} does not go to the next cell in memory from one {name} to the next"
        ways = "another loop, or pack its buffer first" if op.results else "another loop"
        raise Objection(f"{reason}; vectorize {ways}", op)
    if not any(effect_of(op) in (Effect.LOAD, Effect.STORE) for op in widening.ops):
        raise Objection(f"no load or store in {{op}} moves with {name}", loop)
    return widening


def try_vectorizing(loop: Op, width: int) -> ProvenEdit:
    """Proves that an affine loop can run in lanes. Raises one of `REFUSALS`, or `OutOfBudget`."""
    widening, region = vector_ops_of(loop), region_of_loop(loop)
    scop, root = region.scop, root_of(region)
    if not root.is_affine:
        raise Objection("the bounds of {op} are not affine", loop)
    trips = most_trips(root.lower, root.upper, 1, scop.intervals)
    if trips is not None and trips < width:
        raise Objection(f"{{op}} has fewer than {width} iterations", loop)
    with budget(PROOF):
        headers = _headers(scop, root, width)
        verdict = check_order(scop, _schedule(scop, root, headers))
    if not isinstance(verdict, frozenset):
        raise Unproven(region, verdict)
    return ProvenEdit(
        f"Vectorize {loop.body.arguments[0].name} with {width} lanes",
        assumptions_of(region, verdict),
        partial(write_vector_loop, loop, widening, _ranges(region, headers)),
    )


VECTORIZE = StepKind(
    name="vectorize",
    summary="[Runs that many iterations](transformations.md#vectors) in the lanes of vector ops, "
    "with a loop for those that are left.",
    takes=one_number(
        f"a number of lanes from 2 to {MAX_LANES}, such as `vectorize=8`",
        lambda width: 2 <= width <= MAX_LANES,
    ),
    example=Example(
        "vectorize=4",
        """
        affine.for %i = 0 to 7 {
          %v = affine.load %A[0, %i] : memref<8x8xf32>
          %p = arith.mulf %v, %x : f32
          affine.store %p, %A[1, %i] : memref<8x8xf32>
        }""",
        """
        %x_vec = vector.broadcast %x : f32 to vector<4xf32>
        affine.for %i = 0 to 4 step 4 {
          %v = affine.vector_load %A[0, %i] : memref<8x8xf32>, vector<4xf32>
          %p = arith.mulf %v, %x_vec : vector<4xf32>
          affine.vector_store %p, %A[1, %i] : memref<8x8xf32>, vector<4xf32>
        }
        affine.for %i = 4 to 7 {
          %v = affine.load %A[0, %i] : memref<8x8xf32>
          %p = arith.mulf %v, %x : f32
          affine.store %p, %A[1, %i] : memref<8x8xf32>
        }""",
    ),
)
