"""A plan is a sequence of steps on one nest. It is costed, checked and written as a whole."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

from affine_lsp.polyhedral.budget import PROOF, OutOfBudget, Question, budget
from affine_lsp.polyhedral.check import Proven, Verdict, check
from affine_lsp.polyhedral.composition.derivation import CopiedNode, Derivation, derive, unchanged
from affine_lsp.polyhedral.composition.schedules import in_place_of, schedule_of
from affine_lsp.polyhedral.generation.ast_builder import Unwritable
from affine_lsp.polyhedral.legality.verdicts import Unknown
from affine_lsp.polyhedral.schedule import Change, Schedule
from affine_lsp.polyhedral.scop import Loop, Scop
from affine_lsp.transforms.steps.nesting import NotApplicable, can_open, require_open
from affine_lsp.transforms.steps.record import Step

# What adding a step to a plan, or asking for its scop, may raise.
PLANNING_ERRORS = (NotApplicable, Unwritable, OutOfBudget)


@dataclass(frozen=True, eq=False)
class Move:
    """Describes one step of a plan.

    Its loop and its schedule are of the scop that `before` gives.
    """

    before: Plan
    loop: Loop
    step: Step
    schedule: Schedule


@dataclass(frozen=True, eq=False)
class Plan:
    """A plan holds a nest, and the steps taken on it so far.

    All that needs isl is worked out on demand.
    """

    original: Scop
    last: Move | None = None

    def then(self, loop: Loop, step: Step) -> Plan:
        """Returns the plan with one more step, on a loop of `self.scop`.

        It proves nothing. Raises one of `PLANNING_ERRORS`.
        """
        return _extended(self, loop.number, step)

    @cached_property
    def moves(self) -> tuple[Move, ...]:
        return (*self.last.before.moves, self.last) if self.last else ()

    @property
    def prefixes(self) -> list[Plan]:
        """Gives the plan after its first step, after its second, and so on to itself."""
        return [*(move.before for move in self.moves[1:]), self] if self.last else []

    @property
    def is_proven(self) -> bool:
        return isinstance(self.verdict, Proven)

    @cached_property
    def derivation(self) -> Derivation:
        """Gives the nest as the steps leave it. Raises `Unwritable` or `OutOfBudget`."""
        if self.last is None:
            return unchanged(self.original)
        return derive(self.last.before.derivation, self.last.schedule)

    @property
    def scop(self) -> Scop:
        return self.derivation.scop if self.last else self.original

    def copies_of(self, statement: int) -> Iterator[int]:
        """Yields the nodes of `self.scop` that a statement of the original has become."""
        for number, origin in enumerate(self.derivation.origins):
            if isinstance(origin, CopiedNode) and origin.node == statement:
                yield number

    @cached_property
    def change(self) -> Change:
        """Gives all the steps as one change of the original scop."""
        assert self.last, "a plan has at least one step"
        if self.last.before.last is None:
            return Change(self.last.schedule)
        return Change(schedule_of(self.original, self.derivation))

    @cached_property
    def verdict(self) -> Verdict:
        """Tells whether the result is legal, whatever the nests on the way to it are."""
        try:
            with budget(Question(PROOF.operations * len(self.moves), len(self.moves))):
                return check(self.original, self.change)
        except (OutOfBudget, Unwritable) as error:
            return Unknown(str(error))


@lru_cache(maxsize=256)
def empty_plan(scop: Scop) -> Plan:
    """Returns the plan with no step. Equal nests share it, and so share all their proofs."""
    return Plan(scop)


@lru_cache(maxsize=256)
def _extended(plan: Plan, number: int, step: Step) -> Plan:
    scop, loop = plan.scop, plan.scop.loop(number)
    if step.kind.rewrite is None:
        raise NotApplicable(f"{step.kind.name} does not reorder the iterations of one loop")
    if not all(map(can_open, scop.ancestors(number))):
        raise NotApplicable("{} stands in an op that is not an affine loop", loop)
    require_open(loop)
    with budget(PROOF):
        own = step.kind.rewrite(scop, loop, step.argument)
    return Plan(plan.original, Move(plan, loop, step, in_place_of(scop, loop, own)))
