"""Compiles one version of a function into instructions, block by block as runs reach it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from affine_lsp.equivalence.interpreter.machine import Instruction, Machine
from affine_lsp.equivalence.interpreter.numbers import bits_of, wrapped
from affine_lsp.equivalence.interpreter.stops import OutOfWork, Stop, Stuck
from affine_lsp.equivalence.interpreter.values import Datum
from affine_lsp.ir.op_table import Trait, has_trait
from affine_lsp.ir.ops import Block, Op, Region, Use, Value
from affine_lsp.ir.structure.control import BranchSwitch, control_of
from affine_lsp.ir.types import Scalar

Resolver = Callable[[str, Op], Op | None]  # It finds a symbol's definition from one of its users.
_Jump = Callable[[Machine], tuple[Block, Sequence[Use]]]

_HANDING_ON = (
    *("linalg.yield", "scf.condition", "scf.reduce", "scf.reduce.return"),
    "memref.atomic_yield",
)
_JUMP_WORK = 2
_IDLE = ("scf.forall.in_parallel",)


@dataclass(frozen=True)
class Agreement:
    """Holds what the two versions agree on, so that a run of each may make up the same for it."""

    # Calls of these outside functions are events. Any other is an op that is not modelled.
    callees: frozenset[str] = frozenset()
    # Both declare these globals alike, or one has no global of the name.
    globals: frozenset[str] = frozenset()
    public_globals: frozenset[str] = frozenset()  # Outside functions may write these.


@dataclass(frozen=True, slots=True)
class Code:
    """Holds a block's instructions, and then either a jump or the values that it hands on."""

    arguments: Sequence[Value]
    instructions: dict[Instruction, Op]
    end: Op | None
    results: Sequence[Value] = ()
    jump: _Jump | None = None

    def run(self, machine: Machine, arguments: Sequence[Datum] = ()) -> list[Datum]:
        values = machine.values
        if arguments:
            values.update(zip(self.arguments, arguments))
        machine.spent += len(self.instructions) + 1
        if machine.spent > machine.mode.work:
            raise OutOfWork
        try:
            for instruction in self.instructions:
                instruction(machine)
        except Stop as stop:
            _locate(stop, self.instructions[instruction], machine)
            raise
        return [values[each] for each in self.results] if self.results else []


def _locate(stop: Stop, op: Op, machine: Machine) -> None:
    if stop.op is None:
        stop.op, stop.iteration = op, machine.iteration


def _labelled(block: Block) -> Block:
    """A function's block gets its label and its arguments only once that label is read."""
    if block.label_offset == 0 and block.unit and block.parent:
        block.parent.scope.document.op(block.unit)
    return block


def entry_of(function: Op) -> Block:
    return _labelled(function.body)


def has_body(function: Op) -> bool:
    """The generic form gives a declaration a region too, though an empty one."""
    return any(block.ops for block in function.blocks())


def _hands_on(op: Op) -> bool:
    return has_trait(op, Trait.YIELD) or has_trait(op, Trait.RETURN) or op.name in _HANDING_ON


def _jump_of(op: Op) -> _Jump:
    blocks = {block.label: block for block in map(_labelled, op.block.region.blocks)}
    targets = [blocks.get(each.label) for each in op.successors]
    passed = [each.uses for each in op.successors]
    cases: Sequence[int | None] = [None] if op.name == "cf.br" else [None, 0]
    if isinstance(switch := control_of(op), BranchSwitch):
        kind = op.uses[0].value.type
        bits = bits_of(kind) if isinstance(kind, Scalar) else 0
        if bits:
            cases = [None if case is None else wrapped(case, bits) for case in switch.cases]
            passed = list(switch.arguments)
    elif op.name not in ("cf.br", "cf.cond_br") or not op.is_modelled:
        passed = []
    edges = {
        case: (target, uses)
        for case, target, uses in zip(cases, targets, passed)
        if target and uses is not None
    }

    def jump(machine: Machine) -> tuple[Block, Sequence[Use]]:
        if len(edges) < len(cases):
            raise Stuck
        if len(edges) == 1:
            return edges[None]
        return edges.get(machine.definite(machine.values[op.uses[0].value])) or edges[None]

    return jump


@dataclass(eq=False)
class Program:
    function: Op
    resolve: Resolver
    agreement: Agreement
    instruction_of: Callable[[Program, Op], Instruction]
    _codes: dict[Block, Code] = field(default_factory=dict)

    def code_of(self, block: Block) -> Code:
        if block not in self._codes:
            self._codes[block] = self._compile(block)
        return self._codes[block]

    def _compile(self, block: Block) -> Code:
        ops = [op for op in block.ops if op.name not in _IDLE]
        end = ops.pop() if ops and (ops[-1].successors or _hands_on(ops[-1])) else None
        instructions = {self.instruction_of(self, op): op for op in ops}
        if end and end.successors:
            return Code(block.arguments, instructions, end, jump=_jump_of(end))
        results = [use.value for use in end.uses] if end else []
        return Code(block.arguments, instructions, end, results)

    def run(
        self, region: Region, machine: Machine, arguments: Sequence[Datum] = ()
    ) -> tuple[list[Datum], Op | None]:
        """Follows the region's branches. Gives what it hands on, and the op that does so."""
        code = self.code_of(region.blocks[0])
        results = code.run(machine, arguments)
        while code.jump and code.end:
            try:
                target, passed = code.jump(machine)
                machine.charge(_JUMP_WORK)
            except Stop as stop:
                _locate(stop, code.end, machine)
                raise
            code = self.code_of(target)
            results = code.run(machine, [machine.values[use.value] for use in passed])
        return results, code.end


def giving(op: Op, compute: Callable[[Machine], Datum]) -> Instruction:
    """Makes the instruction of an op with one result, which may have no name."""
    results = op.results[:1]

    def instruction(machine: Machine) -> None:
        datum = compute(machine)
        for result in results:
            machine.values[result] = datum

    return instruction
