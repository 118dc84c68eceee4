"""The line that says what a command left undone for want of a declaration."""

from tests.features.overlap.programs import GEMM, REVERSE, STRIDED, reload

REMEDY = "If that holds, mark the arguments {llvm.noalias} or pass --assume-distinct-arguments.\n"
ONE_FIX = f"Withheld 1 fix that is safe only if %a and %b of @f never overlap. {REMEDY}"


def test_check_and_fix_give_the_same_hint_and_the_flag_allows_it(folder, run):
    path = folder("k.mlir", reload())
    assert run("check", "k.mlir").out.endswith(f"1 informational.\n{ONE_FIX}")
    done = run("fix", "k.mlir")
    assert (done.status, path.read_text()) == (0, reload())
    assert done.err.endswith(ONE_FIX)
    fixed = run("fix", "--assume-distinct-arguments", "k.mlir")
    assert fixed.err == "k.mlir: 1 edit: 1 forwardable-load.\nFixed k.mlir\n"
    assert "return %x" in path.read_text()


def test_many_files_get_one_line_and_only_the_kinds_asked_for_count(folder, run):
    folder("a.mlir", reload())
    folder("b.mlir", REVERSE)
    condition = "%a and %b of @f in a.mlir never overlap (and likewise in 1 more function)"
    assert run("fix", ".").err.endswith(f"2 fixes that are safe only if {condition}. {REMEDY}")
    assert "Withheld" not in run("fix", "--only", "fuse", "a.mlir").err


def test_optimize_does_not_claim_that_nothing_pays(run):
    done = run("optimize", "-", stdin=GEMM)
    condition = "%A, %B and %C of @gemm never overlap"
    assert done.err == f"Withheld 1 optimization that is safe only if {condition}. {REMEDY}"
    assert done.out == GEMM


def test_marks_are_not_recommended_for_strides(run):
    remedy = "pass --assume-distinct-arguments ({llvm.noalias} says nothing about strides).\n"
    assert run("fix", "-", stdin=STRIDED).err.endswith(remedy)


def test_a_public_signature_that_stays_is_named(run):
    text = "func.func @f(%m: memref<8xf32, strided<[2]>>) {\n  return\n}\n"
    done = run("fix", "-", stdin=text)
    assert done.out == text
    assert "changes the public signature of @f" in done.err
    assert "--no-keep-public-signatures" in done.err
