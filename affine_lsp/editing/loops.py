"""The text of loops and guards: their parts as written, and new ones."""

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
from affine_lsp.editing.whitespace import comments_in, indent_at, indented, starts_line
from affine_lsp.ir.affine import Expr, spelling_of
from affine_lsp.ir.memory.domains import Constraint
from affine_lsp.ir.op_table import YIELDS, Trait, has_trait
from affine_lsp.ir.ops import Loop, LoopDim, Op
from affine_lsp.syntax.forms import Form
from affine_lsp.syntax.lexemes import COMMENT, STRING
from affine_lsp.syntax.spans import Span

_BARE = Annotations()
_COLON_IN_CODE = re.compile(f"{STRING}|{COMMENT}|:")


@dataclass(frozen=True, slots=True)
class Carried:
    """One of a loop's `iter_args`."""

    argument: str
    init: str
    type: str


def dims_of(loop: Op) -> tuple[LoopDim, ...]:
    assert isinstance(loop.data, Loop)
    return loop.data.dims


def form_of(op: Op) -> Form:
    form = op.scope.document.form_of(op)
    assert form
    return form


def yield_of(loop: Op) -> Op | None:
    last = loop.body.terminator
    return last if last and last.name in YIELDS else None


def body_span(loop: Op) -> Span:
    """Between the braces, and after the label that the generic form has."""
    text, region = loop.scope.document.text, loop.scope.document.statement_of(loop).regions[0]
    start = region.start + 1
    if loop.body.label:
        first = loop.body.ops[0].start if loop.body.ops else region.end
        found = _COLON_IN_CODE.finditer(text, loop.body.label_span.end, first)
        start = max(colon.end() for colon in found if colon[0] == ":")  # locations have others
    return Span(start, region.end - 1)


def shell_comments(loop: Op) -> list[str]:
    """Those inside the header, or after the body."""
    text, body = loop.scope.document.text, body_span(loop)
    return comments_in(text, Span(loop.start, body.start)) + comments_in(
        text, Span(body.end, loop.end)
    )


def carried_of(loop: Op, spell: Spell = spelling_of) -> list[Carried]:
    assert isinstance(loop.data, Loop)
    arguments = loop.body.arguments[len(loop.data.dims) :]
    return [
        Carried(spell(argument), spell(init.value), init.type.text if init.type else "")
        for argument, init in zip(arguments, loop.data.inits)
    ]


def result_names(op: Op) -> str:
    """What stands before the `=`."""
    written = re.sub(COMMENT, "", op.scope.document.text[op.start : op.name_span.start])
    return " ".join(written.partition("=")[0].split())


def assigned(names: Sequence[str], rest: str) -> str:
    return f"{', '.join(names)} = {rest}" if names else rest


def written_bounds(loop: Op) -> tuple[str, str] | None:
    """An `affine.for`'s lower and upper bound, to be kept where they still hold."""
    if (
        loop.is_generic
        or has_trait(loop, Trait.CONCURRENT)
        or not has_trait(loop, Trait.AFFINE_LOOP)
    ):
        return None
    form = form_of(loop)
    lower, upper = (form.text(form.root.one(rule)) for rule in ("lower", "upper"))
    return None if "//" in lower + upper or "\n" in lower + upper else (lower, upper)


def _declared(dim: LoopDim, spell: Spell) -> str:
    return spell(dim.variable) + counter_location_suffix(dim.variable)


def for_header(
    dim: LoopDim,
    spell: Spell,
    bare: bool,
    carried: Sequence[Carried] = (),
    bounds: tuple[str | None, str | None] = (None, None),
) -> str:
    lower = bounds[0] or print_bound(dim.lower, "max", spell, bare)
    upper = bounds[1] or print_bound(dim.upper, "min", spell, bare)
    header = f"affine.for {_declared(dim, spell)} = {lower} to {upper}"
    if dim.step.const != 1:
        header += f" step {dim.step.const}"
    if carried:
        inits = ", ".join(f"{each.argument} = {each.init}" for each in carried)
        header += f" iter_args({inits}) -> ({', '.join(each.type for each in carried)})"
    return header + " {"


def can_be_parallel_bounds(dims: Sequence[LoopDim]) -> bool:
    lowers, uppers = (e for d in dims for e in d.lower), (e for d in dims for e in d.upper)
    return can_be_subscripts(lowers) and can_be_subscripts(uppers)


def parallel_header(dims: Sequence[LoopDim], spell: Spell, reduction: str = "") -> str:
    def bound(exprs: tuple[Expr, ...], keyword: str) -> str:
        text = print_subscripts(exprs, spell)
        return f"{keyword}({text})" if len(exprs) > 1 else text

    names = ", ".join(_declared(dim, spell) for dim in dims)
    lowers = ", ".join(bound(dim.lower, "max") for dim in dims)
    uppers = ", ".join(bound(dim.upper, "min") for dim in dims)
    header = f"affine.parallel ({names}) = ({lowers}) to ({uppers})"
    if any(dim.step.const != 1 for dim in dims):
        header += f" step ({', '.join(str(dim.step.const) for dim in dims)})"
    return f"{header}{reduction} {{"


def yield_line(
    values: Sequence[str], types: Sequence[str], annotations: Annotations = _BARE
) -> str:
    operands = f"{', '.join(values)} : {', '.join(types)}"
    return f"affine.yield{annotations.dictionary_suffix} {operands}{annotations.location_suffix}"


@dataclass(frozen=True, slots=True)
class Choice:
    """The results of a guard: its body's `values`, or else the `fallbacks`."""

    names: Sequence[str]
    values: Sequence[str]
    fallbacks: Sequence[str]
    types: Sequence[str]


def guarded(
    lines: Sequence[str],
    constraints: Sequence[Constraint],
    spell: Spell,
    step: str,
    bare: bool,
    choice: Choice | None = None,
    annotations: Annotations = _BARE,
) -> list[str]:
    if not constraints:
        return list(lines)
    exprs, equalities = zip(*constraints)
    header = f"affine.if {print_applied(exprs, spell, equalities, bare)}"
    if choice is None or not choice.types:
        return [f"{header} {{", *indented(lines, step), annotations.closing_line]
    return [
        assigned(choice.names, f"{header} -> ({', '.join(choice.types)}) {{"),
        *indented([*lines, yield_line(choice.values, choice.types)], step),
        "} else {",
        step + yield_line(choice.fallbacks, choice.types),
        annotations.closing_line,
    ]


def body_indent(loop: Op, step: str) -> str:
    text, first = loop.scope.document.text, next(iter(loop.body.ops), None)
    if first and starts_line(text, first.start):
        return indent_at(text, first.start)
    return indent_at(text, loop.start) + step
