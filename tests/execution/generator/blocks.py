"""Functions of several blocks. `fill` writes one step into the current block."""

import re
from collections.abc import Callable

from tests.execution.generator import statements as write
from tests.execution.generator.recipes import Dice
from tests.execution.generator.spaces import box
from tests.execution.generator.statements import Point
from tests.execution.generator.writer import Function

Fill = Callable[[], None]


def _labels(out: Function, *hints: str) -> list[str]:
    serial = next(out.file.serial)
    return [f"^{hint}{serial}" for hint in hints]


def _forwardable_value(out: Function, dice: Dice) -> str:
    """A value whose uses an edit will redirect to a name that nested ops like to have."""
    cell = write.any_cell(out, dice, Point(), writable=True)
    seen = write.load(out, dice, Point(), write.any_cell(out, dice, Point()))
    write.store(out, dice, Point(), cell, write.combine(out, dice, [seen, out.factor]))
    return write.load(out, dice, Point(), cell)


def out_of_order(out: Function, dice: Dice, fill: Fill) -> None:
    """A block stands above the one that dominates it, and its nests reuse that one's names."""
    first, second, rest = _labels(out, "init", "work", "rest")
    out.line(f"cf.br {first}")
    start = len(out.lines)
    with out.blocks():
        out.label(f"{first}:")
        if dice.chance(0.4):
            fill()
        value = _forwardable_value(out, dice)
        out.line(f"cf.br {second}")
        dominating = out.lines[start:]
        del out.lines[start:]
        defined = set(re.findall(r"(%\w+)(?::\d)? = ", "\n".join(dominating)))
        used = [value, *out.scalars, *(each.name for each in out.buffers + out.to_free)]
        unused = defined - {name.partition("#")[0] for name in used}
        out.release(unused)
        out.label(f"{second}:")
        with write.loops(out, box((4,))) as point:
            values = [write.load(out, dice, point, write.any_cell(out, dice, point)), out.factor]
            values = [write.combine(out, dice, values), value]
            write.accumulate(
                out, dice, point, write.any_cell(out, dice, point, writable=True), values
            )
        out.line(f"cf.br {rest}")
        out.reserve(unused)
    out.lines += dominating
    out.label(f"{rest}:")


def branching(out: Function, dice: Dice, fill: Fill) -> None:
    """A cell is stored before a branch, perhaps again in an arm, and loaded where they meet."""
    left, right, rest = _labels(out, "left", "right", "join")
    cell = write.any_cell(out, dice, Point(), writable=True)
    write.store(out, dice, Point(), cell, write.scalar(out, dice))
    if dice.chance(0.35):
        word = out.value("word", "arith.index_cast %m : index to i32")
        out.line(f"cf.switch {word} : i32, [default: {left}, 0: {right}, 3: {right}]")
    else:
        out.line(f"cf.cond_br %flag{' weights([1, 9])' * dice.chance(0.5)}, {left}, {right}")
    with out.blocks():
        for label in (left, right):
            out.label(f"{label}:")
            with out.arm():
                value = write.combine(out, dice, [write.load(out, dice, Point(), cell)])
                if dice.chance(0.5):
                    write.store(out, dice, Point(), cell, value)
                if label == left:
                    fill()
            out.line(f"cf.br {rest}({value} : {out.element})")
    chosen = out.fresh("chosen", may_number=False)
    out.label(f"{rest}({chosen}: {out.element}):")
    out.scalars += [chosen, write.load(out, dice, Point(), cell)]


def looping(out: Function, dice: Dice, fill: Fill) -> None:
    """A block runs twice, so its first load sees another store the second time."""
    body, rest = _labels(out, "again", "done")
    cell = write.any_cell(out, dice, Point(), writable=True)
    write.store(out, dice, Point(), cell, write.scalar(out, dice))
    yes, no = (out.value(word, f"arith.constant {word}") for word in ("true", "false"))
    out.line(f"cf.br {body}({yes} : i1)")
    with out.blocks(), out.arm():
        is_first = out.fresh("first", may_number=False)
        out.label(f"{body}({is_first}: i1):")
        write.accumulate(out, dice, Point(), cell, [out.factor])
        fill()
    out.line(f"cf.cond_br {is_first}, {body}({no} : i1), {rest}")
    out.label(f"{rest}:")
