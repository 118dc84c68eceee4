"""Past `max-diagnostics`: which findings are shown, and what the user is told."""

import pytest
import pytest_asyncio
from lsprotocol import types

from tests.server import kernels
from tests.server.editor import RICH, codes, started

pytestmark = pytest.mark.asyncio(loop_scope="module")
LIMIT, NESTS = 10, 60


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def capped():
    async with started(RICH, options={"maxDiagnostics": LIMIT}) as editor:
        yield editor


def out_of_bounds_in(*nests):
    text = kernels.many_nests(NESTS)
    for nest in nests:
        text = text.replace(f"%b{nest}[%i]", f"%b{nest}[%i + 1]")
    return text


def lines(found, code):
    return [diagnostic.range.start.line for diagnostic in found if diagnostic.code == code]


def marks(buffer, nest):
    """Whether diagnostics include the redundant load of a nest."""
    line = buffer.range_of("%y", after=f"%a{nest}[").start.line
    return lambda found: line in lines(found, "redundant-load")


async def test_a_far_warning_comes_before_near_information(capped):
    buffer = capped.open(out_of_bounds_in(NESTS - 1))
    found = await buffer.final_diagnostics()
    assert codes(found) == ["analysis-skipped", *["redundant-load"] * (LIMIT - 1), "out-of-bounds"]
    assert capped.counts[buffer.uri] == (LIMIT, NESTS + 1)


async def test_a_far_warning_stays_through_every_publication_of_an_edit(capped):
    buffer = capped.open(out_of_bounds_in(NESTS - 1) + "// padding\n" * 10_000)
    await buffer.final_diagnostics()
    buffer.replace("arith.mulf", "arith.addf")
    await buffer.final_diagnostics()
    assert all("out-of-bounds" in codes(p.diagnostics) for p in buffer.publications())


async def test_too_many_warnings_leave_no_room_and_follow_the_user(capped):
    buffer = capped.open(out_of_bounds_in(*range(20, NESTS)))
    found = await buffer.final_diagnostics()
    assert codes(found) == ["analysis-skipped", *["out-of-bounds"] * LIMIT]
    last = buffer.range_of(f"%b{NESTS - 1}[").start.line
    buffer.scroll_to(f"%b{NESTS - 1}[")
    await buffer.shows(lambda found: last in lines(found, "out-of-bounds"))


async def test_a_code_that_the_settings_make_a_warning_comes_first(capped, tmp_path):
    (tmp_path / "affine-lsp.toml").write_text('[severity]\ndead-store = "warning"\n')
    buffer = capped.open(kernels.many_nests(NESTS) + kernels.DEAD_STORE, tmp_path / "k.mlir")
    last = (await buffer.final_diagnostics())[-1]
    assert (last.code, last.severity) == ("dead-store", types.DiagnosticSeverity.Warning)


async def test_findings_follow_the_visible_range_wherever_the_cursor_rests(capped):
    buffer = capped.open(kernels.many_nests(NESTS))
    assert not marks(buffer, 40)(await buffer.final_diagnostics())
    buffer.scroll_to("%a40[")
    await buffer.shows(marks(buffer, 40))
    await buffer.actions("%a20[")
    assert marks(buffer, 40)(await buffer.shows(marks(buffer, 20)))
    assert capped.counts[buffer.uri] == (LIMIT, NESTS)


async def test_a_request_for_hints_tells_where_another_editor_is(capped):
    buffer = capped.open(kernels.many_nests(NESTS))
    await buffer.final_diagnostics()
    await capped.text_document_inlay_hint_async(
        types.InlayHintParams(buffer.id, buffer.range_of("%a50["))
    )
    await buffer.shows(marks(buffer, 50))


async def test_the_count_goes_once_everything_is_shown(capped):
    buffer = capped.open(kernels.many_nests(LIMIT + 1))
    await buffer.final_diagnostics()
    assert capped.counts[buffer.uri] == (LIMIT, LIMIT + 1)
    buffer.replace("%y = affine.load %a0[%i]", "%y = affine.load %b0[%i]")
    assert codes(await buffer.final_diagnostics()) == ["redundant-load"] * LIMIT
    assert capped.counts[buffer.uri] is None
