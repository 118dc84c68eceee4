"""Lists the dependences of the nest around a loop, as far as they are few enough."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from affine_lsp.ir.memo import memoized
from affine_lsp.ir.memory.domains import body_domain
from affine_lsp.ir.ops import Op
from affine_lsp.polyhedral.analysis.dependences import Dependence, dependences_inside
from affine_lsp.polyhedral.budget import HOVER, OutOfBudget, budget, next_step

MAX_DEPENDENCES = 400


@dataclass(frozen=True)
class Listing:
    root: Op
    dependences: Sequence[Dependence] = ()
    note: str | None = None  # It says why some are missing.


def with_distances(dependences: Sequence[Dependence]) -> Sequence[Dependence]:
    """Works out the distances, which are then cached, so that the open budget pays for them."""
    for dependence in dependences:
        next_step()
        _ = dependence.distance
    return dependences


@memoized
def _listing_of(root: Op) -> Listing:
    try:
        with budget(HOVER):
            found = with_distances(list(islice(dependences_inside(root), MAX_DEPENDENCES + 1)))
    except OutOfBudget as error:
        return Listing(root, note=f"Not all dependences are known: {error}.")
    if len(found) <= MAX_DEPENDENCES:
        return Listing(root, found)
    note = f"Only the first {MAX_DEPENDENCES} dependences are shown."
    return Listing(root, found[:MAX_DEPENDENCES], note)


def listing_around(loop: Op) -> Listing:
    """Lists those of the outermost loop that has few enough, or else some of `loop`'s own."""
    roots = list(dict.fromkeys(level.loop for level in body_domain(loop).levels)) or [loop]
    for root in roots:
        if (listing := _listing_of(root)).note is None:
            note = "The loops around this one have too many dependences to list."
            return listing if root is roots[0] else Listing(root, listing.dependences, note)
    return listing
