"""Holds the passes of `optimize`. Each tries to improve one nest, or else leaves it alone."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from math import inf

from affine_lsp.editing.checking import try_edit
from affine_lsp.editing.diffing import splices_between
from affine_lsp.features.diagnostics import Progress
from affine_lsp.features.excerpts.excerpt import text_of
from affine_lsp.features.excerpts.finished import Finished
from affine_lsp.features.fixing import fix_document
from affine_lsp.features.isolation import guard, skipped
from affine_lsp.features.loops.nests import function_name, least_gains, nests_in
from affine_lsp.features.optimizing.account import Account
from affine_lsp.features.optimizing.accumulators import (
    carried_sums,
    carry_crowded_accumulators,
    spill_carried_sums,
)
from affine_lsp.features.optimizing.neighbours import cheap_neighbours, fuse_all, has_short_sums
from affine_lsp.features.optimizing.registers import write_register_tile
from affine_lsp.features.optimizing.threads import (
    parallelize_by_columns,
    parallelize_by_wavefronts,
    parallelize_outermost,
)
from affine_lsp.features.optimizing.trials import Trial, cost_of_loop, moved_span, trial_on
from affine_lsp.features.optimizing.vectors import (
    follow_with_vectors,
    lanes_in_place_of_jam,
    vectorize_within_rows,
)
from affine_lsp.features.quarantine import quarantines_in
from affine_lsp.features.wording.speed import gain_text
from affine_lsp.ir.document import Document
from affine_lsp.ir.ops import Op
from affine_lsp.ir.symbols import function_of
from affine_lsp.polyhedral.budget import OutOfBudget
from affine_lsp.syntax.spans import Span
from affine_lsp.transforms.search.scalars import scratch_accumulator
from affine_lsp.transforms.search.tuning import Chooser, Tuning, cycles_to_beat
from affine_lsp.transforms.work import run_count

_MAX_PLANS = 16  # For one nest in one pass.
_IN_REGISTERS = "the sums of a whole tile stay in vector registers"

# Improves a nest if that saves more than so many cycles, and tells whether it has.
_Pass = Callable[[Op, float], bool]


def moved_by_edit(span: Span, old: str, new: str) -> Span:
    return moved_span(span, splices_between(old, new))


class Passes:
    """Each method that takes a nest and a least gain can be given to `each_nest`."""

    def __init__(
        self,
        document: Document,
        account: Account,
        within: Span | None,
        progress: Progress | None,
        chooser: Chooser,
        finished: Finished,
    ) -> None:
        self._chooser, self._finished = chooser, finished
        # For the text of a nest, this is a gain that carrying its scalars has failed to give.
        self._failed_carries: dict[str, float] = {}
        self.document, self.account, self.progress = document, account, progress
        self.quarantines = {} if within else quarantines_in(document)
        self._within, self._text = within, document.text

    @property
    def span(self) -> Span:
        text = self.document.text
        return moved_by_edit(self._within, self._text, text) if self._within else Span(0, len(text))

    def _nests(self, offset: int = 0) -> Iterator[Op]:
        start, end = self.span
        span = Span(max(start, offset), end)
        return nests_in(self.document, span, self.quarantines, self._finished.has)

    def each_nest(self, improve: _Pass) -> None:
        """A nest that has changed is looked at again, since its other loops may now matter."""
        gains, offset, changes = least_gains(self._nests()), 0, 0
        while nest := next(self._nests(offset), None):
            start, offset, has_changed = nest.start, nest.name_span.end, False
            if self.progress:
                self.progress(nest.end, len(self.document.text))
            with guard("optimization", nest):
                try:
                    has_changed = improve(nest, gains[function_name(nest)])
                except OutOfBudget as error:
                    self.account.stopped(self.document, skipped(nest, "optimization", str(error)))
            changes = changes + 1 if has_changed else 0
            if 0 < changes < _MAX_PLANS:
                offset = start

    def tune(self, is_final: bool, nest: Op, least_gain: float) -> bool:
        for tuning in self._chooser.tunings(nest, is_final, least_gain):
            gain = "; ".join(filter(None, [gain_text(tuning.speed), tuning.remark]))
            return self._follow(nest, tuning, gain)
        return False

    def _follow(self, nest: Op, tuning: Tuning, gain: str) -> bool:
        """A plan that has been timed is written just as it was timed."""
        start, lanes = (
            nest.start,
            lanes_in_place_of_jam(tuning.plan, self.document.settings.machine),
        )
        if lanes > 1 and not tuning.remark:
            with trial_on(nest, self.account) as trial:
                follow_with_vectors(trial, nest, tuning.plan, lanes)
                return trial.keep(gain)
        current = self._nest_at(start)
        assert current
        with trial_on(current, self.account) as trial:
            trial.follow(current, tuning.plan)
            return trial.keep(gain)
        return False

    def _tile_registers(self, nest: Op, least_gain: float) -> bool:
        limit, start = cycles_to_beat(nest, cost_of_loop(nest), least_gain), nest.start
        for tiling in self._chooser.tilings(nest) if limit > 0 else ():
            current = self._nest_at(start)
            assert current
            with trial_on(current, self.account) as trial:
                write_register_tile(trial, current, tiling.tile)
                if tiling.remark or trial.cost().cycles < limit:
                    return trial.keep("; ".join(filter(None, [_IN_REGISTERS, tiling.remark])))
        return False

    def _is_costly(self, nest: Op, least_gain: float) -> bool:
        return cost_of_loop(nest).cycles * run_count(nest) > least_gain

    def _finish(
        self, take_steps: Callable[[Trial], None], gain: str, nest: Op, least_gain: float
    ) -> bool:
        """Keeps steps that make up for what the compiler cannot know, which the model ignores."""
        if self._is_costly(nest, least_gain):
            with trial_on(nest, self.account) as trial:
                take_steps(trial)
                return trial.keep(gain)
        return False

    def vectorize(self, nest: Op, least_gain: float) -> bool:
        steps = partial(vectorize_within_rows, least_gain=least_gain)
        return self._finish(steps, "the compiler cannot rule out a dependence", nest, least_gain)

    def carry(self, nest: Op, least_gain: float) -> bool:
        gain = "no other store can then seem to overwrite them"
        return self._finish(carry_crowded_accumulators, gain, nest, least_gain)

    def parallelize(self, nest: Op, _: float) -> bool:
        """Even a nest with a small share counts, since the threads make all the others shorter."""
        gain = "it is the outermost loop that is parallel and long enough"
        passes: list[_Pass] = [
            partial(self._finish, parallelize_outermost, gain),
            self._parallelize_columns,
            self._parallelize_diagonals,
        ]
        return self._first_of(passes, nest, 0)

    def _parallelize_columns(self, nest: Op, least_gain: float) -> bool:
        steps = partial(parallelize_by_columns, nest=nest)
        return self._finish(steps, "no block needs anything of another", nest, least_gain)

    def _parallelize_diagonals(self, nest: Op, least_gain: float) -> bool:
        steps = partial(parallelize_by_wavefronts, nest=nest)
        gain = "the tiles on one diagonal need nothing of each other"
        return self._finish(steps, gain, nest, least_gain)

    def _first_of(self, passes: Sequence[_Pass], nest: Op, least_gain: float) -> bool:
        """Stops at the first that succeeds. One that fails may still leave the nest's ops stale."""
        start = nest.start
        for improve in passes:
            if (current := self._nest_at(start)) and improve(current, least_gain):
                return True
        return False

    def _put_in_order(self, nest: Op, least_gain: float) -> bool:
        return self._first_of([self._tile_registers, partial(self.tune, False)], nest, least_gain)

    def _once_spilled(self, improve: _Pass, nest: Op, least_gain: float) -> bool:
        if not carried_sums(nest) or not self._is_costly(nest, least_gain):
            return False
        return self._once_prepared(self._spill, improve, nest, least_gain)

    def _tile_with_neighbours(self, nest: Op, least_gain: float) -> bool:
        """A short sum gains much if its start and its end stay in the tile's registers too."""
        if not self._is_costly(nest, least_gain) or not has_short_sums(nest):
            return False
        return self._once_prepared(self._fuse_neighbours, self._tile_registers, nest, least_gain)

    def _fuse_neighbours(self, nest: Op) -> Op | None:
        """Returns the fused nest with its sum in `iter_args`, if it comes to that."""
        first, last = cheap_neighbours(nest)
        if first is last or not self.span.start <= first.start < last.end <= self.span.end:
            return None
        with trial_on(first, self.account, last) as trial:
            fuse_all(trial)
            trial.keep()
        nests = nests_in(self.document, trial.span, {}) if trial.is_kept else ()
        fused = next(filter(scratch_accumulator, nests), None)
        return fused and self._carry_and_forward(fused)

    def reorder(self, nest: Op, least_gain: float) -> bool:
        passes: list[_Pass] = [
            self._tile_with_neighbours,
            self._tile_registers,
            partial(self._once_spilled, self._put_in_order),
            partial(self.tune, False),
        ]
        return not scratch_accumulator(nest) and self._first_of(passes, nest, least_gain)

    def _spill(self, nest: Op) -> Op | None:
        start = nest.start
        with trial_on(nest, self.account) as trial:
            spill_carried_sums(trial)
            trial.keep()
        return self._nest_at(start) if trial.is_kept else None

    def _nest_at(self, offset: int) -> Op | None:
        """Returns None once forwarding has found the last nest to be dead."""
        return next(self._nests(offset), None)

    def _carry_and_forward(self, nest: Op) -> Op | None:
        """Carries the nest's scratch accumulators, and returns what is then left of the nest."""
        document, start = self.document, nest.start
        current: Op | None = nest
        while current and (accumulator := scratch_accumulator(current)):
            self.account.carrying(accumulator)
            try_edit(document, accumulator.splices(), keep=True)
            current = self._nest_at(start)
        if current is None:
            return None
        carried, span, function = document.text, current.span, function_of(current)
        within = self.span if self._within or not function else function.span
        fix_document(document, ["forward"], within, self.progress, self.account)
        return self._nest_at(moved_by_edit(span, carried, document.text).start)

    def _once_prepared(
        self, prepare: Callable[[Op], Op | None], improve: _Pass, nest: Op, least_gain: float
    ) -> bool:
        """Takes steps that gain nothing by themselves, and takes them back unless others follow."""
        text, entries, is_improved = self.document.text, len(self.account.entries), False
        try:
            prepared = prepare(nest)
            is_improved = prepared is not None and improve(prepared, least_gain)
        finally:
            if not is_improved:
                self.document.apply(splices_between(self.document.text, text))
                del self.account.entries[entries:]
        return is_improved

    def tune_in_registers(self, nest: Op, least_gain: float) -> bool:
        code = text_of(nest)
        if self._failed_carries.get(code, inf) <= least_gain or not scratch_accumulator(nest):
            return False
        tile_once_spilled = partial(self._once_spilled, self._tile_registers)
        passes: list[_Pass] = [self._tile_registers, tile_once_spilled, partial(self.tune, True)]
        tune = partial(self._first_of, passes)
        if self._once_prepared(self._carry_and_forward, tune, nest, least_gain):
            return True
        self._failed_carries[code] = least_gain
        return False

    def fuse_and_forward(self) -> list[str]:
        within = self._within and self.span
        kinds, account, finished = ["fuse", "forward"], self.account, self._finished
        return fix_document(self.document, kinds, within, self.progress, account, finished=finished)
