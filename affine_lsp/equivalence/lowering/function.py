"""Reads a whole function into a `Program`."""

from collections.abc import Sequence
from dataclasses import replace

from affine_lsp.equivalence.lowering.attributes import limited
from affine_lsp.equivalence.lowering.digits import FlatIndices
from affine_lsp.equivalence.lowering.dispatch import lower_op
from affine_lsp.equivalence.lowering.effects import Effects
from affine_lsp.equivalence.lowering.graphs import lower_region
from affine_lsp.equivalence.lowering.inputs import argument_of, global_of
from affine_lsp.equivalence.lowering.layouts import addresses_of, gaps_in
from affine_lsp.equivalence.lowering.meanings import Meaning, Memref, packed
from affine_lsp.equivalence.lowering.memory import Memory
from affine_lsp.equivalence.lowering.state import Approach, Hindsight, Lowering
from affine_lsp.equivalence.model.builder import Builder
from affine_lsp.equivalence.model.interface import Interface, Version, entry_of
from affine_lsp.equivalence.model.overlaps import Overlaps
from affine_lsp.equivalence.model.piecewise import is_affine
from affine_lsp.equivalence.model.program import Misuse, Output, Program, View, axes, inside
from affine_lsp.equivalence.model.terms import Domain, Every, NotModelled, Term, tuple_of
from affine_lsp.ir.affine import constant
from affine_lsp.ir.ops import Op
from affine_lsp.ir.types import MemRef

HISTORY = "history"
_MAX_SPLITS = 5  # One loop is split at most this often.


def _through_layout(state: Lowering, view: View, laid_out: MemRef, op: Op) -> View:
    """Returns a normalized result as the version with the layout indexes it."""
    addresses, builder = addresses_of(laid_out), state.builder
    if addresses is None or laid_out.cells is None or view.lanes:
        raise NotModelled(op, f"returns `{laid_out.text}`, whose layout or sizes are not fixed")
    if view.type.layout is not None:
        return view
    sizes = tuple(constant(size or 0) for size in laid_out.shape or ())
    seen = replace(view, cells=view.locate(addresses), sizes=sizes)
    with builder.every_cell(sizes) as subscripts:
        places = replace(view, cells=addresses).locate(subscripts)
        builder.require(Misuse.OUT_OF_BOUNDS, inside(places, view.sizes), op, view.buffer.name)
    return seen


def _returned_view(state: Lowering, view: View, is_alone: bool, op: Op) -> Term:
    """A buffer that the caller gets in no other way is compared by what the view shows of it."""
    memory, root = state.memory, view.buffer.root
    memory.require_alive(root, op)
    is_exact = all(map(is_affine, view.sizes)) and memory.is_exact(view, axes(len(view.extents)))
    if root.key is None and is_alone and is_exact:
        allocator = root.definition.name if root.definition else ""
        gaps = map(state.builder.term_of, gaps_in(state.builder, view))
        return tuple_of([memory.seen_through(view, op), *gaps], allocator, str(root.alignment))
    if root.key is not None and root.definition is None and not root.is_foreign:
        return tuple_of([memory.reference(view)], root.key)
    return state.effects.hand_over(view, op)


def _results(state: Lowering, returned: Sequence[Meaning], op: Op) -> list[Term]:
    builder, terms = state.builder, []
    memrefs = [each for each in returned if isinstance(each, Memref)]
    owners = [{view.buffer.root for _, view in each.alternatives} for each in memrefs]
    for position, meaning in enumerate(returned):
        if not isinstance(meaning, Memref):
            terms.append(packed(builder, meaning))
            continue
        term = None
        for cases, view in reversed(meaning.alternatives):
            with builder.where(cases):
                if laid_out := state.interface.laid_out("result", position):
                    view = _through_layout(state, view, laid_out, op)
                is_alone = sum(view.buffer.root in own for own in owners) == 1
                own = _returned_view(state, view, is_alone, op)
            term = own if term is None else builder.select(cases, own, term, None)
        assert term
        terms.append(term)
    return terms


def _record_outputs(state: Lowering, returned: Sequence[Meaning]) -> None:
    builder, function, program = state.builder, state.version.function, state.builder.program
    end = function.regions[0].blocks[-1].terminator or function
    for number, term in enumerate(_results(state, returned, end), 1):
        name = "the result" if len(returned) == 1 else f"result {number}"
        program.outputs[name] = Output(name, term, builder.domain)
    for buffer in state.effects.exposed:
        if buffer in state.effects.scratch:
            continue
        term = state.effects.contents(buffer, end)
        cells = (term.body, term.domain) if isinstance(term, Every) else (term, builder.domain)
        program.outputs[str(buffer.key)] = Output(buffer.name, *cells)
        if buffer.contents and not state.memory.is_changed(buffer):
            program.unchanged.add(str(buffer.key))
    history = builder.read(program.history, (), end)
    program.observed[HISTORY] = Output(program.history.name, history, builder.domain)
    for term, name in builder.loaded.names.items():
        program.observed[name] = Output("a size or a subscript", term, Domain())


def _read(
    version: Version, interface: Interface, approach: Approach, hindsight: Hindsight
) -> Lowering:
    function = version.function
    builder = Builder(function, interface.parameters)
    is_second = version is interface.versions[1]
    digits = FlatIndices(builder, approach.follows_digits, is_second, hindsight.splits)
    memory = Memory(builder, Overlaps(interface.overlapping), digits, hindsight.unwritten)
    state = Lowering(
        version, interface, approach, hindsight, builder, memory, Effects(memory), lower_op
    )
    state.callers.append(function)
    arguments = [argument_of(state, value) for value in version.arguments]
    for name in interface.globals:
        if view := global_of(state, name):
            state.globals[name] = view
    with state.frame(function), limited(state, function, arguments):
        returned = lower_region(state, entry_of(function), arguments)
    _record_outputs(state, returned)
    return state


def program_of(version: Version, interface: Interface, approach: Approach) -> Program:
    """Reads a function into the writes that it makes. Call it inside a `budget`.

    Raises `NotModelled` for what not even its text can stand for.
    """
    state = _read(version, interface, approach, Hindsight())
    unwritten = frozenset(state.builder.program.unchanged if state.builder.has_met_data else ())
    hindsight = Hindsight(frozenset(state.effects.late), unwritten)
    if hindsight != Hindsight():
        state = _read(version, interface, approach, hindsight)
    for _ in range(_MAX_SPLITS):
        if not (splits := state.memory.digits.new_splits):
            break
        hindsight = replace(hindsight, splits={**hindsight.splits, **splits})
        state = _read(version, interface, approach, hindsight)
    program, overlaps = state.builder.program, state.memory.overlaps
    for definition in state.effects.late - state.hindsight.escaping:
        raise NotModelled(definition, "escapes inside a loop")
    for access in (access for transfer in program.transfers for access in transfer.accesses):
        if any(overlaps.may_overlap(access.buffer, other) for other in overlaps.buffers):
            raise NotModelled(access.op or program.function, "copies memory that may overlap other")
    overlaps.carry_over(program)
    return program
