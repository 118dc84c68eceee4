"""Lists the kinds of step, and reads a step from its text.

`python -m affine_lsp.transforms.steps.catalogue > docs/steps.md` writes the manual's page of steps.
"""

import difflib
from collections.abc import Iterator
from textwrap import dedent
from typing import Any

from affine_lsp.polyhedral.scop import Loop, Scop
from affine_lsp.transforms.steps.carry import CARRY
from affine_lsp.transforms.steps.distribute import DISTRIBUTE
from affine_lsp.transforms.steps.forward import FORWARD
from affine_lsp.transforms.steps.fuse import FUSE
from affine_lsp.transforms.steps.hoist import HOIST
from affine_lsp.transforms.steps.interchange import INTERCHANGE
from affine_lsp.transforms.steps.pack import PACK
from affine_lsp.transforms.steps.parallelize import PARALLELIZE
from affine_lsp.transforms.steps.peel import PEEL
from affine_lsp.transforms.steps.raising import RAISE
from affine_lsp.transforms.steps.record import NumberTooLarge, Step, StepKind
from affine_lsp.transforms.steps.shift import SHIFT
from affine_lsp.transforms.steps.sink import SINK
from affine_lsp.transforms.steps.skew import SKEW
from affine_lsp.transforms.steps.spill import SPILL
from affine_lsp.transforms.steps.split import SPLIT
from affine_lsp.transforms.steps.tile import TILE
from affine_lsp.transforms.steps.unroll import UNROLL
from affine_lsp.transforms.steps.unroll_jam import UNROLL_JAM
from affine_lsp.transforms.steps.vectorize import VECTORIZE

STEP_KINDS: tuple[StepKind[Any], ...] = (
    INTERCHANGE,
    TILE,
    DISTRIBUTE,
    SKEW,
    UNROLL,
    UNROLL_JAM,
    PEEL,
    SPLIT,
    SHIFT,
    SINK,
    PARALLELIZE,
    VECTORIZE,
    PACK,
    FUSE,
    HOIST,
    CARRY,
    SPILL,
    FORWARD,
    RAISE,
)
_BY_NAME = {kind.name: kind for kind in STEP_KINDS}


class MalformedStep(ValueError):
    """The message says what the step should look like."""


def parse_step(text: str) -> Step:
    name, equals, value = (part.strip() for part in text.partition("="))
    if name not in _BY_NAME:
        close = difflib.get_close_matches(name, _BY_NAME, 1)
        hint = f"did you mean `{close[0]}`?" if close else f"the steps are {', '.join(_BY_NAME)}"
        raise MalformedStep(f"unknown step {name!r}; {hint}")
    kind = _BY_NAME[name]
    try:
        return kind(kind.takes.parse(value if equals else None))
    except ValueError as error:
        expected = error if isinstance(error, NumberTooLarge) else kind.takes.description
        raise MalformedStep(f"malformed step {text!r}: `{name}` takes {expected}") from None


def suggested_steps(scop: Scop, loop: Loop) -> list[Step]:
    """Returns the steps that mean something for the loop, the most useful first."""
    found = [
        (suggestion.rank, kind(suggestion.argument))
        for kind in STEP_KINDS
        if kind.suggest
        for suggestion in kind.suggest(scop, loop)
    ]
    return [step for _, step in sorted(found, key=lambda pair: pair[0])]


def _manual_lines() -> Iterator[str]:
    yield "# Steps\n"
    yield "These are the steps of [`transform` and of recipes](transformations.md).\n"
    yield "| Step | Takes | What it does |\n|---|---|---|"
    for kind in STEP_KINDS:
        yield f"| [`{kind.name}`](#{kind.name}) | {kind.takes.description} | {kind.summary} |"
    for kind in STEP_KINDS:
        step, before, after = kind.example
        yield f"\n## {kind.name}\n\n```mlir\n{dedent(before).strip()}\n```\n"
        yield f"`{step}` on the first loop gives:\n\n```mlir\n{dedent(after).strip()}\n```"


def manual_page() -> str:
    return "\n".join(_manual_lines()) + "\n"


if __name__ == "__main__":
    print(manual_page(), end="")
