"""What the new text has defined at one point: names, counters, copies and carried values."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from affine_lsp.editing.names import TakenNames
from affine_lsp.editing.nests.buffers import Buffers
from affine_lsp.editing.nests.comments import Comments
from affine_lsp.editing.nests.naming import Naming
from affine_lsp.editing.rewriting import Rewriting
from affine_lsp.ir.affine import Atom, Expr, Interval
from affine_lsp.ir.ops import Op, Value
from affine_lsp.polyhedral.check import Proven
from affine_lsp.polyhedral.extraction import Region
from affine_lsp.polyhedral.legality.places import Place

# Names flow down the text, and uses flow up. So each piece is named first, and then rendered from
# the last to the first, with the names that the text below it mentions.
Render = Callable[[set[str]], list[str]]


class Register(NamedTuple):
    """One of a loop's `iter_args`, as one copy of its init starts it."""

    place: Place
    loop: int
    position: int


@dataclass(frozen=True)
class Job:
    """What all parts of the writer share."""

    region: Region
    proven: Proven
    naming: Naming
    comments: Comments
    buffers: Buffers
    step: str  # of indentation
    bare_maps: bool
    survivors: dict[Op, None] = field(default_factory=dict)  # The new text has a copy of these.

    @property
    def text(self) -> str:
        return self.region.ops[0].scope.document.text

    def is_guest(self, op: Op) -> bool:
        """Whether it moves into another nest, whose names then come first."""
        return not self.region.roots[-1].contains(op)


@dataclass
class Environment:
    job: Job
    atoms: dict[Atom, Expr]  # how counters and parameters are written
    visible: TakenNames = field(default_factory=TakenNames)
    ranges: dict[Atom, Interval] = field(default_factory=dict)  # of the written counters
    copies: dict[Place, Rewriting] = field(default_factory=dict)
    registers: dict[Register, str] = field(default_factory=dict)  # the value that each holds now
    reserved: Collection[str] = ()  # names that the host's text needs in this block
    is_top: bool = True

    def nested(self, reserved: Collection[str]) -> Environment:
        return replace(
            self,
            atoms=dict(self.atoms),
            visible=self.visible.copy(),
            ranges=dict(self.ranges),
            copies=dict(self.copies),
            registers=dict(self.registers),
            reserved=reserved,
            is_top=False,
        )

    def written(self, expr: Expr) -> Expr:
        return expr.substitute(self.atoms.get)

    def define(self, wish: str, op: Op) -> str:
        """The name of a value that `op` has, as this block defines it."""
        avoided = self.reserved if self.job.is_guest(op) else ()
        is_free_below = op in self.job.region.roots and any(wish == v.name for v in op.results)
        is_seen_below = self.is_top and not is_free_below
        return self.job.naming.pick(wish, op, self.visible, avoided, is_seen_below)

    def define_new(self, wish: str, op: Op | None = None) -> str:
        return self.job.naming.pick_new(wish, op, self.visible, self.is_top)

    def define_all(
        self, values: Iterable[Value], op: Op, rewriting: Rewriting, renames: bool = False
    ) -> None:
        """Values that shared a name, as `%r:2` does, still do."""
        picked: dict[str, str] = {}
        for value in values:
            if value.name not in picked:
                picked[value.name] = (
                    self.define_new(value.name, op) if renames else self.define(value.name, op)
                )
            rename(rewriting, value, picked[value.name])

    def rewriting_for(
        self, place: Place, binding: Mapping[Atom, Expr], fixed: Mapping[Atom, Expr]
    ) -> Rewriting:
        """It knows the values that the place takes from others, and those of its variables."""
        region, rewriting = self.job.region, Rewriting()
        for source in dict.fromkeys(self.job.proven.scoping.sources.get(place, {}).values()):
            rewriting.names |= self.copies[source].names
            rewriting.values |= self.copies[source].values
        for variable, value in binding.items():
            rewriting.names.pop(region.atoms[variable], None)
            rewriting.values[region.atoms[variable]] = self.written(value.substitute(fixed.get))
        known = region.scop.intervals.items()
        rewriting.ranges = {region.atoms[atom]: ends for atom, ends in known} | self.ranges
        return rewriting


def rename(rewriting: Rewriting, value: Value, name: str) -> None:
    rewriting.values.pop(value, None)
    if name == value.name:
        rewriting.names.pop(value, None)
    else:
        rewriting.names[value] = name
