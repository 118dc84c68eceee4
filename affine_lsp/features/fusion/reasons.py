"""Says why a fusion is blocked, or does not pay."""

from affine_lsp.features.wording import phrases
from affine_lsp.features.wording.prose import code, line_link
from affine_lsp.features.wording.speed import loss_text
from affine_lsp.features.wording.violations import subject, violation_text
from affine_lsp.ir.memory.access import Access
from affine_lsp.ir.memory.buffers import Origin
from affine_lsp.ir.op_table import Effect, effect_of
from affine_lsp.ir.ops import Op, Value
from affine_lsp.polyhedral.analysis.examples import witness_in
from affine_lsp.polyhedral.analysis.witnesses import Instance
from affine_lsp.polyhedral.function.gathering import Edge, Gathering, Pinned
from affine_lsp.polyhedral.legality.verdicts import Fault, Refuted, Unknown, Violation
from affine_lsp.transforms.fusion.judging import Drawback
from affine_lsp.transforms.fusion.pairs import Pair, own_levels
from affine_lsp.transforms.fusion.search import FusionObstacle
from affine_lsp.transforms.fusion.verdicts import FusionVerdict, Option, PairContext

_OBSTACLES = {
    FusionObstacle.BOUNDS: "a loop has a bound that is not affine, such as a loaded value or "
    "a product of two sizes",
    FusionObstacle.REDUCTION: "the results of the first loop can be carried only from one "
    "affine.for into another",
    FusionObstacle.SHAPE: "no affine bounds and guards were found that line the two loops up",
}
_DRAWBACKS = {
    Drawback.NO_REUSE: ("no reuse", "no fused iteration would reuse data"),
    Drawback.LITTLE_OVERLAP: ("little overlap", "most iterations would run only one of the two"),
    Drawback.SERIALIZES: ("no longer parallel", "the parallel loop would become serial"),
    Drawback.TOO_LARGE: ("very large body", "the fused body would be very large"),
    Drawback.REORDERS: ("no clear gain", "it would reorder loops for no clear gain"),
    Drawback.CROWDS: (
        "may be slower",
        "it gains little, and the nests would compete for a cache",
    ),
    Drawback.UNTILES: ("undoes the tiling", "it would undo a nest's tiling"),
}


def _iteration(access: Access, instance: Instance, verdict: FusionVerdict) -> str:
    is_first = verdict.pair.producer.contains(access.op)
    levels = own_levels(verdict.pair.producer if is_first else verdict.pair.consumer)
    values = {level.variable.name: instance.iteration[level.variable.name] for level in levels}
    whose = (
        ""
        if verdict.is_index_for_index
        else "the first loop's "
        if is_first
        else "the second loop's "
    )
    return f"{whose}iteration {phrases.assignments(values)}"


def _remedy(source: Access, sink: Access) -> str:
    ops = (access.op for access in (source, sink))
    if any(effect_of(op) is Effect.UNKNOWN and not op.regions for op in ops):
        return f"; if it has none, list it under {code('pure-ops')}"
    origins = {access.buffer.origin for access in (source, sink)}
    settings = sink.op.scope.document.settings
    if source.buffer != sink.buffer and origins <= {Origin.ARGUMENT, Origin.GLOBAL}:
        return f"; see {phrases.ASSUMPTION}" * (not settings.assumes_undeclared)
    return ""


def _reversal_text(
    source: Access, sink: Access, violation: Violation, verdict: FusionVerdict
) -> str:
    assert verdict.context
    if not verdict.is_certain:
        order = f"{phrases.located(sink)} might run before {phrases.located(source)}"
        return (
            f"once fused, {order}, and {phrases.why_uncertain(source, sink)}{_remedy(source, sink)}"
        )
    witness = witness_in(verdict.context.region, violation)
    early = "read" if not sink.writes else "write" if source.writes else "overwrite"
    late = "reads it" if not source.writes else "overwrites it" if sink.writes else "writes it"
    return (
        f"once fused, {_iteration(sink, witness.sink, verdict)} would {early} "
        f"{phrases.cell_text(sink, witness.sink)} ({line_link(sink.op)}) before "
        f"{_iteration(source, witness.source, verdict)} {late} ({line_link(source.op)})"
        f"{phrases.with_symbols(witness.sink)}"
    )


def _deed_of(access: Access, other: Access) -> str:
    if access.buffer.origin is Origin.WORLD:
        return f"may touch {phrases.buffer_text(other)}" if other.memref else "has unknown effects"
    verb = "free" if access.is_dealloc else "write" if access.writes else "read"
    is_sure = access.is_dealloc or not access.doubt
    return f"{f'{verb}s' if is_sure else f'may {verb}'} {code(access.name)}"


def _after_first(edge: Edge) -> str:
    if isinstance(edge.cause, Value):
        return f"uses the first loop's result {code(edge.cause.spelling)}"
    if isinstance(edge.cause, Op):
        return f"may trap or not return, and {subject(edge.cause)} may end the program first"
    earlier, own = edge.cause
    return f"{_deed_of(own, earlier)} after the first loop {_deed_of(earlier, own)}"


def _before_second(edge: Edge) -> str:
    if isinstance(edge.cause, Value):
        return f"defines {code(edge.cause.spelling)}, which the second loop uses"
    if isinstance(edge.cause, Op):
        return "may end the program before the second loop, which may trap"
    own, later = edge.cause
    return f"{_deed_of(own, later)} before the second loop {_deed_of(later, own)}"


def _pinned_text(pinned: Pinned, pair: Pair) -> str:
    first, last = pinned.edges[0], pinned.edges[-1]
    if last.second is not pair.consumer:
        return f"{subject(last.second)} stands between the loops and has an error"
    if first is last:
        return f"the second loop {_after_first(first)}, which exists only once that loop has ended"
    is_unknown = effect_of(first.second) is Effect.UNKNOWN and not first.second.regions
    hint = f"; if it touches no memory, list it under {code('pure-ops')}" * is_unknown
    then = "" if len(pinned.edges) == 2 else f"leads to {subject(last.first)}, which "
    return (
        f"{subject(first.second)} has to stay between them: it {_after_first(first)}, "
        f"and {then}{_before_second(last)}{hint}"
    )


def _bystander_text(context: PairContext) -> str:
    """Names an op between the loops that would be the next thing in the way."""
    displaced = context.gathering.displaced if isinstance(context.gathering, Gathering) else ()
    op = next((op for op in displaced if effect_of(op) is not Effect.FREE), None)
    return f"; {subject(op)}, in between, also needs the first loop to have ended" if op else ""


def _conflict_of(verdict: FusionVerdict) -> tuple[Access, Access, Violation] | None:
    """Returns the blocker's two accesses and its violation, if it is about memory."""
    blocker, context = verdict.blocker, verdict.context
    if not (context and isinstance(blocker, Refuted | Unknown) and blocker.violation):
        return None
    source, sink = context.access(blocker.violation.source), context.access(blocker.violation.sink)
    return (source, sink, blocker.violation) if source and sink else None


def blocked_text(verdict: FusionVerdict) -> str:
    blocker, context = verdict.blocker, verdict.context
    if isinstance(blocker, Pinned):
        return _pinned_text(blocker, verdict.pair)
    if not isinstance(blocker, Refuted | Unknown) or context is None:
        return _OBSTACLES[blocker if isinstance(blocker, FusionObstacle) else FusionObstacle.SHAPE]
    if (conflict := _conflict_of(verdict)) is None:
        return f"once fused, {violation_text(context.region, blocker)}"
    source, sink, violation = conflict
    if violation.fault is not Fault.RACE:
        return _reversal_text(source, sink, violation, verdict) + _bystander_text(context)
    first, second = sorted((source, sink), key=lambda access: access.op.start)
    return (
        f"once fused, {phrases.located(first)} and {phrases.located(second)} "
        f"{'would' if verdict.is_certain else 'might'} race on {phrases.buffer_text(first)}; "
        "make the second loop an affine.for"
    )


def places_of(verdict: FusionVerdict) -> list[tuple[Op, str]]:
    if isinstance(blocker := verdict.blocker, Pinned):
        between = (e.second for e in blocker.edges if e.second is not verdict.pair.consumer)
        return [(op, "this has to stay between the two loops") for op in between]
    if (conflict := _conflict_of(verdict)) is None:
        return []
    source, sink, violation = conflict
    if violation.fault is Fault.RACE:
        return [(access.op, f"this {_deed(access)} would race") for access in (source, sink)]
    return [
        (source.op, f"this {_deed(source)} has to come first"),
        (sink.op, f"this {_deed(sink)} would overtake it"),
    ]


def _deed(access: Access) -> str:
    return f"{'write to' if access.writes else 'read of'} {phrases.buffer_text(access)}"


def drawback_text(option: Option, as_clause: bool = False) -> str:
    """Returns a few words for a title, or a clause to follow "but"."""
    fusion = option.fusion
    assert fusion.drawback
    if fusion.drawback is Drawback.SLOWER:
        return f"{'it would be ' * as_clause}slower: {loss_text(fusion.speed)}"
    if fusion.drawback is Drawback.EXTRA_COMPUTE:
        return f"{'that takes ' * as_clause}{fusion.extra_compute:,.0%} extra compute"
    if fusion.drawback is Drawback.ATTRIBUTES and fusion.lost_attribute:
        lost, kept = map(code, fusion.lost_attribute)
        whole = f"it keeps the consumer's {kept} and drops the producer's {lost}"
        return whole if as_clause else f"drops the producer's {lost}"
    return _DRAWBACKS[fusion.drawback][as_clause]
