from pathlib import Path

from affine_lsp.features.layouts import layout_findings, normalize_all
from affine_lsp.ir.document import Document
from affine_lsp.settings import Settings

FOLDER = Path(__file__).parent
SETTINGS = Settings(normalizable_ops=("zlow.*",), keep_public_signatures=False)
TILES = "#tiles = affine_map<(i) -> (i floordiv 4, i mod 4)>\n"
TILED = "memref<8xf32, #tiles>"


def normalized(text):
    document = Document(text, SETTINGS)
    normalize_all(document, lambda offset: True)
    return document.text


def findings_of(document):
    tops = filter(None, map(document.op, list(document.units())))
    found = [finding for top in tops for finding in layout_findings(top)]
    return sorted(found, key=lambda finding: finding.span)


def without_notes(text):
    return "".join(line for line in text.splitlines(True) if not line.startswith("//|"))


def with_notes(text):
    """Each finding under its line, with the text that it marks and its related places."""
    document = Document(text, SETTINGS)
    lines, line_of = text.splitlines(True), document.lines.line_of
    for finding in findings_of(document):
        start, end = finding.span
        lines[line_of(start)] += f"//| {finding.code} at {text[start:end]}: {finding.message}\n"
        for related in finding.related:
            note = f"//|   line {line_of(related.span.start) + 1}: {related.message}\n"
            lines[line_of(start)] += note
    return "".join(lines)
