"""Optimizes each function with measured plans, and confirms the result on the whole function."""

import re
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from affine_lsp.editing.trust import trust_only_declarations
from affine_lsp.features.errors import file_errors
from affine_lsp.features.optimizing.account import Account
from affine_lsp.features.optimizing.rounds import optimize_document
from affine_lsp.features.quarantine import quarantines_in
from affine_lsp.ir.document import Document
from affine_lsp.ir.ops import Op
from affine_lsp.measure.building import Options
from affine_lsp.measure.comparing import Request, requested_workload
from affine_lsp.measure.errors import BenchError
from affine_lsp.measure.kernels import functions_in, kernel_of
from affine_lsp.measure.timing import Effort, Progress, Timing, Workbench, duration_text, workbench
from affine_lsp.measure.toolchain import Toolchain
from affine_lsp.measure.tuning.contests import Contests
from affine_lsp.measure.tuning.nests import Tuner
from affine_lsp.measure.tuning.probing import Probe
from affine_lsp.measure.tuning.tiles import TileTuner
from affine_lsp.transforms.search.tuning import BY_MODEL, Chooser

# Timing nests stops after this many seconds for each loop in the file, within these bounds.
_SECONDS_PER_LOOP, _LEAST_SECONDS, _MOST_SECONDS = 0.25, 35, 240
_CONFIRMING = Effort(rounds=4)
# The generic form prints `fastmath<none>` on every op that has no flags.
_FASTMATH = re.compile(r"fastmath\s*<(?!\s*none\s*>)")


@dataclass(frozen=True)
class Measured:
    account: Account
    findings: Sequence[str]  # Each function that there were steps for gets a sentence.


@dataclass(frozen=True)
class _Version:
    document: Document
    account: Account


def _optimized(
    document: Document, index: int, chooser: Chooser, progress: Progress | None
) -> _Version:
    """Returns a copy in which the function at that position is optimized."""
    copy = Document(document.text, document.settings)
    functions = functions_in(copy)
    within = functions[index].span if functions[1:] else None
    return _Version(copy, optimize_document(copy, within, progress, chooser=chooser))


def _time_whole(
    bench: Workbench, versions: Sequence[_Version], index: int, request: Request
) -> list[Timing | BenchError]:
    written = [kernel_of(functions_in(each.document)[index], each.document) for each in versions]
    kernels = [bench.prepare(kernel) for kernel in written]
    return bench.compare(kernels, requested_workload(written[0], kernels[0], request), _CONFIRMING)


def _is_sound(timing: Timing | BenchError, original: Timing, text: str) -> bool:
    """Under `fastmath`, the compiler may give two equivalent versions different bits."""
    may_differ = bool(_FASTMATH.search(text)) or not original.is_repeatable
    return isinstance(timing, Timing) and (may_differ or timing.has_results_of(original))


def _confirmed(
    bench: Workbench, versions: Sequence[_Version], index: int, request: Request, fallback: _Version
) -> tuple[_Version, str]:
    """Returns the version to keep, and why. A later one has to beat the best before it."""
    try:
        first, *others = _time_whole(bench, versions, index, request)
        if isinstance(first, BenchError):
            raise first
    except BenchError as error:
        return fallback, f"cannot be timed as a whole, so its gain is not confirmed: {error}"
    best, fastest, why_not = versions[0], first, "no version is faster by more than the noise"
    for version, timing in zip(versions[1:], others):
        if not _is_sound(timing, first, version.document.text):
            fault = timing if isinstance(timing, BenchError) else "its results differ"
            why_not = f"the optimized version is rejected, since {fault}"
        elif isinstance(timing, Timing) and timing.beats(fastest):
            best, fastest = version, timing
    if best is versions[0]:
        return best, f"is left as it is, at {duration_text(first.seconds)}: {why_not}"
    times = f"{duration_text(first.seconds)} to {duration_text(fastest.seconds)}"
    return best, f"goes from {times}: measured {first.seconds / fastest.seconds:.2f} times as fast"


def _seconds_for(functions: Sequence[Op]) -> float:
    loops = sum(op.name.endswith((".for", ".parallel")) for each in functions for op in each.walk())
    return min(max(_SECONDS_PER_LOOP * loops, _LEAST_SECONDS), _MOST_SECONDS)


def optimize_measured(
    document: Document,
    request: Request,
    toolchain: Toolchain,
    options: Options,
    say: Callable[[str], None],
    progress: Progress | None = None,
) -> Measured:
    """Edits the document, once all is measured. `say` gets a line of progress now and then.

    Raises `BenchError` if the file has errors, since no compiler would take it.
    """
    trust_only_declarations(document)
    if file_errors(document) or quarantines_in(document):
        raise BenchError("a file with errors cannot be measured; `affine-lsp check` lists them")
    functions, current = functions_in(document), document
    account, findings = Account(), []
    with workbench(toolchain, options) as bench:
        bench.require_driver()
        deadline = time.monotonic() + _seconds_for(functions)
        tuner = Tuner(bench, Contests(deadline), say)
        tile_tuner = TileTuner(bench, Contests(deadline), say)
        for index, function in enumerate(functions):
            probe = Probe(bench, request)
            by_timing = Chooser(partial(tuner.tunings, probe), partial(tile_tuner.tilings, probe))
            measured = _optimized(current, index, by_timing, progress)
            # The cost model's own result competes too, since plans and fusions affect each other.
            modelled = _optimized(current, index, BY_MODEL, progress)
            distinct: dict[str, _Version] = {}
            for version in (_Version(current, Account()), measured, modelled):
                distinct.setdefault(version.document.text, version)
            account.notes += (each for each in measured.account.notes if each not in account.notes)
            if len(distinct) > 1:
                say(f"Timing {function.symbol} as a whole")
                kept, finding = _confirmed(bench, list(distinct.values()), index, request, measured)
                account.entries += kept.account.entries
                findings.append(f"{function.symbol} {finding}")
                current = kept.document
    document.replace_text(current.text)
    return Measured(account, findings)
