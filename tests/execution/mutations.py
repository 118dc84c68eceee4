"""Small faults put into a program that mlir-opt has printed, as a broken pass would make them."""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise
from random import Random

Lines = list[str]
_NAME = re.compile(r"%\w+")


def _with_line(lines: Lines, number: int, found: re.Match[str], text: str) -> Lines:
    line = lines[number][: found.start()] + text + lines[number][found.end() :]
    return [*lines[:number], line, *lines[number + 1 :]]


def _subscripts(lines: Lines) -> Iterator[Lines]:
    for number, line in enumerate(lines):
        if "affine." in line and (found := re.search(r"(?<=\[)[^]]+(?=\] :)", line)):
            parts = found[0].split(", ")
            changed = [parts[::-1], [*parts[:-1], "0"], [*parts[:-1], f"({parts[-1]}) floordiv 2"]]
            changed.append([f"{parts[0]} + 1", *parts[1:]])
            yield from (_with_line(lines, number, found, ", ".join(each)) for each in changed)


def _bounds(lines: Lines) -> Iterator[Lines]:
    for number, line in enumerate(lines):
        if "affine.for" in line:
            for found in re.finditer(r"(?<== )\d+|(?<= to )\d+|(?<=[+-] )\d+", line):
                for change in (-1, 1):
                    yield _with_line(lines, number, found, str(abs(int(found[0]) + change)))


def _operands(lines: Lines) -> Iterator[Lines]:
    """Each takes another value of the same type, from the few lines above."""
    for number, line in enumerate(lines):
        if used := re.search(r"= arith\.\w+ (%.*) : (\w+)$", line):
            above = "\n".join(lines[max(number - 4, 0) : number])
            others = re.findall(rf"(%\w+) = .*{used[2]}>?$", above, re.MULTILINE)
            for found in _NAME.finditer(line, *used.span(1)):
                yield from (_with_line(lines, number, found, other) for other in others)


def _swaps(lines: Lines) -> Iterator[Lines]:
    """A store changes places with the op after it."""
    for number, (first, second) in enumerate(pairwise(lines)):
        if ".store" in first and re.search(r"\.(load|store|call) ", second):
            yield [*lines[:number], second, first, *lines[number + 2 :]]


KINDS: dict[str, Callable[[Lines], Iterator[Lines]]] = {
    "subscript": _subscripts,
    "bound": _bounds,
    "operand": _operands,
    "swap": _swaps,
}


def mutants_of(text: str, random: Random) -> Iterator[tuple[str, str]]:
    """One of each kind that the program has a place for, with the kind's name."""
    lines = text.split("\n")
    for kind, mutate in KINDS.items():
        if choices := [each for each in mutate(lines) if each != lines]:
            yield kind, "\n".join(random.choice(choices))
