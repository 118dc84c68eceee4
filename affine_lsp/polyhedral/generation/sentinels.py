"""Keeps new bounds and guards from computing with a value that may mean "no limit".

In `min(%limit, 8)`, a caller may pass the largest index for `%limit`, and the loop is still short.
The user's code only compares such a *sentinel*, but a new `%limit + 1` would overflow.
"""

from collections.abc import Iterable, Iterator

from affine_lsp.ir.affine import Atom, Division, Expr, constant
from affine_lsp.ir.memory.compose import MAX_INDEX
from affine_lsp.polyhedral.generation.ast_builder import Unwritable
from affine_lsp.polyhedral.scop import Loop, Parameter, Scop

_OVERFLOWS = (
    "a new bound or guard would overflow if a symbol in a `min` is the largest index; compute that "
    "minimum above the nest, with `arith.minsi`"
)


def _sentinels(scop: Scop) -> list[Parameter]:
    """Returns the parameters that the upper bounds have only as one choice among several."""
    choices, operands = set[Atom](), set[Atom]()
    for loop in (node for node in scop.nodes if isinstance(node, Loop)):
        for bound in loop.upper:
            is_choice = len(loop.upper) > 1 and bound.as_variable is not None
            (choices if is_choice else operands).update(bound.variables())
    # The loops and guards around the scop compute with these already.
    conditions = (expr for cases in scop.context for case in cases for expr, _ in case)
    operands.update(atom for expr in conditions for atom in expr.variables())
    parameters = (atom for atom in choices - operands if isinstance(atom, Parameter))
    return [each for each in parameters if not scop.parameters[each.number].is_moderate]


def _intermediate_results(expr: Expr) -> Iterator[Expr]:
    yield expr
    for atom in expr.terms:
        if isinstance(atom, Division):
            yield from _intermediate_results(atom.left)


def _overflows(expr: Expr, sentinel: Parameter) -> bool:
    """Tells whether it does so where each other variable is 0 or 1."""
    rest = expr.substitute(lambda atom: constant(MAX_INDEX) if atom == sentinel else None)
    least = rest.const + sum(min(factor, 0) for factor in rest.terms.values())
    greatest = rest.const + sum(max(factor, 0) for factor in rest.terms.values())
    return least < -MAX_INDEX - 1 or greatest > MAX_INDEX


def require_no_overflow(scop: Scop, new: Iterable[Expr]) -> None:
    """Raises `Unwritable` if a sentinel would make one of the new expressions overflow."""
    sentinels = _sentinels(scop) if scop.parameters else []
    for expr in new if sentinels else ():
        for part in _intermediate_results(expr):
            if any(_overflows(part, sentinel) for sentinel in sentinels):
                raise Unwritable(_OVERFLOWS)
