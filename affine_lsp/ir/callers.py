"""Finds who calls a function, and with what."""

import re
from dataclasses import dataclass

from affine_lsp.ir.coverage import SEGMENT_SIZES
from affine_lsp.ir.memo import memoized
from affine_lsp.ir.op_table import Effect, effect_of
from affine_lsp.ir.ops import Op, Use, Value
from affine_lsp.ir.reading.generic_forms import attribute_spans
from affine_lsp.ir.symbols import (
    indirect_users,
    is_dumped_without_module,
    is_private,
    references_in,
    resolve_symbol,
    signature_of,
    symbol_users,
)
from affine_lsp.syntax.lexemes import COMMENT, STRING, SUFFIX

_LAUNCH = "gpu.launch_func"
_LAUNCH_SEGMENTS = 13  # The last but one of these groups of operands holds the kernel's arguments.
_find_argument_lists = re.compile(rf"{STRING}|{COMMENT}|[%@#!]{SUFFIX}|\b(args)\s*\(").finditer


@dataclass(frozen=True, slots=True)
class Call:
    op: Op
    arguments: tuple[Value, ...]  # They have the positions of the function's own arguments.


@dataclass(frozen=True, slots=True)
class Callers:
    calls: tuple[Call, ...]
    unknown: tuple[Op, ...]  # These name the function in a way that is not understood.
    is_complete: bool  # There can be no other calls, in this file or in another.


def _launch_operands(launch: Op) -> list[Use] | None:
    document = launch.scope.document
    if not launch.is_generic:
        lists = (found for found in _find_argument_lists(document.text, *launch.span) if found[1])
        start = next((found.end() for found in lists), launch.end)
        return [use for use in launch.uses if use.span.start >= start]
    form = document.form_of(launch)
    spans = attribute_spans(form) if form else {}
    span = next((spans[name] for name in SEGMENT_SIZES if name in spans), None)
    sizes = re.findall(r"\b[0-9]{1,9}\b", document.text[span.start : span.end]) if span else []
    if len(sizes) != _LAUNCH_SEGMENTS or sum(map(int, sizes)) != len(launch.uses):
        return None
    end = len(launch.uses) - int(sizes[-1])
    return launch.uses[end - int(sizes[-2]) : end]


def _operands(user: Op, function: Op) -> list[Use] | None:
    """Returns those that the user passes, or None unless it is a plain call of the function."""
    if effect_of(user) is Effect.CALL and (signature := signature_of(function)):
        is_plain = user not in indirect_users(function) and len(user.uses) == len(signature.inputs)
        return user.uses if is_plain else None
    references = references_in(user) if user.name == _LAUNCH and not user.is_broken else []
    if len(references) != 1:
        return None
    return _launch_operands(user) if resolve_symbol(references[0], user) is function else None


@memoized
def callers_of(function: Op) -> Callers:
    calls, unknown = list[Call](), list[Op]()
    for user in dict.fromkeys((*symbol_users(function), *indirect_users(function))):
        operands = _operands(user, function)
        if operands is None:
            unknown.append(user)
        else:
            calls.append(Call(user, tuple(use.value for use in operands)))
    is_closed = is_private(function) and not is_dumped_without_module(function)
    return Callers(tuple(calls), tuple(unknown), is_closed and not unknown)
