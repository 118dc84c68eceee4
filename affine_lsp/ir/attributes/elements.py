"""Decodes constants to bits: scalar literals, and the elements of `dense` and `dense_resource`.

Whatever is not fully understood gives None. Weights can be most of a file, so their text is read
where it stands, and only as far as a question needs.
"""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import islice

from affine_lsp.ir.types import INDEX_BITS, Scalar
from affine_lsp.syntax.lexemes import BLANK, COMMENT, STRING, WORD, without_comments
from affine_lsp.syntax.spans import Span
from affine_lsp.syntax.weights import MARK, hidden_length, with_data

# The bits of the exponent and of the fraction, for the formats that follow IEEE 754.
_FORMATS = {
    "f8E5M2": (5, 2),
    "f16": (5, 10),
    "bf16": (8, 7),
    "tf32": (8, 10),
    "f32": (8, 23),
    "f64": (11, 52),
}
_MAX_LITERAL = 400  # A literal may have this many characters.
_MAX_BITS = 1024
_MAX_BEFORE_MARK = 8 + len(MARK)  # A placeholder starts within the first eight characters of data.
_UNSIGNED = r"0x[0-9a-fA-F]++|[0-9]++(?:\.[0-9]*+(?:[eE][-+]?[0-9]++)?)?"
_LITERAL = rf"(?:-{BLANK})?(?:{_UNSIGNED})|true|false"
_literal = re.compile(rf"(?:{_LITERAL})(?![\w.])").match
_is_literal = re.compile(_LITERAL).fullmatch
_dense = re.compile(rf"dense{BLANK}<{BLANK}").match
_closes = re.compile(rf"{BLANK}>").match
_resource = re.compile(rf"dense_resource{BLANK}<{BLANK}({WORD}|{STRING}){BLANK}>").match
_is_elided = re.compile(rf'dense_resource{BLANK}<{BLANK}"?__elided__|opaque{BLANK}<').match
_items = re.compile(rf"(?:[][,\s]|{COMMENT})*+(?:({_LITERAL})|.)", re.DOTALL).finditer
_is_hexadecimal = re.compile("[0-9a-fA-F]*").fullmatch


def width_of(kind: Scalar) -> int:
    return INDEX_BITS if kind.name == "index" else kind.bits or 0


@dataclass(frozen=True, slots=True)
class Element:
    """Holds a scalar value. Two are equal if their types and their bits are."""

    kind: Scalar
    bits: int  # They are held as an unsigned number.
    # This is the literal that it was read from, if any.
    written: str = field(default="", compare=False)

    @property
    def signed(self) -> int:
        width = width_of(self.kind)
        return self.bits - (self.bits >> width - 1 << width)

    @property
    def number(self) -> int | float | None:
        """A signless integer counts as signed, but an `i1` is 0 or 1. None for a rare float."""
        if self.kind.is_float:
            return _float_of(self.bits, self.kind) if self.kind.name in _FORMATS else None
        is_unsigned = self.kind.name == "i1" or self.kind.name.startswith("ui")
        return self.bits if is_unsigned else self.signed

    @property
    def literal(self) -> str:
        """Gives text that gives these bits in an `arith.constant`, or in a `dense` list."""
        if self.kind.name == "i1":
            return "true" if self.bits else "false"
        if self.written:
            return self.written
        number = self.number
        if isinstance(number, int):
            return str(number)
        if number is not None and math.isfinite(number):
            roundings = (float(f"{number:.{digits}g}") for digits in range(1, 18))
            shortest = next(x for x in roundings if _bits_of(x, self.kind) == self.bits)
            mantissa, mark, exponent = repr(shortest).partition("e")
            return f"{mantissa if '.' in mantissa else mantissa + '.0'}{mark}{exponent}"
        return f"0x{self.bits:0{-(-width_of(self.kind) // 4)}X}"


def _float_of(bits: int, kind: Scalar) -> float:
    exponent_bits, fraction_bits = _FORMATS[kind.name]
    high, fraction = divmod(bits, 1 << fraction_bits)
    sign, exponent = divmod(high, 1 << exponent_bits)
    if exponent == (1 << exponent_bits) - 1:
        magnitude = math.nan if fraction else math.inf
    else:
        significand = fraction + (1 << fraction_bits) if exponent else fraction
        bias = (1 << exponent_bits - 1) - 1
        magnitude = math.ldexp(significand, max(exponent, 1) - bias - fraction_bits)
    return -magnitude if sign else magnitude


def _bits_of(number: float, kind: Scalar) -> int:
    """Rounds to the nearest, ties to even. MLIR too reads a decimal as an `f64` first."""
    exponent_bits, fraction_bits = _FORMATS[kind.name]
    least = 2 - (1 << exponent_bits - 1)
    infinity = (1 << exponent_bits) - 1 << fraction_bits
    if math.isinf(number):
        magnitude = infinity
    else:
        exponent = max(math.frexp(number)[1] - 1, least) if number else least
        significand = round(math.ldexp(abs(number), fraction_bits - exponent))
        magnitude = min((exponent - least << fraction_bits) + significand, infinity)
    is_negative = math.copysign(1, number) < 0
    return magnitude | is_negative << exponent_bits + fraction_bits


def decode_scalar(text: str, kind: Scalar) -> Element | None:
    """Reads a literal without its type, such as `-3`, `0x7FC00000`, `1.5e3` or `true`."""
    width = width_of(kind)
    if len(text) > _MAX_LITERAL or not _is_literal(text) or not 0 < width <= _MAX_BITS:
        return None
    text = "".join(without_comments(text).split())
    if text in ("true", "false"):
        return Element(kind, int(text == "true")) if width == 1 else None
    if "." in text:
        return Element(kind, _bits_of(float(text), kind), text) if kind.name in _FORMATS else None
    if kind.is_float and not text.startswith("0x"):
        return None
    number = int(text, 16 if "x" in text else 10)
    fits = -(1 << width - 1) <= number < 1 << width
    return Element(kind, number % (1 << width), text) if fits else None


def scalar_at(text: str, start: int, kind: Scalar) -> Element | None:
    found = _literal(text, start)
    return decode_scalar(found[0], kind) if found else None


def stored_bytes(kind: Scalar) -> int | None:
    """Returns the size of an element in hexadecimal data, or None where MLIR's versions differ."""
    width = width_of(kind)
    if width < 2 or (kind.is_float and width.bit_count() > 1):
        return None
    return -(-width // 8)


@dataclass(frozen=True, slots=True)
class Elements:
    """Holds the values of a vector, a tensor or a global, in row-major order.

    It holds for one version of the text.
    """

    kind: Scalar
    count: int
    text: str = field(repr=False)
    start: int = 0  # This is the offset of the first hexadecimal digit, or of the list.
    size: int | None = None  # If the data is hexadecimal, an element has this many bytes.
    splat: Element | None = None  # It is set if one element is written for all.

    def at(self, position: int) -> Element | None:
        if not 0 <= position < self.count:
            return None
        if self.splat:
            return self.splat
        if self._is_abridged:
            whole = self._with_data()
            return whole.at(position) if whole else None
        if self.size:
            return _packed(self.text, self.start + 2 * self.size * position, self.kind, self.size)
        literal = next(islice(self._literals(), position, None), None)
        return decode_scalar(literal, self.kind) if literal else None

    def all(self) -> list[Element] | None:
        """Returns None unless every element can be decoded."""
        if self.splat:
            return [self.splat] * self.count
        if self._is_abridged:
            whole = self._with_data()
            return whole.all() if whole else None
        if self.size:
            elements = list(map(self.at, range(self.count)))
        else:
            literals = list(self._literals())
            decoded = {literal: decode_scalar(literal, self.kind) for literal in set(literals)}
            elements = [decoded[literal] for literal in literals]
        known = [element for element in elements if element]
        return known if len(known) == len(elements) == self.count else None

    @property
    def _is_abridged(self) -> bool:
        return MARK in self.text[self.start : self.start + _MAX_BEFORE_MARK]

    def _with_data(self) -> "Elements | None":
        end = self.text.find('"' if self.size else ">", self.start)
        text = with_data(self.text[self.start : end + 1])
        return replace(self, text=text, start=0) if text and MARK not in text else None

    def _literals(self) -> Iterator[str]:
        for found in _items(self.text, self.start):
            if not found[1]:
                return
            yield found[1]


def _packed(text: str, start: int, kind: Scalar, size: int) -> Element | None:
    digits = text[start : start + 2 * size]
    if len(digits) != 2 * size or not _is_hexadecimal(digits):
        return None
    bits = int.from_bytes(bytes.fromhex(digits), "little")
    return None if bits >> width_of(kind) else Element(kind, bits)


def packed_elements(text: str, digits: Span, kind: Scalar, count: int) -> Elements | None:
    """Reads hexadecimal data that has every element."""
    size = stored_bytes(kind)
    length = digits.end - digits.start + hidden_length(text, *digits)
    is_whole = size and length == 2 * size * count
    return Elements(kind, count, text, digits.start, size) if is_whole else None


def dense_elements(text: str, start: int, kind: Scalar, count: int) -> Elements | None:
    """Reads the `dense<...>` attribute at `start`."""
    if not (opening := _dense(text, start)):
        return None
    start = opening.end()
    if text.startswith("[", start):
        return Elements(kind, count, text, start)
    if text.startswith('"0x', start):
        digits, size = Span(start + 3, text.find('"', start + 3)), stored_bytes(kind)
        if not size or digits.end - digits.start != 2 * size:
            return packed_elements(text, digits, kind, count)
        splat = _packed(text, digits.start, kind, size)
    else:
        found = _literal(text, start)
        splat = decode_scalar(found[0], kind) if found and _closes(text, found.end()) else None
    return Elements(kind, count, text, splat=splat) if splat else None


def resource_name(text: str, start: int) -> str | None:
    """Returns the name of the blob, if the attribute at `start` is a `dense_resource`."""
    found = _resource(text, start)
    return found[1].strip('"') if found else None


def is_elided_at(text: str, start: int) -> bool:
    return bool(_is_elided(text, start))
