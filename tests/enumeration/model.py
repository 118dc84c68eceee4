"""A kernel as a tree, beside its text. Lines count from 1."""

from dataclasses import dataclass

from tests.enumeration.expressions import Expression


@dataclass(frozen=True)
class Memref:
    """Index k of this memref is index offsets[k] + k * steps[k] of the buffer."""

    name: str
    type: str
    shape: tuple[int, ...]
    buffer: str
    offsets: tuple[int, ...]
    steps: tuple[int, ...]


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
