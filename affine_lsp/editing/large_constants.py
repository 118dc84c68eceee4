"""Sets a model's weights aside while many edits are made, since each edit copies the text."""

import re
from collections.abc import Callable, Iterator

from affine_lsp.ir.document import Document
from affine_lsp.syntax.spans import Span, Splice, apply_splices

_MIN_CONSTANT = 20_000  # Both count characters.
_MIN_TOTAL = 1_000_000
_MARK = "large_constant_"
_OPENING = re.compile(r'dense<["\[]|"0x')
_PLACEHOLDER = re.compile(rf'dense_resource<{_MARK}(\d+)>|"{_MARK}(\d+)"')
_NOT_DATA = '"\n\r{}<%@#!/'


def edit_without_large_constants(document: Document, edit: Callable[[Document], object]) -> None:
    """Runs `edit` on a copy whose large constants are opaque, and applies what it did.

    Nothing runs if they are few. Either way, an edit that needs their values is still to be made.
    """
    text = document.text
    spans = list(_large_constants(text)) if len(text) > _MIN_TOTAL else []
    if sum(end - start for start, end in spans) < _MIN_TOTAL or _MARK in text:
        return
    placeholders = [
        Splice(*span, f'"{_MARK}{k}"' if text[span.start] == '"' else f"dense_resource<{_MARK}{k}>")
        for k, span in enumerate(spans)
    ]
    copy = Document(small := apply_splices(text, placeholders), document.settings)
    edit(copy)
    if copy.text != small:
        constants = (spans[int(found[1] or found[2])] for found in _PLACEHOLDER.finditer(copy.text))
        document.replace_text(_PLACEHOLDER.sub(lambda _: text[slice(*next(constants))], copy.text))


def _large_constants(text: str) -> Iterator[Span]:
    """Yields each `dense<"0x...">`, `dense<[...]>` and resource string that fills a long line."""
    at = 0
    while opening := _OPENING.search(text, at):
        at, closer = opening.end(), {'"': '">', "[": "]>", "x": '"'}[opening[0][-1]]
        stop = text.find(closer[-1], at) + 1
        if not stop:
            return
        end = stop - len(closer)
        is_large = end - at >= _MIN_CONSTANT and text.startswith(closer, end)
        if is_large and all(text.find(char, at, end) < 0 for char in _NOT_DATA):
            yield Span(opening.start(), stop)
        at = stop
