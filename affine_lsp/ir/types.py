"""Types, which compare by structure."""

import re
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import prod

from affine_lsp.ir.affine import AffineMap, Expr, constant, total, variable

Shape = tuple[int | None, ...]  # None stands for `?`.
INDEX_BITS = 64  # This holds on the targets for which results are promised.
_SAMPLES = (1, 7, 101, 1009, 10007)
_STORED_BYTES = {"index": 8, "tf32": 4}


@dataclass(frozen=True)
class Type:
    text: str = field(compare=False)  # This is the type as it was written.

    @property
    def is_understood(self) -> bool:
        """Tells whether two unequal types of this kind are certain to differ for MLIR too."""
        return False

    @property
    def bytes(self) -> int | None:
        return None


@dataclass(frozen=True)
class Scalar(Type):
    name: str

    @property
    def is_understood(self) -> bool:
        return True

    @property
    def is_float(self) -> bool:
        return self.name.startswith(("f", "bf", "tf"))

    @cached_property
    def bits(self) -> int | None:
        """Gives the width, or None for an `index`, whose width depends on the target."""
        digits = re.search(r"\d{1,9}", self.name)
        return 19 if self.name == "tf32" else int(digits[0]) if digits else None

    @cached_property
    def bytes(self) -> int | None:
        if self.name in _STORED_BYTES:
            return _STORED_BYTES[self.name]
        return None if self.bits is None else (self.bits + 7) // 8


@dataclass(frozen=True)
class Opaque(Type):
    key: str


@dataclass(frozen=True)
class Vector(Type):
    shape: tuple[int, ...]
    element: Type

    @property
    def is_understood(self) -> bool:
        return self.element.is_understood

    @property
    def bytes(self) -> int | None:
        size = self.element.bytes
        return size and size * prod(self.shape)


@dataclass(frozen=True)
class Strided:
    strides: Shape
    offset: int | None

    def as_map(self) -> AffineMap:
        """Returns the same layout as a map, with a symbol for each `?`: the offset's first."""
        rank = len(self.strides)
        symbols = iter(range(rank, 2 * rank + 1))

        def factor(value: int | None) -> Expr:
            return variable(next(symbols)) if value is None else constant(value)

        offset = factor(self.offset)
        address = total(variable(k) * factor(stride) for k, stride in enumerate(self.strides))
        return AffineMap(rank, (self.offset, *self.strides).count(None), (address + offset,))


@dataclass(frozen=True)
class MemRef(Type):
    shape: Shape | None  # It is None if the memref is unranked.
    element: Type
    # It is None for the identity, and text if it is not understood.
    layout: AffineMap | Strided | str | None
    space: str = ""

    @property
    def is_understood(self) -> bool:
        return (
            self.element.is_understood
            and not isinstance(self.layout, str)
            and (not self.space or self.space.isdigit())
        )

    @property
    def layout_map(self) -> AffineMap | None:
        if isinstance(self.layout, Strided):
            return self.layout.as_map()
        return self.layout if isinstance(self.layout, AffineMap) else None

    @property
    def cells(self) -> int | None:
        if self.shape is None or None in self.shape:
            return None
        return prod(extent or 0 for extent in self.shape)

    @property
    def bytes(self) -> int | None:
        size, cells = self.element.bytes, self.cells
        return None if size is None or cells is None else size * cells


@dataclass(frozen=True)
class Signature(Type):
    inputs: tuple[Type, ...]
    outputs: tuple[Type, ...]


def scalar(name: str) -> Scalar:
    return Scalar(name, name)


INDEX = scalar("index")
BOOLEAN = scalar("i1")


def differ(first: Type | None, second: Type | None) -> bool:
    """Tells whether the two types are known, and certain not to be the same."""
    if first is second or first is None or second is None or first == second:
        return False
    if isinstance(first, MemRef) and isinstance(second, MemRef):
        if first.shape != second.shape:
            return True
        if {type(first.layout), type(second.layout)} == {AffineMap, Strided}:
            return False  # They were one and the same until 2022.
        if _may_simplify_alike(first.layout, second.layout):
            return differ(replace(first, layout=None), replace(second, layout=None))
    return first.is_understood and second.is_understood


def _may_simplify_alike(first: object, second: object) -> bool:
    """MLIR rewrites `d0 - (d0 floordiv 2) * 2` as `d0 mod 2`, so equal values have to do."""
    if not isinstance(first, AffineMap) or not isinstance(second, AffineMap) or first == second:
        return False
    count = first.dims + first.symbols
    points = ([constant(seed * (k + 2) ** 5 + k) for k in range(count)] for seed in _SAMPLES)
    is_comparable = (first.dims, first.symbols) == (second.dims, second.symbols)
    return is_comparable and all(first.apply(point) == second.apply(point) for point in points)


def may_be_memref(kind: Type | None) -> bool:
    return kind is None or isinstance(kind, MemRef)


def may_hold_memory(kind: Type | None) -> bool:
    is_tensor = isinstance(kind, Opaque) and kind.key.startswith(("tensor", "complex", "vector"))
    return not is_tensor and not isinstance(kind, Scalar | Vector)
