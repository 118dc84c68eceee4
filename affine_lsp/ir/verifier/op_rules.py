"""Checks what an op must obey by itself: ranks, element types and operand counts."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import prod

from affine_lsp.ir.affine import AffineMap
from affine_lsp.ir.op_table import EFFECTS, Effect
from affine_lsp.ir.ops import Allocation, Computed, Indexing, Op, StridedView, Value
from affine_lsp.ir.reading.reader import counted
from affine_lsp.ir.types import INDEX, MemRef, Scalar, Strided, Type, Vector, differ
from affine_lsp.syntax.op_names import ELEMENTWISE_BINARY, ELEMENTWISE_UNARY, SCALAR_CASTS
from affine_lsp.syntax.spans import Span

OpFault = tuple[Span, str, Value | None]

_ON_INTEGERS = ("math.absi", "math.ctlz", "math.ctpop", "math.cttz", "math.ipowi")
# Whether the operands, and then the result, are floats.
_FLOATS = {
    **{
        name: (floats, floats)
        for name in (*ELEMENTWISE_BINARY, *ELEMENTWISE_UNARY, "math.fma")
        for floats in [name not in _ON_INTEGERS and not (name[0] == "a" and name[-1] == "i")]
    },
    "arith.cmpf": (True, False),
    **dict.fromkeys(("arith.extf", "arith.truncf"), (True, True)),
    **dict.fromkeys(("arith.sitofp", "arith.uitofp"), (False, True)),
    **dict.fromkeys(("arith.fptosi", "arith.fptoui"), (True, False)),
    **dict.fromkeys(
        (f"arith.{name}" for name in "cmpi index_cast index_castui extsi extui trunci".split()),
        (False, False),
    ),
}
_SAME_TYPES = frozenset((*ELEMENTWISE_BINARY, *ELEMENTWISE_UNARY, "math.fma"))


def check_op(op: Op) -> Iterator[OpFault]:
    return ((op.name_span, message, None) for message in _messages(op))


def compare_types(
    at: Span, subject: str, found: Sequence[Type | None], wanted: Sequence[Type | None], owner: str
) -> Iterator[OpFault]:
    if len(found) != len(wanted):
        yield at, f"this has {counted(len(found), subject)}, but {owner} {len(wanted)}", None
        return
    for position, (actual, expected) in enumerate(zip(found, wanted), 1):
        if actual and expected and differ(actual, expected):
            message = f"{subject} {position} is `{actual.text}`, but {owner} `{expected.text}`"
            yield at, message, None


def _messages(op: Op) -> Iterator[str]:
    data = op.written_data
    if op.name in _FLOATS:
        yield from _check_arithmetic(op)
    elif isinstance(data, Indexing):
        yield from _check_subscripts(op, data)
    elif isinstance(data, Allocation):
        yield from _check_allocation(op.result_types[0], data)
    elif isinstance(data, StridedView):
        yield from _check_strided_view(op, data)
    elif isinstance(data, Computed) and op.name == "affine.apply" and len(data.exprs) != 1:
        yield f"the map must have one result, not {len(data.exprs)}"
    elif op.name in ("memref.cast", "memref.copy"):
        yield from _check_compatible(op)
    elif op.name in ("memref.dealloc", "memref.dim"):
        yield from _check_takes_memref(op)
    elif op.name.endswith("linearize_index"):
        kinds = (_element(kind) for kind in op.result_types)
        if any(isinstance(kind, Scalar) and kind != INDEX for kind in kinds):
            yield f"`{op.spelling}` gives `index`"
    elif op.name == "arith.bitcast":
        yield from _check_bitcast(op)


def _check_takes_memref(op: Op) -> Iterator[str]:
    if isinstance(op.uses[0].type, Scalar | Vector):
        is_dim = op.name == "memref.dim"
        yield f"only a memref {'has dimensions to ask for' if is_dim else 'can be deallocated'}"


def _check_bitcast(op: Op) -> Iterator[str]:
    source, target = _element(op.uses[0].type), _element(next(iter(op.result_types), None))
    if _bits(source) != _bits(target) and _bits(source) and _bits(target):
        yield "a `bitcast` keeps the number of bits"


def _element(kind: Type | None) -> Type | None:
    return kind.element if isinstance(kind, Vector | MemRef) else kind


def _bits(kind: Type | None) -> int:
    return (kind.bits or 0) if isinstance(kind, Scalar) else 0


def _check_arithmetic(op: Op) -> Iterator[str]:
    kinds = [op.uses[0].type, op.result_types[0] if op.result_types else None]
    if op.is_generic and op.name in _SAME_TYPES:
        others = [*(use.type for use in op.uses), *op.result_types]
        if any(differ(kinds[0], other) for other in others):
            yield f"the operands and the result of `{op.name}` have one type"
    if isinstance(kinds[0], MemRef) and not op.name.startswith("arith.index_cast"):
        yield f"`{op.spelling}` does not take a memref: load a value from it first"
        return
    if {type(kind) for kind in kinds} == {Scalar, Vector} or (
        isinstance(kinds[0], Vector)
        and isinstance(kinds[1], Vector)
        and kinds[0].shape != kinds[1].shape
    ):
        yield "the operand and the result must have the same shape"
    for kind, floats, verb in zip(kinds, _FLOATS[op.name], ("takes", "gives")):
        element = _element(kind)
        if isinstance(element, Scalar) and element.is_float != floats:
            wanted = "floats" if floats else "integers"
            yield f"`{op.spelling}` {verb} {wanted}, not `{element.text}`"
            return
    if op.name in SCALAR_CASTS:
        yield from _check_widths(op, _element(kinds[0]), _element(kinds[1]))


def _check_widths(op: Op, source: Type | None, target: Type | None) -> Iterator[str]:
    if not isinstance(source, Scalar) or not isinstance(target, Scalar):
        return
    if op.name.startswith("arith.index_cast"):
        if (source == INDEX) == (target == INDEX):
            yield "exactly one side of an `index_cast` must be `index`"
    elif INDEX in (source, target):
        yield f"`{op.spelling}` does not work on `index`: use `arith.index_cast`"
    elif op.name.startswith("arith.ext") and _bits(target) <= _bits(source):
        yield f"`{op.spelling}` widens, but `{target.text}` is not wider than `{source.text}`"
    elif op.name.startswith("arith.trunc") and _bits(target) >= _bits(source):
        yield f"`{op.spelling}` narrows, but `{target.text}` is not narrower than `{source.text}`"


def _check_subscripts(op: Op, data: Indexing) -> Iterator[str]:
    for reference in data.references:
        kind, name = reference.memref.type, reference.memref.value.spelling
        assert isinstance(kind, MemRef)
        if kind.shape is None:
            yield f"`{name}` is unranked and cannot be subscripted"
        elif len(kind.shape) != len(reference.exprs):
            subscripts = counted(len(reference.exprs), "subscript")
            yield f"`{name}` has rank {len(kind.shape)}, but gets {subscripts}"
        elif EFFECTS.get(op.name) in (Effect.LOAD, Effect.STORE):
            yield from _check_moved_type(op, name, kind.element)


def _check_moved_type(op: Op, memref: str, element: Type) -> Iterator[str]:
    """Compares what a load or a store moves with the elements of its memref."""
    moved = op.result_types[0] if op.result_types else op.uses[0].type
    is_vector_op, is_affine = "vector" in op.name, op.name.startswith("affine.")
    if is_vector_op and isinstance(moved, Scalar | MemRef):
        yield f"`{op.spelling}` moves a vector, not `{moved.text}`"
    elif is_vector_op and is_affine and isinstance(element, Vector):
        yield f"`{op.spelling}` cannot take a memref of vectors"
    elif is_vector_op and is_affine and isinstance(moved, Vector) and not moved.shape:
        yield f"`{op.spelling}` cannot move a vector of rank 0"
    else:
        moved = _element(moved) if is_vector_op and isinstance(element, Scalar) else moved
        if moved and differ(moved, element):
            yield f"`{memref}` holds `{element.text}`, not `{moved.text}`"


def _check_allocation(kind: Type | None, data: Allocation) -> Iterator[str]:
    if not isinstance(kind, MemRef) or kind.shape is None:
        yield "only a ranked memref can be allocated"
    elif (dynamic := kind.shape.count(None)) != len(data.sizes):
        yield f"the type has {counted(dynamic, 'dynamic size')}, but the op gives {len(data.sizes)}"
    elif data.symbols and kind.layout is None:
        yield "the op gives symbols, but the type has no layout that takes them"
    elif isinstance(kind.layout, AffineMap) and kind.layout.symbols != len(data.symbols):
        if replace(kind.layout, symbols=0).is_identity:
            return  # MLIR drops such a layout.
        takes = counted(kind.layout.symbols, "symbol")
        yield f"the layout takes {takes}, but the op gives {len(data.symbols)}"


def _check_strided_view(op: Op, data: StridedView) -> Iterator[str]:
    source, result = op.uses[0].type, op.result_types[0]
    if not isinstance(source, MemRef) or not isinstance(result, MemRef):
        yield f"`{op.spelling}` takes a memref and gives a memref"
    elif differ(source.element, result.element):
        yield "the source and the result must have the same element type"
    elif op.name == "memref.subview" and source.shape is not None:
        yield from _check_subview(source, result, data)
    elif result.shape is not None and op.name == "memref.reinterpret_cast":
        yield from _check_reinterpretation(result, data)


def _check_reinterpretation(result: MemRef, data: StridedView) -> Iterator[str]:
    offsets, sizes, strides = (
        [each.as_constant for each in exprs] for exprs in (data.offsets, data.sizes, data.strides)
    )
    shape, layout = result.shape or (), _strides(result)
    if len(offsets) != 1 or {len(sizes), len(strides)} != {len(shape)}:
        yield f"rank {len(shape)} needs one offset, and as many sizes and strides"
    elif _falls_short(sizes, shape):
        yield f"the sizes are not those of `{result.text}`"
    elif layout and _falls_short(offsets, [layout.offset]):
        yield f"the offset is not that of `{result.text}`"
    elif layout and 0 not in shape and _falls_short(strides, layout.strides):
        yield f"the strides are not those of `{result.text}`"


def _falls_short(found: Sequence[int | None], stated: Sequence[int | None]) -> bool:
    """Tells whether a type states a number that the op does not fix. None stands for `?`."""
    return any(claim not in (None, own) for own, claim in zip(found, stated))


def _times(first: int | None, second: int | None) -> int | None:
    if 0 in (first, second):
        return 0
    return None if first is None or second is None else first * second


def _clash(first: Sequence[int | None], second: Sequence[int | None]) -> bool:
    return any(a != b and None not in (a, b) for a, b in zip(first, second))


def _strides(kind: MemRef) -> Strided | None:
    if kind.layout is not None or kind.shape is None:
        return kind.layout if isinstance(kind.layout, Strided) else None
    inner = (kind.shape[axis + 1 :] for axis in range(len(kind.shape)))
    return Strided(tuple(None if None in s else prod(n or 1 for n in s) for s in inner), 0)


def _check_subview(source: MemRef, result: MemRef, data: StridedView) -> Iterator[str]:
    rank = len(source.shape or ())
    if {len(data.offsets), len(data.sizes), len(data.strides)} != {rank}:
        yield f"rank {rank} needs as many offsets, sizes and strides"
        return
    sizes, shape = [size.as_constant for size in data.sizes], list(result.shape or ())
    if len(shape) > rank or [n for n in sizes if n != 1] != [n for n in shape if n != 1]:
        wanted = "x".join("?" if size is None else str(size) for size in sizes)
        yield f"the result must have the shape `{wanted}`, or that without some of its 1s"
    else:
        yield from _check_subview_layout(source, result, data)


def _check_subview_layout(source: MemRef, result: MemRef, data: StridedView) -> Iterator[str]:
    sizes, shape = [size.as_constant for size in data.sizes], result.shape or ()
    outer, inner = _strides(source), _strides(result)
    if outer is None or inner is None or 0 in (*sizes, *(source.shape or ())):
        return
    starts, strides = (
        [_times(stride, each.as_constant) for stride, each in pairs]
        for pairs in (zip(outer.strides, data.offsets), zip(outer.strides, data.strides))
    )
    terms = [outer.offset, *starts]
    offset = None if None in terms else sum(filter(None, terms))
    kept = [stride for stride, size in zip(strides, sizes) if size != 1]
    given = [stride for stride, size in zip(inner.strides, shape) if size != 1]
    if _falls_short([offset, *kept], [inner.offset, *given]):
        *shown, start = ("?" if n is None else str(n) for n in (*strides, offset))
        yield f"the layout of this window is `strided<[{', '.join(shown)}], offset: {start}>`"


def _check_compatible(op: Op) -> Iterator[str]:
    source, target = [*(use.type for use in op.uses), *op.result_types, None][:2]
    is_cast = op.name == "memref.cast"
    if isinstance(source, MemRef) and isinstance(target, MemRef):
        clash = differ(source.element, target.element)
        if source.shape is not None and target.shape is not None:
            clash |= len(source.shape) != len(target.shape) or _clash(source.shape, target.shape)
        spaces = {source.space or "0", target.space or "0"}
        if clash:
            yield f"`{source.text}` and `{target.text}` differ in shape or element type"
        elif is_cast and len(spaces) > 1 and all(map(str.isdigit, spaces)):
            yield "a cast cannot change the memory space: use `memref.memory_space_cast`"
    elif isinstance(source, Scalar | Vector) or isinstance(target, Scalar | Vector):
        yield "both types must be memrefs"
