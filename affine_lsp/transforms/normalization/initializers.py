"""Moves the elements of a global's initial value to where its layout puts them."""

import re
from itertools import product
from math import prod

from affine_lsp.ir.affine import Atom
from affine_lsp.ir.types import MemRef, Scalar
from affine_lsp.syntax.spans import Span
from affine_lsp.transforms.normalization.shapes import Reshaping, evaluated, is_linear
from affine_lsp.transforms.normalization.type_spelling import Header, shape_text

MAX_ELEMENTS = 65_536
_DENSE = re.compile(r"dense\s*<\s*([^<>/]*?)\s*>(\s*:\s*tensor<)?(?(2)(?:\d+x)*(.*))", re.DOTALL)
_find_elements = re.compile(r"[^][,\s]+").findall


def initializer_of(header: Header) -> tuple[Span, str] | None:
    """Its place, and its text with an alias written out; None if there are no values."""
    if header.op.is_generic:
        span = header.attributes.get("initial_value")
    else:
        node = header.form.root.optional("initializer")
        span = header.form.span(node) if node else None
    text = header.op.scope.attributes.expand(header.text[span.start : span.end]) if span else ""
    return (span, text) if span and text not in ("", "unit", "uninitialized") else None


def _elements(data: str, kind: MemRef) -> list[str]:
    """One for a splat."""
    if not data.startswith('"0x'):
        return _find_elements(data) if data.startswith("[") else [data]
    digits, width = data[3:-1], 2 * (kind.element.bytes or 1)
    return [digits[start : start + width] for start in range(0, len(digits), width)]


def can_rearrange(text: str, kind: MemRef, reshaping: Reshaping) -> bool:
    found = _DENSE.fullmatch(text)
    if not found or None in reshaping.shape:
        return False
    if not found[1].startswith(("[", '"')):
        return True
    # MLIR stores a list in row-major order and reads it through the strides, so with a strided
    # layout it is unclear which element is which.
    if is_linear(reshaping.layout) or not isinstance(kind.element, Scalar):
        return False
    if prod(size or 0 for size in reshaping.shape) > MAX_ELEMENTS:
        return False
    is_packed = found[1].startswith('"') and kind.element.name == "i1"
    return not is_packed and len(_elements(found[1], kind)) == kind.cells


def rearranged(text: str, kind: MemRef, reshaping: Reshaping) -> str:
    found = _DENSE.fullmatch(text)
    assert found
    data, shape = found[1], [size or 0 for size in reshaping.shape]
    if data.startswith(("[", '"')):
        indices = product(*(range(size or 0) for size in kind.shape or ()))
        points = (dict[Atom, int](enumerate(index)) for index in indices)
        places = (evaluated(reshaping.layout.results, point) for point in points)
        placed = dict(zip(places, _elements(data, kind)))
        padding = _zero(kind, data.startswith('"'))
        cells = [placed.get(place, padding) for place in product(*map(range, shape))]
        data = f'"0x{"".join(cells)}"' if data.startswith('"') else _nested(cells, shape)
    return f"dense<{data}>" + (
        f"{found[2]}{shape_text(tuple(shape))}{found[3]}" if found[2] else ""
    )


def _zero(kind: MemRef, is_hexadecimal: bool) -> str:
    assert isinstance(kind.element, Scalar)
    if is_hexadecimal:
        return "00" * (kind.element.bytes or 1)
    return "0.0" if kind.element.is_float else "false" if kind.element.name == "i1" else "0"


def _nested(cells: list[str], shape: list[int]) -> str:
    for size in reversed(shape):
        cells = [f"[{', '.join(cells[k : k + size])}]" for k in range(0, len(cells), size or 1)]
    return "".join(cells)
