"""The check of edits, on faulty edits that no writer should ever make."""

import pytest

from affine_lsp.editing.checking import EditRefused, require_annotations, try_edit
from affine_lsp.editing.names import TakenNames
from affine_lsp.ir.document import Document
from affine_lsp.syntax.spans import Splice

BLOCKS = """func.func @f(%B: memref<4xi32>, %x: i32) {
  cf.br ^init
^work:
  affine.store %v, %B[0] : memref<4xi32>
  affine.for %i = 0 to 4 {
    %s = affine.load %B[%i] : memref<4xi32>
    %t = arith.muli %x, %x : i32
    %r = arith.addi %s, %v : i32
    affine.store %r, %B[%i] : memref<4xi32>
  }
  return
^init:
  %s = arith.muli %x, %x : i32
  %v = arith.addi %s, %x : i32
  cf.br ^work
}
"""
STRAIGHT = """func.func @f(%B: memref<4xi32>, %x: i32, %n: index) {
  %t = memref.alloc() {alignment = 64, my.tag} : memref<4xi32> loc("k.c":1:1)
  affine.for %i = 0 to 4 {
    %s = arith.muli %x, %x : i32
    affine.store %s, %B[%i] : memref<4xi32>
  } {hot}
  %s = arith.addi %x, %x : i32
  %c0 = arith.constant 0 : index
  %u = memref.assume_alignment %t, 16 : memref<4xi32>
  "my.region"() ({
    %inner = arith.addi %x, %x : i32
  }) : () -> ()
  scf.parallel (%j) = (%c0) to (%n) step (%n) {
  }
  return
}
"""
LOOP = STRAIGHT[STRAIGHT.index("affine.for") : STRAIGHT.index("%s = arith.addi")]
MOVED_LOOP = "affine.for %i = 0 to 4 {\n affine.store %s, %B[%i] : memref<4xi32>\n }\n"


def splice(text, marked, new):
    """Replaces what stands between the two bars of `marked`."""
    before, old, after = marked.split("|")
    start = text.index(before + old + after) + len(before)
    return Splice(start, start + len(old), new)


@pytest.mark.parametrize(
    ("text", "edits", "reason"),
    [
        (BLOCKS, {"addi %s, |%v|": "%s"}, "`%s` would stand for two"),
        (BLOCKS, {"store |%v|": "%s"}, "`%s` would stand for two"),
        (BLOCKS, {"|%t| =": "%v"}, "`%v` would stand for two"),
        (BLOCKS, {"|%s = affine.load %B[%i] : memref<4xi32>|": ""}, "`%s` would stand for two"),
        (STRAIGHT, {f"|{LOOP}|": "", "||%c0 =": MOVED_LOOP}, "`%s` would stand for two"),
        (STRAIGHT, {"|%s| = arith.addi": "%inner"}, "`%inner` would stand for two"),
        (STRAIGHT, {"|%inner|": "%s"}, "`%s` would stand for two"),
        (STRAIGHT, {"tag} : memref<|4|": "1"}, "`memref.assume_alignment` spells another"),
        (STRAIGHT, {"step (|%n|)": "%c0"}, "cannot take the constant 0"),
        (STRAIGHT, {"64|, my.tag|": ""}, "`my.tag` would lose it"),
        (STRAIGHT, {'| loc("k.c":1:1)|': ""}, "`memref.alloc` with `loc"),
        (STRAIGHT, {"| {hot}|": ""}, "`hot` would lose it"),
    ],
)
def test_a_faulty_edit_is_refused_and_changes_nothing(text, edits, reason):
    document = Document(text)
    with pytest.raises(EditRefused, match=reason):
        try_edit(document, [splice(text, *edit) for edit in edits.items()], keep=True)
    assert document.text == text


def test_a_right_edit_beside_namesakes_is_kept():
    document = Document(BLOCKS)
    try_edit(document, [splice(BLOCKS, "addi %s, |%v|", "%t")], keep=True)
    assert "arith.addi %s, %t" in document.text


def test_a_writer_must_repeat_the_annotations_of_the_ops_that_it_moves():
    alloc = Document(STRAIGHT).op_at(STRAIGHT.index("memref.alloc"))
    require_annotations([alloc], '{my.tag, alignment=64} loc("k.c":1:1)')
    with pytest.raises(EditRefused, match="alignment = 64"):
        require_annotations([alloc], '{my.tag} loc("k.c":1:1) // alignment = 64')


def test_each_new_name_takes_one_try():
    taken, tried = TakenNames(), []
    names = [taken.take("%x", tried.append) for _ in range(100)]
    assert names[:3] == ["%x", "%x_1", "%x_2"]
    assert tried == names
    assert taken.take("%x", lambda name: name == "%x_100") == "%x_101"
