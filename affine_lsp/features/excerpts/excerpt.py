"""Defines an excerpt, and finds the definitions that it takes along from its file."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from affine_lsp.editing.whitespace import newline_at
from affine_lsp.ir.ops import Op
from affine_lsp.syntax.lexemes import COMMENT, STRING, SUFFIX, SYMBOL, symbol_name
from affine_lsp.syntax.spans import Span

_find_symbols = re.compile(rf"{COMMENT}|({SYMBOL})|{STRING}").findall
_find_aliases = re.compile(rf"{COMMENT}|{STRING}|([#!]{SUFFIX})").findall


@dataclass(frozen=True, slots=True)
class ContextOp:
    """It stands above or below the stretch in an excerpt."""

    original: Op | None = None  # The calls that stand for the rest of the function have none.
    is_exclusive: bool = False  # It allocates or frees a buffer that no other stretch needs.


@dataclass(frozen=True, eq=False)
class Excerpt:
    """Its function is the last statement of its text."""

    text: str
    function: Op  # This is the function in the whole file.
    span: Span  # This part of the file gives way to the result.
    nests: range = range(0)  # These are the numbers of a stretch's nests in its function.
    context: tuple[ContextOp, ...] = ()

    @property
    def symbol(self) -> str:
        return self.function.symbol

    @property
    def is_stretch(self) -> bool:
        return bool(self.nests)


def text_of(op: Op) -> str:
    return op.scope.document.text[op.start : op.end]


def declarations_for(code: str, function: Op) -> list[Op] | None:
    """Returns the globals and external functions that a part of `function` names.

    Returns None if it names any other symbol, such as a function with a body.
    """
    module, found = function.scope, []
    for name in dict.fromkeys(map(symbol_name, filter(None, _find_symbols(code)))):
        units = module.symbols.get(name, [])
        op = module.op(units[0]) if len(units) == 1 else None
        if op is None or op.regions or op.name not in ("memref.global", "func.func"):
            return None
        found.append(op)
    return found


def with_definitions(
    code: str, function: Op, declarations: list[Op], spell: Callable[[Op], str] = text_of
) -> str:
    """Puts the declarations above the code, and above those all the aliases that are used."""
    text, section = function.scope.document.text, function.scope.section.body
    newline = newline_at(text, function.start)
    code = newline.join([*map(spell, declarations), code])
    aliases, pending = dict[int, str](), _find_aliases(code)
    while pending:
        for unit in section.definitions.get(pending.pop(), ()):
            if unit.start not in aliases:
                aliases[unit.start] = text[unit.start : unit.end]
                pending += _find_aliases(aliases[unit.start])
    return newline.join([*(aliases[start] for start in sorted(aliases)), code, ""])
