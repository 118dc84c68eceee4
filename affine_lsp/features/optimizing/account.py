"""The steps that `optimize` took, as a user would repeat them, and why it took each."""

from dataclasses import dataclass, field
from functools import reduce
from operator import or_

from affine_lsp.features.fusion.descriptions import gain_text as fusion_gain_text
from affine_lsp.features.fusion.descriptions import manner_text, serial_text
from affine_lsp.features.loops.remedies import line_of
from affine_lsp.features.results import Finding
from affine_lsp.features.wording import phrases
from affine_lsp.features.wording.prose import listed, plain
from affine_lsp.features.wording.speed import gain_text
from affine_lsp.ir.document import Document
from affine_lsp.transforms.forwarding.invariants import Invariant
from affine_lsp.transforms.fusion.verdicts import Option
from affine_lsp.transforms.loops.steps import Step
from affine_lsp.transforms.optimizer.tuning import TakenStep, Tuning


@dataclass(frozen=True, slots=True)
class Entry:
    """`line` is one of the text as the entries before have left it; forwarding has none."""

    line: int | None
    step: str
    reason: str


def _deed(taken: TakenStep) -> str:
    names, numbers = taken.loops, taken.step.numbers
    match taken.step.name:
        case "interchange":
            return f"puts the loops in the order ({', '.join(names[k] for k in numbers or (1, 0))})"
        case "tile":
            return f"tiles {listed(names)}"
        case "skew":
            return f"skews {names[1]} by {names[0]}"
        case "unroll-jam":
            return f"runs {numbers[0]} iterations of {names[0]} side by side"
    return f"splits the body of {names[0]}"


@dataclass
class Account:
    entries: list[Entry] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # on what an error or a limit kept it off

    def tuned(self, tuning: Tuning) -> None:
        assumptions = reduce(or_, (taken.assumptions for taken in tuning.steps))
        gain = gain_text(tuning.speed) + phrases.assuming(assumptions)
        for taken in tuning.steps:
            why = f": {gain}" if taken is tuning.steps[-1] else ", for the next step"
            reason = plain(_deed(taken) + why)
            self.entries.append(Entry(taken.line, str(taken.step), reason))

    def fusing(self, option: Option) -> None:
        pair = option.context.pair
        reason = (
            f"{manner_text(option)}{serial_text(option, briefly=True)}: {fusion_gain_text(option)}"
        )
        reason = plain(reason + phrases.assuming(option.assumptions))
        step = Step("fuse", (line_of(pair.producer),))
        self.entries.append(Entry(line_of(pair.consumer), str(step), reason))

    def carrying(self, accumulator: Invariant) -> None:
        reason = f"keeps {phrases.reference(accumulator.load)} in iter_args, for the next step"
        reason = plain(reason + phrases.assuming(accumulator.assumptions))
        self.entries.append(Entry(line_of(accumulator.load.op), "carry", reason))

    def forwarded(self) -> None:
        reason = "removes redundant loads, dead stores and unused buffers"
        self.entries.append(Entry(None, "fix --only forward", reason))

    def stopped(self, document: Document, stop: Finding) -> None:
        note = f"line {document.lines.line_of(stop.span.start) + 1}: {stop.message}"
        self.notes += [note] * (note not in self.notes)
