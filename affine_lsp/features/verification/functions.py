"""Finds the functions of a section, and compares one with its other version."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from affine_lsp.equivalence.assumptions import Condition
from affine_lsp.equivalence.comparison import compare
from affine_lsp.equivalence.model.interface import OtherSignature, Version
from affine_lsp.equivalence.model.terms import NotModelled
from affine_lsp.features.errors import errors_in
from affine_lsp.features.results import Finding
from affine_lsp.features.verification.messages import verdict_of
from affine_lsp.features.verification.verdicts import CannotVerify, Verdict
from affine_lsp.ir.document import Document, editable
from affine_lsp.ir.memory.aliasing import has_distinct_arguments
from affine_lsp.ir.memory.declarations import has_c_interface
from affine_lsp.ir.op_table import is_function_like
from affine_lsp.ir.ops import Op
from affine_lsp.ir.symbols import defines_symbol, is_private
from affine_lsp.syntax.tree import Body, Unit

_log = logging.getLogger("affine_lsp")


@dataclass(frozen=True)
class Symbol:
    name: str  # It has no `@`, and starts with the modules around it, as in `inner::f`.
    op: Op

    @property
    def has_body(self) -> bool:
        return is_function_like(self.op) and any(self.op.blocks())


def _symbols(op: Op, prefix: str, is_outermost: bool) -> Iterator[Symbol]:
    name = op.symbol[1:] if defines_symbol(op) else ""
    if name and (is_function_like(op) or not op.regions):
        yield Symbol(prefix + name, op)
    elif op.regions:
        inner = f"{prefix}{name}::" if name and not is_outermost else prefix
        for each in (each for block in op.blocks() for each in block.ops):
            yield from _symbols(each, inner, False)


def symbols_in(document: Document, section: Body) -> list[Symbol]:
    """Returns its functions and globals. The name of a module around all of them does not count."""
    ops = list(filter(None, map(document.op, section.units)))
    is_alone = len(ops) == 1 or len({op.symbol for op in ops}) == 1
    return [symbol for op in ops for symbol in _symbols(op, "", is_alone)]


def _units_in(unit: Unit) -> Iterator[Unit]:
    yield unit
    for inner in unit.inner.units if unit.inner else ():
        yield from _units_in(inner)


def problem_in(op: Op) -> Finding | None:
    """Returns an error, or else a limit of the reader, in the op's unit."""
    document = editable(op.scope.document)
    found = [error for unit in _units_in(op.unit) for error in errors_in(document, unit)]
    return min(found, key=lambda finding: finding.severity != "error", default=None)


def invalid(name: str, problem: Finding, document: Document, before: Op) -> Verdict:
    line, place = document.lines.line_of(problem.span.start) + 1, before.name_span
    if problem.severity != "error":
        return Verdict(name, "unknown", f"line {line}: {problem.message}", None, problem.span)
    message = f"it has become invalid at line {line}: {problem.message}"
    return Verdict(name, "different", message, place, problem.span)


def check_conditions(conditions: Sequence[Condition], functions: Sequence[Op]) -> None:
    """Raises `CannotVerify` for a condition that applies to none of the functions."""
    for condition in conditions:
        if all(condition.for_function(each) is None for each in functions):
            raise CannotVerify(
                f"no function has the integer arguments and the axes that `{condition.text}` names"
            )


def is_internal(function: Op) -> bool:
    """Tells whether only its own file can call it."""
    return is_private(function) and not has_c_interface(function)


def _compare(
    name: str, before: Version, after: Version, conditions: Sequence[Condition]
) -> Verdict:
    old, new = before.function, after.function
    for version in (after, before):
        for op in version.definitions.reached_from(version.function):
            if problem := version.definitions.once(problem_in, op):
                if version is after:
                    return invalid(name, problem, editable(op.scope.document), old)
                return Verdict(name, "unknown", f"before: {problem.message}", problem.span)
    if not any(new.blocks()):
        return Verdict(name, "different", "it has lost its body", old.name_span, new.name_span)
    are_distinct = has_distinct_arguments(old) and has_distinct_arguments(new)
    return verdict_of(name, compare(before, after, are_distinct, conditions), old, new)


def verify_function(
    name: str, before: Version, after: Version, conditions: Sequence[Condition] = ()
) -> Verdict:
    places = before.function.name_span, after.function.name_span
    try:
        return _compare(name, before, after, conditions)
    except OtherSignature as error:
        if is_internal(before.function) and is_internal(after.function):
            message = (
                f"only its callers are compared, since its private signature has changed: {error}"
            )
            return Verdict(name, "unknown", message, *places, is_about_signature=True)
        message = f"its signature has changed, and no layout explains it: {error}"
        return Verdict(name, "different", message, *places, is_about_signature=True)
    except NotModelled as error:
        return Verdict(name, "unknown", f"`{error.op.name}` {error}", *places)
    except Exception:
        _log.exception("internal error in verifying @%s", name)
        return Verdict(name, "unknown", "an internal error stopped the proof", *places)
