"""Finds the temporaries of a `memref.copy` that the buffer on its other side can replace."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby, takewhile

from affine_lsp.ir.dominance import is_available
from affine_lsp.ir.memo import memoized
from affine_lsp.ir.memory.access import Access
from affine_lsp.ir.memory.access_index import access_index_in
from affine_lsp.ir.memory.accesses import accesses_in, within
from affine_lsp.ir.memory.aliasing import is_exposed, may_alias
from affine_lsp.ir.memory.alignment import allocated_alignment, may_count_on_alignment
from affine_lsp.ir.memory.assumptions import NO_ASSUMPTIONS, Assumptions
from affine_lsp.ir.memory.compose import extent_of, shape_of
from affine_lsp.ir.memory.deep_uses import (
    argument_for,
    is_declared_separate,
    may_reach_whole_buffer,
)
from affine_lsp.ir.memory.escapes import alias_set_of
from affine_lsp.ir.memory.injectivity import has_own_cells
from affine_lsp.ir.memory.termination import may_not_return
from affine_lsp.ir.memory.write_only import may_be_write_only
from affine_lsp.ir.op_table import Effect, Trait, effect_of, has_trait, is_speculatable
from affine_lsp.ir.ops import Block, Op, Reassociation, Use, Value
from affine_lsp.ir.types import MemRef, Strided
from affine_lsp.ir.verifier.problems import has_problems
from affine_lsp.polyhedral.budget import budget
from affine_lsp.polyhedral.function.precedence import may_precede
from affine_lsp.syntax.spans import Span
from affine_lsp.transforms.forwarding.assumed import assumed_in

_NAME_CELLS = (Effect.LOAD, Effect.STORE, Effect.COPY, Effect.HINT)


@dataclass(frozen=True, slots=True)
class Coalescing:
    """`home` takes the place of `temporary`, and the copies between the two go."""

    temporary: Value
    home: Value
    copies: tuple[Op, ...]
    first: Op  # This and `last` enclose the ops in the copies' block that use the temporary.
    last: Op
    lifted: tuple[Op, ...]  # These ops define `home`, and have to move above `first`.
    reshape: Op | None  # The copies name the temporary through this op.
    is_written: bool = False  # More than the copies write the temporary.
    assumptions: Assumptions = NO_ASSUMPTIONS

    @property
    def span(self) -> Span:
        return Span(self.first.start, self.last.end)


def sides_of(copy: Op) -> tuple[Access, Access]:
    """Returns the read and the write of a copy."""
    read, write = accesses_in(copy)
    return read, write


def is_as_quick(kind: MemRef, instead: MemRef, accesses: Sequence[Access], outer: int) -> bool:
    """Tells whether the accesses lose nothing by going to a buffer of the other type.

    A copy into another memory space is deliberate. So is one that packs scattered cells which are
    then used again and again, by a loop inside the `outer` ones that their subscripts ignore.
    """
    if kind.space != instead.space:
        return False
    if kind.layout == instead.layout or instead.layout is None:
        return True
    if not isinstance(instead.layout, Strided) or instead.layout.strides[-1:] not in ((), (1,)):
        return False
    return all(
        {level.variable for level in access.domain.levels[outer:]}
        <= {atom for expr in access.subscripts or () for atom in expr.variables()}
        for access in accesses
        if access.is_transfer
    )


def can_retype(op: Op) -> bool:
    """Tells whether the op takes a memref of any layout, and its type is all that has to change."""
    is_scalar = effect_of(op) in _NAME_CELLS and not has_trait(op, Trait.MOVES_VECTOR)
    return is_scalar and not op.is_generic and op.scope.document.form_of(op) is not None


def _is_as_aligned(home: Value, temporary: Value) -> bool:
    """Tells whether both are allocated alike, and the home asks for as much alignment."""
    theirs, own = allocated_alignment(home), allocated_alignment(temporary)
    if theirs is None or own is None or not home.op or not temporary.op:
        return False
    return home.op.name == temporary.op.name and theirs >= own


def _starts_at_base(memref: Value) -> bool:
    return isinstance(memref.type, MemRef) and memref.type.layout is None


def _can_pass(operand: Use, home: Value) -> bool:
    """Tells whether a callee only reads the operand's elements, wherever they lie."""
    argument = argument_for(operand)
    if argument is None or is_declared_separate(argument):
        return False
    if may_reach_whole_buffer(argument) and not _starts_at_base(home):
        return False
    # A callee that writes its argument may also free it.
    return not any(a.writes and a.memref is operand.value for a in accesses_in(operand.op))


def _can_take(use: Use, home: Value, temporary: Value, is_retyped: bool) -> bool:
    """Tells whether the use means the same with `home` in the temporary's place."""
    op, effect = use.op, effect_of(use.op)
    if has_problems(op) or not op.is_modelled:
        return False
    if effect is Effect.FREE:
        return True
    if may_count_on_alignment(op) and not _is_as_aligned(home, temporary):
        return False
    if is_retyped:
        return can_retype(op)
    if has_trait(op, Trait.FROM_BASE) and not _starts_at_base(home):
        return False
    if has_trait(op, Trait.VIEW):
        kinds = [temporary.type, *op.result_types]
        elements = {kind.element if isinstance(kind, MemRef) else None for kind in kinds}
        return len(op.results) == len(elements) == 1
    if effect is Effect.CALL:
        return _can_pass(use, home)
    return effect in (*_NAME_CELLS, Effect.OPERANDS) or has_trait(op, Trait.INSPECTS)


def _have_same_sizes(first: Value, second: Value) -> bool:
    """Tells whether two memrefs are known to have the same sizes, even if no copy runs."""
    axes = range(len(shape_of(first)))
    return len(axes) == len(shape_of(second)) and all(
        extent_of(first, axis) == extent_of(second, axis) for axis in axes
    )


def _lifted(home: Value, first: Op) -> tuple[Op, ...] | None:
    """Returns the ops that must move above `first` for it to see `home`, or None if one cannot."""
    found, pending = set[Op](), [home]
    while pending:
        value = pending.pop()
        op = value.op
        if is_available(value, first) or op in found:
            continue
        if op is None or op.block is not first.block or op is first or has_problems(op):
            return None
        makes_memref = has_trait(op, Trait.VIEW) or effect_of(op) is Effect.ALLOCATE
        if has_trait(op, Trait.INSPECTS) or not (makes_memref or is_speculatable(op)):
            return None
        found.add(op)
        pending += [use.value for use in op.uses]
    return tuple(sorted(found, key=lambda op: op.start))


@dataclass
class _Contents:
    """It tracks which of two buffers have their right contents in the place they would share."""

    is_right: dict[bool, bool] = field(default_factory=lambda: {True: True, False: True})

    def allow(self, reads: set[bool], writes: set[bool], is_copy: bool) -> bool:
        """Follows one op. True stands for the temporary and False for its home."""
        if is_copy:
            is_sound = all(self.is_right[side] for side in reads)
            self.is_right = {True: True, False: True}
            return is_sound
        for side in writes:
            self.is_right[not side] = False
        return all(self.is_right[side] for side in reads | writes)


def _can_share(copies: Sequence[Op], own: Sequence[Access], homes: Sequence[Access]) -> bool:
    """Tells whether each op, and all that follows, finds in a shared buffer what it did before."""
    block, contents = copies[0].block, _Contents()
    events = [(access, True) for access in own] + [(access, False) for access in homes]
    events.sort(key=lambda event: event[0].op.start)
    for op, group in groupby(events, lambda event: event[0].op.ancestor_in(block)):
        sides = [(access.writes, side) for access, side in group]
        reads, writes = ({side for w, side in sides if w is wanted} for wanted in (False, True))
        if not contents.allow(reads, writes, op in copies):
            return False
    return contents.is_right[False]


def _home_accesses(side: Access, span: Span) -> Iterator[Access]:
    """Yields the accesses in `span` that may touch a cell of the copy's side."""
    outer = len(side.domain.levels)
    for other in access_index_in(side.buffer, side.domain.frame, side.op).between(side, *span):
        ordered = (other, side) if other.op.start < side.op.start else (side, other)
        if other.op is side.op or may_precede(*ordered, outer):
            yield other


def repeats_cells(side: Access, kind: MemRef) -> bool:
    strides = kind.layout.strides if isinstance(kind.layout, Strided) else ()
    return side.cells is None or None in strides or not has_own_cells(kind)


def _allocation_behind(named: Value) -> tuple[Value, Op | None] | None:
    """Returns the temporary that a copy names, with the reshape through which it does."""
    op = named.op
    reshape = op if op and isinstance(op.data, Reassociation) else None
    value = reshape.uses[0].value if reshape else named
    return (value, reshape) if value.op and effect_of(value.op) is Effect.ALLOCATE else None


def _can_undo(reshape: Op, home: Value) -> bool:
    """Tells whether the opposite reshape of `home` can be written, to stand for the temporary."""
    kinds = (reshape.uses[0].value.type, reshape.result_types[0])
    is_plain = all(isinstance(k, MemRef) and k.cells and k.layout is None for k in kinds)
    text = reshape.scope.document.text
    is_older = "expand_shape" in text and "output_shape" not in text  # That came in 2024.
    return is_plain and kinds[1] == home.type and not is_older


def _users(temporary: Value, home: Value, block: Block, reshape: Op | None) -> list[Op] | None:
    """Returns the temporary's users in `block`, or None if one of them cannot take `home`."""
    uses, is_retyped = alias_set_of(temporary).uses, not reshape and temporary.type != home.type
    if not all(_can_take(use, home, temporary, is_retyped) for use in uses):
        return None
    users = set[Op]()
    for op in (use.op for use in uses if effect_of(use.op) is not Effect.FREE):
        if user := op.ancestor_in(block):
            users.add(user)
        elif reshape or effect_of(op) is not Effect.NONE or not is_available(home, op):
            return None
        elif not _have_same_sizes(temporary, home):
            return None  # This op also runs where the copy does not.
    return sorted(users, key=lambda op: op.start)


def _proposal(named: Value, home: Value, block: Block) -> Coalescing | None:
    """Returns what the uses of the two values allow, whatever the order of their accesses."""
    behind, kind = _allocation_behind(named), home.type
    if behind is None or not isinstance(kind, MemRef) or kind.shape is None:
        return None
    temporary, reshape = behind
    if reshape and not _can_undo(reshape, home):
        return None
    users = _users(temporary, home, block, reshape)
    if not users or (lifted := _lifted(home, users[0])) is None:
        return None
    copies = (op for op in users if effect_of(op) is Effect.COPY)
    between = tuple(op for op in copies if {use.value for use in op.uses} == {named, home})
    return Coalescing(temporary, home, between, users[0], users[-1], lifted, reshape)


def _may_end_early(first: Op, last: Op) -> bool:
    """Tells whether an op from `first` up to `last` may not return.

    Such an op may be the check that the buffer which would be written sooner is large enough.
    """
    following = takewhile(lambda op: op.start < last.start, first.block.neighbours(first, 1))
    return any(may_not_return(inner) for op in (first, *following) for inner in op.walk())


def _precedes_its_check(found: Coalescing) -> bool:
    """Tells whether an op that may end the program would come after what it may be there to check.

    That is the equality of the two buffers' sizes, or a view or an allocation that has to move up.
    """
    is_sized_alike = found.reshape or _have_same_sizes(found.temporary, found.home)
    if not is_sized_alike and _may_end_early(found.first, found.copies[0]):
        return True
    partial = [op for op in found.lifted if not is_speculatable(op)]
    return bool(partial) and _may_end_early(found.first, partial[-1])


def _is_fresh(found: Coalescing, own: Sequence[Access], block: Block) -> bool:
    """Tells whether the temporary brings no contents along from outside the block."""
    return found.temporary.home is block or (own[0].op in found.copies and own[0].writes)


def _coalescing(side: Access, home: Access) -> Coalescing | None:
    """Tries to replace one `side` of a copy with the other, its `home`."""
    copy, frame, outer = side.op, side.domain.frame, len(side.domain.levels)
    if not side.memref or not home.memref or may_alias(side.buffer, home.buffer):
        return None
    found = _proposal(side.memref, home.memref, copy.block)
    kind, home_kind = side.memref.type, home.memref.type
    if not found or is_exposed(side.buffer) or not isinstance(kind, MemRef):
        return None
    assert isinstance(home_kind, MemRef)
    accesses = within(access_index_in(side.buffer, frame, copy).accesses, *found.span)
    own = [access for access in accesses if not access.is_dealloc]
    if not _is_fresh(found, own, copy.block) or not is_as_quick(kind, home_kind, own, outer):
        return None
    first, last = (access.op.ancestor_in(copy.block) or copy for access in (own[0], own[-1]))
    span = Span(first.start, last.end)
    if not _can_share(found.copies, own, list(_home_accesses(home, span))):
        return None
    is_read = any(not access.writes and access.op not in found.copies for access in own)
    if _precedes_its_check(found) or (is_read and may_be_write_only(found.home)):
        return None
    found = replace(found, assumptions=assumed_in(home, frame, span, writes=True))
    if not any(access.writes and access.op not in found.copies for access in own):
        return found
    if repeats_cells(home, home_kind) or _may_end_early(first, found.copies[-1]):
        return None
    return _written_in_place(found, home, span)


def _written_in_place(found: Coalescing, home: Access, span: Span) -> Coalescing:
    """Adds the assumption that what reads another buffer in the span is apart from the home."""
    written = next(
        w for op in found.copies for w in sides_of(op) if w.buffer == home.buffer and w.writes
    )
    assumed = assumed_in(written, home.domain.frame, span, writes=False)
    return replace(found, is_written=True, assumptions=found.assumptions | assumed)


@memoized
def coalescing_at(copy: Op) -> Coalescing | None:
    """Finds the side of a copy that can go. If both can, it is the target."""
    read, write = sides_of(copy)
    with budget():
        return _coalescing(write, read) or _coalescing(read, write)
