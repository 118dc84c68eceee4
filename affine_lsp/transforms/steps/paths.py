"""Users name a loop by its line, or by a path of names such as `@gemm/%i:2/%k`."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from affine_lsp.syntax.lexemes import SYMBOL, VALUE

WHOLE_FILE = "."
_PART = rf"({SYMBOL}|{VALUE})(?::([1-9][0-9]{{0,8}}))?"
LOOP_NAME = rf"[0-9]{{1,10}}|\.|{_PART}(?:/{_PART})*"  # A pattern for a line or a path.


class Part(NamedTuple):
    """Holds one name in a path. Among siblings that share the name, `ordinal` counts from 1."""

    name: str
    ordinal: int = 1

    def __str__(self) -> str:
        return self.name if self.ordinal == 1 else f"{self.name}:{self.ordinal}"


@dataclass(frozen=True, slots=True)
class LoopPath:
    """A path names a function, and then one loop inside the other.

    With no parts, it is the whole file.
    """

    parts: tuple[Part, ...]

    def __str__(self) -> str:
        return "/".join(map(str, self.parts)) or WHOLE_FILE


LoopName = int | LoopPath  # An integer is a line, from 1.


def parse_loop_name(text: str) -> LoopName:
    """Raises ValueError with a message for users."""
    text = text.strip()
    if text.isascii() and text.isdigit() and len(text) <= 10:
        return int(text)
    parts = [Part(found[1], int(found[2] or 1)) for found in re.finditer(_PART, text)]
    has_late_function = any(part.name.startswith("@") for part in parts[1:])
    if not re.fullmatch(LOOP_NAME, text) or has_late_function:
        raise ValueError(f"{text!r} is neither a line nor a path such as @gemm/%i/%k")
    return LoopPath(tuple(parts))
