"""Keeps an assumption that nobody has declared out of every edit that a command makes."""

from affine_lsp.ir.document import Document


def trust_only_declarations(document: Document) -> None:
    """Makes the document's analyses let arguments overlap unless they are declared not to.

    `fix`, `optimize` and `transform` start with this. So no transformation has to report what it
    assumes in order to be safe. Ops that were taken from the document before are outdated.
    """
    settings = document.settings.for_edits()
    if settings != document.settings:
        document.configure(settings)
