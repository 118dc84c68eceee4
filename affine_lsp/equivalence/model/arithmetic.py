"""Computes scalar operations exactly, for folding constants. None is a value that is not known.

Only operations whose results are the same on every machine are here. Integers are signed.
"""

import math
import operator
import struct
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

from affine_lsp.equivalence.model.terms import SELECT, Apply, Builtin, Operation, Term, subterms
from affine_lsp.ir.op_table import COMMUTATIVE
from affine_lsp.ir.types import INDEX_BITS, Scalar, Type

Number = int | float
Function = Callable[..., Any]

FLOAT_FORMATS = {"f16": "<e", "f32": "<f", "f64": "<d"}
_ASSOCIATIVE = frozenset(
    f"arith.{name}"
    for name in "addi muli andi ori xori minsi maxsi minui maxui minimumf maximumf".split()
)
_SYMMETRIC = ("eq", "ne", "oeq", "one", "ueq", "une", "ord", "uno")


def _divided(a: float, b: float) -> float:
    return a / b if b else a * math.copysign(math.inf, b)


def _truncated(a: int, b: int) -> int:
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def _extreme(choose: Function, keeps_nan: bool) -> Function:
    def extreme(a: float, b: float) -> float | None:
        if math.isnan(a) or math.isnan(b):
            return math.nan if keeps_nan else b if math.isnan(a) else a
        if a == b == 0 and not keeps_nan and repr(a) != repr(b):
            return None  # Either zero may come out.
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
    **_arith("minsi maxsi", min, max),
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
_ORDERS = {name: getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")}
_MUST_FIT = ("arith.fptosi", "arith.divsi", "arith.floordivsi", "arith.ceildivsi")
_SHIFTS = ("arith.shli", "arith.shrsi", "arith.shrui")
_MAY_GIVE_POISON = (Builtin.UNDEFINED, *_SHIFTS, "arith.fptosi", "arith.fptoui")


def bits_of(kind: Type | None) -> int:
    return (kind.bits or INDEX_BITS) if isinstance(kind, Scalar) else INDEX_BITS


def wrapped(value: int, bits: int) -> int:
    half = 1 << bits - 1
    return (value + half) % (2 * half) - half


def rounded(value: float, name: str) -> float:
    """Rounds to the nearest float of one of `FLOAT_FORMATS`."""
    layout = FLOAT_FORMATS[name]
    try:
        return float(struct.unpack(layout, struct.pack(layout, value))[0])
    except OverflowError:
        return math.copysign(math.inf, value)


def is_integer(kind: Type | None) -> bool:
    """Tells whether it is `index` or a signless integer, on which `arith` computes."""
    return isinstance(kind, Scalar) and kind.name[0] == "i" and kind.bits != 0


def is_associative(operation: Operation) -> bool:
    """Tells whether operands can be grouped and ordered in any way, with the same bits."""
    return operation.name in _ASSOCIATIVE and not operation.flags


def is_commutative(operation: Operation) -> bool:
    if operation.name in ("arith.cmpi", "arith.cmpf"):
        return operation.attributes[0] in _SYMMETRIC
    return operation.name in COMMUTATIVE


def are_same(first: Number, second: Number | None) -> bool:
    """Two NaNs are the same, and the two zeros are not."""
    return repr(first) == repr(second)


def may_be_poison(term: Term) -> bool:
    """Looks at the term's own operations, and not at what it reads."""
    operations = (each.operation for each in subterms([term]) if isinstance(each, Apply))
    return any(each.flags or each.name in _MAY_GIVE_POISON for each in operations)


def _comparison(operation: Operation) -> Function | None:
    predicate = operation.attributes[0] if operation.attributes else ""
    order, bits = _ORDERS.get(predicate[-2:]), bits_of(operation.operand_type)
    if predicate in ("ord", "uno"):
        return lambda a, b: (a != a or b != b) == (predicate == "uno")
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


def _unrounded(operation: Operation) -> Function | None:
    name, bits = operation.name, bits_of(operation.operand_type or operation.type)
    if name in ("arith.cmpi", "arith.cmpf"):
        return _comparison(operation)
    if name == "arith.bitcast":
        return _bitcast(operation.operand_type, operation.type)
    if name in _ON_UNSIGNED:
        return lambda *values: _ON_UNSIGNED[name](*(value % 2**bits for value in values))
    return _EXACT.get(name)


def _breaks_promise(operation: Operation, values: Sequence[Any], result: Any) -> bool:
    """Tests the operands and the unrounded result. It may also hold for some sound ones."""
    flags = dict(operation.flags)
    if "exact" in flags:
        return True
    if "fastmath" in flags:
        return not all(map(math.isfinite, (*values, result)))
    if ("nneg" in flags or "nuw" in flags.get("overflow", "")) and min(*values, result) < 0:
        return True
    must_fit = "overflow" in flags or operation.name in _MUST_FIT
    return must_fit and bool(result != wrapped(result, bits_of(operation.type)))


@lru_cache(maxsize=1024)
def exact_function(operation: Operation) -> Callable[..., Number | None] | None:
    kind, compute = operation.type, _unrounded(operation)
    if compute is None or not isinstance(kind, Scalar):
        return None
    if not is_integer(kind) and kind.name not in FLOAT_FORMATS:
        return None
    if dict(operation.flags).get("rounding", "to_nearest_even") != "to_nearest_even":
        return None
    bits = bits_of(kind)

    def function(*values: Number) -> Number | None:
        if operation.name in _SHIFTS and not 0 <= values[1] < bits:
            return None
        try:
            result = compute(*values)
        except (ArithmeticError, ValueError, struct.error):
            return None
        if result is None or result != result or _breaks_promise(operation, values, result):
            return None
        return rounded(result, kind.name) if kind.is_float else wrapped(int(result), bits)

    return function
