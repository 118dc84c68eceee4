"""The warnings: out of bounds, uninitialized reads and races."""

from affine_lsp.editing.expressions import print_expr
from affine_lsp.features.isolation import Survey, survey
from affine_lsp.features.results import Finding, Related
from affine_lsp.features.wording import phrases
from affine_lsp.features.wording.prose import code, line_link, plain
from affine_lsp.ir.memo import memoized
from affine_lsp.ir.memory.accesses import Access, all_accesses
from affine_lsp.ir.ops import Op
from affine_lsp.polyhedral.budget import OutOfBudget, budget
from affine_lsp.polyhedral.dependences import Dependence, carried_by
from affine_lsp.polyhedral.hazards import Overrun, overrun_of, unwritten_read
from affine_lsp.polyhedral.parallelism import has_iterations
from affine_lsp.polyhedral.witnesses import Instance


def _transfers(top: Op) -> dict[Op, Access]:
    return {access.op: access for access in all_accesses(top) if access.is_transfer}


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
def _races(top: Op) -> Survey[Dependence]:
    def analyse(op: Op) -> Dependence | None:
        carried = carried_by(op)
        if carried.limit and not carried.dependences:
            raise OutOfBudget(carried.limit)
        with budget():
            return next((d for d in carried.dependences if d.is_unavoidable), None)

    loops = (op for op in top.walk() if op.name == "affine.parallel" and has_iterations(op))
    return survey("the search for races", loops, analyse)


def _happening(access: Access, instance: Instance) -> str:
    who = f"iteration {phrases.assignments(instance.iteration)}" if instance.iteration else "this"
    return f"{who} {'writes' if access.writes else 'reads'} {phrases.cell_text(access, instance)}"


def _defined(access: Access, message: str) -> tuple[Related, ...]:
    return (Related(access.memref.span, plain(message)),) if access.memref else ()


def _out_of_bounds(access: Access, overrun: Overrun) -> Finding:
    axis = f"dimension {overrun.axis} of " * (len(access.subscripts or ()) > 1) + code(access.name)
    index = (overrun.instance.cell or ())[overrun.axis]
    limit = (
        "starts at 0"
        if index is not None and index < 0
        else f"has size {print_expr(overrun.extent)}"
    )
    symbols = phrases.with_symbols(overrun.instance)
    message = f"{_happening(access, overrun.instance)}, but {axis} {limit}{symbols}"
    related = _defined(access, f"{code(access.name)} is defined here")
    return Finding(
        "out-of-bounds", access.op.name_span, plain(f"out of bounds: {message}"), related
    )


def _uninitialized(access: Access, instance: Instance) -> Finding:
    message = (
        f"{_happening(access, instance)}, which nothing has written{phrases.with_symbols(instance)}"
    )
    value = access.buffer.value
    related = (
        (Related(value.span, f"{value.name} is allocated here, with no contents"),) if value else ()
    )
    return Finding("uninitialized-read", access.op.name_span, plain(message), related)


def _race(loop: Op, dependence: Dependence) -> Finding:
    witness, source, sink = dependence.witness(), dependence.source, dependence.sink
    message = (
        f"iterations of this parallel loop race: {_happening(source, witness.source)} "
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
