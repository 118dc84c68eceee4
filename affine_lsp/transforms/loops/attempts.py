"""Proposes a step for a loop of a file, and has it checked."""

from dataclasses import dataclass
from functools import lru_cache

from affine_lsp.editing.nests.writer import write
from affine_lsp.ir.memo import memoized
from affine_lsp.ir.memory.assumptions import Assumptions
from affine_lsp.ir.ops import Op
from affine_lsp.polyhedral.budget import PROOF, OutOfBudget, budget
from affine_lsp.polyhedral.check import Proven, Verdict, check
from affine_lsp.polyhedral.codegen import Emit, For, walk_code
from affine_lsp.polyhedral.extraction import Region, assumptions_of, region_of
from affine_lsp.polyhedral.scop import Scop
from affine_lsp.polyhedral.verdicts import Unknown
from affine_lsp.syntax.spans import Splice
from affine_lsp.transforms.loops.nesting import NotApplicable
from affine_lsp.transforms.loops.steps import Step, propose

MAX_NODES = 2000


@dataclass(frozen=True, slots=True)
class Attempt:
    region: Region
    step: Step
    verdict: Verdict | NotApplicable

    @property
    def assumptions(self) -> Assumptions:
        assert isinstance(self.verdict, Proven)
        return assumptions_of(self.region, self.verdict.assumptions)

    def splices(self) -> list[Splice]:
        assert isinstance(self.verdict, Proven)
        return write(self.region, self.verdict)


@memoized
def region_of_loop(loop: Op) -> Region:
    if len(loop.walk()) > MAX_NODES:
        raise OutOfBudget(f"the loop holds more than {MAX_NODES:,} ops")
    return region_of([loop])


def _changes_nothing(proven: Proven) -> bool:
    """Whether the code is the scop's own loops, once each and with their own bounds."""
    code = list(walk_code(proven.code))
    loops = [item for item in code if isinstance(item, For)]
    numbers = [loop.place.band.counter.loop for loop in loops]
    runs = [item.place.run.nodes for item in code if isinstance(item, Emit)]
    is_own = all(loop.range == loop.own for loop in loops) and numbers == sorted(set(numbers))
    is_whole = not any(item.fixed for item in code if isinstance(item, Emit))
    return bool(loops) and is_own and is_whole and len(set(runs)) == len(runs)


@lru_cache(maxsize=512)
def judge(scop: Scop, step: Step) -> Verdict | NotApplicable:
    """Equal nests share the answer."""
    try:
        with budget(PROOF):
            verdict = check(scop, propose(scop, step))
    except NotApplicable as refusal:
        return refusal.with_traceback(None)
    except OutOfBudget as error:
        return Unknown(str(error))
    if step.name == "tile" and isinstance(verdict, Proven) and _changes_nothing(verdict):
        return NotApplicable("each loop fits in one tile, so nothing would change")
    return verdict


def attempt(loop: Op, step: Step) -> Attempt:
    region = region_of_loop(loop)
    return Attempt(region, step, judge(region.scop, step))
