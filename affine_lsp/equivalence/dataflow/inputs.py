"""The inputs of one run: some are given, and the others are made up from a seed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any
from zlib import crc32

from affine_lsp.equivalence.model.arithmetic import (
    Number,
    bits_of,
    is_number,
    rounded,
    wrapped,
)
from affine_lsp.ir.types import INDEX, Scalar, Type

Value = Number | None  # None where it is not known
_DIAGONAL = 64  # keeps factorizations of a matrix away from NaN


@dataclass(frozen=True)
class Instance:
    """The inputs of one run. What it does not give is made up from the seed."""

    parameters: Mapping[str, int] = field(default_factory=dict)
    arguments: Mapping[str, int] = field(default_factory=dict)  # integers, by their keys
    seed: int | None = None  # with None, all other inputs are unknown
    is_tame: bool = True  # floats are positive, and integers small
    has_zero_divisor: bool = False  # so some parameters are made up, and no output counts

    def made_up(self, name: str, cell: Sequence[Any], kind: Type | None) -> Value:
        if self.seed is None or not isinstance(kind, Scalar) or not is_number(kind):
            return None
        noise = crc32(repr((self.seed, name, *cell)).encode(errors="replace")) ** 2 % 1_000_003
        if not kind.is_float:
            is_small = self.is_tame or kind == INDEX
            return wrapped(noise % 4 if is_small else noise % 2001 - 1000, bits_of(kind))
        value = noise / 500_000 + (0.25 if self.is_tame else -1)
        is_diagonal = self.is_tame and len(cell) == 2 and cell[0] == cell[1]
        return rounded(value + _DIAGONAL * is_diagonal, kind.name)
