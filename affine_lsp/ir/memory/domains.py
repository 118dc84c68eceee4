"""For which iterations a block runs.

Analyses work inside a *frame*: a block, with all the loops and conditionals under it whose control
is understood. A function's body is one. So is each block of a control-flow graph, and each region
of an op such as `scf.while` or `gpu.launch`.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from affine_lsp.ir.affine import Atom, Expr, Interval, divide
from affine_lsp.ir.memo import memoized
from affine_lsp.ir.memory.compose import Extent, compose, compose_bound, is_affine
from affine_lsp.ir.memory.conditions import Cases as Cases
from affine_lsp.ir.memory.conditions import Constraint as Constraint
from affine_lsp.ir.memory.conditions import arm_cases
from affine_lsp.ir.memory.conditions import both as both
from affine_lsp.ir.op_table import CONDITIONALS, RUNS_ONCE, Trait, is_pure
from affine_lsp.ir.ops import Block, Condition, Loop, LoopDim, Op, Value
from affine_lsp.ir.scope import PartsBlock

MAX_LOOP_DEPTH = 24


@dataclass(frozen=True, slots=True, eq=False)
class Level:
    """One induction variable, with its bounds composed."""

    loop: Op
    dim: LoopDim

    @property
    def variable(self) -> Value:
        return self.dim.variable


@dataclass(slots=True, eq=False)
class Domain:
    frame: Block
    parent: Domain | None = None
    levels: tuple[Level, ...] = ()
    cases: Cases = ((),)  # on top of the parent's
    # The innermost op around the block that may skip what `cases` allow.
    opaque_control: Op | None = None
    ranges: dict[Atom, Interval] = field(default_factory=dict)
    points: Any = None  # the polyhedral layer's set
    block: Block | None = None  # None for the frame itself
    is_box: bool = True  # every loop has constant bounds and runs, and there is no condition
    fixed: int = 0  # how many of the outermost loops stand still; see `during`
    _during: dict[int, Domain] = field(default_factory=dict)

    @property
    def variables(self) -> list[Value]:
        return [level.variable for level in self.levels]

    def is_modelled(self, expr: Expr) -> bool:
        """Whether `expr` is affine in the induction variables and in values that never change."""
        return is_affine(expr) and self.varying_value(expr) is None

    def varying_value(self, expr: Expr) -> Value | None:
        running = self.levels[self.fixed :]
        for atom in expr.variables() if running else ():
            if isinstance(atom, Value) and any(atom is level.variable for level in self.levels):
                continue
            value = atom.memref if isinstance(atom, Extent) else atom
            if isinstance(value, Value) and not is_invariant(value, running[0].loop):
                return value
        return None

    def during(self, outer: int) -> Domain:
        """Within one iteration of the `outer` outermost loops, whose values are then parameters."""
        if outer not in self._during:
            if self.parent is None or self.block is None:
                domain = Domain(self.frame, fixed=outer)
            else:
                domain = _enter(self.parent.during(outer), self.block)
                domain.levels = self.levels
            self._during[outer] = domain
        return self._during[outer]


def is_invariant(value: Value, loop: Op, depth: int = 0) -> bool:
    if not loop.defines(value):
        return True
    op = value.op
    if op is None or depth > 6 or not is_pure(op):
        return False
    return all(is_invariant(use.value, loop, depth + 1) for use in op.uses)


def is_transparent(op: Op) -> bool:
    """Whether the op's regions belong to the frame around it."""
    if not op.is_modelled or any(len(region.blocks) != 1 for region in op.regions):
        return False
    if isinstance(op.data, Loop):
        return bool(op.regions) and all(
            dim.step.terms or dim.step.const > 0 for dim in op.data.dims
        )
    return op.name in CONDITIONALS or op.name in RUNS_ONCE


def loop_cases(dim: LoopDim) -> Cases:
    """The values that a loop with a constant step gives its variable."""
    counter = dim.variable.expr
    bounds = [(counter - lower, False) for lower in dim.lower]
    bounds += [(upper - counter - 1, False) for upper in dim.upper]
    if dim.step.const == 1 or not dim.lower:
        return (tuple(bounds),)
    return tuple(
        (
            *bounds,
            *((start - other, False) for other in dim.lower if other is not start),
            (divide("mod", counter - start, dim.step), True),
        )
        for start in dim.lower
    )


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


def constant_trips_between(lower: Sequence[Expr], upper: Sequence[Expr], step: int) -> int | None:
    """None unless each side is one constant."""
    if len(lower) != 1 or len(upper) != 1 or lower[0].terms or upper[0].terms:
        return None
    return max(-((lower[0].const - upper[0].const) // step), 0)


def _enter_loop(outer: Domain, loop: Op, data: Loop) -> Domain:
    inner = _inside(outer, loop.body, dict(outer.ranges))
    for dim in data.dims:
        lower = compose_bound(dim.lower, Trait.MAXIMUM)
        upper = compose_bound(dim.upper, Trait.MINIMUM)
        step = compose(dim.step)
        whole = LoopDim(dim.variable, lower, upper, step)
        inner.levels += (Level(loop, whole),)
        known = LoopDim(
            dim.variable,
            tuple(filter(inner.is_modelled, lower)),
            tuple(filter(inner.is_modelled, upper)),
            step,
        )
        is_regular = not step.terms and step.const > 0 and known.lower == lower
        if not is_regular:
            known = LoopDim(dim.variable, known.lower, known.upper, Expr({}, 1))
        if not is_regular or known.upper != upper:
            inner.opaque_control = loop
        inner.cases = both(inner.cases, loop_cases(known))
        inner.is_box &= is_regular and bool(constant_trips_between(lower, upper, step.const))
        starts = [ends[0] for e in known.lower if (ends := e.interval(inner.ranges))]
        stops = [ends[1] for e in known.upper if (ends := e.interval(inner.ranges))]
        if starts and stops:
            inner.ranges[dim.variable] = max(starts), max(min(stops) - 1, *starts)
    return inner


def _enter_branch(outer: Domain, op: Op, block: Block) -> Domain:
    inner = _inside(outer, block, outer.ranges)
    if op.name in RUNS_ONCE:
        return inner
    inner.is_box = False
    if not isinstance(op.data, Condition):
        # Either all arms are known or none is, so that together they cover every iteration.
        arms = {arm: arm_cases(op, arm, outer.ranges) for arm in op.blocks()}
        exprs = (expr for cases in arms.values() for case in cases or () for expr, _ in case)
        if None in arms.values() or not all(map(outer.is_modelled, exprs)):
            inner.opaque_control = op
        else:
            inner.cases = arms[block] or ()
        return inner
    constraints = [(compose(expr), is_equality) for expr, is_equality in op.data.constraints]
    known = tuple(constraint for constraint in constraints if outer.is_modelled(constraint[0]))
    if len(known) < len(constraints):
        inner.opaque_control = op
    if block is op.body:
        inner.cases = (known,)
    elif inner.opaque_control is not op:
        below = [((-expr - 1, False),) for expr, _ in known]
        inner.cases = (*below, *(((expr - 1, False),) for expr, is_eq in known if is_eq))
    return inner


def _enter(outer: Domain, block: Block) -> Domain:
    op = block.parent
    assert op is not None
    if isinstance(op.data, Loop):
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
    """For the block of a unit, and every block inside the unit."""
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


def trip_count(dim: LoopDim) -> int | None:
    """Where it is the same on every run of the loop."""
    spans = {(upper - lower).as_constant for upper in dim.upper for lower in dim.lower}
    step = dim.step.as_constant
    if None in spans or not spans or not step or step < 0:
        return None
    return max(-(-min(span or 0 for span in spans) // step), 0)
