"""What the tests of reading share."""

from pathlib import Path

from affine_lsp.features.errors import errors_in, file_errors
from affine_lsp.ir.document import Document

KERNELS = {
    path.stem: path.read_text(encoding="utf-8")
    for path in sorted((Path(__file__).parent / "kernels").glob("*.mlir"))
}


def findings_of(document):
    found = [finding for unit in document.units() for finding in errors_in(document, unit)]
    return file_errors(document) or sorted(found, key=lambda finding: finding.span)


def errors_of(text):
    """The line, code and message of each finding."""
    document = Document(text)
    return [
        (document.lines.line_of(finding.span.start) + 1, finding.code, finding.message)
        for finding in findings_of(document)
    ]
