"""Cuts a long function into stretches, at the places where fusion has least to gain.

A cut depends only on the flow of data around it, so layers that are alike are cut alike.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby
from math import lcm

from affine_lsp.editing.whitespace import rest_of_line, starts_line
from affine_lsp.ir.memory.aliasing import NAMED
from affine_lsp.ir.memory.buffers import Buffer, Origin, may_hold_memory, parents_of, view_of
from affine_lsp.ir.memory.escapes import capturer_of
from affine_lsp.ir.op_table import Effect, Trait, effect_of, has_trait
from affine_lsp.ir.ops import Op, Use, Value
from affine_lsp.ir.types import MemRef

MIN_NESTS, MAX_NESTS = 16, 48  # These bound the length of a stretch.
_REACH = 8  # A value that travels past more nests than this has no say in a cut.
_FULL_WEIGHT = lcm(*range(1, _REACH + 1))  # Whole weights make equal sums equal.
_UNORDERED = (Trait.SYNCHRONIZES, Trait.MAY_BE_ASYNCHRONOUS, Trait.SEPARATES)


def outer_uses(op: Op) -> Iterator[Use]:
    """Yields the uses, in a statement of a function, of values from the top of that function."""
    return (use for inner in op.walk() for use in inner.uses if not op.defines(use.value))


def _is_plain_memref(value: Value) -> bool:
    """Tells whether it is an argument, a global or an uncaptured allocation, or a view of one."""
    op = value.op
    if not isinstance(value.type, MemRef) or value.member is not None:
        return False
    if op and has_trait(op, Trait.VIEW) and not has_trait(op, Trait.RETYPES):
        return all(map(_is_plain_memref, parents_of(value) or ())) and op.is_modelled
    origin = view_of(value).buffer.origin
    if origin not in NAMED or (op and (op.regions or has_trait(op, Trait.VIEW))):
        return False
    return origin is not Origin.LOCAL or not capturer_of(value)


def _can_be_in_stretch(op: Op) -> bool:
    text = op.scope.document.text
    if not starts_line(text, op.start) or rest_of_line(text, op.end)[:2] not in ("", "//"):
        return False
    if any(effect_of(inner) is Effect.CALL for inner in op.walk()):
        return False
    values = {*op.results, *(use.value for use in outer_uses(op))}
    return all(
        _is_plain_memref(value) if may_hold_memory(value.type) else value.member is None
        for value in values
    )


def _runs_in_order(function: Op) -> bool:
    """Tells whether each statement is over, with all its effects, when the next one starts."""
    return len(function.regions[0].blocks) == 1 and not any(
        effect_of(op) in (Effect.UNKNOWN, Effect.DMA) or any(has_trait(op, t) for t in _UNORDERED)
        for statement in function.body.ops
        for op in statement.walk()
    )


def _costs_of_cuts(nests: Sequence[Op]) -> list[int]:
    """Weighs, for a cut above each nest, the values that cross it. Short journeys weigh most."""
    costs, last_writers = [0] * len(nests), dict[Buffer, int]()
    for number, nest in enumerate(nests):
        memrefs = [use for use in outer_uses(nest) if may_hold_memory(use.value.type)]
        touched = {(view_of(use.value).buffer, effect_of(use.op)) for use in memrefs}
        for buffer, effect in touched:
            distance = number - last_writers.get(buffer, number)
            if effect is Effect.LOAD and distance <= _REACH:
                for crossed in range(number - distance + 1, number + 1):
                    costs[crossed] += _FULL_WEIGHT // distance
        last_writers.update((buffer, number) for buffer, e in touched if e is Effect.STORE)
    return costs


def _cuts(nests: Sequence[Op]) -> Iterator[int]:
    """Yields the number of the first nest of each stretch but the first."""
    costs, start = _costs_of_cuts(nests), 0
    while len(nests) - start > MAX_NESTS:
        last = min(start + MAX_NESTS, len(nests) - MIN_NESTS)
        start = min(range(last, start + MIN_NESTS - 1, -1), key=costs.__getitem__)
        yield start


def _stretches_of_run(ops: Sequence[Op]) -> Iterator[Sequence[Op]]:
    """A stretch ends with a nest and the deallocs right after it. The ops below go to the next."""
    places = [place for place, op in enumerate(ops) if op.regions]
    if len(places) < MIN_NESTS:
        return
    start = places[0]
    for cut in _cuts([ops[place] for place in places]):
        end = places[cut - 1] + 1
        while effect_of(ops[end]) is Effect.FREE:
            end += 1
        yield ops[start:end]
        start = end
    yield ops[start : places[-1] + 1]


def stretches_of(function: Op) -> list[Sequence[Op]]:
    """Returns runs of the function's statements. What lies between them belongs to none."""
    if not _runs_in_order(function):
        return []
    groups = groupby(function.body.ops[:-1], _can_be_in_stretch)
    runs = (list(ops) for is_usable, ops in groups if is_usable)
    return [stretch for run in runs for stretch in _stretches_of_run(run)]
