"""Serves the requests that need no worker."""

import asyncio
import time
from collections.abc import AsyncIterator, Iterable, Iterator
from typing import TypeVar

from lsprotocol import types

from affine_lsp.editing.checking import EditRefused
from affine_lsp.features.navigation import references
from affine_lsp.features.navigation.completion import completions_at
from affine_lsp.features.navigation.highlighting import tokens_in
from affine_lsp.features.navigation.outline import Symbol, folds, outline, selection_spans
from affine_lsp.features.navigation.skeleton import skeleton_of
from affine_lsp.server.conversion import Converter, Json
from affine_lsp.server.heap import HEAP
from affine_lsp.server.open_file import OpenFile
from affine_lsp.server.publisher import SLICE_SECONDS
from affine_lsp.server.session import Session
from affine_lsp.server.supervisor import RequestFailed
from affine_lsp.syntax.spans import Span

Item = TypeVar("Item")
_MAX_COMPLETIONS = 1000
_SLICES_BETWEEN_COLLECTIONS = 50
_SYMBOL_KINDS = {
    "module": types.SymbolKind.Module,
    "function": types.SymbolKind.Function,
    "global": types.SymbolKind.Variable,
    "alias": types.SymbolKind.Constant,
    "loop": types.SymbolKind.Array,
}
_COMPLETION_KINDS = {
    "value": types.CompletionItemKind.Variable,
    "op": types.CompletionItemKind.Keyword,
    "type": types.CompletionItemKind.Class,
    "symbol": types.CompletionItemKind.Function,
    "alias": types.CompletionItemKind.Value,
    "label": types.CompletionItemKind.Reference,
}


async def sliced(file: OpenFile, items: Iterable[Item]) -> AsyncIterator[Item]:
    """Lets other messages in now and then, and gives up if one of them changed the text."""
    stamp, pause = file.stamp, time.monotonic() + SLICE_SECONDS
    slices = 0
    for item in items:
        yield item
        if time.monotonic() > pause:
            slices += 1
            if slices % _SLICES_BETWEEN_COLLECTIONS == 0:
                HEAP.tidy()  # Otherwise the collector scans all that was read, in one long pause.
            await asyncio.sleep(0)
            file.require(stamp)
            pause = time.monotonic() + SLICE_SECONDS


def definition(session: Session, params: types.DefinitionParams) -> Json | None:
    file = session.file(params.text_document.uri)
    span = references.definition_at(file.document, file.converter.offset(params.position))
    return file.converter.location(span) if span else None


def find_references(session: Session, params: types.ReferenceParams) -> list[Json]:
    file = session.file(params.text_document.uri)
    return [
        file.converter.location(found.span)
        for found in references.occurrences_at(
            file.document, file.converter.offset(params.position)
        )
        if params.context.include_declaration or not found.is_definition
    ]


def highlights(session: Session, params: types.DocumentHighlightParams) -> list[Json]:
    file, kinds = session.file(params.text_document.uri), types.DocumentHighlightKind
    return [
        {"range": file.converter.range(span), "kind": kinds.Write if is_definition else kinds.Read}
        for span, is_definition in references.occurrences_at(
            file.document, file.converter.offset(params.position)
        )
    ]


def prepare_rename(session: Session, params: types.PrepareRenameParams) -> Json | None:
    file = session.file(params.text_document.uri)
    span = references.renamable_at(file.document, file.converter.offset(params.position))
    return file.converter.range(span) if span else None


def rename(session: Session, params: types.RenameParams) -> Json:
    file = session.file(params.text_document.uri)
    offset = file.converter.offset(params.position)
    try:
        return file.workspace_edit(references.rename(file.document, offset, params.new_name))
    except EditRefused as refusal:
        raise RequestFailed(str(refusal)) from None


async def _read_skeletons(file: OpenFile) -> None:
    """The outline and the folds come in one piece, but most of their cost can come in slices."""
    document = file.document
    async for unit in sliced(file, document.units()):
        skeleton_of(document, unit)


def _flattened(symbols: list[Symbol], parent: Symbol | None) -> Iterator[tuple[Symbol, int]]:
    for symbol in symbols:
        yield symbol, id(parent)
        yield from _flattened(symbol.children, symbol)


async def symbols(session: Session, params: types.DocumentSymbolParams) -> list[Json]:
    file = session.file(params.text_document.uri)
    await _read_skeletons(file)
    converter = file.converter
    is_nested = session.client.supports(
        "text_document.document_symbol.hierarchical_document_symbol_support"
    )
    roots: list[Json] = []
    entries: dict[int, Json] = {}
    async for symbol, parent in sliced(file, _flattened(outline(file.document), None)):
        entry: Json = {"name": symbol.name, "kind": _SYMBOL_KINDS[symbol.kind]}
        entries[id(symbol)], container = entry, entries.get(parent)
        if is_nested:
            entry |= {
                "detail": symbol.detail,
                "range": converter.range(symbol.span),
                "children": [],
            }
            entry["selectionRange"] = converter.range(symbol.name_span)
        else:
            entry["location"] = converter.location(symbol.span)
            entry |= {"containerName": container["name"]} if container else {}
        (container["children"] if container and is_nested else roots).append(entry)
    return roots


async def folding_ranges(session: Session, params: types.FoldingRangeParams) -> list[Json]:
    file = session.file(params.text_document.uri)
    await _read_skeletons(file)
    lines, ranges = file.converter.lines, []
    async for span, is_comment in sliced(file, folds(file.document)):
        first, last = map(lines.line_of, span)
        last -= lines.text[span.start] == "{"  # The closing brace stays, and an `else` with it.
        if last > first:
            kind = {"kind": "comment"} if is_comment else {}
            ranges.append({"startLine": first, "endLine": last, **kind})
    return ranges


def _selection(converter: Converter, spans: list[Span]) -> Json:
    outer: Json = {}
    for span in reversed(spans):
        outer = {"range": converter.range(span)} | ({"parent": outer} if outer else {})
    return outer


def selection_ranges(session: Session, params: types.SelectionRangeParams) -> list[Json]:
    file = session.file(params.text_document.uri)
    return [
        _selection(file.converter, selection_spans(file.document, offset) or [Span(offset, offset)])
        for offset in map(file.converter.offset, params.positions)
    ]


async def semantic_tokens(
    session: Session, params: types.SemanticTokensParams | types.SemanticTokensRangeParams
) -> Json:
    file = session.file(params.text_document.uri)
    converter, text = file.converter, file.converter.lines.text
    span = Span(0, len(text))
    if isinstance(params, types.SemanticTokensRangeParams):
        span = converter.span(params.range)
    data: list[int] = []
    line = previous = 0
    async for (start, end), kind, modifiers in sliced(file, tokens_in(file.document, *span)):
        down = converter.lines.line_of(start) - line
        line += down
        across = converter.width(text[converter.lines.starts[line] if down else previous : start])
        data += (down, across, converter.width(text[start:end]), kind, modifiers)
        previous = start
    return {"data": data}


def completion(session: Session, params: types.CompletionParams) -> Json:
    file = session.file(params.text_document.uri)
    offset = file.converter.offset(params.position)
    found = completions_at(file.document, offset)
    if is_cut := len(found) > _MAX_COMPLETIONS:  # The editor asks again as the user types on.
        typed = file.converter.lines.text[found[0].span.start : offset].lstrip("%@#!^")
        found = [choice for choice in found if typed in choice.label][:_MAX_COMPLETIONS]
    ranges = {span: file.converter.range(span) for span in {choice.span for choice in found}}
    items = [
        {
            "label": choice.label,
            "kind": _COMPLETION_KINDS[choice.kind],
            "sortText": f"{rank:06}",
            "textEdit": {"range": ranges[choice.span], "newText": choice.text},
            **({"detail": choice.detail} if choice.detail else {}),
        }
        for rank, choice in enumerate(found)
    ]
    return {"isIncomplete": is_cut, "items": items}
