"""Describes the formats of integers and floats: widths, rounding and bits."""

import math
import struct
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from affine_lsp.equivalence.interpreter.values import Number
from affine_lsp.ir.types import INDEX_BITS, Scalar, Type

_MAX_BITS = 4096


@dataclass(frozen=True, slots=True)
class FloatFormat:
    digits: int  # The bits of the significand, with the leading one.
    max_exponent: int
    code: str  # `struct` holds the format by this code, or else its upper half.

    @property
    def epsilon(self) -> float:
        return 2.0 ** (1 - self.digits)


FLOATS = {
    "f16": FloatFormat(11, 15, "<e"),
    "bf16": FloatFormat(8, 127, "<f"),
    "f32": FloatFormat(24, 127, "<f"),
    "f64": FloatFormat(53, 1023, "<d"),
}


def is_number(kind: Type | None) -> bool:
    """Tells whether a run computes with values of this type."""
    if not isinstance(kind, Scalar):
        return False
    is_integer = kind.name.lstrip("su").startswith("i") and 0 < bits_of(kind) <= _MAX_BITS
    return is_integer or kind.name in FLOATS


def bits_of(kind: Scalar) -> int:
    return INDEX_BITS if kind.bits is None else kind.bits


def wrapped(number: int, bits: int) -> int:
    half = 1 << bits - 1
    return (number + half) % (2 * half) - half


def nearest(number: Number, form: FloatFormat) -> float:
    """Rounds once, with ties to even. An integer may have more digits than a Python float."""
    if number == 0 or (isinstance(number, float) and not math.isfinite(number)):
        return float(number)
    sign = -1.0 if number < 0 else 1.0
    top, bottom = abs(number).as_integer_ratio()
    exponent = max(top.bit_length() - bottom.bit_length(), 1 - form.max_exponent)
    last_digit = exponent + 1 - form.digits
    top, bottom = top << max(-last_digit, 0), bottom << max(last_digit, 0)
    units, rest = divmod(top, bottom)
    units += 2 * rest > bottom or (2 * rest == bottom and units % 2 == 1)
    if units.bit_length() + last_digit > form.max_exponent + 1:
        return sign * math.inf
    return sign * math.ldexp(units, last_digit)


@cache
def rounder(name: str) -> Callable[[float], float]:
    """Gives the function that rounds a Python float to the format of this name."""
    form = FLOATS[name]
    if name == "f64":
        return float
    if name == "bf16":
        return lambda number: nearest(number, form)
    layout = struct.Struct(form.code)
    pack, unpack = layout.pack, layout.unpack

    def rounded(number: float) -> float:
        try:
            return unpack(pack(number))[0]  # type: ignore[no-any-return]
        except OverflowError:
            return math.copysign(math.inf, number)

    return rounded


def to_bits(number: Number, kind: Scalar) -> int | None:
    """Returns None for a NaN, whose sign and payload depend on the machine."""
    if not kind.is_float:
        return int(number) % (1 << bits_of(kind))
    if math.isnan(number):
        return None
    data = struct.pack(FLOATS[kind.name].code, number)
    return int.from_bytes(data, "little") >> 8 * len(data) - bits_of(kind)


def from_bits(bits: int, kind: Scalar) -> Number:
    if not kind.is_float:
        return wrapped(bits, bits_of(kind))
    code = FLOATS[kind.name].code
    size = struct.calcsize(code)
    data = (bits << 8 * size - bits_of(kind)).to_bytes(size, "little")
    return float(struct.unpack(code, data)[0])


def are_same(first: Number, second: Number) -> bool:
    """Two NaNs are the same, and the two zeros are not."""
    if first != second:
        return first != first and second != second
    return first != 0 or math.copysign(1, first) == math.copysign(1, second)


def stand_in(kind: Scalar) -> Number:
    """Returns the number that a lenient run uses where a value is undefined."""
    return 85.0 if kind.is_float else wrapped(0x55, bits_of(kind))
