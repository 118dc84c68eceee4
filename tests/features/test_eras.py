"""An edit adds nothing that the file's MLIR lacks. No packaged MLIR is old enough to judge."""

import pytest

import affine_lsp
from affine_lsp.editing.era import Era, era_of
from affine_lsp.features.actions import actions_in
from affine_lsp.ir.document import Document

FROM_2019 = """\
#shift = (d0) -> (d0 + 1)
func @f(%A: memref<?xf32>, %B: memref<?xf32>, %x: f32, %n: index, %m: index) {
  affine.for %i = 0 to %n {
    %k = affine.apply #shift(%i)
    affine.store %x, %A[%k] : memref<?xf32>
  }
  affine.for %j = 0 to %m {
    %a = affine.load %A[%j + 1] : memref<?xf32>
    %b = affine.load %B[0] : memref<?xf32>
    %c = addf %a, %b : f32
    affine.store %c, %B[0] : memref<?xf32>
  }
  return
}
"""
LONG_SPELLING = """\
func @f(%B: memref<8xf32>, %x: f32) {
  %t = "std.alloc"() : () -> memref<8xf32>
  affine.for %i = 0 to 8 {
    affine.store %x, %t[%i] : memref<8xf32>
  }
  affine.parallel (%j) = (0) to (8) {
    %a = affine.load %t[%j] : memref<8xf32>
    affine.store %a, %B[%j] : memref<8xf32>
  }
  return
}
"""


def offered(text):
    document = Document(text)
    starts = [nest.start for nest in document.nests()]
    return [a for start in starts for a in actions_in(document, start, start) if not a.disabled]


def test_constructs_of_2020_are_added_only_to_files_of_2020():
    def added(text):
        written = "".join(splice.text for action in offered(text) for splice in action.splices())
        return {word for word in ("affine.parallel", "affine.max", "iter_args") if word in written}

    newer = FROM_2019.replace("(d0) -> (d0 + 1)", "affine_map<(d0) -> (d0 + 1)>")
    assert added(newer) == {"affine.parallel", "affine.max", "iter_args"}
    assert not added(FROM_2019)


def test_a_standard_op_with_its_prefix_dates_a_file():
    fused = affine_lsp.fix(LONG_SPELLING, {"select": ["fusable-loops"]})
    assert "%t_private = alloc() : memref<1xf32>" in fused


@pytest.mark.parametrize(
    "line",
    [
        "%t = memref.transpose %A (d0) -> (d0) : memref<8xf32> to memref<8xf32, strided<[1]>>",
        '"dsp.note"() {text = "(d0) -> (d0), alloc(), load %x"} : () -> ()',
        "dsp.permute (d0, d1) -> (d1, d0)",
        "emitc.wrap { %v = load %x : !emitc.lvalue<f32> }",
    ],
)
def test_text_that_looks_old_does_not_date_a_file_of_today(line):
    text = f"func.func @f(%A: memref<8xf32>, %x: f32) {{\n  {line}\n  return\n}}\n"
    assert era_of(next(Document(text).nests())) == Era(frozenset(), bare_maps=False)


def test_a_bare_map_with_other_names_dates_a_file():
    text = FROM_2019.replace("d0", "i")
    assert era_of(next(Document(text).nests())).is_before_2020
