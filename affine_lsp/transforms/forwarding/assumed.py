"""What a proof about one access and a stretch of code takes on trust."""

from collections.abc import Iterator
from itertools import combinations, islice

from affine_lsp.ir.memo import memoized
from affine_lsp.ir.memory.access_index import access_index_in
from affine_lsp.ir.memory.accesses import Access, accesses_by_frame, has_assumed_layout, within
from affine_lsp.ir.memory.aliasing import is_assumed_distinct
from affine_lsp.ir.memory.assumptions import NO_ASSUMPTIONS, Assumptions, assumptions_between
from affine_lsp.ir.memory.buffers import Buffer, Origin, roots_of
from affine_lsp.ir.ops import Block, Declaration, Op, Scope
from affine_lsp.ir.scope import LazyBlock
from affine_lsp.ir.symbols import function_of
from affine_lsp.ir.types import MemRef, may_be_memref
from affine_lsp.syntax.spans import Span


@memoized
def _writable_globals(module: Scope) -> list[Buffer]:
    ops = (module.op(units[0]) for units in module.symbols.values() if not units[0].inner)
    return [
        Buffer(op, Origin.GLOBAL)
        for op in ops
        if op and isinstance(op.data, Declaration) and isinstance(op.data.type, MemRef)
        if not op.data.is_constant
    ]


def _shared_buffers(function: Op) -> list[Buffer]:
    """Those that a caller could make overlap."""
    arguments = function.body.arguments if function.regions else ()
    memrefs = [Buffer(value, Origin.ARGUMENT) for value in arguments if may_be_memref(value.type)]
    return memrefs + _writable_globals(function.scope)


def _rivals(access: Access, frame: Block, span: Span, writes: bool) -> Iterator[Access]:
    """Enough of the writes, or reads, in `span` to show each shared buffer that they touch."""
    top = access.op.top
    if not isinstance(frame, LazyBlock) or (top.start <= span.start and span.end <= top.end):
        yield from (o for o in within(accesses_by_frame(top)[frame], *span) if o.writes is writes)
        return
    function = function_of(top)
    for buffer in _shared_buffers(function) if function else ():
        others = within(access_index_in(buffer, frame, top).accesses, *span)
        yield from islice((other for other in others if other.writes is writes), 1)


def assumed_in(access: Access, frame: Block, span: Span, writes: bool) -> Assumptions:
    """What keeps the writes, or else the reads, in `span` of the frame off the access's cells."""
    if all(root.origin is Origin.LOCAL for root in roots_of(access.buffer)):
        return NO_ASSUMPTIONS
    return assumptions_between([access], _rivals(access, frame, span, writes))


def assumed_in_function(function: Op) -> Assumptions:
    """All that any series of edits in the function can rest on. It reads only the header."""
    buffers = _shared_buffers(function)
    arguments = [buffer for buffer in buffers if buffer.origin is Origin.ARGUMENT]
    with_globals = ((own, other) for own in arguments for other in buffers[len(arguments) :])
    pairs = (*combinations(arguments, 2), *with_globals)
    return Assumptions(
        tuple(pair for pair in pairs if is_assumed_distinct(*pair)),
        tuple(filter(has_assumed_layout, arguments)),
    )
