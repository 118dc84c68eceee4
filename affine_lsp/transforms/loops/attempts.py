"""Proposes a step for a loop of a file, and has it checked."""

from dataclasses import dataclass
from functools import lru_cache

from affine_lsp.editing.nests.writer import write
from affine_lsp.ir.memo import memoized
from affine_lsp.ir.memory.assumptions import Assumptions
from affine_lsp.ir.ops import Op
from affine_lsp.polyhedral.budget import PROOF, OutOfBudget, budget
from affine_lsp.polyhedral.check import Proven, Verdict, check
from affine_lsp.polyhedral.extraction import Region, assumptions_of, region_of
from affine_lsp.polyhedral.legality.verdicts import Unknown
from affine_lsp.polyhedral.scop import Scop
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


@lru_cache(maxsize=256)
def judge(scop: Scop, step: Step) -> Verdict | NotApplicable:
    """Equal nests share the answer."""
    try:
        with budget(PROOF):
            return check(scop, propose(scop, step))
    except NotApplicable as refusal:
        return refusal.with_traceback(None)
    except OutOfBudget as error:
        return Unknown(str(error))


def attempt(loop: Op, step: Step) -> Attempt:
    region = region_of_loop(loop)
    return Attempt(region, step, judge(region.scop, step))
