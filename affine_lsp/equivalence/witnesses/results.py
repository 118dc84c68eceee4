"""Describes what the search for a difference finds, as plain data."""

from dataclasses import dataclass, field
from enum import Enum, auto

from affine_lsp.equivalence.interpreter.inputs import Inputs
from affine_lsp.equivalence.interpreter.stops import Misuse
from affine_lsp.equivalence.interpreter.values import Cell, Number, Step
from affine_lsp.ir.ops import Op


class Making(Enum):
    COMPUTED = auto()
    INPUT = auto()
    UNDEFINED = auto()


@dataclass(frozen=True)
class Origin:
    """How one version comes by a value: the load that reads it, and the store that it sees."""

    value: Number
    making: Making
    maker: Op | None = None
    user: Step | None = None  # It takes the value as an operand.
    load: Step | None = None
    store: Step | None = None
    copied: Cell | None = None  # The value was here first, if the store only copies it.
    is_final: bool = False  # No load reads it, and it stays in the cell.
    argument: str | None = None  # The name of the scalar argument that the value is.


@dataclass(frozen=True)
class Parting:
    """Describes the first place that was found where the versions have other values."""

    before: Origin
    after: Origin
    is_misread: bool  # The cause is which value is read, and not how one is computed.


@dataclass(frozen=True)
class StrayNest:
    """For runs that are too long to trace: the first nest of each version that goes its own way.

    It leaves contents in a buffer that no buffer of the other version ever has.
    """

    before: Step | None
    after: Step | None


@dataclass(frozen=True)
class OtherValue:
    """An output, or an argument of a call, has another value."""

    subject: Cell | Step
    values: tuple[Number, Number]
    parting: Parting | StrayNest | None = None


@dataclass(frozen=True)
class OtherSizes:
    """A memref that is returned, or passed to a call, has other sizes."""

    subject: Cell | Step
    sizes: tuple[tuple[int, ...], tuple[int, ...]]


@dataclass(frozen=True)
class OtherEvent:
    """The versions make other calls, or one fails an assertion. None stands for returning."""

    number: int  # The first event has the number 1.
    before: Step | None
    after: Step | None


@dataclass(frozen=True)
class Fault:
    """The second version is undefined where the first is not."""

    misuse: Misuse
    step: Step
    sizes: tuple[int, ...] = ()
    unwritten_read: Step | None = None  # Before the fault, this read a cell that held nothing.


Witness = OtherValue | OtherSizes | OtherEvent | Fault


@dataclass(frozen=True)
class ChangedOp:
    """Describes an op whose text differs.

    If it is new or gone, the other is the op after its place.
    """

    before: Op
    after: Op
    is_new: bool = False
    is_gone: bool = False
    is_moved: bool = False
    alias: str | None = None  # The op reads as before, but this alias that it names does not.
    is_only: bool = False  # Nothing else has changed.


@dataclass(frozen=True)
class Different:
    witness: Witness
    inputs: Inputs
    arguments: dict[str, int] = field(default_factory=dict)  # The sizes that matter, by name.
    change: ChangedOp | None = None  # One of few changes, and the likeliest cause.
    has_negative_size: bool = False  # No run with sizes of 0 and up has shown a difference.
    racing_loop: Op | None = None  # It was run backwards.
    shared: tuple[str, str] | None = None  # These two arguments were given one memref.
    elided_global: Op | None = None  # Values were made up for it, and for any like it.


@dataclass(frozen=True)
class Obstacle:
    """Says what kept a run from its end, or from knowing all.

    `reason` completes a sentence on `op`.
    """

    op: Op
    reason: str


@dataclass(frozen=True)
class NoDifference:
    has_run: bool  # Both versions ran to their ends, on some inputs, and all was compared.
    is_too_long: bool = False  # Some run was given up for its length.
    obstacle: Obstacle | None = None
    undefined: Fault | None = None  # The first version was undefined on all inputs, as on these.
