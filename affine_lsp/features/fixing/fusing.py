"""These passes of `fix` fuse loops."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from functools import partial
from math import inf

from affine_lsp.editing.checking import EditRefused, try_edit
from affine_lsp.features.fixing.segments import PlannedFusion, Segment, compatible, segments_over
from affine_lsp.features.fixing.session import Pass, Session
from affine_lsp.features.fusion.findings import FUSABLE
from affine_lsp.ir.memory.domains import is_affine_loop
from affine_lsp.ir.ops import Op
from affine_lsp.polyhedral.budget import OutOfBudget
from affine_lsp.syntax.spans import OffsetMap, Span
from affine_lsp.transforms.fusion.chains import Chain, paying_chain
from affine_lsp.transforms.fusion.pairs import Pair, is_too_large
from affine_lsp.transforms.fusion.partners import partners_of, paying_verdict
from affine_lsp.transforms.fusion.verdicts import Option, verdict_on

_Finder = Callable[[Op], Option | Chain | None]  # It returns the fusion to make at a loop.
_MERGED_SIZES = (16, 48, inf)  # Each sweep merges pairs with at most this many accesses.


def _next_fusion(
    session: Session, segment: Segment, find: _Finder, enters_nests: bool
) -> PlannedFusion | None:
    """Moves the segment's cursor to the next loop that has a fusion, and returns that."""
    ops = session.nests(Span(segment.cursor, segment.end))
    if enters_nests:
        ops = (op for top in ops for op in ([top] if session.is_finished(top) else top.walk_unit()))
    for loop in (op for op in ops if op.regions and segment.cursor <= op.start < segment.end):
        if not is_affine_loop(loop) or not session.may_fix(loop, FUSABLE):
            continue
        segment.cursor = loop.start
        with session.attempt("fusion", loop):
            fusion = find(loop)
            if fusion and all(session.may_fix(each, FUSABLE) for each in fusion.loops):
                return PlannedFusion(segment, fusion, fusion.splices())
    return None


def _apply(session: Session, plans: Sequence[PlannedFusion], segments: Sequence[Segment]) -> None:
    """Makes the fusions with one edit, and sets their segments' cursors to the fused nests."""
    splices = [splice for plan in plans for splice in plan.splices]
    cursors = [max(plan.fusion.place.head.start, session.start) for plan in plans]
    fusions = [plan.fusion for plan in plans]
    with session.journal.fusing(fusions) if session.journal else nullcontext():
        try_edit(session.document, splices, keep=True)
    session.tally[FUSABLE] += sum(len(fusion.loops) - 1 for fusion in fusions)
    for plan, cursor in zip(plans, cursors):
        plan.segment.cursor = cursor
    offsets = OffsetMap(splices)
    for segment in segments:
        segment.cursor, segment.end = offsets.moved(segment.cursor), offsets.moved(segment.end)


def _apply_round(session: Session, plans: Sequence[PlannedFusion]) -> None:
    """Applies the plans together, or else the first alone. If that fails, its segment moves on."""
    first, segments = plans[0], [plan.segment for plan in plans]
    together = list(compatible(plans))
    with session.attempt("fusion", first.fusion.loops[-1]):
        try:
            _apply(session, together, segments)
        except EditRefused:
            if len(together) == 1:
                raise
            _apply(session, [first], segments)
        return
    first.segment.cursor += 1


def _sweep(session: Session, find: _Finder, enters_nests: bool = True) -> None:
    """Goes through the range once, and makes each fusion that `find` returns."""
    segments = segments_over(session.units_with_braces(session.range), session.range)
    while True:
        found = (_next_fusion(session, segment, find, enters_nests) for segment in segments)
        if not (plans := list(filter(None, found))):
            return
        segments = [plan.segment for plan in plans]
        _apply_round(session, plans)


def _any_fusion(loop: Op) -> Option | None:
    """Returns the fusion that pays. Raises `OutOfBudget` if a limit may have hidden one."""
    if (verdict := paying_verdict(loop, explains=False)) and verdict.preferred:
        return verdict.preferred
    partners = partners_of(loop).wanted(loop)
    for partner in (each for each in partners if not is_too_large(Pair(each, loop))):
        verdict = verdict_on(partner, loop, explains=False)
        if verdict.limit and not verdict.is_far_apart:
            raise OutOfBudget(verdict.limit)
    return None


def _moving_fusion(loop: Op) -> Option | None:
    """Returns the fusion that pays, unless it leaves a copy of the producer behind."""
    option = _any_fusion(loop)
    return option if option and not option.fusion.keeps_producer else None


def _merging_fusion(max_size: float, postponed: list[Op], loop: Op) -> Option | None:
    """Returns the fusion that pays if it leaves one body. A larger pair goes to `postponed`."""
    partners = partners_of(loop).wanted(loop)
    if partners and Pair(partners[0], loop).size > max_size:
        postponed.append(loop)
        return None
    verdict = paying_verdict(loop, explains=False, only_merging=True)
    option = verdict.preferred if verdict else None
    return option if option and option.fusion.merges_completely else None


def has_inner_fusion(statement: Op) -> bool:
    """Tells whether a loop inside the statement has a fusion that pays, or meets a limit."""
    loops = (op for op in statement.walk_unit()[1:] if op.regions and is_affine_loop(op))
    try:
        return any(paying_chain(loop) or _any_fusion(loop) for loop in loops)
    except OutOfBudget:
        return True


def merge(session: Session) -> None:
    """Merges nests into one body: aligned chains at once, and then the other nests by pairs.

    Small pairs go first, or each nest would be added to an ever larger one.
    """
    if session.document.settings.fusion.mode != "sibling":
        _sweep(session, paying_chain)
    for max_size in _MERGED_SIZES:
        postponed: list[Op] = []
        _sweep(session, partial(_merging_fusion, max_size, postponed))
        if not postponed:
            return


def looser_passes(session: Session) -> list[Pass]:
    """Returns the passes for the fusions that leave more than one body, in their order."""
    return [
        # Whole nests go first, or the loops inside one would be tried again each time it grows.
        partial(_sweep, session, _moving_fusion, enters_nests=False),
        partial(_sweep, session, _moving_fusion),
        partial(_sweep, session, _any_fusion),
    ]
