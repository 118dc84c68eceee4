"""Gives the judged group of a slot, and the groups that a unit has something to say about."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property

from affine_lsp.ir.document import Document
from affine_lsp.ir.memo import memoized
from affine_lsp.ir.op_table import (
    VIEWS,
    Effect,
    Trait,
    effect_of,
    has_trait,
    is_function_like,
    is_known,
)
from affine_lsp.ir.ops import Allocation, Op
from affine_lsp.ir.symbols import is_function, references_in, resolve_symbol
from affine_lsp.ir.types import Strided
from affine_lsp.syntax.tree import Body
from affine_lsp.transforms.normalization.bindings import layout_of
from affine_lsp.transforms.normalization.downstream import is_listed
from affine_lsp.transforms.normalization.group import Blocker, Group, Reason, Route
from affine_lsp.transforms.normalization.judging import judge, reference_of
from affine_lsp.transforms.normalization.shapes import Defect, has_layout
from affine_lsp.transforms.normalization.slots import (
    Side,
    Slot,
    is_interface,
    slot_of,
    slots_in_header,
)
from affine_lsp.transforms.normalization.tracing import trace, type_of
from affine_lsp.transforms.normalization.type_spelling import may_spell_layout


@dataclass(frozen=True, eq=False)
class LayoutVerdict:
    """It holds a group, and remembers what is asked of it for each of its buffers and blockers."""

    group: Group

    @cached_property
    def is_worth_reporting(self) -> bool:
        """It is False where the layout only describes a view, and nobody meant to normalize it."""
        group = self.group
        if group.is_normalizable:
            return True
        if any(
            blocker.reason in (Reason.ERROR, Reason.KEPT_SIGNATURE) for blocker in group.blockers
        ):
            return False
        if any(isinstance(h.op.data, Allocation) or h.side is Side.GLOBAL for h in group.heads):
            return True
        if group.fault and group.fault.defect is Defect.UNKNOWN_SYMBOL:
            return False
        return not any(map(self._is_view, group.heads))

    def _is_view(self, head: Slot) -> bool:
        op = head.op
        if head.is_declared:
            return False
        if op.name in VIEWS or is_known(op.name) or is_function_like(op) or head.block:
            return True
        is_strided = isinstance(self.group.kinds[head].layout, Strided)
        return is_strided and not is_listed(op)

    @cached_property
    def blockers_by_op(self) -> dict[Op, list[Blocker]]:
        found: dict[Op, list[Blocker]] = {}
        for blocker in self.group.blockers:
            found.setdefault(blocker.op, []).append(blocker)
        return found

    @cached_property
    def _alike(self) -> dict[tuple[str, Reason], dict[Op, Blocker]]:
        found: dict[tuple[str, Reason], dict[Op, Blocker]] = {}
        for blocker in self.group.blockers:
            found.setdefault(blocker.kind, {}).setdefault(blocker.op, blocker)
        return found

    def ops_like(self, blocker: Blocker) -> Collection[Op]:
        """Returns the ops of that name that are in the way for the same cause, in their order."""
        return self._alike[blocker.kind].keys()

    @cached_property
    def first_blockers(self) -> list[Blocker]:
        return [next(iter(blockers.values())) for blockers in self._alike.values()]

    @cached_property
    def blocker_at(self) -> dict[Slot, Blocker]:
        return {blocker.slot: blocker for blocker in reversed(self.group.blockers)}

    @cached_property
    def to_blocker(self) -> dict[Slot, Route]:
        return self.group.routes_to([blocker.slot for blocker in self.group.blockers])

    @cached_property
    def _to_head(self) -> dict[Slot, Route]:
        return self.group.routes_to(list(self.group.heads))

    def head_near(self, slot: Slot) -> Slot:
        return self._to_head[slot].end if slot in self._to_head else slot

    @cached_property
    def has_dma(self) -> bool:
        return any(effect_of(use.op) is Effect.DMA for use in self.group.uses)

    @cached_property
    def interfaces(self) -> list[Op]:
        """These are the functions and globals that change, and that code outside the file sees."""
        symbols = dict.fromkeys(slot.op for slot in self.group.kinds if slot.is_declared)
        return list(filter(is_interface, symbols))


@memoized
def _judged(slot: Slot) -> LayoutVerdict | None:
    kind = type_of(slot)
    if not has_layout(kind):
        return None
    group = trace(slot, kind)
    judge(group)
    return LayoutVerdict(group)


def verdict_of(slot: Slot) -> LayoutVerdict | None:
    """Returns None if the slot has no layout. A group is traced once, whichever slot asks."""
    is_new = not slot.memo.knows(_judged, slot)
    verdict = _judged(slot)
    if verdict and is_new:
        slot.memo.share(_judged, slot, verdict.group.kinds)
    return verdict


@dataclass(frozen=True)
class Report:
    heads: list[tuple[Slot, LayoutVerdict]]
    blockers: dict[Op, list[tuple[Blocker, LayoutVerdict]]]


def slots_defined_by(op: Op) -> list[Slot]:
    slots = slots_in_header(op)
    if op.regions and not op.unit.inner and not is_function(op):
        slots += filter(None, (slot_of(v) for block in op.blocks() for v in block.arguments))
    return slots


def _slots_at_risk_from(op: Op) -> Iterator[Slot | None]:
    """Leaves out plain accesses and calls, so that they do not depend on the other users."""
    is_plain = effect_of(op) in (Effect.CALL, Effect.FREE) and has_trait(op, Trait.NORMALIZABLE)
    for use in () if is_plain else op.uses:
        if has_layout(use.type):
            is_plain = not has_trait(op, Trait.MOVES_VECTOR) and not layout_of(use.type).symbols
            if not (is_plain and reference_of(use)):
                yield slot_of(use.value)
        elif use.type is None and not use.role:
            yield slot_of(use.value)
    for name in references_in(op):
        if target := resolve_symbol(name, op):
            yield from slots_in_header(target)


@memoized
def report_on(top: Op) -> Report:
    """Returns the heads and the blockers in a unit, or in the header of a function."""
    report = Report([], {})
    text, inner = top.scope.document.text, top.unit.inner
    spells_layout = bool(inner or may_spell_layout(text, *top.span))
    for op in [top] if inner else top.walk():
        slots = slots_defined_by(op) if spells_layout else []
        defined = [(slot, verdict) for slot in slots if (verdict := _if_layout(slot))]
        report.heads.extend((s, verdict) for s, verdict in defined if s in verdict.group.heads)
        if spells_layout or not is_known(op.name) or op.data is None:
            used = (_if_layout(slot) for slot in _slots_at_risk_from(op) if slot)
            for verdict in dict.fromkeys([*filter(None, used), *(v for _, v in defined)]):
                for blocker in verdict.blockers_by_op.get(op, ()):
                    report.blockers.setdefault(op, []).append((blocker, verdict))
    return report


def _if_layout(slot: Slot) -> LayoutVerdict | None:
    return verdict_of(slot) if has_layout(type_of(slot)) else None


def verdicts_in(document: Document, section: Body) -> list[LayoutVerdict]:
    """Returns every group of a section, once."""
    found: dict[LayoutVerdict, None] = {}
    if may_spell_layout(document.text, section.start, section.end):
        for unit in (unit for body in section.walk() for unit in body.units):
            if may_spell_layout(document.text, unit.start, unit.end) and (top := document.op(unit)):
                found |= dict.fromkeys(verdict for _, verdict in report_on(top).heads)
    return list(found)
