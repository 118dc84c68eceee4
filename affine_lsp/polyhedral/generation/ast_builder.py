"""Asks isl's AST builder for the bounds of one loop, or for one guard, in our own expressions."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

import islpy as isl

from affine_lsp.ir.affine import Atom, Expr, constant, divide, variable
from affine_lsp.ir.memory.domains import Constraint
from affine_lsp.polyhedral.budget import next_step
from affine_lsp.polyhedral.sets.expressions import IN, PARAM, SET, to_int, with_remainders
from affine_lsp.polyhedral.sets.points import Params, Points

_DIVISIONS = {
    "div": "floordiv",
    "fdiv_q": "floordiv",
    "pdiv_q": "floordiv",
    "pdiv_r": "mod",
    "zdiv_r": "mod",  # Its result is only ever compared with zero.
}
_context = isl.DEFAULT_CONTEXT
_context.set_ast_build_detect_min_max(1)
_context.set_ast_build_scale_strides(0)
_context.set_ast_build_allow_else(0)


class Unwritable(Exception):
    """The affine dialect cannot state a bound or a guard; the message says which."""


@dataclass(frozen=True, slots=True)
class HullBound:
    """Bounds the hull of several ranges: the least lower bound, or the greatest upper one.

    A loop's header takes the opposite extremes, so this one has to be computed before the loop.
    """

    options: tuple[Expr, ...]


Bound = Expr | HullBound


class Range(NamedTuple):
    """A range goes from the greatest of `lower` to below the least of `upper`, if `guard` holds."""

    lower: tuple[Bound, ...]
    upper: tuple[Bound, ...]
    step: int = 1
    guard: tuple[Constraint, ...] = ()
    is_single: bool = False  # It has the one value `lower`, and needs no loop.


def _name(member: object) -> str:
    """Names a member of one of islpy's enumerations, which its type stubs take for integers."""
    return str(member).rpartition(".")[2].rstrip("_")


def _arguments(expr: isl.AstExpr) -> list[isl.AstExpr]:
    return [expr.get_op_arg(k) for k in range(expr.get_op_n_arg())]


def _operator(expr: isl.AstExpr) -> str | None:
    return _name(expr.get_op_type()) if _name(expr.get_type()) == "op" else None


def _value(expr: isl.AstExpr, names: Params) -> Expr:
    """Converts an expression of isl's AST, or raises `Unwritable` if it is not affine."""
    operator = _operator(expr)
    if operator is None:
        if _name(expr.get_type()) == "int":
            return constant(to_int(expr.get_val()))
        return variable(names[expr.get_id().get_name()])
    if operator not in ("minus", "add", "sub", "mul", *_DIVISIONS):
        raise Unwritable("a bound would be a choice that no affine map can state")
    left, *rest = (_value(argument, names) for argument in _arguments(expr))
    if operator == "minus":
        return -left
    if operator in _DIVISIONS:
        return divide(_DIVISIONS[operator], left, rest[0])
    if operator == "mul":
        return left * rest[0]
    return with_remainders(left + rest[0] if operator == "add" else left - rest[0])


def _options(expr: isl.AstExpr, widest: str, names: Params) -> list[Expr]:
    """Returns the values of which a hull takes the `widest`, "min" or "max".

    The wider arm of a choice covers both, and guards then keep each statement to its own.
    """
    operator = _operator(expr)
    if operator == widest:
        arguments = _arguments(expr)
    elif operator in ("cond", "select"):
        arguments = _arguments(expr)[1:]
    else:
        return [_value(expr, names)]
    return [option for each in arguments for option in _options(each, widest, names)]


def _bounds(expr: isl.AstExpr, is_upper: bool, shift: int, names: Params) -> list[Bound]:
    """Converts one side of a loop of isl's AST, and adds `shift` to each bound."""
    tightest, widest = ("min", "max") if is_upper else ("max", "min")
    if _operator(expr) == tightest:
        return [b for each in _arguments(expr) for b in _bounds(each, is_upper, shift, names)]
    options = tuple(dict.fromkeys(option + shift for option in _options(expr, widest, names)))
    return [HullBound(options) if len(options) > 1 else options[0]]


def _constraints(expr: isl.AstExpr, names: Params) -> list[Constraint]:
    """Converts a condition of isl's AST into constraints that all have to hold."""
    operator = _operator(expr)
    if operator is None:
        return [] if _value(expr, names).const else [(constant(-1), False)]
    if operator in ("and", "and_then"):
        return [each for argument in _arguments(expr) for each in _constraints(argument, names)]
    if operator in ("or", "or_else"):
        raise Unwritable("a guard would need an “or”, which an affine.if cannot state")
    left, right = (_value(argument, names) for argument in _arguments(expr))
    difference = right - left if operator in ("le", "lt") else left - right
    if operator in ("lt", "gt"):
        difference -= 1
    return [(with_remainders(difference), operator == "eq")]


def _as_parameters(points: Points, count: int) -> isl.Set:
    """Turns the first `count` counters into parameters, as which the builder takes them."""
    moved = points.set
    first = moved.dim(PARAM)
    moved = moved.move_dims(PARAM, first, SET, 0, count)
    for k in range(count):
        moved = moved.set_dim_name(PARAM, first + k, f"outer{k}")
    return moved


def _builder(context: Points, others: Sequence[Points]) -> tuple[isl.AstBuild, Params]:
    """Returns an AST builder that knows the context, and the atom behind each of its names."""
    names: dict[str, Atom] = {f"outer{k}": atom for k, atom in enumerate(context.variables)}
    known = _as_parameters(context, len(context.variables)).params()
    for points in (context, *others):
        names |= points.params
        known = known.align_params(points.set.get_space())
    return isl.AstBuild.from_context(known), names


def guard_for(wanted: Points, context: Points) -> tuple[Constraint, ...]:
    """Returns what has to hold, besides `context`, for a point to be one of `wanted`."""
    next_step()
    builder, names = _builder(context, [wanted])
    rest = (context & wanted).set.coalesce().gist(context.set).coalesce()
    rest = _as_parameters(Points(context.variables, rest, {}), len(context.variables))
    return tuple(_constraints(builder.expr_from_set(rest.params()), names))


def ranges_for(wanted: Sequence[Points], context: Points, is_separated: bool) -> list[Range]:
    """Returns loops over the last variable of `wanted`, in order, that cover all of it.

    The sets are disjoint. One that is not convex gets a single loop, unless `is_separated`.
    """
    next_step()
    builder, names = _builder(context, wanted)
    option = "separate" if is_separated else "atomic"
    builder = builder.set_options(isl.UnionMap(f"{{ [c] -> {option}[0] }}"))
    sets = [_as_parameters(points, len(context.variables)) for points in wanted]
    times = (
        isl.UnionMap.from_map(each.identity().set_tuple_name(IN, f"S{k}"))
        for k, each in enumerate(sets)
    )
    tree = builder.node_from_schedule_map(reduce(isl.UnionMap.union, times))
    return list(_ranges(tree, names, () if is_separated else None))


def _ranges(
    node: isl.AstNode, names: Params, guard: tuple[Constraint, ...] | None
) -> Iterator[Range]:
    """Yields the loops of an AST. With no `guard`, its conditions are left to the statements."""
    kind = _name(node.get_type())
    if kind == "block":
        children = node.block_get_children()
        for k in range(children.n_ast_node()):
            yield from _ranges(children.get_at(k), names, guard)
    elif kind == "if":
        if guard is not None:
            guard = (*guard, *_constraints(node.if_get_cond(), names))
        yield from _ranges(node.if_get_then(), names, guard)
    elif kind == "user" or node.for_is_degenerate():
        only = node.user_get_expr().get_op_arg(1) if kind == "user" else node.for_get_init()
        value = _value(only, names)
        yield Range((value,), (value + 1,), 1, guard or (), is_single=True)
    else:
        condition = node.for_get_cond()
        if _operator(condition) not in ("le", "lt"):
            raise Unwritable("a loop would have no upper bound")
        lower = _bounds(node.for_get_init(), False, 0, names)
        upper = _bounds(condition.get_op_arg(1), True, int(_operator(condition) == "le"), names)
        step = to_int(node.for_get_inc().get_val())
        yield Range(tuple(lower), tuple(upper), step, guard or ())
