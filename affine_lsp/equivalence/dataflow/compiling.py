"""Turns expressions and dataflow into Python functions, which run ten times as fast as a tree walk.

The source holds only integers, operators and names made here, never the user's text.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, cast

import islpy as isl

from affine_lsp.equivalence.dataflow.sets import Point, nearest, parameters_of, with_parameters
from affine_lsp.ir.affine import Division, Expr
from affine_lsp.polyhedral.budget import next_step
from affine_lsp.polyhedral.sets.expressions import IN, OUT, SET, from_aff, to_val
from affine_lsp.polyhedral.sets.extremes import solved
from affine_lsp.polyhedral.sets.points import Points

# From an iteration of a read to the number of its source and the iteration there; -1 for none.
Locator = Callable[[Point], tuple[int, Point]]

_DIVISIONS = {"mod": "({} % {})", "floordiv": "({} // {})", "ceildiv": "-(-({}) // {})"}


class UnknownParameter(Exception):
    """A value depends on a parameter that the instance does not give."""


def python_of(expr: Expr, parameters: Mapping[str, int]) -> str:
    """Over the point `p`."""
    parts = [str(expr.const)] if expr.const or not expr.terms else []
    for atom, factor in expr.terms.items():
        if isinstance(atom, Division):
            text = _DIVISIONS[atom.kind].format(python_of(atom.left, parameters), atom.right.const)
        elif isinstance(atom, int) or atom in parameters:
            text = f"p[{atom}]" if isinstance(atom, int) else str(parameters[str(atom)])
        else:
            raise UnknownParameter
        parts.append(text if factor == 1 else f"{factor} * {text}")
    return f"({' + '.join(parts)})"


def function_from(lines: Sequence[str], names: Mapping[str, object]) -> Callable[[Point], Any]:
    """The function of `p` that has this body, and sees only these names."""
    scope: dict[str, Any] = {"__builtins__": {}, **names}
    exec("\n ".join(["def function(p):", *lines]), scope)
    return cast(Callable[[Point], Any], scope["function"])


def _asked(function: isl.Map, point: Point) -> Point | None:
    """The image of a point, from isl itself."""
    for k in range(function.dim(IN)):
        function = function.fix_val(IN, k, to_val(point[k]))
    return None if (image := function.range()).is_empty() else nearest(image, ())


def _pieces(function: isl.PwMultiAff, context: Points) -> Iterator[tuple[str, str]]:
    """Each condition, with the image where it holds."""
    variables, pieces = context.variables, list[tuple[isl.Set, isl.MultiAff]]()
    function.foreach_piece(lambda *piece: pieces.append(piece))
    next_step()
    for points, affs in pieces:
        exprs = (from_aff(affs.get_aff(k), variables, {}) for k in range(function.dim(OUT)))
        image = "".join(f"{python_of(expr, {})}, " for expr in exprs)
        for case in Points(variables, points, {}).conditions(context):
            tests = (f"{python_of(expr, {})} {'==' if eq else '>='} 0" for expr, eq in case)
            yield " and ".join(tests) or "True", f"({image})"


def locator_of(functions: Sequence[isl.Map], points: isl.Set, known: Mapping[str, int]) -> Locator:
    """For functions that divide the points among them."""
    around = with_parameters(points, known).project_out_all_params()
    context, lines = Points(tuple(range(points.dim(SET))), around, {}), list[str]()
    names: dict[str, object] = {}
    for number, function in enumerate(functions):
        function = with_parameters(function.wrap(), known).unwrap().drop_unused_params()
        if parameters_of(function):
            raise UnknownParameter
        if (formulas := solved(function)) is None:
            names[f"ask{number}"] = partial(_asked, function)
            lines.append(f"if (there := ask{number}(p)) is not None: return {number}, there")
        else:
            lines += (
                f"if {test}: return {number}, {to}" for test, to in _pieces(formulas, context)
            )
    next_step()
    return function_from([*lines, "return -1, ()"], names)
