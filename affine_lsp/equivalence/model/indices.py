"""Index arithmetic and conditions as affine expressions, wherever they are."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import reduce

from affine_lsp.equivalence.model.terms import (
    Apply,
    Builtin,
    Constant,
    Index,
    Operation,
    Term,
    digest_of,
)
from affine_lsp.ir.affine import Atom, Division, Expr, Product, constant, divide, variable
from affine_lsp.ir.memory.domains import Cases, both
from affine_lsp.ir.op_table import INDEX_ARITHMETIC, MAXIMA, MINIMA, Trait, has_trait
from affine_lsp.ir.types import BOOLEAN, INDEX

DIVISIONS = (Builtin.FLOORDIV, Builtin.CEILDIV, Builtin.MOD)
_KINDS: dict[str, str] = {name: name.value for name in DIVISIONS}
_KINDS |= {"arith.floordivsi": "floordiv", "arith.ceildivsi": "ceildiv"}
_MAX_CASES = 16
_MAX_DEPTH = 16
_TRUE: Cases = ((),)


def negation(cases: Cases) -> Cases:
    def opposite(case: Sequence[tuple[Expr, bool]]) -> Cases:
        below = [((-expr - 1, False),) for expr, _ in case]
        return (*below, *(((expr - 1, False),) for expr, is_equality in case if is_equality))

    return reduce(both, map(opposite, cases), _TRUE)


def _comparison(predicate: str, difference: Expr) -> Cases | None:
    if predicate in ("eq", "ne"):
        equal = (((difference, True),),)
        return equal if predicate == "eq" else negation(equal)
    margins = {"sge": difference, "sgt": difference - 1, "sle": -difference, "slt": -difference - 1}
    return (((margins[predicate], False),),) if predicate in margins else None


@dataclass
class Parameters:
    """The integers that are fixed while a function runs. Both versions share them."""

    names: dict[str, str] = field(default_factory=dict)  # as the user knows those that are free
    in_use: list[str] = field(default_factory=list)  # those of them that are indices
    extents: list[str] = field(default_factory=list)  # the `?` sizes of arguments
    derived: dict[str, Apply] = field(default_factory=dict)  # 0 or 1 for a condition
    may_overflow: bool = False  # an `arith` op on them was taken not to wrap around

    def expr_of(self, term: Term) -> Expr | None:
        """A value that the inputs alone decide becomes a parameter, whatever computes it."""
        if isinstance(term, Index):
            return term.expr
        if isinstance(term, Apply) and term.digest:
            self.derived.setdefault(name := f"t{term.digest}", term)
            return variable(name)
        return None

    def exprs_of(self, terms: Sequence[Term]) -> tuple[Expr, ...] | None:
        exprs = tuple(filter(None, map(self.expr_of, terms)))
        return exprs if len(exprs) == len(terms) else None

    def _affine(self, name: str, left: Term, right: Term) -> Expr | None:
        if name not in INDEX_ARITHMETIC and name not in _KINDS:
            return None
        if (exprs := self.exprs_of([left, right])) is None:
            return None
        a, b = exprs
        if name in _KINDS:
            return divide(_KINDS[name], a, b) if (b.as_constant or 0) > 0 else None
        expr = INDEX_ARITHMETIC[name](a, b)
        return None if any(isinstance(atom, Product) for atom in expr.terms) else expr

    def simplified(self, term: Term) -> Term:
        """An `Index`, if the term is an affine function of counters and parameters."""
        if not isinstance(term, Apply) or term.operation.type != INDEX:
            return term
        name, operands = term.operation.name, term.operands
        if term.op and has_trait(term.op, Trait.CASTS_INDEX) and isinstance(operands[0], Constant):
            is_narrow = abs(operands[0].value) < 2**63
            return Index(constant(int(operands[0].value))) if is_narrow else term
        is_plain = len(operands) == 2 and not term.operation.attributes
        expr = self._affine(name, *operands) if is_plain else None
        return Index(expr) if expr else term

    def _combined(self, name: str, left: Term, right: Term) -> Term:
        return self.simplified(Apply(Operation(name, INDEX), (left, right)))

    def term_of(self, expr: Expr, leaf: Callable[[Atom], Term], divisions: list[Apply]) -> Term:
        """The value of an expression whose variables `leaf` gives.

        Those of its divisions that may be by zero are added to the list.
        """
        parts: list[Term] = []
        for atom, factor in expr.terms.items():
            if isinstance(atom, Division | Product):
                name = Builtin(atom.kind) if isinstance(atom, Division) else "arith.muli"
                left, right = (self.term_of(e, leaf, divisions) for e in (atom.left, atom.right))
                part = self._combined(name, left, right)
                if isinstance(part, Apply) and name in DIVISIONS and not _is_positive(right):
                    divisions.append(part)
            else:
                part = leaf(atom)
            if factor != 1:
                part = self._combined("arith.muli", part, Index(constant(factor)))
            parts.append(part)
        if expr.const or not parts:
            parts.append(Index(constant(expr.const)))
        return reduce(lambda a, b: self._combined("arith.addi", a, b), parts)

    def bounds_of(self, term: Term, extremes: frozenset[str]) -> tuple[Expr, ...] | None:
        """Sees through `extremes`: the minima for an upper bound, the maxima for a lower one."""
        if isinstance(term, Apply) and term.operation.name in extremes:
            parts = [self.bounds_of(operand, extremes) for operand in term.operands]
            return None if None in parts else tuple(e for part in parts for e in part or ())
        return self.exprs_of([term])

    def definitions(self) -> Iterator[Cases]:
        """What is known of each parameter that is the least or the greatest of others."""
        for name, term in list(self.derived.items()):
            sign = (term.operation.name in MAXIMA) - (term.operation.name in MINIMA)
            if sign and (exprs := self.exprs_of(term.operands)):
                margins = [(variable(name) - expr) * sign for expr in exprs]
                yield tuple(tuple((m, m is reached) for m in margins) for reached in margins)

    def _logical(self, term: Apply, depth: int) -> Cases | None:
        name, operands = term.operation.name, term.operands
        if name == "arith.cmpi" and term.operation.operand_type == INDEX:
            exprs = self.exprs_of(operands)
            return _comparison(term.operation.attributes[0], exprs[0] - exprs[1]) if exprs else None
        if name not in ("arith.andi", "arith.ori", "arith.xori") or depth > _MAX_DEPTH:
            return None
        first, second = (self.cases_of(operand, depth + 1) for operand in operands)
        if first is None or second is None:
            return None
        if name == "arith.xori":
            return negation(first) if second == _TRUE else None
        return both(first, second) if name == "arith.andi" else first + second

    def cases_of(self, condition: Term, depth: int = 0) -> Cases | None:
        """Where an `i1` holds, unless that depends on data."""
        if isinstance(condition, Constant):
            return _TRUE if condition.value else ()
        if not isinstance(condition, Apply) or condition.operation.type != BOOLEAN:
            return None
        cases = self._logical(condition, depth)
        if cases is not None and _has_small_negation(cases):
            return cases
        flag = self.expr_of(condition) if digest_of(condition) else None
        return (((flag - 1, False),),) if flag else None


def _is_positive(term: Term) -> bool:
    return isinstance(term, Index) and (term.expr.as_constant or 0) > 0


def _has_small_negation(cases: Cases) -> bool:
    return reduce(lambda size, case: size * (len(case) + 1), cases, 1) <= _MAX_CASES
