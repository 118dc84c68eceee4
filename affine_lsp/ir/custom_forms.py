"""Gives meaning to ops in their custom syntax: one reader for each rule of the grammar."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from affine_lsp.ir.affine import Expr, constant
from affine_lsp.ir.expressions import check_affine, read_expr, read_integer
from affine_lsp.ir.literals import BadAttribute, check_angled, check_number
from affine_lsp.ir.ops import (
    Allocation,
    Computed,
    Condition,
    Declaration,
    Indexing,
    Loop,
    LoopDim,
    Subscripted,
    Use,
    Value,
    Window,
)
from affine_lsp.ir.reader import Invalid, Reader, counted
from affine_lsp.ir.types import BOOLEAN, INDEX, MemRef, Scalar, Signature, Type, Vector, scalar
from affine_lsp.syntax.forms import Node, parse_statement
from affine_lsp.syntax.lexemes import next_code, symbol_name
from affine_lsp.syntax.spans import ParseError
from affine_lsp.syntax.spellings import ELEMENTWISE_BINARY, RULE_OF
from affine_lsp.syntax.statements import Statement

if TYPE_CHECKING:
    from affine_lsp.ir.lowering import Lowering

_PREDICATES = {
    "arith.cmpi": "eq ne slt sle sgt sge ult ule ugt uge",
    "arith.cmpf": "false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true",
}
_FLAG = r"\s*(?:none|reassoc|nnan|ninf|nsz|arcp|contract|afn|fast|nsw|nuw)\s*"
_is_modifier = re.compile(
    rf"""(?:fastmath|overflow)\s*<{_FLAG}(?:,{_FLAG})*>|exact|nneg|to_nearest_(?:even|away)
    |downward|upward|toward_zero|(?:alignment|nontemporal|invariant|weights)\b.*""",
    re.VERBOSE | re.DOTALL,
).fullmatch
_is_reduction = re.compile(
    r'"(?:assign|(?:add|mul|and|x?or)[fi]|m(?:ax|in)(?:imum|num)?[fsu])"'
).match
_alignment = re.compile(r"[{,]\s*alignment\s*=\s*\d+\s*:\s*(\w+)").search
_PREFETCH_WORDS = (
    (r"read|write", "`read` or `write`"),
    (r"locality\s*<\s*[0-3]\s*>", "`locality<0>` to `locality<3>`"),
    (r"data|instr", "`data` or `instr`"),
)


def read_custom(reader: Reader) -> None:
    root = reader.form.root
    for node in root.all("modifier"):
        if not _is_modifier(text := reader.form.text(node)):
            wanted = "a flag such as `fast` or `nsw`" if text.endswith(">") else "`:`"
            raise ParseError(reader.form.span(node), f"expected {wanted}, found `{text}`")
    reader.check_attributes()
    reader.read_uses()
    if symbol := root.optional("symbol"):
        reader.op.symbol = symbol_name(reader.form.text(symbol))
    _READERS[RULE_OF[reader.op.name]](reader, root)


def type_arguments(lowering: Lowering, label: Statement, values: list[Value]) -> None:
    form = parse_statement(lowering.text, label, "LABEL", lowering.braces)
    nodes = form.root.all("argument")
    for node in form.root.all("LOC"):
        lowering.scope.attributes.check(form.text(node))
    if len(values) != len(nodes):
        raise ParseError(form.span(form.root), "a block's arguments need names, as in `%x: f32`")
    for value, node in zip(values, nodes):
        value.declared = lowering.scope.attributes.type(form.text(node.one("type")))


def _expr(reader: Reader, node: Node) -> Expr:
    form = reader.form
    if node.first == node.last and "use" in node.parts:
        return reader.use(node, INDEX, "dim").value.expr

    def leaf(part: Node) -> Expr:
        if part.rule == "name":
            name = form.text(part)
            raise ParseError(form.span(part), f"expected a value such as `%{name}`, found `{name}`")
        if part.rule == "symbol_use":
            return reader.use(part.one("use"), INDEX, "symbol").value.expr
        return reader.use(part, INDEX, "dim").value.expr

    def has_dim(part: Node) -> bool:
        return part.rule != "symbol_use" and (
            part.rule == "use" or len(part.all("use")) > len(part.all("symbol_use"))
        )

    try:
        check_affine(form, node, has_dim)
    except BadAttribute as error:
        raise Invalid(form.span(node), error.message, error.code) from None
    return read_expr(form, node, leaf)


def _reference(reader: Reader, node: Node, kind: Type) -> Subscripted:
    memref = reader.use(node.children[0], kind)
    reader.memref(memref)
    subscripts = node.children[1].direct("expr")
    if reader.op.name.startswith("affine."):
        return Subscripted(memref, tuple(_expr(reader, part) for part in subscripts))
    for part in subscripts:
        if part.first != part.last or not part.all("use"):
            message = f"`{reader.op.name}` takes only values as subscripts; `affine` ops take more"
            raise ParseError(reader.form.span(part), message)
    return Subscripted(memref, tuple(use.value.expr for use in reader.indices(node.children[1])))


def _transfer(reader: Reader, root: Node) -> None:
    """A load or a store."""
    op, types = reader.op, reader.types(root)
    if len(types) != 1 + ("vector" in op.name):
        wanted = "a memref type and a vector type" if "vector" in op.name else "one memref type"
        raise ParseError(reader.form.span(root.all("type")[-1]), f"expected {wanted}")
    reference = _reference(reader, root.one("access"), types[0])
    moved = types[1] if len(types) > 1 else reader.memref(reference.memref).element
    op.data = Indexing((reference,))
    if op.name.endswith("load"):
        reader.yields(moved)
    else:
        op.uses[0].type = moved
        reader.yields()


def _references(reader: Reader, root: Node) -> None:
    """A prefetch or a DMA."""
    nodes, types = root.all("access"), reader.types(root)
    if len(nodes) != len(types):
        raise reader.invalid(f"{counted(len(nodes), 'memref')}, but {counted(len(types), 'type')}")
    sizes = [reader.use(node, INDEX) for node in root.direct("use")]
    if reader.op.name.endswith("dma_start") and (len(nodes) != 3 or len(sizes) not in (1, 3)):
        raise reader.invalid(
            "a DMA takes three memrefs, a size, and both or neither of two strides"
        )
    reader.op.data = Indexing(tuple(_reference(reader, n, t) for n, t in zip(nodes, types)))
    reader.yields()


def _prefetch(reader: Reader, root: Node) -> None:
    words = [node for node in root.children if node.rule in ("ID", "ANGLED")]
    for node, (pattern, wanted) in zip(words, _PREFETCH_WORDS):
        if not re.fullmatch(pattern, reader.form.text(node)):
            raise ParseError(reader.form.span(node), f"expected {wanted}")
    _references(reader, root)


def _applied(reader: Reader, node: Node, operands: Node, rule: str = "MAP") -> tuple[Expr, ...]:
    affine = reader.map_at(reader.form.span(node), rule)
    dims = reader.indices(operands.one("dims"))
    symbols = reader.indices(operands.optional("symbols"))
    # `affine.min` and `max` count their operands only in total.
    if len(dims) != affine.dims and reader.op.name not in ("affine.min", "affine.max"):
        raise Invalid(
            reader.form.span(operands),
            f"the {rule.lower()} takes {counted(affine.dims, 'dim')} and "
            f"{counted(affine.symbols, 'symbol')}, but gets {len(dims)} and {len(symbols)}",
        )
    return reader.apply(affine, dims + symbols)


def _bound(reader: Reader, node: Node, keyword: str) -> tuple[Expr, ...]:
    last = node.children[-1]
    if last.rule == "integer":
        return (constant(read_integer(reader.form.text(last))),)
    if last.rule == "use":
        return (reader.use(last, INDEX, "symbol").value.expr,)
    exprs = _applied(reader, node.children[-2], last)
    if len(exprs) > 1 and node.children[0].rule != keyword:
        raise ParseError(reader.form.span(node), f"a bound with several results needs `{keyword}`")
    if not exprs:
        raise Invalid(reader.form.span(node), "a bound's map needs at least one result")
    return exprs


def _carried(reader: Reader, root: Node) -> tuple[Use, ...]:
    nodes, types = root.all("carried"), reader.types(root.optional("iter_args"))
    inits = tuple(reader.use(node.one("use")) for node in nodes)
    reader.match_types(inits, types)
    for node, kind in zip(nodes, types):
        reader.bind(reader.form.span(node.one("bind")), kind)
    reader.yields(*types)
    return inits


def _for(reader: Reader, root: Node) -> None:
    variable = reader.bind(reader.form.span(root.one("bind")), INDEX)
    stride = root.optional("stride")
    step = read_integer(reader.form.text(stride)) if stride else 1
    if step < 0:
        raise reader.invalid("the step must be positive")
    lower, upper = (
        _bound(reader, root.one("lower"), "max"),
        _bound(reader, root.one("upper"), "min"),
    )
    reader.op.data = Loop(
        (LoopDim(variable, lower, upper, constant(step)),), _carried(reader, root)
    )


def _parallel(reader: Reader, root: Node) -> None:
    def extremes(part: Node) -> list[tuple[Expr, ...]]:
        return [tuple(_expr(reader, e) for e in x.direct("expr")) for x in part.direct("extreme")]

    variables = [reader.bind(reader.form.span(node), INDEX) for node in root.all("bind")]
    lowers, uppers = extremes(root.one("lowers")), extremes(root.one("uppers"))
    steps = [constant(1)] * len(variables)
    if node := root.optional("steps"):
        steps = [_expr(reader, part) for part in node.direct("expr")]
    if {len(lowers), len(uppers), len(steps)} != {len(variables)}:
        raise reader.invalid("each induction variable needs one lower bound, upper bound and step")
    if any(step.terms or step.const <= 0 for step in steps):
        raise reader.invalid("each step must be a positive integer")
    reductions, types = root.all("STRING"), reader.types(root)
    for node in reductions:
        if not _is_reduction(reader.form.text(node)):
            raise ParseError(reader.form.span(node), 'expected a reduction, such as `"addf"`')
    if len(reductions) != len(types):
        raise reader.invalid("each result needs one reduction")
    for node, kind in zip(reductions, types):
        name = reader.form.text(node)
        if isinstance(kind, Scalar) and name != '"assign"' and kind.is_float != (name[-2] == "f"):
            raise Invalid(reader.form.span(node), f"`{name}` does not reduce `{kind.text}`")
    reader.op.data = Loop(tuple(map(LoopDim, variables, lowers, uppers, steps)))
    reader.yields(*types)


def _scf_for(reader: Reader, root: Node) -> None:
    counter = root.optional("counter_type")
    kind = reader.type_at(reader.form.span(counter)) if counter else INDEX
    variable = reader.bind(reader.form.span(root.one("bind")), kind)
    lower, upper, step = (reader.use(node, kind).value.expr for node in root.direct("use"))
    if isinstance(kind, Scalar) and kind.is_float:
        raise reader.invalid(f"a loop counts in `index` or integers, not `{kind.text}`")
    if word := root.optional("unsigned"):
        if (found := reader.form.text(word)) != "unsigned":
            raise ParseError(reader.form.span(word), f"expected a value, found `{found}`")
        step = variable.expr  # no constant step: the range is then not modelled
    reader.op.data = Loop((LoopDim(variable, (lower,), (upper,), step),), _carried(reader, root))


def _if(reader: Reader, root: Node) -> None:
    if node := root.optional("set"):
        exprs = _applied(reader, node, root.one("map_operands"), "SET")
        equalities = reader.map_at(reader.form.span(node), "SET").equalities or ()
        reader.op.data = Condition(tuple(zip(exprs, equalities)))
    else:
        reader.op.uses[0].type = BOOLEAN
    reader.yields(*reader.types(root))


def _apply(reader: Reader, root: Node) -> None:
    reader.op.data = Computed(_applied(reader, root.one("map"), root.one("map_operands")))
    reader.yields(INDEX)


def _delinearize(reader: Reader, root: Node) -> None:
    types = reader.types(root)
    index = reader.use(root.one("use"), types[0]).value.expr
    reader.digits([index], reader.mixed(root.one("basis")), len(types))
    reader.yields(*types)


def _linearize(reader: Reader, root: Node) -> None:
    (kind,) = reader.types(root)
    if (word := root.optional("ID")) and reader.form.text(word) != "disjoint":
        raise ParseError(reader.form.span(word), "expected `disjoint` or `[`")
    indices = [reader.use(node, kind).value.expr for node in root.one("dims").all("use")]
    reader.digits(indices, reader.mixed(root.one("basis")), len(indices))
    reader.yields(kind)


def _alloc(reader: Reader, root: Node) -> None:
    sizes, symbols = reader.indices(root.one("dims")), reader.indices(root.optional("symbols"))
    for node in root.all("attributes"):
        given = _alignment(reader.form.text(node))
        if given and given[1] != "i64":
            raise Invalid(reader.form.span(node), f"`alignment` is an `i64`, not `{given[1]}`")
    reader.op.data = Allocation(tuple(sizes), tuple(symbols))
    reader.yields(*reader.types(root))


def _window(reader: Reader, root: Node) -> None:
    reader.op.uses[0].type, result = reader.types(root)
    reader.op.data = Window(*map(reader.mixed, root.direct("offsets", "sizes", "strides")))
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
    if axis := root.optional("integer"):  # an attribute until 2020
        reader.op.data = Computed((constant(read_integer(reader.form.text(axis))),))
    else:
        reader.op.uses[1].type = INDEX
    reader.yields(INDEX)


def _compare(reader: Reader, root: Node) -> None:
    node, allowed = root.one("predicate"), _PREDICATES[reader.op.name].split()
    if reader.form.text(node).strip('"') not in allowed:
        raise ParseError(reader.form.span(node), f"expected one of {', '.join(allowed)}")
    types = reader.types(root)
    reader.match_types(reader.op.uses, types * 2)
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
    if token == "INT" and kind == INDEX:
        reader.op.data = Computed((constant(read_integer(text)),))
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
    for node in root.all("ID"):
        wanted = "constant" if node.first < root.one("symbol").first else "uninitialized"
        if reader.form.text(node) != wanted:
            raise ParseError(reader.form.span(node), f"expected `{wanted}`")
    if isinstance(kind, Scalar | Vector) or (isinstance(kind, MemRef) and kind.cells is None):
        raise reader.invalid("a global is a memref of fixed sizes")
    for node in root.all("ANGLED"):
        check_angled(reader.form.text(node), kind)
    reader.op.data = Declaration(kind, _is_private(reader, root))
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
    "FOR": _for,
    "PARALLEL": _parallel,
    "SCF_FOR": _scf_for,
    "IF": _if,
    "SCF_IF": _if,
    "APPLY": _apply,
    "LOAD": _transfer,
    "STORE": _transfer,
    "PREFETCH": _prefetch,
    "DMA_START": _references,
    "DMA_WAIT": _references,
    "DELINEARIZE": _delinearize,
    "LINEARIZE": _linearize,
    "ALLOC": _alloc,
    "SUBVIEW": _window,
    "REINTERPRET": _window,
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
