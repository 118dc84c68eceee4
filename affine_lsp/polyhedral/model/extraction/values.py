"""Gives the values that some ops use their positions: as operands, and as parameters."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from affine_lsp.ir.affine import Atom, Expr, variable
from affine_lsp.ir.memory.access import Lane
from affine_lsp.ir.memory.compose import Extent, compose, is_affine
from affine_lsp.ir.memory.domains import (
    Cases,
    Constraint,
    Domain,
    domain_of,
    is_invariant,
)
from affine_lsp.ir.op_table import Trait, has_trait
from affine_lsp.ir.ops import LoopDim, Op, Use, Value
from affine_lsp.ir.types import INDEX_BITS, Scalar
from affine_lsp.ir.verifier.affine_rules import is_valid_dim, is_valid_symbol
from affine_lsp.polyhedral.budget import budget
from affine_lsp.polyhedral.scop import (
    Operand,
    Outside,
    Parameter,
    ParameterFacts,
    Result,
    Variable,
)
from affine_lsp.polyhedral.sets.points import points_of


def _is_empty(domain: Domain) -> bool:
    with budget():
        return points_of(domain).is_empty


def _is_size_or_narrow(atom: Atom) -> bool:
    """Tells whether it is the size of an axis, or is cast from fewer bits than an index has."""
    op = atom.op if isinstance(atom, Value) else None
    kind = op.uses[0].value.type if op and has_trait(op, Trait.CASTS_INDEX) else None
    bits = kind.bits if isinstance(kind, Scalar) else None
    return isinstance(atom, Extent) or (bits is not None and bits < INDEX_BITS)


class Values:
    """Numbers the values that the roots use, as the extraction meets them."""

    def __init__(self, roots: Sequence[Op]) -> None:
        self.roots = roots
        self.operands: dict[Value, Operand] = {}
        self.outside: list[Value] = []
        self.parameters: dict[Atom, Parameter] = {}

    def root_of(self, value: Value) -> Op | None:
        """Returns the root that defines the value, if one does."""
        for root in self.roots:
            if root.defines(value):
                return root
        return None

    def _is_modelled(self, atom: Atom) -> bool:
        """Tells whether the atom is a counter of the scop, or stays fixed while the scop runs."""
        if atom in self.parameters or isinstance(atom, Lane):
            return True
        value = atom.memref if isinstance(atom, Extent) else atom
        assert isinstance(value, Value)
        if isinstance(self.operands.get(value), Variable):
            return True
        root = self.root_of(value)
        return not root or is_invariant(value, root)

    def _atom(self, atom: Atom) -> Expr | None:
        if isinstance(atom, Lane):
            return None
        operand = self.operands.get(atom) if isinstance(atom, Value) else None
        if isinstance(operand, Variable):
            return operand.expr
        return variable(self.parameters.setdefault(atom, Parameter(len(self.parameters))))

    def expr(self, expr: Expr | None) -> Expr | None:
        """Rewrites an expression in the scop's variables, or gives None if it is not affine."""
        if expr is None or not expr.terms:
            return expr
        only = expr.as_variable
        if isinstance(only, Value) and isinstance(counter := self.operands.get(only), Variable):
            return counter.expr
        if not is_affine(expr) or not all(map(self._is_modelled, expr.variables())):
            return None
        return expr.substitute(self._atom)

    def trip_test(self, dim: LoopDim) -> tuple[Expr, ...]:
        """Returns what is at least 0 if a root has an iteration, whether or not that is affine."""
        margins = (upper - lower - 1 for upper in dim.upper for lower in dim.lower)
        return tuple(margin.substitute(self._atom) for margin in margins)

    def exprs(self, exprs: Iterable[Expr]) -> tuple[Expr, ...]:
        """Rewrites the expressions that are affine, and leaves out the others."""
        return tuple(filter(None, map(self.expr, exprs)))

    def used(self, uses: Iterable[Use]) -> tuple[Operand, ...]:
        """Returns the operand for each use. A value from before the scop gets the next number."""
        found = []
        for use in uses:
            if (operand := self.operands.get(use.value)) is None:
                operand = self.operands[use.value] = Outside(len(self.outside))
                self.outside.append(use.value)
            found.append(operand)
        return tuple(found)

    def define(self, values: Iterable[Value], number: int) -> None:
        for position, value in enumerate(values):
            self.operands[value] = Result(number, position)

    def context(self) -> list[Cases]:
        """Returns what the loops and guards around the roots say of the parameters."""
        domain = domain_of(self.roots[0])
        if domain.opaque_control:
            domain = domain.during(len(domain.levels))
        if not domain.is_box and _is_empty(domain):
            return [()]  # The roots never run, so no two of their events conflict.
        pending, context = [], []
        while domain.parent:
            pending.append(domain.cases)
            domain = domain.parent
        # A condition can bring in new parameters, which makes further conditions relevant.
        while (cases := next(filter(self._mentions_parameter, pending), None)) is not None:
            pending.remove(cases)
            context.append(tuple(map(self._over_parameters, cases)))
        return context

    def _over_parameters(self, case: Sequence[Constraint]) -> tuple[Constraint, ...]:
        return tuple((expr.substitute(self._atom), is_equality) for expr, is_equality in case)

    def _mentions_parameter(self, cases: Cases) -> bool:
        atoms = (atom for case in cases for expr, _ in case for atom in expr.variables())
        return any(atom in self.parameters for atom in atoms)

    def name_of(self, atom: Atom) -> Value | None:
        """Finds a value from before the roots that equals the atom, and that a map can take."""
        if isinstance(atom, Value) and not self.root_of(atom) and is_valid_dim(atom):
            return atom
        same = (value for value in self.outside if compose(value.expr).as_variable == atom)
        return next(filter(is_valid_dim, same), None)

    def facts(self, atom: Atom, name: Value | None) -> ParameterFacts:
        interval = domain_of(self.roots[0]).ranges.get(atom)
        is_moderate = interval is not None or _is_size_or_narrow(atom)
        if name is None:
            return ParameterFacts(interval=interval, is_moderate=is_moderate)
        is_subscript = name.member is None
        return ParameterFacts(True, is_valid_symbol(name), is_subscript, interval, is_moderate)
