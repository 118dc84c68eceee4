"""Looks for a difference at large sizes by running only what decides one cell at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from random import Random

from affine_lsp.equivalence.interpreter.inputs import Inputs, Style
from affine_lsp.equivalence.interpreter.memory import Subscripts
from affine_lsp.equivalence.interpreter.outline import Body, NotStatic, outline_of
from affine_lsp.equivalence.interpreter.program import Program
from affine_lsp.equivalence.interpreter.runs import Run
from affine_lsp.equivalence.interpreter.slicing import Slice, Slicer, Unfinished, some_stores
from affine_lsp.equivalence.interpreter.stops import Misuse, OutOfWork, Undefined
from affine_lsp.equivalence.interpreter.values import Cell
from affine_lsp.equivalence.witnesses.observations import (
    Finding,
    OutputMemref,
    mismatch_at,
    other_result,
    outputs_of,
    unusable,
)
from affine_lsp.equivalence.witnesses.results import Fault
from affine_lsp.equivalence.witnesses.trials import Evidence, Judge, Trial

_BOUNDS_WORK = 400_000
_OUTERMOST_WORK = 50_000  # This limits a run that leaves every loop out.
_RUN_WORK = 2_000_000
# Most cells depend on too much, so all get a little work before any gets more. Those that then
# need the fewest other cells go on. Each turn gives the work for a cell, and how many cells get it.
_TURNS = ((4_000, 96), (40_000, 10), (400_000, 3), (1_200_000, 2))
_FIRST, _SECOND, _LAST = 0, 1, -1
_MIXED_DRAWS, _FREE_DRAWS = 48, 4


@dataclass(frozen=True)
class Target:
    """Names an element of the output with this number, or else the results that are no memrefs."""

    output: int | None = None
    subscripts: Subscripts = ()


def _judge_of(target: Target) -> Judge:
    def judge(programs: Sequence[Program], before: Run, after: Run) -> Finding | None:
        if before.stop or after.stop:
            return None
        if target.output is None:
            return other_result(programs, before, after)
        output = list(outputs_of(programs, before, after))[target.output]
        return unusable(output, after) or mismatch_at(output, target.subscripts, before, after)

    return judge


def _stray_access(_programs: Sequence[Program], _before: Run, after: Run) -> Finding | None:
    stop = after.stop
    if isinstance(stop, Undefined) and stop.misuse is Misuse.OUT_OF_BOUNDS:
        return Fault(stop.misuse, stop.step, stop.sizes)
    return None


@dataclass(frozen=True)
class Outlines:
    """Holds two versions whose accesses depend on no data. The first stays in bounds."""

    trial: Trial  # It leaves every loop out.
    bodies: tuple[Body, Body]
    outputs: Sequence[OutputMemref]

    def fault(self) -> Evidence | None:
        """Finds an access of the second version that is out of bounds. Raises `OutOfWork`."""
        slicer = Slicer(_BOUNDS_WORK)
        if not slicer.strays(self.bodies[1]):
            return None
        trial = replace(self.trial, slices=({}, slicer.slice), judge=_stray_access)
        if evidence := trial.evidence(trial.run(0), trial.run(1)):
            return evidence
        raise NotStatic

    def slices_of(self, target: Target, work: int) -> tuple[Slice, Slice] | None:
        """Returns None for an element that the first version does not have."""
        slicers = Slicer(work), Slicer(work)
        if target.output is not None:
            output = self.outputs[target.output]
            if (there := output.before_subscripts(target.subscripts)) is None:
                return None
            for slicer, view, place in zip(slicers, output.views, (there, target.subscripts)):
                if view.layout or view.scale != 1 or min(view.strides, default=0) < 0:
                    return None
                slicer.needed(view)[place] = True
        for slicer, body in zip(slicers, self.bodies):
            slicer.want(body.yielded, [target.output is None] * len(body.yielded))
            slicer.follow(body)
        return slicers[0].slice, slicers[1].slice

    def evidence_at(self, target: Target, work: int, draws: Sequence[Inputs]) -> Evidence | None:
        """Raises `OutOfWork` if the target depends on more iterations than this work can find."""
        if (slices := self.slices_of(target, work)) is None:
            return None
        for inputs in draws:
            trial = replace(self.trial, inputs=inputs, slices=slices, judge=_judge_of(target))
            if evidence := trial.evidence(trial.run(0), trial.run(1)):
                return evidence
        return None

    def target_of(self, cell: Cell) -> Target | None:
        if cell.subscripts is None:
            return Target()
        names = [output.name for output in self.outputs]
        return Target(names.index(cell.name), cell.subscripts) if cell.name in names else None

    def _stored(self, choices: Sequence[int], random: Random) -> Iterator[Target]:
        for version, body in enumerate(self.bodies):
            for view, subscripts in some_stores(body, choices, random, {}):
                for number, output in enumerate(self.outputs):
                    if (
                        output.views[version].buffer is view.buffer
                        and not output.views[0].buffer.ending
                    ):
                        shown = output.views[1].subscripts_at(view.address(subscripts))
                        yield from () if shown is None else [Target(number, shown)]

    def targets(self, hints: Sequence[tuple[str | None, Subscripts]]) -> list[Target]:
        """Returns the hinted cells, then some that loops store to at their ends and between."""
        targets, random = [Target()] * bool(self.bodies[0].yielded), Random(0)
        for name, cell in hints:
            for number, output in enumerate(self.outputs):
                sizes = output.views[1].sizes
                fits = len(cell) == len(sizes) and all(0 <= a < b for a, b in zip(cell, sizes))
                is_named = name in (output.name, *(view.buffer.name for view in output.views))
                targets += [Target(number, cell)] * (fits and is_named)
        ends = [[_FIRST], [_SECOND], [_LAST]]
        mixed = [[_FIRST, _SECOND, _LAST]] * _MIXED_DRAWS
        anywhere = [[random.randrange(1 << 20) for _ in range(8)]] * _FREE_DRAWS
        for choices in (*ends, *mixed, *anywhere):
            targets += self._stored(choices, random)
        return list(dict.fromkeys(targets))


def outlines_of(programs: tuple[Program, Program], inputs: Inputs) -> Outlines:
    """Raises `NotStatic` unless both are static, and the first is shown to stay in bounds."""
    trial = Trial(programs, inputs, _OUTERMOST_WORK, slices=({}, {}))
    runs = trial.run(0), trial.run(1)
    if any(run.stop for run in runs):
        raise NotStatic
    old, new = (outline_of(p.function, run.machine) for p, run in zip(programs, runs))
    try:
        if Slicer(_BOUNDS_WORK).strays(old):
            raise NotStatic
    except OutOfWork:
        raise NotStatic from None
    return Outlines(replace(trial, work=_RUN_WORK), (old, new), list(outputs_of(programs, *runs)))


def evidence_in_cells(
    outlines: Outlines, hints: Sequence[tuple[str | None, Subscripts]]
) -> Evidence | None:
    """The second version is known to stay in bounds."""
    inputs = outlines.trial.inputs
    draws = [replace(inputs, style=style) for style in (Style.WILD, Style.TAME)]
    targets = outlines.targets(hints)
    for work, count in _TURNS:
        postponed: dict[Target, int] = {}
        for target in targets[:count]:
            try:
                if evidence := outlines.evidence_at(target, work, draws):
                    return evidence
            except Unfinished as unfinished:
                postponed[target] = unfinished.needed_cells
        targets = [*sorted(postponed, key=postponed.__getitem__), *targets[count:]]
    return None
