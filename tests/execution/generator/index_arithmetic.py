"""An `scf` nest with arbitrary arithmetic in its bounds, guards and subscripts.

Its numbers may be negative and its integers may wrap, so only some of it is affine.
"""

from tests.execution.generator import buffers, scf_forms
from tests.execution.generator import statements as write
from tests.execution.generator.recipes import Dice
from tests.execution.generator.writer import Function

_BY_CONSTANT = """muli divsi remsi floordivsi ceildivsi divui remui ceildivui shli shrsi shrui
    andi""".split()
_OF_TWO = "addi addi subi subi minsi maxsi minui maxui".split()
_LOWERED = (
    scf_forms.lowered_remainder,
    scf_forms.lowered_floor_quotient,
    scf_forms.lowered_ceiling_quotient,
)
_PREDICATES = "eq ne slt sle sgt sge ult ule ugt uge".split()


def _comparison(out: Function, dice: Dice, left: str, right: str, type_: str) -> str:
    return out.value("is", f"arith.cmpi {dice.pick(_PREDICATES)}, {left}, {right} : {type_}")


def _number(out: Function, dice: Dice, leaves: list[str], type_: str, depth: int) -> str:
    """An index stays small unless an unsigned op takes a negative number."""
    compounds = {"two": 5, "scaled": 6, "select": 1, "lowered": 2} if depth else {}
    kind = dice.weighted({"leaf": 3, "constant": 1} | compounds)
    if kind == "leaf":
        return dice.pick(leaves)
    if kind == "constant":
        return out.constant(
            dice.pick((1, 0, 2, 5, -1, -3, 120 if type_ == "i8" else 9)), type_, "c"
        )
    left = _number(out, dice, leaves, type_, depth - 1)
    if kind in ("scaled", "lowered"):
        right = out.constant(dice.pick((2, 3, 4, 1)), type_, "c")
        if kind == "lowered" and type_ == "index":
            return dice.pick(_LOWERED)(out, left, right)
        return out.value("x", f"arith.{dice.pick(_BY_CONSTANT)} {left}, {right} : {type_}")
    right = _number(out, dice, leaves, type_, depth - 1)
    if kind == "two":
        return out.value("x", f"arith.{dice.pick(_OF_TWO)} {left}, {right} : {type_}")
    test = _comparison(out, dice, left, right, type_)
    chosen, otherwise = dice.pick(((left, right), (right, left)))
    return out.value("x", f"arith.select {test}, {chosen}, {otherwise} : {type_}")


def _condition(out: Function, dice: Dice, leaves: list[str], type_: str, depth: int) -> str:
    kind = dice.pick(("compare", "compare", "andi", "ori", "xori")) if depth else "compare"
    if kind == "compare":
        left, right = (_number(out, dice, leaves, type_, each) for each in (1, 0))
        return _comparison(out, dice, left, right, type_)
    left = _condition(out, dice, leaves, type_, depth - 1)
    if kind == "xori":
        right = out.value("true", "arith.constant true")
    else:
        right = _condition(out, dice, leaves, type_, 0)
    return out.value("is", f"arith.{kind} {left}, {right} : i1")


def _update_cell(out: Function, dice: Dice, leaves: list[str], type_: str) -> None:
    vector, number = buffers.vector_argument(out), _number(out, dice, leaves, type_, 2)
    if type_ != "index":
        number = out.value("at", f"arith.index_cast {number} : {type_} to index")
    at = scf_forms.lowered_remainder(out, number, out.constant(vector.shape[0], "index"))
    value = out.value("v", f"memref.load {vector.name}[{at}] : {vector.type}")
    value = write.combine(out, dice, [value, out.factor])
    out.line(f"memref.store {value}, {vector.name}[{at}] : {vector.type}")


def _loop(out: Function, dice: Dice, leaves: list[str], type_: str, depth: int) -> None:
    def bound(clamp: str, limit: int) -> str:
        constant = out.constant(limit, type_, "c")
        if not dice.chance(0.45):
            return constant
        number = _number(out, dice, leaves, type_, 1)
        return out.value("bound", f"arith.{clamp} {number}, {constant} : {type_}")

    lower, upper = bound("maxsi", dice.pick((0, -3))), bound("minsi", 7)
    step = out.constant(dice.pick((1, 1, 2, 3)), type_, "c")
    suffix = "" if type_ == "index" else f" : {type_}"
    with out.scope():
        counter = out.fresh("ij"[depth], may_number=False)
        with out.region(f"scf.for {counter} = {lower} to {upper} step {step}{suffix}"):
            leaves = [counter, counter, *leaves]
            _update_cell(out, dice, leaves, type_)
            if not depth and dice.chance(0.4):
                _loop(out, dice, leaves, type_, 1)
                return
            with out.region("scf.if " + _condition(out, dice, leaves, type_, 1)):
                _update_cell(out, dice, leaves, type_)
            if dice.chance(0.4):
                with out.region("else"):
                    _update_cell(out, dice, leaves, type_)


def signed_subscripts(out: Function, dice: Dice) -> None:
    type_, leaves = dice.pick(("index", "index", "index", "i8", "i32", "i64")), ["%n", "%m"]
    if type_ != "index":
        leaves = [
            out.value("word", f"arith.index_cast {each} : index to {type_}") for each in leaves
        ]
    _loop(out, dice, leaves, type_, 0)
