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
    """Collects the ops that an edit removes or frees. Those that had no use before stay."""

    def __init__(
        self, needed: Collection[Value] = (), within: Collection[Op] | None = None
    ) -> None:
        self.removed: set[Op] = set()
        self._needed = needed  # Text that the edit adds uses these.
        self._within = within  # If it is given, only these ops may go.
        self._released: set[Use] = set()
        # For each value, the uses that are not yet looked at, and the last one that was left.
        self._unchecked: dict[Value, Iterator[Use]] = {}
        self._known_use: dict[Value, Use] = {}

    def remove(self, ops: Iterable[Op]) -> None:
        """Removes the ops, and all that only they used."""
        self._settle(list(ops))

    def release(self, uses: Iterable[Use]) -> None:
        """Notes that the edit rewrites these operands away, and removes what only they used."""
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
        """Tells whether a use is left. Each is looked at once, as a constant may have thousands."""
        if value in self._needed:
            return True
        if value not in self._unchecked:
            self._unchecked[value] = _lazy_uses(value)
        use = self._known_use.get(value) or next(self._unchecked[value], None)
        while use and (use.op in self.removed or use in self._released):
            use = next(self._unchecked[value], None)
        if use:
            self._known_use[value] = use
        return use is not None

    def _may_go(self, op: Op) -> bool:
        within = self._within
        if op in self.removed or (within is not None and op not in within):
            return False
        if any(map(self._is_used, op.results)) or has_problems(op):
            return False
        return not any(map(may_not_return, op.walk()))

    def _orphan(self, value: Value) -> Op | None:
        """Returns the value's op if that has no effect and no use left."""
        op = value.op
        return op if op and _only_computes(op) and self._may_go(op) else None

    def _is_emptied(self, op: Op) -> bool:
        """Tells whether the op is a loop or a branch of which only the yields are left."""
        if not is_transparent(op):
            return False
        inner = (inner for block in op.blocks() for inner in reversed(block.ops))
        return all(o in self.removed or o.name in YIELDS for o in inner) and self._may_go(op)

    def _emptied_else(self, block: Block) -> Span | None:
        """Returns the text from the end of the first arm to the end of an emptied second."""
        op = block.parent
        if op is None or not has_trait(op, Trait.OPTIONAL_ELSE) or op.is_generic:
            return None
        if block is op.body or not all(inner in self.removed for inner in reversed(block.ops)):
            return None
        first, second = op.scope.document.statement_of(op).regions
        span = Span(first.end, second.end)
        return None if comments_in(op.scope.document.text, span) else span

    def deletions(self) -> list[Splice]:
        """Returns the splices that remove the ops and keep their comments."""
        outermost = [op for op in self.removed if op.parent not in self.removed]
        branches = {block: self._emptied_else(block) for block in {op.block for op in outermost}}
        return [Splice(*span, "") for span in branches.values() if span] + [
            deletion(op.scope.document.text, op.span) for op in outermost if not branches[op.block]
        ]


def _lazy_uses(value: Value) -> Iterator[Use]:
    """Yields the value's uses, and reads no more units than the caller asks for."""
    if value.local_uses is not None:
        return iter(value.local_uses)
    scope = value.scope
    units = (unit for unit in scope.units_mentioning(value.name) if not unit.inner)
    return (use for unit in units for use in scope.lowered(unit).outer_uses if use.value is value)
