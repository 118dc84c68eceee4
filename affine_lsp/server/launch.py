"""Starts the server."""

import logging
import os
import sys

from affine_lsp.runtime import tune_interpreter
from affine_lsp.server.process import WorkerProcess


def prepare_process() -> None:
    """Sets up the server or its worker. Editors keep standard error as the server's log."""
    logging.basicConfig(format="%(levelname)s %(name)s: %(message)s", level=logging.WARNING)
    tune_interpreter(young_objects=20_000)


def launch(editor: int | None = None) -> int:
    """Serves until the input ends, or the process with the id `editor` does."""
    prepare_process()
    sys.setswitchinterval(0.001)  # Threads carry the messages, and must not wait for analysis.
    protocol_output = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # A stray print must not corrupt the protocol.
    worker = WorkerProcess()  # It starts first, so that its imports overlap with those of pygls.
    try:
        from affine_lsp.server.app import serve

        return serve(worker, protocol_output, editor)
    finally:
        worker.stop()
