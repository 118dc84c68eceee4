"""Counts the places that `optimize` would improve further if arguments were declared distinct."""

from contextlib import suppress

from affine_lsp.features.batches.withheld_fixes import doubtful_statements, withheld_findings
from affine_lsp.features.optimizing.rounds import optimize_document
from affine_lsp.features.overlap.undeclared import undeclared_in
from affine_lsp.features.results import Undeclared
from affine_lsp.ir.document import Document
from affine_lsp.ir.memory.accesses import accesses_in
from affine_lsp.ir.memory.assumptions import assumptions_between
from affine_lsp.syntax.spans import Span


class _Changed(BaseException):
    """Stops the optimizer at its first edit. Like an interrupt, it passes every guard."""


def _would_optimize(trial: Document, nest: Span) -> bool:
    text = trial.text

    def stop_if_changed(done: int, total: int) -> None:
        if trial.text != text:
            raise _Changed

    with suppress(_Changed):
        optimize_document(trial, nest, stop_if_changed)
    return trial.text != text


def withheld_optimizations(edited: Document) -> list[Undeclared]:
    """Returns what each such place waits for. `edited` is what `optimize` has edited."""
    statements = list(doubtful_statements(edited))
    if not statements:
        return []
    assuming = Document(edited.text, edited.settings.for_findings())
    trial = Document(edited.text, edited.settings.updated({"assume-distinct-arguments": True}))
    fixes = list(withheld_findings(assuming, statements, ("forward", "fuse")))
    withheld = []
    for statement in statements:
        own = [each for offset, each in fixes if statement.start <= offset < statement.end]
        nest = assuming.op_at(statement.name_span.start)
        accesses = accesses_in(nest) if nest and nest.regions else []
        undeclared = undeclared_in(assumptions_between(accesses, accesses))
        # The edits of earlier nests have moved this one.
        moved = statement.span.shifted(len(trial.text) - len(edited.text))
        if own or (undeclared and _would_optimize(trial, moved)):
            withheld.append(undeclared or own[0])
    return withheld
