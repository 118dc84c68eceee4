"""Gives meaning to ops in their custom syntax: one reader for each rule of the grammar.

Those of loops and accesses are in `affine_forms`.
"""

import re
from collections.abc import Callable

from affine_lsp.ir.affine import constant
from affine_lsp.ir.attributes.expressions import read_integer
from affine_lsp.ir.attributes.literals import BadAttribute, check_angled, check_number
from affine_lsp.ir.ops import (
    Allocation,
    Computed,
    Declaration,
    StridedView,
    Value,
)
from affine_lsp.ir.reading.affine_forms import AFFINE_READERS
from affine_lsp.ir.reading.reader import Invalid, Reader, counted
from affine_lsp.ir.reading.resolver import Resolver
from affine_lsp.ir.types import BOOLEAN, INDEX, MemRef, Scalar, Signature, Vector, scalar
from affine_lsp.syntax.forms import Node, parse_statement
from affine_lsp.syntax.lexemes import next_code, symbol_reference
from affine_lsp.syntax.op_names import ELEMENTWISE_BINARY, PREDICATES, RULE_OF
from affine_lsp.syntax.spans import ParseError
from affine_lsp.syntax.statements import Statement
from affine_lsp.syntax.tokens import dictionary_entries

_FLAG = r"\s*(?:none|reassoc|nnan|ninf|nsz|arcp|contract|afn|fast|nsw|nuw)\s*"
_is_modifier = re.compile(
    rf"""(?:fastmath|overflow)\s*<{_FLAG}(?:,{_FLAG})*>|exact|nneg|to_nearest_(?:even|away)
    |downward|upward|toward_zero|(?:alignment|nontemporal|invariant|weights)\b.*""",
    re.VERBOSE | re.DOTALL,
).fullmatch
_typed_integer = re.compile(r"\d+\s*:\s*(\w+)").fullmatch


def read_custom(reader: Reader) -> None:
    root = reader.form.root
    for node in root.all("modifier"):
        if not _is_modifier(text := reader.form.text(node)):
            wanted = "a flag such as `fast` or `nsw`" if text.endswith(">") else "`:`"
            raise ParseError(reader.form.span(node), f"expected {wanted}, found `{text}`")
    reader.check_attributes()
    reader.read_uses()
    if symbol := root.optional("symbol"):
        reader.op.symbol = symbol_reference(reader.form.text(symbol))
    _READERS[RULE_OF[reader.op.name]](reader, root)


def type_arguments(resolver: Resolver, label: Statement, values: list[Value]) -> None:
    form = parse_statement(resolver.text, label, "LABEL", resolver.braces)
    nodes = form.root.all("argument")
    for node in form.root.all("LOC"):
        resolver.scope.attributes.check(form.text(node))
    if len(values) != len(nodes):
        raise ParseError(form.span(form.root), "a block's arguments need names, as in `%x: f32`")
    for value, node in zip(values, nodes):
        value.declared = resolver.scope.attributes.type(form.text(node.one("type")))


def _alloc(reader: Reader, root: Node) -> None:
    sizes, symbols = reader.indices(root.one("dims")), reader.indices(root.optional("symbols"))
    for node in root.all("attributes"):
        span = dictionary_entries(reader.form.source, reader.form.span(node)).get("alignment")
        given = span and _typed_integer(reader.form.source, *span)
        if given and given[1] != "i64":
            raise Invalid(reader.form.span(node), f"`alignment` is an `i64`, not `{given[1]}`")
    reader.op.data = Allocation(tuple(sizes), tuple(symbols))
    reader.yields(*reader.types(root))


def _strided_view(reader: Reader, root: Node) -> None:
    reader.op.uses[0].type, result = reader.types(root)
    reader.op.data = StridedView(*map(reader.mixed, root.direct("offsets", "sizes", "strides")))
    reader.yields(result)


def _check_operand_count(reader: Reader, expected: int) -> None:
    if len(reader.op.uses) != expected:
        raise reader.invalid(f"`{reader.op.spelling}` takes {counted(expected, 'operand')}")


def _cast(reader: Reader, root: Node) -> None:
    types = reader.types(root)
    operands = 2 if reader.op.name == "memref.copy" else 1
    _check_operand_count(reader, operands)
    reader.match_types(reader.op.uses, types[:operands])
    reader.yields(*types[operands:])


def _typed(reader: Reader, root: Node) -> None:
    op, types = reader.op, reader.types(root)
    _check_operand_count(
        reader, 3 if op.name == "math.fma" else 1 + (op.name in ELEMENTWISE_BINARY)
    )
    reader.match_types(op.uses, types * len(op.uses))
    reader.yields(*(() if op.name == "memref.dealloc" else types))


def _dim(reader: Reader, root: Node) -> None:
    reader.op.uses[0].type = reader.types(root)[0]
    if axis := root.optional("integer"):  # The axis was an attribute until 2020.
        reader.op.data = Computed((constant(read_integer(reader.form.text(axis))),))
    else:
        reader.op.uses[1].type = INDEX
    reader.yields(INDEX)


def _compare(reader: Reader, root: Node) -> None:
    node, allowed = root.one("predicate"), PREDICATES[reader.op.name]
    if reader.form.text(node).strip('"') not in allowed:
        raise ParseError(reader.form.span(node), f"expected one of {', '.join(allowed)}")
    types = reader.types(root)
    reader.match_types(reader.op.uses, types * 2)
    reader.set_predicate(reader.form.text(node).strip('"'))
    reader.yields(BOOLEAN if isinstance(types[0], Scalar) else None)


def _select(reader: Reader, root: Node) -> None:
    *condition, kind = reader.types(root)
    reader.match_types(reader.op.uses, [*(condition or [BOOLEAN]), kind, kind])
    reader.yields(kind)


def _constant(reader: Reader, root: Node) -> None:
    node, types = root.one("literal"), reader.types(root)
    token, text = node.children[-1].rule, reader.form.text(node)
    defaults = {"INT": scalar("i64"), "FLOAT": scalar("f64"), "ID": BOOLEAN}
    kind = types[0] if types else defaults.get(token)
    if token == "ID" and text not in ("true", "false", "unit"):
        raise ParseError(reader.form.span(node), f"expected a number, found `{text}`")
    if token in ("INT", "FLOAT") and isinstance(kind, MemRef | Vector):
        raise reader.invalid(f"a constant of type `{kind.text}` is written `dense<{text}>`")
    if token == "ID" and types and text != "unit":
        raise ParseError(reader.form.span(node), f"`{text}` is written without a type")
    try:
        if token in ("INT", "FLOAT"):
            check_number(text, kind)
        elif token == "ANGLED":
            check_angled(text, kind)
        elif token == "HASH":
            reader.attributes.expand(text)
    except BadAttribute as error:
        raise Invalid(reader.form.span(node), error.message, error.code) from None
    reader.set_integer(reader.form.span(node).start, kind)
    reader.yields(kind)


def _return(reader: Reader, root: Node) -> None:
    reader.match_types(reader.op.uses, reader.types(root))
    reader.yields()


def _call(reader: Reader, root: Node) -> None:
    signature = reader.signature(root.direct("signature")[0])
    reader.match_types(reader.op.uses, signature.inputs)
    reader.yields(*signature.outputs)


def _is_private(reader: Reader, root: Node) -> bool:
    node = root.optional("visibility")
    word = reader.form.text(node).strip('"') if node else "public"
    if node and word not in ("public", "private", "nested"):
        raise ParseError(reader.form.span(node), "expected `public`, `private` or `nested`")
    return word == "private"


def _func(reader: Reader, root: Node) -> None:
    inputs = []
    for node in root.direct("argument"):
        inputs += reader.types(node)
        if bind := node.optional("bind"):
            reader.bind(reader.form.span(bind), inputs[-1])
    if 0 < len(reader.bound) < len(inputs):
        raise reader.invalid("either every argument has a name, or none has")
    if inputs and not reader.bound and (body := root.optional("REGION")):
        start, end = reader.form.span(body)
        if not reader.form.source.startswith("^", next_code(reader.form.source, start + 1, end)):
            raise reader.invalid("a function with a body names its arguments, as in `%x: f32`")
    outputs = [kind for node in root.direct("outputs") for kind in reader.types(node)]
    is_public = all(reader.form.text(node) == "public" for node in root.all("visibility"))
    if reader.op.spelling == "func.func" and is_public and not root.optional("REGION"):
        name = reader.op.symbol
        raise reader.invalid(
            f"`{name}` needs a body, or else `private`: `func.func private {name}`"
        )
    signature = Signature("", tuple(inputs), tuple(outputs))
    reader.op.data = Declaration(signature, _is_private(reader, root))
    reader.yields()


def _global(reader: Reader, root: Node) -> None:
    kind = reader.types(root)[0]
    initializer = root.optional("initializer")
    words = [node for node in root.children if node.rule == "ID"]
    for node in (*words, *(initializer.all("ID") if initializer else ())):
        wanted = "constant" if node.first < root.one("symbol").first else "uninitialized"
        if reader.form.text(node) != wanted:
            raise ParseError(reader.form.span(node), f"expected `{wanted}`")
    if isinstance(kind, Scalar | Vector) or (isinstance(kind, MemRef) and kind.cells is None):
        raise reader.invalid("a global is a memref of fixed sizes")
    for node in root.all("ANGLED"):
        check_angled(reader.form.text(node), kind)
    reader.op.data = Declaration(kind, _is_private(reader, root), is_constant=bool(words))
    reader.yields()


def _branch(reader: Reader, root: Node) -> None:
    conditional = reader.op.name == "cf.cond_br"
    if (len(root.direct("use")), len(root.all("successor"))) != (conditional, 1 + conditional):
        shape = "%condition, ^then, ^else" if conditional else "^next"
        raise ParseError(reader.op.name_span, f"the form is `{reader.op.spelling} {shape}`")
    for node in root.direct("use"):
        reader.use(node, BOOLEAN)
    reader.read_successors(with_uses=True)
    reader.yields()


_READERS: dict[str, Callable[[Reader, Node], None]] = {
    **AFFINE_READERS,
    "ALLOC": _alloc,
    "SUBVIEW": _strided_view,
    "REINTERPRET": _strided_view,
    "CAST": _cast,
    "TYPED": _typed,
    "DIM": _dim,
    "COMPARE": _compare,
    "SELECT": _select,
    "CONSTANT": _constant,
    "RETURN": _return,
    "CALL": _call,
    "FUNC": _func,
    "MODULE": lambda reader, _: reader.yields(),
    "GLOBAL": _global,
    "GET_GLOBAL": lambda reader, root: reader.yields(*reader.types(root)),
    "BRANCH": _branch,
}
