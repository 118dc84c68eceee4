"""Holds each contest between versions of a nest only once, and none after the time is up."""

import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from affine_lsp.measure.errors import BenchError
from affine_lsp.measure.tuning.cutting import Cut
from affine_lsp.transforms.steps.attempts import region_of_loop

Winner = TypeVar("Winner")


def likeness(cut: Cut) -> Hashable:
    """Returns a key that nests of one shape and size share."""
    return region_of_loop(cut.nest).scop, cut.types, cut.distinct


@dataclass
class Contests(Generic[Winner]):
    deadline: float  # By `time.monotonic`. After it, the cost model chooses.
    _outcomes: dict[Hashable, Winner | BenchError | None] = field(default_factory=dict)

    @property
    def is_out_of_time(self) -> bool:
        return time.monotonic() > self.deadline

    def winner(self, key: Hashable, hold: Callable[[], Winner | None]) -> Winner | None:
        """Raises `BenchError` if the contest has failed, now or before."""
        if key not in self._outcomes:
            if self.is_out_of_time:
                raise BenchError("the time for measuring was used up")
            try:
                self._outcomes[key] = hold()
            except BenchError as error:
                self._outcomes[key] = error
        if isinstance(outcome := self._outcomes[key], BenchError):
            raise outcome
        return outcome
