"""Scalars in memory that tie the iterations of an outer loop, as C front ends leave them."""

from affine_lsp.ir.memory.domains import is_affine_loop
from affine_lsp.ir.ops import Op
from affine_lsp.polyhedral.analysis.privatization import privatizable_buffers
from affine_lsp.transforms.steps.motion import Motion, try_carrying


def scratch_accumulator(nest: Op) -> Motion | None:
    """The first that an inner loop updates in a local cell, which the loop around it resets."""
    for loop in filter(is_affine_loop, nest.walk()):
        outer = loop.parent
        if loop is nest or outer is None or not is_affine_loop(outer):
            continue
        for found in try_carrying(loop):
            if isinstance(found, Motion) and not found.is_guarded:
                scratch = privatizable_buffers(outer)
                if any(s.buffer == found.load.buffer and not s.is_live_out for s in scratch):
                    return found
    return None
