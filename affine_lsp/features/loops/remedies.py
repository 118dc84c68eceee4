"""The way out of a refusal: other steps after which the refused one is legal.

Each is tried on a copy of the file, so what a message promises has been done once.
"""

from dataclasses import dataclass

from affine_lsp.editing.checking import EditRefused, try_edit
from affine_lsp.features.loops.titles import name_of, spine_of
from affine_lsp.features.places import loop_on_line
from affine_lsp.ir.document import Document
from affine_lsp.ir.memo import Memo, memoized
from affine_lsp.ir.op_table import Trait, has_trait
from affine_lsp.ir.ops import Op
from affine_lsp.polyhedral.analysis.gathering import ops_between
from affine_lsp.polyhedral.budget import OutOfBudget, budget
from affine_lsp.polyhedral.check import Proven
from affine_lsp.syntax.tree import Unit
from affine_lsp.transforms.loops.attempts import attempt, region_of_loop
from affine_lsp.transforms.loops.nesting import NotApplicable, perfect_band
from affine_lsp.transforms.loops.skewing import skews_for_tiling
from affine_lsp.transforms.loops.steps import Step
from affine_lsp.transforms.work import work

_MAX_SKEWED = 4  # loops in a band
_REORDERING = ("interchange", "tile", "unroll-jam")


@dataclass(frozen=True, slots=True)
class Move:
    below: int  # how many lines below the refused loop's its loop starts, when its turn comes
    step: Step
    subject: str  # the loop that it skews or distributes


@dataclass(frozen=True, slots=True)
class Remedy:
    preparations: tuple[Move, ...]
    last: Move  # the refused step


@dataclass(frozen=True)
class _Refusal:
    loop: Op
    step: Step

    @property
    def memo(self) -> Memo:
        return self.loop.memo

    @property
    def unit(self) -> Unit:
        return self.loop.unit


def line_of(op: Op) -> int:
    return op.scope.document.lines.line_of(op.start) + 1


def apply_move(document: Document, line: int, move: Move) -> None:
    loop = loop_on_line(document, line + move.below)
    tried = attempt(loop, move.step) if loop else None
    if tried is None or not isinstance(tried.verdict, Proven):
        raise EditRefused(f"{move.step} is not legal there")
    try_edit(document, tried.splices(), keep=True)


def _skews(copy: Document, line: int, loop: Op, step: Step) -> Remedy | None:
    scop = region_of_loop(loop).scop
    band = [level.loop for level in perfect_band(scop, scop.loop(scop.roots[0]))]
    length = len(band) if step.name == "unroll-jam" else len(step.numbers) or 2
    with budget():
        factors = (
            skews_for_tiling(scop, band[:length])
            if 2 <= length <= min(len(band), _MAX_SKEWED)
            else None
        )
    moves = []
    for depth, factor in enumerate(factors or ()):
        if factor and (root := loop_on_line(copy, line)):
            region = region_of_loop(root)
            if len(spine := spine_of(region)) < len(factors or ()) + 1:
                return None  # An earlier skew has written out a loop of one iteration.
            outer, inner = spine[depth : depth + 2]
            below = line_of(region.ops[outer.number]) - line
            moves.append(Move(below, Step("skew", (factor,)), name_of(region, inner)))
            apply_move(copy, line, moves[-1])
    return Remedy(tuple(moves), Move(0, step, "")) if moves else None


def _weight(loop: Op) -> int:
    scop = region_of_loop(loop).scop
    return work(scop, scop.roots)


def _distribution(copy: Document, line: int, loop: Op, step: Step) -> Remedy | None:
    """The step is then for the heaviest of the new loops that allows it."""
    region = region_of_loop(loop)
    root = region.scop.loop(region.scop.roots[0])
    first = Move(0, Step("distribute"), name_of(region, root))
    tail = len(copy.text) - loop.end
    apply_move(copy, line, first)
    start = next(filter(None, (loop_on_line(copy, k) for k in range(line, line + 64))), None)
    if start is None:
        return None
    parts = [
        op
        for op in (start, *ops_between(start, len(copy.text) - tail))
        if has_trait(op, Trait.AFFINE_LOOP)
    ]
    legal = [op for op in parts if isinstance(attempt(op, step).verdict, Proven)]
    if not legal:
        return None
    return Remedy((first,), Move(line_of(max(legal, key=_weight)) - line, step, ""))


@memoized
def _remedy(refusal: _Refusal) -> Remedy | None:
    loop, step, source = refusal.loop, refusal.step, refusal.loop.scope.document
    verdict, line = attempt(loop, step).verdict, line_of(loop)
    if isinstance(verdict, NotApplicable) and not verdict.is_imperfect:
        return None
    can_split = isinstance(attempt(loop, Step("distribute")).verdict, Proven)
    finders = [_distribution] * can_split + [_skews] * (not isinstance(verdict, NotApplicable))
    for find in finders:
        copy = Document(source.text, source.settings)
        try:
            if remedy := find(copy, line, loop, step):
                apply_move(copy, line, remedy.last)
                return remedy
        except (EditRefused, OutOfBudget):
            continue
    return None


def remedy_for(loop: Op, step: Step) -> Remedy | None:
    """For a step that was refused."""
    is_first = loop_on_line(loop.scope.document, line_of(loop)) is loop
    return _remedy(_Refusal(loop, step)) if step.name in _REORDERING and is_first else None
