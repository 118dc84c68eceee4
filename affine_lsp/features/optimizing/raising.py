"""Lets `optimize` raise the `scf` nests that then gain something, and leave the others as they are.

Only trying shows what a nest gains, since a fusion takes two. So all nests are raised in a copy,
and the copy is optimized. If that leaves some as they were, it is done again without them.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from affine_lsp.editing.checking import EditRefused, try_edit
from affine_lsp.editing.diffing import splices_between
from affine_lsp.features.loops.locating import path_of
from affine_lsp.features.loops.nests import statements_in
from affine_lsp.features.optimizing.account import Account, Entry
from affine_lsp.features.quarantine import is_held, quarantines_in
from affine_lsp.features.silencing import is_ignored
from affine_lsp.ir.document import Document
from affine_lsp.ir.ops import Op
from affine_lsp.ir.verifier.problems import has_problems
from affine_lsp.syntax.spans import OffsetMap, Span
from affine_lsp.transforms.raising.planning import (
    SCF_LOOPS,
    nest_to_raise,
    outermost_scf_loops,
    plan_raising,
)
from affine_lsp.transforms.raising.writing import raising_splices
from affine_lsp.transforms.steps.raising import RAISE

# Optimizes the affine nests of a document, or those in a range, and records its steps.
Optimize = Callable[[Document, Span | None, Account], None]


@dataclass(frozen=True)
class _Trial:
    text: str
    account: Account
    raised: list[int]  # These are the offsets of the loops that were raised, before any edit.
    changed: list[int]  # Optimizing has changed these among them.


def is_left_in_scf(loop: Op) -> bool:
    """Tells whether a comment in the loop's nest ignores `raisable-loop`."""
    loops = (op for op in nest_to_raise(loop).walk() if op.name in SCF_LOOPS)
    return any(is_ignored(loop.scope.document, "raisable-loop", op.name_span) for op in loops)


def _raisable_loops(document: Document, within: Span | None) -> Iterator[Op]:
    """Yields one `scf` loop that can be raised for each nest."""
    span = within or Span(0, len(document.text))
    quarantines = {} if within else quarantines_in(document)
    for top in statements_in(document, span):
        if not top.regions or has_problems(top) or is_held(document, quarantines, top.start):
            continue
        loops = outermost_scf_loops(top)
        for nest in dict.fromkeys(
            nest_to_raise(loop) for loop in loops if not is_left_in_scf(loop)
        ):
            raised = (op for op in plan_raising([nest]).raised if op.name in SCF_LOOPS)
            if loop := next((op for op in raised if span.start <= op.start < span.end), None):
                yield loop


def _try(
    document: Document, offsets: Sequence[int], within: Span | None, optimize: Optimize
) -> _Trial:
    """Raises the nests of the loops at the offsets, in a copy, and optimizes that copy."""
    copy, account = Document(document.text, document.settings), Account()
    texts: dict[int, str] = {}
    places = list(offsets)  # These follow the edits, for the loops that are still to come.
    for offset in offsets:
        loop = copy.op_at(places.pop(0))
        assert loop
        nest = nest_to_raise(loop)
        entry = Entry(str(path_of(loop)), RAISE.name, "makes the nest affine, for the next steps")
        splices, span = raising_splices(plan_raising([nest])), nest.span
        moved = OffsetMap(splices).moved
        with suppress(EditRefused):
            try_edit(copy, splices, keep=True)
            account.entries.append(entry)
            texts[offset] = copy.text[moved(span.start + 1) : moved(span.end)]
            places = list(map(moved, places))
            within = within and Span(moved(within.start), moved(within.end))
    before = copy.text
    optimize(copy, within, account)
    is_intact = {text: copy.text.count(text) >= before.count(text) for text in set(texts.values())}
    changed = [offset for offset, text in texts.items() if not is_intact[text]]
    return _Trial(copy.text, account, list(texts), changed)


def raise_where_it_pays(
    document: Document, within: Span | None, account: Account, optimize: Optimize
) -> bool:
    """Edits a document whose affine nests are optimized already. Tells whether it has changed."""
    offsets = [loop.name_span.start + 1 for loop in _raisable_loops(document, within)]
    while offsets:
        trial = _try(document, offsets, within, optimize)
        if trial.changed and trial.changed == trial.raised:
            document.apply(splices_between(document.text, trial.text))
            account.entries += trial.account.entries
            account.notes[:] = trial.account.notes
            return True
        offsets = trial.changed
    return False
