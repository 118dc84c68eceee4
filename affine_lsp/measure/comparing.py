"""`bench` times versions of one function, and tells whether they compute the same."""

from collections.abc import Sequence
from dataclasses import dataclass

from affine_lsp.measure.building import Options
from affine_lsp.measure.errors import BenchError
from affine_lsp.measure.kernels import Kernel, read_kernel
from affine_lsp.measure.timing import Progress, Timing, Workbench, workbench
from affine_lsp.measure.toolchain import Toolchain
from affine_lsp.measure.workloads import Workload, in_comment, workload_for
from affine_lsp.syntax.weights import Abridged


@dataclass(frozen=True)
class Request:
    function: str | None = None
    sizes: Sequence[int] = ()
    scalars: Sequence[int] = ()


@dataclass(frozen=True)
class BenchResult:
    kernel: Kernel  # This is the first version, as it was written.
    workload: Workload
    first: Timing
    others: Sequence[Timing | BenchError]

    def same_results(self, timing: Timing) -> bool | None:
        """Returns None if the first version does not even agree with itself."""
        return timing.has_results_of(self.first) if self.first.is_repeatable else None


def requested_workload(written: Kernel, prepared: Kernel, request: Request) -> Workload:
    """Takes the numbers from the request, or else from comments, which only `written` still has."""
    sizes = request.sizes or in_comment(written, "sizes")
    return workload_for(prepared, sizes, request.scalars or in_comment(written, "scalars"))


def _other(bench: Workbench, source: str | Abridged, name: str) -> Kernel | BenchError:
    try:
        return bench.prepare(read_kernel(source, name))
    except BenchError as error:
        return error


def compare_versions(
    sources: Sequence[str | Abridged],
    request: Request,
    toolchain: Toolchain,
    options: Options,
    progress: Progress | None = None,
) -> BenchResult:
    """Raises `BenchError` if the first version fails. Another one that fails gets its error."""
    written = read_kernel(sources[0], request.function)
    with workbench(toolchain, options) as bench:
        first = bench.prepare(written)
        workload = requested_workload(written, first, request)
        versions = [first, *(_other(bench, each, written.name) for each in sources[1:])]
        programs = bench.build(versions, workload)
        if isinstance(programs[0], BenchError):
            raise programs[0]
        timing, *others = bench.time(programs, progress=progress)
    if isinstance(timing, BenchError):
        raise timing
    return BenchResult(written, workload, timing, others)
