"""The editor offers what rests on distinct arguments, and its edit declares them."""

import pytest

import affine_lsp
from affine_lsp.features.actions import actions_in, fix_all_action
from affine_lsp.features.batches.running import run_batch
from affine_lsp.features.loops.actions import step_action
from affine_lsp.features.results import OPTIMIZE, Batch
from affine_lsp.ir.document import Document
from affine_lsp.syntax.spans import apply_splices
from affine_lsp.transforms.steps.catalogue import parse_step
from tests.execution.mlir_tools import mlir_opt_each
from tests.features.overlap.programs import (
    GEMM,
    GENERIC,
    MARK,
    MARKED_GEMM,
    REVERSE,
    STRIDED,
    reload,
    typed,
)
from tests.permissive import PERMISSIVE

REST = "%x: f32, %y: f32) -> f32"
GPU = reload().replace("func.func", "gpu.func").replace("return", "gpu.return")
ONE_LINE = " ".join(reload().split())
# Each has a text, and a part of its header once the arguments are marked.
HEADERS = {
    "plain": (reload(), "(%a: T !, %b: T !, %x"),
    "a third argument": (reload(f"@f(%a: T, %b: T, %c: T, {REST}"), "%b: T !, %c: T,"),
    "attributes and a location": (
        reload(f'@f(%a: T {{my.a = 1}}, %b: T loc("b"), {REST}'),
        '(%a: T {llvm.noalias, my.a = 1}, %b: T ! loc("b"),',
    ),
    "an empty dictionary": (reload(f"@f(%a: T {{}}, %b: T // b\n, {REST}"), "T !, %b: T ! // b"),
    "generic": (GENERIC, "<{arg_attrs = [{llvm.noalias}, {llvm.noalias}, {}, {}], function_type"),
    "generic with attributes": (
        GENERIC.replace('"f"', '"f", arg_attrs = [{my.a}, {}, {my.b}, {}]'),
        "arg_attrs = [{llvm.noalias, my.a}, {llvm.noalias}, {my.b}, {}]}>",
    ),
    "on a GPU": (f"gpu.module @m {{\n{GPU}}}\n", "(%a: T !, %b: T !, %x"),
    "on one line": (ONE_LINE, "(%a: T !, %b: T !, %x"),
}


def offered(text, word, settings=None):
    at = text.index(word)
    return actions_in(Document(text, settings), at, at)


def applied(text, action):
    return apply_splices(text, action.splices())


def forwarded(text):
    (action,) = [each for each in offered(text, "%v =") if each.preferred]
    assert action.title.endswith("(assumes %a and %b do not alias; marks both {llvm.noalias})")
    return applied(text, action)


@pytest.mark.parametrize(("text", "header"), HEADERS.values(), ids=HEADERS)
def test_a_quick_fix_marks_the_arguments_that_it_assumes_distinct(text, header):
    after = forwarded(text)
    assert typed(header) in after
    assert "affine.load" not in after
    assert [each for each in affine_lsp.check(after) if each.severity == "error"] == []


@pytest.mark.mlir
def test_mlir_accepts_the_marks():
    afters = [forwarded(text) for text, _ in HEADERS.values()]
    outputs = mlir_opt_each(afters, ["--allow-unregistered-dialect"])
    assert [output.count("llvm.noalias") for output in outputs] == [2] * len(afters)


@pytest.mark.parametrize("text", [REVERSE, " ".join(REVERSE.split())], ids=["lines", "one line"])
def test_a_fusion_and_fusing_all_mark_them_too(text):
    actions = offered(text, "affine.for %i = 0 to 4 {" + text.split("4 {")[2])
    fusions = [each for each in actions if each.title.startswith("Fuse") and not each.disabled]
    assert any(each.batch for each in fusions)
    for action in fusions:
        assert action.title.endswith("marks both {llvm.noalias})")
        after = applied(text, action)
        assert typed("(%in: T !, %out: T !)") in after
        assert after.count("affine.for") == 1


def test_each_action_on_gemm_is_the_one_under_the_setting_with_the_marks_that_it_names():
    for word in ("affine.for %i", "affine.for %j", "affine.for %k"):
        pairs = zip(offered(GEMM, word), offered(GEMM, word, PERMISSIVE), strict=True)
        for action, declared in pairs:
            assert action.disabled == declared.disabled
            if not action.disabled and not action.batch:
                after = applied(GEMM, action)
                assert after.replace(MARK, "") == applied(GEMM, declared)
                assert (MARK in after) == ("marks" in action.title) == ("assumes" in declared.title)


def test_two_quick_fixes_only_declare_it():
    text = reload()
    for word in ("%v =", "func.func"):
        marking, setting = [each for each in offered(text, word) if "Declare" in each.title]
        assert applied(text, marking) == reload(f"@f(%a: T !, %b: T !, {REST}")
        assert setting.setting.key == "assume-distinct-arguments"
        assert not marking.preferred
    assert [
        each for each in offered(applied(text, marking), "%v =") if "Declare" in each.title
    ] == []
    assert [each for each in offered(text, "%v =", PERMISSIVE) if "Declare" in each.title] == []


def test_only_the_setting_declares_strides():
    action, setting = [each for each in offered(STRIDED, "%v =") if each.kind == "quickfix"]
    assert action.title.endswith("(assumes the strides of %m repeat no cell)")
    assert setting.setting.key == "assume-distinct-arguments"
    result = run_batch(Document(STRIDED), Batch(("forward",)))
    assert result.text == STRIDED
    assert "strides of %m of @f never repeat an element" in result.notes[0]


def test_a_batch_marks_only_the_functions_that_need_it():
    needless = reload(f"@g(%a: T, %b: T, {REST}", a="%a", b="%b").replace("load %a", "load %b")
    result = run_batch(Document(needless + reload()), Batch(("forward",)))
    assert result.marks == "marks %a and %b of @f {llvm.noalias}"
    assert result.text.count(MARK) == 2
    assert "affine.load" not in result.text
    assert run_batch(Document(needless), Batch(("forward",))).marks is None


def test_optimizing_marks_them_too():
    assert run_batch(Document(GEMM), Batch((OPTIMIZE,))).text == affine_lsp.optimize(MARKED_GEMM)


def test_saving_neither_assumes_nor_marks():
    assert fix_all_action(Document(reload())).splices() == []
    marked = reload(f"@f(%a: T !, %b: T, {REST}")
    assert "return %x" in applied(marked, fix_all_action(Document(marked)))


@pytest.mark.parametrize(
    ("step", "is_marked"),
    [("peel=first", False), ("split=3", False), ("unroll=4", False), ("unroll-jam=2", True)],
)
def test_a_step_that_keeps_the_order_marks_nothing(step, is_marked):
    document = Document(GEMM)
    action = step_action(document.op_at(GEMM.index("affine.for %i")), parse_step(step))
    assert not action.disabled
    assert (MARK in applied(GEMM, action)) == ("assumes" in action.title) == is_marked
