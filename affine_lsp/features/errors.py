"""Turns syntax errors, invalid IR and the reader's limits into findings."""

import re

from affine_lsp.features.results import Finding, Related
from affine_lsp.ir.document import MAX_CHARACTERS, Document
from affine_lsp.ir.ops import Problem
from affine_lsp.ir.verifier.problems import own_problems_in, problems_in
from affine_lsp.syntax.spans import Span
from affine_lsp.syntax.tree import Unit

_QUOTED = re.compile(r"`[^`]*`")
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u200b-\u200f\u202a-\u202e\ud800-\udfff]")
_MAX_QUOTED = 160


def file_errors(document: Document) -> list[Finding]:
    """Returns why the file was not read at all. If there is a reason, nothing else is reported."""
    if document.is_bytecode:
        message = (
            "this is MLIR bytecode, not text: convert it with `mlir-opt in.mlirbc -o out.mlir`"
        )
        return [Finding("syntax-error", Span(0, 4), message)]
    if document.is_too_large:
        message = f"the file is not analysed: it is past the limit of {MAX_CHARACTERS:,} characters"
        return [Finding("analysis-skipped", Span(0, 1), message)]
    return []


def errors_in(document: Document, unit: Unit) -> list[Finding]:
    """A function or a module gets only those of its own header and outline."""
    return [_finding(problem) for problem in problems_in(document, unit)]


def own_errors_in(document: Document, unit: Unit) -> list[Finding]:
    """Leaves out those in the parts of a loop."""
    return [_finding(problem) for problem in own_problems_in(document, unit)]


def _finding(problem: Problem) -> Finding:
    related: tuple[Related, ...] = ()
    if value := problem.related:
        related = (Related(value.span, _readable(f"`{value.name}` is defined here")),)
    return Finding(problem.code, problem.span, _readable(problem.message), related)


def _readable(message: str) -> str:
    """A message quotes the user's text, which may be megabytes long or span lines."""

    def shortened(quoted: re.Match[str]) -> str:
        return quoted[0] if len(quoted[0]) <= _MAX_QUOTED else quoted[0][:_MAX_QUOTED] + "…`"

    one_line = " ".join(_QUOTED.sub(shortened, message).split())
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], one_line)
