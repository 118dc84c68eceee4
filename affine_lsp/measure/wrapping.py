"""Gives a kernel the one entry point that `driver.c` can call, whatever its signature.

The MLIR keeps the user's line numbers, so that the compiler's messages point into the user's file.
"""

import re
from collections.abc import Container, Iterator, Sequence
from itertools import count

from affine_lsp.ir.ops import Op
from affine_lsp.ir.symbols import is_function
from affine_lsp.ir.types import MemRef
from affine_lsp.measure.buffers import Buffer, Place
from affine_lsp.measure.errors import BenchError
from affine_lsp.measure.kernels import Global, Kernel
from affine_lsp.syntax.lexemes import without_comments
from affine_lsp.syntax.spans import Splice, apply_splices

_ENTRY = "affine_lsp_entry"
_GLOBAL_ALIGNMENT = 4096
_LLVM_NAME = r'@(?:"[^"]*"|[-\w$.]+)'
_CALL_OF_KERNEL = re.compile(
    rf"^define [^\n]*@{_ENTRY}\(.*? call [^\n@]*({_LLVM_NAME})\(", re.M | re.S
)


def _one_line(text: str) -> str:
    return re.sub(r"[\r\n]+", " ", without_comments(text))


def _replaced(text: str, start: int, end: int, new: str = "") -> Splice:
    return Splice(start, end, _one_line(new) + "\n" * text.count("\n", start, end))


def _written_symbol(op: Op) -> str:
    return f'@"{op.symbol[1:]}"'


def _entry_function(kernel: Kernel) -> str:
    """Returns a function that takes and returns only memrefs. Scalars go through cells."""
    inputs, outputs = kernel.signature.inputs, kernel.signature.outputs
    parameters, loads, stores, returned = [], [], [], []
    for k, kind in enumerate(inputs):
        if isinstance(kind, MemRef):
            parameters.append(f"%in{k}: {kind.text}")
        else:
            parameters.append(f"%cell{k}: memref<{kind.text}>")
            loads.append(f"%in{k} = memref.load %cell{k}[] : memref<{kind.text}>")
    for k, kind in enumerate(outputs):
        if isinstance(kind, MemRef):
            returned.append(k)
        else:
            parameters.append(f"%out{k}: memref<{kind.text}>")
            stores.append(f"memref.store %results#{k}, %out{k}[] : memref<{kind.text}>")
    operands = ", ".join(f"%in{k}" for k in range(len(inputs)))
    signature = " -> ".join(f"({', '.join(t.text for t in side)})" for side in (inputs, outputs))
    call = f"func.call {_written_symbol(kernel.function)}({operands}) : {signature}"
    if outputs:
        call = f"%results:{len(outputs)} = {call}"
    types = ", ".join(outputs[k].text for k in returned)
    values = ", ".join(f"%results#{k}" for k in returned)
    body = [*loads, call, *stores, f"func.return {values} : {types}" if returned else "func.return"]
    head = f"func.func @{_ENTRY}({', '.join(parameters)}) -> ({types})"
    return _one_line(f" {head} attributes {{llvm.emit_c_interface}} {{ {' '.join(body)} }} ")


def _declaration(made_up: Global) -> str:
    """Returns it without values. `support_code` defines it, out of the optimizer's sight."""
    constant = "constant" if made_up.is_constant else ""
    return f"memref.global {constant} {_written_symbol(made_up.op)} : {made_up.type.text}"


def _strided_copies(kernel: Kernel) -> Iterator[tuple[Op, str]]:
    """Yields each such copy as a loop. A call of MLIR's library would be many times slower."""
    for function in filter(is_function, kernel.neighbours):
        for op in function.walk():
            kinds = [use.type for use in op.uses] if op.name == "memref.copy" else []
            ranked = [kind for kind in kinds if isinstance(kind, MemRef) and kind.shape is not None]
            if len(ranked) == 2 and any(kind.layout for kind in ranked):
                source, target = (
                    f"{use.value.spelling} : {kind.text}" for use, kind in zip(op.uses, ranked)
                )
                yield op, f"linalg.copy ins({source}) outs({target})"


def wrapped_module(kernel: Kernel) -> str:
    """Returns the kernel's own module, with the entry function and with its aliases."""
    text, function = kernel.document.text, kernel.function
    section, modules = function.scope.section.body, list(function.ancestors())
    splices = [
        _replaced(text, 0, section.start),
        Splice(section.end, len(text), ""),
        Splice(function.end, function.end, _entry_function(kernel)),
    ]
    if modules[1:]:
        splices.append(_replaced(text, modules[-1].start, modules[0].start))
        splices.append(_replaced(text, modules[0].end, modules[-1].end))
    if modules:
        for unit in section.units:
            op = kernel.document.op(unit)
            if op and op is not modules[-1]:
                splices.append(_replaced(text, *op.span))
    splices += (_replaced(text, *op.span, new) for op, new in _strided_copies(kernel))
    made_up = (each for each in kernel.globals if each.is_made_up)
    splices += (_replaced(text, *each.op.span, _declaration(each)) for each in made_up)
    return apply_splices(text, splices).removeprefix("\ufeff")


def support_code(buffers: Sequence[Buffer]) -> str:
    """Returns LLVM IR with room for the made-up globals, and the function that the driver calls."""
    lines = []
    for each in buffers:
        if each.place is Place.GLOBAL and each.values:
            name = "".join(f"\\{byte:02X}" for byte in each.linker_name)
            room = f"[{each.bytes} x i8] zeroinitializer, align {_GLOBAL_ALIGNMENT}"
            lines.append(f'@"{name}" = global {room}')
    slots = sum(each.place is Place.ARGUMENT for each in buffers)
    slots += any(each.place is Place.RETURNED for each in buffers)
    lines.append(f"declare void @_mlir_ciface_{_ENTRY}({', '.join(['ptr'] * slots)})")
    lines.append("define void @affine_lsp_call(ptr %slots) {")
    for k in range(slots):
        lines.append(f"  %slot{k} = getelementptr ptr, ptr %slots, i64 {k}")
        lines.append(f"  %argument{k} = load ptr, ptr %slot{k}")
    arguments = ", ".join(f"ptr %argument{k}" for k in range(slots))
    lines += [f"  call void @_mlir_ciface_{_ENTRY}({arguments})", "  ret void", "}", ""]
    return "\n".join(lines)


def with_distinct_pointers(llvm_ir: str, memrefs: Container[int]) -> str:
    """Marks memrefs that the kernel takes as `noalias`, by their positions among its memrefs."""
    call = _CALL_OF_KERNEL.search(llvm_ir)
    header = call and re.search(rf"^define [^\n@]*{re.escape(call[1])}(\(.*)", llvm_ir, re.M)
    if not header:
        raise BenchError("the kernel is not found in the LLVM IR")
    pointers = count()

    def marked(found: re.Match[str]) -> str:
        # Each descriptor is passed as two pointers, and then integers.
        return f"{found[1]} noalias" if next(pointers) // 2 in memrefs else found[0]

    parameters = re.sub(r"([(,] ?ptr(?: addrspace\(\d+\))?)(?: noalias)?", marked, header[1])
    return llvm_ir[: header.start(1)] + parameters + llvm_ir[header.end(1) :]
