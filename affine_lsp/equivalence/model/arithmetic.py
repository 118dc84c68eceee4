"""What scalar operations compute. Integers are signed, and None is a value that is not known."""

import math
import operator
import struct
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

from affine_lsp.equivalence.model.terms import Builtin, Operation
from affine_lsp.ir.op_table import MAXIMA, MINIMA
from affine_lsp.ir.types import Scalar, Type

Number = int | float
Function = Callable[..., Any]

SELECT, BITCAST = "arith.select", "arith.bitcast"
FLOAT_FORMATS = {"f16": "<e", "f32": "<f", "f64": "<d"}
_INDEX_BITS = 64
_ROUNDING_MODES = ("to_nearest_away", "downward", "upward", "toward_zero", "rounding")


def _divided(a: float, b: float) -> float:
    return a / b if b else a * math.copysign(math.inf, b)


def _truncated(a: int, b: int) -> int:
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def _extreme(choose: Function, keeps_nan: bool) -> Function:
    def extreme(a: float, b: float) -> float | None:
        if math.isnan(a) or math.isnan(b):
            return math.nan if keeps_nan else b if math.isnan(a) else a
        if a == b == 0 and not keeps_nan and repr(a) != repr(b):
            return None  # either zero may come out
        return float(choose(a, b, key=lambda x: (x, math.copysign(1, x))))

    return extreme


def _arith(names: str, *functions: Function) -> dict[str, Function]:
    return dict(zip((f"arith.{name}" for name in names.split()), functions, strict=True))


def _same(x: Number) -> Number:
    return x


_EXACT: dict[str, Function] = {
    **_arith("addf subf mulf divf", operator.add, operator.sub, operator.mul, _divided),
    **_arith("addi subi muli negf", operator.add, operator.sub, operator.mul, operator.neg),
    **_arith("andi ori xori", operator.and_, operator.or_, operator.xor),
    **_arith("divsi remsi", _truncated, lambda a, b: a - b * _truncated(a, b)),
    **_arith("floordivsi ceildivsi", operator.floordiv, lambda a, b: -(-a // b)),
    **_arith("maximumf minimumf", _extreme(max, True), _extreme(min, True)),
    **_arith("maxnumf minnumf", _extreme(max, False), _extreme(min, False)),
    **_arith("extf truncf extsi trunci index_cast", *[_same] * 5),
    **_arith("fptosi sitofp", int, lambda x: float(x) if abs(x) < 2**53 else None),
    **_arith("shli shrsi", operator.lshift, operator.rshift),
    **dict.fromkeys(MINIMA, min),
    **dict.fromkeys(MAXIMA, max),
    "math.absf": abs,
    "math.absi": abs,
    "math.copysign": math.copysign,
    "math.sqrt": lambda x: math.nan if x < 0 else math.sqrt(x),
    "math.floor": lambda x: math.copysign(math.floor(x), x),
    "math.ceil": lambda x: math.copysign(math.ceil(x), x),
    Builtin.MOD: lambda a, b: a % b if b > 0 else None,
    Builtin.FLOORDIV: lambda a, b: a // b if b > 0 else None,
    Builtin.CEILDIV: lambda a, b: -(-a // b) if b > 0 else None,
    SELECT: lambda condition, a, b: a if condition else b,
}
_ON_UNSIGNED: dict[str, Function] = {
    **_arith("divui remui shrui", operator.floordiv, operator.mod, operator.rshift),
    **_arith("maxui minui extui index_castui", max, min, _same, _same),
    **_arith("ceildivui uitofp", lambda a, b: -(-a // b), _EXACT["arith.sitofp"]),
}
# Libraries differ in the last digit of these.
_APPROXIMATE: dict[str, Function] = {
    **{
        f"math.{name}": getattr(math, name)
        for name in """acos asin atan atan2 cbrt cos cosh erf erfc exp exp2 expm1 log log10 log1p
        log2 sin sinh tan tanh""".split()
    },
    "math.powf": math.pow,
    "math.rsqrt": lambda x: 1 / math.sqrt(x),
    "math.fma": lambda a, b, c: a * b + c,
}
_ORDERS = {name: getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")}
_TOTAL = {f"arith.{name}" for name in "addf subf mulf divf addi subi muli cmpi cmpf".split()}
_SHIFTS = ("arith.shli", "arith.shrsi", "arith.shrui")


def bits_of(kind: Type | None) -> int:
    return (kind.bits or _INDEX_BITS) if isinstance(kind, Scalar) else _INDEX_BITS


def wrapped(value: int, bits: int) -> int:
    half = 1 << bits - 1
    return (value + half) % (2 * half) - half


def rounded(value: float, name: str) -> float:
    """To the nearest float of one of `FLOAT_FORMATS`."""
    layout = FLOAT_FORMATS[name]
    try:
        return float(struct.unpack(layout, struct.pack(layout, value))[0])
    except OverflowError:
        return math.copysign(math.inf, value)


def is_number(kind: Type | None) -> bool:
    """Whether values of this type can be computed with here."""
    if not isinstance(kind, Scalar):
        return False
    return kind.name in FLOAT_FORMATS or (kind.name[0] == "i" and kind.bits != 0)


def are_same(first: Number, second: Number) -> bool:
    """Two NaNs are the same, and the two zeros are not."""
    return repr(first) == repr(second)


def is_loose(operation: Operation) -> bool:
    """Whether its flags let a compiler round otherwise."""
    return any("fastmath" in attribute for attribute in operation.attributes)


def _comparison(operation: Operation) -> Function | None:
    predicate = operation.attributes[0] if operation.attributes else ""
    order, bits = _ORDERS.get(predicate[-2:]), bits_of(operation.operand_type)
    if order is None:
        return None
    if operation.name == "arith.cmpf":
        return lambda a, b: predicate[0] == "u" if a != a or b != b else order(a, b)
    return (lambda a, b: order(a % 2**bits, b % 2**bits)) if predicate[0] == "u" else order


def _bitcast(source: Type | None, target: Type | None) -> Function | None:
    formats = FLOAT_FORMATS | {"i16": "<h", "i32": "<i", "i64": "<q"}
    old, new = (formats.get(k.name) if isinstance(k, Scalar) else None for k in (source, target))
    if not old or not new or bits_of(source) != bits_of(target):
        return None
    return lambda x: struct.unpack(new, struct.pack(old, x))[0] if x == x else None


def _unrounded(operation: Operation, is_exact: bool) -> Function | None:
    name, bits = operation.name, bits_of(operation.operand_type or operation.type)
    if name in ("arith.cmpi", "arith.cmpf"):
        return _comparison(operation)
    if name == BITCAST:
        return _bitcast(operation.operand_type, operation.type)
    if name in _ON_UNSIGNED:
        return lambda *values: _ON_UNSIGNED[name](*(value % 2**bits for value in values))
    return _EXACT.get(name) or (None if is_exact else _APPROXIMATE.get(name))


def _may_give_poison(operation: Operation) -> Callable[[Sequence[Any], Any], bool] | None:
    """A test of operands and the unrounded result, which may also hold for some sound ones."""
    bits, flags = bits_of(operation.type), " ".join(operation.attributes)
    if "nnan" in flags or "ninf" in flags or "<fast>" in flags:
        return lambda values, result: not all(map(math.isfinite, (*values, result)))
    if "nuw" in flags or "nneg" in flags:
        return lambda values, result: min(*values, result) < 0 or result != wrapped(result, bits)
    if "exact" in flags:
        return lambda values, result: True
    if "nsw" in flags or operation.name in ("arith.fptosi", "arith.divsi"):
        return lambda values, result: bool(result != wrapped(result, bits))
    return None


def _narrowed(compute: Function, kind: Scalar) -> Function:
    """For a function that gives a number for any two."""
    if kind.is_float:
        return compute if kind.bits == 64 else lambda a, b: rounded(compute(a, b), kind.name)
    half = 1 << bits_of(kind) - 1
    return lambda a, b: (compute(a, b) + half) % (2 * half) - half


@lru_cache(maxsize=1024)
def function_of(operation: Operation, is_exact: bool) -> Callable[..., Number | None] | None:
    """With `is_exact`, only a function whose result is the same on every machine."""
    kind, compute = operation.type, _unrounded(operation, is_exact)
    if compute is None or not isinstance(kind, Scalar) or not is_number(kind):
        return None
    if any(mode in attribute for mode in _ROUNDING_MODES for attribute in operation.attributes):
        return None
    bits, is_float, is_poison = bits_of(kind), kind.is_float, _may_give_poison(operation)
    is_shift = operation.name in _SHIFTS
    if operation.name in _TOTAL and not is_poison:  # Long runs spend most of their time in these.
        return _narrowed(compute, kind)

    def function(*values: Number) -> Number | None:
        try:
            result = None if is_shift and not 0 <= values[1] < bits else compute(*values)
        except (ArithmeticError, ValueError, struct.error):
            return None
        if result is None or (is_poison and is_poison(values, result)):
            return None
        if is_float:
            return result if bits == 64 else rounded(result, kind.name)
        return wrapped(int(result), bits)

    return function
