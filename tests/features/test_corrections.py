import pytest

import affine_lsp
from affine_lsp.features.corrections import correction_actions
from affine_lsp.features.navigation.completion import completions_at
from affine_lsp.features.navigation.outline import outline
from affine_lsp.ir.document import Document
from affine_lsp.syntax.spans import apply_splices

LOAD = "%v = affine.load %m[0] : memref<?xf32>"
GENERIC = '%v = "affine.load"(%m) <{map = affine_map<() -> (0)>}> : (memref<?xf32>) -> f32'
DUMP = """// -----// IR Dump Before CSE (cse) //----- //
func.func @k() {
  call @elsewhere() : () -> ()
  return
}

// -----// IR Dump After Inliner Failed (inline) ('builtin.module' operation) //----- //
module {
  func.func @k() {
    call @elsewhere() : () -> ()
    return
  }
}
"""


def function(line):
    return f"func.func @f(%m: memref<?xf32>) {{\n  {line}\n  return\n}}\n"


@pytest.mark.parametrize(
    ("line", "right", "wrong"),
    [
        (LOAD, "affine.load", "affine.lod"),
        (LOAD, "affine.load", "afine.load"),
        (GENERIC, "affine.load", "affine.laod"),
        (f"{LOAD} // affine-lsp: ignore[dead-memref, dead-store]", "dead-store", "dead_store"),
    ],
)
def test_a_slip_has_a_quick_fix(line, right, wrong):
    text = function(line.replace(right, wrong))
    (found,) = affine_lsp.check(text)
    (action,) = correction_actions(Document(text), text.index("%v"), text.index("%v"))
    assert found.message.endswith(f"did you mean `{right}`?")
    assert (action.title, action.code) == (f"Change to {right}", found.code)
    assert apply_splices(text, action.splices()) == function(line)


def test_an_unknown_code_is_noticed_wherever_its_comment_stands():
    text = "// affine-lsp: ignore[zzz]\n" + function(
        '"a.b"() {s = "// affine-lsp: ignore[y]"} : () -> ()'
    )
    (found,) = affine_lsp.check(text)
    assert found.message == "`zzz` is no diagnostic code, so it silences nothing"
    assert (found.severity, found.start.line, found.start.column) == ("information", 1, 23)


def test_a_type_that_is_typed_in_full_is_not_suggested():
    text = function(LOAD)
    end = text.index(LOAD) + len(LOAD)
    assert completions_at(Document(text), end) == []
    assert completions_at(Document(text[: end - 3] + text[end:]), end - 3)


def test_the_outline_names_each_dump_by_its_pass():
    symbols = [(s.name, s.detail, s.children[0].name) for s in outline(Document(DUMP))]
    assert symbols == [("Before CSE", "cse", "@k"), ("After Inliner (failed)", "inline", "module")]


def test_a_dumped_module_still_needs_its_symbols():
    found = affine_lsp.check(DUMP, {"select": ["invalid-ir"]})
    assert [each.start.line for each in found] == [10]
