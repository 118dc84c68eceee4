"""All of a loop's text but its statements: the user's own where it still holds, or else new."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from affine_lsp.editing import loops
from affine_lsp.editing.annotations import annotations_of
from affine_lsp.editing.nests.comments import node_of
from affine_lsp.editing.nests.environment import Environment, Register
from affine_lsp.editing.nests.headers import attributes_for
from affine_lsp.editing.nests.statements import indent_of, segment_lines
from affine_lsp.editing.rewriting import Rewriting
from affine_lsp.editing.whitespace import comments_in, indent_at, without_comments
from affine_lsp.ir.ops import Loop as LoopData
from affine_lsp.ir.ops import Op
from affine_lsp.polyhedral.generation.codegen import For
from affine_lsp.syntax.spans import Span, Splice


@dataclass(frozen=True, slots=True)
class Shell:
    header: list[str]  # with the comments above it
    closing: list[str]  # the end of the body: comments and the terminator
    footer: list[str]
    step: str  # by which the body is indented
    is_kept: bool


def can_keep_text(
    chain: Sequence[For], registers: Sequence[Register], env: Environment, rewriting: Rewriting
) -> bool:
    """Whether the op's own header says all that the new one has to."""
    region = env.job.region
    variables = [region.induction_variable(loop.place.band.counter.loop) for loop in chain]
    own = region.scop.loop(chain[0].place.band.counter.loop)
    op = region.ops[own.number]
    if variables != [dim.variable for dim in loops.dims_of(op)]:
        return False
    if any(loop.place.band.counter.roles for loop in chain):
        return False
    if any(
        loop.range != loop.own or loop.place.band.is_parallel != own.is_parallel for loop in chain
    ):
        return False
    if [register[1:] for register in registers] != [
        (own.number, k) for k in range(len(own.carried))
    ]:
        return False
    if op.is_generic and not own.reduces:
        is_changed = attributes_for([loop.place.band for loop in chain], region).is_changed
        return not is_changed and all(map(rewriting.is_renaming, op.uses))
    return True


def _for_owner(shell: Shell, chain: Sequence[For], op: Op, env: Environment) -> Shell:
    """Only one copy of a loop has its comments."""
    if any(env.job.comments.belong_to(op, loop) for loop in chain):
        return shell
    parts = shell.header, shell.closing, shell.footer
    header, closing, footer = (list(filter(None, without_comments(part))) for part in parts)
    return replace(shell, header=header, closing=closing, footer=footer)


def _new_footer(chain: Sequence[For], op: Op, env: Environment) -> list[str]:
    job, bands = env.job, [loop.place.band for loop in chain]
    if bands[0].counter.counts_tiles:
        return ["}"]
    attributes = attributes_for(bands, job.region).entries
    # A fused loop that has no location takes that of a loop which it absorbs.
    merged = [op, *(job.region.ops[number] for band in bands for number in band.absorbs)]
    location = next(filter(None, (annotations_of(each).location for each in merged)), "")
    line = replace(annotations_of(op), attributes=attributes, location=location).closing_line
    inside = comments_in(job.text, Span(job.comments.segments(op.body).span.end, op.end))
    beside = job.text[op.end : job.comments.segment(op).end]
    return [*inside, line + beside]


def kept_shell(
    chain: Sequence[For],
    env: Environment,
    rewriting: Rewriting,
    carried: Sequence[loops.Carried],
    yields: Sequence[str],
) -> Shell:
    job = env.job
    op = job.region.ops[node_of(chain[0])]
    assert isinstance(op.data, LoopData)
    rewriting.plan([op])
    rewriting.rewrite_own_text(op)
    passed = (
        zip((*op.data.inits, *op.body.ops[-1].uses), (*(c.init for c in carried), *yields))
        if carried
        else ()
    )
    for use, name in passed:
        rewriting.override(Splice(*use.span, name), use.span)
    whole, segments = job.comments.segment(op), job.comments.segments(op.body)
    indent, inner = indent_of(op, env), loops.body_indent(op, job.step)
    footer = segment_lines(rewriting, job.text, Span(segments.span.end, whole.end), indent)
    if (
        attributes_for([loop.place.band for loop in chain], job.region).is_changed
        and not op.is_generic
    ):
        footer = _new_footer(chain, op, env)
    own_indent = indent_at(job.text, op.start)
    shell = Shell(
        segment_lines(rewriting, job.text, Span(whole.start, segments.opening.end), indent),
        segment_lines(rewriting, job.text, segments.closing, inner),
        footer,
        inner.removeprefix(own_indent) if inner.startswith(own_indent) else job.step,
        is_kept=True,
    )
    return _for_owner(shell, chain, op, env)


def new_shell(chain: Sequence[For], env: Environment, header: str, closing: list[str]) -> Shell:
    job = env.job
    op = job.region.ops[node_of(chain[0])]
    whole, segments = job.comments.segment(op), job.comments.segments(op.body)
    above = segment_lines(
        Rewriting(), job.text, Span(whole.start, op.start + 1), indent_of(op, env)
    )
    inside = comments_in(job.text, Span(op.start, segments.span.start))
    ending = comments_in(job.text, segments.closing)
    if not op.result_types and not closing and not chain[0].place.band.counter.counts_tiles:
        ending = segment_lines(
            Rewriting(), job.text, segments.closing, loops.body_indent(op, job.step)
        )
    shell = Shell(
        [*above[:-1], *inside, header + job.text[slice(*segments.opening)]],
        [*ending, *closing],
        _new_footer(chain, op, env),
        job.step,
        is_kept=False,
    )
    return _for_owner(shell, chain, op, env)
