"""Starts worker processes for the command line. Only the parent writes, so any may be killed."""

import logging
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypeVar

from affine_lsp.cli.terminal import failure_log
from affine_lsp.runtime import die_with, frozen_heap

if TYPE_CHECKING:
    from concurrent.futures import ProcessPoolExecutor

Item = TypeVar("Item")
Result = TypeVar("Result")
_FORKS = sys.platform == "linux"
_MIN_RUN = 100  # A fork gets at least so many items, since neighbours share much of their analysis.
_RUNS_PER_PROCESS = 8

# Workers get their task by forking, as a document cannot be pickled.
_inherited: list[Callable[[slice], list[Any]]] = []


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


@contextmanager
def pool_of(processes: int) -> Iterator["ProcessPoolExecutor"]:
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor

    context = multiprocessing.get_context("fork" if _FORKS else "spawn")
    pool = ProcessPoolExecutor(processes, context, die_with, (os.getpid(),))
    try:
        yield pool
    finally:
        for child in multiprocessing.active_children():
            child.kill()
        pool.shutdown()


def _run_inherited(run: slice) -> tuple[list[Any], list[str]]:
    with failure_log() as failures:
        return _inherited[-1](run), list(failures)


def forked_map(
    processes: int,
    work: Callable[[Item], Result],
    items: Sequence[Item],
    min_run: int = _MIN_RUN,
) -> Iterator[Result]:
    """Works like `map`, but gives runs of neighbouring items to forks if there are enough."""
    length = max(min_run, len(items) // (processes * _RUNS_PER_PROCESS))
    processes = min(processes, len(items) // length)
    if processes < 2 or not _FORKS:
        yield from map(work, items)
        return
    runs = [slice(start, start + length) for start in range(0, len(items), length)]
    _inherited.append(lambda run: list(map(work, items[run])))
    try:
        # A fork that scanned the objects which it inherits would have to copy them all.
        with frozen_heap(), pool_of(processes) as pool:
            for results, failures in pool.map(_run_inherited, runs):
                for failure in failures:
                    logging.getLogger("affine_lsp").warning(failure)
                yield from results
    finally:
        _inherited.pop()
