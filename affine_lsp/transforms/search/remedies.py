"""Finds the way out of a refusal: other steps after which the refused one is legal."""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import product

from affine_lsp.polyhedral.budget import budget
from affine_lsp.polyhedral.probes import distances_in
from affine_lsp.polyhedral.scop import Loop, Scop
from affine_lsp.transforms.steps.distribute import DISTRIBUTE
from affine_lsp.transforms.steps.interchange import INTERCHANGE
from affine_lsp.transforms.steps.nesting import NotApplicable, deepest_path, perfect_band
from affine_lsp.transforms.steps.plans import PLANNING_ERRORS, Plan, empty_plan
from affine_lsp.transforms.steps.record import Step
from affine_lsp.transforms.steps.skew import SKEW
from affine_lsp.transforms.steps.tile import TILE
from affine_lsp.transforms.steps.unroll_jam import UNROLL_JAM
from affine_lsp.transforms.work import work

_MAX_SKEWED_LOOPS = 4
_MAX_SKEW = 4


def _outermost_loops(plan: Plan) -> list[Loop]:
    nodes = (plan.scop.nodes[number] for number in plan.scop.roots)
    return [node for node in nodes if isinstance(node, Loop)]


def _skews_for_tiling(scop: Scop, loops: Sequence[Loop]) -> tuple[int, ...]:
    """Returns the least factors, one for each inner loop, after which no distance is negative."""
    distances = distances_in(scop, loops)

    def is_permutable(factors: Sequence[int]) -> bool:
        counter = loops[0].variable.expr
        for loop, factor in zip(loops[1:], factors):
            counter = loop.variable.expr + counter * factor
            if not distances.satisfies((counter, False)):
                return False
        return True

    choices = sorted(product(range(_MAX_SKEW + 1), repeat=len(loops) - 1), key=sum)
    return next(filter(is_permutable, choices), ())


def _after_skews(plan: Plan, step: Step) -> list[Plan]:
    (root,) = _outermost_loops(plan)
    band = [level.loop for level in perfect_band(plan.scop, root)]
    length = len(band) if step.kind is UNROLL_JAM else len(step.argument)
    if not 2 <= length <= min(len(band), _MAX_SKEWED_LOOPS):
        return []
    with budget():
        factors = _skews_for_tiling(plan.scop, band[:length])
    for depth, factor in enumerate(factors):
        loops = deepest_path(plan.scop, _outermost_loops(plan)[0])
        if len(loops) < length:
            return []  # An earlier skew has written out a loop of one iteration.
        if factor:
            plan = plan.then(loops[depth], SKEW(factor))
    return [plan.then(_outermost_loops(plan)[0], step)] if plan.last else []


def _after_distribution(plan: Plan, step: Step) -> list[Plan]:
    """Returns a plan for each of the new loops that the step applies to, the heaviest first."""
    plan, plans = plan.then(_outermost_loops(plan)[0], DISTRIBUTE(None)), list[Plan]()
    for loop in sorted(_outermost_loops(plan), key=lambda loop: -work(plan.scop, [loop.number])):
        with suppress(NotApplicable):
            plans.append(plan.then(loop, step))
    return plans


@lru_cache(maxsize=64)
def remedy_for(scop: Scop, step: Step) -> Plan | None:
    """Returns a plan that ends with a step that was refused for the scop's root.

    Each of its steps is legal in its turn, so that a user can take them one by one.
    """
    if step.kind not in (INTERCHANGE, TILE, UNROLL_JAM):
        return None
    start, finders = empty_plan(scop), [_after_distribution, _after_skews]
    try:
        start.then(scop.loop(scop.roots[0]), step)
    except PLANNING_ERRORS as refusal:
        is_imperfect = isinstance(refusal, NotApplicable) and refusal.is_imperfect
        finders = [_after_distribution] if is_imperfect else []
    for find in finders:
        with suppress(*PLANNING_ERRORS):
            for plan in find(start, step):
                if all(prefix.is_proven for prefix in plan.prefixes):
                    return plan
    return None
