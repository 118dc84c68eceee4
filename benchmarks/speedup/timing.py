"""Compiles a kernel with clang -O3, and times it on one core.

The kernel is the last public function of its text. It takes scalars and memrefs of static shape,
which do not alias, and returns nothing.
"""

import re
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from math import prod
from pathlib import Path

MLIR_OPT, TRANSLATE, CLANG = "mlir-opt-22", "mlir-translate-22", "clang-22"
_TIMER = Path(__file__).with_name("timer.c")
_LOWERING = (
    "--convert-linalg-to-loops",
    "--affine-expand-index-ops",
    "--expand-strided-metadata",
    "--lower-affine",
    "--convert-scf-to-cf",
    "--arith-expand",
    "--convert-vector-to-llvm",
    "--convert-math-to-llvm",
    "--convert-func-to-llvm=use-bare-ptr-memref-call-conv",
    "--convert-to-llvm",
    "--reconcile-unrealized-casts",
)
_C_TYPES = {"f32": "float", "f64": "double", "index": "int64_t"}


class ToolFailed(Exception):
    """A compiler refused the text, or the program crashed."""


@dataclass(frozen=True)
class Version:
    text: str
    clang_flags: tuple[str, ...] = ()


@dataclass(frozen=True)
class Timing:
    seconds: float
    digest: str  # of the bits that the kernel leaves in its arguments


def run_tool(*command: str | Path, text: str = "") -> str:
    done = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
    if done.returncode:
        raise ToolFailed(f"{command[0]} exited with {done.returncode}: {done.stderr[:400]}")
    return done.stdout


def _c_type(element: str) -> str:
    return _C_TYPES.get(element) or f"int{element[1:]}_t"


def _header(name: str, types: Sequence[str]) -> str:
    parameters, arguments, arrays = [], [], []
    for position, kind in enumerate(types):
        if kind.startswith("memref<"):
            *extents, element = re.split(r"(?<=\d)x", kind.removeprefix("memref<")[:-1])
            side = extents[0] if len(extents) == 2 and len(set(extents)) == 1 else 0
            count = prod(map(int, extents))
            arrays.append(f"X({_c_type(element)}, array{position}, {count}L, {side})")
            parameters.append("void *")
            arguments.append(f"array{position}")
        else:
            parameters.append(_c_type(kind))
            arguments.append("1.5" if kind.startswith("f") else "8")
    return (
        f"void {name}({', '.join(parameters)});\n"
        f"#define CALL {name}({', '.join(arguments)})\n"
        f"#define ARRAYS(X) {' '.join(arrays)}\n"
    )


def build(version: Version, folder: Path) -> Path:
    """The program that times the version."""
    module = run_tool(MLIR_OPT, "--mlir-print-local-scope", text=version.text)
    name, signature = re.findall(r"func\.func @(\w+)\((.*?)\)", module)[-1]
    # As a library call, a strided copy would be slow, and would flatter whoever removes it.
    copy = r"memref\.copy (%\S+), (%\S+) : (.+) to (.+)"
    module = re.sub(copy, r"linalg.copy ins(\1 : \3) outs(\2 : \4)", module)
    llvm = run_tool(TRANSLATE, "--mlir-to-llvmir", text=run_tool(MLIR_OPT, *_LOWERING, text=module))
    head = next(line for line in llvm.splitlines() if line.startswith(f"define void @{name}("))
    folder.mkdir(parents=True, exist_ok=True)
    source, compiled, program = (folder / each for each in ("kernel.ll", "kernel.o", "timer"))
    source.write_text(llvm.replace(head, head.replace("ptr ", "ptr noalias ")))
    (folder / "kernel.h").write_text(_header(name, re.findall(r": ([^,]+)", signature)))
    flags = ("-O3", "-march=native", "-Wno-override-module", *version.clang_flags)
    run_tool(CLANG, *flags, "-c", source, "-o", compiled)
    run_tool(CLANG, "-O1", "-I", folder, _TIMER, compiled, "-lm", "-o", program)
    return program


def time_once(program: Path) -> Timing:
    seconds, digest = run_tool(program).split()
    return Timing(float(seconds), digest)


def time_in_turns(programs: Mapping[Version, Path], rounds: int) -> dict[Version, Timing]:
    """The least time of each that runs. They take turns, so that a busy spell hits all alike."""
    timings: dict[Version, list[Timing]] = {}
    for _ in range(rounds):
        for version, program in programs.items():
            with suppress(ToolFailed):
                timing = time_once(program)
                timings.setdefault(version, []).append(timing)
    return {version: min(own, key=lambda t: t.seconds) for version, own in timings.items()}
