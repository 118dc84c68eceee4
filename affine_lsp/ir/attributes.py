"""Reads types, affine maps and integer sets from their text, following aliases."""

import re
from collections.abc import Callable
from functools import lru_cache

from affine_lsp.ir.affine import AffineMap, Expr, constant, divide, variable
from affine_lsp.ir.types import MemRef, Opaque, Shape, Signature, Strided, Type, Vector, scalar
from affine_lsp.syntax.forms import Form, Node, parse_fragment
from affine_lsp.syntax.lexemes import COMMENT, SUFFIX, next_code
from affine_lsp.syntax.spans import ParseError, Span
from affine_lsp.syntax.tokens import split_commas
from affine_lsp.syntax.tree import Body

_SCALAR = re.compile(r"[su]?i\d+|f(16|32|64|80|128|\d+E\w+)|bf16|tf32|index|none")
_SHAPED = re.compile(r"(\w+)\s*<\s*((?:(?:\d+|\?|\*|\[\s*\d+\s*\])\s*x\s*)*)(.*)>", re.DOTALL)
_STRIDES = re.compile(r"\[([^]]*)\]")
_OFFSET = re.compile(r"offset\s*:\s*(\?|-?\d+)")
_is_alias = re.compile(rf"[#!]{SUFFIX}").fullmatch


class BadAttribute(Exception):
    def __init__(self, message: str, code: str = "syntax-error") -> None:
        super().__init__(message)
        self.message = message
        self.code = code


def read_integer(text: str) -> int:
    digits = "".join(text.split())
    if len(digits) > 100:
        raise BadAttribute("this integer is too large")
    return int(digits, 16 if "x" in digits else 10)


def read_expr(form: Form, node: Node, leaf: Callable[[Node], Expr]) -> Expr:
    parts = node.children
    if node.rule == "number":
        return constant(read_integer(form.text(node)))
    if node.rule == "negation":
        return -read_expr(form, parts[1], leaf)
    if node.rule == "group":
        return read_expr(form, parts[1], leaf)
    if node.rule not in ("expr", "product"):
        return leaf(node)
    value = read_expr(form, parts[0], leaf)
    for operator, operand in zip(parts[1::2], parts[2::2]):
        right = read_expr(form, operand, leaf)
        if operator.rule in "+-":
            value = value + right if operator.rule == "+" else value - right
        else:
            value = value * right if operator.rule == "*" else divide(operator.rule, value, right)
    return value


def check_affine(form: Form, node: Node, has_dim: Callable[[Node], bool]) -> None:
    """MLIR lets a dim be multiplied or divided by symbols and constants only."""
    for product in node.all("product"):
        parts = product.children
        left_has_dim = has_dim(parts[0])
        for operator, operand in zip(parts[1::2], parts[2::2]):
            if has_dim(operand):
                if left_has_dim or operator.rule != "*":
                    raise BadAttribute(
                        f"`{form.text(product)}` is not affine: `{operator.rule}` needs a "
                        "constant or a symbol on its right"
                    )
                left_has_dim = True


def _fragment(text: str, rule: str) -> Form:
    try:
        return parse_fragment(text, rule)
    except ParseError as error:
        if rule == "TYPE":
            raise BadAttribute(f"`{text}` is not a type") from None
        if error.message.startswith("expected") and error.span.start > 0:
            before = text[max(error.span.start - 16, 0) : error.span.start].strip()
            raise BadAttribute(f"after `{before}`: {error.message}") from None
        raise BadAttribute(error.message) from None


@lru_cache(maxsize=8192)
def _read_map(text: str, rule: str) -> AffineMap:
    wrapped = text.startswith("affine_") and text.endswith(">")
    form = _fragment(text[text.find("<") + 1 : -1] if wrapped else text, rule)
    root = form.root
    dims = [form.text(name) for name in root.one("dim_names").all("name")]
    symbols = [form.text(name) for part in root.all("symbol_names") for name in part.all("name")]
    positions = {name: position for position, name in enumerate(dims + symbols)}
    if len(positions) < len(dims + symbols):
        raise BadAttribute("this map gives two of its variables the same name")

    def leaf(node: Node) -> Expr:
        if form.text(node) not in positions:
            raise BadAttribute(f"`{form.text(node)}` is neither a dim nor a symbol of this map")
        return variable(positions[form.text(node)])

    def has_dim(node: Node) -> bool:
        return any(form.text(name) in dims for name in (node, *node.all("name")))

    check_affine(form, root, has_dim)
    if rule == "MAP":
        results = [read_expr(form, e, leaf) for e in root.one("map_body").direct("expr")]
        return AffineMap(len(dims), len(symbols), tuple(results))
    results, equalities = [], []
    for left, relation, right in (part.children for part in root.all("constraint")):
        difference = read_expr(form, left, leaf) - read_expr(form, right, leaf)
        results.append(-difference if form.text(relation)[0] == "<" else difference)
        equalities.append(form.text(relation)[0] == "=")
    return AffineMap(len(dims), len(symbols), tuple(results), tuple(equalities))


def _extents(items: list[str]) -> Shape:
    if not all(re.fullmatch(r"\?|-?\d{1,40}", item.strip()) for item in items):
        raise BadAttribute("expected an integer or `?` for each size and stride")
    return tuple(None if "?" in item else int(item) for item in items)


class Attributes:
    """The reader for one section. Each spelling is parsed once."""

    def __init__(self, section: Body) -> None:
        self._section = section
        self._types: dict[str, Type] = {}
        self._expansions: dict[str, str] = {}

    def is_undefined_alias(self, text: str) -> bool:
        # With a dot, it is a dialect's attribute or type.
        return bool(_is_alias(text)) and "." not in text and text not in self._section.definitions

    def expand(self, text: str) -> str:
        """What an alias stands for; any other text as it is."""
        if text[:1] not in "#!":
            return text
        if text not in self._expansions:
            self._expansions[text] = self._follow(text)
        return self._expansions[text]

    def _follow(self, text: str) -> str:
        seen = set()
        while _is_alias(text) and (units := self._section.definitions.get(text)):
            if text in seen:
                raise BadAttribute(f"the alias `{text}` is defined by itself", "invalid-ir")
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
            return _read_map(expansion, rule)
        except BadAttribute as error:
            if expansion is text or expansion == text:
                raise
            raise BadAttribute(f"`{text}` is broken: {error.message}", "invalid-ir") from None

    def type(self, text: str) -> Type:
        if (known := self._types.get(text)) is None:
            known = self._types[text] = self._read_type(text)
        return known

    def _read_type(self, spelling: str) -> Type:
        text = self.expand(spelling)
        if '"' not in text:
            text = re.sub(COMMENT, "", text)
        if _SCALAR.fullmatch(text):
            return scalar(text)
        if text.startswith("("):
            form = _fragment(text, "TYPE")
            signature = form.root.one("type").one("signature")
            inputs, outputs = (
                tuple(self.type(form.text(node)) for node in part.all("type"))
                for part in signature.direct("inputs", "outputs")
            )
            return Signature(spelling, inputs, outputs)
        shaped = _SHAPED.fullmatch(text)
        if shaped and shaped[1] in ("memref", "vector") and "[" not in shaped[2]:
            return self._read_shaped(spelling, *shaped.groups())
        if text.startswith(("!", "tensor", "vector", "complex", "tuple")):
            _fragment(text, "TYPE")
            return Opaque(spelling, "".join(text.split()))
        raise BadAttribute(f"`{text}` is not a type")

    def _read_shaped(self, spelling: str, kind: str, extents: str, rest: str) -> Type:
        element, *extras = [rest[a:b] for a, b in split_commas(rest, Span(0, len(rest)))] or [""]
        if not element:
            raise BadAttribute(f"`{spelling}` has no element type, as in `{kind}<8xf32>`")
        shape = None if "*" in extents else _extents(extents.split("x")[:-1])
        if kind == "vector":
            if shape is None or None in shape or extras:
                raise BadAttribute("a vector has fixed sizes, as in `vector<8xf32>`")
            return Vector(spelling, tuple(size or 0 for size in shape), self.type(element))
        layout: AffineMap | Strided | str | None = None
        space = ""
        if extras and extras[0].startswith("offset"):  # the spelling until 2022
            extras[:2] = [f"strided<{', '.join(extras[:2])}>"]
        for position, extra in enumerate(extras):
            expansion = self.expand(extra)
            if expansion.startswith(("affine_map", "(", "strided")):
                # Until 2021 a layout could be a list of maps.
                layout = self._read_layout(extra, shape) if position == 0 else expansion
            elif found := re.fullmatch(r"(\d+)(\s*:\s*i64)?", expansion):
                space = found[1].lstrip("0")
            elif not expansion:
                raise BadAttribute("expected a layout or a memory space after the comma")
            elif position == 0 and (len(extras) > 1 or _may_be_layout(expansion)):
                layout = "".join(expansion.split())
            else:
                space = "".join(expansion.split())
        return MemRef(spelling, shape, self.type(element), layout, space)

    def _read_layout(self, text: str, shape: Shape | None) -> AffineMap | Strided | None:
        layout: AffineMap | Strided
        expansion = self.expand(text)
        if expansion.startswith("strided"):
            strides, offset = _STRIDES.search(expansion), _OFFSET.search(expansion)
            if not strides:
                raise BadAttribute("expected strides, as in `strided<[8, 1], offset: 0>`")
            items = strides[1].split(",") if strides[1].strip() else []
            layout = Strided(_extents(items), _extents([offset[1]])[0] if offset else 0)
            rank = len(items)
        else:
            layout = self.map(text)
            rank = layout.dims
        if shape is not None and rank != len(shape):
            message = f"the layout is for rank {rank}, but the memref has rank {len(shape)}"
            raise BadAttribute(message, "invalid-ir")
        return None if isinstance(layout, AffineMap) and layout.is_identity else layout


def _may_be_layout(attribute: str) -> bool:
    """A dialect's attribute, standing alone, is a layout unless it reads like a memory space."""
    return attribute.startswith("#") and not re.search("space|storage|mem", attribute.lower())
