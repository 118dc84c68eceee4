"""Starts the worker process, which runs all that needs isl."""

import os
import sys
from contextlib import suppress
from multiprocessing.connection import Connection

from affine_lsp.ir.document import Document
from affine_lsp.runtime import die_with
from affine_lsp.server.heap import HEAP
from affine_lsp.server.launch import prepare_process
from affine_lsp.server.process import Heartbeat
from affine_lsp.server.worker.scheduler import Scheduler


def _warm_up() -> None:
    """Builds the parser while the server is still shaking hands with the editor."""
    list(Document("%m = memref.alloc() : memref<4xf32>").nests())


def main() -> None:
    parent, channel, shared = map(int, sys.argv[1:])
    die_with(parent)
    prepare_process()
    _warm_up()
    HEAP.tidy()
    connection = Connection(channel)
    # A helper that kept the socket would hide the worker's end.
    os.register_at_fork(after_in_child=connection.close)
    with suppress(ConnectionError):
        Scheduler(connection, Heartbeat(shared)).run()


if __name__ == "__main__":
    main()
