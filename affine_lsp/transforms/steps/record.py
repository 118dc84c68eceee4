"""Holds the record that describes a kind of step, and a step as that kind with its argument."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

from affine_lsp.ir.affine import Expr
from affine_lsp.polyhedral.schedule import Schedule
from affine_lsp.polyhedral.scop import Loop, Scop

Argument = TypeVar("Argument")

# Gives the names of some loops as a phrase, such as "%i, %j and %k".
Names = Callable[[Sequence[Loop]], str]

_MAX_NUMBER = 2**31 - 1
_NUMBERS = re.compile(r"-?\d+(\s*,\s*-?\d+)*", re.ASCII)


@dataclass(frozen=True)
class ArgumentType(Generic[Argument]):
    """Says what may follow the `=` of a step."""

    description: str  # It completes the sentence "`tile` takes …".
    parse: Callable[[str | None], Argument]  # It gets None with no `=`, and may raise ValueError.
    show: Callable[[Argument], str] = str  # It returns "" where the step needs no `=`.


class Example(NamedTuple):
    """Describes a nest before and after a step on its first loop. The tests run it."""

    step: str
    before: str
    after: str


class Suggestion(NamedTuple):
    """Describes an argument that an editor offers. Those of a lower rank come first in its menu."""

    rank: int
    argument: Any = None


@dataclass(frozen=True, eq=False)
class StepKind(Generic[Argument]):
    """Holds all that the product knows about one kind of step. Calling it makes a `Step`."""

    name: str
    summary: str  # Its row in the manual.
    takes: ArgumentType[Argument]
    example: Example
    # Returns the schedule that takes the loop's place, or raises `NotApplicable`. It proves and
    # prints nothing. A step that needs more than the scop of one nest has none.
    rewrite: Callable[[Scop, Loop, Argument], Schedule] | None = None
    # Returns the argument with its expressions over value names turned into those of the scop.
    bind: Callable[[Argument, Callable[[Expr], Expr]], Argument] | None = None
    title: Callable[[Scop, Loop, Argument, Names], str] | None = None
    # Returns what the step does, in a clause such as "splits the body of %i".
    effect: Callable[[Scop, Loop, Argument, Names], str] | None = None
    # Returns what an editor asks for, if the user may choose another argument.
    prompt: Callable[[Scop, Loop, Argument, Names], str | None] | None = None
    suggest: Callable[[Scop, Loop], Iterable[Suggestion]] | None = None

    def __call__(self, argument: Argument) -> Step:
        return Step(self, argument)


@dataclass(frozen=True, slots=True)
class Step:
    """Holds one step, such as `tile=32,32`, without the loop that it is for."""

    kind: StepKind[Any]
    argument: Any

    def __str__(self) -> str:
        value = self.kind.takes.show(self.argument)
        return f"{self.kind.name}={value}" if value else self.kind.name

    def title(self, scop: Scop, loop: Loop, names: Names) -> str:
        if self.kind.title is None:
            return f"{self.kind.name.capitalize()} {names([loop])}"
        return self.kind.title(scop, loop, self.argument, names)

    def effect(self, scop: Scop, loop: Loop, names: Names) -> str:
        if self.kind.effect is None:
            return self.title(scop, loop, names)
        return self.kind.effect(scop, loop, self.argument, names)

    def prompt(self, scop: Scop, loop: Loop, names: Names) -> str | None:
        return self.kind.prompt(scop, loop, self.argument, names) if self.kind.prompt else None


class NumberTooLarge(ValueError):
    """A step's argument is well formed, but no loop could use it."""


def parse_numbers(text: str | None) -> tuple[int, ...]:
    """Reads integers that commas separate. Raises ValueError."""
    if text is None or not _NUMBERS.fullmatch(text):
        raise ValueError
    numbers = tuple(map(int, text.split(",")))
    if any(abs(number) > _MAX_NUMBER for number in numbers):
        raise NumberTooLarge(f"no number past {_MAX_NUMBER:,}")
    return numbers


def show_numbers(numbers: Sequence[int]) -> str:
    return ",".join(map(str, numbers))


def one_number(description: str, is_allowed: Callable[[int], bool]) -> ArgumentType[int]:
    """Returns the type of an argument that is a single integer."""

    def parse(text: str | None) -> int:
        (number,) = parse_numbers(text)
        if not is_allowed(number):
            raise ValueError
        return number

    return ArgumentType(description, parse)


def _parse_nothing(text: str | None) -> None:
    if text is not None:
        raise ValueError


NO_VALUE = ArgumentType("no value", _parse_nothing, lambda _: "")
