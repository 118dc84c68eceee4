"""Lists every dependence and loop of a file, as `deps` prints them."""

from collections.abc import Callable, Iterator
from itertools import groupby
from typing import Any

from affine_lsp.features.wording import phrases
from affine_lsp.features.wording.parallelism import label_of
from affine_lsp.features.wording.prose import code, line_link, plain
from affine_lsp.ir.document import Document
from affine_lsp.ir.memory.access import Access
from affine_lsp.ir.memory.accesses import all_accesses
from affine_lsp.ir.memory.cfg_conflicts import after_a_branch
from affine_lsp.ir.ops import Op
from affine_lsp.ir.symbols import function_of
from affine_lsp.ir.verifier.problems import has_problems
from affine_lsp.polyhedral.analysis.dependences import (
    Dependence,
    dependences_between,
    kind_of,
    possible_sinks,
)
from affine_lsp.polyhedral.analysis.parallelism import Nature, has_iterations, parallelism_of
from affine_lsp.polyhedral.budget import OutOfBudget, budget


def _function(op: Op) -> str:
    function = function_of(op)
    return function.symbol.removeprefix("@") if function else ""


def _position(op: Op) -> dict[str, int]:
    document = op.scope.document
    line, column = document.lines.position(op.name_span.start)
    return {"line": line + 1, "column": column + 1 - (not line and document.text[0] == "\ufeff")}


def _pairs(
    top: Op, sinks_of: Callable[[Access], Iterator[Access]] = possible_sinks
) -> Iterator[tuple[Access, Access]]:
    seen = set()
    for source in all_accesses(top):
        for sink in sinks_of(source):
            # An op that may touch anything would otherwise be listed once for each way it can.
            key = source.op, sink.op, source.writes, sink.writes, _memref(source, sink)
            if key not in seen:
                seen.add(key)
                yield source, sink


def _memref(source: Access, sink: Access) -> str:
    named = next((a for a in (source, sink) if a.buffer.source), source)
    return (
        named.name
        if source.memref is sink.memref or named.buffer.value is None
        else named.buffer.name
    )


def _entry(source: Access, sink: Access, dependence: Dependence | None) -> dict[str, Any]:
    return {
        "function": _function(source.op),
        "memref": _memref(source, sink),
        "kind": kind_of(source, sink),
        "source": _position(source.op),
        "sink": _position(sink.op),
        "depth": dependence.depth if dependence else 1,
        "distance": [list(ends) for ends in dependence.distance] if dependence else [],
        "exact": bool(dependence and not dependence.doubt),
    }


def _entries(source: Access, sink: Access) -> list[dict[str, Any]]:
    try:
        with budget():
            return [_entry(source, sink, found) for found in dependences_between(source, sink)]
    except OutOfBudget:  # The dependence may then be at any depth.
        shared = sum(a is b for a, b in zip(source.domain.levels, sink.domain.levels))
        depths = range(1, shared + 1 + (source.op.start < sink.op.start))
        unknown = [[None, None]] * shared
        return [_entry(source, sink, None) | {"depth": d, "distance": unknown} for d in depths]


def _loop_entry(loop: Op) -> dict[str, Any]:
    nature = Nature.UNKNOWN if has_problems(loop) else parallelism_of(loop).nature
    parallel = None if nature is Nature.UNKNOWN else nature is Nature.PARALLEL
    return {"function": _function(loop), **_position(loop), "parallel": parallel}


def dependence_report(document: Document) -> dict[str, Any]:
    tops = list(document.nests())
    within = [entry for top in tops for pair in _pairs(top) for entry in _entries(*pair)]
    across = [_entry(*pair, None) for top in tops for pair in _pairs(top, after_a_branch)]
    return {
        "dependences": within + across,
        "loops": [_loop_entry(op) for top in tops for op in top.walk() if has_iterations(op)],
    }


def _lines(source: Access, sink: Access) -> list[str]:
    ends = f"{line_link(source.op)} -> {line_link(sink.op)}"
    lines = []
    try:
        with budget():
            for found in dependences_between(source, sink):
                kind = phrases.dependence_kind(found)
                parts = [kind, phrases.carrier_text(found)]
                parts += [phrases.distance_text(found)] if found.carrier else []
                lines.append(f"  {code(_memref(source, sink))}: {ends}: {', '.join(parts)}")
    except OutOfBudget as error:
        return [f"  {code(_memref(source, sink))}: {ends}: unknown: {error}"]
    return lines


def _crossing_line(source: Access, sink: Access) -> str:
    ends, kind = f"{line_link(source.op)} -> {line_link(sink.op)}", phrases.kind_text(source, sink)
    return f"  {code(_memref(source, sink))}: {ends}: may {kind}, across a branch"


def _loop_line(loop: Op) -> str:
    names = ", ".join(value.name for value in loop.body.arguments[:1])
    label = None if has_problems(loop) else label_of(parallelism_of(loop))
    return f"  loop {code(names)} ({line_link(loop)}): {label or 'unknown'}"


def dependence_text(document: Document) -> str:
    lines = []
    for function, group in groupby(document.nests(), function_of):
        tops = list(group)
        own = [_loop_line(op) for top in tops for op in top.walk() if has_iterations(op)]
        own += [line for top in tops for pair in _pairs(top) for line in _lines(*pair)]
        own += [_crossing_line(*pair) for top in tops for pair in _pairs(top, after_a_branch)]
        if own:
            lines += [code(function.symbol) if function else "top level", *own]
    return plain("\n".join(lines or ["no loops and no dependences"]))
