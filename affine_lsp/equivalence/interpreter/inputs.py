"""Holds the inputs of one run. Sizes are given, and data is made up from a seed."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any
from zlib import crc32

from affine_lsp.equivalence.interpreter.numbers import bits_of, is_number, rounder, wrapped
from affine_lsp.equivalence.interpreter.values import UNKNOWN, Datum
from affine_lsp.ir.types import INDEX, Scalar, Type

DIAGONAL = 64  # A tame matrix has this much more on its diagonal, so it can be factorized.
_STRAY_SUBSCRIPTS = (-1, 1000) * 3  # Only some draws have these, since few functions allow them.
_MASK = 0xFFFFFFFF
_SPECIAL_FLOATS = (0.0, -0.0, math.nan, math.inf, -math.inf, 1.0, -1.0, 0.5)


class Style(Enum):
    WILD = auto()  # Floats are between -1 and 1, and integers within a thousand of 0.
    TAME = auto()  # Floats are positive, and integers from 0 to 3.
    BINARY = auto()  # Integers are 0 or 1, so that they are subscripts of any table.
    SPECIAL = auto()  # Many numbers are zeros, NaNs, infinities or the ends of their range.
    HUGE = auto()  # So are indices, on which arithmetic then wraps around.


WITH_ENDS = (Style.SPECIAL, Style.HUGE)


def noise(salt: int, address: Any) -> Any:
    """Returns a hash of 32 bits, of an integer or of each in an array of 64-bit integers."""
    mixed = (address * 0x2C1B3C6D + salt) & _MASK
    for factor in (0x297A2D39, 0x45D9F3B5):
        mixed = (mixed ^ mixed >> 15) * factor & _MASK
    return mixed ^ mixed >> 15


def float_from(hashed: Any, style: Style) -> Any:
    return hashed % 1_000_003 / 500_000 + (0.25 if style is Style.TAME else -1)


def integer_from(hashed: Any, style: Style, kind: Scalar) -> Any:
    if style is Style.BINARY:
        return hashed % 2
    return hashed % 4 if style is Style.TAME or kind == INDEX else hashed % 2001 - 1000


@dataclass(frozen=True)
class Inputs:
    """`sizes` has `a3` for the integer argument 3, and `a0_1` for axis 1 of argument 0."""

    sizes: Mapping[str, int] = field(default_factory=dict)
    seed: int = 0
    style: Style = Style.WILD
    shared: tuple[int, int] | None = None  # These two arguments are one memref.
    is_padded: bool = False  # Strides and offsets that are `?` leave gaps.
    callees_write: bool = False  # An outside function overwrites all that it can see.
    may_overflow: bool = False  # An integer of any size may become an index.

    def salt(self, name: str) -> int:
        return crc32(f"{self.seed} {name}".encode(errors="replace"))

    def number(self, kind: Type, salt: int, address: int = 0, row: int = 0) -> Datum:
        """Returns what a cell holds on entry. `row` is the length of a matrix's rows."""
        if not isinstance(kind, Scalar) or not is_number(kind):
            return UNKNOWN
        hashed = noise(salt, address)
        special = hashed >> 8 & 15 if self.style in WITH_ENDS else len(_SPECIAL_FLOATS)
        if not kind.is_float:
            half = 1 << bits_of(kind) - 1
            ends: tuple[int, ...] = (0, 1, -1, half - 1, half, half + 1)
            if kind == INDEX and self.style is not Style.HUGE:
                ends = _STRAY_SUBSCRIPTS if salt % 2 else ()
            number = (
                ends[special] if special < len(ends) else integer_from(hashed, self.style, kind)
            )
            return wrapped(number, bits_of(kind))
        if special < len(_SPECIAL_FLOATS):
            return _SPECIAL_FLOATS[special]
        is_diagonal = self.style is Style.TAME and row and address // row == address % row
        return rounder(kind.name)(float_from(hashed, self.style) + DIAGONAL * bool(is_diagonal))
