"""Carries plans out on the text, step by checked step, and takes back what does not pay."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from affine_lsp.editing.checking import EditRefused, try_edit
from affine_lsp.ir.document import Document
from affine_lsp.ir.memory.accesses import accesses_in
from affine_lsp.ir.memory.assumptions import Assumptions
from affine_lsp.ir.ops import Op
from affine_lsp.polyhedral.budget import OutOfBudget
from affine_lsp.polyhedral.check import Proven
from affine_lsp.polyhedral.extraction import Region
from affine_lsp.polyhedral.scop import Loop
from affine_lsp.settings import MachineSettings
from affine_lsp.syntax.lines import line_start
from affine_lsp.syntax.spans import Span, Splice
from affine_lsp.transforms.cost.comparison import Comparison
from affine_lsp.transforms.cost.model import Cost, cost_of
from affine_lsp.transforms.fusion.pairs import is_fusable_kind
from affine_lsp.transforms.loops.attempts import attempt, region_of_loop
from affine_lsp.transforms.loops.nesting import perfect_band
from affine_lsp.transforms.loops.steps import Step
from affine_lsp.transforms.optimizer.plans import MARGIN, Jam, Plan, plans_for
from affine_lsp.transforms.work import run_count

_MAX_TRIES = 6  # plans for one nest that may turn out illegal, or worse than their drafts
_MAX_SPLITS = 8


@dataclass(frozen=True, slots=True)
class TakenStep:
    line: int  # from 1, in the text as the steps before have left it
    step: Step
    loops: tuple[str, ...]  # the names of the loop and of those below it that the step is about
    assumptions: Assumptions


@dataclass(frozen=True, slots=True)
class Tuning:
    """Steps that pay together."""

    steps: tuple[TakenStep, ...]
    speed: Comparison


class _Refused(Exception):
    pass


def outermost_loops(document: Document, span: Span) -> Iterator[Op]:
    """The affine loops in the span that no other in it holds."""
    body = document.tree.body_at(span.start)
    end = span.start
    for unit in body.units[max(body.index_at(span.start), 0) :]:
        if unit.start >= span.end:
            return
        top = None if unit.inner else document.op(unit)
        for op in top.walk() if top else ():
            if end <= op.start and op.end <= span.end and is_fusable_kind(op):
                end = op.end
                yield op


def _inverse(text: str, splices: Sequence[Splice]) -> list[Splice]:
    undoing, growth = [], 0
    for start, end, new in sorted(splices, key=lambda splice: splice[:2]):
        undoing.append(Splice(start + growth, start + growth + len(new), text[start:end]))
        growth += len(new) - (end - start)
    return undoing


def _growth_before(offset: int, splices: Sequence[Splice]) -> int:
    return sum(len(s.text) - (s.end - s.start) for s in splices if s.end <= offset)


@dataclass
class _Run:
    """One plan under way. It finds its anchor again as the nth store to a memref in the nest."""

    document: Document
    span: Span
    steps: list[TakenStep] = field(default_factory=list)
    undoings: list[list[Splice]] = field(default_factory=list)

    def _stores(self) -> list[tuple[str, Op]]:
        loops = outermost_loops(self.document, self.span)
        return [(a.name, a.op) for loop in loops for a in accesses_in(loop) if a.writes]

    def _around(self, op: Op) -> tuple[Region, list[Loop]]:
        """The loops around an op, by height."""
        root = next(loop for loop in outermost_loops(self.document, self.span) if loop.contains(op))
        region = region_of_loop(root)
        around = region.scop.ancestors(region.numbers[op])
        return region, [node for node in reversed(around) if isinstance(node, Loop)]

    def _take(self, op: Op, step: Step, names: Sequence[str]) -> list[Splice]:
        document = self.document
        start = line_start(document.text, op.start)
        if "{" in document.text[start : op.start]:
            raise _Refused  # Its line would name another loop to `transform`.
        tried = attempt(op, step)
        if not isinstance(tried.verdict, Proven):
            raise _Refused
        line = document.text.count("\n", 0, op.start) + 1
        taken = TakenStep(line, step, tuple(names), tried.assumptions)
        text, splices = document.text, tried.splices()
        try_edit(document, splices, keep=True)
        self.steps.append(taken)
        self.undoings.append(_inverse(text, splices))
        self.span = Span(self.span.start, self.span.end + len(document.text) - len(text))
        return splices

    def _take_at(self, anchor: Op, height: int, step: Step, depth: int = 1) -> None:
        region, loops = self._around(anchor)
        if height >= len(loops) or loops[height].continues_parent:
            raise _Refused
        band = loops[height - depth + 1 : height + 1][::-1]
        names = [region.induction_variable(loop.number).name for loop in band]
        self._take(region.ops[loops[height].number], step, names)

    def _next_to_distribute(self, anchor: Op, depth: int) -> int | None:
        """The height of the perfect band that ends at the innermost loop that holds too much."""
        region, loops = self._around(anchor)
        if len(loops) < depth:
            raise _Refused
        ends = [perfect_band(region.scop, loop)[-1].loop for loop in loops[:depth]]
        blocked = next((end for end in ends if end is not ends[0]), None)
        return max((height for height, end in enumerate(ends) if end is blocked), default=None)

    def _reorder(self, plan: Plan, anchor: Op) -> Op:
        stores = self._stores()
        name = next((name for name, op in stores if op is anchor), None)
        if name is None:
            raise _Refused
        rank = [op for each, op in stores if each == name].index(anchor)

        def found() -> Op:
            same = [op for each, op in self._stores() if each == name]
            if rank >= len(same):
                raise _Refused
            return same[rank]

        if plan.splits:
            self._take_at(anchor, 0, Step("distribute"))
        while (height := self._next_to_distribute(found(), plan.depth)) is not None:
            if len(self.steps) > _MAX_SPLITS:
                raise _Refused
            self._take_at(found(), height, Step("distribute"))
        if plan.skew:
            self._take_at(found(), 1, Step("skew", (plan.skew,)), 2)
        if order := plan.order:
            step = Step("interchange", order if order != (1, 0) else ())
            self._take_at(found(), len(order) - 1, step, len(order))
        if sizes := plan.tile:
            self._take_at(found(), len(sizes) - 1, Step("tile", sizes), len(sizes))
        return found()

    def _jam(self, jams: Sequence[Jam], anchor: Op) -> None:
        """From the inside out, so that each loop still starts where it did."""
        region, loops = self._around(anchor)
        if any(height >= len(loops) or loops[height].continues_parent for height, *_ in jams):
            raise _Refused
        chosen = [(loops[height].number, factor) for height, factor, _ in jams]
        pending = [(region.ops[n].start, region.induction_variable(n).name, f) for n, f in chosen]
        splices: list[Splice] = []
        for start, name, factor in pending:
            loop = self.document.op_at(start + _growth_before(start, splices))
            if loop is None or not is_fusable_kind(loop):
                raise _Refused
            splices = self._take(loop, Step("unroll-jam", (factor,)), [name])

    def carry_out(self, plan: Plan, anchor: Op) -> None:
        if plan.splits or plan.depth:
            anchor = self._reorder(plan, anchor)
        self._jam(plan.jams, anchor)

    def cost(self, machine: MachineSettings) -> Cost:
        scops = [region_of_loop(loop).scop for loop in outermost_loops(self.document, self.span)]
        costs = [cost_of(scop, machine) for scop in scops]
        inner_loops = tuple(each for cost in costs for each in cost.inner_loops)
        return Cost(sum(c.compute for c in costs), sum(c.memory for c in costs), inner_loops)

    def undo(self) -> None:
        while self.undoings:
            try_edit(self.document, self.undoings.pop(), keep=True)


def _shares_refusal(plan: Plan, failed: Plan, steps: Sequence[TakenStep]) -> bool:
    """Whether it would be refused like a plan that got only as far as `steps`."""
    taken = [each.step.name for each in steps]
    is_same_nest = (plan.anchor, plan.splits) == (failed.anchor, failed.splits)
    if failed.splits and not taken:
        return is_same_nest
    if failed.order and "interchange" not in taken:
        return is_same_nest and plan.order == failed.order
    is_same_order = is_same_nest and (plan.skew, plan.order) == (failed.skew, failed.order)
    if failed.tile and "tile" not in taken:
        return is_same_order and bool(plan.tile)
    if refused := failed.jams[taken.count("unroll-jam") :]:
        return any(jam.counter == refused[0].counter for jam in plan.jams)
    return is_same_order and plan.tile == failed.tile and plan.length <= failed.length


def tune(document: Document, loop: Op, is_final: bool, least_gain: float) -> Tuning | None:
    """Edits the document by the best plan for the loop that is legal and pays, if there is one."""
    machine, region, span = document.settings.machine, region_of_loop(loop), loop.span
    before, anchors = cost_of(region.scop, machine), [op.name_span.start for op in region.ops]
    limit = min(before.cycles / MARGIN, before.cycles - least_gain / run_count(loop))
    plans = list(plans_for(region.scop, machine, is_final)) if limit > 0 else []
    for _ in range(_MAX_TRIES):
        if not plans:
            break
        plan, run = plans.pop(0), _Run(document, span)
        is_kept = False
        try:
            with suppress(_Refused, EditRefused, OutOfBudget):
                anchor = document.op_at(anchors[plan.anchor])
                assert anchor
                run.carry_out(plan, anchor)
                after = run.cost(machine)
                is_kept = after.cycles < limit
        finally:
            if not is_kept:
                run.undo()
        if is_kept:
            return Tuning(tuple(run.steps), Comparison(before, after))
        plans = [other for other in plans if not _shares_refusal(other, plan, run.steps)]
    return None
