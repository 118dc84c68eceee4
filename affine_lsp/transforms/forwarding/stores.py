"""Stores and buffers that nothing reads."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from affine_lsp.ir.memo import memoized
from affine_lsp.ir.memory.access import Access
from affine_lsp.ir.memory.access_index import access_index_near, is_confined
from affine_lsp.ir.memory.accesses import accesses_in
from affine_lsp.ir.memory.assumptions import NO_ASSUMPTIONS, Assumptions
from affine_lsp.ir.memory.boxes import is_plainly_last, plain_reader
from affine_lsp.ir.memory.buffers import Origin
from affine_lsp.ir.memory.domains import domain_of
from affine_lsp.ir.memory.escapes import alias_set_of
from affine_lsp.ir.op_table import Effect, Trait, effect_of, has_trait
from affine_lsp.ir.ops import Op, Outputs, Use
from affine_lsp.ir.verifier.problems import has_problems
from affine_lsp.polyhedral.budget import ANALYSIS, budget
from affine_lsp.polyhedral.function.branches import writes_of_all_arms
from affine_lsp.polyhedral.function.flows import MAX_FOLLOWED, Liveness
from affine_lsp.polyhedral.model.op_relations import relation_of
from affine_lsp.polyhedral.relations.dataflow import Dataflow
from affine_lsp.syntax.spans import Span
from affine_lsp.transforms.forwarding.assumed import assumed_in
from affine_lsp.transforms.forwarding.loads import moves_same_cells

_MAX_AHEAD = 8  # A first read is sought among so many accesses.


@dataclass(frozen=True, slots=True)
class DeadStore:
    store: Access
    overwritten_by: tuple[Access, ...]
    is_overwritten: bool  # If not, some of its values just end with the buffer.
    assumptions: Assumptions


@dataclass(frozen=True, slots=True)
class DeadMemref:
    allocation: Op
    users: tuple[Op, ...]
    assumptions: Assumptions = NO_ASSUMPTIONS


def _repeated_at_once(store: Access) -> Access | None:
    """Finds a later store in the block to the same cells, affine or not, before any read."""
    block = store.op.block
    end = block.parent.end if block.parent else len(store.op.scope.document.text)
    following = access_index_near(store, store.op.start, end).between(store, store.op.end, end)
    for access in islice(following, MAX_FOLLOWED):
        if not access.writes:
            return None
        if access.op.block is block and moves_same_cells(access, store):
            return access
    return None


def _reaches_next_read(store: Access) -> bool:
    """Tells whether the nest's next read may see the store, in one iteration around both.

    Only the code from one to the other counts for that, so hundreds of steps in one time loop do
    not each have to be compared with all the others.
    """
    nest = store.op.ancestor_in(store.domain.frame) or store.op
    index = access_index_near(store, *nest.span)
    following = islice(index.between(store, store.op.end, nest.end), _MAX_AHEAD)
    read = next((access for access in following if not access.writes), None)
    if read is None:
        return False
    first = next(op for op in (store.op, *store.op.ancestors()) if read.op.ancestor_in(op.block))
    last = read.op.ancestor_in(first.block) or read.op
    writes = [relation_of(a) for a in index.between(store, first.start, last.end) if a.writes]
    writes += writes_of_all_arms(writes)
    flow = Dataflow(outer=len(domain_of(first).levels))
    return flow.reaching(relation_of(store), relation_of(read), writes) is not None


def _assumed_until(store: Access, overwrites: Sequence[Access]) -> Assumptions:
    """Returns what keeps reads off the store's cells, up to the nests that overwrite them."""
    frame = store.domain.frame
    nests = [access.op.ancestor_in(frame) or access.op for access in (store, *overwrites)]
    span = Span(nests[0].start, max(nest.end for nest in nests))
    return assumed_in(store, frame, span, writes=False)


def _write_of(op: Op) -> Access | None:
    """Returns the op's write, or None if an odd type leaves its cells unknown."""
    writes = (access for access in accesses_in(op) if access.writes)
    return next((w for w in writes if w.is_transfer or effect_of(op) is Effect.COPY), None)


def dead_store(op: Op) -> DeadStore | None:
    """Tells why a store or a copy is dead, if it is."""
    store = _write_of(op)
    if store is None:
        return None
    if not store.is_transfer and op.uses[0].value is op.uses[1].value:
        return DeadStore(store, (), True, NO_ASSUMPTIONS)
    with budget(ANALYSIS.at_depth(len(store.domain.levels))):
        if store.is_transfer and (repeat := _repeated_at_once(store)):
            between = Span(op.end, repeat.op.start)
            assumptions = assumed_in(store, store.domain.frame, between, writes=False)
            return DeadStore(store, (repeat,), True, assumptions)
        if plain_reader(store) or _reaches_next_read(store):
            return None
        if is_plainly_last(store) and not is_confined(store.buffer, store.domain.frame):
            return None
        liveness = Liveness(store)
        never_runs = liveness.is_overwritten
        if never_runs or next(liveness.readers(), None):
            return None
        if not liveness.is_overwritten and not is_confined(store.buffer, store.domain.frame):
            return None
        later = (overwrite.second.access for overwrite in liveness.overwrites)
        others = tuple(access for access in later if access is not store)
        return DeadStore(store, others, liveness.is_overwritten, _assumed_until(store, others))


def _only_fills(use: Use) -> bool:
    op, effect = use.op, effect_of(use.op)
    if effect in (Effect.STORE, Effect.COPY):
        return use is op.uses[1]
    if op.name == "linalg.fill" and op.data == Outputs(1) and not op.results:
        return len(op.uses) == 2 and use is op.uses[1]
    is_view = has_trait(op, Trait.VIEW) and len(op.results) == 1
    return is_view or effect in (Effect.FREE, Effect.HINT)


@memoized
def dead_memref(op: Op) -> DeadMemref | None:
    if effect_of(op) is not Effect.ALLOCATE or len(op.results) != 1:
        return None
    aliases = alias_set_of(op.results[0])
    if aliases.captured_by or not all(map(_only_fills, aliases.uses)):
        return None
    users = tuple(dict.fromkeys(use.op for use in aliases.uses))
    return None if any(map(has_problems, users)) else DeadMemref(op, users)


def is_in_dead_memref(op: Op) -> bool:
    store = _write_of(op)
    value = store.buffer.value if store and store.buffer.origin is Origin.LOCAL else None
    allocation = value.op if value else None
    return allocation is not None and dead_memref(allocation) is not None
