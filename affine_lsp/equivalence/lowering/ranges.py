"""Computes the values that a counted loop gives its induction variable.

Where their number depends on data, the loop runs for `TRIPS` iterations, under a guard that tells
which of them count. A proof for every value of that parameter is one for the real loop.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from affine_lsp.equivalence.lowering.state import Lowering
from affine_lsp.equivalence.model.arithmetic import bits_of
from affine_lsp.equivalence.model.builder import Builder
from affine_lsp.equivalence.model.parameters import ANY_SIZE, range_of_type
from affine_lsp.equivalence.model.piecewise import at_least_zero, choice, is_affine, maximum
from affine_lsp.equivalence.model.program import Misuse
from affine_lsp.equivalence.model.terms import NotModelled, Term
from affine_lsp.ir.affine import Expr, constant, divide
from affine_lsp.ir.memory.domains import MAX_LOOP_DEPTH
from affine_lsp.ir.ops import Op
from affine_lsp.ir.types import INDEX, Type

TRIPS = "trips"
_INDEX_LIKE_BITS = (
    32  # A counter this wide falls under the assumption that indices do not overflow.
)


@contextmanager
def enough_trips(builder: Builder, op: Op, is_parallel: bool = False) -> Iterator[Expr]:
    trips = builder.parameters.declare(TRIPS, ANY_SIZE)
    with builder.loop(op, constant(0), trips, 1, is_parallel) as trip:
        yield trip


def check_depth(builder: Builder, op: Op) -> None:
    if builder.domain.depth >= MAX_LOOP_DEPTH:
        raise NotModelled(op, f"is nested deeper than the limit of {MAX_LOOP_DEPTH} loops")


@dataclass(frozen=True)
class Range:
    """It goes from `lower` by `step` to below `upper`.

    One that counts down has all three negated.
    """

    lower: Expr
    upper: Expr
    step: Expr
    type: Type | None = INDEX
    is_unsigned: bool = False
    counts_down: bool = False

    @property
    def trips(self) -> Expr:
        return maximum([constant(0), self._steps_to_end()])

    def _steps_to_end(self) -> Expr:
        """A loop that starts past its end makes no trip, also if its step is not positive."""
        distance = self.upper - self.lower
        is_idle = at_least_zero(-self.step, -distance)
        return choice(is_idle, constant(0), divide("ceildiv", distance, self.step))

    def variable(self, builder: Builder, value: Expr) -> Expr:
        """Returns the induction variable for one of its values, as a signed number."""
        value = -value if self.counts_down else value
        if not self.is_unsigned:
            return value
        is_small = at_least_zero(-value + range_of_type(self.type)[1])
        return choice(is_small, value, value - 2 ** bits_of(self.type), builder.integers.range_of)

    def at(self, builder: Builder, trip: Expr) -> Expr:
        return self.variable(builder, self.lower + trip * self.step)

    def can_be_followed(self, builder: Builder) -> bool:
        """Tells whether it ends, which it may not if its last step makes the counter wrap."""
        is_narrow = bits_of(self.type) < _INDEX_LIKE_BITS
        if (is_narrow or not self.step.terms) and builder.integers.interval(self.step)[0] <= 0:
            return False
        low, high = (
            (0, 2 ** bits_of(self.type) - 1) if self.is_unsigned else range_of_type(self.type)
        )
        limit = -low if self.counts_down else high
        if builder.integers.interval(self.upper - 1 + self.step)[1] <= limit:
            return True
        end = self.lower + self.trips * self.step
        # Small sizes are enough to pass a limit that is 0, or that a constant bound is close to.
        is_near = not limit or not (self.upper.terms or self.step.terms)
        if not end.terms or is_narrow or is_near:
            return builder.integers.is_impossible(at_least_zero(end - limit - 1))
        builder.parameters.may_overflow |= self.type != INDEX
        return True

    @contextmanager
    def iterations(
        self, state: Lowering, op: Op, is_parallel: bool = False
    ) -> Iterator[tuple[Term, Expr]]:
        """Runs what is inside in each iteration. Yields the variable, and the trips so far."""
        builder = state.builder
        if not self.step.terms and self.trips == constant(1) and is_affine(self.lower):
            yield builder.term_of(self.variable(builder, self.lower)), constant(0)
        else:
            with self._loop(state, op, is_parallel) as values, state.effects.iteration(op):
                yield values

    @contextmanager
    def _loop(self, state: Lowering, op: Op, is_parallel: bool) -> Iterator[tuple[Term, Expr]]:
        builder, lower, step = state.builder, self.lower, self.step
        check_depth(builder, op)
        builder.require(Misuse.STEP_NOT_POSITIVE, [step - 1], op)
        if step.terms:
            builder.require(Misuse.ENDLESS, [maximum([step - 1, lower - self.upper])], op)
        digits = state.memory.digits
        if digits.is_on and (lower, step) == (constant(0), constant(1)) and is_affine(self.upper):
            with digits.loop(op, self.upper, is_parallel) as value:
                yield builder.term_of(self.variable(builder, value)), value
        elif not step.terms and is_affine(lower) and is_affine(self.upper):
            with builder.loop(op, lower, self.upper, step.const, is_parallel) as value:
                trip = divide("floordiv", value - lower, step)
                yield builder.term_of(self.variable(builder, value)), trip
        elif (trips := builder.affine(self._steps_to_end())) is not None:
            with builder.loop(op, constant(0), trips, 1, is_parallel) as trip:
                yield builder.term_of(self.at(builder, trip)), trip
        else:
            with enough_trips(builder, op, is_parallel) as trip:
                margins = [self.upper - lower - trip * step - 1]
                margins += [self.upper - lower - 1] if step.terms else []
                runs = builder.condition_of(at_least_zero(*margins))
                with builder.guarded(runs):
                    yield builder.term_of(self.at(builder, trip)), trip
