"""Accesses that may meet across the blocks of a control-flow graph."""

from collections.abc import Iterator

from affine_lsp.ir.dominance import successors
from affine_lsp.ir.memory.access import Access
from affine_lsp.ir.memory.access_index import access_index_in
from affine_lsp.ir.ops import Block


def _reachable(start: Block) -> list[Block]:
    """Returns the blocks that one branch or more lead to. A block in a cycle reaches itself."""
    reached = dict.fromkeys(successors(start))
    pending = list(reached)
    while pending:
        fresh = [block for block in successors(pending.pop()) if block not in reached]
        reached.update(dict.fromkeys(fresh))
        pending += fresh
    return list(reached)


def _conflicts(access: Access, blocks: list[Block]) -> Iterator[Access]:
    for block in blocks:
        others = access_index_in(access.buffer, block, access.op).after(access, 0)
        yield from (other for other in others if access.writes or other.writes)


def after_a_branch(access: Access) -> Iterator[Access]:
    frame = access.domain.frame
    return _conflicts(access, _reachable(frame) if frame.region.blocks[1:] else [])


def before_a_branch(access: Access) -> Iterator[Access]:
    frame = access.domain.frame
    blocks = frame.region.blocks if frame.region.blocks[1:] else []
    return _conflicts(access, [block for block in blocks if frame in _reachable(block)])
