"""Words the hover on a loop."""

from collections.abc import Iterator
from itertools import combinations, islice

from affine_lsp.editing.expressions import print_expr
from affine_lsp.features.fusion.findings import verdict_text
from affine_lsp.features.hovers.accesses import assumption_note, bullets
from affine_lsp.features.loops.findings import band_lines
from affine_lsp.features.wording import phrases
from affine_lsp.features.wording.parallelism import cause_of, once_private
from affine_lsp.features.wording.prose import code, listed, size_text, strong
from affine_lsp.ir.affine import divide
from affine_lsp.ir.memory.access import Access
from affine_lsp.ir.memory.accesses import accesses_during, accesses_in
from affine_lsp.ir.memory.buffers import Buffer, are_disjoint
from affine_lsp.ir.memory.control import trip_count
from affine_lsp.ir.memory.domains import Level, body_domain, domain_of
from affine_lsp.ir.op_table import Trait, has_trait
from affine_lsp.ir.ops import Op, Value
from affine_lsp.polyhedral.analysis.hazards import race_in
from affine_lsp.polyhedral.analysis.parallelism import Nature, Parallelism, parallelism_of
from affine_lsp.polyhedral.analysis.reuse import CACHE_LINE, CarriedReuse, reuse_in
from affine_lsp.polyhedral.analysis.summaries import Footprint, footprint_of
from affine_lsp.transforms.fusion.partners import likely_verdicts

_MAX_BUFFERS = 32
_NATURES = {
    Nature.PARALLEL: "Parallel",
    Nature.REDUCTION: "Reduction",
    Nature.SERIAL: "Serial",
    Nature.UNKNOWN: "May be serial",
}


def _trips(level: Level) -> str:
    dim = level.dim
    if (count := trip_count(dim)) is not None:
        return f"{count:,}"
    spans = (
        divide("ceildiv", upper - lower, dim.step) for upper in dim.upper for lower in dim.lower
    )
    texts = list(dict.fromkeys(map(print_expr, spans)))
    return code(texts[0] if len(texts) == 1 else f"min({', '.join(texts)})")


def _verdict(loop: Op) -> Iterator[str]:
    levels = [level for level in body_domain(loop).levels if level.loop is loop]
    trips = " × ".join(map(_trips, levels)) or "1"
    names = listed([code(level.variable.name) for level in levels])
    noun = "iteration" if trips == "1" else "iterations"
    yield f"{strong('Loop')} {names}: {trips} {noun}"
    parallelism = parallelism_of(loop)
    nature, freed = _NATURES[parallelism.nature], parallelism.if_private
    if has_trait(loop, Trait.CONCURRENT) and parallelism.dependence:
        yield _race_text(loop, parallelism)
    elif freed:
        nature = strong(_NATURES[freed.nature])
        yield f"{nature} {once_private(parallelism)}: {cause_of(parallelism)}."
    else:
        yield f"{strong(nature)}: {cause_of(parallelism)}."


def _race_text(loop: Op, parallelism: Parallelism) -> str:
    if race := race_in(loop):
        example = phrases.example(race.dependence, race.witness)
        return f"{strong('Races')}: {example} ({phrases.ends_text(race.dependence)})."
    is_certain = parallelism.dependence and parallelism.dependence.is_certain
    caveat = ", if a run gets there with nothing to order the two" if is_certain else ""
    return f"{strong('May race')}{caveat}: {cause_of(parallelism)}."


def _fusion(loop: Op) -> Iterator[str]:
    verdicts = []
    for verdict in likely_verdicts(loop):
        pair = verdict.pair
        partner = pair.consumer if pair.producer is loop else pair.producer
        verdicts.append(verdict_text(verdict, partner))
    if verdicts:
        yield f"{strong('Fusion')}\n{bullets(verdicts)}"


def _reuse_text(reuse: CarriedReuse) -> str:
    if reuse.is_invariant:
        return "the same cells in every iteration"
    if reuse.distance == 1:
        return "a cell is used again in the next iteration"
    if reuse.distance:
        return f"a cell is used again {reuse.distance:,} iterations later"
    return f"up to {reuse.per_line} iterations share a {CACHE_LINE}-byte cache line"


def _reuse(loop: Op) -> Iterator[str]:
    names: dict[str, list[str]] = {}
    found = islice(reuse_in(loop), _MAX_BUFFERS)
    for reuse in sorted(found, key=lambda reuse: (not reuse.is_invariant, not reuse.distance)):
        names.setdefault(_reuse_text(reuse), []).append(code(reuse.access.name))
    if lines := [f"{listed(buffers)}: {text}" for text, buffers in names.items()]:
        yield f"{strong('Reuse across iterations')}\n{bullets(lines)}"


def _footprint_text(accesses: list[Access], footprint: Footprint | None) -> str:
    first = accesses[0]
    verbs = [
        verb
        for verb, writes in (("reads", False), ("writes", True))
        if any(a.writes == writes for a in accesses)
    ]
    is_named = first.buffer.source and not first.part_size
    name = code(first.buffer.name) if is_named else phrases.buffer_text(first)
    text = f"{' and '.join(verbs)} {name}"
    if footprint is None:
        return text
    if footprint.cells is None:
        return f"{text}: how much is known only at run time"
    size = "1 cell" if footprint.cells == 1 else f"{footprint.cells:,} cells"
    if first.cell_bytes:
        size = f"{size_text(footprint.cells * first.cell_bytes)} ({size})"
    return f"{text}: {size}" if footprint.is_exact else f"{text}: at most {size}"


def _total_text(groups: list[list[Access]], footprints: list[Footprint | None]) -> str:
    """Adds up the footprints, if there are several and all have a known size."""
    views = [group[0].memref for group in groups if group[0].part_size and group[0].memref]
    size = 0
    is_exact = all(are_disjoint(*pair) for pair in combinations(views, 2))
    for group, footprint in zip(groups, footprints):
        if footprint is None or footprint.cells is None or not group[0].cell_bytes:
            return ""
        size += footprint.cells * group[0].cell_bytes
        is_exact &= footprint.is_exact
    if len(groups) == 1:
        return ""
    return f": {size_text(size)}" if is_exact else f": at most {size_text(size)}"


def _memory(loop: Op) -> Iterator[str]:
    by_buffer: dict[Buffer | Value | None, list[Access]] = {}
    for access in sorted(accesses_during(loop), key=lambda access: not access.writes):
        if not access.is_dealloc:
            by_buffer.setdefault(access.holder, []).append(access)
    outer = len(domain_of(loop).levels)
    groups = list(by_buffer.values())
    footprints = [
        footprint_of(group, outer) if group[0].buffer.type and count < _MAX_BUFFERS else None
        for count, group in enumerate(groups)
    ]
    if groups:
        heading = strong("Memory, in one run of the loop") + _total_text(groups, footprints)
        yield f"{heading}\n{bullets(map(_footprint_text, groups, footprints), 'more buffers')}"


def loop_sections(loop: Op) -> list[Iterator[str]]:
    """Verdicts come first, since an editor shows only the top of a long hover."""
    sections = [section(loop) for section in (_verdict, _fusion, band_lines, _reuse, _memory)]
    return [*sections, assumption_note(accesses_in(loop))]
