"""Cuts a file into sections that are read apart: the parts of a lit test, or a pass's dumps."""

import re
from itertools import pairwise

from affine_lsp.syntax.lines import line_start
from affine_lsp.syntax.spans import Span

_LIT_FLAG = "split-input-file"
_SEPARATOR = re.compile(r"// -----(?:[ \t]*(?=[\r\n]|\Z)|//[^\r\n]*)")
_LIT_SEPARATOR = re.compile(r"// -----[^\r\n]*")
_DUMP = "// -----// IR Dump "
_SEVERITY = re.compile(r": (?:error|warning|remark|note): ")
_is_place = re.compile(r"[^\s%\"].*:\d+|loc\(.*\)").fullmatch
# No line of printed IR starts as these do: reports of timing and statistics, the listing of a
# pipeline, and the messages of a crash.
_REPORT = re.compile(r"^(?:[=\[*]|[A-Z](?!\w*\.\w)|(?!//)[\w./-]{1,300}: )", re.MULTILINE)
_MAX_PLACE = 2000  # The `file:line:column` of a report has fewer characters.
_RESULT = re.compile(r'\n\r?\n(?=[#!]|module\b|"builtin\.module")')


def section_spans(text: str) -> list[Span]:
    """A lit test splits at every `// -----`; elsewhere a longer comment is only a banner."""
    separator = _LIT_SEPARATOR if _LIT_FLAG in text else _SEPARATOR
    cuts = [
        found.start()
        for found in separator.finditer(text)
        if not text[line_start(text, found.start()) : found.start()].strip(" \t\f\v\ufeff")
    ]
    spans = [Span(start, end) for start, end in pairwise([0, *cuts, len(text)])]
    if not any(is_dump(text, cut) for cut in cuts):
        return spans
    # Where both streams went to one file, the pipeline's result follows the last dump.
    if is_dump(text, cuts[-1]) and (result := _RESULT.search(text, cuts[-1])):
        spans[-1:] = [Span(cuts[-1], result.end()), Span(result.end(), len(text))]
    return [_before_log(text, span) for span in spans]


def is_dump(text: str, section_start: int) -> bool:
    return text.startswith(_DUMP, section_start)


def _before_log(text: str, span: Span) -> Span:
    """MLIR prints diagnostics and reports between the dumps. They belong to no section."""
    if report := _REPORT.search(text, *span):
        span = Span(span.start, report.start())
    for found in _SEVERITY.finditer(text, *span):
        start = max(line_start(text, found.start()), span.start)
        is_short = found.start() - start < _MAX_PLACE
        if is_short and _is_place(text, start, found.start()) and not text.startswith("//", start):
            return Span(span.start, start)
    return span


def may_part_sections(lines: str) -> bool:
    """Tells whether these lines may decide where a section ends, other than after the last dump."""
    if "// ---" in lines or _LIT_FLAG in lines:
        return True
    return bool(_SEVERITY.search(lines) or _REPORT.search(lines))
