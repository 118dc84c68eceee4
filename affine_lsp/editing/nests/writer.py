"""Writes a proven change in place of the ops that it was proven for."""

from collections import Counter
from collections.abc import Iterator, Sequence

from affine_lsp.editing.era import era_of
from affine_lsp.editing.names import Namer
from affine_lsp.editing.nests.blocks import BlockWriter
from affine_lsp.editing.nests.buffers import Buffers
from affine_lsp.editing.nests.comments import Comments
from affine_lsp.editing.nests.environment import Environment, Job, rename
from affine_lsp.editing.nests.headers import Headers
from affine_lsp.editing.nests.naming import Naming
from affine_lsp.editing.rewriting import Rewriting, defined_in
from affine_lsp.editing.whitespace import (
    comments_in,
    cut,
    cut_with_gap,
    deletion,
    indent_at,
    indent_step,
    insertion_after,
    insertion_before,
    replacement,
    with_comments,
)
from affine_lsp.ir.ops import Op, Value
from affine_lsp.polyhedral.check import Proven
from affine_lsp.polyhedral.extraction import Region
from affine_lsp.polyhedral.gathering import Gathering
from affine_lsp.polyhedral.schedule import Run
from affine_lsp.syntax.spans import Span, Splice

_IN_PLACE = Gathering()


def _with_lost_comments(lines: list[str], spans: Sequence[Span], text: str) -> list[str]:
    """The comments of what is no longer written anywhere go on top."""
    new = "\n".join(lines)
    old = Counter(comment.rstrip() for span in spans for comment in comments_in(text, span))
    lost = old - Counter(comment.rstrip() for comment in comments_in(new, Span(0, len(new))))
    return [*lost.elements(), *lines]


def _renamed_uses(env: Environment, replaced: Sequence[Op]) -> Iterator[Splice]:
    """Of the results that now have other names."""
    region = env.job.region
    for number, place in env.job.proven.scoping.exported.items():
        op, copy = region.ops[number], env.copies.get(place)
        carried = [each.result for each in region.scop.loop(region.numbers[op]).carried]
        values = op.results[carried.index(number) :][:1] if number in carried else op.results
        for value in values if op in replaced and copy else ():
            if copy and (spelling := copy.spell(value)) != value.spelling:
                yield from (Splice(*use.span, spelling) for use in value.uses)


def _displaced_lines(op: Op, env: Environment, edits: Sequence[Splice]) -> list[str]:
    """For an op that moves below the new text, and so comes to see its results."""
    text, rewriting, inner = env.job.text, Rewriting(), env.nested(())
    own, picked = {value.name for value in op.results}, dict[str, str]()
    for value in defined_in(op):
        if value.name not in picked:
            is_free = value.name in own  # Its results are defined only after its regions.
            picked[value.name] = value.name if is_free else inner.define(value.name, op)
        rename(rewriting, value, picked[value.name])
    rewriting.rewrite(op)
    rewriting.splices += edits
    return rewriting.lines_of(text, with_comments(text, op.span), indent_at(text, op.start))


def _preamble_place(headers: Headers, anchor: Op) -> Op:
    """The op above which loose bounds are computed: older MLIR has symbols only outside nests."""
    atoms = (atom for expr in headers.preamble_operands for atom in expr.variables())
    is_inside = any(isinstance(atom, Value) and anchor.top.defines(atom) for atom in atoms)
    return anchor if is_inside else anchor.top


def write(region: Region, proven: Proven, gathering: Gathering = _IN_PLACE) -> list[Splice]:
    """`gathering` says how two roots come together, unless the first stays where it is."""
    assert proven.scop == region.scop
    roots, code = region.roots, proven.code
    anchor, text = roots[-1], roots[-1].scope.document.text
    stays = roots[0] if proven.change.schedule[0] == Run(region.scop.roots[:1]) else None
    if stays:
        code, gathering = code[1:], _IN_PLACE
    replaced, namer = [op for op in roots if op is not stays], Namer(anchor.scope)
    buffers = Buffers(region, proven, namer)
    job = Job(
        region,
        proven,
        Naming(replaced, [*roots, *gathering.displaced], namer),
        Comments(region, code, stays),
        buffers,
        indent_step(anchor),
        era_of(anchor).bare_maps,
    )
    env = Environment(job, {atom: name.expr for atom, name in region.names.items()})
    blocks = BlockWriter()
    lines = blocks.block(code, env)(set())
    lines = _with_lost_comments(lines, [job.comments.segment(op) for op in replaced], text)
    above = [line for new in buffers.allocated_in(None) for line in new.alloc]
    below = [line for new in buffers.allocated_in(None) for line in new.dealloc]
    renamed, splices = list(_renamed_uses(env, replaced)), []
    for op in gathering.displaced:
        if buffers.edits.get(op) != []:  # or else it goes
            own = [splice for splice in renamed if op.start <= splice.start < op.end]
            renamed = [splice for splice in renamed if splice not in own]
            below += _displaced_lines(op, env, [*own, *buffers.edits.pop(op, [])])
            splices.append(cut(text, with_comments(text, op.span)))
    splices += [*renamed, *buffers.splices()]
    if preamble := blocks.headers.preamble:
        if (place := _preamble_place(blocks.headers, anchor)) is anchor:
            above = preamble + above
        else:
            splices.append(insertion_before(text, place.span, preamble))
    if gathering.is_at_first:
        return splices + _moved_up(roots[0], anchor, above, lines, below)
    splices += [cut_with_gap(text, with_comments(text, op.span)) for op in replaced[:-1]]
    splices += [insertion_before(text, anchor.span, above)] if above else []
    splices += [insertion_after(text, anchor.span, below)] if below else []
    return [
        *splices,
        replacement(text, anchor.span, lines) if lines else deletion(text, anchor.span),
    ]


def _moved_up(
    first: Op, second: Op, above: list[str], lines: list[str], below: list[str]
) -> list[Splice]:
    """The new text goes where `first` is, and takes along the comments around `second`."""
    text = first.scope.document.text
    span = with_comments(text, second.span)
    leading = comments_in(text, Span(span.start, second.start))
    lines = [*above, *leading, *lines[:-1], lines[-1] + text[second.end : span.end], *below]
    return [replacement(text, with_comments(text, first.span), lines), cut(text, span)]
