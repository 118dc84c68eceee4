"""Instructions for the ops of the vector dialect."""

from math import prod

from affine_lsp.equivalence.interpreter.arithmetic import Operation
from affine_lsp.equivalence.interpreter.expressions import indices_of
from affine_lsp.equivalence.interpreter.machine import Instruction, Machine
from affine_lsp.equivalence.interpreter.memory import Subscripts, View, lane_count, lane_type
from affine_lsp.equivalence.interpreter.numbers import is_number
from affine_lsp.equivalence.interpreter.operations import applier_of
from affine_lsp.equivalence.interpreter.program import giving
from affine_lsp.equivalence.interpreter.stops import Stuck
from affine_lsp.equivalence.interpreter.values import Cause, Datum, Indefinite, Role, lanes_of
from affine_lsp.ir.ops import Op, Use
from affine_lsp.ir.structure.vectors import (
    DynamicPosition,
    LaneNumbers,
    Mask,
    Rearrangement,
    Reduction,
    Transfer,
    lane_at,
    positions_in,
    vector_op_of,
)
from affine_lsp.ir.types import Scalar, Type, Vector


def _lane(machine: Machine, use: Use, lane: int) -> Datum:
    datum = machine.values[use.value]
    return datum[lane] if type(datum) is tuple else datum


def _packed(lanes: list[Datum], kind: Type) -> Datum:
    return tuple(lanes) if isinstance(kind, Vector) else lanes[0]


def _rearrangement(op: Op, meaning: Rearrangement) -> Instruction:
    poison, work = Indefinite(Cause.POISON, op), sum(map(len, meaning.results)) // 4

    def instruction(machine: Machine) -> None:
        machine.charge(work)
        for result, kind, sources in zip(op.results, meaning.types, meaning.results):
            lanes = [
                _lane(machine, *source) if source else machine.undefined(lane_type(kind), poison)
                for source in sources
            ]
            machine.values[result] = _packed(lanes, kind)

    return instruction


def _dynamic_position(op: Op, meaning: DynamicPosition) -> Instruction:
    position_of, rank = indices_of(meaning.position), len(meaning.position)
    leading, count = meaning.shape[:rank], prod(meaning.shape[rank:])

    def compute(machine: Machine) -> Datum:
        position = position_of(machine)
        if not all(0 <= index < size for index, size in zip(position, leading)):
            return machine.undefined(meaning.type, Indefinite(Cause.POISON, op))
        lanes = list(lanes_of(machine.values[meaning.vector.value], prod(meaning.shape)))
        first = lane_at(position, leading) * count
        if meaning.inserted is None:
            return _packed(lanes[first : first + count], meaning.type)
        lanes[first : first + count] = lanes_of(machine.values[meaning.inserted.value], count)
        return tuple(lanes)

    return giving(op, compute)


def _transfer(op: Op, meaning: Transfer) -> Instruction:
    start_of, memref = indices_of(meaning.reference.exprs), meaning.reference.memref.value
    moves_consecutive_cells = meaning.padding is None and "transfer" not in op.name
    moves_consecutive_cells &= op.name != "vector.mask"

    def is_enabled(machine: Machine, lane: int) -> bool:
        mask = meaning.mask
        return not mask or bool(machine.definite(_lane(machine, mask, meaning.mask_lanes[lane])))

    def place_of(machine: Machine, view: View, start: Subscripts, lane: int) -> Subscripts | None:
        """Returns None for a lane that is past the end of an axis that is checked."""
        place = [index + offset for index, offset in zip(start, meaning.offsets[lane])]
        if meaning.gathered:
            place[-1] += machine.definite(_lane(machine, meaning.gathered, lane))
        if any(place[axis] >= view.sizes[axis] for axis in meaning.checked_axes):
            return None
        if moves_consecutive_cells and len(place) > 1 and not 0 <= place[-1] < view.sizes[-1]:
            raise Stuck("reaches past the end of a row")
        return tuple(place)

    def read(machine: Machine) -> Datum:
        view, start, lanes = machine.view(memref), start_of(machine), []
        machine.charge(len(meaning.offsets))
        for lane in range(len(meaning.offsets)):
            if not is_enabled(machine, lane):
                left_out = meaning.passthru or meaning.padding
            elif (place := place_of(machine, view, start, lane)) is None:
                left_out = meaning.padding
            else:
                lanes.append(machine.load(view, place, op))
                continue
            assert left_out
            lanes.append(_lane(machine, left_out, lane))
        return tuple(lanes)

    def write(machine: Machine) -> None:
        assert meaning.stored
        view, start = machine.view(memref), start_of(machine)
        machine.charge(len(meaning.offsets))
        for lane in range(len(meaning.offsets)):
            place = place_of(machine, view, start, lane) if is_enabled(machine, lane) else None
            if place is not None:
                machine.store(view, place, _lane(machine, meaning.stored, lane), op)

    return write if meaning.stored else giving(op, read)


def _reduction(op: Op, meaning: Reduction) -> Instruction | None:
    kind = lane_type(meaning.type)
    if not isinstance(kind, Scalar) or not is_number(kind):
        return None
    if meaning.mask and meaning.combiner in ("arith.maximumf", "arith.minimumf"):
        return None  # MLIR 22 takes a lane that is masked off for a number next to 0.
    flags = frozenset([] if meaning.is_exact else ["reassoc"])
    combine = applier_of(Operation(meaning.combiner, kind, kind, flags=flags), op)
    multiply = applier_of(
        Operation("arith.mulf" if kind.is_float else "arith.muli", kind, kind), op
    )
    if combine is None or multiply is None:
        return None
    work = sum(map(len, meaning.terms))

    def total_of(machine: Machine, lane: int) -> Datum:
        total = machine.traced(0.0, Role.COMPUTED, op) if meaning.starts_at_zero else None
        if meaning.accumulator:
            total = _lane(machine, meaning.accumulator, lane)
        for factors in meaning.terms[lane]:
            if meaning.mask and not machine.definite(_lane(machine, meaning.mask, factors[0][1])):
                continue
            numbers = [_lane(machine, *factor) for factor in factors]
            term = multiply(machine, numbers) if len(numbers) > 1 else numbers[0]
            total = term if total is None else combine(machine, (total, term))
        return total

    def compute(machine: Machine) -> Datum:
        machine.charge(work)
        return _packed([total_of(machine, k) for k in range(len(meaning.terms))], meaning.type)

    return giving(op, compute)


def _mask(op: Op, meaning: Mask) -> Instruction:
    bounds_of, shape = indices_of(meaning.bounds), meaning.type.shape or (1,)

    def compute(machine: Machine) -> Datum:
        bounds = bounds_of(machine)
        machine.charge(prod(shape))
        return tuple(-all(a < b for a, b in zip(each, bounds)) for each in positions_in(shape))

    return giving(op, compute)


def vector_op(op: Op) -> Instruction | None:
    match meaning := vector_op_of(op):
        case Rearrangement():
            return _rearrangement(op, meaning)
        case DynamicPosition():
            return _dynamic_position(op, meaning)
        case Transfer():
            return _transfer(op, meaning)
        case Reduction():
            return _reduction(op, meaning)
        case Mask():
            return _mask(op, meaning)
        case LaneNumbers(kind):
            return giving(op, lambda _: tuple(range(lane_count(kind))))
    return None
