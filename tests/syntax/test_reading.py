from pathlib import Path

import pytest

from affine_lsp.ir.document import Document
from affine_lsp.ir.types import INDEX
from affine_lsp.ir.verifier.problems import has_problems
from tests.execution.mlir_tools import mlir_opt
from tests.syntax.breakages import rejections
from tests.syntax.expectations import annotated, sections_of, without_expectations
from tests.syntax.reading import KERNELS, errors_of

HERE = Path(__file__).parent
ACCEPTED = sorted([*HERE.glob("accepted/*.mlir"), *HERE.glob("kernels/*.mlir")])
REJECTED = sorted(HERE.glob("rejected/*.mlir"))


def ops_of(text):
    return [op for nest in Document(text).nests() for op in nest.walk()]


@pytest.mark.parametrize("path", ACCEPTED, ids=lambda path: path.stem)
def test_valid_text_has_no_findings(path):
    assert errors_of(path.read_text(encoding="utf-8")) == []


@pytest.mark.parametrize("path", REJECTED, ids=lambda path: path.stem)
def test_syntax_errors_are_those_under_the_lines(path):
    text = path.read_text(encoding="utf-8")
    assert annotated(without_expectations(text)) == text


@pytest.mark.mlir
def test_mlir_agrees_with_the_fixtures():
    assert not any(rejections(sections_of(HERE / "accepted" / "corners.mlir")))
    assert all(rejections([section for path in REJECTED for section in sections_of(path)]))


@pytest.mark.mlir
@pytest.mark.parametrize("flag", ["--mlir-print-op-generic", "--mlir-print-debuginfo"])
@pytest.mark.parametrize("name", KERNELS)
def test_what_mlir_prints_is_read(name, flag):
    printed = mlir_opt(KERNELS[name], [flag]).decode()
    assert errors_of(printed) == []

    def meaning(text):
        ops = (op for op in ops_of(text) if not op.name.endswith(("yield", ".func")))
        return [(op.name, len(op.result_types), type(op.data)) for op in ops]

    assert meaning(printed) == meaning(KERNELS[name])


def test_old_spellings_get_todays_names():
    names = [op.name for op in ops_of(sections_of(HERE / "accepted" / "legacy.mlir")[0])]
    assert names[1:5] == ["arith.constant", "memref.alloc", "memref.dim", "affine.for"]


def test_a_generic_name_without_a_dialect_is_not_an_old_spelling():
    assert [op.name for op in ops_of('"fma"() : () -> ()')] == ["fma"]


def test_an_unknown_op_gives_up_its_operands_bindings_and_nests():
    ops = ops_of(sections_of(HERE / "accepted" / "downstream.mlir")[0])
    iterate = next(op for op in ops if op.name == "tile.iterate")
    assert {use.value.spelling for use in iterate.uses} == {"%loop#0", "%loop#1"}
    assert [value.name for value in iterate.body.arguments] == ["%i", "%j"]
    assert [op.name for op in iterate.walk()[1:]] == ["affine.for", "affine.load", "tile.store"]


def test_loosely_read_ops_of_mlirs_own_dialects_have_types():
    ops = ops_of((HERE / "accepted" / "corners.mlir").read_text(encoding="utf-8"))
    loop = next(op for op in ops if op.name == "scf.while")
    assert (loop.results[0].type, loop.body.arguments[0].type) == (INDEX, INDEX)


def test_digits_that_make_a_line_hexadecimal_are_not_mistaken_for_others():
    text = "%a = arith.constant 0x10 : index\n%b = arith.constant 1x10 : index\n"
    assert [line for line, _, _ in errors_of(text)] == [2]


NEST = """\
  affine.for %i = 0 to 8 {
    %v = affine.load %m[%i] : memref<8xf32>
    affine.store %v, %m[%i] : memref<8xf32>
  }
"""
TYPED_LINES = (
    '%w = affine.load %m[(%n + 1) floordiv 2] {hint = [1, "a"]} : memref<8xf32>',
    "affine.for %k = max affine_map<(d0) -> (d0, 0)>(%n) to 8 step 2 {",
    '%w:2 = "some.op"(%n) <{a = 1}> : (index) -> (f32, f32)',
    "%w = some.op(%n, %n) [1, 2] : !some.type<1>",
    "^next(%k: index):",
)


@pytest.mark.parametrize("line", TYPED_LINES)
@pytest.mark.parametrize("inside", [False, True])
def test_a_half_typed_line_leaves_the_other_nests_whole(line, inside):
    for length in range(len(line) + 1):
        typed = f"  {line[:length]}\n"
        middle = NEST.replace("    affine.store", f"  {typed}    affine.store") if inside else typed
        before, after = f"(%m: memref<8xf32>, %n: index) {{\n{NEST}", f"{NEST}  return\n}}\n"
        document = Document(f"func.func @f{before}{middle}{after}func.func @g{before}{after}")
        whole = [
            op
            for op in document.nests()
            if document.text[op.start : op.end] == NEST.strip() and not has_problems(op)
        ]
        assert len(whole) == 4, line[:length]
