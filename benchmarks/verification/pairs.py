"""Pairs of a kernel and what mlir-opt makes of it, each judged by execution."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from random import Random

import affine_lsp
from benchmarks.verification.execution import final_bits
from tests.execution.mlir_tools import ToolFailed, mlir_opt
from tests.execution.runner import difference, run_programs
from tests.verification.mutations import mutants_of

PIPELINES = {
    "fusion": "affine-loop-fusion",
    "maximal fusion": "affine-loop-fusion{maximal}",
    "scalrep": "affine-scalrep",
    "fusion, scalrep": "affine-loop-fusion,affine-scalrep",
    "tile by 4": "affine-loop-tile{tile-size=4}",
    "tile by 32": "affine-loop-tile{tile-size=32}",
    "unroll": "affine-loop-unroll{unroll-factor=4}",
    "unroll-jam by 2": "affine-loop-unroll-jam{unroll-jam-factor=2}",
    "unroll-jam by 4": "affine-loop-unroll-jam{unroll-jam-factor=4}",
    "code motion": "affine-loop-invariant-code-motion",
}


@dataclass(frozen=True)
class Pair:
    kernel: str
    pipeline: str
    before: str
    after: str
    is_right: bool | None = None  # None if it was not run


def outputs_of(kernels: Mapping[str, str]) -> Iterator[Pair]:
    """Each different text that the pipelines make of a kernel, other than the kernel itself.

    One that MLIR's own verifier refuses is an output too, and a wrong one.
    """
    for name, text in kernels.items():
        seen = {mlir_opt(text, []).decode()}
        for pipeline, passes in PIPELINES.items():
            flags = [f"--pass-pipeline=builtin.module(func.func({passes}))", "--verify-each=false"]
            try:
                after = mlir_opt(text, flags, seconds=20).decode()
            except ToolFailed:
                continue
            if after not in seen:
                seen.add(after)
                yield Pair(name, pipeline, text, after)


def edits_of(kernels: Mapping[str, str]) -> Iterator[Pair]:
    """What our own commands make of each kernel, where they change it."""
    for name, text in kernels.items():
        for command in (affine_lsp.fix, affine_lsp.optimize):
            if (after := command(text, {"assume-distinct-arguments": True})) != text:
                yield Pair(name, command.__name__, text, after)


def mutations_of(pairs: Iterable[Pair], random: Random) -> Iterator[Pair]:
    """One right output of each kernel, with one fault of each kind. Only valid ones are kept."""
    by_kernel: dict[str, list[Pair]] = {}
    for pair in pairs:
        if pair.is_right:
            by_kernel.setdefault(pair.kernel, []).append(pair)
    for pair in map(random.choice, by_kernel.values()):
        printed = mlir_opt(pair.after, ["--mlir-print-local-scope"]).decode()
        for mutant in mutants_of(printed, random):
            with suppress(ToolFailed):
                mlir_opt(mutant.text, [])
                pipeline = f"{pair.pipeline}, another {mutant.kind}"
                yield Pair(pair.kernel, pipeline, pair.before, mutant.text)


def judged_by_harness(pairs: Sequence[Pair]) -> list[Pair]:
    """For pairs of generated programs."""
    ran = run_programs(text for pair in pairs for text in (pair.before, pair.after))
    faults = (difference(ran[pair.before], ran[pair.after], aliased=False) for pair in pairs)
    return [replace(pair, is_right=not fault) for pair, fault in zip(pairs, faults)]


def judged_by_bits(pair: Pair) -> Pair:
    """For a kernel of PolyBench's kind."""
    expected = final_bits(pair.before)
    try:
        return replace(pair, is_right=final_bits(pair.after) == expected)
    except ToolFailed:
        return replace(pair, is_right=False)
