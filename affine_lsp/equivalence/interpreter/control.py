"""Instructions for sequential loops, conditionals and scopes."""

from collections.abc import Callable, Sequence

from affine_lsp.equivalence.interpreter.accesses import end_stack
from affine_lsp.equivalence.interpreter.expressions import indices_of
from affine_lsp.equivalence.interpreter.machine import Instruction, Machine
from affine_lsp.equivalence.interpreter.numbers import bits_of, wrapped
from affine_lsp.equivalence.interpreter.program import Code, Program
from affine_lsp.equivalence.interpreter.stops import Misuse, Stuck, Undefined
from affine_lsp.equivalence.interpreter.values import Datum, Role
from affine_lsp.ir.ops import Condition, LoopData, LoopDim, Op, Switch, Value
from affine_lsp.ir.structure.control import CountedLoop, WhileLoop, control_of
from affine_lsp.ir.types import Scalar

Trips = Callable[[Machine], range]

_ENTERING_WORK = 2


def trips_of(dim: LoopDim, is_unsigned: bool = False) -> Trips:
    """Gives the values that a counter takes, as unsigned numbers if the loop compares those."""
    bounds, split = indices_of([*dim.lower, *dim.upper, dim.step]), len(dim.lower)
    kind = dim.variable.type
    bits = bits_of(kind) if isinstance(kind, Scalar) else 64
    limit = 1 << bits - (not is_unsigned)

    def trips(machine: Machine) -> range:
        numbers = bounds(machine)
        if is_unsigned:
            numbers = tuple(number % limit for number in numbers)
        start, stop, step = max(numbers[:split]), min(numbers[split:-1]), numbers[-1]
        if step <= 0 and (machine.mode.is_strict or start < stop):
            raise Undefined(Misuse.STEP_NOT_POSITIVE)
        counted = range(start, stop, max(step, 1))
        if start < -limit or stop > limit or (counted and counted[-1] + step >= limit):
            raise Stuck("has a counter that overflows")
        return counted

    return trips


def counted_loop_of(op: Op) -> CountedLoop | None:
    if op.name == "affine.for":
        data = op.data
        return CountedLoop(data.dims[0], data.inits, False) if isinstance(data, LoopData) else None
    meaning = control_of(op)
    return meaning if isinstance(meaning, CountedLoop) else None


def _named(
    machine: Machine, data: Sequence[Datum], role: Role, op: Op, names: Sequence[Value]
) -> list[Datum]:
    """Adds to each carried value's history that it was handed on, or taken over."""
    return [machine.moved(d, role, op, name.spelling, None) for d, name in zip(data, names)]


def _carrying(
    machine: Machine, op: Op, body: Code, numbers: Sequence[int], inits: list[Datum]
) -> list[Datum]:
    """Runs a loop with `iter_args`."""
    counter, *names = body.arguments
    outer, is_traced = machine.iteration, machine.mode.is_traced
    carried = _named(machine, inits, Role.STORED, op, names) if is_traced else inits
    for number in numbers:
        machine.iteration = (outer, counter, number)
        if is_traced:
            carried = _named(machine, carried, Role.LOADED, op, names)
        carried = body.run(machine, [number, *carried])
        if is_traced:
            carried = _named(machine, carried, Role.STORED, body.end or op, names)
    machine.iteration = outer
    return _named(machine, carried, Role.LOADED, op, names) if is_traced else carried


def counted_loop(program: Program, op: Op) -> Instruction | None:
    if (loop := counted_loop_of(op)) is None or not isinstance(loop.dim.variable.type, Scalar):
        return None
    counter, bits = loop.dim.variable, bits_of(loop.dim.variable.type)
    trips, inits = trips_of(loop.dim, loop.is_unsigned), [use.value for use in loop.inits]

    def instruction(machine: Machine) -> None:
        numbers: Sequence[int] = trips(machine)
        machine.charge(_ENTERING_WORK)
        outer, values = machine.iteration, machine.values
        if machine.mode.slice is not None:
            numbers = machine.mode.slice.get((op, outer), ())
        elif loop.is_unsigned:
            machine.charge(len(numbers[: machine.mode.work + 1]))
            numbers = [wrapped(number, bits) for number in numbers]
        body = program.code_of(op.body)
        if inits:
            first = [values[each] for each in inits]
            values.update(zip(op.results, _carrying(machine, op, body, numbers, first)))
            return
        for number in numbers:
            machine.iteration = (outer, counter, number)
            values[counter] = number
            body.run(machine)
        machine.iteration = outer

    return instruction


def while_loop(program: Program, op: Op) -> Instruction | None:
    if not isinstance(loop := control_of(op), WhileLoop):
        return None

    def instruction(machine: Machine) -> None:
        test, body = program.code_of(loop.test), program.code_of(loop.body)
        condition, *passed = test.run(machine, [machine.values[use.value] for use in loop.inits])
        while machine.definite(condition):
            condition, *passed = test.run(machine, body.run(machine, passed))
        machine.values.update(zip(op.results, passed))

    return instruction


def chooser_of(op: Op) -> Callable[[Machine], int] | None:
    """Gives the number of the region that a conditional runs."""
    if isinstance(op.data, Condition):
        margins = indices_of([expr for expr, _ in op.data.constraints])
        equalities = [is_equality for _, is_equality in op.data.constraints]

        def is_false(machine: Machine) -> bool:
            pairs = zip(margins(machine), equalities)
            return any(margin != 0 if is_equality else margin < 0 for margin, is_equality in pairs)

        return is_false
    if isinstance(op.data, Switch):
        regions = {case: number for number, case in enumerate(op.data.cases)}
        value = indices_of([op.uses[0].value.expr])
        return lambda machine: regions.get(value(machine)[0], regions[None])
    if op.name == "scf.if" and op.is_modelled:
        return lambda machine: not machine.definite(machine.values[op.uses[0].value])
    return None


def conditional(program: Program, op: Op) -> Instruction | None:
    if (choose := chooser_of(op)) is None:
        return None

    def instruction(machine: Machine) -> None:
        for region in op.regions[choose(machine) :][:1]:
            if region.blocks:
                machine.values.update(zip(op.results, program.run(region, machine)[0]))

    return instruction


def scope(program: Program, op: Op) -> Instruction:
    """Runs an `scf.execute_region` or a `memref.alloca_scope`."""

    def instruction(machine: Machine) -> None:
        height = len(machine.stack)
        machine.values.update(zip(op.results, program.run(op.regions[0], machine)[0]))
        if op.name == "memref.alloca_scope":
            end_stack(machine, height)

    return instruction
