"""Words the hover on a load, a store, or another op that touches memory."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from affine_lsp.editing.expressions import print_expr
from affine_lsp.features.wording import phrases
from affine_lsp.features.wording.prose import code, line_link, listed, size_text, strong
from affine_lsp.ir.memory.access import Access
from affine_lsp.ir.memory.access_index import is_confined
from affine_lsp.ir.memory.aliasing import aliasing_call, has_distinct_arguments
from affine_lsp.ir.memory.assumptions import Assumptions
from affine_lsp.ir.memory.buffers import Buffer, Origin, roots_of
from affine_lsp.ir.memory.cfg_conflicts import after_a_branch, before_a_branch
from affine_lsp.ir.memory.declarations import undeclared_rivals
from affine_lsp.ir.memory.escapes import sharer_of, summary_of
from affine_lsp.ir.memory.locating import has_assumed_layout
from affine_lsp.ir.memory.strides import innermost_stride
from affine_lsp.ir.op_table import Trait, has_trait, is_function_like
from affine_lsp.ir.ops import Op
from affine_lsp.ir.scope import LazyBlock
from affine_lsp.ir.symbols import function_of
from affine_lsp.ir.types import MemRef
from affine_lsp.polyhedral.analysis.dependences import (
    Dependence,
    dependences_between,
    possible_sinks,
    possible_sources,
)
from affine_lsp.polyhedral.analysis.hazards import possible_overrun
from affine_lsp.polyhedral.analysis.reachability import is_sure_to_run
from affine_lsp.polyhedral.analysis.summaries import conditions_of, pieces_of
from affine_lsp.polyhedral.function.flows import EventPairs, Liveness, ReachingWrites
from affine_lsp.polyhedral.model.op_relations import doubt_between
from affine_lsp.transforms.forwarding.loads import blocking_dependence, nearest_reuse, reuse_of

SHOWN = 6
_NAMED = 6  # The note on assumptions names this many buffers.
_EXAMINED = 40  # This many other accesses are examined, the nearest first.


def bullets(items: Iterable[str], more: str = "more") -> str:
    """Returns a list in Markdown, and counts the items that it leaves out."""
    items = list(items)
    shown = (
        items if len(items) <= SHOWN + 1 else [*items[:SHOWN], f"and {len(items) - SHOWN} {more}"]
    )
    return "\n".join(f"- {item}" for item in shown)


def _prefixed(condition: str, text: str) -> str:
    return f"{condition}: {text}" if condition else text


def _writer_lines(link: EventPairs) -> Iterator[str]:
    write, read = link.first, link.second
    for piece in pieces_of(link):
        text = phrases.located(write.access)
        if doubt_between(write, read):
            text = f"maybe {text}: {phrases.why_uncertain(write.access, read.access)}"
        elif piece.iteration:
            pairs = list(zip(write.access.domain.variables, piece.iteration))
            if all(variable.expr == expr for variable, expr in pairs):
                text += ", in the same iteration"
            else:
                shown = ", ".join(map(print_expr, piece.iteration))
                text += f", in iteration {code(f'({shown})' if pairs[1:] else shown)}"
        yield _prefixed(phrases.condition_text(piece.when, read.variables), text)


def _is_shared(buffer: Buffer) -> bool:
    return bool(buffer.origin is Origin.LOCAL and buffer.value and sharer_of(buffer.value))


def _initial_text(load: Access) -> str:
    frame = load.domain.frame
    origins = {root.origin for root in roots_of(load.buffer)}
    if _is_shared(load.buffer):
        return "another thread"
    if not isinstance(frame, LazyBlock) or frame is not frame.region.blocks[0]:
        return "whatever the cell held when this block was entered"
    if origins == {Origin.LOCAL}:
        return "nothing: the cell is uninitialized"
    if origins == {Origin.GLOBAL}:
        return f"the contents of {code(load.buffer.name)} when the function was called"
    return "the caller's data" if Origin.ARGUMENT in origins else "what the buffer came with"


def _provenance(load: Access) -> Iterator[str]:
    """Yields the section that says which writes a load gets its value from."""
    provenance = ReachingWrites(load)
    if provenance.is_covered:
        yield "This op never runs."
        return
    links = list(provenance.writers())
    lines = [line for link in links for line in _writer_lines(link)]
    if not provenance.is_covered:
        read = provenance.read
        when = phrases.condition_text(
            conditions_of(read, provenance.initial, provenance.params), read.variables
        )
        if when and any(doubt_between(link.first, link.second) for link in links):
            when = f"otherwise, {when}"
        lines.append(_prefixed(when or ("otherwise" if lines else ""), _initial_text(load)))
    yield f"{strong('Its value comes from')}\n{bullets(lines)}"


def _link_text(link: EventPairs) -> str:
    write, other = link.first, link.second
    text = phrases.located(other.access)
    if doubt_between(write, other):
        return f"maybe {text}: {phrases.why_uncertain(other.access, write.access)}"
    if other is write:
        text = f"a later iteration of this {'store' if write.access.is_transfer else 'op'}"
    when = phrases.condition_text(
        conditions_of(write, link.pairs.domain(), link.params), write.variables
    )
    return f"{text}, {when}" if when else text


def _liveness(store: Access) -> Iterator[str]:
    """Yields the sections that say who reads a store's value, and who overwrites it."""
    liveness = Liveness(store)
    if liveness.is_overwritten:
        yield "This op never runs."
        return
    readers = list(map(_link_text, liveness.readers()))
    if not liveness.is_overwritten and not is_confined(store.buffer, store.domain.frame):
        write, frame = liveness.write, store.domain.frame
        when = phrases.condition_text(
            conditions_of(write, liveness.surviving, liveness.params), write.variables
        )
        is_last = isinstance(frame, LazyBlock) and len(frame.region.blocks) == 1
        reader = "the caller" if is_last else "whatever follows this block"
        if _is_shared(store.buffer):
            reader = "maybe another thread"
        readers.append(f"{reader}, {when}" if when else reader)
    yield f"{strong('Its value is read by')}\n{bullets(readers or ['nothing'])}"
    if liveness.overwrites:
        yield f"{strong('It is overwritten by')}\n{bullets(map(_link_text, liveness.overwrites))}"


def _reuse(load: Access) -> Iterator[str]:
    if reuse := reuse_of(load.op):
        value = code(reuse.value.spelling)
        holder = phrases.located(reuse.source)
        yield f"{strong('Redundant')}: {holder} already has the value, {value}."
    elif (nearest := nearest_reuse(load.op)) and (blocked := blocking_dependence(nearest)):
        verb = "comes" if blocked.is_certain else "may come"
        yield (
            f"{strong('Not redundant')}: {phrases.located(nearest.source)} has the same cell, but "
            f"{phrases.located(blocked.source)} {verb} in between: {phrases.evidence(blocked)}."
        )


def _dependence_line(dependence: Dependence, own: Access) -> str:
    source, sink = dependence.source, dependence.sink
    if source is sink:
        other = "with itself"
    else:
        other = f"from {phrases.located(source)}" if sink is own else f"to {phrases.located(sink)}"
    parts = [
        f"{strong(phrases.dependence_kind(dependence))} {other}",
        phrases.carrier_text(dependence),
    ]
    if dependence.carrier and not dependence.doubt:
        parts.append(phrases.distance_text(dependence))
    if sink.is_dealloc and source.buffer == sink.buffer:
        return ", ".join(parts)
    return f"{', '.join(parts)}\n  - {phrases.evidence(dependence)}"


def _importance(dependence: Dependence) -> tuple[object, ...]:
    """Returns the key by which the dependences that tell most come first."""
    gap = abs(dependence.source.op.start - dependence.sink.op.start)
    is_far = not dependence.shared
    return (
        dependence.sink.is_dealloc,
        dependence.doubt is not None,
        dependence.rank,
        is_far,
        -dependence.depth,
        gap,
    )


def _dependences(accesses: Sequence[Access]) -> Iterator[str]:
    found: list[tuple[Dependence, Access]] = []
    is_cut = False
    for own in accesses:
        sources = list(islice(possible_sources(own), _EXAMINED))
        sinks = [sink for sink in islice(possible_sinks(own), _EXAMINED) if sink is not own]
        is_cut |= max(len(sources), len(sinks) + 1) >= _EXAMINED
        pairs = [*((source, own) for source in sources), *((own, sink) for sink in sinks)]
        found += [(dependence, own) for pair in pairs for dependence in dependences_between(*pair)]
    found.sort(key=lambda item: _importance(item[0]))
    # An op that may touch anything would otherwise be listed once for each way it can.
    distinct: dict[tuple[object, ...], tuple[Dependence, Access]] = {}
    for each, own in found:
        distinct.setdefault((each.source.op, each.sink.op, each.kind, each.depth), (each, own))
    found = list(distinct.values())
    crossings = [line for own in accesses for line in islice(_crossing_lines(own), _EXAMINED)]
    owner = accesses[0].domain.frame.parent
    where = "" if owner is None or is_function_like(owner) else " within one run of this region"
    if not found and not crossings:
        yield f"{strong('No dependences')}{where}."
        return
    lines = [*(_dependence_line(*item) for item in found[:SHOWN]), *crossings][:SHOWN]
    if hidden := len(found) + len(crossings) - len(lines):
        count = f"at least {hidden}" if is_cut else str(hidden)
        lines.append(f"and {count} more; {code('affine-lsp deps')} lists all")
    yield "\n- ".join([strong("Dependences") + where, *lines])


def _crossing_lines(own: Access) -> Iterator[str]:
    for source in before_a_branch(own):
        kind = strong(f"may {phrases.kind_text(source, own)}")
        yield f"{kind} from {phrases.located(source)}, across a branch"
    for sink in after_a_branch(own):
        kind = strong(f"may {phrases.kind_text(own, sink)}")
        yield f"{kind} to {phrases.located(sink)}, across a branch"


def _has_rivals(function: Op) -> bool:
    """Tells whether the function has two buffers from outside, which could alias."""
    arguments = sum(isinstance(value.type, MemRef) for value in function.body.arguments)
    if arguments != 1:
        return arguments > 1
    summary = summary_of(function)
    return any(isinstance(target, Buffer) for target in summary.reads | summary.writes)


def assumption_note(accesses: Sequence[Access]) -> Iterator[str]:
    """Yields a sentence on what the hover assumes about overlapping arguments, if anything."""
    buffers = dict.fromkeys(access.buffer for access in accesses)
    roots = dict.fromkeys(
        root
        for buffer in buffers
        for root in sorted(roots_of(buffer), key=lambda root: root.name)
        if root.origin in (Origin.ARGUMENT, Origin.GLOBAL)
    )
    function = function_of(accesses[0].op) if roots else None
    if function is None:
        return
    claims = []
    undeclared = [root for root in roots if undeclared_rivals(root, function)]
    if undeclared and _has_rivals(function):
        names = listed([code(root.name) for root in undeclared], _NAMED)
        subject = names if len(undeclared) <= _NAMED else "any that is used here"
        if has_distinct_arguments(function):
            claims.append(f"no other argument or global aliases {subject}")
        elif call := aliasing_call(function):
            yield f"The arguments may alias, as the call at {line_link(call)} shows."
    if strided := Assumptions(injective=tuple(filter(has_assumed_layout, buffers))):
        claims.append(phrases.assumption_text(strided))
    if claims:
        yield f"Assumes that {', and that '.join(claims)} ({phrases.ASSUMPTION})."


def _heading(accesses: Sequence[Access]) -> Iterator[str]:
    first = accesses[0]
    if first.is_transfer:
        yield f"{strong('Store to' if first.writes else 'Load of')} {phrases.reference(first)}"
        return
    if synchronizes := has_trait(first.op, Trait.SYNCHRONIZES):
        accesses = [access for access in accesses if access.buffer.origin is not Origin.WORLD]
    effects = []
    for verb, writes in (("reads", False), ("frees" if first.is_dealloc else "writes", True)):
        if names := dict.fromkeys(phrases.buffer_text(a) for a in accesses if a.writes == writes):
            effects.append(f"{verb} {listed(list(names))}")
    if synchronizes:
        effects.append("orders all memory that other threads can reach")
    yield f"{code(phrases.op_name(first.op))} {listed(effects)}"


def _bounds(access: Access) -> Iterator[str]:
    """Mentions an overrun that is not certain enough for a warning."""
    if not is_sure_to_run(access) and (overrun := possible_overrun(access)):
        text = phrases.overrun_text(access, overrun)
        yield f"{strong('May be out of bounds')}, unless a check prevents it: {text}."


def _stride(access: Access) -> Iterator[str]:
    if not access.domain.levels:
        return
    stride = innermost_stride(access)
    loop = code(access.domain.levels[-1].variable.name)
    width = access.axis_lanes[-1].const if access.axis_lanes else 1
    if stride is None:
        text = "irregular" if access.cells is not None else "not known"
    elif stride.elements is None:
        text = "known only at run time" if stride.bytes is None else f"{stride.bytes:,} B"
    elif stride.elements == 0:
        text = "0, the same cell in every iteration"
    else:
        noun = "element" if abs(stride.elements) == 1 else "elements"
        text = f"{stride.elements:,} {noun}"
        text += f" ({size_text(abs(stride.bytes))})" if stride.bytes else ""
        text += ", contiguous" if abs(stride.elements) == width else ""
    yield f"{strong('Stride')} in {loop}: {text}."


def access_sections(accesses: Sequence[Access]) -> list[Iterator[str]]:
    """Returns the sections of the hover on one op, given all of its accesses."""
    first, sections = accesses[0], [_heading(accesses)]
    if first.is_transfer:
        sections.append(_bounds(first))
        if not first.writes:
            sections.append(_reuse(first))
    for access in accesses:
        if access.subscripts is not None:
            sections.append(_liveness(access) if access.writes else _provenance(access))
    if first.is_transfer:
        sections.append(_stride(first))
    return [*sections, _dependences(accesses), assumption_note(accesses)]
