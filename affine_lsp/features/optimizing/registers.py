"""Takes the steps that put the sums of a nest in registers, where a compiler may not dare to."""

from collections.abc import Callable, Iterator
from contextlib import suppress

from affine_lsp.editing.checking import EditRefused
from affine_lsp.features.optimizing.trials import Trial
from affine_lsp.ir.memory.control import trip_count
from affine_lsp.ir.memory.domains import is_affine_loop
from affine_lsp.ir.op_table import Effect, Trait, effect_of, has_trait
from affine_lsp.ir.ops import Op
from affine_lsp.polyhedral.model.extraction import Region
from affine_lsp.transforms.search.register_tiles import VECTORS_IN_A_ROW, RegisterTile
from affine_lsp.transforms.steps.attempts import region_of_loop, root_of
from affine_lsp.transforms.steps.carry import CARRY, accumulators_of
from affine_lsp.transforms.steps.pack import PACK, Packed
from affine_lsp.transforms.steps.peel import PEEL
from affine_lsp.transforms.steps.unroll_jam import UNROLL_JAM
from affine_lsp.transforms.steps.vectorize import VECTORIZE


def _name_of(loop: Op) -> str:
    return loop.body.arguments[0].name


def _trips(loop: Op) -> int | None:
    return trip_count(root_of(region_of_loop(loop)))


def _is_innermost(loop: Op) -> bool:
    return not any(map(is_affine_loop, loop.walk()[1:]))


def _bottom_up(find: Callable[[], list[Op]]) -> Iterator[Op]:
    """Finds the ops anew after each edit. An edit of one must leave those above it alone."""
    for position in reversed(range(len(find()))):
        yield from find()[position : position + 1]


def _has_accumulator(loop: Op) -> bool:
    region = region_of_loop(loop)
    return any(accumulators_of(region.scop, root_of(region)))


def _carry(trial: Trial, loop: Op) -> None:
    trial.take(loop, CARRY(None), f"keeps the sums of {_name_of(loop)} in iter_args")


def carry_crowded_accumulators(trial: Trial) -> None:
    """Carries the accumulators of each innermost loop that has several stores.

    Unless the pointers are marked for LLVM, each store may overwrite the other's cell. It then
    keeps the sums in memory, and neither vectorizes the loop nor hides its latency.
    """

    def is_crowded(loop: Op) -> bool:
        stores = sum(effect_of(op) is Effect.STORE for op in loop.walk())
        return stores > 1 and _is_innermost(loop) and _has_accumulator(loop)

    for loop in _bottom_up(lambda: list(filter(is_crowded, trial.loops()))):
        with suppress(EditRefused):
            _carry(trial, loop)


class _Tiler:
    """Finishes a register tile. Its loops go by their names, which the steps leave as they are."""

    def __init__(self, trial: Trial, region: Region, tile: RegisterTile) -> None:
        def name_at(level: int) -> str:
            return region.induction_variable(tile.focus.loops[level].number).name

        def buffers_of(statements: tuple[int, ...]) -> list[str]:
            ops = (region.ops[number] for number in statements)
            memrefs = (op.uses[effect_of(op) is Effect.STORE].value for op in ops)
            return list(dict.fromkeys(memref.spelling for memref in memrefs))

        shape = self.shape = tile.shape
        self.trial = trial
        self.lane, self.row = name_at(shape.lane_level), name_at(shape.row_level)
        self.panel = name_at((*shape.inner, shape.row_level)[0])
        self.reductions = [name_at(level) for level in reversed(shape.reductions)]
        self.needed, self.optional = buffers_of(shape.needs_packing), buffers_of(shape.may_pack)

    def _holds_contraction(self, loop: Op) -> bool:
        """The loops that copy a packed buffer have the same names, but compute nothing."""
        for op in loop.walk():
            computes = not op.regions and op.results and effect_of(op) is not Effect.LOAD
            if computes and not has_trait(op, Trait.APPLIES_MAP):
                around = {_name_of(each) for each in op.ancestors() if is_affine_loop(each)}
                if around >= {self.row, *self.reductions}:
                    return True
        return False

    def _each_loop(self, name: str) -> Iterator[Op]:
        def find() -> list[Op]:
            named = (loop for loop in self.trial.loops() if _name_of(loop) == name)
            return list(filter(self._holds_contraction, named))

        return _bottom_up(find)

    def _pack(self, buffer: str) -> None:
        for panel in self._each_loop(self.panel):
            effect = f"copies a panel of {buffer} in the order of its use"
            self.trial.take(panel, PACK(Packed(buffer, self.lane)), effect)

    def finish(self) -> None:
        """Raises `EditRefused`."""
        trial, rows = self.trial, self.shape.rows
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
                if _has_accumulator(loop):
                    _carry(trial, loop)
        self._vectorize()

    def _vectorize(self) -> None:
        """Whole tiles get all the lanes. What may be left of them gets a single vector."""
        for loop in self._each_loop(self.lane):
            trips = _trips(loop)
            if trips != 1 and not self._follows_row(loop):
                self._widen(loop, trips or self.shape.lanes)
        for loop in self._each_loop(self.lane):
            if _trips(loop) is None and root_of(region_of_loop(loop)).step.const == 1:
                with suppress(EditRefused):
                    self._widen(loop, max(self.shape.lanes // VECTORS_IN_A_ROW, 2))

    def _widen(self, loop: Op, lanes: int) -> None:
        self.trial.take(loop, VECTORIZE(lanes), f"runs {self.lane} in {lanes} lanes")

    def _follows_row(self, lane_loop: Op) -> bool:
        """Tells whether its bounds move with the rows, as they do on the diagonal of a triangle."""
        return any(use.value.name == self.row for use in lane_loop.uses)

    def _is_triangular(self, row_loop: Op) -> bool:
        inner = (op for op in row_loop.walk() if is_affine_loop(op) and _name_of(op) == self.lane)
        return any(map(self._follows_row, inner))


def write_register_tile(trial: Trial, nest: Op, tile: RegisterTile) -> None:
    """Raises `EditRefused`."""
    tiler = _Tiler(trial, region_of_loop(nest), tile)
    trial.follow(nest, tile.plan)
    tiler.finish()
