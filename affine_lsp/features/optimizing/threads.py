"""Makes the outermost loops that pay `affine.parallel`, for a machine with several threads."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from math import ceil

from affine_lsp.editing.checking import EditRefused
from affine_lsp.features.optimizing.trials import Trial, cost_of_loop, holds_no_loop, name_of
from affine_lsp.ir.memory.accesses import accesses_in
from affine_lsp.ir.memory.domains import is_affine_loop
from affine_lsp.ir.op_table import Trait, has_trait, is_gpu_op
from affine_lsp.ir.ops import Op
from affine_lsp.transforms.cost.outline import Repeat
from affine_lsp.transforms.cost.outlining import outline_of
from affine_lsp.transforms.search.sharing import column_plan, triangle_plan, wavefront_plan
from affine_lsp.transforms.steps.attempts import region_of_loop
from affine_lsp.transforms.steps.parallelize import PARALLELIZE

# One run of a loop has to take this long, to repay waking the threads and moving its data to them.
_LEAST_CYCLES = 100_000
_LEAST_BALANCE = 0.8  # The share of the threads' time in which they have an iteration to run.


def is_parallel(op: Op) -> bool:
    return has_trait(op, Trait.CONCURRENT) or is_gpu_op(op)


def _threads(loop: Op) -> int:
    return loop.scope.document.settings.machine.threads


def _would_lose_vectors(loop: Op) -> bool:
    """Tells whether an innermost loop is vectorized, and writes a buffer that it has two views of.

    OpenMP passes each view to the threads as a pointer of its own. The compiler then sees only
    that their ranges overlap, and stays with scalars.
    """
    if not is_affine_loop(loop) or not holds_no_loop(loop):
        return False
    scalars = [access for access in accesses_in(loop) if not access.lanes]
    views = Counter(buffer for buffer, _ in {(each.buffer, each.memref) for each in scalars})
    has_two_views = any(access.writes and views[access.buffer] > 1 for access in scalars)
    return has_two_views and any(each.limit is None for each in cost_of_loop(loop).inner_loops)


def _affordable_forks(loop: Op) -> int:
    """Tells how often one run of the loop can start the threads, if it has none in or around it."""
    if any(map(is_parallel, (*loop.ancestors(), *loop.walk()))):
        return 0
    forks = int(cost_of_loop(loop).cycles / _LEAST_CYCLES)
    return 0 if forks and any(map(_would_lose_vectors, loop.walk())) else forks


def _keeps_threads_busy(loop: Op) -> bool:
    """Tells whether the iterations divide among the threads evenly enough."""
    items = outline_of(region_of_loop(loop).scop)
    trips = next((item.trips for item in items if isinstance(item, Repeat)), 0)
    threads = _threads(loop)
    return trips > 0 and trips / (ceil(trips / threads) * threads) >= _LEAST_BALANCE


def _positions(trial: Trial) -> Iterator[Op]:
    """Yields the loops from the outside in. A step on one leaves those before it as they are."""
    position = 0
    while loops := trial.loops()[position:]:
        yield loops[0]
        position += 1


def parallelize_outermost(trial: Trial) -> None:
    """Takes each loop that is long enough and parallel, unless one around it has been taken."""
    for loop in _positions(trial):
        if (forks := _affordable_forks(loop)) and _keeps_threads_busy(loop):
            with suppress(EditRefused):
                if plan := triangle_plan(region_of_loop(loop).scop, _threads(loop), forks):
                    trial.follow(loop, plan)
                else:
                    trial.take(loop, PARALLELIZE(None), f"shares {name_of(loop)} among the threads")


def parallelize_by_columns(trial: Trial, nest: Op) -> None:
    """Raises `EditRefused`."""
    forks = _affordable_forks(nest)
    if forks and (plan := column_plan(region_of_loop(nest).scop, _threads(nest), forks)):
        trial.follow(nest, plan)


def parallelize_by_wavefronts(trial: Trial, nest: Op) -> None:
    """Raises `EditRefused`."""
    forks = _affordable_forks(nest)
    if forks and (plan := wavefront_plan(region_of_loop(nest).scop, forks)):
        trial.follow(nest, plan)
