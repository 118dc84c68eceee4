"""Tells whether one version of some loops is to be recommended over another, and what differs."""

from dataclasses import dataclass

from affine_lsp.transforms.cost.bodies import Limit
from affine_lsp.transforms.cost.model import Cost

NEGLIGIBLE_CYCLES = 2000  # Over all the runs of some loops, this is less than a microsecond.
_NOISE = 0.03  # The model cannot tell this share of the time from nothing.
# A loss counts so much more than a gain, since it may be dearer on another machine.
_DISTRUST = 0.5


@dataclass(frozen=True, slots=True)
class Comparison:
    before: Cost
    after: Cost

    @property
    def speedup(self) -> float:
        return max(self.before.cycles, 1) / max(self.after.cycles, 1)

    @property
    def saved_cycles(self) -> float:
        return max(self.before.cycles - self.after.cycles, 0)

    @property
    def _losses(self) -> tuple[float, float]:
        before, after = self.before, self.after
        return max(after.compute - before.compute, 0), max(after.memory - before.memory, 0)

    @property
    def risk(self) -> float:
        """Gives the cycles that may be lost on a machine where memory is dearer against compute."""
        return self.after.cycles + _DISTRUST * sum(self._losses) - self.before.cycles * (1 + _NOISE)

    @property
    def loses_nothing(self) -> bool:
        return sum(self._losses) <= _NOISE * self.before.cycles

    @property
    def loses_in_memory(self) -> bool:
        """If it does not, most of its loss is in computing."""
        compute, memory = self._losses
        return memory > compute

    def _growth(self, limit: Limit) -> float:
        return self.after.cycles_under(limit) - self.before.cycles_under(limit)

    @property
    def new_limit(self) -> Limit | None:
        """Gives the limit that holds back the most cycles that it did not before."""
        limit = max(Limit, key=self._growth)
        return limit if self._growth(limit) > _NOISE * self.before.compute else None

    @property
    def eased_limit(self) -> Limit | None:
        limit = min(Limit, key=self._growth)
        return limit if -self._growth(limit) > _NOISE * self.before.compute else None
