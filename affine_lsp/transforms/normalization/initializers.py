"""Moves the elements of a global's initial value to where its layout puts them."""

import re
from itertools import product
from math import prod

from affine_lsp.ir.affine import Atom
from affine_lsp.ir.attributes.elements import Element, Elements
from affine_lsp.ir.constants import elements_of, has_initializer
from affine_lsp.ir.ops import Op
from affine_lsp.ir.reading.generic_forms import value_span
from affine_lsp.ir.types import MemRef
from affine_lsp.syntax.spans import Span
from affine_lsp.transforms.normalization.shapes import Reshaping, evaluated, is_linear
from affine_lsp.transforms.normalization.type_spelling import FunctionHeader, shape_text

MAX_ELEMENTS = 65_536
_DENSE = re.compile(r"dense\s*<\s*([^<>/]*?)\s*>(\s*:\s*tensor<)?(?(2)(?:\d+x)*(.*))", re.DOTALL)


def initializer_of(header: FunctionHeader) -> tuple[Span, str] | None:
    """Returns its place and its text, with an alias written out, or None if it has no values."""
    span = value_span(header.form) if has_initializer(header.op) else None
    if span is None:
        return None
    return span, header.op.scope.attributes.expand(header.text[span.start : span.end])


def _is_splat(data: str, elements: Elements | None) -> bool:
    return not data.startswith(("[", '"')) or bool(elements and elements.splat)


def can_rearrange(table: Op, kind: MemRef, reshaping: Reshaping) -> bool:
    """Tells whether the global has no values, or they can be moved."""
    if (initializer := initializer_of(FunctionHeader(table))) is None:
        return True
    found, elements = _DENSE.fullmatch(initializer[1]), elements_of(table)
    if not found or None in reshaping.shape:
        return False
    if _is_splat(found[1], elements):
        return True
    # MLIR stores a list in row-major order and reads it through the strides, so with a strided
    # layout it is unclear which element is which.
    if is_linear(reshaping.layout) or prod(size or 0 for size in reshaping.shape) > MAX_ELEMENTS:
        return False
    return elements is not None and elements.count == kind.cells and elements.all() is not None


def rearranged(table: Op, text: str, kind: MemRef, reshaping: Reshaping) -> str:
    """Reorders `text`, the initializer of a global for which `can_rearrange` holds."""
    found, elements = _DENSE.fullmatch(text), elements_of(table)
    assert found
    data, shape = found[1], [size or 0 for size in reshaping.shape]
    if elements and not _is_splat(data, elements):
        indices = product(*(range(size or 0) for size in kind.shape or ()))
        points = (dict[Atom, int](enumerate(index)) for index in indices)
        places = (evaluated(reshaping.layout.results, point) for point in points)
        placed, padding = dict(zip(places, elements.all() or ())), Element(elements.kind, 0)
        cells = [placed.get(place, padding) for place in product(*map(range, shape))]
        data = _packed(cells, elements.size) if elements.size else _nested(cells, shape)
    return f"dense<{data}>" + (
        f"{found[2]}{shape_text(tuple(shape))}{found[3]}" if found[2] else ""
    )


def _packed(cells: list[Element], size: int) -> str:
    data = b"".join(cell.bits.to_bytes(size, "little") for cell in cells)
    return f'"0x{data.hex().upper()}"'


def _nested(cells: list[Element], shape: list[int]) -> str:
    items = [cell.literal for cell in cells]
    for size in reversed(shape):
        items = [f"[{', '.join(items[k : k + size])}]" for k in range(0, len(items), size or 1)]
    return "".join(items)
