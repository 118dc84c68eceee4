"""Gives meaning to ops in the generic form, whose attributes have had several names."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import islice

from affine_lsp.ir.affine import AffineMap, Expr, constant
from affine_lsp.ir.attributes.expressions import read_integer
from affine_lsp.ir.coverage import SEGMENT_SIZES
from affine_lsp.ir.ops import (
    Allocation,
    Computed,
    Condition,
    Declaration,
    Indexing,
    LoopData,
    LoopDim,
    Outputs,
    Reassociation,
    StridedView,
    Subscripted,
    Switch,
    Use,
    Value,
)
from affine_lsp.ir.reading.loose_data import permutation_of, read_groups
from affine_lsp.ir.reading.misspellings import check_spelling
from affine_lsp.ir.reading.pointer_casts import POINTER_CASTS, pointer_cast
from affine_lsp.ir.reading.reader import Invalid, Reader, counted
from affine_lsp.ir.types import INDEX, MemRef, Signature, differ
from affine_lsp.syntax.forms import Form
from affine_lsp.syntax.lexemes import symbol_name, symbol_reference
from affine_lsp.syntax.op_names import ELEMENTWISE_BINARY, PREDICATES, RULE_OF
from affine_lsp.syntax.spans import Span
from affine_lsp.syntax.tokens import dictionary_entries

_DYNAMIC = -(2**63)
_REGION_COUNTS = {"FOR": 1, "PARALLEL": 1, "SCF_FOR": 1, "IF": 2, "SCF_IF": 2, "FUNC": 1}
_OPERAND_COUNTS = {
    **dict.fromkeys(("CONSTANT", "GET_GLOBAL", "GLOBAL", "FUNC", "MODULE"), 0),
    **dict.fromkeys(("CAST", "TYPED", "SCF_IF"), 1),
    **{"COMPARE": 2, "DIM": 2, "SELECT": 3},
}
_RESULT_COUNTS = {
    **dict.fromkeys(
        "STORE PREFETCH DMA_START DMA_WAIT RETURN BRANCH GLOBAL FUNC MODULE".split(), 0
    ),
    **dict.fromkeys("LOAD ALLOC SUBVIEW REINTERPRET GET_GLOBAL CONSTANT APPLY".split(), 1),
    **dict.fromkeys("TYPED CAST COMPARE SELECT DIM LINEARIZE".split(), 1),
}


def attribute_spans(form: Form) -> dict[str, Span]:
    """Returns the op's properties and attributes, by name."""
    entries: dict[str, Span] = {}
    for node in form.root.all("attributes"):
        entries |= dictionary_entries(form.source, form.span(node))
    return entries


def value_span(form: Form) -> Span | None:
    """Returns the place of a constant's value, or of a global's initial one, in either form."""
    if node := form.root.optional("initializer"):
        return form.span(node)
    if literals := form.root.direct("literal"):
        return form.span(literals[0])
    entries = attribute_spans(form)
    is_global = {"type", "sym_name"} <= entries.keys() or form.root.optional("symbol") is not None
    return entries.get("initial_value" if is_global else "value")


@dataclass
class _Generic:
    reader: Reader
    entries: dict[str, Span]
    taken: int = 0

    def span(self, *names: str) -> Span:
        for name in names:
            if name in self.entries:
                return self.entries[name]
        raise self.reader.invalid(f"`{self.reader.op.name}` needs the attribute `{names[0]}`")

    def text(self, *names: str) -> str:
        start, end = self.span(*names)
        return self.reader.attributes.expand(self.reader.form.source[start:end])

    def map(self, *names: str) -> AffineMap:
        return self.reader.map_at(self.span(*names))

    def integers(self, *names: str) -> list[int]:
        """Reads `array<i64: 1, 2>`, `[1, 2]`, `dense<1> : tensor<2xi32>` or `1 : index`."""
        text = self.text(*names)
        splat = re.fullmatch(r"dense<(\d+)>\s*:\s*\w+<(\d{1,3})x.*", text)
        if splat:
            return [int(splat[1])] * int(splat[2])
        return [read_integer(n) for n in re.findall(r"(?<!\w)-?(?:0x[0-9a-fA-F]+|\d+)(?!\w)", text)]

    def take(self, count: int) -> list[Use]:
        uses = self.reader.op.uses[self.taken : self.taken + count]
        self.taken += count
        if len(uses) < count:
            needed = counted(self.taken, "operand")
            raise self.reader.invalid(f"`{self.reader.op.name}` needs at least {needed} here")
        return uses

    def rest(self) -> list[Use]:
        return self.take(len(self.reader.op.uses) - self.taken)

    def applied(self, affine: AffineMap) -> tuple[Expr, ...]:
        return self.reader.apply(affine, self.indices(affine.dims + affine.symbols))

    def indices(self, count: int) -> list[Use]:
        uses = self.take(count)
        for use in uses:
            if differ(use.type, INDEX):
                raise Invalid(use.span, f"`{use.value}` must be an `index` here")
        return uses

    def mixed(self, name: str) -> tuple[Expr, ...]:
        dynamic = (_DYNAMIC, -1) if name == "static_sizes" else (_DYNAMIC,)
        return tuple(
            self.take(1)[0].value.expr if value in dynamic else constant(value)
            for value in self.integers(name)
        )

    def reference(self, map_name: str = "map") -> Subscripted:
        (memref,) = self.take(1)
        rank = len(self.reader.memref(memref).shape or ())
        is_affine = self.reader.op.name.startswith("affine.")
        if is_affine and map_name in self.entries:
            return Subscripted(memref, self.applied(self.map(map_name)))
        if is_affine and self.reader.form.root.optional("<"):
            self.span(map_name)  # Since properties came, the map is never left out.
        return Subscripted(memref, tuple(use.value.expr for use in self.indices(rank)))

    def counters(self, count: int, carried: int) -> list[Value]:
        arguments = self.reader.op.body.arguments
        if len(arguments) != count + carried:
            raise self.reader.invalid(f"the body needs {counted(count + carried, 'argument')}")
        return arguments[:count]


def read_generic(reader: Reader) -> None:
    op, root = reader.op, reader.form.root
    check_spelling(op)
    reader.check_attributes()
    reader.read_uses()
    signature = reader.signature(root.direct("signature")[0])
    operands = [reader.use(node) for node in root.one("operands").all("use")]
    reader.match_types(operands, signature.inputs)
    reader.yields(*signature.outputs)
    reader.read_successors(with_uses=False)
    generic = _Generic(reader, attribute_spans(reader.form))
    if "sym_name" in generic.entries:
        op.symbol = symbol_name(generic.text("sym_name"))
    rule = RULE_OF.get(op.name, "")
    _check_counts(generic, rule)
    if read := _READERS.get(rule) or _READERS.get(op.name):
        read(generic)
    elif op.name in POINTER_CASTS and len(op.uses) == 1 and not generic.entries:
        op.data = pointer_cast([*signature.inputs, *signature.outputs])
    elif op.name.startswith("linalg."):
        _outputs(generic)


def _check_counts(generic: _Generic, rule: str) -> None:
    reader, op = generic.reader, generic.reader.op
    regions = _REGION_COUNTS.get(rule, 0)
    if rule not in ("", "MODULE") and len(reader.statement.regions) != regions:
        raise reader.invalid(f"`{op.name}` has {counted(regions, 'region')}")
    binary = op.name in ELEMENTWISE_BINARY or op.name == "memref.copy"
    if rule in _OPERAND_COUNTS:
        count = _OPERAND_COUNTS[rule] + binary + 2 * (op.name == "math.fma")
        # The axis of `dim` was an attribute until 2020.
        if len(op.uses) != count and (rule, len(op.uses)) != ("DIM", 1):
            raise reader.invalid(f"`{op.name}` takes {counted(count, 'operand')}")
    results = 0 if op.name in ("memref.dealloc", "memref.copy") else _RESULT_COUNTS.get(rule)
    if results is not None and len(op.result_types) != results:
        raise reader.invalid(f"`{op.name}` has {counted(results, 'result')}")
    if rule and "operandSegmentSizes" in generic.entries:
        sizes = generic.integers("operandSegmentSizes")
        if sum(sizes) != len(op.uses) or "i32" not in generic.text("operandSegmentSizes"):
            count = len(op.uses)
            raise reader.invalid(
                f"`operandSegmentSizes` is an `array<i32>` that adds up to {count}"
            )


def _transfer(generic: _Generic) -> None:
    op = generic.reader.op
    generic.take(op.name.endswith("store"))
    op.data = Indexing((generic.reference(),))
    if generic.rest():
        raise generic.reader.invalid("more operands than the subscripts use")


def _dma_start(generic: _Generic) -> None:
    source, target = generic.reference("src_map"), generic.reference("dst_map")
    generic.take(generic.reader.op.name == "memref.dma_start")
    generic.reader.op.data = Indexing((source, target, generic.reference("tag_map")))


def _dma_wait(generic: _Generic) -> None:
    generic.reader.op.data = Indexing((generic.reference("tag_map"),))


def _loop(
    generic: _Generic,
    lowers: list[tuple[Expr, ...]],
    uppers: list[tuple[Expr, ...]],
    steps: list[Expr],
) -> None:
    inits = tuple(generic.rest())
    if not all(lowers + uppers) or len({len(lowers), len(uppers), len(steps)}) != 1:
        raise generic.reader.invalid("each induction variable needs two bounds and a step")

    def finish() -> None:
        variables = generic.counters(len(steps), len(inits))
        generic.reader.op.data = LoopData(
            tuple(map(LoopDim, variables, lowers, uppers, steps)), inits
        )

    generic.reader.finish = finish


def _for(generic: _Generic) -> None:
    lower = generic.applied(generic.map("lowerBoundMap", "lower_bound"))
    middle = generic.taken
    upper = generic.applied(generic.map("upperBoundMap", "upper_bound"))
    uses = generic.reader.op.uses
    sizes = [middle, generic.taken - middle, len(uses) - generic.taken]
    is_recent = uses and "lowerBoundMap" in generic.entries
    if is_recent and generic.integers("operandSegmentSizes") != sizes:
        raise generic.reader.invalid(f"`operandSegmentSizes` must be {str(sizes)[1:-1]}")
    if not re.fullmatch(r"\d\w*\s*:\s*index", generic.text("step")):
        raise Invalid(generic.span("step"), "expected a step such as `1 : index`")
    _loop(generic, [lower], [upper], [constant(step) for step in generic.integers("step")])


def _parallel(generic: _Generic) -> None:
    bounds = []
    for side in ("lower", "upper"):
        exprs = generic.applied(generic.map(f"{side}BoundsMap"))
        groups = f"{side}BoundsGroups"
        sizes = generic.integers(groups) if groups in generic.entries else [1] * len(exprs)
        remaining = iter(exprs)
        bounds.append([tuple(islice(remaining, max(size, 0))) for size in sizes])
    _loop(generic, bounds[0], bounds[1], [constant(step) for step in generic.integers("steps")])


def _scf_for(generic: _Generic) -> None:
    lower, upper, step = (use.value.expr for use in generic.take(3))
    _loop(generic, [(lower,)], [(upper,)], [step])


def _if(generic: _Generic) -> None:
    reader = generic.reader
    condition = reader.map_at(generic.span("condition"), "SET")
    exprs = reader.apply(condition, generic.rest())
    reader.op.data = Condition(tuple(zip(exprs, condition.equalities or ())))


def _apply(generic: _Generic) -> None:
    generic.reader.op.data = Computed(generic.reader.apply(generic.map("map"), generic.rest()))


def _digits(generic: _Generic) -> None:
    op = generic.reader.op
    if "static_basis" in generic.entries:
        joins = op.name == "affine.linearize_index"
        count = len(op.uses) - generic.integers("static_basis").count(_DYNAMIC) if joins else 1
        indices = [use.value.expr for use in generic.take(max(count, 0))]
        rank = count if joins else len(op.result_types)
        generic.reader.digits(indices, generic.mixed("static_basis"), rank)


def _alloc(generic: _Generic) -> None:
    op = generic.reader.op
    kind = op.result_types[0]
    dynamic = (kind.shape or ()).count(None) if isinstance(kind, MemRef) else 0
    op.data = Allocation(tuple(op.uses[:dynamic]), tuple(op.uses[dynamic:]))


def _strided_view(generic: _Generic) -> None:
    generic.take(1)
    parts = (generic.mixed(f"static_{name}") for name in ("offsets", "sizes", "strides"))
    generic.reader.op.data = StridedView(*parts)


def _constant(generic: _Generic) -> None:
    op = generic.reader.op
    kind = op.result_types[0]
    typed = re.search(r":\s*(\w+)$", generic.text("value")[-100:])
    if typed and kind and differ(kind, generic.reader.attributes.type(typed[1])):
        raise generic.reader.invalid(f"the value is `{typed[1]}`, but the result is `{kind.text}`")
    generic.reader.set_integer(generic.span("value").start, kind)


def _comparison(generic: _Generic) -> None:
    predicates = PREDICATES[generic.reader.op.name]
    numbers = generic.integers("predicate") if "predicate" in generic.entries else []
    if len(numbers) == 1 and 0 <= numbers[0] < len(predicates):
        generic.reader.set_predicate(predicates[numbers[0]])


def _reassociation(generic: _Generic) -> None:
    if (groups := read_groups(generic.text("reassociation"))) is not None:
        generic.take(1)
        is_spelled = "static_output_shape" in generic.entries
        sizes = generic.mixed("static_output_shape") if is_spelled else ()
        generic.reader.op.data = Reassociation(groups, sizes)


def _transpose(generic: _Generic) -> None:
    generic.take(1)
    generic.reader.op.data = permutation_of(generic.map("permutation"))


def _switch(generic: _Generic) -> None:
    cases = (None, *generic.integers("cases"))
    if generic.take(1) and len(cases) == len(generic.reader.statement.regions):
        generic.reader.op.data = Switch(cases)


def _outputs(generic: _Generic) -> None:
    names = [name for name in SEGMENT_SIZES if name in generic.entries]
    sizes = generic.integers(*names) if names else []
    if len(sizes) == 2 and sum(sizes) == len(generic.reader.op.uses):
        generic.reader.op.data = Outputs(sizes[0])


def _symbol_user(generic: _Generic) -> None:
    generic.reader.op.symbol = symbol_reference(generic.text("callee", "name"))


def _declaration(generic: _Generic) -> None:
    private = "sym_visibility" in generic.entries and "private" in generic.text("sym_visibility")
    kind = generic.reader.type_at(generic.span("function_type", "type"))
    generic.span("sym_name")
    if (generic.reader.op.name == "func.func") != isinstance(kind, Signature):
        raise generic.reader.invalid(f"`{generic.reader.op.name}` cannot be of type `{kind.text}`")
    generic.reader.op.data = Declaration(kind, private, "constant" in generic.entries)


def _branch(generic: _Generic) -> None:
    op = generic.reader.op
    sizes = [len(op.uses)]
    if op.name == "cf.cond_br":
        generic.take(1)
        sizes = generic.integers(*SEGMENT_SIZES)[1:]
    op.successors = [
        replace(successor, uses=tuple(generic.take(max(size, 0))))
        for successor, size in zip(op.successors, sizes)
    ]


# By the rule of the custom form, or else by name.
_READERS: dict[str, Callable[[_Generic], None]] = {
    "LOAD": _transfer,
    "STORE": _transfer,
    "PREFETCH": _transfer,
    "DMA_START": _dma_start,
    "DMA_WAIT": _dma_wait,
    "FOR": _for,
    "PARALLEL": _parallel,
    "SCF_FOR": _scf_for,
    "IF": _if,
    "APPLY": _apply,
    "LINEARIZE": _digits,
    "DELINEARIZE": _digits,
    "ALLOC": _alloc,
    "SUBVIEW": _strided_view,
    "REINTERPRET": _strided_view,
    "CONSTANT": _constant,
    "CALL": _symbol_user,
    "GET_GLOBAL": _symbol_user,
    "FUNC": _declaration,
    "GLOBAL": _declaration,
    "BRANCH": _branch,
    "COMPARE": _comparison,
    "memref.expand_shape": _reassociation,
    "memref.collapse_shape": _reassociation,
    "memref.transpose": _transpose,
    "scf.index_switch": _switch,
}
