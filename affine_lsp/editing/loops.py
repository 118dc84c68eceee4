"""Finds the parts of the loops that the user wrote, and prints new loops and guards."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from affine_lsp.editing.annotations import Annotations, counter_location_suffix
from affine_lsp.editing.expressions import (
    Spell,
    can_be_subscripts,
    print_applied,
    print_bound,
    print_subscripts,
)
from affine_lsp.editing.whitespace import indent_at, indented, starts_line
from affine_lsp.ir.affine import Expr, spelling_of
from affine_lsp.ir.memory.domains import Constraint
from affine_lsp.ir.op_table import YIELDS
from affine_lsp.ir.ops import LoopData, LoopDim, Op
from affine_lsp.syntax.forms import Form
from affine_lsp.syntax.lexemes import COMMENT, STRING
from affine_lsp.syntax.spans import Span

_BARE = Annotations()
_COLON_IN_CODE = re.compile(f"{STRING}|{COMMENT}|:")


@dataclass(frozen=True, slots=True)
class IterArg:
    """Describes one of a loop's `iter_args`, as its header spells it."""

    argument: str
    init: str
    type: str


def dims_of(loop: Op) -> tuple[LoopDim, ...]:
    assert isinstance(loop.data, LoopData)
    return loop.data.dims


def form_of(op: Op) -> Form:
    """Returns the parts of an op that has a rule in the grammar."""
    form = op.scope.document.form_of(op)
    assert form
    return form


def yield_of(loop: Op) -> Op | None:
    last = loop.body.terminator
    return last if last and last.name in YIELDS else None


def body_span(loop: Op) -> Span:
    """Returns the text between the loop's braces, after the label that the generic form has."""
    text, region = loop.scope.document.text, loop.scope.document.statement_of(loop).regions[0]
    start = region.start + 1
    if loop.body.label:
        first = loop.body.ops[0].start if loop.body.ops else region.end
        found = _COLON_IN_CODE.finditer(text, loop.body.label_span.end, first)
        start = max(colon.end() for colon in found if colon[0] == ":")  # A location has others.
    return Span(start, region.end - 1)


def result_names(op: Op) -> str:
    """Returns what stands before the op's `=`, on one line and without comments."""
    written = re.sub(COMMENT, "", op.scope.document.text[op.start : op.name_span.start])
    return " ".join(written.partition("=")[0].split())


def assigned(names: Sequence[str], rest: str) -> str:
    """Returns an op's text with these names for its results."""
    return f"{', '.join(names)} = {rest}" if names else rest


def _declared(dim: LoopDim, spell: Spell) -> str:
    return spell(dim.variable) + counter_location_suffix(dim.variable)


def for_header(
    dim: LoopDim,
    spell: Spell,
    bare: bool,
    iter_args: Sequence[IterArg],
    bounds: tuple[str | None, str | None],
) -> str:
    """Returns the first line of an `affine.for`. A bound that is given as text is kept."""
    lower = bounds[0] or print_bound(dim.lower, "max", spell, bare)
    upper = bounds[1] or print_bound(dim.upper, "min", spell, bare)
    header = f"affine.for {_declared(dim, spell)} = {lower} to {upper}"
    if dim.step.const != 1:
        header += f" step {dim.step.const}"
    if iter_args:
        inits = ", ".join(f"{each.argument} = {each.init}" for each in iter_args)
        header += f" iter_args({inits}) -> ({', '.join(each.type for each in iter_args)})"
    return header + " {"


def can_be_parallel_bounds(dims: Sequence[LoopDim]) -> bool:
    """Tells whether MLIR can parse the bounds in the header of an `affine.parallel`."""
    lowers = (expr for dim in dims for expr in dim.lower)
    uppers = (expr for dim in dims for expr in dim.upper)
    return can_be_subscripts(lowers) and can_be_subscripts(uppers)


def parallel_header(dims: Sequence[LoopDim], spell: Spell) -> str:
    """Returns the first line of an `affine.parallel` that has no reduction."""

    def bound(exprs: tuple[Expr, ...], keyword: str) -> str:
        text = print_subscripts(exprs, spell)
        return f"{keyword}({text})" if len(exprs) > 1 else text

    names = ", ".join(_declared(dim, spell) for dim in dims)
    lowers = ", ".join(bound(dim.lower, "max") for dim in dims)
    uppers = ", ".join(bound(dim.upper, "min") for dim in dims)
    header = f"affine.parallel ({names}) = ({lowers}) to ({uppers})"
    if any(dim.step.const != 1 for dim in dims):
        header += f" step ({', '.join(str(dim.step.const) for dim in dims)})"
    return f"{header} {{"


def yield_line(
    values: Sequence[str], types: Sequence[str], annotations: Annotations = _BARE
) -> str:
    operands = f"{', '.join(values)} : {', '.join(types)}"
    return f"affine.yield{annotations.dictionary_suffix} {operands}{annotations.location_suffix}"


@dataclass(frozen=True, slots=True)
class NewGuard:
    """Describes a new `affine.if`. If it has results, an else yields the `else_values`."""

    constraints: Sequence[Constraint]
    annotations: Annotations
    results: Sequence[str]
    types: Sequence[str]
    then_values: Sequence[str]
    else_values: Sequence[str]


def guarded(
    lines: Sequence[str], guard: NewGuard, indent_unit: str, bare: bool, spell: Spell = spelling_of
) -> list[str]:
    """Returns the lines inside the guard."""
    exprs, equalities = zip(*guard.constraints)
    header = f"affine.if {print_applied(exprs, spell, equalities, bare)}"
    if not guard.types:
        return [f"{header} {{", *indented(lines, indent_unit), guard.annotations.closing_line]
    return [
        assigned(guard.results, f"{header} -> ({', '.join(guard.types)}) {{"),
        *indented([*lines, yield_line(guard.then_values, guard.types)], indent_unit),
        "} else {",
        indent_unit + yield_line(guard.else_values, guard.types),
        guard.annotations.closing_line,
    ]


def body_indent(loop: Op, indent_unit: str) -> str:
    """Returns the indentation of the ops in the loop."""
    text, first = loop.scope.document.text, next(iter(loop.body.ops), None)
    if first and starts_line(text, first.start):
        return indent_at(text, first.start)
    return indent_at(text, loop.start) + indent_unit
