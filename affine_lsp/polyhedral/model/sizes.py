"""Turns the sizes of a scop into parameters, so that one proof serves all nests of its shape.

The layers of a model differ only in their loop bounds. The *general* scop is the given one for
certain values of its new parameters, which satisfy its context. So what is proven of it holds.

Only scops of differences, `x - y + c >= 0`, are made general, and their sizes stay further apart
than their offsets can bridge. A question then has one answer for all the sizes, and none is lost.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from affine_lsp.ir.affine import Atom, Expr, constant, variable
from affine_lsp.ir.memory.domains import Cases
from affine_lsp.polyhedral.schedule import Arms, Band, Change, Run, Schedule, walk
from affine_lsp.polyhedral.scop import (
    Branch,
    IterationDomain,
    Loop,
    Node,
    Parameter,
    ParameterFacts,
    Scop,
    Statement,
    Variable,
)

_MAX_SIZES = 6  # Each parameter slows isl down.
_LINEAR = frozenset((Variable, Parameter))


class Sizes(NamedTuple):
    """Holds the sizes of a scop. Constants that lie close together are one size, with offsets."""

    # Each has its least and its greatest constant, and they are in rising order.
    clusters: tuple[tuple[int, int], ...]
    margin: int  # This is the least distance between two clusters, and from zero to the first.
    first: int  # The first size's parameter has this number.

    @property
    def values(self) -> dict[Atom, int]:
        return {Parameter(self.first + k): low for k, (low, _) in enumerate(self.clusters)}

    def context(self) -> Cases:
        return _apart(tuple([high - low for low, high in self.clusters]), self.margin, self.first)

    def general(self, expr: Expr) -> Expr:
        """Puts a size's parameter in place of a constant that is close to that size."""
        if not expr.const:
            return expr
        magnitude, reach = abs(expr.const), self.margin // 2
        for position, (low, high) in enumerate(self.clusters):
            if low - reach < magnitude <= high + reach:
                sign = 1 if expr.const > 0 else -1
                size: dict[Atom, int] = {Parameter(self.first + position): sign}
                return Expr(expr.terms | size, expr.const - sign * low)
        return expr

    def concrete(self, expr: Expr) -> Expr:
        return expr.substitute(self._value_of)

    def _value_of(self, atom: Atom) -> Expr | None:
        if isinstance(atom, Parameter) and atom.number >= self.first:
            return constant(self.clusters[atom.number - self.first][0])
        return None

    def conditions(self, conditions: tuple[Cases, ...]) -> tuple[Cases, ...]:
        return tuple([_general_cases(self, cases) for cases in conditions])

    def schedule(self, schedule: Schedule) -> Schedule | None:
        """Makes a schedule general, unless it brings in tiles, strides or sums."""
        for item in walk(schedule):
            values = (value for _, value in item.binding) if isinstance(item, Run) else ()
            guards = () if isinstance(item, Arms) else item.where
            if isinstance(item, Band) and (item.counter.roles or item.is_unrolled or item.header):
                return None
            if not all(map(_is_subscript, values)) or not all(map(_has_differences, guards)):
                return None
        return self._schedule(schedule)

    def _schedule(self, schedule: Schedule) -> Schedule:
        return tuple(map(self._item, schedule))

    def _item(self, item: Run | Band | Arms) -> Run | Band | Arms:
        if isinstance(item, Arms):
            return Arms(item.branch, tuple(map(self._schedule, item.arms)))
        where = self.conditions(item.where)
        if isinstance(item, Band):
            return item._replace(body=self._schedule(item.body), where=where)
        binding = tuple((counter, self.general(value)) for counter, value in item.binding)
        return item._replace(binding=binding, where=where)


@lru_cache(maxsize=64)
def _apart(widths: tuple[int, ...], margin: int, first: int) -> Cases:
    """Returns the constraints that keep each size `margin` above the one before it."""
    sizes = [variable(Parameter(first + k)) for k in range(len(widths))]
    tops = [size + width for size, width in zip(sizes, widths)]
    gaps = (size - top for size, top in zip(sizes, [constant(0), *tops]))
    return (tuple((gap - margin, False) for gap in gaps),)


@lru_cache(maxsize=256)
def _general_cases(sizes: Sizes, cases: Cases) -> Cases:
    general = (tuple([(sizes.general(e), is_zero) for e, is_zero in case]) for case in cases)
    return _interned_cases(tuple(general))


@lru_cache(maxsize=256)
def _general_ends(sizes: Sizes, upper: tuple[Expr, ...]) -> tuple[Expr, ...]:
    return tuple([sizes.general(bound - 1) + 1 for bound in upper])


@lru_cache(maxsize=1024)
def _interned_cases(cases: Cases) -> Cases:
    return cases


def _has_differences(cases: Cases) -> bool:
    return all(_is_difference(expr) for case in cases for expr, _ in case)


def _is_difference(expr: Expr) -> bool:
    """Tells whether the expression is `x - y + c`, with or without `x` and `y`."""
    is_linear = _LINEAR.issuperset(map(type, expr.terms))
    return is_linear and tuple(expr.terms.values()) in ((1,), (-1,), (), (1, -1), (-1, 1))


def _is_subscript(expr: Expr) -> bool:
    """Tells whether the expression is `x + c`, or just `c`."""
    return _is_difference(expr) and -1 not in expr.terms.values()


def _margin(offset: int) -> int:
    """Returns how far apart sizes must be. A chain of accesses adds up only a few offsets."""
    return 4 + 3 * offset


def _sizes_of(scop: Scop, domains: Iterable[IterationDomain]) -> Sizes | None:
    """Finds the sizes of a scop, or returns None if it has more than differences."""
    references = [r for node in scop.nodes if isinstance(node, Statement) for r in node.references]
    starts = [bound for node in scop.nodes if isinstance(node, Loop) for bound in node.lower]
    offsets = {*starts, *(cell for each in references for cell in each.cells if cell)}
    conditions = {id(c): c for c in chain(scop.context, *(d.conditions for d in domains))}
    bounds = {expr for cases in conditions.values() for case in cases for expr, _ in case}
    if any(each.lanes for each in references) or not all(map(_is_subscript, offsets)):
        return None
    if not all(map(_is_difference, bounds)):
        return None
    offset = max((abs(each.const) for each in offsets), default=0)
    return _clustered({abs(bound.const) for bound in bounds}, offset, len(scop.parameters))


def _clustered(constants: Iterable[int], offset: int, first: int) -> Sizes | None:
    """Groups constants into sizes. One that is too small for a size counts as an offset."""
    margin, clusters = _margin(offset), list[tuple[int, int]]()
    for magnitude in sorted(constants):
        if magnitude < margin:
            margin = max(margin, _margin(magnitude))
        elif clusters and magnitude < clusters[-1][1] + margin:
            clusters[-1] = clusters[-1][0], magnitude
        else:
            clusters.append((magnitude, magnitude))
    is_few = 0 < len(clusters) <= _MAX_SIZES
    return Sizes(tuple(clusters), margin, first) if is_few else None


def _general_node(node: Node, domain: IterationDomain, sizes: Sizes) -> Node:
    if isinstance(node, Loop):
        upper = _general_ends(sizes, node.upper)
        is_fixed = not any(bound.terms for bound in (*node.lower, *upper))
        return node._replace(
            domain=domain, upper=upper, interval=node.interval if is_fixed else None
        )
    if isinstance(node, Branch) and node.conditions:
        return node._replace(domain=domain, conditions=sizes.conditions(node.conditions))
    return node._replace(domain=domain)


@lru_cache(maxsize=256)
def _interned(scop: Scop) -> Scop:
    return scop


@lru_cache(maxsize=64)
def generalized(scop: Scop) -> tuple[Scop, Sizes] | None:
    """Returns the general scop and the real sizes, or None where the sizes have to stay.

    The general scop is enough to reason about order, but not about cost.
    """
    # The nodes of a block share one domain.
    own = {id(node.domain): node.domain for node in scop.nodes}
    sizes = None if scop.is_general else _sizes_of(scop, own.values())
    if sizes is None:
        return None
    domains = {k: d._replace(conditions=sizes.conditions(d.conditions)) for k, d in own.items()}
    general = replace(
        scop,
        nodes=tuple(_general_node(node, domains[id(node.domain)], sizes) for node in scop.nodes),
        buffers=tuple(buffer._replace(shape=None) for buffer in scop.buffers),
        parameters=(ParameterFacts(),) * (sizes.first + len(sizes.clusters)),
        context=(*sizes.conditions(scop.context), sizes.context()),
        is_general=True,
    )
    return _interned(general), sizes


_general_schedule = lru_cache(maxsize=16)(Sizes.schedule)


def generalized_change(scop: Scop, change: Change) -> tuple[Scop, Change, Sizes] | None:
    """Returns the general scop, the same change of it, and the real sizes, if there are such."""
    found = generalized(scop)
    if found is None:
        return None
    general, sizes = found
    schedule = _general_schedule(sizes, change.schedule)
    return None if schedule is None else (general, Change(schedule, change.storage), sizes)
