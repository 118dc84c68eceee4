"""Writes a proven change in place of the ops that it was proven for."""

from collections import Counter
from collections.abc import Iterator, Sequence

from affine_lsp.editing.checking import require_annotations
from affine_lsp.editing.era import era_of
from affine_lsp.editing.names import Namer
from affine_lsp.editing.namesakes import defined_in
from affine_lsp.editing.nests.blocks import BlockWriter
from affine_lsp.editing.nests.buffers import Buffers
from affine_lsp.editing.nests.comments import Comments
from affine_lsp.editing.nests.environment import Environment, Job, rename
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
    indent_step,
    insertion_after,
    insertion_before,
    replacement,
    with_comments,
)
from affine_lsp.ir.ops import Loop, Op, Value
from affine_lsp.polyhedral.analysis.gathering import Gathering
from affine_lsp.polyhedral.check import Proven
from affine_lsp.polyhedral.extraction import Region
from affine_lsp.polyhedral.generation.codegen import Code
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


def _environment(
    region: Region, proven: Proven, code: Sequence[Code], stays: Op | None, displaced: Sequence[Op]
) -> Environment:
    roots, namer = region.roots, Namer(region.roots[-1].scope)
    job = Job(
        region,
        proven,
        Naming([op for op in roots if op is not stays], [*roots, *displaced], namer),
        Comments(region, code, stays),
        Buffers(region, proven, namer),
        indent_step(roots[-1]),
        era_of(roots[-1]).bare_maps,
    )
    return Environment(job, {atom: name.expr for atom, name in region.names.items()})


def _outside_edits(
    env: Environment, replaced: Sequence[Op], displaced: Sequence[Op]
) -> tuple[list[Splice], list[str]]:
    """The edits of the ops around the scop, and the lines of those that move below it."""
    text, buffers = env.job.text, env.job.buffers
    renamed, cuts, lines = list(_renamed_uses(env, replaced)), [], []
    for op in displaced:
        if buffers.edits.get(op) != []:  # or else it goes
            own = [splice for splice in renamed if op.start <= splice.start < op.end]
            renamed = [splice for splice in renamed if splice not in own]
            lines += _displaced_lines(op, env, [*own, *buffers.edits.pop(op, [])])
            cuts.append(cut(text, with_comments(text, op.span)))
    return [*cuts, *renamed, *buffers.splices()], lines


def _survivors(job: Job) -> list[Op]:
    """Returns the ops that live on in the new text. A branch does so in any op that it held."""
    ancestors = (parent for op in job.survivors for parent in op.ancestors())
    branches = [
        op for op in ancestors if op in job.region.numbers and not isinstance(op.data, Loop)
    ]
    return list(dict.fromkeys([*job.survivors, *branches, *job.buffers.survivors]))


def write(region: Region, proven: Proven, gathering: Gathering = _IN_PLACE) -> list[Splice]:
    """`gathering` says how two roots come together, unless the first stays where it is."""
    assert proven.scop == region.scop
    stays = proven.change.schedule[0] == Run(region.scop.roots[:1])
    gathering, replaced = _IN_PLACE if stays else gathering, region.roots[stays:]
    code = with_annotated_branches(region, proven.code[stays:])
    env = _environment(
        region, proven, code, region.roots[0] if stays else None, gathering.displaced
    )
    job, blocks = env.job, BlockWriter()
    lines = blocks.block(code, env)(set())
    lines = _with_lost_comments(lines, list(map(job.comments.segment, replaced)), job.text)
    splices, displaced = _outside_edits(env, replaced, gathering.displaced)
    above = [line for new in job.buffers.allocated_in(None) for line in new.alloc]
    below = [line for new in job.buffers.allocated_in(None) for line in new.dealloc] + displaced
    if preamble := blocks.headers.preamble:
        if (place := _preamble_place(blocks.headers, replaced[-1])) is replaced[-1]:
            above = preamble + above
        else:
            splices.append(insertion_before(job.text, place.span, preamble))
    require_annotations(_survivors(job), "\n".join([*above, *lines, *below]))
    put = _moved_up if gathering.is_at_first else _in_place_of_last
    return splices + put(replaced, above, lines, below)


def _in_place_of_last(
    ops: Sequence[Op], above: list[str], lines: list[str], below: list[str]
) -> list[Splice]:
    text, span = ops[-1].scope.document.text, ops[-1].span
    splices = [cut_with_gap(text, with_comments(text, op.span)) for op in ops[:-1]]
    splices += [insertion_before(text, span, above)] if above else []
    splices += [insertion_after(text, span, below)] if below else []
    return [*splices, replacement(text, span, lines) if lines else deletion(text, span)]


def _moved_up(
    ops: Sequence[Op], above: list[str], lines: list[str], below: list[str]
) -> list[Splice]:
    """The new text goes where the first op is, and takes along the comments around the second."""
    first, second = ops
    text = first.scope.document.text
    span = with_comments(text, second.span)
    leading = comments_in(text, Span(span.start, second.start))
    lines = [*above, *leading, *lines[:-1], lines[-1] + text[second.end : span.end], *below]
    return [replacement(text, with_comments(text, first.span), lines), cut(text, span)]
