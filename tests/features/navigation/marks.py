"""Texts with `|` at the cursor."""

from affine_lsp.ir.document import Document


def at_cursor(marked):
    return Document(marked.replace("|", "", 1)), marked.index("|")
