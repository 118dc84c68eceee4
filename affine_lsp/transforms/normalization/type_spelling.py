"""Finds where an op's text spells the type of an operand or a result, and spells it anew."""

import re
from functools import cached_property

from affine_lsp.editing.checking import EditRefused
from affine_lsp.ir.attributes.literals import BadAttribute
from affine_lsp.ir.attributes.reader import Attributes
from affine_lsp.ir.ops import Block, Indexing, Op, Use
from affine_lsp.ir.reading.builder import braces_of
from affine_lsp.ir.reading.generic_forms import attribute_spans
from affine_lsp.ir.symbols import signature_of
from affine_lsp.ir.types import MemRef, Shape, Type
from affine_lsp.syntax.forms import Form, Node, parse_fragment, parse_statement
from affine_lsp.syntax.lexemes import COMMENT
from affine_lsp.syntax.spans import ParseError, Span
from affine_lsp.syntax.statements import scan_statements
from affine_lsp.syntax.tokens import split_commas, tokenize
from affine_lsp.transforms.normalization.slots import Side, Slot

may_spell_layout = re.compile(r"memref\s*<[^<>]*[,<]|!").search
_MEMREF = re.compile(r"memref\s*<\s*(?:(?:\d+|\?)\s*x\s*)*(.*)>", re.DOTALL)
_TYPE_ALL_OPERANDS = frozenset(
    """func.call func.return affine.yield scf.yield scf.while memref.alloca_scope.return
    memref.cast memref.memory_space_cast memref.dealloc""".split()
)
_TYPE_FIRST_OPERAND = ("memref.dim", "memref.rank", "memref.reinterpret_cast")


def shape_text(shape: Shape) -> str:
    return "".join(f"{'?' if size is None else size}x" for size in shape)


def normalized_type(attributes: Attributes, spelling: str, shape: Shape) -> str:
    """Spells the new type. The element type and the memory space stay as they were written."""
    found = _MEMREF.fullmatch(re.sub(COMMENT, "", attributes.expand(spelling)))
    assert found
    element, layout, *rest = (
        found[1][a:b] for a, b in split_commas(found[1], Span(0, len(found[1])))
    )
    kept = rest[layout.startswith("offset") :]  # `offset: 0, strides: [1]` counts as two items.
    return f"memref<{shape_text(shape)}{', '.join([element, *kept])}>"


def _type_spans(form: Form, sides: list[list[Node]]) -> list[list[Span]]:
    return [[form.span(kind) for node in side for kind in node.all("type")] for side in sides]


def signature_spans(function_type: str) -> list[list[Span]]:
    """Returns the places of the inputs, and those of the outputs."""
    form = parse_fragment(function_type, "TYPE")
    signature = form.root.one("type").one("signature")
    return _type_spans(form, [signature.direct("inputs"), signature.direct("outputs")])


def _typed_operands(op: Op) -> list[Use]:
    """Returns the operands whose types the op spells, in order, before the types of its results."""
    if op.is_generic or op.name in _TYPE_ALL_OPERANDS:
        return op.uses
    if isinstance(op.data, Indexing):
        return [reference.memref for reference in op.data.references]
    if op.name in ("scf.condition", "cf.cond_br", "cf.br"):
        return op.uses[op.name != "cf.br" :]
    return op.uses[:1] if op.name in _TYPE_FIRST_OPERAND else []


class FunctionHeader:
    """It finds the parts of one op's text, in one version of the document."""

    def __init__(self, op: Op) -> None:
        self.op = op
        self.text = op.scope.document.text
        self._form = op.scope.document.form_of(op)

    @property
    def form(self) -> Form:
        assert self._form
        return self._form

    @cached_property
    def attributes(self) -> dict[str, Span]:
        return attribute_spans(self.form)

    @cached_property
    def types(self) -> list[Span]:
        if self._form:
            return [self.form.span(node) for node in self.form.root.all("type")]
        op = self.op
        regions = op.scope.document.statement_of(op).regions
        rest = Span(op.name_span.end, op.end)
        tokens = tokenize(self.text, rest, frozenset(), regions, braces_of(op.unit, op.span), True)
        return [Span(start, end) for kind, start, end in zip(*tokens) if kind == "TYPE"]

    @cached_property
    def _positions(self) -> dict[Use, int]:
        return {use: position for position, use in enumerate(_typed_operands(self.op))}

    def type_at(self, span: Span) -> Type | None:
        try:
            return self.op.scope.attributes.type(self.text[span.start : span.end])
        except BadAttribute:
            return None

    def spans_of(self, kind: MemRef) -> list[Span]:
        return [span for span in self.types if self.type_at(span) == kind]

    def of_operand(self, use: Use) -> list[Span]:
        position = self._positions.get(use)
        return [] if position is None else self.types[position : position + 1]

    def of_slot(self, slot: Slot) -> list[Span]:
        """Finds the slot's type: twice in a generic function, and never in a custom loop."""
        index = slot.index
        if slot.side is Side.RESULT:
            return self.types[len(self._positions) + index :][:1]
        if slot.side is Side.GLOBAL:
            return [self.attributes["type"]] if self.op.is_generic else self.types[:1]
        if slot.block:
            return self._of_label(slot.block)[index : index + 1]
        if self.signature_alias:
            spans = []
        else:
            spans = self._signature[slot.side is Side.OUTPUT][index : index + 1]
        if slot.side is Side.INPUT and self.op.regions:
            spans += self._of_label(self.op.body)[index : index + 1]
        return spans

    @property
    def _function_type(self) -> Span:
        return self.attributes.get("function_type") or self.attributes["type"]

    @cached_property
    def signature_alias(self) -> Span | None:
        """Returns the place of the alias that a generic function has for its type."""
        if not self.op.is_generic or signature_of(self.op) is None:
            return None
        return self._function_type if self.text[self._function_type.start] == "!" else None

    @cached_property
    def _signature(self) -> list[list[Span]]:
        if self.op.is_generic:
            start, end = self._function_type
            sides = signature_spans(self.text[start:end])
            return [[span.shifted(start) for span in side] for side in sides]
        root = self.form.root
        return _type_spans(self.form, [root.direct("argument"), root.direct("outputs")])

    def _of_label(self, block: Block) -> list[Span]:
        if not block.label or block.unit is None:
            return []
        unit = block.unit
        braces = braces_of(unit, Span(unit.start, unit.end))
        label = next(scan_statements(self.text, block.label_span.start, unit.end, braces))
        try:
            form = parse_statement(self.text, label, "LABEL", braces)
        except ParseError as error:
            raise EditRefused(f"{block.label} cannot be read: {error.message}") from None
        return [form.span(node) for node in form.root.all("type")]
