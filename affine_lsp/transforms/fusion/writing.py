"""Writes a proven fusion as text edits: the consumer is edited in place, and takes the rest in."""

from itertools import groupby

from affine_lsp.editing import loops
from affine_lsp.editing.names import Namer
from affine_lsp.editing.rewriting import Rewriting
from affine_lsp.editing.whitespace import (
    comments_in,
    cut,
    cut_with_gap,
    indent_at,
    indent_step,
    insertion_after,
    insertion_before,
    joined,
    newline_at,
    replacement,
    rest_of_line,
    with_comments,
)
from affine_lsp.ir.memory.domains import Level
from affine_lsp.ir.ops import Op
from affine_lsp.syntax.lines import line_end
from affine_lsp.syntax.spans import Span, Splice
from affine_lsp.transforms.fusion.allocating import Allocating
from affine_lsp.transforms.fusion.bodies import Bodies
from affine_lsp.transforms.fusion.cost import attributes_after
from affine_lsp.transforms.fusion.headers import Headers
from affine_lsp.transforms.fusion.legality import Plan
from affine_lsp.transforms.fusion.naming import displaced_names
from affine_lsp.transforms.fusion.schedules import Schedule, preamble_place


def _shells(schedule: Schedule) -> dict[Op, list[Level]]:
    """The levels whose header each of the consumer's loops will have."""
    levels = schedule.draft.interchanged or schedule.draft.levels
    pairs = groupby(zip(schedule.places, levels), lambda pair: pair[0].loop)
    return {loop: [level for _, level in group] for loop, group in pairs}


class _Fusion:
    def __init__(self, plan: Plan) -> None:
        self.plan, self.schedule = plan, plan.schedule
        self.producer, self.consumer = plan.pair.producer, plan.pair.consumer
        self.text = self.consumer.scope.document.text
        self.shells = _shells(plan.schedule)
        self.attributes = attributes_after(plan).merged
        self.namer = Namer(self.consumer.scope)
        self.allocating = Allocating(plan, self.namer)
        self.headers = Headers(plan.schedule, self.namer)
        self.bodies = Bodies(plan, self.allocating.redirects, self.headers, self.namer)
        self.kept = Rewriting(ranges=plan.schedule.ranges, redirects=self.allocating.redirects)

    def _gains_results(self, place: Op) -> bool:
        return place is self.consumer and bool(self.producer.result_types)

    def _needs_header(self, place: Op) -> bool:
        levels = self.shells[place]
        return (
            levels[0].loop is not place
            or any(level.variable in self.schedule.draft.bounds for level in levels)
            or self._gains_results(place)
            or (place.is_generic and place in self.attributes and not place.result_types)
        )

    def _results(self, loop: Op) -> list[str]:
        if loop.results:
            return [loops.result_names(loop)]
        return [self.namer.fresh("%unused") for _ in loop.result_types]

    def _header(self, place: Op) -> str:
        levels = self.shells[place]
        loop = levels[0].loop
        carried, names = loops.carried_of(loop), self._results(loop)
        if self._gains_results(place):
            carried = loops.carried_of(self.producer, self.bodies.moved.spell) + carried
            names = self._results(self.producer) + names
        return loops.assigned(names, self.headers.of(loop, levels, self.kept, carried))

    def _replace(self, span: Span, line: str, place: Op) -> None:
        lines = [*comments_in(self.text, span), line]
        indent, newline = indent_at(self.text, place.start), newline_at(self.text, place.start)
        self.kept.override(Splice(*span, joined(lines, indent, newline)), span)

    def _rewrite_shell(self, place: Op) -> None:
        loop, body = self.shells[place][0].loop, loops.body_span(place)
        needs_header = self._needs_header(place)
        if needs_header or (loop in self.attributes and not place.is_generic):
            attributes = self.attributes.get(loop) or loops.attributes_of(loop)
            self._replace(Span(body.end, place.end), loops.footer(loop, attributes), place)
        if needs_header:
            self._replace(Span(place.start, body.start), self._header(place), place)

    def _terminator(self, yields: list[str]) -> list[str]:
        host = self.schedule.host
        last = loops.yield_of(host)
        kinds = [*self.producer.result_types, *(use.type for use in (last.uses if last else ()))]
        if kinds:
            return [loops.yield_line(yields, [kind.text for kind in kinds if kind])]
        is_explicit = host.is_generic and not self._needs_header(host)
        return [self.text[last.start : last.end]] if last and is_explicit else []

    def _fill_host(self) -> None:
        host, text, allocating = self.schedule.host, self.text, self.allocating
        span, newline = loops.body_span(host), newline_at(text, host.start)
        indent = loops.body_indent(host, indent_step(self.consumer))
        produced = self.bodies.of_producer()
        lines = [*allocating.inner_allocs, *produced.lines]
        changes_body = self.schedule.consumer_guard or produced.yields or allocating.inner_frees
        opens_line = rest_of_line(text, span.start)[:2] in ("", "//")
        if opens_line and not changes_body and not self._needs_header(host):
            start = line_end(text, span.start).end
            added = "".join((indent + line if line else "") + newline for line in lines)
            self.kept.splices.insert(0, Splice(start, start, added))
            return
        own = self.bodies.of_host(self.kept)
        lines += own.lines + allocating.inner_frees + self._terminator(produced.yields + own.yields)
        body = newline + indent + joined(lines, indent, newline) if lines else ""
        self.kept.override(Splice(*span, body + newline + indent_at(text, host.start)), span)

    def _displaced(self) -> tuple[list[Splice], list[str]]:
        """The cuts of the ops that move below the fused nest, and their lines."""
        cuts, lines, edits = [], [], self.allocating.edits
        for op in self.plan.placement.displaced:
            if edits.get(op) == []:
                continue  # a dealloc that goes
            span = with_comments(self.text, op.span)
            rewriting = Rewriting(names=displaced_names(op, self.schedule, self.namer))
            rewriting.rewrite(op)
            rewriting.splices += edits.pop(op, [])
            lines += rewriting.lines_of(self.text, span, indent_at(self.text, op.start))
            cuts.append(cut(self.text, span))
        return cuts, lines

    def splices(self) -> list[Splice]:
        producer, consumer, text = self.producer, self.consumer, self.text
        self.kept.rewrite(consumer)
        for place in self.shells:
            self._rewrite_shell(place)
        self._fill_host()
        splices, displaced = self._displaced()
        splices += self.allocating.splices()
        above, below = self.allocating.allocs, self.allocating.frees + displaced
        if preamble := self.headers.preamble:
            place = preamble_place(self.plan.pair, self.schedule.draft.loose_bounds)
            if place is consumer:
                above = preamble + above
            else:
                splices.append(insertion_before(text, place.span, preamble))
        if self.plan.placement.is_at_producer:
            span = with_comments(text, consumer.span)
            lines = above + self.kept.lines_of(text, span, indent_at(text, consumer.start)) + below
            moved_up = replacement(text, with_comments(text, producer.span), lines)
            return [*splices, moved_up, cut(text, span)]
        if not self.plan.keeps_producer:
            splices.append(cut_with_gap(text, with_comments(text, producer.span)))
        splices += [insertion_before(text, consumer.span, above)] if above else []
        splices += [insertion_after(text, consumer.span, below)] if below else []
        return splices + self.kept.splices


def fusion_splices(plan: Plan) -> list[Splice]:
    return _Fusion(plan).splices()
