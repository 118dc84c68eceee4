"""Finds which definitions reach which uses."""

from collections.abc import Iterator

from affine_lsp.ir.memo import memoized
from affine_lsp.ir.op_table import is_isolated
from affine_lsp.ir.ops import Block, Op, Region, Value
from affine_lsp.ir.scope import LazyBlock, PartsBlock


def block_labelled(region: Region, label: str) -> Block | None:
    return _labels(region.op)[region].get(label) if region.op else None


@memoized
def _labels(op: Op) -> dict[Region, dict[str, Block]]:
    for block in op.blocks():
        if isinstance(block, LazyBlock) and block.unit:
            block.scope.lowered(block.unit)
    return {r: {block.label: block for block in reversed(r.blocks)} for r in op.regions}


def successors(block: Block) -> Iterator[Block]:
    last = block.terminator
    for successor in last.successors if last else ():
        if target := block_labelled(block.region, successor.label):
            yield target


@memoized
def _dominators(op: Op) -> dict[Block, int]:
    """Gives each reachable block a bit for each block of its region that dominates it."""
    dominators: dict[Block, int] = {}
    for region in op.regions:
        bits = {block: 1 << position for position, block in enumerate(region.blocks)}
        edges = {block: list(successors(block)) for block in region.blocks}
        dominators[region.blocks[0]] = 1
        pending = [region.blocks[0]]
        while pending:
            block = pending.pop()
            for target in edges[block]:
                common = (dominators.get(target, -1) & dominators[block]) | bits[target]
                if dominators.get(target) != common:
                    dominators[target] = common
                    pending.append(target)
    return dominators


def block_dominates(first: Block, second: Block) -> bool:
    """Takes two blocks of one region. A block that cannot be reached is dominated by all."""
    owner = first.region.op
    if first is second or owner is None:
        return True
    return bool(_dominators(owner).get(second, -1) >> first.region.blocks.index(first) & 1)


def is_reachable(block: Block) -> bool:
    owner = block.region.op
    return owner is None or block in _dominators(owner)


def ancestor_in_region(op: Op, region: Region) -> Op | None:
    current: Op | None = op
    while current and current.block.region is not region:
        current = current.parent
    return current


def is_available(value: Value, at: Op) -> bool:
    """Tells whether `at` could have `value` as an operand."""
    home = value.home
    user = ancestor_in_region(at, home.region) if home else None
    if home is None or user is None:
        return False
    if user.block is not home:
        return block_dominates(home, user.block)
    return value.block is not None or value.span.start < user.start


def value_named(name: str, at: Op) -> Value | None:
    """Returns the value that has this name where `at` starts.

    MLIR's parser takes such a name to be in use.
    """
    op = at
    while op.is_nested and (parent := op.parent):
        for block in op.block.region.blocks:
            if isinstance(block, PartsBlock):
                units = block.parts.definitions.get(name, ())
                results = [value for unit in units for value in op.scope.results_of(unit)]
            else:
                results = [value for inner in block.ops for value in inner.results]
            for value in (*block.arguments, *results):
                if value.name == name and value.span.start < op.start:
                    return value
        if is_isolated(parent.name):
            return None
        op = parent
    values = at.scope.lookup(name)
    return values[0] if values and values[0].span.start < op.start else None
