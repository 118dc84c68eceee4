"""Instructions for `linalg.generic` and the named ops, which run as perfect nests."""

from collections.abc import Callable, Sequence
from itertools import product
from math import prod

from affine_lsp.equivalence.interpreter.arithmetic import Operation
from affine_lsp.equivalence.interpreter.expressions import formula_of
from affine_lsp.equivalence.interpreter.machine import Instruction, Machine
from affine_lsp.equivalence.interpreter.memory import Subscripts, View
from affine_lsp.equivalence.interpreter.operations import applier_of
from affine_lsp.equivalence.interpreter.program import Program, giving
from affine_lsp.equivalence.interpreter.stops import Misuse, Undefined
from affine_lsp.equivalence.interpreter.values import Cell, Datum
from affine_lsp.ir.ops import Block, Op
from affine_lsp.ir.structure.linalg import Structured, loop_number_of, structured_op_of
from affine_lsp.ir.types import MemRef

_Body = Callable[[Machine, list[Datum]], Sequence[Datum]]


def _body_of(program: Program, op: Op, meaning: Structured) -> _Body | None:
    body = meaning.body
    if isinstance(body, Block):
        return lambda machine, elements: program.code_of(body).run(machine, elements)
    steps = []
    for each in body.ops:
        if (apply := applier_of(Operation(each.name, each.type, each.operand_type), op)) is None:
            return None
        steps.append((apply, each.operands))

    def run(machine: Machine, values: list[Datum]) -> Sequence[Datum]:
        for apply, operands in steps:
            values.append(apply(machine, [values[number] for number in operands]))
        return [values[body.result]]

    return run


def loop_sizes(machine: Machine, meaning: Structured, operands: Sequence[Datum]) -> Subscripts:
    """A strict run stops unless the sizes of all operands agree."""
    sizes = tuple(operands[operand].sizes[axis] for operand, axis in meaning.extents)
    for view, affine in zip(operands, meaning.maps):
        if type(view) is View and machine.mode.is_strict:
            loops = (each.as_variable for each in affine.results)
            pairs = zip(loops, view.sizes)
            wanted = tuple(sizes[loop] if isinstance(loop, int) else size for loop, size in pairs)
            if wanted != view.sizes:
                raise Undefined(Misuse.OTHER_SIZES, Cell(view.buffer.name), view.sizes, wanted)
    return sizes


def operands_of(machine: Machine, meaning: Structured) -> list[Datum]:
    return [
        machine.view(use.value) if isinstance(kind, MemRef) else machine.values[use.value]
        for use, kind in zip(meaning.operands, meaning.types)
    ]


def structured(program: Program, op: Op) -> Instruction | None:
    meaning = structured_op_of(op)
    body = _body_of(program, op, meaning) if meaning else None
    if meaning is None or body is None:
        return None
    formulas = [formula_of(affine.results) for affine in meaning.maps]

    def instruction(machine: Machine) -> None:
        operands = operands_of(machine, meaning)
        sizes, outer = loop_sizes(machine, meaning, operands), machine.linalg_point
        machine.charge(prod(sizes) * (len(operands) + 2))
        for point in product(*map(range, sizes)) if all(sizes) else ():
            machine.linalg_point = point
            places = [formula(point) for formula in formulas]  # type: ignore[arg-type]
            elements = [
                machine.load(operand, place, op) if type(operand) is View else operand
                for operand, place in zip(operands, places)
            ]
            outputs = zip(operands[meaning.inputs :], places[meaning.inputs :])
            for (view, place), datum in zip(outputs, body(machine, elements)):
                machine.store(view, place, datum, op)
        machine.linalg_point = outer

    return instruction


def loop_counter(op: Op) -> Instruction | None:
    number = loop_number_of(op)
    return None if number is None else giving(op, lambda machine: machine.linalg_point[number])
