"""Tells which nests `optimize` looks at, and how much one has to gain."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress

from affine_lsp.features.loops.findings import STRIDED
from affine_lsp.features.places import unit_from
from affine_lsp.features.quarantine import Quarantine, is_held
from affine_lsp.features.silencing import is_ignored
from affine_lsp.ir.document import Document
from affine_lsp.ir.memory.domains import is_affine_loop
from affine_lsp.ir.ops import Op
from affine_lsp.ir.symbols import function_of
from affine_lsp.ir.verifier.problems import has_problems
from affine_lsp.polyhedral.budget import OutOfBudget
from affine_lsp.syntax.spans import Span
from affine_lsp.transforms.cost.comparison import NEGLIGIBLE_CYCLES
from affine_lsp.transforms.cost.model import cost_of
from affine_lsp.transforms.steps.attempts import is_time_loop, nest_around, region_of_loop
from affine_lsp.transforms.work import run_count

_LEAST_GAIN = 0.03  # A share of the function's dearest nest. Less is not worth the longer text.


def _nests_under(document: Document, op: Op, span: Span) -> Iterator[Op]:
    """Yields the loops in the span that start a nest, each before those inside it."""
    if op.end <= span.start or op.start >= span.end:
        return
    if (
        is_affine_loop(op)
        and not is_time_loop(op)
        and span.start <= op.start
        and op.end <= span.end
    ):
        if any(is_ignored(document, STRIDED, each.name_span) for each in op.walk() if each.regions):
            return
        try:
            yield from [op] if nest_around(op) is op else []
        except OutOfBudget:
            return  # Tuning has met this limit in the loop around, and has reported it.
    for inner in (inner for block in op.blocks() for inner in block.ops if inner.regions):
        yield from _nests_under(document, inner, span)


def statements_in(document: Document, span: Span) -> Iterator[Op]:
    """Yields the ops that stand directly in functions or modules, and reach into the span."""
    offset = span.start
    while (unit := unit_from(document, offset)) and unit.start < span.end:
        offset = unit.end
        if top := document.op(unit):
            yield top


def nests_in(
    document: Document,
    span: Span,
    quarantines: Mapping[int, Quarantine],
    is_done: Callable[[Op], bool] = lambda _: False,
) -> Iterator[Op]:
    """Yields the nests that have no error, depend on none, and are not marked as ignored."""
    for top in statements_in(document, span):
        is_sound = top.regions and not is_done(top) and not has_problems(top)
        if is_sound and not is_held(document, quarantines, top.start):
            yield from _nests_under(document, top, span)


def function_name(nest: Op) -> str:
    function = function_of(nest)
    return function.symbol if function else ""


def least_gains(nests: Iterator[Op]) -> dict[str, float]:
    """Returns the cycles that a plan has to save, by the name of the function."""
    gains: dict[str, float] = {}
    for nest in nests:
        name, machine = function_name(nest), nest.scope.document.settings.machine
        gains.setdefault(name, NEGLIGIBLE_CYCLES)
        with suppress(OutOfBudget):  # Tuning meets the same limit, and reports it.
            cycles = cost_of(region_of_loop(nest).scop, machine).cycles * run_count(nest)
            gains[name] = max(gains[name], _LEAST_GAIN * cycles)
    return gains
