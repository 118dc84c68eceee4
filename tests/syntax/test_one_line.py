"""MLIR gives line ends no meaning, so several ops may share a line."""

import pytest

import affine_lsp
from affine_lsp.ir.document import Document
from affine_lsp.syntax.lexemes import without_comments
from tests.syntax.reading import KERNELS, errors_of

STORE = "affine.store %y, %A[0] : memref<8xf32>"
FIRSTS = [
    "%m = index.add %n, %n",
    "%m = arith.addi %n, %n : index",
    "%m = vector.broadcast %x : f32 to vector<4xf32>",
    "%m = memref.rank %A : memref<8xf32>",
    "%m = dsp.twice %n",
    "scf.execute_region { scf.yield }",
]
SECONDS = [
    STORE,
    '"memref.store"(%y, %A, %n) : (f32, memref<8xf32>, index) -> ()',
    "linalg.fill ins(%y : f32) outs(%A : memref<8xf32>)",
    "call @g(%A) : (memref<8xf32>) -> ()",
    "%r = dsp.exchange %A, %y",
    "other.write %y, %A",
]


def function(line):
    return f"""func.func private @g(memref<8xf32>)
func.func @f(%A: memref<8xf32>, %x: f32, %y: f32, %n: index) -> f32 {{
  affine.store %x, %A[0] : memref<8xf32>
  {line}
  %v = affine.load %A[0] : memref<8xf32>
  return %v : f32
}}
"""


def names_in(text):
    return [op.name for nest in Document(text).nests() for op in nest.walk()]


@pytest.mark.parametrize("second", SECONDS)
@pytest.mark.parametrize("first", FIRSTS)
def test_two_ops_on_a_line_are_read_as_on_two(first, second):
    text = function(f"{first}  {second}")
    assert names_in(text) == names_in(function(f"{first}\n{second}"))
    assert errors_of(text) == []
    assert "return %x" not in affine_lsp.fix(text, {"pure-ops": ["dsp.twice"]})


def test_the_second_ops_store_is_forwarded():
    assert "return %y" in affine_lsp.fix(function(f"%m = index.add %n, %n  {STORE}"))


def test_an_op_without_a_space_before_it_is_not_overlooked():
    text = function(f"%m = vector.broadcast %x : f32 to vector<4xf32>{STORE}")
    assert [code for _, code, _ in errors_of(text)] == ["analysis-skipped"]
    assert "return %x" not in affine_lsp.fix(text)


@pytest.mark.parametrize(
    "line",
    [
        'llvm.call_intrinsic "llvm.trap"() : () -> ()',
        "dsp.filter %A mode fir.direct : memref<8xf32>",
        "dsp.filter %A : !dsp.buffer<size 8 dsp.shared>",
    ],
)
def test_a_name_inside_an_unknown_op_starts_no_op(line):
    assert len(names_in(function(line))) == len(names_in(function("dsp.filter %A")))


@pytest.mark.parametrize("name", KERNELS)
def test_a_whole_file_may_be_one_line(name):
    text = " ".join(without_comments(KERNELS[name]).split())
    assert errors_of(text) == []
    assert names_in(text) == names_in(KERNELS[name])
