"""Holds what the writer knows of the whole edit, and of the point that it has reached."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace

from affine_lsp.editing.names import TakenNames
from affine_lsp.editing.nests.buffers import Buffers
from affine_lsp.editing.nests.comments import Comments
from affine_lsp.editing.nests.naming import Naming
from affine_lsp.editing.nests.registers import Register, register_accesses
from affine_lsp.editing.rewriting import Rewriting
from affine_lsp.ir.affine import Atom, Expr, Interval
from affine_lsp.ir.ops import Op, Value
from affine_lsp.polyhedral.check import Proven
from affine_lsp.polyhedral.generation.codegen import Emit
from affine_lsp.polyhedral.legality.places import Place
from affine_lsp.polyhedral.model.extraction import ScopRegion
from affine_lsp.polyhedral.scop import Role

# Names flow down the text, and uses flow up. So each piece is named first, and then rendered from
# the last to the first, with the names that the text below it mentions.
Render = Callable[[set[str]], list[str]]


@dataclass(frozen=True)
class WriterContext:
    """Holds what all parts of the writer share during one edit."""

    region: ScopRegion
    proven: Proven
    naming: Naming
    comments: Comments
    buffers: Buffers
    indent_unit: str
    bare_maps: bool
    survivors: dict[Op, None] = field(default_factory=dict)  # The new text has a copy of these.

    @property
    def text(self) -> str:
        return self.region.ops[0].scope.document.text

    def is_in_last_root(self, op: Op) -> bool:
        """Tells whether the op belongs to the nest that the others move into, whose names win."""
        return self.region.roots[-1].contains(op)

    def registers_in(self, run: Emit, role: Role) -> list[Register]:
        """Returns the registers that the run's own statements touch in that role."""
        accesses = register_accesses(run.place, self.region, self.proven.scoping).values()
        return [access.register for access in accesses if access.role is role]


@dataclass
class Environment:
    """Holds what the new text has defined so far, as one of its blocks sees it."""

    context: WriterContext
    atoms: dict[Atom, Expr]  # This says how each counter and parameter is written.
    visible: TakenNames = field(default_factory=TakenNames)
    ranges: dict[Atom, Interval] = field(default_factory=dict)  # These bound the new counters.
    copies: dict[Place, Rewriting] = field(default_factory=dict)  # Each is the place's latest.
    registers: dict[Register, str] = field(default_factory=dict)  # This name holds each now.
    reserved: Collection[str] = ()  # The last root's own text needs these names in this block.
    is_top: bool = True
    has_hoisted: bool = False  # Ops that were hoisted out of a loop stand in this block.

    def nested(self, reserved: Collection[str] = ()) -> Environment:
        """Returns the environment of a block that opens here."""
        return replace(
            self,
            atoms=dict(self.atoms),
            visible=self.visible.copy(),
            ranges=dict(self.ranges),
            copies=dict(self.copies),
            registers=dict(self.registers),
            reserved=reserved,
            is_top=False,
            has_hoisted=False,
        )

    def written(self, expr: Expr) -> Expr:
        """Returns an expression of the scop over the values of the new text."""
        return expr.substitute(self.atoms.get)

    def define(self, wish: str, op: Op) -> str:
        """Returns the name that one of the values of `op` gets in this block."""
        context = self.context
        avoided = () if context.is_in_last_root(op) else self.reserved
        # The text below mentions the results of a root, and means exactly these values.
        is_root_result = op in context.region.roots and any(wish == v.name for v in op.results)
        is_seen_below = self.is_top and not is_root_result
        return context.naming.pick(wish, op, self.visible, avoided, is_seen_below)

    def define_new(self, wish: str, op: Op | None = None) -> str:
        """Returns a name for a value that the user's text does not have."""
        return self.context.naming.pick_new(wish, op, self.visible, self.is_top)

    def define_all(
        self, values: Iterable[Value], op: Op, rewriting: Rewriting, as_new: bool = False
    ) -> None:
        """Names values of `op`. Those that shared a name, as the two of `%r:2` do, still do."""
        picked: dict[str, str] = {}
        for value in values:
            wish = value.name
            if wish not in picked:
                picked[wish] = self.define_new(wish, op) if as_new else self.define(wish, op)
            rewriting.rename(value, picked[wish])

    def rewriting_for(
        self, place: Place, binding: Mapping[Atom, Expr], fixed: Mapping[Atom, Expr]
    ) -> Rewriting:
        """Starts the copy for a place, which knows its operands' names and its variables."""
        region, rewriting = self.context.region, Rewriting()
        for source in dict.fromkeys(self.context.proven.scoping.sources.get(place, {}).values()):
            rewriting.names |= self.copies[source].names
            rewriting.values |= self.copies[source].values
        for variable, value in binding.items():
            rewriting.names.pop(region.atoms[variable], None)
            rewriting.values[region.atoms[variable]] = self.written(value.substitute(fixed.get))
        known = region.scop.intervals.items()
        rewriting.ranges = {region.atoms[atom]: ends for atom, ends in known} | self.ranges
        self.copies[place] = rewriting
        return rewriting
