"""Finds what a conditional writes whichever arm it takes, though its condition is not known."""

from collections.abc import Sequence
from functools import reduce

import islpy as isl

from affine_lsp.ir.memory.access import Access, Lane
from affine_lsp.ir.memory.buffers import Buffer
from affine_lsp.ir.memory.domains import domain_of
from affine_lsp.ir.op_table import Trait, has_trait
from affine_lsp.ir.ops import Op
from affine_lsp.polyhedral.budget import next_step
from affine_lsp.polyhedral.model.op_relations import OpRelation, params_in
from affine_lsp.polyhedral.relations.footprints import cells_by_iteration
from affine_lsp.polyhedral.sets.expressions import OUT


def _common_write(op: Op, writes: Sequence[OpRelation]) -> OpRelation | None:
    """Returns a write by the conditional itself, to the cells that all of its arms write."""
    domain, first = domain_of(op), writes[0]
    depth, arms = len(domain.levels), []
    for block in op.blocks():
        own = [write for write in writes if write.access.op.ancestor_in(block)]
        if not own:
            return None
        next_step()
        arms.append(cells_by_iteration(own, depth))
    cells = reduce(isl.Map.intersect, arms).coalesce()
    if cells.is_empty():
        return None
    access = Access(op, domain, first.access.buffer, True, first.access.memref, doubt=None)
    loops = tuple(domain.variables)
    variables = (*loops, *map(Lane, range(cells.dim(OUT))))
    relation, params = cells.range_map().flatten_domain(), params_in(writes)
    return OpRelation(
        relation, access.buffer, loops, (), access, variables, params, first.allocation_depth
    )


def writes_of_all_arms(writes: Sequence[OpRelation]) -> list[OpRelation]:
    """Returns, for each conditional and buffer, one write that stands for those of its arms.

    It comes neither before nor after the ops in its own arms.
    """
    pending: dict[tuple[Op, Buffer], list[OpRelation]] = {}

    def note(write: OpRelation) -> None:
        op, buffer = write.access.domain.opaque_control, write.access.buffer
        if op is None or not has_trait(op, Trait.CONDITIONAL) or not op.regions[1:]:
            return
        if write.has_known_cells and not (buffer.value and op.defines(buffer.value)):
            pending.setdefault((op, buffer), []).append(write)

    for write in writes:
        note(write)
    found = []
    while pending:
        innermost = max(pending, key=lambda key: key[0].start)
        if common := _common_write(innermost[0], pending.pop(innermost)):
            found.append(common)
            note(common)
    return found
