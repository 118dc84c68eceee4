"""Instructions for the ops that only compute: constants, arithmetic and affine maps."""

from collections.abc import Callable, Sequence

from affine_lsp.equivalence.interpreter.arithmetic import (
    DIVISIONS,
    Function,
    Operation,
    Poison,
    Unspecified,
    function_of,
)
from affine_lsp.equivalence.interpreter.expressions import formula_of, variables_of
from affine_lsp.equivalence.interpreter.machine import Instruction, Machine
from affine_lsp.equivalence.interpreter.memory import lane_count, lane_type, row_major
from affine_lsp.equivalence.interpreter.numbers import (
    from_bits,
    is_number,
    wrapped,
)
from affine_lsp.equivalence.interpreter.program import giving
from affine_lsp.equivalence.interpreter.slack import inherited_slack, own_slack
from affine_lsp.equivalence.interpreter.stops import Misuse, Stuck, Undefined
from affine_lsp.equivalence.interpreter.values import (
    UNKNOWN,
    Cause,
    Datum,
    Indefinite,
    Number,
    Role,
    Traced,
    lanes_of,
    slack_of,
    untraced,
)
from affine_lsp.ir.attributes.elements import Element
from affine_lsp.ir.constants import elements_of, scalar_of
from affine_lsp.ir.ops import Computed, Op
from affine_lsp.ir.structure.control import Digits, control_of
from affine_lsp.ir.structure.elementwise import elementwise_of, undefined_type_of
from affine_lsp.ir.structure.vectors import MAX_LANES
from affine_lsp.ir.types import INDEX, INDEX_BITS, Scalar, Vector

Applier = Callable[[Machine, Sequence[Datum]], Datum]  # It applies one scalar op to its operands.

_MAX_INDEX = 1 << 48  # Passes take it that indices do not overflow, which a larger one would.


def _vaguest(operands: Sequence[Datum]) -> Indefinite | None:
    indefinite = [each for each in operands if type(each) is Indefinite]
    return max(indefinite, key=lambda each: each.cause.value) if indefinite else None


def _slack(
    machine: Machine, operation: Operation, function: Function, operands: Sequence[Datum]
) -> float:
    numbers, slacks = tuple(map(untraced, operands)), list(map(slack_of, operands))
    slack = inherited_slack(operation, function, numbers, slacks) if any(slacks) else 0.0
    if operation.is_loose and operation.name == "arith.cmpf":
        return slack
    if operation.is_loose or operation in machine.mode.doubted:
        slack += own_slack(operation, numbers, function(*numbers))
    return slack


def is_used(op: Op) -> bool:
    """An op of linalg has no results, but stores what it computes."""
    return not op.results or any(result.uses for result in op.results)


def applier_of(operation: Operation, op: Op) -> Applier | None:
    """The applier takes care of values that are undefined, traced or inexact."""
    function = function_of(operation)
    if function is None:
        return None
    is_loose, is_library_call = operation.is_loose, operation.is_library_call and is_used(op)
    is_division, poison = operation.name in DIVISIONS, Indefinite(Cause.POISON, op)
    makes_index = operation.type == INDEX != operation.operand_type

    def apply(machine: Machine, operands: Sequence[Datum]) -> Datum:
        numbers = tuple([each.number if type(each) is Traced else each for each in operands])
        if Indefinite in map(type, numbers):
            if is_division and machine.mode.is_strict and not machine.definite(numbers[1]):
                raise Undefined(Misuse.ZERO_DIVISOR)
            return _vaguest(numbers)
        machine.has_loose_ops |= is_loose
        if is_library_call:
            machine.library_calls[operation] += 1
        try:
            number = function(*numbers)
            if makes_index and abs(number) > _MAX_INDEX and not machine.inputs.may_overflow:
                return UNKNOWN
            if not machine.mode.is_traced:
                return number
            is_exact = not (machine.has_loose_ops or machine.mode.doubted)
            slack = 0.0 if is_exact else _slack(machine, operation, function, operands)
        except Poison as error:
            return machine.undefined(operation.type, poison, error.usual)
        except Unspecified:
            return UNKNOWN
        return Traced(
            number, Role.COMPUTED, op, machine.iteration, tuple(operands), "", None, slack
        )

    return apply


def _on_two_scalars(op: Op, operation: Operation, apply: Applier) -> Instruction:
    """Long runs spend most of their time here, so plain numbers skip the applier."""
    (left, right), result = (use.value for use in op.uses), op.results[0]
    function, plain = function_of(operation), float if operation.operand_type.is_float else int
    assert function

    def instruction(machine: Machine) -> None:
        values = machine.values
        a, b = values[left], values[right]
        if type(a) is plain and type(b) is plain and not machine.mode.is_traced:
            try:
                values[result] = function(a, b)
                return
            except (Poison, Unspecified):
                pass
        values[result] = apply(machine, (a, b))

    return instruction


def operation_of(op: Op) -> tuple[Operation, int | None] | None:
    """Returns what an elementwise op does to each lane, and its lanes if it takes vectors."""
    if (meaning := elementwise_of(op)) is None:
        return None
    flags = frozenset(meaning.flags)
    operation = Operation(op.name, meaning.type, meaning.operand_type, meaning.predicate, flags)
    return operation, None if meaning.shape is None else lane_count(
        Vector("", meaning.shape, INDEX)
    )


def elementwise(op: Op) -> Instruction | None:
    if (found := operation_of(op)) is None:
        return None
    operation, lanes = found
    apply, operands = applier_of(operation, op), [use.value for use in op.uses]
    if apply is None or (lanes or 0) > MAX_LANES:
        return None
    if lanes is not None:

        def lane_by_lane(machine: Machine) -> Datum:
            machine.charge(lanes)
            columns = [lanes_of(machine.values[each], lanes) for each in operands]
            return tuple([apply(machine, row) for row in zip(*columns)])

        return giving(op, lane_by_lane)
    is_exact = not (operation.is_loose or operation.is_library_call)
    if len(operands) == 2 and op.results and is_exact:
        return _on_two_scalars(op, operation, apply)
    return giving(op, lambda machine: apply(machine, [machine.values[each] for each in operands]))


def _selected(machine: Machine, op: Op, condition: Datum, first: Datum, second: Datum) -> Datum:
    if type(condition) is Indefinite:
        return condition
    chosen = first if untraced(condition) else second
    if not machine.mode.is_traced or type(untraced(chosen)) not in (int, float):
        return chosen
    operands, slack = (condition, first, second), slack_of(chosen)
    return Traced(untraced(chosen), Role.COMPUTED, op, machine.iteration, operands, "", None, slack)


def select(op: Op) -> Instruction:
    operands = [use.value for use in op.uses]

    def compute(machine: Machine) -> Datum:
        condition, first, second = [machine.values[each] for each in operands]
        if type(condition) is not tuple:
            return _selected(machine, op, condition, first, second)
        arms = lanes_of(first, len(condition)), lanes_of(second, len(condition))
        return tuple([_selected(machine, op, *row) for row in zip(condition, *arms)])

    return giving(op, compute)


def number_in(element: Element | None) -> Number | Indefinite:
    if element is None or not is_number(element.kind):
        return UNKNOWN
    return from_bits(element.bits, element.kind)


def constant(op: Op) -> Instruction | None:
    kind = op.result_types[0]
    if kind is None or not is_number(lane_type(kind)) or lane_count(kind) > MAX_LANES:
        return None
    if isinstance(kind, Scalar):
        number = number_in(scalar_of(op))
        return giving(op, lambda machine: machine.traced(number, Role.COMPUTED, op))
    elements = elements_of(op)
    if (listed := elements.all() if elements else None) is None:
        return None
    lanes = tuple(map(number_in, listed))

    def vector(machine: Machine) -> Datum:
        if not machine.mode.is_traced:
            return lanes
        return tuple(machine.traced(lane, Role.COMPUTED, op) for lane in lanes)

    return giving(op, vector)


def undefined(op: Op) -> Instruction | None:
    kind, poison = undefined_type_of(op), Indefinite(Cause.POISON, op)
    if kind is None or lane_count(kind) > MAX_LANES:
        return None
    return giving(op, lambda machine: machine.undefined(kind, poison))


def _on_indices(
    op: Op, operands: Sequence[Datum], machine: Machine, numbers: Sequence[int], is_poison: bool
) -> None:
    """Sets the results of an op on indices. One that overflows is poison."""
    for result, exact in zip(op.results, numbers):
        datum: Datum = wrapped(exact, INDEX_BITS)
        if is_poison or datum != exact:
            datum = machine.undefined(INDEX, Indefinite(Cause.POISON, op), datum)
        elif machine.mode.is_traced:
            datum = Traced(exact, Role.COMPUTED, op, machine.iteration, tuple(operands))
        machine.values[result] = datum


def affine_map(op: Op) -> Instruction | None:
    """Runs an `affine.apply`, an `affine.min` or an `affine.max`."""
    if not isinstance(op.data, Computed):
        return None
    formula, variables = formula_of(op.data.exprs), variables_of(op.data.exprs)
    choose = max if op.name == "affine.max" else min

    def instruction(machine: Machine) -> None:
        operands = [machine.values[each] for each in variables]
        if vague := _vaguest(operands):
            machine.values.update(dict.fromkeys(op.results, vague))
        else:
            numbers = formula(dict(zip(variables, map(untraced, operands))))
            _on_indices(op, operands, machine, [choose(numbers)], is_poison=False)

    return instruction


def digits(op: Op) -> Instruction | None:
    """Runs an `affine.linearize_index` or an `affine.delinearize_index`."""
    meaning, is_joining = control_of(op), op.name == "affine.linearize_index"
    if not isinstance(meaning, Digits) or set(op.result_types) != {INDEX}:
        return None
    variables, formula = [use.value for use in op.uses], formula_of(meaning.basis)
    rank = len(meaning.indices) if is_joining else len(op.result_types)

    def instruction(machine: Machine) -> None:
        operands = [machine.values[each] for each in variables]
        if vague := _vaguest(operands):
            machine.values.update(dict.fromkeys(op.results, vague))
            return
        indices = list(map(untraced, operands[: len(meaning.indices)]))
        basis = formula(dict(zip(variables, map(untraced, operands))))
        if any(size <= 0 for size in basis):
            raise Stuck("has a basis that is not positive")
        weights = row_major((0, *basis[len(basis) - rank + 1 :]))
        if is_joining:
            parts, numbers = indices, [sum(a * b for a, b in zip(indices, weights))]
        else:
            rests = [indices[0], *(indices[0] % weight for weight in weights)]
            parts = numbers = [rest // weight for rest, weight in zip(rests, weights)]
        fit = all(0 <= part < size for part, size in zip(reversed(parts), reversed(basis)))
        is_poison = meaning.is_bounded and not (fit and parts[0] >= 0)
        _on_indices(op, operands, machine, numbers, is_poison)

    return instruction
