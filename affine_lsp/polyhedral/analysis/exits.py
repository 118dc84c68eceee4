"""Finds the ops that order a loop's iterations by deciding whether the later ones run at all."""

from collections.abc import Callable, Iterator
from itertools import product

import islpy as isl

from affine_lsp.ir.memory.domains import body_domain, domain_of, is_transparent
from affine_lsp.ir.memory.termination import may_not_return, may_trap
from affine_lsp.ir.ops import Op
from affine_lsp.polyhedral.budget import budget
from affine_lsp.polyhedral.relations.access_relation import AccessRelation
from affine_lsp.polyhedral.relations.conflicts import races
from affine_lsp.polyhedral.sets.points import points_of


def _statements_with(parent: Op, has_effect: Callable[[Op], bool]) -> Iterator[Op]:
    """Yields the ops that have the effect. One whose regions are not modelled counts as a whole."""
    for op in (op for block in parent.blocks() for op in block.ops):
        if op.regions and is_transparent(op):
            yield from _statements_with(op, has_effect)
        elif any(map(has_effect, op.walk())):
            yield op


def _runs_of(op: Op, depth: int) -> AccessRelation:
    """Returns a relation in which all runs of all ops touch one cell, as `check` has it."""
    domain = domain_of(op).during(depth)
    return AccessRelation(
        isl.Map.from_domain(points_of(domain).set), None, (*domain.variables,), ()
    )


def ordering_exit(loop: Op) -> Op | None:
    """Finds an op that may not return, before an op of a later iteration that may fail too."""
    exits = list(_statements_with(loop, may_not_return))
    traps = list(_statements_with(loop, may_trap)) if exits else []
    depths = range(len(domain_of(loop).levels), len(body_domain(loop).levels))
    with budget():
        for first, second, depth in product(exits, exits + traps, depths):
            if races(_runs_of(first, depth), _runs_of(second, depth), depth) is not None:
                return first
    return None
