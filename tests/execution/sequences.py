"""Draws steps for `affine_lsp.transform`, at places found without the product's parser."""

import random
import re
from itertools import pairwise

_LOOP = re.compile(r"\b(?:affine|scf)\.(?:for|parallel)\b")
_SCF_LOOP = re.compile(r"\bscf\.(?:for|parallel)\b")
_LOAD = re.compile(r"\b(?:affine|memref)\.(?:vector_)?load\b")
_VARIABLE = re.compile(r"\.for (%\w+)")
_ACCESSED = re.compile(r"(%\w+)\[")
_CARRYING = re.compile(r"\.for .*iter_args")
# Those that are most often refused are tried most often.
STEP_WEIGHTS = {
    "interchange": 5,
    "tile": 4,
    "distribute": 4,
    "skew": 3,
    "unroll": 2,
    "unroll-jam": 3,
    "peel": 2,
    "split": 1,
    "shift": 1,
    "sink": 2,
    "parallelize": 2,
    "fuse": 3,
    "hoist": 2,
    "carry": 2,
    "vectorize": 4,
    "pack": 3,
    "spill": 2,
    "raise": 1,
}
_NEED_AN_INNER_LOOP = ("interchange", "skew", "unroll-jam", "sink")


def _margins(text: str, op: re.Pattern[str]) -> dict[int, int]:
    """The indentation of each line that has the op, by the line's number."""
    lines = enumerate((line.partition("//")[0] for line in text.split("\n")), 1)
    return {number: len(line) - len(line.lstrip()) for number, line in lines if op.search(line)}


def scf_loop_lines(text: str) -> list[int]:
    return list(_margins(text, _SCF_LOOP))


def _invariant_loads(text: str, loops: dict[int, int]) -> list[int]:
    """The lines of those that do not name the variable of the loop around them."""
    lines, found = text.split("\n"), []
    for line, margin in _margins(text, _LOAD).items():
        around = max((n for n in loops if n < line and loops[n] < margin), default=None)
        variable = around and _VARIABLE.search(lines[around - 1])
        if variable and variable[1] not in re.findall(r"%\w+", lines[line - 1]):
            found.append(line)
    return found


def _value(name: str, text: str, line: int, loops: dict[int, int], dice: random.Random) -> str:
    match name:
        case "interchange" if dice.random() < 0.25:
            return dice.choice(("2,0,1", "1,2,0", "2,1,0", "0,2,1"))
        case "tile":
            sizes = dice.choices((1, 2, 2, 3, 4, 5, 8), k=dice.choice((1, 2, 2, 2, 3)))
            return ",".join(map(str, sizes))
        case "skew":
            return dice.choice(("1", "1", "2", "-1"))
        case "unroll":
            return dice.choice(("2", "3", "4", "full"))
        case "unroll-jam":
            return dice.choice(("2", "2", "3", "4", "6"))
        case "peel":
            return dice.choice(("", "", "first", "last"))
        case "sink":
            return dice.choice(("", "", "last"))
        case "vectorize":
            return dice.choice(("2", "2", "3", "4"))
        case "pack":
            below = "\n".join(text.split("\n")[line - 1 : line + 8])
            buffer = dice.choice(_ACCESSED.findall(below) or ["%none"])
            along = dice.choice(_VARIABLE.findall(below) or ["%none"])
            return buffer if dice.random() < 0.7 else f"{buffer},{along}"
        case "shift":
            return dice.choice(("1", "2", "-1"))
        case "split":
            above = _VARIABLE.findall("\n".join(text.split("\n")[: line - 1]))[-2:]
            return dice.choice(("2", "5", *above, *(f"{name} + 1" for name in above)))
        case "fuse":
            siblings = [other for other in loops if other != line and loops[other] == loops[line]]
            nearest = sorted(siblings, key=lambda other: abs(other - line))[:3]
            return str(dice.choice(nearest or [line]))
    return ""


def draw_step(text: str, dice: random.Random, near: int | None) -> tuple[int, str] | None:
    """A line and a step. Most build on the step before, which was at the line `near`."""
    loops = _margins(text, _LOOP)
    if not loops:
        return None
    (name,) = dice.choices(list(STEP_WEIGHTS), list(STEP_WEIGHTS.values()))
    lines, scf_lines = list(loops), scf_loop_lines(text)
    if scf_lines and near is None and dice.random() < 0.4:
        return dice.choice(scf_lines), "raise"
    if name in _NEED_AN_INNER_LOOP or (name == "tile" and dice.random() < 0.7):
        lines = [a for a, b in pairwise(lines) if loops[a] < loops[b]] or lines
    elif name in ("hoist", "carry"):
        lines = _invariant_loads(text, loops) or lines
    elif name == "spill":
        lines = list(_margins(text, _CARRYING)) or lines
    if near and dice.random() < 0.7:
        lines = sorted(lines, key=lambda line: abs(line - near))[:3]
    line = dice.choice(lines)
    value = _value(name, text, line, loops, dice)
    return line, f"{name}={value}" if value else name
