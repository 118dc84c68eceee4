"""What mlir-opt's own passes make of a kernel, from bufferized linalg down to branches."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from pathlib import Path

from tests.execution.mlir_tools import ToolFailed, mlir_opt
from tests.verification.judging import Pair

_KERNELS = Path(__file__).with_name("kernels")
_FIXED_SIZE = "10"  # No tile and no vector divides it.
_SECONDS = 20

ON_LINALG = (
    "linalg-generalize-named-ops convert-linalg-to-loops canonicalize convert-scf-to-cf",
    """convert-linalg-to-parallel-loops scf-parallel-loop-fusion
    scf-parallel-loop-tiling=parallel-loop-tile-sizes=4,4 lower-affine convert-scf-to-cf""",
    """convert-linalg-to-loops loop-invariant-code-motion fold-memref-alias-ops
    expand-strided-metadata lower-affine scf-for-to-while convert-scf-to-cf""",
)
TO_AFFINE = "convert-linalg-to-affine-loops"
ON_AFFINE = (
    """cse affine-loop-fusion affine-scalrep affine-loop-tile=tile-size=4 lower-affine
    scf-for-loop-peeling convert-scf-to-cf""",
    """affine-super-vectorize=virtual-vector-size=4 lower-affine convert-vector-to-scf
    convert-scf-to-cf""",
    "affine-data-copy-generate=generate-dma=true affine-pipeline-data-transfer",
    "affine-parallelize=parallel-reductions=true lower-affine convert-scf-to-cf",
    """affine-loop-unroll-jam=unroll-jam-factor=2 affine-loop-unroll=unroll-factor=4
    affine-loop-invariant-code-motion""",
    "affine-loop-coalescing lower-affine",
)


def _with_fixed_sizes(text: str) -> str:
    return re.sub(r"\?(?=x)", _FIXED_SIZE, re.sub(r"alloc\(.*?\)", "alloc()", text))


def linalg_kernels() -> dict[str, str]:
    """A kernel with dynamic sizes gets a twin with fixed ones, unless its name says otherwise."""
    kernels = {}
    for path in sorted(_KERNELS.glob("*.mlir")):
        kernels[path.stem] = text = path.read_text("utf-8")
        if "?" in text and not path.stem.endswith("_dynamic"):
            kernels[f"{path.stem}, fixed sizes"] = _with_fixed_sizes(text)
    return kernels


def after_pass(text: str, name: str) -> str:
    return mlir_opt(text, [f"--{name}", "--mlir-print-local-scope"], _SECONDS).decode()


def _stages(text: str, pipeline: str) -> list[tuple[str, str]]:
    """Lists each pass that changes the text with its output, up to the first that fails."""
    stages = []
    for name in pipeline.split():
        try:
            output = after_pass(text, name)
        except ToolFailed:
            break
        if output != text:
            stages.append((name.partition("=")[0], text := output))
    return stages


def _steps(text: str, pipelines: Sequence[str]) -> Iterator[tuple[str, str, str]]:
    for pipeline in pipelines:
        stages = _stages(text, pipeline)
        for (_, before), (name, after) in pairwise([("", text), *stages]):
            yield name if before is text else f"{name} after {stages[0][0]}", before, after
        if len(stages) > 1:
            yield f"{stages[0][0]} to {stages[-1][0]}", text, stages[-1][1]


def outputs_of(kernels: Mapping[str, str], on_affine: Sequence[str] = ON_AFFINE) -> Iterator[Pair]:
    """Pairs the input of each pass with its output, and that of each pipeline with its result."""
    for kernel, written in kernels.items():
        text = mlir_opt(written, ["--mlir-print-local-scope"]).decode()
        steps = list(_steps(text, (*ON_LINALG, TO_AFFINE))) if "linalg." in text else []
        steps += _steps(after_pass(text, TO_AFFINE), on_affine)
        names = {(before, after): name for name, before, after in steps}
        for (before, after), name in names.items():
            yield Pair(f"{kernel}, {name}", before, after)
