"""Chooses the sizes and the kinds of data on which to run two versions."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, islice

from affine_lsp.equivalence.interpreter.arithmetic import DIVISIONS
from affine_lsp.equivalence.interpreter.expressions import formula_of
from affine_lsp.equivalence.interpreter.numbers import bits_of, is_number, wrapped
from affine_lsp.equivalence.interpreter.stops import Undefined
from affine_lsp.equivalence.model.interface import Version
from affine_lsp.equivalence.witnesses.agreement import reached_ops
from affine_lsp.ir.constants import scalar_of
from affine_lsp.ir.memory.aliasing import may_alias
from affine_lsp.ir.memory.buffers import Buffer, Origin
from affine_lsp.ir.memory.domains import Cases
from affine_lsp.ir.op_table import Effect, effect_of
from affine_lsp.ir.ops import Condition, LoopData, Value
from affine_lsp.ir.types import BOOLEAN, INDEX, INDEX_BITS, MemRef, Scalar

Sizes = dict[str, int]

_SIZES = (5, 2, 9, 0, 6, 3, 1, 7, 4, 13, 17, 35)
_OBLONG = ((4, 7, 3, 6), (7, 4, 6, 3), (3, 4, 5, 6, 7), (7, 6, 5, 4, 3))
_NEGATIVE_SIZES = (-1, -3)
_MAX_THRESHOLDS, _MAX_THRESHOLD = 3, 1 << 16
_MAX_SHARINGS = 6
_DECIDING = ("arith.index_cast", "arith.index_castui", "arith.cmpi", "func.call")
_SIZED = ("memref.dim", "memref.copy", "memref.cast", "memref.extract_strided_metadata")


def _decides(value: Value) -> bool:
    """Tells whether an integer may decide a bound, a subscript or a branch, or is a divisor."""
    pending, seen = [value], {value}
    while pending:
        for use in pending.pop().uses:
            op = use.op
            if op.name in _DECIDING or op.successors or op.name.startswith(("scf.", "cf.")):
                return True
            if op.name in DIVISIONS and use is op.uses[1]:
                return True
            fresh = set(op.results) - seen if effect_of(op) is Effect.NONE else set()
            seen |= fresh
            pending += fresh
    return False


def _thresholds(version: Version) -> set[int]:
    """Returns the constants near which its loops and branches may change their behaviour."""
    found = set[int]()
    for op in reached_ops(version):
        if isinstance(op.data, LoopData):
            found.update(
                e.const for dim in op.data.dims for e in (*dim.lower, *dim.upper, dim.step)
            )
        elif isinstance(op.data, Condition):
            found.update(expr.const for expr, _ in op.data.constraints)
        elif (element := scalar_of(op)) and isinstance(element.number, int):
            found.add(element.number)
    return {abs(number) for number in found if max(_SIZES) < abs(number) <= _MAX_THRESHOLD}


@dataclass(frozen=True)
class RunParameters:
    """Holds the inputs that a run is given rather than makes up. Each has a key, as in `Inputs`."""

    integers: Sequence[str]
    flags: Sequence[str]  # Those of the integers that are an `i1`.
    extents: Sequence[str]
    names: Mapping[str, str]  # The user's names, for those that are worth showing.
    thresholds: Sequence[int]
    narrow: Mapping[str, int]  # These integers, which are no flags, have so few bits.
    sharings: Sequence[tuple[int, int]]  # The pairs of arguments that may be one memref.
    has_free_strides: bool

    def is_negative(self, sizes: Sizes) -> bool:
        return any(sizes[key] < 0 for key in self.integers if key not in self.flags)

    def completed(self, given: Mapping[str, int], size: int) -> Sizes:
        sizes = dict.fromkeys((*self.integers, *self.extents), size) | dict(given)
        sizes |= {key: sizes[key] & 1 for key in self.flags}
        return sizes | {key: wrapped(sizes[key], bits) for key, bits in self.narrow.items()}

    def _oblong(self, turn: int) -> Sizes:
        """Gives the axes other sizes, so that it shows where one is taken for another."""
        sizes, is_by_axis = _OBLONG[turn], turn < 2
        axes = (
            int(key.partition("_")[2]) if is_by_axis else k for k, key in enumerate(self.extents)
        )
        return {key: sizes[axis % len(sizes)] for key, axis in zip(self.extents, axes)}

    def candidates(self, samples: Sequence[Mapping[str, int]]) -> Iterator[Sizes]:
        """The samples come first, and sizes below 0 last."""
        wished = [self.completed(sample, size) for size in (1, _SIZES[0]) for sample in samples]
        yield from (each for each in wished if not self.is_negative(each))
        keys = (*self.integers, *self.extents)
        for turn, size in enumerate((*_SIZES, *self.thresholds)):
            flags = {key: turn + 1 >> k & 1 for k, key in enumerate(self.flags)}
            yield self.completed(flags, size)
            if turn < len(_SIZES) // 2:
                varied = {key: _SIZES[(turn + k) % 9] for k, key in enumerate(self.integers)}
                yield self.completed(varied | flags, max(_SIZES[:9]))
            if turn < len(_OBLONG):
                yield self.completed(self._oblong(turn) | flags, _SIZES[0])
        for key in keys[:8]:  # One loop is empty, or one divisor is 0.
            yield self.completed({key: 0}, _SIZES[1])
        yield from (each for each in wished if self.is_negative(each))
        for size in _NEGATIVE_SIZES:
            for key in self.integers[:4]:
                yield self.completed({key: size}, _SIZES[0])
            yield self.completed(dict.fromkeys(self.integers, size), _SIZES[0])
        for key, bits in islice(self.narrow.items(), 4):
            for end in (2 ** (bits - 1) - 1, -(2 ** (bits - 1))):
                yield self.completed({key: end}, _SIZES[0])

    def grown(self, sizes: Sizes, stop: Undefined, names: Sequence[str], turn: int) -> Sizes | None:
        """Gives the memref that the first version has misused the sizes that it would need.

        `names` are those of the arguments. If the memref is none of them, all extents grow.
        """
        name = stop.cell.name if stop.cell else ""
        keys = (
            [f"a{names.index(name)}_{k}" for k in range(len(stop.sizes))] if name in names else []
        )
        wishes = {
            key: wanted if stop.cell and stop.cell.subscripts is None else wanted << turn // 3
            for key, size, wanted in zip(keys, stop.sizes, stop.wanted)
            if key in self.extents and size == sizes[key] and wanted != size
        }
        if not wishes and stop.wanted != stop.sizes:
            wishes = {key: 2 * sizes[key] + 1 for key in self.extents}
        return sizes | wishes if wishes else None


def with_shared_sizes(sizes: Mapping[str, int], pair: tuple[int, int]) -> Sizes:
    """Gives the second of two arguments that are one memref the extents of the first."""
    first, second = (f"a{number}_" for number in pair)
    return {key: sizes[key.replace(second, first)] for key in sizes}


def is_assumed(sizes: Sizes, assumptions: Cases) -> bool:
    for case in assumptions:
        margins = formula_of([expr for expr, _ in case])(sizes)
        if all(m == 0 if is_equality else m >= 0 for m, (_, is_equality) in zip(margins, case)):
            return True
    return False


def _may_be_one(pair: tuple[Value, Value]) -> bool:
    first, second = (Buffer(each, Origin.ARGUMENT) for each in pair)
    return pair[0].type == pair[1].type and may_alias(first, second)


def parameters_of(
    before: Version, after: Version, are_distinct: bool, keys: set[str]
) -> RunParameters:
    """`keys` are those of the integers that must be given in any case."""
    integers, flags, extents, names = [], [], [], dict[str, str]()
    narrow = dict[str, int]()
    memrefs, has_free_strides = [], False
    for old, new in zip(before.arguments, after.arguments):
        key, kind, uses = f"a{old.number}", old.type, (*old.uses, *new.uses)
        if isinstance(kind, Scalar) and is_number(kind) and not kind.is_float:
            if key in keys or (uses and (kind == INDEX or _decides(old) or _decides(new))):
                integers.append(key)
                flags += [key] * (kind == BOOLEAN)
                narrow |= {key: bits_of(kind)} if 1 < bits_of(kind) < INDEX_BITS else {}
                names |= {key: old.spelling} if uses else {}
        elif isinstance(kind, MemRef):
            # Where a layout was normalized, the sizes are those of the version that has it.
            kind = new.type if isinstance(new.type, MemRef) and not kind.layout else kind
            kind = old.type if isinstance(old.type, MemRef) and not kind.layout else kind
            is_sized = any(u.op.name in _SIZED or u.op.name.startswith("linalg.") for u in uses)
            for axis in (axis for axis, size in enumerate(kind.shape or ()) if size is None):
                extents.append(f"{key}_{axis}")
                names |= {f"{key}_{axis}": f"dim({old.spelling}, {axis})"} if is_sized else {}
            memrefs += [old] if old.type == new.type and uses else []
            has_free_strides |= bool(kind.layout_map and kind.layout_map.symbols)
    pairs = (
        () if are_distinct else islice(filter(_may_be_one, combinations(memrefs, 2)), _MAX_SHARINGS)
    )
    changed = sorted(_thresholds(before) ^ _thresholds(after)) if integers or extents else []
    thresholds = [number + more for number in changed[:_MAX_THRESHOLDS] for more in (0, 1)]
    sharings = [(first.number, second.number) for first, second in pairs]
    return RunParameters(
        integers, flags, extents, names, thresholds, narrow, sharings, has_free_strides
    )
