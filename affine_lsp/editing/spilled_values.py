"""Writes a loop so that some of its `iter_args` live in cells of memory."""

from collections.abc import Sequence
from dataclasses import dataclass

from affine_lsp.editing import loops
from affine_lsp.editing.annotations import Annotations, annotations_of
from affine_lsp.editing.builder import EditBuilder
from affine_lsp.editing.expressions import print_subscripts
from affine_lsp.editing.loop_headers import replace_header
from affine_lsp.editing.names import Namer
from affine_lsp.editing.whitespace import (
    comments_in,
    insertion_after,
    insertion_before,
    replacement,
)
from affine_lsp.ir.affine import Expr
from affine_lsp.ir.ops import LoopData, Op, Use
from affine_lsp.ir.types import MemRef
from affine_lsp.syntax.spans import Span, Splice

_BARE = Annotations()


@dataclass(frozen=True, slots=True)
class Spill:
    """Describes one of a loop's `iter_args`, with the cell that is to hold it."""

    position: int
    store: Op  # This stores the loop's result, or what is computed from it, after the loop.
    subscripts: tuple[Expr, ...]  # These name that cell with values from before the loop.
    first_load: Op | None  # This gets the initial value from that cell, which still holds it.

    def _access(self, verb: str, operand: str, annotations: Annotations) -> str:
        stored, memref = self.store.uses[:2]
        assert isinstance(memref.type, MemRef)
        is_vector = stored.type != memref.type.element
        name = f"affine.vector_{verb}" if is_vector else f"affine.{verb}"
        kinds = (memref.type, stored.type) if is_vector else (memref.type,)
        types = ", ".join(kind.text for kind in kinds if kind)
        cell = f"{memref.value.spelling}[{print_subscripts(self.subscripts)}]"
        suffix = f"{annotations.dictionary_suffix} : {types}{annotations.location_suffix}"
        return f"{name} {operand}{cell}{suffix}"

    def loading(self, name: str, annotations: Annotations = _BARE) -> str:
        return f"{name} = {self._access('load', '', annotations)}"

    def storing(self, use: Use, annotations: Annotations = _BARE) -> str:
        return self._access("store", f"{use.value.spelling}, ", annotations)


def _result_names(builder: EditBuilder, loop: Op, gone: Sequence[Op]) -> list[str]:
    """Gives each result a name of its own, since those that are spelled `%r#1` part company."""
    namer, names = Namer(loop.scope), []
    for result in loop.results:
        is_grouped = sum(other.name == result.name for other in loop.results) > 1
        names.append(namer.fresh(result.name) if is_grouped else result.name)
        for use in (use for use in result.uses if use.op not in gone):
            builder.replace(use.op, use.span, names[-1])
    return names


def _new_yield(old: Op, kept: Sequence[int], types: Sequence[str]) -> list[str]:
    annotations = annotations_of(old)
    if kept:
        return [loops.yield_line([old.uses[k].value.spelling for k in kept], types, annotations)]
    suffix = annotations.dictionary_suffix + annotations.location_suffix
    return [f"affine.yield{suffix}"] if annotations else []


def write_spills(loop: Op, spills: Sequence[Spill]) -> list[Splice]:
    """Returns the edit that has the loop's body load each value first, and store it last."""
    assert isinstance(loop.data, LoopData)
    text, builder, inits = loop.scope.document.text, EditBuilder(), loop.data.inits
    arguments, last = loop.body.arguments[1:], loop.body.ops[-1]
    # A store that is all that uses a result moves into the loop, and so does such a first load.
    sunk = [s.store for s in spills if loop.results[s.position].uses == s.store.uses[:1]]
    names = _result_names(builder, loop, sunk)
    above, loads, stores, below = (list[str]() for _ in range(4))
    for spill in spills:
        k, first_load = spill.position, spill.first_load
        if first_load is None:
            above.append(spill.storing(inits[k]))
        elif inits[k].value.uses == [inits[k]]:
            builder.remove(first_load)
        loads.append(spill.loading(arguments[k].name, annotations_of(first_load)))
        if spill.store in sunk:
            stores.append(spill.storing(last.uses[k], annotations_of(spill.store)))
            builder.remove(spill.store)
        else:
            stores.append(spill.storing(last.uses[k]))
            below.append(spill.loading(names[k]))
    kept = [k for k in range(len(inits)) if all(spill.position != k for spill in spills)]
    types = [kind.text for k in kept if (kind := loop.result_types[k])]
    iter_args = [
        loops.IterArg(arguments[k].name, inits[k].value.spelling, kind)
        for k, kind in zip(kept, types)
    ]
    results = loops.assigned([names[k] for k in kept], "")
    builder.replace(loop, Span(loop.start, loop.name_span.start), results)
    replace_header(builder, loop, loop.data.dims[0], iter_args)
    closing = [*comments_in(text, last.span), *stores, *_new_yield(last, kept, types)]
    splices = [insertion_before(text, loop.body.ops[0].span, loads)]
    splices += [insertion_before(text, loop.span, above)] if above else []
    splices += [insertion_after(text, loop.span, below)] if below else []
    return [*splices, replacement(text, last.span, closing), *builder.splices]
