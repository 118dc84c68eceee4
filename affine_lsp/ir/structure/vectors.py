"""Describes the ops of the vector dialect, lane by lane.

Lanes are numbered row by row, and a scalar has the one lane 0. `vector.load` and `vector.store` are
read with the file, and arithmetic on vectors is the same as on scalars.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import product
from math import prod

from affine_lsp.ir.affine import AffineMap, Expr
from affine_lsp.ir.ops import Op, Subscripted, Use
from affine_lsp.ir.structure.headers import Header, NotCovered, read_with, require
from affine_lsp.ir.types import MemRef, Scalar, Type, Vector

MAX_LANES = 1 << 16

Position = tuple[int, ...]
SourceLane = tuple[Use, int]  # It names one lane of an operand.


@dataclass(frozen=True, slots=True)
class Rearrangement:
    """Each lane of each result is a lane of an operand, or poison where it is None."""

    types: tuple[Type, ...]
    results: tuple[tuple[SourceLane | None, ...], ...]


@dataclass(frozen=True, slots=True)
class DynamicPosition:
    """Describes an `extract` or an `insert` at a position that is computed.

    Outside, it gives poison.
    """

    type: Type  # The result has this type.
    vector: Use
    shape: Position  # The vector has this shape.
    position: tuple[Expr, ...]  # It indexes the leading axes of the vector.
    inserted: Use | None


@dataclass(frozen=True, slots=True)
class Transfer:
    """Describes a transfer, a masked load or store, a gather or a scatter.

    Lane k is the cell at the reference's subscripts plus `offsets[k]`. It is left out if the lane
    `mask_lanes[k]` of the mask is false, or if it is past the end of one of `checked_axes`.
    """

    type: Vector
    reference: Subscripted
    offsets: tuple[Position, ...]
    mask_lanes: tuple[int, ...]
    stored: Use | None = None  # It is None for a read.
    mask: Use | None = None
    padding: Use | None = None  # A read gives this scalar for a lane that is left out.
    passthru: Use | None = None  # A masked read gives the same lane of this vector instead.
    checked_axes: tuple[int, ...] = ()
    gathered: Use | None = None  # Its lane k is added to the last subscript of lane k.


@dataclass(frozen=True, slots=True)
class Reduction:
    """Describes a reduction, a contraction, an outer product or an `fma`.

    Result lane k starts as lane k of the accumulator, and takes in `terms[k]` one by one. A term is
    one lane, or the product of two. Without an accumulator it starts as its first term, but a sum
    of floats that is no outer product starts as 0.0.
    """

    type: Type
    combiner: str  # It names an op, such as `arith.addf`.
    terms: tuple[tuple[tuple[SourceLane, ...], ...], ...]
    accumulator: Use | None
    is_exact: bool  # False if floats may be reordered, or a product may be fused with its sum.
    starts_at_zero: bool = False
    mask: Use | None = None  # It leaves out the terms at whose lanes it is false.


@dataclass(frozen=True, slots=True)
class Mask:
    """A lane is true if its position is below the bound on every axis."""

    type: Vector
    bounds: tuple[Expr, ...]


@dataclass(frozen=True, slots=True)
class LaneNumbers:
    """Describes a `vector.step`, whose lane k is k."""

    type: Vector


VectorOp = Rearrangement | DynamicPosition | Transfer | Reduction | Mask | LaneNumbers

_INTEGER_COMBINERS = {
    **{kind: f"arith.{kind}i" for kind in ("add", "mul", "and", "or", "xor")},
    **{kind: f"arith.{kind}" for kind in ("minsi", "maxsi", "minui", "maxui")},
}
_FLOAT_COMBINERS = {
    **{kind: f"arith.{kind}f" for kind in ("add", "mul")},
    **{kind: f"arith.{kind}" for kind in ("minnumf", "maxnumf", "minimumf", "maximumf")},
}


def shape_of(kind: Type) -> Position:
    """A scalar has the shape of a vector of rank 0."""
    require(isinstance(element_of(kind), Scalar))
    shape = kind.shape if isinstance(kind, Vector) else ()
    require(prod(shape) <= MAX_LANES)
    return shape


def element_of(kind: Type) -> Type:
    return kind.element if isinstance(kind, Vector) else kind


def positions_in(shape: Sequence[int]) -> Iterable[Position]:
    return product(*map(range, shape))


def lane_at(position: Sequence[int], shape: Sequence[int]) -> int:
    lane = 0
    for index, size in zip(position, shape, strict=True):
        require(0 <= index < size)
        lane = lane * size + index
    return lane


def _vector(kind: Type) -> Vector:
    if not isinstance(kind, Vector):
        raise NotCovered
    shape_of(kind)
    return kind


def _shaped(shape: Sequence[int], element: Type) -> Vector:
    text = f"vector<{''.join(f'{size}x' for size in shape)}{element.text}>"
    return Vector(text, tuple(shape), element)


def _all_lanes(use: Use, kind: Type) -> list[SourceLane]:
    return [(use, lane) for lane in range(prod(shape_of(kind)))]


def _giving(kind: Type, lanes: Iterable[SourceLane | None]) -> Rearrangement:
    result = tuple(lanes)
    require(len(result) == prod(shape_of(kind)))
    return Rearrangement((kind,), (result,))


def _picking(header: Header, source_of: Callable[[Position], Sequence[int]]) -> Rearrangement:
    """Describes an op whose first type is its operand's, and whose last is its result's."""
    source, result = shape_of(header.types[0]), header.types[-1]
    lanes = (lane_at(source_of(position), source) for position in positions_in(shape_of(result)))
    return _giving(result, ((header.op.uses[0], lane) for lane in lanes))


def _broadcast(header: Header) -> Rearrangement:
    header.allow()
    if len(header.types) == 1:  # `vector.splat` spells only its result.
        kind = header.types[0]
        return _giving(kind, [(header.op.uses[0], 0)] * prod(shape_of(kind)))
    source = shape_of(header.types[0])

    def source_of(position: Position) -> list[int]:
        trailing = position[len(position) - len(source) :]
        return [0 if size == 1 else index for index, size in zip(trailing, source)]

    return _picking(header, source_of)


def _shape_cast(header: Header) -> Rearrangement:
    header.allow()
    return _giving(header.types[-1], _all_lanes(header.op.uses[0], header.types[0]))


def _transpose(header: Header) -> Rearrangement:
    header.allow("permutation")
    axes = header.constants("permutation")
    return _picking(header, lambda position: [position[axes.index(k)] for k in range(len(axes))])


def _extract(header: Header) -> Rearrangement | DynamicPosition:
    header.allow("static_position")
    source, *indices = header.op.uses
    kind = _vector(header.types[0 if header.op.is_generic else -1])
    position = header.mixed("static_position", iter(indices))
    rest = kind.shape[len(position) :]
    result: Type = _shaped(rest, kind.element) if rest else kind.element
    if len(header.types) > 1:  # Until 2023 the result's type was not spelled.
        result = header.types[-1 if header.op.is_generic else 0]
    if indices:
        return DynamicPosition(result, source, kind.shape, position, None)
    first = lane_at([each.const for each in position], kind.shape[: len(position)]) * prod(rest)
    return _giving(result, _all_lanes(source, kind)[first : first + prod(rest)])


def _insert(header: Header) -> Rearrangement | DynamicPosition:
    header.allow("static_position")
    inserted, target, *indices = header.op.uses
    kind = _vector(header.types[-1])
    position = header.mixed("static_position", iter(indices))
    if indices:
        return DynamicPosition(kind, target, kind.shape, position, inserted)
    lanes, count = _all_lanes(target, kind), prod(kind.shape[len(position) :])
    first = lane_at([each.const for each in position], kind.shape[: len(position)]) * count
    lanes[first : first + count] = _all_lanes(inserted, header.types[0])
    return _giving(kind, lanes)


def _slice_offsets(header: Header, rank: int) -> list[int]:
    require(set(header.integers("strides")) <= {1})
    offsets = header.integers("offsets")
    return offsets + [0] * (rank - len(offsets))


def _extract_slice(header: Header) -> Rearrangement:
    header.allow("offsets", "sizes", "strides")
    offsets = _slice_offsets(header, len(shape_of(header.types[0])))
    return _picking(header, lambda position: [a + b for a, b in zip(position, offsets)])


def _insert_slice(header: Header) -> Rearrangement:
    header.allow("offsets", "strides")
    inserted, target = header.op.uses
    part, whole = shape_of(header.types[0]), shape_of(header.types[-1])
    offsets, lanes = _slice_offsets(header, len(whole)), _all_lanes(target, header.types[-1])
    leading = (0,) * (len(whole) - len(part))
    for lane, position in enumerate(positions_in(part)):
        place = [a + b for a, b in zip(leading + position, offsets)]
        lanes[lane_at(place, whole)] = (inserted, lane)
    return _giving(header.types[-1], lanes)


def _shuffle(header: Header) -> Rearrangement:
    header.allow("mask")
    first, second = header.op.uses
    kind, rows = _vector(header.types[0]), header.constants("mask")
    joined = _all_lanes(first, kind) + _all_lanes(second, header.types[1])
    width = prod(kind.shape[1:])
    lanes = (None if row < 0 else joined[row * width + k] for row in rows for k in range(width))
    return _giving(_shaped((len(rows), *kind.shape[1:]), kind.element), lanes)


def _interleave(header: Header) -> Rearrangement:
    header.allow()
    halves = [_all_lanes(use, header.types[0]) for use in header.op.uses]
    return _giving(header.types[-1], (lane for pair in zip(*halves) for lane in pair))


def _deinterleave(header: Header) -> Rearrangement:
    header.allow()
    lanes, kind = _all_lanes(header.op.uses[0], header.types[0]), header.types[-1]
    return Rearrangement((kind, kind), (tuple(lanes[::2]), tuple(lanes[1::2])))


def _from_elements(header: Header) -> Rearrangement:
    header.allow()
    return _giving(header.types[-1], ((use, 0) for use in header.op.uses))


def _to_elements(header: Header) -> Rearrangement:
    header.allow()
    lanes = _all_lanes(header.op.uses[0], header.types[0])
    types = (element_of(header.types[0]),) * len(lanes)
    return Rearrangement(types, tuple((lane,) for lane in lanes))


def _reference(header: Header, first: int, kind: Vector) -> tuple[Subscripted, Sequence[Use]]:
    """Returns the memref that is operand `first` with its subscripts, and the later operands."""
    memref = next(each for each in header.types if isinstance(each, MemRef))
    element = memref.element
    require(memref.shape is not None and element == kind.element)
    # A vector packs narrow lanes bit by bit, while a memref pads each element.
    require(isinstance(element, Scalar) and element.bits in (None, 8, 16, 32, 64, 128))
    end = first + 1 + len(memref.shape or ())
    uses = header.op.uses
    require(len(uses) >= end)
    return Subscripted(uses[first], tuple(u.value.expr for u in uses[first + 1 : end])), uses[end:]


def _transfer_axes(header: Header, rank: int, kind: Vector) -> list[int | None]:
    """Gives each axis of the vector the memref's axis that it runs along, or None if broadcast."""
    if "permutation_map" not in header.attributes:
        require(len(kind.shape) <= rank)
        return list(range(rank - len(kind.shape), rank))
    permutation = header.op.scope.attributes.map(header.attributes["permutation_map"])
    axes = [result.as_variable for result in permutation.results]
    require(len(axes) == len(kind.shape) and permutation.dims == rank)
    require(all(a is not None or r.as_constant == 0 for a, r in zip(axes, permutation.results)))
    return [axis if isinstance(axis, int) else None for axis in axes]


def _transfer(header: Header) -> Transfer:
    header.allow("in_bounds", "permutation_map")
    is_read = header.op.name == "vector.transfer_read"
    kind = _vector(header.types[-1 if is_read else 0])
    reference, rest = _reference(header, 0 if is_read else 1, kind)
    axes = _transfer_axes(header, len(reference.exprs), kind)
    in_bounds = header.items("in_bounds") if "in_bounds" in header.attributes else []
    promised = {axis for axis, word in zip(axes, in_bounds) if word == "true"}
    # The mask has the memref's order of axes, and none for those that are broadcast.
    moving = sorted(axis for axis in axes if axis is not None)
    mask_shape = [kind.shape[axes.index(axis)] for axis in moving]
    offsets, mask_lanes = [], []
    for position in positions_in(kind.shape):
        along = dict(zip(axes, position))
        offsets.append(tuple(along.get(axis, 0) for axis in range(len(reference.exprs))))
        mask_lanes.append(lane_at([along[axis] for axis in moving], mask_shape))
    masks = rest[1:] if is_read else rest
    return Transfer(
        kind,
        reference,
        tuple(offsets),
        tuple(mask_lanes),
        stored=None if is_read else header.op.uses[0],
        mask=masks[0] if masks else None,
        padding=rest[0] if is_read else None,
        checked_axes=tuple(axis for axis in moving if axis not in promised),
    )


def _masked_access(header: Header) -> Transfer:
    header.allow()
    kind = _vector(header.types[-1])
    reference, (*gathered, mask, vector) = _reference(header, 0, kind)
    rank, lanes = len(reference.exprs), tuple(range(prod(kind.shape)))
    require(rank and (gathered or len(kind.shape) == 1))
    offsets = tuple((0,) * (rank - 1) + (0 if gathered else lane,) for lane in lanes)
    access = Transfer(kind, reference, offsets, lanes, mask=mask)
    access = replace(access, gathered=gathered[0] if gathered else None)
    is_read = header.op.name in ("vector.maskedload", "vector.gather")
    return replace(access, passthru=vector) if is_read else replace(access, stored=vector)


def _combiner(header: Header, kind: Type) -> str:
    spelled = header.attributes.get("kind") or "".join(header.words[:3])
    found = re.search(r"<\s*(\w+)\s*>", spelled)
    require(found or "kind" not in header.attributes)
    element = element_of(kind)
    table = _FLOAT_COMBINERS if _is_float(element) else _INTEGER_COMBINERS
    return table[found[1] if found else "add"]


def _is_float(kind: Type) -> bool:
    element = element_of(kind)
    return isinstance(element, Scalar) and element.is_float


def _reduction(header: Header) -> Reduction:
    header.allow("kind", "fastmath")
    require(header.op.is_generic or header.words[0] == "<")
    source, *start = header.op.uses
    kind, spelled = header.types[-1], " ".join(header.words)
    require(element_of(header.types[0]) == kind)
    flags = set(re.findall(r"fastmath\s*<([^>]*)>", spelled)) - {"none"}
    combiner = _combiner(header, kind)
    terms = tuple((lane,) for lane in _all_lanes(source, header.types[0]))
    accumulator = start[0] if start else None
    starts_at_zero = combiner == "arith.addf" and not start
    return Reduction(kind, combiner, (terms,), accumulator, not flags, starts_at_zero)


def _multi_reduction(header: Header) -> Reduction:
    header.allow("kind", "reduction_dims")
    source, accumulator = header.op.uses
    shape, kind = shape_of(header.types[0]), header.types[-1]
    reduced = header.constants("reduction_dims")
    terms: list[list[tuple[SourceLane, ...]]] = [[] for _ in positions_in(shape_of(kind))]
    for lane, position in enumerate(positions_in(shape)):
        kept = [index for axis, index in enumerate(position) if axis not in reduced]
        terms[lane_at(kept, shape_of(kind))].append(((source, lane),))
    combiner = _combiner(header, kind)
    is_exact = combiner not in ("arith.addf", "arith.mulf")
    return Reduction(kind, combiner, tuple(map(tuple, terms)), accumulator, is_exact)


def _axes_of(affine: AffineMap) -> list[int]:
    axes = [axis for each in affine.results if isinstance(axis := each.as_variable, int)]
    require(len(axes) == len(affine.results))
    return axes


def _contract(header: Header) -> Reduction:
    header.allow("indexing_maps", "iterator_types", "kind")
    left, right, accumulator = header.op.uses
    kinds = header.types[0], header.types[1], header.types[-1]
    require(len(set(map(element_of, kinds))) == 1)
    shapes, axes = list(map(shape_of, kinds)), list(map(_axes_of, header.maps("indexing_maps")))
    sizes = {axis: size for own, shape in zip(axes, shapes) for axis, size in zip(own, shape)}
    require(prod(sizes.values()) <= MAX_LANES)
    terms: list[list[tuple[SourceLane, ...]]] = [[] for _ in positions_in(shapes[2])]
    for point in positions_in([sizes[axis] for axis in range(len(sizes))]):
        a, b, c = [lane_at([point[k] for k in own], shape) for own, shape in zip(axes, shapes)]
        terms[c].append(((left, a), (right, b)))
    kind = kinds[2]
    combiner = _combiner(header, kind)
    return Reduction(kind, combiner, tuple(map(tuple, terms)), accumulator, not _is_float(kind))


def _outer_product(header: Header) -> Reduction:
    header.allow("kind")
    left, right, *start = header.op.uses
    first, second = header.types[:2]
    kind = _shaped(shape_of(first) + shape_of(second), element_of(first))
    pairs = product(_all_lanes(left, first), _all_lanes(right, second))
    terms = tuple((pair,) for pair in pairs)
    is_exact = not (start and _is_float(kind))
    return Reduction(kind, _combiner(header, kind), terms, start[0] if start else None, is_exact)


def _fma(header: Header) -> Reduction:
    header.allow()
    left, right, accumulator = header.op.uses
    kind = header.types[0]
    pairs = zip(_all_lanes(left, kind), _all_lanes(right, kind))
    return Reduction(kind, "arith.addf", tuple((pair,) for pair in pairs), accumulator, False)


def _create_mask(header: Header) -> Mask:
    header.allow()
    return Mask(_vector(header.types[-1]), tuple(use.value.expr for use in header.op.uses))


def _constant_mask(header: Header) -> Mask:
    header.allow("mask_dim_sizes")
    return Mask(_vector(header.types[-1]), header.mixed("mask_dim_sizes", iter(())))


def _step(header: Header) -> LaneNumbers:
    header.allow()
    return LaneNumbers(_vector(header.types[-1]))


def _masked(header: Header) -> Transfer | Reduction:
    """A `vector.mask` is described as the op inside it, with that mask."""
    header.allow()
    mask, *passthru = header.op.uses
    inner, *others = header.op.body.ops
    require(all(each.name == "vector.yield" for each in others))
    meaning = vector_op_of(inner)
    if isinstance(meaning, Transfer) and meaning.mask is None:
        return replace(meaning, mask=mask, passthru=passthru[0] if passthru else None)
    if isinstance(meaning, Reduction) and inner.name.endswith("reduction") and not passthru:
        # A lowering puts the identity in the masked lanes, which may change the sign of a zero.
        require(meaning.accumulator or meaning.starts_at_zero)
        return replace(meaning, mask=mask)
    raise NotCovered


_READERS: dict[str, Callable[[Header], VectorOp]] = {
    "vector.broadcast": _broadcast,
    "vector.splat": _broadcast,
    "vector.shape_cast": _shape_cast,
    "vector.transpose": _transpose,
    "vector.extract": _extract,
    "vector.insert": _insert,
    "vector.extract_strided_slice": _extract_slice,
    "vector.insert_strided_slice": _insert_slice,
    "vector.shuffle": _shuffle,
    "vector.interleave": _interleave,
    "vector.deinterleave": _deinterleave,
    "vector.from_elements": _from_elements,
    "vector.to_elements": _to_elements,
    "vector.transfer_read": _transfer,
    "vector.transfer_write": _transfer,
    "vector.maskedload": _masked_access,
    "vector.maskedstore": _masked_access,
    "vector.gather": _masked_access,
    "vector.scatter": _masked_access,
    "vector.reduction": _reduction,
    "vector.multi_reduction": _multi_reduction,
    "vector.contract": _contract,
    "vector.outerproduct": _outer_product,
    "vector.fma": _fma,
    "vector.create_mask": _create_mask,
    "vector.constant_mask": _constant_mask,
    "vector.step": _step,
    "vector.mask": _masked,
}


def vector_op_of(op: Op) -> VectorOp | None:
    return read_with(_READERS[op.name], op) if op.name in _READERS else None
