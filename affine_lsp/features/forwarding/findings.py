"""Finds a nest's redundant loads and copies, dead stores and dead buffers, with their fixes."""

from collections.abc import Callable

from affine_lsp.editing.checking import checked
from affine_lsp.features.forwarding.messages import (
    DEAD_MEMREF,
    DEAD_STORE,
    FORWARDABLE,
    REDUNDANT_COPY,
    REDUNDANT_LOAD,
    code_of,
    wording_of,
)
from affine_lsp.features.isolation import Survey, survey
from affine_lsp.features.overlap.marking import resting_on
from affine_lsp.features.overlap.undeclared import undeclared_in
from affine_lsp.features.results import QUICK_FIX, Action, Finding, Related
from affine_lsp.features.wording import phrases
from affine_lsp.features.wording.prose import plain
from affine_lsp.ir.memo import memoized
from affine_lsp.ir.op_table import Effect, effect_of
from affine_lsp.ir.ops import Op
from affine_lsp.ir.verifier.problems import has_problems
from affine_lsp.polyhedral.budget import budget
from affine_lsp.transforms.forwarding.branches import branch_value
from affine_lsp.transforms.forwarding.constants import constant_load
from affine_lsp.transforms.forwarding.copied_loads import copied_load, copy_before
from affine_lsp.transforms.forwarding.copies import coalescing_at
from affine_lsp.transforms.forwarding.fills import copied_fill
from affine_lsp.transforms.forwarding.loads import access_of, reuse_of
from affine_lsp.transforms.forwarding.removal import Redundancy, removal
from affine_lsp.transforms.forwarding.stores import dead_memref, dead_store, is_in_dead_memref


def _redundant_load(op: Op) -> Redundancy | None:
    if any(use.op.is_broken for result in op.results for use in result.uses):
        return None
    if reuse := reuse_of(op):
        return None if has_problems(reuse.source.op) else reuse
    load = access_of(op)
    if load is None or not op.results:
        return None
    with budget():
        if found := constant_load(load) or branch_value(load):
            return found
        copy = copy_before(load)
        # Where the whole copy can go, that is the one finding.
        if copy and not (
            op.scope.document.settings.reports(REDUNDANT_COPY) and coalescing_at(copy)
        ):
            return copied_load(load, copy)
    return None


def _redundant_copy(op: Op) -> Redundancy | None:
    if found := coalescing_at(op):
        return found
    with budget():
        return copied_fill(op)


def redundancy_at(op: Op) -> Redundancy | None:
    effect, reports = effect_of(op), op.scope.document.settings.reports
    if effect is Effect.LOAD and reports(FORWARDABLE, REDUNDANT_LOAD):
        return _redundant_load(op)
    if effect is Effect.ALLOCATE and reports(DEAD_MEMREF):
        return dead_memref(op)
    code = {Effect.STORE: DEAD_STORE, Effect.COPY: REDUNDANT_COPY}.get(effect)
    if not code or not reports(code) or (reports(DEAD_MEMREF) and is_in_dead_memref(op)):
        return None
    return dead_store(op) or (_redundant_copy(op) if effect is Effect.COPY else None)


Search = Callable[[Op], Survey[Redundancy]]


def _search(subject: str, *effects: Effect) -> Search:
    nothing = Survey[Redundancy](subject)

    @memoized
    def search_unit(top: Op) -> Survey[Redundancy]:
        ops = (op for op in top.walk_unit() if effect_of(op) in effects)
        return survey(subject, ops, redundancy_at)

    return lambda top: search_unit(top) if top.regions or effect_of(top) in effects else nothing


needless_values = _search("the search for redundant loads", Effect.LOAD, Effect.ALLOCATE)
needless_stores = _search("the search for dead stores", Effect.STORE, Effect.COPY)
needless_copies = _search("the search for redundant copies", Effect.COPY)
SEARCHES: tuple[Search, ...] = (needless_values, needless_stores)


def _finding(op: Op, redundancy: Redundancy) -> Finding:
    words = wording_of(redundancy)
    related = tuple(Related(place.name_span, plain(text)) for place, text in words.related)
    withheld = undeclared_in(redundancy.assumptions)
    message = plain(words.message + phrases.assuming(redundancy.assumptions))
    return Finding(
        code_of(redundancy),
        op.name_span,
        message,
        related,
        fixable=not withheld,
        is_dead_code=True,
        withheld=withheld,
    )


def forwarding_findings(top: Op) -> list[Finding]:
    surveys = [search(top) for search in SEARCHES]
    skips = [skip for found in surveys for skip in found.skips()]
    return skips + [_finding(*fact) for found in surveys for fact in found.facts]


def quick_fix(op: Op, redundancy: Redundancy) -> Action:
    action = Action(
        plain(wording_of(redundancy).title),
        QUICK_FIX,
        lambda: checked(op.scope.document, removal([redundancy])),
        preferred=True,
        code=code_of(redundancy),
        span=op.name_span,
    )
    return resting_on(action, redundancy.assumptions)
