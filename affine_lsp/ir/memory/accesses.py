"""Finds what each op reads and writes."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator, Sequence

from affine_lsp.ir.memo import memoized
from affine_lsp.ir.memory.access import (
    Access,
)
from affine_lsp.ir.memory.buffers import WORLD, Buffer, view_of
from affine_lsp.ir.memory.domains import Domain, domain_of, domains_in, is_transparent
from affine_lsp.ir.memory.escapes import callee_of, summary_of, touched_operands
from affine_lsp.ir.memory.locating import WITH_CELLS, during, with_cells
from affine_lsp.ir.op_table import Effect, effect_of, reaches_any_memory
from affine_lsp.ir.ops import Block, Op


def _accesses_of(op: Op, domain: Domain) -> Iterator[Access]:
    effect = effect_of(op)
    if effect is Effect.NONE:
        return
    touched = touched_operands(op)
    has_unknown_effects = reaches_any_memory(op)
    if callee := callee_of(op):
        summary = summary_of(callee)
        has_unknown_effects = summary.has_unknown_effects
        for writes, targets in ((False, summary.reads), (True, summary.writes)):
            touched += [(op.uses[t].value, writes) for t in targets if isinstance(t, int)]
            shared = sorted((t for t in targets if isinstance(t, Buffer)), key=lambda t: t.name)
            yield from (Access(op, domain, target, writes) for target in shared)
    for memref, writes in touched:
        access = Access(op, domain, view_of(memref).buffer, writes, memref)
        yield with_cells(op, access, memref) if effect in WITH_CELLS else access
    if has_unknown_effects:
        yield Access(op, domain, WORLD, False)
        yield Access(op, domain, WORLD, True)


def _collect(
    op: Op, found: list[Access], domains: dict[Block, Domain], frames: dict[Block, list[Access]]
) -> None:
    """Adds the op's accesses to `found`, and those in frames of their own to `frames`."""
    domain = domains[op.block]
    found += _accesses_of(op, domain)
    if not op.regions:
        return
    is_own_frame = is_transparent(op)
    seen = set() if is_own_frame else {(a.buffer, a.writes) for a in found if a.op is op}
    for block in op.blocks():
        inside = found if is_own_frame else frames.setdefault(block, [])
        for inner in block.ops:
            if inner.unit is op.unit:
                _collect(inner, inside, domains, frames)
            else:
                (_, outermost), *others = accesses_by_frame(inner).items()
                inside += outermost
                frames.update(others)
        for access in () if is_own_frame else inside:
            if (access.buffer, access.writes) not in seen:
                seen.add((access.buffer, access.writes))
                found.append(Access(op, domain, access.buffer, access.writes))


@memoized
def accesses_by_frame(top: Op) -> dict[Block, list[Access]]:
    """Returns a unit's accesses for each frame, in the order of the text.

    From outside, an op that holds frames of its own may touch any cell of what they touch.
    """
    domains = domains_in(top)
    own_frame = domains[top.block].frame
    frames: dict[Block, list[Access]] = {own_frame: []}
    if not top.unit.inner:
        _collect(top, frames[own_frame], domains, frames)
    return frames


def start_of(access: Access) -> int:
    op = access.op
    return op.unit.start + op.offset


def within(accesses: Sequence[Access], start: int, end: int) -> Sequence[Access]:
    first = bisect_left(accesses, start, key=start_of)
    return accesses[first : bisect_left(accesses, end, first, key=start_of)]


def accesses_in(op: Op) -> Sequence[Access]:
    """Returns the accesses of the op and of all inside it, as its own frame sees them."""
    top = op.head
    accesses = accesses_by_frame(top)[domains_in(top)[op.block].frame]
    return accesses if op is top else within(accesses, op.start, op.end)


def accesses_during(op: Op) -> list[Access]:
    """Returns `accesses_in` for one run of the op, in which all that is fixed is a parameter."""
    outer = len(domain_of(op).levels)
    return [during(access, outer) for access in accesses_in(op)]


def own_accesses(head: Op) -> Sequence[Access]:
    """Returns the accesses of a unit, without those of its parts."""
    return () if head.unit.parts else all_accesses(head)


def all_accesses(top: Op) -> list[Access]:
    return [access for frame in accesses_by_frame(top).values() for access in frame]
