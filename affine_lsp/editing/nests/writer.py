"""Writes a proven change in place of the ops that it was proven for."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from affine_lsp.editing.checking import require_annotations
from affine_lsp.editing.era import era_of
from affine_lsp.editing.names import Namer
from affine_lsp.editing.namesakes import defined_in
from affine_lsp.editing.nests.blocks import BlockWriter
from affine_lsp.editing.nests.buffers import Buffers
from affine_lsp.editing.nests.comments import Comments
from affine_lsp.editing.nests.environment import Environment, WriterContext
from affine_lsp.editing.nests.guards import with_annotated_branches
from affine_lsp.editing.nests.headers import Headers
from affine_lsp.editing.nests.naming import Naming
from affine_lsp.editing.rewriting import Rewriting
from affine_lsp.editing.whitespace import (
    comments_in,
    cut,
    cut_with_gap,
    deletion,
    indent_at,
    indent_unit_of,
    insertion_after,
    insertion_before,
    replacement,
    with_comments,
    without_leading_blanks,
)
from affine_lsp.ir.ops import LoopData, Op, Value
from affine_lsp.polyhedral.check import Proven
from affine_lsp.polyhedral.function.gathering import Gathering
from affine_lsp.polyhedral.generation.codegen import Code, Emit
from affine_lsp.polyhedral.model.extraction import ScopRegion
from affine_lsp.polyhedral.schedule import Run
from affine_lsp.syntax.spans import Span, Splice

_IN_PLACE = Gathering()


@dataclass
class _Lines:
    """Holds the new text.

    What is `above` and `below` goes outside the comments around the old nest.
    """

    above: list[str]
    nest: list[str]
    below: list[str]

    def __str__(self) -> str:
        return "\n".join([*self.above, *self.nest, *self.below])


def _arranged(code: Sequence[Code], rendered: Sequence[list[str]]) -> _Lines:
    """Sets hoisted and sunk ops apart, so that a loop's comments stay next to the loop."""
    lines = _Lines([], [], [])
    for item, own in zip(code, rendered):
        if isinstance(item, Emit) and item.place.run.free:
            (lines.below if lines.nest else lines.above).extend(without_leading_blanks(own))
        else:
            (lines.below if lines.below else lines.nest).extend(own)
    return lines


def _lost_comments(context: WriterContext, replaced: Sequence[Op], new_text: str) -> list[str]:
    """Returns the comments of the old text that the new one lacks."""
    spans = map(context.comments.segment, replaced)
    old = Counter(comment.rstrip() for span in spans for comment in comments_in(context.text, span))
    new = Counter(comment.rstrip() for comment in comments_in(new_text, Span(0, len(new_text))))
    return list((old - new).elements())


def _survivors(context: WriterContext) -> list[Op]:
    """Returns the ops that live on in the new text. A branch does so in any op that it held."""
    around = (parent for op in context.survivors for parent in op.ancestors())
    branches = [op for op in around if op in context.region.numbers]
    branches = [op for op in branches if not isinstance(op.data, LoopData)]
    return list(dict.fromkeys([*context.survivors, *branches, *context.buffers.survivors]))


def _renamed_uses(env: Environment, replaced: Sequence[Op]) -> Iterator[Splice]:
    """Makes the text around the replaced ops use the new names of their results."""
    region = env.context.region
    for number, place in env.context.proven.scoping.exported.items():
        op, copy = region.ops[number], env.copies.get(place)
        if op not in replaced or copy is None:
            continue
        values = op.results
        if isinstance(op.data, LoopData):
            # Each of a loop's `iter_args` is exported by a statement of its own.
            statements = [each.result for each in region.scop.loop(region.numbers[op]).carried]
            if number in statements:
                values = op.results[statements.index(number) :][:1]
        for value in values:
            if (spelling := copy.spell(value)) != value.spelling:
                uses = (u for u in value.uses if not any(r.contains(u.op) for r in replaced))
                yield from (Splice(*use.span, spelling) for use in uses)


def _displaced_lines(op: Op, env: Environment, edits: Sequence[Splice]) -> list[str]:
    """Returns the lines of an op that moves below the new text, and so comes to see its results."""
    text, rewriting = env.context.text, Rewriting()
    own = {value.name for value in op.results}  # These are not in scope in the op's regions.
    env.nested().define_all((v for v in defined_in(op) if v.name not in own), op, rewriting)
    rewriting.rewrite(op)
    rewriting.splices += edits
    return rewriting.lines_of(text, with_comments(text, op.span), indent_at(text, op.start))


def _edit_surroundings(
    env: Environment, replaced: Sequence[Op], displaced: Sequence[Op]
) -> tuple[list[Splice], list[str]]:
    """Returns the edits of the ops around the scop, and the lines of those that move below it."""
    text, buffers = env.context.text, env.context.buffers
    edits = [*_renamed_uses(env, replaced), *buffers.retypings]
    cuts = [deletion(text, op.span) for op in buffers.removed]
    lines: list[str] = []
    for op in displaced:
        if op not in buffers.removed:
            inside = [splice for splice in edits if op.start <= splice.start < op.end]
            edits = [splice for splice in edits if splice not in inside]
            lines += _displaced_lines(op, env, inside)
            cuts.append(cut(text, with_comments(text, op.span)))
    return cuts + edits, lines


def _preamble_place(headers: Headers, anchor: Op) -> Op:
    """Returns the op above which new bounds are computed. Older MLIR has no symbols in nests."""
    atoms = (atom for expr in headers.preamble_operands for atom in expr.variables())
    is_inside = any(isinstance(atom, Value) and anchor.top.defines(atom) for atom in atoms)
    return anchor if is_inside else anchor.top


def _in_place_of_last(ops: Sequence[Op], lines: _Lines) -> list[Splice]:
    """Puts the new text where the last op is, and cuts the others out."""
    text, span = ops[-1].scope.document.text, ops[-1].span
    splices = [cut_with_gap(text, with_comments(text, op.span)) for op in ops[:-1]]
    if lines.above:
        splices.append(insertion_before(text, span, lines.above))
    if lines.below:
        splices.append(insertion_after(text, span, lines.below))
    return [*splices, replacement(text, span, lines.nest) if lines.nest else deletion(text, span)]


def _in_place_of_first(ops: Sequence[Op], lines: _Lines) -> list[Splice]:
    """Puts the new text where the first op is, together with the comments around the last."""
    text, last = ops[0].scope.document.text, ops[-1]
    first_span, *later_spans = (with_comments(text, op.span) for op in ops)
    leading = comments_in(text, Span(later_spans[-1].start, last.start))
    trailing = text[last.end : later_spans[-1].end]
    new = [*lines.above, *leading, *lines.nest[:-1], lines.nest[-1] + trailing, *lines.below]
    return [replacement(text, first_span, new), *(cut(text, span) for span in later_spans)]


def write(region: ScopRegion, proven: Proven, gathering: Gathering = _IN_PLACE) -> list[Splice]:
    """Returns the edit that turns the region's roots into the proven code.

    The code takes the place of the last root, unless `gathering` says otherwise. A first root that
    the schedule runs unchanged stays where it is. Raises `EditRefused` if an annotation is lost.
    """
    assert proven.scop == region.scop
    replaced, code, unchanged = region.roots, proven.code, None
    if proven.change.schedule[:1] == (Run(region.scop.roots[:1]),):
        unchanged = region.roots[0]
        replaced, code, gathering = replaced[1:], code[1:], _IN_PLACE
    code = with_annotated_branches(region, code)
    anchor, namer = replaced[-1], Namer(replaced[-1].scope)
    context = WriterContext(
        region,
        proven,
        Naming(replaced, [*region.roots, *gathering.displaced], namer),
        Comments(region, code, unchanged),
        Buffers(region, proven, namer),
        indent_unit_of(anchor),
        era_of(anchor).bare_maps,
    )
    env = Environment(context, {atom: name.expr for atom, name in region.names.items()})
    blocks = BlockWriter()
    lines = _arranged(code, blocks.write(code, env))
    lines.nest[:0] = _lost_comments(context, replaced, str(lines))
    splices, displaced = _edit_surroundings(env, replaced, gathering.displaced)
    for buffer in context.buffers.allocated_in(None):
        lines.above += buffer.alloc
        lines.below += buffer.dealloc
    lines.below += displaced
    if preamble := blocks.headers.preamble:
        if (place := _preamble_place(blocks.headers, anchor)) is anchor:
            lines.above[:0] = preamble
        else:
            splices.append(insertion_before(context.text, place.span, preamble))
    require_annotations(_survivors(context), str(lines))
    put = _in_place_of_first if gathering.is_at_first else _in_place_of_last
    return splices + put(replaced, lines)
