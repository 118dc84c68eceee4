"""Reads computations on indices and integers as affine expressions.

An expression equals its value exactly, with an integer taken as signed. A value that cannot be read
so is a variable of its own, and the reader remembers why.
"""

from collections.abc import Callable
from dataclasses import dataclass

from affine_lsp.ir.affine import Atom, Expr, constant, divide, variable
from affine_lsp.ir.constants import scalar_of
from affine_lsp.ir.memory.compose import MAX_INDEX, is_affine
from affine_lsp.ir.op_table import INDEX_ARITHMETIC, Effect, Trait, effect_of, has_trait
from affine_lsp.ir.ops import Computed, IntegerComparison, Op, Use, Value
from affine_lsp.ir.types import INDEX, INDEX_BITS, Scalar, Type
from affine_lsp.transforms.raising.ranges import Ranges, scale_of

_MAX_DEPTH = 60
_MAX_VARIABLES = 32
_MAX_CHOICES = 16
# Arithmetic with larger numbers, such as a hash, is likely to overflow on purpose.
_MAX_NUMBER = 2**40
# For each division: what it is in an affine map, and whether that needs a dividend of at least 0.
_DIVISIONS = {
    "arith.floordivsi": ("floordiv", False),
    "arith.ceildivsi": ("ceildiv", False),
    "arith.divsi": ("floordiv", True),
    "arith.divui": ("floordiv", True),
    "arith.ceildivui": ("ceildiv", True),
    "arith.remsi": ("mod", True),
    "arith.remui": ("mod", True),
}
_SIGNED_CASTS = ("arith.index_cast", "arith.extsi", "arith.trunci")
_UNSIGNED_CASTS = ("arith.index_castui", "arith.extui")


class NotAffine(Exception):
    """A value is no affine expression. The reason is a phrase that follows the value's name."""

    def __init__(self, value: Value, reason: str) -> None:
        super().__init__(f"`{value}` {reason}")
        self.value, self.reason = value, reason


@dataclass(frozen=True, slots=True)
class Extreme:
    """Stands for the least or the greatest of some expressions."""

    is_minimum: bool
    choices: tuple[Expr, ...]


def integer_bits(kind: Type | None) -> int | None:
    """Returns None for an index, whose arithmetic is taken never to overflow."""
    return kind.bits if isinstance(kind, Scalar) else None


def is_countable(kind: Type | None) -> bool:
    """Tells whether this is an index, or an integer of 2 to 64 bits."""
    if not isinstance(kind, Scalar) or not kind.name.startswith("i"):
        return False
    return kind.bits is None or 1 < kind.bits <= INDEX_BITS


def require_moderate(expr: Expr, value: Value) -> None:
    """Raises `NotAffine` about the value if its expression is very long or has huge numbers."""
    limit = _MAX_NUMBER if expr.terms else MAX_INDEX
    is_long = sum(1 for _ in expr.variables()) > _MAX_VARIABLES
    if is_long or scale_of(expr) > limit:
        raise NotAffine(value, "is too large an expression for an affine map")


def origin_of(value: Value) -> str:
    """Says where a value comes from, as a phrase that follows its name."""
    op = value.op
    owner = value.block.parent if value.block else None
    if op is None:
        return f"is an argument of a block of `{owner.name}`" if owner else "is not defined"
    if effect_of(op) is Effect.LOAD:
        return "is loaded from memory"
    return f"is the result of `{op.name}`"


class Arithmetic:
    """Reads the values of one nest. Its loops must be added to `ranges` from the outside in."""

    def __init__(self) -> None:
        self.ranges = Ranges()
        self.extremes: dict[Atom, Extreme] = {}
        self.reasons: dict[Atom, str] = {}  # These say why a result is a variable of its own.
        self.integer_types: dict[Atom, Type] = {}  # This has the variables that are no indices.
        self._exprs: dict[Value, Expr] = {}
        self._depth = 0

    def read(self, use: Use) -> Expr:
        """Returns the expression of an operand that is an index or an integer."""
        value = use.value
        kind = use.type or use.value.type or INDEX
        if value not in self._exprs:
            self._exprs[value] = value.expr  # In a file with errors, a value may depend on itself.
            if kind != INDEX:
                self.integer_types[value] = kind
            bits = integer_bits(kind) or INDEX_BITS
            self.ranges.add_interval(value, -(2 ** (bits - 1)), 2 ** (bits - 1) - 1)
            if value.op is not None:
                self._exprs[value] = self._expanded(value, value.op, kind)
        return self._exprs[value]

    def read_all(self, op: Op, exprs: tuple[Expr, ...]) -> tuple[Expr, ...]:
        """Expands the operands in the expressions of an affine op."""
        operands: dict[Atom, Expr] = {use.value: self.read(use) for use in op.uses if use.role}
        return tuple(expr.substitute(operands.get) for expr in exprs)

    def inequality(self, condition: Value) -> Expr | None:
        """Returns an expression that is at least 0 exactly where an ordering comparison holds."""
        op = condition.op
        if (
            op is None
            or not isinstance(op.data, IntegerComparison)
            or op.data.predicate in ("eq", "ne")
        ):
            return None
        if not is_countable(op.uses[0].type):
            return None
        left, right = map(self.read, op.uses)
        signedness, relation = op.data.predicate[0], op.data.predicate[1:]
        if signedness == "u" and not all(self.ranges.is_nonnegative(e, op) for e in (left, right)):
            return None
        difference = left - right if relation in ("gt", "ge") else right - left
        return difference - 1 if relation in ("gt", "lt") else difference

    def choices(self, expr: Expr, is_minimum: bool) -> list[Expr]:
        """Returns expressions of which `expr` is the least, or else the greatest.

        For example, `%i + min(4, %n - %i)` is the least of `%i + 4` and `%n`.
        """
        found, pending = list[Expr](), [expr]
        while pending and len(found) + len(pending) <= _MAX_CHOICES:
            current = pending.pop(0)
            for atom, factor in current.terms.items():
                extreme = self.extremes.get(atom)
                if extreme and (extreme.is_minimum == (factor > 0)) == is_minimum:
                    rest = current - variable(atom) * factor
                    parts = [rest + choice * factor for choice in extreme.choices]
                    if not any(self._may_overflow(part, current, is_minimum) for part in parts):
                        pending[:0] = parts
                        break
            else:
                found.append(current)
        return [expr] if pending else list(dict.fromkeys(found))

    def _may_overflow(self, part: Expr, whole: Expr, is_minimum: bool) -> bool:
        """Tells whether a choice may overflow although the least, or the greatest, does not.

        `%i + %limit` may, where `%i + min(4, %limit)` was written.
        """
        if whole.as_variable is not None:  # The program computes each choice as it stands.
            return False
        if scale_of(part) > _MAX_NUMBER:
            return True
        uncapped = set(part.variables()) - set(whole.variables())
        if not any(map(self.ranges.may_be_sentinel, uncapped)):
            return False
        if is_minimum:
            return self.ranges.greatest(part) > MAX_INDEX
        return self.ranges.least(part) < -MAX_INDEX - 1

    def _expanded(self, value: Value, op: Op, kind: Type) -> Expr:
        self._depth += 1
        try:
            if not op.is_modelled or not is_countable(kind) or self._depth > _MAX_DEPTH:
                raise NotAffine(value, origin_of(value))
            expr = self._definition(value, op)
            require_moderate(expr, value)
            bits = integer_bits(kind)
            is_exact_cast = bits == INDEX_BITS and op.name in _SIGNED_CASTS
            may_overflow = not is_exact_cast and "nsw" not in op.flags.get("overflow", "")
            if bits and may_overflow and not self.ranges.fits(expr, bits, op):
                raise NotAffine(value, f"may overflow its `{kind.text}`")
        except NotAffine as error:
            self.reasons[value] = error.reason
            return value.expr
        finally:
            self._depth -= 1
        return expr

    def _definition(self, value: Value, op: Op) -> Expr:
        if has_trait(op, Trait.CONSTANT) and (element := scalar_of(op)):
            return constant(element.signed)
        if has_trait(op, Trait.SIZE_OF_AXIS):
            self.ranges.add_size(value)
        elif isinstance(op.data, Computed) and op.name in _AFFINE_OPS:
            return self._of_affine_op(value, op, op.data)
        elif op.name in _READERS:
            return _READERS[op.name](self, value, op)
        raise NotAffine(value, origin_of(value))

    def _of_affine_op(self, value: Value, op: Op, data: Computed) -> Expr:
        exprs = self.read_all(op, data.exprs)
        if not exprs or not all(map(is_affine, exprs)):
            raise NotAffine(value, "multiplies or divides by a value that is not a constant")
        if has_trait(op, Trait.APPLIES_MAP):
            return exprs[0]
        return self._extreme(value, Extreme(has_trait(op, Trait.MINIMUM), exprs))

    def _extreme(self, value: Value, extreme: Extreme) -> Expr:
        """Returns the value as a variable, which a bound or a condition can later take apart."""
        pick = min if extreme.is_minimum else max
        if len(extreme.choices) == 1 or not any(choice.terms for choice in extreme.choices):
            return pick(extreme.choices, key=lambda choice: choice.const)
        least = pick(map(self.ranges.least, extreme.choices))
        self.ranges.add_interval(value, least, pick(map(self.ranges.greatest, extreme.choices)))
        self.extremes[value] = extreme
        name = "minimum" if extreme.is_minimum else "maximum"
        self.reasons[value] = f"is a {name}, which an affine op cannot take in this place"
        return value.expr

    def _require_nonnegative(self, value: Value, op: Op, operand: Use) -> Expr:
        expr = self.read(operand)
        if not self.ranges.is_nonnegative(expr, op):
            reason = f"is the `{op.name}` of `{operand.value}`, which may be negative"
            raise NotAffine(value, reason)
        return expr

    def _linear(self, value: Value, op: Op) -> Expr:
        expr = INDEX_ARITHMETIC[op.name](*map(self.read, op.uses))
        if not is_affine(expr):
            left, right = (use.value for use in op.uses)
            raise NotAffine(value, f"is the product of `{left}` and `{right}`")
        return expr

    def _division(self, value: Value, op: Op) -> Expr:
        (kind, needs_sign) = _DIVISIONS[op.name]
        (dividend, divisor) = op.uses
        if (self.read(divisor).as_constant or 0) <= 0:
            raise NotAffine(value, f"divides by `{divisor.value}` and not by a positive constant")
        left = self._require_nonnegative(value, op, dividend) if needs_sign else self.read(dividend)
        return divide(kind, left, self.read(divisor))

    def _shift(self, value: Value, op: Op) -> Expr:
        places = self.read(op.uses[1]).as_constant
        if places is None or not 0 <= places < (integer_bits(op.uses[0].type) or INDEX_BITS) - 1:
            raise NotAffine(value, origin_of(value))
        if op.name == "arith.shli":
            return self.read(op.uses[0]) * (1 << places)
        if op.name == "arith.shrui":
            self._require_nonnegative(value, op, op.uses[0])
        return divide("floordiv", self.read(op.uses[0]), constant(2**places))

    def _mask(self, value: Value, op: Op) -> Expr:
        left, right = map(self.read, op.uses)
        masked, mask = (right, left) if right.terms else (left, right)
        if mask.terms or mask.const < 0 or mask.const & (mask.const + 1):
            raise NotAffine(value, origin_of(value))
        return divide("mod", masked, mask + 1)

    def _cast(self, value: Value, op: Op) -> Expr:
        (operand,) = op.uses
        if not is_countable(operand.type):
            raise NotAffine(value, origin_of(value))
        if op.name in _UNSIGNED_CASTS:
            return self._require_nonnegative(value, op, operand)
        return self.read(operand)

    def _minimum_or_maximum(self, value: Value, op: Op) -> Expr:
        for operand in op.uses if op.name.endswith("ui") else ():
            self._require_nonnegative(value, op, operand)
        return self._extreme(value, Extreme("min" in op.name, tuple(map(self.read, op.uses))))

    def _selection(self, value: Value, op: Op) -> Expr:
        test = self.inequality(op.uses[0].value)
        if test is None:
            raise NotAffine(value, origin_of(value))
        chosen, otherwise = map(self.read, op.uses[1:])
        if self.ranges.is_nonnegative(test, op):
            return chosen
        if self.ranges.is_nonnegative(-test - 1, op):
            return otherwise
        for is_minimum, excess in ((False, chosen - otherwise), (True, otherwise - chosen)):
            if test in (excess, excess - 1):
                return self._extreme(value, Extreme(is_minimum, (chosen, otherwise)))
        if division := self._lowered_division(test, chosen, otherwise):
            return division
        raise NotAffine(value, origin_of(value))

    def _lowered_division(self, test: Expr, chosen: Expr, otherwise: Expr) -> Expr | None:
        """Recognizes how `-lower-affine` corrects a `remsi` or a `divsi` for negative numbers.

        With `r = a remsi k`, `a mod k` is `r < 0 ? r + k : r`.
        With `q = (a < 0 ? -1 - a : a) divsi k`, `a floordiv k` is `a < 0 ? -1 - q : q`.
        With `q = (a <= 0 ? -a : a - 1) divsi k`, `a ceildiv k` is `a <= 0 ? -q : q + 1`.
        """
        result = (otherwise - otherwise.const).as_variable
        op = result.op if isinstance(result, Value) else None
        if op is None or not op.is_modelled or op.name not in ("arith.remsi", "arith.divsi"):
            return None
        truncated = op.results[0].expr
        (dividend, divisor) = map(self.read, op.uses)
        if (divisor.as_constant or 0) <= 0:
            return None
        if op.name == "arith.remsi":
            is_mod = (test, chosen, otherwise) == (-truncated - 1, truncated + divisor, truncated)
            return divide("mod", dividend, divisor) if is_mod else None
        inner = op.uses[0].value.op
        if inner is None or not has_trait(inner, Trait.SELECTS):
            return None
        if self.inequality(inner.uses[0].value) != test:
            return None
        arms = (*map(self.read, inner.uses[1:]), chosen, otherwise)
        if arms == (test, -test - 1, -truncated - 1, truncated):
            return divide("floordiv", -test - 1, divisor)
        if arms == (test, -test - 1, -truncated, truncated + 1):
            return divide("ceildiv", -test, divisor)
        return None


_AFFINE_OPS = ("affine.apply", "affine.min", "affine.max")
_READERS: dict[str, Callable[[Arithmetic, Value, Op], Expr]] = {
    **dict.fromkeys(INDEX_ARITHMETIC, Arithmetic._linear),
    **dict.fromkeys(_DIVISIONS, Arithmetic._division),
    **dict.fromkeys(("arith.shli", "arith.shrsi", "arith.shrui"), Arithmetic._shift),
    **dict.fromkeys(_SIGNED_CASTS + _UNSIGNED_CASTS, Arithmetic._cast),
    **dict.fromkeys(
        ("arith.minsi", "arith.maxsi", "arith.minui", "arith.maxui"), Arithmetic._minimum_or_maximum
    ),
    "arith.andi": Arithmetic._mask,
    "arith.select": Arithmetic._selection,
}
