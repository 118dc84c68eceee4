"""Writes a loop with vector ops: the user's own text, with wider types and some broadcasts."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from affine_lsp.editing import loops
from affine_lsp.editing.builder import EditBuilder
from affine_lsp.editing.loop_headers import replace_header
from affine_lsp.editing.names import Namer, derived_name
from affine_lsp.editing.rewriting import Rewriting
from affine_lsp.editing.unwrapping import can_unwrap, start_unwrapping, unwrapped
from affine_lsp.editing.whitespace import (
    indent_at,
    insertion_after,
    insertion_before,
    without_comments,
)
from affine_lsp.ir.memory.compose import MAX_INDEX
from affine_lsp.ir.memory.domains import is_affine_loop
from affine_lsp.ir.op_table import YIELDS, Effect, Trait, effect_of, has_trait
from affine_lsp.ir.ops import LoopDim, Op, Use, Value
from affine_lsp.ir.types import INDEX_BITS, Scalar, Type
from affine_lsp.syntax.spans import Span, Splice

_VECTOR_ACCESSES = {
    "affine.load": "affine.vector_load",
    "affine.store": "affine.vector_store",
    "memref.load": "vector.load",
    "memref.store": "vector.store",
}
_ARGUMENT_TYPE = re.compile(r"\s*:\s*([\w!.]+)")


@dataclass
class Widening:
    """Says what becomes a vector when the iterations of a loop share its ops."""

    ops: dict[Op, list[int]] = field(default_factory=dict)  # Each has the results that widen.
    operands: dict[Use, None] = field(default_factory=dict)  # These have to be vectors.
    vectors: set[Value] = field(default_factory=set)
    # Each of these indices stays a scalar, the first lane's, and grows by this much in each lane.
    slopes: dict[Value, int] = field(default_factory=dict)
    strided: list[Op] = field(default_factory=list)  # Their lanes are not neighbours in memory.


@dataclass(frozen=True, slots=True)
class VectorRanges:
    """Holds the range of the vector loop, and those of the scalar loops before and after it."""

    heads: Sequence[LoopDim]
    vector: LoopDim
    tails: Sequence[LoopDim]


def _type_of(use: Use) -> Type:
    kind = use.type or use.value.type
    assert kind
    return kind


def _wrapped(number: int) -> int:
    """Returns the index that arithmetic gives for a number that may be too large for one."""
    return (number + MAX_INDEX + 1) % (1 << INDEX_BITS) - MAX_INDEX - 1


def _place_for(use: Use, loop: Op) -> Op:
    """Returns the op above which an operand is broadcast: outside all the loops that it can be."""
    home = use.value.home
    if home and home.parent and loop.contains(home.parent):
        return use.op.ancestor_in(home) or use.op
    place = loop
    while (parent := place.parent) and is_affine_loop(parent) and not parent.defines(use.value):
        place = parent
    return place


class _Widener:
    """Collects the edits that turn the ops of one loop into vector ops."""

    def __init__(self, loop: Op, widening: Widening, width: int, builder: EditBuilder) -> None:
        self._loop, self._widening, self._width = loop, widening, width
        self.namer = Namer(loop.scope)
        self._vector_names: dict[Value, str] = {}
        self.builder = builder
        self.lines_above: dict[Op, list[str]] = {}

    def _vector_type(self, kind: Type | None) -> str:
        assert isinstance(kind, Scalar)
        return f"vector<{self._width}x{kind.name}>"

    def _define(self, place: Op, wish: str, computation: str) -> str:
        name = self.namer.fresh(wish)
        self.lines_above.setdefault(place, []).append(f"{name} = {computation}")
        return name

    def _spread(self, use: Use) -> str:
        """Defines a vector with the value that a scalar operand has in each lane."""
        value = use.value
        kind = _type_of(use)
        place = _place_for(use, self._loop)
        vector = self._vector_type(kind)
        wish = derived_name(value.name, "vec")
        broadcast = f"vector.broadcast {self.builder.spell(value)} : {kind.text} to {vector}"
        if not (slope := self._widening.slopes.get(value)):
            return self._define(place, wish, broadcast)
        numbers = ", ".join(str(_wrapped(slope * lane)) for lane in range(self._width))
        first = self._define(place, derived_name(value.name, "first"), broadcast)
        offsets = self._define(place, "%offsets", f"arith.constant dense<[{numbers}]> : {vector}")
        return self._define(place, wish, f"arith.addi {first}, {offsets} : {vector}")

    def widen_operand(self, use: Use) -> None:
        """Makes an operand a vector. A scalar is broadcast once, for all its uses."""
        if use.value not in self._widening.vectors:
            if use.value not in self._vector_names:
                self._vector_names[use.value] = self._spread(use)
            self.builder.override(Splice(*use.span, self._vector_names[use.value]))

    def _widen_generic(self, op: Op, results: Sequence[int]) -> None:
        """Widens the types that an op in the generic form spells, also in its block's label."""
        form = loops.form_of(op)
        for use, node in zip(op.uses, form.root.one("inputs").all("type")):
            if use in self._widening.operands:
                self.builder.replace(op, form.span(node), self._vector_type(_type_of(use)))
        self._widen_results(op, results)
        arguments = op.body.arguments if op.regions else []
        for argument in (each for each in arguments if each in self._widening.vectors):
            found = _ARGUMENT_TYPE.match(op.scope.document.text, argument.span.end)
            assert found
            self.builder.replace(op, Span(*found.span(1)), self._vector_type(argument.type))

    def _widen_results(self, op: Op, results: Sequence[int]) -> None:
        form = loops.form_of(op)
        for position in results:
            span = form.span(form.root.one("outputs").all("type")[position])
            self.builder.replace(op, span, self._vector_type(op.result_types[position]))

    def _custom_types(self, op: Op, written: Sequence[str]) -> list[str]:
        """Returns what takes the place of each type that follows the op's colon."""
        is_wide = [use in self._widening.operands for use in op.uses]
        if op.name in YIELDS:
            return [
                self._vector_type(_type_of(use)) if wide else text
                for use, wide, text in zip(op.uses, is_wide, written)
            ]
        if effect_of(op) is Effect.LOAD:
            return [f"{written[0]}, {self._vector_type(op.result_types[0])}"]
        if effect_of(op) is Effect.STORE:
            return [f"{written[0]}, {self._vector_type(_type_of(op.uses[0]))}"]
        operand, result = map(self._vector_type, (_type_of(op.uses[0]), op.result_types[0]))
        if has_trait(op, Trait.SELECTS):
            if len(written) == 1:
                return [f"{operand}, {result}" if is_wide[0] else result]
            return [operand if is_wide[0] else written[0], result]
        return [operand, result][: len(written)]  # Only a cast spells the type of its result.

    def widen(self, op: Op, results: Sequence[int]) -> None:
        """Gives an op the name and the types of its vector form."""
        if name := _VECTOR_ACCESSES.get(op.name):
            self.builder.replace(op, op.name_span, f'"{name}"' if op.is_generic else name)
        if op.is_generic:
            self._widen_generic(op, results)
        elif op.regions:
            self._widen_results(op, results)
        else:
            form = loops.form_of(op)
            nodes = form.root.all("type")
            for node, new in zip(nodes, self._custom_types(op, list(map(form.text, nodes)))):
                self.builder.replace(op, form.span(node), new)


def _scalar_loops(loop: Op, dims: Sequence[LoopDim]) -> list[str]:
    """Returns a copy of the loop for each range. The comments stay with the vector loop."""
    text, lines = loop.scope.document.text, list[str]()
    for dim in dims:
        builder = EditBuilder()
        replace_header(builder, loop, dim)
        copy = builder.lines_of(text, loop.span, indent_at(text, loop.start))
        lines += filter(None, without_comments(copy))
    return lines


def write_vector_loop(loop: Op, widening: Widening, ranges: VectorRanges) -> list[Splice]:
    """Returns the edit that makes it a vector loop, with scalar loops for what that leaves."""
    text, builder = loop.scope.document.text, Rewriting()
    widener = _Widener(loop, widening, ranges.vector.step.const, builder)
    is_unwrapped = not ranges.heads and not ranges.tails and can_unwrap(loop, ranges.vector)
    if is_unwrapped:
        start_unwrapping(builder, loop, ranges.vector, widener.namer)
    else:
        replace_header(builder, loop, ranges.vector)
    for use in sorted(widening.operands, key=lambda use: use.span):
        widener.widen_operand(use)
    for op, results in widening.ops.items():
        widener.widen(op, results)
    above = widener.lines_above
    above[loop] = [*_scalar_loops(loop, ranges.heads), *above.get(loop, ())]
    splices = [insertion_before(text, op.span, lines) for op, lines in above.items() if lines]
    if tails := _scalar_loops(loop, ranges.tails):
        splices.append(insertion_after(text, loop.span, tails))
    if not is_unwrapped:
        return splices + builder.splices
    builder.splices += [each for each in splices if each.start > loop.start]
    return [*(each for each in splices if each.start <= loop.start), unwrapped(builder, loop)]
