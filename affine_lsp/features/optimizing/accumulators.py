"""Moves a nest's sums between memory and `iter_args`, to wherever they serve its speed."""

from contextlib import suppress

from affine_lsp.editing.checking import EditRefused
from affine_lsp.features.optimizing.trials import Trial, bottom_up, holds_no_loop, name_of
from affine_lsp.ir.memory.domains import is_affine_loop
from affine_lsp.ir.op_table import Effect, effect_of
from affine_lsp.ir.ops import Op
from affine_lsp.ir.types import Scalar
from affine_lsp.transforms.steps.attempts import region_of_loop, root_of
from affine_lsp.transforms.steps.carry import CARRY, accumulators_of
from affine_lsp.transforms.steps.spill import SPILL


def has_accumulator(loop: Op) -> bool:
    region = region_of_loop(loop)
    return any(accumulators_of(region.scop, root_of(region)))


def carry_accumulators(trial: Trial, loop: Op) -> None:
    trial.take(loop, CARRY(None), f"keeps the sums of {name_of(loop)} in iter_args")


def carry_crowded_accumulators(trial: Trial) -> None:
    """Carries the accumulators of each innermost loop that has several stores.

    Unless the pointers are marked for LLVM, each store may overwrite the other's cell. It then
    keeps the sums in memory, and neither vectorizes the loop nor hides its latency.
    """

    def is_crowded(loop: Op) -> bool:
        stores = sum(effect_of(op) is Effect.STORE for op in loop.walk())
        return stores > 1 and holds_no_loop(loop) and has_accumulator(loop)

    for loop in bottom_up(lambda: list(filter(is_crowded, trial.loops()))):
        with suppress(EditRefused):
            carry_accumulators(trial, loop)


def carried_sums(nest: Op) -> list[Op]:
    """Returns the inner loops that carry one scalar. One with more has been tuned already."""
    inner = filter(is_affine_loop, nest.walk()[1:])
    return [op for op in inner if [type(each) for each in op.result_types] == [Scalar]]


def spill_carried_sums(trial: Trial) -> None:
    """Puts each such sum in memory, where it keeps no loop from changing places with another."""
    for loop in bottom_up(lambda: carried_sums(trial.loops()[0])):
        with suppress(EditRefused):
            trial.take(loop, SPILL(None), f"keeps the sum of {name_of(loop)} in memory")
