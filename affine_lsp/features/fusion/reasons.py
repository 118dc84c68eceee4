"""Why a fusion is blocked, or does not pay."""

from affine_lsp.features.wording import phrases
from affine_lsp.features.wording.prose import code, line_link
from affine_lsp.ir.memory.accesses import Access
from affine_lsp.ir.memory.buffers import Origin
from affine_lsp.ir.op_table import AFFINE_LOOPS, Effect, effect_of
from affine_lsp.ir.ops import Op, Value
from affine_lsp.polyhedral.reordering import Reversal
from affine_lsp.polyhedral.witnesses import Instance
from affine_lsp.transforms.fusion import cost
from affine_lsp.transforms.fusion.legality import Race
from affine_lsp.transforms.fusion.pairs import Pair, own_levels
from affine_lsp.transforms.fusion.placement import Edge, Pinned, Placement, placement_of
from affine_lsp.transforms.fusion.search import Drawback, Obstacle, Option, Verdict

_OBSTACLES = {
    Obstacle.BOUNDS: "the bounds of a loop change with data; make them affine",
    Obstacle.REDUCTION: "the results of the first loop can be carried only from one "
    "affine.for into another",
    Obstacle.SHAPE: "no affine bounds and guards were found that line the two loops up",
}


def _iteration(access: Access, instance: Instance, verdict: Verdict) -> str:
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


def _remedy(found: Reversal) -> str:
    ops = (access.op for access in (found.source, found.sink))
    if any(effect_of(op) is Effect.UNKNOWN and not op.regions for op in ops):
        return f"; if it has none, list it under {code('pure-ops')}"
    origins = {access.buffer.origin for access in (found.source, found.sink)}
    settings = found.sink.op.scope.document.settings
    if found.source.buffer != found.sink.buffer and origins <= {Origin.ARGUMENT, Origin.GLOBAL}:
        return f"; see {phrases.ASSUMPTION}" * (not settings.assume_distinct_arguments)
    return ""


def _reversal_text(found: Reversal, verdict: Verdict) -> str:
    source, sink = found.source, found.sink
    if not verdict.is_certain:
        order = f"{phrases.located(sink)} might run before {phrases.located(source)}"
        return f"once fused, {order}, and {phrases.why_uncertain(source, sink)}{_remedy(found)}"
    witness = found.witness
    early = "read" if not sink.writes else "write" if source.writes else "overwrite"
    late = "reads it" if not source.writes else "overwrites it" if sink.writes else "writes it"
    return (
        f"once fused, {_iteration(sink, witness.sink, verdict)} would {early} "
        f"{phrases.cell_text(sink, witness.sink)} ({line_link(sink.op)}) before "
        f"{_iteration(source, witness.source, verdict)} {late} ({line_link(source.op)})"
        f"{phrases.with_symbols(witness.sink)}"
    )


def _subject(op: Op) -> str:
    if op.name in AFFINE_LOOPS:
        return f"the loop at {line_link(op)}"
    if effect_of(op) is Effect.CALL:
        return f"the call of {code(op.symbol)} at {line_link(op)}"
    return f"{code(phrases.op_name(op))} at {line_link(op)}"


def _deed_of(access: Access, other: Access) -> str:
    if access.buffer.origin is Origin.WORLD:
        return f"may touch {phrases.buffer_text(other)}" if other.memref else "has unknown effects"
    verb = "free" if access.is_dealloc else "write" if access.writes else "read"
    is_sure = access.is_dealloc or not access.doubt
    return f"{f'{verb}s' if is_sure else f'may {verb}'} {code(access.name)}"


def _after_first(edge: Edge) -> str:
    if isinstance(edge.cause, Value):
        return f"uses the first loop's result {code(edge.cause.spelling)}"
    earlier, own = edge.cause
    return f"{_deed_of(own, earlier)} after the first loop {_deed_of(earlier, own)}"


def _before_second(edge: Edge) -> str:
    if isinstance(edge.cause, Value):
        return f"defines {code(edge.cause.spelling)}, which the second loop uses"
    own, later = edge.cause
    return f"{_deed_of(own, later)} before the second loop {_deed_of(later, own)}"


def _pinned_text(pinned: Pinned, pair: Pair) -> str:
    first, last = pinned.edges[0], pinned.edges[-1]
    if last.second is not pair.consumer:
        return f"{_subject(last.second)} stands between the loops and has an error"
    if first is last:
        return f"the second loop {_after_first(first)}, which exists only once that loop has ended"
    is_unknown = effect_of(first.second) is Effect.UNKNOWN and not first.second.regions
    hint = f"; if it touches no memory, list it under {code('pure-ops')}" * is_unknown
    then = "" if len(pinned.edges) == 2 else f"leads to {_subject(last.first)}, which "
    return (
        f"{_subject(first.second)} has to stay between them: it {_after_first(first)}, "
        f"and {then}{_before_second(last)}{hint}"
    )


def _bystander_text(pair: Pair) -> str:
    """An op in between that would be the next thing in the way."""
    placement = placement_of(pair)
    displaced = placement.displaced if isinstance(placement, Placement) else ()
    op = next((op for op in displaced if effect_of(op) is not Effect.FREE), None)
    return f"; {_subject(op)}, in between, also needs the first loop to have ended" if op else ""


def blocked_text(verdict: Verdict) -> str:
    blocker = verdict.blocker
    if isinstance(blocker, Reversal):
        return _reversal_text(blocker, verdict) + _bystander_text(verdict.pair)
    if isinstance(blocker, Pinned):
        return _pinned_text(blocker, verdict.pair)
    if isinstance(blocker, Race):
        return (
            f"once fused, {phrases.located(blocker.first)} and {phrases.located(blocker.second)} "
            f"would race on {phrases.buffer_text(blocker.first)}; "
            "make the second loop an affine.for"
        )
    return _OBSTACLES[blocker or Obstacle.SHAPE]


def places_of(verdict: Verdict) -> list[tuple[Op, str]]:
    blocker = verdict.blocker
    if isinstance(blocker, Reversal):
        return [
            (blocker.source.op, f"this {_deed(blocker.source)} has to come first"),
            (blocker.sink.op, f"this {_deed(blocker.sink)} would overtake it"),
        ]
    if isinstance(blocker, Race):
        return [(a.op, f"this {_deed(a)} would race") for a in (blocker.first, blocker.second)]
    if isinstance(blocker, Pinned):
        between = (
            edge.second for edge in blocker.edges if edge.second is not verdict.pair.consumer
        )
        return [(op, "this has to stay between the two loops") for op in between]
    return []


def _deed(access: Access) -> str:
    return f"{'write to' if access.writes else 'read of'} {phrases.buffer_text(access)}"


def drawback_text(option: Option, briefly: bool = False) -> str:
    """`briefly` leaves out what an action's title says anyway."""
    if option.drawback is Drawback.ATTRIBUTES:
        lost, kept = cost.attributes_after(option.plan).lost[0]
        return f"it keeps the consumer's {code(kept)} and drops the producer's {code(lost)}"
    if option.drawback is Drawback.EXTRA_COMPUTE and not briefly:
        return f"that takes {option.extra_compute:,.0%} extra compute"
    if option.drawback is Drawback.NO_REUSE and not briefly:
        return "no fused iteration would reuse data"
    return (
        {
            Drawback.LITTLE_OVERLAP: "most iterations would run only one of the two",
            Drawback.SERIALIZES: "the parallel loop would become serial",
            Drawback.TOO_LARGE: "the fused body would be very large",
            Drawback.STRIDES: "the innermost loop would no longer walk along rows",
        }.get(option.drawback, "")
        if option.drawback
        else ""
    )
