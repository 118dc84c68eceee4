"""Steps with branches: a cell is stored in all arms, or in all but one, and then loaded."""

from tests.execution.generator import statements as write
from tests.execution.generator.recipes import Dice
from tests.execution.generator.spaces import space_within
from tests.execution.generator.statements import Cell, Point
from tests.execution.generator.writer import Function


def _arm(out: Function, dice: Dice, point: Point, cell: Cell, has_result: bool, kind: str) -> None:
    value = write.combine(
        out, dice, [write.load(out, dice, point, write.any_cell(out, dice, point))]
    )
    match dice.weighted({"store": 14, "twice": 1, "nested": 1, "disturbed": 2, "nothing": 1}):
        case "store":
            write.store(out, dice, point, cell, dice.pick((value, value, out.factor)))
        case "twice":
            write.store(out, dice, point, cell, value)
            write.accumulate(out, dice, point, cell, [value])
        case "nested":
            _branch(out, dice, point, cell)
        case "disturbed":
            write.store(out, dice, point, cell, value)
            write.disturb(out, dice, point, cell)
    if has_result:
        out.yield_(value, out.element)
    elif kind == "scf.index_switch":
        out.line("scf.yield")


def _branch(out: Function, dice: Dice, point: Point, cell: Cell) -> list[str]:
    """Gives the branch's own results."""
    kind = dice.pick(("scf.if", "scf.if", "affine.if", "scf.index_switch"))
    counter = point.names[-1] if point.names else "%n"
    if kind == "affine.if":
        header = write.guard(out, dice, point)
    elif kind == "scf.index_switch":
        header = f"{kind} {counter}"
    elif dice.chance(0.5):
        header = "scf.if " + out.value("less", f"arith.cmpi slt, {counter}, %m : index")
    else:
        header = "scf.if %flag"
    results = [out.fresh("picked")] if dice.chance(0.25) else []
    if results:
        header = f"{results[0]} = {header} -> {out.element}"
    arms = [header, "else"]
    if kind == "scf.index_switch":
        out.line(header)
        arms = ["case 0", "case 3", "default"][dice.below(2) :]
    for arm in arms:
        with out.region(arm):
            _arm(out, dice, point, cell, bool(results), kind)
    return results


def stored_in_arms(out: Function, dice: Dice) -> None:
    with write.loops(out, space_within(dice, dice.pick(((6,), (6,), (4, 4), ())))) as point:
        cell = write.any_cell(out, dice, point, writable=True)
        results = _branch(out, dice, point, cell)
        if dice.chance(0.2):
            write.disturb(out, dice, point, cell)
        value = write.combine(out, dice, [write.load(out, dice, point, cell), *results])
        write.store(out, dice, point, write.any_cell(out, dice, point, writable=True), value)
