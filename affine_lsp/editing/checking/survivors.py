"""Confirms that an op which outlives an edit keeps its attributes and its location."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from affine_lsp.editing.annotations import annotations_of
from affine_lsp.ir.document import Document
from affine_lsp.ir.ops import Op
from affine_lsp.syntax.lexemes import VALUE, without_comments
from affine_lsp.syntax.spans import OffsetMap, Splice

_is_only_a_name = re.compile(rf"(?:{VALUE}(?:#\d+)?)?").fullmatch


def _partly_replaced(document: Document, splice: Splice) -> Iterator[Op]:
    """Yields the ops of which the splice replaces a part, unless that is at most a name."""
    start, end, _ = splice
    if _is_only_a_name(document.text, start, end):
        return
    for op in dict.fromkeys(filter(None, (document.op_at(start), document.op_at(end - 1)))):
        body = op.unit.inner or op.unit.parts
        is_in_body = body is not None and body.start <= start and end <= body.end
        is_whole = start <= op.start and op.end <= end
        if not is_in_body and not is_whole and start < op.end:
            yield op


class Survivors:
    """Records the annotations of the ops that some splices edit in place, before they do."""

    def __init__(self, document: Document, splices: Sequence[Splice]) -> None:
        offsets = OffsetMap(splices)
        ops = dict.fromkeys(op for each in splices for op in _partly_replaced(document, each))
        self._records = []
        for op in ops:
            if annotations := annotations_of(op):
                name_start = op.name_span.start
                new_start = offsets.character(name_start) or offsets.moved(name_start)
                self._records.append((new_start, op.name, annotations))

    def faults(self, edited: Document) -> Iterator[str]:
        """Yields a message for each annotation that is gone from the edited text."""
        for start, name, old in self._records:
            op = edited.op_at(start + 1)
            new = annotations_of(op)
            if old.location and not new.location:
                yield _loss(name, old.location)
            # A load that becomes a constant is another op, for which its attributes say nothing.
            if op and op.name == name:
                lost = (entry for key, entry in old.attributes.items() if key not in new.attributes)
                yield from (_loss(name, entry) for entry in lost)


def _loss(op_name: str, annotation: str) -> str:
    return f"the `{op_name}` with `{' '.join(annotation.split())}` would lose it"


def _condensed(code: str) -> str:
    """Drops all that a writer may spell otherwise: comments, white space and quotes."""
    return re.sub(r'[\s"]+', "", without_comments(code))


def missing_annotations(ops: Sequence[Op], new_text: str) -> Iterator[str]:
    """Yields a message for each annotation that the text has less often than the ops have it."""
    owners: dict[str, str] = {}
    needed: Counter[str] = Counter()
    for op in ops:
        annotations = annotations_of(op)
        for annotation in filter(None, (*annotations.attributes.values(), annotations.location)):
            owners[annotation] = op.name
            needed[annotation] += 1
    code = _condensed(new_text) if needed else ""
    for annotation, count in needed.items():
        if code.count(_condensed(annotation)) < count:
            yield _loss(owners[annotation], annotation)
