"""Decides whether a legal fusion is to be recommended, and if not, why."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property

from affine_lsp.editing.nests.headers import AttributeTable, merged_attributes
from affine_lsp.polyhedral.budget import PROOF, budget
from affine_lsp.polyhedral.check import Proven
from affine_lsp.polyhedral.generation.codegen import If, walk_code
from affine_lsp.polyhedral.schedule import Band, walk
from affine_lsp.polyhedral.scop import Loop, Scop
from affine_lsp.settings import FusionSettings, MachineSettings
from affine_lsp.transforms.cost.comparison import NEGLIGIBLE_CYCLES, Comparison
from affine_lsp.transforms.cost.model import cost_after, cost_of
from affine_lsp.transforms.fusion import cost
from affine_lsp.transforms.fusion.nests import Nests
from affine_lsp.transforms.fusion.proposals import Proposal
from affine_lsp.transforms.fusion.side_effects import (
    Serialized,
    producer_order,
    serialized_by,
    undoes_tiling,
)

_CLEAR_GAIN = 1.5  # A walk down columns takes very different times on different machines.
_SMALL_GAIN = 1.1
_CROWDING = 1.05  # This many times the cache traffic counts as a loss.


class Drawback(Enum):
    """Names what keeps a legal fusion from being recommended."""

    EXTRA_COMPUTE = auto()
    NO_REUSE = auto()
    LITTLE_OVERLAP = auto()
    ATTRIBUTES = auto()
    SERIALIZES = auto()
    UNTILES = auto()
    SLOWER = auto()
    REORDERS = auto()  # It changes the order of loops for no clear gain.
    # It would lose on a machine with larger caches, which hold the data of one nest.
    CROWDS = auto()
    TOO_LARGE = auto()


@dataclass(frozen=True, slots=True)
class FusionProblem:
    """Holds all that decides a search, so that equal problems can share one."""

    scop: Scop
    settings: FusionSettings
    attributes: AttributeTable
    has_extremes: bool  # The file's MLIR can compute a symbol with `affine.max` there.
    is_too_large: bool
    machine: MachineSettings
    runs: int  # The loops around the pair run it this many times.


@dataclass(frozen=True)
class Fusion:
    """A fusion is a proposal that is proven legal, with what it is expected to gain."""

    proposal: Proposal
    proven: Proven
    keeps_producer: bool
    extra_compute: float
    speed: Comparison
    drawback: Drawback | None = None
    # It has the producer's entry, and the one that wins.
    lost_attribute: tuple[str, str] | None = None

    @property
    def merges_completely(self) -> bool:
        return not self.proposal.inner_loops and not self.keeps_producer

    @cached_property
    def serialized(self) -> Serialized:
        with budget(PROOF):
            return serialized_by(self.proposal, self.proven, self.keeps_producer)

    @property
    def is_guarded(self) -> bool:
        return any(isinstance(item, If) for item in walk_code(self.proven.code))


def _reorders(fusion: Fusion) -> bool:
    return bool(fusion.proposal.interchanged or producer_order(fusion.proposal))


def _is_memory_at_stake(fusion: Fusion, problem: FusionProblem) -> bool:
    return fusion.speed.after.memory * problem.runs > NEGLIGIBLE_CYCLES


def _crowds_larger_caches(speed: Comparison, own: MachineSettings, runs: int) -> bool:
    for scale in (2, 4):
        machine = replace(own, cache_l1=own.cache_l1 * scale, cache_l2=own.cache_l2 * scale)
        felt = speed.after.traffic.cycles(machine) - NEGLIGIBLE_CYCLES / runs
        if felt > 0 and felt > speed.before.traffic.cycles(machine) * _CROWDING:
            return True
    return False


def speed_drawback(
    speed: Comparison, machine: MachineSettings, runs: int, reorders: bool
) -> Drawback | None:
    """Tells what the cost model has against a fusion of loops that run that many times."""
    if speed.risk * runs > (0 if reorders else NEGLIGIBLE_CYCLES):
        return Drawback.SLOWER
    if speed.after.memory * runs <= NEGLIGIBLE_CYCLES:
        return None
    if reorders and speed.speedup < _CLEAR_GAIN:
        return Drawback.REORDERS
    is_risky = speed.speedup < _SMALL_GAIN and _crowds_larger_caches(speed, machine, runs)
    return Drawback.CROWDS if is_risky else None


def _loss_of_speed(fusion: Fusion, problem: FusionProblem) -> Drawback | None:
    """Returns the cost model's objection, unless the settings ask for the extra compute."""
    if problem.settings.maximal or fusion.extra_compute > FusionSettings().compute_tolerance:
        return None
    return speed_drawback(fusion.speed, problem.machine, problem.runs, _reorders(fusion))


def _idles_threads(fusion: Fusion, problem: FusionProblem) -> bool:
    """Tells whether the machine has threads that no fused loop could use any longer."""
    if problem.machine.threads == 1 or fusion.serialized.has_untied_loop:
        return False
    lost = (*fusion.serialized.were_parallel, *fusion.serialized.were_serial)
    return fusion.proposal.fused_loops[0] in lost


def _feeds_vectors(proposal: Proposal) -> bool:
    """Tells whether the consumer is vectorized. Its operands were then laid out for it."""
    statements = proposal.nests.scop.statements_in([proposal.fused_loops[0].number])
    return any(statement.lanes > 1 for statement in statements)


def _drawback(fusion: Fusion, problem: FusionProblem) -> Drawback | None:
    proposal, settings = fusion.proposal, problem.settings
    if fusion.extra_compute > settings.compute_tolerance and not settings.maximal:
        return Drawback.EXTRA_COMPUTE
    if not (proposal.nests.flows or proposal.has_reuse) or cost.only_wraps(proposal):
        return Drawback.NO_REUSE
    if cost.overlap(proposal) < 0.5:
        return Drawback.LITTLE_OVERLAP
    if fusion.lost_attribute:
        return Drawback.ATTRIBUTES
    if cost.loses_parallelism(proposal, fusion.keeps_producer) or _idles_threads(fusion, problem):
        return Drawback.SERIALIZES
    if _feeds_vectors(proposal) if fusion.keeps_producer else undoes_tiling(proposal):
        return Drawback.UNTILES
    return _loss_of_speed(fusion, problem) or (Drawback.TOO_LARGE if problem.is_too_large else None)


def judged(
    problem: FusionProblem, proposal: Proposal, proven: Proven, keeps: bool, extra: float
) -> Fusion:
    """Returns the fusion for a proven proposal, with its estimated speed and any drawback."""
    machine = problem.machine
    speed = Comparison(cost_of(problem.scop, machine), cost_after(proven, machine))
    bands = (item for item in walk(proven.change.schedule) if isinstance(item, Band))
    lost = (e for band in bands for e in merged_attributes([band], problem.attributes).lost)
    fusion = Fusion(proposal, proven, keeps, extra, speed, None, next(lost, None))
    return replace(fusion, drawback=_drawback(fusion, problem))


def may_pay_in_order(nests: Nests, order: Sequence[Loop], problem: FusionProblem) -> bool:
    """Tells whether an interchange of the consumer could gain enough. It spares most proofs."""
    before = cost_of(problem.scop, problem.machine)
    if problem.settings.maximal or before.memory * problem.runs <= NEGLIGIBLE_CYCLES:
        return True
    innermost = nests.consumer_band[len(order) - 1]
    old, new = (cost.jumps_along(nests, loop, innermost) for loop in (innermost, order[-1]))
    return new < old or (new == old and before.cycles > before.compute * _CLEAR_GAIN)


def invites_interchange(fusion: Fusion, problem: FusionProblem) -> bool:
    """Tells whether a fusion costs too much, or joins two readers and still waits for memory."""
    if fusion.drawback:
        return fusion.drawback in (Drawback.EXTRA_COMPUTE, Drawback.SLOWER, Drawback.REORDERS)
    speed, is_sibling = fusion.speed, not fusion.proposal.nests.flows
    is_waiting = speed.after.memory > speed.after.compute and speed.speedup < _CLEAR_GAIN
    return is_sibling and is_waiting and _is_memory_at_stake(fusion, problem)
