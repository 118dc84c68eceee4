"""Builds the graph of nests and buffers, with the verdicts on fusing them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

from affine_lsp.features.fusion.findings import verdict_text
from affine_lsp.features.isolation import guard
from affine_lsp.features.wording import phrases
from affine_lsp.features.wording.prose import code, line_link, plain
from affine_lsp.ir.document import Document
from affine_lsp.ir.memory.accesses import accesses_in
from affine_lsp.ir.memory.buffers import Buffer
from affine_lsp.ir.ops import LoopData, Op
from affine_lsp.ir.symbols import function_of
from affine_lsp.transforms.fusion.partners import can_fuse, verdicts_for


@dataclass(frozen=True, slots=True)
class Usage:
    nest: Op
    buffer: Buffer
    writes: bool


@dataclass(frozen=True, slots=True)
class Pairing:
    producer: Op
    consumer: Op
    is_fusable: bool  # The fusion is legal and pays. Otherwise the pair counts as blocked.
    reason: str  # This is plain text.


@dataclass(frozen=True, slots=True)
class Graph:
    nests: list[Op]  # These are the ops that touch memory, and the inner loops of pairings.
    buffers: list[Buffer]
    usages: list[Usage]
    pairings: list[Pairing]


def graph_of(tops: Iterable[Op]) -> Graph:
    """`tops` are ops of one block, such as a function's nests or some of them."""
    nests = [op for op in tops if any(not access.is_dealloc for access in accesses_in(op))]
    return graph_with(nests, pairings_in(nests))


def pairings_in(nests: Iterable[Op]) -> list[Pairing]:
    pairings = []
    for loop in [op for nest in nests for op in nest.walk() if can_fuse(op)]:
        with guard("the graph", loop):
            for verdict in verdicts_for(loop):
                if verdict.preferred or (verdict.is_producer and not verdict.best):
                    producer = verdict.pair.producer
                    reason = plain(verdict_text(verdict, producer))
                    pairings.append(Pairing(producer, loop, bool(verdict.preferred), reason))
    return pairings


def paired_in(pairings: Iterable[Pairing]) -> set[Op]:
    return {op for pairing in pairings for op in (pairing.producer, pairing.consumer)}


def graph_with(nests: Iterable[Op], pairings: list[Pairing]) -> Graph:
    ordered = sorted(paired_in(pairings).union(nests), key=lambda op: op.start)
    usages = dict.fromkeys(
        Usage(nest, access.buffer, access.writes)
        for nest in ordered
        for access in accesses_in(nest)
        if not access.is_dealloc
    )
    return Graph(ordered, list(dict.fromkeys(u.buffer for u in usages)), list(usages), pairings)


def nest_label(op: Op) -> str:
    names = [dim.variable.name for dim in op.data.dims] if isinstance(op.data, LoopData) else []
    return plain(code(" ".join([phrases.op_name(op), *names])))


def _quoted(*lines: str) -> str:
    escaped = (
        plain(line).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
        for line in lines
    )
    return '"' + "\\n".join(escaped) + '"'


def _statements(graph: Graph, prefix: str) -> Sequence[str]:
    ids: dict[object, str] = {
        node: f"{prefix}n{k}" for k, node in enumerate([*graph.nests, *graph.buffers])
    }
    lines = [
        f"{ids[op]} [shape=box, label={_quoted(nest_label(op), line_link(op))}]"
        for op in graph.nests
    ]
    for buffer in graph.buffers:
        label = _quoted(code(buffer.name), *([code(buffer.type.text)] if buffer.type else []))
        lines.append(f"{ids[buffer]} [shape=ellipse, label={label}]")
    for usage in graph.usages:
        ends = (usage.nest, usage.buffer) if usage.writes else (usage.buffer, usage.nest)
        lines.append(f"{ids[ends[0]]} -> {ids[ends[1]]}")
    for pairing in graph.pairings:
        label, colour = ("fusable", "darkgreen") if pairing.is_fusable else ("blocked", "red")
        lines.append(
            f"{ids[pairing.producer]} -> {ids[pairing.consumer]} [style=dashed, color={colour}, "
            f"fontcolor={colour}, label={label}, tooltip={_quoted(pairing.reason)}]"
        )
    return lines


def dependence_dot(document: Document) -> str:
    lines = ["digraph dependences {"]
    for number, (function, tops) in enumerate(groupby(document.nests(), function_of)):
        if statements := _statements(graph_of(tops), f"f{number}"):
            label = _quoted(code(function.symbol) if function else "top level")
            lines += [f"  subgraph cluster_{number} {{", f"    label={label};"]
            lines += [*(f"    {statement};" for statement in statements), "  }"]
    return "\n".join([*lines, "}"])
