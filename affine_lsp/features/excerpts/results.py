"""Edits one excerpt, and takes from it what goes back into the file."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from affine_lsp.features.diagnostics import Progress
from affine_lsp.features.excerpts.excerpt import Excerpt
from affine_lsp.features.excerpts.stretches import BORDER
from affine_lsp.features.quarantine import quarantines_in
from affine_lsp.ir.document import Document
from affine_lsp.syntax.lexemes import find_values
from affine_lsp.syntax.lines import line_end, line_start
from affine_lsp.syntax.tree import Body, Unit

Report = TypeVar("Report")
# A job edits the document of an excerpt, and says what it did. With None, its edits are dropped.
Job = Callable[[Document, Progress | None], Report | None]


@dataclass(frozen=True)
class Result(Generic[Report]):
    """It holds only text and the job's report, so that it can come from another process."""

    code: str  # This takes the place of the excerpt's span.
    report: Report
    # This has the new text of each context op that has changed, or "" if it is gone, by position.
    context: Mapping[int, str] = field(default_factory=dict)
    nests: tuple[str, ...] = ()  # These are the texts of the nests in a stretch.


def _function_body(document: Document) -> Body:
    body = document.tree.sections[0].units[-1].inner
    assert body
    return body


def _borders(document: Document) -> list[Unit]:
    units = _function_body(document).units
    return [unit for unit in units if document.text.startswith(BORDER, unit.start)]


def _context_ops(document: Document) -> Iterator[tuple[tuple[bool, str, str], str]]:
    """Yields the text of each, after a key: whether it is above, its name, and its first value."""
    first, second = _borders(document)
    for unit in _function_body(document).units[:-1]:
        if not first.start <= unit.start <= second.start:
            text = document.text[unit.start : unit.end]
            yield (unit.start < first.start, unit.name, find_values(text)[0]), text


def _outside_function(document: Document) -> tuple[str, str]:
    body = _function_body(document)
    return document.text[: body.start], document.text[body.end :]


def _reuses_names(before: Document, after: Document, dropped: Iterable[str]) -> bool:
    """Tells whether a name may clash with code that the excerpt does not have.

    That is the name of a context op which the edit has dropped, or one that it took out of a nest.
    """
    old, new = _function_body(before), _function_body(after)
    lifted = new.definitions.keys() - old.definitions.keys()
    return any(map(old.mentioning, lifted)) or any(map(new.mentioning, dropped))


def _stretch_result(before: Document, after: Document, report: Report) -> Result[Report] | None:
    """Returns None if the edit has added to the context, or has reused a name."""
    old, new = list(_context_ops(before)), dict(_context_ops(after))
    dropped = (name for is_above, _, name in dict(old).keys() - new.keys() if is_above)
    if new.keys() - dict(old).keys() or _reuses_names(before, after, dropped):
        return None
    texts = ((place, text, new.get(key, "")) for place, (key, text) in enumerate(old))
    first, second = _borders(after)
    code = after.text[line_end(after.text, first.end).end : line_start(after.text, second.start)]
    statements = (after.text[unit.start : unit.end] for unit in _function_body(after).units)
    nests = tuple(text for text in statements if "\n" in text)
    return Result(code, report, {place: now for place, then, now in texts if now != then}, nests)


def result_of(
    job: Job[Report], excerpt: Excerpt, progress: Progress | None
) -> Result[Report] | None:
    """Returns None if the excerpt has to be left to a pass over the whole file."""
    settings = excerpt.function.scope.document.settings
    document = Document(excerpt.text, settings)
    if quarantines_in(document):
        return None
    outside = _outside_function(document)
    report = job(document, progress)
    if report is None or _outside_function(document) != outside:
        return None
    if excerpt.is_stretch:
        return _stretch_result(Document(excerpt.text, settings), document, report)
    body = _function_body(document)
    return Result(document.text[body.start : body.end], report)
