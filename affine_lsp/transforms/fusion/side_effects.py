"""Finds what a fusion does besides joining two nests, which a user has to be told."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations

from affine_lsp.polyhedral.check import Proven
from affine_lsp.polyhedral.probes import is_parallel, stays_parallel
from affine_lsp.polyhedral.scop import Loop, Variable
from affine_lsp.transforms.fusion.proposals import Proposal
from affine_lsp.transforms.work import trips


@dataclass(frozen=True, slots=True)
class Serialized:
    """Holds the fused loops that are serial, although a loop that went into each was parallel."""

    were_parallel: tuple[Loop, ...] = ()
    were_serial: tuple[Loop, ...] = ()  # Only the producer's loop was parallel.
    is_by_sharing: bool = False  # All that ties their iterations is a buffer that has shrunk.
    has_untied_loop: bool = False  # Some other fused loop is parallel, but for such a buffer.


@lru_cache(maxsize=16)
def _new_depths(proposal: Proposal) -> dict[Loop, int]:
    """Gives each loop of the producer's band the depth of the innermost loop that moves it."""
    depths, fused_loops = {}, [fused_loop.variable for fused_loop in proposal.fused_loops]
    for position, loop in enumerate(proposal.nests.producer_band):
        value = proposal.slice.values.get(loop.variable)
        if value is None:
            depths[loop] = len(fused_loops) + position
        elif followed := [
            k for k, fused_loop in enumerate(fused_loops) if fused_loop in value.variables()
        ]:
            depths[loop] = followed[-1]
    return {loop: k for loop, k in depths.items() if trips(proposal.nests.scop, loop) > 1}


def producer_order(proposal: Proposal) -> list[Loop]:
    """Returns the producer's loops in their new order, or nothing if it is the old one."""
    depths = _new_depths(proposal)
    order = sorted(depths, key=depths.__getitem__)
    return order if order != list(depths) else []


def undoes_tiling(proposal: Proposal) -> bool:
    """Tells whether a loop over the points of a tile would rise above a loop over tiles."""
    order = producer_order(proposal)
    atoms = {loop: {a for bound in loop.lower for a in bound.variables()} for loop in order}
    starts = {atom for own in atoms.values() for atom in own if isinstance(atom, Variable)}
    tiles = {loop.variable for loop in order if loop.variable in starts and loop.step.const > 1}
    return any(
        outer.number > inner.number and atoms[outer] & tiles and inner.variable in tiles
        for outer, inner in combinations(order, 2)
    )


def followed_loops(proposal: Proposal) -> dict[Loop, Loop]:
    """Maps each loop of the producer that goes to the consumer's loop that takes its place."""
    depths = _new_depths(proposal)
    return {loop: proposal.fused_loops[k] for loop, k in depths.items() if k < proposal.depth}


def serialized_by(proposal: Proposal, proven: Proven, keeps_producer: bool) -> Serialized:
    """Finds the parallelism that a fusion loses. Call it inside a `budget`."""
    scop, followed = proposal.nests.scop, {} if keeps_producer else followed_loops(proposal)
    were_parallel, were_serial, is_by_sharing = list[Loop](), list[Loop](), True
    has_untied_loop = False
    for depth, fused in enumerate(proposal.fused_loops):
        if fused.is_parallel or trips(scop, fused) < 2:
            continue
        absorbed = (loop for loop, kept in followed.items() if kept is fused)
        was_parallel = is_parallel(scop, fused)
        if not was_parallel and not any(is_parallel(scop, loop) for loop in absorbed):
            continue
        is_tied = not stays_parallel(scop, proven.change, fused.variable)
        has_own_buffers = any(inner.is_parallel for inner in proposal.fused_loops[depth:])
        if is_tied or (proven.change.storage and not has_own_buffers):
            (were_parallel if was_parallel else were_serial).append(fused)
        is_by_sharing &= not is_tied
        has_untied_loop |= not is_tied
    return Serialized(tuple(were_parallel), tuple(were_serial), is_by_sharing, has_untied_loop)
