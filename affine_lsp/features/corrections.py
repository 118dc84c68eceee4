"""Slips in the names of ops and of diagnostic codes, and the quick fixes for them."""

import difflib
import re
from collections.abc import Iterator

from affine_lsp.features.places import ops_in
from affine_lsp.features.results import QUICK_FIX, Action, Finding
from affine_lsp.features.silencing import ignored_codes, is_reported
from affine_lsp.ir.document import Document
from affine_lsp.ir.reading.misspellings import likely_intended
from affine_lsp.settings import CODES
from affine_lsp.syntax.lines import line_end, line_start
from affine_lsp.syntax.spans import Span, Splice

UNKNOWN_CODE = "unknown-ignore-code"
_is_plain_word = re.compile(r"[\w.-]{1,60}", re.ASCII).fullmatch


def unknown_code_findings(document: Document) -> list[Finding]:
    """They belong to no unit, since a comment may stand anywhere. Cheap enough for every edit."""
    findings = []
    for span, intended in _unknown_codes(document, Span(0, len(document.tree.text))):
        word = document.text[span.start : span.end]
        message = f"{f'`{word}`' if _is_plain_word(word) else 'this'} is no diagnostic code"
        message += f"; did you mean `{intended}`?" if intended else ", so it silences nothing"
        findings.append(Finding(UNKNOWN_CODE, span, message))
    return findings


def _unknown_codes(document: Document, within: Span) -> Iterator[tuple[Span, str | None]]:
    for span in ignored_codes(document.text, within):
        word = document.text[span.start : span.end]
        if word not in CODES and is_reported(document, UNKNOWN_CODE, span):
            yield span, next(iter(difflib.get_close_matches(word[:60], CODES, 1)), None)


def correction_actions(document: Document, start: int, end: int) -> list[Action]:
    """They are guesses, so none is preferred, and `fix` applies none."""
    text = document.tree.text
    lines = Span(line_start(text, start), line_end(text, max(end - 1, start)).start)
    actions = [
        _correction(UNKNOWN_CODE, span, span, intended)
        for span, intended in _unknown_codes(document, lines)
        if intended
    ]
    for op in ops_in(document, *lines):
        intended = likely_intended(op.name) if op.is_broken else None
        if intended and is_reported(document, "syntax-error", op.name_span):
            name = Span(op.name_span.start + op.is_generic, op.name_span.end - op.is_generic)
            actions.append(_correction("syntax-error", op.name_span, name, intended))
    return actions


def _correction(code: str, marked: Span, replaced: Span, word: str) -> Action:
    splices = [Splice(*replaced, word)]
    return Action(f"Change to {word}", QUICK_FIX, lambda: splices, code=code, span=marked)
