"""Instructions for calls, assertions, globals, and the ops that are not modelled."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from affine_lsp.equivalence.interpreter.accesses import end_stack
from affine_lsp.equivalence.interpreter.machine import Contents, Event, Instruction, Machine
from affine_lsp.equivalence.interpreter.memory import (
    Cells,
    Filled,
    Home,
    MadeUp,
    View,
    lane_count,
    lane_type,
    new_memref,
    placement_of,
)
from affine_lsp.equivalence.interpreter.operations import number_in
from affine_lsp.equivalence.interpreter.program import Program, entry_of, giving, has_body
from affine_lsp.equivalence.interpreter.stops import Ended, Stuck
from affine_lsp.equivalence.interpreter.values import (
    UNKNOWN,
    Datum,
    Indefinite,
    Role,
    lanes_of,
    slack_of,
    step_at,
    untraced,
)
from affine_lsp.ir.constants import elements_of, has_initializer, is_elided
from affine_lsp.ir.op_table import Effect, Trait, effect_of, facts_of, has_trait, reaches_any_memory
from affine_lsp.ir.ops import Declaration, Op
from affine_lsp.ir.structure.headers import Header, read_with
from affine_lsp.ir.types import MemRef, Type, Vector

MAX_CALL_DEPTH = 32
MAX_PASSED_ELEMENTS = 4096  # An outside function sees, and may write, so many of each memref.
_names_an_exit = re.compile("trap|abort|exit|panic|fail|unreachable|halt|throw").search
_ENDING = ("@exit", "@_exit", "@_Exit", "@abort")


def input_cells(machine: Machine, kind: Type, key: str, name: str, row: int = 0) -> Cells:
    """Returns the cells of a buffer that both versions know by `key`, with made-up contents."""
    initial = MadeUp(machine.inputs, lane_type(kind), machine.inputs.salt(key), row)
    if not machine.mode.is_traced:
        return Cells(initial)
    return Cells(lambda address: machine.traced(initial(address), Role.INPUT, name=name))


def made_up(machine: Machine, kind: Type, key: str, role: Role, op: Op | None, name: str) -> Datum:
    """Makes up a scalar or a vector."""
    salt = machine.inputs.salt(key)
    numbers = (machine.inputs.number(lane_type(kind), salt, k) for k in range(lane_count(kind)))
    lanes = tuple(machine.traced(number, role, op, name) for number in numbers)
    return lanes if isinstance(kind, Vector) else lanes[0]


def _global_cells(program: Program, machine: Machine, definition: Op, kind: MemRef) -> Cells:
    name, is_agreed = definition.symbol, definition.symbol in program.agreement.globals
    if not has_initializer(definition) or is_elided(definition):
        if is_agreed and is_elided(definition):
            machine.elided_global = machine.elided_global or definition
        return (
            input_cells(machine, kind.element, name, name) if is_agreed else Cells(Filled(UNKNOWN))
        )
    elements = elements_of(definition) if kind.layout is None else None
    if elements and elements.splat:
        return Cells(Filled(machine.traced(number_in(elements.splat), Role.INPUT, name=name)))
    # An element of a list can only be found by reading all before it.
    listed = elements.all() if elements and not elements.size else None

    def initial(address: int) -> Datum:
        element = listed[address] if listed else elements.at(address) if elements else None
        return machine.traced(number_in(element), Role.INPUT, name=name)

    return Cells(initial)


def global_view(program: Program, machine: Machine, name: str, user: Op) -> View | None:
    if name not in machine.globals:
        definition = program.resolve(name, user)
        data = definition.data if definition else None
        if not definition or not isinstance(data, Declaration) or not isinstance(data.type, MemRef):
            return None
        kind, home = data.type, Home.CONSTANT if data.is_constant else Home.GLOBAL
        sizes = tuple(size or 0 for size in kind.shape or ())
        cells = _global_cells(program, machine, definition, kind)
        view = new_memref(name, kind, sizes, placement_of(kind, sizes, ()), home, cells)
        if machine.has_lost_globals and not data.is_constant:
            cells.forget(UNKNOWN)
        machine.globals[name] = view
    return machine.globals[name]


def get_global(program: Program, op: Op) -> Instruction:
    def compute(machine: Machine) -> View:
        if view := global_view(program, machine, op.symbol, op):
            return view
        raise Stuck("names a global whose definition is not known")

    return giving(op, compute)


def assertion(op: Op) -> Instruction:
    def instruction(machine: Machine) -> None:
        if not machine.definite(machine.values[op.uses[0].value]):
            _record(machine, Event(step_at(op, machine.iteration)))
            raise Ended

    return instruction


def _prints_one_value(header: Header) -> bool:
    is_bare = not header.attributes and "punctuation" not in header.words
    return is_bare and len(header.op.uses) == len(header.types) == 1


def printing(op: Op) -> Instruction | None:
    """A plain `vector.print` is an event. Lowerings write the others, for parts of a vector."""
    if not read_with(_prints_one_value, op):
        return None
    value = op.uses[0].value
    return lambda m: _record(m, Event(step_at(op, m.iteration), (m.values[value],)))


def _record(machine: Machine, event: Event) -> None:
    is_unordered = machine.watches and machine.mode.is_strict
    machine.events.append(None if is_unordered else event)
    if machine.watches and not is_unordered:
        machine.racing_loop = machine.racing_loop or machine.watches[-1].loop


def _passed_elements(view: View) -> Iterator[tuple[int, ...]]:
    return islice(view.elements(), MAX_PASSED_ELEMENTS)


def _contents(machine: Machine, view: View, op: Op) -> Contents:
    count = lane_count(view.element)
    elements = [machine.load(view, each, op) for each in _passed_elements(view)]
    machine.charge(len(elements))
    return Contents(view.sizes, tuple(lane for each in elements for lane in lanes_of(each, count)))


def _overwrite(machine: Machine, view: View, key: str, op: Op) -> None:
    if view.buffer.home is not Home.CONSTANT and not view.buffer.ending:
        for number, each in enumerate(_passed_elements(view)):
            datum = made_up(machine, view.element, f"{key} {number}", Role.COMPUTED, op, "")
            machine.store(view, each, datum, op)


def _outside_results(machine: Machine, op: Op, arguments: Sequence[Datum]) -> list[Datum]:
    """They depend on the numbers that are passed, and on nothing else, so order plays no part."""
    lanes = [lane for each in arguments for lane in (each if type(each) is tuple else [each])]
    scalars = [each for each in lanes if type(each) is not View]
    if any(type(each) is Indefinite or slack_of(each) for each in scalars):
        return [UNKNOWN] * len(op.results)
    key = f"{op.symbol} {list(map(untraced, scalars))}"
    return [
        made_up(machine, kind, f"{key} {number}", Role.COMPUTED, op, "")
        if kind and not isinstance(kind, MemRef)
        else machine.unknown(op)
        for number, kind in enumerate(op.result_types)
    ]


def _outside_call(program: Program, op: Op) -> Instruction:
    """The function that is called could be any. This one records what it sees, and may write it."""

    def instruction(machine: Machine) -> None:
        arguments = [machine.values[use.value] for use in op.uses]
        if any(
            isinstance(use.type, MemRef)
            for use, each in zip(op.uses, arguments)
            if type(each) is Indefinite
        ):
            raise Stuck("is passed a memref that is not known")
        seen = (_contents(machine, each, op) if type(each) is View else each for each in arguments)
        _record(machine, Event(step_at(op, machine.iteration), tuple(seen)))
        if op.symbol in _ENDING:
            raise Ended
        views = {f"{op.symbol} {k}": each for k, each in enumerate(arguments) if type(each) is View}
        machine.exposed.update((view.buffer, None) for view in views.values())
        if machine.inputs.callees_write:
            for name in sorted(program.agreement.public_globals):
                if view := global_view(program, machine, name, op):
                    views[f"{op.symbol} {name}"] = view
            for key, view in views.items():
                _overwrite(machine, view, key, op)
        machine.values.update(zip(op.results, _outside_results(machine, op, arguments)))

    return instruction


def call(program: Program, op: Op) -> Instruction | None:
    callee = program.resolve(op.symbol, op)
    if callee is None or not has_body(callee):
        return _outside_call(program, op) if op.symbol in program.agreement.callees else None
    entry_of(callee)

    def instruction(machine: Machine) -> None:
        if machine.call_depth >= MAX_CALL_DEPTH:
            raise Stuck(f"is past the limit of {MAX_CALL_DEPTH} nested calls")
        caller, height = machine.values, len(machine.stack)
        machine.values, machine.call_depth = {}, machine.call_depth + 1
        arguments = [caller[use.value] for use in op.uses]
        results, end = program.run(callee.regions[0], machine, arguments)
        if end is None or not has_trait(end, Trait.RETURN):
            raise Stuck("calls a function whose end is not modelled")
        end_stack(machine, height)
        machine.values, machine.call_depth = caller, machine.call_depth - 1
        caller.update(zip(op.results, results))

    return instruction


def _may_constrain(datum: Datum, kind: Type | None) -> bool:
    """Tells whether an op might be undefined for this operand, though not for some other inputs."""
    if type(datum) is View:
        return not isinstance(kind, MemRef) or kind.cells is None
    return any(type(untraced(lane)) is not float for lane in lanes_of(datum, 1))


def opaque(op: Op) -> Instruction:
    """The run goes on, but knows nothing of the op's results, nor of memory that it may write."""
    inside = op.walk()
    operands = list(dict.fromkeys(use.value for each in inside for use in each.uses))
    operands = [value for value in operands if not op.defines(value)]
    reaches_all = any(map(reaches_any_memory, inside))
    has_effects = reaches_all or any(effect_of(each) is not Effect.NONE for each in inside)
    writes = reaches_all or any(
        effect_of(each) is not Effect.NONE and not has_trait(each, Trait.ONLY_READS)
        for each in inside
    )
    may_stop = Trait.MAY_TRAP | Trait.DIVIDES | Trait.MAY_NOT_RETURN
    is_harmless = not has_effects and not any(facts_of(each).traits & may_stop for each in inside)
    # Code that follows such an op may be dead, and then a pass is free to change it.
    is_conditional = any(has_trait(each, Trait.CONDITIONAL) for each in op.ancestors())
    is_conditional |= op.block is not op.block.region.blocks[0]
    may_be_an_exit = reaches_all and (is_conditional or bool(_names_an_exit(op.name + op.symbol)))

    def instruction(machine: Machine) -> None:
        data = [machine.values[each] for each in operands]
        unknown = machine.unknown(op)
        machine.values.update(dict.fromkeys(op.results, unknown))
        buffers = [each.buffer for each in data if type(each) is View]
        machine.exposed.update(dict.fromkeys(buffers))
        if is_harmless:
            return
        machine.opaque_op = machine.opaque_op or op
        machine.events.append(None)
        if may_be_an_exit or any(map(_may_constrain, data, (each.type for each in operands))):
            machine.guarding_op = machine.guarding_op or op
        if reaches_all or any(type(each) is Indefinite for each in data):
            machine.has_lost_globals = True
            buffers = [*machine.exposed, *(view.buffer for view in machine.globals.values())]
        machine.charge(len(buffers))
        for buffer in buffers if writes else ():
            if buffer.home is not Home.CONSTANT:
                buffer.cells.forget(unknown)

    return instruction
