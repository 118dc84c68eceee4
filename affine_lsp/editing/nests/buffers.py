"""Writes the private buffers of a change: their types, allocs and deallocs."""

import re
from dataclasses import dataclass
from math import prod

from affine_lsp.editing.annotations import annotations_of
from affine_lsp.editing.era import era_of
from affine_lsp.editing.loops import form_of
from affine_lsp.editing.names import Namer, derived_name
from affine_lsp.ir.memory.buffers import Buffer, Origin
from affine_lsp.ir.memory.escapes import alias_set_of
from affine_lsp.ir.op_table import Effect, Trait, effect_of, has_trait
from affine_lsp.ir.ops import Allocation, Op, Value
from affine_lsp.ir.types import Shape
from affine_lsp.polyhedral.check import Proven
from affine_lsp.polyhedral.function.liveness import is_only_used_by
from affine_lsp.polyhedral.generation.codegen import Emit, For, walk_code
from affine_lsp.polyhedral.legality.places import BandPlace, RunPlace
from affine_lsp.polyhedral.model.extraction import ScopRegion
from affine_lsp.polyhedral.schedule import Storage
from affine_lsp.settings import FusionSettings
from affine_lsp.syntax.lexemes import VALUE
from affine_lsp.syntax.spans import Span, Splice
from affine_lsp.syntax.tokens import split_commas


@dataclass(frozen=True, slots=True)
class Private:
    """Describes a buffer that each iteration of a loop gets in place of a shared one."""

    storage: Storage
    buffer: Buffer
    shape: Shape
    sizes: tuple[Value, ...]  # There is one for each `?` of the shape.
    replaces: bool  # The old buffer loses its last use.
    allocated_in: frozenset[BandPlace]  # With no such parallel loop, it is allocated once.

    @property
    def bytes(self) -> int | None:
        element = self.buffer.type.element.bytes if self.buffer.type else None
        return None if element is None or self.sizes else element * prod(n or 0 for n in self.shape)

    @property
    def allocation(self) -> Op | None:
        value = self.buffer.value
        return value.op if value and self.buffer.origin is Origin.LOCAL else None


def _runs(proven: Proven) -> list[RunPlace]:
    return [item.place for item in walk_code(proven.code) if isinstance(item, Emit)]


def _allocating_loops(proven: Proven, storage: Storage) -> frozenset[BandPlace]:
    """Returns the innermost parallel loops among the storage's loop and those around it."""
    loops = (item.place for item in walk_code(proven.code) if isinstance(item, For))
    parallel = {place.serial: place for place in loops if place.band.is_parallel}
    found = set[BandPlace]()
    for run in _runs(proven):
        if storage.counter in run.counters:
            around = run.bands[: run.counters.index(storage.counter) + 1]
            parallel_around = [parallel[band.serial] for band in around if band.serial in parallel]
            found.update(parallel_around[-1:])
    return frozenset(found)


def _is_used_outside(proven: Proven, storage: Storage) -> bool:
    """Tells whether the old buffer is still touched outside the storage's loop."""
    runs = (run for run in _runs(proven) if storage.counter not in run.counters)
    references = (each for run in runs for node in run.statements for each in node.references)
    return any(reference.buffer == storage.buffer for reference in references)


def _private(region: ScopRegion, proven: Proven, storage: Storage) -> Private:
    buffer = region.memory_buffer(storage.buffer)
    kind, value = buffer.type, buffer.value
    assert kind and kind.shape is not None
    data = value.op.data if value and value.op else None
    dynamic = [axis for axis, extent in zip(storage.axes, kind.shape) if extent is None]
    sizes = data.sizes if isinstance(data, Allocation) else ()
    return Private(
        storage,
        buffer,
        tuple(axis.size if axis else extent for axis, extent in zip(storage.axes, kind.shape)),
        tuple(size.value for axis, size in zip(dynamic, sizes) if axis is None),
        not _is_used_outside(proven, storage) and is_only_used_by(buffer, region.accesses.values()),
        _allocating_loops(proven, storage),
    )


def privates_of(region: ScopRegion, proven: Proven) -> list[Private]:
    """Returns the private buffers of a proven change."""
    return [_private(region, proven, storage) for storage in proven.change.storage]


def _memory_space(private: Private, settings: FusionSettings, adds_dealloc: bool) -> str:
    """Returns the fast memory space if the buffer fits there, and otherwise the old one.

    MLIR 22 cannot lower a dealloc outside the default space. So a buffer that gets one goes to that
    space, unless the old buffer had a dealloc too.
    """
    size, kind = private.bytes, private.buffer.type
    assert kind
    fits = size is not None and size <= settings.local_buffer_threshold * 1024
    if settings.fast_memory_space is not None and fits:
        return str(settings.fast_memory_space or "")
    if adds_dealloc:
        return ""
    if not kind.space or kind.space.isdigit() or not kind.text.endswith(">"):
        return kind.space
    start, end = split_commas(kind.text, Span(kind.text.index("<") + 1, len(kind.text) - 1))[-1]
    return kind.text[start:end]


def _type_of(private: Private, settings: FusionSettings, adds_dealloc: bool = False) -> str:
    assert private.buffer.type
    extents = "".join(f"{'?' if extent is None else extent}x" for extent in private.shape)
    space = _memory_space(private, settings, adds_dealloc)
    parts = [extents + private.buffer.type.element.text, space]
    return f"memref<{', '.join(filter(None, parts))}>"


def _users(private: Private) -> list[Op]:
    uses = alias_set_of(private.buffer.value).uses if private.buffer.value else ()
    return list(dict.fromkeys(use.op for use in uses))


def _deallocs(private: Private) -> list[Op]:
    return [op for op in _users(private) if effect_of(op) is Effect.FREE]


def _can_shrink_in_place(private: Private, anchor: Op) -> bool:
    """Tells whether the old alloc can simply be given the private buffer's type."""
    allocation = private.allocation
    if allocation is None or not private.replaces or private.allocated_in:
        return False
    if any(has_trait(op, Trait.MAY_BE_ASYNCHRONOUS) for op in (allocation, *_deallocs(private))):
        return False
    if not isinstance(allocation.data, Allocation) or (allocation.uses and allocation.is_generic):
        return False
    between = (op for op in anchor.ancestors() if not op.contains(allocation))
    return all(
        has_trait(o, Trait.STRUCTURED) and not has_trait(o, Trait.CONCURRENT) for o in between
    )


@dataclass(frozen=True, slots=True)
class NewBuffer:
    """Describes a private buffer as the new text spells it."""

    private: Private
    name: str
    type: str
    alloc: tuple[str, ...] = ()  # It is empty if the old alloc is given the new type.
    dealloc: tuple[str, ...] = ()


class Buffers:
    """Holds the private buffers of one edit, and what becomes of the buffers that they replace."""

    def __init__(self, region: ScopRegion, proven: Proven, namer: Namer) -> None:
        self.removed: dict[Op, None] = {}  # These ops outside the scop go.
        self.retypings: list[Splice] = []  # They edit the allocs and deallocs that stay.
        self.obsolete_views: set[Op] = set()  # They view a buffer that has been replaced.
        self.survivors: list[Op] = []  # A new alloc or dealloc takes the place of each.
        self._region, self._anchor = region, region.roots[-1]
        self._settings = self._anchor.scope.document.settings.fusion
        self.new = [self._new(private, namer) for private in privates_of(region, proven)]

    def allocated_in(self, place: BandPlace | None) -> list[NewBuffer]:
        """Returns those that are allocated in the loop's body; for None, around the whole scop."""
        return [each for each in self.new if place in (each.private.allocated_in or [None])]

    def _new(self, private: Private, namer: Namer) -> NewBuffer:
        """Plans one private buffer. It shrinks the old alloc in place where that is possible."""
        name = private.buffer.name.replace("@", "%").replace('"', "")
        if private.replaces:
            views = [op for op in _users(private) if has_trait(op, Trait.VIEW)]
            self.obsolete_views.update(views)
            self.removed |= dict.fromkeys(op for op in views if op not in self._region.numbers)
        if _can_shrink_in_place(private, self._anchor):
            kind = _type_of(private, self._settings)
            self._retype(private, kind)
            return NewBuffer(private, name, kind)
        stem = name if re.fullmatch(VALUE, name) else "%0"
        return self._allocate(private, namer.fresh(derived_name(stem, "private")))

    def _retype(self, private: Private, kind: str) -> None:
        """Gives the old alloc and its deallocs the smaller type."""
        assert private.allocation
        for op in (private.allocation, *_deallocs(private)):
            form = form_of(op)
            self.retypings.append(Splice(*form.span(form.root.all("type")[-1]), kind))
            if op is private.allocation and op.uses:
                sizes = ", ".join(size.spelling for size in private.sizes)
                start = form.source.index("(", op.name_span.end) + 1
                symbols = form.root.optional("symbols")
                end = form.source.index("]" if symbols else ")", op.uses[-1].span.end) + 1
                self.retypings.append(Splice(start, end, sizes + ")"))

    def _allocate(self, private: Private, name: str) -> NewBuffer:
        """Writes a new alloc and dealloc, with the attributes and locations of the old ones."""
        anchor, old_alloc = self._anchor, private.allocation
        old_deallocs = _deallocs(private) if old_alloc else []
        if old_alloc and private.replaces:
            self.removed |= dict.fromkeys([old_alloc, *old_deallocs])
            self.survivors += [old_alloc, *old_deallocs[:1]]
        was_on_stack = old_alloc is not None and has_trait(old_alloc, Trait.ON_STACK)
        is_beside_old = old_alloc is not None and old_alloc.block is anchor.block
        # Stack memory taken inside a loop would pile up.
        is_in_loop = bool(private.allocated_in) or anchor.is_nested
        is_on_stack = was_on_stack and is_beside_old and not is_in_loop
        kind = _type_of(private, self._settings, adds_dealloc=not (is_on_stack or old_deallocs))

        def line(head: str, old: Op | None) -> str:
            annotations = annotations_of(old)
            return f"{head}{annotations.dictionary_suffix} : {kind}{annotations.location_suffix}"

        era = era_of(anchor)
        sizes = ", ".join(size.spelling for size in private.sizes)
        allocator = era.spell("memref.alloca" if is_on_stack else "memref.alloc")
        alloc = line(f"{name} = {allocator}({sizes})", old_alloc)
        if is_on_stack:
            return NewBuffer(private, name, kind, (alloc,))
        dealloc = line(f"{era.spell('memref.dealloc')} {name}", next(iter(old_deallocs), None))
        return NewBuffer(private, name, kind, (alloc,), (dealloc,))
