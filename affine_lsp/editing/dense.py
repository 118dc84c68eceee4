"""Reads single elements of a `dense<...>` attribute, as literals for `arith.constant`."""

import re
import struct
from contextlib import suppress
from itertools import islice
from math import isfinite

from affine_lsp.ir.types import Scalar

_opening = re.compile(r"dense\s*<\s*").match
_splat = re.compile(r"([-+.\w]+)\s*>").match
_ITEM_OR_COMMENT = re.compile(r"//.*|(-?\s*[.\w][-+.\w]*)")
_FLOAT_FORMATS = {"f16": "<e", "f32": "<f", "f64": "<d"}
_WHOLE_BYTES = ("i8", "i16", "i32", "i64", "index", "bf16", *_FLOAT_FORMATS)


def _float_literal(data: bytes, kind: Scalar) -> str:
    """The shortest decimal with these bits, or else the bits themselves."""
    if form := _FLOAT_FORMATS.get(kind.name):
        (number,) = struct.unpack(form, data)
        for digits in range(1, 18) if isfinite(number) else ():
            rounded = float(f"{number:.{digits}g}")
            with suppress(OverflowError):
                if struct.pack(form, rounded) == data:
                    mantissa, e, exponent = repr(rounded).partition("e")
                    return mantissa + ".0" * ("." not in mantissa) + e + exponent
    return f"0x{data[::-1].hex().upper()}"


def _packed_element(text: str, start: int, kind: Scalar, position: int | None) -> str | None:
    """The digits begin at `start`. Those of one element alone stand for all."""
    width = 2 * (kind.bytes or 0)
    if text.startswith('"', start + width):
        position = 0
    if position is None or kind.name not in _WHOLE_BYTES:
        return None
    digits = text[start + position * width : start + (position + 1) * width]
    if not re.fullmatch(f"[0-9a-fA-F]{{{width}}}", digits):
        return None
    data = bytes.fromhex(digits)
    if kind.is_float:
        return _float_literal(data, kind)
    return str(int.from_bytes(data, "little", signed=True))


def element_literal(text: str, start: int, kind: Scalar, position: int | None) -> str | None:
    """Of the attribute at `start`, in row-major order. With no position, only a splat has one."""
    opening = _opening(text, start)
    if opening is None:
        return None
    start = opening.end()
    if text.startswith('"0x', start):
        return _packed_element(text, start + 3, kind, position)
    if splat := _splat(text, start):
        return splat[1]
    if position is None or not text.startswith("[", start):
        return None
    items = (found[1] for found in _ITEM_OR_COMMENT.finditer(text, start) if found[1])
    return "".join(next(islice(items, position, None), "").split()) or None
