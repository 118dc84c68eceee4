"""Looks for a difference by running both versions on small instances."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice, product, zip_longest
from random import Random

import islpy as isl

from affine_lsp.equivalence.dataflow.evaluation import Evaluator, Postponed
from affine_lsp.equivalence.dataflow.flow import Flow
from affine_lsp.equivalence.dataflow.inputs import Instance
from affine_lsp.equivalence.dataflow.sets import (
    Point,
    first_points,
    nearest,
    where,
    with_parameters,
)
from affine_lsp.equivalence.model.arithmetic import Number, are_same
from affine_lsp.equivalence.model.builder import inside
from affine_lsp.equivalence.model.program import Call, Misuse, Output, Passed
from affine_lsp.equivalence.model.terms import Apply, Buffer, Term
from affine_lsp.equivalence.outcomes import (
    Cell,
    Fault,
    OtherCall,
    OtherValue,
    Step,
    Witness,
)
from affine_lsp.equivalence.proof.induction import Mismatch
from affine_lsp.equivalence.proof.safety import Violation
from affine_lsp.equivalence.running.blame import Trace, parting_of, step_of
from affine_lsp.equivalence.running.history import Event, history_of
from affine_lsp.ir.affine import variable
from affine_lsp.polyhedral.budget import OutOfBudget, Question, budget
from affine_lsp.polyhedral.sets.points import universe

_MAX_CELLS, _RANDOM_CELLS = 4096, 6
_FIRST_TURN = 16_000  # of isl's operations, for the likeliest cell of each output
_LOOKING_BACK = Question(300_000, step_scale=40)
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

    @property
    def work(self) -> float:
        return self._before.work + self._after.work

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

    def _likely_cells(self, old: Output, new: Output, hints: Sequence[Point]) -> list[Point]:
        if old.buffer is None:
            return [()]
        cells = self._written([old.buffer, new.buffer])
        if cells.is_empty():
            return []
        last, random = nearest(cells, [2**60] * old.buffer.rank), Random(0)
        scattered = ([random.randint(0, abs(n)) for n in last] for _ in range(_RANDOM_CELLS))
        wishes = chain(hints, [(), last], scattered)
        return list(dict.fromkeys(nearest(cells, wish) for wish in wishes))

    def _first_cells(self, old: Output, new: Output) -> list[Point]:
        buffers = [old.buffer, new.buffer]
        return first_points(self._written(buffers), _MAX_CELLS) if old.buffer else []

    def _at_cell(self, old: Output, new: Output, cell: Point, work: float) -> OtherValue | None:
        """Raises `Postponed` if either version would take more work than this."""
        traces = [
            Trace(evaluator, output.term, output.domain, cell)
            for evaluator, output in ((self._before, old), (self._after, new))
        ]
        for trace in traces:
            with trace.evaluator.allowed(work):
                if trace.value is None:
                    return None
        return self._compare(Cell(new.name, cell if new.buffer else None), *traces)

    def _sweep(
        self, old: Output, new: Output, cells: list[Point], work: float
    ) -> OtherValue | None:
        """Takes cells off the list, in order, until the work is done."""
        end = self._before.work + work
        with suppress(Postponed):
            while cells and self._before.work < end:
                if found := self._at_cell(old, new, cells[0], end - self._before.work):
                    return found
                del cells[0]
        return None

    def other_output(
        self, outputs: dict[str, tuple[Output, Output]], mismatch: Mismatch | None
    ) -> OtherValue | None:
        """At large sizes most cells take too long, so each search gets more work by turns."""
        if self._is_undefined:
            return None
        hints = self._suspects(mismatch) if mismatch else []
        names = sorted(outputs, key=lambda name: not mismatch or name != mismatch.claim.output)
        pairs = [p for p in map(outputs.__getitem__, names) if not p[0].buffer or p[0].buffer.type]
        searches = [
            (old, new, [cell], rank)
            for old, new in pairs
            for rank, cell in enumerate(self._likely_cells(old, new, hints), 1)
        ]
        searches += [(old, new, self._first_cells(old, new), 1) for old, new in pairs]
        work = _FIRST_TURN
        while searches := [search for search in searches if search[2]]:
            for old, new, cells, rank in searches:
                if found := self._sweep(old, new, cells, work / rank**2):
                    return self._earliest(old, new, found)
            work *= 4
        return None

    def _earliest(self, old: Output, new: Output, found: OtherValue) -> OtherValue:
        """The first cell that differs, if it does not take long to find."""
        cell = found.subject.subscripts if isinstance(found.subject, Cell) else None
        earlier = [each for each in self._first_cells(old, new) if each < (cell or ())]
        with suppress(OutOfBudget), budget(_LOOKING_BACK):
            return self._sweep(old, new, earlier, _LOOKING_BACK.operations / 4) or found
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
            self._is_undefined |= bool(old and old.is_last)
            if old and isinstance(old.source, Apply):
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
