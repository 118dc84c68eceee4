"""Looks for a difference at large sizes by running both versions whole, with numpy."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from affine_lsp.equivalence.interpreter.arithmetic import Operation
from affine_lsp.equivalence.interpreter.bulk.arrays import ArrayCells, NotInBulk, array_cells
from affine_lsp.equivalence.interpreter.bulk.instructions import BulkLog, Footprint
from affine_lsp.equivalence.interpreter.memory import Buffer, Subscripts, View
from affine_lsp.equivalence.interpreter.operations import is_used, operation_of
from affine_lsp.equivalence.interpreter.program import Program
from affine_lsp.equivalence.interpreter.runs import Run, run
from affine_lsp.equivalence.interpreter.values import Cell, Step
from affine_lsp.equivalence.model.interface import Version
from affine_lsp.equivalence.witnesses.agreement import reached_ops
from affine_lsp.equivalence.witnesses.observations import (
    Finding,
    OutputMemref,
    first_difference,
    outputs_of,
    touched_elements,
)
from affine_lsp.equivalence.witnesses.results import StrayNest
from affine_lsp.equivalence.witnesses.trials import Trial
from affine_lsp.ir.constants import scalar_of
from affine_lsp.ir.structure.linalg import ImplicitBody, structured_op_of

_MAX_SUSPECTS = 64


@dataclass(frozen=True)
class WholeRun:
    run: Run
    log: BulkLog

    @property
    def plain_work(self) -> int:
        return self.run.machine.spent + self.log.saved_work


def whole_run(trial: Trial, number: int) -> WholeRun:
    log, plain = BulkLog(), trial.programs[number]
    program = Program(plain.function, plain.resolve, plain.agreement, log.instruction_of)
    other = trial.programs[1 - number].function
    return WholeRun(run(program, other, trial.inputs, trial.mode(number)), log)


def _library_uses(version: Version) -> Iterator[object]:
    """Yields each library function with the constants among its operands."""
    for op in reached_ops(version):
        if (found := operation_of(op)) and found[0].is_library_call and is_used(op):
            makers = (use.value.op for use in op.uses)
            yield found[0], tuple(maker and scalar_of(maker) for maker in makers)
        elif (meaning := structured_op_of(op)) and isinstance(meaning.body, ImplicitBody):
            for each in meaning.body.ops:
                operation = Operation(each.name, each.type, each.operand_type)
                if operation.is_library_call:
                    yield operation, (None,) * len(each.operands)


def calls_a_library(version: Version) -> bool:
    return any(True for _ in _library_uses(version))


def use_one_library(before: Version, after: Version) -> bool:
    """Tells whether neither version has replaced a library function by other arithmetic."""
    return set(_library_uses(before)) == set(_library_uses(after))


def _elements(view: View) -> tuple[np.ndarray, np.ndarray]:
    """Gives the numbers that a view shows, and which of them are known."""
    cells = array_cells(view.buffer, lambda _work: None)
    first = view.base + view.offset
    last = first + sum((size - 1) * stride for size, stride in zip(view.sizes, view.strides))
    if view.layout or view.scale != 1 or not 0 <= first <= last < len(cells.array):
        raise NotInBulk
    known = cells.is_known
    if known is None or cells.has_stand_ins:
        known = np.ones(len(cells.array), np.bool_)
    arrays = [
        np.ndarray(
            view.sizes, a.dtype, a, first * a.itemsize, [s * a.itemsize for s in view.strides]
        )
        for a in (cells.array, known)
    ]
    return arrays[0], arrays[1]


def _suspects(output: OutputMemref) -> Iterable[Subscripts]:
    """Finds the first few elements in which the two arrays differ."""
    old, new = output.views
    if not any(isinstance(view.buffer.cells, ArrayCells) for view in output.views):
        return touched_elements(output)
    try:
        if output.types[0] != output.types[1] or min((*old.strides, *new.strides, 0)) < 0:
            raise NotInBulk
        (first, is_known), (second, is_also_known) = _elements(old), _elements(new)
    except (NotInBulk, ValueError):
        return [(0,) * len(new.sizes), tuple(size - 1 for size in new.sizes)]
    differs = (first != second) & ((first == first) | (second == second)) & is_known & is_also_known
    positions = np.flatnonzero(differs)[:_MAX_SUSPECTS]
    return [tuple(map(int, np.unravel_index(each, differs.shape))) for each in positions]


def whole_difference(programs: Sequence[Program], before: Run, after: Run) -> Finding | None:
    return first_difference(programs, before, after, _suspects)


def _first_stray(own: WholeRun, other: WholeRun, output: Buffer) -> Footprint | None:
    """Finds the first nest whose result the other version never has, and that feeds the output."""
    known = {each.digest for each in other.log.footprints}
    feeding, first = {output}, None
    for footprint in reversed(own.log.footprints):
        if footprint.buffer in feeding and footprint.digest in known:
            feeding.discard(footprint.buffer)
        elif footprint.buffer in feeding:
            feeding |= footprint.sources
            first = footprint
    return first


def stray_nest(
    programs: Sequence[Program], before: WholeRun, after: WholeRun, cell: Cell
) -> StrayNest | None:
    for output in outputs_of(programs, before.run, after.run):
        if output.name == cell.name:
            old = _first_stray(before, after, output.views[0].buffer)
            new = _first_stray(after, before, output.views[1].buffer)
            first, second = (
                Step(f.nest, cell=Cell(f.buffer.name)) if f else None for f in (old, new)
            )
            return StrayNest(first, second) if old or new else None
    return None
