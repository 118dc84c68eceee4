"""Lets `optimize` work on the functions and stretches of a large file apart from each other."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import groupby

from affine_lsp.features.diagnostics import Progress
from affine_lsp.features.excerpts.choosing import excerpts_of, long_functions
from affine_lsp.features.excerpts.editing import Edited, edit_excerpts, models_of
from affine_lsp.features.excerpts.excerpt import Excerpt
from affine_lsp.features.excerpts.finished import Finished
from affine_lsp.features.fixing import COPIES, fix_document
from affine_lsp.features.optimizing.account import Account, Entry
from affine_lsp.features.quarantine import quarantines_in
from affine_lsp.features.spreading import Spread
from affine_lsp.features.transforming.stretch_lines import Cut, Join, parse_stretch_line
from affine_lsp.ir.document import Document
from affine_lsp.syntax.lexemes import spelled_symbol
from affine_lsp.transforms.steps.forward import FORWARD

# It optimizes the document of an excerpt, and returns the steps.
Optimize = Callable[[Document, Progress | None], Account]


def _remove_copies(document: Document, account: Account, progress: Progress | None) -> None:
    """The source of a copy is often filled far above it, where no stretch would see that."""
    functions = [(f.symbol, f.span) for f in long_functions(document, quarantines_in(document))]
    for symbol, span in reversed(functions):
        text = document.text
        fix_document(document, [COPIES], span, progress)
        if document.text != text:
            step, reason = str(FORWARD(COPIES)), "removes copies, or turns them into fills"
            account.entries.append(Entry(spelled_symbol(symbol), step, reason))


def _function_entries(edited: Edited[Account]) -> Iterator[Entry]:
    for entry in edited.report.entries:
        yield Entry(*map(edited.translate, (entry.loop, entry.step, entry.reason)))


def _stretch_entries(
    stretches: Sequence[Excerpt],
    models: Mapping[Excerpt, Excerpt],
    edited: Mapping[Excerpt, Edited[Account]],
) -> Iterator[Entry]:
    """Gives the steps for the stretches of one function, and once for those that are alike."""
    alike: dict[Excerpt, list[range]] = {}
    for stretch in stretches:
        alike.setdefault(models[stretch], []).append(stretch.nests)
    steps = {model: edited[model].report.entries if model in edited else [] for model in alike}
    if not any(steps.values()):
        return
    function = spelled_symbol(stretches[0].symbol)
    for model, nests in alike.items():
        if not steps[model]:
            reason = "no step pays in these nests"
        elif len(nests) > 1:
            reason = f"the next steps are for each of these {len(nests)} like stretches of nests"
        else:
            reason = "the next steps are for this stretch of nests"
        yield Entry(function, str(Cut(tuple(nests))), reason)
        yield from steps[model]
    yield Entry(function, str(Join()), "puts the stretches back into their function")


def optimize_excerpts(
    document: Document,
    account: Account,
    optimize: Optimize,
    spread: Spread,
    progress: Progress | None,
) -> Finished:
    """Does most of the work on a large file, and returns the code that needs no further look."""
    _remove_copies(document, account, progress)
    models = models_of(excerpts_of(document, quarantines_in(document)))
    results = edit_excerpts(document, models, optimize, spread, progress)
    edited, finished = {each.excerpt: each for each in results}, Finished()
    for _, group in groupby(models, lambda excerpt: excerpt.symbol):
        first, *others = group
        if first.is_stretch:
            account.entries += _stretch_entries([first, *others], models, edited)
        elif first in edited:
            account.entries += _function_entries(edited[first])
    for each in results:
        if (
            not each.report.notes
        ):  # A pass over the file has to meet a limit again, to name its line.
            each.add_to(finished)
    return finished


def step_counts(entries: Sequence[Entry]) -> Counter[str]:
    """Counts the steps by kind. One that is listed for several stretches counts for each."""
    counts, repeats = Counter[str](), 1
    for entry in entries:
        if line := parse_stretch_line(entry.step):
            repeats = len(line.stretches) if isinstance(line, Cut) else 1
        else:
            counts[entry.step.partition("=")[0]] += repeats
    return counts
