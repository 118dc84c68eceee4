"""Redundant loads, dead stores and dead buffers: their findings and their actions."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice

from affine_lsp.editing.checking import checked
from affine_lsp.features.isolation import Survey, survey
from affine_lsp.features.results import QUICK_FIX, REFACTORING, Action, Finding, Related
from affine_lsp.features.wording import phrases
from affine_lsp.features.wording.prose import code, line_link, listed, plain
from affine_lsp.ir.memo import memoized
from affine_lsp.ir.memory.accesses import Access, accesses_in
from affine_lsp.ir.memory.assumptions import NO_ASSUMPTIONS, Assumptions, assumptions_between
from affine_lsp.ir.op_table import Effect, effect_of
from affine_lsp.ir.ops import Op
from affine_lsp.ir.verifier.problems import has_problems
from affine_lsp.syntax.spans import Splice
from affine_lsp.transforms.forwarding.invariants import (
    Invariant,
    accumulators_in,
    carrying,
    hoisting,
    invariant_load,
)
from affine_lsp.transforms.forwarding.loads import Reuse, reuse_of
from affine_lsp.transforms.forwarding.removal import Redundancy, removal
from affine_lsp.transforms.forwarding.stores import (
    DeadMemref,
    DeadStore,
    dead_memref,
    dead_store,
    is_in_dead_memref,
)

_MAX_SCANNED = 200  # ops searched for an assumption to name


def redundancy_at(op: Op) -> Redundancy | None:
    effect, settings = effect_of(op), op.scope.document.settings
    if effect is Effect.LOAD and settings.reports("forwardable-load", "redundant-load"):
        reuse = reuse_of(op)
        users = (use.op for result in op.results for use in result.uses)
        if (
            reuse
            and not has_problems(reuse.source.op)
            and not any(user.is_broken for user in users)
        ):
            return reuse
    elif effect is Effect.STORE and settings.reports("dead-store"):
        return None if settings.reports("dead-memref") and is_in_dead_memref(op) else dead_store(op)
    elif effect is Effect.ALLOCATE and settings.reports("dead-memref"):
        return dead_memref(op)
    return None


@memoized
def needless_values(top: Op) -> Survey[Redundancy]:
    ops = (op for op in top.walk() if effect_of(op) in (Effect.LOAD, Effect.ALLOCATE))
    return survey("the search for redundant loads", ops, redundancy_at)


@memoized
def needless_stores(top: Op) -> Survey[Redundancy]:
    ops = (op for op in top.walk() if effect_of(op) is Effect.STORE)
    return survey("the search for dead stores", ops, redundancy_at)


Search = Callable[[Op], Survey[Redundancy]]
SEARCHES: tuple[Search, ...] = (needless_values, needless_stores)


def code_of(waste: Redundancy) -> str:
    if isinstance(waste, Reuse):
        return "forwardable-load" if waste.source.writes else "redundant-load"
    return "dead-store" if isinstance(waste, DeadStore) else "dead-memref"


def _described(waste: Redundancy) -> tuple[str, list[tuple[Op, str]]]:
    if isinstance(waste, Reuse):
        cell, value, source = (
            phrases.reference(waste.load),
            code(waste.value.spelling),
            waste.source,
        )
        if source.writes:
            message = f"{cell} still holds {value}, which was stored at {line_link(source.op)}"
            return message, [(source.op, f"{value} is stored here")]
        message = (
            f"{cell} was already loaded as {value} at {line_link(source.op)}, and has not changed"
        )
        return message, [(source.op, f"{value} is loaded here")]
    if isinstance(waste, DeadMemref):
        name = code(waste.allocation.results[0].name)
        stores = [op for op in waste.users if effect_of(op) in (Effect.STORE, Effect.COPY)]
        message = (
            f"{name} is written but never read" if stores else f"{name} is never read or written"
        )
        return message, [(op, f"nothing reads this write to {name}") for op in stores[:8]]
    cell, killers = phrases.reference(waste.store), waste.overwritten_by
    related = [(killer.op, "it is overwritten here") for killer in killers[:8]]
    if not (waste.is_overwritten and killers):
        return f"nothing ever reads what this stores to {cell}", related
    lines = listed([line_link(killer.op) for killer in killers])
    return f"{cell} is overwritten at {lines} before anything reads it", related


def forwarding_findings(top: Op) -> list[Finding]:
    values, stores = needless_values(top), needless_stores(top)
    findings = values.skips() + stores.skips()
    for op, waste in values.facts + stores.facts:
        message, places = _described(waste)
        related = tuple(Related(place.name_span, plain(text)) for place, text in places)
        findings.append(Finding(code_of(waste), op.name_span, plain(message), related, True, True))
    return findings


def _accesses_from(first: Op, last: Op) -> Iterator[Access]:
    """In their closest common block, from the op around `first` to the op around `last`."""
    start = next((op for op in (first, *first.ancestors()) if last.ancestor_in(op.block)), first)
    for op in chain([start], islice(start.block.neighbours(start, 1), _MAX_SCANNED)):
        if op.start > last.start:
            return
        yield from accesses_in(op)


def _assumption(waste: Redundancy) -> Assumptions:
    if isinstance(waste, Reuse):
        between = (a for a in _accesses_from(waste.source.op, waste.load.op) if a.writes)
        return assumptions_between([waste.load], between)
    if isinstance(waste, DeadStore) and waste.overwritten_by:
        store, last = (
            waste.store,
            max((a.op for a in waste.overwritten_by), key=lambda op: op.start),
        )
        if last.start < store.op.start:
            last = store.op.ancestor_in(store.domain.frame) or last
            around: Iterable[Access] = accesses_in(last)
        else:
            around = _accesses_from(store.op, last)
        return assumptions_between([store], (access for access in around if not access.writes))
    return NO_ASSUMPTIONS


def _title(waste: Redundancy) -> str:
    if isinstance(waste, Reuse):
        kind = "Forward the stored" if waste.source.writes else "Reuse the loaded"
        return f"{kind} value {code(waste.value.spelling)} and remove this load"
    if isinstance(waste, DeadStore):
        return "Remove this dead store"
    return f"Remove the dead buffer {code(waste.allocation.results[0].name)} and its stores"


def _checked(op: Op, build: "partial[list[Splice]]") -> list[Splice]:
    return checked(op.scope.document, build())


def quick_fix(op: Op, waste: Redundancy) -> Action:
    title = plain(_title(waste) + phrases.assuming(_assumption(waste)))
    build = partial(_checked, op, partial(removal, [waste]))
    return Action(title, QUICK_FIX, build, preferred=True, code=code_of(waste), span=op.name_span)


def _refactoring(invariant: Invariant) -> Action:
    loop, cell = invariant.loop, phrases.reference(invariant.load)
    where = f"the {code(loop.body.arguments[0].name)} loop"
    if invariant.store:
        title, write = f"Carry {cell} through {where} in iter_args", carrying
    else:
        title, write = f"Hoist the load of {cell} out of {where}", hoisting
    title += ", under a check that it runs" * bool(invariant.guard)
    title += phrases.assuming(
        assumptions_between([invariant.store or invariant.load], accesses_in(loop))
    )
    return Action(plain(title), REFACTORING, partial(_checked, loop, partial(write, invariant)))


def refactorings_at(op: Op) -> list[Action]:
    invariants: Sequence[Invariant | None] = ()
    if op.regions:
        invariants = accumulators_in(op)
    elif op.parent and effect_of(op) in (Effect.LOAD, Effect.STORE):
        own = (i for i in accumulators_in(op.parent) if i.store and op in (i.load.op, i.store.op))
        invariants = [*own, invariant_load(op)]
    return [_refactoring(invariant) for invariant in invariants if invariant]
