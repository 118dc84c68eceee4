"""Decides which ops of a nest can become affine ops, and says why the others cannot."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import takewhile

from affine_lsp.editing.annotations import annotations_of
from affine_lsp.editing.expressions import can_be_subscripts
from affine_lsp.editing.loops import can_be_parallel_bounds
from affine_lsp.ir.affine import Expr
from affine_lsp.ir.memory.conditions import Constraint
from affine_lsp.ir.memory.termination import may_not_return
from affine_lsp.ir.op_table import AFFINE_LOOPS, STRUCTURED, Trait, has_trait, is_function_like
from affine_lsp.ir.ops import Condition, Indexing, LoopData, LoopDim, Op, Use, Value
from affine_lsp.ir.structure.control import CountedLoop, ParallelLoop, control_of
from affine_lsp.ir.types import MemRef, Vector
from affine_lsp.ir.verifier.affine_rules import is_induction_variable, is_valid_dim
from affine_lsp.transforms.raising.arithmetic import (
    Arithmetic,
    NotAffine,
    integer_bits,
    is_countable,
    origin_of,
    require_moderate,
)
from affine_lsp.transforms.raising.conditions import constraints_of
from affine_lsp.transforms.raising.ranges import last_values
from affine_lsp.transforms.raising.reductions import ParallelReduction, reduction_of

SCF_LOOPS = ("scf.for", "scf.parallel")
AFFINE_ACCESSES = {
    "memref.load": "affine.load",
    "memref.store": "affine.store",
    "vector.load": "affine.vector_load",
    "vector.store": "affine.vector_store",
}
# An affine op would take a tag of one of these names for a part of itself.
_RESERVED_KEYS = frozenset(
    """condition lowerBoundMap lowerBoundsGroups lowerBoundsMap reductions step steps upperBoundMap
    upperBoundsGroups upperBoundsMap""".split()
)


@dataclass(frozen=True, slots=True)
class RaisedLoop:
    dims: tuple[LoopDim, ...]
    reductions: tuple[ParallelReduction, ...] = ()


@dataclass(frozen=True, slots=True)
class RaisedBranch:
    constraints: tuple[Constraint, ...]
    is_negated: bool  # The constraints say when the `else` runs, so the arms change places.


@dataclass(frozen=True, slots=True)
class RaisedAccess:
    subscripts: tuple[Expr, ...]


Raised = RaisedLoop | RaisedBranch | RaisedAccess


@dataclass
class Raising:
    """Says what becomes of the ops of some nests. Both tables are in the order of the text."""

    raised: dict[Op, Raised] = field(default_factory=dict)
    obstacles: dict[Op, str] = field(default_factory=dict)  # Each is a clause that says why.
    arithmetic: Arithmetic = field(default_factory=Arithmetic)


class _Stays(Exception):
    """An op cannot be raised. The message is a clause about the op."""


def _is_structured(op: Op) -> bool:
    return op.name in STRUCTURED and not op.is_broken


def nest_to_raise(op: Op) -> Op:
    """Returns the outermost loop or branch around the op, on whose counters it may depend."""
    return [op, *takewhile(_is_structured, op.ancestors())][-1]


def outermost_scf_loops(op: Op) -> list[Op]:
    """Returns the op if it is an `scf` loop, or else those inside it that no other encloses."""
    if op.name in SCF_LOOPS:
        return [op]
    inside = (inner for block in op.blocks() for inner in block.ops if inner.regions)
    return [loop for inner in inside for loop in outermost_scf_loops(inner)]


def _is_defined_in_function_body(value: Value) -> bool:
    owner = value.home.parent if value.home else None
    return owner is not None and is_function_like(owner)


def _indexes_with_counter(op: Op, counter: Value) -> bool:
    if not isinstance(op.data, Indexing) or op.name not in ("memref.load", "memref.store"):
        return False
    subscripts = (expr.as_variable for expr in op.data.references[0].exprs)
    casts = (each.op for each in subscripts if isinstance(each, Value) and each.op)
    return any(
        has_trait(cast, Trait.CASTS_INDEX) and cast.uses[0].value is counter for cast in casts
    )


def _cannot_be_negative(counter: Value, loop: Op) -> bool:
    """Tells whether each iteration has the counter as a subscript before it may end the run."""
    reached = takewhile(lambda op: not any(map(may_not_return, op.walk())), loop.body.ops)
    return any(_indexes_with_counter(op, counter) for op in reached)


@contextmanager
def _about(role: str, operand: Value) -> Iterator[None]:
    """Turns what is wrong with a value into what is wrong with the op that needs it."""
    try:
        yield
    except NotAffine as error:
        cause = "" if error.value is operand else f"depends on `{error.value}`, which "
        raise _Stays(f"its {role} `{operand}` {cause}{error.reason}") from None


class _Planner:
    def __init__(self) -> None:
        self.raising = Raising()
        self._arithmetic = self.raising.arithmetic
        self._new_dims: set[Value] = set()

    def visit(self, op: Op) -> None:
        try:
            if raised := self._raised(op):
                self.raising.raised[op] = raised
        except _Stays as obstacle:
            self.raising.obstacles[op] = str(obstacle)
        if _is_structured(op):
            self._learn_from(op)
            for inner in (inner for block in op.blocks() for inner in block.ops):
                self.visit(inner)

    def _raised(self, op: Op) -> Raised | None:
        if op.name not in (*SCF_LOOPS, "scf.if", *AFFINE_ACCESSES) or op.is_broken:
            return None
        if op.opacity:
            raise _Stays(f"it {op.opacity.reason}")
        if op.name in AFFINE_ACCESSES:
            return self._access(op)
        for key in sorted(annotations_of(op).attributes.keys() & _RESERVED_KEYS):
            raise _Stays(f"its attribute `{key}` would mean something else on an affine op")
        return self._branch(op) if op.name == "scf.if" else self._loop(op)

    def _learn_from(self, op: Op) -> None:
        """Records the ranges of the op's counters, and what holds in its arms."""
        ranges, raised = self._arithmetic.ranges, self.raising.raised.get(op)
        if isinstance(raised, RaisedLoop):
            for dim in raised.dims:
                self._new_dims.add(dim.variable)
                ranges.add_counter(dim)
        elif op.name in AFFINE_LOOPS and isinstance(op.data, LoopData):
            for dim in op.data.dims:
                lower, upper = (self._arithmetic.read_all(op, e) for e in (dim.lower, dim.upper))
                if lower and upper:
                    ranges.add_counter(LoopDim(dim.variable, lower, upper, dim.step))
        elif isinstance(op.data, Condition):
            exprs = tuple(expr for expr, _ in op.data.constraints)
            ranges.add_facts(op.body, self._arithmetic.read_all(op, exprs))
        elif op.name == "scf.if" and op.is_modelled:
            for block, outcome in zip(op.blocks(), (True, False)):
                with suppress(NotAffine):
                    constraints = constraints_of(self._arithmetic, op.uses[0].value, outcome)
                    ranges.add_facts(block, [expr for expr, _ in constraints])

    def _can_be_operand(self, value: Value) -> bool:
        """Tells whether an affine op can take the value, or its cast to an index above the nest."""
        if value in self._new_dims:
            return True
        if kind := self._arithmetic.integer_types.get(value):
            return is_countable(kind) and _is_defined_in_function_body(value)
        return is_valid_dim(value)

    def _require_operands(self, expr: Expr) -> Expr:
        for value in expr.variables():
            assert isinstance(value, Value)
            if not self._can_be_operand(value):
                raise NotAffine(value, self._arithmetic.reasons.get(value) or _role_of(value))
        return expr

    def _choices(self, expr: Expr, is_minimum: bool) -> list[Expr]:
        """Returns valid expressions of which `expr` is the least, or the greatest."""
        choices = self._arithmetic.choices(expr, is_minimum)
        try:
            return list(map(self._require_operands, choices))
        except NotAffine:
            with suppress(NotAffine):  # A minimum that cannot be taken apart may be a symbol.
                return [self._require_operands(expr)]
            raise

    def _dim(self, op: Op, written: LoopDim) -> LoopDim:
        lower = self._bound(_use_of(op, written.lower[0]), is_upper=False)
        upper = self._bound(_use_of(op, written.upper[0]), is_upper=True)
        step = self._arithmetic.read(_use_of(op, written.step))
        if step.terms or step.const <= 0:
            raise _Stays(f"its step `{written.step.as_variable}` is not a positive constant")
        return LoopDim(written.variable, lower, upper, step)

    def _bound(self, use: Use, is_upper: bool) -> tuple[Expr, ...]:
        with _about("upper bound" if is_upper else "lower bound", use.value):
            bounds = self._choices(self._arithmetic.read(use), is_minimum=is_upper)
            for bound in bounds:
                require_moderate(bound, use.value)
        return tuple(bounds)

    def _loop(self, op: Op) -> RaisedLoop:
        control = control_of(op)
        if isinstance(control, CountedLoop):
            dim = self._dim(op, control.dim)
            self._require_no_wrapping(op, dim)
            return RaisedLoop((dim,))
        if not isinstance(control, ParallelLoop):
            raise _Stays("it is written in a form that is not modelled")
        dims = tuple(self._dim(op, dim) for dim in control.dims)
        if not can_be_parallel_bounds(dims):
            raise _Stays("MLIR cannot parse two results of one op in its bounds")
        reductions = []
        for combiner, init, result in zip(control.combiners, control.inits, op.results):
            assert not isinstance(combiner, str)
            with _about("result", result):
                reductions.append(reduction_of(combiner, init, result))
        return RaisedLoop(dims, tuple(reductions))

    def _require_no_wrapping(self, op: Op, dim: LoopDim) -> None:
        """Refuses a narrow counter that may wrap to a negative number after its last value."""
        kind, ranges = op.uses[0].type, self._arithmetic.ranges
        bits = integer_bits(kind)
        if kind is None or bits is None or dim.step.const == 1:
            return
        largest = 2 ** (bits - 1) - 1
        ends = (-last - dim.step + largest for last in last_values(dim))
        if any(ranges.is_nonnegative(room, op) for room in ends):
            return
        if not _cannot_be_negative(dim.variable, op):
            raise _Stays(f"its counter `{dim.variable}` may overflow its `{kind.text}`")

    def _constraints(self, condition: Value, outcome: bool) -> tuple[Constraint, ...]:
        found: list[Constraint] = []
        for expr, is_equality in constraints_of(self._arithmetic, condition, outcome):
            exprs = [self._require_operands(expr)] if is_equality else self._choices(expr, True)
            found += [(each, is_equality) for each in exprs]
        return tuple(dict.fromkeys(found))

    def _branch(self, op: Op) -> RaisedBranch:
        condition = op.uses[0].value
        with _about("condition", condition):
            try:
                return RaisedBranch(self._constraints(condition, True), is_negated=False)
            except NotAffine:
                with suppress(NotAffine):
                    return RaisedBranch(self._constraints(condition, False), is_negated=True)
                raise

    def _access(self, op: Op) -> RaisedAccess:
        assert isinstance(op.data, Indexing)
        (reference,) = op.data.references
        kind = reference.memref.type
        holds_vectors = isinstance(kind, MemRef) and isinstance(kind.element, Vector)
        if holds_vectors and has_trait(op, Trait.MOVES_VECTOR):
            raise _Stays("its memref holds vectors, which an affine vector access cannot take")
        moved = op.result_types[0] if op.result_types else op.uses[0].type
        if has_trait(op, Trait.MOVES_VECTOR) and isinstance(moved, Vector) and not moved.shape:
            raise _Stays("its vector has rank 0, which an affine vector access cannot move")
        subscripts = []
        for use in op.uses[op.uses.index(reference.memref) + 1 :]:
            with _about("subscript", use.value):
                subscripts.append(self._require_operands(self._arithmetic.read(use)))
        if not can_be_subscripts(subscripts):
            raise _Stays("MLIR cannot parse two results of one op in its subscripts")
        return RaisedAccess(tuple(subscripts))


def _use_of(op: Op, written: Expr) -> Use:
    return next(use for use in op.uses if use.value is written.as_variable)


def _role_of(value: Value) -> str:
    """Says what a block's argument is, as a phrase that follows its name."""
    owner = value.block.parent if value.block else None
    if owner and is_induction_variable(value):
        return f"is the counter of an `{owner.name}` that is not affine"
    if owner and isinstance(owner.written_data, LoopData):
        return "is carried from one iteration to the next"
    return origin_of(value)


def plan_raising(nests: Sequence[Op]) -> Raising:
    """Plans to raise all that can be raised in the nests, which must have no errors."""
    planner = _Planner()
    for nest in nests:
        planner.visit(nest)
    return planner.raising
