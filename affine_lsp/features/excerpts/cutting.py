"""Cuts a long function into stretches, at the places where fusion has least to gain.

A cut depends only on the flow of data around it, so layers that are alike are cut alike.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby
from math import lcm

from affine_lsp.editing.whitespace import rest_of_line, starts_line
from affine_lsp.ir.memo import memoized
from affine_lsp.ir.memory.aliasing import NAMED
from affine_lsp.ir.memory.buffers import Buffer, Origin, may_hold_memory, view_of
from affine_lsp.ir.memory.escapes import capturer_of
from affine_lsp.ir.op_table import Effect, Trait, effect_of, has_trait
from affine_lsp.ir.ops import Op, Use, Value
from affine_lsp.ir.types import MemRef

MIN_NESTS, MAX_NESTS = 16, 48  # These bound the length of a stretch.
_REACH = 24  # A value that travels past more nests than this has no say in a cut.
_FULL_WEIGHT = lcm(*range(1, _REACH + 1))  # Whole weights make equal sums equal.
_UNORDERED = (Trait.SYNCHRONIZES, Trait.MAY_BE_ASYNCHRONOUS, Trait.SEPARATES)


def outer_uses(op: Op) -> Iterator[Use]:
    """Yields the uses, in a statement of a function, of values from the top of that function."""
    return (use for inner in op.walk() for use in inner.uses if not op.defines(use.value))


def is_view(op: Op) -> bool:
    """Tells whether the op's result shows the elements of its first operand as they are."""
    shares_memory = has_trait(op, Trait.VIEW) or has_trait(op, Trait.RESHAPES)
    return shares_memory and op.is_modelled and not has_trait(op, Trait.RETYPES)


def _is_plain_memref(value: Value) -> bool:
    """Tells whether it is an argument, a global or an uncaptured allocation, or a view of one."""
    op = value.op
    if not isinstance(value.type, MemRef) or value.member is not None:
        return False
    if op and is_view(op):
        return all(
            _is_plain_memref(use.value) for use in op.uses if may_hold_memory(use.value.type)
        )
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


def _costs_of_cuts(nests: Sequence[Op]) -> list[tuple[int, int]]:
    """Returns, for a cut above each nest, how many buffers cross it and what they weigh.

    A short journey from the write to the read weighs most, as fusion gains most from it.
    """
    crossing, weights = [set[Buffer]() for _ in nests], [0] * len(nests)
    last_writers = dict[Buffer, int]()
    for number, nest in enumerate(nests):
        memrefs = [use for use in outer_uses(nest) if may_hold_memory(use.value.type)]
        touched = {(view_of(use.value).buffer, effect_of(use.op)) for use in memrefs}
        for buffer, effect in touched:
            distance = number - last_writers.get(buffer, number)
            if effect is Effect.LOAD and distance <= _REACH:
                for crossed in range(number - distance + 1, number + 1):
                    crossing[crossed].add(buffer)
                    weights[crossed] += _FULL_WEIGHT // distance
        last_writers.update((buffer, number) for buffer, e in touched if e is Effect.STORE)
    return list(zip(map(len, crossing), weights))


def _cut(nests: Sequence[Op], first: int) -> Iterator[range]:
    """Yields the numbers of the nests in each stretch, where `first` is that of the first nest."""
    costs, start = _costs_of_cuts(nests), 0
    while len(nests) - start > MAX_NESTS:
        last = min(start + MAX_NESTS, len(nests) - MIN_NESTS)
        end = min(range(last, start + MIN_NESTS - 1, -1), key=costs.__getitem__)
        yield range(first + start, first + end)
        start = end
    yield range(first + start, first + len(nests))


@memoized
def _runs(function: Op) -> list[list[Op]]:
    """Returns the longest runs of statements that a stretch may hold."""
    if not _runs_in_order(function):
        return []
    groups = groupby(function.body.ops[:-1], _can_be_in_stretch)
    return [list(ops) for is_usable, ops in groups if is_usable]


def nests_of(function: Op) -> list[Op]:
    """Returns the statements that have a body. A stretch is known by their numbers."""
    return [op for block in function.blocks() for op in block.ops if op.regions]


def best_cuts(function: Op) -> list[range]:
    """Returns the numbers of the nests in each stretch. Some nests may be in none."""
    numbers = {nest: number for number, nest in enumerate(nests_of(function))}
    runs = ([op for op in run if op.regions] for run in _runs(function))
    return [
        cut for nests in runs if len(nests) >= MIN_NESTS for cut in _cut(nests, numbers[nests[0]])
    ]


def stretches_at(function: Op, cuts: Sequence[range]) -> dict[range, Sequence[Op]]:
    """Returns the statements of each stretch, and leaves out those that cannot be one.

    Of the ops between two stretches that meet, only the leading deallocs go to the first.
    """
    nests = nests_of(function)
    places = {op: (run, place) for run in _runs(function) for place, op in enumerate(run)}
    runs = {number: places[op][0] for number, op in enumerate(nests) if op in places}
    cuts = [cut for cut in cuts if cut[0] in runs and runs[cut[0]] is runs.get(cut[-1])]
    starts, stops = {cut.start for cut in cuts}, {cut.stop for cut in cuts}

    def border_above(number: int) -> int | None:
        """Returns the place in their run at which two stretches meet, if they do at this nest."""
        if number not in starts or number not in stops or runs[number - 1] is not runs[number]:
            return None
        run, place = places[nests[number - 1]]
        return next(k for k in range(place + 1, len(run)) if effect_of(run[k]) is not Effect.FREE)

    stretches: dict[range, Sequence[Op]] = {}
    for cut in cuts:
        start = border_above(cut.start) or places[nests[cut[0]]][1]
        end = border_above(cut.stop) or places[nests[cut[-1]]][1] + 1
        stretches[cut] = runs[cut[0]][start:end]
    return stretches
