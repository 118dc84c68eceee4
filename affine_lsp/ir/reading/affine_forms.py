"""Gives meaning to loops, conditions, accesses and index arithmetic in their custom syntax."""

import re
from collections.abc import Callable, Sequence

from affine_lsp.ir.affine import Expr, constant
from affine_lsp.ir.attributes.expressions import check_affine, read_expr, read_integer
from affine_lsp.ir.attributes.literals import BadAttribute
from affine_lsp.ir.ops import (
    Computed,
    Condition,
    Indexing,
    LoopData,
    LoopDim,
    Subscripted,
    Use,
)
from affine_lsp.ir.reading.reader import Invalid, Reader, counted
from affine_lsp.ir.types import BOOLEAN, INDEX, Scalar, Type
from affine_lsp.syntax.forms import Node
from affine_lsp.syntax.spans import ParseError

_is_reduction = re.compile(
    r'"(?:assign|(?:add|mul|and|x?or)[fi]|m(?:ax|in)(?:imum|num)?[fsu])"'
).match
_PREFETCH_WORDS = (
    (r"read|write", "`read` or `write`"),
    (r"locality\s*<\s*[0-3]\s*>", "`locality<0>` to `locality<3>`"),
    (r"data|instr", "`data` or `instr`"),
)


def _share_mentions(reader: Reader, nodes: Sequence[Node]) -> None:
    """In one list of expressions, MLIR takes a name that comes again for its first mention.

    It does so before it has read a `#1`, and whatever `symbol()` says.
    """
    first: dict[str, Use] = {}
    for node in nodes:
        symbols = {part.one("use").first for part in node.all("symbol_use")}
        for part in node.all("use"):
            use = reader.use(part, INDEX, "symbol" if part.first in symbols else "dim")
            if (earlier := first.setdefault(use.value.name, use)) is use:
                continue
            if use.length > len(use.value.name):
                spelling = reader.form.text(part)
                raise ParseError(
                    use.span,
                    f"MLIR cannot read `{spelling}` after another `{use.value.name}` in one list: "
                    "name the results one by one, or use `affine.apply`",
                )
            use.value, use.role = earlier.value, earlier.role


def _exprs(reader: Reader, nodes: Sequence[Node]) -> tuple[Expr, ...]:
    _share_mentions(reader, nodes)
    return tuple(_expr(reader, node) for node in nodes)


def _expr(reader: Reader, node: Node) -> Expr:
    form = reader.form
    if node.first == node.last and "use" in node.parts:
        return reader.use(node).value.expr

    def leaf(part: Node) -> Expr:
        if part.rule == "name":
            name = form.text(part)
            raise ParseError(form.span(part), f"expected a value such as `%{name}`, found `{name}`")
        return reader.use(part.one("use") if part.rule == "symbol_use" else part).value.expr

    uses = map(reader.use, node.all("use"))
    try:
        check_affine(form, node, leaf, {use.value for use in uses if use.role == "dim"})
    except BadAttribute as error:
        raise Invalid(form.span(node), error.message, error.code) from None
    return read_expr(form, node, leaf)


def _reference(reader: Reader, node: Node, kind: Type) -> Subscripted:
    memref = reader.use(node.children[0], kind)
    reader.memref(memref)
    subscripts = node.children[1].direct("expr")
    if reader.op.name.startswith("affine."):
        return Subscripted(memref, _exprs(reader, subscripts))
    for part in subscripts:
        if part.first != part.last or not part.all("use"):
            message = f"`{reader.op.name}` takes only values as subscripts; `affine` ops take more"
            raise ParseError(reader.form.span(part), message)
    return Subscripted(memref, tuple(use.value.expr for use in reader.indices(node.children[1])))


def _transfer(reader: Reader, root: Node) -> None:
    """Reads a load or a store."""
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
    """Reads a prefetch or a DMA."""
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
    reader.op.data = LoopData(
        (LoopDim(variable, lower, upper, constant(step)),), _carried(reader, root)
    )


def _parallel(reader: Reader, root: Node) -> None:
    def extremes(part: Node) -> list[tuple[Expr, ...]]:
        return [_exprs(reader, x.direct("expr")) for x in part.direct("extreme")]

    variables = [reader.bind(reader.form.span(node), INDEX) for node in root.all("bind")]
    lowers, uppers = extremes(root.one("lowers")), extremes(root.one("uppers"))
    steps = [constant(1)] * len(variables)
    if node := root.optional("steps"):
        steps = list(_exprs(reader, node.direct("expr")))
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
    reader.op.data = LoopData(tuple(map(LoopDim, variables, lowers, uppers, steps)))
    reader.yields(*types)


def _scf_for(reader: Reader, root: Node) -> None:
    counter = root.optional("counter_type")
    kind = reader.type_at(reader.form.span(counter)) if counter else INDEX
    variable = reader.bind(reader.form.span(root.one("bind")), kind)
    lower, upper, step = (reader.use(node, kind).value.expr for node in root.direct("use"))
    if isinstance(kind, Scalar) and kind.is_float:
        raise reader.invalid(f"a loop counts in `index` or integers, not `{kind.text}`")
    word = root.optional("unsigned")
    if word and (found := reader.form.text(word)) != "unsigned":
        raise ParseError(reader.form.span(word), f"expected a value, found `{found}`")
    reader.op.data = LoopData(
        (LoopDim(variable, (lower,), (upper,), step),), _carried(reader, root)
    )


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


AFFINE_READERS: dict[str, Callable[[Reader, Node], None]] = {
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
}
