import pytest

from affine_lsp.features.navigation.highlighting import TOKEN_MODIFIERS, TOKEN_TYPES, tokens_in
from affine_lsp.features.navigation.outline import folds, outline, selection_spans
from affine_lsp.ir.document import Document
from affine_lsp.syntax.spans import Splice
from tests.syntax.reading import KERNELS

TEXT = """\
// Two lines
// of comment.
#map = affine_map<(d0) -> (d0)>
!row = memref<8xf32>
module @outer {
  memref.global @table : !row
  func.func @f(%m: !row, %n: index) {
    affine.for %i = 0 to %n {
      affine.if affine_set<(d0) : (d0 >= 0)>(%i) {
        affine.parallel (%j) = (0) to (8) { }
      } else {
        %k = affine.apply #map(%i)
        %v = affine.load %m[%k + 1] : !row
      }
    }
    return
  }
  gpu.func @kernel() {
    gpu.return
  }
}
"""


def listed(symbols, depth=0):
    for symbol in symbols:
        yield f"{'  ' * depth}{symbol.kind} {symbol.name} | {symbol.detail}".rstrip(" |")
        assert symbol.span.start <= symbol.name_span.start < symbol.name_span.end <= symbol.span.end
        yield from listed(symbol.children, depth + 1)


def test_the_outline_holds_functions_and_their_nests():
    assert list(listed(outline(Document(TEXT)))) == [
        "alias #map | affine_map<(d0) -> (d0)>",
        "alias !row | memref<8xf32>",
        "module @outer",
        "  global @table | !row",
        "  function @f | (%m: !row, %n: index)",
        "    loop affine.for %i | 0 to %n",
        "      loop affine.parallel (%j) | (0) to (8)",
        "  function @kernel | ()",
    ]


def test_the_outline_of_the_generic_form():
    assert list(listed(outline(Document(KERNELS["generic"]))))[1:4] == [
        "module module",
        "  function @scale",
        "    loop affine.for",
    ]


def test_the_outline_follows_an_edit_and_survives_an_unclosed_brace():
    document = Document(TEXT)
    outline(document)
    at = TEXT.index("    affine.for")
    document.edit(Splice(at, at, "    affine.for %new = 0 to {\n"))
    assert list(listed(outline(document)))[5:7] == [
        "    loop affine.for %new | 0 to",
        "    loop affine.for %i | 0 to %n",
    ]
    assert outline(document) == outline(Document(document.text))


def test_folds():
    document = Document(TEXT)
    lines = [
        (*(document.lines.line_of(at) + 1 for at in f.span), f.is_comment) for f in folds(document)
    ]
    assert lines[:2] == [(1, 2, True), (3, 4, False)]
    assert [fold[:2] for fold in lines[2:]] == [
        (5, 21),
        (7, 17),
        (8, 15),
        (9, 11),
        (11, 14),
        (18, 20),
    ]


def test_neither_the_outline_nor_the_folds_lower_an_op(monkeypatch):
    monkeypatch.setattr("affine_lsp.ir.scope.Lowering", None)
    assert outline(Document(TEXT))
    assert folds(Document(TEXT))


def test_a_selection_grows_from_a_name_to_the_file():
    spans = selection_spans(Document(TEXT), TEXT.index("%k +") + 1)
    firsts = [TEXT[start:end].partition("\n")[0][:17] for start, end in spans]
    assert firsts == [
        *("%k", "%k + 1", "[%k + 1]", "%m[%k + 1]", "%v = affine.load ", "{", "affine.if affine_"),
        *(
            "{",
            "affine.for %i = 0",
            "{",
            "func.func @f(%m: ",
            "{",
            "module @outer {",
            "// Two lines",
        ),
    ]


@pytest.mark.parametrize(
    ("place", "style"),
    [
        ("%i =", "parameter declaration induction"),
        ("%i)", "parameter induction"),
        ("%j)", "parameter declaration induction"),
        ("%n {", "variable readonly symbol"),
        ("%m[", "property memref"),
        ("%k +", "variable"),
        ("%v", "variable declaration"),
        ("#map(", "macro"),
        ("!row,", "type"),
        ("@f", "function"),
        ("affine.load", "keyword"),
    ],
)
def test_tokens_tell_roles_apart(place, style):
    start = TEXT.index(place)
    (token,) = tokens_in(Document(TEXT), start, start + 1)
    modifiers = [name for bit, name in enumerate(TOKEN_MODIFIERS) if token.modifiers >> bit & 1]
    assert " ".join([TOKEN_TYPES[token.type], *modifiers]) == style


@pytest.mark.parametrize("name", KERNELS)
def test_tokens_are_in_order_and_each_on_one_line(name):
    text = KERNELS[name]
    edges = [edge for token in tokens_in(Document(text), 0, len(text)) for edge in token.span]
    assert edges == sorted(edges)
    words = [text[start:end] for start, end in zip(edges[::2], edges[1::2])]
    assert all(word.split() == [word] for word in words)
    assert sum(word.startswith("%") for word in words) == text.count("%")
