"""Lists the steps that "Transform Loop…" offers for the loop at the cursor, refused ones too."""

from collections.abc import Iterator
from contextlib import suppress

from affine_lsp.editing.checking import EditRefused
from affine_lsp.editing.expressions import print_expr
from affine_lsp.features.loops.own_edits import suggested_own_edits
from affine_lsp.features.panel.nest import deepest_in
from affine_lsp.features.panel.places import Json
from affine_lsp.features.panel.subjects import Subject, loop_at, subject_for, titles_of
from affine_lsp.features.raising.actions import raise_action
from affine_lsp.features.results import Action
from affine_lsp.ir.document import Document
from affine_lsp.ir.memory.control import trip_count
from affine_lsp.ir.memory.domains import body_domain, domain_of, is_affine_loop
from affine_lsp.ir.ops import LoopData, Op
from affine_lsp.polyhedral.budget import OutOfBudget
from affine_lsp.transforms.fusion.partners import likely_verdicts
from affine_lsp.transforms.raising.planning import nest_to_raise, plan_raising
from affine_lsp.transforms.steps.attempts import region_of_loop, root_of
from affine_lsp.transforms.steps.carry import CARRY
from affine_lsp.transforms.steps.catalogue import MalformedStep, parse_step, suggested_steps
from affine_lsp.transforms.steps.fuse import FUSE
from affine_lsp.transforms.steps.hoist import HOIST
from affine_lsp.transforms.steps.motion import Obstacle, Refusal, try_carrying_all
from affine_lsp.transforms.steps.parallelize import PARALLELIZE
from affine_lsp.transforms.steps.peel import PEEL
from affine_lsp.transforms.steps.raising import RAISE
from affine_lsp.transforms.steps.record import Step
from affine_lsp.transforms.steps.shift import SHIFT
from affine_lsp.transforms.steps.spill import SPILL
from affine_lsp.transforms.steps.vectorize import VECTORIZE

_MAX_FUSIONS = 4
_USUAL_LANES = 8
_NOTHING_TO_CARRY = (Obstacle.NO_ACCUMULATOR, Obstacle.NO_ITER_ARGS, Obstacle.NO_LOOP)


def _split(loop: Op) -> Iterator[Step]:
    """Proposes the middle of a constant range, and otherwise the second iteration."""
    assert isinstance(loop.data, LoopData)
    written, dim = loop.data.dims[0], body_domain(loop).levels[len(domain_of(loop).levels)].dim
    count = trip_count(dim)
    point = written.lower[0] + written.step * (count // 2 if count else 1)
    with suppress(MalformedStep):  # A bound may be spelled in a way that `split` does not read.
        yield parse_step(f"split={print_expr(point)}")


def _reorderings(loop: Op) -> Iterator[Step]:
    """Yields the steps that change the order of the iterations, or cut their range."""
    region = region_of_loop(loop)
    suggested = suggested_steps(region.scop, root_of(region))
    peels = [step for step in suggested if step.kind is PEEL]
    yield from (step for step in suggested if step.kind is not PEEL)
    yield PARALLELIZE(None)
    if peels:
        # Alone, a plain `peel` is suggested for a guard. Otherwise it is the same as `peel=first`.
        yield from peels if len(peels) == 1 else ()
        yield from (PEEL("first"), PEEL("last"), *_split(loop), SHIFT(1))


def _memory_steps(loop: Op) -> Iterator[Step]:
    """Yields the steps that change how values are held, where the loop has any that they fit."""
    own = [step for step in suggested_own_edits(loop) if loop.results or step.kind is not SPILL]
    if deepest_in(loop) is loop and not any(step.kind is VECTORIZE for step in own):
        yield VECTORIZE(_USUAL_LANES)  # It is refused, and the list says why.
    yield from own
    carrying = try_carrying_all(loop)
    if not isinstance(carrying, Refusal) or carrying.obstacle not in _NOTHING_TO_CARRY:
        yield CARRY(None)
    yield HOIST(None)


def _fusions(loop: Op) -> Iterator[Step]:
    verdicts = sorted(likely_verdicts(loop), key=lambda verdict: not verdict.preferred)
    for pair in (verdict.pair for verdict in verdicts[:_MAX_FUSIONS]):
        other = pair.consumer if pair.producer is loop else pair.producer
        yield FUSE((loop.scope.document.lines.line_of(other.start) + 1,))


def _entry(step: Step, action: Action) -> Json:
    return {
        "step": str(step),
        "spelling": str(step),
        **titles_of(action),
        "prompt": action.prompt,
        "refusal": action.disabled,
    }


def _entries(subject: Subject) -> Iterator[Json]:
    loop = subject.loop
    try:
        steps = [
            *_reorderings(loop),
            *_memory_steps(loop),
            *(() if subject.copy else _fusions(loop)),
        ]
    except OutOfBudget as error:
        raise EditRefused(str(error)) from None
    for step in steps:
        action = subject.action(step)
        if action.disabled and step.kind is HOIST:
            continue  # Most loops have no load of a fixed cell.
        yield _entry(step, action)
        if action.disabled and (remedy := subject.remedy(step)):
            plan, remedied = remedy
            spelling = ", then ".join(str(move.step) for move in plan.moves)
            differences = {"spelling": spelling, "prompt": action.prompt, "withRemedy": True}
            yield _entry(step, remedied) | differences


def steps_at(document: Document, offset: int) -> list[Json]:
    """Returns the steps with their default numbers, the legal ones first."""
    loop, entries = loop_at(document, offset), list[Json]()
    if not is_affine_loop(loop) or plan_raising([nest_to_raise(loop)]).raised:
        entries.append(_entry(RAISE(None), raise_action(loop)))
    try:
        entries += _entries(subject_for(document, loop))
    except EditRefused:
        if not entries:
            raise
    return sorted(entries, key=lambda entry: entry["refusal"] is not None)
