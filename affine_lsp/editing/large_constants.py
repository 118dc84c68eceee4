"""Sets an open file's weights aside while many edits are made, since each edit copies the text."""

from collections.abc import Callable

from affine_lsp.ir.document import Document
from affine_lsp.syntax.weights import abridge_text

_MIN_TOTAL = 1_000_000  # Fewer characters of weights are not worth reading the file again.


def edit_without_large_constants(document: Document, edit: Callable[[Document], object]) -> bool:
    """Runs `edit` on an abridged copy, and applies what it did.

    With few weights it runs nothing, and returns False.
    """
    if len(document.text) <= _MIN_TOTAL:
        return False
    abridged = abridge_text(document.text)
    if len(document.text) - len(abridged.text) < _MIN_TOTAL:
        return False
    copy = Document(abridged.text, document.settings)
    edit(copy)
    if copy.text != abridged.text:
        document.replace_text(abridged.restored(copy.text))
    return True
