"""Keeps the user's names in rewritten code, unless MLIR would see one defined twice."""

from collections.abc import Collection, Iterable
from functools import cached_property

from affine_lsp.editing.names import Namer, unused_name
from affine_lsp.ir.dominance import value_named
from affine_lsp.ir.ops import Op
from affine_lsp.syntax.lexemes import find_values


def _names_in_graphs_around(op: Op) -> set[str]:
    """Those defined in the regions of several blocks between the op and its function."""
    regions = (each.block.region for each in (op, *op.ancestors()) if each.is_nested)
    blocks = [block for region in regions if region.blocks[1:] for block in region.blocks]
    results = (value for block in blocks for inner in block.ops for value in inner.results)
    return {value.name for value in (*results, *(v for b in blocks for v in b.arguments))}


class Naming:
    """For new text that takes the place of `replaced`, where the last of them stands."""

    def __init__(self, replaced: Collection[Op], sources: Iterable[Op], namer: Namer) -> None:
        self._anchor = max(replaced, key=lambda op: op.start)
        self._namer = namer
        self._freed = {value.name for op in replaced for value in op.results}
        text = self._anchor.scope.document.text
        self._mentioned = {name for op in sources for name in find_values(text, *op.span)}
        self._in_other_blocks = _names_in_graphs_around(self._anchor)
        self._is_outer: dict[str, bool] = {}

    def is_defined_outside(self, name: str) -> bool:
        """Whether the text before the anchor has taken the name."""
        if name not in self._is_outer:
            scope = self._anchor.scope
            # A block may use a value that is defined further down.
            is_ahead = name in self._in_other_blocks or bool(scope.labels and scope.lookup(name))
            is_taken = is_ahead or value_named(name, self._anchor) is not None
            self._is_outer[name] = is_taken and name not in self._freed
        return self._is_outer[name]

    @cached_property
    def _mentioned_below(self) -> set[str]:
        anchor, parent = self._anchor, self._anchor.parent
        text = anchor.scope.document.text
        return set(find_values(text, anchor.end, parent.end if parent else len(text)))

    def _is_needed_below(self, name: str) -> bool:
        anchor = self._anchor
        if anchor.offset:
            return name in self._mentioned_below
        return any(unit.start > anchor.start for unit in anchor.unit.body.mentioning(name))

    def pick(self, wish: str, visible: set[str], avoided: Collection[str], is_top: bool) -> str:
        """A name for a new definition, which joins `visible`.

        `is_top` says that it stands in the anchor's own block, where later text sees it too.
        """

        def is_taken(name: str) -> bool:
            if name in visible or name in avoided or name in self._namer.given:
                return True
            return self.is_defined_outside(name) or (is_top and self._is_needed_below(name))

        name = wish
        if is_taken(wish):
            name = unused_name(wish, lambda name: is_taken(name) or name in self._mentioned)
        visible.add(name)
        return name

    def pick_new(self, wish: str, visible: set[str], is_top: bool) -> str:
        """For a value that the user's text does not have, and that must not take a name of it."""
        return self.pick(wish, visible, self._mentioned, is_top)

    def pick_unique(self, wish: str) -> str:
        """A name that the whole function does not have."""
        return self._namer.fresh(wish)
