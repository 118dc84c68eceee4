"""Writes a proven fusion as text edits."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from itertools import groupby

from affine_lsp.editing import loops
from affine_lsp.editing.era import era_of
from affine_lsp.editing.expressions import print_applied
from affine_lsp.editing.names import Namer, NewValue, derived_name, unused_name
from affine_lsp.editing.rewriting import Rewriting, defined_in
from affine_lsp.editing.whitespace import (
    comments_in,
    cut,
    cut_with_gap,
    deletion,
    indent_at,
    indent_step,
    indented,
    insertion_after,
    insertion_before,
    joined,
    newline_at,
    replacement,
    rest_of_line,
    with_comments,
    without_comments,
)
from affine_lsp.fusion.allocating import Allocating
from affine_lsp.fusion.cost import attributes_after
from affine_lsp.fusion.legality import Plan
from affine_lsp.fusion.schedules import printable, rebounded
from affine_lsp.ir.affine import Expr, variable
from affine_lsp.ir.domains import Constraint, Level
from affine_lsp.ir.dominance import value_named
from affine_lsp.ir.ops import LoopDim, Op, Value
from affine_lsp.syntax.lexemes import find_values
from affine_lsp.syntax.lines import line_end
from affine_lsp.syntax.spans import Span, Splice


class _NamesInUse:
    """Around and inside the fused nest."""

    def __init__(self, anchor: Op, nests: Iterable[Op], namer: Namer) -> None:
        text = anchor.scope.document.text
        self._anchor = anchor
        self._namer = namer
        self._names = {name for nest in nests for name in find_values(text, *nest.span)}

    def is_visible(self, name: str) -> bool:
        return value_named(name, self._anchor) is not None

    def __contains__(self, name: object) -> bool:
        return name in self._names or name in self._namer.given or self.is_visible(str(name))

    def fresh(self, wish: str) -> str:
        name = unused_name(wish, self)
        self._namer.given.add(name)
        return name

    def rename(self, values: Iterable[Value], rewriting: Rewriting) -> None:
        new: dict[str, str] = {}
        for value in values:
            rewriting.names[value] = new.get(value.name) or new.setdefault(
                value.name, self.fresh(value.name)
            )


class _Fusion:
    def __init__(self, plan: Plan) -> None:
        self.plan, self.pair, self.schedule = plan, plan.pair, plan.schedule
        self.draft = draft = plan.schedule.draft
        producer, consumer = self.pair.producer, self.pair.consumer
        self.text = consumer.scope.document.text
        self.step, self.bare = indent_step(consumer), era_of(consumer).bare_maps
        self.places, self.host = plan.schedule.places, plan.schedule.host
        namer = Namer(consumer.scope)
        self.allocating = Allocating(plan, namer)
        self.names = _NamesInUse(self.host, (producer, consumer), namer)
        self.namer = namer
        self.preamble: list[str] = []
        values = {atom: self._printable(value) for atom, value in draft.values.items()}
        self.moved = Rewriting(
            values=values, ranges=self.schedule.ranges, dropped=set(plan.dropped)
        )
        self.kept = Rewriting(ranges=self.schedule.ranges)
        self.moved.redirects = self.kept.redirects = self.allocating.redirects
        self.band = list(dict.fromkeys(level.loop for level in self.pair.producer_band))
        self._rename_clashes()

    def _printable(self, expr: Expr) -> Expr:
        return printable(expr, self.pair) or expr

    def _rename_clashes(self) -> None:
        producer, host = self.pair.producer, self.host
        headers = {
            v.name
            for level in (*self.places, *self.draft.levels)
            for v in level.loop.body.arguments
        }
        later = {value.name for value in defined_in(host)}
        first_staying = next((level.loop for level in self.schedule.inner_levels), None)
        is_enclosed = bool(self.schedule.producer_guard) and not self._guards()[1]
        carried = set(producer.body.arguments[1:]) if producer.result_types else set()
        clashing = []
        for value in defined_in(producer):
            owner = value.home.parent if value.home else None
            is_bare = owner in self.band and not (first_staying and first_staying.contains(owner))
            is_exposed = value in carried or (is_bare and not is_enclosed)
            if (
                value.name in headers
                or self.names.is_visible(value.name)
                or (is_exposed and value.name in later)
            ):
                clashing.append(value)
        self.names.rename(clashing, self.moved)

    def _guards(self) -> tuple[list[Constraint], list[Constraint]]:
        """The producer's: those outside its remaining loops, and those inside."""
        inner = {level.variable for level in self.schedule.inner_levels}
        guards: tuple[list[Constraint], list[Constraint]] = ([], [])
        for expr, is_equality in self.schedule.producer_guard:
            guards[any(atom in inner for atom in expr.variables())].append(
                (self._printable(expr), is_equality)
            )
        return guards

    def _guarded(
        self,
        lines: list[str],
        guard: Sequence[Constraint],
        loop: Op,
        rewriting: Rewriting,
        yields: list[str],
    ) -> list[str]:
        """Replaces the `yields` by the guard's results."""
        carried = loops.carried_of(loop, rewriting.spell) if guard and yields else []
        names = [self.names.fresh(derived_name(each.argument, "next")) for each in carried]
        choice = loops.Choice(
            names, list(yields), [c.argument for c in carried], [c.type for c in carried]
        )
        yields[: len(names)] = names
        return loops.guarded(lines, guard, rewriting.spell, self.step, self.bare, choice)

    def _header(
        self,
        loop: Op,
        levels: Sequence[Level],
        rewriting: Rewriting,
        carried: Sequence[loops.Carried] = (),
    ) -> str:
        """Bounds that stay keep their spelling."""
        own = {dim.variable: dim for dim in loops.dims_of(loop)}
        dims = [self._dim(level, own[level.variable], rewriting) for level in levels]
        if loop.name == "affine.parallel":
            return loops.parallel_header(dims, rewriting.spell)
        bounds: list[str | None] = [None, None]
        if not loop.is_generic:
            form, old = loops.form_of(loop), own[levels[0].variable]
            for side, rule in enumerate(("lower", "upper")):
                span = form.span(form.root.one(rule))
                uses = [use for use in loop.uses if span.start <= use.span.start < span.end]
                is_same = getattr(dims[0], rule) == rewriting.applied(getattr(old, rule))
                if (
                    is_same
                    and all(map(rewriting.is_renaming, uses))
                    and not re.search("//|\n", self.text[span.start : span.end])
                ):
                    renamed = Rewriting(splices=[s for use in uses for s in rewriting.operand(use)])
                    bounds[side] = renamed.text_of(self.text, span)
        return loops.for_header(
            dims[0], rewriting.spell, self.bare, carried, (bounds[0], bounds[1])
        )

    def _dim(self, level: Level, written: LoopDim, rewriting: Rewriting) -> LoopDim:
        new, sides = self.schedule.dim_of(level), list[tuple[Expr, ...]]()
        for rule, loose, op in (
            ("lower", self.draft.loose_lower, "min"),
            ("upper", self.draft.loose_upper, "max"),
        ):
            exprs = getattr(new, rule)
            if level.variable in loose:
                name = self.namer.fresh(derived_name(level.variable.name, rule))
                options = print_applied(
                    list(map(self._printable, loose[level.variable])), bare=self.bare
                )
                self.preamble.append(f"{name} = affine.{op} {options}")
                sides.append((variable(NewValue(name, is_symbol=True)),))
            elif exprs == getattr(level.dim, rule):
                sides.append(rewriting.applied(getattr(written, rule)))
            else:
                sides.append(rewriting.applied(map(self._printable, exprs)))
        return rebounded(written, *sides)

    def _body(self, loop: Op, rewriting: Rewriting) -> tuple[list[str], list[str]]:
        """Its lines without the terminator, and what that yields."""
        yields = []
        if last := loops.yield_of(loop):
            yields = [rewriting.operand_name(use) for use in last.uses]
            rewriting.splices[:] = [
                s for s in rewriting.splices if not last.start <= s.start < last.end
            ]
            rewriting.splices.append(deletion(self.text, last.span))
        return rewriting.lines_of(
            self.text, loops.body_span(loop), loops.body_indent(loop, self.step)
        ), yields

    def _producer_lines(self) -> tuple[list[str], list[str]]:
        moved, text = self.moved, self.text
        moved.rewrite(self.pair.producer, skipped=self.band)
        outer_guard, inner_guard = self._guards()
        lines, yields = self._body(self.band[-1], moved)
        lines = loops.guarded(lines, inner_guard, moved.spell, self.step, self.bare)
        for position, loop in reversed(list(enumerate(self.band))):
            if inner := next(iter(self.band[position + 1 :]), None):
                span, indent = loops.body_span(loop), loops.body_indent(loop, self.step)
                before = moved.lines_of(text, Span(span.start, inner.start), indent)
                lines = [*before, *lines, *comments_in(text, Span(inner.end, span.end))]
            staying = [level for level in self.schedule.inner_levels if level.loop is loop]
            header = self._header(loop, staying, moved) if staying else ""
            lines = [*self._computed(loop), *lines]
            if staying:
                lines = [
                    header,
                    *indented(lines, self.step),
                    loops.footer(loop, loops.attributes_of(loop)),
                ]
            lines = [*loops.shell_comments(loop), *lines]
        lines = self._guarded(lines, outer_guard, self.pair.producer, moved, yields)
        if self.plan.keeps_producer:
            return without_comments(lines), yields
        whole, own = with_comments(text, self.pair.producer.span), self.pair.producer.span
        above, beside = (
            comments_in(text, Span(*s)) for s in ((whole.start, own.start), (own.end, whole.end))
        )
        return [*above, *lines, *beside], yields

    def _computed(self, loop: Op) -> list[str]:
        """Defines the loop's variables that some op still needs as operands."""
        moved = self.moved
        return [
            f"{moved.names.get(value, value.name)} = affine.apply "
            + print_applied(moved.applied([value.expr]), moved.spell, bare=self.bare)
            for value in loop.body.arguments
            if value in moved.computed
        ]

    def _fill_host(self) -> None:
        lines, carried_out = self._producer_lines()
        host, text, kept, allocating = self.host, self.text, self.kept, self.allocating
        span, indent = loops.body_span(host), loops.body_indent(host, self.step)
        newline, lines = newline_at(text, host.start), [*allocating.inner_allocs, *lines]
        guard = [(self._printable(expr), eq) for expr, eq in self.schedule.consumer_guard]
        rest = rest_of_line(text, span.start)
        is_plain = not guard and not carried_out and not allocating.inner_frees
        if is_plain and not self._is_reshelled(host) and (not rest or rest.startswith("//")):
            start = line_end(text, span.start).end
            added = "".join((indent + line if line else "") + newline for line in lines)
            kept.splices.insert(0, Splice(start, start, added))
            return
        last = loops.yield_of(host)
        own, yields = self._body(host, kept)
        lines += [*self._guarded(own, guard, host, kept, yields), *allocating.inner_frees]
        kinds = [
            *(self.pair.producer.result_types if carried_out else ()),
            *(u.type for u in (last.uses if last else ())),
        ]
        if kinds:
            lines.append(
                loops.yield_line([*carried_out, *yields], [kind.text for kind in kinds if kind])
            )
        elif last and host.is_generic and not self._is_reshelled(host):
            lines.append(text[last.start : last.end])
        kept.splices[:] = [s for s in kept.splices if not span.start <= s.start < span.end]
        body = newline + indent + joined(lines, indent, newline) if lines else ""
        kept.splices.append(Splice(*span, body + newline + indent_at(text, host.start)))

    def _shells(self) -> dict[Op, list[Level]]:
        """The levels whose header each of the consumer's loops will have."""
        levels = self.draft.interchanged or self.draft.levels
        pairs = groupby(zip(self.places, levels), lambda pair: pair[0].loop)
        return {loop: [level for _, level in group] for loop, group in pairs}

    def _is_reshelled(self, place: Op) -> bool:
        levels = self._shells()[place]
        is_rebounded = any(level.variable in self.draft.bounds for level in levels)
        gains_results = place is self.pair.consumer and bool(self.pair.producer.result_types)
        gains_attributes = (
            place.is_generic
            and place in attributes_after(self.plan).merged
            and not place.result_types
        )
        return levels[0].loop is not place or is_rebounded or gains_results or gains_attributes

    def _reshell(self) -> None:
        producer, merged = self.pair.producer, attributes_after(self.plan).merged
        for place, levels in self._shells().items():
            loop, body, is_reshelled = (
                levels[0].loop,
                loops.body_span(place),
                self._is_reshelled(place),
            )
            if not is_reshelled and (loop not in merged or place.is_generic):
                continue
            spans = [Span(body.end, place.end)]
            new = [loops.footer(loop, merged.get(loop) or loops.attributes_of(loop))]
            if is_reshelled:
                carried, names = loops.carried_of(loop), [self._results(loop)]
                if place is self.pair.consumer and producer.result_types:
                    carried = loops.carried_of(producer, self.moved.spell) + carried
                    names.insert(0, self._results(producer))
                header = self._header(loop, levels, self.kept, carried)
                spans.append(Span(place.start, body.start))
                new.append(loops.assigned(list(filter(None, names)), header))
            for span, text in zip(spans, new):
                self.kept.splices[:] = [
                    s
                    for s in self.kept.splices
                    if not span.start <= s.start < span.end or s.start == s.end
                ]
                lines = [*comments_in(self.text, span), text]
                self.kept.splices.append(
                    Splice(
                        *span,
                        joined(
                            lines,
                            indent_at(self.text, place.start),
                            newline_at(self.text, place.start),
                        ),
                    )
                )

    def _results(self, loop: Op) -> str:
        if loop.results or not loop.result_types:
            return loops.result_names(loop)
        return ", ".join(self.namer.fresh("%unused") for _ in loop.result_types)

    def _displaced(self) -> tuple[list[Splice], list[str]]:
        cuts, lines = [], []
        for op in self.plan.placement.displaced:
            rewriting, span = Rewriting(), with_comments(self.text, op.span)
            if op in self.allocating.edits and not self.allocating.edits[op]:
                continue  # a dealloc that goes
            names = _NamesInUse(self.pair.consumer, [op], self.namer)
            taken = {
                value.name
                for nest in (self.pair.consumer, self.pair.producer)
                for value in nest.results
            }
            names.rename(
                (v for v in defined_in(op) if v.name in taken or names.is_visible(v.name)),
                rewriting,
            )
            rewriting.rewrite(op)
            rewriting.splices += self.allocating.edits.pop(op, [])
            lines += rewriting.lines_of(self.text, span, indent_at(self.text, op.start))
            cuts.append(cut(self.text, span))
        return cuts, lines

    def splices(self) -> list[Splice]:
        producer, consumer, text = self.pair.producer, self.pair.consumer, self.text
        self.kept.rewrite(consumer)
        self._reshell()
        self._fill_host()
        splices, below = self._displaced()
        above, below = [*self.preamble, *self.allocating.allocs], [*self.allocating.frees, *below]
        splices += self.allocating.splices()
        if self.plan.placement.is_at_producer:
            span = with_comments(text, consumer.span)
            lines = self.kept.lines_of(text, span, indent_at(text, consumer.start))
            moved_up = replacement(
                text, with_comments(text, producer.span), [*above, *lines, *below]
            )
            return [*splices, moved_up, cut(text, span)]
        if not self.plan.keeps_producer:
            splices.append(cut_with_gap(text, with_comments(text, producer.span)))
        splices += [insertion_before(text, consumer.span, above)] if above else []
        splices += [insertion_after(text, consumer.span, below)] if below else []
        return splices + self.kept.splices


def fusion_splices(plan: Plan) -> list[Splice]:
    return _Fusion(plan).splices()
