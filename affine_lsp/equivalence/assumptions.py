"""Reads the conditions on a function's arguments that the user asks `verify` to assume."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from affine_lsp.equivalence.model.arithmetic import is_integer
from affine_lsp.equivalence.model.integers import related
from affine_lsp.equivalence.model.interface import Version, entry_of, key_of
from affine_lsp.equivalence.model.piecewise import ALWAYS, decided, is_affine, map_cases
from affine_lsp.ir.affine import Atom, Expr, constant, divide, variable
from affine_lsp.ir.attributes.expressions import read_map
from affine_lsp.ir.attributes.literals import BadAttribute
from affine_lsp.ir.memory.conditions import Cases, both
from affine_lsp.ir.ops import Op
from affine_lsp.ir.types import BOOLEAN, MemRef

_RELATIONS = {">=": "ge", "<=": "le", "==": "eq", "!=": "ne", ">": "gt", "<": "lt"}
_split = re.compile(r"(>=|<=|==|!=|>|<)").split
_NAME = r"%[\w$.]+"
_OPERAND = re.compile(rf"dim\s*\(\s*({_NAME})\s*,\s*([0-9]{{1,3}})\s*\)|({_NAME})")
_EXAMPLES = "such as `%n >= 0` or `dim(%A, 0) mod 4 == 0`"


class BadCondition(Exception):
    """The message says what is wrong with the condition."""


@dataclass(frozen=True)
class Operand:
    name: str
    axis: int | None  # This is None for an integer argument.


@dataclass(frozen=True)
class Condition:
    text: str
    operands: tuple[Operand, ...]
    cases: Cases  # The atom k stands for the k-th operand.

    def for_function(self, function: Op) -> Cases | None:
        """Returns it over the function's parameters, or None if it names what that lacks."""
        values = [_value_of(operand, function) for operand in self.operands]
        if None in values:
            return None
        by_number = dict[Atom, Expr | None](enumerate(values))
        return decided(map_cases(self.cases, lambda expr: expr.substitute(by_number.get)))


def _value_of(operand: Operand, function: Op) -> Expr | None:
    argument = next(
        (each for each in entry_of(function).arguments if each.spelling == operand.name), None
    )
    if argument is None:
        return None
    if operand.axis is None and argument.type == BOOLEAN:  # As a signed number, true is -1.
        return divide("mod", variable(key_of(argument)), constant(2))
    if operand.axis is None:
        return variable(key_of(argument)) if is_integer(argument.type) else None
    shape = argument.type.shape or () if isinstance(argument.type, MemRef) else ()
    if operand.axis >= len(shape):
        return None
    size = shape[operand.axis]
    return variable(f"{key_of(argument)}_{operand.axis}") if size is None else constant(size)


def read_condition(text: str) -> Condition:
    operands: dict[Operand, int] = {}

    def numbered(found: re.Match[str]) -> str:
        operand = Operand(found[1], int(found[2])) if found[1] else Operand(found[3], None)
        return f" operand{operands.setdefault(operand, len(operands))} "

    parts = _split(_OPERAND.sub(numbered, text))
    if len(parts) < 3 or not operands:
        raise BadCondition(f"`{text}` is not a comparison of arguments, {_EXAMPLES}")
    names = ", ".join(f"operand{number}" for number in operands.values())
    try:
        sides = read_map(f"affine_map<()[{names}] -> ({', '.join(parts[::2])})>", "MAP").results
    except BadAttribute:
        raise BadCondition(f"`{text}` is not an affine comparison, {_EXAMPLES}") from None
    if len(sides) != len(parts[::2]) or not all(map(is_affine, sides)):
        raise BadCondition(f"`{text}` is not an affine comparison, {_EXAMPLES}")
    cases = ALWAYS
    for (left, right), sign in zip(pairwise(sides), parts[1::2]):
        cases = both(cases, related(_RELATIONS[sign], left - right))
    return Condition(" ".join(text.split()), tuple(operands), cases)


@dataclass(frozen=True)
class Assumptions:
    """Holds the conditions that apply to one function."""

    cases: Cases = ALWAYS
    texts: tuple[str, ...] = ()

    def adding(self, cases: Cases, text: str) -> "Assumptions":
        return Assumptions(both(self.cases, cases), (*self.texts, text))


def assumptions_for(
    conditions: Sequence[Condition], before: Version, after: Version
) -> Assumptions:
    """A condition may use the names of either version, and those of the first come first."""
    assumptions = Assumptions()
    for condition in conditions:
        cases = condition.for_function(before.function)
        if cases is None and len(before.arguments) == len(after.arguments):
            cases = condition.for_function(after.function)
        if cases is not None:
            assumptions = assumptions.adding(cases, condition.text)
    return assumptions
