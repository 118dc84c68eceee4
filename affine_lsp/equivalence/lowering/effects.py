"""Models each op whose effects are not known as some function of all that it can reach.

Two such ops have equal effects if their text, their operands and the memory within their reach are
equal. One that may reach outside the function, or may never return, is an event. It also reads and
writes the history of events, which keeps them in order.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count

from affine_lsp.equivalence.lowering.layouts import belies_its_type, followed_type, new_view
from affine_lsp.equivalence.lowering.meanings import Meaning, Memref, unpacked
from affine_lsp.equivalence.lowering.memory import Memory, Usage
from affine_lsp.equivalence.model.builder import fixed_sizes
from affine_lsp.equivalence.model.integers import expr_of
from affine_lsp.equivalence.model.piecewise import is_affine, maximum, variables_in
from affine_lsp.equivalence.model.program import View, axes
from affine_lsp.equivalence.model.terms import (
    Apply,
    Buffer,
    Builtin,
    Operation,
    Term,
    Write,
    indices,
    tuple_of,
)
from affine_lsp.ir.affine import constant
from affine_lsp.ir.op_table import Trait, has_trait
from affine_lsp.ir.ops import Op, Value
from affine_lsp.ir.types import INDEX, MemRef, Type


def type_in_uses(value: Value) -> Type | None:
    """The result of an unknown op has no type of its own, but the ops that use it spell one."""
    return value.type or next((use.type for use in value.uses if use.type), None)


def is_on_stack(buffer: Buffer) -> bool:
    return buffer.definition is not None and has_trait(buffer.definition, Trait.ON_STACK)


def _is_steady(view: View) -> bool:
    """Tells whether it is affine, and shows the same cells for as long as its buffer lives."""
    exprs = (*view.sizes, *view.cells)
    counters = (atom for expr in exprs for atom in variables_in(expr) if isinstance(atom, int))
    return all(map(is_affine, exprs)) and all(each < view.buffer.depth for each in counters)


@dataclass
class Effects:
    memory: Memory
    # Unknown code can reach these buffers: all of each, or only what the view shows.
    exposed: dict[Buffer, View | None] = field(default_factory=dict)
    scratch: set[Buffer] = field(default_factory=set)  # Only events see what is left in these.
    # These allocations escape in a loop after an event of it, which sees them in the next
    # iteration. The function has to be read again, with these exposed from the start.
    late: set[Op] = field(default_factory=set)
    _last_observation: int = 0
    _numbers: Iterator[int] = field(default_factory=count)

    def expose(self, buffer: Buffer, view: View | None = None) -> None:
        """The other version knows a local buffer by the order in which it escapes."""
        if buffer.key is None:
            place = buffer.definition.name if buffer.definition else "foreign"
            buffer.key = f"{place} buffer {next(self._numbers)}, aligned to {buffer.alignment}"
            buffer.exposed_at = self.memory.builder.next_position()
        self.exposed[buffer] = view
        loop_start = self.memory.builder.domain.time[2 * buffer.depth :]
        if loop_start and self._last_observation > loop_start[0].const and buffer.definition:
            self.late.add(buffer.definition)

    def hand_over(self, view: View, op: Op, is_confined: bool = False) -> Term:
        """Returns the view as an operand of an event.

        Code that `is_confined` is given an identity layout, and so sees only the view's elements.
        """
        memory, root = self.memory, view.buffer.root
        memory.require_alive(root, op)
        memory.heed(root, Usage.HAND_ON, op)
        if root.key is None:
            is_exact = memory.is_exact(view, axes(len(view.extents)))
            is_aligned = root.alignment == 1 or view.offset == constant(0)
            is_plain = view.buffer is root and _is_steady(view)
            is_plain &= not belies_its_type(memory.builder, view)
            self.expose(
                root, view if is_confined and is_exact and is_aligned and is_plain else None
            )
        earlier = self.exposed.get(root)
        if earlier is None:
            return tuple_of([memory.reference(view)], str(root.key))
        if is_confined and (earlier.buffer, earlier.cells, earlier.sizes) == (
            view.buffer,
            view.cells,
            view.sizes,
        ):
            return tuple_of([], str(root.key))
        self.expose(root)
        return tuple_of([memory.reference(view), memory.reference(earlier)], str(root.key))

    def contents(self, buffer: Buffer, op: Op) -> Term:
        """Returns what unknown code can see of an exposed buffer."""
        if view := self.exposed[buffer]:
            return self.memory.seen_through(view, op)
        return self.memory.builder.contents(buffer, op)

    def event(self, op: Op, labels: Sequence[str], operands: Sequence[Term] = ()) -> Apply:
        """Adds an event that sees no memory."""
        builder = self.memory.builder
        self.memory.heed(builder.program.history, Usage.WRITE, op)
        operation, place = Operation(Builtin.OPAQUE, None, tuple(labels)), builder.place(op)
        event = Apply(operation, (place.history, *operands), op)
        builder.program.events.append((op, operation, place))
        builder.write(builder.program.history, (), event, op)
        return event

    def observation(self, op: Op, labels: Sequence[str], operands: Sequence[Term]) -> Apply:
        """Adds an event that sees all exposed memory."""
        keys = [str(buffer.key) for buffer in self.exposed]
        contents = [self.contents(buffer, op) for buffer in self.exposed]
        self._last_observation = self.memory.builder.next_position()
        return self.event(op, (*labels, *keys), (*operands, *contents))

    def intervention(self, op: Op, labels: Sequence[str], operands: Sequence[Term]) -> Apply:
        """Adds an event that may also write all exposed memory."""
        event = self.observation(op, labels, operands)
        for buffer, view in self.exposed.items():
            write = self.overwrite(buffer, view, str(buffer.key), event, op)
            self.memory.overlaps.by_events.add(write)
        return event

    def overwrite(self, buffer: Buffer, view: View | None, name: str, cause: Term, op: Op) -> Write:
        operation = Operation(Builtin.OUTCOME, buffer.element, (name,))
        sizes = view.extents if view else fixed_sizes(buffer)
        with self.memory.builder.every_cell(sizes) as subscripts:
            cells = view.locate(subscripts) if view else subscripts
            value = Apply(operation, (cause, *indices(subscripts)), op)
            return self.memory.write(buffer, cells, value, op)

    def outcome(self, cause: Term, value: Value, name: str, op: Op) -> Meaning:
        """Returns a result of an opaque op, or an argument that it gives to its region."""
        kind = type_in_uses(value)
        term = Apply(Operation(Builtin.OUTCOME, kind, (name,)), (cause,), op)
        if memref := followed_type(kind):
            return Memref.of(self._foreign(term, value, memref, op))
        return unpacked(term, kind)

    def _foreign(self, identity: Term, value: Value, kind: MemRef, op: Op) -> View:
        builder, sizes = self.memory.builder, []
        for axis, size in enumerate(kind.shape or ()):
            if size is None:
                term = Apply(Operation(Builtin.OUTCOME, INDEX, (f"size {axis}",)), (identity,), op)
                expr = builder.affine(expr_of(term)) or expr_of(term)
                sizes.append(maximum([expr, constant(0)]))
            else:
                sizes.append(constant(size))
        view = new_view(builder, value.spelling, kind, sizes)
        buffer = self.memory.add(view.buffer)
        buffer.identity, buffer.is_foreign = identity, True
        self.expose(buffer)
        self.memory.overlaps.by_events.add(self.overwrite(buffer, None, "contents", identity, op))
        return view

    def end(self, buffer: Buffer, op: Op) -> None:
        """Ends the life of a buffer. Others can tell when one that they know is freed."""
        builder, root = self.memory.builder, buffer.root
        if root.key is not None and not is_on_stack(root) and root not in self.scratch:
            self.event(op, ("free", root.key))
        self.memory.end(root, op)
        overlaps = self.memory.overlaps
        if root.key and any(
            e.root is not root and overlaps.may_overlap(root, e) for e in overlaps.buffers
        ):
            # Another name for this memory must not show the old contents any longer.
            self.overwrite(root, None, "freed", tuple_of([]), op)
        if is_on_stack(root) or (builder.domain is root.home and builder.guard == root.guard):
            self.exposed.pop(root, None)

    @contextmanager
    def iteration(self, op: Op) -> Iterator[None]:
        """Stands around a loop's body. What escaped from it lives on as part of the history."""
        yield
        depth = self.memory.builder.domain.depth
        for buffer in [each for each in self.exposed if each.depth >= depth]:
            if not is_on_stack(buffer) and buffer not in self.scratch:
                self.event(op, ("left behind", str(buffer.key)), [self.contents(buffer, op)])
            del self.exposed[buffer]
