"""The steps that a user can name, and the proposer of each."""

import difflib
import re
from dataclasses import dataclass

from affine_lsp.polyhedral.schedule import Change
from affine_lsp.polyhedral.scop import Scop
from affine_lsp.transforms.loops.distribution import distribute
from affine_lsp.transforms.loops.interchange import interchange
from affine_lsp.transforms.loops.parallelizing import parallelize
from affine_lsp.transforms.loops.peeling import peel
from affine_lsp.transforms.loops.skewing import skew
from affine_lsp.transforms.loops.tiling import tile
from affine_lsp.transforms.loops.unrolling import unroll, unroll_and_jam, unroll_fully

_MAX_NUMBER = 2**31 - 1
_NUMBERS = re.compile(r"-?\d{1,10}(\s*,\s*-?\d{1,10})*", re.ASCII)
_FORMS = {
    "interchange": "`interchange`, or a permutation of 0, 1, … such as `interchange=2,0,1`",
    "tile": "sizes of 1 or more, such as `tile=32,32`",
    "distribute": "no value",
    "skew": "a factor other than 0, such as `skew=1`",
    "unroll": "a factor of 2 or more, such as `unroll=4`, or `unroll=full`",
    "unroll-jam": "a factor of 2 or more, such as `unroll-jam=4`",
    "peel": "no value",
    "parallelize": "no value",
    "fuse": "the line of the other loop, such as `fuse=12`",
    "hoist": "no value",
    "carry": "no value",
}


class MalformedStep(ValueError):
    """The message says what the step should look like."""


@dataclass(frozen=True, slots=True)
class Step:
    name: str
    numbers: tuple[int, ...] = ()  # with none, `unroll` is full

    def __str__(self) -> str:
        value = ",".join(map(str, self.numbers)) or "full" * (self.name == "unroll")
        return f"{self.name}={value}" if value else self.name


def _is_well_formed(step: Step) -> bool:
    numbers = step.numbers
    if any(abs(number) > _MAX_NUMBER for number in numbers):
        return False
    match step.name:
        case "interchange":
            return len(numbers) != 1 and sorted(numbers) == list(range(len(numbers)))
        case "tile":
            return bool(numbers) and min(numbers) >= 1
        case "skew":
            return len(numbers) == 1 and numbers[0] != 0
        case "unroll" | "unroll-jam":
            return len(numbers) == 1 and numbers[0] >= 2
        case "fuse":
            return len(numbers) == 1 and numbers[0] >= 1
    return not numbers


def parse_step(text: str) -> Step:
    name, equals, value = (part.strip() for part in text.partition("="))
    if name not in _FORMS:
        close = difflib.get_close_matches(name, _FORMS, 1)
        hint = f"did you mean `{close[0]}`?" if close else f"the steps are {', '.join(_FORMS)}"
        raise MalformedStep(f"unknown step {name!r}; {hint}")
    if (name, value) == ("unroll", "full"):
        return Step(name)
    is_readable = not equals or _NUMBERS.fullmatch(value)
    step = Step(name, tuple(map(int, value.split(","))) if equals and is_readable else ())
    if not is_readable or not _is_well_formed(step):
        raise MalformedStep(f"malformed step {text!r}: `{name}` takes {_FORMS[name]}")
    return step


def propose(scop: Scop, step: Step) -> Change:
    """For a scop of one loop, and any step but `fuse`, `hoist` and `carry`.

    Raises `NotApplicable`. Call it inside a `budget`.
    """
    numbers = step.numbers
    match step.name:
        case "interchange":
            return interchange(scop, numbers or (1, 0))
        case "tile":
            return tile(scop, numbers)
        case "distribute":
            return distribute(scop)
        case "skew":
            return skew(scop, *numbers)
        case "unroll":
            return unroll(scop, *numbers) if numbers else unroll_fully(scop)
        case "unroll-jam":
            return unroll_and_jam(scop, *numbers)
        case "peel":
            return peel(scop)
    assert step.name == "parallelize"
    return parallelize(scop)
