"""Decides for a traced group whether every op in it can follow the new type."""

from collections.abc import Iterable
from dataclasses import replace

from affine_lsp.editing.era import era_of
from affine_lsp.ir.affine import Expr, constant, variable
from affine_lsp.ir.constants import folded
from affine_lsp.ir.op_table import Effect, Trait, effect_of, has_trait, is_function_like, is_known
from affine_lsp.ir.ops import (
    Allocation,
    Computed,
    Indexing,
    Op,
    Source,
    StridedView,
    Subscripted,
    Use,
    Value,
)
from affine_lsp.ir.scope import LazyBlock
from affine_lsp.ir.symbols import indirect_users, is_function, units_mentioning_symbol
from affine_lsp.ir.types import MemRef, Strided
from affine_lsp.ir.verifier.affine_rules import is_valid_dim
from affine_lsp.ir.verifier.problems import has_problems
from affine_lsp.polyhedral.budget import OutOfBudget
from affine_lsp.polyhedral.sets.expressions import Inexpressible
from affine_lsp.syntax.tree import Unit
from affine_lsp.transforms.normalization.accesses import is_affine_access, lacks_map
from affine_lsp.transforms.normalization.bindings import SymbolBindings, layout_of
from affine_lsp.transforms.normalization.downstream import (
    is_listed,
    is_subscripted,
    shares_types_inside,
)
from affine_lsp.transforms.normalization.group import Blocker, Group, Reason
from affine_lsp.transforms.normalization.initializers import can_rearrange
from affine_lsp.transforms.normalization.lanes import (
    VectorAccess,
    lanes_of,
    stray_lane,
)
from affine_lsp.transforms.normalization.shapes import (
    Defect,
    LayoutFault,
    is_linear,
    reshape,
    symbols_in,
)
from affine_lsp.transforms.normalization.slots import (
    CASTS,
    Side,
    Slot,
    handed_to,
    hidden_givers,
    is_external,
    passes_on,
)
from affine_lsp.transforms.normalization.tracing import changes_layout


def reference_of(use: Use) -> Subscripted | None:
    data = use.op.data
    references = data.references if isinstance(data, Indexing) else ()
    return next((reference for reference in references if reference.memref is use), None)


def axis_of(dim: Op) -> Expr:
    return dim.data.exprs[0] if isinstance(dim.data, Computed) else folded(dim.uses[-1].value.expr)


def _is_faulty(op: Op) -> bool:
    # A function's other problems lie in its body, and asking would tie the group to all of it.
    is_wrong = op.is_broken if is_function(op) else has_problems(op)
    return is_wrong or op.unit.body.recovered is not None


def _has_faulty_label(slot: Slot, kind: MemRef) -> bool:
    """Checks the slot's label, which at the top of a function is a unit of its own."""
    block = slot.op.body if slot.side is Side.INPUT and slot.op.regions else slot.block
    if not isinstance(block, LazyBlock) or block.unit is None:
        return False
    has_errors = bool(block.scope.lowered(block.unit).problems)
    return has_errors or slot.value is None or slot.value.type != kind


def _unread(document: Source, units: Iterable[Unit]) -> list[Op]:
    """Returns the ops of the units that were read only in part, and so may hide a use."""
    lowered = (document.scope(unit.body).lowered(unit) for unit in units if not unit.inner)
    return [each.op for each in lowered if each.op and each.problems]


def _ignores_cells(op: Op) -> bool:
    is_dealloc = effect_of(op) is Effect.FREE and has_trait(op, Trait.NORMALIZABLE)
    return is_dealloc or has_trait(op, Trait.INSPECTS)


def _is_at_top(op: Op) -> bool:
    return op.parent is None or is_function_like(op.parent)


def _reaches_affine_op(op: Op) -> bool:
    """Tells whether a dim or a symbol of an affine op is computed from the op's results."""
    pending, seen = [op], {op}
    while pending:
        for use in (use for result in pending.pop().results for use in result.uses):
            if use.role:
                return True
            if use.op not in seen and not isinstance(use.op.data, Indexing):
                seen.add(use.op)
                pending.append(use.op)
    return False


def judge(group: Group) -> None:
    """Fills in the fault or the reshapings, the blockers, and what the rewrite needs to know."""
    judged = _Judge(group)
    group.fault = judged.find_reshapings()
    if group.fault is None:
        for slot in group.kinds:
            judged.check_slot(slot)
        for use, slot in group.uses.items():
            judged.check_use(use, slot)
    group.blockers = sorted(
        dict.fromkeys(group.blockers), key=lambda b: (b.op.start, b.slot.op.start, b.slot.index)
    )


class _Judge:
    def __init__(self, group: Group) -> None:
        self.group = group
        self.bindings = SymbolBindings(group)
        self.are_allocated = all(isinstance(head.op.data, Allocation) for head in group.heads)

    def _block(
        self, op: Op, slot: Slot, reason: Reason, cells: tuple[tuple[int, ...], ...] = ()
    ) -> None:
        self.group.blockers.append(Blocker(op, slot, reason, cells))

    def find_reshapings(self) -> LayoutFault | None:
        group = self.group
        kinds = list(dict.fromkeys(group.kinds.values()))
        layout = layout_of(kinds[0])
        operands = [
            known if k >= layout.dims and known and not known.terms else variable(k)
            for k, known in enumerate(self.bindings.common)
        ]
        layout = replace(layout, results=layout.apply(operands))
        if symbols_in(layout) and not (self.are_allocated and self.bindings.stays_in_function):
            return LayoutFault(Defect.UNKNOWN_SYMBOL)
        for kind in kinds:
            outcome = reshape(kind.shape, layout)
            if isinstance(outcome, LayoutFault):
                return outcome
            group.reshapings[kind] = outcome
        return None

    def _check_unread(self, slot: Slot) -> None:
        """Looks for code that was not understood, since it may set the slot or use it."""
        op = slot.op
        for giver in hidden_givers(slot):
            self._block(giver, slot, Reason.ERROR if giver.is_broken else Reason.UNKNOWN_MAKER)
        if (value := slot.value) and value.local_uses is None:
            units = value.scope.units_mentioning(value.name)
            for other in _unread(op.scope.document, (u for u in units if u.start >= op.start)):
                self._block(other, slot, Reason.ERROR)

    def check_slot(self, slot: Slot) -> None:
        op, kind = slot.op, self.group.kinds[slot]
        self._check_unread(slot)
        if _is_faulty(op) or _has_faulty_label(slot, kind):
            self._block(op, slot, Reason.ERROR)
        elif op.opacity:
            self._block(op, slot, Reason.UNKNOWN_MAKER)
        elif slot.is_declared:
            self._check_declaration(slot, kind)
        elif op.name in CASTS:
            if changes_layout(op):
                self._block(op, slot, Reason.CAST_LAYOUT)
        elif isinstance(op.data, Allocation):
            self._bind_symbols(slot, slot, op)
        elif has_trait(op, Trait.FROM_BASE):
            assert isinstance(op.data, StridedView)
            is_static = None not in self.group.reshapings[kind].shape
            if not is_linear(layout_of(kind)):
                self._block(op, slot, Reason.RAW_ORDER)
            elif not is_static or (op.is_generic and len(op.uses) > 1):
                self._block(op, slot, Reason.DYNAMIC_VIEW)
        elif not passes_on(slot) and (not is_listed(op) or shares_types_inside(op)):
            self._block(op, slot, Reason.UNKNOWN_MAKER)

    def _check_declaration(self, slot: Slot, kind: MemRef) -> None:
        if slot.op.scope.document.settings.keep_public_signatures and is_external(slot.op):
            self._block(slot.op, slot, Reason.KEPT_SIGNATURE)
        units = units_mentioning_symbol(slot.op.scope.section, slot.op.symbol)
        for op in _unread(slot.op.scope.document, units):
            self._block(op, slot, Reason.ERROR)
        for op in indirect_users(slot.op):
            if not is_listed(op):
                self._block(op, slot, Reason.ERROR if op.is_broken else Reason.NAMES_SYMBOL)
        reshaping = self.group.reshapings[kind]
        if slot.side is Side.GLOBAL and not can_rearrange(slot.op, kind, reshaping):
            self._block(slot.op, slot, Reason.INITIALIZER)

    def check_use(self, use: Use, slot: Slot) -> None:
        op, kind = use.op, self.group.kinds[slot]
        if _is_faulty(op):
            self._block(op, slot, Reason.ERROR)
        elif op.opacity:
            self._block(op, slot, Reason.UNKNOWN_USER)
        elif use.type and use.type != kind:
            self._block(op, slot, Reason.SPELLED_OTHERWISE)
        elif reference := reference_of(use):
            if lacks_map(reference):
                self._block(op, slot, Reason.SUBSCRIPTED)
            elif self._bind_symbols(use, slot, op) and has_trait(op, Trait.MOVES_VECTOR):
                self._check_lanes(reference, slot)
        elif isinstance(op.data, Indexing):
            self._block(op, slot, Reason.STORED)
        elif has_trait(op, Trait.SIZE_OF_AXIS):
            self._check_dim(op, slot)
        elif op.name in CASTS:
            self._check_cast(op, slot)
        elif has_trait(op, Trait.FROM_BASE):
            if not is_linear(layout_of(kind)):
                self._block(op, slot, Reason.RAW_ORDER)
        elif not is_known(op.name) and is_subscripted(use):
            self._block(op, slot, Reason.SUBSCRIPTED)
        elif is_listed(op):
            if shares_types_inside(op):
                self._block(op, slot, Reason.UNKNOWN_USER)
        elif not _ignores_cells(op) and handed_to(use) is None:
            self._block(op, slot, Reason.UNKNOWN_USER)

    def _bind_symbols(self, place: Use | Slot, slot: Slot, op: Op) -> bool:
        layout = self.group.reshapings[self.group.kinds[slot]].layout
        symbols = [constant(0)] * layout.symbols
        for k in symbols_in(layout):
            known = self.bindings.at(slot, layout.dims + k, op)
            value = known.as_variable if known else None
            is_refused = isinstance(value, Value) and not is_valid_dim(value)
            if known is None or (is_refused and is_affine_access(op)):
                self._block(op, slot, Reason.SYMBOL_LOST)
                return False
            symbols[k] = known
        self.group.symbols[place] = tuple(symbols)
        return True

    def _check_lanes(self, reference: Subscripted, slot: Slot) -> None:
        op, kind = reference.memref.op, self.group.kinds[slot]
        lanes, reshaping = lanes_of(op, kind), self.group.reshapings[kind]
        if lanes is None or len(lanes) > min(len(reference.exprs), len(reshaping.extents)):
            self._block(op, slot, Reason.LANES_UNKNOWN)
            return
        symbols = self.group.symbols[reference.memref]
        access = VectorAccess(reference, kind, lanes, reshaping, symbols)
        try:
            if lanes and (cells := stray_lane(access)):
                self._block(op, slot, Reason.LANES_PART, cells)
        except (Inexpressible, OutOfBudget):
            self._block(op, slot, Reason.LANES_UNKNOWN)

    def _check_dim(self, op: Op, slot: Slot) -> None:
        axes = range(len(self.group.kinds[slot].shape or ()))
        axis = axis_of(op)
        if not axis.terms:
            axes = axes[axis.const : axis.const + 1] if axis.const >= 0 else range(0)
        sizes = [size for k in axes if (size := self.bindings.size(slot, k, op))]
        if not sizes or len(sizes) < len(axes):
            self._block(op, slot, Reason.SIZE_LOST)
            return
        # Only at the top of a function is a `select` among the sizes a valid symbol.
        if len(sizes) > 1 and not _is_at_top(op) and _reaches_affine_op(op):
            self._block(op, slot, Reason.AXIS_VARIES)
        self.group.sizes[op] = tuple(sizes)

    def _can_become_view(self, cast: Op, kind: MemRef) -> bool:
        """Tells whether a `reinterpret_cast` can stand in.

        On a view, that would only add another.
        """
        target, reshaping = next(iter(cast.result_types), None), self.group.reshapings[kind]
        return (
            cast.name == "memref.cast"
            and "memref" not in era_of(cast).bare_dialects
            and isinstance(target, MemRef)
            and target.shape is not None
            and isinstance(target.layout, Strided | None)
            and is_linear(reshaping.layout)
            and None not in reshaping.shape
            and kind.cells is not None
            and self.are_allocated
            # In a loop, the size of a cast is a valid symbol, and that of a view is not.
            and (_is_at_top(cast) or not _reaches_affine_op(cast))
        )

    def _check_cast(self, op: Op, slot: Slot) -> None:
        if changes_layout(op):
            if not self._can_become_view(op, self.group.kinds[slot]):
                self._block(op, slot, Reason.CAST_LAYOUT)
            return
        kinds = self.group.kinds[slot], self.group.kinds[Slot(op, Side.RESULT)]
        sizes = [
            variable(("size", axis)) if a is None and b is None else constant(a or b or 0)
            for axis, (a, b) in enumerate(zip(*(kind.shape or () for kind in kinds)))
        ]
        source, target = (self.group.reshapings[kind].extents_for(sizes) for kind in kinds)
        if source != target:
            self._block(op, slot, Reason.CAST_SHAPE)
