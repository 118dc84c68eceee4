"""Runs a small file's `@kernel`, whatever its signature, and gives all that it computes."""

import re
from itertools import count

from tests.execution.instrument import without_map_layouts
from tests.execution.mlir_tools import RUNNER, mlir_opt, mlir_opt_each, run_tool, runner_library
from tests.execution.runner import LOWER_AFFINE, LOWER_TO_LLVM, definitions_in, renamed

SCALAR_INPUTS = (0, 1, 5)
DYNAMIC_SIZE = 8
_HEADER = re.compile(r"func\.func @kernel\((.*?)\)(?: -> \(?(.*?)\)?)? (?:attributes .*)?\{\n")
_DECLARATION = re.compile(r"^  func\.func private .*[^{\n]\n", re.MULTILINE)
_END_OF_VERSION = "end"
_TYPE = re.compile(r"memref<[^>]*>|\b(?:index|[if]\d+)\b")


class _Main:
    def __init__(self):
        self.lines = []
        self._numbers = count()

    def add(self, op):
        name = f"%t{next(self._numbers)}"
        self.lines.append(f"{name} = {op}")
        return name

    def convert(self, index, kind):
        if kind == "index":
            return index
        if kind[0] == "i":
            return self.add(f"arith.index_cast {index} : index to {kind}")
        return self.add(f"arith.sitofp {self.convert(index, 'i32')} : i32 to {kind}")

    def show(self, value, kind):
        if kind[0] == "f":
            value, kind = self.add(f"arith.bitcast {value} : {kind} to i{kind[1:]}"), f"i{kind[1:]}"
        self.lines.append(f"vector.print {value} : {kind}")

    def for_each_cell(self, memref, kind, act):
        *extents, element = re.split(r"(?<=[\d?])x", kind[len("memref<") : -1].split(",")[0])
        indices = [f"%t{next(self._numbers)}" for _ in extents]
        for index, extent in zip(indices, extents):
            self.lines.append(
                f"affine.for {index} = 0 to {extent.replace('?', str(DYNAMIC_SIZE))} {{"
            )
        act(f"{memref}[{', '.join(indices)}] : {kind}", indices, element)
        self.lines += ["}"] * len(indices)

    def argument(self, kind, seed, scalar):
        if not kind.startswith("memref"):
            return self.convert(self.add(f"arith.constant {scalar} : index"), kind)

        def fill(cell, indices, element):
            dims = [f"d{k}" for k in range(len(indices))]
            mixed = " + ".join([*(f"{dim} * {7 + 4 * k}" for k, dim in enumerate(dims)), str(seed)])
            function = f"affine_map<({', '.join(dims)}) -> (({mixed}) mod 23 - 9)>"
            number = self.add(f"affine.apply {function}({', '.join(indices)})")
            self.lines.append(f"affine.store {self.convert(number, element)}, {cell}")

        size = self.add(f"arith.constant {DYNAMIC_SIZE} : index")
        memref = self.add(f"memref.alloc({', '.join([size] * kind.count('?'))}) : {kind}")
        self.for_each_cell(memref, kind, fill)
        return memref

    def result(self, value, kind):
        if kind.startswith("memref"):
            self.for_each_cell(
                value, kind, lambda cell, _, e: self.show(self.add(f"affine.load {cell}"), e)
            )
        else:
            self.show(value, kind)

    def call(self, inputs, outputs, scalar):
        arguments = [self.argument(kind, 5 * n, scalar + n % 2) for n, kind in enumerate(inputs)]
        results = [f"%t{next(self._numbers)}" for _ in outputs]
        self.lines.append(
            f"{', '.join(results)}{' = ' * bool(results)}func.call @kernel({', '.join(arguments)})"
            f" : ({', '.join(inputs)}) -> ({', '.join(outputs)})"
        )
        for value, kind in zip(arguments + results, inputs + outputs):
            self.result(value, kind)


def _with_driver(lowered):
    """Returns what the module holds, and a function `@drive` that runs its kernel."""
    header, main = _HEADER.search(lowered), _Main()
    for scalar in SCALAR_INPUTS:
        main.call(_TYPE.findall(header[1]), _TYPE.findall(header[2] or ""), scalar)
    inside = lowered.strip().partition("\n")[2].removesuffix("}")
    lines = [*main.lines, f'vector.print str "{_END_OF_VERSION}\\n"', "return"]
    return inside + "  func.func @drive() {\n" + "".join(f"    {x}\n" for x in lines) + "  }\n"


def _linked(versions):
    """Returns one program that runs them all, since starting MLIR takes longer than a run does."""
    declarations, definitions, calls = {}, [], []
    for number, version in enumerate(versions):
        declarations |= dict.fromkeys(_DECLARATION.findall(version))
        names = {name: f"{name}.{number}" for name in definitions_in(version)}
        definitions.append(renamed(_DECLARATION.sub("", version), names))
        calls.append(f"call @drive.{number}() : () -> ()")
    return "\n".join([*declarations, *definitions, "func.func @main() {", *calls, "return", "}"])


def results_of_each(texts):
    """Accesses are bounds-checked. Raises `ToolFailed` if MLIR rejects a text."""
    lowered = mlir_opt_each(texts, LOWER_AFFINE)
    program = _linked(_with_driver(without_map_layouts(each)) for each in lowered)
    checks = ["--generate-runtime-verification=verbose-level=0", "--lower-affine"]
    passes = [*checks, "--convert-vector-to-llvm", "--arith-expand", *LOWER_TO_LLVM]
    command = [RUNNER, "--O0", "--entry-point-result=void", f"--shared-libs={runner_library()}"]
    printed = run_tool(command, mlir_opt(program, passes), 300)
    *results, _ = printed.split(_END_OF_VERSION.encode())
    assert len(results) == len(texts)
    return [each.split() for each in results]


def same_results(before, versions):
    """What `before` computes. Each version must compute that too."""
    versions = [each for each in dict.fromkeys(versions) if each != before]
    expected, *found = results_of_each([before, *versions])
    for version, results in zip(versions, found):
        assert results == expected, version
    return expected
