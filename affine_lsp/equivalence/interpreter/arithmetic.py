"""Computes what each scalar op of `arith` and `math` computes from numbers."""

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

from affine_lsp.equivalence.interpreter.numbers import (
    FLOATS,
    bits_of,
    from_bits,
    is_number,
    nearest,
    rounder,
    to_bits,
    wrapped,
)
from affine_lsp.equivalence.interpreter.stops import Misuse, Stuck, Undefined
from affine_lsp.equivalence.interpreter.values import Number
from affine_lsp.ir.types import Scalar

Function = Callable[..., Number]


@dataclass(frozen=True, slots=True)
class Operation:
    name: str
    type: Scalar
    operand_type: Scalar
    predicate: str = ""
    flags: frozenset[str] = frozenset()  # Examples are `nsw`, `exact` and `reassoc`.

    @property
    def is_library_call(self) -> bool:
        """Tells whether the last digits of its result depend on the library, or on the lowering."""
        return self.name in _LIBRARY

    @property
    def is_loose(self) -> bool:
        """Tells whether its flags let a compiler round otherwise, or give the other zero."""
        return not self.flags.isdisjoint(_LOOSENING)


class Poison(Exception):
    """The op gives poison. Compiled code gives the `usual` number, if there is one."""

    def __init__(self, usual: Number | None = None) -> None:
        super().__init__()
        self.usual = usual


class Unspecified(Exception):
    """The op has more than one right result."""


def _quotient(a: float, b: float) -> float:
    return a / b if b else a * math.copysign(math.inf, b)


def _remainder(a: float, b: float) -> float:
    return math.fmod(a, b) if b and not math.isinf(a) else math.nan


def _extreme(choose: Callable[..., float], keeps_nan: bool) -> Function:
    def extreme(a: float, b: float) -> float:
        if math.isnan(a) or math.isnan(b):
            return math.nan if keeps_nan else b if math.isnan(a) else a
        if a != b or math.copysign(1, a) == math.copysign(1, b):
            return choose(a, b)
        if not keeps_nan:
            raise Unspecified
        return choose(a, b, key=lambda zero: math.copysign(1, zero))

    return extreme


def _whole(to_integer: Callable[[float], int]) -> Function:
    return lambda x: math.copysign(to_integer(x), x) if math.isfinite(x) else x


def _copy_sign(a: float, b: float) -> float:
    if math.isnan(b):
        raise Unspecified
    return math.copysign(a, b)


def _fused(a: float, b: float, c: float) -> float:
    if not all(map(math.isfinite, (a, b, c))) or not a or not b:
        return a * b + c
    return float(Fraction(a) * Fraction(b) + Fraction(c))


def _same(number: Number) -> Number:
    return number


_ON_FLOATS: dict[str, Function] = {
    "arith.addf": operator.add,
    "arith.subf": operator.sub,
    "arith.mulf": operator.mul,
    "arith.divf": _quotient,
    "arith.remf": _remainder,
    "arith.negf": operator.neg,
    "arith.maximumf": _extreme(max, keeps_nan=True),
    "arith.minimumf": _extreme(min, keeps_nan=True),
    "arith.maxnumf": _extreme(max, keeps_nan=False),
    "arith.minnumf": _extreme(min, keeps_nan=False),
    "arith.extf": _same,
    "arith.truncf": _same,
    "math.abs": abs,
    "math.absf": abs,
    "math.copysign": _copy_sign,
    "math.sqrt": lambda x: math.nan if x < 0 else math.sqrt(x),
    "math.floor": _whole(math.floor),
    "math.ceil": _whole(math.ceil),
    "math.trunc": _whole(math.trunc),
    "math.roundeven": _whole(round),
    "math.round": _whole(lambda x: math.floor(abs(Fraction(x)) + Fraction(1, 2))),
}
_LIBRARY: dict[str, Function] = {
    **{
        f"math.{name}": getattr(math, name)
        for name in """acos acosh asin asinh atan atan2 atanh cbrt cos cosh erf erfc exp exp2 expm1
        log log10 log1p log2 sin sinh tan tanh""".split()
    },
    "math.powf": math.pow,
    "math.fpowi": math.pow,
    "math.rsqrt": lambda x: 1 / math.sqrt(x),
    "math.fma": _fused,
}
_LOOSENING = ("fast", "reassoc", "nsz", "arcp", "contract", "afn")


def _toward_zero(a: int, b: int) -> int:
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def _ceiling(a: int, b: int) -> int:
    return -(-a // b)


_ON_SIGNED: dict[str, Callable[..., int]] = {
    "arith.addi": operator.add,
    "arith.subi": operator.sub,
    "arith.muli": operator.mul,
    "arith.andi": operator.and_,
    "arith.ori": operator.or_,
    "arith.xori": operator.xor,
    "arith.maxsi": max,
    "arith.minsi": min,
    "arith.divsi": _toward_zero,
    "arith.remsi": lambda a, b: a - b * _toward_zero(a, b),
    "arith.floordivsi": operator.floordiv,
    "arith.ceildivsi": _ceiling,
    "arith.shli": operator.lshift,
    "arith.shrsi": operator.rshift,
    "arith.extsi": int,
    "arith.trunci": int,
    "arith.index_cast": int,
    "math.absi": abs,
}
_ON_UNSIGNED: dict[str, Callable[..., int]] = {
    "arith.maxui": max,
    "arith.minui": min,
    "arith.divui": operator.floordiv,
    "arith.remui": operator.mod,
    "arith.ceildivui": _ceiling,
    "arith.shrui": operator.rshift,
    "arith.extui": int,
    "arith.index_castui": int,
    "math.ctpop": int.bit_count,
}
DIVISIONS = frozenset(
    f"arith.{name}" for name in "divsi remsi floordivsi ceildivsi divui remui ceildivui".split()
)
_SHIFTS = ("arith.shli", "arith.shrsi", "arith.shrui")
_ORDERS = {name: getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")}


def _integer_comparison(operation: Operation) -> Function:
    order, size = _ORDERS[operation.predicate[-2:]], 1 << bits_of(operation.operand_type)
    if operation.predicate.startswith("u"):
        return lambda a, b: -order(a % size, b % size)
    return lambda a, b: -order(a, b)


def _float_comparison(predicate: str) -> Function:
    if_unordered = predicate.startswith("u") or predicate == "true"
    order = _ORDERS.get(predicate[1:]) or (lambda a, b: predicate in ("ord", "true"))
    return lambda a, b: -(if_unordered if a != a or b != b else order(a, b))


def _bitcast(source: Scalar, target: Scalar) -> Function:
    def bitcast(number: Number) -> Number:
        if (bits := to_bits(number, source)) is None:
            raise Unspecified
        return from_bits(bits, target)

    return bitcast


def _float_to_integer(bits: int, is_signed: bool) -> Function:
    least = -(1 << bits - 1) if is_signed else 0

    def convert(number: float) -> int:
        if not math.isfinite(number) or not least <= int(number) < least + (1 << bits):
            raise Poison
        return wrapped(int(number), bits)

    return convert


def _library_call(operation: Operation) -> Function:
    compute, rounded = _LIBRARY[operation.name], rounder(operation.type.name)

    def call(*numbers: float) -> float:
        try:
            return rounded(compute(*numbers))
        except (ArithmeticError, ValueError):
            raise Unspecified from None  # Lowerings differ outside a function's domain.

    return call


def _check_integer_flags(operation: Operation, numbers: tuple[int, ...], exact: int) -> None:
    flags, bits = operation.flags, bits_of(operation.type)
    usual = wrapped(exact, bits)
    if "nsw" in flags and exact != usual:
        raise Poison(usual)
    if "nuw" in flags:
        unsigned = (number % (1 << bits_of(operation.operand_type)) for number in numbers)
        if not 0 <= _ON_SIGNED[operation.name](*unsigned) < 1 << bits:
            raise Poison(usual)
    if "exact" in flags:
        divisor = 1 << numbers[1] if operation.name in _SHIFTS else numbers[1]
        if numbers[0] % divisor:
            raise Poison(usual)


def _on_integers(operation: Operation) -> Function:
    name, bits, flags = operation.name, bits_of(operation.type), operation.flags
    compute = _ON_SIGNED.get(name) or _ON_UNSIGNED[name]
    half, size = 1 << bits - 1, 1 << bits_of(operation.operand_type)
    if name in ("arith.addi", "arith.subi", "arith.muli") and not flags:  # These run most often.
        return lambda a, b: (compute(a, b) + half) % size - half

    def function(*numbers: int) -> int:
        if name in _ON_UNSIGNED:
            numbers = tuple(number % size for number in numbers)
        if name in _SHIFTS and not 0 <= numbers[1] < bits:
            raise Poison
        if name in DIVISIONS and not numbers[1]:
            raise Undefined(Misuse.ZERO_DIVISOR)
        if name in DIVISIONS and numbers == (-half, -1):
            if name == "arith.divsi":
                raise Undefined(Misuse.DIVISION_OVERFLOW)
            raise Stuck("divides the least integer by -1")
        exact = compute(*numbers)
        if flags:
            _check_integer_flags(operation, numbers, exact)
        return wrapped(exact, bits)

    return function


def _without_promises(operation: Operation) -> Function | None:
    name, source, target = operation.name, operation.operand_type, operation.type
    bits, size = bits_of(target), 1 << bits_of(source)
    if name in _ON_FLOATS and target.is_float:
        compute, rounded = _ON_FLOATS[name], rounder(target.name)
        return compute if target.name == "f64" else lambda *numbers: rounded(compute(*numbers))
    if name in _LIBRARY:
        return _library_call(operation)
    if name in _ON_SIGNED or name in _ON_UNSIGNED:
        return _on_integers(operation)
    match name:
        case "arith.cmpi":
            return _integer_comparison(operation)
        case "arith.cmpf":
            return _float_comparison(operation.predicate)
        case "arith.bitcast":
            return _bitcast(source, target)
        case "arith.fptosi" | "arith.fptoui":
            return _float_to_integer(bits, is_signed=name == "arith.fptosi")
        case "arith.sitofp":
            return lambda number: nearest(number, FLOATS[target.name])
        case "arith.uitofp":
            return lambda number: nearest(number % size, FLOATS[target.name])
        case "math.ctlz":
            return lambda number: wrapped(bits - (number % size).bit_length(), bits)
        case "math.cttz":
            return lambda n: wrapped((n & -n).bit_length() - 1 if n else bits, bits)
    return None


def _with_promises(function: Function, flags: frozenset[str]) -> Function:
    """These flags promise something of every operand and of the result."""

    def breaks(number: Number) -> bool:
        if not isinstance(number, float):
            return False
        return bool(
            (math.isnan(number) and flags & {"nnan", "fast"})
            or (math.isinf(number) and flags & {"ninf", "fast"})
        )

    def checked(*numbers: Number) -> Number:
        result = function(*numbers)
        if any(map(breaks, (*numbers, result))) or ("nneg" in flags and numbers[0] < 0):
            raise Poison(result)
        return result

    return checked


@lru_cache(maxsize=1024)
def function_of(operation: Operation) -> Function | None:
    """Returns None if the op is not modelled.

    The function may raise `Poison`, `Unspecified` or a stop.
    """
    is_rounded_otherwise = operation.flags & {
        "downward",
        "upward",
        "toward_zero",
        "to_nearest_away",
    }
    if is_rounded_otherwise or not all(map(is_number, (operation.type, operation.operand_type))):
        return None
    function = _without_promises(operation)
    if function and operation.flags & {"nnan", "ninf", "fast", "nneg"}:
        return _with_promises(function, operation.flags)
    return function
