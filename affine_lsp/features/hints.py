"""Gives each loop an inlay hint that says what it carries."""

from affine_lsp.editing.loops import body_span
from affine_lsp.features.isolation import guard
from affine_lsp.features.places import ops_in
from affine_lsp.features.results import Hint
from affine_lsp.features.wording import phrases
from affine_lsp.features.wording.parallelism import assumption_of, cause_of, label_of
from affine_lsp.features.wording.prose import plain
from affine_lsp.ir.document import Document
from affine_lsp.ir.op_table import Trait, has_trait
from affine_lsp.ir.ops import Op
from affine_lsp.ir.verifier.problems import has_problems
from affine_lsp.polyhedral.analysis.parallelism import Nature, has_iterations, parallelism_of


def _hint(loop: Op) -> Hint | None:
    parallelism = parallelism_of(loop)
    if parallelism.nature is Nature.PARALLEL and has_trait(loop, Trait.CONCURRENT):
        return None  # The op's name says so already.
    label = label_of(parallelism)
    if not label:
        return None
    tooltip = cause_of(parallelism)
    if parallelism.nature is not Nature.SERIAL or parallelism.if_private:
        tooltip += phrases.assuming(assumption_of(loop))
    return Hint(body_span(loop).start, label, plain(tooltip))


def hints_in(document: Document, start: int, end: int) -> list[Hint]:
    hints = []
    for loop in ops_in(document, start, end) if document.settings.inlay_hints else ():
        if has_iterations(loop) and not has_problems(loop):
            with guard("inlay hints", loop):
                if hint := _hint(loop):
                    hints.append(hint)
    return hints
