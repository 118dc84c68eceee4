"""Describes the ways in which a run can end before its function returns."""

from enum import Enum, auto

from affine_lsp.equivalence.interpreter.values import Cell, Iteration, Step, step_at
from affine_lsp.ir.ops import Op


class Misuse(Enum):
    OUT_OF_BOUNDS = auto()
    OTHER_SIZES = auto()  # Two memrefs that an op takes do not fit each other.
    WRONG_CAST = auto()
    NO_SUCH_AXIS = auto()
    AFTER_FREE = auto()
    AFTER_RETURN = auto()  # The buffer was on the stack of a function or scope that has ended.
    WRONG_FREE = auto()
    CONSTANT_WRITTEN = auto()
    ZERO_DIVISOR = auto()
    DIVISION_OVERFLOW = auto()
    STEP_NOT_POSITIVE = auto()
    # These end only a strict run, since compiled code may well get past them.
    RACE = auto()
    BROKEN_PROMISE = auto()
    UNDEFINED_VALUE = auto()


class Stop(Exception):
    """The block that catches it first says where it happened."""

    op: Op | None = None
    iteration: Iteration = None
    cell: Cell | None = None

    @property
    def step(self) -> Step:
        assert self.op
        return step_at(self.op, self.iteration, self.cell)


class Undefined(Stop):
    """The program has undefined behaviour.

    For a memref of these `sizes`, the op would have been sound with the `wanted` ones.
    """

    def __init__(
        self,
        misuse: Misuse,
        cell: Cell | None = None,
        sizes: tuple[int, ...] = (),
        wanted: tuple[int, ...] = (),
    ) -> None:
        super().__init__(misuse)
        self.misuse, self.cell, self.sizes, self.wanted = misuse, cell, sizes, wanted


class Ended(Stop):
    """An assertion has failed, or the program has called `exit` or `abort`."""


class Stuck(Stop):
    """The run cannot tell what happens next. The message completes a sentence about the op."""

    def __init__(self, reason: str = "is not modelled", op: Op | None = None) -> None:
        super().__init__(reason)
        self.op = op


class OutOfWork(Stop):
    """The run has taken all the steps that it was allowed."""
