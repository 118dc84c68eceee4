"""Turns a recipe into the text of a file."""

import random
from collections.abc import Callable
from dataclasses import replace

from hypothesis import strategies as st

from tests.execution.generator import buffers, modules, nests, statements
from tests.execution.generator.catalogue import AFFINE_WEIGHTS, STEP_WEIGHTS, STEPS
from tests.execution.generator.recipes import Dice, Recipe, recipe_from_seed, recipes
from tests.execution.generator.writer import Buffer, File, Function
from tests.execution.interface import ARGUMENT_SHAPES, ENTRY, VECTOR_SHAPE, entry_parameters

Step = Callable[[Function, Dice], None]
# Offers no edit, and is spelled as no printer would spell it.
BYSTANDER = """func.func private @bystander( %left : i64,%right:i64 )->i64 {
\t%Sum   = arith.addi %left,%right:i64 // größe ≠ 𝑛

      func.return %Sum : i64 }"""


def _finish(out: Function, dice: Dice) -> str:
    """Writes the return, and gives the end of the signature."""
    if out.scalars:
        value, type_ = statements.combine(out, dice, out.scalars), out.element
    elif dice.chance(0.12):
        buffer = nests.produce(out, dice, buffers.allocate(out, dice, VECTOR_SHAPE))
        value, type_ = buffer.name, buffer.type
    else:
        value = type_ = ""
    out.free_pending()
    out.line(f"return {value} : {type_}" if value else "return")
    return f" -> {type_}" if value else ""


def _declare_distinct(out: Function, dice: Dice) -> set[str]:
    """Gives the arguments to mark noalias. It may pass some through `distinct_objects` instead."""
    names = list(ARGUMENT_SHAPES)
    match dice.weighted({"none": 11, "all": 4, "some": 3, "objects": 2}):
        case "all":
            return set(names)
        case "some":
            return {name for name in names if dice.chance(0.4)}
        case "objects":
            chosen = out.buffers[dice.below(3) :]
            results = [out.fresh(f"{each.name[1:]}_only", may_number=False) for each in chosen]
            operands = ", ".join(each.name for each in chosen)
            types = ", ".join(each.type for each in chosen)
            out.line(f"{', '.join(results)} = memref.distinct_objects {operands} : {types}")
            # Only the results are declared distinct; some steps still use the arguments.
            out.buffers[-len(chosen) :] = [
                replace(each, name=name) for each, name in zip(chosen, results, strict=True)
            ]
    return set()


def build_program(recipe: Recipe, focus: str | Step | None = None, *, plain: bool = False) -> str:
    """`focus` is the first step, or its name. The recipe otherwise picks it.

    A `plain` program is one for mlir-opt's affine passes: it has only affine steps, one module,
    and no declaration about its arguments.
    """
    style = Dice(recipe[0])
    file = File(
        element=style.pick(("i32", "i32", "f32")),
        numbered_share=style.pick((0, 0.3, 0.3, 1)),
        comment_share=style.pick((0, 0.1, 0.2, 0.3)),
        indent=style.pick(("  ", "  ", "    ", "\t")),
        cosmetics=random.Random(style.take(1)),
    )
    in_module, has_bystander, has_crlf = style.chance(0.3), style.chance(0.4), style.chance(0.15)
    file.crowded_share = 0.25 * style.chance(0.08)
    file.annotated_share = 0.3 * (style.chance(0.25) and not file.crowded_share)
    parameters = entry_parameters(file.element)
    arguments = [
        Buffer(name, shape, parameters[name], buffers.CALLER)
        for name, shape in reversed(ARGUMENT_SHAPES.items())
    ]
    out = Function(file, list(parameters), arguments)
    marked = set() if plain else _declare_distinct(out, style)
    for number, row in enumerate(recipe[1:]):
        dice = Dice(row)
        step = dice.weighted(AFFINE_WEIGHTS if plain else STEP_WEIGHTS)
        (STEPS.get(focus, focus) if focus and not number else step)(out, dice)
        if file.cosmetics.random() < 0.3:
            out.lines.append("")
    result = _finish(out, style)
    listed = ", ".join(
        f"{name}: {type_}{' {llvm.noalias}' * (name in marked)}"
        for name, type_ in parameters.items()
    )
    body = "\n\n".join([*file.declarations.values(), out.text(f"@{ENTRY}({listed}){result}")])
    if in_module and not plain:
        body = modules.in_modules(file, style, body)
    elif has_bystander:
        body = f"{BYSTANDER}\n\n{body}"
    aliases = "".join(f"{name} = {text}\n" for text, name in file.aliases.items())
    return f"{aliases}{body}\n".replace("\n", "\r\n" if has_crlf else "\n")


def program_from_seed(seed: int, focus: str | Step | None = None, *, plain: bool = False) -> str:
    return build_program(recipe_from_seed(seed), focus, plain=plain)


def programs() -> st.SearchStrategy[str]:
    return recipes().map(build_program)
