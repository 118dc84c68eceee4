"""The hover on a loop."""

from collections.abc import Iterator

from affine_lsp.editing.expressions import print_expr
from affine_lsp.features.fusion.findings import verdict_text
from affine_lsp.features.hovers.accesses import SHOWN, assumption_note, bullets
from affine_lsp.features.loops.parallelizing import cause_of
from affine_lsp.features.wording import phrases
from affine_lsp.features.wording.prose import code, listed, size_text, strong
from affine_lsp.ir.affine import divide
from affine_lsp.ir.memory.accesses import Access, accesses_in
from affine_lsp.ir.memory.buffers import Buffer
from affine_lsp.ir.memory.domains import Level, domain_of, trip_count
from affine_lsp.ir.ops import Op
from affine_lsp.polyhedral.parallelism import Nature, parallelism_of
from affine_lsp.polyhedral.summaries import footprint_of
from affine_lsp.transforms.fusion.pairs import own_levels
from affine_lsp.transforms.fusion.partners import likely_verdicts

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


def _footprint(accesses: list[Access], outer: int) -> str:
    first, kind = accesses[0], accesses[0].buffer.type
    verbs = [
        verb
        for verb, writes in (("reads", False), ("writes", True))
        if any(a.writes == writes for a in accesses)
    ]
    name = code(first.buffer.name) if first.buffer.source else phrases.buffer_text(first)
    text = f"{' and '.join(verbs)} {name}"
    if kind is None:
        return text
    footprint, element = footprint_of(accesses, outer), first.cell_bytes
    if footprint.cells is None:
        return f"{text}: how much is known only at run time"
    cells = f"{footprint.cells:,} cell{'s' * (footprint.cells != 1)}"
    size = f"{size_text(footprint.cells * element)} ({cells})" if element else cells
    return f"{text}: {'at most ' * (not footprint.is_exact)}{size}"


def loop_blocks(loop: Op) -> Iterator[str]:
    levels = own_levels(loop)
    trips = " × ".join(map(_trips, levels)) or "1"
    names = listed([code(level.variable.name) for level in levels])
    yield f"{strong('Loop')} {names}: {trips} iteration{'s' * (trips != '1')}"
    parallelism = parallelism_of(loop)
    is_race = loop.name == "affine.parallel" and parallelism.nature in (
        Nature.SERIAL,
        Nature.REDUCTION,
    )
    nature = "Races" if is_race else _NATURES[parallelism.nature]
    yield f"{strong(nature)}: {cause_of(parallelism)}."
    by_buffer: dict[Buffer, list[Access]] = {}
    for access in sorted(accesses_in(loop), key=lambda access: not access.writes):
        if not access.is_dealloc:
            by_buffer.setdefault(access.buffer, []).append(access)
    if by_buffer:
        outer, groups = len(domain_of(loop).levels), list(by_buffer.values())
        lines = [_footprint(group, outer) if k <= SHOWN else "" for k, group in enumerate(groups)]
        yield f"{strong('Memory, in one run of the loop')}\n{bullets(lines, 'more buffers')}"
    verdicts = [
        verdict_text(
            verdict,
            verdict.pair.consumer if verdict.pair.producer is loop else verdict.pair.producer,
        )
        for verdict in likely_verdicts(loop)
    ]
    if verdicts:
        yield f"{strong('Fusion')}\n{bullets(verdicts)}"
    yield from assumption_note(accesses_in(loop))
