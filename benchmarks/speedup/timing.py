"""Makes the versions of a kernel, ours and our peers', and times them against one another."""

import resource
import subprocess
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from affine_lsp.measure.building import Executable, Options
from affine_lsp.measure.comparing import Request, requested_workload
from affine_lsp.measure.errors import BenchError
from affine_lsp.measure.kernels import read_kernel
from affine_lsp.measure.timing import Effort, Timing, workbench
from affine_lsp.measure.toolchain import find_toolchain

_PIPELINES = {
    "mlir-opt fusion and scalrep": ("--affine-loop-fusion", "--affine-scalrep"),
    "mlir-opt tiling": ("--affine-loop-tile=tile-size=32",),
}
_POLLY = ("-mllvm", "-polly")


@dataclass(frozen=True)
class Version:
    text: str
    clang_flags: tuple[str, ...] = ()


def _seconds_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _output_of(*command: str, text: str) -> str:
    return subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout


def our_version(text: str, *command: str) -> tuple[Version, float]:
    """Returns what one of our commands makes of the text, and its processor seconds."""
    start, arguments = _seconds_of_children(), (*command, "--assume-distinct-arguments", "-")
    output = _output_of(sys.executable, "-m", "affine_lsp", *arguments, text=text)
    return Version(output), _seconds_of_children() - start


def peer_versions(text: str) -> Iterator[tuple[str, Version | None]]:
    for name, flags in _PIPELINES.items():
        try:
            yield name, Version(_output_of(str(find_toolchain().mlir_opt), *flags, text=text))
        except subprocess.CalledProcessError:
            yield name, None
    yield "Polly", Version(text, _POLLY)


def timings_of(versions: Sequence[Version], options: Options, rounds: int) -> dict[Version, Timing]:
    """Times the versions in turns. It leaves out those that fail, or differ from the first."""
    versions = list(dict.fromkeys(versions))
    with workbench(find_toolchain(), options) as bench:
        written = read_kernel(versions[0].text)
        workload = requested_workload(written, bench.prepare(written), Request())
        programs: list[Executable | BenchError] = []
        for version in versions:
            kernel = bench.prepare(read_kernel(version.text, written.name))
            programs += bench.build([kernel], workload, version.clang_flags)
        outcomes = bench.time(programs, Effort(rounds))
    if isinstance(first := outcomes[0], BenchError):
        raise first
    may_differ = "fastmath" in versions[0].text
    return {
        version: each
        for version, each in zip(versions, outcomes)
        if isinstance(each, Timing) and (may_differ or each.has_results_of(first))
    }
