"""Which iterations of the producer run in which iteration of the consumer.

A schedule is made of the very bounds and guards that the edit prints, and its points are rebuilt
from them. So what is proven legal is what is written, however the schedule was guessed.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from affine_lsp.editing.expressions import fits_in_index, is_grouped, is_symbolic
from affine_lsp.ir.affine import Atom, Expr, Interval
from affine_lsp.ir.memory.compose import Extent, compose
from affine_lsp.ir.memory.domains import Constraint, Level, body_domain, domain_of, loop_cases
from affine_lsp.ir.ops import LoopDim, Op, Value
from affine_lsp.ir.verifier.affine_rules import cannot_be_dim
from affine_lsp.polyhedral.points import Points, points_of
from affine_lsp.transforms.fusion.pairs import Pair


@dataclass(frozen=True)
class Draft:
    levels: tuple[Level, ...]  # the consumer's loops that take the producer in
    values: Mapping[Atom, Expr]  # of the producer's variables that lose their loop
    bounds: Mapping[Atom, LoopDim] = field(default_factory=dict)  # new ones, of either nest
    interchanged: tuple[Level, ...] = ()  # the consumer's band, if its order changes
    # A widened bound that is the least or greatest of two that cannot be compared.
    loose_lower: Mapping[Atom, tuple[Expr, ...]] = field(default_factory=dict)
    loose_upper: Mapping[Atom, tuple[Expr, ...]] = field(default_factory=dict)
    is_tied: bool = True  # or else every fused iteration repeats the same slice
    shift: tuple[int, ...] = ()  # how far the producer runs ahead, if that is what makes it legal

    @property
    def loose_bounds(self) -> list[Expr]:
        options = (*self.loose_lower.values(), *self.loose_upper.values())
        return [expr for exprs in options for expr in exprs]


@dataclass(frozen=True)
class Schedule:
    pair: Pair
    draft: Draft
    producer_guard: tuple[Constraint, ...]
    consumer_guard: tuple[Constraint, ...]
    points: Points  # outer variables, the consumer's, then the producer's

    @property
    def depth(self) -> int:
        return len(self.draft.levels)

    @property
    def places(self) -> tuple[Level, ...]:
        """The consumer's loops in the text. An interchange swaps their headers."""
        return self.pair.consumer_band[: len(self.draft.interchanged)] or self.draft.levels

    @property
    def host(self) -> Op:
        """The loop whose body starts with the producer."""
        return self.places[self.depth - 1].loop

    @cached_property
    def _iterations(self) -> Points:
        return producer_points(self.pair)

    @cached_property
    def is_whole(self) -> bool:
        """Whether every iteration of the producer runs."""
        return self._iterations <= self.points

    @cached_property
    def repeats(self) -> bool:
        return not self.points.is_determined_by(self._iterations.variables)

    @property
    def keeps_order(self) -> bool:
        """A quick yes for the usual case, in which the producer's order plainly stays."""
        values, band = self.draft.values, self.pair.producer_band
        return len(values) == self.depth <= len(band) and all(
            inner.variable in values and values[inner.variable].terms == {outer.variable: 1}
            for inner, outer in zip(band, self.draft.levels)
        )

    @property
    def inner_levels(self) -> list[Level]:
        """The producer's loops that stay."""
        return [
            level for level in self.pair.producer_band if level.variable not in self.draft.values
        ]

    def dim_of(self, level: Level) -> LoopDim:
        return self.draft.bounds.get(level.variable, level.dim)

    @property
    def ranges(self) -> dict[Atom, Interval]:
        """Those that still hold: a widened loop also widens the loops that it bounds."""
        domain, widened = body_domain(self.pair.hosts[-1].loop), set(self.draft.bounds)
        for level in domain.levels if widened else ():
            bounds = (*level.dim.lower, *level.dim.upper)
            if any(atom in widened for expr in bounds for atom in expr.variables()):
                widened.add(level.variable)
        return {atom: ends for atom, ends in domain.ranges.items() if atom not in widened}


def producer_points(pair: Pair) -> Points:
    return points_of(body_domain(pair.producer_band[-1].loop))


def consumer_points(pair: Pair, draft: Draft) -> Points:
    """The iterations of the fused levels in which the consumer has its own work."""
    innermost = (
        pair.consumer_band[len(draft.interchanged) - 1] if draft.interchanged else draft.levels[-1]
    )
    variables = [*pair.outer, *(level.variable for level in draft.levels)]
    if not draft.interchanged:
        return points_of(body_domain(innermost.loop)).over(variables)
    return _within(
        points_of(domain_of(pair.consumer)).over(variables), (v.dim for v in draft.levels)
    )


def _within(points: Points, dims: Iterable[LoopDim]) -> Points:
    for dim in dims:
        points = points.where(loop_cases(dim))
    return points


def _guard(wanted: Points, context: Points) -> tuple[Constraint, ...] | None:
    if context <= wanted:
        return ()
    cases = (context & wanted).conditions(context)
    return cases[0] if len(cases) == 1 else None


def printable(expr: Expr, pair: Pair) -> Expr | None:
    """In values that an affine map inside the consumer can take."""
    if not fits_in_index(expr):
        return None
    named: dict[Atom, Expr] = {}
    for atom in expr.variables():
        if isinstance(atom, Extent) or (isinstance(atom, Value) and not _can_be_dim(atom, pair)):
            uses = (
                use
                for nest in (pair.producer, pair.consumer)
                for op in nest.walk()
                for use in op.uses
            )
            same = (u.value for u in uses if u.role and compose(u.value.expr).as_variable == atom)
            value = next((value for value in same if _can_be_dim(value, pair)), None)
            if value is None:
                return None
            named[atom] = value.expr
    return expr.substitute(named.get) if named else expr


def _can_be_dim(value: Value, pair: Pair) -> bool:
    if pair.producer.defines(value) or pair.consumer.defines(value):
        block = value.block
        return block is not None and not any(cannot_be_dim(value, op) for op in block.ops[:1])
    return is_symbolic(value) or not cannot_be_dim(value, pair.consumer)


def preamble_place(pair: Pair, exprs: Iterable[Expr]) -> Op:
    """The op above which loose bounds are computed: older MLIR has symbols only outside nests."""
    top = pair.consumer.top
    atoms = (atom for expr in exprs for atom in (printable(expr, pair) or expr).variables())
    is_inside = any(isinstance(atom, Value) and top.defines(atom) for atom in atoms)
    return pair.consumer if is_inside else top


def _printed_exprs(schedule: Schedule) -> Sequence[Expr]:
    draft = schedule.draft
    return [
        *draft.values.values(),
        *(expr for dim in draft.bounds.values() for expr in (*dim.lower, *dim.upper)),
        *draft.loose_bounds,
        *(expr for expr, _ in (*schedule.producer_guard, *schedule.consumer_guard)),
    ]


def _is_bounded_by_sibling(level: Level, draft: Draft) -> bool:
    """The variables of one `affine.parallel` cannot bound each other."""
    dim, siblings = draft.bounds.get(level.variable), level.loop.body.arguments
    exprs = (expr.substitute(draft.values.get) for expr in (*dim.lower, *dim.upper)) if dim else ()
    return any(atom in siblings for expr in exprs for atom in expr.variables())


def _spreads_grouped_name(pair: Pair, draft: Draft) -> bool:
    """Whether a `%r#1` could end up twice in one list, which `can_be_subscripts` forbids."""
    levels = (*pair.producer_band, *draft.levels)
    dims = [draft.bounds.get(v.variable) for v in levels if v.loop.name == "affine.parallel"]
    exprs = [*draft.values.values(), *(e for dim in dims if dim for e in (*dim.lower, *dim.upper))]
    return any(is_grouped(atom) for expr in exprs for atom in expr.variables())


def completed(pair: Pair, draft: Draft) -> Schedule | None:
    """Adds the guards that keep each nest to its own iterations."""
    if any(_is_bounded_by_sibling(level, draft) for level in (*pair.producer_band, *draft.levels)):
        return None
    if _spreads_grouped_name(pair, draft):
        return None
    own = context = consumer_points(pair, draft)
    consumer_guard: tuple[Constraint, ...] | None = ()
    if any(level.variable in draft.bounds for level in draft.levels):
        dims = (draft.bounds.get(level.variable, level.dim) for level in draft.levels)
        context = _within(points_of(domain_of(pair.consumer)).over(own.variables), dims)
        consumer_guard = _guard(own, context) if own <= context else None
    points = context.over([*context.variables, *(level.variable for level in pair.producer_band)])
    for level in pair.producer_band:
        if (value := draft.values.get(level.variable)) is not None:
            points = points.where((((level.variable.expr - value, True),),))
        else:
            points = _within(points, [draft.bounds.get(level.variable, level.dim)])
    guard = _guard(producer_points(pair), points)
    if guard is None or consumer_guard is None:
        return None
    guard = tuple((expr.substitute(draft.values.get), is_equality) for expr, is_equality in guard)
    schedule = Schedule(pair, draft, guard, consumer_guard, points.where((guard,)))
    is_printable = all(printable(expr, pair) for expr in _printed_exprs(schedule))
    return schedule if is_printable and not schedule.points.is_empty else None


def rebounded(dim: LoopDim, lower: Sequence[Expr], upper: Sequence[Expr]) -> LoopDim:
    return replace(dim, lower=tuple(lower), upper=tuple(upper))
