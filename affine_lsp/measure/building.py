"""Compiles a kernel as most users do: with memref descriptors, and `clang -O3 -march=native`."""

import re
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from importlib.resources import files
from pathlib import Path

from affine_lsp.ir.affine import AffineMap
from affine_lsp.ir.symbols import is_function, signature_of
from affine_lsp.ir.types import MemRef
from affine_lsp.measure.buffers import buffers_of, description
from affine_lsp.measure.errors import BenchError
from affine_lsp.measure.kernels import Kernel, read_kernel
from affine_lsp.measure.processes import Limits, ProcessFailed, Runner
from affine_lsp.measure.toolchain import Toolchain
from affine_lsp.measure.workloads import Workload
from affine_lsp.measure.wrapping import support_code, with_distinct_pointers, wrapped_module

_TO_LOOPS = ("convert-linalg-to-loops", "affine-expand-index-ops", "lower-affine")
_TO_THREADS = ("convert-scf-to-openmp", "canonicalize")
_TO_LLVM = (
    "convert-vector-to-scf",
    "memref-expand",
    "expand-strided-metadata",
    "lower-affine",
    "convert-scf-to-cf",
    "convert-complex-to-standard",
    "arith-expand",
    "convert-vector-to-llvm",
    "convert-math-to-llvm",
    "convert-math-to-libm",
    "convert-to-llvm",
    "reconcile-unrealized-casts",
)
# The kernel's own functions win over those of libc, and only libraries in use are loaded.
_LINK_FLAGS = ("-Wl,-Bsymbolic", "-Wl,--as-needed") if sys.platform == "linux" else ()
_ERROR = re.compile(r"^(.*?)\berror: (.*)", re.MULTILINE)
_MAX_MESSAGE = 300


@dataclass(frozen=True)
class Options:
    noalias: bool = False  # Build as a pipeline that marks the kernel's pointers as distinct.
    threads: int = 1  # With more, parallel loops go through OpenMP.
    limits: Limits = field(default_factory=Limits)


@dataclass(frozen=True)
class Executable:
    """Holds the files of one kernel."""

    folder: Path
    distinct_memrefs: frozenset[int]  # These are positions among the memref arguments.

    @property
    def library(self) -> Path:
        return self.folder / "kernel.so"

    @property
    def description(self) -> Path:
        return self.folder / "buffers.txt"


def complaint_in(failure: ProcessFailed) -> str:
    """Returns the first error that a program printed, or else how it ended."""
    found = _ERROR.search(failure.log)
    if not found:
        return str(failure)
    line = re.search(r'source\.mlir"?:(\d+):', found[1])
    return (f"line {line[1]}: " if line else "") + found[2][:_MAX_MESSAGE]


def _has_layout_maps(kernel: Kernel) -> bool:
    """Tells whether a type has a layout map, which MLIR lowers only if it amounts to strides."""
    for function in filter(is_function, kernel.neighbours):
        signature = signature_of(function)
        kinds = [kind for op in function.walk() for kind in op.result_types]
        kinds += (*signature.inputs, *signature.outputs) if signature else ()
        if any(isinstance(each, MemRef) and isinstance(each.layout, AffineMap) for each in kinds):
            return True
    return False


@dataclass(frozen=True)
class Builder:
    toolchain: Toolchain
    options: Options
    runner: Runner

    def _run(self, tool: Path, *arguments: str | Path, subject: str = "it") -> None:
        try:
            self.runner.run([tool, *arguments], self.options.limits.build_seconds)
        except ProcessFailed as failure:
            if self.options.threads > 1 and re.search(r"-lomp|libomp", failure.log):
                raise BenchError(
                    "threads need OpenMP: install it (Debian: libomp-22-dev)"
                ) from None
            raise BenchError(
                f"{tool.name} cannot build {subject}: {complaint_in(failure)}"
            ) from None

    def _optimize(self, source: Path, passes: Sequence[str], output: Path) -> None:
        # Locations carry the user's line numbers through to the errors of later tools.
        flags = ["--mlir-disable-threading", "--mlir-print-debuginfo", "-o", str(output)]
        self._run(self.toolchain.mlir_opt, source, *flags, *(f"--{each}" for each in passes))

    def _new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.runner.folder))

    def driver(self) -> Path:
        """Builds the program that loads and times kernels."""
        source, program = (self.runner.folder / name for name in ("driver.c", "driver"))
        source.write_bytes(files(__package__).joinpath("driver.c").read_bytes())
        self._run(
            self.toolchain.clang,
            "-O2",
            source,
            "-ldl",
            "-o",
            program,
            subject="the program that times kernels",
        )
        return program

    def write(self, kernel: Kernel, workload: Workload) -> Executable:
        """Writes the sources of a program. Raises `BenchError` if the workload does not fit."""
        buffers, limit = buffers_of(kernel, workload), self.options.limits.memory
        if (size := sum(each.bytes for each in buffers)) > limit:
            raise BenchError(
                f"its inputs take {size // 2**20} MiB, past the limit of {limit // 2**20} MiB"
            )
        memrefs = [k for k, kind in enumerate(kernel.signature.inputs) if isinstance(kind, MemRef)]
        distinct = (
            n for n, k in enumerate(memrefs) if self.options.noalias or k in kernel.distinct
        )
        program = Executable(self._new_folder(), frozenset(distinct))
        _write(program.folder / "source.mlir", wrapped_module(kernel), kernel)
        (program.folder / "support.ll").write_text(support_code(buffers))
        program.description.write_text(description(buffers))
        return program

    def compile(self, program: Executable, clang_flags: Sequence[str] = ()) -> None:
        """Turns the sources into a library. It reads no document, so any thread may call it."""
        source, lowered, code, support = (
            program.folder / name
            for name in ("source.mlir", "lowered.mlir", "kernel.ll", "support.ll")
        )
        threads = _TO_THREADS if self.options.threads > 1 else ()
        self._optimize(source, [*_TO_LOOPS, *threads, *_TO_LLVM], lowered)
        self._run(self.toolchain.mlir_translate, "--mlir-to-llvmir", lowered, "-o", code)
        if program.distinct_memrefs:
            marked = with_distinct_pointers(code.read_text("latin-1"), program.distinct_memrefs)
            code.write_text(marked, "latin-1")
        self._link([code, support], clang_flags, program.library)

    def _link(self, sources: Sequence[Path], extra_flags: Sequence[str], library: Path) -> None:
        flags = ["-O3", "-march=native", "-g0", "-Wno-override-module", "-fno-crash-diagnostics"]
        flags += ["-shared", "-fPIC", *_LINK_FLAGS, *extra_flags]
        if self.options.threads > 1:
            flags.append("-fopenmp")
        helpers = self.toolchain.runtime_libraries
        folders = {each.parent for each in helpers} | {
            self.toolchain.clang.resolve().parents[1] / "lib"
        }
        for folder in sorted(folders):
            flags += [f"-L{folder}", "-Xlinker", "-rpath", "-Xlinker", str(folder)]
        self._run(self.toolchain.clang, *flags, *sources, *helpers, "-lm", "-o", library)

    def lowerable(self, kernel: Kernel) -> Kernel:
        """Returns the kernel with its layout maps normalized, as a pipeline has to for lowering."""
        if not _has_layout_maps(kernel):
            return kernel
        source, normalized = (self._new_folder() / name for name in ("source.mlir", "plain.mlir"))
        section = kernel.function.scope.section.body
        text = kernel.document.text
        blank = "\n" * text.count("\n", 0, section.start)
        _write(source, blank + text[section.start : section.end].removeprefix("\ufeff"), kernel)
        self._optimize(source, ["normalize-memrefs"], normalized)
        result = read_kernel(normalized.read_text("utf-8"), kernel.name)
        changed = frozenset(
            position
            for position, kind in enumerate(kernel.signature.inputs)
            if isinstance(kind, MemRef) and isinstance(kind.layout, AffineMap)
        )
        return replace(result, distinct=kernel.distinct, normalized=changed)


def _write(path: Path, text: str, kernel: Kernel) -> None:
    with path.open("wb") as file:
        file.writelines(kernel.source.pieces_of(text) if kernel.source else [text.encode()])
