"""Stores and buffers that nothing reads."""

from dataclasses import dataclass
from itertools import islice

from affine_lsp.ir.memo import memoized
from affine_lsp.ir.memory.access_index import access_index_near, is_confined
from affine_lsp.ir.memory.accesses import Access
from affine_lsp.ir.memory.buffers import Origin
from affine_lsp.ir.memory.escapes import alias_set_of
from affine_lsp.ir.op_table import VIEWS, Effect, effect_of
from affine_lsp.ir.ops import Op, Use
from affine_lsp.ir.verifier.problems import has_problems
from affine_lsp.polyhedral.budget import budget
from affine_lsp.polyhedral.dataflow import MAX_FOLLOWED, Liveness
from affine_lsp.transforms.forwarding.loads import access_of, moves_same_cells


@dataclass(frozen=True, slots=True)
class DeadStore:
    store: Access
    overwritten_by: tuple[Access, ...]
    is_overwritten: bool  # every time; or else some of its values just end with the buffer


@dataclass(frozen=True, slots=True)
class DeadMemref:
    allocation: Op
    users: tuple[Op, ...]


def _repeated_at_once(store: Access) -> Access | None:
    """A store to the same cells later in the block, before any read. They need not be affine."""
    block = store.op.block
    end = block.parent.end if block.parent else len(store.op.scope.document.text)
    following = access_index_near(store, store.op.start, end).between(store, store.op.end, end)
    for access in islice(following, MAX_FOLLOWED):
        if not access.writes:
            return None
        if access.op.block is block and moves_same_cells(access, store):
            return access
    return None


def dead_store(op: Op) -> DeadStore | None:
    store = access_of(op)
    if store is None or not store.writes:
        return None
    with budget():
        if repeat := _repeated_at_once(store):
            return DeadStore(store, (repeat,), True)
        fate = Liveness(store)
        if fate.is_overwritten or next(fate.readers(), None):  # the first: it never runs
            return None
        if not fate.is_overwritten and not is_confined(store.buffer, store.domain.frame):
            return None
        others = (link.second.access for link in fate.overwrites if link.second.access is not store)
        return DeadStore(store, tuple(others), fate.is_overwritten)


def _only_fills(use: Use) -> bool:
    op, effect = use.op, effect_of(use.op)
    if effect in (Effect.STORE, Effect.COPY):
        return use is op.uses[1]
    return effect in (Effect.FREE, Effect.HINT) or (op.name in VIEWS and len(op.results) == 1)


@memoized
def dead_memref(op: Op) -> DeadMemref | None:
    if effect_of(op) is not Effect.ALLOCATE or len(op.results) != 1:
        return None
    family = alias_set_of(op.results[0])
    if family.captured_by or not all(map(_only_fills, family.uses)):
        return None
    users = tuple(dict.fromkeys(use.op for use in family.uses))
    return None if any(map(has_problems, users)) else DeadMemref(op, users)


def is_in_dead_memref(op: Op) -> bool:
    store = access_of(op)
    value = store.buffer.value if store and store.buffer.origin is Origin.LOCAL else None
    allocation = value.op if value else None
    return allocation is not None and dead_memref(allocation) is not None
