"""Chooses the size of a nest's register tile by timing a few, in a kernel of its own."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from affine_lsp.features.loops.locating import path_of
from affine_lsp.features.optimizing.registers import write_register_tile
from affine_lsp.features.optimizing.trials import Trial
from affine_lsp.ir.ops import Op
from affine_lsp.ir.reading.reader import counted
from affine_lsp.measure.errors import BenchError
from affine_lsp.measure.kernels import Kernel
from affine_lsp.measure.timing import Effort, Timing, Workbench, duration_text
from affine_lsp.measure.tuning.contests import Contests, likeness
from affine_lsp.measure.tuning.copies import with_steps
from affine_lsp.measure.tuning.cutting import Cut, cut_of, kernel_for
from affine_lsp.measure.tuning.probing import Probe
from affine_lsp.measure.workloads import workload_for
from affine_lsp.transforms.search.register_tiles import RegisterTile, register_tiles_for
from affine_lsp.transforms.search.tile_shapes import TileSize
from affine_lsp.transforms.search.tuning import Tiling, tilings_of
from affine_lsp.transforms.steps.attempts import region_of_loop

# The usual size comes first. The wider ones suit a machine with larger vectors than it is told.
_SIZES = (TileSize(), TileSize(2, 6), TileSize(4, 4), TileSize(4, 2), TileSize(8, 4))
_EFFORT = Effort(rounds=2, seconds=0.02, checks_signs=False)


@dataclass(frozen=True)
class _Winner:
    size: TileSize
    remark: str


def _first_tile(nest: Op, size: TileSize) -> RegisterTile | None:
    machine = nest.scope.document.settings.machine
    return next(iter(register_tiles_for(region_of_loop(nest).scop, size, machine)), None)


def _write_tile(size: TileSize, trial: Trial, nest: Op) -> None:
    if tile := _first_tile(nest, size):
        write_register_tile(trial, nest, tile)


@dataclass
class TileTuner:
    """It stands in for `tilings_of`. Nests of one shape and size are timed once."""

    bench: Workbench
    contests: Contests[_Winner]
    say: Callable[[str], None]

    def tilings(self, probe: Probe, nest: Op) -> Iterator[Tiling]:
        modelled = list(tilings_of(nest))
        try:
            winner = self._winner(probe, nest) if modelled else None
        except BenchError:
            return iter(modelled)
        tile = winner and _first_tile(nest, winner.size)
        return iter([Tiling(tile, winner.remark)] if winner and tile else [])

    def _winner(self, probe: Probe, nest: Op) -> _Winner | None:
        cut = cut_of(nest)
        numbers = probe.numbers_for(cut)
        hold = partial(self._hold_contest, cut, numbers)
        return self.contests.winner((likeness(cut), numbers), hold)

    def _hold_contest(self, cut: Cut, numbers: tuple[Sequence[int], ...]) -> _Winner | None:
        """A later size has to beat the best before it by more than the noise."""
        original, settings = kernel_for(cut), cut.nest.scope.document.settings
        entrants: dict[str, tuple[TileSize, Kernel]] = {}
        for size in _SIZES:
            kernel = with_steps(original, settings, partial(_write_tile, size))
            if kernel is not original:
                entrants.setdefault(kernel.document.text, (size, kernel))
        if not entrants:
            raise BenchError("no tile can be written")
        sizes, kernels = zip(*entrants.values())
        prepared = [self.bench.prepare(kernel) for kernel in (original, *kernels)]
        programs = self.bench.build(prepared, workload_for(prepared[0], *numbers))
        before, *timings = self.bench.time(programs, _EFFORT)
        if isinstance(before, BenchError):
            raise before
        best, winner, gain = before, None, "none wins"
        for size, timing in zip(sizes, timings):
            if isinstance(timing, Timing) and timing.beats(best):
                times = f"{duration_text(before.seconds)} to {duration_text(timing.seconds)}"
                speed = f"{before.seconds / timing.seconds:.2f} times as fast"
                best, winner = timing, _Winner(size, f"measured {speed}, from {times}")
                gain = f"the best is {speed}"
        self.say(f"Timed {counted(len(sizes), 'register tile')} for {path_of(cut.nest)}: {gain}")
        return winner
