"""Completion, and the hover of a name."""

import pytest

from affine_lsp.features.navigation.completion import completions_at
from affine_lsp.features.navigation.describing import describe_at
from affine_lsp.features.wording.prose import markdown, plain
from tests.features.navigation.marks import at_cursor

FILE = """\
#shift = affine_map<(d0) -> (d0 + 1)>
#same = #shift
!row = memref<8xf32>
func.func private @g(f32) -> (f32, i1)
func.func @f(%m: memref<4x256xf32>, %r: !row) {
  %c = arith.constant 3 : index
  affine.for %gone = 0 to 8 {
  }
  affine.for %i = 0 to 8 {
    %p:2 = "some.op"() : () -> (i1, f32)
    LINE
    %below = arith.constant 1 : i32
  }
  cf.br ^end
^end:
  return
}
"""


def offered(line):
    return completions_at(*at_cursor(FILE.replace("LINE", line)))


def accepted(line):
    first = offered(line)[0]
    text = FILE.replace("LINE", line).replace("|", "")
    return (text[: first.span.start] + first.text + text[first.span.end :]).split("\n")[10].strip()


@pytest.mark.parametrize("line", ["%x = arith.addf %|", "%x = affine.load %m[|", "a.b %ab|c"])
def test_values_in_scope_nearest_first(line):
    assert [(c.label, c.detail) for c in offered(line)] == [
        ("%p#0", "i1"),
        ("%p#1", "f32"),
        ("%i", "index"),
        ("%c", "index"),
        ("%m", "memref<4x256xf32>"),
        ("%r", "!row"),
    ]


@pytest.mark.parametrize(
    ("line", "labels"),
    [
        ("call @|", ["@g", "@f"]),
        ("%j = affine.apply #s|", ["#shift", "#same"]),
        ("%a = memref.alloc() : !|", ["!row"]),
        ("// %|", []),
        ('a.b "%|', []),
    ],
)
def test_other_names(line, labels):
    assert [completion.label for completion in offered(line)] == labels


def test_labels():
    document, offset = at_cursor(FILE.replace("LINE", "").replace("br ^end", "br ^|"))
    assert [completion.label for completion in completions_at(document, offset)] == ["^end"]


@pytest.mark.parametrize("line", ["aff|", "%x = affine.l|", "|"])
def test_op_names(line):
    assert {"affine.load", "arith.addf", "scf.for"} <= {c.label for c in offered(line)}


def test_op_names_follow_the_files_spelling():
    document, offset = at_cursor("func @f() {\n  %m = alloc() : memref<f32>\n  %x = ad|\n}")
    labels = {completion.label for completion in completions_at(document, offset)}
    assert {"addf", "alloc", "affine.load"} <= labels
    assert "arith.addf" not in labels


@pytest.mark.parametrize(
    ("line", "completed"),
    [
        ("%x = affine.load %m[%i, 0]|", "%x = affine.load %m[%i, 0] : memref<4x256xf32>"),
        ("%x = memref.load %r[%i] :|", "%x = memref.load %r[%i] : !row"),
        ("affine.store %p#1, %r[%i] : |", "affine.store %p#1, %r[%i] : !row"),
        (
            "%x = affine.load %m[%i, 0] : memref<|>",
            "%x = affine.load %m[%i, 0] : memref<4x256xf32>",
        ),
        ("memref.dealloc %r |", "memref.dealloc %r : !row"),
    ],
)
def test_the_type_after_an_access(line, completed):
    assert accepted(line) == completed


@pytest.mark.parametrize(
    ("line", "hover"),
    [
        ("a.b %|i", "%i : index\n\nInduction variable of affine.for on line 9."),
        ("a.b %p#|1", "%p#1 : f32\n\nResult of some.op on line 10."),
        (
            "a.b %|c",
            "%c : index\n\nResult of arith.constant on line 6. Its value is 3. "
            "Affine ops may use it as a symbol.",
        ),
        (
            "a.b %|m",
            "%m : memref<4x256xf32>\n\nArgument 1 of @f on line 5. It has 1,024 elements (4 KB).",
        ),
        ("a.b #sa|me", "#same = affine_map<(d0) -> (d0 + 1)>"),
        ("a.b !|row", "!row = memref<8xf32>"),
        ("a.b @|g", "@g : (f32) -> (f32, i1)\n\nDeclared, without a body, by func.func on line 4."),
    ],
)
def test_hover(line, hover):
    assert plain(describe_at(*at_cursor(FILE.replace("LINE", line))).text) == hover


def test_a_hover_keeps_the_users_text_as_text():
    hover = describe_at(*at_cursor('#|a = "`[x](http://y)`"'))
    assert markdown(hover.text, str) == '`` #a = "`[x](http://y)`" ``'
