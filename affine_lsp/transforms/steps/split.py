"""`split` cuts a loop's range in two."""

import re
from collections.abc import Callable
from typing import NamedTuple

from affine_lsp.ir.affine import Expr, variable
from affine_lsp.ir.attributes.expressions import read_map
from affine_lsp.ir.attributes.literals import BadAttribute
from affine_lsp.ir.memory.compose import is_affine
from affine_lsp.polyhedral.schedule import Schedule, band, run, with_carried_values
from affine_lsp.polyhedral.scop import Loop, Scop
from affine_lsp.transforms.steps.nesting import NotApplicable, is_fixed_during
from affine_lsp.transforms.steps.record import ArgumentType, Example, Names, StepKind

# A name may hold a `-`, but in `%n-1` people mean a subtraction.
_NAME = re.compile(r"%[\w$.]+", re.ASCII)


class SplitPoint(NamedTuple):
    """Holds the first value of the second part.

    Until the step is bound, the atoms are value names.
    """

    text: str  # It is empty in a step that a search has made, since a scop has no names.
    expr: Expr


def _parse_point(text: str | None) -> SplitPoint:
    if not text:
        raise ValueError
    names = list(dict.fromkeys(_NAME.findall(text)))
    symbols = ", ".join(f"operand{k}" for k in range(len(names)))
    body = _NAME.sub(lambda found: f" operand{names.index(found[0])} ", text)
    try:
        as_map = read_map(f"affine_map<()[{symbols}] -> ({body})>", "MAP")
    except BadAttribute:
        raise ValueError from None
    (expr,) = as_map.apply(map(variable, names))
    if not is_affine(expr):
        raise ValueError
    return SplitPoint(" ".join(text.split()), expr)


def _bind(point: SplitPoint, resolve: Callable[[Expr], Expr]) -> SplitPoint:
    return point._replace(expr=resolve(point.expr))


def _split(scop: Scop, loop: Loop, point: SplitPoint) -> Schedule:
    if not is_fixed_during(point.expr, loop):
        raise NotApplicable("the point has to keep one value while {} runs", loop)
    margin = point.expr - loop.variable.expr
    parts = (((margin - 1, False),),), (((-margin, False),),)
    loops = tuple(item for part in parts for item in band(loop, run(loop.body), [part]))
    return with_carried_values(loop, loops)


def _title(scop: Scop, loop: Loop, point: SplitPoint, names: Names) -> str:
    return f"Split {names([loop])} at {point.text}"


SPLIT = StepKind(
    name="split",
    summary="Splits the range into the iterations below that value, and the rest.",
    takes=ArgumentType(
        "an affine expression of outer variables and symbols, such as `split=%k + 1`",
        _parse_point,
        lambda point: point.text,
    ),
    example=Example(
        "split=3",
        """
        affine.for %i = 0 to 8 {
          affine.store %x, %A[0, %i] : memref<8x8xf32>
        }""",
        """
        affine.for %i = 0 to 3 {
          affine.store %x, %A[0, %i] : memref<8x8xf32>
        }
        affine.for %i = 3 to 8 {
          affine.store %x, %A[0, %i] : memref<8x8xf32>
        }""",
    ),
    rewrite=_split,
    bind=_bind,
    title=_title,
    effect=lambda scop, loop, point, names: f"splits the range of {names([loop])} in two",
    prompt=lambda scop, loop, _, names: (
        f"Where to split {names([loop])}: a number or an expression"
    ),
)
