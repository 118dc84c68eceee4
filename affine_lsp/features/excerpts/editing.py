"""Runs a job on the excerpts of a file, and puts the results back with one edit."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Generic

from affine_lsp.editing.checking import EditRefused, replace_checked_parts
from affine_lsp.editing.cleanup import Cleanup
from affine_lsp.editing.names import Namer
from affine_lsp.editing.whitespace import deletion
from affine_lsp.features.diagnostics import Progress
from affine_lsp.features.excerpts.excerpt import Excerpt
from affine_lsp.features.excerpts.finished import Finished
from affine_lsp.features.excerpts.renaming import pattern_of, translator
from affine_lsp.features.excerpts.results import Job, Report, Result, result_of
from affine_lsp.features.spreading import Spread
from affine_lsp.ir.document import Document
from affine_lsp.ir.op_table import is_pure
from affine_lsp.syntax.spans import OffsetMap, Splice

_PASSES = 30  # The work on all excerpts is reported as this many passes over the file.


@dataclass(frozen=True)
class Edited(Generic[Report]):
    """It stands for an excerpt whose result is now in the file."""

    excerpt: Excerpt  # Its ops and its span are outdated.
    report: Report
    translate: Callable[[str], str]  # The report may be in the names of another excerpt.
    nests: tuple[str, ...]  # These are the texts of the nests that a stretch now has.

    def add_to(self, finished: Finished) -> None:
        finished.nests.update(self.nests)
        if not self.excerpt.is_stretch:
            finished.functions.add(self.excerpt.symbol)


def _is_allowed(excerpt: Excerpt, result: Result[Report]) -> bool:
    """Tells whether only exclusive context ops have changed. A pure one may also be dropped."""
    for place, text in result.context.items():
        op = excerpt.context[place]
        if not op.is_exclusive and (text or not op.original or not is_pure(op.original)):
            return False
    return True


def _splices(
    excerpt: Excerpt, result: Result[Report], translate: Callable[[str], str]
) -> Iterator[Splice]:
    text = excerpt.function.scope.document.text
    if (code := translate(result.code)) != text[excerpt.span.start : excerpt.span.end]:
        yield Splice(*excerpt.span, code)
    for place, new in result.context.items():
        op = excerpt.context[place]
        if op.original and op.is_exclusive:
            span = op.original.span
            yield Splice(*span, translate(new)) if new else deletion(text, span)


def _released(excerpt: Excerpt, result: Result[Report]) -> Iterator[str]:
    """Yields the pure values from above that the stretch no longer uses."""
    for place in result.context:
        op = excerpt.context[place]
        if op.original and not op.is_exclusive:
            yield op.original.results[0].name


def _remove_unused(document: Document, released: Iterable[tuple[int, str]]) -> None:
    """Removes those values if nothing uses them now. Each comes after an offset in its function."""
    scopes = ((document.scope(document.tree.body_at(offset)), name) for offset, name in released)
    unused = (value for scope, name in scopes for value in scope.lookup(name) if not value.uses)
    cleanup = Cleanup()
    cleanup.remove(value.op for value in unused if value.op and is_pure(value.op))
    if splices := cleanup.deletions():
        document.apply(splices)


def _results(
    excerpts: Sequence[Excerpt], job: Job[Report], spread: Spread, progress: Progress | None
) -> dict[Excerpt, Result[Report] | None]:
    results: dict[Excerpt, Result[Report] | None] = {}

    def report_progress(*_: int) -> None:
        """The job calls this too, since a report is the caller's chance to cancel."""
        if progress:
            progress(_PASSES * len(results), len(excerpts))

    work = partial(result_of, job, progress=report_progress)
    for excerpt, result in zip(excerpts, spread(work, excerpts), strict=True):
        results[excerpt] = result
        report_progress()
    return results


def put_back(
    document: Document,
    models: Mapping[Excerpt, Excerpt],
    results: Mapping[Excerpt, Result[Report] | None],
) -> list[Edited[Report]]:
    """Gives each excerpt the result of its model, and returns those for which that worked."""
    functions = {excerpt.function for excerpt in models}
    namers = {function: Namer(function.body.ops[0].scope) for function in functions}
    edited, splices, released = list[Edited[Report]](), list[Splice](), list[tuple[int, str]]()
    for excerpt, model in models.items():
        if (result := results[model]) and _is_allowed(excerpt, result):
            translate = translator(model, excerpt, namers[excerpt.function])
            splices += _splices(excerpt, result, translate)
            released += ((excerpt.span.start, name) for name in _released(excerpt, result))
            nests = tuple(map(translate, result.nests))
            edited.append(Edited(excerpt, result.report, translate, nests))
    try:
        if any(each.excerpt.is_stretch for each in edited):
            replace_checked_parts(document, splices)
        elif splices:
            document.apply(splices)
    except EditRefused:
        return []
    offsets = OffsetMap(splices)
    _remove_unused(document, ((offsets.moved(offset), name) for offset, name in released))
    return edited


def models_of(excerpts: Iterable[Excerpt]) -> dict[Excerpt, Excerpt]:
    """Maps each excerpt to its model, which is the first one that differs from it only in names."""
    firsts: dict[str, Excerpt] = {}
    return {excerpt: firsts.setdefault(pattern_of(excerpt), excerpt) for excerpt in excerpts}


def edit_excerpts(
    document: Document,
    models: Mapping[Excerpt, Excerpt],
    job: Job[Report],
    spread: Spread = map,
    progress: Progress | None = None,
) -> list[Edited[Report]]:
    """Edits `document`, and returns the excerpts that the job has dealt with, in their order."""
    # The longest go first, so that no core is left with one of them when the others are done.
    distinct = sorted(dict.fromkeys(models.values()), key=lambda each: -len(each.text))
    return put_back(document, models, _results(distinct, job, spread, progress))
