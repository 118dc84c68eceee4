"""Cutting a function into stretches keeps its results, however its buffers cross the cuts."""

import random
from functools import partial

import pytest

from tests.execution import product
from tests.execution.interface import ENTRY, entry_parameters
from tests.execution.judge import judge

pytestmark = pytest.mark.mlir

GRID, FLAT, SIZES = "memref<6x6xi32>", "memref<36xi32>", "memref<2xi64>"
PROLOGUE = (
    "%three = arith.constant 3 : i32",
    "%six = arith.constant 6 : i64",
    f"%sizes = memref.alloca() : {SIZES}",
    f"affine.store %six, %sizes[0] : {SIZES}",
    f"affine.store %six, %sizes[1] : {SIZES}",
)
SUBSCRIPTS = ("%i, %j", "%i, %j", "%i, %j", "%j, %i", "5 - %i, %j", "%i, 0")


def nest(*body):
    return ["affine.for %i = 0 to 6 {", "affine.for %j = 0 to 6 {", *body, "}", "}"]


def computation(dice, sources, target):
    def load(name):
        return f"{name} = affine.load {dice.choice(sources)}[{dice.choice(SUBSCRIPTS)}] : {GRID}"

    return nest(
        load("%a"),
        load("%b"),
        "%p = arith.muli %a, %three : i32",
        "%s = arith.addi %p, %b : i32",
        f"affine.store %s, {target}[%i, %j] : {GRID}",
    )


def model_like(seed):
    """Returns a chain of nests, copies and views over scratch buffers that are used again."""
    dice = random.Random(seed)
    is_hoisted, frees_early = dice.random() < 0.4, dice.random() < 0.5
    top, steps, written = list(PROLOGUE), [], ["%A"]
    names = {}  # For each buffer, these are its own name and those of its views.
    for number in range(dice.randint(6, 12)):
        lines, sources, new = [], written[-dice.choice((1, 2, 6)) :], f"%t{number}_"
        if dice.random() < 0.65:
            (top if is_hoisted else lines).append(f"{new} = memref.alloc() : {GRID}")
            target, names[new] = new, [new]
        else:
            target = dice.choice([*written, "%B"])
        source, kind = dice.choice(sources), dice.random()
        if kind < 0.15:
            lines += nest(f"affine.store %three, {target}[%i, %j] : {GRID}")
        elif kind < 0.3 and target == new:
            lines.append(f"memref.copy {source}, {target} : {GRID} to {GRID}")
        else:
            lines += computation(dice, sources, target)
        written.append(target)
        if target == new and dice.random() < 0.3:
            flat, view = f"%flat{number}", f"%view{number}_"
            lines.append(f"{flat} = memref.collapse_shape {new} [[0, 1]] : {GRID} into {FLAT}")
            shape = f"[[0, 1]] output_shape [6, 6] : {FLAT} into {GRID}"
            expanded = f"memref.expand_shape {flat} {shape}"
            reshaped = f"memref.reshape {flat}(%sizes) : ({FLAT}, {SIZES}) -> {GRID}"
            lines.append(f"{view} = {dice.choice([expanded, reshaped])}")
            names[new].append(view)
            written.append(view)
        steps.append(lines)
    steps += [computation(dice, written[-2:], "%B"), []]
    for buffer, aliases in names.items():
        users = [step for step in steps if any(n in line for n in aliases for line in step)]
        (users if frees_early else steps)[-1].append(f"memref.dealloc {buffer} : {GRID}")
    header = ", ".join(f"{name}: {kind}" for name, kind in entry_parameters("i32").items())
    body = [*top, *(line for step in steps for line in step)]
    return "\n".join([f"func.func @{ENTRY}({header}) {{", *body, "return", "}", ""])


@pytest.mark.parametrize(("distinct", "seeds"), [(True, range(5)), (None, range(8, 12))])
def test_fix_and_optimize_keep_the_results_of_a_model(distinct, seeds):
    programs = {seed: model_like(seed) for seed in seeds}
    report = judge(programs, partial(product.excerpt_edits, distinct=distinct))
    assert not report.faults, "\n".join(map(str, report.faults))
    assert report.changed >= 0.8 * report.programs
