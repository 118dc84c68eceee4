"""Writes the header of a new loop. What does not change keeps the user's spelling."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from affine_lsp.editing import loops
from affine_lsp.editing.annotations import annotations_of
from affine_lsp.editing.era import era_of
from affine_lsp.editing.expressions import print_applied
from affine_lsp.editing.names import NewValue, derived_name
from affine_lsp.editing.nests.environment import Environment
from affine_lsp.editing.rewriting import Rewriting
from affine_lsp.ir.affine import Expr, constant, variable
from affine_lsp.ir.op_table import Trait, has_trait
from affine_lsp.ir.ops import LoopDim, Op
from affine_lsp.polyhedral.generation.ast_builder import Bound, HullBound
from affine_lsp.polyhedral.generation.codegen import For
from affine_lsp.polyhedral.model.extraction import ScopRegion
from affine_lsp.polyhedral.schedule import Band
from affine_lsp.polyhedral.scop import Loop


@dataclass(frozen=True, slots=True)
class MergedAttributes:
    """Holds the attributes of a loop together with those of the loops that are fused into it."""

    entries: dict[str, str]
    is_changed: bool
    lost: tuple[tuple[str, str], ...]  # Each is an absorbed loop's entry and the one that wins.


# For the number of each loop that has attributes, this lists their keys and their texts.
AttributeTable = tuple[tuple[int, tuple[tuple[str, str], ...]], ...]


def attribute_table(region: ScopRegion) -> AttributeTable:
    """Returns the attributes of the region's loops as a value that can be hashed."""
    numbers = (node.number for node in region.scop.nodes if isinstance(node, Loop))
    entries = ((number, annotations_of(region.ops[number]).attributes) for number in numbers)
    return tuple((number, tuple(found.items())) for number, found in entries if found)


def merged_attributes(bands: Sequence[Band], table: AttributeTable) -> MergedAttributes:
    """Returns the attributes of the op that has these bands for its variables."""
    counter, by_loop = bands[0].counter, dict(table)
    own = {} if counter.counts_tiles else dict(by_loop.get(counter.loop, ()))
    entries, lost = dict(own), []
    for absorbed in (number for band in bands for number in band.absorbs):
        for key, entry in by_loop.get(absorbed, ()):
            if entries.setdefault(key, entry) != entry:
                lost.append((entry, entries[key]))
    return MergedAttributes(entries, entries != own, tuple(lost))


def _written_bound(loop: Op, side: str, rewriting: Rewriting) -> str | None:
    """Returns the bound as the user spelled it, if new names are all that it needs."""
    if loop.is_generic or has_trait(loop, Trait.CONCURRENT):
        return None
    text, form = loop.scope.document.text, loops.form_of(loop)
    span = form.span(form.root.one(side))
    uses = [use for use in loop.uses if span.start <= use.span.start < span.end]
    if not all(map(rewriting.is_renaming, uses)) or re.search("//|\n", text[slice(*span)]):
        return None
    renamed = Rewriting(splices=[splice for use in uses for splice in rewriting.operand(use)])
    return renamed.text_of(text, span)


def can_compute_bounds(region: ScopRegion) -> bool:
    """Tells whether the file's MLIR can make a symbol with `affine.max` where the region is."""
    anchor = region.roots[-1]
    era = era_of(anchor)
    is_nested = any(map(anchor.top.defines, region.names.values()))
    return not era.is_before_2020 and not (era.bare_dialects and is_nested)


def _keeps_bound(loop: For, side: str) -> bool:
    """Tells whether the "lower" or the "upper" side of a range is still what the user wrote."""
    return loop.own is not None and getattr(loop.own, side) == getattr(loop.range, side)


class Headers:
    """Writes the new headers of one edit."""

    def __init__(self) -> None:
        self.preamble: list[str] = []  # These ops compute the bounds that no header can state.
        self.preamble_operands: list[Expr] = []

    def _bound(self, bound: Bound, name: str, side: str, env: Environment) -> Expr:
        """Returns a bound as an expression. One that no header can state is computed above."""
        if not isinstance(bound, HullBound):
            return env.written(bound)
        options = [env.written(option) for option in bound.options]
        new = env.context.naming.pick_unique(derived_name(name, side))
        extreme = "affine.min" if side == "lower" else "affine.max"
        self.preamble.append(
            f"{new} = {extreme} {print_applied(options, bare=env.context.bare_maps)}"
        )
        self.preamble_operands += options
        return variable(NewValue(new, is_symbol=True))

    def _dim(self, loop: For, env: Environment, rewriting: Rewriting) -> LoopDim:
        """Returns the range of one generated loop, over the values of the new text."""
        number = loop.place.band.counter.loop
        value = env.context.region.induction_variable(number)
        written = next(
            d for d in loops.dims_of(env.context.region.ops[number]) if d.variable is value
        )

        def bounds(side: str) -> tuple[Expr, ...]:
            if _keeps_bound(loop, side):
                return rewriting.applied(getattr(written, side))
            return tuple(self._bound(b, value.name, side, env) for b in getattr(loop.range, side))

        return LoopDim(value, bounds("lower"), bounds("upper"), constant(loop.range.step))

    def generated(
        self,
        chain: Sequence[For],
        env: Environment,
        rewriting: Rewriting,
        iter_args: Sequence[loops.IterArg],
    ) -> str:
        """Returns the header of the op that has one variable for each loop of `chain`."""
        dims = [self._dim(loop, env, rewriting) for loop in chain]
        if chain[0].place.band.is_parallel:
            return loops.parallel_header(dims, rewriting.spell)
        op = env.context.region.ops[chain[0].place.band.counter.loop]
        lower, upper = (
            _written_bound(op, side, rewriting) if _keeps_bound(chain[0], side) else None
            for side in ("lower", "upper")
        )
        return loops.for_header(
            dims[0], rewriting.spell, env.context.bare_maps, iter_args, (lower, upper)
        )
