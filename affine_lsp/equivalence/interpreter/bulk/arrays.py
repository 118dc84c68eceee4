"""Buffers whose cells are an array, and arithmetic on arrays."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from affine_lsp.equivalence.interpreter.arithmetic import (
    Operation,
    Poison,
    Unspecified,
    function_of,
)
from affine_lsp.equivalence.interpreter.inputs import (
    DIAGONAL,
    WITH_ENDS,
    Style,
    float_from,
    integer_from,
    noise,
)
from affine_lsp.equivalence.interpreter.memory import Buffer, Cells, Filled, MadeUp
from affine_lsp.equivalence.interpreter.numbers import stand_in
from affine_lsp.equivalence.interpreter.stops import Stuck, Undefined
from affine_lsp.equivalence.interpreter.values import UNINITIALIZED, Datum
from affine_lsp.ir.types import BOOLEAN, Scalar, Type

Array = NDArray[Any]

MAX_CELLS = 1 << 26  # One buffer may have this many cells.
# Work is counted in ops of a plain run. One of those pays for so many elements of a numpy call.
ELEMENTS_PER_WORK = 4000
SLOW_COST = 500  # An element costs so many times as much where Python has to compute it.

_DTYPES = {
    **{f"f{bits}": f"float{bits}" for bits in (16, 32, 64)},
    **{f"i{bits}": f"int{bits}" for bits in (8, 16, 32, 64)},
    "i1": "int8",
    "index": "int64",
}


class NotInBulk(Exception):
    """The nest has to be run op by op. Nothing has been changed yet."""


def dtype_of(kind: Type | None) -> np.dtype[Any]:
    if not isinstance(kind, Scalar) or kind.name not in _DTYPES:
        raise NotInBulk
    return np.dtype(_DTYPES[kind.name])


class ArrayCells(Cells):
    """Stands in for the cells of a buffer, for plain instructions too."""

    __slots__ = ("array", "has_stand_ins", "is_known")

    def __init__(self, array: Array, is_known: Array | None, has_stand_ins: bool = False) -> None:
        self.array = array
        self.is_known = is_known  # It tells which cells hold a number, unless all do.
        self.has_stand_ins = has_stand_ins  # The others hold a stand-in, which may be read.

    def __getitem__(self, address: int) -> Datum:
        if self.is_known is not None and not self.is_known[address] and not self.has_stand_ins:
            return UNINITIALIZED
        return self.array.item(address)

    def __setitem__(self, address: int, datum: Datum) -> None:
        is_number = type(datum) in (int, float)
        if is_number:
            self.array[address] = datum
        elif self.is_known is None or self.has_stand_ins:
            self.is_known, self.has_stand_ins = np.ones(len(self.array), np.bool_), False
        if self.is_known is not None:
            self.is_known[address] = is_number

    def forget(self, datum: Datum) -> None:
        self.is_known, self.has_stand_ins = np.zeros(len(self.array), np.bool_), False


def _made_up(source: MadeUp, kind: Scalar, size: int) -> Array:
    """Returns the same numbers as `Inputs.number` gives."""
    array, style, piece = np.empty(size, dtype_of(kind)), source.inputs.style, 1 << 16
    for start in range(0, size, piece):
        addresses = np.arange(start, min(start + piece, size), dtype=np.int64)
        hashed = noise(source.salt, addresses)
        if not kind.is_float:
            numbers = integer_from(hashed, style, kind)
            numbers = -(numbers & 1) if kind == BOOLEAN else numbers
        elif style is Style.TAME and source.row:
            is_diagonal = addresses // source.row == addresses % source.row
            numbers = float_from(hashed, style) + DIAGONAL * is_diagonal
        else:
            numbers = float_from(hashed, style)
        array[start : start + piece] = numbers
    return array


def array_cells(buffer: Buffer, charge: Callable[[int], None]) -> ArrayCells:
    """Moves the buffer's cells to an array, if they are not in one yet."""
    old, kind, size = buffer.cells, buffer.element, buffer.addresses.stop
    if isinstance(old, ArrayCells):
        return old
    if not isinstance(kind, Scalar) or buffer.addresses.start or size > MAX_CELLS:
        raise NotInBulk
    charge(len(old) + size // ELEMENTS_PER_WORK)
    if isinstance(old.initial, MadeUp) and old.initial.inputs.style not in WITH_ENDS:
        charge(32 * size // ELEMENTS_PER_WORK)
        cells = ArrayCells(_made_up(old.initial, kind, size), None)
    elif isinstance(old.initial, Filled):
        is_number = type(old.initial.datum) in (int, float)
        array = np.full(size, old.initial.datum if is_number else stand_in(kind), dtype_of(kind))
        is_written = is_number and not old.initial.is_stand_in
        is_known = None if is_written else np.zeros(size, np.bool_)
        cells = ArrayCells(array, is_known, old.initial.is_stand_in)
    else:
        charge(size)
        cells = ArrayCells(np.zeros(size, dtype_of(kind)), None)
        for address in range(size):
            cells[address] = old.initial(address)
    for address, datum in old.items():
        cells[address] = datum
    buffer.cells = cells
    return cells


@dataclass(frozen=True, slots=True)
class ArrayFunction:
    apply: Callable[..., Array]
    cost: int = 1  # This is the work for one element.
    folds: np.ufunc | None = None  # Its `accumulate` applies the op along an axis, in order.


def _ordering_zeros(choose: np.ufunc, sign: np.ufunc) -> Callable[[Array, Array], Array]:
    """numpy takes the two zeros to be equal, while MLIR takes -0 to be the less."""

    def extreme(a: Array, b: Array) -> Array:
        is_negative = sign(np.signbit(a), np.signbit(b))
        return np.where(a == b, np.where(is_negative, -abs(a), abs(a)), choose(a, b))

    return extreme


_COMBINERS: dict[str, np.ufunc] = {
    **dict.fromkeys(("arith.addf", "arith.addi"), np.add),
    **dict.fromkeys(("arith.mulf", "arith.muli"), np.multiply),
    **{"arith.andi": np.bitwise_and, "arith.ori": np.bitwise_or, "arith.xori": np.bitwise_xor},
    **{"arith.maxsi": np.maximum, "arith.minsi": np.minimum},
}
_FAST: dict[str, ArrayFunction] = {
    **{name: ArrayFunction(ufunc, 1, ufunc) for name, ufunc in _COMBINERS.items()},
    **dict.fromkeys(("arith.subf", "arith.subi"), ArrayFunction(np.subtract)),
    "arith.divf": ArrayFunction(np.divide, 2),
    "arith.negf": ArrayFunction(np.negative),
    "math.absf": ArrayFunction(np.abs),
    "math.sqrt": ArrayFunction(np.sqrt, 2),
    "arith.maximumf": ArrayFunction(_ordering_zeros(np.maximum, np.logical_and), 16),
    "arith.minimumf": ArrayFunction(_ordering_zeros(np.minimum, np.logical_or), 16),
}
_CASTS = [f"arith.{name}" for name in "extf truncf extsi trunci index_cast sitofp".split()]
_ORDERS: dict[str, np.ufunc] = {
    **dict.fromkeys(("eq", "oeq"), np.equal),
    **dict.fromkeys(("ne", "une"), np.not_equal),
    **dict.fromkeys(("slt", "olt"), np.less),
    **dict.fromkeys(("sle", "ole"), np.less_equal),
    **dict.fromkeys(("sgt", "ogt"), np.greater),
    **dict.fromkeys(("sge", "oge"), np.greater_equal),
}
SELECT = ArrayFunction(np.where, 4)


def _element_by_element(operation: Operation, operands: int) -> ArrayFunction:
    function, dtype = function_of(operation), dtype_of(operation.type)
    if function is None:
        raise NotInBulk
    each = np.frompyfunc(function, operands, 1)

    def apply(*arrays: Array) -> Array:
        try:
            return np.asarray(each(*(np.asarray(array).astype(object) for array in arrays)), dtype)
        except (Poison, Unspecified, Undefined):
            raise Stuck("is not defined for some element in a long run") from None

    return ArrayFunction(apply, SLOW_COST)


@lru_cache(maxsize=256)
def array_function_of(operation: Operation, operands: int) -> ArrayFunction:
    name, dtype = operation.name, dtype_of(operation.type)
    dtype_of(operation.operand_type)
    if operation.flags:
        return _element_by_element(operation, operands)
    if order := _ORDERS.get(operation.predicate):
        return ArrayFunction(lambda a, b: np.negative(order(a, b), dtype=np.int8), 2)
    if operation.type != BOOLEAN and name in _FAST:
        return _FAST[name]
    if operation.type != BOOLEAN and name in _CASTS and dtype != np.float16:
        return ArrayFunction(lambda array: np.asarray(array).astype(dtype), 2)
    return _element_by_element(operation, operands)
