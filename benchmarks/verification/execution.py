"""Runs a kernel of PolyBench's kind: one function of scalars and memrefs, with no results."""

import re
from functools import lru_cache
from math import prod

from tests.execution.mlir_tools import RUNNER, mlir_opt, run_tool, runner_library

# Affine ops go first, since MLIR 22 folds some of them wrongly.
_LOWERING = """--lower-affine --generate-runtime-verification=verbose-level=0
    --expand-strided-metadata --lower-affine --convert-scf-to-cf --arith-expand
    --convert-vector-to-llvm --convert-math-to-llvm --convert-to-llvm
    --reconcile-unrealized-casts""".split()
_DYNAMIC_EXTENT = 64  # the largest of PolyBench's MINI sizes
_SECONDS = 60


def _over_cells(name: str, shape: list[int], element: str, body: str) -> str:
    flat = f"memref<{prod(shape)}x{element}>"
    return (
        f"affine.for %k = 0 to {prod(shape)} {{\n{body.replace('CELL', f'{name}[%k] : {flat}')}}}"
    )


def _filling(number: int, shape: list[int], element: str) -> str:
    """A matrix of floats gets a heavy diagonal, which keeps factorizations away from NaN."""
    expr = f"(d0 * 37 + d0 floordiv 7 + {11 * number}) mod 97 + 1"
    value = f"%value = arith.index_cast %index : index to {element}"
    if element[0] == "f":
        period = shape[-1] + 1
        expr += f" + ((-(d0 mod {period})) floordiv {period} + 1) * 9000" * (len(shape) == 2)
        value = f"""%whole = arith.index_cast %index : index to i32
            %real = arith.sitofp %whole : i32 to {element}
            %scale = arith.constant 97.5 : {element}
            %value = arith.divf %real, %scale : {element}"""
    else:  # Nussinov's bases are 0 to 3, and only a negative weight upsets Floyd-Warshall.
        expr = f"({expr}) mod 4" if len(shape) == 1 else f"{expr} - 4"
    body = f"""%index = affine.apply affine_map<(d0) -> ({expr})>(%k)
        {value}
        affine.store %value, CELL"""
    return _over_cells(f"%flat{number}", shape, element, body)


def _printing(number: int, shape: list[int], element: str) -> str:
    bits = f"i{element[1:]}"
    body = f"""%value = affine.load CELL
        %bits = arith.bitcast %value : {element} to {bits}
        vector.print %bits : {bits}"""
    return _over_cells(f"%flat{number}", shape, element, body)


def _driver(name: str, types: list[str]) -> str:
    setup, report = [], []
    for number, kind in enumerate(types):
        if not kind.startswith("memref<"):
            setup.append(f"%a{number} = arith.constant {1.5 if kind[0] == 'f' else 8} : {kind}")
            continue
        *extents, element = kind.removeprefix("memref<")[:-1].split("x")
        shape = [_DYNAMIC_EXTENT if extent == "?" else int(extent) for extent in extents]
        strides = [prod(shape[axis + 1 :]) for axis in range(len(shape))]
        flat = f"memref<{prod(shape)}x{element}>"
        static = f"memref<{'x'.join([*map(str, shape), element])}>"
        setup += [
            f"%flat{number} = memref.alloc() : {flat}",
            _filling(number, shape, element),
            f"%static{number} = memref.reinterpret_cast %flat{number} to offset: [0], "
            f"sizes: {shape}, strides: {strides} : {flat} to {static}",
            f"%a{number} = memref.cast %static{number} : {static} to {kind}",
        ]
        report.append(_printing(number, shape, element))
    arguments = ", ".join(f"%a{number}" for number in range(len(types)))
    call = f"func.call @{name}({arguments}) : ({', '.join(types)}) -> ()"
    return "\n".join(["func.func @main() {", *setup, call, *report, "return }"])


@lru_cache(maxsize=4)
def final_bits(text: str) -> bytes:
    """Of all its memref arguments. Raises `ToolFailed` if it is invalid or leaves its bounds."""
    module = mlir_opt(text, ["--mlir-print-local-scope"]).decode().rstrip()
    name, signature = re.findall(r"func\.func @(\w+)\((.*?)\)", module)[-1]
    driver = _driver(name, re.findall(r": ([^,]+)", signature))
    compiled = mlir_opt(f"{module.removesuffix('}')}{driver}}}", _LOWERING)
    command = [RUNNER, "--O0", "--entry-point-result=void", f"--shared-libs={runner_library()}"]
    return run_tool(command, compiled, _SECONDS)
