"""Calls of functions that a program only declares. The driver defines them."""

from tests.execution.generator import buffers, nests, steps, views
from tests.execution.generator import statements as write
from tests.execution.generator.recipes import Dice
from tests.execution.generator.spaces import box
from tests.execution.generator.writer import Function
from tests.execution.interface import HISTORY, KEEP, SCRAMBLE_GLOBAL, SCRAMBLE_KEPT


def _call(out: Function, symbol: str, operand: str = "", type_: str = "") -> None:
    out.file.declarations[symbol] = f"func.func private @{symbol}({type_})"
    out.line(f"func.call @{symbol}({operand}) : ({type_}) -> ()")


def _history(out: Function) -> str:
    out.file.declarations[HISTORY] = f"func.func private @{HISTORY}() -> {out.element}"
    return out.value("heard", f"func.call @{HISTORY}() : () -> {out.element}")


def outside_call(out: Function, dice: Dice) -> None:
    """A call between a store and a load reaches the cell, mostly without being given it."""
    kind = dice.pick(("kept", "kept", "global", "global", "given", "history"))
    if kind == "global":
        buffer = dice.pick((buffers.get_global(out, Dice(b"")), buffers.vector_argument(out)))
    else:
        fresh = nests.produce(out, dice, buffers.allocate(out, dice, (12,)))
        buffer = dice.pick((fresh, fresh, buffers.vector_argument(out)))
    if kind == "kept":
        view = views.cast(out, buffer)
        _call(out, KEEP, view.name, view.type)
    with write.loops(out, box((3,) * dice.below(2))) as point:
        cell = write.cell_of(dice, point, buffer)
        values = [write.combine(out, dice, [write.load(out, dice, point, cell)])]
        write.store(out, dice, point, cell, values[0])
        if kind == "history":
            values += [_history(out), _history(out)]
        elif kind == "given":
            steps.scramble(out, buffer)
        else:
            _call(out, SCRAMBLE_KEPT if kind == "kept" else SCRAMBLE_GLOBAL)
        if dice.chance(0.3):  # The first store would be dead but for the call.
            write.store(out, dice, point, cell, out.factor)
        values.append(write.load(out, dice, point, cell))
        write.accumulate(out, dice, point, write.any_cell(out, dice, point, writable=True), values)
