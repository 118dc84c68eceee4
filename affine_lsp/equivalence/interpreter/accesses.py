"""Instructions for the ops that allocate, free, load, store and copy."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from math import prod

from affine_lsp.equivalence.interpreter.expressions import indices_of
from affine_lsp.equivalence.interpreter.machine import Instruction, Machine
from affine_lsp.equivalence.interpreter.memory import (
    Home,
    Subscripts,
    View,
    new_memref,
    placement_of,
    row_major,
)
from affine_lsp.equivalence.interpreter.numbers import are_same
from affine_lsp.equivalence.interpreter.program import giving
from affine_lsp.equivalence.interpreter.stops import Misuse, Stuck, Undefined
from affine_lsp.equivalence.interpreter.values import UNKNOWN, Cell, Datum, lanes_of, untraced
from affine_lsp.ir.ops import Allocation, Indexing, Op, Subscripted
from affine_lsp.ir.structure.control import Dma, control_of
from affine_lsp.ir.structure.vectors import MAX_LANES, positions_in
from affine_lsp.ir.types import MemRef, Vector

_Place = tuple[View, Subscripts]


def allocate(op: Op) -> Instruction | None:
    kind = op.result_types[0]
    if not isinstance(op.data, Allocation) or not isinstance(kind, MemRef) or kind.shape is None:
        return None
    shape, name = kind.shape, op.results[0].spelling if op.results else "the buffer"
    dynamic = indices_of([use.value.expr for use in op.data.sizes])
    symbols = indices_of([use.value.expr for use in op.data.symbols])
    home = Home.STACK if op.name == "memref.alloca" else Home.HEAP

    def compute(machine: Machine) -> View:
        given = iter(dynamic(machine))
        sizes = tuple(next(given) if size is None else size for size in shape)
        machine.promise(min(sizes, default=0) >= 0)
        given_symbols = symbols(machine)
        placement = placement_of(kind, sizes, given_symbols)
        # No symbol of a layout may put cells before the start of the allocation.
        machine.promise(not given_symbols or placement.positions.start >= 0)
        view = new_memref(name, kind, sizes, placement, home, machine.unwritten_cells(kind.element))
        if home is Home.STACK:
            machine.stack.append(view.buffer)
        if kind.space and not kind.space.isdigit():  # Other threads may share such memory.
            view.buffer.cells.forget(UNKNOWN)
        if kind.space:
            machine.exposed[view.buffer] = None
        return view

    return giving(op, compute)


def free(op: Op) -> Instruction:
    def instruction(machine: Machine) -> None:
        buffer = machine.view(op.uses[0].value).buffer
        if buffer.ending or buffer.home not in (Home.HEAP, Home.ARGUMENT):
            raise Undefined(buffer.ending or Misuse.WRONG_FREE, Cell(buffer.name))
        buffer.ending = Misuse.AFTER_FREE

    return instruction


def end_stack(machine: Machine, height: int) -> None:
    """Ends the buffers that were put on the stack since it had this height."""
    for buffer in machine.stack[height:]:
        buffer.ending = Misuse.AFTER_RETURN
    del machine.stack[height:]


def _lane_places(view: View, start: Subscripts, shape: Sequence[int]) -> list[Subscripts]:
    """In contiguous memory, a lane that is past the end of a row is in the next row."""
    leading = (0,) * (len(start) - len(shape))
    places = [
        tuple(index + offset for index, offset in zip(start, leading + position))
        for position in positions_in(shape)
    ]
    if len(shape) == 1 and view.is_contiguous and places[-1][-1] >= view.sizes[-1]:
        first = view.address(start)
        carried = (view.subscripts_at(first + lane * view.scale) for lane in range(len(places)))
        return [other or place for place, other in zip(places, carried)]
    return places


def _vector_access(op: Op, reference: Subscripted, kind: Vector) -> Instruction | None:
    memref, start_of = reference.memref.value, indices_of(reference.exprs)
    count = prod(kind.shape)
    if len(kind.shape) > len(reference.exprs) or count > MAX_LANES:
        return None

    def places(machine: Machine) -> tuple[View, list[Subscripts]]:
        machine.charge(count)
        view = machine.view(memref)
        if count > 1 and (view.layout or view.strides[-1] != 1):
            raise Stuck("moves a vector along cells that are not consecutive")
        return view, _lane_places(view, start_of(machine), kind.shape)

    def load(machine: Machine) -> Datum:
        view, own = places(machine)
        return tuple([machine.load(view, place, op) for place in own])

    def store(machine: Machine) -> None:
        view, own = places(machine)
        for place, lane in zip(own, lanes_of(machine.values[op.uses[0].value], count)):
            machine.store(view, place, lane, op)

    return giving(op, load) if op.name.endswith("load") else store


def _plain_access(op: Op, reference: Subscripted) -> Instruction | None:
    is_load = op.name.endswith("load")
    memref, kind = reference.memref.value, reference.memref.type
    moved = op.result_types[0] if is_load else op.uses[0].type
    if not isinstance(kind, MemRef):
        return None
    if isinstance(moved, Vector) and moved.element == kind.element:
        return _vector_access(op, reference, moved)
    if moved != kind.element:
        return None
    subscripts = indices_of(reference.exprs)
    if is_load and not op.results:
        return giving(
            op, lambda machine: machine.load(machine.view(memref), subscripts(machine), op)
        )
    value = op.results[0] if is_load else op.uses[0].value

    def load(machine: Machine) -> None:
        machine.values[value] = machine.load(machine.view(memref), subscripts(machine), op)

    def store(machine: Machine) -> None:
        machine.store(machine.view(memref), subscripts(machine), machine.values[value], op)

    return load if is_load else store


def load_or_store(op: Op) -> Instruction | None:
    """An alignment is a promise, and `nontemporal` only a hint."""
    data, flags = op.written_data, op.opacity.flags if op.opacity else {}
    is_understood = op.is_modelled or (flags and flags.keys() <= {"alignment", "nontemporal"})
    if not isinstance(data, Indexing) or not is_understood:
        return None
    access, locate = _plain_access(op, data.references[0]), _locator(data.references[0])
    if access is None or "alignment" not in flags:
        return access
    alignment = int(flags["alignment"])

    def aligned(machine: Machine) -> None:
        access(machine)
        view, subscripts = locate(machine)
        width = view.buffer.element.bytes or 1
        machine.promise(view.address(subscripts) * width % alignment == 0)

    return aligned


def copy(op: Op) -> Instruction:
    def instruction(machine: Machine) -> None:
        source, target = (machine.view(use.value) for use in op.uses)
        if source.sizes != target.sizes:
            raise Undefined(
                Misuse.OTHER_SIZES, Cell(target.buffer.name), target.sizes, source.sizes
            )
        machine.charge(2 * prod(source.sizes))
        data = [machine.load(source, each, op) for each in source.elements()]
        if source.buffer is target.buffer and source != target:
            read = set(map(source.address, source.elements()))
            machine.promise(read.isdisjoint(map(target.address, target.elements())))
        for each, datum in zip(target.elements(), data):
            machine.store(target, each, datum, op)

    return instruction


def _locator(reference: Subscripted) -> Callable[[Machine], _Place]:
    subscripts = indices_of(reference.exprs)
    return lambda machine: (machine.view(reference.memref.value), subscripts(machine))


def _consecutive(place: _Place, distances: Sequence[int]) -> list[_Place]:
    """Returns the elements that lie so far after one in memory."""
    view, start = place
    if not view.is_contiguous:
        raise Stuck("moves elements of a memref that is not contiguous")
    first = sum(a * b for a, b in zip(start, row_major(view.sizes)))
    flat = replace(view, sizes=(prod(view.sizes),), strides=(1,))
    shown = (view.subscripts_at(view.address(start) + each * view.scale) for each in distances)
    return [(view, own) if own else (flat, (first + each,)) for own, each in zip(shown, distances)]


def _memory_space(reference: Subscripted) -> int:
    kind = reference.memref.type
    space = kind.space if isinstance(kind, MemRef) else "?"
    if space and not space.isdigit():
        raise Stuck("has a stride between memory spaces that are not numbers")
    return int(space or 0)


def _dma_cells(machine: Machine, dma: Dma) -> tuple[Sequence[int], Sequence[int]]:
    """Returns the distances of the moved elements from the first, in the source and the target."""
    count = machine.definite(machine.values[dma.count.value])
    machine.promise(count >= 0)
    machine.charge(3 * max(count, 0))
    if dma.stride is None or dma.chunk is None:
        return range(count), range(count)
    stride, chunk = (machine.definite(machine.values[u.value]) for u in (dma.stride, dma.chunk))
    source, target = _memory_space(dma.source), _memory_space(dma.target)
    if source == target or chunk <= 0:
        raise Stuck("has a stride, but neither side is in slower memory")
    strided = [k // chunk * stride + k % chunk for k in range(count)]
    return (strided, range(count)) if source < target else (range(count), strided)


def _is_unchanged(first: Datum, second: Datum) -> bool:
    first, second = untraced(first), untraced(second)
    are_numbers = type(first) in (int, float) and type(second) in (int, float)
    return are_same(first, second) if are_numbers else bool(first == second)


def dma_start(op: Op) -> Instruction | None:
    """The copy takes place at the wait. A strict run trusts nothing that depends on that choice."""
    dma = control_of(op)
    if not isinstance(dma, Dma):
        return None
    locators = [_locator(each) for each in (dma.source, dma.target, dma.tag)]

    def instruction(machine: Machine) -> None:
        source, target, (tags, tag) = (locate(machine) for locate in locators)
        distances = _dma_cells(machine, dma)
        sources, targets = _consecutive(source, distances[0]), _consecutive(target, distances[1])
        early = [machine.load(*place, op) for place in sources]
        for place in targets if machine.mode.is_strict else ():
            machine.store(*place, UNKNOWN, op)

        def finish(machine: Machine) -> None:
            for origin, place, first in zip(sources, targets, early):
                datum = machine.load(*origin, op)
                if machine.mode.is_strict:
                    is_untouched = machine.load(*place, op) is UNKNOWN
                    datum = datum if is_untouched and _is_unchanged(first, datum) else UNKNOWN
                machine.store(*place, datum, op)

        machine.transfers.append(((tags.buffer, tags.address(tag)), finish))

    return instruction


def dma_wait(op: Op) -> Instruction | None:
    if not isinstance(op.data, Indexing):
        return None
    locate = _locator(op.data.references[0])

    def instruction(machine: Machine) -> None:
        tags, subscripts = locate(machine)
        tag, pending = (tags.buffer, tags.address(subscripts)), machine.transfers
        machine.transfers = [(other, finish) for other, finish in pending if other != tag]
        machine.promise(len(machine.transfers) == len(pending) - 1)
        for other, finish in pending:
            if other == tag:
                finish(machine)

    return instruction
