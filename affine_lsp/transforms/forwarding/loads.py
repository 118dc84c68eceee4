"""Loads whose value another op already has."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from itertools import islice, takewhile
from operator import or_

from affine_lsp.editing.expressions import is_grouped, is_symbolic
from affine_lsp.ir.affine import Expr
from affine_lsp.ir.memo import memoized
from affine_lsp.ir.memory.access import Access, Lane
from affine_lsp.ir.memory.access_index import access_index_in, access_index_near, access_index_of
from affine_lsp.ir.memory.accesses import accesses_in, all_accesses
from affine_lsp.ir.memory.assumptions import NO_ASSUMPTIONS, Assumptions
from affine_lsp.ir.memory.boxes import plainly_precedes
from affine_lsp.ir.memory.buffers import Buffer
from affine_lsp.ir.memory.domains import domain_of
from affine_lsp.ir.op_table import Effect, Trait, effect_of, has_trait
from affine_lsp.ir.ops import Block, Indexing, LoopData, Op, Value
from affine_lsp.polyhedral.analysis.dependences import Dependence, dependences_between
from affine_lsp.polyhedral.budget import budget
from affine_lsp.polyhedral.function.flows import MAX_FOLLOWED
from affine_lsp.polyhedral.sets.points import points_of
from affine_lsp.syntax.spans import Span
from affine_lsp.transforms.forwarding.assumed import assumed_in


@dataclass(frozen=True, slots=True)
class Reuse:
    """`source` dominates the load and moves the same cell. It has the value, unless `blocked`."""

    load: Access
    source: Access
    blocked: Access | None = None  # This is a write in between.
    assumptions: Assumptions = NO_ASSUMPTIONS
    copy: Op | None = None  # It took the value from the cell of `source` to that of the load.

    @property
    def value(self) -> Value:
        op = self.source.op
        return op.uses[0].value if self.source.writes else op.results[0]


def access_of(op: Op) -> Access | None:
    """Returns the access of a load or a store."""
    if effect_of(op) not in (Effect.LOAD, Effect.STORE):
        return None
    return next((access for access in accesses_in(op) if access.is_transfer), None)


def _is_zero(difference: Expr, at: Access) -> bool:
    if not difference.terms:
        return not difference.const
    ends = difference.interval(at.domain.ranges)
    if ends and (ends[0] > 0 or ends[1] < 0):
        return False
    if any(isinstance(atom, Lane) for atom in difference.variables()):
        return False
    if not at.domain.is_modelled(difference):
        return False
    points = points_of(at.domain)
    return points.satisfies((difference, True)) and not points.is_empty


def moves_same_cells(outer: Access, inner: Access) -> bool:
    """Compares them in every iteration of `inner`, whose block lies in that of `outer`."""
    if not outer.is_transfer or outer.buffer != inner.buffer:
        return False
    if outer.moved_type != inner.moved_type:
        return False
    if outer.memref is inner.memref and outer.subscripts == inner.subscripts:
        return True
    if outer.doubt or inner.doubt or outer.cells is None or inner.cells is None:
        return False
    differences = [a - b for a, b in zip(outer.cells, inner.cells) if a and b]
    return all(_is_zero(d, inner) for d in sorted(differences, key=lambda d: len(d.terms)))


def is_source(access: Access, load: Access) -> bool:
    op = access.op
    has_value = access.writes or bool(op.results)
    return (
        has_value and load.op.ancestor_in(op.block) is not None and moves_same_cells(access, load)
    )


def write_since(op: Op, load: Access) -> Access | None:
    """Returns a write to the load's cell that can come between it and `op`, which dominates it."""
    outer = len(domain_of(op).levels)
    levels = load.domain.levels[outer:]
    end = levels[0].loop.end if levels else load.op.start
    index = access_index_near(load, op.start, end)
    writes = (other for other in index.between(load, op.end, end) if other.writes)
    for write in writes:
        if plainly_precedes(write, load, outer) or any(dependences_between(write, load, outer)):
            return write
    return None


def blocking_dependence(reuse: Reuse) -> Dependence | None:
    """Returns the dependence that blocks the reuse. Call it inside a `budget`."""
    if reuse.blocked is None:
        return None
    outer = len(domain_of(reuse.source.op).levels)
    return next(dependences_between(reuse.blocked, reuse.load, outer))


def _is_fixed(load: Access, nest: Op) -> bool:
    """Tells whether its cell can be named outside the nest."""
    ranges = load.domain.ranges
    for atom in (atom for expr in load.subscripts or () for atom in expr.variables()):
        if isinstance(atom, Value) and nest.defines(atom):
            ends = ranges.get(atom)
            if not ends or ends[0] != ends[1]:
                return load.only_cell is not None
    return True


@memoized
def _holders(top: Op) -> set[tuple[Block, Buffer]]:
    """Pairs each block with the buffers that it touches outside its loops, or in a branch."""
    holders = set[tuple[Block, Buffer]]()
    heads = (
        [op for op in top.body.ops if not isinstance(op.data, LoopData)]
        if top.unit.parts
        else [top]
    )
    for access in (access for head in heads for access in all_accesses(head)):
        branches = takewhile(lambda op: has_trait(op, Trait.CONDITIONAL), access.op.ancestors())
        holders.update((op.block, access.buffer) for op in (access.op, *branches))
    return holders


def _holds(block: Block, buffer: Buffer) -> bool:
    return block.parent is not None and (block, buffer) in _holders(block.parent.head)


def earlier_in_frame(load: Access) -> Iterator[Access]:
    """Yields earlier accesses, nearest first, as far back as one can dominate the load."""
    nest = load.op.ancestor_in(load.domain.frame) or load.op
    around = takewhile(lambda op: op is not nest, (load.op, *load.op.ancestors()))
    blocks = (op.block for op in around if _holds(op.block, load.buffer))
    start = min((block.ops[0].start for block in blocks), default=load.op.start)
    for access in access_index_near(load, start, load.op.end).before(load, load.op.start):
        if access.op.start < start:
            break
        yield access
    if _is_fixed(load, nest):
        yield from access_index_of(load).before(load, nest.start)


def _writes_in(frame: Block, load: Access) -> bool:
    return any(
        other.writes for other in access_index_in(load.buffer, frame, load.op).after(load, 0)
    )


def _earlier_frames(load: Access) -> Iterator[Access]:
    """Goes outwards for as long as nothing that may run in between writes the buffer."""
    frame = load.domain.frame
    while True:
        entry, owner = frame.region.blocks[0], frame.parent
        if frame is not entry:
            if any(_writes_in(block, load) for block in frame.region.blocks[1:]):
                return
            frame, end = entry, len(load.op.scope.document.text)
        elif owner and not owner.unit.inner and effect_of(owner) is Effect.NONE:
            domain = domain_of(owner)
            frame, end = domain.frame, (domain.levels[0].loop if domain.levels else owner).end
        else:
            return
        for access in access_index_in(load.buffer, frame, load.op).before(load, end):
            if access.op.start < load.op.start:
                yield access
            elif access.writes:
                return


@memoized
def nearest_reuse(op: Op) -> Reuse | None:
    load = access_of(op)
    if load is None or load.writes:
        return None
    with budget():
        for access in islice(earlier_in_frame(load), MAX_FOLLOWED):
            if is_source(access, load):
                return Reuse(load, access, write_since(access.op, load))
    if load.domain.frame.parent and not load.domain.frame.unit and not load.domain.frame.label:
        return None  # This is the function's first block.
    if _writes_in(load.domain.frame, load):
        return None
    for access in islice(_earlier_frames(load), MAX_FOLLOWED):
        block = access.op.block
        dominates = op.ancestor_in(block) or (block is access.domain.frame)
        is_same = access.memref is load.memref and access.subscripts == load.subscripts
        has_value = access.is_transfer and (access.writes or access.op.results)
        if dominates and is_same and has_value and access.moved_type == load.moved_type:
            return Reuse(load, access)
        if access.writes:
            return None
    return None


def _shares_subscripts(load: Op) -> bool:
    """Tells whether a `%r#1` in place of its result could be what `can_be_subscripts` forbids."""
    users = (use.op for result in load.results for use in result.uses if use.role)
    return any(
        sum(bool(use.role) and is_symbolic(use.value) for use in user.uses) > 1
        for user in users
        if isinstance(user.data, Indexing)
        or (has_trait(user, Trait.AFFINE_LOOP) and has_trait(user, Trait.CONCURRENT))
    )


def can_replace(load: Op, value: Value) -> bool:
    return not (is_grouped(value) and _shares_subscripts(load))


def assumed_since(source: Op, load: Access) -> Assumptions:
    """Returns what keeps the writes that may run in `source`, or between the two, off the cell."""
    frame, start = domain_of(source).frame, source.name_span.end
    around = load.op.ancestor_in(source.block)
    if around is None:  # Any block of the control-flow graph may run in between.
        whole = Span(0, len(load.op.scope.document.text))
        each = (assumed_in(load, block, whole, writes=True) for block in frame.region.blocks)
        return reduce(or_, each)
    repeats = (op for op in load.op.ancestors() if not has_trait(op, Trait.CONDITIONAL))
    end = max((op.end for op in repeats if around.contains(op)), default=load.op.start)
    return assumed_in(load, frame, Span(start, end), writes=True)


@memoized
def _first_source(op: Op) -> Access | None:
    """Returns the start of a chain of loads of one value. Each load's answer serves the next."""
    source = None
    while (reuse := nearest_reuse(op)) and not reuse.blocked:
        source, op = reuse.source, reuse.source.op
        if op.memo.knows(_first_source, op):
            return _first_source(op) or source
    return source


def reuse_of(op: Op) -> Reuse | None:
    """Returns the reuse of the first op of a chain, or None if the load has to stay."""
    load, source = access_of(op), _first_source(op)
    if load is None or source is None:
        return None
    reuse = Reuse(load, source, None, assumed_since(source.op, load))
    return reuse if can_replace(op, reuse.value) else None
