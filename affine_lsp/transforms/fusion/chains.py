"""Merges a whole chain of nests at once: one scop, one proof, one estimate and one edit.

Most nests of a model have the same outer loops as their neighbours, and hand them values cell for
cell. Fusing those pair by pair would read, prove and write the growing nest again for each link.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import takewhile

from affine_lsp.editing.nests.headers import attribute_table
from affine_lsp.editing.nests.writer import write
from affine_lsp.ir.memo import memoized
from affine_lsp.ir.memory.access import Access
from affine_lsp.ir.memory.accesses import accesses_in
from affine_lsp.ir.memory.aliasing import may_alias
from affine_lsp.ir.memory.assumptions import Assumptions
from affine_lsp.ir.memory.buffers import Origin
from affine_lsp.ir.memory.control import trip_count
from affine_lsp.ir.memory.domains import Level, body_domain, domain_of
from affine_lsp.ir.memory.termination import may_not_return
from affine_lsp.ir.op_table import Effect, Trait, effect_of, has_trait
from affine_lsp.ir.ops import Op
from affine_lsp.polyhedral.budget import PROOF, OutOfBudget, budget
from affine_lsp.polyhedral.check import Proven, Verdict
from affine_lsp.polyhedral.function.gathering import Gathering, ops_between
from affine_lsp.polyhedral.function.liveness import dead_and_fresh
from affine_lsp.polyhedral.legality.verdicts import Unknown
from affine_lsp.polyhedral.model.extraction import (
    ScopRegion,
    Surroundings,
    assumptions_of,
    region_of,
)
from affine_lsp.polyhedral.schedule import Band, Schedule, run
from affine_lsp.polyhedral.scop import Loop, Scop
from affine_lsp.settings import MachineSettings
from affine_lsp.syntax.spans import Splice
from affine_lsp.transforms.cost.comparison import NEGLIGIBLE_CYCLES, Comparison
from affine_lsp.transforms.cost.model import cost_after, cost_of
from affine_lsp.transforms.fusion.judging import speed_drawback
from affine_lsp.transforms.fusion.pairs import MAX_FUSED_ACCESSES, MAX_MERGED_ACCESSES
from affine_lsp.transforms.fusion.partners import can_fuse
from affine_lsp.transforms.fusion.storage import check_with_storage, contracted, contractible
from affine_lsp.transforms.work import run_count

_MIN_LENGTH = 3  # A pair has a search of its own, which knows more ways to fuse.


@dataclass(frozen=True, slots=True)
class Chain:
    """Nests of one block, and the verdict on merging their outer loops index for index."""

    region: ScopRegion
    depth: int
    verdict: Verdict

    @property
    def loops(self) -> Sequence[Op]:
        return self.region.roots

    @property
    def place(self) -> Op:
        """Gives the loop in whose place the merged one will stand."""
        return self.loops[-1]

    @property
    def assumptions(self) -> Assumptions:
        assert isinstance(self.verdict, Proven)
        return assumptions_of(self.region, self.verdict.assumptions)

    def splices(self) -> list[Splice]:
        """Returns the edit, which moves the deallocs between the nests below them."""
        assert isinstance(self.verdict, Proven)
        between = ops_between(self.loops[0], self.place.start)
        frees = tuple(op for op in between if effect_of(op) is Effect.FREE)
        return write(self.region, self.verdict, Gathering(frees))


def _band_of(nest: Op) -> list[Level]:
    """Returns the nest's outer `affine.for` loops, for as long as each holds only the next."""
    levels: list[Level] = []
    while can_fuse(nest) and not has_trait(nest, Trait.CONCURRENT) and not nest.result_types:
        levels.append(body_domain(nest).levels[-1])
        if len(nest.body.ops) != 1:
            break
        (nest,) = nest.body.ops
    return levels


def _shared_depth(first: Sequence[Level], second: Sequence[Level]) -> int:
    """Counts the outer loops that have the same bounds and step in both bands."""
    headers = ([(v.dim.lower, v.dim.upper, v.dim.step) for v in band] for band in (first, second))
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(*headers)))


def _can_be_passed(op: Op) -> bool:
    """Tells whether a nest can move below the op, or the op below the nest, whatever they touch."""
    is_inert = effect_of(op) in (Effect.NONE, Effect.ALLOCATE, Effect.FREE)
    return is_inert and not op.regions and not has_trait(op, Trait.MAY_BE_ASYNCHRONOUS)


def _may_not_return(nest: Op) -> bool:
    return any(map(may_not_return, nest.walk()))


def obstacle_in(nests: Sequence[Op]) -> Op | None:
    """Returns an op that keeps the nests from being one chain, before any proof is tried."""
    first = _band_of(nests[0])
    for nest in nests:
        if not _shared_depth(first, _band_of(nest)) or _may_not_return(nest):
            return nest
    between = ops_between(nests[0], nests[-1].start)
    return next((op for op in between if op not in nests and not _can_be_passed(op)), None)


def _outer_loops(scop: Scop, root: int, depth: int) -> list[Loop]:
    return [scop.loop(root + k) for k in range(depth)]


def _merged(scop: Scop, depth: int) -> Schedule:
    """Puts the bodies of all the nests, in their order, into the outer loops of the last."""
    *others, last = (_outer_loops(scop, root, depth) for root in scop.roots)
    schedule = Schedule()
    for loops in others:
        binding = {own.variable: kept.variable.expr for own, kept in zip(loops, last)}
        schedule += run(loops[-1].body, binding)
    schedule += run(last[-1].body)
    for k in reversed(range(depth)):
        absorbed = tuple(loops[k].number for loops in others)
        schedule = (Band(last[k].variable, schedule, absorbs=absorbed),)
    return schedule


@lru_cache(maxsize=256)
def _verdict(scop: Scop, depth: int) -> Verdict:
    schedule, counter = _merged(scop, depth), scop.loop(scop.roots[-1] + depth - 1).variable
    writers: dict[int, int] = {}  # For each buffer, the first nest that writes it.
    passed: dict[int, None] = {}
    for root in scop.roots:
        for reference in (r for each in scop.statements_in([root]) for r in each.references):
            if reference.writes:
                writers.setdefault(reference.buffer, root)
            elif writers.get(reference.buffer, root) != root:
                passed[reference.buffer] = None
    try:
        with budget(PROOF):
            buffers = [b for b in passed if not scop.buffers[b].is_live and contractible(scop, b)]
            return check_with_storage(scop, schedule, contracted(scop, schedule, buffers, counter))
    except OutOfBudget as error:
        return Unknown(str(error))


def chain_of(nests: Sequence[Op]) -> Chain:
    """Proves the merging of nests that have no `obstacle_in` them. Raises `OutOfBudget`."""
    first = _band_of(nests[0])
    depth = min(_shared_depth(first, _band_of(nest)) for nest in nests)
    written = dict.fromkeys(a.buffer for nest in nests for a in accesses_in(nest) if a.writes)
    with budget(PROOF):
        region = region_of(nests, Surroundings(*dead_and_fresh(nests, written)))
    return Chain(region, depth, _verdict(region.scop, depth))


def _meet_in_one_iteration(first: Access, second: Access, levels: range) -> bool:
    """Tests quickly whether each of those loops gives both accesses the same subscript."""
    if first.buffer != second.buffer or first.cells is None or second.cells is None:
        return False
    subscripts = list(zip(first.cells, second.cells))
    for k in levels:
        mine, theirs = first.domain.levels[k], second.domain.levels[k]
        pair = mine.variable.expr, theirs.variable.expr
        if pair not in subscripts and trip_count(mine.dim) != 1:
            return False
    return True


def _is_small_enough(accesses: Sequence[Access], depth: int) -> bool:
    if any(level.dim.step.const != 1 for each in accesses for level in each.domain.levels):
        return False  # The nest has been tiled or unrolled for its own sake.
    is_flat = all(len(each.domain.levels) == depth for each in accesses)
    return len(accesses) <= (MAX_MERGED_ACCESSES if is_flat else MAX_FUSED_ACCESSES)


def _reuses_a_buffer(earlier: Sequence[Access], own: Sequence[Access], depth: int) -> bool:
    """Tells whether a nest starts afresh in a buffer that inner loops of the chain have read.

    In one chain, both uses would shrink to the same cells, and so keep the inner loops apart.
    """
    first_accesses = {access.buffer: access for access in reversed(own)}
    overwritten = {buffer for buffer, access in first_accesses.items() if access.writes}
    reads = (each for each in earlier if not each.writes and len(each.domain.levels) > depth)
    return any(each.buffer in overwritten and each.buffer.origin is Origin.LOCAL for each in reads)


def _aligned_run(first: Op) -> Iterator[Op]:
    """Yields the nests after `first` into whose outer loops all before them plainly merge."""
    band, outer = _band_of(first), len(domain_of(first).levels)
    levels, earlier = range(outer, outer + len(band)), list(accesses_in(first))
    for op in first.block.neighbours(first, 1):
        if _can_be_passed(op):
            continue
        if _shared_depth(band, _band_of(op)) < len(band) or _may_not_return(op):
            return
        own = accesses_in(op)
        pairs = ((a, b) for a in earlier for b in own if a.writes or b.writes)
        rivals = ((a, b) for a, b in pairs if may_alias(a.buffer, b.buffer))
        if not all(_meet_in_one_iteration(a, b, levels) for a, b in rivals):
            return
        if _reuses_a_buffer(earlier, own, levels.stop):
            return
        earlier += own
        if not _is_small_enough(earlier, levels.stop):
            return
        yield op


def _feeds(producer: Op, consumers: Sequence[Op]) -> bool:
    written = {access.buffer for access in accesses_in(producer) if access.writes}
    return any(not a.writes and a.buffer in written for op in consumers for a in accesses_in(op))


def _connected(nests: Sequence[Op]) -> Sequence[Op]:
    """Drops nests from the end until each of the others produces for a later one."""
    while not all(_feeds(nest, nests[k + 1 :]) for k, nest in enumerate(nests[:-1])):
        nests = nests[:-1]
    return nests


@lru_cache(maxsize=256)
def _pays(proven: Proven, machine: MachineSettings, runs: int) -> bool:
    """Tells whether the chain is a plain gain. One that trades compute may hide a bad link."""
    speed = Comparison(cost_of(proven.scop, machine), cost_after(proven, machine))
    is_plain = speed.loses_nothing or speed.after.cycles * runs < NEGLIGIBLE_CYCLES
    return is_plain and not speed_drawback(speed, machine, runs, reorders=False)


@memoized
def paying_chain(first: Op) -> Chain | None:
    """Returns the chain that starts with the nest, if merging it is legal and a plain gain."""
    if not _band_of(first) or _may_not_return(first):
        return None
    nests = _connected([first, *_aligned_run(first)])
    if len(nests) < _MIN_LENGTH:
        return None
    chain, machine = chain_of(nests), first.scope.document.settings.machine
    if not isinstance(chain.verdict, Proven) or attribute_table(chain.region):
        return None
    return chain if _pays(chain.verdict, machine, run_count(first)) else None
