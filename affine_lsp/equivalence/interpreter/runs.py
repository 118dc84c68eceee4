"""Runs a function from its entry to its end, and chooses the instruction for each op."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import prod

from affine_lsp.equivalence.interpreter import (
    accesses,
    control,
    linalg,
    operations,
    outside,
    parallel,
    vectors,
    views,
)
from affine_lsp.equivalence.interpreter.inputs import Inputs
from affine_lsp.equivalence.interpreter.machine import Instruction, Machine, Mode
from affine_lsp.equivalence.interpreter.memory import (
    Home,
    Subscripts,
    View,
    applied,
    new_memref,
    placement_of,
    row_major,
)
from affine_lsp.equivalence.interpreter.numbers import bits_of, wrapped
from affine_lsp.equivalence.interpreter.program import Agreement, Program, Resolver, entry_of
from affine_lsp.equivalence.interpreter.stops import Stop, Stuck
from affine_lsp.equivalence.interpreter.values import UNKNOWN, Datum, Role
from affine_lsp.ir.op_table import Trait, has_trait
from affine_lsp.ir.ops import Op, Value
from affine_lsp.ir.types import MemRef, Scalar, Strided, Type

_PADDING = 2  # A padded memref has such an offset, and so many times the strides.


def _idle(_op: Op) -> Instruction:
    return lambda _machine: None


def _each(names: str, builder: Callable[[Op], Instruction | None]) -> dict[str, "_Builder"]:
    return dict.fromkeys(names.split(), lambda _program, op: builder(op))


_Builder = Callable[[Program, Op], Instruction | None]
# These builders are asked only about ops that the op table covers.
_COVERED: dict[str, _Builder] = {
    **_each("arith.constant", operations.constant),
    **_each("arith.select", operations.select),
    **_each("affine.apply affine.min affine.max", operations.affine_map),
    **_each("ub.poison llvm.mlir.undef llvm.mlir.poison", operations.undefined),
    **_each("memref.alloc memref.alloca", accesses.allocate),
    **_each("memref.dealloc", accesses.free),
    **_each("memref.copy", accesses.copy),
    **_each("affine.dma_start memref.dma_start", accesses.dma_start),
    **_each("affine.dma_wait memref.dma_wait", accesses.dma_wait),
    **_each("affine.prefetch memref.prefetch", _idle),
    **_each("memref.atomic_rmw", parallel.atomic_update),
    **_each(" ".join(views.VIEW_OPS), views.view),
    **_each("memref.dim", views.dimension),
    **_each("memref.rank", views.rank),
    **_each("memref.extract_strided_metadata", views.strided_metadata),
    **_each("memref.distinct_objects", views.distinct_objects),
    **_each("cf.assert", outside.assertion),
    **_each("linalg.index", linalg.loop_counter),
    **dict.fromkeys(("affine.parallel", "scf.parallel", "scf.forall"), parallel.parallel_loop),
    **dict.fromkeys(("affine.if", "scf.if", "scf.index_switch"), control.conditional),
    **dict.fromkeys(("scf.execute_region", "memref.alloca_scope"), control.scope),
    "affine.for": control.counted_loop,
    "scf.while": control.while_loop,
    "memref.get_global": outside.get_global,
    "func.call": outside.call,
}
# The readers of these know attributes that the op table does not, and refuse all others.
_READ_IN_FULL: dict[str, _Builder] = {
    "scf.for": control.counted_loop,
    **_each("vector.print", outside.printing),
    **_each("affine.load affine.store memref.load memref.store", accesses.load_or_store),
    **_each("affine.vector_load affine.vector_store", accesses.load_or_store),
    **_each("vector.load vector.store", accesses.load_or_store),
    **_each("affine.linearize_index affine.delinearize_index", operations.digits),
}


def instruction_of(program: Program, op: Op) -> Instruction:
    instruction = None
    if op.name in _READ_IN_FULL:
        instruction = _READ_IN_FULL[op.name](program, op)
    elif op.name in _COVERED:
        instruction = _COVERED[op.name](program, op) if op.is_modelled else None
    elif op.name.startswith("vector."):
        instruction = vectors.vector_op(op)
    elif op.name.startswith("linalg."):
        instruction = linalg.structured(program, op)
    else:
        instruction = operations.elementwise(op)
    return instruction or outside.opaque(op)


def program_of(function: Op, resolve: Resolver, agreement: Agreement) -> Program:
    return Program(function, resolve, agreement, instruction_of)


@dataclass(frozen=True)
class Run:
    machine: Machine
    arguments: Sequence[Datum] = ()
    results: Sequence[Datum] = ()
    end: Op | None = None  # The op that returned.
    stop: Stop | None = None  # Otherwise this has ended the run.


def _sizes(kind: MemRef, key: str, inputs: Inputs) -> Subscripts:
    shape = enumerate(kind.shape or ())
    return tuple(inputs.sizes[f"{key}_{axis}"] if size is None else size for axis, size in shape)


def _symbols(kind: MemRef, sizes: Subscripts, is_padded: bool) -> Subscripts:
    """Picks values for the symbols of a layout that give each element a cell of its own."""
    layout, factor = kind.layout, _PADDING if is_padded else 1
    if not isinstance(layout, Strided):
        return (max(prod(sizes), 1),) * (kind.layout_map.symbols if kind.layout_map else 0)
    fixed = [abs(stride) * size for stride, size in zip(layout.strides, sizes) if stride]
    free = [max(size, 1) for stride, size in zip(layout.strides, sizes) if stride is None]
    strides = [each * max(fixed, default=1) * factor for each in row_major(free)]
    return (*[_PADDING * is_padded] * (layout.offset is None), *(max(s, 1) for s in strides))


def _storage(mapped: MemRef, plain: MemRef, sizes: Subscripts) -> Subscripts:
    """Returns the sizes of the memref without a layout that stands for one with a layout."""
    if mapped.layout_map is None or mapped.layout_map.symbols:
        raise Stuck(f"has the type `{mapped.text}`, whose layout has a symbol")
    lasts = applied(mapped.layout_map.results, tuple(size - 1 for size in sizes))
    placement = placement_of(mapped, sizes, ())
    needed = placement.layout.shape if placement.layout else [max(n + 1, 0) for n in lasts]
    return tuple(a if b is None else b for a, b in zip(needed, plain.shape or ()))


def _memref_argument(machine: Machine, value: Value, kind: MemRef, other: Type | None) -> View:
    """`other` is its type in the other version, where a layout may have been normalized."""
    key, inputs = f"a{value.number}", machine.inputs
    if kind.shape is None:
        raise Stuck(f"has the type `{kind.text}`, whose rank is not known")
    storage = None
    if isinstance(other, MemRef) and other != kind:
        mapped, plain = (kind, other) if kind.layout else (other, kind)
        sizes = _sizes(mapped, key, inputs)
        storage = _storage(mapped, plain, sizes)
        sizes = sizes if kind.layout else storage
    else:
        sizes = _sizes(kind, key, inputs)
    placement = placement_of(kind, sizes, _symbols(kind, sizes, inputs.is_padded), storage)
    row = sizes[1] if len(sizes) == 2 and storage is None and kind.layout is None else 0
    cells = outside.input_cells(machine, kind.element, key, value.spelling, row)
    view = new_memref(value.spelling, kind, sizes, placement, Home.ARGUMENT, cells)
    machine.exposed[view.buffer] = None
    return view


def _argument(machine: Machine, value: Value, other: Type | None) -> Datum:
    kind, key = value.type, f"a{value.number}"
    if isinstance(kind, MemRef):
        return _memref_argument(machine, value, kind, other)
    if isinstance(kind, Scalar) and not kind.is_float and key in machine.inputs.sizes:
        number = wrapped(machine.inputs.sizes[key], bits_of(kind))
        return machine.traced(number, Role.ARGUMENT, name=value.spelling)
    if kind is None:
        return UNKNOWN
    return outside.made_up(machine, kind, key, Role.ARGUMENT, None, value.spelling)


def arguments_of(machine: Machine, function: Op, other: Op) -> list[Datum]:
    pairs = zip(entry_of(function).arguments, entry_of(other).arguments)
    arguments = [_argument(machine, value, twin.type) for value, twin in pairs]
    if shared := machine.inputs.shared:
        arguments[shared[1]] = arguments[shared[0]]
    return arguments


def run(program: Program, other: Op, inputs: Inputs, mode: Mode) -> Run:
    """`other` is the function's other version, whose arguments these inputs have to fit too."""
    machine, function = Machine(inputs, mode), program.function
    arguments: list[Datum] = []
    try:
        arguments = arguments_of(machine, function, other)
        results, end = program.run(function.regions[0], machine, arguments)
        if end is None or not has_trait(end, Trait.RETURN):
            raise Stuck(op=end or function.body.terminator)
        for _, finish in () if mode.is_strict else machine.transfers:
            finish(machine)
        accesses.end_stack(machine, 0)
    except Stop as stop:
        stop.op = stop.op or function
        return Run(machine, arguments, stop=stop.with_traceback(None))
    except RecursionError:
        return Run(machine, arguments, stop=Stuck("is nested too deeply to be run", function))
    return Run(machine, arguments, results, end)
