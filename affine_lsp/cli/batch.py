"""Runs one job on many files, over the cores. A file that fails costs only itself."""

import signal
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Generic, TypeVar

from affine_lsp.cli import terminal
from affine_lsp.cli.files import is_stream, name_of, read_abridged, read_text
from affine_lsp.cli.folders import find_files
from affine_lsp.cli.options import Flags, settings_of, with_flags
from affine_lsp.cli.processes import core_count, forked_map, pool_of
from affine_lsp.cli.progress import ProgressBar
from affine_lsp.cli.terminal import CannotRun, failure_log
from affine_lsp.features.progress import over_passes
from affine_lsp.ir.document import Document
from affine_lsp.runtime import frozen_heap
from affine_lsp.settings import Settings
from affine_lsp.syntax.weights import Abridged

Result = TypeVar("Result")
Progress = Callable[[int, int], None]
Job = Callable[[str, Document, Progress | None], Result]


@dataclass(frozen=True)
class _Outcome(Generic[Result]):
    result: Result | None = None
    failure: str | None = None
    warnings: list[str] = field(default_factory=list)


def _attempt(
    job: Job[Result],
    flags: Flags | None,
    abridges: bool,
    path: str,
    progress: Progress | None = None,
) -> _Outcome[Result]:
    try:
        with failure_log() as failures:
            source = read_abridged(path) if abridges else Abridged(read_text(path))
            settings = Settings() if flags is None else settings_of(path, flags)
            result = job(path, Document(source.text, settings), progress)
        return _Outcome(result, warnings=[f"{name_of(path)}: {line}" for line in failures])
    except CannotRun as error:
        return _Outcome(failure=str(error))
    except BrokenExecutor:
        return _death(path)
    except Exception as error:
        return _Outcome(failure=f"{name_of(path)}: {terminal.internal_error(error)}")


def _death(path: str) -> _Outcome[Result]:
    cause = "the process that analysed it died, perhaps for lack of memory"
    return _Outcome(failure=f"{name_of(path)}: {cause}")


def _killable(work: Callable[[], Result]) -> Result:
    """Lets Ctrl-C end the work at once. Python's own handler would wait for isl to return."""
    handler = signal.getsignal(signal.SIGINT)
    if handler is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        return work()
    finally:
        signal.signal(signal.SIGINT, handler)


def _pooled(
    attempt: Callable[[str], _Outcome[Result]], paths: Sequence[str], processes: int
) -> Iterator[_Outcome[Result]]:
    """Yields the outcomes in order, and stops early if a process dies."""
    with suppress(BrokenExecutor), pool_of(processes) as pool:
        # A stream is read in this process, which may need its text again.
        futures = [None if is_stream(path) else pool.submit(attempt, path) for path in paths]
        for path, future in zip(paths, futures):
            yield future.result() if future else attempt(path)


def _spread(
    attempt: Callable[[str], _Outcome[Result]], paths: Sequence[str], processes: int
) -> Iterator[_Outcome[Result]]:
    done = 0
    while done < len(paths):
        for outcome in _pooled(attempt, paths[done:], processes):
            done += 1
            yield outcome
        # A process died. Running this file alone shows whether it is to blame.
        if done < len(paths):
            alone = list(_pooled(attempt, [paths[done]], 1))
            done += 1
            yield alone[0] if alone else _death(paths[done - 1])


def _share_of(bar: ProgressBar, number: int, count: int, in_passes: bool) -> Progress:
    """Returns the progress of one of `count` files, which moves the bar through its share."""

    def advance(fraction: float) -> None:
        bar.advance((number + fraction) / count)

    return over_passes(advance) if in_passes else lambda done, total: advance(done / max(total, 1))


class FileBatch:
    def __init__(self, paths: Sequence[str], flags: Flags | None, jobs: int | None = None) -> None:
        """With None for `flags`, the job needs no settings, and no `affine-lsp.toml` is read."""
        with_flags(Settings(), flags or {})  # A bad flag stops the command before any work.
        self.paths = find_files(paths)
        self._flags = flags
        jobs = jobs or core_count()
        self._processes = min(jobs, len(self.paths))
        self.processes_per_file = jobs if len(self.paths) == 1 else 1
        self._failures: set[str] = set()

    @property
    def spread(self) -> Callable[..., Iterator[Any]]:
        """It maps over the excerpts of one file, on the cores that no other file needs."""
        return partial(forked_map, self.processes_per_file, min_run=1)

    @property
    def has_failed(self) -> bool:
        return bool(self._failures)

    def fail(self, message: str) -> None:
        if message not in self._failures:  # Many files may share one bad settings file.
            self._failures.add(message)
            terminal.complain(message)

    def run(
        self, job: Job[Result], verb: str, abridges: bool = False, in_passes: bool = False
    ) -> Iterator[tuple[str, Result]]:
        """Yields the results of the files that worked, in the order of the paths.

        With `abridges`, the job's document has its weights set aside. Its text may then be written
        only by `replace_text`, `print_text` or `print_diff`, which put them back.
        With `in_passes`, the job goes through its file any number of times.
        """
        bar, count = ProgressBar(verb), len(self.paths)
        attempt = partial(_attempt, job, self._flags, abridges)
        if self._processes > 1:
            outcomes = _spread(attempt, self.paths, self._processes)
        else:
            outcomes = (
                _killable(partial(attempt, path, _share_of(bar, number, count, in_passes)))
                for number, path in enumerate(self.paths)
            )
        with bar, frozen_heap():
            for done, outcome in enumerate(outcomes):
                for warning in outcome.warnings:
                    terminal.note(warning, "warning")
                if outcome.failure:
                    self.fail(outcome.failure)
                elif outcome.result is not None:
                    yield self.paths[done], outcome.result
                bar.count(done + 1, count)
