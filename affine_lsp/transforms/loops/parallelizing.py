"""Makes a loop parallel."""

from collections.abc import Sequence

from affine_lsp.polyhedral.probes import smallest_storage
from affine_lsp.polyhedral.schedule import Band, Change, run, with_carried_values
from affine_lsp.polyhedral.scop import Scop
from affine_lsp.transforms.loops.nesting import NotApplicable, root_of


def parallelize(scop: Scop, private: Sequence[int] = ()) -> Change:
    """Each iteration gets its own copy of the `private` buffers."""
    if (root := scop.loop(scop.roots[0])).is_parallel:
        raise NotApplicable("{} is parallel already", root)
    loop = Band(root_of(scop).variable, run(root.body), is_parallel=True)
    schedule = with_carried_values(root, (loop,))
    storage = (smallest_storage(scop, schedule, buffer, root.variable) for buffer in private)
    return Change(schedule, tuple(storage))
