"""Finds the ops that order a loop's iterations by deciding whether the later ones run at all."""

from itertools import product

from affine_lsp.ir.memory.domains import body_domain, domain_of
from affine_lsp.ir.memory.termination import may_not_return
from affine_lsp.ir.ops import Op
from affine_lsp.polyhedral.budget import budget
from affine_lsp.polyhedral.model.events import exits_and_traps
from affine_lsp.polyhedral.model.extraction import region_of
from affine_lsp.polyhedral.relations.conflicts import races


def ordering_exit(loop: Op) -> Op | None:
    """Finds an op that may not return, before an op of a later iteration that may fail too."""
    if not any(map(may_not_return, loop.walk())):
        return None
    depths = range(len(body_domain(loop).levels) - len(domain_of(loop).levels))
    with budget():
        region = region_of([loop])
        statements = region.scop.statements_in(region.scop.roots)
        pairs = exits_and_traps(region.scop, statements, statements)
        for (exit_, trap), depth in product(pairs, depths):
            if races(exit_.relation, trap.relation, depth) is not None:
                return region.ops[exit_.site.statement]
    return None
