"""Has a helper verify the passes of an IR dump, once all else is done."""

import logging
from functools import partial

from affine_lsp.features.results import Finding
from affine_lsp.features.verification.dumps import dump_steps, skipped_verification
from affine_lsp.ir.document import Document
from affine_lsp.server.worker.helper import Helper, HelperLost
from affine_lsp.syntax.dumps import is_dump
from affine_lsp.syntax.lines import line_end
from affine_lsp.syntax.spans import Span

_WAIT_SECONDS = 0.01
_logger = logging.getLogger("affine_lsp")


def _given_up(document: Document, how: str) -> list[Finding]:
    first_line = Span(0, line_end(document.text, 0).start)
    return skipped_verification(document, first_line, f"the verification of this dump {how}")


def _verify(document: Document, helper: Helper) -> None:
    """Sends the findings as they come, and at last `None`."""
    helper.renew_patience()
    try:
        for found in dump_steps(document):
            helper.renew_patience()
            if found:
                helper.connection.send(found)
    except Exception:
        _logger.exception("the verification of a dump failed")
        how = "met an internal error; the server's log says more"
        helper.connection.send(_given_up(document, how))
    helper.connection.send(None)


class DumpCheck:
    """It holds for one version of the text."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._helper: Helper | None = None
        self.findings: list[Finding] = []
        self.is_done = not is_dump(document.text)

    def step(self) -> bool:
        """Waits a moment for findings, and returns whether there is news."""
        document = self._document
        self._helper = self._helper or Helper(partial(_verify, document), len(document.text))
        if not self._helper.connection.poll(_WAIT_SECONDS):
            return False
        try:
            found = self._helper.receive()
        except HelperLost as how:
            self.findings += _given_up(document, f"{how}; edit it to retry")
            found = None
        if isinstance(found, list):
            self.findings += found
        else:
            self.stop()
        return True

    def stop(self) -> None:
        self.is_done = True
        if self._helper:
            self._helper.stop()
