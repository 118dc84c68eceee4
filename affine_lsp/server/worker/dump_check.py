"""The verification of an IR dump's passes, which the worker does when all else is done."""

import logging
from collections.abc import Iterator

from affine_lsp.features.results import Finding
from affine_lsp.features.verification.dumps import dump_steps, skipped_verification
from affine_lsp.ir.document import Document
from affine_lsp.syntax.dumps import is_dump
from affine_lsp.syntax.lines import line_end
from affine_lsp.syntax.spans import Span

_logger = logging.getLogger("affine_lsp")


class DumpCheck:
    """It holds for one version of the text."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._steps: Iterator[list[Finding]] = dump_steps(document)
        self.findings: list[Finding] = []
        self.is_done = not is_dump(document.text)

    def step(self) -> bool:
        """Compares one function across one pass, and returns whether there is news."""
        try:
            found = next(self._steps, None)
        except Exception:
            _logger.exception("the verification of a dump failed")
            self.give_up("met an internal error; the server's log says more")
            return True
        self.findings += found or ()
        self.is_done = found is None
        return found != []

    def give_up(self, how: str) -> None:
        self.is_done = True
        first_line = Span(0, line_end(self._document.text, 0).start)
        message = f"the verification of this dump {how}"
        self.findings += skipped_verification(self._document, first_line, message)
