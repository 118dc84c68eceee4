"""Finds the values of constants and of globals. `attributes.elements` decodes their text."""

import re
from math import prod

from affine_lsp.ir.affine import Expr, constant
from affine_lsp.ir.attributes.elements import (
    Element,
    Elements,
    dense_elements,
    is_elided_at,
    packed_elements,
    resource_name,
    scalar_at,
)
from affine_lsp.ir.attributes.resources import blobs_in
from affine_lsp.ir.memo import memoized
from affine_lsp.ir.op_table import Trait, has_trait
from affine_lsp.ir.ops import Computed, Declaration, Op, Scope, Value
from affine_lsp.ir.reading.generic_forms import value_span
from affine_lsp.ir.types import MemRef, Opaque, Scalar, Type, Vector
from affine_lsp.syntax.spans import Span
from affine_lsp.syntax.statements import Kind
from affine_lsp.syntax.tree import Unit

_tensor = re.compile(r"tensor<((?:\d{1,18}x)*)([a-z]\w*)>").fullmatch
_is_uninitialized = re.compile(r"(?:uninitialized|unit)\b").match


def index_constant(value: Value) -> int | None:
    op = value.op
    if op and has_trait(op, Trait.CONSTANT) and isinstance(op.data, Computed):
        return op.data.exprs[0].as_constant
    return None


def folded(expr: Expr) -> Expr:
    """Returns the expression with the values of constants filled in."""

    def number(atom: object) -> Expr | None:
        known = index_constant(atom) if isinstance(atom, Value) else None
        return None if known is None else constant(known)

    return expr.substitute(number)


@memoized
def _value_offset(op: Op) -> int | None:
    is_holder = op.name in ("arith.constant", "memref.global") and not op.is_broken
    form = op.scope.document.form_of(op) if is_holder else None
    span = value_span(form) if form else None
    return span.start - op.start if span and span.start < span.end else None


def _value_start(op: Op) -> int | None:
    """Returns where the value of a constant or a global is written, which may be in an alias."""
    offset = _value_offset(op)
    return None if offset is None else op.scope.attributes.definition_at(op.start + offset)


def has_initializer(definition: Op) -> bool:
    """Tells whether a global is given values, even if they cannot be decoded."""
    start = _value_start(definition)
    return start is not None and not _is_uninitialized(definition.scope.document.text, start)


def is_elided(op: Op) -> bool:
    """Tells whether the values were left out in printing. Two such ops with one text may differ."""
    start = _value_start(op)
    return start is not None and is_elided_at(op.scope.document.text, start)


def scalar_of(op: Op) -> Element | None:
    """Returns the value of a scalar `arith.constant`."""
    kind = op.result_types[0] if has_trait(op, Trait.CONSTANT) else None
    if not isinstance(kind, Scalar) or (start := _value_start(op)) is None:
        return None
    return scalar_at(op.scope.document.text, start, kind)


def _element_and_count(kind: Type | None, scope: Scope) -> tuple[Type | None, int | None]:
    if isinstance(kind, MemRef):
        return kind.element, kind.cells
    if isinstance(kind, Vector):
        return kind.element, prod(kind.shape)
    if isinstance(kind, Opaque) and (found := _tensor(kind.key)):
        return scope.attributes.type(found[2]), prod(map(int, found[1].split("x")[:-1]))
    return None, None


@memoized
def _blobs(section: Scope) -> dict[str, tuple[Unit, Span]]:
    """Returns each blob with its unit, and its place from the start of that."""
    section.memo.read(section)
    units = (unit for unit in section.body.units if unit.kind is Kind.METADATA)
    return {
        name: (unit, digits.shifted(-unit.start))
        for unit in units
        for name, digits in blobs_in(section.document.text, Span(unit.start, unit.end)).items()
    }


def elements_of(op: Op) -> Elements | None:
    """Returns the values of a vector or tensor constant, or those that a global starts with."""
    if (start := _value_start(op)) is None or op.opacity:
        return None
    kind = op.data.type if isinstance(op.data, Declaration) else op.result_types[0]
    element, count = _element_and_count(kind, op.scope)
    if not isinstance(element, Scalar) or count is None:
        return None
    text = op.scope.document.text
    if (name := resource_name(text, start)) is None:
        return dense_elements(text, start, element, count)
    if (blob := _blobs(op.scope.section).get(name)) is None:
        return None
    unit, digits = blob
    return packed_elements(text, digits.shifted(unit.start), element, count)
