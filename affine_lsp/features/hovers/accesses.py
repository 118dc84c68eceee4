"""The hover on a load, a store, or another op that touches memory."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from affine_lsp.editing.expressions import print_expr
from affine_lsp.features.wording import phrases
from affine_lsp.features.wording.prose import code, line_link, listed, strong
from affine_lsp.ir.memory.access_index import is_confined
from affine_lsp.ir.memory.accesses import Access
from affine_lsp.ir.memory.aliasing import aliasing_call, has_distinct_arguments
from affine_lsp.ir.memory.buffers import Origin, roots_of
from affine_lsp.ir.memory.cfg_conflicts import after_a_branch, before_a_branch
from affine_lsp.ir.op_table import is_function_like
from affine_lsp.ir.scope import LazyBlock
from affine_lsp.ir.symbols import function_of
from affine_lsp.ir.types import MemRef
from affine_lsp.polyhedral.conflicts import doubt_between
from affine_lsp.polyhedral.dataflow import Link, Liveness, ReachingWrites
from affine_lsp.polyhedral.dependences import (
    Dependence,
    dependences_between,
    kind_of,
    possible_sinks,
    possible_sources,
)
from affine_lsp.polyhedral.summaries import conditions_of, pieces_of
from affine_lsp.transforms.forwarding.loads import nearest_reuse, reuse_of

SHOWN = 6
_EXAMINED = 40  # other accesses, nearest first


def bullets(items: Iterable[str], more: str = "more") -> str:
    items = list(items)
    shown = (
        items if len(items) <= SHOWN + 1 else [*items[:SHOWN], f"and {len(items) - SHOWN} {more}"]
    )
    return "\n".join(f"- {item}" for item in shown)


def _prefixed(condition: str, text: str) -> str:
    return f"{condition}: {text}" if condition else text


def _writer_lines(link: Link) -> Iterator[str]:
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


def _initial_text(load: Access) -> str:
    frame, origins = load.domain.frame, {root.origin for root in roots_of(load.buffer)}
    if not isinstance(frame, LazyBlock) or frame is not frame.region.blocks[0]:
        return "whatever the cell held when this block was entered"
    if origins == {Origin.LOCAL}:
        return "nothing: the cell is uninitialized"
    if origins == {Origin.GLOBAL}:
        return f"the contents of {code(load.buffer.name)} when the function was called"
    return "the caller's data" if Origin.ARGUMENT in origins else "what the buffer came with"


def _provenance(load: Access) -> Iterator[str]:
    provenance = ReachingWrites(load)
    if provenance.is_covered:
        yield "This op never runs."
        return
    lines = [line for link in provenance.writers() for line in _writer_lines(link)]
    if not provenance.is_covered:
        read = provenance.read
        when = phrases.condition_text(conditions_of(read, provenance.initial, {}), read.variables)
        lines.append(_prefixed(when or "otherwise" * bool(lines), _initial_text(load)))
    yield f"{strong('Its value comes from')}\n{bullets(lines)}"


def _link_text(link: Link) -> str:
    write, other = link.first, link.second
    text = phrases.located(other.access)
    if doubt_between(write, other):
        return f"maybe {text}: {phrases.why_uncertain(other.access, write.access)}"
    if other is write:
        text = "a later iteration of this store"
    when = phrases.condition_text(
        conditions_of(write, link.pairs.domain(), other.params), write.variables
    )
    return f"{text}, {when}" if when else text


def _fate(store: Access) -> Iterator[str]:
    fate = Liveness(store)
    if fate.is_overwritten:
        yield "This op never runs."
        return
    readers = list(map(_link_text, fate.readers()))
    if not fate.is_overwritten and not is_confined(store.buffer, store.domain.frame):
        write, frame = fate.write, store.domain.frame
        when = phrases.condition_text(conditions_of(write, fate.surviving, {}), write.variables)
        is_last = isinstance(frame, LazyBlock) and len(frame.region.blocks) == 1
        reader = "the caller" if is_last else "whatever follows this block"
        readers.append(f"{reader}, {when}" if when else reader)
    yield f"{strong('Its value is read by')}\n{bullets(readers or ['nothing'])}"
    if fate.overwrites:
        yield f"{strong('It is overwritten by')}\n{bullets(map(_link_text, fate.overwrites))}"


def _reuse(load: Access) -> Iterator[str]:
    if reuse := reuse_of(load.op):
        value = code(reuse.value.spelling)
        holder = phrases.located(reuse.source)
        yield f"{strong('Redundant')}: {holder} already has the value, {value}."
    elif (nearest := nearest_reuse(load.op)) and (blocked := nearest.blocked):
        verb = "may come" if blocked.doubt else "comes"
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
    kind = phrases.KINDS[dependence.kind]
    parts = [
        f"{strong('may ' * bool(dependence.doubt) + kind)} {other}",
        phrases.carrier_text(dependence),
    ]
    if dependence.carrier and not dependence.doubt:
        parts.append(phrases.distance_text(dependence))
    return f"{', '.join(parts)}\n  - {phrases.evidence(dependence)}"


def _importance(dependence: Dependence) -> tuple[object, ...]:
    gap = abs(dependence.source.op.start - dependence.sink.op.start)
    kind = ("flow", "anti", "output").index(dependence.kind)
    is_far = not dependence.shared
    return (
        dependence.doubt is not None,
        kind,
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
    crossings = [line for own in accesses for line in islice(_crossing_lines(own), _EXAMINED)]
    owner = accesses[0].domain.frame.parent
    where = "" if owner is None or is_function_like(owner) else " within one run of this region"
    if not found and not crossings:
        yield f"{strong('No dependences')}{where}."
        return
    lines = [*(_dependence_line(*item) for item in found[:SHOWN]), *crossings][:SHOWN]
    if hidden := len(found) + len(crossings) - len(lines):
        lines.append(
            f"and {'at least ' * is_cut}{hidden} more; {code('affine-lsp deps')} lists all"
        )
    yield "\n- ".join([strong("Dependences") + where, *lines])


def _crossing_lines(own: Access) -> Iterator[str]:
    for source in before_a_branch(own):
        kind = strong(f"may {phrases.KINDS[kind_of(source, own)]}")
        yield f"{kind} from {phrases.located(source)}, across a branch"
    for sink in after_a_branch(own):
        kind = strong(f"may {phrases.KINDS[kind_of(own, sink)]}")
        yield f"{kind} to {phrases.located(sink)}, across a branch"


def assumption_note(accesses: Sequence[Access]) -> Iterator[str]:
    outside = (Origin.ARGUMENT, Origin.GLOBAL)
    roots = {
        root: None
        for access in accesses
        for root in roots_of(access.buffer)
        if root.origin in outside
    }
    function = function_of(accesses[0].op) if roots else None
    if function is None:
        return
    arguments = sum(isinstance(value.type, MemRef) for value in function.body.arguments)
    has_globals = function.scope.document.text.find("get_global", *function.span) >= 0
    if arguments + has_globals < 2:
        return
    names = listed([code(root.name) for root in roots])
    if has_distinct_arguments(function):
        yield f"Assumes that no other argument or global aliases {names} ({phrases.ASSUMPTION})."
    elif call := aliasing_call(function):
        yield f"The arguments may alias, as the call at {line_link(call)} shows."


def access_blocks(accesses: Sequence[Access]) -> Iterator[str]:
    """For all the accesses of one op."""
    first = accesses[0]
    if first.is_transfer:
        yield f"{strong('Store to' if first.writes else 'Load of')} {phrases.reference(first)}"
        if not first.writes:
            yield from _reuse(first)
        yield from _fate(first) if first.writes else _provenance(first)
    else:
        effects = [
            f"{verb} {listed(names)}"
            for verb, writes in (
                ("reads", False),
                ("frees" if first.is_dealloc else "writes", True),
            )
            if (
                names := list(
                    dict.fromkeys(phrases.buffer_text(a) for a in accesses if a.writes == writes)
                )
            )
        ]
        yield f"{code(phrases.op_name(first.op))} {' and '.join(effects)}"
    yield from _dependences(accesses)
    yield from assumption_note(accesses)
