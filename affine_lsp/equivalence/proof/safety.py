"""Where a program is undefined: stray accesses, freed buffers and races."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from itertools import islice

import islpy as isl

from affine_lsp.equivalence.dataflow.flow import Flow
from affine_lsp.equivalence.dataflow.sets import where
from affine_lsp.equivalence.model.indices import Parameters
from affine_lsp.equivalence.model.program import Misuse, Requirement
from affine_lsp.equivalence.model.terms import Access, Buffer, Read, Write
from affine_lsp.ir.affine import variable
from affine_lsp.ir.ops import Op
from affine_lsp.ir.types import BOOLEAN
from affine_lsp.polyhedral.budget import next_step
from affine_lsp.polyhedral.legality.events import shared_length
from affine_lsp.polyhedral.sets.expressions import IN, OUT
from affine_lsp.polyhedral.sets.points import universe

_MAX_DEFINITIONS = 4  # Each may double the pieces of every set in the proof.


@dataclass(frozen=True)
class Violation:
    requirement: Requirement
    points: isl.Set

    @property
    def is_fault(self) -> bool:
        """Whether a run certainly goes wrong there."""
        return self.requirement.is_certain and self.requirement.misuse is not Misuse.NEGATIVE_SIZE


@dataclass(frozen=True)
class Race:
    op: Op  # a parallel loop, or a copy between cells of one buffer
    buffer: Buffer


def possible_parameters(parameters: Parameters) -> isl.Set:
    flags = [name for name, term in parameters.derived.items() if term.operation.type == BOOLEAN]
    bounds = [(variable(name), False) for name in (*parameters.extents, *flags)]
    bounds += [(-variable(name) + 1, False) for name in flags]
    conditions = [(tuple(bounds),), *islice(parameters.definitions(), _MAX_DEFINITIONS)]
    return reduce(where, conditions, universe(0)).params()


def violations(flow: Flow, context: isl.Set) -> Iterator[Violation]:
    """The iterations that break a requirement, for parameters in the context."""
    seen = set()
    for requirement in flow.program.requirements:
        for margin in requirement.margins:
            if (key := (margin, requirement.domain, requirement.is_certain)) in seen:
                continue
            seen.add(key)
            points = where(flow.points(requirement.domain), (((-margin - 1, False),),))
            is_empty = points.is_empty() or (points := points.intersect_params(context)).is_empty()
            next_step()
            if not is_empty:
                yield Violation(requirement, points)


def defined_parameters(flow: Flow, context: isl.Set) -> tuple[isl.Set, Violation | None]:
    """Those for which the program is not certain to be undefined, and the last that cut them."""
    last = None
    for violation in violations(flow, context):
        if violation.requirement.is_certain and not context.is_empty():
            context, last = context.subtract(violation.points.params()).coalesce(), violation
    return context, last


def _racing_loop(flow: Flow, write: Access, other: Access, context: isl.Set) -> Op | None:
    counters = write.domain.counters[: shared_length(write.domain.counters, other.domain.counters)]
    depths = [k for k, each in enumerate(counters) if each.is_parallel and k >= write.buffer.depth]
    if not depths or not flow.may_meet(write, other):
        return None
    pairs = flow.timed(write).relation.apply_range(flow.timed(other).relation.reverse())
    for depth in depths:
        inside = reduce(lambda pairs, k: pairs.equate(IN, k, OUT, k), range(depth), pairs)
        apart = inside.order_lt(IN, depth, OUT, depth) | inside.order_gt(IN, depth, OUT, depth)
        is_racing = not apart.intersect_params(context).is_empty()
        next_step()
        if is_racing:
            return counters[depth].loop
    return None


def _overlaps(flow: Flow, read: Read, write: Write, context: isl.Set) -> bool:
    """Whether one run of a copy writes a cell that it also copies to another."""
    pairs = flow.timed(write).relation.apply_range(flow.timed(read).relation.reverse())
    depth = len(write.domain.counters)
    pairs = reduce(lambda pairs, k: pairs.equate(IN, k, OUT, k), range(depth), pairs)
    is_overlapping = not pairs.intersect_params(context).is_identity()
    next_step()
    return is_overlapping


def race_in(flow: Flow, context: isl.Set) -> Race | None:
    """An op whose steps have no order, while one of them writes a cell that another touches."""
    program = flow.program
    for read, write in program.overlaps:
        if write.op and _overlaps(flow, read, write, context):
            return Race(write.op, write.buffer)
    concurrent: dict[tuple[Buffer, object], list[Access]] = {}
    writes = [write for own in program.writes.values() for write in own]
    for access in (*writes, *program.reads):
        outermost = next((each for each in access.domain.counters if each.is_parallel), None)
        if outermost and not access.buffer.is_reduction:
            concurrent.setdefault((access.buffer, outermost), []).append(access)
    for write in writes:
        outermost = next((each for each in write.domain.counters if each.is_parallel), None)
        for other in concurrent.get((write.buffer, outermost), ()):
            if loop := _racing_loop(flow, write, other, context):
                return Race(loop, write.buffer)
    return None
