"""Iteration spaces, and subscripts that stay in bounds over them.

Expressions are templates in which {0}, {1}, ... stand for a nest's induction variables.
"""

from dataclasses import dataclass

from tests.execution.generator.recipes import Dice
from tests.execution.interface import LARGEST_SYMBOL

N, M = "symbol(%n)", "symbol(%m)"


@dataclass(frozen=True)
class Range:
    """One loop. Whatever the symbols are, its variable stays within low..high."""

    lower: tuple[str, ...]
    upper: tuple[str, ...]
    low: int
    high: int
    step: int = 1


Space = tuple[Range, ...]
Subscripts = tuple[str, ...]


def variable(axis: int) -> str:
    return f"{{{axis}}}"


def identity(rank: int) -> Subscripts:
    return tuple(variable(axis) for axis in range(rank))


def span(start: int, stop: int, step: int = 1) -> Range:
    return Range((str(start),), (str(stop),), start, max(start, stop - 1), step)


def box(shape: tuple[int, ...]) -> Space:
    return tuple(span(0, extent) for extent in shape)


def _irregular_range(dice: Dice, axis: int, extent: int) -> Range:
    stop, last = str(extent), extent - 1
    cap = () if extent >= LARGEST_SYMBOL else (stop,)
    symbolic_last = min(extent, LARGEST_SYMBOL) - 1
    options = [
        span(1, extent),
        span(0, last),
        span(1, last),
        span(0, extent // 2),
        span(0, extent, 2),
        span(1, extent, dice.pick((2, 3))),
        span(1, dice.pick((2, 1, 0))),
        Range(("0",), (N, *cap), 0, symbolic_last),
        Range(("0",), (N, *cap), 0, symbolic_last),
        Range(("1",), (M, *cap), 1, symbolic_last),
        Range((N,), (stop,), 0, last, dice.pick((1, 2))),
        Range(("0", M), (f"{N} + 2", stop), 0, last),
    ]
    if axis:
        outer = variable(axis - 1)
        options += 2 * [
            Range(("0",), (f"{outer} + 1", stop), 0, last),
            Range((outer,), (stop,), 0, last),
            Range(("0", f"{outer} - 1"), (f"{outer} + 2", stop), 0, last),
        ]
    return dice.pick(options)


def space_within(dice: Dice, shape: tuple[int, ...], irregular: float = 0.3) -> Space:
    return tuple(
        _irregular_range(dice, axis, extent) if dice.chance(irregular) else span(0, extent)
        for axis, extent in enumerate(shape)
    )


def _subscript(dice: Dice, space: Space, axis: int, extent: int, twist: float) -> str:
    if not space:
        places = map(str, (0, min(1, extent - 1), extent - 1))
        return dice.pick([*places, *([N] if extent > LARGEST_SYMBOL else [])])
    name, low, high = variable(axis), space[axis].low, space[axis].high
    if high < extent and not dice.chance(twist):
        return name
    other = (axis + 1) % len(space)
    other_name, other_high = variable(other), space[other].high
    ranges = {
        f"{name} + 1": (low + 1, high + 1),
        f"{name} - 1": (low - 1, high - 1),
        f"{name} + 2": (low + 2, high + 2),
        f"{extent - 1} - {name}": (extent - 1 - high, extent - 1 - low),
        f"{name} * 2": (0, 2 * high),
        f"{name} * 2 + 1": (0, 2 * high + 1),
        f"{name} floordiv 2": (0, high // 2),
        f"{name} ceildiv 3": (0, (high + 2) // 3),
        f"{name} mod 2": (0, 1),
        f"({name} + 1) mod {extent}": (0, extent - 1),
        f"{name} + {N}": (0, high + LARGEST_SYMBOL),
        str(dice.below(extent)): (0, 0),
    }
    if other != axis:
        ranges[f"{name} + {other_name}"] = (0, high + other_high)
        ranges[f"{name} * {other_high + 1} + {other_name}"] = (0, (high + 1) * (other_high + 1) - 1)
    return dice.pick(
        [text for text, (least, most) in ranges.items() if least >= 0 and most < extent]
    )


def subscripts_into(
    dice: Dice, space: Space, shape: tuple[int, ...], twist: float = 0.25
) -> Subscripts:
    rotation = 1 if dice.chance(twist) else 0
    return tuple(
        _subscript(dice, space, (axis + rotation) % max(len(space), 1), extent, twist)
        for axis, extent in enumerate(shape)
    )


def covering(dice: Dice, shape: tuple[int, ...]) -> tuple[Space, Subscripts]:
    """A space and subscripts that visit each cell of the shape exactly once."""
    space, subscripts = box(shape), identity(len(shape))
    first = shape[0]
    if not dice.chance(0.35):
        return space, subscripts
    options = [
        (space, (f"{first - 1} - {{0}}", *subscripts[1:])),
        ((span(2, first + 2), *space[1:]), ("{0} - 2", *subscripts[1:])),
        ((span(0, 2 * first, 2), *space[1:]), ("{0} floordiv 2", *subscripts[1:])),
        (space[::-1], subscripts[::-1]),
    ]
    if len(shape) == 2:
        row = shape[1]
        options.append((box((first * row,)), (f"{{0}} floordiv {row}", f"{{0}} mod {row}")))
    if len(shape) == 1 and first % 2 == 0:
        options.append((box((first // 2, 2)), ("{0} * 2 + {1}",)))
        tile = Range(("{0}",), ("{0} + 4", str(first)), 0, first - 1)
        options.append(((span(0, first, 4), tile), ("{1}",)))
    return dice.pick(options)


def condition(dice: Dice, space: Space) -> tuple[str, ...]:
    """The constraints of an affine.if."""
    options = [(f"{N} - 2 >= 0",), (f"{M} == 0",)]
    if space:
        first, last = variable(0), variable(len(space) - 1)
        options += [
            (f"{last} - 2 >= 0",),
            (f"{first} == 0",),
            (f"{last} mod 2 == 0",),
            (f"{N} - {first} - 1 >= 0",),
            (f"{first} - 1 >= 0", f"3 - {last} >= 0"),
            (f"{first} + {last} - 4 >= 0",),
        ]
    return dice.pick(options)
