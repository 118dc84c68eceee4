"""Text as users save it, in each way of counting columns."""

import random

import pytest
from lsprotocol import types

from affine_lsp.server.backlog import merged
from affine_lsp.server.changes import apply_changes
from affine_lsp.server.conversion import Converter
from affine_lsp.syntax.lines import LineIndex
from affine_lsp.syntax.spans import Splice, apply_splices
from tests.server import kernels
from tests.server.editor import RICH, Buffer, codes, started

ENCODINGS = ["utf-8", "utf-16", "utf-32"]


def dressed(text, line_end):
    """Wide characters before the load on its own line, and breaks that only Python knows."""
    wide = '"test.note"() {text = "é𝛼漢"} : () -> () '
    text = text.replace("  affine.for", f"  {wide}affine.for").replace("{\n    %x", "{ %x")
    text = text.replace("\n    %y", " %y")
    return f"\ufeff// 🙂\f\u2028\x85 end\n{text.rstrip()}".replace("\n", line_end)


@pytest.mark.parametrize("encoding", ENCODINGS)
async def test_findings_and_edits_land_on_the_right_characters(encoding):
    async with started(RICH, encoding) as editor:
        for line_end in ("\n", "\r\n"):
            buffer = editor.open(dressed(kernels.REDUNDANT, line_end))
            (found,) = await buffer.diagnostics()
            assert found.range == buffer.range_of("affine.load", after="%y")

            buffer.replace("%a[%i]", "%nope[%i]")
            (error,) = await buffer.diagnostics()
            assert buffer.covered(error.range) == "%nope"
            buffer.replace("%nope", "%a")

            params = types.SemanticTokensParams(buffer.id)
            data = (await editor.text_document_semantic_tokens_full_async(params)).data
            texts = [text for text, _ in buffer.tokens(data)]
            assert texts[4:9] == ['"test.note"', "affine.for", "%i", "%x", "affine.load"]

            action, *_ = await buffer.actions("affine.load", after="%y")
            await buffer.run(action)
            expected = dressed(kernels.FORWARDED, line_end)
            assert buffer.text.replace(" " + line_end, line_end) == expected
            assert codes(await buffer.diagnostics()) == []


def random_splice(chance, text):
    def cut(offset):  # an editor never stops between a CR and its LF
        return offset - (offset > 0 and text[offset - 1 : offset + 1] == "\r\n")

    start = chance.randint(0, len(text))
    end = min(start + chance.choice([0, 0, 1, 5]), len(text))
    pieces = chance.choices(["a", "é", "𝛼", "\n", "\r\n", "\r", "\f"], k=chance.randint(0, 3))
    return Splice(cut(start), cut(end), "".join(pieces))


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_any_batch_of_changes_gives_the_editors_text(encoding):
    chance = random.Random(encoding)
    editor = type("Editor", (), {"encoding": encoding})
    for _ in range(150):
        before = "".join(chance.choices(["ab", "𝛼", "é", "\n", "\r\n"], k=300))
        buffer, changes = Buffer(editor, "", before), []
        top, is_upward = len(before), chance.random() < 0.5
        for _ in range(chance.choice([1, 3, 30])):
            splice = random_splice(chance, buffer.text)
            if is_upward and (top := buffer.text.rfind("ab", 0, max(top - 14, 0))) >= 0:
                splice = Splice(top, top + 1, splice.text)
            place = types.Range(buffer.position(splice.start), buffer.position(splice.end))
            buffer.text = apply_splices(buffer.text, [splice])
            change = types.TextDocumentContentChangePartial(place, splice.text)
            whole = types.TextDocumentContentChangeWholeDocument(buffer.text)
            changes.append(whole if chance.random() < 0.03 else change)
        converter = Converter("", LineIndex(before), encoding)
        splices = apply_changes(converter, changes)
        assert (converter.lines.text, converter.lines.starts) == (
            buffer.text,
            LineIndex(buffer.text).starts,
        )
        assert apply_splices(before, [merged(before, splices)]) == buffer.text


def test_an_edit_never_ends_between_a_cr_and_its_lf():
    (edit,) = Converter("", LineIndex("a\r\nb\r\nc"), "utf-16").edits([Splice(2, 5, "\nx\r")])
    ends = {"start": {"line": 0, "character": 1}, "end": {"line": 2, "character": 0}}
    assert edit == {"range": ends, "newText": "\r\nx\r\n"}
