"""Checks the value of an attribute, and a location. A dialect's own attribute is never wrong."""

import re
from math import prod
from typing import Protocol

from affine_lsp.ir.types import Scalar, Type
from affine_lsp.syntax.lexemes import STRING, SUFFIX, without_comments
from affine_lsp.syntax.spans import ParseError, Span
from affine_lsp.syntax.tokens import dictionary_entries, split_commas, tokenize
from affine_lsp.syntax.weights import MARK

MAX_CHECKED = 20_000  # A value of more characters is generated data.
_NUMBER = r"-?\s*(?:0x[0-9a-fA-F]+|[0-9]+(?:\.[0-9]*(?:[eE][-+]?[0-9]+)?)?)"
_ELEMENT = re.compile(rf"{_NUMBER}|{STRING}|true|false")
_ELEMENT_LIST = re.compile(r"\[(?:e(?:,e)*)?\]")
_SHAPED = re.compile(r"(?:tensor|vector|memref)<((?:\d{1,18}x)*)(\w+)[,>]")
_ITEM = rf"\s*(?:{_NUMBER}|true|false)\s*"
_ARRAY = re.compile(rf"array\s*<\s*\w+\s*(?::{_ITEM}(?:,{_ITEM})*+)?>")
_ANGLED_WORDS = ("dense", "dense_resource", "sparse", "opaque", "array", "strided")
_LOCATION_WORD = re.compile(rf"({STRING})|(#{SUFFIX}|unknown)|(0x[0-9a-fA-F]+|\d+)|\s+")
_LOCATION_PART = re.compile(
    r"S:N(?::N(?:toN?:N)?)?|S\(L\)|S(?![:(])|callsite\(LatL\)|fused\[(?:L(?:,L)*)?\]"
)


class BadAttribute(Exception):
    def __init__(self, message: str, code: str = "syntax-error") -> None:
        super().__init__(message)
        self.message = message
        self.code = code


class PartReader(Protocol):
    """Reads the parts of a value, and knows the section's aliases."""

    def check(self, text: str) -> None: ...
    def expand(self, text: str) -> str: ...
    def map(self, text: str, rule: str) -> object: ...
    def type(self, text: str) -> Type: ...


def check_value(attributes: PartReader, text: str) -> None:
    if len(text) > MAX_CHECKED or text.startswith(("distinct", "type ")):
        return None
    whole = Span(0, len(text))
    if text[:1] + text[-1:] == "{}":
        try:
            parts = [part for part in dictionary_entries(text, whole).values() if part[0] < part[1]]
        except ParseError as error:
            raise BadAttribute(error.message) from None
    elif text[:1] + text[-1:] == "[]":
        parts = split_commas(text, Span(1, len(text) - 1))
        if text.startswith("[:"):  # Dense arrays were spelled so for a few months of 2022.
            return None
    else:
        return _check_single(attributes, text)
    for start, end in parts:
        attributes.check(text[start:end])
    return None


def _check_single(attributes: PartReader, text: str) -> None:
    if text.startswith("(") and ("->" in text or ":" in text):
        return  # It is a function type, or a map or set as they were spelled until 2020.
    try:
        kinds, starts, ends = tokenize(text, Span(0, len(text)))
    except ParseError as error:
        raise BadAttribute(error.message) from None
    kind: Type | None = None
    if kinds[-2:] == [":", "TYPE"] and len(kinds) > 2:
        kind = attributes.type(text[starts[-1] :])
        kinds, text = kinds[:-2], text[: ends[-3]]
    if kinds in (["INT"], ["FLOAT"], ["-", "INT"], ["-", "FLOAT"]):
        check_number(text, kind)
    elif kinds in (["MAP"], ["SET"]):
        attributes.map(text, kinds[0])
    elif kinds == ["TYPE"]:
        attributes.type(text)
    elif kinds == ["HASH"]:
        attributes.expand(text)
    elif kinds == ["LOC"]:
        _check_location(attributes, text)
    elif kinds == ["ANGLED"]:
        check_angled(text, kind)
    elif kinds not in (["STRING"], ["SYMBOL"]) and text not in ("true", "false", "unit"):
        found = f", found `{text}`" if text else ""
        raise BadAttribute(f'expected an attribute\'s value, such as `1 : i64` or `"text"`{found}')


def check_number(text: str, kind: Type | None) -> None:
    if not isinstance(kind, Scalar) or "x" in text:
        return
    if kind.is_float != ("." in text):
        hint = f": write `{text}.0`" if kind.is_float else ""
        raise BadAttribute(f"`{text}` is not of type `{kind.text}`{hint}", "invalid-ir")
    if not kind.is_float and len(text) < 100 and (width := re.search(r"\d{1,4}$", kind.name)):
        value, bits = int("".join(without_comments(text).split())), int(width[0])
        if bits and not -(2 ** (bits - 1)) <= value < 2**bits:
            raise BadAttribute(f"`{text}` does not fit in `{kind.text}`", "invalid-ir")


def check_angled(text: str, kind: Type | None) -> None:
    """Checks a builtin attribute of the form `word<...>`."""
    word, _, inside = text[:-1].partition("<") if len(text) <= MAX_CHECKED else ("#", "", "")
    word = word.strip()
    if word[0] == "#":
        return
    if word not in _ANGLED_WORDS:
        raise BadAttribute(f"unknown attribute `{word}<...>`; a dialect's own starts with `#`")
    if word == "array" and not _ARRAY.fullmatch(without_comments(text)):
        raise BadAttribute("expected a type and its elements, as in `array<i32: 1, 2>`")
    if word == "dense" and MARK not in inside:
        _check_elements(without_comments(inside), kind)


def _check_elements(inside: str, kind: Type | None) -> None:
    outline = "".join(_ELEMENT.sub("e", inside).split()).replace("(e,e)", "e")
    count, is_list, changes = outline.count("e"), outline.startswith("["), 1
    while changes:
        outline, changes = _ELEMENT_LIST.subn("e", outline)
    if outline not in ("", "e"):
        raise BadAttribute("expected one element or a list of them, as in `dense<[1.0, 2.0]>`")
    if not kind or not (shaped := _SHAPED.match(kind.text)):
        return
    if is_list and count != (cells := prod(map(int, shaped[1].split("x")[:-1]))):
        raise BadAttribute(f"`{kind.text}` has {cells} elements, not {count}", "invalid-ir")
    if re.fullmatch(r"b?f\d+|i\d+|index", shaped[2]):
        for element in set(_ELEMENT.findall(inside)):
            if element[-1] not in 'e"':
                check_number(element, Scalar(shaped[2], shaped[2]))


def _check_location(attributes: PartReader, text: str) -> None:
    def letter(found: re.Match[str]) -> str:
        if found[2] and not attributes.expand(found[2]).startswith(("loc", "#", "unknown")):
            raise BadAttribute(f"`{found[2]}` is not a location", "invalid-ir")
        return "S" if found[1] else "L" if found[2] else "N" if found[3] else ""

    if "<" in re.sub(STRING, "", text):
        return  # It holds an attribute.
    outline, changes = _LOCATION_WORD.sub(letter, without_comments(text)), 1
    while changes:
        outline, changes = _LOCATION_PART.subn("L", outline)
    if outline != "loc(L)":
        raise BadAttribute('expected a location, such as `loc("file.c":3:12)` or `loc(unknown)`')
