"""A step in words."""

from affine_lsp.features.wording.prose import code, listed
from affine_lsp.polyhedral.extraction import Region
from affine_lsp.polyhedral.scop import Loop
from affine_lsp.transforms.loops.nesting import NotApplicable, inner_loops
from affine_lsp.transforms.loops.steps import Step
from affine_lsp.transforms.loops.tiling import tileable_depth


def name_of(region: Region, loop: Loop) -> str:
    return code(region.induction_variable(loop.number).name)


def inapplicable_text(region: Region, refusal: NotApplicable) -> str:
    return refusal.reason.format(*(f"the {name_of(region, loop)} loop" for loop in refusal.loops))


def spine_of(region: Region) -> list[Loop]:
    """From the root inwards, along the deepest nest."""
    scop = region.scop
    spine = [scop.loop(scop.roots[0])]
    while inner := inner_loops(scop, spine[-1]):
        spine.append(max(inner, key=lambda loop: tileable_depth(scop, loop)))
    return spine


def _first_inner(region: Region) -> str:
    inner = inner_loops(region.scop, region.scop.loop(region.scop.roots[0]))
    return name_of(region, inner[0]) if inner else "the inner loop"


def title_of(region: Region, step: Step) -> str:
    names, numbers = [name_of(region, loop) for loop in spine_of(region)], step.numbers
    match step.name:
        case "interchange" if len(numbers) > 2 and len(numbers) <= len(names):
            return f"Interchange the loops to ({', '.join(names[k] for k in numbers)})"
        case "interchange":
            return f"Interchange {names[0]} and {names[1] if names[1:] else 'the inner loop'}"
        case "tile":
            return f"Tile {listed(names[: len(numbers)])} by {' × '.join(map(str, numbers))}"
        case "skew":
            return f"Skew {_first_inner(region)} by {numbers[0]} × {names[0]}"
        case "unroll":
            return f"Unroll {names[0]} {f'by {numbers[0]}' if numbers else 'fully'}"
        case "unroll-jam":
            return f"Unroll and jam {names[0]} by {numbers[0]}"
    return f"{step.name.capitalize()} {names[0]}"


def prompt_of(region: Region, step: Step) -> str | None:
    """What to ask for, if the step has numbers."""
    names = [name_of(region, loop) for loop in spine_of(region)]
    if step.name == "interchange":
        depths = ", ".join(f"{depth} is {name}" for depth, name in enumerate(names))
        return f"The new order, outermost first ({depths})" if step.numbers else None
    if step.name == "tile":
        return f"Tile sizes for {listed(names[: len(step.numbers)])}"
    if step.name == "skew":
        return f"How many times {names[0]} to add to {_first_inner(region)}"
    return f"Unroll factor for {names[0]}" if step.numbers else None
