"""Picks names for new values."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from affine_lsp.ir.ops import Scope


@dataclass(frozen=True, eq=False)
class NewValue:
    """Describes a value that only the edited text will have. It can be a variable of an `Expr`."""

    spelling: str
    is_symbol: bool = False


@dataclass
class TakenNames:
    """Holds the names that have been handed out, and for each stem the next number to try."""

    names: set[str] = field(default_factory=set)
    _next_number: dict[str, int] = field(default_factory=dict)

    def __contains__(self, name: object) -> bool:
        return name in self.names

    def copy(self) -> "TakenNames":
        return TakenNames(set(self.names), dict(self._next_number))

    def take(self, wish: str, is_unavailable: Callable[[str], bool]) -> str:
        """Takes `wish` if it is free, or else a name that recalls it, such as `%x_2` for `%x`."""
        name = wish
        stem = f"%v{wish[1:]}" if wish[1:].isdigit() else re.sub(r"(?<=[^%])_\d+$", "", wish)
        while name in self.names or is_unavailable(name):
            number = self._next_number.get(stem, 0)
            self._next_number[stem] = number + 1
            name = f"{stem}_{number}" if number else stem
        self.names.add(name)
        return name


class Namer:
    """Hands out names that the function does not mention, each once."""

    def __init__(self, scope: Scope, taken: TakenNames | None = None) -> None:
        self._scope = scope
        self.taken = taken or TakenNames()

    def _is_mentioned(self, name: str) -> bool:
        return name in self._scope.arguments or bool(self._scope.body.mentioning(name))

    def fresh(self, wish: str) -> str:
        return self.taken.take(wish, self._is_mentioned)


def derived_name(name: str, suffix: str) -> str:
    """Returns `%tmp_tile` for `%tmp`. A number cannot take a suffix, so `%0` gives `%tile`."""
    return f"%{suffix}" if name[1:].isdigit() else f"{name}_{suffix}"


def counter_name(name: str, roles: Sequence[str]) -> str:
    """Returns the name for a variable that steps have derived from a loop's, such as `%i_tile`.

    An unrolled loop still counts the same values, and so keeps its name.
    """
    suffixes = [role for role in roles if role != "unrolled"]
    stem = f"%v{name[1:]}" if suffixes and name[1:].isdigit() else name
    return "_".join([stem, *suffixes])
