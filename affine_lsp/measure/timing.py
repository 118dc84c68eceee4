"""Builds versions of a kernel and times them against one another.

For example:

    with workbench(find_toolchain(), Options()) as bench:
        kernels = [bench.prepare(read_kernel(text)) for text in texts]
        timings = bench.compare(kernels, workload_for(kernels[0]))
"""

import errno
import re
import tempfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median

import psutil

from affine_lsp.measure.building import Builder, Executable, Options, complaint_in
from affine_lsp.measure.errors import BenchError
from affine_lsp.measure.kernels import Kernel
from affine_lsp.measure.processes import ProcessFailed, Runner
from affine_lsp.measure.toolchain import Toolchain
from affine_lsp.measure.workloads import Workload

Progress = Callable[[int, int], None]
_LONG_SECONDS = 1.0  # A kernel that takes longer needs few rounds.
_FEW_ROUNDS = 2
_LEAST_GAIN = 0.04  # Less can come from where the code or the data happens to lie.
_CAUSES = {
    "SIGSEGV": "it may leave its buffers at these sizes, or overflow the stack",
    "SIGFPE": "it may divide an integer by zero",
    "SIGABRT": "an assertion failed, or it freed a buffer that is not its own",
}


@dataclass(frozen=True)
class Effort:
    """The versions take turns for some rounds, so that a busy spell hits all alike."""

    rounds: int = 5
    seconds: float = 0.05  # In each round, a version is called again and again for this long.
    checks_signs: bool = True  # Whether results are also compared on inputs of both signs.


CAREFUL = Effort()


@dataclass(frozen=True)
class Timing:
    samples: tuple[float, ...]  # Each round gives the least seconds that a call took.
    # These are hashes of what it computes from positive and from signed inputs.
    results: tuple[str, str]
    is_repeatable: bool = True  # Whether all rounds computed the same.
    probed: tuple[int, ...] = ()  # The kernel left these in the global `PROBE`, if it has that.

    @property
    def seconds(self) -> float:
        return min(self.samples)

    @property
    def spread(self) -> float:
        """Tells by what fraction the median round was slower than the best."""
        return median(self.samples) / self.seconds - 1

    def beats(self, other: "Timing") -> bool:
        """Tells whether it is faster by more than the noise of both."""
        noise = max(_LEAST_GAIN, self.spread, other.spread)
        return other.seconds > self.seconds * (1 + noise)

    def has_results_of(self, other: "Timing") -> bool:
        return self.is_repeatable and self.results == other.results


class Workbench:
    """Holds a temporary folder with a driver in it. One serves any number of kernels."""

    def __init__(self, builder: Builder, pool: ThreadPoolExecutor) -> None:
        self._builder, self._pool = builder, pool
        self._driver = pool.submit(builder.driver)

    def require_driver(self) -> None:
        """Raises `BenchError` if the tools cannot build the driver, and so can time nothing."""
        self._driver.result()

    def prepare(self, kernel: Kernel) -> Kernel:
        """Returns the kernel as it is built. Its types may change, and with them its workload."""
        return self._builder.lowerable(kernel)

    def build(
        self,
        kernels: Sequence[Kernel | BenchError],
        workload: Workload,
        clang_flags: Sequence[str] = (),
    ) -> list[Executable | BenchError]:
        """Compiles the kernels on all cores. One that fails gets its error instead."""

        def written(kernel: Kernel | BenchError) -> Executable | BenchError:
            try:
                return (
                    self._builder.write(kernel, workload) if isinstance(kernel, Kernel) else kernel
                )
            except BenchError as error:
                return error

        def compiled(program: Executable | BenchError) -> Executable | BenchError:
            try:
                if isinstance(program, Executable):
                    self._builder.compile(program, clang_flags)
            except BenchError as error:
                return error
            return program

        return list(self._pool.map(compiled, map(written, kernels)))

    def _run(self, program: Executable, seconds: float, checks: bool) -> Timing:
        options, runner = self._builder.options, self._builder.runner
        limits, report = options.limits, program.library.with_name("report.txt")
        command = [self._driver.result(), program.library, program.description, report]
        clock, mode = "wall" if options.threads > 1 else "cpu", "check" if checks else "time"
        words = [clock, str(seconds), str(limits.run_seconds), str(limits.memory), mode]
        try:
            # The driver limits each call itself. This limit also covers a kernel that blocks that.
            patience = 4 * limits.run_seconds + 60
            runner.run([*command, *words], patience, {"OMP_NUM_THREADS": str(options.threads)})
        except ProcessFailed as failure:
            raise BenchError(_why_it_failed(failure, limits.run_seconds)) from None
        if len(fields := report.read_text().split()) < 3:
            raise BenchError("the kernel ended the program instead of returning")
        seconds, probed = max(float(fields[0]), 1e-10), tuple(map(int, fields[3:]))
        return Timing((seconds,), (fields[1], fields[2]), probed=probed)

    def _with_round(self, program: Executable, so_far: Timing | None, effort: Effort) -> Timing:
        if so_far is None:
            return self._run(program, effort.seconds, checks=effort.checks_signs)
        if so_far.seconds > _LONG_SECONDS and len(so_far.samples) >= _FEW_ROUNDS:
            return so_far
        new = self._run(program, effort.seconds, checks=False)
        is_repeatable = so_far.is_repeatable and new.results[0] == so_far.results[0]
        return replace(so_far, samples=so_far.samples + new.samples, is_repeatable=is_repeatable)

    def time(
        self,
        programs: Sequence[Executable | BenchError],
        effort: Effort = CAREFUL,
        progress: Progress | None = None,
    ) -> list[Timing | BenchError]:
        """Runs one program at a time. An error among the programs is passed through."""
        outcomes: dict[int, Timing | BenchError] = {}
        turns = [*enumerate(programs)] * effort.rounds
        for done, (index, program) in enumerate(turns):
            if progress:
                progress(done, len(turns))
            so_far = outcomes.get(index)
            if isinstance(program, BenchError):
                outcomes[index] = program
            elif not isinstance(so_far, BenchError):
                try:
                    outcomes[index] = self._with_round(program, so_far, effort)
                except BenchError as error:
                    outcomes[index] = error
        return list(outcomes.values())

    def compare(
        self, kernels: Sequence[Kernel], workload: Workload, effort: Effort = CAREFUL
    ) -> list[Timing | BenchError]:
        return self.time(self.build(kernels, workload), effort)


def _why_it_failed(failure: ProcessFailed, limit: float) -> str:
    if failure.signal_name == "SIGALRM":
        return f"the kernel did not return within the limit of {limit:g} s"
    if failure.signal_name:
        cause = _CAUSES.get(failure.signal_name)
        return f"the kernel {failure}" + (f": {cause}" if cause else "")
    if found := re.search(r"undefined symbol: (.*)", failure.log):
        return f"it calls @{found[1]}, which the file does not define"
    return complaint_in(failure) if "error: " in failure.log else f"the kernel {failure}"


@contextmanager
def workbench(toolchain: Toolchain, options: Options) -> Iterator[Workbench]:
    """However the block ends, no file and no process is left."""
    try:
        with tempfile.TemporaryDirectory(prefix="affine-lsp-") as folder:
            runner = Runner(Path(folder).absolute(), options.limits.memory)
            with ThreadPoolExecutor(psutil.cpu_count()) as pool:
                try:
                    yield Workbench(Builder(toolchain, options, runner), pool)
                finally:
                    runner.stopped.set()
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        remedy = "TMPDIR names the folder for them"
        raise BenchError(f"cannot write temporary files ({error.strerror}); {remedy}") from None


def duration_text(seconds: float) -> str:
    """Returns a time with three digits, such as `12.3 ms`."""
    units = (("s", 1.0), ("ms", 1e-3), ("us", 1e-6), ("ns", 1e-9))
    unit, size = next((each for each in units if seconds >= each[1]), units[-1])
    value = seconds / size
    decimals = (value < 10) + (value < 100)
    return f"{value:.{decimals}f} {unit}"
