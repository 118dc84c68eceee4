"""The work behind each row of the table. One call is one task for a worker."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

import affine_lsp
from benchmarks.verification.stock import TO_AFFINE, after_pass, outputs_of
from tests.execution.mlir_tools import ToolFailed, mlir_opt
from tests.verification.judging import Judgement, Pair, judged
from tests.verification.mutants import mutated
from tests.verification.replay import functions_in

_WORST_FIRST = ("different", "unknown", "equivalent")
_DISTINCT = {"assume-distinct-arguments": True}
_SPLIT = "// -----"


@dataclass(frozen=True)
class Result:
    """What `verify` has said of one pair of files, and what execution has shown."""

    name: str
    verdict: str
    message: str
    seconds: float  # `verify` took so much processor time, without start-up.
    differs: bool | None = None  # It is None if the two could not be run.
    is_false: bool = False
    faults: tuple[str, ...] = ()  # The measurement has gone wrong in these ways.
    names_line: bool = False
    texts: tuple[str, str] = ("", "")


def _result(name: str, judgements: Sequence[Judgement]) -> Result:
    """A file has the worst verdict of its functions."""
    worst = min(judgements, key=lambda each: _WORST_FIRST.index(each.verdict.verdict))
    return Result(
        name,
        worst.verdict.verdict,
        f"@{worst.verdict.function}: {worst.verdict.message}",
        sum(each.seconds for each in judgements),
        max((each.differs for each in judgements if each.differs is not None), default=None),
        any(each.is_false for each in judgements),
        tuple(f"the interpreter is wrong: {fault}" for each in judgements for fault in each.faults),
        worst.names_line,
        (worst.pair.before, worst.pair.after),
    )


def _results(pairs: Sequence[Pair]) -> list[Result]:
    by_name: dict[str, list[Judgement]] = {}
    for each in judged(pairs):
        by_name.setdefault(each.pair.name, []).append(each)
    return [_result(name, own) for name, own in by_name.items()]


def stock_outputs(name: str, text: str, pipelines: Sequence[str]) -> list[Result]:
    return _results(list(outputs_of({name: text}, pipelines)))


def _is_in_bounds(text: str) -> bool:
    findings = affine_lsp.check(text, {"select": ["out-of-bounds"]})
    return not any(each.code == "out-of-bounds" or each.severity == "error" for each in findings)


def own_edits(name: str, path: Path) -> list[Result]:
    """Gives none for a file that leaves its bounds, or that mlir-opt rejects."""
    text = path.read_text("utf-8-sig", "replace")
    try:
        mlir_opt(text, ["--split-input-file", "--allow-unregistered-dialect"], 60)
    except ToolFailed:
        return []
    pairs = []
    for command in (affine_lsp.fix, affine_lsp.optimize):
        splits = zip(text.split(_SPLIT), command(text, _DISTINCT).split(_SPLIT), strict=True)
        pairs += [
            Pair(f"{name}, {command.__name__}", old, new) for old, new in splits if old != new
        ]
    return _results(pairs) if pairs and _is_in_bounds(text) else []


def model(name: str, path: Path, step: str) -> list[Result]:
    """`step` is a pass that lowers linalg, or `optimize`. A model is too large to be replayed."""
    before = path.read_text("utf-8-sig")
    after = after_pass(before, TO_AFFINE if step == "optimize" else step)
    if step == "optimize":
        before, after = after, affine_lsp.optimize(after, _DISTINCT)
    began = time.process_time()
    verdicts = affine_lsp.verify(before, after)
    seconds = time.process_time() - began
    worst = min(verdicts, key=lambda each: _WORST_FIRST.index(each.verdict))
    return [Result(name, worst.verdict, worst.message, seconds, texts=(before, after))]


def mistakes(name: str, text: str) -> list[Result]:
    """Makes one mistake of each kind in the affine form of a kernel, whose entry comes last."""
    printed = after_pass(text, TO_AFFINE)
    program = name, printed, list(functions_in(printed))[-1]
    return _results(list(mutated([program], Random(name))))
