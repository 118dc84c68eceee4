"""Describes a kernel's arguments, globals and results, for `driver.c` to fill and hash."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum

from affine_lsp.ir.types import MemRef, Strided, Type
from affine_lsp.measure.elements import Format, Role, format_of, palette
from affine_lsp.measure.errors import BenchError
from affine_lsp.measure.kernels import PROBE, Kernel
from affine_lsp.measure.workloads import Workload

_MAX_RANK = 30  # The driver has room for this many axes, and the two of a vector.


class Place(IntEnum):
    """Says where a buffer comes from. `driver.c` has the same numbers."""

    ARGUMENT = 0
    GLOBAL = 1
    RETURNED = 2


@dataclass(frozen=True)
class Layout:
    """Describes a strided layout, in elements."""

    offset: int
    sizes: tuple[int, ...]
    strides: tuple[int, ...]

    @property
    def reach(self) -> tuple[int, int]:
        """Gives the least position of a cell, and one past the greatest.

        They include position 0.
        """
        steps = [stride * max(size - 1, 0) for size, stride in zip(self.sizes, self.strides)]
        low = self.offset + sum(step for step in steps if step < 0)
        high = self.offset + sum(step for step in steps if step > 0)
        return min(low, 0), max(high, 0) + 1

    def words(self) -> list[int]:
        return [len(self.sizes), self.offset, *self.sizes, *self.strides]


@dataclass(frozen=True)
class Buffer:
    place: Place
    form: Format
    passed: Layout  # The kernel is told this layout.
    view: Layout  # The buffer is filled and hashed through this layout.
    values: Sequence[int] = ()  # It is filled from these bits. With none, it is not filled.
    # These fill it for the run that checks results on both signs.
    signed_values: Sequence[int] = ()
    diagonal: int | None = None
    is_result: bool = True
    linker_name: bytes = b""
    is_reported: bool = False  # Its cells, which are of `i64`, are listed in the report.

    @property
    def reach(self) -> tuple[int, int]:
        lows, highs = zip(self.passed.reach, self.view.reach)
        return min(lows), max(highs)

    @property
    def bytes(self) -> int:
        low, high = self.reach
        return (high - low) * self.form.element_bytes


def _layout(kind: MemRef, sizes: tuple[int, ...]) -> Layout:
    """A stride that the type leaves open puts its axis outside all those that are placed."""
    if len(sizes) > _MAX_RANK:
        raise BenchError(f"`{kind.text}` is past the limit of {_MAX_RANK} axes")
    if not isinstance(kind.layout, Strided | None):
        raise BenchError(f"the layout of `{kind.text}` has no strides, and cannot be normalized")
    written = kind.layout or Strided((None,) * len(sizes), 0)
    strides = list(written.strides)
    extent = 1 + sum(abs(stride or 0) * max(size - 1, 0) for size, stride in zip(sizes, strides))
    for axis in reversed(range(len(sizes))):
        if strides[axis] is None:
            strides[axis] = extent
            extent *= max(sizes[axis], 1)
    return Layout(written.offset or 0, sizes, tuple(stride or 0 for stride in strides))


def _filled(buffer: Buffer, role: Role, seed: str) -> Buffer:
    form, sizes = buffer.form, buffer.view.sizes
    positive, signed = (palette(form, role, seed, has_signs) for has_signs in (False, True))
    is_square = len(sizes) == 2 and sizes[0] == sizes[1] > 1
    if is_square and role is Role.DATA and form.bits >= 32 and form.exponent_bits:
        # A dominant diagonal keeps solvers and factorizations finite.
        buffer = replace(buffer, diagonal=form.float_bits(sizes[0].bit_length() + 1))
    return replace(buffer, values=positive, signed_values=signed)


def _role(element: Type, workload: Workload, usual: Role) -> Role:
    return Role.SUBSCRIPT if element in workload.subscript_types else usual


def _scalar(kind: Type) -> Buffer:
    """Scalars are passed and returned through buffers of one cell."""
    single = Layout(0, (), ())
    return Buffer(Place.ARGUMENT, format_of(kind), single, single)


def _argument(position: int, kind: Type, kernel: Kernel, workload: Workload) -> Buffer:
    model, seed = workload.types[position], f"argument {position}"
    if not isinstance(kind, MemRef) and kind == model:
        if position not in workload.integers:
            return _filled(_scalar(kind), Role.DATA, seed)
        value = [workload.integers[position]]
        return replace(_scalar(kind), values=value, signed_values=value)
    if (
        not (isinstance(kind, MemRef) and isinstance(model, MemRef))
        or kind.element != model.element
    ):
        raise BenchError(f"argument {position + 1} is `{kind.text}`, but was `{model.text}`")
    if kind.shape is None:
        raise BenchError(f"no shape can be made up for the unranked `{kind.text}`")
    shape = workload.shapes[position]
    is_alike = len(kind.shape) == len(shape) and all(
        own in (None, size) for own, size in zip(kind.shape, shape)
    )
    had_map = position in kernel.normalized | workload.normalized
    may_be_normalized = had_map or (kind.layout is None) != (model.layout is None)
    if is_alike:
        passed = view = _layout(kind, shape)
    elif kind.cells is not None and may_be_normalized:
        # The layout was normalized, so this is the same memory under another shape.
        passed, view = _layout(kind, tuple(n or 0 for n in kind.shape)), _layout(model, shape)
    else:
        sizes = f" with the sizes {','.join(map(str, shape))}" if model.cells is None else ""
        raise BenchError(f"argument {position + 1} is `{kind.text}`, but was `{model.text}`{sizes}")
    form = format_of(kind.element)
    role = _role(kind.element, workload, Role.DATA)
    return _filled(Buffer(Place.ARGUMENT, form, passed, view), role, seed)


def _globals(kernel: Kernel, workload: Workload) -> Iterator[Buffer]:
    for each in kernel.globals:
        layout = _layout(each.type, tuple(size or 0 for size in each.type.shape or ()))
        form = format_of(each.type.element)
        buffer = Buffer(
            Place.GLOBAL,
            form,
            layout,
            layout,
            is_result=each.is_result,
            linker_name=each.linker_name,
            is_reported=each.op.symbol == PROBE,
        )
        role = _role(each.type.element, workload, Role.WEIGHT)
        yield _filled(buffer, role, each.op.symbol) if each.is_made_up else buffer


def _returned(kind: MemRef) -> Buffer:
    if kind.shape is None:
        raise BenchError(f"the unranked result `{kind.text}` cannot be compared")
    layout = _layout(kind, (0,) * len(kind.shape))
    return Buffer(Place.RETURNED, format_of(kind.element), layout, layout)


def buffers_of(kernel: Kernel, workload: Workload) -> list[Buffer]:
    """Returns the arguments of the entry function in order, then the globals and the results."""
    inputs, outputs = kernel.signature.inputs, kernel.signature.outputs
    if len(inputs) != len(workload.types):
        raise BenchError(
            f"it takes {len(inputs)} arguments, but the first takes {len(workload.types)}"
        )
    return [
        *(_argument(position, kind, kernel, workload) for position, kind in enumerate(inputs)),
        *(_scalar(kind) for kind in outputs if not isinstance(kind, MemRef)),
        *_globals(kernel, workload),
        *(_returned(kind) for kind in outputs if isinstance(kind, MemRef)),
    ]


def _blob(data: bytes) -> str:
    return f"{len(data)} {data.hex()}"


def description(buffers: Sequence[Buffer]) -> str:
    """Returns the text that `read_buffer` in `driver.c` reads: numbers, and blobs in hex."""
    lines = [str(len(buffers))]
    for each in buffers:
        form = each.form
        numbers = [int(each.place), int(each.is_result), int(each.is_reported)]
        numbers += [form.bits, form.exponent_bits]
        numbers += [form.number_bytes, form.lanes, form.padded_lanes, form.rows, *each.reach]
        numbers += [*each.passed.words(), *each.view.words()]
        diagonal = [] if each.diagonal is None else [each.diagonal]
        blobs = [
            b"".join(map(form.encoded, own)) for own in (each.values, each.signed_values, diagonal)
        ]
        lines.append(" ".join([*map(str, numbers), *map(_blob, [*blobs, each.linker_name])]))
    return "\n".join(lines) + "\n"
