"""Chooses the sizes and the scalars that a kernel is called with. All versions share them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, repeat

from affine_lsp.ir.constants import folded
from affine_lsp.ir.ops import Indexing, LoopData, LoopDim, Op, Value
from affine_lsp.ir.symbols import is_function
from affine_lsp.ir.types import INDEX, MemRef, Scalar, Type, Vector
from affine_lsp.measure.errors import BenchError
from affine_lsp.measure.kernels import Kernel

DEFAULT_SIZE = 256
_INDEX_CASTS = ("arith.index_cast", "arith.index_castui")
_WIDENINGS = (*_INDEX_CASTS, "arith.extsi", "arith.extui")
_MAX_NUMBER = 2**62


@dataclass(frozen=True)
class Workload:
    types: tuple[Type, ...]  # The arguments of the kernel that it was chosen for have these types.
    # It gives the shape of each memref argument, by position.
    shapes: Mapping[int, tuple[int, ...]]
    integers: Mapping[int, int]  # It gives the value of each integer argument, by position.
    subscript_types: frozenset[Type | None]  # Values of these in memory may index a buffer.
    has_default_sizes: bool = False  # Whether nobody gave a size for the `?`.
    normalized: frozenset[int] = frozenset()  # These arguments were written with a layout map.

    @property
    def dynamic_sizes(self) -> list[int]:
        """Gives the size that each `?` was given, in turn."""
        return [
            size
            for position, kind in enumerate(self.types)
            if isinstance(kind, MemRef)
            for written, size in zip(kind.shape or (), self.shapes[position])
            if written is None
        ]


def parse_numbers(text: str) -> tuple[int, ...]:
    """Reads a list such as `128, 384`. Raises `BenchError` for anything else."""
    words = [word.strip() for word in text.split(",")]
    if not all(re.fullmatch(r"-?[0-9]{1,18}", word) for word in words):
        raise BenchError(f"expected whole numbers and commas, as in 128,384, not `{text.strip()}`")
    return tuple(map(int, words))


def in_comment(kernel: Kernel, key: str) -> tuple[int, ...]:
    """Reads a comment such as `// sizes: 8, 4`: the last above the kernel, or else the first."""
    pattern = re.compile(rf"(?:^|\r)[ \t\ufeff]*//[ \t]*{key}:([^\r\n]*)", re.MULTILINE)
    comments = list(pattern.finditer(kernel.document.text))
    above = [each for each in comments if each.start() < kernel.function.start]
    for comment in above[-1:] or comments[:1]:
        try:
            return parse_numbers(comment[1])
        except BenchError as error:
            raise BenchError(f"the comment `// {key}:` {error}") from None
    return ()


def _in_turn(numbers: Sequence[int]) -> Iterator[int]:
    return chain(numbers, repeat(numbers[-1]))


def _loop_dims(function: Op) -> Iterator[LoopDim]:
    return (dim for op in function.walk() if isinstance(op.data, LoopData) for dim in op.data.dims)


def _default_size(function: Op) -> int:
    """Returns a size that also holds what the loops with constant bounds reach."""
    bounds = (folded(bound).as_constant for dim in _loop_dims(function) for bound in dim.upper)
    return max([DEFAULT_SIZE, *filter(None, bounds)])


def _with_casts(value: Value) -> list[Value]:
    found = [value]
    for each in found:
        found += (use.op.results[0] for use in each.uses if use.op.name in _WIDENINGS)
    return found


def _trips_that_fit(dim: LoopDim, shapes: Mapping[Value, tuple[int, ...]]) -> Iterator[int]:
    """Yields, for each subscript that follows the loop, the largest bound that keeps it inside."""
    for use in dim.variable.uses:
        references = use.op.data.references if isinstance(use.op.data, Indexing) else ()
        for reference in references:
            kind = reference.memref.value.type
            written = kind.shape if isinstance(kind, MemRef) else None
            for size, expr in zip(
                shapes.get(reference.memref.value, written or ()), reference.exprs
            ):
                if size and (slope := expr.terms.get(dim.variable, 0)) > 0:
                    yield (size - 1 - max(expr.const, 0)) // slope + 1


def _default_integer(argument: Value, function: Op, shapes: Mapping[Value, tuple[int, ...]]) -> int:
    """A loop's bound becomes as large as the buffers allow. Other integers are small."""
    values = set(_with_casts(argument))
    bounded = [
        dim
        for dim in _loop_dims(function)
        if any(atom in values for bound in dim.upper for atom in bound.variables())
    ]
    if not bounded:
        return 1 if any(value.type == INDEX for value in values) else 3
    fitting = [trips for dim in bounded for trips in _trips_that_fit(dim, shapes)]
    sizes = [size for shape in shapes.values() for size in shape if size > 1]
    return max(min(fitting or sizes or [DEFAULT_SIZE]), 0)


def _element(kind: Type | None) -> Type | None:
    return kind.element if isinstance(kind, Vector) else kind


def _subscript_types(kernel: Kernel) -> frozenset[Type | None]:
    """Returns the types that the module turns into an index, apart from scalar arguments."""
    casts = {
        (_element(op.uses[0].value.type), _element(op.result_types[0]))
        for function in filter(is_function, kernel.neighbours)
        for op in function.walk()
        if op.name in (*_WIDENINGS, "arith.trunci") and op.uses and op.result_types
        if not any(op.uses[0].value in block.arguments for block in function.blocks())
    }
    found: list[Type | None] = [INDEX]
    for kind in found:
        found += {source for source, result in casts if result == kind and source not in found}
    return frozenset(found)


def workload_for(
    kernel: Kernel, sizes: Sequence[int] = (), scalars: Sequence[int] = ()
) -> Workload:
    """Gives each `?` and each integer argument the next of its list, whose last number repeats.

    Where a list is empty, its numbers are made up.
    """
    if not all(0 <= size < _MAX_NUMBER for size in sizes):
        raise BenchError("a size has to be a whole number, 0 or more")
    types, arguments = kernel.signature.inputs, kernel.function.body.arguments
    next_size, shapes = _in_turn(sizes or [_default_size(kernel.function)]), {}
    for position, kind in enumerate(types):
        if isinstance(kind, MemRef):
            if kind.shape is None:
                raise BenchError(f"no shape can be made up for the unranked `{kind.text}`")
            shapes[position] = tuple(next(next_size) if n is None else n for n in kind.shape)
    positions = [
        k for k, kind in enumerate(types) if isinstance(kind, Scalar) and not kind.is_float
    ]
    by_value = {arguments[position]: shape for position, shape in shapes.items()}
    defaults = (_default_integer(arguments[k], kernel.function, by_value) for k in positions)
    integers = dict(zip(positions, _in_turn(scalars) if scalars else defaults))
    return Workload(types, shapes, integers, _subscript_types(kernel), not sizes, kernel.normalized)
