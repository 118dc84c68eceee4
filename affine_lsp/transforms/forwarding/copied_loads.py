"""Finds loads of a cell that a `memref.copy` wrote last."""

from dataclasses import dataclass
from itertools import islice, takewhile

from affine_lsp.ir.memo import memoized
from affine_lsp.ir.memory.access import Access, are_apart
from affine_lsp.ir.memory.access_index import access_index_of
from affine_lsp.ir.memory.accesses import accesses_in
from affine_lsp.ir.memory.aliasing import may_alias
from affine_lsp.ir.memory.assumptions import Assumptions, assumptions_between
from affine_lsp.ir.memory.domains import domain_of
from affine_lsp.ir.memory.locating import redirected
from affine_lsp.ir.op_table import Effect, Trait, effect_of, has_trait
from affine_lsp.ir.ops import Op, Value
from affine_lsp.ir.types import MemRef
from affine_lsp.ir.verifier.problems import has_problems
from affine_lsp.polyhedral.function.flows import MAX_FOLLOWED
from affine_lsp.polyhedral.function.precedence import may_precede
from affine_lsp.syntax.spans import Span
from affine_lsp.transforms.forwarding.assumed import assumed_in
from affine_lsp.transforms.forwarding.copies import (
    can_retype,
    is_as_quick,
    repeats_cells,
    sides_of,
)
from affine_lsp.transforms.forwarding.loads import (
    Reuse,
    assumed_since,
    can_replace,
    is_source,
    write_since,
)


@dataclass(frozen=True, slots=True)
class CopiedLoad:
    """The load can read `source` instead, at the same subscripts."""

    load: Access
    copy: Op
    source: Value
    assumptions: Assumptions


def copy_before(load: Access) -> Op | None:
    """Returns the nearest copy that dominates the load and fills the memref that it names."""
    if load.memref is None or load.axis_lanes:
        return None
    copies = (op for op in _copies_into(load.memref) if op.end <= load.op.start)
    copy = next((op for op in copies if load.op.ancestor_in(op.block)), None)
    is_near = copy and not has_problems(copy) and domain_of(copy).frame is load.domain.frame
    return copy if is_near else None


@memoized
def _copies_into(memref: Value) -> list[Op]:
    """Returns the copies that write the memref, from the last to the first."""
    copies = (use for use in reversed(memref.uses) if effect_of(use.op) is Effect.COPY)
    return [use.op for use in copies if use is use.op.uses[1]]


def _value_before(copy: Op, moved: Access) -> Access | None:
    """Returns a load or a store in the copy's block that has the value which is then copied."""
    outer = len(domain_of(copy).levels)
    for access in islice(access_index_of(moved).before(moved, copy.start), MAX_FOLLOWED):
        if access.op.block is copy.block and is_source(access, moved):
            return None if has_problems(access.op) else access
        if access.writes and may_precede(access, moved, outer):
            return None
    return None


def _may_race(copy: Op, moved: Access) -> bool:
    """Tells whether a parallel loop around the load, but not around the copy, writes the source.

    Its iterations have no order, so a write of a later one may come first.
    """
    between = takewhile(lambda op: not op.contains(copy), moved.op.ancestors())
    return any(
        write.writes
        and may_alias(write.buffer, moved.buffer)
        and not (write.buffer == moved.buffer and are_apart(write, moved))
        for loop in between
        if has_trait(loop, Trait.CONCURRENT)
        for write in accesses_in(loop)
    )


def copied_load(load: Access, copy: Op) -> Reuse | CopiedLoad | None:
    """Looks for the load's value behind `copy`, which is the one that `copy_before` gives."""
    read, write = sides_of(copy)
    source, target = (use.value for use in copy.uses)
    kind, source_kind = target.type, source.type
    if not isinstance(kind, MemRef) or not isinstance(source_kind, MemRef):
        return None
    if may_alias(read.buffer, write.buffer) and not (
        read.buffer == write.buffer and are_apart(read, write)
    ):
        return None  # The copy may change its own source.
    if source_kind.shape is None or repeats_cells(write, kind) or write_since(copy, load):
        return None
    moved = redirected(load, source)
    assumptions = assumptions_between([read], [write]) | assumed_since(copy, load)
    if origin := _value_before(copy, moved):
        between = Span(origin.op.end, copy.start)
        assumptions |= assumed_in(moved, read.domain.frame, between, writes=True)
        reuse = Reuse(load, origin, None, assumptions, copy)
        return reuse if can_replace(load.op, reuse.value) else None
    if kind != source_kind and not can_retype(load.op):
        return None
    if not is_as_quick(kind, source_kind, [load], len(read.domain.levels)):
        return None
    if write_since(copy, moved) or _may_race(copy, moved):
        return None
    return CopiedLoad(load, copy, source, assumptions | assumed_since(copy, moved))
