"""Decides where the user's comments go when statements are moved, copied, or lose their loop."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from affine_lsp.editing import loops
from affine_lsp.editing.nests.registers import ops_with_text
from affine_lsp.editing.whitespace import comments_in, rest_of_line, with_comments
from affine_lsp.ir.op_table import Trait, has_trait
from affine_lsp.ir.ops import Block, LoopData, Op
from affine_lsp.polyhedral.generation.codegen import Code, Emit, EmitBranch, For, If, walk_code
from affine_lsp.polyhedral.model.extraction import ScopRegion
from affine_lsp.syntax.lines import line_end
from affine_lsp.syntax.spans import Span


def _block_span(block: Block) -> Span:
    """Returns the text between the block's braces."""
    op = block.parent
    assert op
    if block is op.body:
        return loops.body_span(op)
    region = op.scope.document.statement_of(op).regions[list(op.blocks()).index(block)]
    return Span(region.start + 1, region.end - 1)


class Segments:
    """Cuts a block's text into pieces: each op takes the comments and blank lines above it."""

    def __init__(self, block: Block) -> None:
        assert block.parent
        text, self.span = block.parent.scope.document.text, _block_span(block)
        start = self.span.start
        if rest_of_line(text, start).startswith("//"):
            start = line_end(text, start).start
        ops = [op for op in block.ops if not _is_closing(op)]
        ends = [start, *(with_comments(text, op.span).end for op in ops)]
        self.opening = Span(self.span.start, start)  # It may hold a comment beside the brace.
        self.of = dict(zip(ops, (Span(*pair) for pair in pairwise(ends))))
        self.closing = Span(ends[-1], self.span.end)


def _is_closing(op: Op) -> bool:
    """Tells whether it is a yield that is empty or updates `iter_args`, and so is no statement."""
    parent = op.parent
    is_carried = (
        parent is not None and isinstance(parent.data, LoopData) and bool(parent.data.inits)
    )
    return has_trait(op, Trait.YIELD) and (not op.uses or is_carried)


def _with_depth(code: Sequence[Code], depth: int) -> Iterator[tuple[int, Code]]:
    """Yields each item with the number of loops around it."""
    for item in code:
        yield depth, item
        if isinstance(item, EmitBranch):
            yield from (each for arm in item.arms for each in _with_depth(arm, depth))
        elif not isinstance(item, Emit):
            yield from _with_depth(item.body, depth + isinstance(item, For))


def node_of(item: For | EmitBranch) -> int:
    """Returns the number of the user's loop or branch that the item is written from."""
    return (
        item.place.branch.number if isinstance(item, EmitBranch) else item.place.band.counter.loop
    )


class Comments:
    """Decides where each comment is written: with the copy of its op that is in the most loops."""

    def __init__(self, region: ScopRegion, code: Sequence[Code], unchanged: Op | None) -> None:
        self._region, self._text = region, region.ops[0].scope.document.text
        self._segments: dict[Block, Segments] = {}
        self._positions = {item: position for position, item in enumerate(walk_code(code))}
        self._written: set[Op] = set()
        self._has_any = any(self._text.find("//", *self.segment(op)) >= 0 for op in region.roots)
        self._owners: dict[Op, Code | None] = {}
        for item in self._positions:
            if isinstance(item, Emit) and item.place.run.free:
                self._owners |= dict.fromkeys(ops_with_text(item.place, region), item)
        self.hoisted = set(self._owners)  # These ops leave their loop, and take their comments.
        self._owners |= dict.fromkeys(unchanged.walk() if unchanged else ())
        for _, item in sorted(_with_depth(code, 0), key=lambda pair: -pair[0]):
            self._claim(item)

    def _claim(self, item: Code) -> None:
        """Makes the item the owner of those of its ops that have none yet."""
        if isinstance(item, Emit):
            for op in ops_with_text(item.place, self._region):
                ops = [inner for inner in op.walk() if inner not in self.hoisted]
                if not any(inner in self._owners for inner in ops):
                    self._owners |= dict.fromkeys(ops, item)
        elif isinstance(item, For) and item.place.band.counter.counts_tiles:
            return
        elif isinstance(item, For | EmitBranch):
            self._owners.setdefault(self._region.ops[node_of(item)], item)

    def segments(self, block: Block) -> Segments:
        if block not in self._segments:
            self._segments[block] = Segments(block)
        return self._segments[block]

    def segment(self, op: Op) -> Span:
        """Returns the op with its comments. Those around the last root stay where they are."""
        roots = self._region.roots
        if op in roots:
            return op.span if op is roots[-1] else with_comments(self._text, op.span)
        return self.segments(op.block).of[op]

    def belong_to(self, op: Op, item: Code) -> bool:
        """Tells whether the item is the one copy of the op that has its comments."""
        return self._owners.get(op) is item

    def is_owned_below(self, op: Op, item: Code) -> bool:
        owner = self._owners.get(op)
        return owner is not None and self._positions[owner] > self._positions[item]

    def _dissolved_around(self, op: Op) -> list[Op]:
        """Returns the ops around `op` of which only the contents are left, innermost first."""
        numbers = self._region.numbers
        return [each for each in op.ancestors() if each in numbers and each not in self._owners]

    def _owned(self, item: Code) -> list[Op]:
        """Returns the ops whose comments the item writes. For a guard, its first item counts."""
        if isinstance(item, If):
            return self._owned(item.body[0]) if item.body else []
        if isinstance(item, Emit):
            ops = ops_with_text(item.place, self._region)
        else:
            ops = [self._region.ops[node_of(item)]]
        return [op for op in ops if self.belong_to(op, item)]

    def above(self, item: Code) -> list[str]:
        """Returns the comments that opened the dissolved ops in which this item comes first."""
        owned = self._owned(item) if self._has_any else []
        if not owned:
            return []
        lines = []
        for op in reversed(self._dissolved_around(owned[0])):
            if op not in self._written:
                self._written.add(op)
                header_end = self.segments(op.body).opening.end
                lines += comments_in(self._text, Span(self.segment(op).start, header_end))
        return lines

    def below(self, item: Code) -> list[str]:
        """Returns the comments that closed the dissolved ops in which this item comes last."""
        owned = self._owned(item) if self._has_any and not isinstance(item, If) else []
        if not owned:
            return []
        op, lines = owned[-1], []
        while (parent := op.parent) and parent in self._dissolved_around(op):
            segments = self.segments(op.block)
            if op is not next(reversed(segments.of)):
                break
            is_last_arm = op.block is list(parent.blocks())[-1]
            end = self.segment(parent).end if is_last_arm else segments.closing.end
            lines += comments_in(self._text, Span(segments.closing.start, end))
            op = parent
        return lines
