"""An edit that needs distinct arguments is made exactly where someone has declared them so."""

import pytest

import affine_lsp
from affine_lsp.features.diagnostics import findings_in
from affine_lsp.ir.document import Document
from affine_lsp.syntax.spans import Splice
from tests.execution.mlir_tools import mlir_opt_each
from tests.features.overlap.programs import (
    GEMM,
    GENERIC,
    MARKED_GEMM,
    REVERSE,
    STRIDED,
    reload,
    typed,
)

DECLARED = {"assume-distinct-arguments": True}
REST = "%x: f32, %y: f32) -> f32"
MARKED = reload(f"@f(%a: T !, %b: T !, {REST}")
PRIVATE = reload(f"private @f(%a: T, %b: T, {REST}")
GLOBAL = typed("memref.global @g : T = dense<0.0>\n")
GET_GLOBAL = "%g = memref.get_global @g : T"
SEPARATE = "%p, %q = memref.distinct_objects %a, %b : T, T"
LOCALS = "%l = memref.alloc() : T\n  %m = memref.alloc() : T"
WITH_GLOBAL = reload(f"private @f(%a: T, %b: T, {REST}", GET_GLOBAL, b="%g")


def caller(passed, header="@main(%c: T, %d: T", first=LOCALS, callee="@f"):
    return typed(f"""func.func {header}, {REST} {{
  {first}
  %r = call {callee}({passed}, %x, %y) : (T, T, f32, f32) -> f32
  return %r : f32
}}
""")


def generic(attributes):
    return GENERIC.replace("<{", f"<{{arg_attrs = {attributes}, ")


DISTINCT = {
    "both marked": MARKED,
    "the first marked": reload(f"@f(%a: T !, %b: T, {REST}"),
    "the second marked": reload(f"@f(%a: T, %b: T !, {REST}"),
    "among other attributes": reload(f'@f(%a: T {{my.a = 1, "llvm.noalias"}}, %b: T, {REST}'),
    "in the generic form": generic("[{}, {llvm.noalias}, {}, {}]"),
    "through an alias": "#own = {llvm.noalias}\n" + generic("[#own, {}, {}, {}]"),
    "marked, and a global": GLOBAL + reload(f"@f(%a: T !, {REST}", GET_GLOBAL, b="%g"),
    "distinct objects": reload(first=SEPARATE, a="%p", b="%q"),
    "private, given two buffers": PRIVATE + caller("%l, %m"),
    "private, given a buffer and an argument": PRIVATE + caller("%c, %m"),
    "private, given marked arguments": PRIVATE + caller("%c, %d", "@main(%c: T !, %d: T"),
    "private, two calls deep": PRIVATE
    + caller("%d, %c", "private @middle(%c: T, %d: T")
    + caller("%l, %m", callee="@middle"),
    "private, and a global": GLOBAL + WITH_GLOBAL + caller("%l, %m"),
    "marked, given unmarked arguments": MARKED + caller("%c, %d"),
}
UNDECLARED = {
    "public": reload(),
    "another argument marked": reload(f"@f(%a: T, %b: T, %c: T !, {REST}"),
    "a mark in a comment": reload(f"@f(%a: T, // {{llvm.noalias}}\n %b: T, {REST}"),
    "a mark in a string": reload(f'@f(%a: T {{my.a = "llvm.noalias"}}, %b: T, {REST}'),
    "the generic form": generic("[{}, {}, {my.a}, {}]"),
    "a global": GLOBAL + reload(f"@f(%a: T, {REST}", GET_GLOBAL, b="%g"),
    "distinct from a third": reload(
        f"@f(%a: T, %b: T, %c: T, {REST}", SEPARATE.replace("%b", "%c"), a="%p"
    ),
    "distinct objects on one path": reload(
        f"@f(%a: T, %b: T, %if: i1, {REST}", f"scf.if %if {{\n{SEPARATE}\n}}"
    ),
    "public, given two buffers": reload() + caller("%l, %m"),
    "private, never called": PRIVATE,
    "private, given unmarked arguments": PRIVATE + caller("%c, %d"),
    "private, one doubtful call of two": PRIVATE
    + caller("%l, %m", "@other(%c: T")
    + caller("%c, %d"),
    "private, called from C": reload(
        f"private @f(%a: T, %b: T, {REST} attributes {{llvm.emit_c_interface}}"
    )
    + caller("%l, %m"),
    "private, given what may be the global": GLOBAL + WITH_GLOBAL + caller("%c, %m"),
    "marked, with strides that may be 0": STRIDED,
}
OVERLAPPING = {
    "marked, given one buffer twice": MARKED + caller("%l, %l"),
    "marked, given it two calls away": MARKED
    + caller("%c, %d", "@middle(%c: T, %d: T")
    + caller("%l, %l", callee="@middle"),
    "marked, given the global": GLOBAL
    + WITH_GLOBAL.replace(", %b", " {llvm.noalias}, %b")
    + caller("%g, %c", first=GET_GLOBAL),
    "distinct objects, given one twice": reload(first=SEPARATE, a="%p", b="%q") + caller("%l, %l"),
    "private, and named as a value": PRIVATE
    + caller("%l, %m", first=f"{LOCALS}\n  %any = func.constant @f : (T, T, f32, f32) -> f32"),
}


def forwardable(text, settings=None):
    return [each for each in affine_lsp.check(text, settings) if each.code == "forwardable-load"]


def is_forwarded(text, settings=None):
    return "affine.load" not in affine_lsp.fix(text, settings)


@pytest.mark.parametrize("text", DISTINCT.values(), ids=DISTINCT)
def test_what_the_file_declares_needs_no_flag_and_no_caveat(text):
    (finding,) = forwardable(text)
    assert finding.fixable
    assert "assumes" not in finding.message
    assert is_forwarded(text)
    assert not is_forwarded(text, {"assume-distinct-arguments": False})


@pytest.mark.parametrize("text", UNDECLARED.values(), ids=UNDECLARED)
def test_what_nobody_declares_is_a_finding_and_no_edit(text):
    (finding,) = forwardable(text)
    assert not finding.fixable
    assert "(assumes " in finding.message
    assert not is_forwarded(text)
    assert forwardable(text, DECLARED)[0].fixable
    assert is_forwarded(text, DECLARED)


@pytest.mark.parametrize("text", OVERLAPPING.values(), ids=OVERLAPPING)
def test_a_call_that_may_overlap_overrules_marks_and_the_setting(text):
    for settings in (None, DECLARED):
        assert forwardable(text, settings) == []
        assert not is_forwarded(text, settings)


@pytest.mark.mlir
def test_these_programs_are_valid():
    texts = [*DISTINCT.values(), *UNDECLARED.values(), *OVERLAPPING.values()]
    accepted = mlir_opt_each(texts, ["--allow-unregistered-dialect"])
    assert [text for text, output in zip(texts, accepted) if not output] == []


def test_sharing_what_is_only_read_contradicts_no_mark():
    text = reload(f"@f(%a: T !, %b: T !, %c: T !, %d: T !, {REST}")
    text += caller("%l, %m, %c, %c").replace("(memref<4xf32>, ", "(" + "memref<4xf32>, " * 3)
    assert is_forwarded(text)


def test_one_object_named_twice_is_one_buffer():
    text = reload(first=SEPARATE.replace("%b", "%a"), a="%p", b="%q")
    assert "return %y" in affine_lsp.fix(text)


def test_typing_a_call_that_overlaps_withdraws_the_finding():
    text = MARKED + caller("%l, %m")
    document = Document(text)
    assert "forwardable-load" in [each.code for each in findings_in(document)]
    at = text.index("%m, %x")
    document.edit(Splice(at, at + 2, "%l"))
    assert "forwardable-load" not in [each.code for each in findings_in(document)]


@pytest.mark.parametrize("command", [affine_lsp.fix, affine_lsp.optimize])
def test_a_function_that_may_be_called_in_place_is_not_fused(command):
    assert command(REVERSE) == REVERSE
    assert command(REVERSE, DECLARED).count("affine.for") == 1


def test_optimize_gives_with_the_marks_what_it_gives_with_the_setting():
    assert affine_lsp.optimize(GEMM) == GEMM
    with_marks = affine_lsp.optimize(MARKED_GEMM).replace(" {llvm.noalias}", "")
    assert with_marks == affine_lsp.optimize(GEMM, DECLARED) != GEMM


def test_a_step_names_the_declaration_that_it_lacks():
    condition = "safe only if %A, %B and %C of @gemm never overlap"
    with pytest.raises(affine_lsp.StepRefused, match=f"{condition}.*noalias.*--assume-distinct"):
        affine_lsp.transform(GEMM, 5, "distribute")
    assert affine_lsp.transform(GEMM, 5, "distribute", DECLARED) != GEMM
    assert affine_lsp.transform(GEMM, 11, "unroll=2") != GEMM
