"""Prints affine expressions, maps and sets as a person would write them."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from affine_lsp.editing.names import NewValue
from affine_lsp.ir.affine import Atom, Division, Expr, Product, spelling_of
from affine_lsp.ir.ops import Value
from affine_lsp.ir.verifier.affine_rules import is_valid_symbol

Spell = Callable[[Atom], str]


def is_symbolic(atom: Atom) -> bool:
    """Tells whether an edit may write it as a symbol. What this denies can still be a dim."""
    if isinstance(atom, Value):
        return is_valid_symbol(atom)
    return not isinstance(atom, NewValue) or atom.is_symbol


def _operand(expr: Expr, spell: Spell) -> str:
    is_bare = expr.as_variable is not None or (not expr.terms and expr.const >= 0)
    return print_expr(expr, spell) if is_bare else f"({print_expr(expr, spell)})"


def _term(atom: Atom, factor: int, spell: Spell) -> str:
    if isinstance(atom, Division | Product):
        operator = atom.kind if isinstance(atom, Division) else "*"
        text = f"{_operand(atom.left, spell)} {operator} {_operand(atom.right, spell)}"
        if factor == 1:
            return text
        text = f"({text})"
    else:
        text = spell(atom)
    return {1: text, -1: f"-{text}"}.get(factor, f"{text} * {factor}")


def print_expr(expr: Expr, spell: Spell = spelling_of) -> str:
    """Prints the terms that are added before those that are subtracted, as in `7 - %i`."""
    terms = sorted(expr.terms.items(), key=lambda term: term[1] < 0)
    leads_with_constant = not terms or (terms[0][1] < 0 and expr.const > 0)
    text = str(expr.const) if leads_with_constant else _term(*terms.pop(0), spell)
    for atom, factor in terms:
        text += f" {'+' if factor > 0 else '-'} {_term(atom, abs(factor), spell)}"
    if expr.const and not leads_with_constant:
        text += f" {'+' if expr.const > 0 else '-'} {abs(expr.const)}"
    return text


def print_subscripts(exprs: Iterable[Expr], spell: Spell = spelling_of) -> str:
    """Returns what goes between the brackets of an `affine.load`."""

    def operand(atom: Atom) -> str:
        return f"symbol({spell(atom)})" if is_symbolic(atom) else spell(atom)

    return ", ".join(print_expr(expr, operand) for expr in exprs)


def _occurrences(expr: Expr) -> Iterator[Atom]:
    for atom in expr.terms:
        if isinstance(atom, Division | Product):
            yield from (*_occurrences(atom.left), *_occurrences(atom.right))
        else:
            yield atom


def is_grouped(atom: Atom) -> bool:
    """Tells whether it is spelled like `%r#1`."""
    return isinstance(atom, Value) and atom.member is not None


def can_be_subscripts(exprs: Iterable[Expr]) -> bool:
    """Tells whether MLIR can parse them: in subscripts, `%r#1` may not follow another `%r`."""
    atoms = (atom for expr in exprs for atom in _occurrences(expr))
    names = [atom.name for atom in atoms if isinstance(atom, Value) and is_grouped(atom)]
    return len(set(names)) == len(names)


def map_operands(exprs: Iterable[Expr]) -> tuple[list[Atom], list[Atom]]:
    """Returns the dims and the symbols of a map with these results."""
    atoms = dict.fromkeys(atom for expr in exprs for atom in expr.variables())
    return [a for a in atoms if not is_symbolic(a)], [a for a in atoms if is_symbolic(a)]


def _lists(dims: Iterable[str], symbols: Sequence[str]) -> str:
    return f"({', '.join(dims)})" + (f"[{', '.join(symbols)}]" if symbols else "")


def print_map(
    exprs: Sequence[Expr],
    operands: tuple[Sequence[Atom], Sequence[Atom]],
    equalities: Sequence[bool] | None = None,
    bare: bool = False,
) -> str:
    """Prints a map, or with `equalities` a set. `bare` leaves out `affine_map<>`, as in 2019."""
    dims = {atom: f"d{k}" for k, atom in enumerate(operands[0])}
    symbols = {atom: f"s{k}" for k, atom in enumerate(operands[1])}
    results = [print_expr(expr, (dims | symbols).__getitem__) for expr in exprs]
    if equalities is not None:
        results = [f"{text} {'==' if eq else '>='} 0" for text, eq in zip(results, equalities)]
    kind, arrow = ("map", "->") if equalities is None else ("set", ":")
    text = f"{_lists(dims.values(), list(symbols.values()))} {arrow} ({', '.join(results)})"
    return text if bare else f"affine_{kind}<{text}>"


def print_applied(
    exprs: Sequence[Expr],
    spell: Spell = spelling_of,
    equalities: Sequence[bool] | None = None,
    bare: bool = False,
) -> str:
    """Prints a map or a set with its operands: `affine_map<(d0) -> (d0 + 1)>(%i)`."""
    dims, symbols = operands = map_operands(exprs)
    applied = _lists(map(spell, dims), [spell(atom) for atom in symbols])
    return print_map(exprs, operands, equalities, bare) + applied


def print_bound(
    exprs: Sequence[Expr], keyword: str, spell: Spell = spelling_of, bare: bool = False
) -> str:
    """Prints a bound of an `affine.for`. `keyword` is `max` or `min`."""
    if len(exprs) > 1:
        return f"{keyword} {print_applied(exprs, spell, bare=bare)}"
    atom = exprs[0].as_variable
    if not exprs[0].terms or (atom is not None and is_symbolic(atom)):
        return print_expr(exprs[0], spell)
    return print_applied(exprs, spell, bare=bare)
