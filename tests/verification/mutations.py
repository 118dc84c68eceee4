"""Small faults put into a program that mlir-opt has printed, as a pass or a person might."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from random import Random

Lines = list[str]
Edit = tuple[
    int, Lines
]  # The number of the first line that changes, from 0, and all the new lines.

_NAME = re.compile(r"%\w+")
_RELATIVES = [
    group.split()
    for group in """addf subf mulf; divf mulf; maximumf minimumf maxnumf; addi subi muli;
    andi ori xori; divsi divui floordivsi; remsi remui; shrsi shrui; maxsi minsi maxui; extsi extui;
    sitofp uitofp; exp tanh; sqrt absf; slt sle ult sgt; sge sgt; eq ne; olt ole ogt; ugt uge;
    floordiv ceildiv mod; min max; true false; add mul""".split(";")
]


@dataclass(frozen=True)
class Mutant:
    kind: str
    text: str
    line: int  # from 1


def _replaced(lines: Lines, number: int, found: re.Match[str], text: str) -> Edit:
    line = lines[number][: found.start()] + text + lines[number][found.end() :]
    return number, [*lines[:number], line, *lines[number + 1 :]]


def _subscripts(lines: Lines) -> Iterator[Edit]:
    for number, line in enumerate(lines):
        if re.search(r"\.(?:vector_)?(?:load|store|transfer)", line) and (
            found := re.search(r"(?<=\[)[^]]+(?=\])", line)
        ):
            parts = found[0].split(", ")
            changed = [parts[::-1]]
            if "affine." in line:
                changed += [[*parts[:-1], "0"], [*parts[:-1], f"({parts[-1]}) floordiv 2"]]
                changed.append([f"{parts[0]} + 1", *parts[1:]])
            yield from (_replaced(lines, number, found, ", ".join(each)) for each in changed)


def _numbers(pattern: str, words: str) -> Callable[[Lines], Iterator[Edit]]:
    """Makes a mutation that adds or takes 1, in lines that have one of the words."""

    def mutate(lines: Lines) -> Iterator[Edit]:
        for number, line in enumerate(lines):
            for found in re.finditer(pattern, line) if re.search(words, line) else ():
                for change in (-1, 1):
                    yield _replaced(lines, number, found, str(abs(int(found[0]) + change)))

    return mutate


def _operands(lines: Lines) -> Iterator[Edit]:
    """Each takes another value of the same type, from the few lines above."""
    for number, line in enumerate(lines):
        if used := re.search(r"= arith\.\w+ (%.*) : (\w+)$", line):
            above = "\n".join(lines[max(number - 4, 0) : number])
            others = re.findall(rf"(%\w+) = .*{used[2]}>?$", above, re.MULTILINE)
            for found in _NAME.finditer(line, *used.span(1)):
                yield from (_replaced(lines, number, found, other) for other in others)


def _ops(lines: Lines) -> Iterator[Edit]:
    """An op, a predicate or a keyword gives way to a related one."""
    for number, line in enumerate(lines):
        for found in re.finditer(r"(?<![%@\w])[a-z]+\b", line):
            others = (word for group in _RELATIVES if found[0] in group for word in group)
            yield from (_replaced(lines, number, found, word) for word in others)


def _deletions(lines: Lines) -> Iterator[Edit]:
    for number, line in enumerate(lines):
        if re.match(
            r" *(?:\w+\.(?:\w*store|transfer_write|copy|assert|fill)|(?:func\.)?call) ", line
        ):
            yield number, [*lines[:number], *lines[number + 1 :]]


def _swaps(lines: Lines) -> Iterator[Edit]:
    """A store or a free changes places with the access next to it."""
    for number, (first, second) in enumerate(pairwise(lines)):
        if ".store" in first and re.search(r"\.(load|store|call|dealloc) ", second):
            yield number, [*lines[:number], second, first, *lines[number + 2 :]]


KINDS: dict[str, Callable[[Lines], Iterator[Edit]]] = {
    "subscript": _subscripts,
    "bound": _numbers(
        r"(?<== )\d+|(?<= to )\d+|(?<=[+-] )\d+|(?<=step )\d+|(?<=\()\d+(?=[,)])",
        r"affine\.(for|parallel|if)",
    ),
    "constant": _numbers(r"(?:(?<=constant )|(?<=dense<))\d+", r"arith\.constant|memref\.global"),
    "view": _numbers(
        r"(?<=[\[ ])\d+(?=[],].* :)", r"subview|vector\.(extract|insert|shuffle|constant_mask)"
    ),
    "operand": _operands,
    "op": _ops,
    "deletion": _deletions,
    "swap": _swaps,
}


def mutants_of(text: str, random: Random) -> Iterator[Mutant]:
    """One of each kind that the program has a place for. It need not be valid."""
    lines = text.split("\n")
    for kind, mutate in KINDS.items():
        if choices := [each for each in mutate(lines) if each[1] != lines]:
            number, changed = random.choice(choices)
            yield Mutant(kind, "\n".join(changed), number + 1)
