"""Defines ops, values, blocks and regions. They compare by identity.

Offsets count from the start of the unit, so they stay right when text above it changes.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from types import MappingProxyType
from typing import Protocol

from affine_lsp.ir.affine import Expr, variable
from affine_lsp.ir.attributes.reader import Attributes
from affine_lsp.ir.memo import Memo
from affine_lsp.ir.types import Type
from affine_lsp.settings import Settings
from affine_lsp.syntax.forms import Form
from affine_lsp.syntax.lines import LineIndex
from affine_lsp.syntax.spans import Span
from affine_lsp.syntax.statements import Statement
from affine_lsp.syntax.tree import Body, Tree, Unit

_serials = count()
_NO_FLAGS: Mapping[str, str] = MappingProxyType({})


def _no_flags() -> Mapping[str, str]:
    return _NO_FLAGS


class Source(Protocol):
    """What an op may ask of its file. It cannot edit that; `editable` gives what can."""

    text: str
    tree: Tree
    settings: Settings
    memo: Memo

    @property
    def lines(self) -> LineIndex: ...
    def scope(self, body: Body) -> Scope: ...
    def op(self, unit: Unit) -> Op | None: ...
    def op_at(self, offset: int) -> Op | None: ...
    def statement_of(self, op: Op) -> Statement: ...
    def form_of(self, op: Op) -> Form | None: ...


class Scope(Protocol):
    """It stands for a function, module or section.

    As a key of the memo, it stands for "anything in it".
    """

    document: Source
    memo: Memo
    attributes: Attributes
    body: Body
    unit: Unit | None
    parent: Scope | None
    section: Scope
    region: Region
    labels: list[Unit]
    arguments: dict[str, list[Value]]

    @property
    def owner(self) -> Op | None: ...
    @property
    def symbols(self) -> dict[str, list[Unit]]: ...
    def block_of(self, unit: Unit) -> Block: ...
    def parts_block(self, loop: Op, region: Region) -> Block: ...
    def lowered(self, unit: Unit) -> Lowered: ...
    def op(self, unit: Unit) -> Op | None: ...
    def results_of(self, unit: Unit) -> list[Value]: ...
    def lookup(self, name: str) -> list[Value]: ...
    def units_mentioning(self, name: str) -> list[Unit]: ...
    def uses_of(self, value: Value) -> list[Use]: ...
    def __hash__(self) -> int: ...


class Value:
    __slots__ = (
        "_expr",
        "block",
        "declared",
        "local_uses",
        "member",
        "name",
        "number",
        "offset",
        "owner",
        "scope",
        "serial",
        "unit",
    )

    def __init__(self, name: str, scope: Scope, unit: Unit, start: int) -> None:
        self.name = name
        self.scope = scope
        self.unit = unit
        self.offset = start - unit.start
        self.serial = next(_serials)
        self.member: int | None = None  # This is the 1 of `%x#1`.
        self.number = 0  # This is its position among the op's results, or the block's arguments.
        self.block: Block | None = None  # It is set for a block's argument.
        self.owner: Op | None = None
        self.declared: Type | None = None
        # None at the top of a function, where other units hold the uses and this one is read late.
        self.local_uses: list[Use] | None = None
        self._expr: Expr | None = None

    def __repr__(self) -> str:
        return self.spelling

    @property
    def memo(self) -> Memo:
        return self.scope.memo

    @property
    def spelling(self) -> str:
        return self.name if self.member is None else f"{self.name}#{self.member}"

    @property
    def span(self) -> Span:
        start = self.unit.start + self.offset
        return Span(start, start + len(self.name))

    @property
    def expr(self) -> Expr:
        if self._expr is None:
            self._expr = variable(self)
        return self._expr

    @property
    def op(self) -> Op | None:
        """Gives the op that has this as a result, or None for an argument or an undefined name."""
        if self.block is None and self.local_uses is None:
            return self.scope.op(self.unit)
        return self.owner

    @property
    def type(self) -> Type | None:
        if self.block is None and self.local_uses is None:
            op = self.scope.op(self.unit)
            return op.result_types[self.number] if op else None
        return self.declared

    @property
    def home(self) -> Block | None:
        """Gives the block that defines it, or None for an undefined name."""
        return self.block or (op.block if (op := self.op) else None)

    @property
    def uses(self) -> list[Use]:
        return self.scope.uses_of(self) if self.local_uses is None else self.local_uses


@dataclass(slots=True, eq=False)
class Use:
    op: Op
    value: Value
    offset: int
    length: int
    type: Type | None = None  # The op says that the value has this type.
    role: str = ""  # It is "dim" or "symbol" for an operand of an affine map.

    @property
    def span(self) -> Span:
        start = self.op.unit.start + self.offset
        return Span(start, start + self.length)


@dataclass(slots=True, eq=False)
class Region:
    op: Op | None  # It is None around the top level of a section.
    blocks: list[Block] = field(default_factory=list)


class Block:
    __slots__ = ("_ops", "arguments", "label", "label_offset", "region", "unit")

    def __init__(self, region: Region, unit: Unit | None) -> None:
        self.region = region
        self.unit = unit
        self.label = ""
        self.label_offset = 0
        self.arguments: list[Value] = []
        self._ops: list[Op] = []

    @property
    def ops(self) -> list[Op]:
        return self._ops

    @property
    def terminator(self) -> Op | None:
        """The last op, whatever it is."""
        return self._ops[-1] if self._ops else None

    @property
    def parent(self) -> Op | None:
        return self.region.op

    @property
    def label_span(self) -> Span:
        start = (self.unit.start if self.unit else 0) + self.label_offset
        return Span(start, start + len(self.label))

    def neighbours(self, op: Op, step: int) -> Iterator[Op]:
        """Returns the ops after `op` (`step` 1) or before it (-1), nearest first."""
        index = self._ops.index(op)
        return iter(self._ops[index + 1 :] if step > 0 else self._ops[:index][::-1])


@dataclass(frozen=True, slots=True)
class Subscripted:
    memref: Use
    exprs: tuple[Expr, ...]


@dataclass(frozen=True, slots=True)
class Indexing:
    """A load, store or prefetch has one reference; a DMA has a source, a target and a tag."""

    references: tuple[Subscripted, ...]


@dataclass(frozen=True, slots=True, eq=False)
class LoopDim:
    """Describes one induction variable, from the greatest `lower` to below the least `upper`."""

    variable: Value
    lower: tuple[Expr, ...]
    upper: tuple[Expr, ...]
    step: Expr


@dataclass(frozen=True, slots=True)
class LoopData:
    dims: tuple[LoopDim, ...]
    inits: tuple[Use, ...] = ()


@dataclass(frozen=True, slots=True)
class Condition:
    constraints: tuple[tuple[Expr, bool], ...]  # Each is `>= 0`, or `== 0` where flagged.


@dataclass(frozen=True, slots=True)
class Computed:
    """Holds an expression for each result or, for `affine.min` and `max`, those to choose from."""

    exprs: tuple[Expr, ...]


@dataclass(frozen=True, slots=True)
class Allocation:
    sizes: tuple[Use, ...]
    symbols: tuple[Use, ...]


@dataclass(frozen=True, slots=True)
class StridedView:
    """Describes a `subview` or a `reinterpret_cast`."""

    offsets: tuple[Expr, ...]
    sizes: tuple[Expr, ...]
    strides: tuple[Expr, ...]


@dataclass(frozen=True, slots=True)
class Reassociation:
    """Describes an `expand_shape` or a `collapse_shape`.

    Each group lists axes of the side that has more.
    """

    groups: tuple[tuple[int, ...], ...]
    output_shape: tuple[Expr, ...]  # It is empty where the op does not spell it.


@dataclass(frozen=True, slots=True)
class Permutation:
    """Describes a `transpose`, whose axis k is the source's `axes[k]`."""

    axes: tuple[int, ...]


@dataclass(frozen=True, slots=True)
class PointerCast:
    """Describes an op that makes a memref of the memory that its one operand points to."""


@dataclass(frozen=True, slots=True)
class IntegerConstant:
    """Describes a scalar other than an `index`, as signed; an `i1` is 0 or 1."""

    value: int


@dataclass(frozen=True, slots=True)
class IntegerComparison:
    predicate: str  # It is that of an `arith.cmpi`, such as `slt`.


@dataclass(frozen=True, slots=True)
class FloatComparison:
    predicate: str  # It is that of an `arith.cmpf`, such as `olt`.


@dataclass(frozen=True, slots=True)
class Switch:
    cases: tuple[int | None, ...]  # Each region has one, and the default has None.


@dataclass(frozen=True, slots=True)
class Outputs:
    """Describes a `linalg` op, whose `outs` are its uses from `first` on."""

    first: int


@dataclass(frozen=True, slots=True)
class Declaration:
    """Describes a function, with its `Signature`, or a global."""

    type: Type
    is_private: bool
    is_constant: bool = False


@dataclass(frozen=True, slots=True)
class Successor:
    label: str
    offset: int
    uses: tuple[Use, ...] | None  # It is None where the op's syntax hides which operands go there.


Data = (
    Indexing
    | LoopData
    | Condition
    | Computed
    | Allocation
    | StridedView
    | Reassociation
    | Permutation
    | PointerCast
    | IntegerConstant
    | IntegerComparison
    | FloatComparison
    | Switch
    | Outputs
    | Declaration
)


@dataclass(frozen=True, slots=True)
class Opacity:
    """Says why analyses may not rely on the model of a valid op. `ir.coverage` has the rules."""

    reason: str  # This phrase follows the op's name, as in "has the attribute `x`, which ...".
    keeps_effect: bool  # It is known to touch no memory that the op would not touch otherwise.
    written_data: Data | None = None
    # If unmodelled flags are the only cause, these are their values, decoded as in `Op.flags`.
    flags: Mapping[str, str] = field(default_factory=_no_flags)


@dataclass(slots=True, eq=False, repr=False)
class Op:
    name: str  # This is today's name, whatever the spelling.
    spelling: str
    scope: Scope
    unit: Unit
    block: Block
    offset: int
    length: int
    name_offset: int
    results: Sequence[Value] = ()
    result_types: Sequence[Type | None] = ()
    uses: list[Use] = field(default_factory=list)  # They are in the order of the text.
    regions: Sequence[Region] = ()
    successors: Sequence[Successor] = ()
    data: Data | None = None
    symbol: str = ""  # It defines, calls or reads this `@name`.
    is_broken: bool = False
    opacity: Opacity | None = None  # An opaque op has no `data`.
    # Its optional attributes that are modelled, by the names in `ir.coverage`, without defaults.
    flags: Mapping[str, str] = field(default_factory=_no_flags)

    def __repr__(self) -> str:
        return f"<{self.name} at {self.start}>"

    @property
    def memo(self) -> Memo:
        return self.scope.memo

    @property
    def start(self) -> int:
        return self.unit.start + self.offset

    @property
    def end(self) -> int:
        unit = self.unit
        return unit.start + (self.offset + self.length if self.offset else unit.length)

    @property
    def span(self) -> Span:
        return Span(self.start, self.end)

    @property
    def name_span(self) -> Span:
        start = self.unit.start + self.name_offset
        return Span(start, start + len(self.spelling))

    @property
    def is_modelled(self) -> bool:
        """Tells whether the op's name says what it does, as far as the op table knows that name."""
        return not self.is_broken and self.opacity is None

    @property
    def written_data(self) -> Data | None:
        """What its syntax says, even if it is opaque. That is for checking it, not for analyses."""
        return self.opacity.written_data if self.opacity else self.data

    @property
    def is_generic(self) -> bool:
        return self.spelling.startswith('"')

    @property
    def parent(self) -> Op | None:
        return self.block.region.op

    @property
    def body(self) -> Block:
        return self.regions[0].blocks[0]

    @property
    def head(self) -> Op:
        """Gives the op of this one's unit."""
        op = self
        while op.offset and (parent := op.block.region.op):
            op = parent
        return op

    @property
    def is_nested(self) -> bool:
        """Tells whether it stands in another op than a function or module."""
        return self.offset > 0 or self.unit.body.loop_depth > 0

    @property
    def top(self) -> Op:
        """Gives the statement of its function or module that holds it."""
        op = self.head
        while op.unit.body.loop_depth and (parent := op.parent):
            op = parent
        return op

    def ancestors(self) -> Iterator[Op]:
        op = self.parent
        while op:
            yield op
            op = op.parent

    def ancestor_in(self, block: Block) -> Op | None:
        """Returns this op, or the one around it, that stands directly in `block`."""
        op: Op | None = self
        while op and op.block is not block:
            op = op.block.region.op
        return op

    def contains(self, other: Op) -> bool:
        return self.start <= other.start < self.end

    def defines(self, value: Value) -> bool:
        """Tells whether `value` is a result of this op, or is defined inside it."""
        start = self.unit.start + self.offset
        length = self.length if self.offset else self.unit.length
        return start <= value.unit.start + value.offset < start + length

    def header_spans(self) -> list[Span]:
        """Returns the op's text without its regions."""
        if not self.regions:
            return [self.span]
        regions = self.scope.document.statement_of(self).regions
        cuts = [self.start, *(offset for region in regions for offset in region), self.end]
        return list(map(Span, cuts[::2], cuts[1::2]))

    def blocks(self) -> Iterator[Block]:
        return (block for region in self.regions for block in region.blocks)

    def walk_unit(self) -> list[Op]:
        """Works like `walk` for the op of a unit, without what belongs to other units."""
        return [self] if self.unit.inner or self.unit.parts else self.walk()

    def walk(self) -> list[Op]:
        """Returns this op and all inside it, in the order of the text."""
        found = [self]
        for region in self.regions:
            for block in region.blocks:
                for op in block.ops:
                    if op.regions:
                        found += op.walk()
                    else:
                        found.append(op)
        return found


@dataclass(frozen=True, slots=True)
class Problem:
    """Describes an error, or a limit that was reached, at `place` from the start of `unit`."""

    code: str
    unit: Unit
    place: Span
    message: str
    related: Value | None = None

    @property
    def span(self) -> Span:
        return self.place.shifted(self.unit.start)


@dataclass(slots=True)
class Lowered:
    """Holds what reading one unit gives."""

    op: Op | None
    problems: list[Problem]
    outer_uses: list[Use]  # These use values from the top of the scope.


def affine_exprs(op: Op) -> Sequence[Expr]:
    """Returns the op's affine expressions in the order of its text."""
    data = op.data
    if isinstance(data, Indexing):
        return [expr for reference in data.references for expr in reference.exprs]
    if isinstance(data, Condition):
        return [expr for expr, _ in data.constraints]
    if isinstance(data, LoopData):
        lowers = [expr for dim in data.dims for expr in dim.lower]
        return lowers + [expr for dim in data.dims for expr in dim.upper]
    return data.exprs if isinstance(data, Computed) else ()
