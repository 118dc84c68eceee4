"""Turns a recipe into the text of a file."""

import random

from hypothesis import strategies as st

from tests.execution.generator import buffers, nests, statements
from tests.execution.generator.catalogue import STEP_WEIGHTS, STEPS
from tests.execution.generator.recipes import Dice, Recipe, recipe_from_seed, recipes
from tests.execution.generator.writer import Buffer, File, Function
from tests.execution.interface import ARGUMENT_SHAPES, ENTRY, VECTOR_SHAPE, entry_parameters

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


def build_program(recipe: Recipe, focus: str | None = None) -> str:
    """`focus` names the first step, which the recipe otherwise picks."""
    style = Dice(recipe[0])
    file = File(
        element=style.pick(("i32", "i32", "f32")),
        numbered_share=style.pick((0, 0.3, 0.3, 1)),
        comment_share=style.pick((0, 0.1, 0.2, 0.3)),
        indent=style.pick(("  ", "  ", "    ", "\t")),
        cosmetics=random.Random(style.below(256)),
    )
    in_module, has_bystander, has_crlf = style.chance(0.2), style.chance(0.4), style.chance(0.15)
    file.crowded_share = 0.25 * style.chance(0.08)
    parameters = entry_parameters(file.element)
    arguments = [
        Buffer(name, shape, parameters[name], buffers.CALLER)
        for name, shape in reversed(ARGUMENT_SHAPES.items())
    ]
    out = Function(file, list(parameters), arguments)
    for number, row in enumerate(recipe[1:]):
        dice = Dice(row)
        step = dice.weighted(STEP_WEIGHTS)
        (STEPS[focus] if focus and not number else step)(out, dice)
        if file.cosmetics.random() < 0.3:
            out.lines.append("")
    result = _finish(out, style)
    listed = ", ".join(f"{name}: {type_}" for name, type_ in parameters.items())
    body = "\n\n".join([*file.declarations.values(), out.text(f"@{ENTRY}({listed}){result}")])
    if in_module:
        indented = "\n".join(line and file.indent + line for line in body.split("\n"))
        body = f"module {{\n{indented}\n}}"
    elif has_bystander:
        body = f"{BYSTANDER}\n\n{body}"
    aliases = "".join(f"{name} = {text}\n" for text, name in file.aliases.items())
    return f"{aliases}{body}\n".replace("\n", "\r\n" if has_crlf else "\n")


def program_from_seed(seed: int, focus: str | None = None) -> str:
    return build_program(recipe_from_seed(seed), focus)


def programs() -> st.SearchStrategy[str]:
    return recipes().map(build_program)
