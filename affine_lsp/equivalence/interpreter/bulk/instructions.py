"""Instructions that run a nest in bulk where they can, and op by op where they cannot."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from zlib import crc32

from affine_lsp.equivalence.interpreter.bulk.arrays import ArrayCells, NotInBulk
from affine_lsp.equivalence.interpreter.bulk.nodes import Loop, Node
from affine_lsp.equivalence.interpreter.bulk.planning import planned
from affine_lsp.equivalence.interpreter.bulk.running import Runner, work_of
from affine_lsp.equivalence.interpreter.bulk.vectors import VectorReader
from affine_lsp.equivalence.interpreter.machine import Instruction, Machine
from affine_lsp.equivalence.interpreter.memory import Buffer
from affine_lsp.equivalence.interpreter.program import Program
from affine_lsp.equivalence.interpreter.runs import instruction_of
from affine_lsp.ir.op_table import CONCURRENT, is_function_like
from affine_lsp.ir.ops import Op
from affine_lsp.ir.structure.linalg import STRUCTURED_OPS
from affine_lsp.ir.types import Vector

LEAST_GAIN = 2  # A nest runs in bulk if that is so many times less work.
LEAST_PLAIN_WORK = 64
_NESTS = frozenset(("affine.for", "scf.for", "memref.copy", *CONCURRENT, *STRUCTURED_OPS))
_MAX_REFUSALS = 8  # A nest that has been refused so often in a row is not tried again.


@dataclass(frozen=True)
class Footprint:
    """Holds what an outermost nest has left in one buffer."""

    nest: Op
    buffer: Buffer
    digest: tuple[int, int]  # It is equal for equal contents.
    sources: frozenset[Buffer]  # The nest has accessed these.


@dataclass
class BulkLog:
    """Holds what one run has done in bulk."""

    saved_work: int = 0  # A plain run would have taken so much more.
    footprints: list[Footprint] = field(default_factory=list)
    _accessed: set[Buffer] = field(default_factory=set)
    _stored: dict[Buffer, None] = field(default_factory=dict)

    def _end_nest(self, op: Op) -> None:
        for buffer in self._stored:
            if isinstance(buffer.cells, ArrayCells):
                digest = len(buffer.cells.array), crc32(buffer.cells.array.data)
                self.footprints.append(Footprint(op, buffer, digest, frozenset(self._accessed)))
        self._accessed, self._stored = set(), {}

    def _run(self, machine: Machine, op: Op) -> None:
        reader = VectorReader(machine)
        nodes = reader.nodes_of(op)
        plain_work, nodes = _plain_work(nodes), planned(nodes)
        work = work_of(nodes)
        if plain_work < max(LEAST_GAIN * work, LEAST_PLAIN_WORK):
            raise NotInBulk
        runner = Runner(machine, nodes, reader.constants)
        machine.charge(work)
        self.saved_work += plain_work - work
        runner.run()
        for result in op.results:
            lanes = tuple(runner.variables[key].item() for key in reader.defined(result))
            machine.values[result] = lanes if isinstance(result.type, Vector) else lanes[0]
        self._accessed.update(runner.cells)
        self._stored.update((buffer, None) for buffer in runner.cells if buffer in runner.stored)

    def instruction_of(self, program: Program, op: Op) -> Instruction:
        plain = instruction_of(program, op)
        if op.name not in _NESTS:
            return plain
        is_outermost, refusals = op.parent is not None and is_function_like(op.parent), 0

        def instruction(machine: Machine) -> None:
            nonlocal refusals
            try:
                if machine.watches or refusals >= _MAX_REFUSALS:
                    raise NotInBulk
                self._run(machine, op)
                refusals = 0
            except NotInBulk:
                refusals += 1
            if refusals:
                plain(machine)
            if is_outermost:
                self._end_nest(op)

        return instruction


def _plain_work(nodes: Sequence[Node]) -> int:
    loops = [node for node in nodes if isinstance(node, Loop)]
    inner = sum(len(loop.counter.values) * _plain_work(loop.nodes) for loop in loops)
    return len(nodes) - len(loops) + inner
