"""Turns groups that were judged normalizable into one edit."""

from collections.abc import Iterable, Sequence

from affine_lsp.editing.checking import EditRefused
from affine_lsp.ir.affine import constant
from affine_lsp.ir.document import Document
from affine_lsp.ir.ops import Allocation, Op, Use
from affine_lsp.ir.types import MemRef
from affine_lsp.syntax.lexemes import without_comments
from affine_lsp.syntax.spans import Span, Splice
from affine_lsp.syntax.tree import Body
from affine_lsp.transforms.normalization.accesses import rewrite_access
from affine_lsp.transforms.normalization.aliases import alias_removals
from affine_lsp.transforms.normalization.downstream import is_listed
from affine_lsp.transforms.normalization.draft import Draft
from affine_lsp.transforms.normalization.group import Group
from affine_lsp.transforms.normalization.initializers import initializer_of, rearranged
from affine_lsp.transforms.normalization.judging import reference_of
from affine_lsp.transforms.normalization.sizes import (
    redefine,
    remove_if_known,
    rewrite_allocation,
    rewrite_dim,
)
from affine_lsp.transforms.normalization.slots import Side, Slot
from affine_lsp.transforms.normalization.spelling import normalized_type, signature_spans
from affine_lsp.transforms.normalization.tracing import changes_layout
from affine_lsp.transforms.normalization.views import rewrite_as_view, rewrite_window


def normalizing(document: Document, groups: Iterable[Group]) -> list[Splice]:
    by_section: dict[Body, list[Group]] = {}
    for group in groups:
        assert group.is_normalizable
        by_section.setdefault(next(iter(group.heads)).op.scope.section.body, []).append(group)
    splices: list[Splice] = []
    for section, members in by_section.items():
        inside = _rewrite(Draft(document), members)
        splices += inside + alias_removals(section, inside)
    return splices


def _rewrite(draft: Draft, groups: Sequence[Group]) -> list[Splice]:
    # First, because whatever is written later has to use the new names.
    dims = (item for group in groups for item in group.sizes.items())
    removed = {op for op, sizes in dims if remove_if_known(draft, op, sizes)}
    places: list[tuple[Slot | Use, Group]] = [(slot, g) for g in groups for slot in g.kinds]
    places += [(use, group) for group in groups for use in group.uses]
    for place, group in sorted(places, key=lambda item: item[0].op.start):
        if isinstance(place, Slot):
            _rewrite_slot(draft, place, group)
        elif place.op not in removed:
            _rewrite_use(draft, place, group)
    return draft.finish()


def _hides_positions(op: Op) -> bool:
    return not op.is_generic and is_listed(op)


def _retype(draft: Draft, op: Op, spans: Iterable[Span], kind: MemRef, group: Group) -> None:
    for span in spans:
        if draft.header(op).type_at(span) != kind:
            raise EditRefused(f"cannot tell where {op.spelling} spells {kind.text}")
        spelling = draft.text[span.start : span.end]
        shape = group.reshapings[kind].shape
        draft.replace(op, span, normalized_type(op.scope.attributes, spelling, shape))


def _rewrite_slot(draft: Draft, slot: Slot, group: Group) -> None:
    op, kind = slot.op, group.kinds[slot]
    header, reshaping = draft.header(op), group.reshapings[kind]
    is_hidden = _hides_positions(op) and slot.side is Side.RESULT
    _retype(draft, op, header.spans_of(kind) if is_hidden else header.of_slot(slot), kind, group)
    if slot.is_declared and header.signature_alias:
        _write_out_signature(draft, slot, header.signature_alias, group)
    elif isinstance(op.data, Allocation):
        rewrite_allocation(draft, slot, kind, reshaping, group.symbols[slot])
    elif op.name == "memref.reinterpret_cast":
        rewrite_window(draft, op, reshaping)
    elif slot.side is Side.GLOBAL and (initializer := initializer_of(header)):
        draft.replace(op, initializer[0], rearranged(initializer[1], kind, reshaping))


def _write_out_signature(draft: Draft, slot: Slot, alias: Span, group: Group) -> None:
    """Other functions may share the alias, so the new type takes its place."""
    attributes = slot.op.scope.attributes
    old = without_comments(attributes.expand(draft.current(alias)))
    start, end = signature_spans(old)[slot.side is Side.OUTPUT][slot.index]
    new = normalized_type(attributes, old[start:end], group.reshapings[group.kinds[slot]].shape)
    draft.replace(slot.op, alias, old[:start] + new + old[end:])


def _rewrite_use(draft: Draft, use: Use, group: Group) -> None:
    op, kind = use.op, group.kinds[group.uses[use]]
    header, reshaping = draft.header(op), group.reshapings[kind]
    if op.name == "memref.rank":
        redefine(draft, op, draft.computation(op, constant(reshaping.layout.dims)))
        return
    if op.name == "memref.dim" and not rewrite_dim(draft, op, kind, reshaping, group.sizes[op]):
        return
    if op.name == "memref.cast" and changes_layout(op):
        rewrite_as_view(draft, op, kind, reshaping)
        if op.is_generic:
            return
    spans = header.spans_of(kind) if _hides_positions(op) else header.of_operand(use)
    _retype(draft, op, spans, kind, group)
    if reference := reference_of(use):
        rewrite_access(draft, reference, reshaping, group.symbols[use])
