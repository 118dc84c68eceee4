"""Writes the frame of a loop, which is all of its text but its statements.

The user's own frame is kept where it still says the right thing. A `chain` is the generated loops
that become one op: a single loop, or one for each variable of an `affine.parallel`.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from affine_lsp.editing import loops
from affine_lsp.editing.annotations import Annotations, annotations_of
from affine_lsp.editing.nests.comments import node_of
from affine_lsp.editing.nests.environment import Environment
from affine_lsp.editing.nests.headers import MergedAttributes, attribute_table, merged_attributes
from affine_lsp.editing.nests.registers import Register
from affine_lsp.editing.nests.statements import indent_of, segment_lines
from affine_lsp.editing.rewriting import Rewriting
from affine_lsp.editing.whitespace import comments_in, indent_at, without_comments
from affine_lsp.ir.ops import LoopData, Op
from affine_lsp.polyhedral.generation.codegen import For
from affine_lsp.syntax.spans import Span, Splice


@dataclass(frozen=True, slots=True)
class LoopFrame:
    """Holds the lines around the statements of a loop."""

    header: list[str]  # It starts with the comments above the loop.
    closing: list[str]  # The body ends with these comments and this terminator.
    footer: list[str]
    indent_unit: str
    is_kept: bool


def _op_of(chain: Sequence[For], env: Environment) -> Op:
    return env.context.region.ops[node_of(chain[0])]


def _attributes(chain: Sequence[For], env: Environment) -> MergedAttributes:
    bands = [loop.place.band for loop in chain]
    return merged_attributes(bands, attribute_table(env.context.region))


def can_keep_frame(chain: Sequence[For], registers: Sequence[Register], env: Environment) -> bool:
    """Tells whether the op's own header says all that the new one has to."""
    region, op = env.context.region, _op_of(chain, env)
    old = region.scop.loop(node_of(chain[0]))
    dims = loops.dims_of(op)
    variables = [region.induction_variable(node_of(loop)) for loop in chain]
    if variables != [dim.variable for dim in dims]:
        return False
    for loop in chain:
        band = loop.place.band
        if band.counter.roles or loop.range != loop.own or band.is_parallel != old.is_parallel:
            return False
    old_arguments = op.body.arguments[1 : 1 + len(old.carried)]
    if [register.argument for register in registers] != old_arguments:
        return False
    if op.is_generic and not old.reduces:
        is_only_renamed = all(map(env.copies[chain[0].place].is_renaming, op.uses))
        return is_only_renamed and not _attributes(chain, env).is_changed
    return True


def _with_comments_once(frame: LoopFrame, chain: Sequence[For], env: Environment) -> LoopFrame:
    """Strips the comments, unless this is the one copy of the loop that has them."""
    if any(env.context.comments.belong_to(_op_of(chain, env), loop) for loop in chain):
        return frame
    parts = frame.header, frame.closing, frame.footer
    header, closing, footer = (list(filter(None, without_comments(part))) for part in parts)
    return replace(frame, header=header, closing=closing, footer=footer)


def _new_footer(chain: Sequence[For], env: Environment) -> list[str]:
    context, op = env.context, _op_of(chain, env)
    if chain[0].place.band.counter.counts_tiles:
        return ["}"]
    # A fused loop that has no location takes that of a loop which it absorbs.
    absorbed = [context.region.ops[number] for loop in chain for number in loop.place.band.absorbs]
    locations = (annotations_of(each).location for each in (op, *absorbed))
    annotations = Annotations(_attributes(chain, env).entries, next(filter(None, locations), ""))
    inside = comments_in(context.text, Span(context.comments.segments(op.body).span.end, op.end))
    beside = context.text[op.end : context.comments.segment(op).end]
    return [*inside, annotations.closing_line + beside]


def kept_frame(
    chain: Sequence[For], env: Environment, inits: Sequence[str], yields: Sequence[str]
) -> LoopFrame:
    """Returns the user's own frame, with new names for what it passes to its `iter_args`."""
    context = env.context
    op = _op_of(chain, env)
    rewriting = env.copies[chain[0].place]
    assert isinstance(op.data, LoopData)
    rewriting.plan([op])
    rewriting.rewrite_own_text(op)
    if inits:
        for use, name in (*zip(op.data.inits, inits), *zip(op.body.ops[-1].uses, yields)):
            rewriting.override(Splice(*use.span, name))
    text, whole = context.text, context.comments.segment(op)
    segments = context.comments.segments(op.body)
    indent = indent_of(op, env)
    body_indent = loops.body_indent(op, context.indent_unit)
    if _attributes(chain, env).is_changed and not op.is_generic:
        footer = _new_footer(chain, env)
    else:
        footer = segment_lines(rewriting, text, Span(segments.span.end, whole.end), indent)
    indent_unit = context.indent_unit
    if body_indent.startswith(own_indent := indent_at(text, op.start)):
        indent_unit = body_indent.removeprefix(own_indent)
    header = segment_lines(rewriting, text, Span(whole.start, segments.opening.end), indent)
    closing = segment_lines(rewriting, text, segments.closing, body_indent)
    return _with_comments_once(
        LoopFrame(header, closing, footer, indent_unit, is_kept=True), chain, env
    )


def new_frame(
    chain: Sequence[For], env: Environment, header: str, new_yield: str | None
) -> LoopFrame:
    """Returns a frame with this header and this terminator, and with the old loop's comments."""
    context, op = env.context, _op_of(chain, env)
    text, whole = context.text, context.comments.segment(op)
    segments = context.comments.segments(op.body)
    # The span ends in the loop's first line, so that blank lines just above the loop are kept.
    *above, _ = segment_lines(
        Rewriting(), text, Span(whole.start, op.start + 1), indent_of(op, env)
    )
    in_header = comments_in(text, Span(op.start, segments.span.start))
    beside = text[segments.opening.start : segments.opening.end]
    if op.result_types or new_yield or chain[0].place.band.counter.counts_tiles:
        closing = comments_in(text, segments.closing) + ([new_yield] if new_yield else [])
    else:
        body_indent = loops.body_indent(op, context.indent_unit)
        closing = segment_lines(Rewriting(), text, segments.closing, body_indent)
    lines, footer = [*above, *in_header, header + beside], _new_footer(chain, env)
    frame = LoopFrame(lines, closing, footer, context.indent_unit, is_kept=False)
    return _with_comments_once(frame, chain, env)
