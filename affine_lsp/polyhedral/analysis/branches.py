"""What a conditional writes whichever arm it takes, even though its condition is not known."""

from collections.abc import Sequence
from functools import reduce

import islpy as isl

from affine_lsp.ir.memory.access import Access, Lane
from affine_lsp.ir.memory.buffers import Buffer
from affine_lsp.ir.memory.domains import domain_of
from affine_lsp.ir.op_table import Trait, has_trait
from affine_lsp.ir.ops import Op
from affine_lsp.polyhedral.analysis.relations import AccessRelation
from affine_lsp.polyhedral.budget import next_step
from affine_lsp.polyhedral.sets.expressions import IN, OUT


def _common_write(op: Op, writes: Sequence[AccessRelation]) -> AccessRelation | None:
    """Its events are the conditional's iterations, each with every cell that is then written."""
    domain, first = domain_of(op), writes[0]
    depth, arms = len(domain.levels), []
    for block in op.blocks():
        own = [write for write in writes if write.access.op.ancestor_in(block)]
        if not own:
            return None
        next_step()
        parts = (w.relation.project_out(IN, depth, len(w.variables) - depth) for w in own)
        arms.append(reduce(isl.Map.union, parts))
    cells = reduce(isl.Map.intersect, arms).coalesce()
    if cells.is_empty():
        return None
    access = Access(op, domain, first.access.buffer, True, first.access.memref, doubt=None)
    variables = (*domain.variables, *map(Lane, range(cells.dim(OUT))))
    params = {name: atom for write in writes for name, atom in write.params.items()}
    relation = cells.range_map().flatten_domain()
    return AccessRelation(access, variables, depth, relation, params, None, first.allocation_depth)


def writes_of_all_arms(writes: Sequence[AccessRelation]) -> list[AccessRelation]:
    """For each conditional and buffer, one write that stands for those of its arms.

    It comes neither before nor after the ops in its own arms.
    """
    pending: dict[tuple[Op, Buffer], list[AccessRelation]] = {}

    def note(write: AccessRelation) -> None:
        op, buffer = write.access.domain.opaque_control, write.access.buffer
        if op is None or not has_trait(op, Trait.CONDITIONAL) or not op.regions[1:]:
            return
        if not write.cell_doubt and not (buffer.value and op.defines(buffer.value)):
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
