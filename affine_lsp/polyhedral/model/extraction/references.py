"""Gives the buffers that some ops touch their positions, and each access its `Reference`."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from itertools import combinations

from affine_lsp.ir.affine import Expr
from affine_lsp.ir.memory import buffers as memory
from affine_lsp.ir.memory.access import Access, Doubt, physical_cells
from affine_lsp.ir.memory.access_index import is_confined
from affine_lsp.ir.memory.aliasing import NAMED, is_assumed_distinct, may_alias
from affine_lsp.ir.memory.domains import (
    is_invariant,
)
from affine_lsp.ir.memory.injectivity import has_own_cells
from affine_lsp.ir.op_table import Trait, has_trait
from affine_lsp.ir.ops import Allocation, Value
from affine_lsp.polyhedral.model.extraction.region import Surroundings
from affine_lsp.polyhedral.model.extraction.values import Values
from affine_lsp.polyhedral.scop import (
    BufferFacts,
    IterationDomain,
    Reference,
    Result,
)

Pairs = frozenset[tuple[int, int]]


def is_direct(access: Access) -> bool:
    """Tells whether the op names the buffer itself, and not a view of it."""
    memref, buffer = access.memref, access.buffer
    if memref is buffer.source:
        return memref is not None
    is_global = memref and buffer.origin is memory.Origin.GLOBAL and memref.type == buffer.type
    return bool(memref and is_global and memory.view_of(memref).cells is None)


def _is_own_scalar(access: Access) -> bool:
    """Tells whether the access is to a scalar on the stack of the one thread that runs it."""
    buffer = access.buffer
    if buffer.type is None or buffer.type.shape != () or access.memref is not buffer.value:
        return False
    allocation = buffer.value.op if buffer.value else None
    if allocation is None or not has_trait(allocation, Trait.ON_STACK):
        return False
    between = (op for op in access.op.ancestors() if not op.contains(allocation))
    is_shared = any(has_trait(op, Trait.CONCURRENT) for op in between)
    return not is_shared and is_confined(buffer, access.domain.frame)


class References:
    """Numbers the buffers that the roots touch, as the extraction meets them."""

    def __init__(self, values: Values, domains: Sequence[IterationDomain]) -> None:
        """`domains` are those of the nodes so far."""
        self._values, self._domains = values, domains
        self.buffers: dict[memory.Buffer | Value, int] = {}
        self._allocations: dict[int, int] = {}  # It gives the node that makes each buffer.
        self._addresses: dict[Hashable, int] = {}

    def _counters(self, node: int) -> tuple[Expr, ...]:
        return tuple(each.expr for each in self._domains[node].variables)

    def to_carried(self, argument: Value, node: int, writes: bool) -> tuple[Reference, int]:
        """Returns a reference to the scalar for one of the `iter_args`, and its init's node."""
        buffer = self.buffers.setdefault(argument, len(self.buffers))
        init = self._allocations.setdefault(buffer, node)
        return Reference(buffer, writes, self._counters(init)), init

    def of(self, access: Access, node: int) -> Reference:
        """Returns the reference for an access of the statement `node`.

        A buffer that is allocated in a loop is another in each iteration, so its cells start with
        the counters around the allocation.
        """
        buffer, value, values = access.buffer, access.buffer.value, self._values
        position = self.buffers.setdefault(buffer, len(self.buffers))
        cells = tuple(map(values.expr, physical_cells(access)))
        lanes = values.exprs(access.lanes)
        is_exact = access.doubt in (None, Doubt.ALIAS) and all(cells)
        root = values.root_of(value) if value else None
        is_local = buffer.origin is memory.Origin.LOCAL
        is_chosen_inside = value and root and not is_local and not is_invariant(value, root)
        if len(lanes) < len(access.lanes) or is_chosen_inside:
            cells, lanes, is_exact = (None,) * len(cells), (), False
        if value and root and is_local:
            source = values.operands.get(value)
            self._allocations[position] = source.node if isinstance(source, Result) else node
            cells = (*self._counters(self._allocations[position]), *cells)
        is_movable = is_exact and not root and self._can_be_redirected(access)
        address = None
        if access.is_transfer and not is_exact:
            spelled = access.memref, access.subscripts, access.lanes
            address = self._addresses.setdefault(spelled, len(self._addresses))
        return Reference(
            position,
            access.writes,
            cells,
            lanes,
            is_exact,
            is_named=access.memref is not None,
            can_be_redirected=is_movable,
            address=address,
            is_own_scalar=_is_own_scalar(access),
        )

    def _can_be_redirected(self, access: Access) -> bool:
        """Tells whether the op's text can be rewritten to use another buffer."""
        op, kind = access.op, access.buffer.type
        if not access.is_transfer or access.doubt or not has_trait(op, Trait.AFFINE_ACCESS):
            return False
        if kind is None or access.memref is None or not has_own_cells(kind):
            return False
        if op.is_generic and "map" not in op.scope.document.text[op.start : op.end]:
            return False
        return is_direct(access) or (
            not access.lanes and access.moved_type == kind.element and self._can_name_cells(access)
        )

    def _can_name_cells(self, access: Access) -> bool:
        """Tells whether new subscripts can be written from the cells of an access to a view."""
        atoms = (atom for cell in access.cells or () if cell for atom in cell.variables())
        names = (self._values.name_of(atom) for atom in atoms if atom in self._values.parameters)
        return all(name and name.member is None for name in names)

    def facts(self, buffer: memory.Buffer | Value, known: Surroundings) -> BufferFacts:
        """Returns what the scop has to know of one buffer."""
        allocation = self._allocations.get(self.buffers[buffer])
        if isinstance(buffer, Value):
            return BufferFacts((), None, allocation, is_live=False, has_contents=False)
        kind, value = buffer.type, buffer.value
        op = value.op if value else None
        return BufferFacts(
            kind.shape if kind else None,
            kind.element.bytes if kind else None,
            allocation,
            is_live=buffer not in known.dead,
            has_contents=allocation is None and buffer not in known.fresh,
            has_named_sizes=isinstance(op and op.data, Allocation),
        )

    def overlaps(self) -> tuple[Pairs, Pairs]:
        """Returns the buffers that may alias, both ways round, and those assumed not to."""
        real = [(k, b) for b, k in self.buffers.items() if isinstance(b, memory.Buffer)]
        # A local buffer is then apart from all others.
        if all(buffer.origin in NAMED for _, buffer in real):
            real = [each for each in real if each[1].origin is not memory.Origin.LOCAL]
        pairs = list(combinations(real, 2))
        aliases = {(i, j) for (i, a), (j, b) in pairs if may_alias(a, b)}
        assumed = frozenset((i, j) for (i, a), (j, b) in pairs if is_assumed_distinct(a, b))
        return frozenset(aliases | {(j, i) for i, j in aliases}), assumed
