"""Redundant loads, dead stores and dead buffers: their findings and their actions."""

from collections.abc import Callable

from affine_lsp.editing.checking import checked
from affine_lsp.features.isolation import Survey, survey
from affine_lsp.features.results import QUICK_FIX, Action, Finding, Related
from affine_lsp.features.wording import phrases
from affine_lsp.features.wording.prose import code, line_link, listed, plain
from affine_lsp.ir.memo import memoized
from affine_lsp.ir.op_table import Effect, effect_of
from affine_lsp.ir.ops import Op
from affine_lsp.ir.verifier.problems import has_problems
from affine_lsp.transforms.forwarding.loads import Reuse, reuse_of
from affine_lsp.transforms.forwarding.removal import Redundancy, removal
from affine_lsp.transforms.forwarding.stores import (
    DeadMemref,
    DeadStore,
    dead_memref,
    dead_store,
    is_in_dead_memref,
)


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


def code_of(redundancy: Redundancy) -> str:
    if isinstance(redundancy, Reuse):
        return "forwardable-load" if redundancy.source.writes else "redundant-load"
    return "dead-store" if isinstance(redundancy, DeadStore) else "dead-memref"


def _described(redundancy: Redundancy) -> tuple[str, list[tuple[Op, str]]]:
    if isinstance(redundancy, Reuse):
        cell, value, source = (
            phrases.reference(redundancy.load),
            code(redundancy.value.spelling),
            redundancy.source,
        )
        if source.writes:
            message = f"{cell} still holds {value}, which was stored at {line_link(source.op)}"
            return message, [(source.op, f"{value} is stored here")]
        message = (
            f"{cell} was already loaded as {value} at {line_link(source.op)}, and has not changed"
        )
        return message, [(source.op, f"{value} is loaded here")]
    if isinstance(redundancy, DeadMemref):
        name = code(redundancy.allocation.results[0].name)
        stores = [op for op in redundancy.users if effect_of(op) in (Effect.STORE, Effect.COPY)]
        message = (
            f"{name} is written but never read" if stores else f"{name} is never read or written"
        )
        return message, [(op, f"nothing reads this write to {name}") for op in stores[:8]]
    cell, killers = phrases.reference(redundancy.store), redundancy.overwritten_by
    related = [(killer.op, "it is overwritten here") for killer in killers[:8]]
    if not (redundancy.is_overwritten and killers):
        return f"nothing ever reads what this stores to {cell}", related
    lines = listed([line_link(killer.op) for killer in killers])
    return f"{cell} is overwritten at {lines} before anything reads it", related


def forwarding_findings(top: Op) -> list[Finding]:
    values, stores = needless_values(top), needless_stores(top)
    findings = values.skips() + stores.skips()
    for op, redundancy in values.facts + stores.facts:
        message, places = _described(redundancy)
        message += phrases.assuming(redundancy.assumptions)
        related = tuple(Related(place.name_span, plain(text)) for place, text in places)
        findings.append(
            Finding(code_of(redundancy), op.name_span, plain(message), related, True, True)
        )
    return findings


def _title(redundancy: Redundancy) -> str:
    if isinstance(redundancy, Reuse):
        kind = "Forward the stored" if redundancy.source.writes else "Reuse the loaded"
        return f"{kind} value {code(redundancy.value.spelling)} and remove this load"
    if isinstance(redundancy, DeadStore):
        return "Remove this dead store"
    return f"Remove the dead buffer {code(redundancy.allocation.results[0].name)} and its stores"


def quick_fix(op: Op, redundancy: Redundancy) -> Action:
    title = plain(_title(redundancy) + phrases.assuming(redundancy.assumptions))
    return Action(
        title,
        QUICK_FIX,
        lambda: checked(op.scope.document, removal([redundancy])),
        preferred=True,
        code=code_of(redundancy),
        span=op.name_span,
    )
