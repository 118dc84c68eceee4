"""The MLIR that calls a kernel on each input and prints hashes of what it did."""

from dataclasses import dataclass
from itertools import accumulate
from math import prod
from pathlib import Path

from tests.execution.interface import (
    ARGUMENT_SHAPES,
    CELL_BYTES,
    HISTORY,
    KEEP,
    RECORD,
    SCRAMBLE,
    SCRAMBLE_GLOBAL,
    SCRAMBLE_KEPT,
    SHARED_GLOBAL,
    VECTOR_SHAPE,
    entry_parameters,
    memref_type,
)

# The arguments are views of one pool; these are the cells at which they start.
*_APART, _POOL_CELLS = accumulate((prod(shape) for shape in ARGUMENT_SHAPES.values()), initial=0)


@dataclass(frozen=True)
class Input:
    n: int
    m: int
    flag: bool
    parallel_backwards: bool
    starts: tuple[int, ...] = tuple(_APART)
    x_is_global: bool = False

    @property
    def aliased(self) -> bool:
        return self.x_is_global or self.starts != tuple(_APART)

    def row(self) -> list[int]:
        choices = self.n, self.m, self.flag, self.parallel_backwards, self.x_is_global
        return [*map(int, choices), *(start * CELL_BYTES for start in self.starts)]


INPUTS = (
    Input(6, 6, True, False),
    Input(6, 2, False, True),
    Input(0, 0, True, True),
    Input(0, 3, False, False),
    Input(1, -2, True, False),
    Input(2, 5, False, True),
    Input(3, 1, True, True),
    Input(4, 4, False, False),
    Input(5, 0, False, False),
    Input(6, 3, True, False, starts=(0, 0, 24, 24, 96)),
    Input(3, 6, False, True, starts=(0, 0, 0, 0, 0)),
    Input(5, 2, True, True, starts=(1, 0, 24, 31, 96)),
    Input(4, 0, False, False, starts=(30, 31, 25, 24, 20)),
    Input(6, 4, True, False, x_is_global=True),
)
# What the driver prints for each input, in order.
CHANNELS = (
    "effectful calls",
    "results",
    "arguments",
    "globals",
    "false declarations",
    "endings",
    "memory faults",
)
_TABLE = f"memref<{len(INPUTS)}x{len(INPUTS[0].row())}xindex>"


def runtime() -> str:
    rows = [each.row() for each in INPUTS]
    table = f'memref.global "private" constant @inputs : {_TABLE} = dense<{rows}>\n'
    return Path(__file__).with_name("runtime.mlir").read_text(encoding="utf-8") + table


def element_support(element: str) -> str:
    """The global and the external functions that programs declare, and fill and hash loops."""
    flat, vector = memref_type(("?",), element), memref_type(VECTOR_SHAPE, element)
    convert, combine = ("bitcast", "addi") if element == "i32" else ("sitofp", "addf")

    def over_cells(body: str) -> str:
        return f"""
          %zero = arith.constant 0 : index
          %one = arith.constant 1 : index
          %size = memref.dim %cells, %zero : {flat}
          scf.for %i = %zero to %size step %one {{
            {body}
          }}
          return"""

    return f"""
    memref.global @{SHARED_GLOBAL}.{element} : {vector} = uninitialized
    memref.global "private" @kept.{element} : memref<{flat}> = uninitialized
    func.func private @{RECORD}.{element}(%value: {element}) {{
      %bits = arith.bitcast %value : {element} to i32
      call @mix(%bits) : (i32) -> ()
      return
    }}
    func.func private @hash.{element}(%cells: {flat}) {{ {
        over_cells(f'''
      %value = memref.load %cells[%i] : {flat}
      func.call @{RECORD}.{element}(%value) : ({element}) -> ()''')
    }
    }}
    func.func private @{SCRAMBLE}.{element}(%cells: {flat}) {{
      call @hash.{element}(%cells) : ({flat}) -> () {
        over_cells(f'''
      %value = memref.load %cells[%i] : {flat}
      %first = memref.load %cells[%zero] : {flat}
      %sum = arith.{combine} %value, %first : {element}
      memref.store %sum, %cells[%i] : {flat}''')
    }
    }}
    func.func private @{KEEP}.{element}(%cells: {flat}) {{
      %kept = memref.get_global @kept.{element} : memref<{flat}>
      memref.store %cells, %kept[] : memref<{flat}>
      return
    }}
    func.func private @{SCRAMBLE_KEPT}.{element}() {{
      %kept = memref.get_global @kept.{element} : memref<{flat}>
      %cells = memref.load %kept[] : memref<{flat}>
      call @{SCRAMBLE}.{element}(%cells) : ({flat}) -> ()
      return
    }}
    func.func private @{SCRAMBLE_GLOBAL}.{element}() {{
      %global = memref.get_global @{SHARED_GLOBAL}.{element} : {vector}
      %cells = memref.cast %global : {vector} to {flat}
      call @{SCRAMBLE}.{element}(%cells) : ({flat}) -> ()
      return
    }}
    func.func private @{HISTORY}.{element}() -> {element} {{
      %hash = arith.constant 0 : index
      %word = call @get(%hash) : (index) -> i64
      %low = arith.trunci %word : i64 to i8
      %bits = arith.extsi %low : i8 to i32
      call @mix(%bits) : (i32) -> ()
      %value = arith.{convert} %bits : i32 to {element}
      return %value : {element}
    }}
    func.func private @fill.{element}(%cells: {flat}, %salt: index) {{ {
        over_cells(f'''
      %spread = arith.constant 7919 : index
      %prime = arith.constant 1009 : index
      %salted = arith.addi %i, %salt : index
      %square = arith.muli %salted, %salted : index
      %scaled = arith.muli %square, %spread : index
      %number = arith.remui %scaled, %prime : index
      %bits = arith.index_cast %number : index to i32
      %value = arith.{convert} %bits : i32 to {element}
      memref.store %value, %cells[%i] : {flat}''')
    }
    }}"""


@dataclass(frozen=True)
class Signature:
    element: str
    result: str

    @property
    def function_type(self) -> str:
        return f"({', '.join(entry_parameters(self.element).values())}) -> ({self.result})"


def driver(symbol: str, signature: Signature) -> str:
    """A function that takes any kernel of this signature."""
    element, result = signature.element, signature.result
    flat, vector = memref_type(("?",), element), memref_type(VECTOR_SHAPE, element)
    pool = f"memref<{_POOL_CELLS * CELL_BYTES}xi8>"
    types = entry_parameters(element)
    columns = ["%n", "%m", "%flag.word", "%order.word", "%global.word"]
    columns += [f"{name}.start" for name in ARGUMENT_SHAPES]
    read_row = "\n".join(
        f"%column{k} = arith.constant {k} : index\n"
        f"{name} = memref.load %inputs[%input, %column{k}] : {_TABLE}"
        for k, name in enumerate(columns)
    )
    views = "\n".join(
        f"{name} = memref.view %pool[{name}.start][] : {pool} to {types[name]}"
        for name in ARGUMENT_SHAPES
    )
    hash_result = {
        "": "",
        element: f"func.call @{RECORD}.{element}(%result) : ({element}) -> ()",
        vector: f"%returned = memref.cast %result : {vector} to {flat}\n"
        f"func.call @hash.{element}(%returned) : ({flat}) -> ()",
    }[result]
    operands = ", ".join(["%x.chosen", *list(types)[1:]])
    parameters = ", ".join(f"{name}: {type_}" for name, type_ in types.items())
    return f"""
    func.func private @{symbol}.once(%kernel: {signature.function_type}, {parameters}) {{
      %resumption = llvm.mlir.addressof @resumption : !llvm.ptr
      %jumped = llvm.call @_setjmp(%resumption) : (!llvm.ptr) -> i32
      %has_ended = arith.trunci %jumped : i32 to i1
      %hash = arith.constant 0 : index
      scf.if %has_ended {{
        func.call @report(%hash) : (index) -> ()
      }} else {{
        {"%result = " if result else ""}func.call_indirect %kernel({", ".join(types)})
          : {signature.function_type}
        func.call @report(%hash) : (index) -> ()
        {hash_result}
      }}
      return
    }}
    func.func private @{symbol}(%kernel: {signature.function_type}) {{
      %zero = arith.constant 0 : index
      %one = arith.constant 1 : index
      %hash = arith.constant 0 : index
      %faults = arith.constant 1 : index
      %order = arith.constant 3 : index
      %ending = arith.constant 4 : index
      %overlap = arith.constant 5 : index
      %count = arith.constant {len(INPUTS)} : index
      %size = arith.constant {_POOL_CELLS} : index
      %inputs = memref.get_global @inputs : {_TABLE}
      %global = memref.get_global @{SHARED_GLOBAL}.{element} : {vector}
      %global.cells = memref.cast %global : {vector} to {flat}
      scf.for %input = %zero to %count step %one {{
        {read_row}
        %flag = arith.index_cast %flag.word : index to i1
        %backwards = arith.index_cast %order.word : index to i64
        func.call @set(%order, %backwards) : (index, i64) -> ()
        %pool = memref.alloc() : {pool}
        %cells = memref.view %pool[%zero][%size] : {pool} to {flat}
        %salt = arith.addi %input, %one : index
        %global.salt = arith.addi %salt, %size : index
        func.call @fill.{element}(%cells, %salt) : ({flat}, index) -> ()
        func.call @fill.{element}(%global.cells, %global.salt) : ({flat}, index) -> ()
        {views}
        %global.start = memref.extract_aligned_pointer_as_index %global : {vector} -> index
        %global.bytes = arith.constant {prod(VECTOR_SHAPE) * CELL_BYTES} : index
        func.call @locate_global(%global.start, %global.bytes) : (index, index) -> ()
        %x.is_global = arith.index_cast %global.word : index to i1
        %x.chosen = arith.select %x.is_global, %global, %x : {vector}
        func.call @{symbol}.once(%kernel, {operands})
          : ({signature.function_type}, {", ".join(types.values())}) -> ()
        func.call @report(%hash) : (index) -> ()
        func.call @hash.{element}(%cells) : ({flat}) -> ()
        func.call @report(%hash) : (index) -> ()
        func.call @hash.{element}(%global.cells) : ({flat}) -> ()
        func.call @report(%hash) : (index) -> ()
        func.call @report(%overlap) : (index) -> ()
        func.call @report(%ending) : (index) -> ()
        func.call @sweep() : () -> ()
        func.call @report(%faults) : (index) -> ()
      }}
      return
    }}"""
