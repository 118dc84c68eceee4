"""Solves for facts about a function that follow from those about its callees, or its callers."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from affine_lsp.ir.memo import Remembered, memoized

Fact = TypeVar("Fact")
Node = TypeVar("Node", bound=Remembered)  # It is a function, or a question about one.
Neighbours = Callable[[Node], Iterable[Node]]


def _post_order(
    start: Node, neighbours: Neighbours[Node], is_solved: Callable[[Node], bool]
) -> list[Node]:
    """Lists the unsolved functions that `start` leads to.

    It keeps its own stack, for long chains.
    """
    order, seen, stack = [], {start}, [(start, iter(neighbours(start)))]
    while stack:
        function, pending = stack[-1]
        fresh = next((f for f in pending if f not in seen and not is_solved(f)), None)
        if fresh is None:
            order.append(function)
            stack.pop()
        else:
            seen.add(fresh)
            stack.append((fresh, iter(neighbours(fresh))))
    return order


def fixed_point(
    neighbours: Neighbours[Node],
    initial: Fact,
    update: Callable[[Node, Callable[[Node], Fact]], Fact],
) -> Callable[[Node], Fact]:
    """Returns a memoized solution of `fact(f) == update(f, fact)`, reached from `initial`.

    `update` is monotone, and asks only about a function's neighbours. Each function outside a
    cycle is solved once, so a chain of calls costs no more than its length.
    """

    def is_solved(function: Node) -> bool:
        return function.memo.knows(solve, function)

    @memoized
    def solve(function: Node) -> Fact:
        facts = dict.fromkeys(_post_order(function, neighbours, is_solved), initial)

        def fact_of(other: Node) -> Fact:
            return facts[other] if other in facts else solve(other)

        is_changing = True
        while is_changing:
            before = list(facts.values())
            for each in facts:
                facts[each] = update(each, fact_of)
            is_changing = before != list(facts.values())
        return facts[function]

    def solution(function: Node) -> Fact:
        if not is_solved(function):
            for each in _post_order(function, neighbours, is_solved):
                solve(each)
        return solve(function)

    return solution
