"""Finds scalars in memory that tie the iterations of an outer loop.

C front ends leave them, and so does a fusion that shrinks a buffer of sums to one cell.
"""

from collections.abc import Iterator

from affine_lsp.ir.memory.domains import is_affine_loop
from affine_lsp.ir.ops import Op
from affine_lsp.polyhedral.analysis.privatization import privatizable_buffers
from affine_lsp.transforms.steps.motion import Motion, try_carrying


def _resetting_loops(loop: Op, nest: Op) -> Iterator[Op]:
    """Yields the loops around one, up to the first that holds another loop too."""
    while loop is not nest and loop.parent and is_affine_loop(loop.parent):
        loop = loop.parent
        yield loop
        if sum(bool(op.regions) for op in loop.body.ops) != 1:
            return


def scratch_accumulator(nest: Op) -> Motion | None:
    """Returns the first that an inner loop updates in a local cell, which an outer loop resets."""
    for loop in filter(is_affine_loop, nest.walk()[1:]):
        for found in try_carrying(loop):
            if isinstance(found, Motion) and not found.is_guarded:
                outer = _resetting_loops(loop, nest)
                scratch = (each for op in outer for each in privatizable_buffers(op))
                if any(s.buffer == found.load.buffer and not s.is_live_out for s in scratch):
                    return found
    return None
