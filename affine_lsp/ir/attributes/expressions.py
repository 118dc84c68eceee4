"""Reads affine expressions, maps and integer sets."""

import re
from collections.abc import Callable, Collection
from functools import lru_cache

from affine_lsp.ir.affine import AffineMap, Atom, Expr, constant, divide, variable
from affine_lsp.ir.attributes.literals import BadAttribute
from affine_lsp.syntax.forms import Form, Node, parse_fragment
from affine_lsp.syntax.lexemes import without_comments
from affine_lsp.syntax.spans import LimitReached, ParseError
from affine_lsp.syntax.tokens import MAX_BRACKETS

MAX_EXPRESSION = 4000  # An expression may have this many tokens.


@lru_cache(maxsize=1024)
def read_integer(text: str) -> int:
    digits = "".join(without_comments(text).split()).replace("\0", "").replace("\ufeff", "")
    if len(digits) > 100:
        raise BadAttribute("this integer is too large")
    return int(digits, 16 if "x" in digits else 10)


def _combined(operator: str, left: Expr, right: Expr) -> Expr:
    if operator in "+-":
        return left + right if operator == "+" else left - right
    return left * right if operator == "*" else divide(operator, left, right)


def read_expr(form: Form, node: Node, leaf: Callable[[Node], Expr]) -> Expr:
    parts = node.children
    if node.rule == "number":
        if abs(number := read_integer(form.text(node))) >= 2**63:
            raise BadAttribute(f"the constant {number} is too large for an index")
        return constant(number)
    if node.rule == "negation":
        return -read_expr(form, parts[1], leaf)
    if node.rule == "group":
        return read_expr(form, parts[1], leaf)
    if node.rule not in ("expr", "product"):
        return leaf(node)
    value = read_expr(form, parts[0], leaf)
    for operator, operand in zip(parts[1::2], parts[2::2]):
        value = _combined(operator.rule, value, read_expr(form, operand, leaf))
    return value


def _nesting(node: Node) -> int:
    """Returns how many products and divisions may stand one inside another."""
    own = len(node.children) // 2 if node.rule == "product" else 0
    return own + max(map(_nesting, node.children), default=0)


def _check_expression_size(expr: Node) -> None:
    if expr.last - expr.first >= MAX_EXPRESSION or _nesting(expr) > MAX_BRACKETS:
        raise BadAttribute(
            f"an expression is past the limit of {MAX_EXPRESSION:,} tokens, "
            f"or of {MAX_BRACKETS} products and divisions in a row",
            "analysis-skipped",
        )


def check_affine(
    form: Form, node: Node, leaf: Callable[[Node], Expr], dims: Collection[Atom]
) -> None:
    """MLIR lets a dim be multiplied or divided by symbols and constants only, after folding."""

    def has_dim(expr: Expr) -> bool:
        return any(atom in dims for atom in expr.variables())

    for expr in (node, *node.all("expr")) if node.last - node.first > MAX_BRACKETS else ():
        if expr.rule == "expr":
            _check_expression_size(expr)
    for product in node.all("product"):
        parts = product.children
        left = read_expr(form, parts[0], leaf)
        for operator, operand in zip(parts[1::2], parts[2::2]):
            right = read_expr(form, operand, leaf)
            if has_dim(right) and (operator.rule != "*" or has_dim(left)):
                raise BadAttribute(
                    f"`{form.text(product)}` is not affine: `{operator.rule}` needs a "
                    "constant or a symbol on its right"
                )
            left = _combined(operator.rule, left, right)


def read_fragment(text: str, rule: str) -> Form:
    try:
        return parse_fragment(text, rule)
    except LimitReached as error:
        raise BadAttribute(error.message, error.code) from None
    except ParseError as error:
        if rule == "TYPE":
            raise BadAttribute(f"`{text}` is not a type") from None
        if error.message.startswith("expected") and error.span.start > 0:
            before = text[max(error.span.start - 16, 0) : error.span.start].strip()
            raise BadAttribute(f"after `{before}`: {error.message}") from None
        raise BadAttribute(error.message) from None


@lru_cache(maxsize=8192)
def read_map(text: str, rule: str) -> AffineMap:
    wrapped = re.fullmatch(r"affine_(?:map|set)\s*<(.*)>", text, re.DOTALL)
    form = read_fragment(wrapped[1] if wrapped else text, rule)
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

    check_affine(form, root, leaf, range(len(dims)))
    if rule == "MAP":
        results = [read_expr(form, e, leaf) for e in root.one("map_body").direct("expr")]
        return AffineMap(len(dims), len(symbols), tuple(results))
    results, equalities = [], []
    for left, relation, right in (part.children for part in root.all("constraint")):
        difference = read_expr(form, left, leaf) - read_expr(form, right, leaf)
        results.append(-difference if form.text(relation)[0] == "<" else difference)
        equalities.append(form.text(relation)[0] == "=")
    return AffineMap(len(dims), len(symbols), tuple(results), tuple(equalities))
