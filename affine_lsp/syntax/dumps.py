"""Reads the headers that `-mlir-print-ir-after-all` and its relatives put above each section."""

import re
from dataclasses import dataclass

from affine_lsp.syntax.spans import Span
from affine_lsp.syntax.tree import Body

_header = re.compile(r"// -----// IR Dump (Before|After) ([^\r\n]*)").match
_TRAILER = "//----- //"
_SCOPE = re.compile(r" \('([^' ]+)' operation(?:: @(.*))?\)$")
_ARGUMENT_UP_TO_22 = re.compile(r"( Failed)?(?: \(([^\s()]*)\))?$")
_ARGUMENT_FROM_23 = re.compile(r"( Failed)?: ([^\s{(]*)")  # The pass's options follow it.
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
    when: str  # It is "Before" or "After".
    pass_name: str  # An example is `AffineScalarReplacement`.
    argument: str  # An example is `affine-scalrep`. Old versions print none.
    has_failed: bool
    # With `-mlir-print-ir-module-scope`: the name and the symbol of the op that the pass ran on.
    anchor: tuple[str, str] | None


def dump_header(section: Body) -> DumpHeader | None:
    """Reads the header in the spelling of any LLVM from 13 on. Other sections have none."""
    if not (found := _header(section.tree.text, section.start, section.end)):
        return None
    span = Span(found.start(), found.start() + len(found[0].rstrip()))
    title = found[2].rstrip().removesuffix(_TRAILER).rstrip()
    anchor = None
    if scope := _SCOPE.search(title):
        title, anchor = title[: scope.start()], (scope[1], scope[2] or "")
    rest = _ARGUMENT_FROM_23.search(title) or _ARGUMENT_UP_TO_22.search(title)
    assert rest  # The second pattern matches at the end of any text.
    has_failed = bool(rest[1]) or title.endswith(" Failed")
    return DumpHeader(span, found[1], title[: rest.start()], rest[2] or "", has_failed, anchor)
