"""`affine-lsp bench` times versions of a kernel, and prints a table or JSON."""

import os
from collections.abc import Iterator, Sequence

from affine_lsp.cli import terminal
from affine_lsp.cli.build_options import BuildFlags
from affine_lsp.cli.files import STDIN, name_of, read_abridged
from affine_lsp.cli.formats import Entry, json_text
from affine_lsp.cli.options import settings_of
from affine_lsp.cli.progress import ProgressBar
from affine_lsp.cli.signals import cleaning_up_on_signals
from affine_lsp.cli.terminal import CannotRun, printable
from affine_lsp.measure.comparing import BenchResult, Request, compare_versions
from affine_lsp.measure.errors import BenchError
from affine_lsp.measure.timing import Timing, duration_text

_RESULTS = {True: "same", False: "DIFFERENT", None: "unknown"}


def _entry(path: str, outcome: Timing | BenchError, comparison: BenchResult) -> Entry:
    entry: Entry = {"path": name_of(path), "function": comparison.kernel.name}
    if isinstance(outcome, BenchError):
        unknown = dict.fromkeys(("seconds", "speedup", "same_results", "spread"))
        return {**entry, **unknown, "error": str(outcome)}
    return {
        **entry,
        "seconds": outcome.seconds,
        "speedup": comparison.first.seconds / outcome.seconds,
        "same_results": comparison.same_results(outcome),
        "spread": outcome.spread,
    }


def _heading(comparison: BenchResult, threads: int, noalias: bool) -> str:
    workload = comparison.workload
    parts = [f"@{comparison.kernel.name}"]
    for label, numbers in (
        ("sizes", workload.dynamic_sizes),
        ("scalars", workload.integers.values()),
    ):
        if numbers:
            parts.append(f"{label} {','.join(map(str, numbers))}")
    parts.append(f"wall time on {threads} threads" if threads > 1 else "processor time on one core")
    return ", ".join([*parts, *["noalias"] * noalias])


def _table(paths: Sequence[str], comparison: BenchResult) -> Iterator[str]:
    rows = [("", "time", "spread", "speed-up", "results")]
    for path, outcome in zip(paths, (comparison.first, *comparison.others)):
        name = printable(name_of(path))
        if isinstance(outcome, BenchError):
            rows.append((name, "", "", "", "failed"))
        else:
            results = _RESULTS[comparison.same_results(outcome)] if rows[1:] else ""
            speedup = f"{comparison.first.seconds / outcome.seconds:.2f}"
            time, spread = duration_text(outcome.seconds), f"+{outcome.spread:.1%}"
            rows.append((name, time, spread, speedup, results))
    widths = [max(map(len, column)) for column in zip(*rows)]
    for name, *numbers, results in rows:
        cells = [name.ljust(widths[0]), *map(str.rjust, numbers, widths[1:]), results]
        yield "  ".join(cells).rstrip()


def _warnings(comparison: BenchResult, request: Request) -> Iterator[str]:
    if request.function is None and comparison.kernel.has_alternatives:
        yield f"@{comparison.kernel.name} is the last public function; --function picks another"
    if comparison.workload.has_default_sizes and (sizes := comparison.workload.dynamic_sizes):
        yield f"each ? is taken to be {sizes[0]}; give --sizes, or a comment `// sizes: N, N`"
    if not comparison.first.is_repeatable:
        yield "the first version's results vary between runs: it may read unset memory, or race"


def run_bench(
    paths: Sequence[str], function: str | None, threads: int | None, style: str, build: BuildFlags
) -> int:
    """Without `threads`, the settings of the first file give the number for all versions."""
    if paths.count(STDIN) > 1:
        raise CannotRun("only one of the files can be standard input")
    if folder := next((path for path in paths if os.path.isdir(path)), None):
        raise CannotRun(f"{folder}: bench takes files that hold versions of a kernel, not a folder")
    toolchain, sources = build.toolchain(), [read_abridged(path) for path in paths]
    threads = threads or settings_of(paths[0], {}).machine.threads
    request = Request(function, build.sizes or (), build.scalars or ())
    try:
        with cleaning_up_on_signals(), ProgressBar("Timing") as bar:
            options = build.options(threads)
            comparison = compare_versions(sources, request, toolchain, options, bar.count)
    except BenchError as error:
        raise CannotRun(f"{name_of(paths[0])}: {error}") from None
    outcomes = list(zip(paths, (comparison.first, *comparison.others)))
    entries = [_entry(path, outcome, comparison) for path, outcome in outcomes]
    if style == "json":
        terminal.output(json_text(entries))
    else:
        heading = printable(_heading(comparison, threads, build.noalias))
        terminal.output("\n".join([heading, *_table(paths, comparison), ""]))
    for warning in _warnings(comparison, request):
        terminal.note(warning, "warning")
    for path, outcome in outcomes:
        if isinstance(outcome, BenchError):
            terminal.complain(f"{name_of(path)}: {outcome}")
    if any(isinstance(outcome, BenchError) for _, outcome in outcomes):
        return 2
    return int(any(entry["same_results"] is False for entry in entries))
