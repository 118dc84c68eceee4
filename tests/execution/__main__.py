"""The long run: edits many generated programs, runs each edit on MLIR, counts wrong ones."""

import argparse
import multiprocessing
import os
import signal
import sys
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from functools import partial
from pathlib import Path

from affine_lsp.runtime import die_with, tune_interpreter
from tests.execution import product
from tests.execution.edits import Rewriter
from tests.execution.generator.catalogue import STEPS
from tests.execution.generator.programs import program_from_seed
from tests.execution.judge import FAULT_KINDS, Fault, Report, judge, judge_seeds
from tests.execution.kernels import run_kernels
from tests.execution.peer import peer_edits
from tests.execution.shrink import shrink

PRODUCT, PEER = "affine-lsp", "mlir-opt"


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m tests.execution", description=__doc__)
    add = parser.add_argument
    add("--programs", type=int, default=5000, metavar="N", help="default: %(default)s")
    add("--seed", type=int, default=0, metavar="S", help="the programs have seeds S to S + N - 1")
    add("--kernels", type=Path, metavar="FOLDER", help="edit its files, not generated programs")
    add("--jobs", type=int, default=1, metavar="J", help="worker processes")
    add("--batch", type=int, default=25, metavar="B", help="programs that are compiled together")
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


def _judge_file(path: Path, rewriter: Rewriter, verifies: bool) -> Report:
    text = path.read_text(encoding="utf-8")
    return judge({path.stem: text}, rewriter, run_kernels, verifies=verifies)


def _reports(
    workers: ProcessPoolExecutor, name: str, rewriter: Rewriter, options: argparse.Namespace
) -> Iterator[Report]:
    """One for each task, as soon as it is done."""
    verifies = name == PRODUCT
    if options.kernels:
        paths = sorted(options.kernels.glob("*.mlir"))
        tasks = [workers.submit(_judge_file, path, rewriter, verifies) for path in paths]
    else:
        seeds = range(options.seed, options.seed + options.programs)
        run = partial(judge_seeds, rewriter=rewriter, focus=options.focus, verifies=verifies)
        starts = range(0, len(seeds), options.batch)
        tasks = [workers.submit(run, seeds[at : at + options.batch]) for at in starts]
    return (task.result() for task in as_completed(tasks))


def _long_run(name: str, rewriter: Rewriter, options: argparse.Namespace) -> Report:
    """Prints a summary of all finished tasks however the run ends, by Ctrl-C or a crash too."""
    total, started = Report(), time.monotonic()
    workers = ProcessPoolExecutor(options.jobs, initializer=die_with, initargs=(os.getpid(),))
    try:
        for report in _reports(workers, name, rewriter, options):
            total += report
            _announce(name, report.faults, options.keep)
            print(f"{name}: {total.programs} programs done", file=sys.stderr, flush=True)
    finally:
        print(_summary(name, total, time.monotonic() - started), flush=True)
        for worker in multiprocessing.active_children():
            worker.kill()
        workers.shutdown()
    return total


def _listed(counts: Counter[str]) -> str:
    return ", ".join(f"{name}: {count}" for name, count in counts.most_common())


def _summary(name: str, report: Report, seconds: float) -> str:
    faults = Counter(fault.kind for fault in report.faults)
    lines = [
        f"{name}: {report.programs} programs, {report.changed} changed "
        f"({report.changed / max(report.programs, 1):.1%}), {report.edits_run} edits run, "
        f"{seconds:.0f} s",
        ", ".join(f"{faults[kind]} {kind}" for kind in FAULT_KINDS)
        + f", in {len({fault.seed for fault in report.faults})} programs",
        f"verify: {_listed(report.verdicts) or 'not run'}",
        f"arguments: {_listed(report.modes)}",
        _listed(report.kinds),
        f"runs of optimize with each step: {_listed(report.planned)}",
    ]
    lines += [
        f"{step}: {report.applied[step]} applied, {report.refused[step]} refused"
        for step in sorted(report.applied | report.refused)
    ]
    return "\n  ".join(lines)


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
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    has_faults = {}
    try:
        for name, rewriter in _rewriters(options).items():
            if options.shrink is None:
                has_faults[name] = bool(_long_run(name, rewriter, options).faults)
            else:
                has_faults[name] = _show_shrunk(name, rewriter, options)
    except KeyboardInterrupt:
        print("The run was interrupted.", file=sys.stderr)
        return 130
    return int(has_faults.get(PRODUCT, False))


if __name__ == "__main__":
    sys.exit(main())
