"""Runs files that the generator did not write, whose one public function has any signature."""

import re
from collections.abc import Iterable, Sequence
from itertools import count

from tests.execution import driver
from tests.execution.driver import INPUTS
from tests.execution.instrument import with_checks, without_map_layouts
from tests.execution.interface import EXIT
from tests.execution.mlir_tools import ToolFailed
from tests.execution.runner import Failure, Outputs, definitions_in, outputs_of, renamed, run_with

DYNAMIC_SIZE = 64  # of each `?` in an argument's shape
KERNEL_INPUTS = tuple(each for each in INPUTS if not each.aliased)
_HEADER = re.compile(r"func\.func @([\w.$]+)\((.*?)\)(?: -> \(?(.*?)\)?)? (?:attributes .*)?\{\n")
_TYPE = re.compile(r"memref<[^>]*>|\b(?:index|[if]\d+)\b")
_HASH, _FAULTS, _ORDER, _ENDING, _OVERLAP = 0, 1, 3, 4, 5  # the runtime's registers

Signature = tuple[tuple[str, ...], tuple[str, ...]]


def _function_type(signature: Signature) -> str:
    return f"({', '.join(signature[0])}) -> ({', '.join(signature[1])})"


class _Driver:
    """The body of a function that calls a kernel once, and prints a number for each channel."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self._numbers = count()

    def name(self) -> str:
        return f"%t{next(self._numbers)}"

    def add(self, op: str) -> str:
        self.lines.append(f"{(name := self.name())} = {op}")
        return name

    def index(self, number: int) -> str:
        return self.add(f"arith.constant {number} : index")

    def report(self, register: int) -> None:
        self.lines.append(f"func.call @report({self.index(register)}) : (index) -> ()")

    def convert(self, index: str, kind: str) -> str:
        """A float is a thousandth of the number."""
        if kind[0] == "i":
            return (
                index
                if kind == "index"
                else self.add(f"arith.index_cast {index} : index to {kind}")
            )
        whole = self.add(f"arith.sitofp {self.convert(index, 'i32')} : i32 to {kind}")
        return self.add(
            f"arith.divf {whole}, {self.add(f'arith.constant 1.0e3 : {kind}')} : {kind}"
        )

    def hash(self, value: str, kind: str) -> None:
        """A NaN counts as a fault, since it would hide any difference in what it came from."""
        if kind[0] == "f":
            is_number = self.add(f"arith.cmpf ord, {value}, {value} : {kind}")
            self.lines.append(f"func.call @fault_unless({is_number}) : (i1) -> ()")
            value, kind = self.add(f"arith.bitcast {value} : {kind} to i{kind[1:]}"), f"i{kind[1:]}"
        if kind != "index":
            value = self.add(f"arith.index_cast {value} : {kind} to index")
        for half in (value, self.add(f"arith.shrui {value}, {self.index(32)} : index")):
            self.lines.append(f"func.call @mix({self.convert(half, 'i32')}) : (i32) -> ()")

    def open_cells(self, memref: str, kind: str) -> tuple[list[str], str]:
        """Opens a loop for each axis. Gives the counters and the element type."""
        *extents, element = re.split(r"(?<=[\d?])x", kind[len("memref<") : -1].split(",")[0])
        sizes = [
            self.add(f"memref.dim {memref}, {self.index(k)} : {kind}") for k in range(len(extents))
        ]
        zero, one, counters = self.index(0), self.index(1), [self.name() for _ in extents]
        self.lines += [
            f"scf.for {i} = {zero} to {n} step {one} {{" for i, n in zip(counters, sizes)
        ]
        return counters, element

    def filled(self, kind: str, salt: int) -> str:
        """Its cells are positive and a diagonal dominates, so that solvers do not break down."""
        sizes = ", ".join([self.index(DYNAMIC_SIZE)] * kind.count("?"))
        memref = self.add(f"memref.alloc({sizes}) : {kind}")
        counters, element = self.open_cells(memref, kind)
        dims = [f"d{k}" for k in range(len(counters))]
        place = " + ".join([*(f"{dim} * {67**k}" for k, dim in enumerate(dims)), str(salt)])
        place = self.add(
            f"affine.apply affine_map<({', '.join(dims)}) -> ({place})>({', '.join(counters)})"
        )
        square = self.add(f"arith.muli {place}, {place} : index")
        number = self.add(f"affine.apply affine_map<(d0) -> (d0 * 7919 mod 1009 + 1)>({square})")
        if len(counters) == 2 and element[0] == "f":
            is_diagonal = self.add(f"arith.cmpi eq, {counters[0]}, {counters[1]} : index")
            large = self.add(f"arith.addi {number}, {self.index(1000 * DYNAMIC_SIZE)} : index")
            number = self.add(f"arith.select {is_diagonal}, {large}, {number} : index")
        value = self.convert(number, element)
        self.lines += [f"memref.store {value}, {memref}[{', '.join(counters)}] : {kind}"]
        self.lines += ["}"] * len(counters)
        return memref

    def hash_all(self, values: Sequence[str], kinds: Sequence[str]) -> None:
        for value, kind in zip(values, kinds):
            if kind.startswith("memref"):
                counters, element = self.open_cells(value, kind)
                self.hash(self.add(f"memref.load {value}[{', '.join(counters)}] : {kind}"), element)
                self.lines += ["}"] * len(counters)
            else:
                self.hash(value, kind)

    def arguments(self, kinds: Sequence[str]) -> list[str]:
        """Integers are the input's two symbols by turns."""
        arguments, symbols = [], count()
        for position, kind in enumerate(kinds):
            if kind.startswith("memref"):
                arguments.append(self.filled(kind, 1 + 131 * position))
            elif kind[0] == "f":
                arguments.append(self.convert(self.index(1200 + 100 * position), kind))
            else:
                number = "%flag" if kind == "i1" else ("%n", "%m")[next(symbols) % 2]
                arguments.append(self.convert(number, kind))
        return arguments

    def call(self, signature: Signature) -> None:
        inputs, outputs = signature
        arguments, results = self.arguments(inputs), [self.name() for _ in outputs]
        order = f"{self.index(_ORDER)}, {self.convert('%backwards', 'i64')}"
        self.report(_HASH)  # No call has an effect to record.
        self.lines.append(f"func.call @set({order}) : (index, i64) -> ()")
        resumption = self.add("llvm.mlir.addressof @resumption : !llvm.ptr")
        jumped = self.add(f"llvm.call @_setjmp({resumption}) : (!llvm.ptr) -> i32")
        self.lines.append(f"scf.if {self.add(f'arith.trunci {jumped} : i32 to i1')} {{ }} else {{")
        call = f"func.call_indirect %kernel({', '.join(arguments)}) : {_function_type(signature)}"
        self.lines.append(f"{', '.join(results)} = {call}" if results else call)
        self.hash_all(results, outputs)
        self.lines.append("}")
        self.report(_HASH)
        self.hash_all(arguments, inputs)
        self.report(_HASH)
        self.report(_HASH)  # Globals are not hashed.
        self.report(_OVERLAP)
        self.report(_ENDING)
        self.lines.append("func.call @sweep() : () -> ()")
        self.report(_FAULTS)


def _driver(symbol: str, signature: Signature) -> str:
    once, each, kind = _Driver(), _Driver(), _function_type(signature)
    once.call(signature)
    for given in KERNEL_INPUTS:
        numbers = ", ".join(map(each.index, given.row()[:4]))
        each.lines.append(
            f"call @{symbol}.once(%kernel, {numbers}) : ({kind}{', index' * 4}) -> ()"
        )
    parameters = "%n: index, %m: index, %flag: index, %backwards: index"
    return "\n".join(
        [
            f"func.func private @{symbol}.once(%kernel: {kind}, {parameters}) {{",
            *once.lines,
            f"return }} func.func private @{symbol}(%kernel: {kind}) {{",
            *each.lines,
            "return }",
        ]
    )


def _execute(programs: Sequence[str]) -> list[Outputs]:
    definitions, drivers, calls = list[str](), dict[Signature, str](), list[str]()
    for number, program in enumerate(map(without_map_layouts, programs)):
        if (header := _HEADER.search(program)) is None:
            raise ToolFailed("there is no public function")
        signature = tuple(_TYPE.findall(header[2])), tuple(_TYPE.findall(header[3] or ""))
        own = definitions_in(program)
        names = {name: f"{name}.{number}" for name in own} | {EXIT: f"{EXIT}.stand_in"}
        for text in (renamed(text, names) for text in own.values()):
            definitions.append(with_checks(text) if "func.func" in text else text)
        symbol, kind = (
            drivers.setdefault(signature, f"drive{len(drivers)}"),
            _function_type(signature),
        )
        calls.append(
            f"%{number} = func.constant @{names[header[1]]} : {kind}\n"
            f"call @{symbol}(%{number}) : ({kind}) -> ()"
        )
    support = [_driver(symbol, signature) for signature, symbol in drivers.items()]
    return outputs_of([driver.runtime(), *support, *definitions], calls, len(KERNEL_INPUTS))


def run_kernels(texts: Iterable[str]) -> dict[str, Outputs | Failure]:
    return run_with(_execute, texts)
