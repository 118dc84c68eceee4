"""Warns of accesses out of bounds, uninitialized reads and races."""

from affine_lsp.features.isolation import Survey, survey
from affine_lsp.features.results import Finding, Related
from affine_lsp.features.wording import phrases
from affine_lsp.features.wording.prose import code, line_link, plain
from affine_lsp.ir.memo import memoized
from affine_lsp.ir.memory.access import Access
from affine_lsp.ir.memory.accesses import own_accesses
from affine_lsp.ir.op_table import Effect, Trait, effect_of, has_trait
from affine_lsp.ir.ops import Op
from affine_lsp.polyhedral.analysis.hazards import (
    Overrun,
    Race,
    overrun_of,
    race_in,
    unwritten_read,
)
from affine_lsp.polyhedral.analysis.parallelism import has_iterations
from affine_lsp.polyhedral.analysis.witnesses import Instance


def _transfers(top: Op) -> dict[Op, Access]:
    return {access.op: access for access in own_accesses(top) if access.is_transfer}


@memoized
def _overruns(top: Op) -> Survey[tuple[Access, Overrun]]:
    def analyse(op: Op) -> tuple[Access, Overrun] | None:
        overrun = overrun_of(accesses[op])
        return (accesses[op], overrun) if overrun else None

    accesses = _transfers(top)
    return survey("the bounds check", accesses, analyse)


@memoized
def _unwritten(top: Op) -> Survey[tuple[Access, Instance]]:
    def analyse(op: Op) -> tuple[Access, Instance] | None:
        instance = unwritten_read(accesses[op])
        return (accesses[op], instance) if instance and not overrun_of(accesses[op]) else None

    accesses = _transfers(top)
    return survey("the search for uninitialized reads", accesses, analyse)


@memoized
def _races(top: Op) -> Survey[Race]:
    loops = (op for op in top.walk_unit() if has_trait(op, Trait.CONCURRENT) and has_iterations(op))
    return survey("the search for races", loops, race_in)


def _defined(access: Access, message: str) -> tuple[Related, ...]:
    return (Related(access.memref.span, plain(message)),) if access.memref else ()


def _out_of_bounds(access: Access, overrun: Overrun) -> Finding:
    message = phrases.overrun_text(access, overrun)
    related = _defined(access, f"{code(access.name)} is defined here")
    return Finding(
        "out-of-bounds", access.op.name_span, plain(f"out of bounds: {message}"), related
    )


def _uninitialized(access: Access, instance: Instance) -> Finding:
    message = (
        f"{phrases.happening(access, instance)}, which nothing has written"
        f"{phrases.with_symbols(instance)}"
    )
    value = access.buffer.value
    related = (
        (Related(value.span, f"{value.name} is allocated here, with no contents"),) if value else ()
    )
    return Finding("uninitialized-read", access.op.name_span, plain(message), related)


def _race(loop: Op, race: Race) -> Finding:
    witness, source, sink = race.witness, race.dependence.source, race.dependence.sink
    message = (
        f"iterations of this parallel loop race: {phrases.happening(source, witness.source)} "
        f"({line_link(source.op)}), and iteration {phrases.assignments(witness.second)} "
        f"{'writes' if sink.writes else 'reads'} it ({line_link(sink.op)})"
        f"{phrases.with_symbols(witness.sink)}"
    )
    related = tuple(
        Related(
            access.op.name_span, f"{access.name} is {'written' if access.writes else 'read'} here"
        )
        for access in dict.fromkeys((source, sink))
    )
    return Finding("parallel-race", loop.name_span, plain(message), related)


def hazard_findings(top: Op) -> list[Finding]:
    settings, findings = top.scope.document.settings, list[Finding]()
    if not top.regions and effect_of(top) not in (Effect.LOAD, Effect.STORE):
        return findings
    if settings.reports("out-of-bounds"):
        overruns = _overruns(top)
        findings += [_out_of_bounds(*fact) for _, fact in overruns.facts] + overruns.skips()
    if settings.reports("uninitialized-read"):
        unwritten = _unwritten(top)
        findings += [_uninitialized(*fact) for _, fact in unwritten.facts] + unwritten.skips()
    if settings.reports("parallel-race") and top.regions:
        races = _races(top)
        findings += [_race(*fact) for fact in races.facts] + races.skips()
    return findings
