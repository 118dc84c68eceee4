"""Tells which values a parameter can take in a real run.

A parameter is *free* if whoever runs the program can give it any value that the facts here allow:
an argument, a size, a loaded number. Of any other, the facts are true but may not be all.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from affine_lsp.ir.affine import Atom, Expr, constant, divide, variable
from affine_lsp.ir.callers import callers_of
from affine_lsp.ir.memory.buffers import Origin, view_of
from affine_lsp.ir.memory.compose import Extent, compose, integer_of, is_affine
from affine_lsp.ir.memory.conditions import Cases, Constraint
from affine_lsp.ir.memory.escapes import alias_set_of, callee_of
from affine_lsp.ir.op_table import Effect, Trait, effect_of, has_trait, is_function_like, is_pure
from affine_lsp.ir.ops import Computed, Indexing, IntegerComparison, Op, Value
from affine_lsp.ir.symbols import is_private
from affine_lsp.ir.types import BOOLEAN, INDEX_BITS, MemRef, Scalar

_MAX_FOLLOWED = 32  # One question looks at this many values.
_MAX_DEPTH = 4
# For a dividend that is not negative, each op computes this affine operator.
_TRUNCATING = {
    "arith.divsi": "floordiv",
    "arith.divui": "floordiv",
    "arith.remsi": "mod",
    "arith.remui": "mod",
}
_MIN_KEPT_BITS = 32  # An integer this wide holds any index that a small example needs.


@dataclass(slots=True)
class KnownParameters:
    facts: list[Cases] = field(default_factory=list)  # They all hold, and may name further values.
    # These parameters are not known to be free.
    constrained: set[Atom] = field(default_factory=set)


def _operand(value: Value) -> Expr:
    number = integer_of(value)
    return compose(value.expr) if number is None else constant(number)


def _one_of(value: Value, choices: Iterable[Expr]) -> Cases:
    return tuple(((value.expr - choice, True),) for choice in dict.fromkeys(choices))


def _extreme(value: Value, op: Op) -> Cases | None:
    if isinstance(op.data, Computed):
        choices = [compose(expr) for expr in op.data.exprs]
    else:
        choices = [_operand(use.value) for use in op.uses]
    sign = 1 if has_trait(op, Trait.MAXIMUM) else -1
    bounds = tuple(((value.expr - choice) * sign, False) for choice in choices)
    is_modelled = choices and all(map(is_affine, choices))
    return tuple(case + bounds for case in _one_of(value, choices)) if is_modelled else None


def _passed(argument: Value) -> list[Value] | None:
    """Returns what the calls pass for it, or None if this file may not show them all."""
    function = argument.block.parent if argument.block else None
    if not function or not is_private(function):
        return None
    callers = callers_of(function)
    if not callers.calls or not callers.is_complete:
        return None
    return [value for call in callers.calls for value in call.arguments[argument.number :][:1]]


def _is_argument(value: Value) -> bool:
    block = value.block
    owner = block.parent if block and block is block.region.blocks[0] else None
    return owner is not None and is_function_like(owner)


def _reads_own_input(load: Op, indexing: Indexing) -> bool:
    """Tells whether it alone reads that cell of an argument, which the function never writes."""
    reference = indexing.references[0]
    buffer = view_of(reference.memref.value).buffer
    if buffer.origin is not Origin.ARGUMENT or buffer.value is None:
        return False
    cell = tuple(map(compose, reference.exprs))
    for op in (use.op for use in alias_set_of(buffer.value).uses):
        effect = effect_of(op)
        if effect is Effect.LOAD and isinstance(op.data, Indexing):
            if op is not load and tuple(map(compose, op.data.references[0].exprs)) == cell:
                return False
        elif effect not in (Effect.NONE, Effect.HINT, Effect.FREE):
            return False
    return True


def _is_input(value: Value, depth: int = 0) -> bool:
    """Tells whether it comes, unchanged, from outside the program."""
    op = value.op
    if _is_argument(value):
        passed = _passed(value)
        return passed is None or (
            depth < _MAX_DEPTH and any(_is_input(each, depth + 1) for each in passed)
        )
    if op and effect_of(op) is Effect.LOAD and isinstance(op.data, Indexing):
        return _reads_own_input(op, op.data)
    return op is not None and effect_of(op) is Effect.CALL and callee_of(op) is None


def _is_tested(value: Value, depth: int = 0) -> bool:
    """Tells whether a comparison or a callee may keep some values from the code that follows."""
    for op in (use.op for use in value.uses):
        if isinstance(op.data, IntegerComparison):
            users = (use.op for result in op.results for use in result.uses)
            if not all(has_trait(user, Trait.SELECTS) for user in users):
                return True
        elif (effect_of(op) is Effect.CALL and not isinstance(value.type, MemRef)) or (
            depth < _MAX_DEPTH and is_pure(op) and any(_is_tested(r, depth + 1) for r in op.results)
        ):
            return True
    return False


def _cast_facts(result: Value, operand: Value) -> tuple[Cases | None, bool]:
    """A cast keeps its number, unless it drops bits or takes the `true` of an `i1` for -1."""
    number, kind = _operand(operand), result.type
    bits = (kind.bits if isinstance(kind, Scalar) else None) or INDEX_BITS
    if operand.type == BOOLEAN or (number.terms and bits < _MIN_KEPT_BITS):
        return None, False
    if not number.terms:
        half = 2 ** (bits - 1)
        number = constant((number.const + half) % (2 * half) - half)
    return _one_of(result, [number]), True


def _division_facts(result: Value, op: Op) -> tuple[Cases | None, bool]:
    """Gives the quotient or the remainder of a division by a constant, which rounds towards 0."""
    dividend, divisor = (_operand(use.value) for use in op.uses)
    if divisor.terms or divisor.const <= 0 or not is_affine(dividend):
        return None, False

    def case(sign: int) -> tuple[Constraint, ...]:
        own = divide(_TRUNCATING[op.name], dividend * sign, divisor) * sign
        return (dividend * sign, False), (result.expr - own, True)

    if has_trait(op, Trait.SIGNED):
        return (case(1), case(-1)), True
    # Without a sign, a negative dividend counts as a large number.
    large = [(-dividend - 1, False)]
    if _TRUNCATING[op.name] == "mod":
        large += [(result.expr, False), (divisor - result.expr - 1, False)]
    return (case(1), tuple(large)), False


def _constants_passed(argument: Value) -> list[int]:
    """Returns the constant that each call passes for it, or nothing unless all calls pass one."""
    numbers = list(map(integer_of, _passed(argument) or ()))
    return [] if None in numbers else [number or 0 for number in numbers]


def _call_facts(argument: Value) -> Cases:
    """Gives a case for each call, so that the constants of two calls are never mixed."""
    assert argument.block
    own = _constants_passed(argument)
    if len(set(own)) < 2:
        return _one_of(argument, map(constant, own))
    passed = ((each, _constants_passed(each)) for each in argument.block.arguments)
    columns = [
        [(each.expr - number, True) for number in numbers]
        for each, numbers in passed
        if len(numbers) == len(own) and len(set(numbers)) > 1
    ]
    return tuple(dict.fromkeys(zip(*columns)))


def _facts_of(atom: Atom) -> tuple[Cases | None, bool]:
    """Returns what holds of the atom, and whether that is all."""
    if isinstance(atom, Extent):
        return (((variable(atom), False),),), _is_input(atom.memref)
    assert isinstance(atom, Value)
    op = atom.op
    if op and (has_trait(op, Trait.MINIMUM) or has_trait(op, Trait.MAXIMUM)):
        cases = _extreme(atom, op)
        return cases, cases is not None
    if op and has_trait(op, Trait.CASTS_INDEX):
        return _cast_facts(atom, op.uses[0].value)
    if op and op.name in _TRUNCATING and has_trait(op, Trait.DIVIDES):
        return _division_facts(atom, op)
    if op and has_trait(op, Trait.SELECTS):
        return _one_of(atom, [_operand(use.value) for use in op.uses[1:]]), False
    if _is_argument(atom) and (cases := _call_facts(atom)):
        return cases, True
    return None, _is_input(atom)


def _range_of(atom: Atom) -> Cases | None:
    """Bounds an integer that is too narrow for every index."""
    kind = atom.type if isinstance(atom, Value) else None
    if not isinstance(kind, Scalar) or not kind.bits or kind.bits >= 64:
        return None
    limit, value = 2 ** (kind.bits - 1), variable(atom)
    return (((value + limit, False), (constant(limit - 1) - value, False)),)


def _variables(cases: Cases) -> Iterator[Atom]:
    return (atom for case in cases for expr, _ in case for atom in expr.variables())


def parameter_facts(parameters: Iterable[Atom]) -> KnownParameters:
    """Collects what holds of the parameters, and of the values that they are computed from."""
    found, reached = KnownParameters(), list(dict.fromkeys(parameters))
    for count, atom in enumerate(reached):
        cases, is_all = _facts_of(atom) if count < _MAX_FOLLOWED else (None, False)
        value = atom.memref if isinstance(atom, Extent) else atom
        if not is_all or (isinstance(value, Value) and _is_tested(value)):
            found.constrained.add(atom)
        if limits := _range_of(atom):
            found.facts.append(limits)
        if cases and cases not in found.facts:
            found.facts.append(cases)
            reached += [each for each in dict.fromkeys(_variables(cases)) if each not in reached]
    return found
