"""Finds the values that generated code carries from one iteration to the next.

A register is one of a loop's `iter_args`, or a cell that the schedule keeps out of memory. Four
kinds of statement touch it: they start it, read it, update it and take its last value. The writer
only tracks which name holds the register, and gives `iter_args` to each loop that updates it.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from affine_lsp.ir.ops import LoopData, Op, Use, Value
from affine_lsp.polyhedral.legality.places import Place, RunPlace
from affine_lsp.polyhedral.legality.scoping import Scoping
from affine_lsp.polyhedral.model.extraction import ScopRegion
from affine_lsp.polyhedral.schedule import Accumulator
from affine_lsp.polyhedral.scop import Role, Statement

_ITER_ARGS_ROLES = (Role.INIT, Role.ARGUMENT, Role.UPDATE, Role.RESULT)


@dataclass(frozen=True, slots=True)
class Register:
    """Describes one carried value.

    Each copy of a loop that starts it anew has a register of its own.
    """

    start: Place | None  # This place starts it. An accumulator has only one, and needs none.
    loop: Op
    argument: Value  # The loop's body knows it by this value.
    result: Value | None  # The text after the loop knows it by this value.
    type: str

    @property
    def is_accumulator(self) -> bool:
        return self.start is None


@dataclass(frozen=True, slots=True)
class RegisterAccess:
    """Says what one statement does to a register."""

    register: Register
    role: Role
    source: Use | None  # The statement puts this operand in the register.


def _of_iter_args(
    statement: Statement, place: RunPlace, region: ScopRegion, scoping: Scoping
) -> RegisterAccess:
    """Describes a statement that stands for an access to one of a loop's `iter_args`."""
    loop = region.ops[statement.number]
    init = region.scop.buffers[statement.references[0].buffer].allocation
    assert init is not None and isinstance(loop.data, LoopData)
    position = init - region.scop.loop(region.numbers[loop]).carried[0].init
    first = loop.data.inits[position]
    register = Register(
        scoping.sources[place].get(init, place),
        loop,
        loop.body.arguments[1 + position],
        loop.results[position] if loop.results else None,
        first.type.text if first.type else "",
    )
    sources = {Role.INIT: first, Role.UPDATE: loop.body.ops[-1].uses[position]}
    return RegisterAccess(register, statement.role, sources.get(statement.role))


def _of_accumulator(
    accumulator: Accumulator, place: RunPlace, region: ScopRegion
) -> Iterator[tuple[int, RegisterAccess]]:
    """Describes a carried cell's load and store, whose roles differ in and outside the loop."""
    load, store = region.ops[accumulator.load], region.ops[accumulator.store]
    kind = load.result_types[0]
    assert load.parent and kind
    register = Register(None, load.parent, load.results[0], None, kind.text)
    if place.run.free:
        yield accumulator.load, RegisterAccess(register, Role.INIT, None)
        yield accumulator.store, RegisterAccess(register, Role.RESULT, None)
    else:
        yield accumulator.load, RegisterAccess(register, Role.ARGUMENT, None)
        yield accumulator.store, RegisterAccess(register, Role.UPDATE, store.uses[0])


def register_accesses(
    place: RunPlace, region: ScopRegion, scoping: Scoping
) -> dict[int, RegisterAccess]:
    """Returns, by their numbers, those of the run's own nodes that touch a register."""
    found = {}
    for number in place.run.nodes:
        node = region.scop.nodes[number]
        if isinstance(node, Statement) and node.role in _ITER_ARGS_ROLES:
            found[number] = _of_iter_args(node, place, region, scoping)
    for accumulator in place.run.accumulators:
        accesses = _of_accumulator(accumulator, place, region)
        found |= {number: access for number, access in accesses if number in place.run.nodes}
    return found


def ops_with_text(place: RunPlace, region: ScopRegion) -> list[Op]:
    """Returns the ops that the run writes out. Inside its loop, a register needs no text."""
    in_registers = () if place.run.free else [n for pair in place.run.accumulators for n in pair]
    numbers = (number for number in place.run.nodes if number not in in_registers)
    return [
        region.ops[number] for number in numbers if region.numbers[region.ops[number]] == number
    ]
