"""Tells whether a vector access touches the same elements once its layout is folded into it."""

from collections.abc import Sequence
from dataclasses import dataclass

from affine_lsp.ir.affine import Expr, constant, variable
from affine_lsp.ir.memo import Memo, memoized
from affine_lsp.ir.memory.compose import compose, is_affine
from affine_lsp.ir.memory.domains import Domain, domain_of
from affine_lsp.ir.op_table import Effect, effect_of
from affine_lsp.ir.ops import Op, Subscripted
from affine_lsp.ir.types import MemRef, Vector
from affine_lsp.polyhedral.layouts import find_point
from affine_lsp.syntax.tree import Unit
from affine_lsp.transforms.normalization.shapes import Reshaping, evaluated, inside


@dataclass(frozen=True)
class VectorAccess:
    reference: Subscripted
    kind: MemRef
    lanes: tuple[int, ...]
    reshaping: Reshaping
    symbols: tuple[Expr, ...]

    @property
    def memo(self) -> Memo:
        return self.reference.memref.op.memo

    @property
    def unit(self) -> Unit:
        return self.reference.memref.op.unit


def lanes_of(op: Op, kind: MemRef) -> tuple[int, ...] | None:
    """Returns the block of elements that the op moves, or None for a scalable or unknown vector."""
    moved = op.result_types[0] if effect_of(op) is Effect.LOAD else op.uses[0].type
    if moved == kind.element:
        return ()
    return moved.shape if isinstance(moved, Vector) else None


def _facts_at(op: Op) -> list[Expr]:
    """Returns expressions that are `>= 0` whenever the op runs."""
    facts: list[Expr] = []
    domain: Domain | None = domain_of(op)
    while domain:
        for expr, is_equality in domain.cases[0] if len(domain.cases) == 1 else ():
            facts += [expr, -expr] if is_equality else [expr]
        domain = domain.parent
    return facts


def _trailing(lanes: Sequence[Expr], rank: int) -> list[Expr]:
    return [*[constant(0)] * rank, *lanes][len(lanes) :]


@memoized
def stray_lane(access: VectorAccess) -> tuple[tuple[int, ...], ...] | None:
    """Finds a vector's first element and another one that the layout puts out of its reach."""
    reference, lanes, symbols = access.reference, access.lanes, access.symbols
    start = [
        expr if is_affine(expr) else variable(("subscript", axis))
        for axis, expr in enumerate(map(compose, reference.exprs))
    ]
    lane = [variable(("lane", axis)) for axis in range(len(lanes))]
    other = [index + step for index, step in zip(start, _trailing(lane, len(start)))]
    here, there = (access.reshaping.place(index, symbols) for index in (start, other))
    errors = [b - a - step for a, b, step in zip(here, there, _trailing(lane, len(here)))]
    facts = [*_facts_at(reference.memref.op), *inside(lane, lanes)]
    point = (
        find_point([*facts, *inside(start, access.kind.shape or ())], errors) if errors else None
    )
    return None if point is None else (evaluated(start, point), evaluated(other, point))
