"""Keeps the user's names in rewritten code, unless one would clash with another value's."""

from collections.abc import Collection, Iterable, Sequence
from functools import cached_property

from affine_lsp.editing.names import Namer, TakenNames
from affine_lsp.editing.namesakes import namesakes_below
from affine_lsp.ir.dominance import value_named
from affine_lsp.ir.ops import Op
from affine_lsp.syntax.lexemes import find_values


class Naming:
    """Names the values of new text that takes the place of `replaced`, where the last one stands.

    `sources` are all the ops whose text goes into the new text.
    """

    def __init__(self, replaced: Sequence[Op], sources: Iterable[Op], namer: Namer) -> None:
        self._replaced = replaced
        self._anchor = replaced[-1]
        self._namer = namer
        self._freed = {value.name for op in replaced for value in op.results}
        self._text = self._anchor.scope.document.text
        self._mentioned = {name for op in sources for name in find_values(self._text, *op.span)}
        self._mentioned_in_block: dict[Op, set[str]] = {}
        self._is_outer: dict[str, bool] = {}

    def _is_defined_outside(self, name: str) -> bool:
        """Tells whether the name already means a value where the anchor stands."""
        if name not in self._is_outer:
            is_taken = bool(value_named(name, self._anchor) or namesakes_below(name, self._anchor))
            self._is_outer[name] = is_taken and name not in self._freed
        return self._is_outer[name]

    @cached_property
    def _mentioned_around(self) -> set[str]:
        """Lists the names in nearby text, which a new definition here could capture."""
        anchor, parent = self._anchor, self._anchor.parent
        # A block above may use the results of the replaced ops, and then gets their new names.
        users = (use.op for op in self._replaced for value in op.results for use in value.uses)
        starts = (user.top.start for user in users if user.start < self._replaced[0].start)
        names = set(find_values(self._text, min(starts, default=anchor.start), anchor.start))
        if anchor.offset and parent:
            names.update(find_values(self._text, anchor.end, parent.end))
        return names

    def _is_needed_around(self, name: str) -> bool:
        """Tells whether other text mentions the name, where it would see a new definition."""
        if name in self._mentioned_around:
            return True
        anchor = self._anchor
        units = () if anchor.offset else anchor.unit.body.mentioning(name)
        return any(unit.start > anchor.start for unit in units)

    def _mentioned_from(self, op: Op | None) -> Collection[str]:
        """Returns the user's names that a new name for one of the op's values must leave free.

        Those are the names in the rest of its block. So a name does not depend on how large a
        region is written at once, and a plan gives the same text as its steps one by one.
        """
        if op is None or op in self._replaced or op.parent is None:
            return self._mentioned
        if op not in self._mentioned_in_block:
            self._mentioned_in_block[op] = set(find_values(self._text, op.start, op.parent.end))
        return self._mentioned_in_block[op]

    def pick(
        self, wish: str, op: Op | None, visible: TakenNames, avoided: Collection[str], is_top: bool
    ) -> str:
        """Returns a name for a new definition that stems from `op`, and adds it to `visible`.

        `is_top` says that it stands in the anchor's own block, where other text sees it too.
        """

        def is_unavailable(name: str) -> bool:
            if name in avoided or name in self._namer.taken:
                return True
            if name != wish and name in self._mentioned_from(op):
                return True
            return self._is_defined_outside(name) or (is_top and self._is_needed_around(name))

        return visible.take(wish, is_unavailable)

    def pick_new(self, wish: str, op: Op | None, visible: TakenNames, is_top: bool) -> str:
        """Names a value that the user's text does not have, and so takes no name of that text."""
        return self.pick(wish, op, visible, self._mentioned_from(op), is_top)

    def pick_unique(self, wish: str) -> str:
        """Returns a name that the whole function does not have."""
        return self._namer.fresh(wish)
