"""Instructions for parallel loops and atomic updates, whose order is not fixed."""

import math
from collections.abc import Iterator, Sequence
from itertools import product

from affine_lsp.equivalence.interpreter.arithmetic import Operation
from affine_lsp.equivalence.interpreter.control import trips_of
from affine_lsp.equivalence.interpreter.expressions import indices_of
from affine_lsp.equivalence.interpreter.machine import Instruction, Machine, RaceWatch
from affine_lsp.equivalence.interpreter.numbers import bits_of
from affine_lsp.equivalence.interpreter.operations import Applier, applier_of
from affine_lsp.equivalence.interpreter.program import Program, giving
from affine_lsp.equivalence.interpreter.values import UNKNOWN, Datum, Number, Role
from affine_lsp.ir.op_table import COMMUTATIVE
from affine_lsp.ir.ops import Block, Op
from affine_lsp.ir.structure.control import ASSIGN, AtomicUpdate, ParallelLoop, control_of
from affine_lsp.ir.types import MemRef, Scalar, Type

_ATOMIC = -2  # A race watch takes all atomic updates to be of this one iteration.
_IDENTITIES: dict[str, Number] = {
    **{"arith.addf": 0.0, "arith.mulf": 1.0},
    **{"arith.maximumf": -math.inf, "arith.minimumf": math.inf},
    **{"arith.maxnumf": math.nan, "arith.minnumf": math.nan},
    **{"arith.addi": 0, "arith.ori": 0, "arith.xori": 0, "arith.maxui": 0},
    **{"arith.muli": 1, "arith.andi": -1, "arith.minui": -1},
}


def unordered(name: str, kind: Type | None, op: Op) -> Applier | None:
    """Gives the applier of a combiner that takes in its terms in any order."""
    if not isinstance(kind, Scalar):
        return None
    flags = frozenset(["reassoc"] if name in ("arith.addf", "arith.mulf") else [])
    return applier_of(Operation(name, kind, kind, flags=flags), op)


def _identity(name: str | Block, kind: Type | None) -> Datum:
    if not isinstance(kind, Scalar) or bits_of(kind) == 1 or not isinstance(name, str):
        return UNKNOWN
    half = 1 << bits_of(kind) - 1
    return {**_IDENTITIES, "arith.maxsi": -half, "arith.minsi": half - 1}.get(name, UNKNOWN)


def _combiner(combiner: str | Block, kind: Type | None, loop: Op) -> Applier | None:
    """Returns None unless it is one op whose order does not matter, but for rounding."""
    if isinstance(combiner, str):
        return unordered(combiner, kind, loop)
    if len(combiner.ops) != 2:
        return None
    op, end = combiner.ops
    takes_both = {use.value for use in op.uses} == set(combiner.arguments)
    is_returned = [use.value for use in end.uses] == list(op.results)
    if takes_both and is_returned and op.name in COMMUTATIVE and op.is_modelled and not op.flags:
        return unordered(op.name, op.result_types[0], op)
    return None


def _points(machine: Machine, op: Op, ranges: Sequence[range]) -> Iterator[tuple[int, ...]]:
    if not all(ranges):
        return iter(())
    machine.charge(sum(len(each[: machine.mode.work + 1]) for each in ranges))
    return product(*(each[::-1] if machine.mode.backwards is op else each for each in ranges))


def parallel_loop(program: Program, op: Op) -> Instruction | None:
    if not isinstance(loop := control_of(op), ParallelLoop):
        return None
    all_trips, counters = list(map(trips_of, loop.dims)), [dim.variable for dim in loop.dims]
    kinds = [*op.result_types, *[None] * len(loop.combiners)]
    combiners = [_combiner(each, kind, op) for each, kind in zip(loop.combiners, kinds)]
    identities = [_identity(each, kind) for each, kind in zip(loop.combiners, kinds)]

    def instruction(machine: Machine) -> None:
        totals = [machine.values[use.value] for use in loop.inits]
        totals = totals or [machine.traced(each, Role.COMPUTED, op) for each in identities]
        body, outer, watch = program.code_of(op.body), machine.iteration, RaceWatch(op)
        points = _points(machine, op, [trips(machine) for trips in all_trips])
        machine.watches.append(watch)
        for watch.iteration, point in enumerate(points):
            machine.iteration = outer
            for counter, number in zip(counters, point):
                machine.iteration = (machine.iteration, counter, number)
            terms = body.run(machine, point)
            totals = [
                combine(machine, (total, term)) if combine else machine.unknown(op)
                for combine, total, term in zip(combiners, totals, terms)
            ]
        machine.watches.pop()
        machine.iteration = outer
        machine.values.update(zip(op.results, totals))

    return instruction


def atomic_update(op: Op) -> Instruction | None:
    update = control_of(op)
    if not isinstance(update, AtomicUpdate):
        return None
    memref, subscripts_of = update.reference.memref.value, indices_of(update.reference.exprs)
    kind = memref.type.element if isinstance(memref.type, MemRef) else None
    if not isinstance(kind, Scalar):
        return None
    in_order = applier_of(Operation(update.combiner, kind, kind), op)
    in_any_order = unordered(update.combiner, kind, op)

    def compute(machine: Machine) -> Datum:
        view, subscripts = machine.view(memref), subscripts_of(machine)
        value, iterations = machine.values[update.value.value], []
        for watch in machine.watches:
            iterations.append(watch.iteration)
            watch.iteration = _ATOMIC
        old, combine = machine.load(view, subscripts, op), in_any_order if iterations else in_order
        if combine:
            new = combine(machine, (old, value))
        else:
            new = value if update.combiner == ASSIGN and not iterations else UNKNOWN
        machine.store(view, subscripts, new, op)
        for watch, iteration in zip(machine.watches, iterations):
            watch.iteration = iteration
        return UNKNOWN if iterations else old

    return giving(op, compute)
