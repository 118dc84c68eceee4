"""Looks for a difference by running both versions on small instances."""

import math
from collections.abc import Iterator, Sequence
from itertools import chain, islice, product, zip_longest
from random import Random

import islpy as isl

from affine_lsp.ir.affine import variable
from affine_lsp.polyhedral.equivalence.arithmetic import Number, are_same
from affine_lsp.polyhedral.equivalence.blame import Trace, parting_of, step_of
from affine_lsp.polyhedral.equivalence.builder import inside
from affine_lsp.polyhedral.equivalence.evaluation import Evaluator, Instance
from affine_lsp.polyhedral.equivalence.flow import Flow
from affine_lsp.polyhedral.equivalence.history import Event, history_of
from affine_lsp.polyhedral.equivalence.induction import Mismatch
from affine_lsp.polyhedral.equivalence.outcomes import (
    Cell,
    Fault,
    OtherCall,
    OtherValue,
    Step,
    Witness,
)
from affine_lsp.polyhedral.equivalence.program import Call, Misuse, Output, Passed
from affine_lsp.polyhedral.equivalence.safety import Violation
from affine_lsp.polyhedral.equivalence.sets import (
    Point,
    first_points,
    nearest,
    where,
    with_parameters,
)
from affine_lsp.polyhedral.equivalence.terms import Apply, Buffer, Term
from affine_lsp.polyhedral.sets.points import universe

_MAX_CELLS, _RANDOM_CELLS = 4096, 6
_LAST_DIGITS, _FAST_MATH = 1e-5, 1e-2  # relative errors that are no difference


def _are_close(first: Number | None, second: Number | None, tolerance: float) -> bool:
    if not isinstance(first, float) or not isinstance(second, float):
        return False
    return not abs(first - second) > tolerance * max(abs(first), abs(second), tolerance)


def fault_of(violation: Violation, flow: Flow, instance: Instance) -> Fault | None:
    requirement, evaluator = violation.requirement, Evaluator(flow, instance)
    points = with_parameters(violation.points, instance.parameters)
    if points.is_empty():
        return None
    point = nearest(points, ())
    subscripts, sizes = (
        tuple(evaluator.index(expr, point) for expr in exprs)
        for exprs in (requirement.subscripts, requirement.sizes)
    )
    cell = Cell(requirement.buffer.name, subscripts or None)
    step = step_of(evaluator, requirement.op, requirement.domain, point, cell)
    return Fault(requirement.misuse, step, sizes)


class Trial:
    """Both versions on one instance."""

    def __init__(self, flows: tuple[Flow, Flow], instance: Instance) -> None:
        self._instance = instance
        self._before = Evaluator(flows[0], instance)
        self._after = Evaluator(flows[1], instance, guesses_undefined=True)
        self._is_undefined = instance.has_zero_divisor  # the first version may have no outputs

    def _compare(self, subject: Cell | Step, first: Trace, second: Trace) -> OtherValue | None:
        if (old := first.value) is None or (new := second.value) is None or are_same(old, new):
            return None
        if self._before.is_loose or self._after.is_loose:
            is_finite = isinstance(old, float) and math.isfinite(old - new)
            if not (self._instance.is_tame and is_finite) or _are_close(old, new, _FAST_MATH):
                return None
        first, second, is_misread = parting_of(first, second)
        is_approximate = self._before.is_approximate or self._after.is_approximate
        if (
            is_approximate
            and not is_misread
            and _are_close(first.value, second.value, _LAST_DIGITS)
        ):
            return None
        return OtherValue(subject, (old, new), first.origin(), second.origin(), is_misread)

    def _written(self, buffers: Sequence[Buffer | None]) -> isl.Set:
        """The cells that either version writes."""
        buffer = buffers[0]
        assert buffer
        cells = isl.Set.empty(universe(buffer.rank).get_space())
        for evaluator, own in zip((self._before, self._after), buffers):
            for write in evaluator.flow.program.writes.get(own, ()) if own else ():
                relation = evaluator.flow.timed(write).relation
                cells |= with_parameters(relation.range(), self._instance.parameters)
        for each in buffers:
            if each and each.type and (each.layout is None or each.type.layout is None):
                within = where(cells, inside(list(map(variable, range(each.rank))), each.sizes))
                cells = with_parameters(within, self._instance.parameters)
        return cells if cells.is_bounded() else isl.Set.empty(cells.get_space())

    def _suspects(self, mismatch: Mismatch) -> list[Point]:
        """The cells that the failed claim's stores write, as hints for the outputs' cells."""
        pairs = with_parameters(mismatch.pairs.wrap(), self._instance.parameters).unwrap()
        hints, claim = [], mismatch.claim
        sides = (
            (claim.left, pairs.domain(), self._before),
            (claim.right, pairs.range(), self._after),
        )
        for side, points, evaluator in () if pairs.is_empty() else sides:
            point, write = nearest(points, ()), side.write
            if write and write.domain is side.domain:
                cells = write.cells[write.buffer.depth :]
                hints.append(tuple(evaluator.index(cell, point) for cell in cells))
            hints.append(point)
        return hints

    def _cells(self, old: Output, new: Output, hints: Sequence[Point]) -> Iterator[list[Point]]:
        """Some likely cells, and then the first of all."""
        if old.buffer is None:
            yield [()]
            return
        cells = self._written([old.buffer, new.buffer])
        if cells.is_empty():
            return
        last, random = nearest(cells, [2**60] * old.buffer.rank), Random(0)
        scattered = ([random.randint(0, abs(n)) for n in last] for _ in range(_RANDOM_CELLS))
        yield list(
            dict.fromkeys(nearest(cells, wish) for wish in chain(hints, [(), last], scattered))
        )
        yield first_points(cells, _MAX_CELLS)

    def _at_cells(self, old: Output, new: Output, cells: Sequence[Point]) -> OtherValue | None:
        for cell in cells:
            subject = Cell(new.name, cell if new.buffer else None)
            first = Trace(self._before, old.term, old.domain, cell)
            if found := self._compare(
                subject, first, Trace(self._after, new.term, new.domain, cell)
            ):
                return found
        return None

    def other_output(
        self, outputs: dict[str, tuple[Output, Output]], mismatch: Mismatch | None
    ) -> OtherValue | None:
        if self._is_undefined:
            return None
        hints = self._suspects(mismatch) if mismatch else []
        names = sorted(outputs, key=lambda name: not mismatch or name != mismatch.claim.output)
        pairs = [outputs[name] for name in names]
        searches = [
            (*p, self._cells(*p, hints)) for p in pairs if not p[0].buffer or p[0].buffer.type
        ]
        for _ in range(2):
            for old, new, batches in searches:
                if found := self._at_cells(old, new, next(batches, ())):
                    return self._earliest(old, new, found)
        return None

    def _earliest(self, old: Output, new: Output, found: OtherValue) -> OtherValue:
        """The first cell that differs, if the instance is small enough to look for it."""
        if old.buffer is None or len(self._before.values) > _MAX_CELLS:
            return found
        cells = first_points(self._written([old.buffer, new.buffer]), _MAX_CELLS)
        for cell in cells:
            if len(self._before.values) > 8 * _MAX_CELLS:
                break
            if earlier := self._at_cells(old, new, [cell]):
                return earlier
        return found

    def _other_argument(self, old: Event, new: Event, call: Step) -> OtherValue | None:
        assert isinstance(old.source, Call) and isinstance(new.source, Call)
        for first, second in zip(old.source.arguments, new.source.arguments):
            if (
                len({each.sizes if isinstance(each, Passed) else None for each in (first, second)})
                > 1
            ):
                continue  # a layout may explain it
            for traces in zip(_passed(self._before, old, first), _passed(self._after, new, second)):
                if found := self._compare(call, *traces):
                    return found
        return None

    def other_event(self) -> Witness | None:
        if (olds := history_of(self._before)) is None or (news := history_of(self._after)) is None:
            return None
        for number, (old, new) in enumerate(zip_longest(olds, news), 1):
            if old and isinstance(old.source, Apply):
                self._is_undefined = True
                return None
            first = _step(self._before, old) if old else None
            second = _step(self._after, new) if new else None
            if second and isinstance(new.source, Apply):
                return Fault(Misuse.ZERO_DIVISOR, second, ())
            if not first or not second or first.op.symbol != second.op.symbol:
                return OtherCall(number, first, second)
            if found := self._other_argument(old, new, second):
                return found
        return None


def _step(evaluator: Evaluator, event: Event) -> Step:
    assert event.source.op
    return step_of(evaluator, event.source.op, event.domain, event.point)


def _passed(evaluator: Evaluator, call: Event, argument: Term | Passed) -> Iterator[Trace]:
    user, point = _step(evaluator, call), call.point
    if not isinstance(argument, Passed):
        yield Trace(evaluator, argument, call.domain, point, user)
        return
    sizes, contents = [evaluator.index(size, point) for size in argument.sizes], argument.contents
    for cell in islice(product(*map(range, sizes)), _MAX_CELLS):
        yield Trace(evaluator, contents.body, contents.domain, point + cell, user)
