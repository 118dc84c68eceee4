"""Renames the values of moved code that would clash where it lands."""

from collections.abc import Iterable

from affine_lsp.editing.names import Namer, unused_name
from affine_lsp.editing.rewriting import defined_in
from affine_lsp.ir.affine import Atom
from affine_lsp.ir.dominance import value_named
from affine_lsp.ir.ops import Op, Value
from affine_lsp.syntax.lexemes import find_values
from affine_lsp.transforms.fusion.schedules import Schedule


def _names_in_graphs_around(op: Op) -> set[str]:
    """Those defined in the regions of several blocks between the op and its function."""
    regions = (each.block.region for each in (op, *op.ancestors()) if each.offset)
    blocks = [block for region in regions if region.blocks[1:] for block in region.blocks]
    results = (value for block in blocks for inner in block.ops for value in inner.results)
    return {value.name for value in (*results, *(v for b in blocks for v in b.arguments))}


class NamesInUse:
    """Those that `anchor` can see, and those inside `nests`."""

    def __init__(self, anchor: Op, nests: Iterable[Op], namer: Namer) -> None:
        text = anchor.scope.document.text
        self._anchor = anchor
        self._namer = namer
        self._in_other_blocks = _names_in_graphs_around(anchor)
        self._names = {name for nest in nests for name in find_values(text, *nest.span)}

    def is_visible(self, name: str) -> bool:
        scope = self._anchor.scope
        if name in self._in_other_blocks or (scope.labels and scope.lookup(name)):
            return True  # a block may use a value that is defined further down
        return value_named(name, self._anchor) is not None

    def __contains__(self, name: object) -> bool:
        return name in self._names or name in self._namer.given or self.is_visible(str(name))

    def fresh(self, wish: str) -> str:
        name = unused_name(wish, self)
        self._namer.given.add(name)
        return name

    def renamed(self, values: list[Value]) -> dict[Atom, str]:
        """Values that shared a name still do."""
        new = {name: self.fresh(name) for name in dict.fromkeys(value.name for value in values)}
        return {value: new[value.name] for value in values}


def producer_names(schedule: Schedule, names: NamesInUse, is_enclosed: bool) -> dict[Atom, str]:
    """`is_enclosed` says that a guard keeps the whole producer in a region of its own."""
    pair = schedule.pair
    band = {level.loop for level in pair.producer_band}
    hosts = (level.loop for level in (*schedule.places, *schedule.draft.levels))
    in_headers = {value.name for loop in hosts for value in loop.body.arguments}
    below = {value.name for value in defined_in(schedule.host)}
    staying = next((level.loop for level in schedule.inner_levels), None)
    carried = pair.producer.body.arguments[1:] if pair.producer.result_types else []

    def clashes(value: Value) -> bool:
        if value.name in in_headers or names.is_visible(value.name):
            return True
        if value in carried:
            return value.name in below or any(value.name == v.name for v in pair.consumer.results)
        owner = value.home.parent if value.home else None
        is_unwrapped = owner in band and not (staying and staying.contains(owner))
        return is_unwrapped and not is_enclosed and value.name in below

    return names.renamed(list(filter(clashes, defined_in(pair.producer))))


def displaced_names(op: Op, schedule: Schedule, namer: Namer) -> dict[Atom, str]:
    """For an op that moves below the fused nest."""
    producer, consumer = schedule.pair.producer, schedule.pair.consumer
    names = NamesInUse(consumer, [op], namer)
    results = {value.name for value in (*producer.results, *consumer.results)}
    inner = defined_in(op)
    return names.renamed([v for v in inner if v.name in results or names.is_visible(v.name)])
