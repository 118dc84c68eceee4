"""A large file is edited in excerpts, with the result that it would have as a whole."""

import re

import pytest

import affine_lsp
from affine_lsp.features import fixing
from affine_lsp.features.excerpts import choosing, cutting, editing
from affine_lsp.features.excerpts.choosing import excerpts_of
from affine_lsp.features.optimizing.account import recipe_lines
from affine_lsp.features.optimizing.excerpts import step_counts
from affine_lsp.features.optimizing.rounds import optimize_document
from affine_lsp.features.transforming.recipes import RecipeError, apply_recipe, parse_recipe
from affine_lsp.ir.document import Document
from benchmarks.model import model_text

ROW = "memref<64xf32>"
ARGUMENTS = f"%in: {ROW} {{llvm.noalias}}, %out: {ROW} {{llvm.noalias}}, %k: f32"


@pytest.fixture(autouse=True)
def short_stretches(monkeypatch):
    monkeypatch.setattr(choosing, "MIN_LENGTH", 0)
    monkeypatch.setattr(cutting, "MIN_NESTS", 2)
    monkeypatch.setattr(cutting, "MAX_NESTS", 2)


@pytest.fixture
def edited(monkeypatch):
    """Lists the excerpts whose results went into the file."""
    found = []

    def recording(*arguments):
        found.extend(results := editing.edit_excerpts(*arguments))
        return results

    monkeypatch.setattr(fixing, "edit_excerpts", recording)
    return found


def nest(source, target, index="%i"):
    return f"""\
  affine.for %i = 0 to 64 {{
    %v = affine.load {source}[{index}] : {ROW}
    %w = arith.mulf %v, %k : f32
    affine.store %w, {target}[%i] : {ROW}
  }}
"""


def alloc(*names):
    return "".join(f"  {name} = memref.alloc() : {ROW}\n" for name in names)


def dealloc(*names):
    return "".join(f"  memref.dealloc {name} : {ROW}\n" for name in names)


def function(body, name="f"):
    return f"func.func @{name}({ARGUMENTS}) {{\n{body}  return\n}}\n"


def layer(number, source, target):
    return nest(source, f"%t{number}") + nest(f"%t{number}", target)


def layers(count, hoisted=False):
    temporaries = [f"%t{k}" for k in range(count)]
    parts = (alloc(f"%t{k}") * (not hoisted) + layer(k, "%in", "%out") for k in range(count))
    return function(alloc(*temporaries) * hoisted + "".join(parts) + dealloc(*temporaries))


def excerpts(text, **settings):
    return excerpts_of(Document(text, affine_lsp.Settings(**settings).for_edits()), {})


def whole(text, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(choosing, "MIN_LENGTH", len(text) + 1)
        return affine_lsp.fix(text)


def is_settled(text):
    return not any(each.fixable or each.severity == "error" for each in affine_lsp.check(text))


@pytest.mark.parametrize("hoisted", [False, True])
def test_a_buffer_of_one_stretch_goes_with_its_alloc_and_its_dealloc(hoisted, edited):
    fixed = affine_lsp.fix(layers(4, hoisted))
    assert [each.report.tally["dead-memref"] for each in edited] == [1] * 4
    assert "alloc" not in fixed
    assert is_settled(fixed)


def test_stretches_that_differ_only_in_names_are_edited_once(monkeypatch, edited):
    texts, result_of = [], editing.result_of

    def recording(job, excerpt, progress):
        texts.append(excerpt.text)
        return result_of(job, excerpt, progress)

    monkeypatch.setattr(editing, "result_of", recording)
    affine_lsp.fix(layers(6, hoisted=True))
    assert (len(texts), len(edited)) == (1, 6)


def test_a_store_that_a_later_stretch_reads_stays():
    body = alloc("%a", "%b") + nest("%in", "%a") + nest("%a", "%b")
    body += nest("%in", "%out") + nest("%a", "%out", "63 - %i")
    first, second = excerpts(function(body))
    assert re.findall(r"@__use\d\((%\w+),", first.text) == ["%a"]
    assert second.text.index("@__use0(%a,") < second.text.index("call @__border")
    assert is_settled(affine_lsp.fix(function(body)))


def test_a_buffer_that_a_later_stretch_overwrites_is_dead(edited):
    affine_lsp.fix(function(alloc("%t0") + layer(0, "%in", "%out") + layer(0, "%out", "%in")))
    assert [any("%t0[" in code for code in each.nests) for each in edited] == [False, False]


def test_only_arguments_that_are_declared_distinct_are_marked():
    text = layers(2).replace(" {llvm.noalias}", "")
    assert [each.text.count("noalias") for each in excerpts(text)] == [0, 0]
    assert [each.text.count("noalias") for each in excerpts(layers(2))] == [2, 2]


CALLER = function(f"  func.call @f(%in, %in, %k) : ({ROW}, {ROW}, f32) -> ()\n", "main")


@pytest.mark.parametrize(
    "text",
    [
        layers(2) + CALLER,
        layers(2).replace("  return", '  "some.barrier"() : () -> ()\n  return'),
        layers(2).replace("  return", "  cf.br ^end\n^end:\n  return"),
        layers(2) + "// -----\n" + layers(2),
        layers(2).replace("{llvm.noalias}, %k", "{llvm.writeonly}, %k"),
    ],
    ids=["overlapping call", "unknown op", "two blocks", "one name twice", "write-only argument"],
)
def test_a_function_that_cannot_be_understood_in_parts_is_not_cut(text):
    assert excerpts(text, assume_distinct_arguments=True) == []


def test_a_buffer_that_other_code_may_hold_is_in_no_stretch():
    keep = f"  func.call @keep(%t0) : ({ROW}) -> ()\n"
    text = layers(3).replace(alloc("%t0"), alloc("%t0") + keep)
    found = excerpts(f"func.func private @keep({ROW})\n{text}")
    assert ["%t0" in each.text for each in found] == [False, False]


def test_a_constant_that_every_stretch_has_dropped_goes():
    table = f'memref.global "private" constant @w : {ROW} = dense<2.0>\n'
    body = f"  %w0 = memref.get_global @w : {ROW}\n" + nest("%w0", "%out") + nest("%out", "%in")
    fixed = affine_lsp.fix(table + function(body + nest("%in", "%out") + nest("%w0", "%in")))
    assert "get_global" not in fixed
    assert is_settled(fixed)


IGNORE = "// affine-lsp: ignore[dead-memref]"


@pytest.mark.parametrize("spelling", [f"  {IGNORE}\n{{}}\n", f"{{}} {IGNORE}\n"])
def test_an_ignore_comment_on_an_alloc_above_the_stretch_counts(spelling, edited):
    text = layers(3, hoisted=True).replace(alloc("%t1"), spelling.format(alloc("%t1")[:-1]))
    fixed = affine_lsp.fix(text)
    assert len(edited) == 3
    assert re.findall(r"(%\w+) = memref.alloc", fixed) == ["%t1"]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_comments_and_line_ends_survive(newline, edited):
    text = layers(4)
    for k in range(4):
        text = text.replace(alloc(f"%t{k}"), f"  // é, %t{k}\n" + alloc(f"%t{k}"))
        text = text.replace(dealloc(f"%t{k}"), dealloc(f"%t{k}")[:-1] + f" // free {k}\n")
    fixed = affine_lsp.fix(text.replace("\n", newline).removesuffix(newline))
    assert len(edited) == 4
    assert sorted(re.findall(r"//[^\r\n]*", fixed)) == sorted(re.findall(r"//.*", text))
    assert set(re.findall(r"\r?\n", fixed)) == {newline}


@pytest.mark.parametrize("visibility", ["", "private "])
def test_whole_functions_come_out_as_they_do_without_excerpts(visibility, monkeypatch, edited):
    monkeypatch.setattr(cutting, "MAX_NESTS", 48)
    text = model_text(130, many_functions=True).replace("func @layer", f"func {visibility}@layer")
    text = text.replace("%input: memref<8x16xf32>", "%input: memref<8x16xf32> {llvm.noalias}")
    assert affine_lsp.fix(text) == whole(text, monkeypatch) != text
    assert [each.excerpt.symbol for each in edited] == ["@layer0", "@layer1", "@layer2"]


def replayed(text, recipe):
    document = Document(text)
    apply_recipe(document, parse_recipe(recipe))
    return document.text


def test_optimize_lists_the_steps_of_like_stretches_once_and_they_replay():
    document = Document(layers(3, hoisted=True))
    entries = optimize_document(document).entries
    steps = [entry.step for entry in entries]
    assert steps[:4] == ["cut=1-2,3-4,5-6", "fuse=%i", "forward", "join"]
    assert step_counts(entries[:4]) == {"fuse": 3, "forward": 3}
    assert replayed(layers(3, hoisted=True), "\n".join(recipe_lines(entries))) == document.text


def test_optimize_gives_like_functions_the_same_steps_under_their_own_names():
    text = "".join(function(alloc("%t0") + layer(0, "%in", "%out"), name) for name in "fg")
    document = Document(text)
    entries = optimize_document(document).entries
    assert [entry.loop for entry in entries] == ["@f/%i:2", "@f", "@g/%i:2", "@g"]
    assert replayed(text, "\n".join(recipe_lines(entries))) == document.text


@pytest.mark.parametrize(
    ("recipe", "line", "message"),
    [
        ("@f cut=2-1", 1, "`cut` takes ranges"),
        ("@f cut=1-2", 1, "has no `join`"),
        ("@f join", 1, "has no `cut`"),
        ("@f/%i cut=1-2\n@f/%i join", 1, "`cut` is for a function"),
        ("@f cut=1-2\n@g join", 2, "not yet joined"),
        ("@f cut=1-2,2-3\n@f join", 1, "nests 1-2 and 2-3 overlap"),
        ("@f cut=5-7\n@f join", 1, "@f has no nest 7; it has 6"),
        ("@f cut=1-2,3-5\n@f join", 1, "differ in more than their names"),
        ("@f cut=3-4\n@f/%i:3 peel\n@f join", 2, "has no loop %i:3"),
    ],
)
def test_a_recipe_that_cuts_wrongly_names_its_line(recipe, line, message):
    with pytest.raises(RecipeError, match=message) as caught:
        replayed(layers(3), recipe)
    assert caught.value.line == line


def test_a_recipe_cannot_cut_across_a_call():
    call = "  func.call @outside() : () -> ()\n"
    text = "func.func private @outside()\n" + layers(2).replace(alloc("%t1"), call + alloc("%t1"))
    with pytest.raises(RecipeError, match="nests 1-4 cannot be edited apart"):
        replayed(text, "@f cut=1-4\n@f join")


def test_a_function_in_gpu_code_stays_where_it_can_see_that():
    functions = layers(4) + function(nest("%in", "%out"), "g")
    assert excerpts(f"module @kernels {{\n{functions}}}\n")
    assert excerpts(f"gpu.module @kernels {{\n{functions}}}\n") == []
