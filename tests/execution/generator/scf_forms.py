"""Loops, conditions and subscripts without the affine dialect.

An expression is written either as `-lower-affine` writes it or as a front end would. The choice
is cosmetic, since both compute the same where no dividend is negative.
"""

import ast
import re
from collections.abc import Sequence

from tests.execution.generator.spaces import Range
from tests.execution.generator.writer import Function

# Python's parser reads an expression once its words are operators of the same precedence.
_PYTHON_SPELLINGS = {"%": "_", " floordiv ": " // ", " ceildiv ": " @ ", " mod ": " % "}
_PLAIN_OPS = {ast.Add: "addi", ast.Sub: "subi", ast.Mult: "muli"}


def _arith(out: Function, op: str, *operands: str) -> str:
    separator = ", " if op.startswith("cmpi") else " "
    return out.value("x", f"arith.{op}{separator}{', '.join(operands)} : index")


def _is_lowered(out: Function) -> bool:
    return out.file.cosmetics.random() < 0.6


def _remainder(out: Function, left: str, right: str) -> str:
    if not _is_lowered(out):
        return _arith(out, out.file.cosmetics.choice(("remsi", "remui")), left, right)
    return lowered_remainder(out, left, right)


def lowered_remainder(out: Function, left: str, right: str) -> str:
    remainder = _arith(out, "remsi", left, right)
    is_negative = _arith(out, "cmpi slt", remainder, out.constant(0, "index"))
    return _arith(out, "select", is_negative, _arith(out, "addi", remainder, right), remainder)


def _floor_quotient(out: Function, left: str, right: str) -> str:
    if not _is_lowered(out):
        return _arith(out, out.file.cosmetics.choice(("floordivsi", "divsi", "divui")), left, right)
    return lowered_floor_quotient(out, left, right)


def lowered_floor_quotient(out: Function, left: str, right: str) -> str:
    zero, minus_one = out.constant(0, "index"), out.constant(-1, "index", "minus")
    is_negative = _arith(out, "cmpi slt", left, zero)
    dividend = _arith(out, "select", is_negative, _arith(out, "subi", minus_one, left), left)
    quotient = _arith(out, "divsi", dividend, right)
    return _arith(out, "select", is_negative, _arith(out, "subi", minus_one, quotient), quotient)


def _ceiling_quotient(out: Function, left: str, right: str) -> str:
    if not _is_lowered(out):
        return _arith(out, "ceildivsi", left, right)
    return lowered_ceiling_quotient(out, left, right)


def lowered_ceiling_quotient(out: Function, left: str, right: str) -> str:
    zero, one = out.constant(0, "index"), out.constant(1, "index")
    is_small = _arith(out, "cmpi sle", left, zero)
    negated, lessened = _arith(out, "subi", zero, left), _arith(out, "subi", left, one)
    quotient = _arith(out, "divsi", _arith(out, "select", is_small, negated, lessened), right)
    negated, raised = _arith(out, "subi", zero, quotient), _arith(out, "addi", quotient, one)
    return _arith(out, "select", is_small, negated, raised)


_DIVISIONS = {ast.Mod: _remainder, ast.FloorDiv: _floor_quotient, ast.MatMult: _ceiling_quotient}


def _written(out: Function, node: ast.expr) -> str:
    if isinstance(node, ast.Name):
        return "%" + node.id[1:]
    if isinstance(node, ast.Constant):
        return out.constant(node.value, "index")
    if isinstance(node, ast.UnaryOp):
        return _arith(out, "subi", out.constant(0, "index"), _written(out, node.operand))
    left, right, kind = _written(out, node.left), _written(out, node.right), type(node.op)
    if kind in _DIVISIONS:
        return _DIVISIONS[kind](out, left, right)
    flags = " overflow<nsw>" if kind is ast.Mult and _is_lowered(out) else ""
    return out.value("x", f"arith.{_PLAIN_OPS[kind]} {left}, {right}{flags} : index")


def computed(out: Function, expression: str) -> str:
    """Writes the arithmetic of an affine expression, and gives the name of its value."""
    expression = re.sub(r"symbol\((%\w+)\)", r"\1", expression)
    for word, operator in _PYTHON_SPELLINGS.items():
        expression = expression.replace(word, operator)
    return _written(out, ast.parse(expression, mode="eval").body)


def _extreme(out: Function, kind: str, expressions: Sequence[str]) -> str:
    result, *others = (computed(out, each) for each in expressions)
    for other in others:
        if out.file.cosmetics.random() < 0.7:
            result = _arith(out, f"{kind}si", result, other)
        else:
            wins = _arith(out, "cmpi slt" if kind == "min" else "cmpi sgt", result, other)
            result = _arith(out, "select", wins, result, other)
    return result


def _operands(out: Function, loop: Range) -> list[str]:
    lower, upper = _extreme(out, "max", loop.lower), _extreme(out, "min", loop.upper)
    return [lower, upper, out.constant(loop.step, "index")]


def for_header(out: Function, name: str, loop: Range, carried: str) -> str:
    """The counter may be an integer, in which case `name` is its cast to an index."""
    operands, counter, suffix = _operands(out, loop), name, ""
    if out.file.cosmetics.random() < 0.15:
        kind = out.file.cosmetics.choice(("i32", "i32", "i64", "i8"))
        operands = [
            out.value("word", f"arith.index_cast {each} : index to {kind}") for each in operands[:2]
        ]
        operands.append(out.constant(loop.step, kind, "step"))
        counter, suffix = out.fresh("count", may_number=False), f": {kind}"
        out.prologue.append(f"{name} = arith.index_cast {counter} : {kind} to index")
    header = "scf.for {} = {} to {} step {}".format(counter, *operands)
    return " ".join(filter(None, (header, carried, suffix)))


def parallel_header(out: Function, names: Sequence[str], loops: Sequence[Range]) -> str:
    columns = zip(*(_operands(out, loop) for loop in loops), strict=True)
    return "scf.parallel ({}) = ({}) to ({}) step ({})".format(*map(", ".join, (names, *columns)))


def reduce(out: Function, value: str, combiner: str) -> None:
    with out.region(f"scf.reduce({value} : i32)"):
        left, right = (out.fresh(hint, may_number=False) for hint in ("left", "right"))
        out.label(f"^bb0({left}: i32, {right}: i32):")
        result = out.value("both", f"arith.{combiner} {left}, {right} : i32")
        out.line(f"scf.reduce.return {result} : i32")


def condition(out: Function, constraints: Sequence[str]) -> str:
    """Writes the test of an integer set's constraints, and gives the name of its outcome."""
    tests = []
    for constraint in constraints:
        expression, relation, _ = constraint.rsplit(" ", 2)
        value = computed(out, expression)
        if relation == "==":
            tests.append(_arith(out, "cmpi eq", value, out.constant(0, "index")))
        elif _is_lowered(out):
            tests.append(_arith(out, "cmpi sge", value, out.constant(0, "index")))
        else:
            tests.append(_arith(out, "cmpi slt", out.constant(-1, "index", "minus"), value))
    result, *others = tests
    for other in others:
        result = out.value("both", f"arith.andi {result}, {other} : i1")
    return result
