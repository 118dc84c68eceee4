import pytest
from lsprotocol import types

from tests.server import kernels
from tests.server.editor import codes

pytestmark = pytest.mark.asyncio(loop_scope="module")


async def test_the_first_publication_has_errors_and_advice(editor):
    buffer = editor.open(kernels.REDUNDANT + kernels.BROKEN.replace("@square", "@broken"))
    advice, error = await buffer.diagnostics()
    assert (advice.code, advice.severity) == ("redundant-load", 3)
    assert advice.range == buffer.range_of("affine.load", after="%y")
    related = [note.location.range.start.line for note in advice.related_information or ()]
    assert related == ([2] if editor.is_rich else [])
    assert (error.code, error.severity, buffer.covered(error.range)) == ("invalid-ir", 1, "%nope")


async def test_diagnostics_follow_edits(editor):
    buffer = editor.open(kernels.FORWARDED)
    assert await buffer.diagnostics() == []
    buffer.replace("%b[%i]", "%b[%i + 1]")
    assert codes(await buffer.diagnostics()) == ["out-of-bounds"]
    buffer.replace("%a: memref<8xf32>, ", "")
    assert codes(await buffer.diagnostics()) == ["invalid-ir"]
    buffer.text = kernels.REDUNDANT
    buffer.send([types.TextDocumentContentChangeWholeDocument(buffer.text)])
    assert codes(await buffer.diagnostics()) == ["redundant-load"]


async def test_messages_name_the_lines_of_their_version(rich):
    buffer = rich.open(kernels.FUSABLE)
    (before,) = await buffer.diagnostics()
    buffer.replace("  %t =", "\n" * 10 + "  %t =")
    (after,) = await buffer.diagnostics()
    assert "line 3" in before.message
    assert after.message == before.message.replace("line 3", "line 13")


async def test_dead_code_is_tagged(rich):
    (found,) = await rich.open(kernels.DEAD_STORE).diagnostics()
    assert (found.code, list(found.tags)) == ("dead-store", [types.DiagnosticTag.Unnecessary])


async def test_an_ignore_comment_between_units_comes_and_goes(rich):
    buffer = rich.open(kernels.DEAD_STORE)
    assert codes(await buffer.diagnostics()) == ["dead-store"]
    buffer.replace("  affine.store", "  // affine-lsp: ignore[dead-store]\n  affine.store")
    assert await buffer.diagnostics() == []
    buffer.replace("ignore", "mind")
    assert codes(await buffer.diagnostics()) == ["dead-store"]


async def test_advice_is_bounded_and_follows_the_user_but_errors_are_not(rich):
    count = 330
    buffer = rich.open(kernels.many_nests(count))
    hint, *shown = await buffer.final_diagnostics()
    assert (hint.code, codes(shown)) == ("analysis-skipped", ["redundant-load"] * 200)
    assert hint.message.startswith("130 more findings are left out")
    assert shown[0].range.start.line == 3

    last = buffer.range_of("affine.load", after=f"%a{count - 1}[").start.line
    buffer.replace("arith.mulf", "arith.addf", after=f"%a{count - 1}[")
    lines = [found.range.start.line for found in (await buffer.final_diagnostics())[1:]]
    assert lines == list(range(last - 199 * 6, last + 1, 6))

    await buffer.hover("%a0[")
    await buffer.diagnostics(lambda found: {3, last} <= {d.range.start.line for d in found})

    buffer.text = buffer.text.replace("%x, %y", "%x, %nope")
    buffer.send([types.TextDocumentContentChangeWholeDocument(buffer.text)])
    assert codes(await buffer.final_diagnostics()).count("invalid-ir") == count


async def test_advice_on_a_large_file_does_not_flicker(rich):
    buffer = rich.open(kernels.many_nests(150) + "// padding\n" * 10_000)
    await buffer.final_diagnostics()
    buffer.replace("%x, %y", "%x,\n %nope")  # changes one nest
    await buffer.final_diagnostics()
    seen = buffer.publications()
    buffer.replace("func.func @many", "func.func @other")  # has everything read again
    await buffer.final_diagnostics()
    for publication in seen + buffer.publications():
        marked = [buffer.covered(found.range) for found in publication.diagnostics]
        assert marked.count("%nope") == 1
        assert marked.count("affine.load") >= 149


async def test_a_closed_file_is_cleared_and_then_left_alone(rich):
    closed = rich.open(kernels.many_nests(40))
    await closed.hover("affine.load")
    closed.replace("%x, %y", "%x, %nope")
    closed.close()
    await rich.open(kernels.many_nests(40)).final_diagnostics()
    last = [p for p in rich.published if p.uri == closed.uri][-1]
    assert (last.version, last.diagnostics) == (None, [])
    assert rich.states.get(closed.uri) != "analysing"  # a quick close comes before any status


async def test_an_empty_file_and_bytecode(minimal):
    assert await minimal.open("").diagnostics() == []
    (found,) = await minimal.open("ML\ufffdR\x0d\x01").diagnostics()
    assert "bytecode" in found.message


async def test_an_unknown_code_in_an_ignore_comment_is_marked(rich):
    buffer = rich.open("// affine-lsp: ignore[dead-stor]\n" + kernels.FORWARDED)
    (found,) = await buffer.diagnostics()
    assert (found.code, buffer.covered(found.range)) == ("unknown-ignore-code", "dead-stor")
    buffer.replace("dead-stor", "dead-store")
    assert await buffer.diagnostics() == []
