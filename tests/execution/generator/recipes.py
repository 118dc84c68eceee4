"""A recipe holds every choice behind a program, so a simpler recipe gives a simpler program."""

import random
from collections.abc import Sequence
from itertools import islice
from typing import TypeVar

from hypothesis import strategies as st

# The first row chooses the file's style; each further row chooses one step of the kernel.
Recipe = tuple[bytes, ...]
ROW_BYTES = 192

Option = TypeVar("Option")


class Dice:
    """Reads choices from a row. Zero, which is all that a spent row gives, is the plainest."""

    def __init__(self, row: bytes):
        self._remaining = iter(row)

    def below(self, limit: int) -> int:
        number = next(self._remaining, 0)
        if limit > 64:  # One byte would favour the first options.
            number += 256 * next(self._remaining, 0)
        return number % limit

    def take(self, count: int) -> bytes:
        return bytes(islice(self._remaining, count))

    def chance(self, probability: float) -> bool:
        return next(self._remaining, 0) >= 256 * (1 - probability)

    def pick(self, options: Sequence[Option]) -> Option:
        return options[self.below(len(options))]

    def weighted(self, weights: dict[Option, int]) -> Option:
        return self.pick([option for option, weight in weights.items() for _ in range(weight)])


def recipe_from_seed(seed: int) -> Recipe:
    source = random.Random(seed)
    return tuple(source.randbytes(ROW_BYTES) for _ in range(1 + source.choice((1, 2, 2, 3, 3))))


def recipes() -> st.SearchStrategy[Recipe]:
    row = st.binary(min_size=ROW_BYTES, max_size=ROW_BYTES)
    return st.lists(row, min_size=2, max_size=4).map(tuple)
