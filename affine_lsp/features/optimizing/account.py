"""Records the steps that `optimize` takes as the lines of a recipe, each with its reason."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from affine_lsp.editing.diffing import splices_between
from affine_lsp.features.fusion.descriptions import chain_text, manner_text, serial_text
from affine_lsp.features.fusion.descriptions import gain_text as fusion_gain_text
from affine_lsp.features.loops.locating import part_of, path_of, planned_paths
from affine_lsp.features.loops.titles import planned_names, spelled_step
from affine_lsp.features.results import Finding
from affine_lsp.features.wording import phrases
from affine_lsp.features.wording.prose import plain
from affine_lsp.ir.document import Document
from affine_lsp.ir.op_table import is_function_like
from affine_lsp.ir.symbols import function_of
from affine_lsp.polyhedral.model.extraction import ScopRegion
from affine_lsp.transforms.fusion.chains import Chain
from affine_lsp.transforms.fusion.verdicts import Option
from affine_lsp.transforms.steps.carry import CARRY
from affine_lsp.transforms.steps.forward import FORWARD
from affine_lsp.transforms.steps.fuse import FUSE
from affine_lsp.transforms.steps.motion import Motion
from affine_lsp.transforms.steps.paths import LoopPath
from affine_lsp.transforms.steps.plans import Plan
from affine_lsp.transforms.steps.record import Step

FOR_NEXT_STEP = ", for the next step"
_MAX_ALIGNED = 60  # A longer step does not push the comments of the others to the right.


@dataclass(frozen=True, slots=True)
class Entry:
    """Describes one step. Its path names a loop of the text as the entries before have left it."""

    loop: str
    step: str
    reason: str


def _entry(loop: LoopPath, step: Step, reason: str) -> Entry:
    return Entry(str(loop), str(step), plain(reason))


def recipe_lines(entries: Sequence[Entry]) -> list[str]:
    steps = [f"{entry.loop} {entry.step}" for entry in entries]
    width = max((len(step) for step in steps if len(step) <= _MAX_ALIGNED), default=0)
    return [f"{step:{width}}  # {entry.reason}" for step, entry in zip(steps, entries)]


def entries_of(region: ScopRegion, plan: Plan) -> list[Entry]:
    """Returns the entries for the moves of a plan. Call it before the text changes."""
    entries = []
    for move in plan.moves:
        step = spelled_step(region, move)
        effect = step.effect(move.before.scop, move.loop, planned_names(region, move))
        path = planned_paths(region, move.before)[move.loop.number]
        entries.append(_entry(path, step, effect + FOR_NEXT_STEP))
    return entries


def _fusion_entry(fusion: Option | Chain) -> Entry:
    if isinstance(fusion, Chain):
        reason = chain_text(fusion)
    else:
        manner = manner_text(fusion) + serial_text(fusion, briefly=True)
        reason = f"{manner}: {fusion_gain_text(fusion)}"
    *others, last = fusion.loops
    step = FUSE(tuple(LoopPath((part_of(loop),)) for loop in others))
    return _entry(path_of(last), step, reason + phrases.assuming(fusion.assumptions))


@dataclass
class Account:
    entries: list[Entry] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # On what an error or a limit kept it off.

    @contextmanager
    def fusing(self, fusions: Sequence[Option | Chain]) -> Iterator[None]:
        """They are listed from the bottom up, so that none changes the path of the next."""
        bottom_up = sorted(fusions, key=lambda fusion: -fusion.place.start)
        entries = list(map(_fusion_entry, bottom_up))
        yield
        self.entries += entries

    def carrying(self, accumulator: Motion) -> None:
        reason = f"keeps {phrases.reference(accumulator.load)} in iter_args, for the next step"
        reason += phrases.assuming(accumulator.assumptions)
        self.entries.append(_entry(path_of(accumulator.load.op), CARRY(None), reason))

    def forwarded(self, document: Document, before: str) -> None:
        """The step is for the one function that has changed, or else for the whole file."""
        first = document.op_at(splices_between(before, document.text)[0].start)
        function = first if first is None or is_function_like(first) else function_of(first)
        if function and not before.endswith(document.text[function.end :]):
            function = None
        reason = "removes redundant loads, dead stores and unused buffers"
        self.entries.append(_entry(path_of(function), FORWARD(None), reason))

    def stopped(self, document: Document, stop: Finding) -> None:
        line = document.lines.line_of(stop.span.start) + 1
        note = f"line {line}{' of the result' * bool(self.entries)}: {stop.message}"
        if note not in self.notes:
            self.notes.append(note)
