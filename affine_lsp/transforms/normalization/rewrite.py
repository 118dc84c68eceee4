"""Turns groups that were judged normalizable into one edit."""

from collections.abc import Iterable, Sequence
from functools import cache

from affine_lsp.editing.builder import EditBuilder
from affine_lsp.editing.checking import EditRefused
from affine_lsp.editing.new_ops import index_op
from affine_lsp.editing.unused_aliases import alias_removals
from affine_lsp.ir.affine import constant
from affine_lsp.ir.document import Document
from affine_lsp.ir.op_table import Trait, has_trait
from affine_lsp.ir.ops import Allocation, Op, Use
from affine_lsp.ir.types import MemRef
from affine_lsp.syntax.lexemes import without_comments
from affine_lsp.syntax.spans import Span, Splice
from affine_lsp.syntax.tree import Body
from affine_lsp.transforms.normalization.accesses import rewrite_access
from affine_lsp.transforms.normalization.downstream import is_listed
from affine_lsp.transforms.normalization.group import Group
from affine_lsp.transforms.normalization.initializers import initializer_of, rearranged
from affine_lsp.transforms.normalization.judging import reference_of
from affine_lsp.transforms.normalization.sizes import (
    redefine,
    remove_if_known,
    rewrite_allocation,
    rewrite_dim,
)
from affine_lsp.transforms.normalization.slots import CASTS, Side, Slot
from affine_lsp.transforms.normalization.tracing import changes_layout
from affine_lsp.transforms.normalization.type_spelling import (
    FunctionHeader,
    normalized_type,
    signature_spans,
)
from affine_lsp.transforms.normalization.views import rewrite_as_view, rewrite_strided_view


def normalizing(document: Document, groups: Iterable[Group]) -> list[Splice]:
    by_section: dict[Body, list[Group]] = {}
    for group in groups:
        assert group.is_normalizable
        by_section.setdefault(next(iter(group.heads)).op.scope.section.body, []).append(group)
    splices: list[Splice] = []
    for section, members in by_section.items():
        inside = _rewrite(EditBuilder(), members)
        splices += inside + alias_removals(section, inside)
    return splices


def _rewrite(builder: EditBuilder, groups: Sequence[Group]) -> list[Splice]:
    # First, because whatever is written later has to use the new names.
    dims = sorted(
        (item for g in groups for item in g.sizes.items()), key=lambda item: item[0].start
    )
    removed = {op for op, sizes in dims if remove_if_known(builder, op, sizes)}
    places: list[tuple[Slot | Use, Group]] = [(slot, g) for g in groups for slot in g.kinds]
    places += [(use, group) for group in groups for use in group.uses]
    header_of = cache(FunctionHeader)  # A function or a call may have thousands of places.
    for place, group in sorted(places, key=lambda item: item[0].op.start):
        if isinstance(place, Slot):
            _rewrite_slot(builder, header_of(place.op), place, group)
        elif place.op not in removed:
            _rewrite_use(builder, header_of(place.op), place, group)
    return builder.build()


def _hides_positions(op: Op) -> bool:
    return not op.is_generic and is_listed(op)


def _retype(
    builder: EditBuilder, header: FunctionHeader, spans: Iterable[Span], kind: MemRef, group: Group
) -> None:
    op = header.op
    for span in spans:
        if header.type_at(span) != kind:
            raise EditRefused(f"cannot tell where {op.spelling} spells {kind.text}")
        spelling = op.scope.document.text[span.start : span.end]
        shape = group.reshapings[kind].shape
        builder.replace(op, span, normalized_type(op.scope.attributes, spelling, shape))


def _rewrite_slot(builder: EditBuilder, header: FunctionHeader, slot: Slot, group: Group) -> None:
    op, kind = slot.op, group.kinds[slot]
    reshaping = group.reshapings[kind]
    is_hidden = _hides_positions(op) and slot.side is Side.RESULT
    _retype(
        builder, header, header.spans_of(kind) if is_hidden else header.of_slot(slot), kind, group
    )
    if slot.is_declared and header.signature_alias:
        _write_out_signature(builder, slot, header.signature_alias, group)
    elif isinstance(op.data, Allocation):
        rewrite_allocation(builder, slot, kind, reshaping, group.symbols[slot])
    elif has_trait(op, Trait.FROM_BASE):
        rewrite_strided_view(builder, op, reshaping)
    elif slot.side is Side.GLOBAL and (initializer := initializer_of(header)):
        builder.replace(op, initializer[0], rearranged(op, initializer[1], kind, reshaping))


def _write_out_signature(builder: EditBuilder, slot: Slot, alias: Span, group: Group) -> None:
    """Puts the new type in the alias's place, since other functions may share the alias."""
    attributes = slot.op.scope.attributes
    old = without_comments(attributes.expand(builder.text_of(slot.op.scope.document.text, alias)))
    start, end = signature_spans(old)[slot.side is Side.OUTPUT][slot.index]
    new = normalized_type(attributes, old[start:end], group.reshapings[group.kinds[slot]].shape)
    builder.override(Splice(*alias, old[:start] + new + old[end:]), alias)


def _rewrite_use(builder: EditBuilder, header: FunctionHeader, use: Use, group: Group) -> None:
    op, kind = use.op, group.kinds[group.uses[use]]
    reshaping = group.reshapings[kind]
    if has_trait(op, Trait.INSPECTS) and not has_trait(op, Trait.SIZE_OF_AXIS):
        redefine(builder, op, index_op(builder, op, constant(reshaping.layout.dims)))
        return
    if has_trait(op, Trait.SIZE_OF_AXIS) and not rewrite_dim(
        builder, op, kind, reshaping, group.sizes[op]
    ):
        return
    if op.name in CASTS and changes_layout(op):
        rewrite_as_view(builder, op, kind, reshaping)
        if op.is_generic:
            return
    spans = header.spans_of(kind) if _hides_positions(op) else header.of_operand(use)
    _retype(builder, header, spans, kind, group)
    if reference := reference_of(use):
        rewrite_access(builder, reference, reshaping, group.symbols[use])
