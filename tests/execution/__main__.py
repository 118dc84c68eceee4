"""The long run: edits many generated programs, runs each edit on MLIR, counts wrong ones."""

import argparse
import sys
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from affine_lsp.runtime import tune_interpreter
from tests.execution import product
from tests.execution.edits import Rewriter
from tests.execution.generator.catalogue import STEPS
from tests.execution.generator.programs import program_from_seed
from tests.execution.judge import Fault, IllDefinedProgram, Report, judge, judge_seeds
from tests.execution.kernels import run_kernels
from tests.execution.peer import peer_edits
from tests.execution.shrink import shrink

PRODUCT, PEER = "affine-lsp", "mlir-opt"
_SEEDS_PER_TASK = 25


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m tests.execution", description=__doc__)
    add = parser.add_argument
    add("--programs", type=int, default=5000, metavar="N", help="default: %(default)s")
    add("--seed", type=int, default=0, metavar="S", help="the programs have seeds S to S + N - 1")
    add("--kernels", type=Path, metavar="FOLDER", help="edit its files, not generated programs")
    add("--jobs", type=int, default=1, metavar="J", help="worker processes")
    add("--actions", type=int, default=2, metavar="A", help="sampled per program; 0 for all")
    add("--sequences", type=int, default=1, metavar="Q", help="of random steps, per program")
    add("--focus", choices=STEPS, metavar="STEP", help="start each program with: %(choices)s")
    add("--edits", nargs="+", choices=product.KINDS, default=product.KINDS, help="default: all")
    add("--peer", action="store_true", help="also judge mlir-opt's passes")
    add("--only-peer", action="store_true", help="judge nothing but mlir-opt's passes")
    add("--keep", type=Path, metavar="FOLDER", help="write each fault's before and after here")
    add("--shrink", type=int, metavar="SEED", help="reduce this seed's fault to a small program")
    add("--show", type=int, metavar="SEED", help="print this seed's program")
    return parser.parse_args()


def _rewriters(options: argparse.Namespace) -> dict[str, Rewriter]:
    if options.only_peer:
        return {PEER: peer_edits}
    ours = partial(
        product.sampled_edits,
        kinds=options.edits,
        actions=options.actions,
        sequences=options.sequences,
    )
    return {PRODUCT: ours} | ({PEER: peer_edits} if options.peer else {})


def _announce(name: str, faults: Sequence[Fault], folder: Path | None) -> None:
    for number, fault in enumerate(faults):
        print(f"{name}: {fault}", flush=True)
        if folder is None:
            continue
        folder.mkdir(parents=True, exist_ok=True)
        ordinal = sum(earlier.seed == fault.seed for earlier in faults[:number])
        files = {"before.mlir": fault.before, "after.mlir": fault.after, "txt": f"{fault}\n"}
        for suffix, text in files.items():
            if text is not None:
                (folder / f"{name}-{fault.seed}-{ordinal}.{suffix}").write_bytes(text.encode())


def _judge_file(path: Path, rewriter: Rewriter) -> Report:
    return judge({path.stem: path.read_text(encoding="utf-8")}, rewriter, run_kernels)


def _judge_task(seeds: range, rewriter: Rewriter, focus: str | None) -> Report:
    """A bad program fails the run, but does not cost the results of all the others."""
    try:
        return judge_seeds(seeds, rewriter, focus)
    except IllDefinedProgram as error:
        reason, _, text = str(error).partition("\n")
        return Report(faults=(Fault(seeds[0], "the generator is at fault", reason, text, None),))


def _reports(
    workers: ProcessPoolExecutor, rewriter: Rewriter, options: argparse.Namespace
) -> Iterator[Report]:
    if options.kernels:
        paths = sorted(options.kernels.glob("*.mlir"))
        return workers.map(partial(_judge_file, rewriter=rewriter), paths)
    seeds = range(options.seed, options.seed + options.programs)
    tasks = [seeds[at : at + _SEEDS_PER_TASK] for at in range(0, len(seeds), _SEEDS_PER_TASK)]
    return workers.map(partial(_judge_task, rewriter=rewriter, focus=options.focus), tasks)


def _long_run(name: str, rewriter: Rewriter, options: argparse.Namespace) -> Report:
    total = Report()
    with ProcessPoolExecutor(options.jobs) as workers:
        for report in _reports(workers, rewriter, options):
            _announce(name, report.faults, options.keep)
            total += report
            print(f"{name}: {total.programs} programs done", file=sys.stderr, flush=True)
    return total


def _summary(name: str, report: Report, seconds: float) -> str:
    wrong = [fault for fault in report.faults if fault.after is not None]
    return (
        f"{name}: {report.programs} programs, {report.changed} changed "
        f"({report.changed / max(report.programs, 1):.1%}), {report.edits_run} edits run, "
        f"{len(wrong)} wrong edits in {len({fault.seed for fault in wrong})} programs, "
        f"{len(report.faults) - len(wrong)} failures to edit, {seconds:.0f} s\n  "
        + ", ".join(f"{kind}: {count}" for kind, count in report.kinds.most_common())
        + "".join(
            f"\n  {step}: {report.applied[step]} applied, {report.refused[step]} refused"
            for step in sorted(report.applied | report.refused)
        )
    )


def _show_shrunk(name: str, rewriter: Rewriter, options: argparse.Namespace) -> bool:
    fault = shrink(options.shrink, rewriter, options.focus)
    if fault is None:
        print(f"{name}: seed {options.shrink} has no fault")
        return False
    _announce(f"{name}-shrunk", [fault], options.keep)
    print(f"// Before\n{fault.before}\n// After\n{fault.after or ''}")
    return True


def main() -> int:
    """Exits 1 if the product has a fault. The peer's faults are only counted."""
    options = _parse_arguments()
    tune_interpreter(young_objects=200_000)
    if options.show is not None:
        sys.stdout.buffer.write(program_from_seed(options.show, options.focus).encode())
        return 0
    has_faults, summaries = {}, []
    for name, rewriter in _rewriters(options).items():
        if options.shrink is not None:
            has_faults[name] = _show_shrunk(name, rewriter, options)
            continue
        started = time.monotonic()
        report = _long_run(name, rewriter, options)
        has_faults[name] = bool(report.faults)
        summaries.append(_summary(name, report, time.monotonic() - started))
    for summary in summaries:
        print(summary)
    return int(has_faults.get(PRODUCT, False))


if __name__ == "__main__":
    sys.exit(main())
