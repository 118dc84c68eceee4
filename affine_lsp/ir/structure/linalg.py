"""Describes `linalg.generic` and the named ops on memrefs, as loops, indexing maps and a body."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from affine_lsp.ir.affine import AffineMap, constant, variable
from affine_lsp.ir.attributes.expressions import read_map
from affine_lsp.ir.ops import Block, Op, Use
from affine_lsp.ir.structure.headers import Header, NotCovered, read_with, require
from affine_lsp.ir.structure.named_linalg import CONTRACTIONS, FUNCTIONS, NamedOp
from affine_lsp.ir.types import MemRef, Scalar, Type
from affine_lsp.syntax.op_names import ELEMENTWISE_BINARY, ELEMENTWISE_UNARY

_SPATIAL_AXES = 3
# MLIR ignores `indexing_maps` and `cast` on the ops that do not define them.
_WITH_OWN_MAPS = ("generic", "contract", "matmul", "batch_matmul", "batch_reduce_matmul")
_WITH_A_CAST = (
    "copy",
    "contract",
    "matmul",
    "batch_matmul",
    "matmul_transpose_a",
    "matmul_transpose_b",
)
_MEMOIZED_MAPS = "linalg.memoized_indexing_maps"  # Some named ops follow it, and others do not.


@dataclass(frozen=True, slots=True)
class ScalarOp:
    """Describes one op of a body that is not spelled out.

    Values are numbered: first an element of each operand, and then the result of each such op.
    """

    name: str
    operands: tuple[int, ...]
    type: Scalar
    operand_type: Scalar


@dataclass(frozen=True, slots=True)
class ImplicitBody:
    ops: tuple[ScalarOp, ...]
    result: int  # The number of the value that is stored.


@dataclass(frozen=True, slots=True)
class Structured:
    """This perfect nest loads an element of each operand, runs the body and stores its results.

    It is undefined unless every subscript is in bounds, and each axis whose subscript is a loop's
    counter alone has that loop's size. An operand that is no memref is its own element.
    """

    operands: tuple[Use, ...]
    types: tuple[Type, ...]
    inputs: int  # The operands after so many are the outputs.
    maps: tuple[AffineMap, ...]
    extents: tuple[tuple[int, int], ...]  # For each loop, the operand and the axis that size it.
    body: Block | ImplicitBody  # A block may have no arguments for the outputs.


def _scalar(kind: Type) -> Scalar:
    element = kind.element if isinstance(kind, MemRef) else kind
    if not isinstance(element, Scalar):
        raise NotCovered
    return element


class _BodyBuilder:
    def __init__(self, types: Sequence[Type]) -> None:
        self.types = list(map(_scalar, types))
        self.output = len(types) - 1
        self.type = self.types[-1]
        self.ops: list[ScalarOp] = []

    def add(self, name: str, *operands: int) -> int:
        self.ops.append(ScalarOp(name, operands, self.type, self.types[operands[0]]))
        self.types.append(self.type)
        return len(self.types) - 1

    def function(self, name: str, *operands: int) -> int:
        on_floats, on_integers = FUNCTIONS[name]
        require(all(self.types[each] == self.type for each in operands) and self.type.bits != 1)
        require(self.type.is_float or on_integers)
        return self.add(on_floats if self.type.is_float else str(on_integers), *operands)

    def cast(self, value: int, is_unsigned: bool = False) -> int:
        """Converts a value to the type of the output."""
        source, target = self.types[value], self.type
        if source == target:
            return value
        sign = "ui" if is_unsigned else "si"
        if source.is_float != target.is_float:
            require(source.bits and target.bits)
            return self.add(f"arith.fpto{sign}" if source.is_float else f"arith.{sign}tofp", value)
        if source.bits is None or target.bits is None:
            return self.add("arith.index_cast", value)
        require(source.bits != target.bits)
        if source.is_float:
            return self.add("arith.extf" if source.bits < target.bits else "arith.truncf", value)
        return self.add(f"arith.ext{sign}" if source.bits < target.bits else "arith.trunci", value)

    def ending_in(self, result: int) -> ImplicitBody:
        return ImplicitBody(tuple(self.ops), result)


def _rank(kind: Type) -> int:
    return len(kind.shape or ()) if isinstance(kind, MemRef) else 0


def _projection(loops: int, kept: Sequence[int]) -> AffineMap:
    return AffineMap(loops, 0, tuple(map(variable, kept)))


def _listed(header: Header, name: str) -> list[int]:
    """Reads an attribute that the custom form spells as `name = [1, 0]`."""
    if name in header.attributes:
        return header.integers(name)
    return [int(item) for item in header.enclosed("[")[0]]


def _explicit_maps(header: Header) -> list[AffineMap] | None:
    if "indexing_maps" in header.attributes:
        return header.maps("indexing_maps")
    if "indexing_maps" not in header.words:
        return None
    start = header.words.index("indexing_maps") + 3
    items = header.words[start : header.kinds.index("]", start) : 2]
    return [header.op.scope.attributes.map(item) for item in items]


def _table_maps(header: Header, named: NamedOp) -> list[AffineMap]:
    factors = []
    for name in ("strides", "dilations"):
        given = header.integers(name) if name in header.attributes else []
        factors += given + [1] * (_SPATIAL_AXES - len(given))
    maps = []
    for subscripts in named.subscripts:
        text = f"affine_map<({named.loops})[s0, s1, s2, t0, t1, t2] -> ({subscripts})>"
        general = read_map(text, "MAP")
        operands = [*map(variable, range(general.dims)), *map(constant, factors)]
        maps.append(AffineMap(general.dims, 0, general.apply(operands)))
    return maps


def _maps(header: Header, name: str, types: Sequence[Type], inputs: int) -> list[AffineMap]:
    if name in _WITH_OWN_MAPS and (explicit := _explicit_maps(header)):
        return explicit
    if name in CONTRACTIONS:
        return _table_maps(header, CONTRACTIONS[name])
    loops = _rank(types[0 if name == "reduce" else -1])
    identity = _projection(loops, range(loops))
    if name == "transpose":
        axes = _listed(header, "permutation")
        return [_projection(loops, [axes.index(k) for k in range(loops)]), identity]
    if name in ("broadcast", "reduce"):
        dropped = _listed(header, "dimensions")
        smaller = _projection(loops, [k for k in range(loops) if k not in dropped])
        if name == "broadcast":
            return [smaller, identity]
        return [identity] * inputs + [smaller] * (len(types) - inputs)
    return [identity if _rank(kind) else _projection(loops, ()) for kind in types]


def _short_form(header: Header) -> str:
    """Returns the op of a body that is written as `{ arith.addf }`."""
    op = header.op
    found = re.compile(r"\s*\{\s*([\w.]+)\s*\}").match(op.scope.document.text, op.name_span.end)
    if not found or found[1] not in (*ELEMENTWISE_BINARY, *ELEMENTWISE_UNARY):
        raise NotCovered
    return found[1]


def _implicit_body(header: Header, name: str, types: Sequence[Type]) -> ImplicitBody:
    body = _BodyBuilder(types)
    inputs = range(body.output)
    is_unsigned = "cast_unsigned" in header.attributes.get("cast", "")
    require(not is_unsigned or name != "batch_reduce_matmul")  # MLIR 22 defines it, yet drops it.
    is_unsigned &= name in _WITH_A_CAST
    if name in ("fill", "copy", "transpose", "broadcast"):
        return body.ending_in(body.cast(0, is_unsigned))
    if name in ("map", "reduce"):
        require(len(set(body.types)) == 1)
        operands = (body.output, 0) if name == "reduce" else inputs
        return body.ending_in(body.add(_short_form(header), *operands))
    if name == "square":
        return body.ending_in(body.function("mul", 0, 0))
    if name in FUNCTIONS:
        return body.ending_in(body.function(name, *inputs))
    named = CONTRACTIONS["matmul" if name == "contract" else name]
    term = body.cast(0, is_unsigned)
    if not named.is_pooling:
        term = body.function("mul", term, body.cast(1, is_unsigned))
    return body.ending_in(body.function(named.combiner, body.output, term))


def _extents(maps: Sequence[AffineMap]) -> tuple[tuple[int, int], ...]:
    first: dict[object, tuple[int, int]] = {}
    for operand, affine in enumerate(maps):
        for axis, subscript in enumerate(affine.results):
            first.setdefault(subscript.as_variable, (operand, axis))
    return tuple(first[loop] for loop in range(maps[0].dims))


def _input_count(header: Header, name: str, operands: int) -> int:
    if not header.op.is_generic:
        return header.kinds[: header.words.index("outs")].count("VALUE")
    if "operandSegmentSizes" in header.attributes:
        return header.integers("operandSegmentSizes")[0]
    return operands // 2 if name == "reduce" else operands - 1


def _structured(header: Header) -> Structured:
    op, name = header.op, header.op.name.removeprefix("linalg.")
    header.allow(
        *("indexing_maps", "iterator_types", "doc", "cast"),
        *("strides", "dilations", "permutation", "dimensions"),
    )
    blocks = [block for block in op.blocks() if block.ops and block.ops[-1].name == "linalg.yield"]
    arguments = {value for block in blocks for value in block.arguments}
    operands = tuple(use for use in op.uses if use.value not in arguments)
    types, inputs = tuple(header.types[: len(operands)]), _input_count(header, name, len(operands))
    require(not op.results and len(types) == len(operands) > inputs)
    require(all(isinstance(kind, MemRef | Scalar) for kind in types[:inputs]))
    require(all(isinstance(kind, MemRef) for kind in types[inputs:]))
    maps = _maps(header, name, types, inputs)
    require(_MEMOIZED_MAPS not in header.attributes or header.maps(_MEMOIZED_MAPS) == maps)
    require([len(each.results) for each in maps] == list(map(_rank, types)))
    require(all((each.dims, each.symbols) == (maps[0].dims, 0) for each in maps))
    if not blocks:
        require(inputs == len(operands) - 1)
        body = _implicit_body(header, name, types)
        return Structured(operands, types, inputs, tuple(maps), _extents(maps), body)
    (block,) = blocks
    require(len(block.arguments) in (inputs, len(operands)))
    require(len(block.ops[-1].uses) == len(operands) - inputs)
    return Structured(operands, types, inputs, tuple(maps), _extents(maps), block)


_OTHERS = "generic fill copy transpose broadcast map reduce square contract".split()
STRUCTURED_OPS = frozenset(f"linalg.{name}" for name in (*CONTRACTIONS, *FUNCTIONS, *_OTHERS))


def structured_op_of(op: Op) -> Structured | None:
    return read_with(_structured, op) if op.name in STRUCTURED_OPS else None


def _loop_number(header: Header) -> int:
    header.allow("dim")
    return header.integers("dim")[0] if header.op.is_generic else int(header.words[0])


def loop_number_of(op: Op) -> int | None:
    """Tells which loop's counter a `linalg.index` gives."""
    return read_with(_loop_number, op) if op.name == "linalg.index" else None
