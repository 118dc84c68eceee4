"""Follows a memref to every slot that must have the same layout, across the module."""

from affine_lsp.ir.ops import Op, Use
from affine_lsp.ir.types import MemRef, Type
from affine_lsp.transforms.normalization.downstream import inferred_type, is_listed
from affine_lsp.transforms.normalization.group import Blocker, Group, GroupEdge, Reason
from affine_lsp.transforms.normalization.shapes import has_layout
from affine_lsp.transforms.normalization.slots import (
    CASTS,
    Side,
    Slot,
    copies_of,
    declaration_of,
    feeding,
    handed_to,
    slot_of,
    slots_in_header,
)


def type_of(slot: Slot) -> Type | None:
    return slot.type or (inferred_type(value) if (value := slot.value) else None)


def _may_have_type(slot: Slot, kind: MemRef) -> bool:
    known = type_of(slot)
    return known == kind if known else slot.side is Side.RESULT and is_listed(slot.op)


def changes_layout(cast: Op) -> bool:
    source, target = cast.uses[0].type, next(iter(cast.result_types), None)
    return not (has_layout(source) and has_layout(target) and source.layout == target.layout)


def trace(seed: Slot, kind: MemRef) -> Group:
    """Fills in the slots, their edges and uses, and the heads."""
    tracer = _Tracer()
    tracer.add(seed, kind)
    for slot in tracer.queue:
        tracer.visit(slot)
    slots = sorted(tracer.queue, key=_place)
    group = tracer.group
    group.kinds = {slot: group.kinds[slot] for slot in slots}
    for edges in group.edges.values():
        edges.sort(key=lambda edge: (edge.op.start, _place(edge.target)))
    # In a group that only feeds itself, by recursion, the first slot has to do.
    group.heads = dict.fromkeys([slot for slot in slots if slot not in tracer.fed] or slots[:1])
    return group


def _place(slot: Slot) -> tuple[int, int, int]:
    label = slot.block.label_span.start if slot.block and slot.block.label else slot.op.start
    return label, slot.side.value, slot.index


class _Tracer:
    def __init__(self) -> None:
        self.group = Group()
        self.queue: list[Slot] = []
        self.fed: set[Slot] = set()

    def add(self, slot: Slot, kind: MemRef) -> None:
        if slot not in self.group.kinds:
            self.group.kinds[slot] = kind
            self.group.edges[slot] = []
            self.queue.append(slot)

    def _edge(self, slot: Slot, edge: GroupEdge, is_flow: bool = True) -> None:
        kind, other = self.group.kinds[slot], edge.target.type
        if edge.op.name in CASTS and changes_layout(edge.op):
            return
        if edge.op.name in CASTS and has_layout(other) and other.layout == kind.layout:
            kind = other
        elif other is not None and other != kind:
            self.group.blockers.append(Blocker(edge.op, slot, Reason.ERROR))
            return
        self.add(edge.target, kind)
        self.group.edges[slot].append(edge)
        if is_flow:
            self.fed.add(edge.target if edge.is_forward else slot)

    def visit(self, slot: Slot) -> None:
        for use in feeding(slot):
            if source := slot_of(use.value):
                self._edge(slot, GroupEdge(source, use.op, False))
            else:
                self.group.blockers.append(Blocker(use.op, slot, Reason.ERROR))
        if declared := declaration_of(slot):
            self._edge(slot, GroupEdge(declared, slot.op, False))
        for copy in copies_of(slot):
            self._edge(slot, GroupEdge(copy, copy.op, True))
        if slot.side is Side.RESULT:
            self._tie(slot, slot.op)
        for use in value.uses if (value := slot.value) else ():
            self._follow(slot, use)

    def _follow(self, slot: Slot, use: Use) -> None:
        self.group.uses[use] = slot
        for target in handed_to(use) or ():
            self._edge(slot, GroupEdge(target, use.op, True))
        self._tie(slot, use.op)

    def _tie(self, slot: Slot, op: Op) -> None:
        """Ties all types that may be equal together, as a custom syntax hides which is whose."""
        if op.is_generic or op.is_broken or not is_listed(op):
            return
        for other in [*(slot_of(use.value) for use in op.uses), *slots_in_header(op)]:
            if other and other != slot and _may_have_type(other, self.group.kinds[slot]):
                self._edge(slot, GroupEdge(other, op, True), is_flow=False)
