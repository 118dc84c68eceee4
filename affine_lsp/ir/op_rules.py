"""The rules that an op must obey by itself: ranks, element types and operand counts."""

from collections.abc import Iterator

from affine_lsp.ir.ops import Allocation, Computed, Indexing, Op, Value, Window
from affine_lsp.ir.reader import counted
from affine_lsp.ir.table import EFFECTS, Effect
from affine_lsp.ir.types import INDEX, MemRef, Scalar, Type, Vector, differ
from affine_lsp.syntax.spans import Span
from affine_lsp.syntax.spellings import ELEMENTWISE_BINARY, ELEMENTWISE_UNARY

Fault = tuple[Span, str, Value | None]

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
        ("arith.cmpi", "arith.index_cast", "arith.extsi", "arith.extui", "arith.trunci"),
        (False, False),
    ),
}


def check_op(op: Op) -> Iterator[Fault]:
    return ((op.name_span, message, None) for message in _messages(op))


def _messages(op: Op) -> Iterator[str]:
    data = op.data
    if op.name in _FLOATS:
        yield from _check_arithmetic(op)
    elif isinstance(data, Indexing):
        yield from _check_subscripts(op, data)
    elif isinstance(data, Allocation):
        yield from _check_allocation(op.result_types[0], data)
    elif isinstance(data, Window):
        yield from _check_window(op, data)
    elif isinstance(data, Computed) and op.name == "affine.apply" and len(data.exprs) != 1:
        yield f"the map must have one result, not {len(data.exprs)}"
    elif op.name in ("memref.cast", "memref.copy"):
        yield from _check_compatible(*[*(use.type for use in op.uses), *op.result_types, None][:2])
    elif op.name == "memref.dealloc" and isinstance(op.uses[0].type, Scalar | Vector):
        yield "only a memref can be deallocated"


def _element(kind: Type | None) -> Type | None:
    return kind.element if isinstance(kind, Vector | MemRef) else kind


def _check_arithmetic(op: Op) -> Iterator[str]:
    kinds = [op.uses[0].type, op.result_types[0] if op.result_types else None]
    for kind, floats, verb in zip(kinds, _FLOATS[op.name], ("takes", "gives")):
        element = _element(kind)
        if isinstance(element, Scalar) and element.is_float != floats:
            yield f"`{op.spelling}` {verb} {'floats' if floats else 'integers'}, not `{element.text}`"
            return
    source, target = map(_element, kinds)
    if op.name == "arith.index_cast" and (source == INDEX) == (target == INDEX):
        yield "exactly one side of an `index_cast` must be `index`"
    elif op.name.endswith("tofp") and source == INDEX:
        yield f"`{op.spelling}` does not take `index`: use `arith.index_cast` first"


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
            moved = op.result_types[0] if op.result_types else op.uses[0].type
            if "vector" in op.name and isinstance(moved, Scalar | MemRef):
                yield f"`{op.spelling}` moves a vector, not `{moved.text}`"
            elif "vector" in op.name and isinstance(kind.element, Scalar):
                moved = _element(moved)
            if moved and differ(moved, kind.element):
                yield f"`{name}` holds `{kind.element.text}`, not `{moved.text}`"


def _check_allocation(kind: Type | None, data: Allocation) -> Iterator[str]:
    if not isinstance(kind, MemRef) or kind.shape is None:
        yield "only a ranked memref can be allocated"
    elif (dynamic := kind.shape.count(None)) != len(data.sizes):
        yield f"the type has {counted(dynamic, 'dynamic size')}, but the op gives {len(data.sizes)}"
    elif data.symbols and kind.layout is None:
        yield "the op gives symbols, but the type has no layout that takes them"


def _check_window(op: Op, data: Window) -> Iterator[str]:
    source, result = op.uses[0].type, op.result_types[0]
    if not isinstance(source, MemRef) or not isinstance(result, MemRef):
        yield f"`{op.spelling}` takes a memref and gives a memref"
    elif differ(source.element, result.element):
        yield "the source and the result must have the same element type"
    elif op.name == "memref.subview" and source.shape is not None:
        if {len(data.offsets), len(data.sizes), len(data.strides)} != {len(source.shape)}:
            yield f"rank {len(source.shape)} needs as many offsets, sizes and strides"


def _check_compatible(source: Type | None, target: Type | None) -> Iterator[str]:
    if isinstance(source, MemRef) and isinstance(target, MemRef):
        clash = differ(source.element, target.element)
        if source.shape is not None and target.shape is not None:
            clash |= len(source.shape) != len(target.shape) or any(
                a != b and None not in (a, b) for a, b in zip(source.shape, target.shape)
            )
        if clash:
            yield f"`{source.text}` and `{target.text}` differ in shape or element type"
