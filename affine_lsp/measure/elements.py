"""Knows how the elements of each type lie in memory, and makes up values for them."""

import re
import sys
from dataclasses import dataclass
from enum import Enum, auto
from math import prod
from random import Random

from affine_lsp.ir.types import INDEX_BITS, Opaque, Scalar, Type, Vector
from affine_lsp.measure.errors import BenchError

PALETTE_SIZE = 251  # A prime, so that no stride of a kernel meets the same values again and again.
_MAX_BITS = 1024
_EXPONENT_BITS = {"f16": 5, "bf16": 8, "f32": 8, "f64": 11, "f80": 15, "f128": 15}
_SMALL_FLOAT = re.compile(r"f\dE(\d)M\d\w*")
_COMPLEX = re.compile(r"complex<\s*(\w+)\s*>")


class Role(Enum):
    """Says what a value is used for, which decides its range."""

    DATA = auto()  # Floats lie between 0.5 and 2, and integers between 1 and 100.
    WEIGHT = auto()  # Floats lie near 0 and have both signs, so that deep models stay finite.
    SUBSCRIPT = auto()  # The integers may index a buffer, and so are 0 or 1.


@dataclass(frozen=True)
class Format:
    """An element is a few rows of numbers. A scalar is one row of one."""

    bits: int  # One number has this many bits.
    exponent_bits: int  # It is 0 for an integer.
    lanes: int = 1
    rows: int = 1

    @property
    def number_bytes(self) -> int:
        size = (self.bits + 7) // 8
        return _power_of_two(size) if size <= 16 else -(-size // 16) * 16

    @property
    def padded_lanes(self) -> int:
        return _power_of_two(self.lanes)

    @property
    def element_bytes(self) -> int:
        return self.number_bytes * self.padded_lanes * self.rows

    @property
    def fraction_bits(self) -> int:
        return self.bits - 1 - self.exponent_bits

    def encoded(self, number: int) -> bytes:
        return (number % (1 << self.bits)).to_bytes(self.number_bytes, sys.byteorder)

    def float_bits(self, exponent: int, fraction: int = 0, is_negative: bool = False) -> int:
        """Returns the bits of a normal float. The exponent is clamped to what the type has."""
        bias = 2 ** (self.exponent_bits - 1) - 1
        field = min(max(exponent + bias, 1), 2**self.exponent_bits - 2)
        if self.bits == 80:  # This format stores the leading 1.
            fraction |= 1 << (self.fraction_bits - 1)
        return is_negative << (self.bits - 1) | field << self.fraction_bits | fraction


def _power_of_two(least: int) -> int:
    return 1 << (least - 1).bit_length()


def _of_scalar(name: str) -> tuple[int, int] | None:
    kind = Scalar(name, name)
    if not kind.is_float:
        bits = INDEX_BITS if name == "index" else kind.bits
        return (bits, 0) if bits and bits <= _MAX_BITS else None
    small = _SMALL_FLOAT.fullmatch(name)
    exponent_bits = int(small[1]) if small else _EXPONENT_BITS.get(name)
    if not (kind.bits and exponent_bits):
        return None
    return (kind.bits, exponent_bits) if exponent_bits < kind.bits else (kind.bits, 0)


def format_of(kind: Type) -> Format:
    """Raises `BenchError` for a type that no values can be made up for."""
    if isinstance(kind, Scalar) and (found := _of_scalar(kind.name)):
        return Format(*found)
    if isinstance(kind, Vector) and isinstance(kind.element, Scalar):
        number, shape = format_of(kind.element), kind.shape or (1,)
        if number.bits == 8 * number.number_bytes:  # Narrower lanes would be packed.
            return Format(number.bits, number.exponent_bits, shape[-1], prod(shape[:-1]))
    part = _COMPLEX.fullmatch(kind.key) if isinstance(kind, Opaque) else None
    if part and (found := _of_scalar(part[1])):
        return Format(*found, lanes=2)
    advice = ": bufferize the function first" if kind.text.startswith("tensor") else ""
    raise BenchError(f"no values can be made up for the type `{kind.text}`{advice}")


def palette(form: Format, role: Role, seed: str, has_signs: bool) -> list[int]:
    """Returns the bits of the values that a buffer is filled from.

    Floats use all bits of the fraction, so that another order of additions gives other results.
    """
    random = Random(seed)

    def number() -> int:
        is_negative = random.random() < 0.5 and (has_signs or role is Role.WEIGHT)
        if form.exponent_bits:
            exponent = random.choice((-7, -6, -5) if role is Role.WEIGHT else (-1, 0))
            return form.float_bits(exponent, random.getrandbits(form.fraction_bits), is_negative)
        if role is Role.SUBSCRIPT or form.bits == 1:
            return random.getrandbits(1)
        size = random.randint(1, min(100, 2 ** (form.bits - 1) - 1))
        return -size if is_negative else size

    return [number() for _ in range(PALETTE_SIZE)]
