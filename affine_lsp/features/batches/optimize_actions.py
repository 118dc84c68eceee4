"""Offers to optimize a nest, or a file, from the editor."""

from functools import partial

from affine_lsp.editing.checking import EditRefused
from affine_lsp.editing.noalias import MARK
from affine_lsp.features.batches.running import batch_splices
from affine_lsp.features.optimizing.untried import why_nothing_changed
from affine_lsp.features.overlap.marking import resting_on
from affine_lsp.features.overlap.undeclared import functions_in, unmarked_arguments
from affine_lsp.features.results import OPTIMIZE, REFACTORING, Action, Batch
from affine_lsp.features.wording.parallelism import assumption_of
from affine_lsp.ir.document import Document, editable
from affine_lsp.ir.memory.domains import is_affine_loop
from affine_lsp.ir.ops import Op
from affine_lsp.syntax.spans import Span, Splice
from affine_lsp.transforms.raising.planning import SCF_LOOPS

NOTHING_PAYS = "no legal step is expected to make this code faster"


def _splices(document: Document, within: Span | None) -> list[Splice]:
    if splices := batch_splices(document, Batch((OPTIMIZE,), within)):
        return splices
    raise EditRefused(why_nothing_changed(document, within, NOTHING_PAYS))


def _action(title: str, document: Document, within: Span | None) -> Action:
    build = partial(_splices, document, within)
    return Action(title, REFACTORING, build, batch=Batch((OPTIMIZE,), within))


def optimize_file_action(document: Document) -> Action:
    title = "Optimize all nests in file"
    if document.settings.assume_distinct_arguments:
        title += " (assumes distinct arguments)"
    elif any(map(unmarked_arguments, functions_in(document))):
        title += f" (assumes distinct arguments; marks those that it relies on {MARK})"
    return _action(title, document, None)


def _is_loop(op: Op) -> bool:
    return is_affine_loop(op) or op.name in SCF_LOOPS


def optimize_actions(loop: Op) -> list[Action]:
    """Returns the actions for any loop of a nest. The search starts only when one is chosen."""
    nest = [loop, *filter(_is_loop, loop.ancestors())][-1]
    if not any(_is_loop(op) for op in nest.walk() if op is not nest):
        return []
    document = editable(loop.scope.document)
    action = resting_on(_action("Optimize this nest", document, nest.span), assumption_of(nest))
    return [action, optimize_file_action(document)]
