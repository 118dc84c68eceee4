"""Compares each function of one file with that of the same name in another."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from affine_lsp.equivalence.assumptions import Condition
from affine_lsp.equivalence.model.interface import Version
from affine_lsp.equivalence.model.spelling import Definitions
from affine_lsp.features.errors import errors_in, file_errors
from affine_lsp.features.progress import over_steps
from affine_lsp.features.results import Finding
from affine_lsp.features.verification.functions import (
    check_conditions,
    invalid,
    is_internal,
    symbols_in,
    verify_function,
)
from affine_lsp.features.verification.globals import changed_globals
from affine_lsp.features.verification.verdicts import CannotVerify, Verdict
from affine_lsp.ir.document import Document
from affine_lsp.ir.op_table import is_function_like
from affine_lsp.ir.ops import Op
from affine_lsp.ir.symbols import resolve_symbol
from affine_lsp.polyhedral.budget import watching_steps
from affine_lsp.syntax.tree import Body


def _errors(document: Document) -> Iterator[Finding]:
    found = (error for unit in document.units() for error in errors_in(document, unit))
    return (error for error in found if error.severity == "error")


def _stray_error(document: Document, section: Body) -> Finding | None:
    """Finds one that no function accounts for, and that so spoils all of the section."""
    for body in document.tree.bodies():
        for unit in () if body.is_function or body.section is not section else body.units:
            op = document.op(unit)
            if not (op and is_function_like(op) and op.symbol and not op.is_broken):
                for error in errors_in(document, unit):
                    if error.severity == "error":
                        return error
    return None


def _functions(document: Document) -> dict[str, list[Op]]:
    """Groups them by name. Sections and unnamed modules may each have one of a name."""
    found = defaultdict[str, list[Op]](list)
    for section in document.tree.sections:
        for symbol in symbols_in(document, section):
            if is_function_like(symbol.op):
                found[symbol.name].append(symbol.op)
    return found


def added_functions(before: Document, after: Document) -> Iterator[tuple[str, Op]]:
    """Yields the functions with a body that only `after` has, and that get no verdict.

    An internal one is left out, since the verdicts on its callers cover it.
    """
    olds = _functions(before)
    for name, ops in _functions(after).items():
        for k, op in enumerate(ops):
            is_compared = any(any(old.blocks()) for old in olds[name][k : k + 1])
            if any(op.blocks()) and not is_compared and not is_internal(op):
                yield name, op


def verdicts_between(
    before: Document,
    after: Document,
    conditions: Sequence[Condition] = (),
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Iterator[Verdict]:
    """Yields one for each function that has a body in `before`, in the order of that text."""
    for error in (*file_errors(before), *_errors(before)):
        raise CannotVerify(error.message, error.span)
    for error in file_errors(after):
        raise CannotVerify(f"the second version cannot be read: {error.message}")
    olds = [
        (op, name, k)
        for name, ops in _functions(before).items()
        for k, op in enumerate(ops)
        if any(op.blocks())
    ]
    if not olds:
        raise CannotVerify("there is no function with a body to compare")
    news, definitions = _functions(after), Definitions(resolve_symbol)
    named = [op for op, _, _ in olds] + [
        op for ops in news.values() for op in ops if any(op.blocks())
    ]
    check_conditions(conditions, named)
    strays = {section: _stray_error(after, section) for section in after.tree.sections}

    def reach(offset: int) -> None:
        progress(offset, len(before.text))

    for old, name, k in sorted(olds, key=lambda entry: entry[0].start):
        reach(old.start)
        new = next(iter(news[name][k:]), None)
        twins = (op for op in news[name] if new and op is not new and op.block is new.block)
        if stray := strays[new.scope.section.body] if new else next(_errors(after), None):
            yield invalid(name, stray, after, old)
        elif new is None and is_internal(old):
            yield Verdict(name, "equivalent", "it was private, and is no longer needed")
        elif new is None:
            yield Verdict(name, "different", "it is missing from the second version", old.name_span)
        elif twin := next(twins, None):
            yield Verdict(name, "different", "it is defined twice", old.name_span, twin.name_span)
        else:
            versions = Version(old, definitions), Version(new, definitions)
            with watching_steps(over_steps(old.span, reach)):
                verdict = verify_function(name, *versions, conditions)
            yield verdict
    yield from changed_globals(before, after)
