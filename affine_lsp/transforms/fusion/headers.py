"""The headers of a fused nest's loops, with the bounds that the schedule gives them."""

import re
from collections.abc import Iterable, Sequence

from affine_lsp.editing import loops
from affine_lsp.editing.era import era_of
from affine_lsp.editing.expressions import print_applied
from affine_lsp.editing.names import Namer, NewValue, derived_name
from affine_lsp.editing.rewriting import Rewriting
from affine_lsp.ir.affine import Expr, variable
from affine_lsp.ir.memory.domains import Level
from affine_lsp.ir.ops import LoopDim, Op
from affine_lsp.transforms.fusion.schedules import Schedule, printable, rebounded


def _written_bound(loop: Op, side: str, rewriting: Rewriting) -> str | None:
    """As the user spelled it, if new names are all that it needs."""
    text, form = loop.scope.document.text, loops.form_of(loop)
    span = form.span(form.root.one(side))
    uses = [use for use in loop.uses if span.start <= use.span.start < span.end]
    if not all(map(rewriting.is_renaming, uses)) or re.search("//|\n", text[slice(*span)]):
        return None
    renamed = Rewriting(splices=[splice for use in uses for splice in rewriting.operand(use)])
    return renamed.text_of(text, span)


class Headers:
    def __init__(self, schedule: Schedule, namer: Namer) -> None:
        self._schedule = schedule
        self._namer = namer
        self._bare = era_of(schedule.pair.consumer).bare_maps
        self.preamble: list[str] = []  # computes the bounds that no header can state

    def of(
        self,
        loop: Op,
        levels: Sequence[Level],
        rewriting: Rewriting,
        carried: Sequence[loops.Carried] = (),
    ) -> str:
        """Bounds that stay keep their spelling."""
        written = {dim.variable: dim for dim in loops.dims_of(loop)}
        dims = [self._dim(level, written[level.variable], rewriting) for level in levels]
        if loop.name == "affine.parallel":
            return loops.parallel_header(dims, rewriting.spell)
        (dim,) = dims

        def kept(side: str) -> str | None:
            stays = getattr(dim, side) == rewriting.applied(getattr(written[dim.variable], side))
            return _written_bound(loop, side, rewriting) if stays and not loop.is_generic else None

        bounds = kept("lower"), kept("upper")
        return loops.for_header(dim, rewriting.spell, self._bare, carried, bounds)

    def _printable(self, exprs: Iterable[Expr]) -> list[Expr]:
        return [printable(expr, self._schedule.pair) or expr for expr in exprs]

    def _dim(self, level: Level, written: LoopDim, rewriting: Rewriting) -> LoopDim:
        draft, new = self._schedule.draft, self._schedule.dim_of(level)

        def bound(side: str, options: Sequence[Expr] | None, extreme: str) -> Sequence[Expr]:
            if options:
                name = self._namer.fresh(derived_name(level.variable.name, side))
                operands = print_applied(self._printable(options), bare=self._bare)
                self.preamble.append(f"{name} = {extreme} {operands}")
                return [variable(NewValue(name, is_symbol=True))]
            if getattr(new, side) == getattr(level.dim, side):
                return rewriting.applied(getattr(written, side))
            return rewriting.applied(self._printable(getattr(new, side)))

        lower = bound("lower", draft.loose_lower.get(level.variable), "affine.min")
        upper = bound("upper", draft.loose_upper.get(level.variable), "affine.max")
        return rebounded(written, lower, upper)
