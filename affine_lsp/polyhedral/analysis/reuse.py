"""Finds the cells, or cache lines, that a later iteration of a loop comes back to."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

from affine_lsp.ir.memory.access import Access, Lane, are_apart
from affine_lsp.ir.memory.accesses import accesses_during
from affine_lsp.ir.memory.buffers import Buffer
from affine_lsp.ir.memory.control import trip_count
from affine_lsp.ir.memory.domains import body_domain, domain_of
from affine_lsp.ir.memory.strides import stride_along
from affine_lsp.ir.ops import Op, Value
from affine_lsp.polyhedral.model.op_relations import relation_of
from affine_lsp.polyhedral.relations.conflicts import outer_pairs, races
from affine_lsp.polyhedral.sets.extremes import least

CACHE_LINE = 64
_MAX_COMPARED = 8  # This many accesses to one buffer are compared.


@dataclass(frozen=True, slots=True)
class CarriedReuse:
    """Describes the strongest kind of reuse that a loop has of one buffer."""

    access: Access
    is_invariant: bool = False  # Every iteration touches the same cells.
    distance: int | None = None  # Or else a cell is first touched again after this many iterations.
    per_line: int | None = None  # Or else this many iterations share a cache line.


def _differ_by_a_symbol(first: Access, second: Access) -> bool:
    """Tells whether a value that is known only at run time decides how far apart the two are."""
    counters = {*first.domain.variables, *second.domain.variables}
    differences = (a - b for a, b in zip(first.cells or (), second.cells or ()) if a and b)
    atoms = (atom for difference in differences for atom in difference.variables())
    return any(atom not in counters and not isinstance(atom, Lane) for atom in atoms)


def _least_distance(accesses: Sequence[Access], outer: int, step: int) -> int | None:
    distances = []
    for first, second in product(accesses, repeat=2):
        if are_apart(first, second) or _differ_by_a_symbol(first, second):
            continue
        if (pairs := races(relation_of(first), relation_of(second), outer)) is not None:
            distances.append(least(outer_pairs(pairs, outer + 1).deltas(), outer))
    return min((-(-distance // step) for distance in distances if distance), default=None)


def _reuse_of(accesses: Sequence[Access], outer: int) -> CarriedReuse | None:
    first = accesses[0]
    level = first.domain.levels[outer]
    strides = [stride_along(access, level) for access in accesses]
    if all(_ignores(access, outer) for access in accesses):
        return CarriedReuse(first, is_invariant=True)
    step = level.dim.step.as_constant
    if step and (distance := _least_distance(accesses[:_MAX_COMPARED], outer, step)):
        return CarriedReuse(first, distance=distance)
    sizes = [abs(stride.bytes) if stride and stride.bytes else CACHE_LINE for stride in strides]
    per_line = CACHE_LINE // max(sizes)
    return CarriedReuse(first, per_line=per_line) if per_line > 1 else None


def _ignores(access: Access, outer: int) -> bool:
    """Tells whether neither its cells nor the bounds and guards inside depend on the loop."""
    counter = access.domain.variables[outer]
    exprs = [cell for cell in access.cells or () if cell]
    domain = access.domain
    while domain.parent and len(domain.parent.levels) > outer:
        exprs += (expr for case in domain.cases for expr, _ in case)
        domain = domain.parent
    is_unconditional = access.domain.opaque_control is domain.opaque_control
    return is_unconditional and not any(counter in expr.variables() for expr in exprs)


def reuse_in(loop: Op) -> Iterator[CarriedReuse]:
    """Yields the reuse in a loop of one variable, of known cells of the buffers from outside."""
    outer = len(domain_of(loop).levels)
    levels = body_domain(loop).levels
    if len(levels) != outer + 1 or trip_count(levels[-1].dim) in (0, 1):
        return
    by_buffer: dict[Buffer | Value | None, list[Access]] = {}
    for access in accesses_during(loop):
        value = access.buffer.value
        if not access.doubt and not (value and loop.defines(value)):
            by_buffer.setdefault(access.holder, []).append(access)
    for accesses in by_buffer.values():
        if reuse := _reuse_of(accesses, outer):
            yield reuse
