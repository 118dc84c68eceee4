"""Fixtures hold their findings under the line: `//~ CODE at `TEXT`: MESSAGE`."""

import re

from affine_lsp.ir.document import Document
from tests.syntax.reading import findings_of


def without_expectations(text):
    return re.sub(r"(?m)^//~.*\n", "", text)


def annotated(text):
    document = Document(text)
    lines = text.split("\n")
    for finding in findings_of(document):
        marked = text[finding.span.start : finding.span.end].partition("\n")[0]
        note = f"\n//~ {finding.code} at `{marked}`: {finding.message}"
        lines[document.lines.line_of(finding.span.start)] += note
    return "\n".join(lines)


def sections_of(path):
    return path.read_text(encoding="utf-8").split("// -----\n")
