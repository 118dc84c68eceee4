"""Ops whose effects are not known: each is some function of all that it can reach.

Two such ops have equal effects if their text, their operands and the memory within their reach are
equal. One that may reach outside the function also reads and writes the history of such ops, which
keeps them in order.
"""

from collections.abc import Sequence

from affine_lsp.equivalence.model.builder import Builder, indices
from affine_lsp.equivalence.model.program import Call, Passed, View, at_subscripts
from affine_lsp.equivalence.model.terms import (
    Apply,
    Buffer,
    Builtin,
    Every,
    NotModelled,
    Operation,
    Term,
)
from affine_lsp.ir.memory.buffers import may_hold_memory
from affine_lsp.ir.op_table import Effect, Trait, effect_of, has_trait, reaches_any_memory
from affine_lsp.ir.ops import Op
from affine_lsp.ir.types import MemRef, Signature


class Effects:
    def __init__(self, builder: Builder, shared: Sequence[Buffer]) -> None:
        self.builder = builder
        self.exposed = list(shared)  # all that unknown code can reach
        self._last_position = -1

    def expose(self, buffer: Buffer, op: Op) -> None:
        """A local buffer is known to the other version by the order in which it escapes."""
        builder, time = self.builder, self.builder.domain.time
        builder.require_alive(buffer, op)
        if buffer.key is not None:
            return
        if buffer.depth or (time and self._last_position > time[0].const):
            raise NotModelled(op, f"lets `{buffer.name}` escape inside a loop")
        is_on_stack = buffer.definition and has_trait(buffer.definition, Trait.ON_STACK)
        buffer.key = f"{'stack' if is_on_stack else 'heap'} buffer {len(self.exposed)}"
        self.exposed.append(buffer)

    def reference(self, view: View, name: str) -> Term:
        operands = (self.builder.shape(view), *indices(view.buffer.sizes))
        return Apply(Operation(Builtin.TUPLE, view.buffer.element, (name,)), operands)

    def _passed(self, view: View, op: Op) -> Passed:
        builder, layout = self.builder, view.buffer.layout
        with builder.every_cell(len(view.sizes)) as subscripts:
            cells = view.locate(subscripts)
            cells = cells if layout is None else at_subscripts(layout, cells)
            read = builder.read(view.buffer, cells, op)
            return Passed(Every(read, builder.domain, len(subscripts)), view.sizes)

    def _event(self, op: Op, operation: Operation, operands: Sequence[Term]) -> Apply:
        builder = self.builder
        event = Apply(operation, (builder.read(builder.history, (), op), *operands), op)
        builder.write(builder.history, (), event, op)
        self._last_position = builder.next_position()
        return event

    def _overwrite(self, buffer: Buffer, name: str, event: Term, op: Op) -> None:
        with self.builder.every_cell(buffer.rank) as cells:
            operation = Operation(Builtin.OUTCOME, buffer.element, (name,))
            self.builder.write(buffer, cells, Apply(operation, (event, *indices(cells)), op), op)

    def _results(self, op: Op, event: Term) -> list[Term]:
        if any(isinstance(result.type, MemRef) for result in op.results):
            raise NotModelled(op, "gives a memref that may be any other")
        return [
            Apply(Operation(Builtin.OUTCOME, result.type, (str(result.number),)), (event,), op)
            for result in op.results
        ]

    def free(self, buffer: Buffer, op: Op) -> None:
        """Others can tell when a buffer that they know is freed."""
        if buffer.key is not None:
            self._event(op, Operation(Builtin.OPAQUE, None, (op.name, buffer.key)), ())
        self.builder.free(buffer, op)

    def assertion(self, op: Op, condition: Term) -> list[Term]:
        """It writes nothing, but whoever catches its failure sees all that is exposed."""
        builder = self.builder
        call = Call(op, builder.domain, builder.next_position(), builder.guard, (condition,))
        builder.program.calls.append(call)
        label = (op.name, *(str(buffer.key) for buffer in self.exposed))
        contents = [builder.contents(buffer, op) for buffer in self.exposed]
        self._event(op, Operation(Builtin.OPAQUE, None, label), [condition, *contents])
        return []

    def outside(
        self, op: Op, fingerprint: str | None, operands: Sequence[Term | View]
    ) -> list[Term]:
        """For an op that may read, write and keep whatever it can reach.

        A call of a function without a body needs no fingerprint: its name and types tell it.
        """
        builder, views = self.builder, [each for each in operands if isinstance(each, View)]
        is_call = fingerprint is None
        for view in views:
            self.expose(view.buffer, op)
        terms = [
            self.reference(each, str(each.buffer.key)) if isinstance(each, View) else each
            for each in operands
        ]
        if is_call:
            passed = (self._passed(v, op) if isinstance(v, View) else v for v in operands)
            arguments, position = tuple(passed), builder.next_position()
            call = Call(op, builder.domain, position, builder.guard, arguments)
            builder.program.calls.append(call)
        else:
            builder.program.opaque_ops.append(op)
        keys = (str(buffer.key) for buffer in self.exposed)
        label = (fingerprint or op.symbol, *keys)
        inputs = tuple(filter(None, (use.value.type for use in op.uses)))
        signature = Signature("", inputs, tuple(filter(None, op.result_types)))
        operation = Operation(Builtin.CALL if is_call else Builtin.OPAQUE, signature, label)
        event = self._event(
            op, operation, [*terms, *(builder.contents(b, op) for b in self.exposed)]
        )
        for buffer in self.exposed:
            own = [view for view in views if view.buffer is buffer]
            if is_call and not any(view.is_whole for view in own):
                builder.clobber(buffer, [event], op)
            else:
                self._overwrite(buffer, str(buffer.key), event, op)
        return self._results(op, event)

    def _on_operands(self, op: Op, fingerprint: str, operands: Sequence[Term | View]) -> list[Term]:
        builder, views = self.builder, [each for each in operands if isinstance(each, View)]
        buffers = list(dict.fromkeys(view.buffer for view in views))
        terms = [
            self.reference(each, str(buffers.index(each.buffer)))
            if isinstance(each, View)
            else each
            for each in operands
        ]
        for buffer in buffers:
            builder.require_alive(buffer, op)
            terms.append(builder.contents(buffer, op))
        operation = Operation(Builtin.OPAQUE, None, (fingerprint,))
        event = builder.trapping(Apply(operation, tuple(terms), op))
        for k, buffer in enumerate(() if has_trait(op, Trait.ONLY_READS) else buffers):
            self._overwrite(buffer, f"operand {k}", event, op)
        return self._results(op, event)

    def opaque(self, op: Op, fingerprint: str, operands: Sequence[Term | View]) -> list[Term]:
        """For an op that is known only by its text."""
        views = (each for each in operands if isinstance(each, View))
        may_overlap = any(self.builder.overlapping.get(view.buffer) for view in views)
        if may_overlap or not _touches_only_operands(op):
            return self.outside(op, fingerprint, operands)
        return self._on_operands(op, fingerprint, operands)


def _touches_only_operands(op: Op) -> bool:
    """Whether it also keeps none of them, and is certain to end."""
    harmless = (Effect.NONE, Effect.LOAD, Effect.STORE, Effect.COPY, Effect.OPERANDS)
    gives_memory = any(result.type and may_hold_memory(result.type) for result in op.results)
    return not gives_memory and all(
        effect_of(inner) in harmless
        and not (reaches_any_memory(inner) or inner.symbol or inner.successors)
        and not has_trait(inner, Trait.MAY_NOT_RETURN)
        for inner in op.walk()
    )
