"""Reads types, affine maps and integer sets from their text, following aliases."""

import re
from itertools import dropwhile

from affine_lsp.ir.affine import AffineMap
from affine_lsp.ir.attributes.expressions import read_fragment, read_integer, read_map
from affine_lsp.ir.attributes.literals import MAX_CHECKED, BadAttribute, check_value
from affine_lsp.ir.types import (
    BOOLEAN,
    INDEX,
    MemRef,
    Opaque,
    Shape,
    Signature,
    Strided,
    Type,
    Vector,
    scalar,
)
from affine_lsp.syntax.lexemes import SUFFIX, next_code, without_comments
from affine_lsp.syntax.spans import LimitReached, Span
from affine_lsp.syntax.statements import Kind
from affine_lsp.syntax.tokens import check_depth, split_commas
from affine_lsp.syntax.tree import Body, Unit

_MAX_ALIAS_CHAIN = 64
_MAX_TYPE_DEPTH = 8
_SCALAR = re.compile(r"[su]?i\d+|f(16|32|64|80|128|\d+E\w+)|bf16|tf32|index|none")
_SHAPED = re.compile(r"(\w+)\s*<\s*((?:(?:\d+|\?|\*|\[\s*\d+\s*\])\s*x\s*)*)(.*)>", re.DOTALL)
_STRIDED = re.compile(r"strided\s*<\s*\[([^]]*)\]\s*(?:,\s*offset\s*:([^>]*))?>")
# Strides were spelled so until 2022.
_OLD_STRIDED = re.compile(r"offset\s*:([^,]*),\s*strides\s*:\s*(\[[^]]*\])")
_is_location = re.compile(r"[^=]*=\s*loc\b").match
_alias_at = re.compile(rf"#{SUFFIX}").match
_is_alias = re.compile(rf"[#!]{SUFFIX}").fullmatch


def _check_depth(text: str) -> None:
    try:
        check_depth(text, Span(0, len(text)))
    except LimitReached as error:
        raise BadAttribute(error.message, error.code) from None


def _extents(items: list[str]) -> Shape:
    if not all(
        re.fullmatch(r"\?|-?(?:0x[0-9a-fA-F]{1,32}|[0-9]{1,40})", item.strip()) for item in items
    ):
        raise BadAttribute("expected an integer or `?` for each size and stride")
    return tuple(None if "?" in item else read_integer(item) for item in items)


class Attributes:
    """Reads the attributes of one section. Each spelling is parsed once."""

    def __init__(self, section: Body) -> None:
        self._section = section
        self._reading: set[str] = set()
        self.forget()

    def forget(self) -> None:
        """Drops what was read from the aliases. Call it when one has changed."""
        self.known_types: dict[str, Type] = {"index": INDEX, "i1": BOOLEAN}
        self._expansions: dict[str, str] = {}
        self._checked: set[str] = set()
        self._late: dict[str, Unit] | None = None

    @property
    def late_aliases(self) -> dict[str, Unit]:
        """Gives the aliases that are defined below an op.

        Only a location may be used above its alias.
        """
        if self._late is None:
            text = self._section.tree.text
            below = dropwhile(lambda unit: unit.kind is Kind.ALIAS, self._section.units)
            self._late = {
                unit.name: unit
                for unit in below
                if unit.kind is Kind.ALIAS and not _is_location(text, unit.start, unit.end)
            }
        return self._late

    def check(self, text: str) -> None:
        """Raises `BadAttribute` unless `text` is an attribute's value or a location."""
        if text not in self._checked:
            _check_depth(text[:MAX_CHECKED])
            check_value(self, text)
            self._checked.add(text)

    def is_undefined_alias(self, text: str) -> bool:
        # With a dot, it is a dialect's attribute or type.
        return bool(_is_alias(text)) and "." not in text and text not in self._section.definitions

    def expand(self, text: str) -> str:
        """Returns what an alias stands for, and any other text as it is."""
        if text[:1] not in "#!":
            return text
        if text not in self._expansions:
            self._expansions[text] = self._follow(text)
        return self._expansions[text]

    def definition_at(self, start: int) -> int:
        """Returns where the attribute at `start` is written out.

        Unlike `expand`, it copies no text.
        """
        text, definitions = self._section.tree.text, self._section.definitions
        for _ in range(_MAX_ALIAS_CHAIN):
            name = _alias_at(text, start)
            if not name or not (units := definitions.get(name[0])):
                break
            start = next_code(text, text.find("=", units[0].start) + 1, units[0].end)
        return start

    def _follow(self, text: str) -> str:
        seen = set[str]()
        while _is_alias(text) and (units := self._section.definitions.get(text)):
            if text in seen:
                raise BadAttribute(f"the alias `{text}` is defined by itself", "invalid-ir")
            if len(seen) >= _MAX_ALIAS_CHAIN:
                message = f"aliases are chained further than the limit of {_MAX_ALIAS_CHAIN}"
                raise BadAttribute(message, "analysis-skipped")
            seen.add(text)
            source, unit = self._section.tree.text, units[0]
            start = next_code(source, source.find("=", unit.start) + 1, unit.end)
            text = re.sub(r"^type\s+", "", source[start : unit.end])
        if self.is_undefined_alias(text):
            raise BadAttribute(f"the alias `{text}` is not defined", "invalid-ir")
        return text

    def map(self, text: str, rule: str = "MAP") -> AffineMap:
        expansion = self.expand(text)
        if not expansion.startswith((f"affine_{rule.lower()}", "(")):
            wanted = "an affine map" if rule == "MAP" else "an affine set"
            raise BadAttribute(f"`{text}` is not {wanted}", "invalid-ir")
        try:
            return read_map(expansion, rule)
        except BadAttribute as error:
            if expansion == text or error.code == "analysis-skipped":
                raise
            raise BadAttribute(f"`{text}` is broken: {error.message}", "invalid-ir") from None

    def type(self, text: str) -> Type:
        if (known := self.known_types.get(text)) is None:
            if text in self._reading:
                raise BadAttribute(f"the alias `{text}` is defined by itself", "invalid-ir")
            self._reading.add(text)
            try:
                known = self.known_types[text] = self._read_type(text)
            finally:
                self._reading.remove(text)
        return known

    def _inner_type(self, text: str) -> Type:
        """Through aliases a type could otherwise grow without bound."""
        kind = self.type(text)
        if isinstance(kind, Signature) or _depth(kind) > _MAX_TYPE_DEPTH:
            return Opaque(text, "".join(text.split()))
        return kind

    def _read_type(self, spelling: str) -> Type:
        text = self.expand(spelling)
        text = without_comments(text)
        _check_depth(text)
        if _SCALAR.fullmatch(text):
            return scalar(text)
        if text == "token":
            return Opaque(spelling, text)
        if text.startswith("("):
            form = read_fragment(text, "TYPE")
            signature = form.root.one("type").one("signature")
            inputs, outputs = (
                tuple(self._inner_type(form.text(node)) for node in part.all("type"))
                for part in signature.direct("inputs", "outputs")
            )
            return Signature(spelling, inputs, outputs)
        shaped = _SHAPED.fullmatch(text)
        if shaped and shaped[1] in ("memref", "vector") and "[" not in shaped[2]:
            return self._read_shaped(spelling, *shaped.groups())
        if text.startswith(("!", "tensor", "vector", "complex", "tuple")):
            read_fragment(text, "TYPE")
            if shaped and text[0] != "!" and shaped[3].strip():
                for start, end in split_commas(shaped[3], Span(0, len(shaped[3])))[:1]:
                    self.type(shaped[3][start:end])
            return Opaque(spelling, "".join(text.split()))
        raise BadAttribute(f"`{text}` is not a type")

    def _read_shaped(self, spelling: str, kind: str, extents: str, rest: str) -> Type:
        element, *extras = [rest[a:b] for a, b in split_commas(rest, Span(0, len(rest)))] or [""]
        if not element or element.isdigit():
            raise BadAttribute(f"`{spelling}` has no element type, as in `{kind}<8xf32>`")
        shape = None if "*" in extents else _extents(extents.split("x")[:-1])
        if kind == "vector":
            if shape is None or None in shape or 0 in shape or extras:
                raise BadAttribute("a vector has fixed sizes, as in `vector<8xf32>`")
            return Vector(spelling, tuple(size or 0 for size in shape), self._inner_type(element))
        layout, space = self._read_placement(extras, shape)
        return MemRef(spelling, shape, self._inner_type(element), layout, space)

    def _read_placement(
        self, extras: list[str], shape: Shape | None
    ) -> tuple[AffineMap | Strided | str | None, str]:
        """Returns a memref's layout and memory space, from the items after its element type."""
        layout: AffineMap | Strided | str | None = None
        space = ""
        if old := _OLD_STRIDED.fullmatch(", ".join(extras[:2])):
            extras[:2] = [f"strided<{old[2]}, offset: {old[1]}>"]
        for position, extra in enumerate(extras):
            expansion = self.expand(extra)
            if expansion.startswith(("affine_map", "(", "strided")):
                # Until 2021 a layout could be a list of maps.
                layout = self._read_layout(extra, shape) if position == 0 else expansion
            elif found := re.fullmatch(r"(\d+)(\s*:\s*i64)?", expansion):
                space = found[1].lstrip("0")
            elif not expansion or re.match(r"-?\d+\.|\[|@", expansion):
                raise BadAttribute("expected a layout or a memory space after the comma")
            elif position == 0 and (len(extras) > 1 or _may_be_layout(expansion)):
                self.check(expansion)
                layout = "".join(expansion.split())
            else:
                self.check(expansion)
                space = "".join(expansion.split())
        return layout, space

    def _read_layout(self, text: str, shape: Shape | None) -> AffineMap | Strided | None:
        layout: AffineMap | Strided
        expansion = self.expand(text)
        if expansion.startswith("strided"):
            if not (strides := _STRIDED.fullmatch(without_comments(expansion))):
                raise BadAttribute("expected strides, as in `strided<[8, 1], offset: 0>`")
            items = strides[1].split(",") if strides[1].strip() else []
            layout = Strided(
                _extents(items), 0 if strides[2] is None else _extents([strides[2]])[0]
            )
            rank = len(items)
        else:
            layout = self.map(text)
            rank = layout.dims
        if shape is not None and rank != len(shape):
            message = f"the layout is for rank {rank}, but the memref has rank {len(shape)}"
            raise BadAttribute(message, "invalid-ir")
        return None if isinstance(layout, AffineMap) and layout.is_identity else layout


def _depth(kind: Type) -> int:
    return 1 + _depth(kind.element) if isinstance(kind, MemRef | Vector) else 0


def _may_be_layout(attribute: str) -> bool:
    """A dialect's attribute, standing alone, is a layout unless it reads like a memory space."""
    return attribute.startswith("#") and not re.search("space|storage|mem", attribute.lower())
