"""Where the user's comments go when statements are moved, copied, or lose their loop."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from affine_lsp.editing import loops
from affine_lsp.editing.whitespace import comments_in, rest_of_line, with_comments
from affine_lsp.ir.op_table import Trait, has_trait
from affine_lsp.ir.ops import Block, Loop, Op
from affine_lsp.polyhedral.extraction import Region
from affine_lsp.polyhedral.generation.codegen import Code, Emit, For, If, Switch, walk_code
from affine_lsp.syntax.lines import line_end
from affine_lsp.syntax.spans import Span


def block_span(block: Block) -> Span:
    """Between its braces."""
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
        text, self.span = block.parent.scope.document.text, block_span(block)
        start = self.span.start
        if rest_of_line(text, start).startswith("//"):
            start = line_end(text, start).start
        ops = [op for op in block.ops if not _is_closing(op)]
        ends = [start, *(with_comments(text, op.span).end for op in ops)]
        self.opening = Span(self.span.start, start)  # a comment beside the opening brace
        self.of = dict(zip(ops, (Span(*pair) for pair in pairwise(ends))))
        self.closing = Span(ends[-1], self.span.end)


def _is_closing(op: Op) -> bool:
    """A yield that is no statement of the scop: it is empty, or it updates `iter_args`."""
    parent = op.parent
    is_carried = parent is not None and isinstance(parent.data, Loop) and bool(parent.data.inits)
    return has_trait(op, Trait.YIELD) and (not op.uses or is_carried)


def _with_depth(code: Sequence[Code], depth: int) -> Iterator[tuple[int, Code]]:
    for item in code:
        yield depth, item
        if isinstance(item, Switch):
            yield from (each for arm in item.arms for each in _with_depth(arm, depth))
        elif not isinstance(item, Emit):
            yield from _with_depth(item.body, depth + isinstance(item, For))


def node_of(item: For | Switch) -> int:
    return item.place.branch.number if isinstance(item, Switch) else item.place.band.counter.loop


def ops_of(item: Emit, region: Region) -> list[Op]:
    """Those whose text it holds; the statements of `iter_args` have none."""
    return [region.ops[n] for n in item.place.run.nodes if region.numbers[region.ops[n]] == n]


class Comments:
    """Each comment is written once: with the copy of its op that stands in the most loops."""

    def __init__(self, region: Region, code: Sequence[Code], stays: Op | None) -> None:
        self._region, self._text = region, region.ops[0].scope.document.text
        self._segments: dict[Block, Segments] = {}
        self._owners: dict[Op, Code | None] = dict.fromkeys(stays.walk()) if stays else {}
        for _, item in sorted(_with_depth(code, 0), key=lambda pair: -pair[0]):
            if isinstance(item, Emit):
                for op in ops_of(item, self._region):
                    if not any(inner in self._owners for inner in op.walk()):
                        self._owners |= dict.fromkeys(op.walk(), item)
            elif isinstance(item, Switch) or (
                isinstance(item, For) and not item.place.band.counter.counts_tiles
            ):
                self._owners.setdefault(region.ops[node_of(item)], item)
        self._positions = {item: position for position, item in enumerate(walk_code(code))}
        self._written: set[Op] = set()
        self._has_any = any(self._text.find("//", *self.segment(op)) >= 0 for op in region.roots)

    def segments(self, block: Block) -> Segments:
        if block not in self._segments:
            self._segments[block] = Segments(block)
        return self._segments[block]

    def segment(self, op: Op) -> Span:
        """The op with its comments. Those around the last root stay where they are."""
        roots = self._region.roots
        if op in roots:
            return op.span if op is roots[-1] else with_comments(self._text, op.span)
        return self.segments(op.block).of[op]

    def belong_to(self, op: Op, item: Code) -> bool:
        return self._owners.get(op) is item

    def is_owned_below(self, op: Op, item: Code) -> bool:
        owner = self._owners.get(op)
        return owner is not None and self._positions[owner] > self._positions[item]

    def _dissolved_around(self, op: Op) -> list[Op]:
        """The ops around `op` of which nothing is left but their contents, innermost first."""
        numbers = self._region.numbers
        return [each for each in op.ancestors() if each in numbers and each not in self._owners]

    def _owned(self, item: Code) -> list[Op]:
        """The ops whose comments the item writes, or else the items directly in it."""
        if isinstance(item, Emit):
            return [op for op in ops_of(item, self._region) if self.belong_to(op, item)]
        if not isinstance(item, If) and self.belong_to(op := self._region.ops[node_of(item)], item):
            return [op]
        return (
            [op for inner in item.body[:1] for op in self._owned(inner)]
            if isinstance(item, If)
            else []
        )

    def above(self, item: Code) -> list[str]:
        """Those from above dissolved ops and from their headers, if this is first in them."""
        lines, firsts = [], self._owned(item)[:1] if self._has_any else ()
        for op in reversed([each for own in firsts for each in self._dissolved_around(own)]):
            if op not in self._written:
                self._written.add(op)
                start = self.segments(op.body).opening.end
                lines += comments_in(self._text, Span(self.segment(op).start, start))
        return lines

    def below(self, item: Code) -> list[str]:
        """Those that closed dissolved ops, if this is the last in them."""
        lines: list[str] = []
        owned = [] if isinstance(item, If) or not self._has_any else self._owned(item)
        for op in owned[-1:]:
            while (parent := op.parent) and parent in self._dissolved_around(op):
                segments = self.segments(op.block)
                if op is not next(reversed(segments.of)):
                    break
                is_last_arm = op.block is list(parent.blocks())[-1]
                end = self.segment(parent).end if is_last_arm else segments.closing.end
                lines += comments_in(self._text, Span(segments.closing.start, end))
                op = parent
        return lines
