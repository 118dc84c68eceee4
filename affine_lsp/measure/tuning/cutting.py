"""Cuts a nest out of its function, as a kernel of its own that takes what the nest uses."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from affine_lsp.ir.document import Document, editable
from affine_lsp.ir.ops import Op, Value
from affine_lsp.ir.symbols import function_of
from affine_lsp.ir.types import MemRef, Type
from affine_lsp.measure.errors import BenchError
from affine_lsp.measure.kernels import Kernel, functions_in, kernel_of
from affine_lsp.syntax.lexemes import VALUE, without_comments
from affine_lsp.syntax.spans import Span, Splice, apply_splices

_NAME = "@affine_lsp_nest"
_MEMBER = re.compile(rf"({VALUE})#([0-9]+)")


@dataclass(frozen=True)
class Cut:
    """Describes a nest, with the values that it takes from outside."""

    nest: Op
    function: Op
    constants: tuple[Op, ...]  # These are copied, so that the compiler still sees their values.
    parameters: tuple[Value, ...]

    @property
    def types(self) -> tuple[Type, ...]:
        return tuple(value.type for value in self.parameters if value.type)

    @property
    def distinct(self) -> frozenset[int]:
        return frozenset(k for k, value in enumerate(self.parameters) if _is_identified(value))


def _is_identified(value: Value) -> bool:
    """Tells whether LLVM would know that the memref overlaps no other, in the whole function.

    It does for a fresh allocation, unless the lowering hides the pointer by aligning it.
    """
    op = value.op
    if op is None or not isinstance(value.type, MemRef):
        return False
    is_plain_alloc = op.name == "memref.alloc" and "alignment" not in op.flags
    return is_plain_alloc or op.name in ("memref.alloca", "memref.get_global")


def cut_of(nest: Op) -> Cut:
    """Raises `BenchError` if the nest cannot stand alone."""
    function = function_of(nest)
    used = (use.value for op in nest.walk() for use in op.uses)
    outside = list(dict.fromkeys(value for value in used if not nest.defines(value)))
    if function is None or not all(value.type for value in (*outside, *nest.results)):
        raise BenchError("the type of a value that it uses is not known")
    constants = [value.op for value in outside if value.op and value.op.name == "arith.constant"]
    parameters = [value for value in outside if value.op not in constants]
    return Cut(nest, function, tuple(constants), tuple(parameters))


def _surroundings(nest: Op) -> Span:
    """Returns the nest's text together with the blank space and the comments on both sides."""
    before, after = (next(nest.block.neighbours(nest, step), None) for step in (-1, 1))
    text = nest.scope.document.text
    line_start = len(text[: nest.start].rstrip(" \t"))
    return Span(before.end if before else line_start, after.start if after else nest.end)


def _kernel_text(cut: Cut, body: str) -> str:
    text, nest = cut.nest.scope.document.text, cut.nest
    parameters = ", ".join(f"{v.spelling}: {t.text}" for v, t in zip(cut.parameters, cut.types))
    constants = "\n".join(text[op.start : op.end] for op in cut.constants)
    types = ", ".join(value.type.text for value in nest.results if value.type)
    results = f"{', '.join(value.spelling for value in nest.results)} : {types}" if types else ""
    function = f"func.func {_NAME}({parameters}) -> ({types}) {{\n{constants}\n{body}\n"
    function += f"func.return {results}\n}}"

    # One result of an op with several, as `%x#1`, cannot be the name of a parameter.
    members = {value.spelling for value in cut.parameters}
    return _MEMBER.sub(lambda m: f"%of.{m[1][1:]}.{m[2]}" if m[0] in members else m[0], function)


def kernel_for(cut: Cut, edit: Sequence[Splice] = ()) -> Kernel:
    """Returns the nest as a kernel, after an edit of it that is given as splices of its file."""
    document, function = editable(cut.nest.scope.document), cut.function
    text, kept = document.text, _surroundings(cut.nest)
    inside = [each for each in edit if each.end >= kept.start and each.start <= kept.end]
    kept = Span(
        min([kept.start, *(each.start for each in inside)]),
        max([kept.end, *(each.end for each in inside)]),
    )
    # The edit may put the ops that compute new bounds further up, outside an enclosing loop.
    above = [each.text for each in edit if function.start < each.start == each.end < kept.start]
    body = "\n".join([*above, apply_splices(text[kept.start : kept.end], inside, kept.start)])

    section = function.scope.section.body
    splices = [each for each in edit if each.end <= function.start]  # These splices add aliases.
    splices.append(Splice(function.start, function.end, _kernel_text(cut, body)))
    if "@" not in without_comments(body):
        splices += (Splice(*op.span, "") for op in function.block.ops if op is not function)
    alone = Document(apply_splices(text[section.start : section.end], splices, section.start))
    for op in functions_in(alone):
        if op.symbol == _NAME:
            return replace(kernel_of(op, alone), distinct=cut.distinct)
    raise BenchError("it cannot be cut out of its function")
