"""Notes what the attributes of a function demand of its calls and of its body.

Each demand is a precondition, so the second version may break it only where the first does.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from affine_lsp.equivalence.lowering.meanings import Meaning, Memref, packed
from affine_lsp.equivalence.lowering.memory import Limit, Usage
from affine_lsp.equivalence.lowering.state import Lowering
from affine_lsp.equivalence.model.promises import argument_promises, other_promises
from affine_lsp.equivalence.model.terms import Buffer, tuple_of
from affine_lsp.ir.memory.noalias import marked_positions
from affine_lsp.ir.ops import Op

_BARRED = {
    "llvm.readonly": Usage.WRITE | Usage.FREE | Usage.HAND_ON,
    "llvm.writeonly": Usage.READ | Usage.HAND_ON,
    "llvm.readnone": ~Usage(0),
    "llvm.nocapture": Usage.HAND_ON,
    "llvm.nofree": Usage.FREE | Usage.HAND_ON,
}
_CONVENTIONS = ("llvm.signext", "llvm.zeroext", "llvm.inreg")  # These demand nothing of a value.
_BY_COPY = ("llvm.byval", "llvm.inalloca", "llvm.preallocated")


def _roots(meaning: Meaning) -> list[Buffer]:
    alternatives = meaning.alternatives if isinstance(meaning, Memref) else ()
    return [view.buffer.root for _, view in alternatives]


def _is_about_memory(name: str) -> bool:
    """Tells whether one of `other_promises` limits what the function does, not what it returns."""
    return name in _BARRED or not name.startswith("llvm.")


def takes_a_copy(state: Lowering, callee: Op) -> bool:
    promises = state.version.definitions.once(argument_promises, callee)
    return any(each.name in _BY_COPY for each in promises)


@contextmanager
def limited(state: Lowering, function: Op, arguments: Sequence[Meaning]) -> Iterator[None]:
    """Stands around the body of a function, which has to keep to what its attributes allow."""
    memory, once = state.memory, state.version.definitions.once
    limits = [
        Limit(root, _BARRED[each.name], each.name)
        for each in once(argument_promises, function)
        if each.name in _BARRED and each.position < len(arguments)
        for root in _roots(arguments[each.position])
    ]
    for name in filter(_is_about_memory, once(other_promises, function)):
        outside = (state.builder.program.history, *memory.overlaps.buffers)
        limits += [Limit(buffer, ~Usage(0), name) for buffer in outside]
    outer, memory.limits = memory.limits, [*memory.limits, *limits]
    yield
    memory.limits = outer


def _require_of(state: Lowering, meaning: Meaning, claim: str, op: Op, alignment: int = 0) -> None:
    builder = state.builder
    if not isinstance(meaning, Memref):
        builder.precondition(claim, [packed(builder, meaning)], op)
        return
    for cases, view in meaning.alternatives:
        # The attribute is about the pointer to the start of the buffer.
        if not alignment or view.buffer.base or view.buffer.alignment % alignment:
            with builder.where(cases):
                builder.precondition(claim, [state.memory.reference(view)], op)


def _require_marks(state: Lowering, callee: Op, arguments: Sequence[Meaning], op: Op) -> None:
    """An argument that is marked `llvm.noalias` overlaps no other, and no global of the callee."""
    memrefs = {k: each for k, each in enumerate(arguments) if isinstance(each, Memref)}
    for marked in sorted(marked_positions(callee).intersection(memrefs)):
        others = [view for k in memrefs if k != marked for _, view in memrefs[k].alternatives]
        reached = {each.symbol for each in state.version.definitions.reached_from(callee)}
        others += [
            view
            for name, view in state.globals.items()
            if name in reached and not view.buffer.is_constant
        ]
        for _, view in memrefs[marked].alternatives:
            for other in others:
                state.memory.require_distinct([view, other], op)


def require_of_operands(state: Lowering, callee: Op, arguments: Sequence[Meaning], op: Op) -> None:
    """Notes what a callee that is inlined takes for granted."""
    _require_marks(state, callee, arguments, op)
    for each in state.version.definitions.once(argument_promises, callee):
        if each.name not in (*_BARRED, *_CONVENTIONS) and each.position < len(arguments):
            alignment = int(each.numbers[0]) if each.name == "llvm.align" and each.numbers else 0
            claim = f"an operand to keep the promise of `{each}`"
            _require_of(state, arguments[each.position], claim, op, alignment)


def require_of_results(state: Lowering, callee: Op, results: Sequence[Meaning], op: Op) -> None:
    """Notes what a callee that is inlined says of its results. Returning a memref hands it on."""
    for root in (root for each in results for root in _roots(each)):
        state.memory.heed(root, Usage.HAND_ON, op)
    for name in state.version.definitions.once(other_promises, callee):
        if name not in _CONVENTIONS and not _is_about_memory(name):
            for position, result in enumerate(results, 1):
                _require_of(state, result, f"result {position} to keep the promise of `{name}`", op)


def require_declared(state: Lowering, declaration: Op, op: Op) -> None:
    """What the second version says of the arguments of an outside function, the first has to."""
    promises = state.version.definitions.once(argument_promises, declaration)
    marks = [(each.position, str(each)) for each in promises]
    marks += [(position, "llvm.noalias") for position in sorted(marked_positions(declaration))]
    for position, mark in marks:
        claim = f"argument {position + 1} to keep the promise of `{mark}`"
        state.builder.precondition(claim, [tuple_of([], op.symbol)], op)
