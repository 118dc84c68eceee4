"""Mutates valid programs, and judges each verdict of `verify` by execution.

python -m tests.verification.mutants --programs 300 --corpus-functions 300
"""

import os
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from random import Random

import click

from affine_lsp.runtime import tune_interpreter
from tests.execution.generator.programs import program_from_seed
from tests.execution.mlir_tools import ToolFailed, mlir_opt
from tests.verification.judging import Judgement, Pair, judged
from tests.verification.mutations import mutants_of
from tests.verification.replay import functions_in, reached_from

Program = tuple[str, str, str]  # a name, a text, and the symbol of a function in it

_MAX_FILE, _MAX_LINES = 300_000, 400
_SPLITS_PER_FILE = _FUNCTIONS_PER_SPLIT = 2
_BATCH = 8  # So many programs are judged at a time.


def printed(text: str) -> str:
    return mlir_opt(text, ["--mlir-print-local-scope"], 20).decode()


def _alone(function) -> str:
    """A file with only the function, and what it names."""
    text = function.scope.document.text
    return printed("\n".join(text[slice(*op.span)] for op in reached_from(function)[::-1]))


def generated_programs(seeds: Iterable[int]) -> Iterator[Program]:
    for seed in seeds:
        yield (
            f"seed {seed}",
            _alone(functions_in(printed(program_from_seed(seed)))["@kernel"]),
            "@kernel",
        )


def corpus_programs(folder: Path, random: Random) -> Iterator[Program]:
    """Yields functions that mlir-opt accepts and that compute something, in random order."""
    paths = [path for path in sorted(folder.rglob("*.mlir")) if path.stat().st_size < _MAX_FILE]
    for path in random.sample(paths, len(paths)):
        splits = path.read_text("utf-8-sig", "replace").split("// -----")
        splits = [each for each in splits if "tensor<" not in each and "func" in each]
        for split in random.sample(splits, min(len(splits), _SPLITS_PER_FILE)):
            with suppress(ToolFailed):
                functions = list(functions_in(printed(split)).values())
                for function in random.sample(functions, min(len(functions), _FUNCTIONS_PER_SPLIT)):
                    text = _alone(function)
                    if text.count("\n") < _MAX_LINES and ("store" in text or "return %" in text):
                        yield (
                            f"{path.relative_to(folder)}, {function.symbol}",
                            text,
                            function.symbol,
                        )


def mutated(programs: Iterable[Program], random: Random) -> Iterator[Pair]:
    """Yields one valid mutant of each kind that each program has a place for."""
    for name, text, symbol in programs:
        for mutant in mutants_of(text, random):
            with suppress(ToolFailed):
                mlir_opt(mutant.text, [])
                title = f"{name}, another {mutant.kind} at line {mutant.line}"
                lines = (mutant.line, mutant.line + 1)[: 1 + (mutant.kind == "swap")]
                yield Pair(title, text, mutant.text, symbol, lines)


def judged_in_batches(programs: Iterable[Program], random: Random) -> Iterator[Judgement]:
    remaining = iter(programs)
    while batch := list(islice(remaining, _BATCH)):
        yield from judged(list(mutated(batch, random)))


def complaints(judgement: Judgement) -> list[str]:
    verdict = judgement.verdict
    own = [f"falsely {verdict.verdict}: {verdict.message}"] * judgement.is_false
    own += [verdict.message] * ("internal error" in verdict.message)
    return [f"{judgement.pair.name}: {each}" for each in (*own, *judgement.faults)]


@click.command()
@click.option("--programs", default=100, show_default=True, help="Generated programs to mutate.")
@click.option("--corpus-functions", default=100, show_default=True, help="From $AFFINE_LSP_CORPUS.")
@click.option("--seed", default=0, show_default=True)
@click.option("--keep", type=click.Path(path_type=Path), help="A folder for the pairs that fail.")
def main(programs: int, corpus_functions: int, seed: int, keep: Path | None) -> None:
    """Exits 1 if a verdict is false, on an internal error, or if the interpreter is wrong."""
    tune_interpreter(young_objects=200_000)
    random, folder = Random(seed), os.environ.get("AFFINE_LSP_CORPUS")
    sources = [generated_programs(range(seed, seed + programs))]
    sources += [islice(corpus_programs(Path(folder), random), corpus_functions)] if folder else []
    counts, failures = Counter(), 0
    for each in (each for source in sources for each in judged_in_batches(source, random)):
        truth = {True: "other results", False: "same results", None: "not run"}[each.differs]
        counts[each.verdict.verdict, truth] += 1
        failures += bool(found := complaints(each))
        if each.differs and each.verdict.verdict == "unknown":
            found.append(f"{each.pair.name}: a difference was missed: {each.verdict.message}")
        if found:
            number = counts.total()
            click.echo("\n".join(f"{number}. {line}" for line in found))
            if keep:
                keep.mkdir(parents=True, exist_ok=True)
                (keep / f"{number}.before.mlir").write_text(each.pair.before, "utf-8")
                (keep / f"{number}.after.mlir").write_text(each.pair.after, "utf-8")
    for (verdict, truth), count in sorted(counts.items()):
        click.echo(f"{verdict}, {truth}: {count}")
    sys.exit(bool(failures))


if __name__ == "__main__":
    main()
