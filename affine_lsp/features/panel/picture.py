"""Builds what the panel draws. `vscode-extension/src/picture.ts` describes the JSON."""

from collections import Counter
from dataclasses import replace
from itertools import chain, islice, zip_longest

from affine_lsp.features.panel.graph import Graph, graph_with, paired_in, pairings_in
from affine_lsp.features.panel.labels import work_label
from affine_lsp.features.panel.nest_picture import nest_json
from affine_lsp.features.panel.places import Json, Places
from affine_lsp.features.places import op_on_line, unit_from
from affine_lsp.features.wording.prose import code, line_link, plain
from affine_lsp.ir.document import Document
from affine_lsp.ir.memory.accesses import accesses_in
from affine_lsp.ir.memory.buffers import Buffer, Origin
from affine_lsp.ir.memory.domains import domain_of
from affine_lsp.ir.op_table import Trait, has_trait, is_function_like
from affine_lsp.ir.ops import LoopData, Op
from affine_lsp.ir.symbols import function_of
from affine_lsp.ir.types import MemRef
from affine_lsp.polyhedral.analysis.parallelism import has_iterations
from affine_lsp.syntax.spans import Span

# The graph has this many ops that touch memory, and the producers that they pair with.
MAX_NODES = 12
MAX_LOOPS = 80  # Those ops may hold this many loops, each of which costs a verdict on fusing it.
MAX_SCANNED = 2000


def panel_at(
    document: Document, offset: int, encoding: str, centre: int | None = None
) -> Json | None:
    """The nest is the one at `offset`. The graph is of the ops around `centre`, or around that."""
    here = _op_near(document, offset)
    centre = offset if centre is None else centre
    middle = _op_near(document, centre)
    anchor = middle and _anchor(_first_user(middle), centre)
    if here is None or anchor is None:
        return None
    tops, is_whole = _neighbourhood(anchor)
    graph, places = _drawn_graph(tops), Places(document, encoding)
    around = (here, *here.ancestors())
    loop = next((op for op in around if has_iterations(op) and op.body.arguments), None)
    if not graph.nests and loop is None:
        return None
    function, count = function_of(anchor), sum(_loop_count(top) > 0 for top in tops)
    nests = f"{count} nest{'s' * (count != 1)}"
    return {
        "function": places.of(function.symbol if function else "top level", function or anchor),
        "scope": nests if is_whole else f"the {nests} around the cursor",
        "earlier": None if is_whole else _next_nest(tops, -1, places),
        "later": None if is_whole else _next_nest(tops, 1, places),
        **_graph_json(graph, here, places),
        "nest": loop and nest_json(loop, places),
    }


def _loop_count(op: Op) -> int:
    return 0 if op.unit.inner else sum(isinstance(inner.data, LoopData) for inner in op.walk())


def _op_near(document: Document, offset: int) -> Op | None:
    """Returns the next op of a function if the cursor is on none, or else the function's last."""
    op = op_on_line(document, offset) or document.op_at(offset)
    if op and not op.unit.inner and (function_of(op) or op.top.regions):
        return op
    function = op if op and is_function_like(op) else None
    for _ in range(MAX_SCANNED):
        unit = unit_from(document, offset)
        if unit is None or (function and unit.start >= function.end):
            break
        if (op := document.op(unit)) and (function_of(op) or op.regions):
            return op
        offset = unit.end
    return next((block.terminator for block in function.blocks()), None) if function else None


def _first_user(op: Op) -> Op:
    """Buffers are often all allocated at the top, far from the nests that they belong with."""
    memrefs = (result for result in op.results if isinstance(result.type, MemRef))
    users = (use.op for memref in memrefs for use in memref.uses)
    return op if accesses_in(op) else min(users, key=lambda user: user.start, default=op)


def _anchor(here: Op, offset: int) -> Op | None:
    """Picks the op that the graph is centred on.

    It is one of a function's, unless that is too big to draw.
    """
    path = [here]
    while not is_function_like(path[-1]) and path[-1] is not here.top and path[-1].parent:
        path.append(path[-1].parent)
    anchor = path.pop()
    while is_function_like(anchor) or _loop_count(anchor) > MAX_LOOPS:
        inside = [op for block in anchor.blocks() for op in block.ops]
        if not inside:
            return None
        anchor = path.pop() if path else next((o for o in inside if o.end >= offset), inside[-1])
    return anchor


def _neighbourhood(anchor: Op) -> tuple[list[Op], bool]:
    """Returns the nearest ops that touch memory, and whether the function has no others."""
    sides = zip_longest(anchor.block.neighbours(anchor, -1), anchor.block.neighbours(anchor, 1))
    nearest = chain([anchor], filter(None, chain.from_iterable(sides)))
    tops: list[Op] = []
    loops = 0
    for scanned, op in enumerate(nearest):
        if scanned == MAX_SCANNED:
            return tops, False
        if op.unit.inner or not _is_worth_a_box(op):
            continue
        loops += _loop_count(op)
        if len(tops) == MAX_NODES or loops > MAX_LOOPS:
            return tops, False
        tops.append(op)
    parent = anchor.parent
    is_outermost = parent is None or bool(parent.unit.inner) or is_function_like(parent)
    return tops, is_outermost and len(anchor.block.region.blocks) <= 1


def _next_nest(tops: list[Op], direction: int, places: Places) -> Json | None:
    """Returns the nearest nest on one side of those that are drawn, where the graph continues."""
    for edge in sorted(tops, key=lambda op: direction * op.start)[-1:]:
        for op in islice(edge.block.neighbours(edge, direction), MAX_SCANNED):
            if _loop_count(op) and _is_worth_a_box(op):
                return places.of(work_label(op), op)
    return None


def _is_worth_a_box(op: Op) -> bool:
    """C front ends put a load or a store of a scalar on every other line."""
    touched = [access for access in accesses_in(op) if not access.is_dealloc]
    return any(op.regions or access.cells != () for access in touched)


def _parts(op: Op, paired: set[Op]) -> list[Op]:
    """A loop around nests that pair up, such as a stencil's time loop, is drawn as its parts."""
    if op in paired or not has_trait(op, Trait.STRUCTURED) or not any(map(op.contains, paired)):
        return [op]
    inside = (inner for block in op.blocks() for inner in block.ops if _is_worth_a_box(inner))
    parts = [part for inner in inside for part in _parts(inner, paired)]
    return parts if len(parts) <= MAX_NODES else [op]


def _drawn_graph(tops: list[Op]) -> Graph:
    """Leaves out local scalars that one box keeps to itself."""
    pairings = pairings_in(tops)
    paired = paired_in(pairings)
    graph = graph_with((part for top in tops for part in _parts(top, paired)), pairings)
    users = Counter(buffer for _, buffer in {(u.nest, u.buffer) for u in graph.usages})
    buffers = [it for it in graph.buffers if users[it] > 1 or not _is_local_scalar(it)]
    return replace(graph, buffers=buffers, usages=[u for u in graph.usages if u.buffer in buffers])


def _is_local_scalar(buffer: Buffer) -> bool:
    return buffer.origin is Origin.LOCAL and buffer.type is not None and not buffer.type.shape


def _whereabouts(op: Op) -> str:
    around = (f", in {level.variable.name}" for level in domain_of(op).levels[-1:])
    return plain(line_link(op)) + "".join(around)


def _buffer_json(buffer: Buffer, first_user: Op, places: Places) -> Json:
    place = buffer.value.span if buffer.value else buffer.source or first_user
    assert isinstance(place, Op | Span)
    kind = buffer.type.text.removeprefix("memref<").removesuffix(">") if buffer.type else ""
    return {
        **places.of(buffer.name, place),
        "kind": "buffer",
        "detail": plain(code(kind)),
        "selected": False,
    }


def _graph_json(graph: Graph, here: Op, places: Places) -> Json:
    ids: dict[object, str] = {
        node: f"n{number}" for number, node in enumerate([*graph.nests, *graph.buffers])
    }
    around = [op for op in graph.nests if op.contains(here)]
    selected = around[-1:] or [op for op in graph.nests if here.contains(op)]
    users = {usage.buffer: usage.nest for usage in reversed(graph.usages)}
    nodes = [
        {
            **places.of(work_label(op), op),
            "kind": "nest" if _loop_count(op) else "op",
            "detail": _whereabouts(op),
            "selected": op in selected,
        }
        for op in graph.nests
    ]
    nodes += [_buffer_json(buffer, users[buffer], places) for buffer in graph.buffers]
    moves = ((u.nest, u.buffer) if u.writes else (u.buffer, u.nest) for u in graph.usages)
    return {
        "nodes": [{"id": name, **node} for name, node in zip(ids.values(), nodes)],
        "edges": [{"from": ids[source], "to": ids[target]} for source, target in moves],
        "pairs": [
            {
                "first": ids[pairing.producer],
                "second": ids[pairing.consumer],
                "fusable": pairing.is_fusable,
                "reason": pairing.reason[:1].upper() + pairing.reason[1:] + ".",
            }
            for pairing in sorted(graph.pairings, key=lambda pairing: pairing.consumer.start)
        ],
    }
