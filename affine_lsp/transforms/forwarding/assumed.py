"""Tells what a proof about one access and a stretch of code takes on trust."""

from bisect import bisect_left
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from itertools import combinations

from affine_lsp.ir.memo import Memo, memoized
from affine_lsp.ir.memory.access import Access
from affine_lsp.ir.memory.access_index import access_index_in
from affine_lsp.ir.memory.accesses import accesses_by_frame, all_accesses, start_of
from affine_lsp.ir.memory.aliasing import is_assumed_distinct
from affine_lsp.ir.memory.assumptions import NO_ASSUMPTIONS, Assumptions, assumptions_between
from affine_lsp.ir.memory.buffers import Buffer, Origin, roots_of
from affine_lsp.ir.memory.declarations import writable_globals
from affine_lsp.ir.memory.locating import has_assumed_layout
from affine_lsp.ir.ops import Block, Op, Scope
from affine_lsp.ir.scope import LazyBlock
from affine_lsp.ir.symbols import function_of
from affine_lsp.ir.types import may_be_memref
from affine_lsp.syntax.spans import Span


def _shared_buffers(function: Op) -> list[Buffer]:
    """Returns the buffers that a caller could make overlap."""
    arguments = function.body.arguments if function.regions else ()
    memrefs = [Buffer(value, Origin.ARGUMENT) for value in arguments if may_be_memref(value.type)]
    return memrefs + writable_globals(function.scope)


@dataclass(frozen=True, slots=True)
class _Question:
    """It asks which accesses of a frame write, or else read, a buffer. `top` narrows that."""

    scope: Scope
    frame: Block
    buffer: Buffer
    writes: bool
    top: Op | None
    near: Op = field(compare=False)

    @property
    def memo(self) -> Memo:
        return self.scope.memo

    @property
    def unit(self) -> Hashable:
        return self.top.unit if self.top else self.scope.unit


@memoized
def _accesses(question: _Question) -> list[Access]:
    buffer, frame = question.buffer, question.frame
    if question.top:
        found = accesses_by_frame(question.top)[frame]
    else:
        found = access_index_in(buffer, frame, question.near).accesses
    return [a for a in found if a.writes is question.writes and buffer in roots_of(a.buffer)]


@memoized
def _roots_in(top: Op) -> list[Buffer]:
    buffers = dict.fromkeys(access.buffer for access in all_accesses(top))
    roots = (root for buffer in buffers for root in sorted(roots_of(buffer), key=lambda r: r.name))
    return [root for root in dict.fromkeys(roots) if root.origin is not Origin.LOCAL]


def _rivals(access: Access, frame: Block, span: Span, writes: bool) -> Iterator[Access]:
    """Yields the first write, or else the first read, of each shared buffer in `span`."""
    top, function = access.op.head, function_of(access.op)
    is_near = top.start <= span.start and span.end <= top.end and frame in accesses_by_frame(top)
    if frame.parent and not isinstance(frame, LazyBlock):
        top, is_near = frame.parent.head, True
    for buffer in _shared_buffers(function) if function and not is_near else _roots_in(top):
        found = _accesses(
            _Question(top.scope, frame, buffer, writes, top if is_near else None, top)
        )
        first = bisect_left(found, span.start, key=start_of)
        if first < len(found) and found[first].op.start < span.end:
            yield found[first]


def assumed_in(access: Access, frame: Block, span: Span, writes: bool) -> Assumptions:
    """Returns what keeps the writes, or else the reads, in `span` off the access's cells."""
    if all(root.origin is Origin.LOCAL for root in roots_of(access.buffer)):
        return NO_ASSUMPTIONS
    return assumptions_between([access], _rivals(access, frame, span, writes))


def assumed_in_function(function: Op) -> Assumptions:
    """Returns all that any edits in the function can rest on. It reads only the header."""
    buffers = _shared_buffers(function)
    arguments = [buffer for buffer in buffers if buffer.origin is Origin.ARGUMENT]
    with_globals = ((own, other) for own in arguments for other in buffers[len(arguments) :])
    pairs = (*combinations(arguments, 2), *with_globals)
    return Assumptions(
        tuple(pair for pair in pairs if is_assumed_distinct(*pair)),
        tuple(filter(has_assumed_layout, arguments)),
    )
