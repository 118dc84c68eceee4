"""Lays out a packed buffer, with an axis for each loop that moves an access to it."""

from collections.abc import Iterable, Sequence
from functools import partial
from math import prod

from affine_lsp.editing.expressions import can_be_subscripts
from affine_lsp.editing.packed_buffers import Packing
from affine_lsp.ir.affine import Atom, Expr, constant
from affine_lsp.ir.memory.access import Access
from affine_lsp.ir.memory.domains import Level
from affine_lsp.ir.ops import LoopDim, Op, Value
from affine_lsp.ir.verifier.affine_rules import is_valid_dim
from affine_lsp.polyhedral.model.extraction import ScopRegion
from affine_lsp.polyhedral.probes import points_of_domain
from affine_lsp.polyhedral.scanning import names_each_cell_once, scan
from affine_lsp.polyhedral.scop import Statement, Variable
from affine_lsp.transforms.steps.outcomes import Objection

MAX_MEGABYTES = 256
_NARROW = 32


def _counts_tiles(outer: Level, inner: Level) -> bool:
    """Tells whether each iteration of the outer loop gives the inner one another stretch."""
    factors = [
        {bound.terms.get(outer.variable, 0) for bound in side}
        for side in (inner.dim.lower, inner.dim.upper)
    ]
    return any(abs(factor * outer.dim.step.const) > 1 for factor in factors[0] & factors[1])


def levels_inside(access: Access, loop: Op) -> list[Level]:
    return [level for level in access.domain.levels if loop.contains(level.loop)]


def moving_levels(access: Access, loop: Op) -> list[Level]:
    """Returns the loops, from `loop` inwards, that are in the subscripts or tile one that is."""
    atoms = {atom for subscript in access.subscripts or () for atom in subscript.variables()}
    moving: list[Level] = []
    for level in reversed(levels_inside(access, loop)):
        if level.variable in atoms or any(_counts_tiles(level, inner) for inner in moving):
            moving.insert(0, level)
    return moving


def _written(exprs: Iterable[Expr], region: ScopRegion, access: Op) -> tuple[Expr, ...]:
    """Returns expressions of the scop, or composed ones, over values that the copy can name."""
    (loop,), positions = region.roots, {atom: own for own, atom in region.atoms.items()}

    def value_of(atom: Atom) -> Expr:
        own = positions.get(atom, atom)
        value = region.atoms[own] if isinstance(own, Variable) else region.names.get(own, atom)
        if isinstance(value, Value):
            is_in_sight = isinstance(own, Variable) or not loop.defines(value)
            if is_in_sight and is_valid_dim(value):
                return value.expr
        raise Objection("{op} depends on a value that an affine loop cannot take", access)

    return tuple(expr.substitute(value_of) for expr in exprs)


def _require_modest_size(packing: Packing, moving: Sequence[Level], sizes: Sequence[Expr]) -> None:
    """Each axis whose size is only known at run time has to walk its own axis of the source."""
    op, advice = packing.accesses[0], "pack it in a loop further in"
    fixed = prod(size.const for size in sizes if not size.terms)
    if fixed * (packing.source_type.element.bytes or 1) > MAX_MEGABYTES * 2**20:
        reason = f"the packed buffer for {{op}} is past the limit of {MAX_MEGABYTES} MB"
        raise Objection(f"{reason}; {advice}", op)
    free_axes = list(packing.source_subscripts)
    for level in (level for level, size in zip(moving, sizes) if size.terms):
        own = [each.variable for each in moving if each is level or _counts_tiles(level, each)]
        axis = next((each for each in free_axes if not each.terms.keys().isdisjoint(own)), None)
        if axis is None:
            reason = "the packed buffer for {op} could be far larger than the one that it copies"
            raise Objection(f"{reason}; {advice}", op)
        free_axes.remove(axis)


def _along_rows(
    dims: Sequence[LoopDim], subscripts: Sequence[Expr], innermost: Atom | None
) -> Sequence[LoopDim]:
    """Orders the copy's loops as the source's axes are, if their bounds allow that."""

    def last_axis(dim: LoopDim) -> int:
        axes = (
            k for k, subscript in enumerate(subscripts) if dim.variable in subscript.variables()
        )
        return max(axes, default=-1)

    ordered = sorted(dims, key=lambda dim: (dim.variable is innermost, last_axis(dim)))
    for depth, dim in enumerate(ordered):
        used = {atom for bound in (*dim.lower, *dim.upper) for atom in bound.variables()}
        if any(inner.variable in used for inner in ordered[depth:]):
            return dims
    return ordered


def _leader(
    accesses: Sequence[Access], region: ScopRegion, variables: Sequence[Variable]
) -> Statement:
    """Returns an access that touches all the cells of the others. It is a store if any is."""
    scop = region.scop
    statements = [scop.statement(region.numbers[access.op]) for access in accesses]
    points = [points_of_domain(scop, each.domain).over(variables) for each in statements]
    is_written = any(access.writes for access in accesses)
    for access, statement, own in zip(accesses, statements, points):
        if access.writes == is_written and all(other <= own for other in points):
            if own.is_empty:
                raise Objection("{op} never runs", access.op)
            if is_written and not names_each_cell_once(scop, statement, variables):
                reason = "{op} may write one cell for several values of the loops that move it"
                raise Objection(reason, access.op)
            return statement
    raise Objection(
        "no one store writes all the cells that {op} and its like touch", accesses[0].op
    )


def packing_for(accesses: Sequence[Access], region: ScopRegion, along: str | None) -> Packing:
    """Lays out one buffer for accesses with the same subscripts. Call it inside a `budget`."""
    (loop,), scop, first = region.roots, region.scop, accesses[0]
    moving, domain = moving_levels(first, loop), scop.statement(region.numbers[first.op]).domain
    values = [level.variable for level in moving]
    variables = [each for each in domain.variables if region.atoms[each] in values]
    kept, leader = (
        [scop.loop(each.loop) for each in variables],
        _leader(accesses, region, variables),
    )
    found = scan(scop, leader.domain, kept) if all(each.is_affine for each in kept) else None
    if found is None:
        reason = "no affine loops with tight bounds visit exactly the cells that {op} touches"
        raise Objection(reason, first.op)
    written = partial(_written, region=region, access=first.op)
    dims = [
        LoopDim(value, written(lower), written(upper), constant(step))
        for value, (lower, upper, step) in zip(values, (axis.header for axis in found.axes))
    ]
    layout = sorted(found.axes, key=lambda axis: region.induction_variable(axis.loop).name == along)
    # A panel with short rows is filled row by row, from as many streams of the source.
    is_narrow = 1 < (layout[-1].size.as_constant or 0) <= _NARROW
    innermost = region.induction_variable(layout[-1].loop) if is_narrow and along else None
    assert first.memref and first.subscripts
    packing = Packing(
        [access.op for access in accesses],
        first.memref,
        source_subscripts := written(first.subscripts),
        _along_rows(dims, source_subscripts, innermost),
        [(written([expr])[0], is_equality) for expr, is_equality in found.guard],
        written(axis.subscript for axis in layout),
        written(axis.size for axis in layout),
    )
    if not (can_be_subscripts(packing.subscripts) and can_be_subscripts(source_subscripts)):
        raise Objection("MLIR cannot parse subscripts for {op} that name `#` results", first.op)
    _require_modest_size(packing, moving, [axis.size for axis in found.axes])
    return packing
