"""Writes a register tile: it packs the operands, jams the rows, and carries vectors of sums."""

from collections.abc import Iterator
from contextlib import nullcontext, suppress

from affine_lsp.editing.checking import EditRefused
from affine_lsp.features.optimizing.accumulators import carry_accumulators, has_accumulator
from affine_lsp.features.optimizing.threads import is_parallel
from affine_lsp.features.optimizing.trials import Trial, bottom_up, name_of
from affine_lsp.features.optimizing.vectors import vectorize_loop
from affine_lsp.ir.memory.control import trip_count
from affine_lsp.ir.memory.domains import is_affine_loop
from affine_lsp.ir.op_table import Effect, effect_of
from affine_lsp.ir.ops import Op
from affine_lsp.polyhedral.model.extraction import ScopRegion
from affine_lsp.transforms.search.register_tiles import RegisterTile
from affine_lsp.transforms.search.tile_shapes import MAX_WIDTHS, widest_vector
from affine_lsp.transforms.steps.attempts import region_of_loop, root_of
from affine_lsp.transforms.steps.pack import PACK, Packed
from affine_lsp.transforms.steps.parallelize import PARALLELIZE
from affine_lsp.transforms.steps.peel import PEEL
from affine_lsp.transforms.steps.unroll_jam import UNROLL_JAM

_NARROWING = 4


def _trips(loop: Op) -> int | None:
    return trip_count(root_of(region_of_loop(loop)))


class _Tiler:
    """Finishes a register tile. Its loops go by their names, which the steps leave as they are."""

    def __init__(self, trial: Trial, region: ScopRegion, tile: RegisterTile) -> None:
        def name_at(level: int) -> str:
            return region.induction_variable(tile.focus.loops[level].number).name

        def buffers_of(statements: tuple[int, ...]) -> list[str]:
            ops = (region.ops[number] for number in statements)
            memrefs = (op.uses[effect_of(op) is Effect.STORE].value for op in ops)
            return list(dict.fromkeys(memref.spelling for memref in memrefs))

        shape = self.shape = tile.shape
        self.trial, self.leaves_rows = trial, tile.leaves_rows
        self.tail = 0  # The loops in this many characters at the end of the file are left alone.
        self.lane, self.row = name_at(shape.lane_level), name_at(shape.row_level)
        self.panel = name_at((*shape.inner, shape.row_level)[0])
        self.reductions = [name_at(level) for level in reversed(shape.reductions)]
        self.needed, self.optional = buffers_of(shape.needs_packing), buffers_of(shape.may_pack)

    def _holds_contraction(self, loop: Op) -> bool:
        """The loops that were split off the nest have the same names, but sum nothing."""
        inside = filter(is_affine_loop, loop.walk())
        named = (op for op in inside if name_of(op) == self.reductions[0])
        return any(op.results or has_accumulator(op) for op in named)

    def _each_loop(self, name: str) -> Iterator[Op]:
        def find() -> list[Op]:
            named = (loop for loop in self.trial.loops() if name_of(loop) == name)
            end = len(self.trial.document.text) - self.tail
            return [loop for loop in named if loop.start < end and self._holds_contraction(loop)]

        return bottom_up(find)

    def _set_last_rows_aside(self) -> None:
        """Their nest follows the tiles, so its distance from the end of the file never changes."""
        tiles = list(self._each_loop(self.row))[-1:]
        later = [op.start for op in self.trial.loops() for each in tiles if op.start > each.end]
        self.tail = len(self.trial.document.text) - later[0] if later else 0

    def _pack(self, buffer: str) -> None:
        for panel in self._each_loop(self.panel):
            effect = f"copies a panel of {buffer} in the order of its use"
            self.trial.take(panel, PACK(Packed(buffer, self.lane)), effect)

    def finish(self) -> None:
        """Raises `EditRefused`."""
        trial, rows = self.trial, self.shape.rows
        if self.leaves_rows:
            self._set_last_rows_aside()
        for buffer in self.needed:
            self._pack(buffer)
        for buffer in (each for each in self.optional if each not in self.needed):
            with suppress(EditRefused):
                self._pack(buffer)
        for loop in self._each_loop(self.row):
            if self._is_triangular(loop):
                trial.take(loop, PEEL(None), f"parts the whole tiles of {self.row} from the rest")
        for loop in self._each_loop(self.row):
            if not self._is_triangular(loop) and (_trips(loop) or rows) >= rows:
                effect = f"runs {rows} iterations of {self.row} side by side"
                trial.take(loop, UNROLL_JAM(rows), effect)
        for name in self.reductions:
            for loop in self._each_loop(name):
                if has_accumulator(loop):
                    carry_accumulators(trial, loop)
        self._vectorize()

    def _vectorize(self) -> None:
        """Whole tiles get all the lanes, and what is left of them gets narrower vectors."""
        for turn in range(MAX_WIDTHS):
            for loop in self._each_loop(self.lane):
                if (lanes := self._lanes_for(loop, turn)) > 1:
                    with suppress(EditRefused) if turn else nullcontext():
                        vectorize_loop(self.trial, loop, lanes)

    def _lanes_for(self, loop: Op, turn: int) -> int:
        """A loop of unknown length gets whole vectors first, and then one narrower width."""
        root, most = root_of(region_of_loop(loop)), self.shape.lanes
        if root.step.const != 1 or (not turn and self._follows_row(loop)):
            return 1
        if (trips := trip_count(root)) is not None:
            return min(widest_vector(trips), most)
        return (most, most // _NARROWING, 1)[turn]

    def _follows_row(self, lane_loop: Op) -> bool:
        """Tells whether its bounds move with the rows, as they do on the diagonal of a triangle."""
        return any(use.value.name == self.row for use in lane_loop.uses)

    def _is_triangular(self, row_loop: Op) -> bool:
        inner = (op for op in row_loop.walk() if is_affine_loop(op) and name_of(op) == self.lane)
        return any(map(self._follows_row, inner))


def write_register_tile(trial: Trial, nest: Op, tile: RegisterTile) -> None:
    """Raises `EditRefused`."""
    tiler, was_parallel = _Tiler(trial, region_of_loop(nest), tile), is_parallel(nest)
    trial.follow(nest, tile.plan)
    tiler.finish()
    if was_parallel:
        _parallelize_around(trial)


def _parallelize_around(trial: Trial) -> None:
    """Where the tiles have moved a parallel loop inwards, the new outermost loop takes over."""

    def is_in_the_way(loop: Op) -> bool:
        return not is_parallel(loop) and any(map(is_parallel, loop.walk()))

    for loop in bottom_up(lambda: list(filter(is_in_the_way, trial.nests()))):
        effect = f"makes {name_of(loop)} parallel, since it now stands around a parallel loop"
        trial.take(loop, PARALLELIZE(None), effect)
