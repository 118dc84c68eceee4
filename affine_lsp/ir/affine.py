"""An affine expression has one canonical form: a sum of atoms with coefficients, and a constant.

An atom is a variable, a `Division` or a `Product`. In a map the variables are positions, dims
first; in an op they are SSA values.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass

Atom = Hashable
Interval = tuple[int, int]  # Both ends are included.


class Expr:
    __slots__ = ("_hash", "const", "terms")

    def __init__(self, terms: dict[Atom, int], const: int = 0) -> None:
        self.terms = terms
        self.const = const
        self._hash: int | None = None

    def __eq__(self, other: object) -> bool:
        return type(other) is Expr and self.const == other.const and self.terms == other.terms

    def __hash__(self) -> int:
        if self._hash is None:
            self._hash = hash((frozenset(self.terms.items()), self.const))
        return self._hash

    def __repr__(self) -> str:
        return f"Expr({self.terms}, {self.const})"

    def __add__(self, other: "Expr | int") -> "Expr":
        if isinstance(other, int):
            return Expr(self.terms, self.const + other)
        return self._plus(other, 1)

    def _plus(self, other: "Expr", times: int) -> "Expr":
        terms = dict(self.terms) if other.terms else self.terms
        for atom, factor in other.terms.items():
            if total := terms.get(atom, 0) + factor * times:
                terms[atom] = total
            else:
                del terms[atom]
        return Expr(terms, self.const + other.const * times)

    def __neg__(self) -> "Expr":
        return self * -1

    def __sub__(self, other: "Expr | int") -> "Expr":
        if isinstance(other, int):
            return Expr(self.terms, self.const - other)
        return self._plus(other, -1)

    def __mul__(self, other: "Expr | int") -> "Expr":
        if isinstance(other, Expr):
            if not self.terms:
                return other * self.const
            return variable(Product(self, other)) if other.terms else self * other.const
        if other == 1:
            return self
        terms = {atom: factor * other for atom, factor in self.terms.items() if other}
        return Expr(terms, self.const * other)

    @property
    def as_constant(self) -> int | None:
        return None if self.terms else self.const

    @property
    def as_variable(self) -> Atom | None:
        if len(self.terms) != 1 or self.const:
            return None
        ((atom, factor),) = self.terms.items()
        return atom if factor == 1 and not isinstance(atom, COMPOUND) else None

    def variables(self) -> Iterator[Atom]:
        for atom in self.terms:
            if isinstance(atom, COMPOUND):
                yield from atom.left.variables()
                yield from atom.right.variables()
            else:
                yield atom

    def substitute(self, replace: Callable[[Atom], "Expr | None"]) -> "Expr":
        """Replaces each variable for which `replace` gives an expression."""
        if not self.terms:
            return self
        if (only := self.as_variable) is not None:
            return replace(only) or self
        total = constant(self.const)
        for atom, factor in self.terms.items():
            if isinstance(atom, Division):
                term = divide(atom.kind, *(e.substitute(replace) for e in (atom.left, atom.right)))
            elif isinstance(atom, Product):
                term = atom.left.substitute(replace) * atom.right.substitute(replace)
            else:
                term = replace(atom) or variable(atom)
            total = total._plus(term, factor)
        return _rejoin_digits(total)

    def interval(self, ranges: Mapping[Atom, Interval]) -> Interval | None:
        """Bounds that hold, though they need not be tight."""
        low = high = self.const
        for atom, factor in self.terms.items():
            ends = atom.interval(ranges) if isinstance(atom, Division) else ranges.get(atom)
            if ends is None:
                return None
            least, greatest = ends if factor > 0 else ends[::-1]
            low, high = low + least * factor, high + greatest * factor
        return low, high

    def simplified(self, ranges: Mapping[Atom, Interval]) -> "Expr":
        """Drops the divisions that make no difference within `ranges`."""
        total = constant(self.const)
        for atom, factor in self.terms.items():
            term = variable(atom)
            if isinstance(atom, Division) and (divisor := atom.divisor):
                left = atom.left.simplified(ranges)
                term = divide(atom.kind, left, atom.right)
                kind = "floordiv" if atom.kind == "mod" else atom.kind
                quotient = Division(kind, left, atom.right).interval(ranges)
                if quotient and quotient[0] == quotient[1]:
                    only = quotient[0]
                    term = left - only * divisor if atom.kind == "mod" else constant(only)
            total += term * factor
        return total


@dataclass(frozen=True, slots=True)
class Division:
    kind: str  # It is `floordiv`, `ceildiv` or `mod`.
    left: Expr
    right: Expr

    @property
    def divisor(self) -> int | None:
        """Gives the divisor, if it is one that keeps the expression affine."""
        value = self.right.as_constant
        return value if value is not None and value > 0 else None

    def interval(self, ranges: Mapping[Atom, Interval]) -> Interval | None:
        divisor = self.divisor
        if divisor and self.kind == "mod":
            return 0, divisor - 1
        ends = self.left.interval(ranges)
        if not divisor or not ends:
            return None
        return _fold(self.kind, ends[0], divisor), _fold(self.kind, ends[1], divisor)


@dataclass(frozen=True, slots=True)
class Product:
    left: Expr
    right: Expr


COMPOUND = (Division, Product)
_NO_TERMS: dict[Atom, int] = {}


def constant(value: int) -> Expr:
    return Expr(_NO_TERMS, value)


def variable(atom: Atom) -> Expr:
    return Expr({atom: 1})


def spelling_of(atom: Atom) -> str:
    return str(getattr(atom, "spelling", atom))


def total(exprs: Iterable[Expr]) -> Expr:
    return sum(exprs, constant(0))


def _fold(kind: str, left: int, right: int) -> int:
    if kind == "mod":
        return left % right
    return left // right if kind == "floordiv" else -(-left // right)


def divide(kind: str, left: Expr, right: Expr) -> Expr:
    divisor = Division(kind, left, right).divisor
    if not divisor:
        return variable(Division(kind, left, right))
    whole = Expr({a: f // divisor for a, f in left.terms.items() if f % divisor == 0})
    rest = left - whole * divisor
    if rest.const % divisor == 0:
        whole, rest = whole + rest.const // divisor, rest - rest.const
    if rest.terms:
        part = variable(Division(kind, rest, right))
    else:
        part = constant(_fold(kind, rest.const, divisor))
    return part if kind == "mod" else whole + part


def _rejoin_digits(expr: Expr) -> Expr:
    """`(x floordiv 4) * 4 + x mod 4` is `x`."""
    for atom, factor in expr.terms.items():
        if isinstance(atom, Division) and atom.kind == "mod" and (divisor := atom.divisor):
            quotient = Division("floordiv", atom.left, atom.right)
            if expr.terms.get(quotient) == factor * divisor:
                digits = Expr({atom: factor, quotient: factor * divisor})
                return _rejoin_digits(expr - digits + atom.left * factor)
    return expr


@dataclass(frozen=True, slots=True)
class AffineMap:
    """It may also be an integer set.

    Each result is then `>= 0`, or `== 0` where `equalities` says so.
    """

    dims: int
    symbols: int
    results: tuple[Expr, ...]
    equalities: tuple[bool, ...] | None = None

    def apply(self, operands: Iterable[Expr]) -> tuple[Expr, ...]:
        by_position: dict[Atom, Expr] = dict(enumerate(operands))
        return tuple(result.substitute(by_position.get) for result in self.results)

    @property
    def is_identity(self) -> bool:
        return not self.symbols and self.results == tuple(map(variable, range(self.dims)))
