"""A group holds the slots whose types must change together, and what stands in the way."""

from dataclasses import dataclass, field
from enum import Enum, auto

from affine_lsp.ir.affine import Expr
from affine_lsp.ir.ops import Op, Use
from affine_lsp.ir.types import MemRef
from affine_lsp.transforms.normalization.shapes import LayoutFault, Reshaping
from affine_lsp.transforms.normalization.slots import Slot


class Reason(Enum):
    ERROR = auto()
    UNKNOWN_USER = auto()
    UNKNOWN_MAKER = auto()
    SUBSCRIPTED = auto()  # An op whose syntax is not known indexes it.
    SPELLED_OTHERWISE = auto()  # MLIR may take another layout for the same.
    STORED = auto()  # It is the element of another memref.
    NAMES_SYMBOL = auto()
    CAST_LAYOUT = auto()
    CAST_SHAPE = auto()
    RAW_ORDER = auto()
    DYNAMIC_VIEW = auto()
    SIZE_LOST = auto()
    AXIS_VARIES = auto()
    SYMBOL_LOST = auto()
    LANES_PART = auto()
    LANES_UNKNOWN = auto()
    INITIALIZER = auto()
    KEPT_SIGNATURE = auto()  # `keep-public-signatures` protects it.


@dataclass(frozen=True)
class Blocker:
    op: Op
    slot: Slot
    reason: Reason
    cells: tuple[tuple[int, ...], ...] = ()  # These are the witness.

    @property
    def kind(self) -> tuple[str, Reason]:
        """It is one fact that an op is unknown, whether it makes a buffer or uses it."""
        is_maker = self.reason is Reason.UNKNOWN_MAKER
        return self.op.name, Reason.UNKNOWN_USER if is_maker else self.reason


@dataclass(frozen=True)
class GroupEdge:
    """`op` makes `target` the same buffer as the slot that has this edge."""

    target: Slot
    op: Op
    is_forward: bool


@dataclass(frozen=True)
class Route:
    """It names the nearest of some slots, and the first step towards it."""

    end: Slot
    step: GroupEdge | None


@dataclass(eq=False)
class Group:
    kinds: dict[Slot, MemRef] = field(default_factory=dict)
    edges: dict[Slot, list[GroupEdge]] = field(default_factory=dict)
    uses: dict[Use, Slot] = field(default_factory=dict)
    # Where its buffers come from, in the order of the text. Diagnostics mark these.
    heads: dict[Slot, None] = field(default_factory=dict)
    blockers: list[Blocker] = field(default_factory=list)
    fault: LayoutFault | None = None
    reshapings: dict[MemRef, Reshaping] = field(default_factory=dict)
    # For each op that needs them, the values of the layout's symbols.
    symbols: dict[Use | Slot, tuple[Expr, ...]] = field(default_factory=dict)
    # For each `memref.dim`, the sizes that it may give: one, unless its axis varies.
    sizes: dict[Op, tuple[Expr, ...]] = field(default_factory=dict)

    @property
    def is_normalizable(self) -> bool:
        return self.fault is None and not self.blockers

    def routes_to(self, ends: list[Slot]) -> dict[Slot, Route]:
        routes = {end: Route(end, None) for end in ends}
        queue = list(routes)
        for slot in queue:
            for edge in self.edges[slot]:
                if edge.target not in routes:
                    back = GroupEdge(slot, edge.op, not edge.is_forward)
                    routes[edge.target] = Route(routes[slot].end, back)
                    queue.append(edge.target)
        return routes
