"""Finds the ops that an edit leaves without a purpose."""

from collections.abc import Collection, Iterable, Iterator

from affine_lsp.editing.whitespace import comments_in, deletion
from affine_lsp.ir.memory.domains import is_transparent
from affine_lsp.ir.memory.termination import may_not_return
from affine_lsp.ir.op_table import YIELDS, Effect, Trait, effect_of, has_trait, is_pure
from affine_lsp.ir.ops import Block, Op, Use, Value
from affine_lsp.ir.verifier.problems import has_problems
from affine_lsp.syntax.spans import Span, Splice


def _only_computes(op: Op) -> bool:
    if op.regions:
        inner = (inner for block in op.blocks() for inner in block.ops)
        return is_transparent(op) and all(o.name in YIELDS or _only_computes(o) for o in inner)
    return is_pure(op) or effect_of(op) is Effect.LOAD


class Cleanup:
    """Ops that had no use before the edit are none of its business, and stay."""

    def __init__(
        self, needed: Collection[Value] = (), within: Collection[Op] | None = None
    ) -> None:
        self.removed: set[Op] = set()
        self._needed = needed  # by text that the edit adds
        self._within = within  # the ops that may go, if not all may
        self._released: set[Use] = set()
        self._unchecked: dict[Value, Iterator[Use]] = {}
        self._holder: dict[Value, Use] = {}

    def remove(self, ops: Iterable[Op]) -> None:
        self._settle(list(ops))

    def release(self, uses: Iterable[Use]) -> None:
        """The edit rewrites these operands away."""
        uses = list(uses)
        self._released.update(uses)
        self._settle([op for use in uses if (op := self._orphan(use.value))])

    def _settle(self, pending: list[Op]) -> None:
        while pending:
            op = pending.pop()
            if op in self.removed:
                continue
            inside = op.walk()
            self.removed.update(inside)
            values = {use.value for inner in inside for use in inner.uses}
            pending += filter(None, map(self._orphan, values))
            if (parent := op.parent) and self._is_emptied(parent):
                pending.append(parent)

    def _is_used(self, value: Value) -> bool:
        """Each use is looked at once: a constant may have thousands."""
        if value in self._needed:
            return True
        if value not in self._unchecked:
            self._unchecked[value] = _lazy_uses(value)
        holder = self._holder.get(value) or next(self._unchecked[value], None)
        while holder and (holder.op in self.removed or holder in self._released):
            holder = next(self._unchecked[value], None)
        if holder:
            self._holder[value] = holder
        return holder is not None

    def _may_go(self, op: Op) -> bool:
        within = self._within
        if op in self.removed or (within is not None and op not in within):
            return False
        if any(map(self._is_used, op.results)) or has_problems(op):
            return False
        return not any(map(may_not_return, op.walk()))

    def _orphan(self, value: Value) -> Op | None:
        op = value.op
        return op if op and _only_computes(op) and self._may_go(op) else None

    def _is_emptied(self, op: Op) -> bool:
        if not is_transparent(op):
            return False
        inner = (inner for block in op.blocks() for inner in reversed(block.ops))
        return all(o in self.removed or o.name in YIELDS for o in inner) and self._may_go(op)

    def _emptied_else(self, block: Block) -> Span | None:
        """From the end of the first branch to the end of the second."""
        op = block.parent
        if op is None or not has_trait(op, Trait.OPTIONAL_ELSE) or op.is_generic:
            return None
        if block is op.body or not all(inner in self.removed for inner in reversed(block.ops)):
            return None
        first, second = op.scope.document.statement_of(op).regions
        span = Span(first.end, second.end)
        return None if comments_in(op.scope.document.text, span) else span

    def deletions(self) -> list[Splice]:
        outermost = [op for op in self.removed if op.parent not in self.removed]
        branches = {block: self._emptied_else(block) for block in {op.block for op in outermost}}
        return [Splice(*span, "") for span in branches.values() if span] + [
            deletion(op.scope.document.text, op.span) for op in outermost if not branches[op.block]
        ]


def _lazy_uses(value: Value) -> Iterator[Use]:
    if value.local_uses is not None:
        return iter(value.local_uses)
    scope = value.scope
    units = (unit for unit in scope.units_mentioning(value.name) if not unit.inner)
    return (use for unit in units for use in scope.lowered(unit).outer_uses if use.value is value)
