"""Picks names for new values."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import count

from affine_lsp.ir.ops import Scope


@dataclass(frozen=True, eq=False)
class NewValue:
    """A value that only the edited text will have. It can be a variable of an `Expr`."""

    spelling: str
    is_symbol: bool = False


def unused_name(wish: str, is_taken: Callable[[str], bool]) -> str:
    """`wish` if it is free, or else a name that recalls it."""
    if not is_taken(wish):
        return wish
    stem = f"%v{wish[1:]}" if wish[1:].isdigit() else re.sub(r"(?<=[^%])_\d+$", "", wish)
    candidates = (f"{stem}_{n}" if n else stem for n in count(stem == wish))
    return next(name for name in candidates if not is_taken(name))


class Namer:
    """Hands out names that the function does not mention, each once."""

    def __init__(self, scope: Scope) -> None:
        self._body = scope.body
        self._arguments = scope.arguments
        self.given: set[str] = set()

    def __contains__(self, name: object) -> bool:
        if name in self.given or name in self._arguments:
            return True
        return isinstance(name, str) and bool(self._body.mentioning(name))

    def fresh(self, wish: str) -> str:
        name = unused_name(wish, self.__contains__)
        self.given.add(name)
        return name


def derived_name(name: str, suffix: str) -> str:
    """`%tmp_tile` from `%tmp`; a number cannot take a suffix, so `%0` gives `%tile`."""
    return f"%{suffix}" if name[1:].isdigit() else f"{name}_{suffix}"


def counter_name(name: str, roles: Sequence[str]) -> str:
    """Returns the name for a variable that steps have derived from a loop's, such as `%i_tile`.

    An unrolled loop still counts the same values, and so keeps its name.
    """
    suffixes = [role for role in roles if role != "unrolled"]
    stem = f"%v{name[1:]}" if suffixes and name[1:].isdigit() else name
    return "_".join([stem, *suffixes])
