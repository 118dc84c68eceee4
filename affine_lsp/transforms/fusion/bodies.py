"""The lines of a fused body: the producer's share and the consumer's own, each under its guard."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from affine_lsp.editing import loops
from affine_lsp.editing.era import era_of
from affine_lsp.editing.expressions import print_applied
from affine_lsp.editing.names import Namer, derived_name
from affine_lsp.editing.rewriting import Redirect, Rewriting
from affine_lsp.editing.whitespace import (
    comments_in,
    deletion,
    indent_step,
    indented,
    with_comments,
    without_comments,
)
from affine_lsp.ir.memory.domains import Constraint
from affine_lsp.ir.ops import Op
from affine_lsp.syntax.spans import Span
from affine_lsp.transforms.fusion.headers import Headers
from affine_lsp.transforms.fusion.legality import Plan
from affine_lsp.transforms.fusion.naming import NamesInUse, producer_names
from affine_lsp.transforms.fusion.schedules import printable


class Body(NamedTuple):
    lines: list[str]  # without a terminator
    yields: list[str]


class Bodies:
    def __init__(
        self, plan: Plan, redirects: dict[Op, Redirect], headers: Headers, namer: Namer
    ) -> None:
        schedule, pair = plan.schedule, plan.pair
        self._plan = plan
        self._headers = headers
        self._text = pair.consumer.scope.document.text
        self._step = indent_step(pair.consumer)
        self._bare = era_of(pair.consumer).bare_maps
        self._names = NamesInUse(schedule.host, (pair.producer, pair.consumer), namer)

        guard, inner = schedule.producer_guard, {level.variable for level in schedule.inner_levels}
        self._outer_guard = [each for each in guard if inner.isdisjoint(each[0].variables())]
        self._inner_guard = [each for each in guard if each not in self._outer_guard]
        self.moved = Rewriting(
            names=producer_names(schedule, self._names, bool(guard) and not self._inner_guard),
            values={v: printable(e, pair) or e for v, e in schedule.draft.values.items()},
            ranges=schedule.ranges,
            redirects=redirects,
            dropped=set(plan.dropped),
        )

    def of_producer(self) -> Body:
        """Its comments move with it; a copy has none."""
        producer, text = self._plan.pair.producer, self._text
        band = list(dict.fromkeys(level.loop for level in self._plan.pair.producer_band))
        self.moved.rewrite(producer, skipped=band)
        lines, yields = self._own(band[-1], self.moved)
        lines = self._guarded(Body(lines, []), self._inner_guard, producer, self.moved).lines
        for loop, inner in zip(reversed(band), (None, *reversed(band))):
            lines = self._in_loop(loop, inner, lines)
        lines, yields = self._guarded(Body(lines, yields), self._outer_guard, producer, self.moved)
        if self._plan.keeps_producer:
            return Body(without_comments(lines), yields)
        whole = with_comments(text, producer.span)
        above = comments_in(text, Span(whole.start, producer.start))
        return Body([*above, *lines, *comments_in(text, Span(producer.end, whole.end))], yields)

    def of_host(self, kept: Rewriting) -> Body:
        host, guard = self._plan.schedule.host, self._plan.schedule.consumer_guard
        return self._guarded(self._own(host, kept), guard, host, kept)

    def _own(self, loop: Op, rewriting: Rewriting) -> Body:
        yields = []
        if last := loops.yield_of(loop):
            yields = [rewriting.operand_name(use) for use in last.uses]
            rewriting.override(deletion(self._text, last.span), last.span)
        indent = loops.body_indent(loop, self._step)
        return Body(rewriting.lines_of(self._text, loops.body_span(loop), indent), yields)

    def _in_loop(self, loop: Op, inner: Op | None, lines: list[str]) -> list[str]:
        """What is left of one loop of the producer's band, around the `lines` of `inner`."""
        text, moved = self._text, self.moved
        if inner:
            span, indent = loops.body_span(loop), loops.body_indent(loop, self._step)
            before = moved.lines_of(text, Span(span.start, inner.start), indent)
            lines = [*before, *lines, *comments_in(text, Span(inner.end, span.end))]
        staying = [level for level in self._plan.schedule.inner_levels if level.loop is loop]
        header = self._headers.of(loop, staying, moved) if staying else None
        lines = [*self._computed(loop), *lines]
        if header:
            footer = loops.footer(loop, loops.attributes_of(loop))
            lines = [header, *indented(lines, self._step), footer]
        return [*loops.shell_comments(loop), *lines]

    def _computed(self, loop: Op) -> Iterable[str]:
        """Defines the loop's variables that some op still needs as operands."""
        moved = self.moved
        for value in filter(moved.computed.__contains__, loop.body.arguments):
            operands = print_applied(moved.applied([value.expr]), moved.spell, bare=self._bare)
            yield f"{moved.names.get(value, value.name)} = affine.apply {operands}"

    def _guarded(
        self, body: Body, guard: Sequence[Constraint], loop: Op, rewriting: Rewriting
    ) -> Body:
        """Where the guard fails, the loop's `iter_args` pass on unchanged."""
        if not guard:
            return body
        guard = [(printable(expr, self._plan.pair) or expr, is_eq) for expr, is_eq in guard]
        carried = loops.carried_of(loop, rewriting.spell) if body.yields else []
        arguments = [each.argument for each in carried]
        names = [self._names.fresh(derived_name(argument, "next")) for argument in arguments]
        choice = loops.Choice(names, body.yields, arguments, [each.type for each in carried])
        lines = loops.guarded(body.lines, guard, rewriting.spell, self._step, self._bare, choice)
        return Body(lines, names)
