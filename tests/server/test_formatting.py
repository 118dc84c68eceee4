"""The three requests for formatting."""

import pytest
from lsprotocol import types

from tests.formatting.test_formatting import MESSY, TIDY

pytestmark = pytest.mark.asyncio(loop_scope="module")
OPTIONS = types.FormattingOptions(tab_size=8, insert_spaces=False)


async def test_a_selection_a_typed_brace_and_the_document_are_formatted(rich):
    heading = "// größe 🙂\n"
    buffer = rich.open(heading + MESSY)
    file = types.TextDocumentIdentifier(buffer.uri)

    selection = types.DocumentRangeFormattingParams(file, buffer.range_of("return"), OPTIONS)
    buffer.apply_edits(await rich.text_document_range_formatting_async(selection))
    assert buffer.text == heading + MESSY.replace("return", "  return")

    typed = types.DocumentOnTypeFormattingParams(file, buffer.range_of("}").end, "}", OPTIONS)
    buffer.apply_edits(await rich.text_document_on_type_formatting_async(typed))
    assert buffer.text == heading + TIDY.replace("%n: index", "%n:index")

    whole = types.DocumentFormattingParams(file, OPTIONS)
    buffer.apply_edits(await rich.text_document_formatting_async(whole))
    assert buffer.text == heading + TIDY
