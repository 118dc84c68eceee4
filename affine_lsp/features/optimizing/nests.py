"""Which nests `optimize` looks at, and how much one has to gain."""

from collections.abc import Iterator, Mapping
from contextlib import suppress

from affine_lsp.features.loops.findings import STRIDED
from affine_lsp.features.places import unit_from
from affine_lsp.features.quarantine import Quarantine, is_held
from affine_lsp.features.silencing import is_ignored
from affine_lsp.ir.document import Document
from affine_lsp.ir.ops import Op
from affine_lsp.ir.symbols import function_of
from affine_lsp.ir.verifier.problems import has_problems
from affine_lsp.polyhedral.budget import OutOfBudget
from affine_lsp.syntax.spans import Span
from affine_lsp.transforms.cost.comparison import NEGLIGIBLE_CYCLES
from affine_lsp.transforms.cost.model import cost_of
from affine_lsp.transforms.fusion.pairs import is_fusable_kind
from affine_lsp.transforms.loops.attempts import region_of_loop
from affine_lsp.transforms.optimizer.tuning import outermost_loops
from affine_lsp.transforms.work import run_count

_MAX_PARTS = 8  # loops in a loop; with more, as in a time loop, each is a nest of its own
_LEAST_GAIN = 0.03  # of the time of a function's dearest nest; less is not worth the longer text


def _nests_of(document: Document, span: Span) -> Iterator[Op]:
    for loop in outermost_loops(document, span):
        if sum(map(is_fusable_kind, loop.body.ops)) > _MAX_PARTS:
            yield from _nests_of(document, Span(loop.name_span.end, loop.end))
        elif not any(
            is_ignored(document, STRIDED, op.name_span) for op in loop.walk() if op.regions
        ):
            yield loop


def nests_in(document: Document, span: Span, quarantines: Mapping[int, Quarantine]) -> Iterator[Op]:
    """Those that have no error, depend on none, and have no `ignore[strided-access]`."""
    offset = span.start
    while (unit := unit_from(document, offset)) and unit.start < span.end:
        top = document.op(unit)
        if top and top.regions and not has_problems(top):
            own = Span(max(offset, unit.start), min(unit.end, span.end))
            yield from () if is_held(document, quarantines, top.start) else _nests_of(document, own)
        offset = unit.end


def function_name(nest: Op) -> str:
    function = function_of(nest)
    return function.symbol if function else ""


def least_gains(nests: Iterator[Op]) -> dict[str, float]:
    """In cycles, by the name of the function."""
    gains: dict[str, float] = {}
    for nest in nests:
        name, machine = function_name(nest), nest.scope.document.settings.machine
        gains.setdefault(name, NEGLIGIBLE_CYCLES)
        with suppress(OutOfBudget):  # Tuning meets the same limit, and reports it.
            cycles = cost_of(region_of_loop(nest).scop, machine).cycles * run_count(nest)
            gains[name] = max(gains[name], _LEAST_GAIN * cycles)
    return gains
