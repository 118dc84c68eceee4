"""Slices and runs in bulk give the bits of a plain run."""

from pathlib import Path
from random import Random

import pytest

from affine_lsp.equivalence.interpreter.bulk import instructions, planning
from affine_lsp.equivalence.interpreter.inputs import Inputs, Style
from affine_lsp.equivalence.interpreter.memory import View
from affine_lsp.equivalence.interpreter.outline import NotStatic
from affine_lsp.equivalence.interpreter.program import Agreement
from affine_lsp.equivalence.interpreter.runs import program_of
from affine_lsp.equivalence.interpreter.values import Indefinite
from affine_lsp.equivalence.witnesses.cells import outlines_of
from affine_lsp.equivalence.witnesses.trials import Trial
from affine_lsp.equivalence.witnesses.whole_runs import whole_run
from affine_lsp.ir.symbols import resolve_symbol
from tests.execution.generator.programs import program_from_seed
from tests.verification.replay import functions_in, reached_from

FOLDER = Path(__file__).parent / "programs"
SIZES = {f"a{k}{axis}": 5 for k in range(8) for axis in ("", "_0", "_1")}


def trial_of(function, seed):
    names = frozenset(op.symbol for op in reached_from(function))
    program = program_of(function, resolve_symbol, Agreement(names, names))
    return Trial((program, program), Inputs(SIZES, seed, list(Style)[seed % 3]), 100_000)


@pytest.fixture(scope="module")
def trials():
    """Trials whose plain run returns, each with that run."""
    written = [
        (FOLDER / name).read_text(encoding="utf-8") for name in ("nests.mlir", "linalg.mlir")
    ]
    functions = [op for text in written for op in functions_in(text).values()]
    generated = (program_from_seed(seed, plain=True) for seed in range(36))
    functions += [functions_in(text)["@kernel"] for text in generated]
    everything = [trial_of(function, seed) for seed, function in enumerate(functions)]
    runs = [(trial, trial.run(0)) for trial in everything]
    return [(trial, run) for trial, run in runs if not run.stop]


def numbers_in(run, datum):
    if not isinstance(datum, View):
        return [datum]
    return [run.machine.load(datum, place, run.end) for place in datum.elements()]


def shown(run):
    data = (*run.results, *run.arguments)
    numbers = (number for datum in data for number in numbers_in(run, datum))
    return ["?" if isinstance(each, Indefinite) else repr(each) for each in numbers]


@pytest.mark.parametrize("lanes", [4, 1 << 16])
def test_a_run_in_bulk_gives_the_same_bits(trials, lanes, monkeypatch):
    monkeypatch.setattr(instructions, "LEAST_GAIN", 0)
    monkeypatch.setattr(instructions, "LEAST_PLAIN_WORK", 0)
    monkeypatch.setattr(planning, "MAX_LANES", lanes)
    accelerated = 0
    for trial, plain in trials:
        whole = whole_run(trial, 1)
        assert whole.run.stop is None
        pairs = zip(shown(plain), shown(whole.run), strict=True)
        assert [(old, new) for old, new in pairs if old not in ("?", new)] == [], trial.inputs.seed
        accelerated += whole.log.saved_work > 0
    assert accelerated > 0.7 * len(trials)


def test_a_slice_gives_the_same_bits_in_its_cell(trials):
    cells = shorter = 0
    for trial, plain in trials:
        try:
            outlines = outlines_of(trial.programs, trial.inputs)
        except NotStatic:
            continue
        targets = [each for each in outlines.targets([]) if each.output is not None]
        for target in Random(0).sample(targets, min(len(targets), 4)):
            name = outlines.outputs[target.output].name
            slices = outlines.slices_of(target, 1_000_000)
            if slices is None or name[0] != "%":
                continue
            sliced = Trial(trial.programs, trial.inputs, trial.work, slices=slices).run(0)
            old, new = (
                run.machine.load(view, target.subscripts, run.end)
                for run in (plain, sliced)
                for view in run.arguments
                if isinstance(view, View) and view.buffer.name == name
            )
            assert repr(old) == repr(new), (trial.inputs.seed, target)
            cells, shorter = cells + 1, shorter + (sliced.machine.spent < plain.machine.spent / 2)
    assert shorter > cells / 2 > 12
