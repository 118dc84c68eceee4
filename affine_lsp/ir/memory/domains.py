"""Tells for which iterations of the loops around it each block of a file runs.

Analyses work inside a *frame*: a block, with all the loops and conditionals under it whose control
is understood. A function's body is one. So is each block of a control-flow graph, and each region
of an op such as `scf.while` or `gpu.launch`.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from affine_lsp.ir.affine import Atom, Expr, Interval
from affine_lsp.ir.memo import memoized
from affine_lsp.ir.memory.compose import Extent, compose, compose_bound, is_affine
from affine_lsp.ir.memory.conditions import Cases as Cases
from affine_lsp.ir.memory.conditions import Constraint as Constraint
from affine_lsp.ir.memory.conditions import both as both
from affine_lsp.ir.memory.control import (
    ALWAYS,
    branch_control,
    counter_interval,
    has_constant_bounds,
    loop_control,
    trip_count,
)
from affine_lsp.ir.op_table import CONDITIONALS, RUNS_ONCE, Trait, has_trait, is_pure
from affine_lsp.ir.ops import Block, LoopData, LoopDim, Op, Value
from affine_lsp.ir.scope import PartsBlock

MAX_LOOP_DEPTH = 24


@dataclass(frozen=True, slots=True, eq=False)
class Level:
    """A level is one induction variable of a loop, with its bounds composed."""

    loop: Op
    dim: LoopDim

    @property
    def variable(self) -> Value:
        return self.dim.variable


@dataclass(slots=True, eq=False)
class Domain:
    """The iterations in which a block runs are those of its parent that satisfy `cases`."""

    frame: Block
    parent: Domain | None = None
    levels: tuple[Level, ...] = ()
    cases: Cases = ALWAYS
    # The innermost op around the block that may skip what `cases` allow.
    opaque_control: Op | None = None
    ranges: dict[Atom, Interval] = field(default_factory=dict)
    points: Any = None  # The polyhedral layer keeps its set here.
    block: Block | None = None  # It is None for the frame itself.
    is_box: bool = True  # Every loop has constant bounds and runs, and there is no condition.
    fixed: int = 0  # This many of the outermost loops stand still, as `during` explains.
    _during: dict[int, Domain] = field(default_factory=dict)

    @property
    def variables(self) -> list[Value]:
        return [level.variable for level in self.levels]

    def is_modelled(self, expr: Expr) -> bool:
        """Tells whether `expr` is affine in the induction variables and in unchanging values."""
        return is_affine(expr) and self.varying_value(expr) is None

    def modelled(self, expr: Expr) -> Expr | None:
        return expr if self.is_modelled(expr) else None

    def varying_value(self, expr: Expr) -> Value | None:
        """Returns a value in `expr` that changes as the loops run, and is no induction variable."""
        running = self.levels[self.fixed :]
        for atom in expr.variables() if running else ():
            if isinstance(atom, Value) and any(atom is level.variable for level in self.levels):
                continue
            value = atom.memref if isinstance(atom, Extent) else atom
            if isinstance(value, Value) and not is_invariant(value, running[0].loop):
                return value
        return None

    def during(self, outer: int) -> Domain:
        """Returns the domain as it is within one iteration of the `outer` outermost loops.

        What those loops load or compute is then a parameter, so more bounds may be affine.
        """
        if outer not in self._during:
            if self.parent is None or self.block is None:
                domain = Domain(self.frame, fixed=outer)
            else:
                domain = _enter(self.parent.during(outer), self.block)
                domain.levels = self.levels
            self._during[outer] = domain
        return self._during[outer]


def is_invariant(value: Value, loop: Op, depth: int = 0) -> bool:
    """Tells whether the value is the same throughout one run of the loop."""
    if not loop.defines(value):
        return True
    op = value.op
    if op is None or depth > 6 or not is_pure(op):
        return False
    return all(is_invariant(use.value, loop, depth + 1) for use in op.uses)


def is_transparent(op: Op) -> bool:
    """Tells whether the op's regions belong to the frame around it."""
    if not op.is_modelled or any(len(region.blocks) != 1 for region in op.regions):
        return False
    if isinstance(op.data, LoopData):
        # A loop whose step is not positive may never end, and so counts as a single op.
        steps = (compose(dim.step) for dim in op.data.dims)
        return bool(op.regions) and all(step.terms or step.const > 0 for step in steps)
    return op.name in CONDITIONALS or op.name in RUNS_ONCE


def is_affine_loop(op: Op) -> bool:
    """Tells whether the op is an `affine.for`, or an `affine.parallel` that has a variable."""
    return has_trait(op, Trait.AFFINE_LOOP) and is_transparent(op) and bool(op.body.arguments)


def _inside(outer: Domain, block: Block, ranges: dict[Atom, Interval]) -> Domain:
    return Domain(
        outer.frame,
        outer,
        outer.levels,
        opaque_control=outer.opaque_control,
        ranges=ranges,
        block=block,
        is_box=outer.is_box,
        fixed=outer.fixed,
    )


def _enter_loop(outer: Domain, loop: Op, data: LoopData) -> Domain:
    inner = _inside(outer, loop.body, dict(outer.ranges))
    for written in data.dims:
        lower = compose_bound(written.lower, Trait.MAXIMUM)
        upper = compose_bound(written.upper, Trait.MINIMUM)
        dim = LoopDim(written.variable, lower, upper, compose(written.step))
        inner.levels += (Level(loop, dim),)
        control = loop_control(dim.variable.expr, dim, inner.modelled)
        if not control.is_exact:
            inner.opaque_control = loop
        inner.cases = both(inner.cases, control.cases)
        inner.is_box &= has_constant_bounds(lower, upper) and bool(trip_count(dim))
        if interval := counter_interval(control.lower, control.upper, inner.ranges):
            inner.ranges[dim.variable] = interval
    return inner


def _enter_branch(outer: Domain, op: Op, block: Block) -> Domain:
    inner = _inside(outer, block, outer.ranges)
    control = branch_control(op, outer.ranges, outer.modelled)
    inner.cases = control.arms[op.regions.index(block.region)]
    inner.is_box &= op.name in RUNS_ONCE
    if not control.is_exact:
        inner.opaque_control = op
    return inner


def _enter(outer: Domain, block: Block) -> Domain:
    op = block.parent
    assert op is not None
    if isinstance(op.data, LoopData):
        return _enter_loop(outer, op, op.data)
    return _enter_branch(outer, op, block)


def _domain_around(head: Op) -> Domain:
    block = head.block
    return _domain_of_parts(block) if isinstance(block, PartsBlock) else Domain(block)


@memoized
def _domain_of_parts(body: PartsBlock) -> Domain:
    return _enter(_domain_around(body.loop), body) if is_transparent(body.loop) else Domain(body)


@memoized
def domains_in(top: Op) -> dict[Block, Domain]:
    """Returns the domains of the block that holds a unit, and of every block inside the unit."""
    domains = {top.block: _domain_around(top)}
    if isinstance(body := next(top.blocks(), None), PartsBlock):
        return domains | {body: _domain_of_parts(body)}
    pending = [] if top.unit.inner else [top]
    while pending:
        op = pending.pop()
        outer = domains[op.block]
        for block in op.blocks():
            domains[block] = _enter(outer, block) if is_transparent(op) else Domain(block)
            pending += [inner for inner in block.ops if inner.regions]
    return domains


def domain_of(op: Op) -> Domain:
    return domains_in(op.head)[op.block]


def body_domain(loop: Op) -> Domain:
    return domains_in(loop.head)[loop.body]
