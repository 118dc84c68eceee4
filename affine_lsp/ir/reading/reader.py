"""Holds what the readers of the custom, generic and loose forms share."""

from collections.abc import Callable, Sequence
from functools import reduce
from operator import mul

from affine_lsp.ir.affine import AffineMap, Expr, constant, divide, total
from affine_lsp.ir.attributes.elements import scalar_at
from affine_lsp.ir.attributes.expressions import read_integer
from affine_lsp.ir.attributes.literals import BadAttribute
from affine_lsp.ir.ops import (
    Computed,
    FloatComparison,
    IntegerComparison,
    IntegerConstant,
    Op,
    Successor,
    Use,
    Value,
)
from affine_lsp.ir.reading.resolver import Resolver
from affine_lsp.ir.types import INDEX, MemRef, Scalar, Signature, Type
from affine_lsp.syntax.forms import Form, Node
from affine_lsp.syntax.spans import Span
from affine_lsp.syntax.statements import Statement
from affine_lsp.syntax.tokens import dictionary_entries

_MAX_DIGITS = 64


class Invalid(Exception):
    """The op cannot be given a meaning."""

    def __init__(self, span: Span, message: str, code: str = "invalid-ir") -> None:
        super().__init__(message)
        self.span = span
        self.message = message
        self.code = code


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


class Reader:
    """Fills in one op."""

    form: Form

    def __init__(self, resolver: Resolver, op: Op, statement: Statement) -> None:
        self.resolver = resolver
        self.attributes = resolver.scope.attributes
        self.op = op
        self.statement = statement
        self.bound: list[Value] = []  # The op's header defines these for its regions.
        self.finish: Callable[[], None] | None = None  # It runs once the regions are read.
        self.loose_dictionaries: list[Span] | None = None  # It is set for an op that has no `form`.
        self._uses: dict[int, Use] = {}

    def start_again(self) -> None:
        self.op.uses, self.op.successors, self.op.data, self.bound = [], (), None, []
        self.op.result_types = [None] * len(self.op.results)

    def add_use(self, span: Span) -> Use:
        value = self.resolver.resolve(span, quiet=self.op.is_broken)
        use = Use(self.op, value, span.start - self.op.unit.start, span.end - span.start)
        self.op.uses.append(use)
        return use

    def read_uses(self) -> None:
        form, op, find = self.form, self.op, self.resolver.earlier
        base = form.origin - op.unit.start
        for node in form.root.all("use"):
            start, end = form.starts[node.first], form.ends[node.first]
            values = find(form.source[form.origin + start : form.origin + end])
            value = values[0] if values else self.resolver.resolve(form.span(node))
            self._uses[node.first] = use = Use(op, value, base + start, end - start)
            op.uses.append(use)

    def use(self, node: Node, kind: Type | None = None, role: str = "") -> Use:
        use = self._uses[node.first]
        use.type, use.role = kind or use.type, role or use.role
        return use

    def indices(self, node: Node | None, role: str = "") -> list[Use]:
        return [self.use(part, INDEX, role) for part in node.all("use")] if node else []

    def bind(self, span: Span, kind: Type | None) -> Value:
        value = self.resolver.new_value(span)
        value.declared = kind
        self.bound.append(value)
        return value

    def type_at(self, span: Span) -> Type:
        try:
            return self.attributes.type(self.resolver.text[span.start : span.end])
        except BadAttribute as error:
            raise Invalid(span, error.message, error.code) from None

    def map_at(self, span: Span, rule: str = "MAP") -> AffineMap:
        try:
            return self.attributes.map(self.resolver.text[span.start : span.end], rule)
        except BadAttribute as error:
            raise Invalid(span, error.message, error.code) from None

    def check_at(self, span: Span) -> None:
        """Checks the attribute's value, dictionary or location at `span`."""
        text = self.resolver.text
        try:
            self.attributes.check(text[span.start : span.end])
        except BadAttribute as error:
            # The message then names the entry.
            if text[span.start] == "{" and error.code != "analysis-skipped":
                for value in dictionary_entries(text, span).values():
                    if value.start < value.end:
                        self.check_at(value)
            raise Invalid(span, error.message, error.code) from None

    def check_attributes(self) -> None:
        parts = self.form.root.parts
        if "DICT" in parts or "LOC" in parts:
            for node in (*parts.get("DICT", ()), *parts.get("LOC", ())):
                self.check_at(self.form.span(node))

    def types(self, node: Node | None) -> list[Type]:
        form, known = self.form, self.attributes.known_types
        parts = node.all("type") if node else ()
        return [known.get(form.text(part)) or self.type_at(form.span(part)) for part in parts]

    def signature(self, node: Node) -> Signature:
        inputs, outputs = (tuple(self.types(part)) for part in node.direct("inputs", "outputs"))
        return Signature(self.form.text(node), inputs, outputs)

    def mixed(self, node: Node) -> tuple[Expr, ...]:
        """Reads a list of integers and values."""
        return tuple(
            self.use(part, INDEX).value.expr
            if part.rule == "use"
            else constant(read_integer(self.form.text(part)))
            for part in node.direct("integer", "use")
        )

    def invalid(self, message: str) -> Invalid:
        return Invalid(self.op.name_span, message)

    def yields(self, *types: Type | None) -> None:
        """Sets the result types. An op may leave all of its results unnamed."""
        named = len(self.op.results)
        if named and named != len(types):
            raise self.invalid(
                f"this op has {counted(len(types), 'result')}, but the line names {named}"
            )
        self.op.result_types = types

    def match_types(self, uses: Sequence[Use], types: Sequence[Type]) -> None:
        if len(uses) != len(types):
            raise self.invalid(
                f"{counted(len(uses), 'operand')}, but {counted(len(types), 'type')}"
            )
        for use, kind in zip(uses, types):
            use.type = kind

    def memref(self, use: Use) -> MemRef:
        if not isinstance(use.type, MemRef):
            shown = use.type.text if use.type else "its type"
            raise Invalid(use.span, f"`{self.op.name}` needs a memref here, not `{shown}`")
        return use.type

    def apply(self, affine: AffineMap, operands: Sequence[Use]) -> tuple[Expr, ...]:
        if len(operands) != affine.dims + affine.symbols:
            raise self.invalid(
                f"the map takes {counted(affine.dims + affine.symbols, 'operand')}, "
                f"but gets {len(operands)}"
            )
        for position, use in enumerate(operands):
            use.role = "dim" if position < affine.dims else "symbol"
        return affine.apply(use.value.expr for use in operands)

    def read_successors(self, with_uses: bool) -> None:
        successors = []
        for node in self.form.root.all("successor"):
            label, uses = node.children[0], tuple(self.use(part) for part in node.all("use"))
            self.match_types(uses, self.types(node))
            offset = self.form.span(label).start - self.op.unit.start
            successors.append(Successor(self.form.text(label), offset, uses if with_uses else None))
        self.op.successors = successors

    def set_integer(self, start: int, kind: Type | None) -> None:
        """Gives a constant the meaning of the literal at `start`, if that is an integer."""
        if not isinstance(kind, Scalar) or kind.is_float:
            return
        element = scalar_at(self.resolver.text, self.attributes.definition_at(start), kind)
        if element and kind == INDEX:
            self.op.data = Computed((constant(element.signed),))
        elif element:
            self.op.data = IntegerConstant(element.bits if kind.bits == 1 else element.signed)

    def set_predicate(self, predicate: str) -> None:
        is_on_floats = self.op.name == "arith.cmpf"
        self.op.data = FloatComparison(predicate) if is_on_floats else IntegerComparison(predicate)

    def digits(self, indices: Sequence[Expr], basis: Sequence[Expr], rank: int) -> None:
        """Gives `linearize_index` and `delinearize_index` their meaning, over `rank` digits."""
        if len(basis) not in (rank, rank - 1):
            indices_text = "1 index" if rank == 1 else f"{rank} indices"
            raise self.invalid(f"a basis of {len(basis)} does not fit {indices_text}")
        if rank > _MAX_DIGITS:
            message = f"the basis is longer than the limit of {_MAX_DIGITS}"
            raise Invalid(self.op.name_span, message, "analysis-skipped")
        splits = self.op.name == "affine.delinearize_index"
        if splits and any(not size.terms and size.const <= 0 for size in basis):
            raise self.invalid("every size of the basis must be positive")
        inner = list(basis[len(basis) - rank + 1 :])
        weights = [reduce(mul, inner[k:], constant(1)) for k in range(rank)]
        exprs: list[Expr] = []
        if self.op.name == "affine.linearize_index":
            exprs.append(total(index * weight for index, weight in zip(indices, weights)))
        else:
            for k, weight in enumerate(weights):
                rest = divide("mod", indices[0], weights[k - 1]) if k else indices[0]
                exprs.append(divide("floordiv", rest, weight))
        self.op.data = Computed(tuple(exprs))
