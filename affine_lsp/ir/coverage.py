"""Holds the op table's second half: the attributes and types that each op's model covers.

The world is closed. An op that has a row here, and anything of MLIR's that the row does not cover,
is opaque to every analysis. An op without a row is known by its effect at most, which holds
whatever its attributes are.

MLIR gives no meaning to a name in an op's `{...}` unless the op defines it. Such a name is a tag of
the user's, and is ignored. A name among the properties, `<{...}>`, always belongs to the op.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from affine_lsp.ir.types import INDEX_BITS, Scalar, Type, Vector
from affine_lsp.syntax.op_names import ELEMENTWISE_BINARY, ELEMENTWISE_UNARY, RULE_OF


@dataclass(frozen=True, slots=True)
class Flag:
    """Describes an optional attribute to which MLIR gives a meaning."""

    name: str  # `Op.flags` has it under this name.
    keys: tuple[str, ...]  # It has these names in a dictionary.
    # They are in the custom form of MLIR 22, where they stand before the `:`.
    examples: tuple[str, ...]
    # In the custom form it starts with one of these, if not with its name.
    words: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class TypeRule:
    """Says which types an op may take and give."""

    covers: Callable[[Type], bool]
    covered: tuple[str, ...]  # These are examples of scalar types. Vectors of them count too.
    uncovered: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Coverage:
    # The attributes that the generic form has in place of the custom syntax, under all their names.
    structure: frozenset[str]
    flags: tuple[Flag, ...] = ()  # These are decoded into `Op.flags`, and analyses heed them.
    # These make the op opaque, but are known to give it no effect on memory that it does not name.
    unmodelled: tuple[Flag, ...] = ()
    types: TypeRule | None = None  # It is None if the model holds for any type.


ROUNDING_MODES = ("to_nearest_even", "downward", "upward", "toward_zero", "to_nearest_away")

FASTMATH = Flag("fastmath", ("fastmath",), ("fastmath<fast>", "fastmath<nnan,ninf>"))
OVERFLOW = Flag("overflow", ("overflowFlags",), ("overflow<nsw>", "overflow<nsw, nuw>"))
EXACT = Flag("exact", ("isExact",), ("exact",))
NON_NEGATIVE = Flag("nneg", ("nonNeg",), ())  # It came after MLIR 22.
ROUNDING = Flag("rounding", ("roundingmode",), ("to_nearest_even",), ROUNDING_MODES)
LATER_ROUNDING = replace(ROUNDING, name="arithmetic_rounding", examples=())
ALIGNMENT = Flag("alignment", ("alignment",), ("{alignment = 64 : i64}",))
NO_INLINE = Flag("no_inline", ("no_inline",), ("{no_inline}",))
WEIGHTS = Flag("weights", ("branch_weights",), ())
NONTEMPORAL = Flag("nontemporal", ("nontemporal",), ("{nontemporal = true}",))
INVARIANT = Flag("invariant", ("invariant",), ("{invariant = true}",))
STRAY_MAP = Flag("map", ("map",), ("{map = affine_map<(d0) -> (0)>}",))
UNSIGNED = Flag("unsigned", ("unsignedCmp",), ("{unsignedCmp}",))
DISJOINT = Flag("disjoint", ("disjoint",), ("disjoint",))


def _has_whole_bytes(kind: Type) -> bool:
    """A vector packs its lanes bit by bit, while a memref pads each element to a power of two."""
    lane = kind.element if isinstance(kind, Vector) else None
    return not isinstance(lane, Scalar) or lane.bits in (None, 8, 16, 32, 64, 128)


def _fits_an_index(kind: Type) -> bool:
    scalar = kind.element if isinstance(kind, Vector) else kind
    return not isinstance(scalar, Scalar) or (scalar.bits or INDEX_BITS) <= INDEX_BITS


def _can_count(kind: Type) -> bool:
    """As a signed number, the `true` of an `i1` is negative, and its constants are read as 1."""
    return _fits_an_index(kind) and not (isinstance(kind, Scalar) and kind.bits == 1)


WHOLE_BYTE_LANES = TypeRule(
    _has_whole_bytes, ("i8", "i32", "f16", "f32", "f64", "index"), ("i1", "i4", "i9", "i24")
)
FITS_AN_INDEX = TypeRule(_fits_an_index, ("i1", "i8", "i9", "i32", "i64"), ("i65", "i128"))
COUNTERS = TypeRule(_can_count, ("index", "i32", "i64"), ("i1", "i128"))

SEGMENT_SIZES = ("operandSegmentSizes", "operand_segment_sizes")
_ON_ACCESSES = (ALIGNMENT, NONTEMPORAL, INVARIANT)
_ROUNDED = "arith.addf arith.subf arith.mulf arith.divf"
_WINDOW = "static_offsets static_sizes static_strides"
_PREFETCH = "isDataCache isWrite localityHint"
_ELEMENTWISE = (*ELEMENTWISE_BINARY, *ELEMENTWISE_UNARY, "math.fma")
_ON_INTEGERS = ("math.absi", "math.ctlz", "math.ctpop", "math.cttz", "math.ipowi")


def _rows(
    names: str | Iterable[str],
    structure: str = "",
    flags: tuple[Flag, ...] = (),
    unmodelled: tuple[Flag, ...] = (),
    types: TypeRule | None = None,
) -> dict[str, Coverage]:
    row = Coverage(frozenset((*structure.split(), *SEGMENT_SIZES)), flags, unmodelled, types)
    return dict.fromkeys(names.split() if isinstance(names, str) else names, row)


def _is_on_floats(name: str) -> bool:
    return name not in _ON_INTEGERS if name.startswith("math.") else name.endswith("f")


# A later row replaces an earlier one. Functions and modules have none, since no model of theirs
# depends on an attribute that is not read.
COVERAGE: dict[str, Coverage] = {
    **_rows(name for name, rule in RULE_OF.items() if rule not in ("FUNC", "MODULE")),
    # Arithmetic.
    **_rows(filter(_is_on_floats, _ELEMENTWISE), flags=(FASTMATH,)),
    # These take a rounding mode only in versions after MLIR 22.
    **_rows(_ROUNDED, flags=(FASTMATH,), unmodelled=(LATER_ROUNDING,)),
    **_rows("arith.extf", flags=(FASTMATH,)),
    **_rows("arith.truncf", flags=(FASTMATH, ROUNDING)),
    **_rows("arith.addi arith.subi arith.muli arith.shli arith.trunci", flags=(OVERFLOW,)),
    **_rows("arith.divsi arith.divui arith.shrsi arith.shrui", flags=(EXACT,)),
    **_rows("arith.extui arith.uitofp", flags=(NON_NEGATIVE,)),
    **_rows("arith.index_cast", types=FITS_AN_INDEX),
    **_rows("arith.index_castui", flags=(NON_NEGATIVE,), types=FITS_AN_INDEX),
    **_rows("arith.cmpi", "predicate"),
    **_rows("arith.cmpf", "predicate", flags=(FASTMATH,)),
    **_rows("arith.constant", "value"),
    **_rows("affine.apply affine.min affine.max", "map"),
    **_rows("affine.delinearize_index", "static_basis"),
    **_rows("affine.linearize_index", "static_basis", unmodelled=(DISJOINT,)),
    # Control.
    **_rows("affine.for", "lowerBoundMap upperBoundMap step lower_bound upper_bound"),
    **_rows(
        "affine.parallel",
        "lowerBoundsMap lowerBoundsGroups upperBoundsMap upperBoundsGroups steps reductions",
    ),
    **_rows("affine.if", "condition"),
    **_rows("scf.for", unmodelled=(UNSIGNED,), types=COUNTERS),
    **_rows("scf.parallel scf.while scf.condition scf.reduce memref.alloca_scope"),
    **_rows("scf.index_switch", "cases"),
    **_rows("scf.execute_region", flags=(NO_INLINE,)),
    **_rows("cf.cond_br", flags=(WEIGHTS,)),
    **_rows("cf.assert", "msg"),
    **_rows("func.call", "callee", flags=(NO_INLINE,)),
    # Memory.
    **_rows("memref.alloc memref.alloca", flags=(ALIGNMENT,)),
    **_rows(
        "memref.global", "sym_name sym_visibility type initial_value constant", flags=(ALIGNMENT,)
    ),
    **_rows("memref.get_global", "name"),
    **_rows("affine.load affine.store", "map", unmodelled=_ON_ACCESSES),
    **_rows(
        "affine.vector_load affine.vector_store",
        "map",
        unmodelled=_ON_ACCESSES,
        types=WHOLE_BYTE_LANES,
    ),
    **_rows("memref.load memref.store", unmodelled=(*_ON_ACCESSES, STRAY_MAP)),
    **_rows(
        "vector.load vector.store", unmodelled=(*_ON_ACCESSES, STRAY_MAP), types=WHOLE_BYTE_LANES
    ),
    **_rows("affine.prefetch", f"map {_PREFETCH}"),
    **_rows("memref.prefetch", _PREFETCH),
    **_rows("affine.dma_start", "src_map dst_map tag_map"),
    **_rows("affine.dma_wait", "tag_map"),
    # Views.
    **_rows("memref.subview memref.reinterpret_cast", _WINDOW),
    **_rows("memref.collapse_shape", "reassociation"),
    **_rows("memref.expand_shape", "reassociation static_output_shape"),
    **_rows("memref.transpose", "permutation"),
    **_rows("memref.assume_alignment", "alignment"),
    **_rows("memref.view memref.rank memref.reshape"),
    **_rows("memref.dim", "index"),
}
