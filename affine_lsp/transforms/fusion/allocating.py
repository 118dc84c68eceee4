"""The allocs and deallocs of a fusion's private buffers."""

import re

from affine_lsp.editing.era import era_of
from affine_lsp.editing.loops import form_of
from affine_lsp.editing.names import Namer, derived_name
from affine_lsp.editing.rewriting import Redirect
from affine_lsp.editing.whitespace import deletion
from affine_lsp.ir.memory.escapes import alias_set_of
from affine_lsp.ir.op_table import CONCURRENT, STRUCTURED, Effect, effect_of
from affine_lsp.ir.ops import Allocation, Op
from affine_lsp.settings import FusionSettings
from affine_lsp.syntax.lexemes import VALUE
from affine_lsp.syntax.spans import Span, Splice
from affine_lsp.syntax.tokens import split_commas
from affine_lsp.transforms.fusion.legality import Plan
from affine_lsp.transforms.fusion.storage import Private


def _space(private: Private, settings: FusionSettings) -> str:
    size, kind = private.bytes, private.buffer.type
    assert kind
    fits = size is not None and size <= settings.local_buffer_threshold * 1024
    if settings.fast_memory_space is not None and fits:
        return str(settings.fast_memory_space or "")
    if not kind.space or kind.space.isdigit() or not kind.text.endswith(">"):
        return kind.space
    start, end = split_commas(kind.text, Span(kind.text.index("<") + 1, len(kind.text) - 1))[-1]
    return kind.text[start:end]


def private_type(private: Private, settings: FusionSettings) -> str:
    assert private.buffer.type
    extents = "".join(f"{'?' if extent is None else extent}x" for extent in private.shape)
    space = _space(private, settings)
    return f"memref<{extents}{private.buffer.type.element.text}{', ' * bool(space)}{space}>"


def _frees_of(private: Private) -> list[Op]:
    uses = alias_set_of(private.buffer.value).uses if private.buffer.value else ()
    return [use.op for use in uses if effect_of(use.op) is Effect.FREE]


def _can_shrink_in_place(private: Private, consumer: Op) -> bool:
    allocation = private.allocation
    if allocation is None or not private.replaces or private.is_per_iteration:
        return False
    if any(op.name.startswith("gpu.") for op in (allocation, *_frees_of(private))):
        return False
    if not isinstance(allocation.data, Allocation) or (allocation.uses and allocation.is_generic):
        return False
    between = (op for op in consumer.ancestors() if not op.contains(allocation))
    return all(op.name in STRUCTURED and op.name not in CONCURRENT for op in between)


class Allocating:
    def __init__(self, plan: Plan, namer: Namer) -> None:
        self.redirects: dict[Op, Redirect] = {}
        self.edits: dict[Op, list[Splice]] = {}  # with none, the op goes
        self.allocs: list[str] = []
        self.frees: list[str] = []
        self.inner_allocs: list[str] = []
        self.inner_frees: list[str] = []
        self._consumer = plan.pair.consumer
        for private in plan.privates:
            kind = private_type(private, self._consumer.scope.document.settings.fusion)
            name = private.buffer.name.replace("@", "%").replace('"', "")
            if _can_shrink_in_place(private, self._consumer):
                self._retype(private, kind)
            else:
                stem = name if re.fullmatch(VALUE, name) else "%0"
                name = namer.fresh(derived_name(stem, "private"))
                self._allocate(private, name, kind)
            for op, subscripts in private.subscripts.items():
                self.redirects[op] = Redirect(name, kind, subscripts)

    def _retype(self, private: Private, kind: str) -> None:
        assert private.allocation
        for op in (private.allocation, *_frees_of(private)):
            form = form_of(op)
            self.edits[op] = [Splice(*form.span(form.root.all("type")[-1]), kind)]
            if op is private.allocation and op.uses:
                sizes = ", ".join(size.spelling for size in private.sizes)
                start = form.source.index("(", op.name_span.end) + 1
                symbols = form.root.optional("symbols")
                end = form.source.index("]" if symbols else ")", op.uses[-1].span.end) + 1
                self.edits[op].append(Splice(start, end, sizes + ")"))

    def _allocate(self, private: Private, name: str, kind: str) -> None:
        era, old = era_of(self._consumer), private.allocation
        sizes = ", ".join(size.spelling for size in private.sizes)
        allocs, frees = (
            (self.inner_allocs, self.inner_frees)
            if private.is_per_iteration
            else (self.allocs, self.frees)
        )
        # Stack memory taken inside a loop would pile up.
        is_beside = old and old.block is self._consumer.block and not private.is_per_iteration
        if old and old.name == "memref.alloca" and is_beside and not self._consumer.offset:
            allocs.append(f"{name} = {era.spell('memref.alloca')}({sizes}) : {kind}")
        else:
            allocs.append(f"{name} = {era.spell('memref.alloc')}({sizes}) : {kind}")
            frees.append(f"{era.spell('memref.dealloc')} {name} : {kind}")
        if old and private.replaces:
            self.edits |= {op: [] for op in (old, *_frees_of(private))}

    def splices(self) -> list[Splice]:
        text = self._consumer.scope.document.text
        return [s for op, edits in self.edits.items() for s in edits or [deletion(text, op.span)]]
