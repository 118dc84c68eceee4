"""Judges verdicts of `verify` by execution, in both directions.

"Equivalent" is false if mlir-runner computes other results on any input that is tried. "Different"
is confirmed if it does so on the witness's own inputs.
"""

import re
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from unittest.mock import patch

import affine_lsp
from affine_lsp.equivalence.interpreter.inputs import Inputs, Style
from affine_lsp.equivalence.interpreter.runs import Run
from affine_lsp.equivalence.interpreter.stops import Ended, Misuse, Undefined
from affine_lsp.equivalence.witnesses.results import Different, Fault, Making, Parting
from affine_lsp.features.verification import messages
from affine_lsp.features.verification.verdicts import Verdict
from affine_lsp.ir.symbols import signature_of
from affine_lsp.ir.types import MemRef
from tests.verification.replay import (
    CannotReplay,
    Job,
    Stopped,
    disagreement,
    functions_in,
    interpreted,
    replayed,
    replays_differ,
    seen_in,
)

_INTEGERS, _EXTENTS = (9, 2), (10, 13, 64)
_CHECKED_FAULTS = (Misuse.OUT_OF_BOUNDS, Misuse.WRONG_CAST, Misuse.OTHER_SIZES, Misuse.ZERO_DIVISOR)


@dataclass(frozen=True)
class Pair:
    name: str
    before: str
    after: str
    symbol: str | None = None  # Only this function is compared.
    lines: tuple[int, ...] = ()  # A mutation has changed these lines.


@dataclass(frozen=True)
class Judgement:
    pair: Pair
    verdict: Verdict
    seconds: float  # `verify` took so much processor time.
    difference: Different | None
    differs: bool | None = None  # None if the two were not run.
    faults: tuple[str, ...] = field(default=())  # The interpreter and mlir-runner disagree so.
    is_witness_run: bool = False

    @property
    def is_beyond_execution(self) -> bool:
        """Whether the difference is of a kind that compiled code shows only by chance."""
        if (found := self.difference) is None:
            return False
        witness = found.witness
        if isinstance(witness, Fault):
            is_scalar = "vector" not in witness.step.op.name
            return (
                witness.misuse not in _CHECKED_FAULTS
                or not is_scalar
                or bool(witness.unwritten_read)
            )
        parting = getattr(witness, "parting", None)
        is_undefined = isinstance(parting, Parting) and parting.after.making is Making.UNDEFINED
        return bool(is_undefined or found.racing_loop or found.inputs.callees_write)

    @property
    def names_line(self) -> bool:
        """Whether the message and one of the verdict's places name a line of the mutation."""
        places = {each.line for each in (self.verdict.before, self.verdict.after) if each}
        named = set(map(int, re.findall(r"line (\d+)", self.verdict.message)))
        return bool(places & named & set(self.pair.lines))

    @property
    def is_false(self) -> bool:
        if self.verdict.verdict == "equivalent":
            return self.differs is True
        return self.is_witness_run and self.differs is False and not self.is_beyond_execution


def _verified(pair: Pair) -> Iterator[Judgement]:
    """Yields one for the pair's function, or else for each that has changed."""
    began = time.process_time()
    with patch.object(messages, "wording_of", wraps=messages.wording_of) as wording:
        verdicts = affine_lsp.verify(pair.before, pair.after)
    seconds = time.process_time() - began
    found = [call.args[0] for call in wording.call_args_list]
    by_symbol = {f"@{each.function.split('::')[-1]}": each for each in verdicts}
    changed = [symbol for symbol, each in by_symbol.items() if "the same ops" not in each.message]
    for symbol in [pair.symbol] if pair.symbol else changed or list(by_symbol)[-1:]:
        verdict = by_symbol[symbol]
        own = [
            d for d in found if messages.plain(messages.wording_of(d).headline) in verdict.message
        ]
        yield Judgement(replace(pair, symbol=symbol), verdict, seconds, own[-1] if own else None)
        seconds = 0.0


class _Runs(dict):
    """Keeps the interpreter's strict runs, since many pairs share their first version."""

    def of(self, function, inputs: Inputs) -> Run:
        if (key := (function, repr(inputs))) not in self:
            self[key] = interpreted(function, inputs)
        return self[key]


def _sound_inputs(function, runs: _Runs) -> Iterator[Inputs]:
    """Yields a few inputs on which the function returns. Oblong memrefs are tried first."""
    kinds = signature_of(function).inputs
    axes = {
        f"a{k}_{axis}": axis
        for k, kind in enumerate(kinds)
        for axis in range(len(getattr(kind, "shape", None) or ()))
    }
    scalars = [f"a{k}" for k, kind in enumerate(kinds) if not isinstance(kind, MemRef)]
    for seed, number in enumerate(_INTEGERS, 100):
        styles = (Style.WILD, Style.BINARY) if seed % 2 else (Style.TAME,)
        for style, extent, slope in product(styles, _EXTENTS, (seed % 2, 0)):
            extents = {key: extent + slope * axis for key, axis in axes.items()}
            inputs = Inputs(extents | dict.fromkeys(scalars, number), seed, style)
            run = runs.of(function, inputs)
            if not run.stop and None not in run.machine.events:
                yield inputs
            if not isinstance(run.stop, Undefined):
                break


def _replayed_apart(jobs: Sequence[Job], will_stop: Sequence[bool]) -> list:
    """A job that stops takes its whole batch with it, so those that are expected to run alone."""
    together = iter(replayed([job for job, stops in zip(jobs, will_stop) if not stops], True))
    return [
        replayed([job], True)[0] if stops else next(together) for job, stops in zip(jobs, will_stop)
    ]


def _with_run(judgement: Judgement, function, run: Run, old, new) -> Judgement:
    inputs = run.machine.inputs
    is_ended = isinstance(run.stop, Ended)
    if isinstance(old, CannotReplay) or isinstance(new, CannotReplay) or None in run.machine.events:
        return judgement
    if is_ended and isinstance(new, Stopped):
        return judgement  # What they printed before they ended is lost.
    if is_ended or isinstance(old, Stopped):
        fault = None if is_ended == isinstance(old, Stopped) else f"it ends otherwise: {old}"
    else:
        fault = disagreement(seen_in(function, run), old)
    if fault:
        return replace(judgement, faults=(*judgement.faults, f"{fault}, on {inputs}"))
    differs = (
        is_ended or isinstance(new, Stopped) or replays_differ(seen_in(function, run), old, new)
    )
    is_witness = judgement.difference is not None and inputs == judgement.difference.inputs
    return replace(
        judgement,
        differs=differs or bool(judgement.differs),
        is_witness_run=is_witness or judgement.is_witness_run,
    )


def judged(pairs: Sequence[Pair]) -> list[Judgement]:
    judgements = [each for pair in pairs for each in _verified(pair)]
    texts = {text for pair in pairs for text in (pair.before, pair.after)}
    functions = {text: functions_in(text) for text in texts}
    known = _Runs()
    runs, jobs = [], {}
    for number, each in enumerate(judgements):
        pair, witnessed = each.pair, [each.difference.inputs] if each.difference else []
        old, new = (functions[text].get(pair.symbol) for text in (pair.before, pair.after))
        # With a normalized layout, the two would be given other cells and print other cells.
        is_alike = old and new and signature_of(old) == signature_of(new)
        if is_alike and not (witnessed and witnessed[0].callees_write):
            for inputs in witnessed or _sound_inputs(old, known):
                own = [Job(text, pair.symbol, inputs) for text in (pair.before, pair.after)]
                runs.append((number, inputs, [jobs.setdefault(repr(job), job) for job in own]))
    listed = list(jobs.values())
    stops = [bool(known.of(functions[job.text][job.symbol], job.inputs).stop) for job in listed]
    printed = dict(zip(map(id, listed), _replayed_apart(listed, stops)))
    for number, inputs, (old, new) in runs:
        function = functions[old.text][old.symbol]
        judgements[number] = _with_run(
            judgements[number],
            function,
            known.of(function, inputs),
            printed[id(old)],
            printed[id(new)],
        )
    return judgements
