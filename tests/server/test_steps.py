"""Steps with numbers, and the preview of a step."""

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

import affine_lsp
from tests.server.editor import RICH, started

pytestmark = pytest.mark.asyncio(loop_scope="module")


def stencil(read):
    return f"""\
func.func @stencil(%a: memref<100x100xf32>) {{
  affine.for %i = 1 to 99 {{
    affine.for %j = 1 to 99 {{
      %x = affine.load %a[{read}] : memref<100x100xf32>
      affine.store %x, %a[%i, %j] : memref<100x100xf32>
    }}
  }}
  return
}}
"""


def place(buffer, word):
    start = buffer.range_of(word).start
    position = {"line": start.line, "character": start.character}
    return {"textDocument": {"uri": buffer.uri}, "position": position}


async def test_another_editor_gets_the_default_and_our_extension_a_prompt(rich):
    text = stencil("%i - 1, %j")
    buffer = rich.open(text)
    (tile,) = [a for a in await buffer.actions("affine.for") if a.title.startswith("Tile")]
    await buffer.run(tile)
    assert buffer.text == affine_lsp.transform(text, 2, "tile=32,32")

    async with started(RICH | {"experimental": {"affineLsp": True}}) as extension:
        buffer = extension.open(text)
        extension.protocol.get_result_type = lambda _: None  # it would misread a literal's command
        actions = await buffer.actions("affine.for")
        (tile,) = [action for action in actions if action["title"].startswith("Tile")]
        (step,) = tile["command"]["arguments"]
        assert (tile["command"]["command"], step["step"]) == (
            "affineLsp.askForNumbers",
            "tile=32,32",
        )
        assert "%i" in step["prompt"]


async def test_a_legal_step_is_previewed_with_the_edit_that_transform_makes(rich):
    text = stencil("%i - 1, %j")
    buffer = rich.open(text)
    tried = await rich.ask("affineLsp/previewStep", place(buffer, "%i =") | {"step": "tile=8,16"})
    assert (tried.preview.refusal, len(set(tried.preview.window.tiles))) == (None, 4)
    buffer.apply_edits([types.TextEdit(edit.range, edit.newText) for edit in tried.edits])
    assert buffer.text == affine_lsp.transform(text, 2, "tile=8,16")


async def test_a_refused_step_is_listed_and_drawn_but_has_no_edit(rich):
    buffer = rich.open(stencil("%i - 1, %j + 1"))
    steps = await rich.ask("affineLsp/steps", place(buffer, "%i ="))
    (swap,) = [step for step in steps if step["spelling"] == "interchange"]
    assert not steps[0]["refusal"]
    tried = await rich.ask("affineLsp/previewStep", swap)
    assert (tried.preview.refusal, tried.edits) == (swap["refusal"], [])
    assert [arrow.flipped for arrow in tried.preview.window.arrows] == [True] * 25

    (remedied,) = [step for step in steps if step["spelling"] == "skew=1, then interchange"]
    tried = await rich.ask("affineLsp/previewStep", remedied)
    assert (tried.preview.refusal, bool(tried.edits)) == (None, True)


@pytest.mark.parametrize(
    ("word", "step", "message"),
    [("%i =", "tile=0", "sizes of 1 or more"), ("return", "peel", "in an affine or scf loop")],
)
async def test_what_is_no_step_on_a_loop_says_so(rich, word, step, message):
    params = place(rich.open(stencil("%i, %j")), word) | {"step": step}
    with pytest.raises(JsonRpcException, match=message):
        await rich.ask("affineLsp/previewStep", params)
