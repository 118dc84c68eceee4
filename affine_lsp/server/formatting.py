"""Serves the three requests for formatting.

It ignores the editor's tab size: MLIR indents by two.
"""

from collections.abc import Iterable

from lsprotocol import types

from affine_lsp.features.formatting import changes_among, formatting_steps, typing_steps
from affine_lsp.server.conversion import Json
from affine_lsp.server.navigation import sliced
from affine_lsp.server.open_file import OpenFile
from affine_lsp.server.session import Session
from affine_lsp.syntax.spans import Splice


async def _edits(file: OpenFile, steps: Iterable[Splice]) -> list[Json]:
    found = [each async for each in sliced(file, steps)]
    return file.converter.edits(changes_among(file.document.text, found))


async def whole_file(session: Session, params: types.DocumentFormattingParams) -> list[Json]:
    file = session.file(params.text_document.uri)
    return await _edits(file, formatting_steps(file.document))


async def in_range(session: Session, params: types.DocumentRangeFormattingParams) -> list[Json]:
    file = session.file(params.text_document.uri)
    return await _edits(file, formatting_steps(file.document, file.converter.span(params.range)))


async def on_type(session: Session, params: types.DocumentOnTypeFormattingParams) -> list[Json]:
    file = session.file(params.text_document.uri)
    cursor = file.converter.offset(params.position)
    return await _edits(file, typing_steps(file.document, cursor, params.ch))
