"""Turns places in the text into the labelled ranges to which a click in the panel jumps."""

from dataclasses import dataclass
from typing import Any

from affine_lsp.features.wording.prose import code, plain
from affine_lsp.ir.document import Document
from affine_lsp.ir.ops import Op
from affine_lsp.syntax.spans import OffsetMap, Span

Json = dict[str, Any]


@dataclass(frozen=True)
class Places:
    document: Document
    encoding: str
    from_copy: OffsetMap | None = None  # It maps places from an edited copy, which nobody sees.

    def of(self, label: str, place: Op | Span) -> Json:
        span = place.name_span if isinstance(place, Op) else place
        offsets = map(self.from_copy.moved, span) if self.from_copy else span
        ends = (self.document.lines.position(offset, self.encoding) for offset in offsets)
        start, end = ({"line": line, "character": column} for line, column in ends)
        return {"label": plain(code(label)), "range": {"start": start, "end": end}}
