"""Puts steps, and the reasons why they mean nothing for a loop, into words."""

from collections.abc import Sequence
from functools import partial

from affine_lsp.editing.expressions import print_expr
from affine_lsp.features.loops.locating import planned_name
from affine_lsp.features.wording.prose import code, line_link, listed
from affine_lsp.ir.affine import Atom
from affine_lsp.polyhedral.check import Proven
from affine_lsp.polyhedral.generation.codegen import For, walk_code
from affine_lsp.polyhedral.model.extraction import ScopRegion
from affine_lsp.polyhedral.scop import Loop, Variable
from affine_lsp.transforms.steps.attempts import Attempt, root_of
from affine_lsp.transforms.steps.interchange import INTERCHANGE, SWAP
from affine_lsp.transforms.steps.nesting import NotApplicable
from affine_lsp.transforms.steps.plans import Move
from affine_lsp.transforms.steps.record import Names, Step
from affine_lsp.transforms.steps.split import SPLIT


def name_of(region: ScopRegion, loop: Loop) -> str:
    """Returns the loop's name, with its line if another loop of the region has that name too."""
    name = region.induction_variable(loop.number).name
    # A cached verdict may hold the loop of an equal scop, so loops are told apart by number.
    loops = (node for node in region.scop.nodes if isinstance(node, Loop))
    others = (node for node in loops if node.number != loop.number)
    if any(region.induction_variable(other.number).name == name for other in others):
        return f"{code(name)} ({line_link(region.ops[loop.number])})"
    return code(name)


def _names_in(region: ScopRegion, loops: Sequence[Loop]) -> str:
    return listed([name_of(region, loop) for loop in loops])


def _loops_written(proven: Proven) -> set[Variable]:
    return {item.place.band.counter for item in walk_code(proven.code) if isinstance(item, For)}


def title_of(tried: Attempt) -> str:
    """Returns a step's title, which describes its result.

    A new order may leave a loop with a single iteration. The result has no such loop, so neither
    does the title.
    """
    region, step, verdict = tried.region, tried.step, tried.verdict

    def names(loops: Sequence[Loop]) -> str:
        if isinstance(verdict, Proven) and step.kind is INTERCHANGE and step.argument != SWAP:
            loops = [loop for loop in loops if loop.variable in _loops_written(verdict)]
        return _names_in(region, loops)

    return step.title(region.scop, root_of(region), names)


def prompt_of(region: ScopRegion, step: Step) -> str | None:
    return step.prompt(region.scop, root_of(region), partial(_names_in, region))


def planned_names(region: ScopRegion, move: Move) -> Names:
    """Names the loops as a step of a plan finds them. They have no lines that anyone could see."""
    return lambda loops: listed([code(planned_name(region, move.before, each)) for each in loops])


def spelled_step(region: ScopRegion, move: Move) -> Step:
    """Returns the move's step as a user would type it, with the names that the text will have."""
    if move.step.kind is not SPLIT or move.step.argument.text:
        return move.step

    def name(atom: Atom) -> str:
        if isinstance(atom, Variable):
            return planned_name(region, move.before, move.before.scop.loop(atom.loop))
        return region.names[atom].spelling

    point = move.step.argument
    return SPLIT(point._replace(text=print_expr(point.expr, name)))


def move_title(region: ScopRegion, move: Move) -> str:
    return spelled_step(region, move).title(
        move.before.scop, move.loop, planned_names(region, move)
    )


def inapplicable_text(region: ScopRegion, refusal: NotApplicable) -> str:
    """Says why a step means nothing for a loop, with the loops' names filled in."""
    return refusal.reason.format(*(_as_noun(region, loop) for loop in refusal.loops))


def _as_noun(region: ScopRegion, loop: Loop) -> str:
    name, space, line = name_of(region, loop).partition(" ")
    return f"the {name} loop{space}{line}"
