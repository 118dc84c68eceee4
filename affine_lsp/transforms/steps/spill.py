"""`spill` keeps a value of `iter_args` in the cell where it ends up. It is the reverse of `carry`.

The cell then holds other values from the start of the loop until its store. That is legal if
nothing else touches the cell in that time, and the store is sure to be reached.
"""

from collections.abc import Iterator
from functools import partial

from affine_lsp.editing.expressions import can_be_subscripts
from affine_lsp.editing.spilled_values import Spill, write_spills
from affine_lsp.ir.affine import Expr
from affine_lsp.ir.dominance import is_available
from affine_lsp.ir.memory.assumptions import NO_ASSUMPTIONS, Assumptions, assumptions_between
from affine_lsp.ir.memory.compose import compose
from affine_lsp.ir.op_table import Effect, Trait, effect_of, has_trait, is_pure
from affine_lsp.ir.ops import Indexing, LoopData, Op, Subscripted, Value
from affine_lsp.ir.types import MemRef, Vector
from affine_lsp.ir.verifier.affine_rules import is_valid_dim
from affine_lsp.polyhedral.budget import PROOF, OutOfBudget, budget, next_step
from affine_lsp.polyhedral.model.events import Site, events_of, may_meet, references_in
from affine_lsp.polyhedral.model.extraction import region_of
from affine_lsp.polyhedral.relations.conflicts import same_cell
from affine_lsp.transforms.steps.attempts import MAX_NODES
from affine_lsp.transforms.steps.outcomes import Objection, ProvenEdit
from affine_lsp.transforms.steps.record import NO_VALUE, Example, StepKind


def _stores_of(result: Value, loop: Op) -> Iterator[Op]:
    """Yields the stores beside the loop of its result, and then of what is computed from that."""
    reached = [result]
    for value in reached:
        for use in (use for use in value.uses if use.op.block is loop.block):
            if effect_of(use.op) is Effect.STORE and use is use.op.uses[0]:
                yield use.op
            elif is_pure(use.op):
                reached += [each for each in use.op.results if each not in reached]


def _cell_of(access: Op) -> Subscripted:
    assert isinstance(access.data, Indexing)
    return access.data.references[0]


def _subscripts_before(store: Op, loop: Op) -> tuple[Expr, ...]:
    """Names the store's cell with values that an affine op can use before the loop."""
    cell = _cell_of(store)

    def is_usable(atom: object) -> bool:
        return isinstance(atom, Value) and is_available(atom, loop) and is_valid_dim(atom)

    for exprs in (cell.exprs, tuple(map(compose, cell.exprs))):
        are_usable = all(is_usable(atom) for expr in exprs for atom in expr.variables())
        if are_usable and is_available(cell.memref.value, loop) and can_be_subscripts(exprs):
            return exprs
    raise Objection(
        "the cell of {op} has no affine subscripts that are known before the loop", store
    )


def _ops_from(first: Op, last: Op) -> list[Op]:
    """Returns the ops of one block from `first` to `last`."""
    ops, size = [first], len(first.walk())
    for op in first.block.neighbours(first, 1):
        ops.append(op)
        size += len(op.walk())
        if size > MAX_NODES:
            raise OutOfBudget(f"the loop and the ops up to its store are more than {MAX_NODES:,}")
        if op is last:
            break
    return ops


def _require_sole_access(first: Op, store: Op) -> Assumptions:
    """Proves that all ops from `first` up to the store return, and leave its cell alone."""
    region = region_of(_ops_from(first, store))
    scop, site = region.scop, Site(region.numbers[store], 0)
    own, earlier = events_of(scop, site), scop.statements_in(scop.roots[:-1])
    for statement in (each for each in earlier if each.may_not_return):
        reason = "the cell would be written before {op}, which may not return"
        raise Objection(reason, region.ops[statement.number])
    for other in references_in(scop, earlier):
        next_step()
        if may_meet(own, other) and not same_cell(own.relation, other.relation).is_empty():
            reason = "{op} may touch the cell while it holds the carried value"
            raise Objection(reason, region.ops[other.site.statement])
    others = (access for each, access in region.accesses.items() if each != site)
    return assumptions_between([region.accesses[site]], others)


def _first_load(init: Value, store: Op, loop: Op) -> Op | None:
    """Returns the load that gets the initial value from the store's cell, if no write follows."""
    load = init.op
    if load is None or load.block is not loop.block or effect_of(load) is not Effect.LOAD:
        return None
    mine, theirs = _cell_of(load), _cell_of(store)
    if mine.memref.value is not theirs.memref.value or mine.exprs != theirs.exprs:
        return None
    between = _ops_from(load, loop)[1:-1]
    return load if all(is_pure(op) or effect_of(op) is Effect.LOAD for op in between) else None


def _require_fitting_cell(store: Op, carried: Value) -> None:
    stored, memref = (use.type for use in store.uses[:2])
    if stored != carried.type:
        raise Objection(f"the cell of {{op}} has another type than {carried.name}", store)
    assert isinstance(memref, MemRef)
    if isinstance(stored, Vector) and stored != memref.element and not stored.shape:
        raise Objection("{op} moves a vector of rank 0, which no affine access can", store)


def _spill(loop: Op, position: int) -> tuple[Spill, Assumptions]:
    """Takes the first store whose cell can hold the value. Raises the first `Objection`."""
    assert isinstance(loop.data, LoopData)
    result, objections = loop.results[position], []
    for store in _stores_of(result, loop):
        try:
            _require_fitting_cell(store, loop.body.arguments[1 + position])
            subscripts = _subscripts_before(store, loop)
            with budget(PROOF):
                assumptions = _require_sole_access(loop, store)
        except Objection as objection:
            objections.append(objection)
            continue
        first_load = _first_load(loop.data.inits[position].value, store, loop)
        return Spill(position, store, subscripts, first_load), assumptions
    raise next(iter(objections), Objection("no store after {op} takes what it gives", loop))


def try_spilling(loop: Op, _: None = None) -> ProvenEdit:
    """Spills each value of an affine loop that can be. Raises `Objection` or `OutOfBudget`."""
    if has_trait(loop, Trait.CONCURRENT) or not loop.results:
        raise Objection("{op} gives no value of iter_args", loop)
    spills, objections, assumptions = list[Spill](), list[Objection](), NO_ASSUMPTIONS
    for position in range(len(loop.results)):
        try:
            spill, assumed = _spill(loop, position)
        except Objection as objection:
            objections.append(objection)
            continue
        if all(spill.store is not other.store for other in spills):
            spills.append(spill)
            assumptions |= assumed
    if not spills:
        raise objections[0]
    carried = loop.body.arguments[1:]
    what = carried[spills[0].position].name if len(spills) == 1 else f"{len(spills)} values"
    buffers = dict.fromkeys(_cell_of(spill.store).memref.value.spelling for spill in spills)
    title = f"Spill {what} from iter_args to {' and '.join(buffers)}"
    return ProvenEdit(title, assumptions, partial(write_spills, loop, spills))


SPILL = StepKind(
    name="spill",
    summary="[Keeps each value](transformations.md#spilling) of `iter_args` in the cell where it "
    "ends up. It is the reverse of `carry`.",
    takes=NO_VALUE,
    example=Example(
        "spill",
        """
        %total = affine.for %i = 0 to 8 iter_args(%sum = %x) -> (f32) {
          %next = arith.addf %sum, %x : f32
          affine.yield %next : f32
        }
        affine.store %total, %A[0, 0] : memref<8x8xf32>
        """,
        """
        affine.store %x, %A[0, 0] : memref<8x8xf32>
        affine.for %i = 0 to 8 {
          %sum = affine.load %A[0, 0] : memref<8x8xf32>
          %next = arith.addf %sum, %x : f32
          affine.store %next, %A[0, 0] : memref<8x8xf32>
        }""",
    ),
)
