import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from tests.server import kernels

pytestmark = pytest.mark.asyncio(loop_scope="module")


async def test_definition_references_and_highlights(editor):
    buffer = editor.open(kernels.REDUNDANT)
    place = buffer.at("%x", after="mulf")
    found = await editor.text_document_definition_async(types.DefinitionParams(**place))
    assert found == types.Location(buffer.uri, buffer.range_of("%x"))
    for with_definition, lines in ((True, [2, 4]), (False, [4])):
        params = types.ReferenceParams(types.ReferenceContext(with_definition), **place)
        found = await editor.text_document_references_async(params)
        assert [location.range.start.line for location in found] == lines
    params = types.DocumentHighlightParams(**place)
    marks = await editor.text_document_document_highlight_async(params)
    assert [mark.kind.name for mark in marks] == ["Write", "Read"]
    nothing = types.DefinitionParams(**buffer.at("return"))
    assert await editor.text_document_definition_async(nothing) is None


async def test_rename_edits_every_use_and_refuses_a_collision(editor):
    buffer = editor.open(kernels.REDUNDANT)
    place = buffer.at("%i")
    name = await editor.text_document_prepare_rename_async(types.PrepareRenameParams(**place))
    assert buffer.covered(name) == "%i"
    with pytest.raises(JsonRpcException, match="already in use"):
        await editor.text_document_rename_async(types.RenameParams(new_name="%a", **place))
    buffer.apply(await editor.text_document_rename_async(types.RenameParams(new_name="k", **place)))
    assert buffer.text == kernels.REDUNDANT.replace("%i", "%k")


async def test_symbols_are_nested_or_flat(rich, minimal):
    params = types.DocumentSymbolParams(rich.open(kernels.FUSABLE).id)
    (function,) = await rich.text_document_document_symbol_async(params)
    loops = ["affine.for %i", "affine.for %j"]
    assert (function.name, [child.name for child in function.children]) == ("@twice", loops)
    params = types.DocumentSymbolParams(minimal.open(kernels.FUSABLE).id)
    flat = await minimal.text_document_document_symbol_async(params)
    assert [(s.name, s.container_name, s.location.range.start.line) for s in flat] == [
        ("@twice", None, 0),
        (loops[0], "@twice", 2),
        (loops[1], "@twice", 7),
    ]


async def test_folds_keep_the_closing_brace_in_view(rich):
    buffer = rich.open("// one\n// two\n" + kernels.REDUNDANT)
    folds = await rich.text_document_folding_range_async(types.FoldingRangeParams(buffer.id))
    found = [(fold.start_line, fold.end_line, fold.kind) for fold in folds]
    assert found == [(0, 1, "comment"), (2, 9, None), (3, 7, None)]


async def test_a_selection_grows_outward(rich):
    buffer = rich.open(kernels.REDUNDANT)
    params = types.SelectionRangeParams(buffer.id, [buffer.range_of("%i]").start])
    (selection,) = await rich.text_document_selection_range_async(params)
    steps = []
    while selection:
        steps.append(buffer.covered(selection.range))
        selection = selection.parent
    assert (steps[0], steps[-1]) == ("%i", buffer.text)
    assert "%x = affine.load %a[%i] : memref<8xf32>" in steps


async def test_semantic_tokens_of_a_range_are_those_of_the_file(rich):
    buffer = rich.open(kernels.REDUNDANT)
    legend = rich.abilities.semantic_tokens_provider.legend
    whole = types.SemanticTokensParams(buffer.id)
    part = types.SemanticTokensRangeParams(buffer.id, buffer.range_of("affine.store %z, %b[%i]"))
    every = buffer.tokens((await rich.text_document_semantic_tokens_full_async(whole)).data)
    some = buffer.tokens((await rich.text_document_semantic_tokens_range_async(part)).data)
    assert [(text, legend.token_types[kind]) for text, kind in some] == [
        ("affine.store", "keyword"),
        ("%z", "variable"),
        ("%b", "property"),
        ("%i", "parameter"),
    ]
    assert every[-5:-1] == some


async def test_completion_replaces_what_was_typed(editor):
    buffer = editor.open(kernels.REDUNDANT)
    buffer.replace("%x, %y", "%x, %")
    params = types.CompletionParams(**buffer.at(" : f32"))
    choices = await editor.text_document_completion_async(params)
    nearest = min(choices.items, key=lambda choice: choice.sort_text)
    buffer.apply_edits([nearest.text_edit])
    assert buffer.text == kernels.REDUNDANT


async def test_a_long_list_of_completions_is_cut_after_filtering(minimal):
    buffer = minimal.open(kernels.many_nests(600))
    for typed, labels in (("%", 1000), ("%a59", 11)):
        buffer.replace("  return", f"  memref.dealloc {typed} \n  return")
        params = types.CompletionParams(**buffer.at(" \n  return"))
        choices = await minimal.text_document_completion_async(params)
        assert (len(choices.items), choices.is_incomplete) == (labels, True)
    buffer.close()
