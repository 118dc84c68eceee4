"""The answers to whether two functions compute the same, as plain data."""

from dataclasses import dataclass, field
from enum import Enum, auto

from affine_lsp.equivalence.model.arithmetic import Number
from affine_lsp.equivalence.model.program import Misuse
from affine_lsp.ir.memory.domains import Cases
from affine_lsp.ir.ops import Op

Assignment = dict[str, int]


@dataclass(frozen=True)
class Equivalent:
    is_same_text: bool = False
    assumes_distinct_arguments: bool = False
    assumes_no_overflow: bool = False
    bounds: Cases | None = None  # on the arguments, if only some keep the first version in bounds


@dataclass(frozen=True)
class Cell:
    name: str
    subscripts: tuple[int, ...] | None = None  # None for a value that is not in a memref


@dataclass(frozen=True)
class Step:
    """One run of an op."""

    op: Op
    iteration: Assignment
    cell: Cell | None = None


class Making(Enum):
    COMPUTED = auto()
    INPUT = auto()
    UNDEFINED = auto()


@dataclass(frozen=True)
class Origin:
    """How one version comes by a value: the load that reads it, and the store that it sees."""

    value: Number | None
    making: Making
    maker: Op | None
    user: Step | None  # takes the value as an operand
    load: Step | None
    store: Step | None
    copied: Cell | None  # where the value was first, if the store only copies it
    is_final: bool  # no load reads it, and it stays in the cell
    argument: str | None  # the name of the scalar argument that the value is


@dataclass(frozen=True)
class OtherValue:
    """An output, or an argument of a call, and the earliest cause that was found."""

    subject: Cell | Step
    values: tuple[Number, Number]
    before: Origin
    after: Origin
    is_misread: bool  # the cause is which value is read, and not how one is computed


@dataclass(frozen=True)
class OtherCall:
    number: int  # from 1
    before: Step | None
    after: Step | None


@dataclass(frozen=True)
class Fault:
    """The second version is undefined where the first is not."""

    misuse: Misuse
    step: Step
    sizes: tuple[int, ...]


Witness = OtherValue | OtherCall | Fault


@dataclass(frozen=True)
class Different:
    witness: Witness
    arguments: Assignment = field(default_factory=dict)
    racing_loop: Op | None = None  # that was run backwards
    shared: tuple[str, str] | None = None  # two arguments that were given one memref


@dataclass(frozen=True)
class Unknown:
    """`reason` completes a sentence that starts with the op, if there is one."""

    reason: str
    op: Op | None = None


@dataclass(frozen=True)
class Unmatched:
    """The proof failed at these ops, and no run showed a difference."""

    output: str
    before: Op | None  # None for what a memref held on entry, or an argument
    after: Op | None
    limit: str | None = None  # that ended the runs
    barrier: Op | None = None  # an op that may touch any memory that others can see


Outcome = Equivalent | Different | Unknown | Unmatched
