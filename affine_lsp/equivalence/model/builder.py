"""Records the terms, reads, writes and preconditions of a program, in the order of its text."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from itertools import count

from affine_lsp.equivalence.model.arithmetic import (
    exact_function,
    is_integer,
    may_be_poison,
)
from affine_lsp.equivalence.model.integers import Integers, drops_poison, expr_of
from affine_lsp.equivalence.model.parameters import LoadedParameters, Parameters
from affine_lsp.equivalence.model.piecewise import (
    ALWAYS,
    Choice,
    Minimum,
    at_least_zero,
    atoms_in,
    decided,
    has_counters,
    is_affine,
    parts_of,
    shape_of,
    truth,
    variables_in,
    where_true,
)
from affine_lsp.equivalence.model.program import Misuse, Program, Requirement, inside
from affine_lsp.equivalence.model.recent import Recent
from affine_lsp.equivalence.model.terms import (
    SELECT,
    Apply,
    Branch,
    Buffer,
    Builtin,
    Constant,
    Counter,
    Domain,
    Every,
    Guard,
    Index,
    Operation,
    Place,
    Read,
    Term,
    Write,
    is_fixed,
    is_formula,
)
from affine_lsp.ir.affine import Atom, Division, Expr, Product, constant, divide, variable
from affine_lsp.ir.memory.conditions import Cases
from affine_lsp.ir.ops import Op
from affine_lsp.ir.types import BOOLEAN, INDEX, Type

GAP = 1 << 12  # Positions are this far apart, so that writes can be put between them afterwards.
TRUE = Index(constant(-1))


class Builder:
    def __init__(self, function: Op, parameters: Parameters) -> None:
        history = Buffer("the calls", None, contents=Operation(Builtin.INITIAL))
        self.program = Program(function, history)
        self.parameters = parameters
        self.loaded = LoadedParameters()
        self.recent = Recent()
        self.domain = Domain()
        self.guard: Guard = ()
        self.has_met_data = False  # A subscript, a bound or a condition was not affine.
        self._positions = count(GAP, GAP)

    def next_position(self) -> int:
        return next(self._positions)

    @property
    def integers(self) -> Integers:
        return Integers(self.parameters, self.domain)

    # Places.

    @contextmanager
    def _within(self, domain: Domain, guard: Guard, is_loop: bool = False) -> Iterator[None]:
        outer = self.domain, self.guard
        self.domain, self.guard = domain, guard
        try:
            with self.recent.scope(is_loop):
                yield
        finally:
            self.domain, self.guard = outer

    def where(self, cases: Cases) -> AbstractContextManager[None]:
        return self._within(self.domain.where(cases), self.guard)

    def guarded(self, condition: Term, is_taken: bool = True) -> AbstractContextManager[None]:
        """What is recorded inside runs in any case, but its writes count only under the branch."""
        branch = Branch(condition, is_taken, self.domain)
        return self._within(self.domain, (*self.guard, branch))

    @contextmanager
    def every_cell(self, sizes: Sequence[Expr | None]) -> Iterator[tuple[Expr, ...]]:
        """Runs what is inside for all subscripts at once. A size of None sets no bounds."""
        domain = self.domain.with_cells(len(sizes))
        subscripts = domain.last(len(sizes))
        domain.cases = at_least_zero(*inside(subscripts, sizes))
        domain.ranges = dict(domain.ranges)
        for dimension, size in enumerate(sizes, self.domain.depth):
            if size is not None:
                domain.ranges[dimension] = 0, max(self.integers.interval(size)[1] - 1, 0)
        with self._within(domain, self.guard):
            yield subscripts

    @contextmanager
    def loop(
        self, op: Op, lower: Expr, upper: Expr, step: int = 1, is_parallel: bool = False
    ) -> Iterator[Expr]:
        """Runs what is inside from `lower` to below `upper`, and yields the induction variable."""
        outer, integers = self.domain, self.integers
        counter = value = variable(outer.depth)
        first, last = integers.interval(lower)[0], integers.interval(upper)[1] - 1
        cases = at_least_zero(value - lower, upper - value - 1)
        if step > 1 and any(isinstance(atom, Minimum | Choice) for atom in atoms_in(lower)):
            cases = ((*cases[0], (divide("mod", value - lower, constant(step)), True)),)
        elif step > 1:  # Counting the trips spares isl the remainders.
            value = lower + counter * step
            cases = at_least_zero(counter, upper - value - 1)
            first, last = 0, (last - first) // step
        domain = Domain(
            outer.depth + 1,
            outer,
            cases,
            (*outer.time, constant(self.next_position()), counter),
            (*outer.counters, Counter(op, value, is_parallel)),
            outer.ranges | {outer.depth: (first, max(first, last))},
        )
        with self._within(domain, self.guard, is_loop=True):
            yield value

    # Terms.

    def apply(self, operation: Operation, operands: Sequence[Term], op: Op | None = None) -> Term:
        """Gives an `Index` where it can, and the same term for a value that was computed before."""
        make = partial(self._applied, operation, tuple(operands), op)
        return self.recent.term((operation, *operands), make)

    def _applied(self, operation: Operation, operands: tuple[Term, ...], op: Op | None) -> Term:
        if operation.name == SELECT and (simpler := self._simpler_select(operation, *operands)):
            return simpler
        if not is_integer(operation.type):
            return Apply(operation, operands, op)
        floats = [each.value for each in operands if isinstance(each, Constant)]
        function = exact_function(operation) if len(floats) == len(operands) else None
        if function and (number := function(*floats)) is not None:
            return Index(constant(int(number)))
        exprs = [expr_of(operand) for operand in operands]
        expr = self.integers.value(operation, exprs, may_wrap=False)
        if expr is not None and drops_poison(operation, exprs, expr):
            return Apply(operation, operands, op)
        if expr is not None and _computes_on_data(operation, operands):
            # A subscript is rebuilt from its expression. The other version may pass this value
            # through memory, and then has the ops themselves.
            is_cast = len(operands) == 1 and expr == exprs[0]
            return Apply(operation, operands, op, expr=expr if is_cast else None)
        if expr is not None and operation.type == INDEX and _is_plain_division(expr):
            return self.term_of(expr)
        if expr is not None and all(map(is_formula, operands)):
            if is_affine(expr):
                return Index(expr)
            return Apply(operation, operands, op, expr=expr, is_formula=True)
        if expr is None and all(map(is_affine, exprs)) and any(map(has_counters, exprs)):
            expr = self.integers.value(operation, exprs, may_wrap=True)
        return Apply(operation, operands, op, expr=expr)

    def _simpler_select(
        self, operation: Operation, condition: Term, chosen: Term, other: Term
    ) -> Term | None:
        if isinstance(condition, Index) and not condition.expr.terms:
            return chosen if condition.expr.const else other
        if chosen == other and not may_be_poison(condition):
            return chosen
        if (negated := negated_in(condition)) is not None:
            return self.apply(operation, (negated, other, chosen))
        return None

    def select(self, condition: Term | Cases, chosen: Term, other: Term, kind: Type | None) -> Term:
        if isinstance(condition, tuple):
            condition = Index(truth(condition, self.integers.range_of))
        return self.apply(Operation(SELECT, kind), (condition, chosen, other))

    def affine(self, expr: Expr) -> Expr | None:
        """Returns the expression over counters and parameters alone, if it can be put so."""
        found = self.parameters.affine(expr, self.loaded.name_of)
        self.has_met_data |= found is None
        return found

    def cases_of(self, condition: Term) -> Cases | None:
        """Returns where an `i1` is true, unless that depends on memory that may be written."""
        expr = self.parameters.affine(expr_of(condition))
        self.has_met_data |= expr is None
        return None if expr is None else decided(where_true(expr), self.integers.range_of)

    def term_of(self, expr: Expr) -> Term:
        """Undoes `expr_of`, for an index."""
        if is_affine(expr):
            return Index(expr)
        return self.recent.term(expr, partial(self._sum_of, expr))

    def _sum_of(self, expr: Expr) -> Term:
        plain = {atom: k for atom, k in expr.terms.items() if is_affine(variable(atom))}
        parts = []
        for atom, factor in expr.terms.items():
            if atom not in plain:
                part = self._term_of_atom(atom)
                scaled = Apply(Operation("arith.muli", INDEX), (part, Index(constant(factor))))
                parts.append(part if factor == 1 else scaled)
        if plain or expr.const:
            parts.append(Index(Expr(plain, expr.const)))
        term = parts[0]
        for part in parts[1:]:
            term = Apply(Operation("arith.addi", INDEX), (term, part))
        if isinstance(term, Apply) and term is not expr.as_variable:
            term.expr = expr
            term.is_formula = not any(isinstance(atom, Apply | Read) for atom in atoms_in(expr))
        return term

    def _term_of_atom(self, atom: Atom) -> Term:
        if isinstance(atom, Apply | Read):
            return atom
        parts = tuple(map(self.term_of, parts_of(atom)))
        if isinstance(atom, Division):
            return Apply(Operation(Builtin(atom.kind), INDEX), parts)
        if isinstance(atom, Choice):
            condition = self.condition_of(atom.cases)
            return Apply(Operation(SELECT, INDEX), (condition, *parts[-2:]))
        term = parts[0]
        for part in parts[1:]:
            name = "arith.muli" if isinstance(atom, Product) else "arith.minsi"
            term = Apply(Operation(name, INDEX), (term, part))
        return term

    def condition_of(self, cases: Cases) -> Term:
        """Returns the `i1` that is true where the cases hold, which may depend on data."""
        if is_affine(expr := truth(cases)):
            return Index(expr)
        terms = tuple(self.term_of(each) for case in cases for each, _ in case)
        return Apply(Operation(Builtin.CONDITION, BOOLEAN, (shape_of(cases),)), terms, expr=expr)

    # Memory.

    def buffer(self, name: str, element: Type | None, sizes: Sequence[Expr | None] = ()) -> Buffer:
        """Makes a buffer that each iteration of the loops around this place has for itself."""
        return Buffer(name, element, tuple(sizes), self.domain, self.guard, self.next_position())

    def read(self, buffer: Buffer, cells: Sequence[Expr], op: Op | None) -> Read:
        cells = (*map(variable, range(buffer.depth)), *cells)
        read = Read(buffer, cells, self.domain, self.guard, self.next_position(), op)
        self.program.reads.append(read)
        return read

    def write(self, buffer: Buffer, cells: Sequence[Expr], stored: Term, op: Op | None) -> Write:
        value = stored
        for level, branch in reversed(list(enumerate(self.guard))):
            if branch not in buffer.guard:
                # The old value counts where the branch is not taken, so it is read outside of it.
                with self._within(self.domain, self.guard[:level]):
                    old = self.read(buffer, cells, op)
                arms = (value, old) if branch.is_taken else (old, value)
                value = Apply(Operation(SELECT, buffer.element), (branch.condition, *arms), op)
        cells = (*map(variable, range(buffer.depth)), *cells)
        position = self.next_position()
        write = Write(buffer, cells, self.domain, self.guard, position, op, value, stored)
        self.program.writes.setdefault(buffer, []).append(write)
        return write

    def contents(self, buffer: Buffer, op: Op) -> Every:
        with self.every_cell(fixed_sizes(buffer)) as cells:
            return Every(self.read(buffer, cells, op), self.domain, len(cells))

    # Preconditions.

    def place(self, op: Op) -> Place:
        return Place(op, self.domain, self.guard, self.read(self.program.history, (), op))

    def trapping(self, term: Term, op: Op) -> Term:
        """Notes that the term is undefined for some operands, which cannot be told here.

        The second version may then compute it only where the first does, on equal operands.
        """
        if isinstance(term, Apply) and term.trap is None:
            term.trap = self.place(op)
            self.program.traps.append(term)
        return term

    def precondition(self, claim: str, operands: Sequence[Term], op: Op) -> Term:
        """Notes a precondition that is known only by its claim, which follows "needs"."""
        operation = Operation(Builtin.PRECONDITION, None, (claim,))
        return self.trapping(self.apply(operation, operands, op), op)

    def forbid(self, misuse: Misuse, cases: Cases, op: Op, subject: str = "") -> None:
        """Notes that the op is undefined where the cases hold."""
        if cases := decided(cases, self.integers.range_of):
            requirement = Requirement(misuse, cases, self.place(op), subject)
            self.program.requirements.append(requirement)

    def require(self, misuse: Misuse, margins: Sequence[Expr], op: Op, subject: str = "") -> None:
        """Notes that the op is undefined unless all the margins are at least 0."""
        for margin in dict.fromkeys(margins):
            if self.integers.interval(margin)[0] >= 0 or self._is_bound(margin):
                continue
            if (affine := self.affine(margin)) is None:
                self.precondition(f"not to {misuse.value}".format("it"), [self.term_of(margin)], op)
            else:
                self.forbid(misuse, at_least_zero(-affine - 1), op, subject)

    def _is_bound(self, margin: Expr) -> bool:
        """Tells whether a loop or a condition around this place says so itself."""
        return any(
            expr.terms == margin.terms and expr.const <= margin.const
            for domain in self.domain.lineage()
            if len(domain.cases) == 1 and domain.cases != ALWAYS
            for expr, _ in domain.cases[0]
        )


def _computes_on_data(operation: Operation, operands: Sequence[Term]) -> bool:
    """Tells whether an op on integers other than indices takes something loaded that varies."""
    atoms = (atom for each in operands for atom in variables_in(expr_of(each)))
    return INDEX not in (operation.type, operation.operand_type) and any(
        isinstance(atom, Apply | Read) and not is_fixed(atom) for atom in atoms
    )


def _is_plain_division(expr: Expr) -> bool:
    """Tells whether it is one division that is not affine, however that was spelled."""
    atom = next(iter(expr.terms), None)
    return isinstance(atom, Division) and expr == variable(atom) and not is_affine(expr)


def fixed_sizes(buffer: Buffer) -> list[Expr | None]:
    """Leaves the other axes without bounds, which spares isl their parameters."""
    return [None if size is None or size.terms else size for size in buffer.sizes]


def negated_in(condition: Term) -> Term | None:
    """Returns `x` for `x xor true`."""
    if isinstance(condition, Apply) and condition.operation == Operation("arith.xori", BOOLEAN):
        first, second = condition.operands
        return first if second == TRUE else second if first == TRUE else None
    return None
