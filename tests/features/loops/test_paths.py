import pytest

from affine_lsp.features.loops.locating import NoSubject, op_at_path, path_of
from affine_lsp.ir.document import Document
from affine_lsp.ir.ops import LoopData
from affine_lsp.transforms.steps.paths import parse_loop_name

TEXT = """\
module @a {
  func.func @f(%A: memref<8xf32>, %c: i1) {
    affine.for %i = 0 to 8 {
      affine.for %j = 0 to 8 {
        affine.for %k = 0 to 8 {
          %v = affine.load %A[0] : memref<8xf32>
        }
      }
      scf.if %c {
        affine.for %j = 0 to 8 {
          affine.for %m = 0 to 8 {
          }
        }
      }
      affine.parallel (%p, %q) = (0, 0) to (8, 8) {
        affine.for %m = 0 to 8 {
        }
      }
    }
    affine.for %i = 0 to 8 {
    }
    return
  }
}
module @b {
  func.func @f() {
    affine.for %i = 0 to 8 {
    }
    return
  }
  func.func @"with #1/2"() {
    affine.for %0 = 0 to 8 {
    }
    return
  }
}
"""
PATHS = {
    "@f/%i": 3,
    "@f/%i/%j": 4,
    "@f/%i/%j/%k": 5,
    "@f/%i/%j:2": 10,
    "@f/%i/%j:2/%m": 11,
    "@f/%i/%p": 15,
    "@f/%i/%p/%m": 16,
    "@f/%i:2": 20,
    "@f:2/%i": 27,
    '@"with #1/2"/%0': 32,
}


def line_at(path, text=TEXT):
    document = Document(text)
    return document.lines.line_of(op_at_path(document, parse_loop_name(path)).start) + 1


def test_each_loop_has_the_path_that_finds_it():
    ops = (op for top in Document(TEXT).nests() for op in top.walk())
    assert [str(path_of(op)) for op in ops if isinstance(op.data, LoopData)] == list(PATHS)
    assert {path: line_at(path) for path in PATHS} == PATHS


def test_a_path_may_name_a_load_and_skip_levels():
    assert (line_at("@f/%i/%j/%k/%v"), line_at("@f/%i/%k"), line_at("@f/%k")) == (6, 5, 5)


def test_the_only_function_may_be_left_out():
    assert line_at("%i:2", TEXT.partition("module @b")[0]) == 20


@pytest.mark.parametrize(
    ("path", "reason"),
    [
        ("@f/%i/%m", "%m may mean @f/%i/%j:2/%m or @f/%i/%p/%m"),
        ("@f/%i/%j:3", "@f/%i has no loop %j:3; it has %j, %j:2, %p"),
        ("@f:3/%i", "no function @f:3"),
        ("%i", "several functions"),
    ],
)
def test_a_path_that_names_no_single_loop_says_why(path, reason):
    with pytest.raises(NoSubject, match=reason):
        line_at(path)
