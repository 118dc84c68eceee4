"""Says why `check` did not prove a change, in the user's own names."""

from affine_lsp.features.wording import phrases
from affine_lsp.features.wording.prose import code, line_link
from affine_lsp.ir.op_table import Effect, Trait, effect_of, has_trait
from affine_lsp.ir.ops import Op, Value
from affine_lsp.polyhedral.analysis.examples import witness_in
from affine_lsp.polyhedral.analysis.witnesses import Instance
from affine_lsp.polyhedral.legality.verdicts import Fault, Refuted, Unknown, Violation
from affine_lsp.polyhedral.model.events import Events
from affine_lsp.polyhedral.model.extraction import ScopRegion
from affine_lsp.polyhedral.scop import Role, Statement


def subject(op: Op) -> str:
    if has_trait(op, Trait.AFFINE_LOOP):
        return f"the loop at {line_link(op)}"
    if effect_of(op) is Effect.CALL:
        return f"the call of {code(op.symbol)} at {line_link(op)}"
    return f"{code(phrases.op_name(op))} at {line_link(op)}"


def _op(region: ScopRegion, events: Events) -> Op:
    return region.ops[events.site.statement]


def _carried_value(region: ScopRegion, statement: Statement) -> Value | None:
    """Returns the one of the `iter_args` that the statement reads or writes."""
    buffers = (region.buffers[reference.buffer] for reference in statement.references)
    return next((buffer for buffer in buffers if isinstance(buffer, Value)), None)


def _iteration(instance: Instance) -> str:
    if not instance.iteration:
        return "the code outside the loop"
    return f"iteration {phrases.assignments(instance.iteration)}"


def _cell(region: ScopRegion, events: Events, instance: Instance) -> str:
    if access := region.accesses.get(events.site):
        return f"{phrases.cell_text(access, instance)} ({line_link(access.op)})"
    value = _carried_value(region, events.statement)
    return f"the carried value {code(value.name if value else '')}"


def _place(region: ScopRegion, events: Events) -> str:
    access = region.accesses.get(events.site)
    return f" ({line_link(access.op)})" if access else ""


def _conflict_text(region: ScopRegion, violation: Violation) -> str:
    source, sink, witness = violation.source, violation.sink, witness_in(region, violation)
    first, second = _iteration(witness.source), _iteration(witness.sink)
    cell, earlier = _cell(region, sink, witness.sink), _place(region, source)
    writes, overwrites = source.reference.writes, sink.reference.writes
    early = "read" if not overwrites else "write" if writes else "overwrite"
    late = "reads it" if not writes else "overwrites it" if overwrites else "writes it"
    if violation.fault is Fault.RACE:
        text = f"{second} could {early} {cell} while {first} {late}{earlier}"
    elif violation.fault is Fault.LOST_VALUE:
        text = f"{second} would no longer find in {cell} what {first} writes{earlier}"
    else:
        late = "writes it" if writes else "reads it"
        text = f"{second} would {early} {cell} before {first} {late}{earlier}"
    return text + phrases.with_symbols(witness.sink)


def _single_site_text(region: ScopRegion, violation: Violation) -> str:
    instance = witness_in(region, violation).sink
    who, cell = _iteration(instance), _cell(region, violation.sink, instance)
    return {
        Fault.LOST_WRITE: f"what {who} writes to {cell} would be lost",
        Fault.OTHER_VALUE: f"{who} would no longer find in {cell} what it held before the loop",
        Fault.OUTSIDE_STORAGE: f"the private buffer would have no room for {cell} in {who}",
    }[violation.fault] + phrases.with_symbols(instance)


def _undefined_text(region: ScopRegion, violation: Violation) -> str:
    node = region.scop.nodes[violation.source.site.statement]
    source, sink = _op(region, violation.source), _op(region, violation.sink)
    if isinstance(node, Statement) and node.role in (Role.INIT, Role.ARGUMENT, Role.RESULT):
        value = _carried_value(region, node)
        return (
            f"{subject(source)} carries {code(value.name if value else '')} in "
            f"{code('iter_args')}, which holds one value at a time"
        )
    name = code(source.results[0].name) if source.results else "its result"
    return f"{name}, from {subject(source)}, would not be at hand for {subject(sink)}"


def _doubt_text(region: ScopRegion, violation: Violation) -> str:
    source, sink = (region.accesses.get(e.site) for e in (violation.source, violation.sink))
    if source is None or sink is None:
        return f"it is not known in which iterations {subject(_op(region, violation.sink))} runs"
    why = phrases.why_uncertain(source, sink)
    if violation.fault is Fault.RACE:
        return f"{phrases.located(sink)} might race with {phrases.located(source)}, and {why}"
    if violation.fault is Fault.REVERSED:
        other = "an earlier run of itself" if source.op is sink.op else phrases.located(source)
        return f"{phrases.located(sink)} might run before {other}, and {why}"
    return f"what {phrases.located(source)} leaves in memory cannot be followed, as {why}"


def violation_text(region: ScopRegion, verdict: Refuted | Unknown) -> str:
    violation = verdict.violation
    if violation is None:
        assert isinstance(verdict, Unknown)
        return verdict.reason
    source, sink = (subject(_op(region, each)) for each in (violation.source, violation.sink))
    if violation.fault is Fault.UNDEFINED:
        return _undefined_text(region, violation)
    if violation.fault is Fault.EARLY_TRAP:
        if violation.source == violation.sink:
            return f"the runs of {source}, which may not return, would change their order"
        return f"{sink}, which may trap, would run before {source}, which may not return"
    if violation.fault is Fault.MISCOUNTED:
        return f"{source} would not run exactly once in each iteration"
    if isinstance(verdict, Unknown):
        return _doubt_text(region, violation)
    if violation.fault in (Fault.REVERSED, Fault.RACE, Fault.LOST_VALUE):
        return _conflict_text(region, violation)
    return _single_site_text(region, violation)
