"""A kernel as a tree, beside its text. Lines count from 1."""

from dataclasses import dataclass
from math import prod

from tests.enumeration.expressions import Expression


@dataclass(frozen=True)
class Memref:
    """A view as MLIR's descriptor has it: `offset` and `strides` count elements from `base`."""

    name: str
    shape: tuple[int, ...]
    buffer: str
    strides: tuple[int, ...]
    offset: int = 0
    bits: int = 32
    base: Expression = 0  # in bytes from the buffer's start
    room: int = 0  # how many elements follow `base`
    spelled: str = ""  # the type, where it is not the one that the numbers give

    @property
    def is_dense(self) -> bool:
        return not self.offset and self.strides == dense_strides(self.shape)

    @property
    def type(self) -> str:
        layout = f", strided<{list(self.strides)}, offset: {self.offset}>" * (not self.is_dense)
        return self.spelled or f"memref<{''.join(f'{n}x' for n in self.shape)}i{self.bits}{layout}>"


def dense_strides(shape: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(prod(shape[axis + 1 :]) for axis in range(len(shape)))


def whole(name: str, shape: tuple[int, ...], bits: int = 32) -> Memref:
    return Memref(name, shape, name, dense_strides(shape), bits=bits, room=prod(shape))


@dataclass(frozen=True)
class Access:
    line: int
    memref: Memref
    subscripts: tuple[Expression, ...]
    lanes: int
    writes: bool


@dataclass(frozen=True)
class Apply:
    name: str
    expression: Expression


@dataclass(frozen=True)
class Alloc:
    name: str


@dataclass(frozen=True)
class Loop:
    """An affine.for, or one dimension of an affine.parallel, whose dimensions share a line."""

    line: int
    variable: str
    lower: tuple[Expression, ...]
    upper: tuple[Expression, ...]
    step: int
    body: tuple["Node", ...] = ()
    has_iter_args: bool = False


@dataclass(frozen=True)
class Guard:
    constraints: tuple[tuple[Expression, str], ...]
    then: tuple["Node", ...]
    otherwise: tuple["Node", ...]


Node = Access | Apply | Alloc | Loop | Guard


@dataclass(frozen=True, repr=False)
class Kernel:
    text: str
    body: tuple[Node, ...]

    def __repr__(self) -> str:
        return f"\n{self.text}"

    def line_at(self, offset: int) -> int:
        return self.text.count("\n", 0, offset) + 1
