"""A trial takes some steps on the text of one nest, and keeps them only if they pay together.

Steps such as `vectorize` and `carry` are no schedules, so they cannot be part of one plan.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from affine_lsp.editing.checking import EditRefused, try_edit
from affine_lsp.editing.diffing import splices_between
from affine_lsp.features.loops.actions import why_unwritable
from affine_lsp.features.loops.locating import path_of
from affine_lsp.features.loops.nests import statements_in
from affine_lsp.features.optimizing.account import FOR_NEXT_STEP, Account, Entry, entries_of
from affine_lsp.features.transforming.single_step import action_as_written
from affine_lsp.features.wording import phrases
from affine_lsp.features.wording.prose import plain
from affine_lsp.ir.document import Document, editable
from affine_lsp.ir.memory.assumptions import NO_ASSUMPTIONS
from affine_lsp.ir.memory.domains import is_affine_loop
from affine_lsp.ir.ops import Op
from affine_lsp.polyhedral.check import Proven
from affine_lsp.syntax.spans import OffsetMap, Span, Splice
from affine_lsp.transforms.cost.model import Cost, cost_of, total_cost
from affine_lsp.transforms.steps.attempts import Attempt, region_of_loop
from affine_lsp.transforms.steps.plans import Plan
from affine_lsp.transforms.steps.record import Step


def moved_span(span: Span, splices: Sequence[Splice]) -> Span:
    """Follows a span through some edits, which may also lie around it."""
    growth = sum(len(text) - (end - start) for start, end, text in splices if start < span.end)
    return Span(OffsetMap(splices).moved(span.start), span.end + growth)


def _with_white_space(text: str, span: Span) -> Span:
    """Text that a step puts right before or after the span then falls inside it."""
    start, end = span
    while start > 0 and text[start - 1].isspace():
        start -= 1
    while end < len(text) and text[end].isspace():
        end += 1
    return Span(start, min(end + 1, len(text)))


def name_of(loop: Op) -> str:
    return loop.body.arguments[0].name


def cost_of_loop(loop: Op) -> Cost:
    """Estimates one run of the loop, on the machine of its file's settings."""
    return cost_of(region_of_loop(loop).scop, loop.scope.document.settings.machine)


def holds_no_loop(loop: Op) -> bool:
    return not any(map(is_affine_loop, loop.walk()[1:]))


def bottom_up(find: Callable[[], list[Op]]) -> Iterator[Op]:
    """Finds the ops anew after each edit. An edit of one must leave those above it alone."""
    for position in reversed(range(len(find()))):
        yield from find()[position : position + 1]


class Trial:
    """Every step makes the ops of the nest stale, so they are to be asked for again."""

    def __init__(self, nest: Op, last: Op) -> None:
        self.document: Document = editable(nest.scope.document)
        self.span = _with_white_space(self.document.text, Span(nest.start, last.end))
        self.entries: list[Entry] = []
        self.assumptions = NO_ASSUMPTIONS
        self.is_kept = False

    def loops(self) -> list[Op]:
        """Returns the affine loops that the nest has become, in the order of the text."""
        start, end = self.span
        ops = (op for top in statements_in(self.document, self.span) for op in top.walk())
        return [
            op
            for op in ops
            if op.regions and is_affine_loop(op) and start <= op.start < op.end <= end
        ]

    def nests(self) -> list[Op]:
        loops = self.loops()
        return [op for op in loops if not any(each in loops for each in op.ancestors())]

    def cost(self) -> Cost:
        return total_cost(list(map(cost_of_loop, self.nests())))

    def _record(self, splices: Sequence[Splice], entries: Sequence[Entry]) -> None:
        self.span = moved_span(self.span, splices)
        self.entries += entries

    def follow(self, nest: Op, plan: Plan) -> None:
        """Writes a proven plan. Raises `EditRefused`."""
        if plan.last:
            region, proven = region_of_loop(nest), plan.verdict
            assert isinstance(proven, Proven)
            if obstacle := why_unwritable(region, proven):
                raise EditRefused(obstacle)
            tried = Attempt(region, plan.last.step, proven)
            self.assumptions |= tried.assumptions
            splices, entries = tried.splices(), entries_of(region, plan)
            try_edit(self.document, splices, keep=True)
            self._record(splices, entries)

    def take(self, op: Op, step: Step, effect: str, *others: Op) -> None:
        """Takes one step, as `transform` would. Raises `EditRefused`."""
        action = action_as_written([op, *others], step)
        if action.disabled is not None:
            raise EditRefused(action.disabled)
        entry = Entry(str(path_of(op)), str(step), plain(effect) + FOR_NEXT_STEP)
        if splices := action.splices():  # An action has checked its own edit.
            self.document.apply(splices)
            self._record(splices, [entry])

    def keep(self, gain: str | None = None) -> bool:
        """Lets the steps stay, if there are any, and gives the last one the reason for them all."""
        self.is_kept = bool(self.entries)
        if self.entries and gain is not None:
            last = self.entries[-1]
            effect = last.reason.removesuffix(FOR_NEXT_STEP)
            reason = plain(gain + phrases.assuming(self.assumptions))
            self.entries[-1] = replace(last, reason=f"{effect}: {reason}")
        return self.is_kept


@contextmanager
def trial_on(nest: Op, account: Account, last: Op | None = None) -> Iterator[Trial]:
    """Takes the steps back at the end, unless `keep` was called. A refusal ends the block.

    With `last`, the trial is on all the nests up to that one.
    """
    trial = Trial(nest, last or nest)
    document, text = trial.document, trial.document.text
    try:
        yield trial
    except EditRefused:
        pass
    finally:
        if trial.is_kept:
            account.entries += trial.entries
        elif document.text != text:
            document.apply(splices_between(document.text, text))
