"""Reads the headers that `-mlir-print-ir-after-all` and its relatives put above each section."""

import re
from dataclasses import dataclass

from affine_lsp.syntax.spans import Span
from affine_lsp.syntax.tree import Body

_header = re.compile(
    r"// -----// IR Dump (Before|After) ([^\r\n]{1,300}?)( Failed)?"
    r"(?: \(([\w-]+)\))?(?: \('[^\r\n]*\))? //----- //"
).match
# MLIR 12 and earlier wrote the second form.
_ANY_HEADER = re.compile(
    r"(?:^|\r)[ \t\f\v\ufeff]*// (?:-----//|\*\*\*) IR Dump (?:Before|After) ", re.MULTILINE
)


def is_dump(text: str) -> bool:
    """Tells whether some line of the text is a header that a pass manager printed."""
    return " IR Dump " in text and bool(_ANY_HEADER.search(text))


@dataclass(frozen=True)
class DumpHeader:
    span: Span
    when: str  # "Before" or "After"
    pass_name: str  # as `AffineScalarReplacement`
    argument: str  # as `affine-scalrep`; old versions print none
    has_failed: bool


def dump_header(section: Body) -> DumpHeader | None:
    """None for a section that no pass printed."""
    if not (found := _header(section.tree.text, section.start, section.end)):
        return None
    return DumpHeader(Span(*found.span()), found[1], found[2], found[4] or "", bool(found[3]))
