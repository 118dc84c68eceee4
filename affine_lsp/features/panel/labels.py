"""Gives nests short names, by which a reader can tell them apart."""

from affine_lsp.editing.expressions import print_expr
from affine_lsp.features.panel.nest import deepest_in
from affine_lsp.features.wording import phrases
from affine_lsp.ir.memory.accesses import accesses_in
from affine_lsp.ir.memory.control import most_trips, trip_count
from affine_lsp.ir.memory.domains import Level, body_domain, domain_of
from affine_lsp.ir.ops import LoopData, Op
from affine_lsp.polyhedral.analysis.parallelism import has_iterations

_MAX_WRITTEN = 2


def header_label(op: Op) -> str:
    """Returns `for %i, %j`, with the loops that are all that it holds; for another op, its name."""
    if not isinstance(op.data, LoopData):
        return phrases.op_name(op)
    names, inner = [], [op]
    while len(inner) == 1 and isinstance(data := inner[0].data, LoopData):
        names += [dim.variable.name for dim in data.dims]
        inner = [child for block in inner[0].blocks() for child in block.ops if child.regions]
    return f"{op.name.rpartition('.')[2]} {', '.join(names)}"


def _trips(level: Level) -> str:
    dim = level.dim
    if (count := trip_count(dim)) is not None:
        return str(count)
    step = dim.step.as_constant
    spans = [upper - lower for upper in dim.upper for lower in dim.lower]
    ranges = body_domain(level.loop).ranges
    if step and (most := most_trips(dim.lower, dim.upper, step, ranges)) is not None:
        return f"≤{most}"
    if step != 1 or len(spans) != 1:
        return "?"
    text = print_expr(spans[0])
    return f"({text})" if " " in text else text


def work_label(op: Op) -> str:
    """Returns the trip counts along the deepest path, and what is written there."""
    if not has_iterations(op):
        return header_label(op)
    levels = body_domain(deepest_in(op)).levels[len(domain_of(op).levels) :]
    writes = (access for access in accesses_in(op) if access.writes and not access.is_dealloc)
    arrays_first = sorted(writes, key=lambda access: access.cells == ())
    written = [*dict.fromkeys(access.buffer.name for access in arrays_first)]
    written = written or [result.spelling for result in op.results]
    if len(written) > _MAX_WRITTEN:
        written[_MAX_WRITTEN - 1 :] = [f"{len(written) - _MAX_WRITTEN + 1} more"]
    counts = "×".join(map(_trips, levels))
    return f"{counts} → {', '.join(written)}" if written else counts
